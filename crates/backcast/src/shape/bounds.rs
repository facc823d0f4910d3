//! The boxes and spheres that hold a shape.

use super::{Kind, Shape};
use crate::math::{Aabb, DVec3, Frame, Pose};

impl Shape {
    /// The tightest box around the shape at `pose`, rounded outward.
    ///
    /// A pose that is not finite gives an inverted box, which overlaps no finite one and which a tree refuses.
    pub fn aabb(&self, pose: Pose) -> Aabb {
        if !pose.is_finite() {
            return Aabb::new([f32::INFINITY; 3], [f32::NEG_INFINITY; 3]);
        }
        let frame = Frame::from(pose);
        let half = DVec3::splat(self.margin.into())
            + match self.kind {
                Kind::Sphere { radius } => DVec3::splat(radius.into()),
                Kind::Capsule { radius, half_height } => {
                    frame.axes[1].abs() * half_height.into() + DVec3::splat(radius.into())
                }
                Kind::Cuboid(half_extents) => frame.spread(half_extents.into()),
            };
        Aabb::from_f64((frame.origin - half).to_array(), (frame.origin + half).to_array())
    }

    /// The box around the shape in its own frame.
    pub(crate) fn local_bounds(&self) -> Aabb {
        self.aabb(Pose::IDENTITY)
    }

    /// At least the distance from the shape's origin to its farthest point.
    #[inline]
    pub(crate) fn reach(&self) -> f32 {
        if self.margin == 0.0 { self.bare_reach } else { (self.bare_reach + self.margin).next_up() }
    }
}

impl Kind {
    pub(super) fn reach(&self) -> f64 {
        match *self {
            Self::Sphere { radius } => radius.into(),
            Self::Capsule { radius, half_height } => f64::from(radius) + f64::from(half_height),
            Self::Cuboid(half_extents) => DVec3::from(half_extents).length(),
        }
    }
}

pub(super) fn round_up(exact: f64) -> f32 {
    let nearest = exact as f32;
    if f64::from(nearest) < exact { nearest.next_up() } else { nearest }
}
