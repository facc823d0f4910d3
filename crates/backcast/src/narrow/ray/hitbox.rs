//! Rays against spheres, capsules and boxes: one at a time, or a packet of any kinds at once, with the same bits.

use super::closed_forms::SolidIntersection;
use super::segment::{Segment, gather_rays, relative_segment};
use crate::math::{Condition, DVec3, Frame, Isometry, Pose, Ray, Real, Vec3, Vector};
use crate::narrow::answers::{CastHit, hit_on_ray};
use crate::narrow::convex::ball::Ball;
use crate::narrow::seam::edge_tolerance;
use crate::narrow::tolerance::TOUCH;
use crate::shape::{Kind, Shape};
use crate::simd::prelude::SimdBase as _;
use crate::simd::{Packet, Simd, f32x4, for_lanes};

/// Many times the widest seam, as a share of the coordinates, so that it also covers the rounding of a test against it.
const EDGE_CLEARANCE: f32 = 1e-5;

/// [`cast_ray`](crate::narrow::cast_ray), if the shape is a sphere, a capsule or a box.
#[inline(always)]
pub(crate) fn cast_ray_at_hitbox(ray: Ray, shape: &Shape, pose: Pose) -> Option<Option<CastHit>> {
    let Some(path) = relative_segment(ray, pose) else { return Some(None) };
    let Some(entry) = Ball::POINT.cast_at(path, shape, pose)? else { return Some(None) };
    Some(Some(hit_on_ray(ray.into(), entry, 0)))
}

/// Whether a ray that misses a sphere, a capsule or a box may run down a crack beside it. It errs towards true.
#[inline(always)]
pub(crate) fn grazes_hitbox(ray: Ray, shape: &Shape, pose: Pose) -> bool {
    let (Kind::Cuboid(half_extents), Some(path)) = (&shape.kind, relative_segment(ray, pose)) else { return false };
    let grown = DVec3::from(*half_extents) + DVec3::splat(edge_tolerance::widest(shape, &pose));
    path.unrotated(&pose.into()).enter_box(grown).is_some()
}

/// Whether a ray's hit on a sphere, a capsule or a box may lie on a seam with another part. It errs towards true, and
/// spares nearly every hit the exact look for seams.
#[inline(always)]
pub(crate) fn is_near_hitbox_edge(hit: &CastHit, shape: &Shape, pose: Pose) -> bool {
    let Kind::Cuboid(half_extents) = shape.kind else { return false };
    let local = pose.rotation.inverse().rotate(Vec3::from_array(hit.point) - pose.position);
    is_near_box_edge(local, half_extents, pose.position.abs().max_element() + shape.reach())
}

/// For a point on a box whose coordinates in the world are of this magnitude.
#[inline(always)]
fn is_near_box_edge<R: Real>(point: Vector<R>, half_extents: Vector<R>, magnitude: R) -> R::Mask {
    let (room, clearance) = (half_extents - point.abs(), magnitude.constant(EDGE_CLEARANCE.into()) * magnitude);
    let [x, y, z] = [room.x.is_at_most(clearance), room.y.is_at_most(clearance), room.z.is_at_most(clearance)];
    x & y | (x | y) & z
}

/// A shape as [`cast_rays_at_hitboxes`] loads it: a box's half extents, or else one of the kinds below, a half height
/// and a radius. Last comes its reach.
#[derive(Clone, Copy)]
pub(crate) struct Hitbox([f32; 4]);

const SPHERE: f32 = -1.0;
const CAPSULE: f32 = -2.0;
const OTHER: f32 = -3.0;

impl Hitbox {
    pub fn of(shape: &Shape) -> Self {
        let [x, y, z] = match shape.kind {
            _ if shape.margin() > 0.0 => [OTHER, 0.0, 0.0],
            Kind::Sphere { radius } => [SPHERE, 0.0, radius],
            Kind::Capsule { radius, half_height } => [CAPSULE, half_height, radius],
            Kind::Cuboid(half_extents) => half_extents.to_array(),
            _ => [OTHER, 0.0, 0.0],
        };
        // Without a margin, the reach is a number of `f32`.
        Self([x, y, z, shape.wide_reach() as f32])
    }
}

/// What a packet of rays hits. Each set of lanes has a bit for each.
pub(crate) struct HitboxHits<R> {
    /// The lanes that have a [`hit`](Self::hit).
    pub hits: u8,
    /// The lanes that need another test: other shapes, grazes, and radii that are lost in rounding.
    pub undecided: u8,
    /// See [`is_near_hitbox_edge`].
    pub near_edge: u8,
    inside: u8,
    fractions: R,
    points: Vector<R>,
    normals: Vector<R>,
}

impl<R> HitboxHits<R> {
    #[inline(always)]
    pub fn hit<S: Simd, const N: usize>(&self, lane: usize) -> CastHit
    where
        R: Packet<S, N>,
    {
        let normal = (self.inside >> lane & 1 == 0).then_some(self.normals.lane(lane).to_array());
        CastHit { fraction: self.fractions.lane(lane), point: self.points.lane(lane).to_array(), normal, child: 0 }
    }
}

/// [`cast_ray_at_hitbox`] for a packet of finite rays and poses, without a branch.
#[inline(always)]
pub(crate) fn cast_rays_at_hitboxes<S: Simd, const N: usize, R: Packet<S, N>>(
    simd: S,
    rays: [&Ray; N],
    hitboxes: [&Hitbox; N],
    poses: &Isometry<R>,
) -> HitboxHits<R> {
    let [x, y, z, reach] = R::transpose(for_lanes!(lane < N => f32x4::load_array_ref(simd, &hitboxes[lane].0)));
    let (sizes, reach) = (Vector::new(x, y, z).to_double(), reach.to_double());
    let (kind, slack) = (sizes.x, reach.constant(TOUCH) * reach);
    let (half_extents, radius) = (sizes + Vector::splat(slack), sizes.z + slack);
    let (is_sphere, is_box) = (kind.equals(kind.constant(SPHERE.into())), kind.zero().is_at_most(kind));

    let (ray, position) = (gather_rays::<S, N, R>(simd, rays), poses.position.to_double());
    let frame = Frame::new(position, poses.rotation.vector().to_double(), poses.rotation.0[3].to_double());
    let relative = Segment { start: ray.start - position, ..ray };
    let local = relative.unrotated(&frame);

    // A sphere's own test does not rotate the ray.
    let start = Vector::select(is_sphere, relative.start, local.start);
    let translation = Vector::select(is_sphere, relative.translation, local.translation);
    let round = Segment { start, translation }.capsule_entry(radius, sizes.y, !is_sphere);
    let (boxed, face) = local.box_entry(half_extents);
    let SolidIntersection { is_inside, is_entered, fraction } =
        SolidIntersection::select(is_box, boxed, round.intersection);
    let fraction = Real::select(is_entered, fraction, fraction.zero());
    let normal = Vector::select(is_box, face, round.arm.over(radius));

    let magnitude = position.abs().max_element() + reach;
    let widest = magnitude.constant(edge_tolerance::WIDEST_OF_MAGNITUDE) * magnitude;
    let (grazed, is_hit) = (local.box_entry(half_extents + Vector::splat(widest)).0, is_inside | is_entered);
    let is_undecided = kind.equals(kind.constant(OTHER.into()))
        | is_box & !is_hit & (grazed.is_inside | grazed.is_entered)
        | !is_box & is_entered & !round.is_sharp;
    HitboxHits {
        hits: (is_hit & !is_undecided).lanes(),
        undecided: is_undecided.lanes(),
        near_edge: (is_box & is_near_box_edge(local.at(boxed.fraction), half_extents, magnitude)).lanes(),
        inside: is_inside.lanes(),
        fractions: R::from_double(fraction),
        points: Vector::from_double(ray.at(fraction)),
        normals: Vector::from_double(Vector::select(is_sphere, normal, frame.rotate(normal))),
    }
}
