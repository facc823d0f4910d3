//! The oldest end of a history: dropping what the window has passed, and sizing the rings.
//!
//! The last sample before the window stays, and so does its anchor. The samples between those two go.

use super::ring::{Arrival, Retention};
use super::streams::{History, RootSample};

impl History {
    #[inline(always)]
    pub(super) fn make_room_for_root(&mut self, retention: Retention) {
        if !self.roots.is_full() {
            return;
        }
        match self.roots.oldest_two_of_full() {
            Some([first, second]) if (second.time <= retention.oldest) & !second.is_root_only() => {
                self.drop_oldest(first.has_stamp);
            }
            _ => {
                if !self.drop_after_anchor(retention.oldest) {
                    self.grow_roots(retention);
                }
            }
        }
    }

    #[cold]
    fn grow_roots(&mut self, retention: Retention) {
        self.roots.resize(retention.grown(self.roots.capacity(), size_of::<RootSample>()));
    }

    #[cold]
    pub(super) fn make_room_for_locals(&mut self, retention: Retention) {
        while self.locals.stamps().is_full() {
            if !self.drop_expired(retention.oldest) {
                self.locals.grow(self.width(), retention);
            }
        }
    }

    /// Drops a sample that no time from `oldest` on needs. Returns true if there was one.
    fn drop_expired(&mut self, oldest: f64) -> bool {
        let is_expired = self.len() > 1 && self.roots[1].time <= oldest && !self.roots[1].is_root_only();
        if is_expired {
            self.drop_oldest(self.roots[0].has_stamp);
        }
        is_expired || self.drop_after_anchor(oldest)
    }

    #[inline]
    fn drop_oldest(&mut self, has_stamp: bool) {
        self.roots.drop_oldest();
        if has_stamp {
            self.locals.drop_oldest();
        }
    }

    /// [`Self::drop_expired`], where the oldest sample stays as an anchor. It moves into the place of the second.
    #[inline]
    fn drop_after_anchor(&mut self, oldest: f64) -> bool {
        let is_expired = self.len() > 2 && self.roots[2].time <= oldest;
        if is_expired {
            debug_assert!(self.roots[1].is_root_only());
            // The local poses still must not blend across a teleport that is dropped.
            if self.roots[1].arrival == Arrival::Jump && self.roots[2].arrival == Arrival::Blend {
                self.roots[2].arrival = Arrival::Jump;
            }
            self.roots[1] = self.roots[0];
            self.roots.drop_oldest();
        }
        is_expired
    }

    /// Gives back the memory of a burst of samples, or of local poses, that has left the window.
    pub fn trim(&mut self, retention: Retention) {
        let has_ended_locals = self.locals.stamps().len() > 0 && !self.is_jointed();
        if self.roots.capacity() > retention.expected || has_ended_locals {
            self.shrink(retention.oldest, retention.expected);
        }
    }

    /// Drops every expired sample, and shrinks each stream that then fills under half its room, to no less than `floor`.
    pub fn shrink(&mut self, oldest: f64, floor: usize) {
        while self.drop_expired(oldest) {}
        let smaller =
            |len: usize, capacity: usize| Some((len + len / 4).max(floor)).filter(|&needed| 2 * needed < capacity);
        if let Some(capacity) = smaller(self.len(), self.roots.capacity()) {
            self.roots.resize(capacity);
        }
        if let Some(capacity) = smaller(self.locals.stamps().len(), self.locals.stamps().capacity()) {
            self.locals.resize(capacity, self.width());
        }
    }
}
