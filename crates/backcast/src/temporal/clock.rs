//! The tracker's clock, and what happens as the window moves on.

use super::Tracker;
use super::track::State;
use crate::error::{Error, Result, check_finite};

impl Tracker {
    /// The latest time that a successful call was given, or `None` before the first.
    #[inline]
    pub fn now(&self) -> Option<f64> {
        self.now.is_finite().then_some(self.now)
    }

    /// Moves the clock on without recording. An earlier time than [`now`](Self::now) changes nothing.
    pub fn advance(&mut self, time: f64) -> Result<()> {
        check_finite("time", time)?;
        self.at_time(time, |_| {});
        Ok(())
    }

    /// The start of the window.
    #[inline(always)]
    pub(super) fn horizon(&self) -> f64 {
        self.now - self.config.window
    }

    /// Refuses a time that cannot be rewound to.
    #[inline(always)]
    pub(super) fn check_in_window(&self, time: f64) -> Result<()> {
        check_finite("time", time)?;
        match self.now() {
            None => Err(Error::NoTimeYet),
            Some(now) if time > now => Err(Error::TooNew { time, now }),
            Some(_) if time < self.horizon() => Err(Error::TooOld { time, oldest: self.horizon() }),
            Some(_) => Ok(()),
        }
    }

    /// Makes a change, which can no longer fail, at a finite time. The bucket for that time is opened before it, and
    /// what has left the window is freed only after it, so the change finds every body as it was when it was checked.
    #[inline(always)]
    pub(super) fn at_time(&mut self, time: f64, change: impl FnOnce(&mut Self)) {
        let buckets_expired = time > self.now && self.move_clock(time);
        change(self);
        self.buckets.tidy();
        if self.departures.front().is_some_and(|&(departed, _)| departed <= self.horizon()) {
            self.free_departed();
        }
        if buckets_expired {
            self.tighten_window_tree();
        }
    }

    /// Opens a bucket at the time that the clock would be leaving, if the newest does not reach `time`. No answer depends
    /// on where buckets start, so this may be done for a call that is then refused.
    #[inline(always)]
    pub(super) fn open_bucket_for(&mut self, time: f64) {
        let start = self.buckets.newest_start();
        if time > self.now && self.now > start && time - start > self.config.bucket_span() {
            self.buckets.open(self.now);
        }
    }

    /// Says whether any bucket left the window.
    fn move_clock(&mut self, time: f64) -> bool {
        match self.now() {
            Some(_) => self.open_bucket_for(time),
            None => self.buckets.open(time),
        }
        self.now = time;
        self.pool.beat = self.pool.beat.wrapping_add(1);
        self.buckets.expire(self.horizon())
    }

    pub(super) fn note_departure(&mut self, slot: u32, time: f64) {
        let index = self.departures.partition_point(|&(other, _)| other <= time);
        self.departures.insert(index, (time, slot));
    }

    /// Since a departure was noted, its body may have come back, or its slot gone to another. So each is checked anew.
    fn free_departed(&mut self) {
        let horizon = self.horizon();
        while let Some((_, slot)) = self.departures.pop_front_if(|&mut (departed, _)| departed <= horizon) {
            let Some(track) = &mut self.tracks[slot as usize] else { continue };
            match track.state {
                State::Retired if track.clock <= horizon => self.remove(slot),
                State::Absent if track.last_death <= horizon => self.pool.shrink(&mut track.ring, horizon),
                _ => {}
            }
        }
    }
}
