//! The intervals of time in which a body moves smoothly.

use crate::math::{DVec3, Pose, RigidMotion};
use crate::narrow::Movement;
use crate::temporal::body::{Layout, State, TrackedBody};
use crate::temporal::history::{Blend, SampleCursor, Transition};

/// From `start` to `end`, a body is present and has one shape and one pair of samples.
#[derive(Clone, Copy)]
pub(crate) struct Interval<'a> {
    pub body: &'a TrackedBody,
    pub layout: &'a Layout,
    cursor: SampleCursor,
    pub start: f64,
    pub end: f64,
    /// Whether the body jumps, dies or changes shape at `end`, so that this interval does not hold then.
    pub ends_in_break: bool,
}

/// The intervals in which a body is present from `from` to `to`, in order, starting with the one that holds `first`.
pub(crate) fn intervals(body: &TrackedBody, [from, to]: [f64; 2], first: f64) -> impl Iterator<Item = Interval<'_>> {
    let (history, mut next_time) = (&body.history, Some(first));
    let intervals = std::iter::from_fn(move || {
        let time = next_time?;
        let cursor = history.cursor_at(time, body.guess(time));
        let next_index = cursor.map_or(0, |cursor| cursor.root + 1);
        let next = if next_index < history.len() { history.root(next_index).time } else { f64::INFINITY };
        let (layout, layout_end) = body.timeline.since(time).next()?;
        let end = next.min(to).min(layout_end);
        let ends_in_break =
            end == layout_end || end == next && cursor.is_none_or(|cursor| history.breaks_after(cursor));
        next_time = (end < to || ends_in_break).then_some(end);
        let cursor = cursor.filter(|cursor| history.root(cursor.root).transition != Transition::Death);
        Some(cursor.map(|cursor| {
            let start = from.max(history.root(cursor.root).time).max(body.timeline.last_change_by(time));
            Interval { body, layout, cursor, start, end, ends_in_break }
        }))
    });
    intervals.flatten()
}

impl<'a> Interval<'a> {
    /// The same interval with time running backwards.
    pub fn reversed(self) -> Self {
        Self { start: self.end, end: self.start, ..self }
    }

    pub fn time_at(&self, fraction: f64) -> f64 {
        time_at([self.start, self.end], fraction)
    }

    /// A part's pose at a time of the interval, as a rewind gives it.
    pub fn pose(&self, part: usize, time: f64) -> Pose {
        self.layout.parts[part].on(self.blend(time).bone(part))
    }

    /// A part's motion through the interval.
    pub fn movement(&self, number: usize) -> Movement {
        let (history, part, times) = (&self.body.history, &self.layout.parts[number], [self.start, self.end]);
        if self.body.life.state() == State::Static {
            return Movement::rigid(RigidMotion::straight(&self.pose(number, self.start), DVec3::ZERO));
        }
        let (root, local) = (history.root_motion(self.cursor, times), history.local_motion(self.cursor, number, times));
        Movement { root, local, offset: part.has_offset.then_some(part.offset) }
    }

    pub(super) fn blend(&self, time: f64) -> Blend<'a> {
        self.body.history.blend(self.cursor, time)
    }
}

/// The time at a fraction from one time to another, even if their difference overflows.
#[inline]
pub(super) fn time_at([start, end]: [f64; 2], fraction: f64) -> f64 {
    let half = (end / 2.0 - start / 2.0) * fraction;
    let time = if half.abs() <= f64::MAX / 2.0 { start + 2.0 * half } else { start + half + half };
    if fraction >= 1.0 { end } else { time.clamp(start.min(end), start.max(end)) }
}
