//! Every crossing of a ray with a mesh or a heightfield, closed or open, each reported once.
//!
//! A closest hit may count a ray on an edge for both triangles there. A list must count it for exactly one. So the side
//! of an edge is an exact predicate, and a ray that lies on an edge is perturbed symbolically, the same way for every
//! edge (simulation of simplicity). That is one ray in general position, which on a closed mesh goes in and out in
//! turn.

use super::segment::{Entry, Segment};
use super::triangle::{EDGE_ON, Projection, TriangleIntersection};
use crate::math::{DVec3, Frame, Pose, Ray, Vec3, dmin};
use crate::narrow::convex::faces::is_same_direction;
use crate::narrow::convex::pair::Pair;
use crate::narrow::pieces::PosedShape;
use crate::narrow::seam::contact_tolerance::{Surroundings, Vicinity};
use crate::narrow::seam::edge_tolerance::{EDGE_TOLERANCE_DEPTH, ROTATION_ROUNDING, rounding_of};
use crate::narrow::{CastHit, Placement, TOUCH, Target, hit_on_ray};
use crate::shape::Convex;
use crate::surface::{Surface, Triangle};
use smallvec::SmallVec;

/// This many triangles wait for their exact tests.
const AT_ONCE: usize = 16;

/// Splits an `f64` into two halves whose products are exact (Veltkamp).
const SPLITTER: f64 = 134_217_729.0;

/// Where a ray crosses a surface. The hit's normal is that of the front.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceCrossing {
    pub hit: CastHit,
    pub is_front: bool,
    pub near_miss: Option<NearMiss>,
}

/// A ray that passes a triangle within the edge tolerance. It crosses there, unless a neighbour closes the gap.
#[derive(Clone, Copy)]
pub(crate) struct NearMiss {
    /// Such a neighbour is crossed within this fraction of it.
    pub reach: f32,
    /// For an edge that is not open. A lone crossing there would upset the alternation of entries and exits, so the
    /// whole surface must be crossed again, by a ray that is moved onto the triangle.
    pub nudge: Option<Nudge>,
}

/// A move across a ray, in the frame of a surface.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nudge(DVec3);

/// A [`SurfaceCrossing`] without its point and its normal.
struct Found {
    fraction: f64,
    is_front: bool,
    near_miss: Option<NearMiss>,
}

/// Reports the crossings of a finite ray in no set order. `surface` is the shape's own, and the surroundings are the
/// other parts.
#[inline]
pub(crate) fn cross_surface(
    ray: &Ray,
    (shape, surface): (Target<'_>, &Surface),
    pose: Pose,
    (Nudge(nudge), surroundings): (Nudge, &dyn Surroundings<'_>),
    mut report: impl FnMut(SurfaceCrossing),
) {
    let (placement, path) = (Placement::new(&shape, pose), Segment::from(*ray));
    let (mut local, mut region) = (placement.localize(path), placement.region(ray));
    // A near miss is as wide here as on a rotated surface, whatever the pose.
    let growth = nudge.abs() * 2.0 + DVec3::splat(ROTATION_ROUNDING * shape.wide_reach());
    (local.start, region.half_extents) = (local.start + nudge, region.half_extents + Vec3::from(growth));
    let mut test = |&(ref triangle, child): &(Triangle, u32)| {
        let found = match TriangleIntersection::if_clear(&local, &pose, triangle) {
            Some(clear) => clear.map(|intersection| {
                let is_front = area_of(triangle).dot(local.translation) < 0.0;
                Found { fraction: intersection.fraction, is_front, near_miss: None }
            }),
            None => cross_near_edge(&local, (shape, &pose), (triangle, child), surroundings),
        };
        if let Some(Found { fraction, is_front, near_miss }) = found {
            // A triangle without area may get a projected area by rounding, and then closes a gap between its
            // neighbours.
            let front = area_of(triangle)
                .unit()
                .unwrap_or_else(|| local.outward(DVec3::ZERO) * if is_front { 1.0 } else { -1.0 });
            let entry = Entry { fraction, normal: Some(placement.to_world(front) + DVec3::ZERO) };
            report(SurfaceCrossing { hit: hit_on_ray(path, entry, child), is_front, near_miss });
        }
    };
    // Each exact test is one long chain of operations. Several in a row overlap, which they cannot within the walk.
    let mut waiting = SmallVec::<[(Triangle, u32); AT_ONCE]>::new();
    surface.list_along(&region, shape.mask, &mut |triangle, child| {
        if waiting.len() == AT_ONCE {
            waiting.drain(..).for_each(|entry| test(&entry));
        }
        waiting.push((*triangle, child));
    });
    waiting.iter().for_each(test);
}

/// Whether a ray that crosses two triangles at one point only touches the edge or the vertex that they share. The two
/// sides of an open surface share their vertices too, but lie back to back.
pub(crate) fn are_one_graze(surface: &Surface, children: [u32; 2]) -> bool {
    let [Some(a), Some(b)] = children.map(|child| surface.triangle(child)) else { return false };
    let are_back_to_back = area_of(&a).unit().zip(area_of(&b).unit()).is_some_and(|(a, b)| is_same_direction(a, -b));
    a.iter().any(|vertex| b.contains(vertex)) && !are_back_to_back
}

/// The front's normal, twice as long as the area.
#[inline]
fn area_of(triangle: &Triangle) -> DVec3 {
    let vertex = DVec3::from(triangle[0]);
    (DVec3::from(triangle[1]) - vertex).cross(DVec3::from(triangle[2]) - vertex)
}

#[cold]
fn cross_near_edge(
    ray: &Segment,
    (shape, pose): (Target<'_>, &Pose),
    (triangle, child): (&Triangle, u32),
    surroundings: &dyn Surroundings<'_>,
) -> Option<Found> {
    let projection = Projection::along(*ray, pose);
    let (vertices @ [a, b, c], length) = projection.vertices(triangle);
    let (weights, depths) = (weights(vertices), DVec3::new(a.z, b.z, c.z));
    let sides = [side(weights.x, b, c), side(weights.y, c, a), side(weights.z, a, b)];
    let is_front = (weights.sum() < 0.0) == (length > 0.0);
    if sides == [1.0; 3] || sides == [-1.0; 3] {
        let fraction = weights.dot(depths) / (weights.sum() * length);
        let slack = TOUCH * (depths.abs().max_element() / length).abs();
        let is_within = (-slack..=1.0 + slack).contains(&fraction);
        let fraction = if fraction <= slack { 0.0 } else { dmin(fraction, 1.0) };
        return is_within.then_some(Found { fraction, is_front, near_miss: None });
    }

    let span: f64 = vertices.iter().map(|vertex| vertex.x * vertex.x + vertex.y * vertex.y).sum();
    let TriangleIntersection { fraction, .. } =
        (weights.sum().abs() > EDGE_ON * span).then(|| projection.cross(triangle))??;
    let (vertices, whole) = (triangle.map(DVec3::from), PosedShape::new(shape, Frame::IDENTITY));
    let farthest = vertices.iter().map(|vertex| vertex.abs().max_element()).fold(0.0, f64::max);
    let is_open = |opposite: usize| {
        let (midpoint, mut is_shared) = ((vertices[(opposite + 1) % 3] + vertices[(opposite + 2) % 3]) * 0.5, false);
        whole.visit_at(midpoint, TOUCH * farthest, &mut |_, other| is_shared |= other != child);
        !is_shared
    };
    let width = ROTATION_ROUNDING * (farthest + ray.start.abs().max_element()) + f64::from(rounding_of(pose.position));
    let passes_open_edge = (0..3).any(|opposite| sides[opposite] * weights.sum() < 0.0 && is_open(opposite));
    let is_in_crack = || {
        let (anchor, frame) = (pose.position.into(), Frame::anchored(*pose, pose.position.into()));
        let (point, normal) =
            (frame.rotate(ray.at(fraction)), frame.rotate(area_of(triangle).unit().unwrap_or(DVec3::Y)));
        Vicinity { surroundings, anchor }.is_in_crack(&Convex::triangle(*triangle, frame, 0.0), (point, normal), width)
    };
    (passes_open_edge || is_in_crack()).then_some(())?;
    let nudge = (!passes_open_edge).then(|| onto(triangle, ray, fraction, width));
    let near_miss = Some(NearMiss { reach: (2.0 * EDGE_TOLERANCE_DEPTH * width / length.abs()) as f32, nudge });
    Some(Found { fraction, is_front, near_miss })
}

/// The move that takes a ray, which passes a triangle at `fraction`, about `depth` into it.
fn onto(triangle: &Triangle, ray: &Segment, fraction: f64, depth: f64) -> Nudge {
    let (piece, point) = (Convex::triangle(*triangle, Frame::IDENTITY, 0.0), ray.at(fraction));
    let nearest = Pair { a: &Convex::point(point), b: &piece }.separation().on_b;
    let direction = ray.translation.unit().unwrap_or_default();
    let across = |step: DVec3| step - direction * direction.dot(step);
    let inward = across(piece.center() - nearest);
    Nudge(across(nearest - point) + inward * dmin(depth / inward.length(), 1.0))
}

/// Twice the area that the ray makes with the edge opposite each vertex. Each has its exact sign.
fn weights([a, b, c]: [DVec3; 3]) -> DVec3 {
    let area = |from: DVec3, to: DVec3| {
        let ((left, left_error), (right, right_error)) = (exact_product(from.x, to.y), exact_product(from.y, to.x));
        (left - right) + (left_error - right_error)
    };
    DVec3::new(area(b, c), area(c, a), area(a, b))
}

/// The sign of an edge's weight, once the ray is perturbed by ε along X and by far less along Y. It is 0 for an edge
/// that the ray sees as a point.
fn side(weight: f64, from: DVec3, to: DVec3) -> f64 {
    [weight, from.y - to.y, to.x - from.x].into_iter().find(|&term| term != 0.0).map_or(0.0, f64::signum)
}

/// The rounded product, and what the rounding left out (Dekker).
fn exact_product(a: f64, b: f64) -> (f64, f64) {
    let split = |value: f64| {
        let high = value * SPLITTER - (value * SPLITTER - value);
        (high, value - high)
    };
    let ((a_high, a_low), (b_high, b_low), product) = (split(a), split(b), a * b);
    (product, a_low * b_low - (((product - a_high * b_high) - a_low * b_high) - a_high * b_low))
}
