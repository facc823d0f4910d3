//! The oldest end of a history: dropping what the window has passed, and sizing the rings.
//!
//! The last sample before the window stays, and so does its anchor. The samples between those two go. A rest sample
//! counts as part of the one after it, as a rollback takes both and then needs the one before.

use super::ring::{Retention, Transition};
use super::streams::{History, RootSample};

impl History {
    #[inline]
    pub(super) fn make_room_for_root(&mut self, retention: Retention) {
        if self.roots.is_full() && !self.drop_expired(retention.oldest) {
            self.grow_roots(retention);
        }
    }

    #[cold]
    fn grow_roots(&mut self, retention: Retention) {
        self.roots.resize(retention.grown(self.roots.capacity(), size_of::<RootSample>()));
    }

    #[cold]
    pub(super) fn make_room_for_locals(&mut self, retention: Retention) {
        while self.locals.stamps.is_full() {
            if !self.drop_expired(retention.oldest) {
                self.locals.grow(self.parts(), retention);
            }
        }
    }

    /// Drops the oldest sample and its run, or as much of them as no time from `oldest` on needs. Returns true if that
    /// was anything.
    #[inline(never)]
    fn drop_expired(&mut self, oldest: f64) -> bool {
        let (mut kept, mut jumps) = (0, false);
        while self.is_settled(kept + 1, oldest) {
            kept += 1;
            if !self.roots[kept].is_root_only() {
                self.drop_oldest(kept, self.roots[0].has_stamp);
                return true;
            }
            jumps |= self.roots[kept].transition == Transition::Jump;
        }
        if kept < 2 {
            return false;
        }
        // The anchor moves up beside the sample that is kept. Its poses still must not blend across a teleport.
        self.roots[kept - 1] = self.roots[0];
        if jumps {
            self.roots[kept].transition = Transition::Jump;
        }
        self.drop_oldest(kept - 1, false);
        true
    }

    /// Whether there is a sample at this index that lies at or before `oldest`, and that no rollback can take.
    #[inline]
    fn is_settled(&self, index: usize, oldest: f64) -> bool {
        let decisive = index + usize::from(index < self.len() && self.roots[index].is_rest);
        decisive < self.len() && self.roots[decisive].time <= oldest
    }

    /// Drops some roots, and the one stamp that they may have.
    #[inline]
    fn drop_oldest(&mut self, roots: usize, has_stamp: bool) {
        self.roots.drop_oldest(roots);
        if has_stamp {
            self.locals.drop_oldest();
        }
    }

    /// Gives back the memory of a burst of samples, or of local poses, that has left the window.
    #[inline]
    pub fn trim(&mut self, retention: Retention) {
        let has_ended_locals = self.locals.stamps.len() > 0 && !self.is_jointed();
        if self.roots.capacity() > 2 * retention.expected || has_ended_locals {
            self.shrink(retention.oldest, retention.expected);
        }
    }

    /// Drops every expired sample, and shrinks each stream that then fills under half its room, to no less than
    /// `floor`.
    pub fn shrink(&mut self, oldest: f64, floor: usize) {
        while self.drop_expired(oldest) {}
        let smaller =
            |len: usize, capacity: usize| Some((len + len / 4).max(floor)).filter(|&needed| 2 * needed < capacity);
        if let Some(capacity) = smaller(self.len(), self.roots.capacity()) {
            self.roots.resize(capacity);
        }
        if let Some(capacity) = smaller(self.locals.stamps.len(), self.locals.stamps.capacity()) {
            self.locals.resize(capacity, self.parts());
        }
    }
}
