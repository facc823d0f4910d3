//! What a ray keeps between its steps through one body.

use crate::math::Pose;
use crate::narrow::Hitbox;
use crate::simd::Beam;
use crate::temporal::body::{Layout, TrackedBody};

/// The body that a ray is in, and the parts of it that await their exact test.
#[derive(Clone, Copy)]
pub(super) struct PendingParts<'a> {
    /// A bit for each from `first` on.
    pub parts: u32,
    pub first: usize,
    pub body: &'a TrackedBody,
    pub layout: &'a Layout,
    /// The layout's hitboxes, copied here to save each lane a load.
    pub hitboxes: &'a [Hitbox],
    /// A bone is `alpha` of the way between these, within `root`.
    pub ends: [&'a [Pose]; 2],
    /// Takes a part's number to its bone's. All parts of a rigid body share one.
    pub bone_mask: usize,
    pub alpha: f32,
    pub root: Pose,
    /// The ray in the root's frame, and the true length of a unit of its motion.
    pub beam: (Beam, f32),
}
