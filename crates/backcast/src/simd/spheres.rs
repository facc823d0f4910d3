//! Eight spheres against one segment with a radius.

use super::{Simd, f32x8, prelude::*};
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
    /// The lanes whose spheres the beam touches from fraction 0 to `limit`.
    #[inline(always)]
    pub fn touches<S: Simd>(&self, [x, y, z]: [f32x8<S>; 3], radii: f32x8<S>, limit: f32) -> u8 {
        let (origin, step) = (self.origin, self.translation);
        let (x, y, z) = (x - origin.x, y - origin.y, z - origin.z);
        let nearest = ((x * step.x + y * step.y + z * step.z) * self.inverse_square).max(0.0).min(limit);
        let (x, y, z) = (x - nearest * step.x, y - nearest * step.y, z - nearest * step.z);
        let reach = radii + self.radius;
        (x * x + y * y + z * z).simd_le(reach * reach).to_bitmask() as u8
    }
}
