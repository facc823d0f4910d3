//! A projectile that flies through space and time.

use super::entry::Onward;
use super::moment::share;
use super::rewind::{Mover, Zone};
use super::stretch::{Flight, Stretch};
use super::{Candidate, Filter, Hit, Tracker};
use crate::error::{Result, check_range};
use crate::math::{Pose, Vec3};
use crate::narrow::CastHit;
use crate::shape::Shape;
use crate::simd::{CastProbe, dispatch};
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
struct Strike<'a> {
    impact: Impact,
    shape: &'a Shape,
    /// How far the whole flight would go, as seen from the part.
    relative: Vec3,
}

impl Strike<'_> {
    /// Earliest first, then by id, then by part.
    fn order(&self, other: &Self) -> Ordering {
        let (a, b) = (&self.impact, &other.impact);
        a.time.total_cmp(&b.time).then((a.hit.id, a.hit.part).cmp(&(b.hit.id, b.hit.part)))
    }
}

impl Tracker {
    /// Flies `shape` from the pose `from` by `translation` during `times`, both ends included, while the targets move
    /// on, and returns the first impact. For a point, pass a sphere of radius 0.
    ///
    /// It cannot tunnel. Against a part that does not turn it is as exact as a cast; against one that does, it may stop
    /// early by 1e-4 of the part's reach. Both times must lie in the window. A pose or translation that is not finite
    /// finds nothing.
    pub fn sweep(
        &self,
        shape: &Shape,
        from: Pose,
        translation: impl Into<[f32; 3]>,
        times: Range<f64>,
        filter: &Filter<'_>,
    ) -> Result<Option<Impact>> {
        self.check_in_window(times.start)?;
        self.check_in_window(times.end)?;
        check_range("the flight's end", times.end, times.end >= times.start, "at least its start")?;
        if times.start == times.end {
            let hit = self.at(times.start)?.cast_shape(shape, from, translation, filter);
            return Ok(hit.map(|hit| Impact { time: times.start, hit }));
        }
        let flight = Flight { shape, from, translation: Vec3::from_array(translation.into()) };
        let Some(whole) = Zone::of_shape(shape, from, flight.translation) else { return Ok(None) };
        let mut first: Option<Strike<'_>> = None;
        for (bvh, start, end) in
            self.buckets.between(times.start, times.end).chain([(&self.statics, times.start, times.end)])
        {
            if first.is_some_and(|first| first.impact.time < start) {
                continue;
            }
            let leg = flight.leg(share(times.start, times.end, start), share(times.start, times.end, end));
            let zone = Zone::of_shape(shape, leg.from, leg.translation);
            let Some(mover) = zone.and_then(|zone| zone.mover.padded(whole.slack).finite_part()) else { continue };
            let visit: &mut dyn FnMut(Leaf<'_>) -> Cast = &mut |leaf| {
                // Stretches are cut by the flight and the samples alone, so that no bit depends on the buckets.
                let stretches = self.trace(self.track_in(leaf.key())).stretches(times.start, times.end);
                for stretch in stretches.skip_while(|stretch| stretch.end < start) {
                    if stretch.start > first.map_or(end, |first| first.impact.time.min(end)) {
                        break;
                    }
                    first = strikes(self, stretch, &flight, &times, filter).chain(first).min_by(Strike::order);
                }
                Cast::Continue
            };
            dispatch!(simd => bvh.walk(&CastProbe::new(simd, mover, leg.translation), 1.0, filter.mask, visit));
        }
        let Some(Strike { impact: Impact { time, hit }, shape: target, relative }) = first else { return Ok(None) };
        // A straight cast that ends as the flight does, against the world as it stands at the impact.
        let start = from.position + (flight.translation - relative) * hit.fraction;
        let mover = Mover::Shape(shape, Pose { position: start, ..from }, relative);
        let normal = self.at(time.clamp(times.start, times.end))?.normal_at_seam(&hit, target, mover, filter);
        Ok(Some(Impact { time, hit: Hit { normal, ..hit } }))
    }
}

/// Each part's first impact within one stretch.
fn strikes<'a>(
    tracker: &'a Tracker,
    stretch: Stretch<'a>,
    flight: &Flight<'_>,
    times: &Range<f64>,
    filter: &'a Filter<'a>,
) -> impl Iterator<Item = Strike<'a>> {
    let along = |time: f64| share(times.start, times.end, time);
    let leg = flight.leg(along(stretch.start), along(stretch.end));
    let share_of_flight = along(stretch.end) - along(stretch.start);
    let onward = Onward { tracker, filter, rest: ((1.0 - along(stretch.end)) / share_of_flight) as f32 };
    let (id, despawned) = (stretch.track.id, stretch.track.last_death > stretch.start);
    let paths = filter.accepts_body(id, despawned).then(|| stretch.paths());
    paths.into_iter().flatten().filter_map(move |path| {
        let (part, category) = (path.number as u32, path.part.category);
        let touch = (path.part.enabled && filter.accepts_part(id, part, category))
            .then(|| if filter.entering_only { path.first_entry(leg, onward) } else { path.first_touch(leg) })??;
        let time = stretch.time_at(touch.hit.fraction);
        if stretch.ends_in_break && time == stretch.end {
            return None;
        }
        let touched =
            Candidate { id, part, shape: &path.part.shape, pose: touch.pose, category, despawned, enabled: true };
        let hit = CastHit { fraction: along(time) as f32, ..touch.hit };
        let drift = Some(path.shift() / share_of_flight as f32).filter(|drift| drift.is_finite()).unwrap_or_default();
        let impact = Impact { time, hit: Hit::new(&touched, hit, flight.translation) };
        Some(Strike { impact, shape: touched.shape, relative: flight.translation - drift })
    })
}
