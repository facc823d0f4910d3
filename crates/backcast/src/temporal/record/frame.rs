//! Recording samples. A frame of them is recorded whole or not at all.
//!
//! One pass checks each sample. It records a [step](super::step) at once, while its body and its poses are in the
//! cache, and sets an [irregular](super::irregular) one aside. Only a frame that has passed reaches the clock and the
//! hierarchies.

use super::snapshot::{Irregular, Snapshot};
use super::step::{Stepper, Timing};
use super::writer::Writer;
use crate::error::{Error, Result, check_finite};
use crate::memory::recycled;
use crate::simd::dispatch;
use crate::temporal::body::{RestRule, State};
use crate::temporal::journal::Call;
use crate::temporal::world::World;
use std::ops::Range;

impl Writer {
    /// Records a frame. `refuse` hears of each sample that cannot be recorded, and refuses the frame if it fails.
    pub fn record_frame<'a>(
        &mut self,
        mut snapshots: impl Iterator<Item = Snapshot<'a>>,
        time: f64,
        rest_rule: RestRule,
        mut refuse: impl FnMut(u64, Error) -> Result<()>,
    ) -> Result<()> {
        let timing = &self.timing(time, rest_rule)?;
        self.frames += 1;
        let mut irregulars: Vec<Irregular<'a>> = std::mem::take(&mut self.irregulars);
        let Transaction { has_opened_bucket, writer } =
            &mut Transaction { has_opened_bucket: self.open_bucket_for_steps(timing), writer: self };
        let (mut guess, mut outcome) = (0, Ok(()));
        while outcome.is_ok()
            && let Some(snapshot) = writer.append_steps(&mut snapshots, &mut guess, timing)
        {
            outcome = writer
                .set_aside(snapshot, &mut guess, timing, &mut irregulars)
                .or_else(|error| refuse(snapshot.id, error));
        }
        if outcome.is_ok() {
            writer.commit(&irregulars, timing, std::mem::take(has_opened_bucket));
        }
        writer.irregulars = recycled(irregulars);
        writer.fit_frame(writer.world.broad_phase.owners().len());
        outcome
    }

    /// Appends samples while each is a step, and gives the first that is not. A body in the slot after the last one's
    /// needs no hash table.
    #[inline]
    fn append_steps<'a>(
        &mut self,
        snapshots: &mut impl Iterator<Item = Snapshot<'a>>,
        guess: &mut u32,
        timing: &Timing,
    ) -> Option<Snapshot<'a>> {
        let (frame, mut stepper, stepped) = (self.frames, Stepper::new(&mut self.world), &mut self.stepped);
        dispatch!(simd => {
            let (mut slot, mut end) = (*guess, start_run(stepped, *guess));
            loop {
                let snapshot = snapshots.next()?;
                if stepper.bodies.get(slot as usize).is_none_or(|body| body.id != snapshot.id) {
                    let Some(found) = stepper.skip_to(&snapshot, slot) else { return Some(snapshot) };
                    (slot, end) = (found, start_run(stepped, found));
                }
                if stepper.bodies[slot as usize].life.is_in_frame(frame) || !stepper.append(simd, slot, &snapshot, timing) {
                    *guess = slot;
                    return Some(snapshot);
                }
                stepper.bodies[slot as usize].life.join_frame(frame);
                slot += 1;
                *end = slot;
            }
        })
    }

    /// Checks a sample that is no step, and sets it aside.
    #[inline(never)]
    fn set_aside<'a>(
        &mut self,
        snapshot: Snapshot<'a>,
        guess: &mut u32,
        timing: &Timing,
        irregulars: &mut Vec<Irregular<'a>>,
    ) -> Result<()> {
        let slot = self.slot_to_record(snapshot.id, *guess)?;
        let life = &mut self.world.bodies[slot].life;
        if life.is_in_frame(self.frames) {
            return Err(Error::DuplicateId(snapshot.id));
        }
        life.join_frame(self.frames);
        *guess = slot + 1;
        self.check_irregular(&(slot, snapshot), timing)?;
        let history = &self.world.bodies[slot].history;
        history.prefetch_samples(history.len().saturating_sub(1));
        irregulars.push((slot, snapshot));
        Ok(())
    }

    #[inline(never)]
    fn append_one_step(&mut self, slot: u32, snapshot: &Snapshot<'_>, timing: &Timing) -> bool {
        dispatch!(simd => Stepper::new(&mut self.world).append(simd, slot, snapshot, timing))
    }

    /// Records a body's newest poses again.
    pub fn hold(&mut self, id: u64, time: f64) -> Result<()> {
        let slot = self.movable_slot(id)?;
        let body = &self.world.bodies[slot];
        body.life.check_order(id, check_finite("time", time)?)?;
        let Some(root) = body.history.newest().filter(|_| body.life.is_alive()).map(|newest| newest.pose) else {
            return self.advance(time);
        };
        let was_marked = body.life.state() == State::Teleporting && self.unmark_teleport(id)?;
        let mut poses = std::mem::take(&mut self.held_poses);
        poses.extend_from_slice(self.world.bodies[slot].history.newest_locals());
        let snapshot = if poses.is_empty() { Snapshot::new(id, root) } else { Snapshot::with_parts(id, root, &poses) };
        let outcome = self.record_one(&snapshot, time);
        poses.clear();
        self.held_poses = poses;
        if was_marked {
            self.mark_teleport(id)?;
        }
        outcome
    }

    /// Records one sample.
    pub fn record_one(&mut self, snapshot: &Snapshot<'_>, time: f64) -> Result<()> {
        let timing = &self.timing(time, self.world.rest_rule)?;
        let slot = self.slot_to_record(snapshot.id, self.next_slot)?;
        self.next_slot = slot + 1;
        if timing.needs_bucket || !self.append_one_step(slot, snapshot, timing) {
            return self.record_one_as_frame(slot, snapshot, timing);
        }
        self.latest_calls.note(slot, time);
        if self.world.journals.are_open() {
            self.note_sample(slot, time);
        }
        let moved = self.move_clock(self.world.clock.after_sample(time));
        self.world.broad_phase.publish_one(slot);
        self.grow_window_proxy(slot);
        self.finish_call(moved);
        Ok(())
    }

    /// For a sample that is irregular or needs a new bucket. Opening one takes time for every awake body, so the sample
    /// is checked first.
    #[inline(never)]
    fn record_one_as_frame(&mut self, slot: u32, snapshot: &Snapshot<'_>, timing: &Timing) -> Result<()> {
        let sample = [(slot, *snapshot)];
        self.check_irregular(&sample[0], timing)?;
        let has_opened_bucket = self.open_bucket_for_steps(timing);
        let is_step = has_opened_bucket && self.append_one_step(slot, snapshot, timing);
        self.stepped.extend(is_step.then_some(slot..slot + 1));
        self.commit(if is_step { &[] } else { &sample }, timing, has_opened_bucket);
        Ok(())
    }

    /// Returns true if a bucket was due. There are no steps before the clock has started.
    #[inline]
    fn open_bucket_for_steps(&mut self, timing: &Timing) -> bool {
        let World { clock, broad_phase, .. } = &mut self.world;
        timing.needs_bucket && clock.has_started() && broad_phase.open_bucket_for(clock, timing.time)
    }

    #[inline(never)]
    fn note_sample(&mut self, slot: u32, time: f64) {
        self.world.journals.note_newest_samples(&self.world.bodies, [slot].into_iter(), time);
    }

    /// Moves the clock for a frame that has passed, writes the rest of it, and passes it on to the broad phase.
    fn commit(&mut self, irregulars: &[Irregular<'_>], timing: &Timing, has_opened_bucket: bool) {
        let later = self.world.clock.after_sample(timing.time);
        let count = self.stepped.iter().map(ExactSizeIterator::len).sum();
        if count == 0 && irregulars.is_empty() && later.is_ahead_of(&self.world.clock) {
            self.note(Call::Advance(timing.time));
        }
        let mut moved = self.move_clock(later);
        moved.opened |= has_opened_bucket;
        irregulars.iter().for_each(|sample| self.write_irregular(sample, timing));
        self.stepped.iter().for_each(|slots| self.latest_calls.note_all(slots.clone(), timing.time));
        self.world.broad_phase.publish(self.stepped.iter().cloned().flatten(), count);
        if self.world.journals.are_open() | self.world.window_tree.get().is_some() {
            self.notify_observers(irregulars, timing.time);
        }
        self.stepped.clear();
        self.finish_call(moved);
    }

    /// Notifies the recorders and the window tree of a frame. Reading it back keeps this out of the loop that records.
    #[inline(never)]
    fn notify_observers(&mut self, irregulars: &[Irregular<'_>], time: f64) {
        let stepped = std::mem::take(&mut self.stepped);
        let slots = stepped.iter().cloned().flatten().chain(irregulars.iter().map(|&(slot, _)| slot));
        self.world.journals.note_newest_samples(&self.world.bodies, slots, time);
        stepped.iter().cloned().flatten().for_each(|slot| self.grow_window_proxy(slot));
        irregulars.iter().for_each(|(_, snapshot)| self.update_window_proxy(snapshot.id));
        self.stepped = stepped;
    }
}

/// Lists an empty run of slots, and gives its end.
#[inline(always)]
fn start_run(runs: &mut Vec<Range<u32>>, slot: u32) -> &mut u32 {
    runs.pop_if(|run| run.start == run.end);
    runs.push(slot..slot);
    &mut runs.last_mut().expect("one has been pushed").end
}

/// Takes back what was not committed, so that neither an error nor an iterator that panics leaves half a frame.
struct Transaction<'w> {
    writer: &'w mut Writer,
    has_opened_bucket: bool,
}

impl Drop for Transaction<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.writer.stepped.is_empty() {
            self.writer.take_back_steps();
        }
        if self.has_opened_bucket {
            self.writer.world.broad_phase.take_back_bucket();
        }
    }
}
