//! Putting a valid sample into its body's history.
//!
//! Nearly all samples are [steps](Step), whose bounds need nothing from the history. Any other goes into the log as
//! irregular, and the broad phase reads the history back for it.

use super::snapshot::Snapshot;
use super::undo_log::UndoLog;
use crate::simd::{Boxes, Simd};
use crate::temporal::body::{Extent, State, TrackedBody};
use crate::temporal::broad_phase::{BroadPhase, Step};
use crate::temporal::history::{Arrival, Retention, RootSample, SampleKind};

/// What is the same for every sample of a frame.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub time: f64,
    /// A step starts no earlier than this: within the newest bucket, and too late for its body to be asleep.
    pub earliest_step: f64,
    /// As it is before the frame, so that nothing is lost if the frame is refused.
    pub retention: Retention,
}

/// A body, and what else one of its samples changes.
pub(super) struct Appender<'w> {
    pub slot: u32,
    pub body: &'w mut TrackedBody,
    pub broad_phase: &'w mut BroadPhase,
    pub log: &'w mut UndoLog,
}

impl Appender<'_> {
    /// Returns the sample as a step if it is one, and otherwise logs it.
    #[inline(always)]
    pub fn append<S: Simd>(mut self, simd: S, snapshot: &Snapshot<'_>, timing: Timing) -> Option<Step> {
        let (&Snapshot { root, kind, .. }, Timing { time, earliest_step, retention }) = (snapshot, timing);
        let life = &self.body.life;
        let follows_on = (life.state() == State::Present) & (earliest_step <= life.latest()) & (life.latest() < time);
        let sample = RootSample::new(time, root, Arrival::Blend, kind);
        let extent = match kind {
            SampleKind::RootOnly if follows_on => self.step_root_only(simd, sample, retention),
            SampleKind::RootOnly => {
                self.log.push_irregular_root_only(self.slot, self.body, sample, retention);
                return None;
            }
            _ => self.append_with_locals(simd, sample, snapshot, follows_on, retention)?,
        };
        Some(Step { extent, root, slot: self.slot })
    }

    #[inline(always)]
    fn step_root_only<S: Simd>(&mut self, simd: S, sample: RootSample, retention: Retention) -> Extent {
        let body = &mut *self.body;
        let extent = if body.history.is_jointed() {
            self.broad_phase.envelope(self.slot).for_next_root(simd, body)
        } else {
            body.timeline.current().0.rigid_extent
        };
        body.history.set_interval(sample.time - body.life.latest());
        body.life.note_sample(sample.time);
        body.history.push_root_only(sample, retention);
        extent
    }

    /// Appends a plain or a jointed sample, and returns its extent if it is a step.
    #[inline(always)]
    fn append_with_locals<S: Simd>(
        &mut self,
        simd: S,
        mut sample: RootSample,
        snapshot: &Snapshot<'_>,
        follows_on: bool,
        retention: Retention,
    ) -> Option<Extent> {
        let (body, is_jointed) = (&mut *self.body, sample.kind == SampleKind::Jointed);
        let (is_step, ends_run) = (follows_on & (body.history.is_jointed() == is_jointed), body.history.is_in_run());
        if is_step {
            body.history.set_interval(sample.time - body.life.latest());
        } else {
            sample.arrival = self.log.prepare_irregular(self.slot, body, sample.time, sample.kind);
        }
        body.life.note_sample(sample.time);
        let (layout, mut boxes) = (&*body.timeline.current().0, Boxes::EMPTY);
        body.history.push(
            simd,
            sample,
            snapshot.locals,
            retention,
            #[inline(always)]
            |block, positions| layout.spheres[block].grow_around_bones(&mut boxes, positions),
        );
        let extent = if is_jointed { Extent::around(simd, &boxes) } else { layout.rigid_extent };
        if !(is_step & is_jointed & ends_run) {
            return is_step.then_some(extent);
        }
        let envelope = self.broad_phase.envelope(self.slot).for_end_of_run(&extent);
        if envelope.is_none() {
            self.log.note_end_of_run(self.slot, body);
        }
        envelope
    }
}
