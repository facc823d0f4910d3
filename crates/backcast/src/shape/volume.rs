//! The space that a query may touch, in the two forms that culling needs: a moving AABB for the hierarchies, and a beam
//! for the parts' spheres. Both are grown enough that they never cull what an exact test would hit.
//!
//! Rounding follows the coordinates of the query's start and of the part, and never the length that lies beyond. So the
//! AABB is grown only for the start, as each body's AABB is for its own place, and the beam widens as it goes.

use super::{ROTATION_SLACK, SHAPE_SLACK, Shape};
use crate::math::{Aabb, DVec3, Pose, Ray, Vec3, max, min};
use crate::simd::Beam;

/// Rounding, in the exact tests and in culling, stays below this share of a query's coordinates.
pub(crate) const QUERY_SLACK: f32 = 2e-6;

/// A translation shorter than this counts as none. Every volume is grown by as much.
const MIN_TRANSLATION: f32 = 1e-15;

/// Along a translation longer than this, the least step of an `f32` fraction is more than [`MIN_TRANSLATION`].
const MAX_EXACT_TRANSLATION: f32 = 5e28;

/// A beam larger or farther out than this could overflow its squares, so it is replaced by one that touches everything.
const MAX_BEAM_SIZE: f32 = 1e18;

#[derive(Clone, Copy)]
pub(crate) struct QueryVolume {
    /// Where the AABB starts.
    pub aabb: Aabb,
    pub translation: Vec3,
    pub beam: Beam,
    /// How much both were grown.
    pub slack: f32,
}

impl QueryVolume {
    /// For a point that moves. `None` if a number is not finite.
    #[inline(always)]
    pub fn of_point(point: Vec3, translation: Vec3) -> Option<Self> {
        Self::new(Aabb { min: point, max: point }, point, 0.0, translation)
    }

    /// How much the AABB of a query that starts at a point is grown.
    #[inline(always)]
    pub fn slack_at(point: Vec3) -> f32 {
        (point * QUERY_SLACK).sum_of_magnitudes() + MIN_TRANSLATION
    }

    /// Whether the volume of a ray may reach into an AABB. That is far cheaper than making the volume.
    #[inline]
    pub fn may_reach(ray: &Ray, bounds: &Aabb) -> bool {
        let Ray { origin, translation } = *ray;
        let (end, slack) = (origin + translation, 3.0 * QUERY_SLACK * (origin.abs() + translation.abs()).max_element());
        let spans =
            |from: f32, to: f32, low: f32, high: f32| (min(from, to) - slack <= high) & (max(from, to) + slack >= low);
        !slack.is_finite()
            || spans(origin.y, end.y, bounds.min.y, bounds.max.y)
                && spans(origin.x, end.x, bounds.min.x, bounds.max.x)
                && spans(origin.z, end.z, bounds.min.z, bounds.max.z)
    }

    pub fn of_shape(shape: &Shape, pose: Pose, translation: Vec3) -> Option<Self> {
        if shape.is_ball() {
            return Self::of_ball(pose.position, shape.reach(), translation).filter(|_| pose.is_finite());
        }
        let slack = SHAPE_SLACK * shape.reach();
        pose.is_finite().then(|| {
            Self::new(shape.loose_aabb(pose).padded(slack), pose.position, shape.reach() + slack, translation)
        })?
    }

    /// For a ball, or for anything that rotates within one.
    #[inline]
    pub fn of_ball(center: Vec3, radius: f32, translation: Vec3) -> Option<Self> {
        let radius = radius * (1.0 + SHAPE_SLACK);
        Self::new(Aabb { min: center, max: center }.padded(radius), center, radius, translation)
    }

    pub fn of_aabb(aabb: Aabb, translation: Vec3) -> Option<Self> {
        let aabb = aabb.finite_part()?;
        let (low, high) = (aabb.min * 0.5, aabb.max * 0.5);
        Self::new(aabb, low + high, (high - low).length() * (1.0 + SHAPE_SLACK), translation)
    }

    /// `radius` is around `center`.
    #[inline(always)]
    fn new(aabb: Aabb, center: Vec3, radius: f32, translation: Vec3) -> Option<Self> {
        let grain = MIN_TRANSLATION * max(translation.abs().max_element() * (1.0 / MAX_EXACT_TRANSLATION), 1.0);
        let slack = Self::slack_at(center) + grain;
        let length = DVec3::from(translation).length_squared().sqrt();
        let inverse = if length > MIN_TRANSLATION.into() { 1.0 / length } else { 0.0 };
        let direction = Vec3::from_array((DVec3::from(translation) * inverse).to_f32());
        let beam = Beam { origin: center, direction, radius: radius + slack, inverse_length: inverse as f32 };
        let mut volume = Self { aabb: aabb.padded(slack), translation, beam, slack };
        if !translation.is_finite() {
            return None;
        }
        let is_moderate = slack + radius * QUERY_SLACK < MAX_BEAM_SIZE * QUERY_SLACK;
        if !is_moderate {
            volume.beam = Beam::EVERYWHERE;
            volume.aabb = volume.aabb.finite_part().filter(|_| center.is_finite())?;
        }
        Some(volume)
    }
}

/// The beam of a finite ray, without a length of its own, and the true length of its direction.
#[inline(always)]
pub(crate) fn beam_of_ray(ray: &Ray, [x, y, z, _]: [f32; 4]) -> (Beam, f32) {
    let (direction, radius) = (Vec3::new(x, y, z), QueryVolume::slack_at(ray.origin));
    let unit = direction.length();
    (Beam { origin: ray.origin, direction: direction * unit.recip(), radius, inverse_length: 0.0 }, unit)
}

impl Beam {
    /// The beam in a root's frame, grown by `more`.
    #[inline(always)]
    pub fn within(&self, root: &Pose, more: f32) -> Self {
        let (mut origin, mut direction) = (self.origin - root.position, self.direction);
        if !root.rotation.is_identity() {
            (origin, direction) = (root.rotation.inverse().rotate(origin), root.rotation.inverse().rotate(direction));
        }
        let radius = self.radius + more + ROTATION_SLACK * (origin.sum_of_magnitudes() + more);
        Self { origin, direction, radius, ..*self }
    }
}
