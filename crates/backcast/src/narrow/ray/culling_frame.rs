//! Taking a ray, in `f32`, into the frame in which a placed surface or hull is culled.

use super::hull_culling::HullIntervals;
use super::surface::Placement;
use crate::math::{Pose, Quat, Vec3};
use crate::shape::Shape;
use crate::simd::{Simd, f32x4, f32x8, load_position, prelude::*, unrotate, widen, widen_first};
use crate::surface::{CULLING_ROUNDING, MIN_GROWTH, Surface, Triangle, scaled_triangle};

/// Beyond these factors a ray's direction may overflow or vanish in a scaled surface's frame.
const USUAL_SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1e6;

/// The frame of a shape's stored triangles or planes, but for its pose.
#[derive(Clone, Copy)]
pub(crate) struct CullingFrame {
    scale: Vec3,
    /// A ray is culled as if it were this thick, plus `radius_per_distance` times its distance. It is infinite for any
    /// other shape, and where a ray must be prepared with more care.
    thickness: f32,
    radius_per_distance: f32,
}

impl CullingFrame {
    pub fn new(shape: &Shape, pose: Pose) -> Self {
        let scale = shape.bare_surface().map_or(Surface::UNSCALED, |surface| surface.scale);
        let mut frame = Self { scale, thickness: f32::INFINITY, radius_per_distance: 0.0 };
        (frame.thickness, frame.radius_per_distance) = match (shape.bare_surface(), shape.bare_hull()) {
            (Some(surface), _) if scale.abs().to_array().iter().all(|factor| USUAL_SCALES.contains(factor)) => {
                let (placement, stretch) = (Placement::new(shape, pose), frame.stretch());
                if surface.is_scaled || placement.is_rotated {
                    let of_reach = placement.radius * stretch + CULLING_ROUNDING * surface.stored_reach();
                    // A rotation can make the largest coordinate √3 times as large.
                    (of_reach + MIN_GROWTH, (placement.radius_per_distance + 2.0 * CULLING_ROUNDING) * stretch)
                } else {
                    // A translation rounds only the ray's origin.
                    (placement.radius + MIN_GROWTH, placement.radius_per_distance + f32::EPSILON)
                }
            }
            (_, Some(hull)) if !hull.planes.is_empty() => HullIntervals::thickness(shape, &pose),
            _ => return frame,
        };
        frame
    }

    /// A ray in this frame, and how thick it is there. The ray is its origin and its direction.
    #[inline(always)]
    pub fn localize<S: Simd>(&self, pose: &Pose, ray: f32x8<S>) -> (f32x8<S>, f32) {
        let simd = ray.simd;
        let mut local = ray - widen_first(load_position(simd, pose)).combine(f32x4::splat(simd, 0.0));
        let thickness = self.radius_per_distance * local.split().0.abs().reduce_max() + self.thickness;
        let (rotation, scale) = (f32x4::load_array_ref(simd, &pose.rotation.0), widen(simd, self.scale));
        if !(rotation.simd_eq(f32x4::load_array(simd, Quat::IDENTITY.0)) & scale.simd_eq(1.0)).all_true() {
            local = unrotate(rotation.combine(rotation), local) / scale.combine(scale);
        }
        (local, thickness)
    }

    /// [`Surface::as_scaled`], which would be a cache miss away: a quarter of a shot's time among many props.
    #[inline(always)]
    pub fn as_scaled(&self, stored: Triangle) -> Triangle {
        if self.scale == Surface::UNSCALED { stored } else { scaled_triangle(&stored, self.scale) }
    }

    /// The most that undoing a surface's scale lengthens anything.
    #[inline]
    pub fn stretch(&self) -> f32 {
        self.scale.map(|factor| factor.abs().recip()).max_element()
    }
}
