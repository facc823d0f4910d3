//! A ray in double precision, and where it enters a shape.

use crate::math::{DVec3, Frame, Pose, Ray, Real, Vector};
use crate::simd::prelude::SimdBase as _;
use crate::simd::{Packet, Simd, f32x4, for_lanes};

/// A ray in double precision, mostly in the target's frame.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Segment<R = f64> {
    pub start: Vector<R>,
    pub translation: Vector<R>,
}

/// Where a segment enters a shape.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Entry {
    pub fraction: f64,
    /// Of unit length, or `None` for a start inside.
    pub normal: Option<DVec3>,
}

impl Entry {
    pub const INSIDE: Self = Self { fraction: 0.0, normal: None };

    #[inline(always)]
    pub fn map_normal(self, f: impl FnOnce(DVec3) -> DVec3) -> Self {
        Self { normal: self.normal.map(f), ..self }
    }

    #[inline(always)]
    pub fn rotated(self, frame: &Frame) -> Self {
        match self.normal {
            Some(normal) => Self { normal: Some(frame.rotate(normal)), ..self },
            None => self,
        }
    }
}

impl From<Ray> for Segment {
    #[inline(always)]
    fn from(ray: Ray) -> Self {
        Self { start: ray.origin.into(), translation: ray.translation.into() }
    }
}

impl<R: Real> Segment<R> {
    /// This segment along the frame's axes. Its start must already count from the frame's origin.
    #[inline(always)]
    pub fn unrotated(&self, frame: &Frame<R>) -> Self {
        Self { start: frame.unrotate(self.start), translation: frame.unrotate(self.translation) }
    }

    #[inline(always)]
    pub fn at(&self, fraction: R) -> Vector<R> {
        self.start + self.translation * fraction
    }
}

impl Segment {
    /// `direction` at unit length. A shape without thickness has none to give, and faces the ray.
    pub fn outward(self, direction: DVec3) -> DVec3 {
        direction.unit().unwrap_or_else(|| -self.translation / self.translation.length())
    }
}

/// The ray as it is seen from the pose's position, unless either is not finite.
#[inline(always)]
pub(crate) fn relative_segment(ray: Ray, pose: Pose) -> Option<Segment> {
    let (start, translation) = (DVec3::from(ray.origin) - pose.position.into(), DVec3::from(ray.translation));
    ((start + translation).sum() + f64::from(pose.rotation.0[0])).is_finite().then_some(Segment { start, translation })
}

/// A ray in each lane.
#[inline(always)]
pub(super) fn gather_rays<S: Simd, const N: usize, R: Packet<S, N>>(simd: S, rays: [&Ray; N]) -> Segment<R::Double> {
    let numbers = for_lanes!(lane < N => rays[lane].numbers());
    let [x, y, z, along_x] = R::transpose(for_lanes!(lane < N => f32x4::from_slice(simd, &numbers[lane][..4])));
    let [_, _, along_y, along_z] = R::transpose(for_lanes!(lane < N => f32x4::from_slice(simd, &numbers[lane][2..])));
    Segment { start: Vector::new(x, y, z).to_double(), translation: Vector::new(along_x, along_y, along_z).to_double() }
}
