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
mod casts;
mod convex;
mod pieces;
mod query;
mod ray;
mod seam;
mod sweep;
mod target;
mod tolerance;

pub use answers::{CastHit, Contact, Distance};
pub(crate) use casts::ShapeCast;
pub(crate) use convex::faces::visit_faces;
pub(crate) use ray::culling_frame::CullingFrame;
pub(crate) use ray::hitbox::{Hitbox, cast_ray_at_hitbox, cast_rays_at_hitboxes, grazes_hitbox, is_near_hitbox_edge};
pub(crate) use ray::hull::{HullRay, hit_on_plane};
pub(crate) use ray::hull_culling::HullIntervals;
pub(crate) use ray::interior::InteriorHits;
pub(crate) use ray::surface::{Placement, SurfaceHit, SurfaceRay};
pub(crate) use ray::surface_crossings::{NearMiss, Nudge, SurfaceCrossing, are_one_graze, cross_surface};
pub(crate) use ray::through::cross_pieces;
pub(crate) use seam::contact_tolerance::{CONTACT_TOLERANCE, MovingSurroundings, Surroundings};
pub(crate) use sweep::impact::{Context, Encounter, ImpactAt};
pub(crate) use sweep::movement::Movement;
pub(crate) use target::Target;

use crate::math::{DVec3, Pose, Ray};
use crate::shape::Shape;
use crate::tree::Mask;
use answers::hit_on_ray;
use convex::ball::Ball;
use convex::pair::Pair;
use pieces::PosedShape;
use query::Query;
use ray::segment::{Entry, relative_segment};
use seam::contacts::{self, Overlaps};
use tolerance::{BOUNDING_SPHERE_GROWTH, TOUCH};

/// The first point of `ray` that lies in `shape`.
#[inline(always)]
pub fn cast_ray(ray: Ray, shape: &Shape, pose: Pose) -> Option<CastHit> {
    match cast_ray_at_hitbox(ray, shape, pose) {
        Some(hit) => hit,
        None => cast_ray_at_any(ray, shape, pose),
    }
}

/// [`cast_ray`] at one of many parts, where the cracks between them stop it too.
#[inline]
pub(crate) fn cast_ray_among(
    ray: Ray,
    target: Target<'_>,
    pose: Pose,
    surroundings: &dyn Surroundings<'_>,
) -> Option<CastHit> {
    match cast_ray_at_hitbox(ray, target.shape, pose) {
        Some(hit) if hit.is_some() || !grazes_hitbox(ray, target.shape, pose) => hit,
        _ => ShapeCast::of_ray(ray).at_among(target, pose, 1.0, Some(surroundings)).map(|found| found.hit),
    }
}

#[inline(never)]
fn cast_ray_at_any(ray: Ray, shape: &Shape, pose: Pose) -> Option<CastHit> {
    ShapeCast::of_ray(ray).at_inline(shape.into(), pose, 1.0).map(|found| found.hit)
}

/// Where `a` first touches `b` as it moves by `translation` without rotating. The point and the normal are `b`'s.
#[inline(always)]
pub fn cast_shape(
    a: &Shape,
    pose_a: Pose,
    translation: impl Into<[f32; 3]>,
    b: &Shape,
    pose_b: Pose,
) -> Option<CastHit> {
    cast_shape_within(a, pose_a, Ray::new(pose_a.position(), translation), (b.into(), pose_b), 1.0)
        .map(|found| found.hit)
}

/// [`cast_shape`] along a path that starts at A's position. It may pass over hits beyond the fraction `limit`.
#[inline(always)]
pub(crate) fn cast_shape_within(
    a: &Shape,
    pose_a: Pose,
    path: Ray,
    (b, pose_b): (Target<'_>, Pose),
    limit: f32,
) -> Option<SurfaceHit> {
    if let Some(ball) = Ball::of(a).filter(|_| pose_a.is_finite())
        && let Some(entry) = ball.cast_at(relative_segment(path, pose_b)?, b.shape, pose_b)
        && let entry @ Entry { fraction, normal: Some(normal) } = entry?
    {
        let center = DVec3::from(path.origin) + DVec3::from(path.translation) * fraction;
        return Some(SurfaceHit::anywhere(CastHit::new(entry, center - normal * ball.radius, 0)));
    }
    cast_any(a, &pose_a, &path, (b.shape, &b.mask), &pose_b, limit)
}

#[inline(never)]
fn cast_any(
    a: &Shape,
    pose_a: &Pose,
    path: &Ray,
    (shape, &mask): (&Shape, &Mask),
    pose_b: &Pose,
    limit: f32,
) -> Option<SurfaceHit> {
    ShapeCast::new(a, *pose_a, path.translation).at_inline(Target { shape, mask }, *pose_b, limit)
}

/// Whether the shapes share a point.
#[inline(always)]
pub fn intersects(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose) -> bool {
    intersects_target(a, pose_a, b.into(), pose_b)
}

#[inline(always)]
pub(crate) fn intersects_target(a: &Shape, pose_a: Pose, b: Target<'_>, pose_b: Pose) -> bool {
    let Some(query) = Query::new(a, pose_a, b, pose_b) else { return false };
    match Ball::of(a).and_then(
        #[inline(always)]
        |ball| ball.touches(query.offset, b.shape, pose_b),
    ) {
        Some(touches) => touches,
        None => query.may_touch() && any_intersect(a, pose_a, (b.shape, &b.mask), pose_b),
    }
}

#[inline(never)]
fn any_intersect(a: &Shape, pose_a: Pose, (shape, &mask): (&Shape, &Mask), pose_b: Pose) -> bool {
    let on_pieces = |a: &PosedShape<'_>, b: &PosedShape<'_>| a.intersects(b).then_some(((), [0; 2]));
    Query::unchecked(a, pose_a, Target { shape, mask }, pose_b)
        .run(|pair| pair.intersects().then_some(()), on_pieces)
        .is_some()
}

/// The distance between the shapes and their nearest points. It is `None` only for a pose that is not finite.
// Inlined by force, as the points cost more than the distance and most callers drop them.
#[inline(always)]
pub fn distance(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose) -> Option<Distance> {
    distance_to_target(a, pose_a, b.into(), pose_b)
}

/// It is also `None` if the mask refuses every triangle.
#[inline(always)]
pub(crate) fn distance_to_target(a: &Shape, pose_a: Pose, b: Target<'_>, pose_b: Pose) -> Option<Distance> {
    let query = Query::new(a, pose_a, b, pose_b)?;
    match query.ball_gap() {
        Some((gap, rounding)) => Some(Distance::new(gap.separation(rounding), [0; 2], query.anchor)),
        // A fresh query, so that the poses are copied to memory on this path alone.
        None => any_distance(&Query::unchecked(a, pose_a, b, pose_b)),
    }
}

#[inline(never)]
fn any_distance(query: &Query<'_>) -> Option<Distance> {
    let (separation, children) = query.run(|pair| Some(pair.separation()), |a, b| a.separation(b))?;
    Some(Distance::new(separation, children, query.anchor))
}

/// The shortest move of `a` that parts it from `b`, or `None` if they do not touch.
///
/// For a compound, a mesh or a heightfield it is the first of [`contacts()`]. At a concave edge, the move may leave
/// overlap.
#[inline(always)]
pub fn contact(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose) -> Option<Contact> {
    let query = Query::new(a, pose_a, b, pose_b)?;
    match query.ball_gap() {
        Some((gap, rounding)) => Some(Contact::new(gap.overlap(rounding)?, [0; 2], query.anchor)),
        None => any_contact(&Query::unchecked(a, pose_a, b, pose_b)),
    }
}

#[inline(never)]
fn any_contact(query: &Query<'_>) -> Option<Contact> {
    query.may_touch().then_some(())?;
    let (overlap, children) = query.run(|pair| pair.overlap(), |a, b| deepest_first(a, b).first().copied())?;
    Some(Contact::new(overlap, children, query.anchor))
}

/// Replaces the contents of `contacts` with one for each pair of pieces that overlap, deepest first, and then by A's
/// child and B's.
///
/// Pieces that meet are one surface. Where they lie flush or form a concave edge, a normal is that of a face, and its
/// depth is measured towards the face's nearer side. Convex and open edges keep their own normals.
///
/// ```
/// use backcast::{Pose, Shape, narrow};
///
/// let (crate_, floor) = (Shape::cuboid([0.4; 3])?, Shape::heightfield(9, [0.25; 2], [0.0; 81])?);
/// let mut contacts = Vec::new();
/// narrow::contacts(&crate_, Pose::from_position([1.0, 0.1, 1.0]), &floor, Pose::IDENTITY, &mut contacts);
/// assert!(contacts.len() > 20 && contacts.iter().all(|contact| contact.normal == [0.0, 1.0, 0.0]));
/// # Ok::<(), backcast::Error>(())
/// ```
pub fn contacts(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose, contacts: &mut Vec<Contact>) {
    contacts.clear();
    let Some(query) = Query::new(a, pose_a, b, pose_b).filter(Query::may_touch) else { return };
    match query.posed_shapes() {
        (PosedShape::Convex(_), PosedShape::Convex(_)) => contacts.extend(contact(a, pose_a, b, pose_b)),
        (a, b) => {
            let overlaps = deepest_first(&a, &b);
            contacts.extend(overlaps.iter().map(|&(overlap, children)| Contact::new(overlap, children, query.anchor)));
        }
    }
}

/// The overlaps of two shapes, of which at least one has pieces.
fn deepest_first(a: &PosedShape<'_>, b: &PosedShape<'_>) -> Overlaps {
    // The seams that count are those of the shape that is likelier to be the level.
    let likeness = |posed: &PosedShape<'_>| {
        if let PosedShape::Pieces(composite) = posed { 1 + u8::from(composite.is_surface()) } else { 0 }
    };
    let mut overlaps = if likeness(a) > likeness(b) {
        contacts::overlaps(b, a).iter().map(|&(overlap, [b, a])| (overlap.swapped(), [a, b])).collect()
    } else {
        contacts::overlaps(a, b)
    };
    overlaps.sort_unstable_by(|x, y| (y.0.depth as f32 + 0.0).total_cmp(&(x.0.depth as f32 + 0.0)).then(x.1.cmp(&y.1)));
    overlaps
}

/// A quick estimate of [`contact`], by Minkowski portal refinement.
///
/// The move parts the shapes, but follows the surface where the line through their centres meets it. So the depth is an
/// upper bound: near the true one for shallow overlaps of round shapes, and far above it for long or flat ones. For a
/// shape of many pieces it is that of the deepest piece alone, with no regard for seams.
pub fn mpr(a: &Shape, pose_a: Pose, b: &Shape, pose_b: Pose) -> Option<Contact> {
    let query = Query::new(a, pose_a, b, pose_b).filter(Query::may_touch)?;
    let estimate = |pair: &Pair<'_>| pair.estimate_overlap();
    let (overlap, children) = query.run(estimate, |a, b| a.deepest(b, estimate))?;
    Some(Contact::new(overlap, children, query.anchor))
}
