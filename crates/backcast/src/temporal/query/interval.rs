//! The intervals of time in which a body moves smoothly, and the parts that a moving shape may touch in one.

use super::volume::{QUERY_SLACK, QueryVolume};
use crate::math::{DVec3, Glide, Pose, Vec3};
use crate::narrow::Movement;
use crate::simd::{LANES, Lanes, dispatch, f32x8, prelude::*};
use crate::temporal::body::{Layout, State, TrackedBody};
use crate::temporal::broad_phase::ROTATION_SLACK;
use crate::temporal::history::{Arrival, Blend, Cursor, Poses};

/// From `start` to `end`, a body is present and has one shape and one pair of samples.
#[derive(Clone, Copy)]
pub(crate) struct Interval<'a> {
    pub body: &'a TrackedBody,
    pub layout: &'a Layout,
    cursor: Cursor,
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
        let cursor = cursor.filter(|cursor| history.root(cursor.root).arrival != Arrival::Death);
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
            return Movement::rigid(Glide::straight(&self.pose(number, self.start), DVec3::ZERO));
        }
        let (root, local) = (history.root_glide(self.cursor, times), history.local_glide(self.cursor, number, times));
        Movement { root, local, offset: part.has_offset.then_some(part.offset) }
    }

    fn blend(&self, time: f64) -> Blend<'a> {
        self.body.history.blend(self.cursor, time)
    }

    /// Offers `visit` each part that a ball may touch as it moves in a straight line, with the fraction before which it
    /// cannot.
    pub(super) fn cull_parts(&self, [from, to]: [DVec3; 2], radius: f32, visit: &mut dyn FnMut(usize, f32)) {
        let blends = [self.blend(self.start), self.blend(self.end)];
        let roots = [blends[0].root(), blends[1].root()];
        let (start, end) = (from - roots[0].position.into(), to - roots[1].position.into());
        let (mut way, turn) = (Vec3::from(end - start), roots[0].rotation.angle_bound(roots[1].rotation));
        // The root's position was rounded at both ends.
        let mut more = QUERY_SLACK * (roots[0].position.sum_of_magnitudes() + roots[1].position.sum_of_magnitudes());
        if turn > 0.0 {
            // In the root's frame the ball follows a curve, which strays from its chord by an eighth of its acceleration.
            let (turn, farthest) = (turn + ROTATION_SLACK, start.length().max(end.length()) as f32);
            more += turn * (turn * farthest + 2.0 * way.length()) / 8.0 + ROTATION_SLACK * farthest;
            way = roots[0].rotation.rotate(roots[1].rotation.inverse().rotate(end.into())) - start.into();
        }
        let volume = QueryVolume::of_ball(from.into(), radius + more, way).filter(|_| more.is_finite());
        let beam = volume.map_or(crate::simd::Beam::EVERYWHERE, |volume| volume.beam_within(&roots[0], 0.0));
        for (group, spheres) in self.layout.spheres.iter().enumerate() {
            let (lanes, entries) = dispatch!(simd => {
                let (touched, entries) = match blends[0].local_rows(simd, group).zip(blends[1].local_rows(simd, group)) {
                    Some(([a, b, c], [x, y, z])) => {
                        let slide = ((x - a) * (x - a) + (y - b) * (y - b) + (z - c) * (z - c)).sqrt();
                        let radii = f32x8::load_array_ref(simd, &spheres.reaches) + slide * (0.5 + ROTATION_SLACK);
                        beam.entries([(a + x) * 0.5, (b + y) * 0.5, (c + z) * 0.5], radii)
                    }
                    None => beam.entries(spheres.center_rows(simd), f32x8::load_array_ref(simd, &spheres.radii)),
                };
                (touched.to_bitmask() as u8, entries.to_array())
            });
            for lane in Lanes(lanes).filter(|&lane| spheres.unused[lane] == 0) {
                visit(group * LANES + lane, entries[lane]);
            }
        }
    }
}

/// The time at a fraction from one time to another, even if their difference overflows.
#[inline]
pub(super) fn time_at([start, end]: [f64; 2], fraction: f64) -> f64 {
    let half = (end / 2.0 - start / 2.0) * fraction;
    let time = if half.abs() <= f64::MAX / 2.0 { start + 2.0 * half } else { start + half + half };
    if fraction >= 1.0 { end } else { time.clamp(start.min(end), start.max(end)) }
}
