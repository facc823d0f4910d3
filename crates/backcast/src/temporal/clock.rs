//! The tracker's clock, and the window of times that it can be rewound to.

use crate::error::{Error, Result, check_finite};
use crate::math::dmax;
use std::cmp::Ordering;

#[derive(Clone, Copy)]
pub(crate) struct Clock {
    window: f64,
    now: f64,
    oldest: f64,
}

impl Clock {
    pub fn new(window: f64) -> Self {
        Self { window, now: f64::NEG_INFINITY, oldest: f64::NEG_INFINITY }
    }

    /// The latest time given and not rolled back, or minus infinity before the first.
    #[inline]
    pub fn now(&self) -> f64 {
        self.now
    }

    #[inline]
    pub fn has_started(&self) -> bool {
        self.now.is_finite()
    }

    /// The start of the window. It never moves back, so what lies before it can be freed.
    #[inline]
    pub fn oldest(&self) -> f64 {
        self.oldest
    }

    /// This clock once a sample, or `advance`, has given it a finite time.
    #[inline]
    #[must_use]
    pub fn after_sample(self, time: f64) -> Self {
        self.after(time, self.window)
    }

    /// This clock once a death or a change of body has given it a finite time. Those are often dated a tick ahead,
    /// which must not cost the oldest rewind. The window may stretch to twice its length, so memory stays bounded.
    #[must_use]
    pub fn after_event(self, time: f64) -> Self {
        self.after(time, 2.0 * self.window)
    }

    #[inline]
    fn after(self, time: f64, longest_window: f64) -> Self {
        debug_assert!(time.is_finite());
        Self { now: dmax(time, self.now), oldest: dmax(time - longest_window, self.oldest), ..self }
    }

    /// Whether either end of its window is later than the other clock's.
    #[inline]
    pub fn is_ahead_of(&self, other: &Self) -> bool {
        (self.now > other.now) | (self.oldest > other.oldest)
    }

    /// Sets it back to a time in the window.
    pub fn roll_back(&mut self, time: f64) {
        debug_assert!(self.is_in_window(time));
        self.now = time;
    }

    /// Moves the start of the window on to a time in it, as a rollback leaves it.
    pub fn forget_before(&mut self, time: f64) {
        debug_assert!(self.is_in_window(time));
        self.oldest = time;
    }

    #[inline]
    pub fn is_in_window(&self, time: f64) -> bool {
        // Only a finite time passes, as `now` is never +∞.
        (dmax(self.oldest, f64::MIN) <= time) & (time <= self.now)
    }

    /// Refuses a time that cannot be rewound to.
    #[inline]
    pub fn check_in_window(&self, time: f64) -> Result<()> {
        if self.is_in_window(time) { Ok(()) } else { Err(self.refusal(time)) }
    }

    #[cold]
    fn refusal(&self, time: f64) -> Error {
        match check_finite("time", time) {
            Err(error) => error,
            Ok(_) if !self.has_started() => Error::NoTimeYet,
            Ok(_) if time > self.now => Error::TooNew { time, now: self.now },
            Ok(_) => Error::TooOld { time, oldest: self.oldest },
        }
    }
}

/// A time that matters to a body. Events are ordered by time, then by id.
#[derive(Clone, Copy)]
pub(crate) struct Event {
    pub time: f64,
    pub id: u64,
}

impl Ord for Event {
    fn cmp(&self, other: &Self) -> Ordering {
        self.time.total_cmp(&other.time).then(self.id.cmp(&other.id))
    }
}

impl PartialOrd for Event {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Event {}
