//! Making the rest sample that goes before a sample which ends a long gap, and playing one back from a file.

use super::snapshot::Snapshot;
use super::step::Timing;
use super::writer::Writer;
use crate::error::{Result, check_finite};
use crate::file::invalid;
use crate::temporal::body::{RestRule, State, TrackedBody};
use crate::temporal::history::{RootSample, Transition};
use crate::temporal::journal::Call;

/// The sample that a body would blend on from. Before a teleport or a new life, its poses hold anyway.
fn blend_start(body: &TrackedBody) -> Option<&RootSample> {
    body.history.newest().filter(|_| matches!(body.life.state(), State::Present | State::Reshaped))
}

impl Timing {
    /// Until when a body has rested, if its sample ends a rest.
    pub fn rest_end(&self, body: &TrackedBody) -> Option<f64> {
        self.rest_rule.rest_end(blend_start(body)?.time, self.time)
    }
}

impl Writer {
    pub fn set_rest_rule(&mut self, rule: RestRule) {
        self.world.rest_rule = rule;
        self.note(Call::SetRestRule(rule));
    }

    /// Appends a rest sample, if a body's sample ends a rest. Returns the earliest time whose bounds that changes.
    pub(super) fn end_rest(&mut self, slot: u32, timing: &Timing) -> Option<f64> {
        let body = &mut self.world.bodies[slot];
        let (time, since) = (timing.rest_end(body)?, body.history.anchor_time());
        body.history.push_rest(time, timing.retention);
        self.world.journals.note_rest(body);
        Some(since)
    }

    /// Records a rest sample that a file holds. Unlike any other sample, it may lie before a change of body.
    pub fn replay_rest(&mut self, snapshot: &Snapshot<'_>, time: f64) -> Result<()> {
        let (slot, time, retention) = (self.movable_slot(snapshot.id)?, check_finite("time", time)?, self.retention());
        let body = &self.world.bodies[slot];
        if !blend_start(body).is_some_and(|last| last.time < time && !last.is_rest) {
            return Err(invalid("it holds a rest that follows no sample"));
        }
        snapshot.validate_poses(body)?;
        self.latest_calls.note(slot, time);
        self.change_at(self.world.clock.after_sample(time), |writer| {
            let (body, oldest) = (&mut writer.world.bodies[slot], writer.world.clock.oldest());
            let (since, sample) =
                (body.history.anchor_time(), RootSample::new(time, snapshot.root(), Transition::Blend, snapshot.kind));
            body.history.push(sample.as_rest(), snapshot.locals, retention);
            body.life.note_rest(time);
            writer.world.journals.note_rest(body);
            writer.world.broad_phase.cover(slot, body, since.max(oldest));
            writer.update_window_proxy(snapshot.id);
        });
        Ok(())
    }
}
