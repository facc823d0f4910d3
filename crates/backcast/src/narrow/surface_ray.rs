//! A ray's search of a mesh or a heightfield that has no margin.

use super::crossing::Crossing;
use super::edge_tolerance::{TURN_ROUNDING, rounding_of};
use super::entering::Entering;
use super::pair::Pair;
use super::ray::{Entry, Segment};
use super::seam::{SEAM_SKINS, Touch};
use super::skin::{Alone, SKIN, Vicinity};
use super::{CastHit, TOUCH, hit_on_ray};
use crate::math::{DVec3, Frame, Pose, Quat, Ray, Vec3, dmax};
use crate::shape::{Convex, Shape};
use crate::surface::{BatchRay, Region, Surface, Triangle, Visitor};
use crate::tree::Cast;

/// Turning a ray in `f32` moves it by less than this share of its distance from the surface's origin.
const RAY_TURN_ROUNDING: f32 = 12.0 * f32::EPSILON;

/// What every ray needs to know of where a shape stands.
#[derive(Clone, Copy)]
pub(crate) struct Placement {
    pub pose: Pose,
    /// Levels seldom are.
    is_turned: bool,
    /// A ray is culled as if it were this thick, plus `blur` times its distance, which covers every triangle's rim.
    radius: f32,
    blur: f32,
    /// The largest coordinate of the position.
    magnitude: f32,
}

impl Placement {
    /// The pose must be finite.
    #[inline(always)]
    pub fn new(shape: &Shape, pose: Pose) -> Self {
        let is_turned = !pose.rotation.is(Quat::IDENTITY);
        let turn = if is_turned { RAY_TURN_ROUNDING } else { 0.0 };
        let radius = (TURN_ROUNDING as f32 + turn) * shape.reach() + rounding_of(pose.position);
        Self {
            pose,
            is_turned,
            radius,
            blur: 4.0 * (TOUCH as f32 + turn),
            magnitude: pose.position.abs().max_element(),
        }
    }

    /// A ray in the shape's frame.
    #[inline(always)]
    pub(super) fn localize(&self, ray: Segment) -> Segment {
        let relative = Segment { start: ray.start - self.pose.position.into(), ..ray };
        if self.is_turned { relative.unrotated(&self.pose.into()) } else { relative }
    }

    /// What a ray is culled as.
    #[inline(always)]
    pub(super) fn region(&self, ray: &impl Line) -> Region {
        let (mut center, mut translation) = ray.rounded_from(self.pose.position);
        let half_extents = Vec3::splat(self.radius + self.blur * center.abs().max_element());
        if self.is_turned {
            let undo = self.pose.rotation.inverse();
            (center, translation) = (undo.rotate(center), undo.rotate(translation));
        }
        Region { center, half_extents, translation }
    }

    /// A direction of the shape's frame, in the world.
    #[inline(always)]
    pub(super) fn to_world(self, direction: DVec3) -> DVec3 {
        if self.is_turned { Frame::from(self.pose).rotate(direction) } else { direction }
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
    shape: &'a Shape,
    surface: &'a Surface,
    placement: &'a Placement,
    ray: &'a L,
    stops_at_any: bool,
    /// Whether it stops at any hit, and has found one.
    pub is_blocked: bool,
    /// The fraction and the child of `first`, or else the limit of the search.
    rank: (f32, u32),
    first: Option<Crossing>,
}

/// A hit, and whether it may be near enough to an edge for another shape to have a say in its normal.
pub(crate) struct SurfaceHit {
    pub hit: CastHit,
    pub is_near_edge: bool,
}

impl<'a, L: Line> SurfaceRay<'a, L> {
    /// A search for the first hit no farther than the fraction `limit`, or for any such. `surface` is the shape's own,
    /// and the ray must be finite.
    #[inline(always)]
    pub fn new(
        ray: &'a L,
        (shape, surface): (&'a Shape, &'a Surface),
        placement: &'a Placement,
        limit: f32,
        stops_at_any: bool,
    ) -> Self {
        Self { shape, surface, placement, ray, stops_at_any, is_blocked: false, rank: (limit, u32::MAX), first: None }
    }

    #[inline(always)]
    pub fn search(&mut self) {
        let (region, limit) = self.path();
        if self.stops_at_any {
            self.surface.cast_ray_any(&region, limit, self)
        } else {
            self.surface.cast_ray(&region, limit, self)
        }
    }

    /// Searches by the rules of `entering_only`, and gives the hit.
    pub(super) fn search_entering(mut self, rules: &Entering<'_, '_>) -> Option<CastHit> {
        let ((mut region, limit), anchor, pose) = (self.path(), rules.vicinity.anchor, self.placement.pose);
        region.half_extents = region.half_extents + Vec3::splat(rules.widest_skin(0.0, self.shape.wide_reach()) as f32);
        let (frame, local) = (Frame::anchored(pose, anchor), self.local());
        let path = Segment { start: self.wide().start - anchor, ..self.wide() };
        self.surface.cast_ray(&region, limit, &mut |triangle: &Triangle, child| {
            let crossed = Crossing::of(&local, &pose, triangle).map(|crossing| crossing.fraction);
            let entered = rules.ray_at_triangle(path, &Convex::triangle(*triangle, frame, 0.0), crossed);
            self.offer(entered.map(|fraction| Crossing::on_face(fraction, triangle, &local)), child)
        });
        self.hit_with(rules.magnitude).map(|found| found.hit)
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

    /// Seams are as wide as the skin of coordinates of this `magnitude`, or of the surface's own if those are larger.
    #[inline(always)]
    fn hit_with(&self, magnitude: f64) -> Option<SurfaceHit> {
        let &Crossing { fraction, normal, clearance, reach } = self.first.as_ref()?;
        let length = normal.length();
        let widest_seam = 2.0 * SEAM_SKINS * SKIN * (f64::from(self.placement.magnitude) + reach);
        if clearance * length <= widest_seam {
            return Some(SurfaceHit { hit: self.hit_near_edge(magnitude)?, is_near_edge: true });
        }
        let entry = self.in_world(Entry { fraction, normal: Some(normal / length) });
        Some(SurfaceHit { hit: hit_on_ray(self.wide(), entry, self.rank.1), is_near_edge: false })
    }

    #[cold]
    fn hit_near_edge(&self, magnitude: f64) -> Option<CastHit> {
        let (Crossing { fraction, normal, .. }, pose, child) = (self.first?, self.placement.pose, self.rank.1);
        let (anchor, translation) = (DVec3::from(pose.position), self.wide().translation);
        let piece = &Convex::triangle(self.surface.triangle(child)?, Frame::anchored(pose, anchor), 0.0);
        let point = self.wide().start - anchor + translation * fraction;
        // A ray that a rim stopped is beside the triangle, and the seam must reach that far.
        let magnitude = dmax(magnitude, Pair { a: &Convex::point(point), b: piece }.separation().distance / SKIN);
        let vicinity = Vicinity { surroundings: &Alone(self.shape, pose), anchor };
        let corrected =
            |normal| Touch { mover: None, translation, piece, point, normal, magnitude }.normal_among(vicinity);
        Some(hit_on_ray(self.wide(), self.in_world(Entry { fraction, normal: normal.unit() }).turned(corrected), child))
    }

    #[inline(always)]
    fn in_world(&self, entry: Entry) -> Entry {
        if self.placement.is_turned { entry.rotated(&self.placement.pose.into()) } else { entry }
    }

    #[inline(always)]
    fn offer(&mut self, crossing: Option<Crossing>, child: u32) -> Cast {
        let Some(crossing) = crossing else { return Cast::Continue };
        let rank = (crossing.fraction as f32, child);
        if rank >= self.rank {
            return Cast::Continue;
        }
        (self.first, self.rank) = (Some(crossing), rank);
        if self.is_content_with_any() { Cast::Stop } else { Cast::Clip(rank.0) }
    }
}

impl<L: Line> Visitor for SurfaceRay<'_, L> {
    #[inline(never)]
    fn visit(&mut self, triangle: &Triangle, child: u32) -> Cast {
        self.offer(Crossing::of(&self.local(), &self.placement.pose, triangle), child)
    }

    #[inline]
    fn is_content_with_any(&mut self) -> bool {
        self.is_blocked = self.stops_at_any;
        self.stops_at_any
    }
}

impl<'a, L: Line> BatchRay<'a> for SurfaceRay<'a, L> {
    #[inline(always)]
    fn surface(&self) -> &'a Surface {
        self.surface
    }

    #[inline(always)]
    fn path(&self) -> (Region, f32) {
        (self.placement.region(self.ray), self.rank.0)
    }
}
