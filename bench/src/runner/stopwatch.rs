//! Times the parts of a round that count.

use std::hint::black_box;
use std::time::{Duration, Instant};

/// Given to a contender for one round. Only what runs inside [`time`](Self::time) is charged.
#[derive(Debug)]
pub struct Stopwatch {
    pub(super) elapsed: Duration,
    pub(super) notes: Vec<(&'static str, f64)>,
    last_lap: Duration,
    limit: Duration,
}

impl Stopwatch {
    pub(super) fn new(limit: Duration) -> Self {
        Self { elapsed: Duration::ZERO, notes: Vec::new(), last_lap: Duration::ZERO, limit }
    }

    /// Runs `work` and adds its time to the round's.
    #[inline(never)]
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let start = Instant::now();
        let result = black_box(black_box(work)());
        self.last_lap = start.elapsed();
        self.elapsed += self.last_lap;
        result
    }

    /// Adds time that another process has measured.
    pub fn charge(&mut self, time: Duration) {
        self.elapsed += time;
    }

    /// How long the latest call of [`time`](Self::time) took.
    pub fn last_lap(&self) -> Duration {
        self.last_lap
    }

    /// Reports a further figure as a row of its own, under this operation name. The least of all rounds is kept.
    pub fn note(&mut self, operation: &'static str, value: f64) {
        self.notes.push((operation, value));
    }

    /// Whether another variant of this contender has already done much better. A long round may then stop early.
    pub fn is_beaten(&self) -> bool {
        self.elapsed > self.limit
    }
}
