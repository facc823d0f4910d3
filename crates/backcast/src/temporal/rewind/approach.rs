//! Finding the parts of one body that a query may touch, nearest first, and posing them.

use super::{Candidate, Zone};
use crate::math::Pose;
use crate::simd::{Beam, LANES, Simd, f32x8, prelude::*, splat, u32x8};
use crate::temporal::Filter;
use crate::temporal::body::Layout;
use crate::temporal::moment::{Moment, Posture, attach};
use crate::temporal::track::{Trace, Track};

/// Parts are culled and ordered this many at a time.
const BATCH: usize = 2 * LANES;

/// A rank is the bits of the fraction at which a part's sphere is entered, with its place in the batch in these.
const PLACE_BITS: u32 = BATCH as u32 - 1;

/// The rank of a part that is not touched, or has had its turn.
const OUT: u32 = u32::MAX;

/// What a query lets through.
pub(in crate::temporal) struct Sieve<'s> {
    pub zone: &'s Zone,
    pub filter: &'s Filter<'s>,
    /// A fraction of the zone's translation, or for a search around a point a squared distance.
    pub limit: f32,
    pub is_around_point: bool,
    /// Whether disabled parts are offered too.
    pub offers_disabled: bool,
}

impl<'s> Sieve<'s> {
    #[inline(always)]
    pub fn new(zone: &'s Zone, filter: &'s Filter<'s>, limit: f32) -> Self {
        Self { zone, filter, limit, is_around_point: false, offers_disabled: false }
    }
}

/// A query's way through the parts of one body.
#[derive(Clone, Copy)]
pub(super) struct Approach<'a, P> {
    pub track: &'a Track,
    body: &'a Layout,
    posture: P,
    /// Not for one rigid part, which needs no slerp unless it gets an exact test.
    has_root: bool,
    root: Pose,
    /// The first part of the batch that is ranked.
    first: usize,
    ranks: [[u32; LANES]; 2],
    /// The least of `ranks`, or the rank of one rigid part.
    least: u32,
}

impl<'a> Approach<'a, Moment<'a>> {
    /// `None` if the body is absent or filtered out. `guess` is the trace's own.
    #[inline(always)]
    pub fn at(sieve: &Sieve<'_>, trace: Trace<'a>, guess: usize, time: f64) -> Option<Self> {
        if sieve.filter.rejects_despawned(trace.last_death > time) {
            return None;
        }
        Some(Self::new(trace.track, Moment::near(trace.history, time, guess)?, time))
    }

    /// Starts loading what [`Self::candidate`] will read for the next part.
    #[inline(always)]
    pub fn prefetch_next_part(&self) {
        self.posture.prefetch_rotation(self.next_number());
    }
}

impl<'a, P: Posture> Approach<'a, P> {
    /// It must be [started](Self::start), which is a step apart so that it can be moved into place first.
    #[inline(always)]
    pub fn new(track: &'a Track, posture: P, time: f64) -> Self {
        Self {
            track,
            body: track.body_at(time),
            posture,
            has_root: false,
            root: Pose::IDENTITY,
            first: 0,
            ranks: [[OUT; LANES]; 2],
            least: 0,
        }
    }

    /// Ranks the first batch.
    #[inline(always)]
    pub fn start<S: Simd>(&mut self, simd: S, sieve: &Sieve<'_>) {
        if self.track.ring.width() == 0 {
            // A bucket's box is mostly where a body was at other times. One sphere often shows that, before any slerp.
            if !sieve.is_around_point {
                let (center, radius) = (splat(simd, self.posture.position()), self.body.rigid_extent.radius);
                self.least = ranks(&sieve.zone.beam, center, f32x8::splat(simd, radius), u32x8::splat(simd, 0))[0];
            }
            if self.body.parts.len() == 1 || self.least == OUT {
                return;
            }
        }
        (self.has_root, self.root) = (true, self.posture.root());
        self.rank_batch(simd, sieve);
    }

    /// Orders bodies by their next part.
    #[inline(always)]
    pub fn rank(&self) -> u32 {
        self.least
    }

    #[inline(always)]
    fn next_number(&self) -> usize {
        self.first + (self.least & PLACE_BITS) as usize
    }

    #[inline(always)]
    fn root(&self) -> Pose {
        if self.has_root { self.root } else { self.posture.root() }
    }

    #[inline(always)]
    fn rank_batch<S: Simd>(&mut self, simd: S, sieve: &Sieve<'_>) {
        let around = if sieve.is_around_point { sieve.limit.sqrt() + sieve.zone.slack } else { 0.0 };
        let (beam, mut halves) = (sieve.zone.beam_within(&self.root, around), [u32x8::splat(simd, OUT); 2]);
        for (half, ranked) in halves.iter_mut().enumerate() {
            let Some(group) = self.body.groups.get(self.first / LANES + half) else { break };
            let (centers, radii) = match self.posture.local_rows(simd, self.first / LANES + half) {
                Some(rows) => (rows, &group.reaches),
                None => (group.center_rows(simd), &group.radii),
            };
            let places = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + (half * LANES) as u32;
            let places = places | u32x8::load_array_ref(simd, &group.unused);
            *ranked = ranks(&beam, centers, f32x8::load_array_ref(simd, radii), places);
        }
        self.set_ranks(halves);
    }

    #[inline(always)]
    fn set_ranks<S: Simd>(&mut self, [low, high]: [u32x8<S>; 2]) {
        (self.ranks, self.least) = ([low.to_array(), high.to_array()], low.min(high).reduce_min());
    }

    #[inline(always)]
    fn is_next_within(&self, limit: f32) -> bool {
        self.least & !PLACE_BITS <= limit.abs().to_bits()
    }

    /// Whether a part may be left within `limit`.
    #[inline(always)]
    pub fn has_more(&self, limit: f32) -> bool {
        self.is_next_within(limit) | (self.first + BATCH < self.body.parts.len() && self.has_root)
    }

    /// Takes a step, and gives a part's number if that finds one which the sieve lets through.
    #[inline(always)]
    pub fn next_part<S: Simd>(&mut self, simd: S, sieve: &Sieve<'_>) -> Option<usize> {
        if !self.is_next_within(sieve.limit) {
            self.first += BATCH;
            self.rank_batch(simd, sieve);
            return None;
        }
        let (number, out) = (self.next_number(), u32x8::splat(simd, OUT));
        let (low, high) = (u32x8::load_array_ref(simd, &self.ranks[0]), u32x8::load_array_ref(simd, &self.ranks[1]));
        self.set_ranks([low.simd_eq(self.least).select(out, low), high.simd_eq(self.least).select(out, high)]);
        let part = &self.body.parts[number];
        ((part.enabled || sieve.offers_disabled)
            && sieve.filter.accepts_part(self.track.id, number as u32, part.category))
        .then_some(number)
    }

    #[inline(always)]
    pub fn candidate(&self, number: usize, time: f64) -> Candidate<'a> {
        let part = &self.body.parts[number];
        Candidate {
            id: self.track.id,
            part: number as u32,
            shape: &part.shape,
            pose: part.on(attach(self.root(), self.posture.local(number))),
            category: part.category,
            despawned: self.track.last_death > time,
            enabled: part.enabled,
        }
    }
}

#[inline(always)]
fn ranks<S: Simd>(beam: &Beam, centers: [f32x8<S>; 3], radii: f32x8<S>, places: u32x8<S>) -> u32x8<S> {
    let (touched, entries) = beam.entries(centers, radii);
    touched.select((entries.abs().to_bits() & !PLACE_BITS) | places, u32x8::splat(radii.simd, OUT))
}
