//! A hierarchy as the [ray engine](crate::traversal) sees it.

use super::{Bvh, List, NODES_PER_PAGE, Node, Paged, ROOT, Storage};
use crate::math::{Aabb, Vec3};
use crate::memory::PageSlice;
use crate::simd::{DistanceTest, Lanes, Simd, dispatch, f32x8, mask32x8, prefetch, prelude::*, u32x8};
use crate::traversal::{Intervals, Kind, Link, Motion, Probe, Stack, Step, Traversal, kind, traverse};
use crate::tree::{Cast, Mask};
use std::mem::MaybeUninit;
use std::ops::{ControlFlow, RangeInclusive};

type StandIns<'a> = Option<&'a dyn Fn(usize) -> Node>;

/// Where a search looks.
#[derive(Clone, Copy)]
pub(crate) enum SearchRegion<'a> {
    /// Along a finite AABB's translation, of which limits are fractions. The leaves' AABBs must be padded for the
    /// rounding of their own coordinates, as a tracker's are.
    Along(&'a Aabb, Vec3),
    /// The same from a fraction on.
    AlongFrom(&'a Aabb, Vec3, f32),
    /// Outward from a point, where limits are squared distances.
    Around(Vec3),
}

impl<M: Storage> Bvh<M> {
    /// The first step through it.
    #[inline(always)]
    pub fn first_step(&self) -> Step {
        if self.len == 0 { Step::DONE } else { Step::first(Link::new(M::NODE, ROOT as usize)) }
    }

    /// Where a node lies, for a prefetch. The index may be any.
    #[inline(always)]
    pub fn address(&self, index: usize) -> *const Node {
        self.nodes.address(index)
    }

    /// Starts loading a node. For a leaf's link it loads the root again.
    #[inline(always)]
    pub fn prefetch(&self, link: Link) {
        prefetch::<4, _>(self.address(std::hint::select_unpredictable(link.is_leaf(), 0, link.index())));
    }

    #[inline(always)]
    pub fn node_at(&self, index: usize) -> &Node {
        &self.nodes[index]
    }

    /// The step of the link's node, or of one that stands in for it and has its children. `mask` may be `None` if it
    /// matches everything.
    #[inline(always)]
    pub fn step_through<S: Simd, const ORDERED: bool>(
        &self,
        simd: S,
        node: &Node,
        (probe, mask): (&impl NodeTest, Option<&Mask>),
        stack: &mut Stack,
        step: Step,
    ) -> Step {
        let (intervals, order) = self.test_node(simd, (step.link.index(), node), (probe, mask), stack.limit);
        stack.push_children::<S, ORDERED>(step, intervals, node.links(simd), order)
    }

    /// The first half of [`Self::step_through`].
    #[inline(always)]
    pub fn test_node<S: Simd>(
        &self,
        simd: S,
        (index, node): (usize, &Node),
        (probe, mask): (&impl NodeTest, Option<&Mask>),
        limit: f32,
    ) -> (Intervals<S>, Option<u32x8<S>>) {
        let (mut intervals, order) = probe.test(simd, node, limit, M::NODE == kind::LEVEL_NODE);
        if let Some(mask) = mask.filter(|mask| !mask.matches(self.common_bits)) {
            let matches = mask32x8::from_bitmask(simd, mask.matching_lanes(&self.categories[index]).into());
            intervals.exit = matches.select(intervals.exit, f32x8::splat(simd, -1.0));
        }
        (intervals, order)
    }

    /// Offers `visit` the key of each leaf that matches `mask` and lies in the region within `limit`, nearer ones
    /// mostly first.
    #[inline]
    pub fn search(&self, region: SearchRegion<'_>, limit: f32, mask: Mask, visit: &mut dyn FnMut(u32) -> Cast) {
        if self.len > 0 {
            self.search_with(None, region, limit, mask, visit);
        }
    }

    /// [`Self::search`] along an AABB's whole translation, in no set order. That is quicker if the AABB meets many
    /// leaves.
    #[inline]
    pub fn list_along(&self, aabb: &Aabb, translation: Vec3, mask: Mask, visit: &mut dyn FnMut(u32)) {
        dispatch!(simd => self.list_along_with(simd, (aabb, translation), mask, visit));
    }

    /// Out of line, or the stack frame of the baseline instruction set's copy would be reserved under every other copy
    /// too.
    #[inline(never)]
    fn list_along_with<S: Simd>(
        &self,
        simd: S,
        (aabb, translation): (&Aabb, Vec3),
        mask: Mask,
        visit: &mut dyn FnMut(u32),
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (probe, motion) = Probe::of_aabb(simd, aabb, translation);
                let limit = motion.length_at(1.0);
                self.list(
                    simd,
                    #[inline(always)]
                    |aabbs| {
                        let Intervals { entry, exit } = probe.intersect(simd, aabbs, limit);
                        entry.simd_le(exit).to_bitmask() as u8
                    },
                    mask,
                    #[inline(always)]
                    |leaf| {
                        visit(leaf.key());
                        ControlFlow::Continue(())
                    },
                );
            },
        );
    }

    /// [`Self::search`] through the nodes that `stand_ins` makes for its indices, if that is given.
    #[inline(never)]
    pub fn search_with(
        &self,
        stand_ins: StandIns<'_>,
        region: SearchRegion<'_>,
        limit: f32,
        mask: Mask,
        visit: &mut dyn FnMut(u32) -> Cast,
    ) {
        let place = &mut MaybeUninit::uninit();
        let stack = Stack::new_in(place);
        dispatch!(simd => {
            let probe = match region {
                SearchRegion::Along(aabb, translation) | SearchRegion::AlongFrom(aabb, translation, _) => {
                    let (probe, motion) = Probe::of_aabb(simd, aabb, translation);
                    let start = if let SearchRegion::AlongFrom(.., fraction) = region { motion.length_before(fraction) } else { 0.0 };
                    RegionProbe::Along(probe, motion, start)
                }
                SearchRegion::Around(point) => RegionProbe::Around(point),
            };
            stack.limit = probe.length_at(limit);
            let first = self.first_step();
            traverse::<_, true, _>(simd, (), &mut Search { bvh: self, stand_ins, probe, mask, visit }, stack, first);
        });
    }
}

impl Bvh<Paged> {
    #[inline(always)]
    pub fn nodes(&self) -> PageSlice<'_, Node, NODES_PER_PAGE> {
        self.nodes.as_slice()
    }

    /// Has ordered rays take some of the root's leaves after its other children. It lasts until the root is rebuilt.
    pub fn defer_leaves(&mut self, is_deferred: impl Fn(u32) -> bool) {
        let Some(root) = self.root() else { return };
        let lanes =
            Lanes(root.leaves).filter(|&lane| is_deferred(root.child(lane))).fold(0, |all, lane| all | 1 << lane);
        if lanes != 0 {
            let orders = &mut self.node_mut(ROOT).orders;
            *orders = orders.deferring(lanes);
        }
    }
}

enum RegionProbe {
    /// With the length at which it starts.
    Along(Probe, Motion, f32),
    Around(Vec3),
}

impl RegionProbe {
    /// A visitor's limit in the unit of the stack.
    #[inline(always)]
    fn length_at(&self, limit: f32) -> f32 {
        if let Self::Along(_, motion, _) = self { motion.length_at(limit) } else { limit }
    }
}

/// How a query tests a node's AABBs. If the node `has_orders`, it may also give the one that suits it.
pub(crate) trait NodeTest {
    fn test<S: Simd>(&self, simd: S, node: &Node, limit: f32, has_orders: bool) -> (Intervals<S>, Option<u32x8<S>>);
}

impl NodeTest for Probe {
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, node: &Node, limit: f32, has_orders: bool) -> (Intervals<S>, Option<u32x8<S>>) {
        let order = if has_orders { Some(self.far_to_near::<S, true>(simd, &node.orders)) } else { None };
        (self.intersect(simd, &node.aabbs, limit), order)
    }
}

impl NodeTest for RegionProbe {
    /// A stored order is that of a direction, which says little of a thick AABB or a point.
    #[inline(always)]
    fn test<S: Simd>(&self, simd: S, node: &Node, limit: f32, _: bool) -> (Intervals<S>, Option<u32x8<S>>) {
        let intervals = match self {
            Self::Along(probe, _, start) => {
                let Intervals { entry, exit } = probe.intersect(simd, &node.aabbs, limit);
                Intervals { entry: entry.max(*start), exit }
            }
            Self::Around(point) => Intervals {
                entry: DistanceTest::new(simd, *point).squared_distances(&node.aabbs),
                exit: mask32x8::from_bitmask(simd, node.occupied.into())
                    .select(f32x8::splat(simd, limit), f32x8::splat(simd, -1.0)),
            },
        };
        (intervals, None)
    }
}

struct Search<'s, M: Storage> {
    bvh: &'s Bvh<M>,
    stand_ins: StandIns<'s>,
    probe: RegionProbe,
    mask: Mask,
    visit: &'s mut dyn FnMut(u32) -> Cast,
}

impl<M: Storage> Traversal<true> for Search<'_, M> {
    type State = Stack;
    type Shared = ();
    const KINDS: RangeInclusive<Kind> = M::NODE..=M::NODE + 1;

    #[inline(always)]
    fn step<S: Simd, const KIND: Kind>(&mut self, simd: S, _: (), stack: &mut Stack, step: Step) -> Step {
        if KIND != M::NODE {
            return (self.visit)(step.link.index() as u32)
                .next_step(simd, stack, step, |limit| self.probe.length_at(limit));
        }
        let stand_in = self.stand_ins.map(|node_at| node_at(step.link.index()));
        let node = stand_in.as_ref().unwrap_or_else(|| self.bvh.node_at(step.link.index()));
        self.bvh.step_through::<S, true>(simd, node, (&self.probe, Some(&self.mask)), stack, step)
    }

    #[inline(always)]
    fn should_prefetch<const AFTER: Kind>(&self, _: ()) -> bool {
        /// Their nodes take about 50 KB.
        const MAX_CACHED: usize = 1024;
        AFTER == M::NODE && self.bvh.len > MAX_CACHED
    }

    #[inline(always)]
    fn prefetch<const AFTER: Kind>(&self, _: (), link: Link) {
        self.bvh.prefetch(link);
    }
}

impl Cast {
    /// The step that follows a visitor's answer, in an ordered traversal. `length_at` gives a limit in the unit of the
    /// stack.
    #[inline(always)]
    pub(crate) fn next_step<S: Simd>(
        self,
        simd: S,
        stack: &mut Stack,
        step: Step,
        length_at: impl Fn(f32) -> f32,
    ) -> Step {
        match self {
            Self::Stop => Step::DONE,
            Self::Clip(limit) if length_at(limit) < stack.limit => stack.pop_within(simd, step, length_at(limit)),
            _ => stack.pop(step),
        }
    }
}
