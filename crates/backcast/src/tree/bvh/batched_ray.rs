//! The steps of one ray in a `Tree`'s batch. Only nodes go on its stack: a node's leaves are offered in the next step,
//! while their AABBs are in cache.

use super::walk::{Leaf, MaskedNodes};
use super::{Bvh, Contiguous, Node, Place};
use crate::simd::{LANES, Simd, SlabTest, f32x8, mask32x8, min_lane, prelude::*};
use crate::traversal::{Intervals, Kind, Link, Stack, Step, Traversal, kind};
use crate::tree::{Cast, Mask, Stats};
use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

/// The nodes of this many leaves fill a core's own cache.
const MAX_CACHED: usize = 16_384;

pub(crate) struct BatchedRay<'a, S: Simd, V> {
    nodes: MaskedNodes<'a, Contiguous>,
    probe: SlabTest<S>,
    visit: V,
    is_large: bool,
    /// The lanes of the last node that were met, and where it enters each.
    met: u8,
    entries: [f32; LANES],
    pub stats: Stats,
}

impl<'a, Own: Simd, V: FnMut(Leaf<'a>) -> Cast> BatchedRay<'a, Own, V> {
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, probe: SlabTest<Own>, mask: Mask, visit: V) -> Self {
        let (nodes, is_large) = (bvh.nodes_for(mask), bvh.len > MAX_CACHED);
        Self { nodes, probe, visit, is_large, met: 0, entries: [0.0; LANES], stats: Stats::default() }
    }

    #[inline(always)]
    fn node_step<S: Simd>(&mut self, simd: S, stack: &mut Stack, step: Step) -> Step {
        self.stats.node_visits += 1;
        let (node, matching) = self.nodes.get(step.link.index());
        let (entry, exit) = self.probe.fractions(&node.aabbs, stack.limit);
        (self.met, self.entries) = (entry.simd_le(exit).to_bitmask() as u8 & matching, entry.to_array());
        let has_leaves = self.met & node.leaves != 0;
        let step = stack.push_if(step, Link::new(kind::PROXY, step.link.index()), has_leaves);
        self.push_nodes(simd, stack, step, (node, select_unpredictable(has_leaves, 0, self.met)))
    }

    /// Offers the last node's leaves, nearest first, and then goes on with its other lanes.
    #[inline(always)]
    fn leaves_step<S: Simd>(&mut self, simd: S, stack: &mut Stack, mut step: Step) -> Step {
        let (node, _) = self.nodes.get(step.link.index());
        let (entries, mut met, mut limit) = (f32x8::load_array(simd, self.entries), self.met, stack.limit);
        while let leaves @ 1.. = met & node.leaves {
            let lane = min_lane(entries, leaves);
            self.stats.leaf_visits += 1;
            if (self.visit)(Leaf { node, place: Place::new(step.link.index() as u32, lane) })
                .apply(&mut limit)
                .is_break()
            {
                return Step::DONE;
            }
            met &= !(1 << lane) & entries.simd_le(limit).to_bitmask() as u8;
        }
        if met != 0 {
            let next = self.push_nodes(simd, stack, step, (node, met));
            step = stack.push_if(next, next.link, true);
        }
        stack.pop_within(simd, step, limit)
    }

    #[inline(always)]
    fn push_nodes<S: Simd>(&self, simd: S, stack: &mut Stack, step: Step, (node, lanes): (&Node, u8)) -> Step {
        let entry = f32x8::load_array(simd, self.entries);
        let exit = mask32x8::from_bitmask(simd, lanes.into()).select(entry, f32x8::splat(simd, -1.0));
        stack.push_children::<S, true>(step, Intervals { entry, exit }, node.links(simd), None)
    }
}

impl<'a, Own: Simd, V: FnMut(Leaf<'a>) -> Cast> Traversal<true> for BatchedRay<'a, Own, V> {
    type State = Stack;
    type Shared = ();
    /// A link of [`kind::PROXY`] names the node whose leaves are next.
    const KINDS: RangeInclusive<Kind> = kind::BODY_NODE..=kind::PROXY;

    #[inline(always)]
    fn step<S: Simd, const KIND: Kind>(&mut self, simd: S, _: (), stack: &mut Stack, step: Step) -> Step {
        if KIND == kind::PROXY { self.leaves_step(simd, stack, step) } else { self.node_step(simd, stack, step) }
    }

    #[inline(always)]
    fn should_prefetch<const AFTER: Kind>(&self, _: ()) -> bool {
        self.is_large
    }

    #[inline(always)]
    fn prefetch<const AFTER: Kind>(&self, _: (), link: Link) {
        self.nodes.prefetch(link.index() as u32);
    }
}
