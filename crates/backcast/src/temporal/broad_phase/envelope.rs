//! Bounds for a body whose local poses come less often than its root.
//!
//! The poses that end a run of root-only samples change where the parts were during the whole run, and bounding the run
//! again would cost more than its samples did. So a run is bounded by an *envelope*: an AABB in the root's frame around
//! the body's recent local poses. Animations repeat, so the next poses nearly always lie in it, and so does every blend
//! towards them. Only if they do not is the run bounded again.

use crate::shape::Extent;
use crate::simd::Simd;
use crate::temporal::body::TrackedBody;

/// The spare room around poses that an envelope takes in, as a share of the body's longest side.
const SPARE_SHARE: f32 = 0.05;
/// An envelope starts afresh when it reaches this far beyond the poses, as a share of the same...
const MAX_SLACK_SHARE: f32 = 0.5;
/// ...and after this many runs, which lets go of an animation that has ended.
const MAX_RUNS: u32 = 128;

#[derive(Clone, Copy)]
pub(crate) struct Envelope {
    extent: Extent,
    /// Every run whose anchor is at this time or later was bounded by `extent`. Infinite if the newest run was not.
    since: f64,
    /// The time of a sample whose poses it is known to fit, so that the next run need not read them back.
    validated_at: f64,
    runs: u32,
}

impl Envelope {
    pub(super) const UNUSED: Self =
        Self { extent: Extent::EMPTY, since: f64::INFINITY, validated_at: f64::INFINITY, runs: 0 };

    /// The extent for a jointed body's next sample, if that is root-only.
    #[inline(always)]
    pub fn for_next_root<S: Simd>(&mut self, simd: S, body: &TrackedBody) -> Extent {
        if body.history.is_in_run() {
            return self.at_newest(simd, body);
        }
        if self.validated_at != body.life.latest() {
            self.fit(simd, &newest_extent(simd, body), body.life.latest());
        }
        self.runs += 1;
        self.extent
    }

    /// The extent that a body's newest sample is bounded by.
    #[inline(always)]
    pub(super) fn at_newest<S: Simd>(&self, simd: S, body: &TrackedBody) -> Extent {
        let is_in_use = body.history.is_in_run() & body.history.is_jointed() & self.since.is_finite();
        if is_in_use { self.extent } else { newest_extent(simd, body) }
    }

    /// The extent for the sample that ends a run, or `None` if the run's bounds may not hold a blend towards its poses.
    #[inline(always)]
    pub fn end_run<S: Simd>(&mut self, simd: S, poses: &Extent, time: f64) -> Option<Extent> {
        let holds = self.since.is_finite() & self.extent.contains(simd, poses);
        self.validated_at = if holds & !self.is_stale(simd, poses) { time } else { f64::INFINITY };
        holds.then_some(self.extent)
    }

    #[inline(always)]
    fn is_stale<S: Simd>(&self, simd: S, poses: &Extent) -> bool {
        (self.runs >= MAX_RUNS) | !poses.grown(simd, MAX_SLACK_SHARE).contains(simd, &self.extent)
    }

    /// Fits it to the poses of a run's anchor.
    #[inline(always)]
    fn fit<S: Simd>(&mut self, simd: S, poses: &Extent, anchor_time: f64) {
        if self.is_stale(simd, poses) {
            *self = Self::UNUSED;
        }
        if !self.extent.contains(simd, poses) {
            (self.extent, self.since) = (self.extent.union(&poses.grown(simd, SPARE_SHARE)), anchor_time);
        }
        self.since = self.since.min(anchor_time);
    }

    /// Notes that the body's bounds were made without it.
    pub(super) fn bypass(&mut self) {
        (self.since, self.validated_at) = (f64::INFINITY, f64::INFINITY);
    }

    /// Follows a rollback, which may return to a run that had another envelope.
    pub(super) fn roll_back(&mut self, time: f64) {
        self.validated_at = f64::INFINITY;
        if time < self.since {
            self.bypass();
        }
    }
}

#[inline(never)]
fn newest_extent<S: Simd>(simd: S, body: &TrackedBody) -> Extent {
    simd.vectorize(
        #[inline(always)]
        || body.timeline.current().0.extent(simd, body.history.newest_locals()),
    )
}
