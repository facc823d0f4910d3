//! A shape that moves through space and time: finding the parts near each leg of its path, and testing them.
//!
//! An exact test always gets an interval that is cut by the legs and the body's samples alone. So no bit of an answer
//! depends on the buckets, or on what was found before.

use super::candidate::Candidate;
use super::filter::Filter;
use super::hit::{Hit, Hits};
use super::impacts::{FirstOnEach, Found, Impact, Impacts};
use super::interval::{Interval, intervals, time_at};
use super::pass::Phase;
use super::path::{Leg, legs};
use super::rewind::Rewind;
use super::seams::AcceptedDuring;
use crate::error::{Result, check_finite, check_range};
use crate::math::{DVec3, Pose, RigidMotion, Vec3};
use crate::narrow::{CastHit, Context, Encounter, ImpactAt, Movement};
use crate::shape::{QueryVolume, Shape};
use crate::temporal::body::TrackedBody;
use crate::temporal::history::share;
use crate::temporal::statics::Static;
use crate::temporal::world::World;
use crate::tree::Cast;
use crate::tree::bvh::SearchRegion;
use std::ops::Range;

/// A leg remembers this many bodies that it has tested, as an interval may reach through many buckets.
const REMEMBERED: usize = 8;

/// What [`Tracker::sweep`](crate::Tracker::sweep) gives.
pub(crate) fn sweep(
    world: &World,
    shape: &Shape,
    (from, translation): (Pose, Vec3),
    Range { start, end }: Range<f64>,
    filter: &Filter<'_>,
) -> Result<Option<Impact>> {
    world.clock.check_in_window(start)?;
    world.clock.check_in_window(end)?;
    check_range("the flight's end", end, end >= start, "at least its start")?;
    if !from.is_finite() {
        from.validate()?;
    }
    translation.to_array().into_iter().try_for_each(|c| check_finite("translation", c.into()).map(drop))?;
    if start == end {
        let hit = Rewind::new(world, start).cast_shape(shape, from, translation.to_array(), filter);
        return Ok(hit.map(|hit| Impact { time: start, hit }));
    }
    let leg = Leg::alone(shape, RigidMotion::straight(&from, translation.into()), [start, end]);
    Ok(first_impact(world, std::iter::once(leg), filter))
}

/// What [`Tracker::sweep_path`](crate::Tracker::sweep_path) gives.
pub(crate) fn sweep_path(
    world: &World,
    shape: &Shape,
    path: &[(f64, Pose)],
    filter: &Filter<'_>,
) -> Result<Option<Impact>> {
    Ok(first_impact(world, legs(shape, path, &world.clock)?, filter))
}

/// What [`Tracker::sweep_path_all`](crate::Tracker::sweep_path_all) does.
pub(crate) fn sweep_path_all(
    world: &World,
    shape: &Shape,
    path: &[(f64, Pose)],
    filter: &Filter<'_>,
    keep: Hits,
    list: &mut Vec<Impact>,
) -> Result<()> {
    let (legs, mut impacts) = (legs(shape, path, &world.clock)?, Impacts::All(FirstOnEach::new(list, keep)));
    for leg in legs {
        LegSearch { world, filter, leg: &leg, impacts: &mut impacts }.search();
    }
    if let Impacts::All(list) = impacts {
        list.finish();
    }
    Ok(())
}

fn first_impact<'a>(world: &'a World, legs: impl Iterator<Item = Leg<'a>>, filter: &'a Filter<'a>) -> Option<Impact> {
    let (mut impacts, mut struck_on) = (Impacts::First(None), None);
    for leg in legs {
        let before = impacts.first().map(|first| first.impact);
        if before.is_some_and(|first| first.time < leg.times[0]) {
            break;
        }
        LegSearch { world, filter, leg: &leg, impacts: &mut impacts }.search();
        if impacts.first().map(|first| first.impact) != before {
            struck_on = Some(leg);
        }
    }
    Some(impacts.first()?.across_seams(&struck_on?, world, filter))
}

/// The state of one leg's traversal of the world.
struct LegSearch<'s, 'v, 'a> {
    world: &'a World,
    filter: &'a Filter<'a>,
    leg: &'s Leg<'a>,
    impacts: &'s mut Impacts<'v, 'a>,
}

impl<'a> LegSearch<'_, '_, 'a> {
    fn search(&mut self) {
        let (world, mask, times) = (self.world, self.filter.mask, self.leg.times);
        let Some(whole) = &self.leg.volume() else { return };
        for phase in Phase::of(world) {
            let (region, limit) = (SearchRegion::Along(&whole.aabb, whole.translation), self.limit(times));
            match phase {
                Phase::Statics => world.statics.level().into_iter().for_each(|level| {
                    let visit = &mut |index| self.test_static(level.view().bodies.at(index as usize));
                    level.bvh().search(region, limit, mask, visit);
                }),
                Phase::Sleeping => world.broad_phase.sleeping().search(region, limit, mask, &mut |slot| {
                    self.test_body(&world.bodies[slot], times, f64::NEG_INFINITY);
                    Cast::Clip(self.limit(times))
                }),
                Phase::Awake => self.search_buckets(whole),
            }
        }
    }

    /// Each bucket gets the stretch of the leg's volume that lies in its times.
    #[inline]
    fn search_buckets(&mut self, whole: &QueryVolume) {
        let (world, mask, times) = (self.world, self.filter.mask, self.leg.times);
        let mut tested = [(u32::MAX, 0.0); REMEMBERED];
        for (bucket, start, end) in world.broad_phase.buckets_between(times[0], times[1]) {
            if start > self.impacts.deadline() || start == times[1] && !self.leg.is_last() {
                return;
            }
            let region = SearchRegion::AlongFrom(&whole.aabb, whole.translation, self.leg.fraction_at(start) as f32);
            bucket.search(region, limit(times, self.impacts.deadline().min(end)), mask, &mut |key| {
                let (owner, (slot, until)) =
                    (&world.broad_phase.owners()[key as usize], &mut tested[key as usize % REMEMBERED]);
                if !self.filter.excludes(owner.id) {
                    let done = if *slot == owner.slot { *until } else { f64::NEG_INFINITY };
                    (*slot, *until) = (owner.slot, self.test_body(&world.bodies[owner.slot], [start, end], done));
                }
                Cast::Clip(limit(times, self.impacts.deadline().min(end)))
            });
        }
    }

    /// The fraction from one time to another, beyond which no impact matters.
    #[inline]
    fn limit(&self, times: [f64; 2]) -> f32 {
        limit(times, self.impacts.deadline())
    }

    #[inline(never)]
    fn test_static(&mut self, body: &'a Static) -> Cast {
        match body.plain() {
            Err(body) => _ = self.test_body(body, self.leg.times, f64::NEG_INFINITY),
            Ok(plain) if self.filter.accepts_plain(plain) => {
                let part = Candidate::of_plain_static(plain);
                let movement = Movement::rigid(RigidMotion::straight(&part.pose, DVec3::ZERO));
                if let Some(found) = self.test_part(&part, movement, self.leg.times) {
                    self.impacts.add(found);
                }
            }
            Ok(_) => {}
        }
        Cast::Clip(self.limit(self.leg.times))
    }

    /// Tests a body in the intervals that reach into some times of the leg, and start from `done` on. Returns the time
    /// up to which it has then been tested.
    #[inline(never)]
    fn test_body(&mut self, body: &'a TrackedBody, [start, end]: [f64; 2], mut done: f64) -> f64 {
        let [_, leg_end] = self.leg.times;
        // A bucket may start at the leg's last instant, which is an interval of its own only after a break.
        for interval in intervals(body, self.leg.times, start.min(leg_end.next_down())) {
            // An instant at the end of a leg is the start of the next.
            if interval.start > end.min(self.impacts.deadline()) || interval.start == leg_end && !self.leg.is_last() {
                break;
            }
            if interval.start >= done && self.filter.accepts_body(body.id, body.life.has_died_since(interval.start)) {
                self.test_interval(&interval);
            }
            done = done.max(interval.end);
            if interval.end >= end && end < leg_end {
                break;
            }
        }
        done
    }

    fn test_interval(&mut self, interval: &Interval<'a>) {
        let (id, times) = (interval.body.id, [interval.start, interval.end]);
        let leg = self.leg;
        interval.cull_parts(&leg.during(times), (leg.shape.reach(), leg.local_aabb.as_ref()), &mut |number, entry| {
            let (part, deadline) = (&interval.layout.parts[number], self.impacts.deadline_for(id, number as u32));
            if deadline < times[0]
                || entry > limit(times, deadline)
                || !part.enabled
                || !self.filter.accepts_part(id, number as u32, part.categories())
            {
                return;
            }
            let (shape, pose, despawned) =
                (&part.shape, interval.pose(number, times[0]), interval.body.life.has_died_since(times[0]));
            let candidate = Candidate {
                id,
                part: number as u32,
                shape,
                pose,
                category: part.categories(),
                despawned,
                enabled: true,
            };
            let found = self.test_part(&candidate, interval.movement(number), times);
            if let Some(mut found) = found.filter(|found| !(interval.ends_in_break && found.impact.time == times[1])) {
                found.impact.hit.pose = interval.pose(number, found.impact.time);
                self.impacts.add(found);
            }
        });
    }

    /// The first impact on a part, which has its pose at the first of the two times that its movement takes.
    #[inline]
    fn test_part(&self, part: &Candidate<'a>, movement: Movement, times: [f64; 2]) -> Option<Found<'a>> {
        let (leg, deadline) = (self.leg, self.impacts.deadline_for(part.id, part.part));
        (deadline >= times[0]).then_some(())?;
        let mover = (leg.shape, Movement::rigid(leg.during(times)));
        let surroundings = AcceptedDuring::new(self.world, self.filter, times);
        let magnitude = || leg.magnitude.max(steady_magnitude(&part.pose, self.world.is_static(part.id)));
        let context = Context { surroundings: &surroundings, entering_only: self.filter.entering_only.then(magnitude) };
        let encounter =
            Encounter { mover, target: (part.shape, movement), mask: self.filter.mask, target_pose: part.pose };
        let ImpactAt { fraction, hit, relative } = encounter.first_impact(limit(times, deadline), Some(context))?;

        let time = time_at(times, fraction);
        let hit = CastHit { fraction: share(leg.path_times[0], leg.path_times[1], time) as f32, ..hit };
        let hit = Hit { distance: leg.distance_at(time) as f32, ..Hit::new(part, hit, Vec3::ZERO) };
        let lengths = (leg.fraction_at(times[1]) - leg.fraction_at(times[0])).recip();
        let relative = relative.map(|relative| if lengths.is_finite() { relative * lengths } else { leg.motion.shift });
        Some(Found { impact: Impact { time, hit }, target: part.shape, relative })
    }
}

/// The fraction from one time to another that is no earlier than a deadline, and at most 1. It allows for all the
/// fractions that round to the deadline's time, which at a large time are many.
#[inline]
fn limit([start, end]: [f64; 2], deadline: f64) -> f32 {
    if deadline >= end { 1.0 } else { (share(start, end, deadline.next_up()) as f32).next_up().clamp(0.0, 1.0) }
}

/// The largest coordinate of a part's position. For one that can move it is rounded up to a power of two, so that the
/// contact tolerance does not shrink from one sample to the next.
fn steady_magnitude(pose: &Pose, is_static: bool) -> f64 {
    /// The bits of an `f32`'s exponent.
    const EXPONENT: u32 = 0xff << 23;
    let magnitude = pose.position.abs().max_element();
    if is_static { magnitude } else { 2.0 * f32::from_bits(magnitude.to_bits() & EXPONENT) }.into()
}
