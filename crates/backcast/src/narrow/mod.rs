//! Exact queries on shapes.
//!
//! Each function takes any [`Shape`]s and picks the method: a closed form or separating axes where there is one, and
//! GJK elsewhere. Shapes and segments are closed, so touching counts. A pose or a translation that is not finite finds
//! nothing. The work is done in `f64` relative to one shape, so distance from the world's origin costs no accuracy, and
//! queries on convex shapes allocate nothing.
//!
//! ```
//! use backcast::{Pose, Shape, narrow};
//!
//! let (ball, floor) = (Shape::sphere(0.5)?, Shape::cuboid([10.0, 1.0, 10.0])?);
//! let above = Pose::from_position([0.0, 3.5, 0.0]);
//! assert_eq!(narrow::distance(&ball, above, &floor, Pose::IDENTITY).unwrap().distance, 2.0);
//!
//! let landing = narrow::cast_shape(&ball, above, [0.0, -8.0, 0.0], &floor, Pose::IDENTITY).unwrap();
//! assert_eq!((landing.fraction, landing.normal), (0.25, Some([0.0, 1.0, 0.0])));
//! # Ok::<(), backcast::Error>(())
//! ```

mod answers;
mod boxes;
mod closed;
mod epa;
mod gjk;
mod mesh_ray;
mod mpr;
mod pair;
mod pieces;
mod ray;
mod simplex;

pub use answers::{CastHit, Contact, Distance};

use crate::math::{DVec3, Frame, Pose, Ray, Vec3, dmax, dmin};
use crate::shape::{Composite, Kind, Pieces, Shape};
use pair::Pair;
use pieces::{Found, Solid};
use ray::{Entry, Segment};

/// A gap of this share of the shapes' reach counts as touching. It is far below what `f32` inputs can express, and far
/// above the rounding of a rotation in `f64`, so shapes placed exactly in touch are found so however they are turned.
const TOUCH: f64 = 1e-10;

/// Bounding spheres grow by this factor before they rule a pair out, so that they never overrule an exact test.
const BOUNDING_SPHERE_GROWTH: f64 = 1.0001;

/// The first point of `ray` that lies in `shape`.
#[inline]
pub fn cast_ray(ray: Ray, shape: &Shape, pose: Pose) -> Option<CastHit> {
    let relative = relative_segment(ray, pose)?;
    let margin = f64::from(shape.margin());
    let slack = TOUCH * f64::from(shape.reach());
    let entry = match shape.kind {
        Kind::Sphere { radius } => relative.enter_sphere(f64::from(radius) + margin + slack)?,
        Kind::Capsule { radius, half_height } => {
            let frame = Frame::from(pose);
            let entry =
                relative.unrotated(&frame).enter_capsule(f64::from(radius) + margin + slack, half_height.into());
            entry?.turned(|normal| frame.rotate(normal))
        }
        Kind::Cuboid(half_extents) if margin == 0.0 => {
            let frame = Frame::from(pose);
            let entry = relative.unrotated(&frame).enter_box(DVec3::from(half_extents) + DVec3::splat(slack));
            entry?.turned(|normal| frame.rotate(normal))
        }
        _ => return cast_ray_at_rarer_shape(ray, shape, pose),
    };
    Some(hit_on_ray(ray, entry, 0))
}

/// Kept out of line, so that the shapes of hitboxes inline into the caller.
#[inline(never)]
fn cast_ray_at_rarer_shape(ray: Ray, shape: &Shape, pose: Pose) -> Option<CastHit> {
    if let Kind::Composite(composite) = &shape.kind
        && let Composite { pieces: Pieces::Triangles(triangles), tree } = &**composite
        && shape.margin() == 0.0
    {
        let frame = Frame::from(pose);
        let (entry, triangle) = mesh_ray::cast(relative_segment(ray, pose)?.unrotated(&frame), triangles, tree)?;
        return Some(hit_on_ray(ray, entry.turned(|normal| frame.rotate(normal)), triangle));
    }
    cast(&Shape::POINT, Pose::from_position(ray.origin()), ray.translation, shape, pose)
}

/// The ray as it is seen from the pose's position, unless either is not finite.
#[inline(always)]
fn relative_segment(ray: Ray, pose: Pose) -> Option<Segment> {
    let (start, translation) = (DVec3::from(ray.origin) - pose.position.into(), DVec3::from(ray.translation));
    ((start + translation).sum() + f64::from(pose.rotation.0[0])).is_finite().then_some(Segment { start, translation })
}

#[inline(always)]
fn hit_on_ray(ray: Ray, entry: Entry, child: u32) -> CastHit {
    CastHit::new(entry, DVec3::from(ray.origin) + DVec3::from(ray.translation) * entry.fraction, child)
}

/// Where `a` first touches `b` as it moves by `translation` without turning. The point and the normal are `b`'s.
pub fn cast_shape(
    a: &Shape,
    pose_a: Pose,
    translation: impl Into<[f32; 3]>,
    b: &Shape,
    pose_b: Pose,
) -> Option<CastHit> {
    cast(a, pose_a, Vec3::from_array(translation.into()), b, pose_b)
}

fn cast(a: &Shape, pose_a: Pose, translation: Vec3, b: &Shape, pose_b: Pose) -> Option<CastHit> {
    let (query, translation) = (Query::new(a, pose_a, b, pose_b)?, DVec3::from(translation));
    let nearest = -query.offset.dot(translation) / translation.length_squared();
    if !query.may_touch_after(translation * dmin(dmax(nearest, 0.0), 1.0)) {
        return None;
    }
    let ((entry, point), [_, child]) = query.run(|pair| pair.cast(translation), |a, b| a.cast(translation, b))?;
    Some(CastHit::new(entry, query.anchor + point, child))
}

/// Whether the shapes share a point.
pub fn intersects(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose) -> bool {
    let Some(query) = Query::new(a, pose_a, b, pose_b).filter(Query::may_touch) else { return false };
    query.run(|pair| pair.intersects().then_some(()), |a, b| a.intersects(b).then_some(((), [0; 2]))).is_some()
}

/// The distance between the shapes and their nearest points. It is `None` only for a pose that is not finite.
pub fn distance(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose) -> Option<Distance> {
    let query = Query::new(a, pose_a, b, pose_b)?;
    let (separation, children) = query.run(|pair| Some(pair.separation()), |a, b| a.separation(b))?;
    Some(Distance::new(separation, children, query.anchor))
}

/// The shortest move of `a` that parts it from `b`, or `None` if they do not touch.
///
/// For a compound or a mesh it is that of the deepest child or triangle, which may leave others overlapping.
pub fn contact(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose) -> Option<Contact> {
    let query = Query::new(a, pose_a, b, pose_b).filter(Query::may_touch)?;
    let (overlap, children) = query.run(|pair| pair.overlap(), |a, b| a.deepest(b, |pair| pair.overlap()))?;
    Some(Contact::new(overlap, children, query.anchor))
}

/// A quick estimate of [`contact`], by Minkowski portal refinement.
///
/// The move parts the shapes, but follows the surface where the line through their middles meets it. So the depth is
/// an upper bound: near the true one for shallow overlaps of round shapes, and far above it for long or flat ones.
pub fn mpr(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose) -> Option<Contact> {
    let query = Query::new(a, pose_a, b, pose_b).filter(Query::may_touch)?;
    let estimate = |pair: &Pair<'_>| pair.estimate_overlap();
    let (overlap, children) = query.run(estimate, |a, b| a.deepest(b, estimate))?;
    Some(Contact::new(overlap, children, query.anchor))
}

/// Two shapes at finite poses.
struct Query<'a> {
    a: (&'a Shape, Pose),
    b: (&'a Shape, Pose),
    /// B's position, from which all points count.
    anchor: DVec3,
    /// A's position.
    offset: DVec3,
}

impl<'a> Query<'a> {
    #[inline(always)]
    fn new(a: &'a Shape, pose_a: Pose, b: &'a Shape, pose_b: Pose) -> Option<Self> {
        let anchor = DVec3::from(pose_b.position);
        let offset = DVec3::from(pose_a.position) - anchor;
        let is_finite = (offset.sum() + f64::from(pose_a.rotation.0[0] + pose_b.rotation.0[0])).is_finite();
        is_finite.then_some(Self { a: (a, pose_a), b: (b, pose_b), anchor, offset })
    }

    #[inline(always)]
    fn may_touch(&self) -> bool {
        self.may_touch_after(DVec3::ZERO)
    }

    /// Whether the bounding spheres meet once A has moved by `shift`. False if that is not finite.
    #[inline(always)]
    fn may_touch_after(&self, shift: DVec3) -> bool {
        let reach = BOUNDING_SPHERE_GROWTH * (f64::from(self.a.0.reach()) + f64::from(self.b.0.reach()));
        (self.offset + shift).length_squared() <= reach * reach
    }

    #[inline(always)]
    fn run<T>(
        &self,
        on_convex: impl FnOnce(&Pair<'_>) -> Option<T>,
        on_pieces: impl FnOnce(&Solid<'_>, &Solid<'_>) -> Found<T>,
    ) -> Found<T> {
        let frame = |pose| Frame::anchored(pose, self.anchor);
        match (&self.a.0.convex(frame(self.a.1), 0.0), &self.b.0.convex(frame(self.b.1), 0.0)) {
            (Ok(a), Ok(b)) => on_convex(&Pair { a, b }).map(|answer| (answer, [0; 2])),
            _ => on_pieces(&Solid::new(self.a.0, frame(self.a.1)), &Solid::new(self.b.0, frame(self.b.1))),
        }
    }
}
