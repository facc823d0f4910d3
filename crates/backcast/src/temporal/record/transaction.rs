//! Recording samples. A frame of them is recorded whole or not at all.
//!
//! Each sample is checked and appended to its history at once, so that a body is visited only once. The broad phase
//! hears of them when the whole frame has passed. Nearly all are [steps](Step), whose bounds need nothing from the
//! history. For any other, the broad phase reads the history back.

use super::snapshot::Snapshot;
use super::undo_log::{Irregular, UndoLog};
use super::writer::Writer;
use crate::error::{Result, check_finite};
use crate::simd::{Boxes, Simd, dispatch, prefetch};
use crate::temporal::body::{Extent, State, TrackedBody};
use crate::temporal::broad_phase::Step;
use crate::temporal::history::{Arrival, Retention, RootSample};

/// While one body's sample is appended, the history of the body this many slots on starts to load, and the body
/// twice as far on.
const PREFETCH_SLOTS: usize = 12;

/// What is the same for every sample of a frame.
#[derive(Clone, Copy)]
struct Timing {
    time: f64,
    /// A step starts no earlier than this.
    bucket_start: f64,
    /// As it is before the frame, so that nothing is lost if the frame is refused.
    retention: Retention,
}

impl Writer {
    /// Records a frame.
    pub fn record_frame<'a>(&mut self, snapshots: impl Iterator<Item = Snapshot<'a>>, time: f64) -> Result<()> {
        let timing = self.timing(time)?;
        self.frames += 1;
        let (frame, Transaction(writer)) = (self.frames, &mut Transaction(self));
        dispatch!(simd => {
            // Bodies mostly come in the order of their slots, so a guess saves the hash table.
            let mut guess = 0;
            for snapshot in snapshots {
                let slot = writer.slot_to_record(snapshot.id, guess)?;
                guess = slot + 1;
                writer.world.bodies[slot].life.join_frame(snapshot.id, frame)?;
                if let Some(step) = writer.validate_and_append(simd, slot, &snapshot, timing)? {
                    writer.log.steps.push(step);
                }
            }
            Ok(())
        })
        .map(|()| writer.commit(time))
    }

    /// Records one sample. Nothing can refuse it once it is appended, so a step skips the log.
    pub fn record_one(&mut self, snapshot: &Snapshot<'_>, time: f64) -> Result<()> {
        let (timing, slot) = (self.timing(time)?, self.slot_to_record(snapshot.id, self.next_slot)?);
        self.next_slot = slot + 1;
        dispatch!(simd => {
            match self.validate_and_append(simd, slot, snapshot, timing)? {
                Some(step) => {
                    let moved = self.move_clock(time);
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
    fn timing(&self, time: f64) -> Result<Timing> {
        debug_assert!(self.log.is_empty(), "the last call was committed or undone");
        let bucket_start = self.world.broad_phase.newest_start_after(&self.world.clock, check_finite("time", time)?);
        Ok(Timing { time, bucket_start, retention: self.retention() })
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
            later.history.prefetch_for_push();
        }
        let body = &mut self.world.bodies[slot];
        snapshot.validate(simd, body, &self.world.clock, timing.time)?;
        Ok(append(simd, slot, body, snapshot, timing, &mut self.log))
    }

    /// Passes the log on to the broad phase.
    fn commit(&mut self, time: f64) {
        let moved = self.move_clock(time);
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

/// Appends a valid sample. Returns it as a step if it is one, and otherwise logs it.
#[inline(always)]
fn append<S: Simd>(
    simd: S,
    slot: u32,
    body: &mut TrackedBody,
    &Snapshot { root, locals, .. }: &Snapshot<'_>,
    Timing { time, bucket_start, retention }: Timing,
    log: &mut UndoLog,
) -> Option<Step> {
    let latest = body.life.latest();
    let is_step = (body.life.state() == State::Present)
        & (bucket_start <= latest)
        & (latest < time)
        & (body.history.is_jointed() == locals.is_some());
    let arrival = if is_step {
        body.history.set_interval(time - latest);
        Arrival::Blend
    } else {
        log.prepare_irregular(slot, body, time)
    };
    body.life.note_sample(time);
    let (layout, mut boxes) = (&*body.timeline.current().0, Boxes::EMPTY);
    body.history.push(
        simd,
        RootSample::new(time, root, arrival),
        locals,
        retention,
        #[inline(always)]
        |block, positions| layout.spheres[block].grow_around_bones(&mut boxes, positions),
    );
    let extent = if locals.is_some() { Extent::around(simd, &boxes) } else { layout.rigid_extent };
    is_step.then_some(Step { extent, root, slot })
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
