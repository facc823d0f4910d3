//! When a shot that missed would have hit a body.
//!
//! Sweeping the body's parts against the shot gives the spans of time in which they touch it. Whether something else
//! stands in front then has no closed form, as doors and other bodies move too. So each span is walked with real casts,
//! and the first that hits the body is refined by bisection. An offset is only ever reported if its own cast has hit.

use super::near_miss::piece_near;
use crate::math::{DVec3, Ray, RigidMotion};
use crate::narrow::{Encounter, Movement, Target, cast_shape_within};
use crate::shape::QueryVolume;
use crate::temporal::query::{Filter, Hit, Interval, Projectile, Rewind, intervals};

/// The shortest step along a span, as a share of it. A walk starts with this one, as a sweep stops just short of a
/// touch.
const SHORTEST_STEP: f64 = 1.0 / 1024.0;
/// Steps double up to this share of the span, and of the time between two samples of whatever is in the way.
const LONGEST_STEP: f64 = 1.0 / 16.0;
/// Bisection leaves this share of the span between an offset that hits and one that does not.
const RESOLUTION: f64 = 1.0 / (1 << 20) as f64;
/// The shot is cut this share beyond a wall, which is more than the rounding of its fraction.
const WALL_SLACK: f32 = 1e-4;

/// A shot that touches no body but the level.
pub(super) struct MissedShot<'s, 'a> {
    pub rewind: &'s Rewind<'a>,
    pub ray: Ray,
    pub radius: f32,
    pub projectile: Projectile<'s>,
    pub filter: &'s Filter<'s>,
    /// On the level, if there is one.
    pub hit: Option<Hit>,
}

/// What the shot does with one offset.
enum Outcome {
    /// With the part that it hits.
    Hits(u32),
    /// With the body in the way, and the time at which that is seen.
    Blocked(u64, f64),
    Misses,
}

impl MissedShot<'_, '_> {
    /// The least offset with which it hits a body first. `part` gives the time at which that body is seen.
    pub fn time_offset(&self, id: u64, part: u32) -> Option<f64> {
        let (clock, target) = (&self.rewind.world.clock, self.rewind.world.find(id)?);
        let (seen, ray) = (self.rewind.view.part_time(target, part as usize), self.ray_up_to_wall());
        let volume = QueryVolume::of_ball(ray.origin, self.radius, ray.translation)?;
        let search = Search { shot: self, target: id, seen, ray, volume };
        let oldest = clock.oldest().max(f64::MIN);
        let before: Vec<Interval<'_>> = intervals(target, [oldest, seen], oldest).collect();
        let earlier = search.least_offset(before.into_iter().rev().map(Interval::reversed), None);
        search.least_offset(intervals(target, [seen, clock.now()], seen), earlier)
    }

    /// A static body that never changes stops the shot at every time, so nothing behind it needs a look.
    fn ray_up_to_wall(&self) -> Ray {
        let is_fixed = |hit: &Hit| self.rewind.is_constant(hit.id);
        let fraction = self.hit.filter(is_fixed).map_or(1.0, |hit| (hit.fraction * (1.0 + WALL_SLACK)).min(1.0));
        Ray { translation: self.ray.translation * fraction, ..self.ray }
    }
}

struct Search<'s, 'a> {
    shot: &'s MissedShot<'s, 'a>,
    target: u64,
    /// The time at which the shot saw the target.
    seen: f64,
    /// As much of the shot as can ever reach the target.
    ray: Ray,
    volume: QueryVolume,
}

impl<'a> Search<'_, 'a> {
    /// Improves on `best` with intervals that lead away from the time that was seen.
    fn least_offset(&self, intervals: impl Iterator<Item = Interval<'a>>, mut best: Option<f64>) -> Option<f64> {
        let improves = |offset: f64, best: Option<f64>| best.is_none_or(|best| offset.abs() < best.abs());
        for interval in intervals {
            if !improves(interval.start - self.seen, best) {
                break;
            }
            let mut spans = self.contact_spans(interval);
            // A blend of two times takes a short cut, and may touch the shot where the body's own way does not.
            spans.extend(self.shot.rewind.view.blend.map(|_| [interval.start, interval.end]));
            let mut spans = Vec::from_iter(spans.into_iter().map(|span| span.map(|time| time - self.seen)));
            spans.sort_by(|a, b| a[0].abs().total_cmp(&b[0].abs()));
            for span in spans {
                if improves(span[0], best) {
                    best = self.walk(span).filter(|&offset| improves(offset, best)).or(best);
                }
            }
        }
        best
    }

    /// For each part that touches the shot within an interval, the first and the last time at which it does.
    fn contact_spans(&self, interval: Interval<'a>) -> Vec<[f64; 2]> {
        let (filter, scenery, id) = (self.shot.filter, self.shot.rewind.world.scenery, self.target);
        let mut spans = Vec::new();
        if filter.accepts_body(id, interval.body.life.has_died_since(interval.start.min(interval.end))) {
            interval.parts_along(&self.volume, &mut |number| {
                let part = &interval.layout.parts[number];
                if part.enabled
                    && !part.shape.matches_throughout(scenery, part.category)
                    && filter.accepts_part(id, number as u32, part.categories())
                    && let Some(first) = self.first_touch(interval, number)
                {
                    spans.push([first, self.first_touch(interval.reversed(), number).unwrap_or(interval.end)]);
                }
            });
        }
        spans
    }

    fn first_touch(&self, interval: Interval<'a>, number: usize) -> Option<f64> {
        let (part, movement) = (&interval.layout.parts[number], interval.movement(number));
        let (start, shift, arm) = movement.straight_ball();
        let reach = shift.length() / 2.0 + arm + part.shape.wide_reach();
        let (shape, from) = piece_near(self.ray, self.shot.radius, (start + shift * 0.5).into(), reach as f32)?;
        let (mover, target) =
            ((&shape, Movement::rigid(RigidMotion::straight(&from, DVec3::ZERO))), (&part.shape, movement));
        let encounter = Encounter {
            mover,
            target,
            mask: self.shot.filter.mask,
            target_pose: interval.pose(number, interval.start),
        };
        encounter.first_impact(1.0, None).map(|touch| interval.time_at(touch.fraction))
    }

    /// The first offset from one end of a span to the other with which the shot hits.
    fn walk(&self, [first, last]: [f64; 2]) -> Option<f64> {
        let length = last - first;
        let (mut share, mut step, mut missed) = (0.0, SHORTEST_STEP, None);
        loop {
            let offset = if share < 1.0 { first + length * share } else { last };
            let longest = match self.cast(offset) {
                Outcome::Hits(part) => {
                    return Some(missed.map_or(offset, |missed| self.refine([missed, offset], part, length)));
                }
                _ if share >= 1.0 || offset == last => return None,
                Outcome::Blocked(blocker, time) => self.step_beside(blocker, time, length),
                Outcome::Misses => LONGEST_STEP,
            };
            (share, missed) = (share + step.min(longest).max(SHORTEST_STEP), Some(offset));
            step = (2.0 * step).min(LONGEST_STEP);
        }
    }

    /// The longest step, as a share of a span of this signed length, that follows a blocker's own motion and changes.
    fn step_beside(&self, blocker: u64, time: f64, length: f64) -> f64 {
        let world = self.shot.rewind.world;
        let window = [world.clock.oldest().max(f64::MIN), world.clock.now()];
        let Some(own) = world.find(blocker).and_then(|body| intervals(body, window, time).next()) else {
            return LONGEST_STEP;
        };
        let remaining = if length > 0.0 { own.end - time } else { time - own.start };
        remaining.min((own.end - own.start) * LONGEST_STEP) / length.abs()
    }

    /// The offset at which the shot starts to hit, between one that misses and one that hits `part`. That is mostly where
    /// it starts to touch this part, which is quick to find, and which two casts then prove.
    fn refine(&self, ends: [f64; 2], part: u32, span: f64) -> f64 {
        let MissedShot { rewind, ray, projectile, filter, .. } = *self.shot;
        let mover = projectile.as_shape();
        let touches = |offset: f64| {
            let posed = rewind.shifted(offset).ok().and_then(|view| view.part(self.target, part));
            posed.is_some_and(|(part, pose)| {
                let target = Target { shape: &part.shape, mask: filter.mask };
                cast_shape_within(mover.shape, mover.pose, ray, (target, pose), 1.0).is_some()
            })
        };
        let hits = |offset: f64| matches!(self.cast(offset), Outcome::Hits(_));
        match bisect(ends, span, &touches) {
            [before, first] if hits(first) && !hits(before) => first,
            _ => bisect(ends, span, &hits)[1],
        }
    }

    fn cast(&self, offset: f64) -> Outcome {
        let MissedShot { rewind, projectile, filter, .. } = *self.shot;
        // `shifted` would clamp a sum that has rounded out of the window, but `at` would refuse it.
        let view = rewind.shifted(offset).ok().filter(|_| rewind.world.clock.is_in_window(self.seen + offset));
        let outcome = view.and_then(|view| {
            let Hit { id, part, .. } = view.first_hit(projectile, filter)?;
            if id == self.target && !view.is_level(id, part) {
                return Some(Outcome::Hits(part));
            }
            Some(Outcome::Blocked(id, view.part_time(id, part)?))
        });
        outcome.unwrap_or(Outcome::Misses)
    }
}

/// Narrows two offsets, of which only the second passes a test.
fn bisect(mut ends: [f64; 2], span: f64, passes: &dyn Fn(f64) -> bool) -> [f64; 2] {
    let mut gap = ((ends[1] - ends[0]) / span).min(1.0);
    while gap > RESOLUTION {
        gap /= 2.0;
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(passes(middle))] = middle;
    }
    ends
}
