//! The values that move in and out of a node's lanes.

use crate::simd::Bounds;
use crate::traversal::{Kind, Link, Node};

impl Node {
    /// `node` is the kind of its hierarchy's nodes.
    #[inline(always)]
    pub fn link(&mut self, lane: usize, link: Child, node: Kind) {
        let with = |lanes: u8, set: bool| lanes & !(1 << lane) | u8::from(set) << lane;
        self.children[lane] = link.link(node).0;
        self.heights[lane] = link.height;
        self.occupied |= 1 << lane;
        self.leaves = with(self.leaves, link.is_leaf());
        self.stale = with(self.stale, link.stale);
    }

    #[inline(always)]
    pub fn unlink(&mut self, lane: usize) {
        self.aabbs.set(lane, &Bounds::EMPTY);
        self.heights[lane] = 0;
        for lanes in [&mut self.occupied, &mut self.leaves, &mut self.stale] {
            *lanes &= !(1 << lane);
        }
    }
}

/// All that a lane holds but its AABB.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Child {
    pub category: u64,
    pub child: u32,
    pub height: u8,
    pub stale: bool,
}

impl Child {
    pub const NONE: Self = Self { category: 0, child: 0, height: 0, stale: false };

    /// `node` is the kind of its hierarchy's nodes.
    #[inline(always)]
    pub fn link(&self, node: Kind) -> Link {
        Link::new(node + u8::from(self.is_leaf()), self.child as usize)
    }

    #[inline(always)]
    pub fn is_leaf(&self) -> bool {
        self.height == 0
    }
}

/// All that a lane holds.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub bounds: Bounds,
    pub link: Child,
}

impl Entry {
    #[inline(always)]
    pub fn leaf(key: u32, bounds: Bounds, category: u64) -> Self {
        Self { bounds, link: Child { category, child: key, height: 0, stale: false } }
    }

    #[inline(always)]
    pub fn same_as(&self, other: &Self) -> bool {
        self.link == other.link && self.bounds.contains(&other.bounds) && other.bounds.contains(&self.bounds)
    }
}
