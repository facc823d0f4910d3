//! One ray's exact tests, and its first hit so far. Lone rays and batches share them.

use super::candidate::Candidate;
use super::filter::Filter;
use super::hit::{Hit, keep_first};
use super::part_culler::Criteria;
use super::projectile::Projectile;
use super::rewind::Rewind;
use super::seams::Accepted;
use super::search::{Search, Visitor};
use super::volume::QueryVolume;
use crate::math::Ray;
use crate::narrow::{self, CastHit, Placement, ShapeCast, SurfaceHit, SurfaceRay};
use crate::shape::Shape;
use crate::simd::{CastProbe, dispatch};
use crate::surface::Surface;
use crate::temporal::statics::SoleSurface;
use crate::temporal::world::World;
use crate::tree::Cast;

/// A walk through a smaller surface is short, and gains too little from a batch to be put off for one.
const FEWEST_TRIANGLES_TO_BATCH: u32 = 1 << 12;

/// Runs one part of a search for a caster, unless it is blocked. Rays are the one query that a server makes thousands of
/// times a tick, so each part gets a copy of its own, with the exact test inside it.
macro_rules! search {
    ($caster:ident, |$search:ident, $simd:pat_param, $probe:ident| $walk:expr) => {
        dispatch!(simd => if let (false, Some(volume)) = ($caster.is_blocked, &$caster.volume()) {
            let (world, time, criteria) = ($caster.world, $caster.time, Criteria::new(volume, $caster.filter, $caster.limit()));
            let ($simd, $probe) = (simd, &CastProbe::new(simd, volume.aabb, volume.translation));
            let mut $search = Search::at(world, time, criteria, $caster);
            $walk
        })
    };
}

/// Finds a ray's first hit at one time, or whether it has any.
#[derive(Clone, Copy)]
pub(crate) struct RayCaster<'a> {
    world: &'a World,
    pub time: f64,
    ray: &'a Ray,
    pub filter: &'a Filter<'a>,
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
pub(crate) enum Batching<'a> {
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
    /// Whether a caster serves this query. Any other takes the way of a shape.
    #[inline]
    pub fn can_cast(ray: &Ray, filter: &Filter<'_>) -> bool {
        ray.is_finite() & !filter.entering_only
    }

    #[inline]
    pub fn new(world: &'a World, time: f64, ray: &'a Ray, filter: &'a Filter<'a>, stops_at_any: bool) -> Self {
        debug_assert!(Self::can_cast(ray, filter) && world.clock.is_in_window(time));
        let batching = Batching::Off;
        Self { world, time, ray, filter, stops_at_any, is_blocked: false, first: None, seam_shape: None, batching }
    }

    #[inline(always)]
    pub fn volume(&self) -> Option<QueryVolume> {
        QueryVolume::of_point(self.ray.origin, self.ray.translation)
    }

    /// The fraction beyond which nothing matters.
    #[inline(always)]
    pub fn limit(&self) -> f32 {
        self.first.as_ref().map_or(1.0, |hit| hit.fraction)
    }

    /// Tests every part. The level comes first: most lines end at a wall, and the bodies beyond it then need no test.
    #[inline(always)]
    pub fn cast(&mut self) {
        let World { statics, broad_phase, .. } = self.world;
        match statics.sole_surface() {
            Some(level) if self.accepts(level) => self.test_sole_surface(level),
            None if statics.len() > 0 => self.search_statics(),
            _ => {}
        }
        if broad_phase.sleeping().len() > 0 {
            self.search_sleeping_bodies();
        }
        if !broad_phase.owners().is_empty() {
            self.search_awake_bodies();
        }
    }

    #[inline(never)]
    pub fn search_statics(&mut self) {
        search!(self, |search, simd, probe| search.statics(simd, probe));
    }

    #[inline(never)]
    pub fn search_sleeping_bodies(&mut self) {
        search!(self, |search, _, probe| search.sleeping_bodies(probe));
    }

    #[inline(never)]
    pub fn search_awake_bodies(&mut self) {
        let mut is_done = true;
        search!(self, |search, simd, probe| is_done = search.few_awake_bodies(simd, probe));
        if !is_done {
            self.walk_awake_bodies();
        }
    }

    #[inline(never)]
    pub fn walk_awake_bodies(&mut self) {
        search!(self, |search, simd, probe| search.awake_bodies(simd, probe));
    }

    #[inline]
    pub fn accepts(&self, level: &SoleSurface) -> bool {
        !self.filter.excludes(level.id) && self.filter.accepts_part(level.id, 0, level.category)
    }

    #[inline(always)]
    pub fn test_sole_surface(&mut self, level: &'a SoleSurface) {
        let mut search = self.surface_ray((&level.shape, &level.surface), &level.placement);
        search.search();
        self.take(&sole_candidate(level), &search);
    }

    /// This ray's search of a surface, which has not yet been made.
    #[inline(always)]
    pub fn surface_ray<'s>(&self, surface: (&'s Shape, &'s Surface), placement: &'s Placement) -> SurfaceRay<'s>
    where
        'a: 's,
    {
        SurfaceRay::new(self.ray, surface, placement, self.limit(), self.stops_at_any)
    }

    /// Corrects the first hit's normal, once every part has been tested.
    #[inline(always)]
    pub fn heed_seams(&mut self) {
        if let (Some(shape), Some(hit)) = (self.seam_shape, &mut self.first) {
            let around = Accepted { rewind: &Rewind::new(self.world, self.time), filter: self.filter };
            hit.normal = Projectile::Ray(*self.ray).normal_at_seam(hit, shape, &around);
        }
    }

    #[inline(always)]
    pub fn test(&mut self, part: &Candidate<'a>) -> Cast {
        match narrow::cast_ray_at_hitbox(*self.ray, part.shape, part.pose) {
            Some(Some(hit)) => self.offer(part, hit, narrow::is_near_hitbox_edge(&hit, part.shape, part.pose)),
            Some(None) if !narrow::grazes_hitbox(*self.ray, part.shape, part.pose) => Cast::Continue,
            _ => self.test_other_shape(part),
        }
    }

    #[inline(never)]
    fn test_other_shape(&mut self, part: &Candidate<'a>) -> Cast {
        let Some(surface) = part.shape.bare_surface() else {
            let around = Accepted { rewind: &Rewind::new(self.world, self.time), filter: self.filter };
            return ShapeCast::of_ray(*self.ray)
                .at_among(part.shape, part.pose, 1.0, Some(&around))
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
        let cast = keep_first(&mut self.first, Some(Hit::new(part, hit, self.ray.translation)));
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

#[inline]
pub(super) fn sole_candidate(level: &SoleSurface) -> Candidate<'_> {
    Candidate::of_plain_static(level.id, &level.shape, level.placement.pose, level.category)
}

/// Whether a ray cannot hit anything, as there is only the level and it passes that by.
#[inline]
pub(super) fn misses_everything(world: &World, ray: &Ray) -> bool {
    world.broad_phase.is_empty() && !QueryVolume::may_reach(ray, world.statics.bounds())
}

impl<'a> Visitor<'a> for RayCaster<'a> {
    const READS_CATEGORY: bool = false;

    #[inline(always)]
    fn visit(&mut self, part: &Candidate<'a>) -> Cast {
        match self.put_off(part) {
            Some(cast) => cast,
            None => self.test(part),
        }
    }
}
