//! One ray of a tracker: its exact tests, and its first hit so far. [`ray_steps`](super::ray_steps) finds what to test.

use super::candidate::Candidate;
use super::filter::Filter;
use super::hit::Hit;
use super::pass::Pass;
use super::pending_parts::PendingParts;
use super::projectile::Projectile;
use super::rewind::Rewind;
use super::seams::Accepted;
use crate::math::Ray;
use crate::narrow::{self, CastHit, HullRay, InteriorIntersection, Placement, ShapeCast, SurfaceHit, SurfaceRay};
use crate::shape::Shape;
use crate::simd::Simd;
use crate::surface::{Cursor, Triangle, scaled_triangle};
use crate::temporal::body::TrackedBody;
use crate::temporal::statics::{Level, PlainStatic};
use crate::temporal::world::World;
use crate::traversal::Step;
use crate::tree::bvh::Bvh;
use crate::tree::{Cast, Mask};

/// Finds a finite ray's first hit, or whether it has any.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct RayCaster<'a> {
    /// With the next few, this says where in the world its steps are.
    pub(super) surface: Cursor<'a>,
    pub(super) level: Option<&'a Level>,
    /// False if the filter's mask matches everything.
    pub(super) has_mask: bool,
    /// False if only its id can keep the ray from entering a plain static body as a bare line.
    pub(super) is_selective: bool,
    pub(super) placed: Option<&'a PlainStatic>,
    pub(super) bodies: Option<&'a Bvh>,
    pub(super) body: Option<&'a TrackedBody>,
    pub(super) ray: &'a Ray,
    pub(super) filter: &'a Filter<'a>,
    pub(super) world: &'a World,
    pub(super) pass: Pass<'a>,
    pub(super) stops_at_any: bool,
    /// Whether it stops at any hit, and has found one.
    is_blocked: bool,

    /// The fraction of the first hit so far, or 1. Nothing beyond it matters.
    pub(super) limit: f32,
    first: First<'a>,
    /// The last surface that it has searched as a whole, and whose leaves it then skips.
    searched: Option<&'a PlainStatic>,
    pub(super) pending: Option<PendingParts<'a>>,
}

#[derive(Clone, Copy)]
enum First<'a> {
    None,
    /// On a static surface, with the triangle's child number.
    Triangle(InteriorIntersection, &'a PlainStatic, u32),
    /// With its shape, if the hit may lie on a seam with another part.
    Hit(Hit, Option<&'a Shape>),
}

impl<'a> RayCaster<'a> {
    #[inline(always)]
    pub(super) fn new(
        (world, pass): (&'a World, Pass<'a>),
        ray: &'a Ray,
        filter: &'a Filter<'a>,
        stops_at_any: bool,
    ) -> Self {
        debug_assert!(ray.is_finite() && world.clock.is_in_window(pass.time));
        let (mut surface, has_mask) = (Cursor::OUTSIDE, filter.mask != Mask::EVERYTHING);
        surface.end_if_certain(stops_at_any);
        Self {
            surface,
            level: world.statics.level(),
            has_mask,
            is_selective: has_mask | filter.has_closure() | filter.entering_only,
            placed: None,
            bodies: None,
            ray,
            filter,
            world,
            pass,
            body: None,
            stops_at_any,
            is_blocked: false,
            limit: 1.0,
            first: First::None,
            searched: None,
            pending: None,
        }
    }

    /// Whether it stops at any hit, and has found one.
    #[inline(always)]
    pub fn is_blocked(&self) -> bool {
        self.is_blocked | self.surface.has_ended()
    }

    /// Runs a rare case, which needs the whole view.
    #[inline]
    fn with_surroundings<T>(&self, work: impl FnOnce(&Accepted<'_, 'a>) -> T) -> T {
        let (world, Pass { time, view, .. }) = (self.world, self.pass);
        let rewind = view.map_or_else(|| Rewind::new(world, time), |view| Rewind { world, view: view.clone() });
        work(&Accepted { rewind: &rewind, filter: self.filter })
    }

    /// Gives the first hit its point and its normal, once every part has been tested.
    #[inline(always)]
    pub(super) fn finish(&mut self) {
        match self.first {
            First::None | First::Hit(_, None) => {}
            First::Hit(_, Some(_)) => self.finish_at_seam(),
            First::Triangle(ref intersection, placed, child) => match intersection.hit(self.ray, &placed.pose(), child)
            {
                Some(hit) => {
                    self.first =
                        First::Hit(Hit::new(&Candidate::of_plain_static(placed), hit, self.ray.translation), None)
                }
                None => self.finish_at_seam(),
            },
        }
    }

    /// It must be [finished](Self::finish).
    #[inline(always)]
    pub fn first_hit(&self) -> Option<Hit> {
        if let First::Hit(hit, _) = &self.first { Some(*hit) } else { None }
    }

    #[cold]
    fn finish_at_seam(&mut self) {
        self.make_hit_of_triangle();
        if let First::Hit(hit, Some(shape)) = self.first {
            let normal =
                self.with_surroundings(|around| Projectile::Ray(*self.ray).normal_at_seam(&hit, shape, around));
            self.first = First::Hit(Hit { normal, ..hit }, None);
        }
    }

    /// Tests the first hit's triangle again, on the slow path.
    #[cold]
    fn make_hit_of_triangle(&mut self) {
        if let First::Triangle(_, placed, child) = self.first
            && let Some(triangle) = placed.part.shape.triangle(child)
        {
            self.first = First::None;
            self.test_triangle_in_full(placed, &triangle, child);
        }
    }

    /// The exact test of a part that the filter accepts.
    #[inline(always)]
    fn test(&mut self, part: &Candidate<'a>) -> Cast {
        if !self.filter.entering_only {
            match narrow::cast_ray_at_hitbox(*self.ray, part.shape, part.pose) {
                Some(Some(hit)) => {
                    return self.offer(part, hit, narrow::is_near_hitbox_edge(&hit, part.shape, part.pose));
                }
                Some(None) if !narrow::grazes_hitbox(*self.ray, part.shape, part.pose) => return Cast::Continue,
                _ => {}
            }
        }
        self.test_in_full(part)
    }

    /// [`Self::test`] of a static body, which is likelier to be a brush than a hitbox. Unless `ORDERED`, the result
    /// means nothing beside [`Self::is_blocked`].
    #[inline(always)]
    pub(super) fn test_static<S: Simd, const ORDERED: bool>(&mut self, simd: S, placed: &'a PlainStatic) -> Cast {
        let pose = &placed.pose();
        match HullRay::new(simd, (*self.ray).into(), &placed.part.shape, pose).filter(|_| !self.filter.entering_only) {
            Some(clipped) if !ORDERED => self.is_blocked |= clipped.is_hit,
            Some(clipped) => {
                if let Some(SurfaceHit { hit, is_near_edge }) = clipped.hit() {
                    return self.offer(&Candidate::of_plain_static(placed), hit, is_near_edge);
                }
            }
            None => return self.test_out_of_line(&Candidate::of_plain_static(placed)),
        }
        Cast::Continue
    }

    #[inline(never)]
    pub(super) fn test_out_of_line(&mut self, part: &Candidate<'a>) -> Cast {
        self.test(part)
    }

    #[inline(never)]
    fn test_in_full(&mut self, part: &Candidate<'a>) -> Cast {
        let (cast, target) = (ShapeCast::of_ray(*self.ray), part.target(self.filter.mask));
        let Some(surface) = part.shape.bare_surface().filter(|_| !self.filter.entering_only) else {
            let hit = self.with_surroundings(|around| match self.filter.entering_only {
                true => cast.entering(target, part.pose, self.limit, around),
                false => cast.at_among(target, part.pose, 1.0, Some(around)),
            });
            return hit.map_or(Cast::Continue, |found| self.offer(part, found.hit, found.is_near_edge));
        };
        let placement = Placement::new(part.shape, part.pose);
        let mut search = SurfaceRay::new(self.ray, (target, surface), &placement, self.limit, self.stops_at_any);
        search.search();
        self.take(part, &search)
    }

    /// The exact test of the triangles that the step before has left of a placed surface's leaf.
    #[inline(always)]
    pub(super) fn test_triangles<const ORDERED: bool>(&mut self, step: Step) -> Cast {
        let placed = self.placed.expect("a surface is entered before its links are followed");
        self.surface.apply_mask(&self.filter.mask, step);
        if self.filter.entering_only {
            return self.test_triangles_entering(placed, step);
        }
        if !ORDERED && self.surface.is_certain() {
            self.is_blocked = true;
            return Cast::Stop;
        }
        while let Some((stored, child)) = self.surface.next_triangle(step) {
            let triangle = scaled_triangle(&stored, placed.scale);
            match InteriorIntersection::of(self.ray, &placed.pose(), &triangle) {
                Some(None) => {}
                Some(Some(_)) if !ORDERED => self.is_blocked = true,
                Some(Some(intersection)) if intersection.fraction() > self.limit => {}
                Some(Some(intersection)) if intersection.fraction() < self.limit => {
                    (self.limit, self.first) = (intersection.fraction(), First::Triangle(intersection, placed, child));
                }
                _ => self.test_triangle_in_full(placed, &{ triangle }, child),
            }
        }
        if self.is_blocked { Cast::Stop } else { Cast::Clip(self.limit) }
    }

    /// For a ray at an edge or at its end, and for a tie.
    #[cold]
    fn test_triangle_in_full(&mut self, placed: &'a PlainStatic, triangle: &Triangle, child: u32) {
        let part = &Candidate::of_plain_static(placed);
        let surface = part.shape.bare_surface().expect("only a surface is entered");
        let (placement, target) = (Placement::new(part.shape, part.pose), part.target(self.filter.mask));
        let mut search = SurfaceRay::new(self.ray, (target, surface), &placement, self.limit, self.stops_at_any);
        search.test(triangle, child);
        self.take(part, &search);
    }

    #[inline(never)]
    fn test_triangles_entering(&mut self, placed: &'a PlainStatic, step: Step) -> Cast {
        if self.searched.is_some_and(|searched| std::ptr::eq(searched, placed)) {
            return Cast::Continue;
        }
        let (part, limit, mut cursor) = (&Candidate::of_plain_static(placed), self.limit, self.surface);
        let stored = std::iter::from_fn(|| cursor.next_triangle(step));
        let triangles = &mut stored.map(|(triangle, child)| (scaled_triangle(&triangle, placed.scale), child));
        let hit = self.with_surroundings(|around| {
            ShapeCast::of_ray(*self.ray).entering_triangles(
                (part.target(self.filter.mask), part.pose),
                limit,
                around,
                triangles,
            )
        });
        let Some(hit) = hit else {
            self.searched = Some(placed);
            return self.test_in_full(part);
        };
        hit.map_or(Cast::Continue, |hit| self.offer(part, hit, true))
    }

    /// Takes in what a search of a part's surface has found.
    #[inline(always)]
    fn take(&mut self, part: &Candidate<'a>, search: &SurfaceRay<'_>) -> Cast {
        if self.stops_at_any {
            self.is_blocked |= search.is_blocked;
            return if self.is_blocked { Cast::Stop } else { Cast::Continue };
        }
        match search.hit() {
            Some(SurfaceHit { hit, is_near_edge }) => self.offer(part, hit, is_near_edge),
            None => Cast::Continue,
        }
    }

    #[inline(always)]
    pub(super) fn offer(&mut self, part: &Candidate<'a>, hit: CastHit, may_be_on_seam: bool) -> Cast {
        if self.stops_at_any {
            self.is_blocked = true;
            return Cast::Stop;
        }
        let hit = Hit::new(part, hit, self.ray.translation);
        if hit.fraction > self.limit || hit.fraction == self.limit && self.loses_tie(&hit) {
            return Cast::Continue;
        }
        (self.limit, self.first) = (hit.fraction, First::Hit(hit, may_be_on_seam.then_some(part.shape)));
        Cast::Clip(self.limit)
    }

    /// Whether a hit at the limit comes after the first.
    #[inline(always)]
    fn loses_tie(&self, hit: &Hit) -> bool {
        let first = match &self.first {
            First::None => return false,
            First::Triangle(_, placed, child) => (placed.id, 0, *child),
            First::Hit(first, _) => (first.id, first.part, first.child),
        };
        (hit.id, hit.part, hit.child) >= first
    }
}
