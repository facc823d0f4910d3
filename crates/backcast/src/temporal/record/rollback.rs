//! Undoing the calls after a time.
//!
//! Nothing is logged for this. A body's history and timeline are cut short, and its life follows from what is left.
//! The window's start does not move back, so nothing that was freed is needed again.

use super::upkeep::BucketChanges;
use super::writer::Writer;
use crate::error::{Result, check_finite};
use crate::simd::{Simd, dispatch};
use crate::temporal::journal::Call;

impl Writer {
    pub fn roll_back(&mut self, time: f64) -> Result<()> {
        self.world.clock.check_in_window(time)?;
        self.note(Call::RollBack(time));
        self.world.clock.roll_back(time);
        self.world.broad_phase.roll_back(time);
        let mut latest_calls = std::mem::take(&mut self.latest_calls);
        dispatch!(simd => latest_calls.roll_back(time, #[inline(always)] |slot| self.roll_back_body(simd, slot, time)));
        self.latest_calls = latest_calls;
        while let Some(id) = self.world.statics.changed_after(time) {
            self.world.statics.roll_back(id, time);
            self.update_window_proxy(id);
        }
        self.finish_call(BucketChanges::default());
        Ok(())
    }

    /// Starts the clock with a window as rollbacks and early deaths can leave it. Nothing may be recorded yet.
    pub fn start_clock(&mut self, now: f64, oldest: f64) -> Result<()> {
        debug_assert!(self.world.len() == 0 && !self.world.clock.has_started());
        let mut clock = self.world.clock.after_event(check_finite("time", now)?);
        clock.check_in_window(oldest)?;
        clock.forget_before(oldest);
        self.change_at(clock, |_| {});
        Ok(())
    }

    #[inline(always)]
    fn roll_back_body<S: Simd>(&mut self, simd: S, slot: u32, time: f64) {
        let (body, broad_phase) = (&mut self.world.bodies[slot], &mut self.world.broad_phase);
        body.life.unmark_teleport(&body.history);
        if body.life.latest() <= time {
            return;
        }
        let was_reshaped = body.timeline.last_change() > time;
        body.roll_back(time);
        if body.history.len() == 0 {
            body.history.shrink(time, 0);
        }
        broad_phase.roll_back_body(simd, slot, body, time);
        if was_reshaped {
            broad_phase.set_categories(slot, body.timeline.categories());
        }
        let (id, death) = (body.id, body.life.expiry());
        // The entry for a death is spent if it fell due while the body was back.
        if let Some(death) = death {
            self.expire_at(death, id);
        }
        if self.world.window_tree.get().is_some() {
            self.update_window_proxy(id);
        }
    }
}
