//! One query's search of one surface, on the engine's lone loop.

use super::probes::{MovingAabb, NearestProbe, RayProbe, Region, SurfaceProbe};
use super::shape_probe::{RoundedBox, ShapeProbe};
use super::steps::Cursor;
use super::{Surface, Triangle, Triangles, with_hierarchy};
use crate::simd::{Simd, dispatch, f32x8, min_lane, prelude::*};
use crate::traversal::{Kind, Link, Stack, Step, Traversal, kind, traverse};
use crate::tree::{Cast, Mask};
use std::mem::MaybeUninit;
use std::ops::RangeInclusive;

/// What a query does with the triangles that it may touch.
pub(crate) trait Visitor {
    fn visit(&mut self, triangle: &Triangle, child: u32) -> Cast;

    /// Called when a ray certainly passes through some triangle within the limit. Returning true ends the search.
    fn on_certain_hit(&mut self) -> bool {
        false
    }
}

impl<F: FnMut(&Triangle, u32) -> Cast> Visitor for F {
    fn visit(&mut self, triangle: &Triangle, child: u32) -> Cast {
        self(triangle, child)
    }
}

/// Each skips the triangles whose own categories `mask` refuses.
impl Surface {
    /// Offers `visitor` the triangles that a ray may meet, nearer ones mostly first. The region's AABB is the ray's
    /// tolerance, and the limit is a fraction of its translation.
    #[inline(never)]
    pub fn cast_ray(&self, region: &Region, limit: f32, mask: Mask, visitor: &mut dyn Visitor) {
        self.cast_thin::<true>(region, limit, mask, visitor);
    }

    /// [`Self::cast_ray`] for a visitor that never shortens the ray, in no set order.
    #[inline(never)]
    pub fn cast_ray_any(&self, region: &Region, limit: f32, mask: Mask, visitor: &mut dyn Visitor) {
        self.cast_thin::<false>(region, limit, mask, visitor);
    }

    /// [`Self::cast_ray`] for an AABB of any size, which need not move.
    #[inline]
    pub fn cast_aabb(&self, region: &Region, limit: f32, mask: Mask, visitor: &mut dyn Visitor) {
        self.cast_shape(region, None, limit, mask, visitor);
    }

    /// The same, where a triangle must also meet a `shape` that moves with the AABB.
    #[inline(never)]
    pub fn cast_shape(
        &self,
        region: &Region,
        shape: Option<&RoundedBox>,
        limit: f32,
        mask: Mask,
        visitor: &mut dyn Visitor,
    ) {
        let place = &mut MaybeUninit::uninit();
        let stack = Stack::new_in(place);
        dispatch!(simd => {
            let (mover, motion) = MovingAabb::new(simd, region, self.scale(), self.stored_reach());
            let probe = ShapeProbe::new(simd, mover, shape, self.scale, self.stored_reach());
            self.search::<_, true>(simd, (&probe, stack), (limit, |fraction| motion.length_at(fraction)), mask, visitor)
        })
    }

    /// Offers `visitor` the triangles that may lie near an AABB that does not move. Its limit is a distance.
    #[inline(never)]
    pub fn around_aabb(&self, region: &Region, limit: f32, mask: Mask, visitor: &mut dyn Visitor) {
        let place = &mut MaybeUninit::uninit();
        let stack = Stack::new_in(place);
        dispatch!(simd => {
            let probe = NearestProbe::new(MovingAabb::new(simd, region, self.scale(), self.stored_reach()).0, self.scale);
            self.search::<_, true>(simd, (&probe, stack), (limit, NearestProbe::squared), mask, visitor)
        })
    }

    #[inline(always)]
    fn cast_thin<const ORDERED: bool>(&self, region: &Region, limit: f32, mask: Mask, visitor: &mut dyn Visitor) {
        let place = &mut MaybeUninit::uninit();
        let stack = Stack::new_in(place);
        dispatch!(simd => {
            let (mover, motion) = MovingAabb::new(simd, region, self.scale(), self.stored_reach());
            if mover.is_thin() {
                let probe = RayProbe::new(simd, mover);
                self.search::<_, ORDERED>(simd, (&probe, stack), (limit, |fraction| motion.length_at(fraction)), mask, visitor)
            } else {
                self.cast_aabb(region, limit, mask, visitor)
            }
        })
    }

    /// `measure` turns a visitor's limit into the probe's unit.
    #[inline(always)]
    fn search<S: Simd, const ORDERED: bool>(
        &self,
        simd: S,
        (probe, stack): (&impl SurfaceProbe, &mut Stack),
        (limit, measure): (f32, impl Fn(f32) -> f32),
        mask: Mask,
        visitor: &mut dyn Visitor,
    ) {
        let mut cursor = Cursor::OUTSIDE;
        let root = cursor.enter(self);
        stack.limit = measure(limit);
        let mut search = Search { surface: self, cursor, probe, measure, mask, visitor };
        traverse::<S, ORDERED, _>(simd, (), &mut search, stack, Step::first(root));
    }
}

struct Search<'s, P, M> {
    surface: &'s Surface,
    cursor: Cursor<'s>,
    probe: &'s P,
    measure: M,
    mask: Mask,
    visitor: &'s mut dyn Visitor,
}

impl<P, M: Fn(f32) -> f32> Search<'_, P, M> {
    /// The exact step for a probe that knows how far a leaf's triangles are. A hit spares the tests of those beyond it.
    #[inline(always)]
    fn nearest_first<S: Simd>(&mut self, stack: &mut Stack, step: Step, lanes: u8, entries: f32x8<S>) -> Step {
        let (surface, index, mut limit) = (self.surface, step.link.index(), stack.limit);
        let mut lanes = surface.accepted_lanes(self.mask, index, lanes);
        while lanes != 0 {
            let lane = min_lane(entries, lanes);
            let (triangle, child) = with_hierarchy!(surface, hierarchy => hierarchy.leaf_triangle(index, lane));
            match self.visitor.visit(&surface.as_scaled(triangle), child) {
                Cast::Continue => {}
                Cast::Stop => return Step::DONE,
                Cast::Clip(nearer) => limit = (self.measure)(nearer),
            }
            lanes &= !(1 << lane) & entries.simd_le(limit).to_bitmask() as u8;
        }
        if limit < stack.limit { stack.pop_within(entries.simd, step, limit) } else { stack.pop(step) }
    }
}

impl<const ORDERED: bool, P: SurfaceProbe, M: Fn(f32) -> f32> Traversal<ORDERED> for Search<'_, P, M> {
    type State = Stack;
    type Shared = ();
    const KINDS: RangeInclusive<Kind> = kind::MESH_NODE..=kind::EXACT;

    #[inline(always)]
    fn step<S: Simd, const KIND: Kind>(&mut self, simd: S, _: (), stack: &mut Stack, step: Step) -> Step {
        if KIND != kind::EXACT {
            return self.cursor.step::<S, ORDERED, KIND>(simd, self.probe, stack, step);
        }
        if let Some((lanes, entries)) = self.probe.last_leaf() {
            return self.nearest_first(stack, step, lanes, f32x8::load_array(simd, entries));
        }
        self.cursor.apply_mask(&self.mask, step);
        if !ORDERED && self.cursor.is_certain() && self.visitor.on_certain_hit() {
            return Step::DONE;
        }
        let mut limit = stack.limit;
        while let Some((triangle, child)) = self.cursor.next_triangle(step) {
            match self.visitor.visit(&self.surface.as_scaled(triangle), child) {
                Cast::Continue => {}
                Cast::Stop => return Step::DONE,
                Cast::Clip(nearer) => limit = (self.measure)(nearer),
            }
        }
        if ORDERED && limit < stack.limit { stack.pop_within(simd, step, limit) } else { stack.pop(step) }
    }

    #[inline(always)]
    fn should_prefetch<const AFTER: Kind>(&self, _: ()) -> bool {
        AFTER == kind::FIELD_NODE || AFTER == kind::MESH_NODE && self.cursor.should_prefetch()
    }

    #[inline(always)]
    fn prefetch<const AFTER: Kind>(&self, _: (), link: Link) {
        self.cursor.prefetch::<AFTER>(link);
    }
}
