//! A node, and the values that move in and out of its lanes.

use crate::simd::{Bounds, Boxes, LANES};

/// Up to eight children: three cache lines of boxes, and one of everything else.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(64))]
pub(crate) struct Node {
    pub boxes: Boxes,
    /// A leaf's key, or a node's index.
    pub children: [u32; LANES],
    /// The levels of nodes below each lane; 0 for a leaf.
    pub heights: [u8; LANES],
    pub parent: Place,
    /// The lanes in use. They need not be the lowest ones.
    pub occupied: u8,
    pub leaves: u8,
    /// The lanes whose boxes, or whose ancestors' boxes, await a refit.
    pub stale: u8,
    /// Whether anything below was inserted, moved or removed since this node was built.
    pub changed: bool,
}

const _: () = assert!(size_of::<Node>() == 256);

impl Node {
    pub const EMPTY: Self = Self {
        boxes: Boxes::EMPTY,
        children: [0; LANES],
        heights: [0; LANES],
        parent: Place::NONE,
        occupied: 0,
        leaves: 0,
        stale: 0,
        changed: false,
    };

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

    #[inline(always)]
    pub fn link(&mut self, lane: usize, link: Link) {
        let with = |lanes: u8, set: bool| lanes & !(1 << lane) | u8::from(set) << lane;
        self.children[lane] = link.child;
        self.heights[lane] = link.height;
        self.occupied |= 1 << lane;
        self.leaves = with(self.leaves, link.is_leaf());
        self.stale = with(self.stale, link.stale);
    }

    #[inline(always)]
    pub fn unlink(&mut self, lane: usize) {
        self.boxes.set(lane, &Bounds::EMPTY);
        self.heights[lane] = 0;
        for lanes in [&mut self.occupied, &mut self.leaves, &mut self.stale] {
            *lanes &= !(1 << lane);
        }
    }
}

/// A lane of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place(u32);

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

/// All that a lane holds but its box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Link {
    pub category: u64,
    pub child: u32,
    pub height: u8,
    pub stale: bool,
}

impl Link {
    #[inline(always)]
    pub fn is_leaf(&self) -> bool {
        self.height == 0
    }
}

/// All that a lane holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub bounds: Bounds,
    pub link: Link,
}

impl Entry {
    #[inline(always)]
    pub fn leaf(key: u32, bounds: Bounds, category: u64) -> Self {
        Self { bounds, link: Link { category, child: key, height: 0, stale: false } }
    }

    #[inline(always)]
    pub fn same_as(&self, other: &Self) -> bool {
        self.link == other.link && self.bounds.contains(&other.bounds) && other.bounds.contains(&self.bounds)
    }
}
