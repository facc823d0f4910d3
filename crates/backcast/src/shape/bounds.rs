//! The boxes and spheres that hold a shape.

use super::{Kind, Pieces, Shape};
use crate::math::{Aabb, DVec3, Frame, Pose, Vec3, dmax, dmin};
use crate::tree::{Mask, Proxy, Stats, Tree};
use std::ops::ControlFlow;

/// How far a blended rotation may put a point from the true arc, as a share of the point's distance from the origin.
const SLERP_ERROR: f64 = 1e-5;

/// How far the three roundings of a blended position may move it, as a share of the larger end's magnitude.
const LERP_ERROR: f64 = 2.5 * f32::EPSILON as f64;

const NOWHERE: Aabb = Aabb { min: Vec3::splat(f32::INFINITY), max: Vec3::splat(f32::NEG_INFINITY) };

impl Shape {
    /// The tightest box around the shape at `pose`, rounded outward. It visits every corner of a hull or a mesh.
    ///
    /// A pose that is not finite gives an inverted box, which finds nothing in a tree, and which a tree refuses.
    pub fn aabb(&self, pose: Pose) -> Aabb {
        if pose.is_finite() { outward(self.corners(pose)) } else { NOWHERE }
    }

    /// A box around the shape at every [blend](Pose::blend) of `from` and `to`, for continuous collision detection.
    ///
    /// It covers the turn between the poses, which the union of their two boxes does not.
    pub fn swept_aabb(&self, from: Pose, to: Pose) -> Aabb {
        if !(from.is_finite() && to.is_finite()) {
            return NOWHERE;
        }
        let (start, end) = (DVec3::from(from.position), DVec3::from(to.position));
        let rounding = start.zip(end, |a, b| if a == b { 0.0 } else { LERP_ERROR * dmax(a.abs(), b.abs()) });
        // A point that turns by θ on an arm r accelerates by r θ², so it strays from its chord by at most r θ² / 8.
        let angle = f64::from(from.rotation.angle_bound(to.rotation));
        let arm = match self.kind {
            _ if from.rotation == to.rotation => 0.0,
            Kind::Sphere { .. } => 0.0,
            Kind::Capsule { half_height, .. } => half_height,
            _ => self.bare_reach,
        };
        let bulge = DVec3::splat(f64::from(arm) * (angle * angle / 8.0 + SLERP_ERROR));
        let [low, high] = union([self.corners(from), self.corners(to)]);
        let reach = DVec3::splat(self.reach().into());
        let low = (low - bulge).zip(start.zip(end, dmin) - reach, dmax);
        let high = (high + bulge).zip(start.zip(end, dmax) + reach, dmin);
        outward([low - rounding, high + rounding])
    }

    /// At least the distance from the shape's origin to its farthest point.
    #[inline]
    pub(crate) fn reach(&self) -> f32 {
        if self.margin == 0.0 { self.bare_reach } else { (self.bare_reach + self.margin).next_up() }
    }

    /// The same, without the care for its last bit.
    #[inline(always)]
    pub(crate) fn wide_reach(&self) -> f64 {
        f64::from(self.bare_reach) + f64::from(self.margin)
    }

    fn corners(&self, pose: Pose) -> [DVec3; 2] {
        let frame = Frame::from(pose);
        match self.convex(frame, 0.0) {
            Ok(convex) => convex.corners(),
            Err(composite) => {
                union((0..composite.len()).map(|index| composite.piece(index, &frame, self.margin.into()).corners()))
            }
        }
    }
}

impl Tree {
    /// Visits the proxies whose boxes overlap the [box](Shape::aabb) of `shape` at `pose`.
    pub fn query_shape<'a>(
        &'a self,
        shape: &Shape,
        pose: Pose,
        mask: Mask,
        visit: impl FnMut(Proxy<'a>) -> ControlFlow<()>,
    ) -> Stats {
        self.query(shape.aabb(pose), mask, visit)
    }
}

impl Kind {
    pub(super) fn reach(&self) -> f64 {
        let farthest = |points: &[[f32; 3]]| points.iter().map(|&point| DVec3::from(point).length()).fold(0.0, dmax);
        match *self {
            Self::Sphere { radius } => radius.into(),
            Self::Capsule { radius, half_height } => f64::from(radius) + f64::from(half_height),
            Self::Cuboid(half_extents) => farthest(&[half_extents.to_array()]),
            Self::Cylinder { radius, half_height } => farthest(&[[radius, half_height, 0.0]]),
            Self::Ellipsoid(radii) => radii.max_element().into(),
            Self::Hull(ref hull) => farthest(&hull.corners),
            Self::Composite(ref composite) => match &composite.pieces {
                Pieces::Triangles(triangles) => farthest(triangles.as_flattened()),
                Pieces::Children(children) => children
                    .iter()
                    .map(|(child, pose)| farthest(&[pose.position()]) + f64::from(child.reach()))
                    .fold(0.0, dmax),
            },
        }
    }
}

/// The corners of the box around boxes.
pub(super) fn union(boxes: impl IntoIterator<Item = [DVec3; 2]>) -> [DVec3; 2] {
    let nothing = [DVec3::splat(f64::INFINITY), DVec3::splat(f64::NEG_INFINITY)];
    boxes.into_iter().fold(nothing, |[low, high], [min, max]| [low.zip(min, dmin), high.zip(max, dmax)])
}

/// The smallest `f32` box around these corners.
pub(crate) fn outward([low, high]: [DVec3; 2]) -> Aabb {
    Aabb::from_f64(low.to_array(), high.to_array())
}

pub(super) fn round_up(exact: f64) -> f32 {
    let nearest = exact as f32;
    if f64::from(nearest) < exact { nearest.next_up() } else { nearest }
}
