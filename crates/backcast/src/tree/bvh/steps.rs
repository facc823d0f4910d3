//! A hierarchy as the [ray engine](crate::traversal) sees it.

use super::{Bvh, ROOT};
use crate::math::{Aabb, Vec3};
use crate::simd::{Simd, dispatch, f32x8, mask32x8, prefetch, prelude::*};
use crate::traversal::{Intervals, Kind, Link, Motion, Node, Probe, Stack, Step, Traversal, kind, traverse};
use crate::tree::{Cast, Mask};
use std::ops::RangeInclusive;

impl Bvh {
    /// The first step through a hierarchy over bodies that can move.
    #[inline(always)]
    pub fn first_body_step(&self) -> Step {
        if self.len == 0 { Step::DONE } else { Step::first(Link::new(kind::BODY_NODE, ROOT as usize)) }
    }

    #[inline(always)]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// Starts loading a node. For a leaf's link it loads the root again.
    #[inline(always)]
    pub fn prefetch(&self, link: Link) {
        let index = std::hint::select_unpredictable(link.is_leaf(), 0, link.index());
        prefetch::<4, _>(self.nodes.as_ptr().wrapping_add(index));
    }

    /// Makes the probe miss those of a node's children that have no leaf that matches.
    #[inline(always)]
    pub fn apply_mask<S: Simd>(&self, mask: &Mask, node: usize, intervals: &mut Intervals<S>) {
        if !mask.matches(self.common_bits) {
            let simd = intervals.exit.simd;
            let matches = mask32x8::from_bitmask(simd, mask.matching_lanes(&self.categories[node]).into());
            intervals.exit = matches.select(intervals.exit, f32x8::splat(simd, -1.0));
        }
    }

    /// The step of [`kind::BODY_NODE`].
    #[inline(always)]
    pub fn body_node_step<S: Simd, const ORDERED: bool>(
        &self,
        simd: S,
        (probe, mask): (&Probe, Option<&Mask>),
        stack: &mut Stack,
        step: Step,
    ) -> Step {
        let node = &self.nodes[step.link.index()];
        let mut intervals = probe.intersect(simd, &node.boxes, stack.limit);
        mask.into_iter().for_each(|mask| self.apply_mask(mask, step.link.index(), &mut intervals));
        let links = node.links(simd, Link::new(kind::BODY_NODE, 0), Link::new(kind::PROXY, 0));
        stack.push_children::<S, ORDERED>(step, intervals, links, None)
    }

    /// Offers `visit` the key of each leaf that matches `mask`, and that a finite box meets within the fraction `limit` of its
    /// translation. The leaves' boxes must be padded for the rounding of their own coordinates, as a tracker's are.
    #[inline(never)]
    pub fn cast_box(
        &self,
        (aabb, translation): (&Aabb, Vec3),
        limit: f32,
        mask: Mask,
        visit: &mut dyn FnMut(u32) -> Cast,
    ) {
        if self.len == 0 {
            return;
        }
        let mut stack = Stack::default();
        dispatch!(simd => {
            let (probe, motion) = Probe::of_box(simd, aabb, translation);
            let mut cast = BoxCast { bvh: self, probe, motion, mask, visit };
            stack.limit = motion.length_at(limit);
            traverse::<_, true, _>(simd, &mut cast, &mut stack, self.first_body_step());
        });
    }
}

struct BoxCast<'c> {
    bvh: &'c Bvh,
    probe: Probe,
    motion: Motion,
    mask: Mask,
    visit: &'c mut dyn FnMut(u32) -> Cast,
}

impl Traversal<true> for BoxCast<'_> {
    type State = Stack;
    const KINDS: RangeInclusive<Kind> = kind::BODY_NODE..=kind::PROXY;

    #[inline(always)]
    fn step<S: Simd, const KIND: Kind>(&mut self, simd: S, stack: &mut Stack, step: Step) -> Step {
        match KIND {
            kind::BODY_NODE => self.bvh.body_node_step::<S, true>(simd, (&self.probe, Some(&self.mask)), stack, step),
            _ => (self.visit)(step.link.index() as u32).next_step(simd, stack, step, &self.motion),
        }
    }

    #[inline(always)]
    fn prefetch<const AFTER: Kind>(&self, link: Link) {
        if AFTER == kind::BODY_NODE {
            self.bvh.prefetch(link);
        }
    }
}

impl Cast {
    /// The step that follows a visitor's answer, in an ordered traversal.
    #[inline(always)]
    pub(crate) fn next_step<S: Simd>(self, simd: S, stack: &mut Stack, step: Step, motion: &Motion) -> Step {
        match self {
            Self::Stop => Step::DONE,
            Self::Clip(fraction) if motion.length_at(fraction) < stack.limit => {
                stack.pop_within(simd, step, motion.length_at(fraction))
            }
            _ => stack.pop(step),
        }
    }
}
