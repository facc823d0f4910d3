//! Everything that is kept about one id.

use super::life::{Life, State};
use super::parts::Body;
use super::timeline::Timeline;
use crate::error::{Error, Result};
use crate::math::Pose;
use crate::memory::ByteCounter;
use crate::temporal::history::{Blend, History, SampleCursor, Transition};

/// Two cache lines.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct TrackedBody {
    pub id: u64,
    pub life: Life,
    pub timeline: Timeline,
    pub history: History,
}

const _: () = assert!(size_of::<TrackedBody>() == 128);

impl TrackedBody {
    /// A body that can move, and has no sample yet.
    pub fn new(id: u64, body: Body) -> Self {
        let history = History::new(body.0.parts.len());
        Self { id, life: Life::new(State::Absent), timeline: Timeline::new(body), history }
    }

    /// A body whose one sample is older than any time.
    pub fn new_static(id: u64, body: Body, pose: Pose) -> Self {
        let mut tracked = Self { life: Life::new(State::Static), ..Self::new(id, body) };
        tracked.history.hold_forever(pose);
        tracked
    }

    #[inline]
    pub fn part_count(&self) -> usize {
        self.timeline.current().0.parts.len()
    }

    #[inline]
    pub fn check_part_count(&self, given: usize) -> Result<()> {
        let expected = self.part_count();
        if given == expected { Ok(()) } else { Err(Error::PartCount { id: self.id, expected, given }) }
    }

    /// Whether a sample at `time` would take the place of the newest.
    pub fn would_replace(&self, time: f64) -> bool {
        self.life.is_alive() && self.history.newest().is_some_and(|newest| newest.time == time)
    }

    /// Undoes its calls after `time`. Returns true if the aggregates over its shapes should be recomputed.
    pub fn roll_back(&mut self, time: f64) -> bool {
        let is_summed_anew = self.timeline.roll_back(time);
        self.history.truncate_after(time, self.guess(time));
        self.life.roll_back(time, &self.history, self.timeline.last_change());
        is_summed_anew
    }

    /// Counts the heap memory that it owns.
    pub fn count_bytes(&self, counter: &mut ByteCounter) {
        counter.bytes += self.history.byte_count();
        self.timeline.count_bytes(counter);
    }

    /// The index of the sample that is likeliest to be the last at or before `time`.
    #[inline]
    pub fn guess(&self, time: f64) -> usize {
        self.history.guess(self.life.latest() - time)
    }

    /// The samples that pose it at `time`, and its poses. `None` if it is absent then.
    #[inline(always)]
    pub fn blend_at(&self, time: f64, guess: usize) -> Option<(SampleCursor, Blend<'_>)> {
        Some(match self.history.guessed_blend(time, guess) {
            Some(found) => found,
            None => self.search(time, guess)?,
        })
    }

    #[inline(never)]
    fn search(&self, time: f64, guess: usize) -> Option<(SampleCursor, Blend<'_>)> {
        let cursor = self.history.cursor_at(time, guess)?;
        (self.history.root(cursor.root).transition != Transition::Death)
            .then(|| (cursor, self.history.blend(cursor, time)))
    }

    /// Where a blend from the samples at `first` ends: at its poses at `to`. `None` if it jumps or dies by then.
    #[inline(never)]
    pub fn blend_end(&self, first: SampleCursor, to: f64) -> Option<Blend<'_>> {
        let blends_to = |(last, _): &(SampleCursor, _)| {
            (first.root + 1..=last.root).all(|index| self.history.root(index).transition == Transition::Blend)
        };
        self.blend_at(to, self.guess(to)).filter(blends_to).map(|(_, blend)| blend)
    }
}
