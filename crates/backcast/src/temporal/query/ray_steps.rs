//! A ray's traversal of the world, as steps of the [engine](crate::traversal). Lone rays and batches take the same
//! steps.

use super::pass::Phase;
use super::ray::RayCaster;
use super::ray_state::{RayState, Scene};
use crate::math::min;
use crate::shape::QueryVolume;
use crate::simd::{Simd, dispatch, f32x4, load_ray, prefetch, prelude::*};
use crate::temporal::statics::LevelView;
use crate::traversal::{Kind, Link, Step, Traversal, kind, traverse};
use std::mem::MaybeUninit;
use std::ops::RangeInclusive;

/// The long steps are out of line. Lone rays and batches share them, which saves much of the time that the library takes to
/// compile.
impl<'a> RayCaster<'a> {
    /// Takes all its steps in a row. It wants the closest hit if `ORDERED`, and else any.
    #[inline(always)]
    pub(super) fn cast_alone<const ORDERED: bool>(&mut self) {
        self.go_on_alone::<ORDERED>(RayState::new_in(&mut MaybeUninit::uninit()), None);
    }

    /// The same from a step on, or from the start.
    #[inline(never)]
    pub(super) fn go_on_alone<const ORDERED: bool>(&mut self, state: &mut RayState, from: Option<Step>) {
        dispatch!(simd => {
            let scene = self.scene();
            let step = match from {
                Some(step) => step,
                None => self.start(simd, scene, state),
            };
            traverse::<_, ORDERED, _>(simd, scene, self, state, step);
            if ORDERED && from.is_none() {
                Self::finish(simd, std::slice::from_mut(self), [state.stack.limit].into_iter());
            }
        });
    }

    /// For this ray alone.
    #[inline(always)]
    pub(super) fn scene(&self) -> Scene<'a> {
        Scene::new(self.world, self.filter.has_mask())
    }

    /// Aims the ray, and gives the first step that it waits for.
    #[inline(always)]
    pub(super) fn start<S: Simd>(&mut self, simd: S, scene: Scene<'a>, state: &mut RayState) -> Step {
        debug_assert!(self.ray.is_finite() && self.world.clock.is_in_window(self.pass.time));
        let [origin, translation] = load_ray(simd, self.ray);
        state.motion =
            state.in_world.aim(origin, f32x4::splat(simd, QueryVolume::slack_at(self.ray.origin)), translation);
        state.stack.limit = state.motion.length_at(1.0);
        let step = Step::first(Link::new(kind::PHASE, Phase::OF_BODIES));
        let Some(level) = scene.level else { return self.phase_step(scene, state, step) };
        let has_more = !scene.bodies.is_empty() | self.pass.view.is_some();
        let step = state.stack.push_if(step, step.link, has_more).then(level.first_step.link);
        // All rays would wait in the same queue for this.
        if step.link.kind() == kind::STATIC { self.static_step(simd, level, state, step) } else { step }
    }

    /// Starts the first of the phases that its link has a bit for, and leaves the rest on the stack. After the last
    /// comes the view's next layer.
    #[inline(always)]
    fn phase_step(&mut self, scene: Scene<'a>, state: &mut RayState, step: Step) -> Step {
        let (phases, broad_phase) = (step.link.index() & scene.phases, &self.world.broad_phase);
        let Some(&phase) = Phase::IN_ORDER.get(phases.trailing_zeros() as usize) else {
            return self.start_layer(state, step);
        };
        let rest = phases & (phases - 1);
        let step = state.stack.push_if(step, Link::new(kind::PHASE, rest), (rest != 0) | self.pass.view.is_some());
        state.has_keys = phase == Phase::Awake;
        let first = match phase {
            Phase::Statics => scene.level().first_step,
            Phase::Sleeping => self.bodies.insert(broad_phase.sleeping()).first_step(),
            Phase::Awake => self.bodies.insert(broad_phase.bucket_at(self.pass.time)).first_step(),
        };
        state.stack.take_or_pop(step, first.link, first.link != Link::DONE)
    }

    /// A layer that names a few bodies visits them, in place of all phases.
    #[inline(never)]
    fn start_layer(&mut self, state: &mut RayState, step: Step) -> Step {
        let Some(next) = self.pass.next() else { return Step::DONE };
        self.pass = next;
        let Some(slots) = next.few_bodies(self.world) else {
            return step.then(Link::new(kind::PHASE, Phase::set_of(self.world)));
        };
        state.has_keys = false;
        let links =
            [Link::new(kind::PHASE, 0)].into_iter().chain(slots.map(|slot| Link::new(kind::PROXY, slot as usize)));
        let step = links.fold(step, |step, link| state.stack.push_if(step, link, true));
        state.stack.pop(step)
    }

    #[inline(never)]
    fn find_samples<S: Simd>(&mut self, simd: S, state: &RayState) -> Kind {
        let body = self.body.expect("the step before names the body");
        simd.vectorize(
            #[inline(always)]
            || self.enter_body(simd, body, (&state.motion, state.stack.limit)),
        )
    }

    /// Its link names the first part to cull.
    #[inline(never)]
    fn find_parts<S: Simd>(&mut self, simd: S, link: Link, length: f32) -> (bool, Link) {
        simd.vectorize(
            #[inline(always)]
            || self.cull_parts(simd, link.index(), length),
        )
    }
}

impl<'a, const ORDERED: bool> Traversal<ORDERED> for RayCaster<'a> {
    type State = RayState;
    type Shared = Scene<'a>;
    const KINDS: RangeInclusive<Kind> = kind::PHASE..=kind::EXACT;

    #[inline(always)]
    fn step<S: Simd, const KIND: Kind>(&mut self, simd: S, scene: Scene<'a>, state: &mut RayState, step: Step) -> Step {
        let (probe, stack, mask) = (&state.in_world, &mut state.stack, scene.has_masks.then_some(&self.filter.mask));
        match KIND {
            kind::LEVEL_NODE => {
                let LevelView { level, nodes, .. } = scene.level();
                level.bvh().step_through::<S, ORDERED>(simd, nodes.at(step.link.index()), (probe, mask), stack, step)
            }
            kind::STATIC => self.static_step(simd, scene.level(), state, step),
            kind::SOLID => self.solid_step::<S, ORDERED>(simd, state, step),
            kind::EXACT => {
                self.surface.apply_mask(&self.filter.mask, step);
                if ORDERED && let Some(length) = self.note_certain_hit(simd, &state.in_surface, step) {
                    return stack.pop_within(simd, step, min(length, stack.limit));
                }
                let verdict = self.test_triangles(step);
                state.after::<S, ORDERED>(simd, step, verdict)
            }
            kind::PHASE => self.phase_step(scene, state, step),
            kind::BODY_NODE if self.takes_frontier(step) => self.frontier_step(simd, state, step),
            kind::BODY_NODE => {
                let blended = &mut None;
                let (bodies, node) = self.body_node(state, step.link.index(), blended);
                bodies.step_through::<S, ORDERED>(simd, node, (probe, mask), &mut state.stack, step)
            }
            kind::PROXY => {
                let (body, is_excluded) = self.body_of(scene, state, step.link);
                prefetch::<2, _>(*self.body.insert(body));
                state.stack.take_or_pop(step, Link::new(kind::BODY, 0), !is_excluded)
            }
            kind::BODY => {
                let next = self.find_samples(simd, state);
                state.stack.take_or_pop(step, Link::new(next, 0), next != kind::DONE)
            }
            kind::PARTS => {
                let (has_parts, rest) = self.find_parts(simd, step.link, stack.limit);
                let step = if rest == Link::DONE { step } else { stack.push_if(step, rest, true) };
                stack.take_or_pop(step, Link::new(kind::HITBOXES, 0), has_parts)
            }
            kind::HITBOXES if ORDERED => {
                stack.pop_within(simd, step, min(state.motion.length_at(self.limit), stack.limit))
            }
            kind::HITBOXES => stack.done_or(self.is_blocked(), stack.pop(step)),
            _ => self.surface.step::<S, ORDERED, KIND>(simd, &state.in_surface, stack, step),
        }
    }

    #[inline(always)]
    fn before_steps<S: Simd, const KIND: Kind>(simd: S, rays: &mut [Self], queue: u64) {
        if KIND == kind::HITBOXES {
            Self::test_parts(simd, rays, queue);
        }
    }

    #[inline(always)]
    fn finish_alone(&mut self, state: &mut RayState, step: Step) -> Step {
        self.go_on_alone::<ORDERED>(state, Some(step));
        Step::DONE
    }

    #[inline(always)]
    fn should_prefetch<const AFTER: Kind>(&self, scene: Scene<'a>) -> bool {
        match AFTER {
            kind::FIELD_NODE | kind::FIELD_LEAF => true,
            kind::MESH_NODE | kind::MESH_LEAF | kind::EXACT => self.surface.should_prefetch(),
            kind::LEVEL_NODE => scene.level().level.should_prefetch(),
            kind::BODY_NODE | kind::PROXY => self.world.bodies.should_prefetch(),
            _ => false,
        }
    }

    /// A lone ray's frontier step has loaded the bodies.
    #[inline(always)]
    fn should_prefetch_alone<const AFTER: Kind>(&self, scene: Scene<'a>) -> bool {
        !matches!(AFTER, kind::BODY_NODE | kind::PROXY) && Traversal::<ORDERED>::should_prefetch::<AFTER>(self, scene)
    }

    #[inline(always)]
    fn prefetch<const AFTER: Kind>(&self, scene: Scene<'a>, link: Link) {
        match AFTER {
            kind::LEVEL_NODE => scene.level().level.prefetch(link),
            kind::BODY_NODE => {
                self.bodies.into_iter().for_each(|bodies| bodies.prefetch(link));
                prefetch::<1, _>(scene.owners.as_ptr().wrapping_add(link.index()));
            }
            kind::PROXY => {
                if let Some(body) = self.body.filter(|_| link.kind() == kind::BODY) {
                    body.history.prefetch_samples(body.guess(self.pass.time));
                }
            }
            _ => self.surface.prefetch::<AFTER>(link),
        }
    }
}
