//! Casts that hit only what they go into from outside.
//!
//! A mover enters a piece if the volume that it sweeps overlaps the piece by more than the skin. That leaves the cases
//! in which a piece alone cannot tell, as a ray along a face of a box may run over a floor or down a crack in it. Those
//! are settled by looking at the neighbours.

use super::faces::is_same_direction;
use super::pair::{CONVERGED, Pair};
use super::ray::{Entry, Segment};
use super::skin::{SKIN, Vicinity, is_within, skin};
use super::triangle::Facet;
use crate::math::{DVec3, dmax, dmin};
use crate::shape::{Convex, Core, Sweep};
use smallvec::SmallVec;

/// To see what lies beside a surface, look this many skins away from it...
const LOOK_SKINS: f64 = 4.0;
/// ...and this many around, which misses the surface itself and finds a neighbour that is flush with it.
const AROUND_SKINS: f64 = 1.5;

/// How many skins on a ray is checked for being in a crack. One that enters at a slant is deep enough only at the second.
const PINCH_SKINS: [f64; 2] = [LOOK_SKINS, 4.0 * LOOK_SKINS];

/// The rules of `entering_only` for one cast at one shape.
pub(super) struct Entering<'s, 'a> {
    pub vicinity: Vicinity<'s, 'a>,
    /// The largest coordinate of the two shapes' positions.
    pub magnitude: f64,
}

impl<'a> Entering<'_, 'a> {
    /// At least the skin of any two pieces of shapes that reach this far.
    pub fn widest_skin(&self, mover_reach: f64, target_reach: f64) -> f64 {
        // A triangle's reach is its first corner's plus its size.
        SKIN * dmax(self.magnitude, 3.0 * dmax(mover_reach, target_reach)) + 4.0 * CONVERGED * mover_reach
    }

    /// Where A goes into B, and the point of B there. The entry has a normal.
    pub fn cast(&self, pair: &Pair<'_>, translation: DVec3) -> Option<(Entry, DVec3)> {
        let (skin, direction, facet) = (skin(self.magnitude, pair.a, pair.b), translation.unit()?, Facet::of(pair.b));
        // A triangle without area has no front.
        if facet.is_none() && matches!(pair.b.core, Core::Triangle(_)) {
            return None;
        }
        let closing = facet.map(|facet| -facet.front.dot(translation));
        if let (Some(facet), Some(closing)) = (facet, closing)
            && (closing < -skin || pair.depth_along(facet.front) + dmax(closing, 0.0) <= skin)
        {
            return None;
        }

        let (mut fraction, mut allowed) = (0.0, skin);
        let (normal, point) = match pair.gap_up_to(skin) {
            Some(gap) => {
                let depth = pair.radius() - gap.distance;
                if depth > skin && pair.a.reach == 0.0 {
                    return None;
                }
                allowed += if depth > skin { depth } else { 0.0 };
                (gap.normal, gap.on_b + gap.normal * pair.b.radius)
            }
            None => {
                let (entry, point) = pair.cast(translation).or_else(|| graze(pair, translation, skin))?;
                fraction = entry.fraction;
                (entry.normal.unwrap_or(-direction), point)
            }
        };
        let depth_at_end = pair.depth_along(normal) + dmax(-normal.dot(translation), 0.0);
        if depth_at_end <= allowed || swept_depth(pair, translation).is_none_or(|depth| depth <= allowed) {
            let left = translation.length() * (1.0 - fraction);
            let is_pinched_at = |on: f64| on < left && self.is_pinched(point + direction * on, direction, normal, skin);
            let is_pinched = pair.a.size <= skin && PINCH_SKINS.into_iter().any(|skins| is_pinched_at(skins * skin));
            let faces_ray =
                || if normal.dot(direction) < 0.0 { normal } else { self.mouth(point, direction, normal, skin) };
            return is_pinched.then(|| (Entry { fraction, normal: Some(faces_ray()) }, point));
        }

        // A mover that is sunk in a floor, and slides along it, meets the edges of the triangles ahead.
        if let (Some(facet), Some(closing)) = (facet, closing)
            && closing <= skin
            && !is_same_direction(normal, facet.front)
        {
            let outward = (normal - facet.front * normal.dot(facet.front)).unit()?;
            let edge = point - normal * pair.b.radius;
            if self.vicinity.is_covered(edge + outward * (pair.b.radius + LOOK_SKINS * skin), AROUND_SKINS * skin) {
                return None;
            }
        }
        Some((Entry { fraction, normal: Some(normal) }, point))
    }

    /// Whether a ray has solid all around it at `point`, as in the seam between two boxes, or between a
    /// box and the terrain that it stands on. What lies behind a triangle counts as solid.
    fn is_pinched(&self, point: DVec3, direction: DVec3, normal: DVec3, skin: f64) -> bool {
        let Some(u) = direction.cross(normal).unit().or(direction.perpendicular().unit()) else { return false };
        let (v, sheets) = (direction.cross(u), self.vicinity.pieces_at(point, AROUND_SKINS * LOOK_SKINS * skin));
        let is_solid = |side: DVec3| {
            let beside = point + side * (LOOK_SKINS * skin);
            sheets.iter().filter_map(Facet::of).any(|sheet| sheet.height(beside) < -skin && sheet.is_under(beside, 0.0))
                || self.vicinity.is_covered(beside, skin)
        };
        [v, -v, u, -u, u + v, u - v, v - u, -u - v].into_iter().all(is_solid)
    }

    /// For a ray that enters a crack at `point`, along a face with this normal: the normal of the face across the crack,
    /// which it would hit if it ran a little farther from its own.
    fn mouth(&self, point: DVec3, direction: DVec3, normal: DVec3, skin: f64) -> DVec3 {
        let (beside, run_up) = (point + normal * (LOOK_SKINS * skin), 2.0 * PINCH_SKINS[1] * skin);
        let ray = Convex::point(beside - direction * run_up);
        let hit = |piece| Pair { a: &ray, b: piece }.cast(direction * (2.0 * run_up))?.0.normal;
        self.vicinity.pieces_at(beside, run_up).iter().find_map(hit).unwrap_or(-direction)
    }

    /// The fraction at which a ray goes into the front of a triangle that has no margin. `crossed` is where it would
    /// hit if the triangle had two sides.
    pub fn ray_at_triangle(&self, ray: Segment, triangle: &Convex<'_>, crossed: Option<f64>) -> Option<f64> {
        let (facet, skin) = (Facet::of(triangle)?, skin(self.magnitude, &Convex::point(ray.start), triangle));
        let (start, end) = (facet.height(ray.start), facet.height(ray.at(1.0)));
        if start < -skin || end >= -skin {
            return None;
        }
        let starts_on_it = start <= skin && is_within(triangle, ray.start, skin);
        let fraction = match crossed {
            _ if starts_on_it => 0.0,
            Some(fraction) => fraction,
            None if start > 0.0 => start / (start - end),
            None => return None,
        };
        let point = ray.at(fraction);
        if facet.is_under(point, skin) {
            return Some(fraction);
        }
        let mut is_hit = starts_on_it || crossed.is_some();
        if !(is_hit || is_within(triangle, point, skin)) {
            return None;
        }

        // Near an edge, a ray that stays on the outer side of a neighbour cannot reach a triangle that falls away behind
        // that neighbour. Nor can it slip under one that rises from it.
        let around = self.vicinity.pieces_at(point, AROUND_SKINS * skin);
        let stays_outside = |facet: &Facet| dmin(facet.height(point), facet.height(ray.at(1.0))) >= -skin;
        let neighbours: SmallVec<[Facet; 16]> = around.iter().filter_map(Facet::of).filter(stays_outside).collect();
        // Two faces that are pressed together have no outer side.
        let is_open = |facet: &&Facet| {
            let [a, b, c] = facet.corners;
            let on_it = point + ((a + b + c) / 3.0 - point).unit().unwrap_or_default() * (LOOK_SKINS * skin);
            !neighbours.iter().any(|other| is_same_direction(other.front, -facet.front) && other.is_under(on_it, 0.0))
        };
        for neighbour in neighbours.iter().filter(is_open) {
            let heights = DVec3::from_array(facet.corners.map(|corner| neighbour.height(corner)));
            if heights.max_element() <= 2.0 * skin && heights.min_element() < -LOOK_SKINS * skin {
                return None;
            }
            is_hit |= heights.max_element() > LOOK_SKINS * skin;
        }
        is_hit.then_some(fraction)
    }
}

/// Where a ray that runs along B, less than the skin away, would enter it if it ran as far inside.
fn graze(pair: &Pair<'_>, translation: DVec3, skin: f64) -> Option<(Entry, DVec3)> {
    let (ball, direction) = ((pair.a.size <= skin).then(|| Convex::ball(pair.a.middle(), skin))?, translation.unit()?);
    let (near, _) = Pair { a: &ball, b: pair.b }.cast(translation)?;
    let alongside = pair.a.middle() + translation * near.fraction + direction * (LOOK_SKINS * skin);
    let gap = Pair { a: &Convex::point(alongside), b: pair.b }.separation();
    let nudge = (gap.distance <= skin).then(|| (gap.on_b - alongside) * 2.0)?;
    let (entry, point) = Pair { a: &pair.a.moved(nudge), b: pair.b }.cast(translation)?;
    Some((entry, point - nudge))
}

/// How deeply the volume that A sweeps overlaps B.
fn swept_depth(pair: &Pair<'_>, translation: DVec3) -> Option<f64> {
    // Far from B the path adds nothing to the overlap, and would only cost accuracy.
    let speed = translation.length();
    let abreast = (pair.b.middle() - pair.a.middle()).dot(translation) / (speed * speed);
    let near = 4.0 * (pair.a.size + pair.b.size) / speed;
    let (from, to) = (dmax(abreast - near, 0.0), dmin(abreast + near, 1.0));
    let sweep = Sweep { start: pair.a.moved(translation * from), translation: translation * dmax(to - from, 0.0) };
    Pair { a: &Convex::swept(&sweep), b: pair.b }.overlap().map(|overlap| overlap.depth)
}
