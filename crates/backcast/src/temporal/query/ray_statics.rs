//! A ray's steps at a static body: into a surface, or against a solid.

use super::ray::{CertainHit, RayCaster};
use super::ray_state::RayState;
use crate::narrow::ShapeCast;
use crate::simd::{Simd, f32x4, f32x8, load_ray, prelude::*};
use crate::temporal::statics::{LevelView, PlainStatic};
use crate::traversal::{Link, Step, kind};

impl<'a> RayCaster<'a> {
    /// Enters a surface, or starts loading any other static body.
    #[inline(always)]
    pub(super) fn static_step<S: Simd>(
        &mut self,
        simd: S,
        level: LevelView<'a>,
        state: &mut RayState,
        step: Step,
    ) -> Step {
        let plain = match level.bodies.at(step.link.index()).plain() {
            Ok(plain) if !self.filter.excludes(plain.id) => plain,
            Ok(_) => return state.stack.pop(step),
            Err(body) => {
                self.body = Some(body);
                return state.stack.take_or_pop(step, Link::new(kind::BODY, 0), !self.filter.excludes(body.id));
            }
        };
        let Some(extra) = (if self.is_selective { self.admit(plain) } else { Some(0.0) }) else {
            return state.stack.pop(step);
        };
        self.placed = Some(plain);
        match plain.enter((self.line(simd, state), extra), &mut self.surface, &mut state.in_surface) {
            Some(root) => step.then(root),
            None => {
                plain.part.shape.prefetch_rounded_planes();
                step.then(Link::new(kind::SOLID, 0))
            }
        }
    }

    /// Its origin and its direction.
    #[inline(always)]
    fn line<S: Simd>(&self, simd: S, state: &RayState) -> f32x8<S> {
        load_ray(simd, self.ray)[0].combine(f32x4::load_array(simd, state.motion.direction))
    }

    /// Culls a hull, which mostly decides. Anything else gets its exact test.
    #[inline(always)]
    pub(super) fn solid_step<S: Simd, const ORDERED: bool>(
        &mut self,
        simd: S,
        state: &mut RayState,
        step: Step,
    ) -> Step {
        let (placed, line) = (self.placed.expect("the step before names the body"), self.line(simd, state));
        let stack = &mut state.stack;
        if !self.filter.entering_only
            && let Some(hull) = placed.cull_hull(line, stack.limit)
        {
            // A certain hit and a certain miss share a branch, as no predictor could tell them apart.
            if !ORDERED && hull.is_hit() != hull.is_missed() {
                self.is_blocked = hull.is_hit();
                return stack.done_or(self.is_blocked, stack.pop(step));
            }
            if ORDERED && hull.is_missed() {
                return stack.pop(step);
            }
            let [near, far] = hull.entry();
            if ORDERED && hull.is_hit_clear_of_edges() & (far < self.certain_beyond) {
                placed.part.shape.prefetch_planes();
                (self.certain, self.certain_beyond) = (CertainHit::Plane(placed, hull.plane()), near);
                return stack.pop_within(simd, step, far);
            }
        }
        let verdict = self.test_static(simd, placed);
        state.after::<S, ORDERED>(simd, step, verdict)
    }

    /// Applies the rest of the filter to a plain static body. If that passes, it gives how much thicker the ray is in the
    /// body's frame.
    #[inline(always)]
    fn admit(&mut self, plain: &PlainStatic) -> Option<f32> {
        (self.pass.is_first() && self.filter.accepts_part(plain.id, 0, plain.categories())).then_some(())?;
        let may_refuse_triangles =
            self.filter.has_mask() && plain.mesh.as_ref().is_some_and(|mesh| mesh.categories.is_some());
        self.surface.end_if_certain(self.stops_at_any & !self.filter.entering_only & !may_refuse_triangles);
        Some(match self.filter.entering_only {
            true => {
                ShapeCast::of_ray(*self.ray).max_contact_tolerance(&plain.part.shape, plain.pose())
                    * plain.frame.stretch()
            }
            false => 0.0,
        })
    }
}
