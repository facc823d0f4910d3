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
use crate::narrow::{self, CastHit, HullRay, Placement, ShapeCast, SurfaceHit, SurfaceRay};
use crate::shape::Shape;
use crate::simd::Simd;
use crate::surface::{Cursor, RayProbe, Triangle};
use crate::temporal::body::TrackedBody;
use crate::temporal::statics::PlainStatic;
use crate::temporal::world::World;
use crate::traversal::Step;
use crate::tree::Cast;
use crate::tree::bvh::Bvh;

/// Finds a finite ray's first hit, or whether it has any.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct RayCaster<'a> {
    /// With the next few, this says where in the world its steps are.
    pub(super) surface: Cursor<'a>,
    /// False if it is a bare line that sees every part of a body, unless that body's id or death rules it out.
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
    pub(super) is_blocked: bool,

    /// The fraction of the first hit so far, or 1. Nothing beyond it matters.
    pub(super) limit: f32,
    first: Option<Hit>,
    /// The first hit's shape, if that hit may lie on a seam with another part.
    pub(super) seam_shape: Option<&'a Shape>,
    pub(super) certain: CertainHit<'a>,
    /// A length that it lies beyond, which is infinite if there is none.
    pub(super) certain_beyond: f32,
    /// The last surface that it has searched as a whole, and whose leaves it then skips.
    searched: Option<&'a PlainStatic>,
    pub(super) pending: Option<PendingParts<'a>>,
}

/// A face that a ray is certain to hit. Its exact test waits until the ray has ended, as a nearer hit may spare it.
#[derive(Clone, Copy)]
pub(super) enum CertainHit<'a> {
    None,
    Triangle(PlacedTriangle<'a>),
    /// A hull, and the index of one of its planes.
    Plane(&'a PlainStatic, u32),
}

#[derive(Clone, Copy)]
pub(super) struct PlacedTriangle<'a> {
    pub placed: &'a PlainStatic,
    /// In the body's frame.
    pub triangle: Triangle,
    pub child: u32,
}

impl<'a> RayCaster<'a> {
    #[inline(always)]
    pub(super) fn new(
        (world, pass): (&'a World, Pass<'a>),
        ray: &'a Ray,
        filter: &'a Filter<'a>,
        stops_at_any: bool,
    ) -> Self {
        let mut surface = Cursor::OUTSIDE;
        surface.end_if_certain(stops_at_any);
        Self {
            surface,
            is_selective: filter.has_mask() | filter.has_closure() | filter.entering_only | pass.has_layers(),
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
            first: None,
            seam_shape: None,
            certain: CertainHit::None,
            certain_beyond: f32::INFINITY,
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

    /// It must be [finished](Self::finish).
    #[inline(always)]
    pub fn first_hit(&self) -> Option<Hit> {
        self.first.as_ref().map(|hit| hit.along(self.ray.translation))
    }

    /// Corrects the first hit's normal for the parts around it, once every part has been tested.
    #[cold]
    pub(super) fn settle_seam(&mut self) {
        let (Some(hit), Some(shape)) = (self.first, self.seam_shape) else { return };
        let normal = self.with_surroundings(|around| Projectile::Ray(*self.ray).normal_at_seam(&hit, shape, around));
        self.first = Some(Hit { normal, ..hit });
    }

    /// The exact test of a part that the filter accepts.
    #[inline(always)]
    pub(super) fn test(&mut self, part: &Candidate<'a>) -> Cast {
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

    /// [`Self::test`] of a static body, which is likelier to be a hull than a hitbox.
    #[inline(never)]
    pub(super) fn test_static<S: Simd>(&mut self, simd: S, placed: &'a PlainStatic) -> Cast {
        let (part, ray) = (&Candidate::of_plain_static(placed), (*self.ray).into());
        simd.vectorize(
            #[inline(always)]
            || match HullRay::new(simd, ray, part.shape, &part.pose).filter(|_| !self.filter.entering_only) {
                Some(hull) if hull.is_hit && self.stops_at_any => self.stop(),
                Some(hull) => {
                    hull.hit().map_or(Cast::Continue, |found| self.offer(part, found.hit, found.is_near_edge))
                }
                None => self.test_out_of_line(part),
            },
        )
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

    /// For a step of [`kind::EXACT`](crate::traversal::kind::EXACT) of an ordered ray: notes a leaf's first hit, if that
    /// is certain and clearly before the last such one. Gives a length that it lies within.
    #[inline(always)]
    pub(super) fn note_certain_hit<S: Simd>(&mut self, simd: S, probe: &RayProbe, step: Step) -> Option<f32> {
        if self.filter.entering_only {
            return None;
        }
        let [near, far] = self.surface.keep_nearest(simd, probe).filter(|&[_, far]| far < self.certain_beyond)?;
        let (placed, (stored, child)) = (self.placed?, self.surface.next_triangle(step)?);
        self.certain = CertainHit::Triangle(PlacedTriangle { placed, triangle: placed.frame.as_scaled(stored), child });
        self.certain_beyond = near;
        Some(far)
    }

    /// The exact test of the triangles that are left of a placed surface's leaf.
    #[inline(never)]
    pub(super) fn test_triangles(&mut self, step: Step) -> Cast {
        let placed = self.placed.expect("a surface is entered before its links are followed");
        if self.filter.entering_only {
            return self.test_triangles_entering(placed, step);
        }
        self.is_blocked |= self.stops_at_any & self.surface.is_certain();
        while !self.is_blocked
            && let Some((stored, child)) = self.surface.next_triangle(step)
        {
            self.test_triangle(placed, &placed.frame.as_scaled(stored), child);
        }
        if self.is_blocked { Cast::Stop } else { Cast::Clip(self.limit) }
    }

    #[inline(never)]
    pub(super) fn test_triangle(&mut self, placed: &'a PlainStatic, triangle: &Triangle, child: u32) {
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
        let triangles = &mut stored.map(|(triangle, child)| (placed.frame.as_scaled(triangle), child));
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
            return self.stop();
        }
        let hit = Hit::without_distance(part, hit);
        if hit.fraction > self.limit || hit.fraction == self.limit && self.loses_tie(&hit) {
            return Cast::Continue;
        }
        (self.limit, self.first, self.seam_shape) = (hit.fraction, Some(hit), may_be_on_seam.then_some(part.shape));
        Cast::Clip(self.limit)
    }

    #[inline(always)]
    fn stop(&mut self) -> Cast {
        self.is_blocked = true;
        Cast::Stop
    }

    /// Whether a hit at the limit comes after the first.
    #[inline(always)]
    fn loses_tie(&self, hit: &Hit) -> bool {
        self.first.as_ref().is_some_and(|first| (hit.id, hit.part, hit.child) >= (first.id, first.part, first.child))
    }
}
