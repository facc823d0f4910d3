//! The space that a query may touch, in the two forms that culling needs: a moving box for the hierarchies, and a beam
//! for the parts' spheres. Both are grown enough that they never cull what an exact test would hit.

use crate::math::{Aabb, Pose, Quat, Ray, Vec3, max, min};
use crate::shape::Shape;
use crate::simd::Beam;
use crate::temporal::body::SHAPE_SLACK;
use crate::temporal::extent::ROTATION_SLACK;

/// Rounding, in the exact tests and in culling, stays below this share of a query's coordinates and length.
const QUERY_SLACK: f32 = 2e-6;

/// A translation shorter than this counts as none, since its square would vanish. Every zone is grown by as much.
const SHORTEST: f32 = 1e-15;

/// A beam larger than this could overflow its squares, so it is replaced by one that touches everything.
const LARGEST: f32 = 1e18;

#[derive(Clone, Copy)]
pub(in crate::temporal) struct Zone {
    pub mover: Aabb,
    pub translation: Vec3,
    pub beam: Beam,
    /// How much both were grown.
    pub slack: f32,
}

impl Zone {
    /// For a point that moves. `None` if a number is not finite.
    #[inline(always)]
    pub fn of_point(point: Vec3, translation: Vec3) -> Option<Self> {
        Self::new(Aabb { min: point, max: point }, point, 0.0, translation)
    }

    /// Whether the zone of a ray may reach into a box. That is far cheaper than making the zone.
    #[inline(always)]
    pub fn may_reach(ray: &Ray, bounds: &Aabb) -> bool {
        let Ray { origin, translation } = *ray;
        let (end, slack) = (origin + translation, 3.0 * QUERY_SLACK * (origin.abs() + translation.abs()).max_element());
        let spans =
            |from: f32, to: f32, low: f32, high: f32| (min(from, to) - slack <= high) & (max(from, to) + slack >= low);
        spans(origin.y, end.y, bounds.min.y, bounds.max.y)
            && spans(origin.x, end.x, bounds.min.x, bounds.max.x)
            && spans(origin.z, end.z, bounds.min.z, bounds.max.z)
    }

    pub fn of_shape(shape: &Shape, pose: Pose, translation: Vec3) -> Option<Self> {
        let slack = SHAPE_SLACK * shape.reach();
        pose.is_finite().then(|| {
            Self::new(shape.loose_aabb(pose).padded(slack), pose.position, shape.reach() + slack, translation)
        })?
    }

    pub fn of_box(aabb: Aabb, translation: Vec3) -> Option<Self> {
        let aabb = aabb.finite_part()?;
        let (low, high) = (aabb.min * 0.5, aabb.max * 0.5);
        Self::new(aabb, low + high, (high - low).length() * (1.0 + SHAPE_SLACK), translation)
    }

    /// `radius` is around `center`.
    #[inline(always)]
    fn new(mover: Aabb, center: Vec3, radius: f32, translation: Vec3) -> Option<Self> {
        let slack = sum_of_magnitudes(center * QUERY_SLACK) + sum_of_magnitudes(translation * QUERY_SLACK) + SHORTEST;
        let square = translation.length_squared();
        let inverse_square = if square > SHORTEST * SHORTEST { 1.0 / square } else { 0.0 };
        let mut zone = Self {
            mover: mover.padded(slack),
            translation,
            beam: Beam { origin: center, translation, radius: radius + slack, inverse_square },
            slack,
        };
        let is_moderate = slack + radius * QUERY_SLACK < LARGEST * QUERY_SLACK;
        if !is_moderate {
            zone.beam =
                Beam { origin: Vec3::ZERO, translation: Vec3::ZERO, radius: f32::INFINITY, inverse_square: 0.0 };
            zone.mover = zone.mover.finite_part().filter(|_| slack.is_finite())?;
        }
        Some(zone)
    }

    /// The beam in a root's frame, grown by `more`.
    #[inline(always)]
    pub fn beam_within(&self, root: &Pose, more: f32) -> Beam {
        let (mut origin, mut translation) = (self.beam.origin - root.position, self.beam.translation);
        if !root.rotation.is(Quat::IDENTITY) {
            (origin, translation) =
                (root.rotation.inverse().rotate(origin), root.rotation.inverse().rotate(translation));
        }
        let radius = self.beam.radius + more + ROTATION_SLACK * (sum_of_magnitudes(origin) + more);
        Beam { origin, translation, radius, ..self.beam }
    }
}

#[inline(always)]
fn sum_of_magnitudes(v: Vec3) -> f32 {
    v.x.abs() + v.y.abs() + v.z.abs()
}
