//! Eight spheres against one segment with a radius.

use super::{Simd, f32x8, mask32x8, prelude::*};
use crate::math::Vec3;

/// The points within `radius` of a segment. Its squares must not overflow, but `radius` may be infinite.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    pub origin: Vec3,
    pub translation: Vec3,
    pub radius: f32,
    /// 1 / |translation|², or 0 for a point.
    pub inverse_square: f32,
}

impl Beam {
    /// The spheres that the beam touches at a fraction of 0 or more, and the fractions at which it first does.
    #[inline(always)]
    pub fn entries<S: Simd>(&self, [x, y, z]: [f32x8<S>; 3], radii: f32x8<S>) -> (mask32x8<S>, f32x8<S>) {
        let (origin, step, reach) = (self.origin, self.translation, radii + self.radius);
        let (x, y, z) = (x - origin.x, y - origin.y, z - origin.z);
        let along = step * self.inverse_square;
        let abreast = x * along.x + y * along.y + z * along.z;
        let (x, y, z) = (x - abreast * step.x, y - abreast * step.y, z - abreast * step.z);
        let depth = (reach * reach).min(f32::MAX) - x * x - (y * y + z * z);
        let half_chord = (depth.max(0.0) * self.inverse_square).sqrt();
        (depth.simd_ge(0.0) & abreast.simd_ge(-half_chord), (abreast - half_chord).max(0.0))
    }
}
