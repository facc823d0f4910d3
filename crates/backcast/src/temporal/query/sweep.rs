//! A projectile that flies through space and time.

use super::candidate::Candidate;
use super::entering::SweepContext;
use super::filter::Filter;
use super::hit::Hit;
use super::projectile::Projectile;
use super::rewind::Rewind;
use super::seams::Accepted;
use super::time_of_impact::{Flight, Interval, intervals};
use super::volume::{QUERY_SLACK, QueryVolume};
use crate::error::{Result, check_range};
use crate::math::{Pose, Vec3};
use crate::narrow::CastHit;
use crate::shape::Shape;
use crate::simd::{CastProbe, dispatch};
use crate::temporal::body::TrackedBody;
use crate::temporal::history::share;
use crate::temporal::world::World;
use crate::tree::Cast;
use crate::tree::bvh::Leaf;
use std::cmp::Ordering;
use std::ops::Range;

/// When and where a projectile first touches something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The time of impact.
    pub time: f64,
    /// The part that is touched, as it was at that time. `fraction` and `distance` count along the whole flight.
    pub hit: Hit,
}

/// An impact on one part, and what it takes to correct its normal for the parts around.
#[derive(Clone, Copy)]
struct PartImpact<'a> {
    impact: Impact,
    shape: &'a Shape,
    /// How far the whole flight would go, as seen from the part.
    relative: Vec3,
}

impl PartImpact<'_> {
    /// Earliest first, then by id, then by part.
    fn order(&self, other: &Self) -> Ordering {
        let (a, b) = (&self.impact, &other.impact);
        a.time.total_cmp(&b.time).then((a.hit.id, a.hit.part).cmp(&(b.hit.id, b.hit.part)))
    }
}

/// What [`Tracker::sweep`](crate::Tracker::sweep) gives.
pub(crate) fn sweep(
    world: &World,
    flight: Flight<'_>,
    times: Range<f64>,
    filter: &Filter<'_>,
) -> Result<Option<Impact>> {
    world.clock.check_in_window(times.start)?;
    world.clock.check_in_window(times.end)?;
    check_range("the flight's end", times.end, times.end >= times.start, "at least its start")?;
    let Flight { shape, from, translation } = flight;
    if times.start == times.end {
        let hit = Rewind::new(world, times.start).cast_shape(shape, from, translation.to_array(), filter);
        return Ok(hit.map(|hit| Impact { time: times.start, hit }));
    }
    let mut sweep = Sweep { world, flight, times: times.clone(), filter, first: None };
    sweep.search();
    Ok(sweep.first.map(|PartImpact { impact: Impact { time, hit }, shape: target, relative }| {
        // A straight cast that ends as the flight does, against the world as it stands at the impact.
        let start = Pose { position: from.position + (translation - relative) * hit.fraction, ..from };
        let around = Accepted { rewind: &Rewind::new(world, time.clamp(times.start, times.end)), filter };
        let normal = Projectile::Shape(shape, start, relative).normal_at_seam(&hit, target, &around);
        Impact { time, hit: Hit { normal, ..hit } }
    }))
}

/// A sweep that takes some time, and its first impact so far.
struct Sweep<'a> {
    world: &'a World,
    flight: Flight<'a>,
    times: Range<f64>,
    filter: &'a Filter<'a>,
    first: Option<PartImpact<'a>>,
}

impl<'a> Sweep<'a> {
    /// Walks each bucket with the leg of the flight that falls in it, and what does not move with the whole flight.
    fn search(&mut self) {
        let (world, mask, Range { start, end }) = (self.world, self.filter.mask, self.times.clone());
        for (bucket, start, end) in world.broad_phase.buckets_between(start, end) {
            let Some(leg) = self.volume(start, end) else { continue };
            let visit: &mut dyn FnMut(Leaf<'_>) -> Cast =
                &mut |leaf| self.test(&world.bodies[world.broad_phase.owners()[leaf.key() as usize].slot], start, end);
            dispatch!(simd => bucket.walk(&CastProbe::new(simd, leg.aabb, leg.translation), 1.0, mask, visit));
        }
        let Some(whole) = self.volume(start, end) else { return };
        let test: &mut dyn FnMut(&'a TrackedBody) -> Cast = &mut |body| self.test(body, start, end);
        dispatch!(simd => {
            let probe = CastProbe::new(simd, whole.aabb, whole.translation);
            world.broad_phase.sleeping().walk(&probe, 1.0, mask, |leaf| test(&world.bodies[leaf.key()]));
            world.statics.walk_chunks(&probe, 1.0, mask, #[inline(always)] |chunk| {
                chunk.bvh().walk(&probe, 1.0, mask, |leaf| test(&chunk.bodies()[leaf.key() as usize]));
                Cast::Continue
            });
        });
    }

    /// The volume of the flight between two of its times, or `None` if nothing there can be hit first.
    fn volume(&self, start: f64, end: f64) -> Option<QueryVolume> {
        let Flight { shape, from, translation } = self.flight;
        // The time of impact counts a gap as a touch by the rounding of the whole flight.
        let slack =
            (from.position * QUERY_SLACK).sum_of_magnitudes() + (translation * (2.0 * QUERY_SLACK)).sum_of_magnitudes();
        let leg = self.flight.leg(self.fraction_at(start), self.fraction_at(end));
        let volume = QueryVolume::of_shape(shape, leg.from, leg.translation)
            .filter(|_| self.first.is_none_or(|first| first.impact.time >= start))?;
        Some(QueryVolume { aabb: volume.aabb.padded(slack).finite_part()?, ..volume })
    }

    fn fraction_at(&self, time: f64) -> f64 {
        share(self.times.start, self.times.end, time)
    }

    /// Tests a body during the times from `start` to `end`.
    fn test(&mut self, body: &'a TrackedBody, start: f64, end: f64) -> Cast {
        // Intervals are cut by the flight and the samples alone, so that no bit depends on the buckets.
        for interval in intervals(body, self.times.start, self.times.end).skip_while(|interval| interval.end < start) {
            if interval.start > self.first.map_or(end, |first| first.impact.time.min(end)) {
                break;
            }
            self.first = self.impacts(interval).chain(self.first).min_by(PartImpact::order);
        }
        Cast::Continue
    }

    /// Each part's first impact within one interval.
    fn impacts(&self, interval: Interval<'a>) -> impl Iterator<Item = PartImpact<'a>> {
        let (&Self { world, flight, filter, .. }, body) = (self, interval.body);
        let (from, to) = (self.fraction_at(interval.start), self.fraction_at(interval.end));
        let (leg, context) =
            (flight.leg(from, to), SweepContext { world, filter, rest: ((1.0 - to) / (to - from)) as f32 });
        let (id, despawned) = (body.id, body.life.has_died_since(interval.start));
        let motions = filter.accepts_body(id, despawned).then(|| interval.part_motions());
        motions.into_iter().flatten().filter_map(move |motion| {
            let (part, category, shape) = (motion.number as u32, motion.part.category, &motion.part.shape);
            let touch = (motion.part.enabled && filter.accepts_part(id, part, category)).then(|| {
                if filter.entering_only { motion.first_entry(leg, context) } else { motion.first_touch(leg) }
            })??;
            let time = interval.time_at(touch.hit.fraction);
            if interval.ends_in_break && time == interval.end {
                return None;
            }
            let touched = Candidate { id, part, shape, pose: touch.pose, category, despawned, enabled: true };
            let hit = CastHit { fraction: self.fraction_at(time) as f32, ..touch.hit };
            let drift = Some(motion.shift() / (to - from) as f32).filter(|drift| drift.is_finite()).unwrap_or_default();
            let impact = Impact { time, hit: Hit::new(&touched, hit, flight.translation) };
            Some(PartImpact { impact, shape, relative: flight.translation - drift })
        })
    }
}
