//! The order in which a ray visits the children of a node that never changes. It is stored for each octant, so that no
//! step sorts.

use crate::simd::{Aabbs, Bounds, LANES, Simd, f32x8, prelude::*, u32x8};

/// For each octant that points towards +Z: the lanes from the farthest to the nearest, a nibble each. The opposite
/// octant reads them backwards. A nibble's fourth bit marks a lane that is *deferred*: every octant takes it as farthest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Orders([u32; 4]);

impl Orders {
    pub const BY_LANE: Self = Self([0x7654_3210; 4]);
    const DEFERRED: u32 = LANES as u32;

    /// Of two AABBs, the nearer is decided on the axis that separates them best. An AABB's rank is how many it lies
    /// behind.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, aabbs: &Aabbs) -> Self {
        let (mut centers, mut sizes) = ([f32x8::splat(simd, 0.0); 3], [f32x8::splat(simd, 0.0); 3]);
        for axis in 0..3 {
            let (lower, negated_upper) = (aabbs.row(simd, axis), aabbs.row(simd, axis + 3));
            (centers[axis], sizes[axis]) =
                (lower - negated_upper, f32x8::splat(simd, f32::MIN_POSITIVE) - (lower + negated_upper));
        }
        let (zero, lanes) = (u32x8::splat(simd, 0), u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]));
        // A byte for each octant.
        let mut ranks = zero;
        for other in (0..LANES).filter(|&lane| aabbs.0[0][lane] != f32::INFINITY) {
            let (mut widest, mut is_behind) = (f32x8::splat(simd, 0.0), zero);
            for (axis, forwards) in [0x0001_0001, 0x0000_0101, 0x0101_0101].into_iter().enumerate() {
                let offset = centers[axis] - centers[axis].as_array()[other];
                let separation = offset.abs() / (sizes[axis] + sizes[axis].as_array()[other]);
                let octants = offset
                    .simd_gt(0.0)
                    .select(u32x8::splat(simd, forwards), u32x8::splat(simd, forwards ^ 0x0101_0101));
                let is_wider = separation.simd_gt(widest);
                (widest, is_behind) = (is_wider.select(separation, widest), is_wider.select(octants, is_behind));
            }
            ranks += is_behind;
        }
        let mut orders = [0; 4];
        for (octant, order) in orders.iter_mut().enumerate() {
            // Sort key: the rank, with the lane index in the low three bits, so that all keys differ.
            let keys = ((ranks >> (8 * octant as u32)) & 0xff) << 3 | lanes;
            for (lane, key) in (0..).zip(keys.to_array()) {
                *order |= lane << (4 * keys.simd_gt(key).to_bitmask().count_ones());
            }
        }
        Self(orders)
    }

    /// The same with these lanes deferred, a bit each, and no others.
    pub fn deferring(self, deferred: u8) -> Self {
        Self(self.0.map(|order| {
            let mut lanes: [u32; LANES] = std::array::from_fn(|place| (order >> (4 * place)) % Self::DEFERRED);
            let is_deferred = |lane: u32| deferred >> lane & 1 == 1;
            lanes.sort_by_key(|&lane| !is_deferred(lane));
            lanes.iter().rfold(0, |order, &lane| order << 4 | lane | (u32::from(is_deferred(lane)) * Self::DEFERRED))
        }))
    }

    /// The lanes from the farthest to the nearest, in the low three bits. Only the level's nodes `MAY_DEFER`, and
    /// the others' steps save looking for that.
    #[inline(always)]
    pub fn far_to_near<S: Simd, const MAY_DEFER: bool>(
        &self,
        simd: S,
        Octant { stored, is_reversed }: Octant,
    ) -> u32x8<S> {
        /// By the number of deferred lanes: forwards, and backwards but for those.
        static SHIFTS: [[[u32; LANES]; 2]; LANES + 1] = {
            let (mut shifts, mut index) = ([[[0; LANES]; 2]; LANES + 1], 0);
            while index < LANES * (LANES + 1) {
                let (deferred, place) = (index / LANES, index % LANES);
                shifts[deferred][0][place] = 4 * place as u32;
                shifts[deferred][1][place] =
                    4 * if place < deferred { place } else { LANES - 1 + deferred - place } as u32;
                index += 1;
            }
            shifts
        };
        let deferred = if MAY_DEFER { (self.0[0] & (0x1111_1111 * Self::DEFERRED)).count_ones() } else { 0 };
        u32x8::splat(simd, self.0[usize::from(stored % 4)])
            >> u32x8::load_array_ref(simd, &SHIFTS[deferred as usize][usize::from(is_reversed)])
    }
}

/// Puts a node's children in the order of their lanes. A ray that any hit ends takes the highest lane first, so that
/// gets the smallest AABB, which is the likeliest to block a ray that meets it and the quickest to search.
pub(crate) fn sort_for_any_hit<T>(children: &mut [T], bounds: impl Fn(&T) -> Bounds) {
    children.sort_by(|a, b| bounds(b).cost().total_cmp(&bounds(a).cost()));
}

/// Which of a node's orders a direction takes.
#[derive(Clone, Copy)]
pub(crate) struct Octant {
    stored: u8,
    is_reversed: bool,
}

impl Octant {
    /// `backwards` has a bit for each axis on which the direction is negative.
    pub(super) const fn new(backwards: u8) -> Self {
        let is_reversed = backwards & 4 != 0;
        Self { stored: if is_reversed { !backwards & 3 } else { backwards }, is_reversed }
    }
}
