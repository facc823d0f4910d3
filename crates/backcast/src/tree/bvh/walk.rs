//! What all of a hierarchy's own queries share, and the one that lists leaves. They count their visits, and need no
//! padded AABBs.

use super::storage::{List, Storage};
use super::{Bvh, Node, Place, ROOT};
use crate::simd::{Aabbs, Bounds, LANES, Lanes, Simd, prefetch, prelude::*, u32x8};
use crate::traversal::{Link, Listing, breadth_first::Children, traverse_breadth_first};
use crate::tree::{Mask, Stats};
use std::ops::ControlFlow;

/// A leaf that a query has reached. Its node is in cache.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub(super) node: &'a Node,
    pub place: Place,
}

impl Leaf<'_> {
    #[inline(always)]
    pub fn key(self) -> u32 {
        self.node.child(self.place.lane())
    }

    #[inline(always)]
    pub fn bounds(self) -> Bounds {
        self.node.aabbs.get(self.place.lane())
    }
}

impl<M: Storage> Bvh<M> {
    /// Offers `visit` each leaf that matches `mask` and whose AABB is among those that `test` gives, in no set order.
    #[inline(always)]
    pub fn list<'a, S: Simd>(
        &'a self,
        simd: S,
        test: impl Fn(&Aabbs) -> u8,
        mask: Mask,
        visit: impl FnMut(Leaf<'a>) -> ControlFlow<()>,
    ) -> Stats {
        let mut query = AllLeaves { nodes: self.nodes_for(mask), test, visit, stats: Stats::default() };
        if self.nodes.len() > 0 {
            let _ = traverse_breadth_first(simd, &mut query, ROOT);
        }
        query.stats
    }

    #[inline(always)]
    pub(super) fn nodes_for(&self, mask: Mask) -> MaskedNodes<'_, M> {
        MaskedNodes { bvh: self, mask: (!mask.matches(self.common_bits)).then_some(mask) }
    }
}

/// A hierarchy's nodes, as a query with one mask sees them.
pub(super) struct MaskedNodes<'a, M: Storage> {
    bvh: &'a Bvh<M>,
    /// `None` if every leaf matches.
    mask: Option<Mask>,
}

impl<'a, M: Storage> MaskedNodes<'a, M> {
    /// A node, and its lanes that are in use and match.
    #[inline(always)]
    pub fn get(&self, index: usize) -> (&'a Node, u8) {
        let node = &self.bvh.nodes[index];
        let matching = match self.mask {
            Some(mask) => mask.matching_lanes(&self.bvh.categories[index]),
            None => u8::MAX,
        };
        (node, node.occupied & matching)
    }

    /// Starts loading a node.
    #[inline(always)]
    pub fn prefetch(&self, index: u32) {
        prefetch::<4, _>(self.bvh.address(index as usize));
    }
}

struct AllLeaves<'a, M: Storage, T, V> {
    nodes: MaskedNodes<'a, M>,
    test: T,
    visit: V,
    stats: Stats,
}

/// A leaf's id is eight times its node, plus its lane.
impl<'a, S: Simd, M: Storage, T: Fn(&Aabbs) -> u8, V: FnMut(Leaf<'a>) -> ControlFlow<()>> Listing<S>
    for AllLeaves<'a, M, T, V>
{
    #[inline(always)]
    fn test_node(&mut self, simd: S, index: u32) -> [Children<S>; 2] {
        self.stats.node_visits += 1;
        let (node, matching) = self.nodes.get(index as usize);
        let met = (self.test)(&node.aabbs) & matching;
        let places = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + index * LANES as u32;
        [(Link::indices(node.links(simd)), Lanes(met & !node.leaves)), (places, Lanes(met & node.leaves))]
    }

    #[inline(always)]
    fn visit_leaves(&mut self, _: S, leaves: &[u32]) -> ControlFlow<()> {
        for &leaf in leaves {
            let place = Place::new(leaf / LANES as u32, leaf as usize % LANES);
            self.stats.leaf_visits += 1;
            (self.visit)(Leaf { node: self.nodes.bvh.node(place.node()), place })?;
        }
        ControlFlow::Continue(())
    }
}
