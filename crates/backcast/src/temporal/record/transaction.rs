//! Recording samples. A frame of them is recorded whole or not at all.
//!
//! Each sample is checked and appended to its history at once, so that a body is visited only once. The broad phase
//! hears of them when the whole frame has passed.

use super::append::{Appender, Timing};
use super::snapshot::Snapshot;
use super::undo_log::Irregular;
use super::writer::Writer;
use crate::error::{Error, Result, check_finite};
use crate::math::dmax;
use crate::simd::{LANES, Simd, dispatch, prefetch};
use crate::temporal::body::{RestRule, State};
use crate::temporal::broad_phase::Step;
use crate::temporal::journal::Call;

/// While one body's sample is appended, the history of the body this many slots on starts to load, and the body
/// twice as far on.
const PREFETCH_SLOTS: usize = 12;

impl Writer {
    /// Records a frame. `refuse` hears of each sample that cannot be recorded, and refuses the frame if it fails.
    pub fn record_frame<'a>(
        &mut self,
        snapshots: impl Iterator<Item = Snapshot<'a>>,
        time: f64,
        rest_rule: RestRule,
        mut refuse: impl FnMut(u64, Error) -> Result<()>,
    ) -> Result<()> {
        let timing = self.timing(time, rest_rule)?;
        self.frames += 1;
        let Transaction(writer) = &mut Transaction(self);
        dispatch!(simd => {
            // Bodies mostly come in the order of their slots, so a guess saves the hash table.
            let mut guess = 0;
            for snapshot in snapshots {
                if let Err(error) = writer.add_to_frame(simd, &snapshot, &mut guess, timing) {
                    refuse(snapshot.id, error)?;
                }
            }
            Ok(())
        })
        .map(|()| {
            if writer.world.journals.are_open() {
                writer.note_frame(time);
            }
            writer.commit(time);
        })
    }

    /// Tells the recorders of a frame that has passed. Reading it back keeps this out of the loop that records.
    #[inline(never)]
    fn note_frame(&mut self, time: f64) {
        if self.log.is_empty() && self.world.clock.after_sample(time).is_ahead_of(&self.world.clock) {
            self.note(Call::Advance(time));
        }
        self.note_rests();
        let (steps, irregulars) =
            (self.log.steps.iter(), self.log.irregulars().iter().filter(|sample| !sample.is_rest));
        let slots = steps.map(|step| step.slot).chain(irregulars.map(|sample| sample.slot));
        self.world.journals.note_newest_samples(&self.world.bodies, slots, time);
    }

    #[inline(always)]
    fn add_to_frame<S: Simd>(
        &mut self,
        simd: S,
        snapshot: &Snapshot<'_>,
        guess: &mut u32,
        timing: Timing,
    ) -> Result<()> {
        let slot = self.slot_to_record(snapshot.id, *guess)?;
        *guess = slot + 1;
        self.world.bodies[slot].life.join_frame(snapshot.id, self.frames)?;
        if let Some(step) = self.validate_and_append(simd, slot, snapshot, timing)? {
            self.log.steps.push(step);
        }
        Ok(())
    }

    #[inline(never)]
    fn note_sample(&mut self, slot: u32, time: f64) {
        self.note_rests();
        self.world.journals.note_newest_samples(&self.world.bodies, [slot].into_iter(), time);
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
        let body = &self.world.bodies[slot];
        let (mut poses, blocks) = (std::mem::take(&mut self.held_poses), body.history.newest_locals());
        poses.extend((0..body.part_count()).map_while(|part| Some(blocks.get(part / LANES)?.pose(part % LANES))));
        let snapshot = if poses.is_empty() { Snapshot::new(id, root) } else { Snapshot::with_parts(id, root, &poses) };
        let outcome = self.record_one(&snapshot, time);
        poses.clear();
        self.held_poses = poses;
        if was_marked {
            self.mark_teleport(id)?;
        }
        outcome
    }

    /// Records one sample. Nothing can refuse it once it is appended, so a step skips the log.
    pub fn record_one(&mut self, snapshot: &Snapshot<'_>, time: f64) -> Result<()> {
        let timing = self.timing(time, self.world.rest_rule)?;
        let slot = self.slot_to_record(snapshot.id, self.next_slot)?;
        self.next_slot = slot + 1;
        dispatch!(simd => {
            let step = self.validate_and_append(simd, slot, snapshot, timing)?;
            if self.world.journals.are_open() {
                self.note_sample(slot, time);
            }
            match step {
                Some(step) => {
                    let moved = self.move_clock(self.world.clock.after_sample(time));
                    self.world.broad_phase.take_step(simd, &step);
                    self.grow_window_proxy(slot);
                    self.finish_call(moved);
                }
                None => self.commit(time),
            }
            Ok(())
        })
    }

    #[inline]
    fn timing(&self, time: f64, rest_rule: RestRule) -> Result<Timing> {
        debug_assert!(self.log.is_empty(), "the last call was committed or undone");
        let bucket_start = self.world.broad_phase.newest_start_after(&self.world.clock, check_finite("time", time)?);
        let earliest_step =
            dmax(dmax(bucket_start, self.world.clock.oldest().next_up()), rest_rule.earliest_blend(time));
        Ok(Timing { time, earliest_step, retention: self.retention(), rest_rule })
    }

    /// Returns the sample as a step if it is one. Any other is in the log.
    #[inline(always)]
    fn validate_and_append<S: Simd>(
        &mut self,
        simd: S,
        slot: u32,
        snapshot: &Snapshot<'_>,
        timing: Timing,
    ) -> Result<Option<Step>> {
        if let Some(later) = self.world.bodies.all().get(slot as usize + PREFETCH_SLOTS) {
            prefetch::<2, _>(std::ptr::from_ref(later).wrapping_add(PREFETCH_SLOTS));
            later.history.prefetch_for_push(snapshot.kind);
        }
        let body = &self.world.bodies[slot];
        let follows_on = timing.follows_on(&body.life);
        snapshot.validate(simd, body, &self.world.clock, timing.time, follows_on)?;
        if !follows_on {
            self.end_rest(slot, timing.time, timing.rest_rule)?;
        }
        self.latest_calls.note(slot, timing.time);
        let (body, broad_phase, log) = (&mut self.world.bodies[slot], &mut self.world.broad_phase, &mut self.log);
        Ok(Appender { slot, body, broad_phase, log }.append(simd, snapshot, follows_on, timing))
    }

    /// Passes the log on to the broad phase.
    pub(super) fn commit(&mut self, time: f64) {
        let moved = self.move_clock(self.world.clock.after_sample(time));
        let world = &mut self.world;
        for &Irregular { slot, since, is_teleport, .. } in self.log.irregulars() {
            world.broad_phase.cover(slot, &world.bodies[slot], since.max(world.clock.oldest()));
            if is_teleport {
                world.broad_phase.displace(slot);
            }
        }
        world.broad_phase.take_steps(&self.log.steps);
        if world.window_tree.get().is_some() {
            self.update_window_tree_from_log();
        }
        self.log.clear();
        self.finish_call(moved);
    }

    fn update_window_tree_from_log(&mut self) {
        let log = std::mem::take(&mut self.log);
        log.steps.iter().for_each(|step| self.grow_window_proxy(step.slot));
        log.irregulars().iter().for_each(|sample| self.update_window_proxy(self.world.bodies[sample.slot].id));
        self.log = log;
    }
}

/// Undoes what was not committed, so that neither an error nor an iterator that panics leaves half a frame.
struct Transaction<'w>(&'w mut Writer);

impl Drop for Transaction<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.0.log.is_empty() {
            let retention = self.0.retention();
            self.0.log.undo(&mut self.0.world.bodies, retention);
        }
    }
}
