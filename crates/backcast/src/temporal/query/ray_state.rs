//! What a ray's steps work on: its probes, its stack, and the scene.

use super::pass::Phase;
use crate::simd::Simd;
use crate::surface::RayProbe;
use crate::temporal::body::TrackedBody;
use crate::temporal::broad_phase::Owner;
use crate::temporal::statics::{Level, LevelView};
use crate::temporal::world::World;
use crate::traversal::{Motion, Probe, Stack, Step};
use crate::tree::Cast;
use std::mem::MaybeUninit;

/// What the steps of all rays in a world read of it.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub(super) level: Option<LevelView<'a>>,
    pub(super) bodies: &'a [TrackedBody],
    pub(super) owners: &'a [Owner],
    pub(super) phases: usize,
    /// False if the mask of every ray matches everything.
    pub(super) has_masks: bool,
}

impl<'a> Scene<'a> {
    #[inline(always)]
    pub(super) fn new(world: &'a World, has_masks: bool) -> Self {
        let (bodies, owners) = (world.bodies.all(), world.broad_phase.owners());
        Self { level: world.statics.level().map(Level::view), bodies, owners, phases: Phase::set_of(world), has_masks }
    }

    #[inline(always)]
    pub(super) fn level(self) -> LevelView<'a> {
        self.level.expect("only a level has such links")
    }
}

/// All that a ray's steps keep, but for references.
#[derive(Clone, Default)]
#[repr(C, align(64))]
pub(crate) struct RayState {
    pub(super) in_surface: RayProbe,
    pub(super) in_world: Probe,
    pub(super) motion: Motion,
    /// Whether a link of [`kind::PROXY`](crate::traversal::kind::PROXY) holds the key of an awake body, and not a slot.
    pub(super) has_keys: bool,
    pub(super) stack: Stack,
}

// Otherwise the same field of all rays in a batch would compete for a few sets of the cache.
const _: () = assert!(size_of::<RayState>() / 64 % 2 == 1);

impl RayState {
    /// Makes one for a lone ray, with [`Stack::new_in`].
    #[inline(always)]
    pub(super) fn new_in(place: &mut MaybeUninit<Self>) -> &mut Self {
        let state = place.as_mut_ptr();
        // SAFETY: Each field lies within the place, and is initialised here. The pattern below lists them all.
        let state = unsafe {
            (&raw mut (*state).in_surface).write(RayProbe::default());
            (&raw mut (*state).in_world).write(Probe::default());
            (&raw mut (*state).motion).write(Motion::default());
            (&raw mut (*state).has_keys).write(false);
            Stack::new_in(&mut *(&raw mut (*state).stack).cast());
            place.assume_init_mut()
        };
        let Self { in_surface: _, in_world: _, motion: _, has_keys: _, stack: _ } = state;
        state
    }

    /// The step after an exact test.
    #[inline(always)]
    pub(super) fn after<S: Simd, const ORDERED: bool>(&mut self, simd: S, step: Step, verdict: Cast) -> Step {
        match verdict {
            Cast::Clip(_) if !ORDERED => self.stack.pop(step),
            _ => verdict.next_step(simd, &mut self.stack, step, |limit| self.motion.length_at(limit)),
        }
    }
}

impl AsMut<Stack> for RayState {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut Stack {
        &mut self.stack
    }
}
