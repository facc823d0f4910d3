//! The newest end of a history: appending to both streams, and taking samples back.

use super::block::Block;
use super::locals::Stamp;
use super::ring::{Arrival, Retention};
use super::streams::{History, RootSample, SampleKind};
use crate::math::Pose;
use crate::simd::{Simd, f32x8};
use smallvec::SmallVec;

impl History {
    /// Appends a plain or a jointed sample. While the local positions of each eight parts are still in registers,
    /// `measure` gets them.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        simd: S,
        root: RootSample,
        locals: &[Pose],
        retention: Retention,
        measure: impl FnMut(usize, [f32x8<S>; 3]),
    ) {
        let blocks = self.push_unfilled(root, retention);
        if root.kind == SampleKind::Jointed {
            Block::write_all(simd, blocks, locals, measure);
        }
    }

    #[inline(always)]
    pub fn push_root_only(&mut self, root: RootSample, retention: Retention) {
        debug_assert!(root.is_root_only() && self.newest().is_some_and(|newest| newest.arrival != Arrival::Death));
        self.make_room_for_root(retention);
        self.roots.push(root);
        self.is_in_run = true;
    }

    /// Appends a sample of any kind. If it is jointed, its local poses were read from a history.
    pub fn push_stored(&mut self, root: RootSample, locals: &[Block], retention: Retention) {
        match root.kind {
            SampleKind::RootOnly => self.push_root_only(root, retention),
            _ => self.push_unfilled(root, retention).copy_from_slice(locals),
        }
    }

    /// Appends a sample with the newest local poses, which may be identities.
    pub fn push_with_newest_locals(&mut self, root: RootSample, retention: Retention) {
        let locals = SmallVec::<[Block; 4]>::from_slice(self.newest_locals());
        let kind = if locals.is_empty() { SampleKind::Plain } else { SampleKind::Jointed };
        self.push_stored(RootSample { kind, ..root }, &locals, retention);
    }

    /// Makes the newest sample a rest sample.
    pub fn mark_rest(&mut self) {
        let newest = self.len() - 1;
        self.roots[newest].is_rest = true;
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
        let kind = if locals.is_empty() { SampleKind::Plain } else { SampleKind::Jointed };
        self.push_stored(RootSample::new(time, last.pose, Arrival::Death, kind), &locals, retention);
    }

    /// Returns the blocks for the sample's local poses, or none if it is plain.
    #[inline(always)]
    fn push_unfilled(&mut self, root: RootSample, retention: Retention) -> &mut [Block] {
        debug_assert!(!root.is_root_only());
        self.make_room_for_root(retention);
        let (is_given, was_jointed) = (root.kind == SampleKind::Jointed, self.is_jointed());
        let has_stamp = is_given | was_jointed;
        let mut stamp = Stamp { time: root.time, arrival: root.arrival, is_given };
        if self.is_in_run() && has_stamp && self.anchor_of(self.len() - 1).1 {
            stamp.arrival = Arrival::Jump;
        }
        if is_given != was_jointed {
            self.store_identities(stamp, retention);
        }
        if is_given && self.locals.stamps().is_full() {
            self.make_room_for_locals(retention);
        }
        self.roots.push(RootSample { has_stamp, ..root });
        (self.is_jointed, self.is_in_run) = (is_given, false);
        let width = self.width();
        if is_given { self.locals.push(stamp, width) } else { &mut [] }
    }

    /// Stores the plain one of two samples that differ in kind: the new one, or the one that the new one blends from.
    #[cold]
    fn store_identities(&mut self, mut stamp: Stamp, retention: Retention) {
        let anchor = |history: &Self| history.anchor_of(history.len() - 1).0;
        let is_for_anchor = stamp.is_given;
        if is_for_anchor && (stamp.arrival != Arrival::Blend || self.len() == 0 || self.roots[anchor(self)].has_stamp) {
            return;
        }
        self.make_room_for_locals(retention);
        if is_for_anchor {
            let index = anchor(self);
            self.roots[index].has_stamp = true;
            stamp = Stamp { time: self.roots[index].time, arrival: self.roots[index].arrival, is_given: false };
        }
        let width = self.width();
        self.locals.push(stamp, width).fill(Block::IDENTITY);
    }

    /// Notes the time between the last two samples.
    #[inline]
    pub fn set_interval(&mut self, interval: f64) {
        self.rate = 1.0 / interval as f32;
    }

    /// Removes the newest sample.
    pub fn pop(&mut self) {
        if self.roots.pop().is_some_and(|root| root.has_stamp) {
            self.locals.pop();
        }
        self.follow_removal();
    }

    /// Removes the samples after `time`, with a rest sample that the first of them has made. It is quickest if `guess`
    /// is the index of the last one that stays.
    pub fn truncate_after(&mut self, time: f64, guess: usize) {
        let len_before = self.len();
        self.locals.truncate_after(time, self.beside(guess));
        self.roots.truncate_after(time, guess);
        self.follow_removal();
        if self.len() < len_before && self.newest().is_some_and(|newest| newest.is_rest) {
            self.pop();
        }
    }

    /// Also removes identities that were stored only for a removed sample to blend from.
    fn follow_removal(&mut self) {
        let stamps = self.locals.stamps();
        let borders_on_given = (0..stamps.len()).rev().take(2).any(|index| stamps[index].is_given);
        if !borders_on_given && stamps.len() > 0 {
            let owner = (0..self.len()).rfind(|&index| self.roots[index].has_stamp).expect("a stamp has a root");
            self.roots[owner].has_stamp = false;
            self.locals.pop();
        }
        self.is_jointed = self.locals.ends_with_given();
        self.is_in_run = self.newest().is_some_and(RootSample::is_root_only);
    }

    /// Gives an empty history one pose that holds at every time.
    pub fn hold_forever(&mut self, pose: Pose) {
        self.roots.resize(1);
        self.roots.push(RootSample::new(f64::NEG_INFINITY, pose, Arrival::Jump, SampleKind::Plain));
    }
}
