//! A hit on the level, and its share of a checksum.

use backcast::Ray;
use glam::Vec3A;
use std::hint::black_box;

/// A normal is scored along this direction, to which no wall or floor is parallel.
const SLANT: Vec3A = Vec3A::new(0.48, 0.6, 0.64);

#[derive(Clone, Copy)]
pub(super) struct Hit {
    pub fraction: f32,
    /// Of unit length, in world space, and facing the ray.
    pub normal: Vec3A,
}

impl Hit {
    /// The hit on a triangle with this normal in world space, which may have any length and face either way.
    #[inline]
    pub fn on_triangle(ray: Ray, fraction: f32, normal: Vec3A) -> Self {
        let side = -normal.dot(ray.translation().into()).signum();
        Self { fraction, normal: normal.normalize() * side }
    }

    /// The distance, and a term by which wrong normals show.
    #[inline]
    pub fn shot_score(self, ray: Ray) -> f64 {
        self.distance_score(ray) + f64::from(self.normal.dot(SLANT))
    }

    /// The distance, plus one so that a hit at the start counts. Libraries differ on the normal of such a hit, so the
    /// normal is only kept from being optimised away.
    #[inline]
    pub fn distance_score(self, ray: Ray) -> f64 {
        black_box(self.normal);
        f64::from(1.0 + self.fraction * Vec3A::from(ray.translation()).length())
    }
}

impl From<backcast::Hit> for Hit {
    #[inline]
    fn from(hit: backcast::Hit) -> Self {
        // A cast that starts in contact may have no normal.
        Self { fraction: hit.fraction, normal: hit.normal.unwrap_or_default().into() }
    }
}
