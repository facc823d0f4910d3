//! A cast of any shape at any other, and the rules that it can follow: seams, and `entering_only`.

use super::convex::faces::{face_near, is_clear_of_edges, is_face_normal};
use super::convex::pair::Pair;
use super::pieces::PosedShape;
use super::query::Query;
use super::ray::entering::EnteringRay;
use super::ray::hull::cast_ray_at_hull;
use super::ray::segment::{Entry, Segment};
use super::seam::contact_tolerance::{
    Alone, CONTACT_TOLERANCE, SEAM_TOLERANCES, Surroundings, Vicinity, contact_tolerance,
};
use super::seam::edge_tolerance;
use super::seam::entering::Entering;
use super::seam::exposure::Neighbors;
use super::seam::normal::Touch;
use super::{CastHit, Placement, SurfaceHit, SurfaceRay, Target};
use crate::math::{DVec3, Frame, Pose, Ray, Vec3, dmax, dmin};
use crate::shape::{Convex, Kind, Shape};
use crate::surface::{Surface, Triangle};
use smallvec::SmallVec;

/// Two parts tie if their hits are within this share of a seam's width, which is about one rounding of a pose.
const TIE_WIDTHS: f64 = 0.25;

/// A solid that is thinner than this many seam widths, or a triangle that is smaller, would be all seam. It keeps its
/// own normal. That takes a piece of 10 cm at 10 km from the origin.
const MIN_WIDTHS: f64 = 16.0;

/// A shape that moves without rotating.
#[derive(Clone, Copy)]
pub(crate) struct ShapeCast<'a> {
    pub shape: &'a Shape,
    /// Only its rotation counts.
    pub pose: Pose,
    /// The path of its origin. A piece of a sweep must start exactly where the last one ended, so this is not rounded.
    pub path: Segment,
}

impl<'a> ShapeCast<'a> {
    #[inline(always)]
    pub fn new(shape: &'a Shape, pose: Pose, translation: Vec3) -> Self {
        Self { shape, pose, path: Ray { origin: pose.position, translation }.into() }
    }

    #[inline(always)]
    pub fn of_ray(ray: Ray) -> Self {
        static POINT: Shape = Shape::POINT;
        Self::new(&POINT, Pose::from_position(ray.origin()), ray.translation)
    }

    /// Where it first touches `target`. It may pass over hits beyond the fraction `limit`.
    #[inline]
    pub fn at(&self, target: Target<'_>, pose: Pose, limit: f32) -> Option<SurfaceHit> {
        let alone = Alone(target, pose);
        self.at_among(target, pose, limit, matches!(target.kind, Kind::Compound(_)).then_some(&alone))
    }

    /// [`Self::at`] for a caller that has just made the cast, which then stays in registers.
    #[inline(always)]
    pub(super) fn at_inline(&self, target: Target<'_>, pose: Pose, limit: f32) -> Option<SurfaceHit> {
        match target.kind {
            Kind::Compound(_) => self.at(target, pose, limit),
            _ => self.first_touch(target, pose, limit, None),
        }
    }

    /// [`Self::at`]. A ray is also stopped by the cracks between the target's pieces and those of its surroundings.
    #[inline(never)]
    pub fn at_among(
        &self,
        target: Target<'_>,
        pose: Pose,
        limit: f32,
        surroundings: Option<&dyn Surroundings<'_>>,
    ) -> Option<SurfaceHit> {
        self.first_touch(target, pose, limit, surroundings)
    }

    #[inline(always)]
    fn first_touch(
        &self,
        target: Target<'_>,
        pose: Pose,
        limit: f32,
        surroundings: Option<&dyn Surroundings<'_>>,
    ) -> Option<SurfaceHit> {
        let (query, translation) = (self.query(target, pose)?, self.path.translation);
        if let Some(surface) = self.surface_for_ray(target) {
            let placement = Placement::new(target.shape, pose);
            let mut search = SurfaceRay::new(&self.path, (target, surface), &placement, limit, false);
            search.search();
            return search.hit();
        }
        let nearest = -query.offset.dot(translation) / translation.length_squared();
        let surroundings = surroundings.filter(|_| self.shape.wide_reach() == 0.0);
        let vicinity = surroundings.map(|surroundings| Vicinity { surroundings, anchor: query.anchor });
        let padding = if vicinity.is_some() { edge_tolerance::widest(target.shape, &pose) } else { 0.0 };
        let is_ray_at_hull =
            matches!(target.kind, Kind::Hull(_)) && self.shape.is_ball() && self.shape.wide_reach() == 0.0;
        // A tracker clips a ray to a hull without this test, so it must not cull by its own rounding.
        let rounding = if is_ray_at_hull { 16.0 * f64::EPSILON * query.offset.abs().max_element() } else { 0.0 };
        if !query.may_touch_after(translation * dmin(dmax(nearest, 0.0), 1.0), padding + rounding) {
            return None;
        }
        if is_ray_at_hull && let Some(hit) = cast_ray_at_hull(self.path, target.shape, &pose) {
            return hit.map(SurfaceHit::anywhere);
        }
        let on_pieces = |a: &PosedShape<'_>, b: &PosedShape<'_>| {
            let cast = |a: &Convex<'_>, b: &Convex<'_>, limit| {
                cast_pair(&Pair { a, b }, translation, limit, (vicinity, &pose))
            };
            let ((hit, piece), [_, child]) = a.cast(translation, b, (limit, padding), &cast)?;
            let ((entry, point), is_near_edge) = self.across_own_seams(&query, hit, &piece, 0.0);
            Some(SurfaceHit { hit: CastHit::new(entry, query.anchor + point, child), is_near_edge })
        };
        query.choose(
            #[inline(always)]
            |pair| {
                let (entry, point) = cast_pair(pair, translation, limit, (vicinity, &pose))?;
                Some(SurfaceHit::anywhere(CastHit::new(entry, query.anchor + point, 0)))
            },
            on_pieces,
        )
    }

    /// Where it first goes into `target` from outside, no farther than the fraction `limit`. The hit has a normal.
    pub fn entering(
        &self,
        target: Target<'a>,
        pose: Pose,
        limit: f32,
        surroundings: &dyn Surroundings<'a>,
    ) -> Option<SurfaceHit> {
        self.entering_with(target, pose, limit, surroundings, self.magnitude_with(pose))
    }

    /// For a ray: how far beside a surface's triangles [`Self::entering`] may hit them.
    #[inline(never)]
    pub fn max_contact_tolerance(&self, target: &'a Shape, pose: Pose) -> f32 {
        let vicinity = Vicinity { surroundings: &Alone(target.into(), pose), anchor: DVec3::ZERO };
        Entering { vicinity, magnitude: self.magnitude_with(pose) }.max_contact_tolerance(0.0, target.wide_reach())
            as f32
    }

    /// [`Self::entering`] for a ray, at some of a surface's triangles, each with its child number. `None` if it reaches
    /// the edge of one, which takes the whole surface to judge.
    pub fn entering_triangles(
        &self,
        (target, pose): (Target<'a>, Pose),
        limit: f32,
        surroundings: &dyn Surroundings<'a>,
        triangles: &mut dyn Iterator<Item = (Triangle, u32)>,
    ) -> Option<Option<CastHit>> {
        let vicinity = Vicinity { surroundings, anchor: pose.position.into() };
        let (rules, placement) =
            (Entering { vicinity, magnitude: self.magnitude_with(pose) }, Placement::new(&target, pose));
        let target = (target, self.surface_for_ray(target)?);
        EnteringRay { rules, ray: self.path, target, placement }.search_among(triangles, limit)
    }

    fn magnitude_with(&self, pose: Pose) -> f64 {
        dmax(self.path.start.abs().max_element(), pose.position.abs().max_element().into())
    }

    /// [`Self::entering`], with the contact tolerance of coordinates of this `magnitude`.
    pub(crate) fn entering_with(
        &self,
        target: Target<'a>,
        pose: Pose,
        limit: f32,
        surroundings: &dyn Surroundings<'a>,
        magnitude: f64,
    ) -> Option<SurfaceHit> {
        let query = self.query(target, pose)?;
        let rules = Entering { vicinity: Vicinity { surroundings, anchor: query.anchor }, magnitude };
        if let Some(surface) = self.surface_for_ray(target) {
            let placement = Placement::new(target.shape, pose);
            let ray = EnteringRay { rules, ray: self.path, target: (target, surface), placement };
            return ray.search(limit).map(SurfaceHit::anywhere);
        }
        let ((a, b), translation) = (query.posed_shapes(), self.path.translation);
        let padding = rules.max_contact_tolerance(self.shape.wide_reach(), target.wide_reach());
        let ((hit, piece), [_, child]) = rules.cast_pieces([&a, &b], translation, (limit, padding))?;
        let is_settled = self.starts_at(hit.0.fraction);
        let (hit, is_near_edge) =
            if is_settled { (hit, true) } else { self.across_own_seams(&query, hit, &piece, magnitude) };
        Some(SurfaceHit { hit: CastHit::new(hit.0, query.anchor + hit.1, child), is_near_edge })
    }

    /// The normal of the one surface that the parts around a hit on `target` make.
    pub fn normal_among(
        &self,
        target: Target<'a>,
        pose: Pose,
        hit: &CastHit,
        surroundings: &dyn Surroundings<'a>,
    ) -> Option<[f32; 3]> {
        if self.starts_at(hit.fraction.into()) {
            return hit.normal;
        }
        let (anchor, translation) = (DVec3::from(hit.point), self.path.translation);
        let piece = &PosedShape::new(target, Frame::anchored(pose, anchor)).piece(hit.child)?;
        let (travel, mut magnitude) = (translation * hit.fraction.into(), anchor.abs().max_element());
        magnitude = dmax(magnitude, pose.position.abs().max_element().into());
        let mover = (self.shape.wide_reach() > 0.0).then(|| {
            // The fraction was rounded, and the mover is off by as much.
            magnitude = dmax(magnitude, travel.abs().max_element());
            PosedShape::new(self.shape, Frame { origin: self.path.start - anchor, ..self.pose.into() }).moved(travel)
        });
        let touch = Touch { mover, translation, piece, point: DVec3::ZERO, normal: hit.normal?.into(), magnitude };
        let Some(width) = touch.seam_width() else { return hit.normal };
        let thickness = piece.extent(touch.normal) + piece.extent(-touch.normal);
        let size = if thickness > CONTACT_TOLERANCE * piece.size { thickness } else { piece.size };
        if MIN_WIDTHS * width >= size {
            return hit.normal;
        }
        let mut near = SmallVec::<[_; 8]>::new();
        surroundings.parts_near(anchor, DVec3::splat(width), &mut |_, shape, pose| near.push((shape, pose)));
        let vicinity = Vicinity { surroundings, anchor };
        let is_open_face =
            || is_face_normal(piece, touch.normal) && vicinity.is_face_exposed(DVec3::ZERO, touch.normal, width);
        if near.len() < 2 || is_open_face() {
            return hit.normal;
        }
        let normal = touch.normal_among(vicinity);
        let has_the_face = |&&(shape, pose): &&(Target<'_>, Pose)| {
            let mut is_found = false;
            let mut look = |piece: &Convex<'_>, _| is_found |= face_near(piece, normal).is_some();
            PosedShape::new(shape, Frame::anchored(pose, anchor)).visit_at(DVec3::ZERO, width, &mut look);
            is_found
        };
        let ties = |&&(shape, pose): &&(Target<'_>, Pose)| {
            let lag = |other: CastHit| f64::from((other.fraction - hit.fraction).abs()) * translation.length();
            self.at(shape, pose, 1.0).is_some_and(|other| lag(other.hit) <= TIE_WIDTHS * width)
        };
        // Rounding may lift one of two flush parts so that a cast misses the other. They count as tied all the same.
        let are_one_surface = || near.iter().filter(has_the_face).count() > 1 || near.iter().filter(ties).count() > 1;
        // The target's own seams were settled in its own frame, where they are narrower.
        let is_due_to_others = || normal != touch.normal_among(Vicinity { surroundings: &Alone(target, pose), anchor });
        let is_better = normal != touch.normal && is_due_to_others() && are_one_surface();
        if is_better { Some(normal.to_f32()) } else { hit.normal }
    }

    /// Whether it is more than a point, and hits where it starts. It may then be deep in the piece, where no plane
    /// parts them, and the normal is that of the surface that it is [sunk](super::seam::sunk) in.
    fn starts_at(&self, fraction: f64) -> bool {
        fraction == 0.0 && self.shape.wide_reach() > 0.0
    }

    /// The target's triangles, if the shape is a point and they have no margin.
    #[inline(always)]
    fn surface_for_ray<'t>(&self, target: Target<'t>) -> Option<&'t Surface> {
        target.shape.bare_surface().filter(|_| self.shape.wide_reach() == 0.0)
    }

    /// `None` unless every number is finite.
    #[inline(always)]
    fn query<'t>(&self, target: Target<'t>, pose: Pose) -> Option<Query<'t>>
    where
        'a: 't,
    {
        let query = Query::unchecked(self.shape, self.pose, target, pose);
        let (offset, rotations) = (self.path.start - query.anchor, self.pose.rotation.0[0] + pose.rotation.0[0]);
        ((offset + self.path.translation).sum() + f64::from(rotations)).is_finite().then_some(Query { offset, ..query })
    }

    /// Corrects the normal of a hit on one piece for the other pieces of the two shapes. Also says whether the hit may be
    /// near enough to an edge for [`Self::normal_among`] to correct it again.
    fn across_own_seams(
        &self,
        query: &Query<'_>,
        hit @ (entry, point): (Entry, DVec3),
        piece: &Convex<'_>,
        magnitude: f64,
    ) -> ((Entry, DVec3), bool) {
        let (Some(normal), translation) = (entry.normal, self.path.translation) else { return (hit, false) };
        let (travel, reach) = (translation * entry.fraction, self.shape.wide_reach());
        let largest = dmax(magnitude, (query.anchor.abs() + point.abs() + travel.abs()).max_element());
        // Twice the widest seam also covers the rounding of the hit.
        let clearance = 2.0 * SEAM_TOLERANCES * contact_tolerance(largest, &Convex::ball(point, reach), piece);
        if is_clear_of_edges(piece, point, normal, clearance) {
            return (hit, false);
        }
        let mover = (entry.fraction > 0.0).then(|| query.posed_shapes().0.moved(travel));
        let vicinity = Vicinity { surroundings: &Alone(query.b.0, query.b.1), anchor: query.anchor };
        let normal = Touch { mover, translation, piece, point, normal, magnitude }.normal_among(vicinity);
        ((Entry { normal: Some(normal), ..entry }, point), true)
    }
}

/// A cast of one piece at another of a target at `pose`. With a vicinity it is a ray, which a crack stops too.
#[inline(always)]
fn cast_pair(
    pair: &Pair<'_>,
    translation: DVec3,
    limit: f32,
    (vicinity, pose): (Option<Vicinity<'_, '_>>, &Pose),
) -> Option<(Entry, DVec3)> {
    let limit = if vicinity.is_some() { f64::INFINITY } else { limit.next_up().into() };
    pair.cast_within(translation, limit).or_else(|| vicinity?.cast_into_crack(pair, translation, pose))
}
