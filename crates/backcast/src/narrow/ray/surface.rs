//! A ray's search of a mesh or a heightfield that has no margin.

use super::interior::normal_clear_of_seams;
use super::segment::{Entry, Segment};
use super::triangle::TriangleIntersection;
use crate::math::{DVec3, Frame, Pose, Ray, Vec3, dmax};
use crate::narrow::convex::pair::Pair;
use crate::narrow::seam::contact_tolerance::{Alone, CONTACT_TOLERANCE, Vicinity};
use crate::narrow::seam::edge_tolerance::{ROTATION_ROUNDING, rounding_of};
use crate::narrow::seam::normal::Touch;
use crate::narrow::{CastHit, TOUCH, Target, hit_on_ray};
use crate::shape::{Convex, Shape};
use crate::surface::{Region, Surface, Triangle, Visitor};
use crate::tree::Cast;

/// Rotating a ray in `f32` moves it by less than this share of its distance from the surface's origin.
const RAY_ROTATION_ROUNDING: f32 = 12.0 * f32::EPSILON;

/// What every ray needs to know of where a shape stands.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub pose: Pose,
    /// Levels seldom are rotated, and a ray then skips that transform.
    pub is_rotated: bool,
    /// A ray is culled as if it were this thick, plus `radius_per_distance` times its distance, which covers every
    /// triangle's edge tolerance.
    pub radius: f32,
    pub radius_per_distance: f32,
}

impl Placement {
    /// The pose must be finite.
    #[inline(always)]
    pub fn new(shape: &Shape, pose: Pose) -> Self {
        let is_rotated = !pose.rotation.is_identity();
        let (rounding, of_edges) =
            if is_rotated { (RAY_ROTATION_ROUNDING, ROTATION_ROUNDING) } else { (0.0, 4.0 * TOUCH) };
        let radius = (of_edges as f32 + rounding) * shape.reach() + rounding_of(pose.position);
        Self { pose, is_rotated, radius, radius_per_distance: 4.0 * (TOUCH as f32 + rounding) }
    }

    /// A ray in the shape's frame.
    #[inline(always)]
    pub(crate) fn localize(&self, ray: Segment) -> Segment {
        let relative = Segment { start: ray.start - self.pose.position.into(), ..ray };
        if self.is_rotated { relative.unrotated(&self.pose.into()) } else { relative }
    }

    /// The moving AABB, in the shape's frame, that stands for a ray in culling.
    #[inline(always)]
    pub(crate) fn region(&self, ray: &impl Line) -> Region {
        let (mut center, mut translation) = ray.rounded_from(self.pose.position);
        let half_extents = Vec3::splat(self.radius + self.radius_per_distance * center.abs().max_element());
        if self.is_rotated {
            let undo = self.pose.rotation.inverse();
            (center, translation) = (undo.rotate(center), undo.rotate(translation));
        }
        Region { center, half_extents, translation }
    }

    /// A direction of the shape's frame, in the world.
    #[inline(always)]
    pub(crate) fn to_world(self, direction: DVec3) -> DVec3 {
        if self.is_rotated { Frame::from(self.pose).rotate(direction) } else { direction }
    }
}

/// A ray as a caller gave it, or a piece of a sweep, whose ends are not numbers of `f32`.
pub(crate) trait Line: Copy + Into<Segment> {
    /// Its start as seen from a position, and its translation, both rounded.
    fn rounded_from(&self, position: Vec3) -> (Vec3, Vec3);
}

impl Line for Ray {
    #[inline(always)]
    fn rounded_from(&self, position: Vec3) -> (Vec3, Vec3) {
        (self.origin - position, self.translation)
    }
}

impl Line for Segment {
    #[inline(always)]
    fn rounded_from(&self, position: Vec3) -> (Vec3, Vec3) {
        ((self.start - position.into()).into(), self.translation.into())
    }
}

/// One ray's search of one surface.
#[derive(Clone, Copy)]
pub(crate) struct SurfaceRay<'a, L = Ray> {
    shape: Target<'a>,
    surface: &'a Surface,
    placement: &'a Placement,
    ray: &'a L,
    stops_at_any: bool,
    /// Whether it stops at any hit, and has found one.
    pub is_blocked: bool,
    /// The fraction and the child of `first`, or else the limit of the search.
    rank: (f32, u32),
    first: Option<TriangleIntersection>,
}

#[inline(always)]
fn in_world(entry: Entry, pose: &Pose) -> Entry {
    if pose.rotation.is_identity() { entry } else { entry.rotated(&(*pose).into()) }
}

/// A hit, and whether it may be near enough to an edge for another shape to affect its normal.
pub(crate) struct SurfaceHit {
    pub hit: CastHit,
    pub is_near_edge: bool,
}

impl SurfaceHit {
    /// For a hit whose distance from the edges is not known.
    #[inline(always)]
    pub fn anywhere(hit: CastHit) -> Self {
        Self { hit, is_near_edge: true }
    }
}

impl<'a, L: Line> SurfaceRay<'a, L> {
    /// A search for the first hit no farther than the fraction `limit`, or for any such. `surface` is the shape's own,
    /// and the ray must be finite.
    #[inline(always)]
    pub fn new(
        ray: &'a L,
        (shape, surface): (Target<'a>, &'a Surface),
        placement: &'a Placement,
        limit: f32,
        stops_at_any: bool,
    ) -> Self {
        Self { shape, surface, placement, ray, stops_at_any, is_blocked: false, rank: (limit, u32::MAX), first: None }
    }

    #[inline(always)]
    pub fn search(&mut self) {
        let (region, limit, mask) = (self.placement.region(self.ray), self.rank.0, self.shape.mask);
        if self.stops_at_any {
            self.surface.cast_ray_any(&region, limit, mask, self)
        } else {
            self.surface.cast_ray(&region, limit, mask, self)
        }
    }

    /// The exact test of one triangle.
    #[inline(always)]
    pub fn test(&mut self, triangle: &Triangle, child: u32) -> Cast {
        self.offer(TriangleIntersection::of(&self.local(), &self.placement.pose, triangle), child)
    }

    /// The ray in the surface's frame. Most rays come near one triangle or none, so it is not kept.
    #[inline(always)]
    fn local(&self) -> Segment {
        self.placement.localize(self.wide())
    }

    #[inline(always)]
    fn wide(&self) -> Segment {
        (*self.ray).into()
    }

    #[inline(always)]
    pub fn hit(&self) -> Option<SurfaceHit> {
        self.hit_with(0.0)
    }

    /// Seams are as wide as the contact tolerance of coordinates of this `magnitude`, or of the surface's own if those
    /// are larger.
    #[inline(always)]
    pub(crate) fn hit_with(&self, magnitude: f64) -> Option<SurfaceHit> {
        let (first, pose) = (self.first.as_ref()?, &self.placement.pose);
        Some(match normal_clear_of_seams(first, pose.position.into()) {
            (normal, true) => {
                let entry = in_world(Entry { fraction: first.fraction, normal: Some(normal) }, pose);
                SurfaceHit { hit: hit_on_ray(self.wide(), entry, self.rank.1), is_near_edge: false }
            }
            _ => SurfaceHit { hit: self.hit_near_edge(magnitude)?, is_near_edge: true },
        })
    }

    #[cold]
    fn hit_near_edge(&self, magnitude: f64) -> Option<CastHit> {
        let (TriangleIntersection { fraction, normal, .. }, pose, child) =
            (self.first?, self.placement.pose, self.rank.1);
        let (anchor, translation) = (DVec3::from(pose.position), self.wide().translation);
        let piece = &Convex::triangle(self.surface.triangle(child)?, Frame::anchored(pose, anchor), 0.0);
        let point = self.wide().start - anchor + translation * fraction;
        // A ray that the edge tolerance stopped is beside the triangle, and the seam must reach that far.
        let magnitude =
            dmax(magnitude, Pair { a: &Convex::point(point), b: piece }.separation().distance / CONTACT_TOLERANCE);
        let vicinity = Vicinity { surroundings: &Alone(self.shape, pose), anchor };
        let corrected =
            |normal| Touch { mover: None, translation, piece, point, normal, magnitude }.normal_among(vicinity);
        Some(hit_on_ray(
            self.wide(),
            in_world(Entry { fraction, normal: normal.unit() }, &pose).map_normal(corrected),
            child,
        ))
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, intersection: Option<TriangleIntersection>, child: u32) -> Cast {
        let Some(intersection) = intersection else { return Cast::Continue };
        let rank = (intersection.fraction as f32, child);
        if rank >= self.rank {
            return Cast::Continue;
        }
        (self.first, self.rank) = (Some(intersection), rank);
        if self.on_certain_hit() { Cast::Stop } else { Cast::Clip(rank.0) }
    }
}

impl<L: Line> Visitor for SurfaceRay<'_, L> {
    #[inline(never)]
    fn visit(&mut self, triangle: &Triangle, child: u32) -> Cast {
        self.test(triangle, child)
    }

    #[inline]
    fn on_certain_hit(&mut self) -> bool {
        self.is_blocked = self.stops_at_any;
        self.stops_at_any
    }
}
