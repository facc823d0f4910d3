//! Samples that are not [steps](super::step). They are checked first, and written once nothing can refuse their frame.
//!
//! Such a sample starts a life, jumps, replaces another, follows a change of shape, gains or loses local poses, blends
//! from an earlier bucket, ends a run of root-only samples outside its envelope, or ends a rest. The broad phase reads
//! the history back for it.

use super::snapshot::{Irregular, Snapshot};
use super::step::Timing;
use super::writer::Writer;
use crate::error::{Error, Result};
use crate::temporal::body::{State, TrackedBody};
use crate::temporal::history::{MAX_SAMPLES, RootSample, SampleKind, Transition};

impl Writer {
    /// Refuses a sample that cannot be recorded.
    #[inline(never)]
    pub(super) fn check_irregular(&self, (slot, snapshot): &Irregular<'_>, timing: &Timing) -> Result<()> {
        let (body, time) = (&self.world.bodies[*slot], timing.time);
        body.life.check_movable(body.id)?;
        body.life.check_order(body.id, time)?;
        snapshot.validate_poses(body)?;
        let added = 1 + usize::from(timing.rest_end(body).is_some());
        if body.history.len() + added <= MAX_SAMPLES || body.would_replace(time) {
            return Ok(());
        }
        let expired = body.history.index_at(self.world.clock.after_sample(time).oldest()).unwrap_or(0);
        if body.history.len() - expired + added <= MAX_SAMPLES { Ok(()) } else { Err(Error::TooManySamples(body.id)) }
    }

    /// Writes a checked sample. The clock must already have moved to its time.
    #[inline(never)]
    pub(super) fn write_irregular(&mut self, &(slot, ref snapshot): &Irregular<'_>, timing: &Timing) {
        let rest_since = self.end_rest(slot, timing);
        self.latest_calls.note(slot, timing.time);
        let (body, broad_phase) = (&mut self.world.bodies[slot], &mut self.world.broad_phase);
        let is_teleport = body.life.state() == State::Teleporting;
        let since = append(body, snapshot, timing).min(rest_since.unwrap_or(f64::INFINITY));
        broad_phase.cover(slot, body, since.max(self.world.clock.oldest()));
        if is_teleport {
            broad_phase.displace(slot);
        }
    }
}

/// Returns the earliest time at which the sample changes where the body is.
fn append(body: &mut TrackedBody, snapshot: &Snapshot<'_>, &Timing { time, retention, .. }: &Timing) -> f64 {
    let replaced = body.history.newest().filter(|_| body.would_replace(time)).copied();
    // A root-only sample keeps the local poses of a sample that it replaces, and those of the last life if it starts
    // one.
    let keeps_locals = snapshot.kind == SampleKind::RootOnly
        && replaced.map_or(!body.life.is_alive(), |replaced| !replaced.is_root_only());
    let kept = keeps_locals.then(|| body.history.copy_newest_locals());
    if replaced.is_some() {
        body.history.pop();
    }
    let transition = match body.life.state() {
        State::Present | State::Reshaped => replaced.map_or(Transition::Blend, |replaced| replaced.transition),
        _ => Transition::Jump,
    };
    // A jump leaves the pose before it held, which the bounds allow for already.
    let (history, mut since) = (&mut body.history, time);
    if let Some(previous) = history.newest().filter(|_| transition == Transition::Blend).map(|previous| previous.time) {
        let kind = snapshot.kind;
        let moves_locals = kind == SampleKind::Jointed || kind == SampleKind::Plain && history.is_jointed();
        since = if moves_locals { history.anchor_time() } else { previous };
        history.set_interval(time - previous);
    }
    body.life.note_sample(time);
    let (kind, locals) = kept.as_deref().map_or((snapshot.kind, snapshot.locals), |kept| (SampleKind::of(kept), kept));
    history.push(RootSample::new(time, snapshot.root(), transition, kind), locals, retention);
    since
}
