//! Conservative advancement by the rules of `entering_only`.
//!
//! A plane bounds an overlap as it does a gap, so the pieces advance on through a touch until they are nearly a contact
//! tolerance deep. A short straight cast then decides whether that is an entry, as it would for pieces that do not
//! rotate.

use super::advance::{Advance, Moment, SeparatingPlane};
use crate::math::{DVec3, dmax, dmin};
use crate::narrow::convex::triangle::Facet;
use crate::narrow::ray::segment::{Entry, Segment};
use crate::narrow::seam::contact_tolerance::{CONTACT_TOLERANCE, MovingSurroundings, Vicinity, contact_tolerance};
use crate::narrow::seam::entering::Entering;
use crate::narrow::seam::entering_ray::{FrontHit, Junctions};
use crate::shape::Core;

/// Depths, in contact tolerances. From the first on, a piece may have been entered. It is more than any rounding of a
/// resting pose.
const SUSPECT: f64 = 0.75;
/// A step aims at this depth, and has reached it at the next.
const DEEPEST: f64 = 0.9;
const THROUGH: f64 = 0.88;
/// The contact tolerance of the cast that decides. It counts any start within that as outside.
const PROBE_TOLERANCES: f64 = 1.5;
/// How much deeper that cast goes.
const PROBE_DEPTH: f64 = 4.0;
/// How far a point's cast goes on beyond a piece's surface, which is enough to find it in a crack.
const CRACK_LENGTH: f64 = 64.0;

/// No cast reaches farther than this many whole motions go.
const MAX_PROBE_SPAN: f64 = 16.0;

/// The share of a motion over which a point's velocity is measured.
const INSTANT: f64 = 1e-6;

impl<'a> Advance<'_, 'a> {
    /// Where A goes into B from outside, and the point of B there. It may pass over an entry beyond `limit`. Points
    /// count from `anchor`, and the contact tolerance is that of coordinates of this `magnitude`.
    pub fn first_entry(
        &mut self,
        limit: f64,
        surroundings: &dyn MovingSurroundings<'a>,
        (anchor, magnitude): (DVec3, f64),
    ) -> Option<(Entry, DVec3)> {
        let contact_tolerance = contact_tolerance(magnitude, &self.convexes[0], &self.convexes[1]);
        let rules = Entering {
            vicinity: Vicinity { surroundings, anchor },
            magnitude: PROBE_TOLERANCES * contact_tolerance / CONTACT_TOLERANCE,
        };
        self.pass_over_face(self.tolerance + PROBE_TOLERANCES * contact_tolerance)?;
        // No entry is dated before this fraction.
        let mut earliest = self.now.fraction;
        while earliest <= limit {
            let (plane, point) = self.outer_plane(contact_tolerance);
            if plane.gap > self.tolerance {
                self.approach(plane, point)?;
                earliest = self.now.fraction;
                continue;
            }
            surroundings.move_to(self.now.fraction);
            if let Some(entry) = self.entry_here(&rules, (plane, point), contact_tolerance, earliest) {
                return Some(entry);
            }
            if plane.gap < -THROUGH * contact_tolerance {
                // Behind a triangle or inside a piece there is nothing to enter, until the motion has bent.
                self.step(plane, plane.gap - contact_tolerance, self.straight_span(self.tolerance))?;
            } else {
                self.step(plane, -DEEPEST * contact_tolerance, 0.0)?;
            }
            // A depth that was there already says nothing of when the pieces start to go deeper.
            if plane.gap < -PROBE_TOLERANCES * contact_tolerance {
                earliest = self.now.fraction;
            }
        }
        None
    }

    /// For pieces that touch, at B's `point` on this plane: the entry that they are making, if any.
    fn entry_here(
        &self,
        rules: &Entering<'_, 'a>,
        (plane, point): (SeparatingPlane, DVec3),
        contact_tolerance: f64,
        earliest: f64,
    ) -> Option<(Entry, DVec3)> {
        let (fraction, velocity) = (self.now.fraction, self.velocity_at(point));
        let (closing, left) = (-plane.normal.dot(velocity), self.end.fraction - fraction);
        if plane.gap < -SUSPECT * contact_tolerance {
            // A shape that started deep in the piece must really move deeper.
            let longest = if plane.gap < -PROBE_TOLERANCES * contact_tolerance { left } else { MAX_PROBE_SPAN };
            let (entry, point) = (closing > 0.0)
                .then(|| self.probe(rules, velocity * dmin(PROBE_DEPTH * contact_tolerance / closing, longest)))??;
            // Twice the time that this depth takes at this speed also holds for a piece that has sped up from rest.
            return Some(self.carried_to(dmax(fraction + 2.0 * plane.gap / closing, earliest), entry, point));
        }
        // A point enters a crack between two pieces without getting deep into either.
        (self.convexes[0].size <= contact_tolerance).then_some(())?;
        let to_surface = if closing > 0.0 { dmax(plane.gap, 0.0) / closing } else { 0.0 };
        let span = dmin(
            dmin(
                to_surface + CRACK_LENGTH * contact_tolerance / velocity.length(),
                self.straight_span(contact_tolerance),
            ),
            left,
        );
        let (entry, point) = self.probe(rules, velocity * span)?;
        Some(self.carried_to(fraction + span * entry.fraction, entry, point))
    }

    /// The widest plane, but a piece that has come just behind a triangle has sunk into its front.
    fn outer_plane(&mut self, contact_tolerance: f64) -> (SeparatingPlane, DVec3) {
        let ((plane, point), pair) = (self.widest_plane(), self.pair());
        let is_sunk_in = |facet: &Facet| {
            plane.gap <= self.tolerance + PROBE_TOLERANCES * contact_tolerance
                && (pair.a.reach == 0.0 || plane.normal.dot(facet.front) < -0.5)
        };
        (Facet::of(pair.b).filter(is_sunk_in).map_or(plane, |facet| SeparatingPlane::along(&pair, facet.front)), point)
    }

    /// The span over which A, as seen from B, strays from a straight line by about this much.
    fn straight_span(&self, deviation: f64) -> f64 {
        let ([a, b], (_, bound_a), (_, bound_b)) = (self.movements(), self.core(0, 1.0), self.core(1, 1.0));
        let travel = (a.root.shift - b.root.shift).length() + bound_a.speed + bound_b.speed;
        dmin((8.0 * deviation / ((a.angle() + b.angle()) * travel)).sqrt(), 1.0)
    }

    /// The velocity of A, as seen from B, at a point. A ball's spin moves none of the space that it takes up.
    fn velocity_at(&self, point: DVec3) -> DVec3 {
        let later = self.convexes_at(&Moment::new(self.movements(), self.now.fraction + INSTANT));
        let moved = |side: usize| {
            let (now, later) = (&self.convexes[side], &later[side]);
            let point = if matches!(now.core, Core::Point) { now.frame.origin } else { point };
            later.frame.point_to_outer(now.frame.point_to_local(point)) - point
        };
        (moved(0) - moved(1)) / INSTANT
    }

    /// A straight cast from here.
    fn probe(&self, rules: &Entering<'_, 'a>, translation: DVec3) -> Option<(Entry, DVec3)> {
        let (pair, ray) = (self.pair(), Segment { start: self.convexes[0].center(), translation });
        let Some(facet) = Facet::of(pair.b).filter(|_| pair.a.reach + pair.b.radius == 0.0) else {
            return rules.cast(&pair, translation);
        };
        let is_hit = |front_hit: &FrontHit| rules.is_hit(ray, front_hit, &mut Junctions::default());
        let FrontHit { fraction, .. } = rules.front_hit(ray, pair.b, None).filter(is_hit)?;
        Some((Entry { fraction, normal: Some(facet.front) }, ray.at(fraction)))
    }

    /// An entry at another fraction, with B's normal and point of now as they are then.
    fn carried_to(&self, fraction: f64, entry: Entry, point: DVec3) -> (Entry, DVec3) {
        let (now, then) = (&self.now.states[1].frame, self.movements()[1].state(fraction).frame);
        let entry = Entry { fraction, ..entry }.map_normal(|normal| then.rotate(now.unrotate(normal)));
        (entry, then.point_to_outer(now.point_to_local(point)))
    }
}
