//! One ray's exact tests, and its first hit so far. Lone rays and batches share them.

use super::search::{Scope, Search, Visitor};
use super::{Candidate, Hit, Mover, Rewind, Zone};
use crate::math::Ray;
use crate::narrow::{self, CastHit, Placement, SurfaceHit, SurfaceRay};
use crate::shape::{Kind, Shape};
use crate::simd::dispatch;
use crate::surface::Surface;
use crate::temporal::lone_statics::SoleSurface;
use crate::temporal::{Filter, Tracker};
use crate::tree::Cast;

/// A smaller surface mostly stays in the cache, and gains too little from a batch to be put off for one.
const FEWEST_TRIANGLES_TO_BATCH: u32 = 1 << 15;

/// Finds a ray's first hit, or whether it has any. The ray must be finite.
#[derive(Clone, Copy)]
pub(super) struct RayCaster<'a> {
    pub ray: &'a Ray,
    stops_at_any: bool,
    /// Whether it stops at any hit, and has found one.
    pub is_blocked: bool,
    pub first: Option<Hit>,
    /// The shape of `first`, if the hit may lie on a seam with another part.
    seam_shape: Option<&'a Shape>,
    pub batching: Batching<'a>,
}

/// How far a ray of a batch has come with leaving a large surface to a walk that all the rays take together.
///
/// Only the first part that a ray meets is put off. It is the likeliest to be hit, and so to spare the ray the others.
#[derive(Clone, Copy)]
pub(super) enum Batching<'a> {
    /// It tests every part at once.
    Off,
    /// It has met no part yet.
    Open,
    PutOff {
        part: Candidate<'a>,
        /// Whether it has met a second part, and broken off its search there.
        has_more: bool,
    },
    /// It has had its walk through this body's part.
    Done(u64, u32),
}

impl<'a> RayCaster<'a> {
    #[inline(always)]
    pub fn new(ray: &'a Ray, stops_at_any: bool) -> Self {
        Self { ray, stops_at_any, is_blocked: false, first: None, seam_shape: None, batching: Batching::Off }
    }

    /// The fraction beyond which nothing matters.
    #[inline(always)]
    pub fn limit(&self) -> f32 {
        self.first.as_ref().map_or(1.0, |hit| hit.fraction)
    }

    /// Tests every part.
    #[inline(always)]
    pub fn cast(&mut self, rewind: &Rewind<'a>, filter: &Filter<'_>) {
        let mut scope = Scope::Everything;
        if let Some(level) = rewind.tracker.lone_statics.sole() {
            if level.is_accepted_by(filter) {
                self.test_sole_surface(level);
            }
            if self.is_blocked || !rewind.tracker.has_moving_bodies() {
                return;
            }
            scope = Scope::Moving;
        }
        self.search(rewind, filter, scope);
    }

    #[inline(always)]
    pub fn test_sole_surface(&mut self, level: &'a SoleSurface) {
        let mut search = self.surface_ray((&level.shape, &level.surface), &level.placement);
        search.search();
        self.take(&level.candidate(), &search);
    }

    /// This ray's search of a surface, which has not yet been made.
    #[inline(always)]
    pub fn surface_ray<'s>(&self, surface: (&'s Shape, &'s Surface), placement: &'s Placement) -> SurfaceRay<'s>
    where
        'a: 's,
    {
        SurfaceRay::new(self.ray, surface, placement, self.limit(), self.stops_at_any)
    }

    /// Tests the parts in `scope`. The one query that a server makes thousands of times a tick gets its own copy of the
    /// search.
    #[inline(never)]
    pub fn search(&mut self, rewind: &Rewind<'a>, filter: &Filter<'_>, scope: Scope) {
        let (limit, Some(zone)) = (self.limit(), &Zone::of_point(self.ray.origin, self.ray.translation)) else {
            return;
        };
        dispatch!(simd => {
            let mut search = Search::new(rewind, zone, filter, self);
            (search.sieve.limit, search.scope) = (limit, scope);
            search.cast(simd);
        });
    }

    /// Corrects the first hit's normal, once every part has been tested.
    #[inline(always)]
    pub fn heed_seams(&mut self, rewind: &Rewind<'a>, filter: &Filter<'_>) {
        if let (Some(shape), Some(hit)) = (self.seam_shape, &mut self.first) {
            hit.normal = rewind.normal_at_seam(hit, shape, Mover::Ray(*self.ray), filter);
        }
    }

    #[inline(always)]
    pub fn test(&mut self, part: &Candidate<'a>) -> Cast {
        let has_edges = !matches!(part.shape.kind, Kind::Sphere { .. } | Kind::Capsule { .. });
        match narrow::cast_ray_at_hitbox(*self.ray, part.shape, part.pose) {
            Some(hit) => hit.map_or(Cast::Continue, |hit| self.offer(part, hit, has_edges)),
            None => self.test_other_shape(part),
        }
    }

    #[inline(never)]
    fn test_other_shape(&mut self, part: &Candidate<'a>) -> Cast {
        let Some(surface) = part.shape.bare_surface() else {
            return narrow::cast_ray(*self.ray, part.shape, part.pose)
                .map_or(Cast::Continue, |hit| self.offer(part, hit, true));
        };
        let placement = Placement::new(part.shape, part.pose);
        let mut search = self.surface_ray((part.shape, surface), &placement);
        search.search();
        self.take(part, &search)
    }

    /// Takes in what a search of a part's surface has found.
    #[inline(always)]
    pub fn take(&mut self, part: &Candidate<'a>, search: &SurfaceRay<'_>) -> Cast {
        if self.stops_at_any {
            self.is_blocked = search.is_blocked;
            return if self.is_blocked { Cast::Stop } else { Cast::Continue };
        }
        search.hit().map_or(Cast::Continue, |SurfaceHit { hit, is_near_edge }| self.offer(part, hit, is_near_edge))
    }

    #[inline(always)]
    fn offer(&mut self, part: &Candidate<'a>, hit: CastHit, may_be_on_seam: bool) -> Cast {
        if self.stops_at_any {
            self.is_blocked = true;
            return Cast::Stop;
        }
        let cast = super::cast::keep_first(&mut self.first, Some(Hit::new(part, hit, self.ray.translation)));
        if cast != Cast::Continue {
            self.seam_shape = may_be_on_seam.then_some(part.shape);
        }
        cast
    }

    /// What to answer instead of testing the part now, if anything.
    #[inline(always)]
    fn put_off(&mut self, part: &Candidate<'a>) -> Option<Cast> {
        match &mut self.batching {
            Batching::Off => None,
            Batching::Open => {
                let is_large = is_worth_a_batch(part.shape);
                self.batching =
                    if is_large { Batching::PutOff { part: *part, has_more: false } } else { Batching::Off };
                is_large.then_some(Cast::Continue)
            }
            Batching::PutOff { has_more, .. } => {
                *has_more = true;
                Some(Cast::Stop)
            }
            Batching::Done(id, number) => ((*id, *number) == (part.id, part.part)).then_some(Cast::Continue),
        }
    }
}

#[inline(always)]
pub(super) fn is_worth_a_batch(shape: &Shape) -> bool {
    shape.bare_surface().is_some_and(|surface| surface.child_count() >= FEWEST_TRIANGLES_TO_BATCH)
}

impl SoleSurface {
    #[inline(always)]
    pub fn is_accepted_by(&self, filter: &Filter<'_>) -> bool {
        !filter.excludes(self.id) && filter.accepts_part(self.id, 0, self.category)
    }

    #[inline(always)]
    pub fn candidate(&self) -> Candidate<'_> {
        let &Self { id, category, ref shape, ref placement, .. } = self;
        Candidate { id, part: 0, shape, pose: placement.pose, category, despawned: false, enabled: true }
    }
}

impl Tracker {
    /// Whether a ray cannot hit anything, as there is only the level and it passes that by.
    #[inline(always)]
    pub(super) fn is_passed_by(&self, ray: &Ray) -> bool {
        !(self.has_moving_bodies() || Zone::may_reach(ray, &self.lone_statics.bounds))
    }
}

impl<'a> Visitor<'a> for RayCaster<'a> {
    #[inline(always)]
    fn visit(&mut self, part: &Candidate<'a>) -> Cast {
        match self.put_off(part) {
            Some(cast) => cast,
            None => self.test(part),
        }
    }
}
