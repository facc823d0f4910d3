//! The stream of a body's local poses.
//!
//! A plain snapshot is a sample of identity locals. Of a run of those only the two ends are stored, and only where
//! they border on given poses. So the locals are the identity before the stream's first sample, and a body that is
//! rigid throughout the window has no stream at all. A root-only snapshot adds nothing to it.

use super::ring::{Retention, Ring, Timed, Transition};
use crate::math::Pose;
use crate::simd::{LANES, prefetch};

/// All of a sample but its poses.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub time: f64,
    pub transition: Transition,
    /// False for an end of a run of plain snapshots.
    pub is_given: bool,
}

impl Timed for Stamp {
    const BLANK: Self = Self { time: 0.0, transition: Transition::Jump, is_given: false };

    #[inline]
    fn time(&self) -> f64 {
        self.time
    }

    #[inline]
    fn transition(&self) -> Transition {
        self.transition
    }
}

#[derive(Clone, Default)]
pub(super) struct Locals {
    pub stamps: Ring<Stamp>,
    /// One for each part, for each place of `stamps`. They are stored as they come, as a tick records many more bodies
    /// than its queries meet.
    poses: Box<[Pose]>,
}

impl Locals {
    pub fn ends_with_given(&self) -> bool {
        self.stamps.newest().is_some_and(|stamp| stamp.is_given)
    }

    pub fn byte_count(&self) -> usize {
        self.stamps.byte_count() + size_of_val(&*self.poses)
    }

    #[inline]
    pub fn poses(&self, index: usize, parts: usize) -> &[Pose] {
        &self.poses[self.stamps.place(index) * parts..][..parts]
    }

    /// [`Self::poses`], padded to whole groups of eight so that a query loads them without checking their count. The
    /// padding may be another sample's poses.
    #[inline(always)]
    pub fn padded_poses(&self, index: usize, parts: usize) -> &[Pose] {
        &self.poses[self.stamps.place(index) * parts..][..in_whole_groups(parts)]
    }

    /// Whether two samples that blend are not both identities.
    #[inline(always)]
    pub fn is_either_given(&self, from: usize, to: usize) -> bool {
        self.stamps[from].is_given | self.stamps[to].is_given
    }

    /// [`Ring::push`]. Returns the sample's poses, to be filled.
    #[inline(always)]
    pub fn push(&mut self, stamp: Stamp, parts: usize) -> &mut [Pose] {
        let place = self.stamps.push(stamp);
        &mut self.poses[place * parts..][..parts]
    }

    pub fn pop(&mut self) {
        self.stamps.pop();
        self.free_if_empty();
    }

    pub fn truncate_after(&mut self, time: f64, guess: usize) {
        self.stamps.truncate_after(time, guess);
        self.free_if_empty();
    }

    #[inline]
    pub fn drop_oldest(&mut self) {
        self.stamps.drop_oldest(1);
        self.free_if_empty();
    }

    #[inline]
    fn free_if_empty(&mut self) {
        if self.stamps.len() == 0 {
            self.resize(0, 0);
        }
    }

    pub fn grow(&mut self, parts: usize, retention: Retention) {
        self.resize(retention.grown(self.stamps.capacity(), parts * size_of::<Pose>()), parts);
    }

    #[cold]
    pub fn resize(&mut self, capacity: usize, parts: usize) {
        let len = if capacity == 0 { 0 } else { (capacity - 1) * parts + in_whole_groups(parts) };
        let mut poses = Vec::with_capacity(len);
        (0..self.stamps.len()).for_each(|index| poses.extend_from_slice(self.poses(index, parts)));
        poses.resize(len, Pose::IDENTITY);
        self.poses = poses.into();
        self.stamps.resize(capacity);
    }

    /// Starts loading the first sixteen poses at a place, which need not be in use.
    #[inline(always)]
    pub fn prefetch(&self, place: usize, parts: usize) {
        // They fill seven cache lines, but need not start at the start of one.
        prefetch::<8, _>(self.poses.as_ptr().wrapping_add(place * parts));
    }
}

#[inline(always)]
fn in_whole_groups(parts: usize) -> usize {
    (parts + LANES - 1) & !(LANES - 1)
}
