//! The set bits of several queries' masks in one list, from which packets are filled.

use crate::simd::{LANES, Lanes};

/// Each item is a query's index and the place of a bit.
pub(crate) struct BitList {
    pub queries: [u8; Self::CAPACITY],
    pub bits: [u8; Self::CAPACITY],
    pub len: usize,
}

impl BitList {
    /// From this length on it may have no room for another mask.
    pub const FULL: usize = 56;
    const CAPACITY: usize = Self::FULL + u32::BITS as usize + LANES;

    pub const EMPTY: Self = Self { queries: [0; _], bits: [0; _], len: 0 };

    /// Adds a mask that has no bit from `width` up. Nothing here branches on which bits are set.
    #[inline(always)]
    pub fn add(&mut self, query: usize, mask: u32, width: usize) {
        for (group, lanes) in mask.to_le_bytes().into_iter().take(width.div_ceil(LANES)).enumerate() {
            let bits = u64::from_ne_bytes(Lanes(lanes).listed()) + u64::from_ne_bytes([(group * LANES) as u8; LANES]);
            self.bits[self.len..][..LANES].copy_from_slice(&bits.to_ne_bytes());
            self.queries[self.len..][..LANES].fill(query as u8);
            self.len += lanes.count_ones() as usize;
        }
    }

    /// Repeats the last item, to fill the last packet.
    #[inline(always)]
    pub fn pad(&mut self) {
        for list in [&mut self.queries, &mut self.bits] {
            let last = list[self.len.saturating_sub(1)];
            list[self.len..][..LANES].fill(last);
        }
    }
}
