//! The node of every hierarchy: a dynamic tree's, the level's and a mesh's.

use super::link::Link;
use super::order::Orders;
use crate::simd::{Aabbs, LANES, Simd, prelude::*, u32x8};

/// Up to eight children: three cache lines of AABBs, and one of everything else. The fields from `heights` on are for
/// hierarchies that change.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Node {
    pub aabbs: Aabbs,
    /// The bits of a [`Link`] each.
    pub children: [u32; LANES],
    pub orders: Orders,
    /// The levels of nodes below each lane; 0 for a leaf.
    pub heights: [u8; LANES],
    pub parent: Place,
    /// The lanes in use. They need not be the lowest ones.
    pub occupied: u8,
    pub leaves: u8,
    /// The lanes whose AABBs, or whose ancestors' AABBs, await a refit.
    pub stale: u8,
    /// Whether anything below was inserted, moved or removed since this node was built.
    pub changed: bool,
}

const _: () = assert!(size_of::<Node>() == 256);

impl Node {
    pub const EMPTY: Self = Self {
        aabbs: Aabbs::EMPTY,
        children: [0; LANES],
        orders: Orders::BY_LANE,
        heights: [0; LANES],
        parent: Place::NONE,
        occupied: 0,
        leaves: 0,
        stale: 0,
        changed: false,
    };

    /// The index of a lane's link: that of a node, or a leaf's key.
    #[inline(always)]
    pub fn child(&self, lane: usize) -> u32 {
        Link(self.children[lane]).index() as u32
    }

    #[inline(always)]
    pub fn links<S: Simd>(&self, simd: S) -> u32x8<S> {
        u32x8::load_array_ref(simd, &self.children)
    }

    /// The lanes that hold nodes.
    #[inline(always)]
    pub fn branches(&self) -> u8 {
        self.occupied & !self.leaves
    }

    #[inline(always)]
    pub fn free_lane(&self) -> Option<usize> {
        (self.occupied != u8::MAX).then(|| self.occupied.trailing_ones() as usize)
    }

    #[inline(always)]
    pub fn height(&self) -> u8 {
        1 + self.heights.into_iter().fold(0, u8::max)
    }
}

impl Default for Node {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// A lane of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(u32);

impl Default for Place {
    fn default() -> Self {
        Self::NONE
    }
}

impl Place {
    /// The root's parent, and the place of a key that has no leaf.
    pub const NONE: Self = Self(u32::MAX);

    #[inline(always)]
    pub fn new(node: u32, lane: usize) -> Self {
        Self(node * LANES as u32 + lane as u32)
    }

    #[inline(always)]
    pub fn node(self) -> u32 {
        self.0 / LANES as u32
    }

    #[inline(always)]
    pub fn lane(self) -> usize {
        self.0 as usize % LANES
    }
}
