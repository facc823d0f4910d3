//! When a moving shape first goes into a part from outside, for a sweep with `entering_only`.
//!
//! Seen from the part, the mover follows a curve. That is cut into chords, and each is a plain cast that starts where
//! the last one ended.

use super::filter::Filter;
use super::rewind::Rewind;
use super::seams::Accepted;
use super::time_of_impact::{Flight, PartMotion, Touch};
use crate::math::{DVec3, Frame, Vec3, max, min};
use crate::narrow::{CastHit, ShapeCast};
use crate::temporal::world::World;

/// A cast looks on to this many times its length, if the flight lasts that long. A mover that ends one cast just within
/// the skin is then hit, and cannot be rounded into starting the next one too deep to count.
const LOOK_AHEAD: f32 = 2.0;

/// No chord is a smaller share of an interval, which bounds their number.
const SHORTEST_CHORD: f32 = 1.0 / 8192.0;

/// What a sweep's casts need besides the part.
#[derive(Clone, Copy)]
pub(super) struct SweepContext<'s> {
    pub world: &'s World,
    pub filter: &'s Filter<'s>,
    /// How long the flight goes on after the interval, in lengths of the interval.
    pub rest: f32,
}

impl PartMotion<'_> {
    /// The first entry of a flight that lasts as long as the interval.
    pub(super) fn first_entry(&self, flight: Flight<'_>, context: SweepContext<'_>) -> Option<Touch> {
        let tolerance = self.tolerance(&flight);
        if !self.may_touch(&flight, tolerance) {
            return None;
        }
        if self.spin + self.curve == 0.0 {
            let hit = self.enter_along(flight, [0.0, 1.0], self.relative(&flight), context)?;
            let point = Vec3::from_array(hit.point) + self.shift() * hit.fraction;
            return Some(self.touch(CastHit { point: point.to_array(), ..hit }));
        }

        // A chord over this share of the interval strays from the curve by about a quarter of the tolerance.
        let travel = self.relative(&flight).length() + self.spin + self.curve;
        let chord = max((tolerance / (self.turn * travel)).sqrt(), SHORTEST_CHORD);
        let mut from = 0.0;
        loop {
            let touch = self.first_touch_from(flight, from, tolerance)?;
            let start = touch.hit.fraction;
            let end = min(start + chord, 1.0);
            let (point, later) = (DVec3::from(touch.hit.point), Frame::from(self.pose(end)));
            let seen_later = later.point_to_local(point + DVec3::from(flight.translation) * (end - start).into());
            let relative = Vec3::from_array((Frame::from(touch.pose).point_to_outer(seen_later) - point).to_f32());
            if let Some(hit) = self.enter_along(flight, [start, end], relative, context) {
                let fraction = start + (end - start) * hit.fraction;
                let (before, after) = (Frame::from(touch.pose), Frame::from(self.pose(fraction)));
                let point = after.point_to_outer(before.point_to_local(hit.point.into())).to_f32();
                let normal = hit.normal.map(|normal| after.rotate(before.unrotate(normal.into())).to_f32());
                return Some(self.touch(CastHit { fraction, point, normal, ..hit }));
            }
            if end >= 1.0 {
                return None;
            }
            from = end;
        }
    }

    /// Casts by `relative` at the part as it stands at `start`. The hit's fraction counts from there to `end`.
    fn enter_along(
        &self,
        flight: Flight<'_>,
        [start, end]: [f32; 2],
        relative: Vec3,
        context: SweepContext<'_>,
    ) -> Option<CastHit> {
        let reach = min((1.0 - start + context.rest) / (end - start), LOOK_AHEAD);
        let time = Some(self.interval.time_at(start)).filter(|&time| context.world.clock.is_in_window(time))?;
        let rewind = Rewind::new(context.world, time);
        let around = Accepted { rewind: &rewind, filter: context.filter };
        let cast = ShapeCast { shape: flight.shape, pose: flight.pose_at(start), translation: relative * reach };
        let hit = cast.entering(&self.part.shape, self.pose(start), 1.0 / reach, &around)?;
        Some(CastHit { fraction: min(hit.fraction * reach, 1.0), ..hit })
    }
}
