//! Where the awake bodies are in a blend of two times. No bucket holds such poses, so each node is made when a query
//! reaches it.
//!
//! A body stays within its AABBs at the two times and the space between them, padded for its rotation from one to the
//! other, unless those AABBs were made for different shapes.

use super::awake::Awake;
use crate::simd::{Aabbs, Bounds, LANES, Lanes, Simd, dispatch, f32x8, prelude::*};
use crate::tree::bvh::{Bvh, Node, SearchRegion};
use crate::tree::{Cast, Mask};

/// The hierarchy of the earlier time, with wider AABBs.
#[derive(Clone, Copy)]
pub(crate) struct Between<'a> {
    awake: &'a Awake,
    earlier: &'a Bvh,
    later: &'a Bvh,
    from: f64,
    duration: f32,
}

impl<'a> Between<'a> {
    #[inline(always)]
    pub(super) fn new(awake: &'a Awake, [from, to]: [f64; 2]) -> Self {
        Self { awake, earlier: awake.buckets.at(from), later: awake.buckets.at(to), from, duration: (to - from) as f32 }
    }

    /// See [`Bvh::search`].
    #[inline(never)]
    pub fn search(&self, region: SearchRegion<'_>, limit: f32, mask: Mask, visit: &mut dyn FnMut(u32) -> Cast) {
        self.earlier.search_with(Some(&|index| self.node(index)), region, limit, mask, visit);
    }

    #[inline(never)]
    pub fn node(&self, index: usize) -> Node {
        dispatch!(simd => self.node_with(simd, index))
    }

    #[inline(always)]
    fn node_with<S: Simd>(&self, simd: S, index: usize) -> Node {
        let (node, awake) = (self.earlier.node_at(index), self.awake);
        // Nothing is known of a branch if the later bucket groups its bodies otherwise, so the query then visits every
        // node.
        let is_alike = std::ptr::eq(self.earlier, self.later) || self.earlier.has_topology_of(self.later);
        let padding =
            |last_reshape: f64, for_rotation: f32| if last_reshape > self.from { f32::MAX } else { for_rotation };
        let of_branch = if is_alike {
            padding(awake.last_reshape(), awake.rotation_bound().padding(self.duration))
        } else {
            f32::MAX
        };
        let (mut paddings, mut later) = ([of_branch; LANES], [Bounds::EMPTY; LANES]);
        for lane in Lanes(node.leaves) {
            let key = node.child(lane);
            paddings[lane] =
                padding(awake.owners()[key as usize].last_reshape, awake.rotation_bound_of(key).padding(self.duration));
            if !is_alike && let Some(leaf) = self.later.leaf(key) {
                later[lane] = leaf.bounds();
            }
        }
        let mut aabbs = if is_alike { self.later.node_at(index).aabbs } else { Aabbs::from_lanes(simd, &later) };
        for row in 0..aabbs.0.len() {
            aabbs.0[row] =
                (aabbs.row(simd, row).min(node.aabbs.row(simd, row)) - f32x8::load_array(simd, paddings)).to_array();
        }
        Node { aabbs, ..*node }
    }
}
