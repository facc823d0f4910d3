//! A ray's probes and its stack.

use crate::surface::RayProbe;
use crate::traversal::{Motion, Probe, Stack};

/// All that a ray's steps keep, but for references.
#[derive(Clone)]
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

impl Default for RayState {
    /// A derived `default` would build the stack in a temporary and then copy it.
    #[inline(always)]
    fn default() -> Self {
        let (in_surface, in_world, motion) = Default::default();
        Self { in_surface, in_world, motion, has_keys: false, stack: Stack::default() }
    }
}

impl AsMut<Stack> for RayState {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut Stack {
        &mut self.stack
    }
}
