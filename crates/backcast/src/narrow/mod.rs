//! Exact queries on shapes.

mod ray;

use crate::math::{DVec3, Frame, Pose, Ray};
use crate::shape::{Kind, Shape};
use ray::{Entry, Segment};

/// A gap of this share of the shapes' size counts as touching. It is far below what `f32` inputs can express, and far
/// above the rounding of a rotation in `f64`, so shapes placed exactly in touch are found so however they are turned.
const TOUCH: f64 = 1e-10;

/// Where a ray or a moving shape first touches its target.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CastHit {
    /// How much of the translation lies before the hit, from 0 to 1.
    pub fraction: f32,
    /// The point that is touched, on the target.
    pub point: [f32; 3],
    /// The target's outward unit normal there, or `None` if the cast starts inside or in touch.
    pub normal: Option<[f32; 3]>,
    /// The target's child or triangle that is hit, or 0 if the target is convex.
    pub child: u32,
}

/// The first point of `ray` that lies in `shape`.
#[inline]
pub fn cast_ray(ray: Ray, shape: &Shape, pose: Pose) -> Option<CastHit> {
    let (origin, translation) = (DVec3::from(ray.origin), DVec3::from(ray.translation));
    let relative = Segment { start: origin - pose.position.into(), translation };
    if !((relative.start + translation).sum() + f64::from(pose.rotation.0[0])).is_finite() {
        return None;
    }
    let margin = f64::from(shape.margin());
    let slack = TOUCH * f64::from(shape.reach());
    let hit = |Entry { fraction, normal }: Entry| CastHit {
        fraction: fraction as f32,
        point: (origin + translation * fraction).to_f32(),
        normal: normal.map(DVec3::to_f32),
        child: 0,
    };
    if let Kind::Sphere { radius } = shape.kind {
        return relative.enter_sphere(f64::from(radius) + margin + slack).map(hit);
    }
    let frame = Frame::from(pose);
    let local = Segment { start: frame.unrotate(relative.start), translation: frame.unrotate(translation) };
    let entry = match shape.kind {
        Kind::Sphere { radius } => local.enter_sphere(f64::from(radius) + margin + slack),
        Kind::Capsule { radius, half_height } => {
            local.enter_capsule(f64::from(radius) + margin + slack, half_height.into())
        }
        Kind::Cuboid(half) if margin == 0.0 => local.enter_box(DVec3::from(half) + DVec3::splat(slack)),
        Kind::Cuboid(half) => local.enter_rounded_box(half.into(), margin + slack),
    }?;
    Some(hit(entry.turned(|normal| frame.rotate(normal))))
}
