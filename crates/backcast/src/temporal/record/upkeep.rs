//! Moving the clock, and freeing what the window leaves behind.
//!
//! A call that has passed its checks moves the clock, makes its change, and only then frees anything. So the change
//! finds every body as it was when it was checked.

use super::writer::Writer;
use crate::temporal::body::State;
use crate::temporal::clock::{Clock, Event};

/// Each new bucket checks one awake body in this many, and a few more, for whether it can shrink or sleep.
const BODIES_PER_CHECK: usize = 4;
const MIN_CHECKS: usize = 4;

/// What moving the clock did to the buckets.
#[derive(Clone, Copy, Default)]
#[must_use = "a call that moves the clock must be finished"]
pub(super) struct BucketChanges {
    pub opened: bool,
    expired: bool,
}

impl Writer {
    /// Makes a change, which can no longer fail, once the clock has moved on to `later`.
    pub(super) fn change_at(&mut self, later: Clock, change: impl FnOnce(&mut Self)) {
        let moved = self.move_clock(later);
        self.world.broad_phase.publish([].into_iter(), 0);
        change(self);
        self.finish_call(moved);
    }

    #[inline]
    pub(super) fn move_clock(&mut self, later: Clock) -> BucketChanges {
        let (clock, broad_phase) = (&mut self.world.clock, &mut self.world.broad_phase);
        if !later.is_ahead_of(clock) {
            return BucketChanges::default();
        }
        let opened = broad_phase.open_bucket_for(clock, later.now());
        *clock = later;
        self.world.statics.rebuild_if_degraded();
        BucketChanges { opened, expired: broad_phase.maintain_buckets(clock.oldest()) }
    }

    #[inline]
    pub(super) fn finish_call(&mut self, buckets: BucketChanges) {
        if self.expiries.has_due(self.world.clock.oldest()) {
            self.free_expired();
        }
        if buckets.opened {
            self.maintain_awake_bodies();
        }
        if buckets.expired {
            self.tighten_window_tree();
        }
    }

    /// Has [`Self::expire`] called for an id once the window has passed a time.
    pub(super) fn expire_at(&mut self, time: f64, id: u64) {
        self.expiries.add(Event { time, id }, |&Event { time, id }| {
            self.world.find(id).is_some_and(|body| [body.timeline.expiry(), body.life.expiry()].contains(&Some(time)))
        });
    }

    #[inline(never)]
    fn free_expired(&mut self) {
        while let Some(Event { time, id }) = self.expiries.pop_due(self.world.clock.oldest()) {
            self.world.last_expiry = self.world.last_expiry.max(time);
            self.expire(id);
        }
    }

    /// Frees whatever of a body the window has passed, which may be nothing.
    fn expire(&mut self, id: u64) {
        let (oldest, Some(body)) = (self.world.clock.oldest(), self.world.find(id)) else { return };
        let is_due = |expiry: Option<f64>| expiry.is_some_and(|time| time <= oldest);
        let (has_old_shapes, is_gone) = (is_due(body.timeline.expiry()), is_due(body.life.expiry()));
        let slot = self.world.bodies.slot_of(id);
        if has_old_shapes {
            match slot {
                Some(slot) => self.expire_shapes(slot),
                None => self.world.statics.expire(id, oldest),
            }
            if let Some(next) = self.world.find(id).and_then(|body| body.timeline.expiry()) {
                self.expire_at(next, id);
            }
        }
        match slot.filter(|_| is_gone) {
            Some(slot) if self.world.bodies[slot].life.state() == State::Retired => self.remove(slot),
            Some(slot) => {
                self.world.bodies[slot].history.shrink(oldest, 1);
                self.world.broad_phase.forget(slot);
            }
            None => {}
        }
        self.update_window_proxy(id);
    }

    fn expire_shapes(&mut self, slot: u32) {
        let (oldest, body, broad_phase) =
            (self.world.clock.oldest(), &mut self.world.bodies[slot], &mut self.world.broad_phase);
        if body.timeline.expire(oldest) {
            // A bucket can outlast the window by far when the clock leaps, so a body at rest does not wait for that.
            if body.life.is_alive() && body.life.latest() <= oldest {
                broad_phase.forget(slot);
                broad_phase.cover(slot, body, oldest);
            }
            broad_phase.set_categories(slot, body.timeline.categories());
        }
    }

    /// Forgets a body that can move.
    pub(super) fn remove(&mut self, slot: u32) {
        self.world.broad_phase.remove_slot(slot);
        self.world.bodies.remove(slot);
        self.latest_calls.remove_slot(slot);
        self.fit_frame(self.world.bodies.all().len());
    }

    /// Takes a share of the awake bodies in turn, so that no frame pays for them all.
    #[inline(never)]
    fn maintain_awake_bodies(&mut self) {
        let (awake, retention) = (self.world.broad_phase.owners().len(), self.retention());
        for _ in 0..awake.min(awake / BODIES_PER_CHECK + MIN_CHECKS) {
            let owners = self.world.broad_phase.owners();
            if self.next_for_upkeep >= owners.len() {
                self.next_for_upkeep = 0;
            }
            let owner = owners[self.next_for_upkeep];
            let body = &mut self.world.bodies[owner.slot];
            // The last awake body takes the key of one that falls asleep, and is then looked at next.
            if self.world.broad_phase.is_resting(body, retention.oldest) {
                self.world.broad_phase.put_to_sleep(owner.slot, body, retention.oldest);
                body.history.shrink(retention.oldest, 1);
                self.update_window_proxy(owner.id);
            } else {
                body.history.trim(retention);
                self.next_for_upkeep += 1;
            }
        }
        self.fit_frame(awake);
    }
}
