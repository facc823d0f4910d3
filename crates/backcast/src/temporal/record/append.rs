//! Putting a valid sample into its body's history.
//!
//! Nearly all samples are [steps](Step), whose bounds need nothing from the history. Any other goes into the log as
//! irregular, and the broad phase reads the history back for it.

use super::snapshot::Snapshot;
use super::undo_log::UndoLog;
use crate::simd::{Boxes, Simd};
use crate::temporal::body::{Extent, Life, RestRule, State, TrackedBody};
use crate::temporal::broad_phase::{BroadPhase, Step};
use crate::temporal::history::{Arrival, Retention, RootSample, SampleKind};

/// What is the same for every sample of a frame.
#[derive(Clone, Copy)]
pub(super) struct Timing {
    pub time: f64,
    /// A step starts no earlier than this: within the newest bucket, and too late for its body to be asleep or to
    /// have rested.
    pub earliest_step: f64,
    /// As it is before the frame, so that nothing is lost if the frame is refused.
    pub retention: Retention,
    pub rest_rule: RestRule,
}

impl Timing {
    /// Whether a body's sample blends on from its last one, within the newest bucket.
    #[inline(always)]
    pub fn follows_on(&self, life: &Life) -> bool {
        life.state() == State::Present && self.earliest_step <= life.latest() && life.latest() < self.time
    }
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
    pub fn append<S: Simd>(
        mut self,
        simd: S,
        snapshot: &Snapshot<'_>,
        follows_on: bool,
        timing: Timing,
    ) -> Option<Step> {
        let Timing { time, retention, .. } = timing;
        let extent = match snapshot.kind {
            SampleKind::RootOnly if follows_on => self.step_root_only(simd, snapshot, timing),
            SampleKind::RootOnly => {
                self.log.push_irregular_root_only(self.slot, self.body, snapshot.root, time, retention);
                return None;
            }
            _ => self.append_with_locals(simd, snapshot, follows_on, timing)?,
        };
        Some(Step { extent, root: snapshot.root, slot: self.slot })
    }

    #[inline(always)]
    fn step_root_only<S: Simd>(
        &mut self,
        simd: S,
        snapshot: &Snapshot<'_>,
        Timing { time, retention, .. }: Timing,
    ) -> Extent {
        let body = &mut *self.body;
        let extent = if body.history.is_jointed() {
            self.broad_phase.envelope(self.slot).for_next_root(simd, body)
        } else {
            body.timeline.current().0.rigid_extent
        };
        body.history.set_interval(time - body.life.latest());
        body.life.note_sample(time);
        body.history
            .push_root_only(RootSample::new(time, snapshot.root, Arrival::Blend, SampleKind::RootOnly), retention);
        extent
    }

    /// Appends a plain or a jointed sample, and returns its extent if it is a step.
    #[inline(always)]
    fn append_with_locals<S: Simd>(
        &mut self,
        simd: S,
        snapshot: &Snapshot<'_>,
        follows_on: bool,
        Timing { time, retention, .. }: Timing,
    ) -> Option<Extent> {
        let (body, is_jointed) = (&mut *self.body, snapshot.kind == SampleKind::Jointed);
        let (is_step, ends_run) = (follows_on & (body.history.is_jointed() == is_jointed), body.history.is_in_run());
        let arrival = if is_step {
            body.history.set_interval(time - body.life.latest());
            Arrival::Blend
        } else {
            self.log.prepare_irregular(self.slot, body, time, snapshot.kind)
        };
        body.life.note_sample(time);
        let (layout, mut boxes) = (&*body.timeline.current().0, Boxes::EMPTY);
        body.history.push(
            simd,
            RootSample::new(time, snapshot.root, arrival, snapshot.kind),
            snapshot.locals,
            retention,
            #[inline(always)]
            |block, positions| layout.spheres[block].grow_around_bones(&mut boxes, positions),
        );
        let extent = if is_jointed { Extent::around(simd, &boxes) } else { layout.rigid_extent };
        if !(is_step & is_jointed & ends_run) {
            return is_step.then_some(extent);
        }
        let envelope = self.broad_phase.envelope(self.slot).end_run(&extent, time);
        if envelope.is_none() {
            self.log.note_end_of_run(self.slot, body);
        }
        envelope
    }
}
