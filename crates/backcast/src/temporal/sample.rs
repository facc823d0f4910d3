//! Reading one body's pose at a time.

use super::Tracker;
use super::history::Arrival;
use super::moment::{Moment, Posture};
use super::track::{State, Trace};
use crate::math::Pose;

/// A pose read from a body's history.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sample {
    /// The pose in the world.
    pub pose: Pose,
    /// False if the time lay before the window or the first sample, after the newest sample, or outside any life.
    /// `pose` is then the nearest one held, or the last one before.
    pub in_range: bool,
}

impl Tracker {
    /// A body's root at a time, blended between its samples. `None` if the id is unknown, nothing is recorded for it,
    /// or `time` is NaN.
    pub fn pose_at(&self, id: u64, time: f64) -> Option<Sample> {
        let (moment, _, in_range) = self.clamped_moment(self.find(id)?, time)?;
        Some(Sample { pose: moment.root(), in_range })
    }

    /// Like [`pose_at`](Self::pose_at), for a part: `root * local * offset`, which is the pose that queries test.
    pub fn part_pose_at(&self, id: u64, part: u32, time: f64) -> Option<Sample> {
        let track = self.find(id)?;
        let (moment, used, in_range) = self.clamped_moment(track, time)?;
        Some(Sample { pose: track.body_at(used).parts.get(part as usize)?.on(moment.bone(part as usize)), in_range })
    }

    /// Also returns the time used, and whether the time asked for was in range.
    fn clamped_moment<'a>(&self, track: Trace<'a>, time: f64) -> Option<(Moment<'a>, f64, bool)> {
        let history = track.history;
        let last = history.len().checked_sub(1).filter(|_| !time.is_nan())?;
        let used = time.max(history.key(0).time).max(self.horizon());
        let index = history.index_at(used)?;
        let is_death = |index: usize| history.key(index).arrival == Arrival::Death;
        let newest_sample = history.key(if is_death(last) { last.saturating_sub(1) } else { last });
        let in_range = used == time && !is_death(index) && time <= newest_sample.time;
        Some((Moment::after(history, index, used), used, in_range || track.state == State::Static))
    }
}
