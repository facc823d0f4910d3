//! Checking a sample, and recording it if it is a *step*.
//!
//! Nearly all samples are: they blend on from one within the newest bucket, so their bounds need nothing from the
//! history.

use super::snapshot::Snapshot;
use super::writer::Writer;
use crate::error::{Result, check_finite};
use crate::math::dmax;
use crate::shape::Extent;
use crate::simd::Simd;
use crate::temporal::body::{Life, RestRule, State, TrackedBody};
use crate::temporal::broad_phase::{Envelope, Movers};
use crate::temporal::history::{MAX_SAMPLES, Retention, SampleKind};
use crate::temporal::world::World;
use rustc_hash::FxHashMap;

/// While one body's sample is appended, the history of the body this many slots on starts to load.
const PREFETCH_SLOTS: usize = 12;

/// What is the same for every sample of a frame.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub time: f64,
    /// A step starts no earlier than this: within the newest bucket, and too late for its body to be asleep or to
    /// have rested.
    earliest_step: f64,
    /// As it is before the frame, so that nothing is lost if the frame is refused.
    pub retention: Retention,
    pub rest_rule: RestRule,
    /// Whether the time lies beyond the newest bucket.
    pub needs_bucket: bool,
}

impl Timing {
    /// Whether a body's sample blends on from its last one, within the newest bucket.
    #[inline(always)]
    fn follows_on(&self, life: &Life) -> bool {
        life.state() == State::Present && self.earliest_step <= life.latest() && life.latest() < self.time
    }
}

impl Writer {
    #[inline]
    pub(super) fn timing(&self, time: f64, rest_rule: RestRule) -> Result<Timing> {
        let bucket_start = self.world.broad_phase.newest_start_after(&self.world.clock, check_finite("time", time)?);
        let earliest_step =
            dmax(dmax(bucket_start, self.world.clock.oldest().next_up()), rest_rule.earliest_blend(time));
        let needs_bucket = bucket_start > self.world.broad_phase.newest_start();
        Ok(Timing { time, earliest_step, retention: self.retention(), rest_rule, needs_bucket })
    }

    /// Takes back the steps of a refused frame, which no query has seen.
    #[cold]
    pub(super) fn take_back_steps(&mut self) {
        for slot in self.stepped.drain(..).flatten() {
            let body = &mut self.world.bodies[slot];
            body.history.pop();
            body.life.note_sample(body.history.newest().expect("a step starts from a sample").time);
            self.world.broad_phase.take_back_step(slot, body, self.world.clock.now());
        }
    }
}

/// The fields that steps change, borrowed separately so that a loop keeps them in registers.
pub(super) struct Stepper<'w> {
    pub bodies: &'w mut [TrackedBody],
    slots: &'w FxHashMap<u64, u32>,
    should_prefetch: bool,
    movers: Movers<'w>,
}

impl<'w> Stepper<'w> {
    #[inline(always)]
    pub fn new(World { bodies, broad_phase, .. }: &'w mut World) -> Self {
        let (should_prefetch, (bodies, slots)) = (bodies.should_prefetch(), bodies.split_mut());
        Self { bodies, slots, should_prefetch, movers: broad_phase.movers() }
    }

    #[inline(always)]
    fn prefetch_after(&self, slot: u32, kind: SampleKind) {
        if self.should_prefetch
            && let Some(later) = self.bodies.get(slot as usize + PREFETCH_SLOTS)
        {
            later.history.prefetch_for_push(kind);
        }
    }

    /// Finds a body that is not in the slot which was guessed. If the frame has only left a few out, it prefetches for
    /// them, as the bodies after them may well be in it.
    #[inline(always)]
    pub fn skip_to(&self, snapshot: &Snapshot<'_>, guess: u32) -> Option<u32> {
        let slot = *self.slots.get(&snapshot.id)?;
        if slot.wrapping_sub(guess) < PREFETCH_SLOTS as u32 {
            (guess..slot).for_each(|skipped| self.prefetch_after(skipped, snapshot.kind));
        }
        Some(slot)
    }

    /// Appends a sample and bounds it, if it is a valid step. For any other it changes no answer, and returns false.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, simd: S, slot: u32, snapshot: &Snapshot<'_>, timing: &Timing) -> bool {
        self.prefetch_after(slot, snapshot.kind);
        let body = &mut self.bodies[slot as usize];
        if !(timing.follows_on(&body.life) && body.history.len() < MAX_SAMPLES && snapshot.has_valid_root(simd)) {
            return false;
        }
        let (layout, is_jointed) = (&*body.timeline.current().0, body.history.is_jointed());
        let mut extent = match snapshot.kind {
            SampleKind::Jointed if is_jointed && snapshot.locals.len() == layout.parts.len() => {
                let (extent, true) = layout.around_bones(simd, snapshot.locals) else { return false };
                extent
            }
            SampleKind::Plain if !is_jointed => layout.rigid_extent,
            SampleKind::RootOnly => layout.rigid_extent,
            _ => return false,
        };
        if is_jointed & ((snapshot.kind == SampleKind::RootOnly) | body.history.is_in_run()) {
            let envelope = self.movers.envelope(slot);
            let Some(wider) = bound_by_envelope(simd, envelope, (body, snapshot.kind), extent, timing.time) else {
                return false;
            };
            extent = wider;
        }
        let rate = body.history.set_interval(timing.time - body.life.latest());
        body.life.note_sample(timing.time);
        body.history.push_step((timing.time, snapshot.root()), snapshot.kind, snapshot.locals, &timing.retention);
        // Last, so that the copy runs while the extent is still being worked out.
        self.movers.step(simd, slot, &extent, &snapshot.root(), rate);
        true
    }
}

/// The extent for a sample that lies in a run of root-only samples, or ends one. `None` if the envelope does not hold it.
#[inline(always)]
fn bound_by_envelope<S: Simd>(
    simd: S,
    envelope: &mut Envelope,
    (body, kind): (&TrackedBody, SampleKind),
    own: Extent,
    time: f64,
) -> Option<Extent> {
    match kind {
        SampleKind::RootOnly => Some(envelope.for_next_root(simd, body)),
        _ => envelope.end_run(simd, &own, time),
    }
}
