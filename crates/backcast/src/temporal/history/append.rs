//! Changing a history: appending to both streams, taking a sample back, and dropping what has expired.

use super::block::Block;
use super::locals::Stamp;
use super::ring::{Arrival, Retention};
use super::streams::{History, RootSample};
use crate::math::Pose;
use crate::simd::{Simd, f32x8};
use smallvec::SmallVec;

impl History {
    /// Appends a sample. While the local positions of each eight parts are still in registers, `measure` gets them.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        simd: S,
        root: RootSample,
        locals: Option<&[Pose]>,
        retention: Retention,
        measure: impl FnMut(usize, [f32x8<S>; 3]),
    ) {
        let blocks = self.push_unfilled(root, locals.is_some(), retention);
        if let Some(poses) = locals {
            Block::write_all(simd, blocks, poses, measure);
        }
    }

    /// Like [`Self::push`], for local poses that were read from a history.
    pub fn push_stored(&mut self, root: RootSample, locals: &[Block], retention: Retention) {
        self.push_unfilled(root, !locals.is_empty(), retention).copy_from_slice(locals);
    }

    /// Ends the newest life, with a sample that repeats its last poses.
    pub fn push_death(&mut self, time: f64, retention: Retention) {
        let last = *self.newest().expect("a life has a sample");
        let locals = SmallVec::<[Block; 4]>::from_slice(self.newest_locals());
        // A life that starts and ends at one time is never seen, so the next such life takes its place.
        let third_newest = self.len().checked_sub(3).map(|index| self.root(index));
        if third_newest.is_some_and(|sample| sample.time == time && sample.arrival == Arrival::Jump) {
            debug_assert!(self.roots[self.len() - 2].arrival == Arrival::Death && last.arrival == Arrival::Jump);
            (0..3).for_each(|_| self.pop());
            self.push_stored(last, &locals, retention);
        }
        self.push_stored(RootSample::new(time, last.pose, Arrival::Death), &locals, retention);
    }

    /// Returns the blocks for the sample's local poses, or none if it is not `jointed`.
    #[inline(always)]
    fn push_unfilled(&mut self, root: RootSample, jointed: bool, retention: Retention) -> &mut [Block] {
        if self.roots.is_full() {
            match self.roots.oldest_two_of_full() {
                Some([first, second]) if second.time <= retention.oldest => self.drop_oldest(first.has_locals),
                _ => self.grow_roots(retention),
            }
        }
        let was_jointed = self.is_jointed();
        if jointed != was_jointed {
            self.store_end_of_plain_run(root.time, root.arrival, jointed, retention);
        }
        if jointed && self.locals.stamps().is_full() {
            self.make_room_for_locals(retention);
        }
        self.roots.push(RootSample { has_locals: jointed | was_jointed, ..root });
        self.is_jointed = jointed;
        let width = self.width();
        if jointed {
            self.locals.push(Stamp { time: root.time, arrival: root.arrival, is_given: true }, width)
        } else {
            &mut []
        }
    }

    /// Stores identities where a run of plain samples starts with a new sample, or where a `jointed` one blends from it.
    #[cold]
    fn store_end_of_plain_run(&mut self, time: f64, arrival: Arrival, jointed: bool, retention: Retention) {
        let (time, arrival) = match self.newest() {
            _ if !jointed => (time, arrival),
            Some(last) if arrival == Arrival::Blend && !last.has_locals => (last.time, last.arrival),
            _ => return,
        };
        self.make_room_for_locals(retention);
        let (width, newest) = (self.width(), self.len() - 1);
        self.locals.push(Stamp { time, arrival, is_given: false }, width).fill(Block::IDENTITY);
        self.roots[newest].has_locals = true;
    }

    #[cold]
    fn grow_roots(&mut self, retention: Retention) {
        self.roots.resize(retention.grown(self.roots.capacity(), size_of::<RootSample>()));
    }

    #[cold]
    fn make_room_for_locals(&mut self, retention: Retention) {
        while self.locals.stamps().is_full() {
            if !self.drop_expired(retention.oldest) {
                self.locals.grow(self.width(), retention);
            }
        }
    }

    /// Notes the time between the last two samples.
    #[inline]
    pub fn set_interval(&mut self, interval: f64) {
        self.rate = 1.0 / interval as f32;
    }

    /// Removes the newest sample, and the identities that were stored only for it to blend from.
    pub fn pop(&mut self) {
        if self.roots.pop().is_some_and(|root| root.has_locals) {
            self.locals.pop();
        }
        let stamps = self.locals.stamps();
        let borders_on_given = (0..stamps.len()).rev().take(2).any(|index| stamps[index].is_given);
        if self.newest().is_some_and(|root| root.has_locals) && !borders_on_given {
            let newest = self.len() - 1;
            self.roots[newest].has_locals = false;
            self.locals.pop();
        }
        self.is_jointed = self.locals.ends_with_given();
    }

    /// Drops the oldest sample if no time from `oldest` on needs it. Returns true if it was dropped.
    fn drop_expired(&mut self, oldest: f64) -> bool {
        let is_expired = self.len() > 1 && self.roots[1].time <= oldest;
        if is_expired {
            self.drop_oldest(self.roots[0].has_locals);
        }
        is_expired
    }

    #[inline]
    fn drop_oldest(&mut self, has_locals: bool) {
        self.roots.drop_oldest();
        if has_locals {
            self.locals.drop_oldest();
        }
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

    /// Gives an empty history one pose that holds at every time.
    pub fn hold_forever(&mut self, pose: Pose) {
        self.roots.resize(1);
        self.roots.push(RootSample::new(f64::NEG_INFINITY, pose, Arrival::Jump));
    }
}
