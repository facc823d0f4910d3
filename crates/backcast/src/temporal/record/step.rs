//! Checking a sample, and appending it if it is a [step](BodyStep).
//!
//! Nearly all samples are: they blend on from one within the newest bucket, so their bounds need nothing from the
//! history.

use super::snapshot::Snapshot;
use super::writer::Writer;
use crate::error::{Result, check_finite};
use crate::math::dmax;
use crate::simd::{Simd, prefetch};
use crate::temporal::body::{Life, RestRule, State, TrackedBody};
use crate::temporal::broad_phase::{BodyStep, BroadPhase};
use crate::temporal::history::{MAX_SAMPLES, Retention, SampleKind};

/// While one body's sample is appended, the history of the body this many slots on starts to load, and the body
/// twice as far on.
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
        Ok(Timing { time, earliest_step, retention: self.retention(), rest_rule })
    }

    /// The fields that steps change, borrowed separately so that a loop keeps them in registers.
    #[inline(always)]
    pub(super) fn stepper(&mut self) -> Stepper<'_> {
        let should_prefetch = self.world.bodies.should_prefetch();
        let (bodies, broad_phase) = (self.world.bodies.all_mut(), &mut self.world.broad_phase);
        Stepper { bodies, should_prefetch, broad_phase, steps: &mut self.steps }
    }

    /// Takes the steps of a refused frame out of their histories. They have changed nothing else.
    #[cold]
    pub(super) fn take_back_steps(&mut self) {
        for BodyStep { slot, .. } in self.steps.drain(..) {
            let body = &mut self.world.bodies[slot];
            body.history.pop();
            body.life.note_sample(body.history.newest().expect("a step starts from a sample").time);
        }
    }
}

pub(super) struct Stepper<'w> {
    pub bodies: &'w mut [TrackedBody],
    should_prefetch: bool,
    broad_phase: &'w mut BroadPhase,
    steps: &'w mut Vec<BodyStep>,
}

impl Stepper<'_> {
    /// Appends a sample and lists it, if it is a valid step. For any other it changes no answer, and returns false.
    #[inline(always)]
    pub fn append<S: Simd>(&mut self, simd: S, slot: u32, snapshot: &Snapshot<'_>, timing: &Timing) -> bool {
        if self.should_prefetch
            && let Some(later) = self.bodies.get(slot as usize + PREFETCH_SLOTS)
        {
            prefetch::<2, _>(std::ptr::from_ref(later).wrapping_add(PREFETCH_SLOTS));
            later.history.prefetch_for_push(snapshot.kind);
        }
        let body = &mut self.bodies[slot as usize];
        if !(timing.follows_on(&body.life) && body.history.len() < MAX_SAMPLES && snapshot.has_valid_root(simd)) {
            return false;
        }
        let (layout, is_jointed) = (&*body.timeline.current().0, body.history.is_jointed());
        let extent = match snapshot.kind {
            SampleKind::Jointed if is_jointed && snapshot.locals.len() == layout.parts.len() => {
                let (extent, true) = layout.around_bones(simd, snapshot.locals) else { return false };
                extent
            }
            SampleKind::Plain if !is_jointed => layout.rigid_extent,
            SampleKind::RootOnly => layout.rigid_extent,
            _ => return false,
        };
        let index = self.steps.len();
        self.steps.push(BodyStep { extent, root: snapshot.root, slot });
        if is_jointed & ((snapshot.kind == SampleKind::RootOnly) | body.history.is_in_run())
            && !bound_by_envelope(simd, self.steps, (body, snapshot.kind), self.broad_phase, timing.time)
        {
            return false;
        }
        let rate = body.history.set_interval(timing.time - body.life.latest());
        self.steps[index].extent.set_rate(rate);
        body.life.note_sample(timing.time);
        body.history.push_step((timing.time, snapshot.root), snapshot.kind, snapshot.locals, &timing.retention);
        true
    }
}

/// Gives the last step the extent of its body's envelope, as it lies in a run of root-only samples or ends one. Takes
/// it back and returns false if the envelope does not hold it.
#[inline(never)]
fn bound_by_envelope<S: Simd>(
    simd: S,
    steps: &mut Vec<BodyStep>,
    (body, kind): (&TrackedBody, SampleKind),
    broad_phase: &mut BroadPhase,
    time: f64,
) -> bool {
    simd.vectorize(
        #[inline(always)]
        || {
            let Some(step) = steps.last_mut() else { return false };
            let envelope = broad_phase.envelope(step.slot);
            let extent = match kind {
                SampleKind::RootOnly => Some(envelope.for_next_root(simd, body)),
                _ => envelope.end_run(simd, &step.extent, time),
            };
            match extent {
                Some(extent) => step.extent = extent,
                None => _ = steps.pop(),
            }
            extent.is_some()
        },
    )
}
