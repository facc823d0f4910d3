//! A lone query's step through several nodes at once, for a hierarchy that is not in the cache.
//!
//! Depth first, each node waits for the one before, and each leaf for its node. Breadth first, the nodes of a level load
//! together, and then so can all leaves. No hit shortens the query meanwhile, so a step goes only so far.

use super::link::Link;
use super::probe::Intervals;
use super::stack::{Stack, Step};
use crate::simd::{LANES, Simd, f32x8, f32x16, left_pack, mask32x8, prelude::*, u32x8, u32x16};

/// A step tests a node only if the stack would then hold no more links than this.
pub(crate) const MAX_FRONTIER: usize = 24;

/// Two vectors of sixteen lanes.
const PADDED_FRONTIER: usize = 32;

/// The most nodes that a step lists.
const MAX_NODES: usize = 64;

/// The leaves that a query has met below a node, and then the nodes that it has met and not tested.
pub(crate) type Frontier = List<PADDED_FRONTIER>;

/// Links, each with the length at which the query enters it.
pub(crate) struct List<const N: usize> {
    links: [u32; N],
    entries: [f32; N],
    len: usize,
}

impl<const N: usize> List<N> {
    pub const EMPTY: Self = Self { links: [0; N], entries: [0.0; N], len: 0 };

    #[inline(always)]
    fn append<S: Simd>(&mut self, links: u32x8<S>, entries: f32x8<S>, chosen: mask32x8<S>) {
        left_pack(links, chosen).store_slice(&mut self.links[self.len..][..LANES]);
        f32x8::from_bits(left_pack(entries.to_bits(), chosen)).store_slice(&mut self.entries[self.len..][..LANES]);
        self.len += chosen.to_bitmask().count_ones() as usize;
    }
}

impl Frontier {
    /// Whether the stack has room for the children of a step's node.
    #[inline(always)]
    pub fn fits(step: Step) -> bool {
        usize::from(step.top) + LANES <= MAX_FRONTIER
    }

    /// Tests a step's node, and those below it as far as there is room. `test` gives a node's intervals and its children.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, step: Step, mut test: impl FnMut(Link) -> (Intervals<S>, u32x8<S>)) {
        let (mut nodes, mut link, mut tested) = (List::<MAX_NODES>::EMPTY, step.link, 0);
        loop {
            let (Intervals { entry, exit }, links) = test(link);
            let (met, are_leaves) = (entry.simd_le(exit), Link::are_leaves(links));
            nodes.append(links, entry, met & !are_leaves);
            self.append(links, entry, met & are_leaves);
            let held = usize::from(step.top) + self.len + (nodes.len - tested);
            if tested == nodes.len || held + LANES > MAX_FRONTIER || nodes.len + LANES > MAX_NODES {
                break;
            }
            (link, tested) = (Link(nodes.links[tested]), tested + 1);
        }
        for node in tested..nodes.len {
            (self.links[self.len], self.entries[self.len]) = (nodes.links[node], nodes.entries[node]);
            self.len += 1;
        }
    }

    #[inline(always)]
    pub fn links(&self) -> impl Iterator<Item = Link> {
        self.links[..self.len].iter().copied().map(Link)
    }

    /// Pushes all its links, the nearest last, and pops the next step.
    #[inline(always)]
    pub fn push<S: Simd>(&self, simd: S, stack: &mut Stack, step: Step) -> Step {
        // Sort key: the entry's bits, with the index in the low five.
        const INDEX_BITS: u32 = PADDED_FRONTIER as u32 - 1;
        const HALF: usize = PADDED_FRONTIER / 2;
        let indices = u32x16::load_array(simd, std::array::from_fn(|lane| lane as u32));
        let low = f32x16::from_slice(simd, &self.entries[..HALF]).to_bits() & !INDEX_BITS | indices;
        let high = f32x16::from_slice(simd, &self.entries[HALF..]).to_bits() & !INDEX_BITS | (indices + HALF as u32);
        let used = (1 << self.len) - 1;
        for ((index, link), entry) in (0..).zip(self.links()).zip(self.entries) {
            let key = entry.to_bits() & !INDEX_BITS | index;
            let among_high = if self.len > HALF { high.simd_gt(key).to_bitmask() } else { 0 };
            let farther = (low.simd_gt(key).to_bitmask() | among_high << HALF) & used;
            stack.put_above(step, farther.count_ones() as u8, link, entry);
        }
        stack.pop(Step { top: step.top.wrapping_add(self.len as u8), ..step })
    }
}
