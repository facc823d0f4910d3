//! Casts that hit only what they go into from outside.
//!
//! A mover enters a piece if it moves deeper, and the volume that it sweeps overlaps the piece by more than the contact
//! tolerance. Depth is concave along a straight path, so the slope at the first touch tells whether it ever grows.
//! Neither test depends on the length of the step, so small steps add up to no more than the contact tolerance.
//!
//! That leaves the cases in which a piece alone cannot tell, which are settled by looking at its neighbours: a shape
//! that is [sunk](super::sunk) in a surface of many pieces, and a ray that runs down a [crack](super::crack) between
//! two.

use super::contact_tolerance::{CONTACT_TOLERANCE, LOOK_TOLERANCES, Vicinity, contact_tolerance, is_closing};
use super::depth::{deepest_along, depenetration_normal, goes_deeper};
use super::exposure::Neighbors;
use super::sunk::{Overlaps, lands_on_face};
use crate::math::{DVec3, dmax};
use crate::narrow::convex::pair::{CONVERGED, Pair};
use crate::narrow::convex::triangle::Facet;
use crate::narrow::ray::segment::Entry;
use crate::shape::Core;

/// The radius, in contact tolerances, of a probe beside a surface. It misses the surface itself, and finds a neighbour
/// that is flush with it.
pub(crate) const AROUND_TOLERANCES: f64 = 1.5;

/// A ray that starts no more than this many contact tolerances deep starts outside. The last step may have ended a
/// whole contact tolerance deep, and both its end and the contact tolerance are rounded anew for the next.
pub(crate) const OUTSIDE_TOLERANCES: f64 = 2.0;

/// The rules of `entering_only` for one cast at one shape.
pub(crate) struct Entering<'s, 'a> {
    pub vicinity: Vicinity<'s, 'a>,
    /// The largest coordinate of the two shapes' positions.
    pub magnitude: f64,
}

/// Where a mover starts to go into a piece, as far as that piece alone can tell.
#[derive(Clone, Copy)]
pub(crate) struct EntryCandidate {
    pub fraction: f64,
    normal: DVec3,
    point: DVec3,
    /// Whether it is no entry until it is [confirmed](Entering::confirm).
    pub needs_neighbors: bool,
}

impl EntryCandidate {
    pub fn entry(&self) -> (Entry, DVec3) {
        (Entry { fraction: self.fraction, normal: Some(self.normal) }, self.point)
    }
}

impl<'a> Entering<'_, 'a> {
    /// At least the contact tolerance of any two pieces of shapes that reach this far, as far as a ray may start within
    /// it.
    pub fn max_contact_tolerance(&self, mover_reach: f64, target_reach: f64) -> f64 {
        // A triangle's reach is its first vertex's plus its size.
        let widest = CONTACT_TOLERANCE * dmax(self.magnitude, 3.0 * dmax(mover_reach, target_reach));
        OUTSIDE_TOLERANCES * widest + 4.0 * CONVERGED * mover_reach
    }

    /// Where A goes into B, and the point of B there. The entry has a normal.
    #[inline(never)]
    pub fn cast(&self, pair: &Pair<'_>, translation: DVec3) -> Option<(Entry, DVec3)> {
        self.confirm(pair, translation, &self.candidate(pair, translation, 1.0)?, (&mut Overlaps::new(), 0))
    }

    /// Where A starts to go into B, judged by B alone. It may pass over a candidate beyond `limit`.
    pub fn candidate(&self, pair: &Pair<'_>, translation: DVec3, limit: f32) -> Option<EntryCandidate> {
        let (contact_tolerance, direction, facet) =
            (contact_tolerance(self.magnitude, pair.a, pair.b), translation.unit()?, Facet::of(pair.b));
        let behind_front = match facet {
            Some(Facet { front, .. }) => {
                let depth = (!is_closing(-front, translation)).then(|| pair.depth_along(front))?;
                (depth + dmax(-front.dot(translation), 0.0) > contact_tolerance).then_some(Some(depth))?
            }
            // A triangle without area has no front.
            None if matches!(pair.b.core, Core::Triangle(_)) => return None,
            None => None,
        };

        let is_ray = pair.a.size <= contact_tolerance;
        let in_crack = || {
            let (Entry { fraction, normal }, point) =
                is_ray.then(|| self.vicinity.enter_crack(pair, translation, contact_tolerance))??;
            Some(EntryCandidate { fraction, normal: normal?, point, needs_neighbors: false })
        };
        // A face that parts them at the start spares the search for their gap.
        let starts_apart = !is_ray
            && match behind_front {
                Some(depth) => depth < -2.0 * contact_tolerance,
                None => match pair.enter_hull_planes(translation, 2.0 * contact_tolerance) {
                    Some(entry) => entry?.normal.is_some(),
                    None => false,
                },
            };
        // A ray that goes into nothing may still go into a crack, and sooner.
        let latest = if is_ray { f64::INFINITY } else { limit.next_up().into() };
        let at_start = (!starts_apart).then(|| pair.gap_up_to(contact_tolerance)).flatten();
        let starts_deep =
            at_start.is_some_and(|gap| pair.radius() - gap.distance > OUTSIDE_TOLERANCES * contact_tolerance);
        let (fraction, normal, point) = match at_start {
            Some(_) if starts_deep && pair.a.reach == 0.0 => return None,
            Some(gap) => (0.0, depenetration_normal(pair, &gap), gap.on_b + gap.normal * pair.b.radius),
            None => match pair.cast_within(translation, latest) {
                Some((entry, point)) => (entry.fraction, entry.normal.unwrap_or(-direction), point),
                None => return in_crack(),
            },
        };
        let goes_in = is_closing(normal, translation)
            && deepest_along(pair, translation, normal) > contact_tolerance
            && (starts_deep || goes_deeper(pair, translation, (fraction, point), contact_tolerance));
        if !goes_in {
            return in_crack();
        }
        let is_clear = facet.is_none_or(|facet| is_closing(facet.front, translation))
            && lands_on_face(pair, translation, (fraction, normal), contact_tolerance);
        Some(EntryCandidate { fraction, normal, point, needs_neighbors: !is_clear })
    }

    /// Confirms a candidate against the neighbouring pieces, and gives its entry. `overlaps` are kept for A's piece of
    /// this number.
    pub fn confirm(
        &self,
        pair: &Pair<'_>,
        translation: DVec3,
        candidate @ &EntryCandidate { fraction, normal, point, needs_neighbors }: &EntryCandidate,
        overlaps: (&mut Overlaps<'a>, u32),
    ) -> Option<(Entry, DVec3)> {
        if !needs_neighbors {
            return Some(candidate.entry());
        }
        if Facet::of(pair.b).is_some_and(|facet| self.slides_over(pair, &facet, (normal, point), translation)) {
            return None;
        }
        let contact_tolerance = contact_tolerance(self.magnitude, pair.a, pair.b);
        let normal =
            self.vicinity.normal_where_sunk(pair, translation, (fraction, normal), contact_tolerance, overlaps)?;
        Some((Entry { fraction, normal: Some(normal) }, point))
    }

    /// Whether A moves along a triangle, and meets an edge of it beyond which the surface goes on. That is quicker to
    /// tell than what A is sunk in, which on a fine mesh is many triangles.
    fn slides_over(&self, pair: &Pair<'_>, facet: &Facet, (normal, point): (DVec3, DVec3), translation: DVec3) -> bool {
        let (contact_tolerance, outward) =
            (contact_tolerance(self.magnitude, pair.a, pair.b), normal - facet.front * normal.dot(facet.front));
        let is_covered = |outward: DVec3| {
            let beyond =
                point - normal * pair.b.radius + outward * (pair.b.radius + LOOK_TOLERANCES * contact_tolerance);
            self.vicinity.is_covered(beyond, AROUND_TOLERANCES * contact_tolerance)
        };
        !is_closing(facet.front, translation) && outward.unit().is_none_or(is_covered)
    }
}
