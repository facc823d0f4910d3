//! The newest end of a history: appending to both streams, and taking samples back.

use super::locals::Stamp;
use super::ring::{Retention, Transition};
use super::streams::{History, RootSample, SampleKind};
use crate::math::Pose;
use smallvec::SmallVec;

impl History {
    /// [`Self::push`] for a sample that blends on from the newest. Nearly always there is room, or it takes the place
    /// of one that is just like it.
    #[inline(always)]
    pub fn push_step(&mut self, (time, pose): (f64, Pose), kind: SampleKind, locals: &[Pose], retention: &Retention) {
        let is_given = kind == SampleKind::Jointed;
        let root = RootSample { has_stamp: is_given, ..RootSample::new(time, pose, Transition::Blend, kind) };
        let has_expired = |[first, second]: [&RootSample; 2]| {
            second.time <= retention.oldest && first.expires_like(&root) && second.expires_like(&root)
        };
        let is_alike = kind != SampleKind::RootOnly && !self.is_in_run();
        let replaces_oldest = is_alike && self.roots.oldest_two_if_full().is_some_and(has_expired);
        let has_room = || !(self.roots.is_full() || is_given && self.locals.stamps.is_full());
        if replaces_oldest || is_alike && has_room() {
            debug_assert_eq!(is_given, self.is_jointed());
            self.roots.drop_oldest(replaces_oldest.into());
            self.roots.push(root);
            if is_given {
                let stamp = Stamp { time, transition: Transition::Blend, is_given };
                self.locals.stamps.drop_oldest(replaces_oldest.into());
                self.locals.push(stamp, locals.len()).copy_from_slice(locals);
            }
        } else {
            self.push(RootSample::new(time, pose, Transition::Blend, kind), locals, *retention);
        }
    }

    /// Appends a sample of any kind. `locals` are empty unless it is jointed.
    #[inline(always)]
    pub fn push(&mut self, root: RootSample, locals: &[Pose], retention: Retention) {
        if root.is_root_only() {
            debug_assert!(self.newest().is_some_and(|newest| newest.transition != Transition::Death));
            self.make_room_for_root(retention);
            self.roots.push(root);
            self.is_in_run = true;
            return;
        }
        let stamp = Stamp { time: root.time, transition: root.transition, is_given: root.kind == SampleKind::Jointed };
        let has_stamp = self.push_all_but_root(stamp, locals, retention);
        self.roots.push(RootSample { has_stamp, ..root });
    }

    /// Makes room for the root too, and returns whether it has a stamp.
    #[inline(never)]
    fn push_all_but_root(&mut self, mut stamp: Stamp, locals: &[Pose], retention: Retention) -> bool {
        self.make_room_for_root(retention);
        let has_stamp = stamp.is_given | self.is_jointed();
        if self.is_in_run() | (stamp.is_given != self.is_jointed()) {
            stamp = self.change_kind(stamp, retention);
        }
        if stamp.is_given {
            if self.locals.stamps.is_full() {
                self.make_room_for_locals(retention);
            }
            self.locals.push(stamp, locals.len()).copy_from_slice(locals);
        }
        has_stamp
    }

    /// Prepares for a plain or a jointed sample after one of another kind, and gives its stamp.
    fn change_kind(&mut self, mut stamp: Stamp, retention: Retention) -> Stamp {
        if self.is_in_run() && (stamp.is_given | self.is_jointed()) && self.anchor_of(self.len() - 1).1 {
            stamp.transition = Transition::Jump;
        }
        if stamp.is_given != self.is_jointed() {
            self.store_identities(stamp, retention);
        }
        (self.is_jointed, self.is_in_run) = (stamp.is_given, false);
        stamp
    }

    /// A copy of the newest local poses, to record them again.
    pub fn copy_newest_locals(&self) -> SmallVec<[Pose; 32]> {
        SmallVec::from_slice(self.newest_locals())
    }

    /// Appends a rest sample, which repeats the newest poses.
    pub fn push_rest(&mut self, time: f64, retention: Retention) {
        let (pose, locals) = (self.newest().expect("a rest follows a sample").pose, self.copy_newest_locals());
        let sample = RootSample::new(time, pose, Transition::Blend, SampleKind::of(&locals));
        self.push(sample.as_rest(), &locals, retention);
    }

    /// Ends the newest life, with a sample that repeats its last poses.
    pub fn push_death(&mut self, time: f64, retention: Retention) {
        let last = *self.newest().expect("a life has a sample");
        let locals = self.copy_newest_locals();
        // A life that starts and ends at one time is never seen, so the next such life takes its place.
        let third_newest = self.len().checked_sub(3).map(|index| self.root(index));
        if third_newest.is_some_and(|sample| sample.time == time && sample.transition == Transition::Jump) {
            debug_assert!(
                self.roots[self.len() - 2].transition == Transition::Death && last.transition == Transition::Jump
            );
            (0..3).for_each(|_| self.pop());
            self.push(last, &locals, retention);
        }
        self.push(RootSample::new(time, last.pose, Transition::Death, SampleKind::of(&locals)), &locals, retention);
    }

    /// Stores the plain one of two samples that differ in kind: the new one, or the one that the new one blends from.
    #[cold]
    fn store_identities(&mut self, mut stamp: Stamp, retention: Retention) {
        let anchor = |history: &Self| history.anchor_of(history.len() - 1).0;
        let is_for_anchor = stamp.is_given;
        if is_for_anchor
            && (stamp.transition != Transition::Blend || self.len() == 0 || self.roots[anchor(self)].has_stamp)
        {
            return;
        }
        self.make_room_for_locals(retention);
        if is_for_anchor {
            let index = anchor(self);
            self.roots[index].has_stamp = true;
            stamp = Stamp { time: self.roots[index].time, transition: self.roots[index].transition, is_given: false };
        }
        let parts = self.parts();
        self.locals.push(stamp, parts).fill(Pose::IDENTITY);
    }

    /// Notes the time between the last two samples, and returns one over it.
    #[inline]
    pub fn set_interval(&mut self, interval: f64) -> f32 {
        self.rate = 1.0 / interval as f32;
        self.rate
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
        let stamps = &self.locals.stamps;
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
        self.roots.push(RootSample::new(f64::NEG_INFINITY, pose, Transition::Jump, SampleKind::Plain));
    }
}
