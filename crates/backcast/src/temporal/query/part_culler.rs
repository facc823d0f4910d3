//! Finding the parts of one body that a query may touch, nearest first, and posing them.

use super::candidate::Candidate;
use super::filter::Filter;
use super::pass::Pass;
use crate::math::Pose;
use crate::shape::QueryVolume;
use crate::simd::{Beam, LANES, Simd, dispatch, f32x8, mask32x8, prelude::*, splat, u32x8};
use crate::temporal::body::{Layout, TrackedBody};
use crate::temporal::history::{Poses, attach};
use crate::tree::Cast;
use crate::tree::bvh::SearchRegion;
use std::ops::ControlFlow;

/// Parts are culled and ordered this many at a time.
const GROUP: usize = 2 * LANES;

/// A part's *rank* is its sort key: the bits of the fraction at which its sphere is entered, with its index in the
/// group in these low bits.
const PLACE_BITS: u32 = GROUP as u32 - 1;

/// The rank of a part that is not touched, or has been offered.
const OUT: u32 = u32::MAX;

/// What a part must pass to be offered to a query.
#[derive(Clone, Copy)]
pub(crate) struct Criteria<'s> {
    pub volume: &'s QueryVolume,
    pub filter: &'s Filter<'s>,
    /// A fraction of the volume's translation, or for a search around a point a squared distance.
    pub limit: f32,
    pub is_around_point: bool,
    pub offers_disabled: bool,
    pub skips_statics: bool,
}

impl<'s> Criteria<'s> {
    #[inline]
    pub fn new(volume: &'s QueryVolume, filter: &'s Filter<'s>, limit: f32) -> Self {
        Self { volume, filter, limit, is_around_point: false, offers_disabled: false, skips_statics: false }
    }

    #[inline]
    pub fn region(&self) -> SearchRegion<'s> {
        let QueryVolume { aabb, translation, .. } = self.volume;
        if self.is_around_point { SearchRegion::Around(aabb.min) } else { SearchRegion::Along(aabb, *translation) }
    }
}

/// Offers `visit` the parts of a body that meet the criteria, whose limit it then lowers as it is told.
#[inline(never)]
pub(super) fn offer_parts<'a>(
    criteria: &mut Criteria<'_>,
    body: &'a TrackedBody,
    pass: Pass<'_>,
    visit: &mut dyn FnMut(&Candidate<'a>) -> Cast,
) -> ControlFlow<()> {
    let (guess, place) = (body.guess(pass.time), &mut None);
    body.history.prefetch_samples(guess);
    dispatch!(simd => {
        let Some(culler) = PartCuller::start(simd, place, criteria, (body, guess), pass) else { return ControlFlow::Continue(()) };
        while culler.has_more(criteria.limit) {
            if let Some(number) = culler.next_part(simd, criteria, pass) {
                visit(&culler.candidate(number, pass.time)).apply(&mut criteria.limit)?;
            }
        }
        ControlFlow::Continue(())
    })
}

/// The state of a query's iteration over the parts of one body.
struct PartCuller<'a> {
    body: &'a TrackedBody,
    layout: &'a Layout,
    poses: Poses<'a>,
    /// False for one rigid part, which needs no slerp unless it gets an exact test.
    has_root: bool,
    root: Pose,
    /// The first part of the group that is ranked.
    first: usize,
    ranks: [[u32; LANES]; 2],
    /// The least of `ranks`, or the rank of one rigid part.
    least: u32,
}

impl<'a> PartCuller<'a> {
    /// Makes one in `place`, and ranks the first group of parts. `None` if the body is absent, or has despawned and the
    /// filter refuses that. `guess` is the body's own.
    #[inline(always)]
    fn start<'p, S: Simd>(
        simd: S,
        place: &'p mut Option<Self>,
        criteria: &Criteria<'_>,
        (body, guess): (&'a TrackedBody, usize),
        pass: Pass<'_>,
    ) -> Option<&'p mut Self> {
        if criteria.filter.rejects_despawned(body.life.has_died_since(pass.time)) {
            return None;
        }
        let (poses, layout, ranks) = (pass.poses(body, guess)?, body.timeline.at(pass.time), [[OUT; LANES]; 2]);
        let culler = place.insert(Self {
            body,
            layout,
            poses,
            has_root: false,
            root: Pose::IDENTITY,
            first: 0,
            ranks,
            least: 0,
        });
        culler.rank_first_group(simd, criteria);
        Some(culler)
    }

    #[inline(always)]
    fn rank_first_group<S: Simd>(&mut self, simd: S, criteria: &Criteria<'_>) {
        if self.poses.is_rigid() {
            // A bucket's AABB is mostly where a body was at other times. One sphere often shows that, before any slerp.
            if !criteria.is_around_point {
                let (center, radius) = (splat(simd, self.poses.position()), self.layout.rigid_extent.radius());
                self.least = ranks(&criteria.volume.beam, center, f32x8::splat(simd, radius), u32x8::splat(simd, 0))[0];
            }
            if self.layout.parts.len() == 1 || self.least == OUT {
                return;
            }
        }
        (self.has_root, self.root) = (true, self.poses.root());
        self.rank_group(simd, criteria);
    }

    #[inline]
    fn next_number(&self) -> usize {
        self.first + (self.least & PLACE_BITS) as usize
    }

    #[inline(always)]
    fn root(&self) -> Pose {
        if self.has_root { self.root } else { self.poses.root() }
    }

    #[inline(always)]
    fn rank_group<S: Simd>(&mut self, simd: S, criteria: &Criteria<'_>) {
        let around = if criteria.is_around_point { criteria.limit.sqrt() + criteria.volume.slack } else { 0.0 };
        let (beam, mut halves) = (criteria.volume.beam.within(&self.root, around), [u32x8::splat(simd, OUT); 2]);
        for (half, ranked) in halves.iter_mut().enumerate() {
            let Some(spheres) = self.layout.spheres.get(self.first / LANES + half) else { break };
            let (centers, radii) = spheres.around_parts(simd, self.poses.local_rows(simd, self.first / LANES + half));
            let places = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + (half * LANES) as u32;
            let places = mask32x8::from_bitmask(simd, spheres.used.into()).select(places, u32x8::splat(simd, OUT));
            *ranked = ranks(&beam, centers, radii, places);
        }
        self.set_ranks(halves);
    }

    #[inline(always)]
    fn set_ranks<S: Simd>(&mut self, [low, high]: [u32x8<S>; 2]) {
        (self.ranks, self.least) = ([low.to_array(), high.to_array()], low.min(high).reduce_min());
    }

    #[inline]
    fn is_next_within(&self, limit: f32) -> bool {
        self.least & !PLACE_BITS <= limit.abs().to_bits()
    }

    /// Whether a part may be left within `limit`.
    #[inline]
    fn has_more(&self, limit: f32) -> bool {
        self.is_next_within(limit) | (self.first + GROUP < self.layout.parts.len() && self.has_root)
    }

    /// Moves on to the next part, or ranks the next group. Returns the part's number if it meets the criteria.
    #[inline(always)]
    fn next_part<S: Simd>(&mut self, simd: S, criteria: &Criteria<'_>, pass: Pass<'_>) -> Option<usize> {
        if !self.is_next_within(criteria.limit) {
            self.first += GROUP;
            self.rank_group(simd, criteria);
            return None;
        }
        let (number, out) = (self.next_number(), u32x8::splat(simd, OUT));
        let (low, high) = (u32x8::load_array_ref(simd, &self.ranks[0]), u32x8::load_array_ref(simd, &self.ranks[1]));
        self.set_ranks([low.simd_eq(self.least).select(out, low), high.simd_eq(self.least).select(out, high)]);
        let part = &self.layout.parts[number];
        ((part.enabled || criteria.offers_disabled)
            && pass.sees(self.body, number)
            && criteria.filter.accepts_part(self.body.id, number as u32, part.categories()))
        .then_some(number)
    }

    #[inline(always)]
    fn candidate(&self, number: usize, time: f64) -> Candidate<'a> {
        let pose = self.layout.parts[number].on(attach(self.root(), self.poses.local(number)));
        Candidate::of_part((self.body, self.layout), number, pose, time)
    }
}

#[inline(always)]
fn ranks<S: Simd>(beam: &Beam, centers: [f32x8<S>; 3], radii: f32x8<S>, places: u32x8<S>) -> u32x8<S> {
    let (touched, entries) = beam.entries(centers, radii);
    touched.select((entries.abs().to_bits() & !PLACE_BITS) | places, u32x8::splat(radii.simd, OUT))
}
