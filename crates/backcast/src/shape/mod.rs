//! Shapes: how they are made and checked.

mod bounds;

use crate::error::{Result, check_range};
use crate::math::{MAX_LENGTH, Vec3};

/// A solid in its own frame, with a margin that rounds it outward. Cloning is cheap.
///
/// Sizes are halves, from 0 to 1e15. A size of 0 is legal and gives a flat shape, a segment or a point.
///
/// ```
/// use backcast::{Pose, Shape};
///
/// let rounded_box = Shape::cuboid([1.0, 2.0, 3.0])?.with_margin(0.5)?;
/// assert_eq!(rounded_box.aabb(Pose::IDENTITY).max(), [1.5, 2.5, 3.5]);
/// # Ok::<(), backcast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Shape {
    pub(crate) kind: Kind,
    margin: f32,
    /// How far the shape reaches from its origin without its margin, rounded up.
    bare_reach: f32,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Sphere { radius: f32 },
    Capsule { radius: f32, half_height: f32 },
    Cuboid(Vec3),
}

impl Shape {
    /// A ball. A radius of 0 makes a point.
    pub fn sphere(radius: f32) -> Result<Self> {
        Ok(Self::new(Kind::Sphere { radius: size("radius", radius)? }))
    }

    /// The points within `radius` of the segment from `-half_height` to `half_height` along Y.
    pub fn capsule(radius: f32, half_height: f32) -> Result<Self> {
        Ok(Self::new(Kind::Capsule { radius: size("radius", radius)?, half_height: size("half height", half_height)? }))
    }

    /// A box.
    pub fn cuboid(half_extents: impl Into<[f32; 3]>) -> Result<Self> {
        Ok(Self::new(Kind::Cuboid(sizes("half extent", half_extents.into())?)))
    }

    /// This shape with its margin set to `margin`: all points within that distance of the bare shape.
    pub fn with_margin(&self, margin: f32) -> Result<Self> {
        Ok(Self { margin: size("margin", margin)?, ..self.clone() })
    }

    /// The margin, which is 0 until it is set.
    #[inline]
    pub fn margin(&self) -> f32 {
        self.margin
    }

    fn new(kind: Kind) -> Self {
        Self { bare_reach: bounds::round_up(kind.reach()), kind, margin: 0.0 }
    }
}

/// Checks a length, and turns −0 into 0.
fn size(what: &'static str, value: f32) -> Result<f32> {
    check_range(what, value.into(), (0.0..=MAX_LENGTH).contains(&value), "from 0 to 1e15").map(|()| value.abs())
}

fn sizes(what: &'static str, [x, y, z]: [f32; 3]) -> Result<Vec3> {
    Ok(Vec3::new(size(what, x)?, size(what, y)?, size(what, z)?))
}
