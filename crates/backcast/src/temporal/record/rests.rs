//! Making the rest sample that goes before a sample which ends a long gap, and playing one back from a file.

use super::snapshot::{Snapshot, check_room};
use super::writer::Writer;
use crate::error::{Result, check_finite};
use crate::file::invalid;
use crate::simd::dispatch;
use crate::temporal::body::{RestRule, State, TrackedBody};
use crate::temporal::history::{Arrival, RootSample, SampleKind};
use crate::temporal::journal::Call;

/// The sample that a body would blend on from. Before a teleport or a new life, its poses hold anyway.
fn blend_start(body: &TrackedBody) -> Option<&RootSample> {
    body.history.newest().filter(|_| matches!(body.life.state(), State::Present | State::Reshaped))
}

impl Writer {
    pub fn set_rest_rule(&mut self, rule: RestRule) {
        self.world.rest_rule = rule;
        self.note(Call::SetRestRule(rule));
    }

    /// Appends a rest sample, if a body's sample at `next` ends a rest. That one must have passed its checks.
    #[inline(never)]
    pub(super) fn end_rest(&mut self, slot: u32, next: f64, rule: RestRule) -> Result<()> {
        let (retention, body) = (self.retention(), &mut self.world.bodies[slot]);
        let Some(&last) = blend_start(body) else { return Ok(()) };
        let Some(time) = rule.rest_end(last.time, next) else { return Ok(()) };
        check_room(body, &self.world.clock, next, 2)?;
        self.log.prepare_rest(slot, body);
        let sample = RootSample::new(time, last.pose, Arrival::Blend, SampleKind::Plain);
        body.history.push_with_newest_locals(sample, retention);
        body.history.mark_rest();
        Ok(())
    }

    /// Records a rest sample that a file holds. Unlike any other sample, it may lie before a change of body.
    pub fn replay_rest(&mut self, snapshot: &Snapshot<'_>, time: f64) -> Result<()> {
        let (slot, time, retention) = (self.movable_slot(snapshot.id)?, check_finite("time", time)?, self.retention());
        let body = &mut self.world.bodies[slot];
        if !blend_start(body).is_some_and(|last| last.time < time && !last.is_rest) {
            return Err(invalid("it holds a rest that follows no sample"));
        }
        dispatch!(simd => {
            snapshot.validate_poses(simd, body)?;
            self.log.prepare_rest(slot, body);
            let sample = RootSample::new(time, snapshot.root, Arrival::Blend, snapshot.kind);
            body.history.push(simd, sample, snapshot.locals, retention, |_, _| {});
            Result::<()>::Ok(())
        })?;
        body.history.mark_rest();
        body.life.note_rest(time);
        self.latest_calls.note(slot, time);
        self.note_rests();
        self.commit(time);
        Ok(())
    }

    /// Tells the recorders of the rest samples in the log.
    pub(super) fn note_rests(&mut self) {
        for rest in self.log.irregulars().iter().filter(|sample| sample.is_rest) {
            self.world.journals.note_rest(&self.world.bodies[rest.slot]);
        }
    }
}
