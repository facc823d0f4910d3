//! Short cuts for a ray or a ball against the usual hitboxes: spheres, capsules and boxes.
//!
//! These use the same closed forms as any pair would. They are small enough to inline into the caller, where the parts
//! of an answer that it does not read cost nothing.

use super::closed::{point_to_box, point_to_point, point_to_segment, squared_distance_to_box};
use super::gap::{Gap, Rounding};
use crate::math::{DVec3, Frame, Pose};
use crate::narrow::TOUCH;
use crate::narrow::ray::segment::{Entry, Segment};
use crate::shape::{Kind, Shape};

#[derive(Clone, Copy)]
pub(crate) struct Ball {
    /// Margin included.
    pub radius: f64,
}

impl Ball {
    pub const POINT: Self = Self { radius: 0.0 };

    #[inline(always)]
    pub fn of(shape: &Shape) -> Option<Self> {
        let Kind::Sphere { radius } = shape.kind else { return None };
        Some(Self { radius: f64::from(radius) + f64::from(shape.margin()) })
    }

    #[inline(always)]
    fn rounding(self, target: &Shape, target_radius: f32) -> Rounding {
        let b = f64::from(target_radius) + f64::from(target.margin());
        Rounding { a: self.radius, b, slack: TOUCH * (self.radius + target.wide_reach()) }
    }

    /// The gap to `target`, if that is a hitbox. `center` and the gap's points count from the target's position.
    #[inline(always)]
    pub fn gap_to(self, center: DVec3, target: &Shape, pose: Pose) -> Option<(Gap, Rounding)> {
        Some(match target.kind {
            Kind::Sphere { radius } => {
                let rounding = self.rounding(target, radius);
                (point_to_point(center, DVec3::ZERO, rounding.slack), rounding)
            }
            Kind::Capsule { radius, half_height } => {
                let rounding = self.rounding(target, radius);
                (point_to_segment(center, &at_origin(pose), half_height.into(), rounding.slack), rounding)
            }
            Kind::Cuboid(half_extents) => {
                (point_to_box(center, &at_origin(pose), half_extents.into()), self.rounding(target, 0.0))
            }
            _ => return None,
        })
    }

    /// Whether [`Self::gap_to`] would find a touch. Comparing squares spares it the root, which is a third of its time.
    #[inline(always)]
    pub fn touches(self, center: DVec3, target: &Shape, pose: Pose) -> Option<bool> {
        let (squared, rounding) = match target.kind {
            Kind::Cuboid(half_extents) => {
                (squared_distance_to_box(center, &at_origin(pose), half_extents.into()), self.rounding(target, 0.0))
            }
            _ => self
                .gap_to(center, target, pose)
                .map(|(gap, rounding)| ((gap.on_a - gap.on_b).length_squared(), rounding))?,
        };
        Some(squared <= rounding.touch() * rounding.touch())
    }

    /// Where the ball's centre enters `target` grown by the ball, if that is a hitbox. `path` starts from the
    /// target's position.
    #[inline(always)]
    pub fn cast_at(self, path: Segment, target: &Shape, pose: Pose) -> Option<Option<Entry>> {
        Some(match target.kind {
            Kind::Sphere { radius } => path.enter_sphere(self.rounding(target, radius).touch()),
            Kind::Capsule { radius, half_height } => {
                let (frame, radius) = (Frame::from(pose), self.rounding(target, radius).touch());
                let entry = path.unrotated(&frame).enter_capsule(radius, half_height.into());
                entry.map(|entry| entry.rotated(&frame))
            }
            Kind::Cuboid(half_extents) if (self.radius == 0.0) & (target.margin() == 0.0) => {
                let (frame, slack) = (Frame::from(pose), self.rounding(target, 0.0).slack);
                let entry = path.unrotated(&frame).enter_box(DVec3::from(half_extents) + DVec3::splat(slack));
                entry.map(|entry| entry.rotated(&frame))
            }
            Kind::Cuboid(half_extents) if self.radius > 0.0 => {
                let (frame, radius) = (Frame::from(pose), self.rounding(target, 0.0).touch());
                let entry = path.unrotated(&frame).enter_rounded_box(half_extents.into(), radius);
                entry.map(|entry| entry.rotated(&frame))
            }
            _ => return None,
        })
    }
}

#[inline(always)]
fn at_origin(pose: Pose) -> Frame {
    Frame { origin: DVec3::ZERO, ..pose.into() }
}
