//! When a moving shape first goes into a part from outside, for a sweep with `entering_only`.
//!
//! Seen from the part, the mover follows a curve. That is cut into chords, and each is a plain cast that starts where
//! the last one ended.

use super::Filter;
use super::Tracker;
use super::rewind::Accepted;
use super::stretch::{Flight, Path, Touch};
use crate::math::{DVec3, Frame, Vec3, max, min};
use crate::narrow::{CastHit, ShapeCast};

/// A cast looks on to this many times its length, if the flight lasts that long. A mover that ends one cast just within
/// the skin is then hit, and cannot be rounded into starting the next one too deep to count.
const LOOK_AHEAD: f32 = 2.0;

/// No chord is a smaller share of a stretch, which bounds their number.
const SHORTEST_CHORD: f32 = 1.0 / 8192.0;

/// What a sweep's casts need besides the part.
#[derive(Clone, Copy)]
pub(super) struct Onward<'s> {
    pub tracker: &'s Tracker,
    pub filter: &'s Filter<'s>,
    /// How long the flight goes on after the stretch, in lengths of the stretch.
    pub rest: f32,
}

impl Path<'_> {
    /// The first entry of a flight that lasts as long as the stretch.
    pub fn first_entry(&self, flight: Flight<'_>, onward: Onward<'_>) -> Option<Touch> {
        let tolerance = self.tolerance(&flight);
        if !self.may_touch(&flight, tolerance) {
            return None;
        }
        if self.spin + self.curve == 0.0 {
            let hit = self.enter_along(flight, [0.0, 1.0], self.relative(&flight), onward)?;
            let point = Vec3::from_array(hit.point) + self.shift() * hit.fraction;
            return Some(self.touch(CastHit { point: point.to_array(), ..hit }));
        }

        // A chord over this share of the stretch strays from the curve by about a quarter of the tolerance.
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
            if let Some(hit) = self.enter_along(flight, [start, end], relative, onward) {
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
        onward: Onward<'_>,
    ) -> Option<CastHit> {
        let reach = min((1.0 - start + onward.rest) / (end - start), LOOK_AHEAD);
        let rewind = onward.tracker.at(self.stretch.time_at(start)).ok()?;
        let around = Accepted { rewind: &rewind, filter: onward.filter };
        let cast = ShapeCast { shape: flight.shape, pose: flight.pose_at(start), translation: relative * reach };
        let hit = cast.entering(&self.part.shape, self.pose(start), 1.0 / reach, &around)?;
        Some(CastHit { fraction: min(hit.fraction * reach, 1.0), ..hit })
    }
}
