//! Queries on two convex shapes: the choice of method, and the tolerances.

use super::gap::{Gap, Overlap, Rounding, Separation};
use super::simplex::Vertex;
use crate::math::{DVec3, dmax, dmin};
use crate::narrow::TOUCH;
use crate::narrow::ray::segment::{Entry, Segment};
use crate::shape::{Convex, Core};
use crate::simd::dispatch;

/// Iterative methods stop within this share of the smaller shape's size. Only curved cores need it: flat-sided ones
/// reach their exact answer in a few steps.
pub(crate) const CONVERGED: f64 = 1e-5;

/// And never need to come nearer than this share of the larger one's, which is about its rounding in `f32`.
pub(crate) const RESOLUTION: f64 = 1e-7;

/// Two shapes in a common frame, whose origin is near them.
#[derive(Clone, Copy)]
pub(crate) struct Pair<'a> {
    pub a: &'a Convex<'a>,
    pub b: &'a Convex<'a>,
}

impl Pair<'_> {
    /// The distance between the cores at which the shapes touch.
    #[inline(always)]
    pub fn radius(&self) -> f64 {
        self.a.radius + self.b.radius
    }

    /// The gap that counts as touching.
    #[inline(always)]
    pub fn slack(&self) -> f64 {
        TOUCH * (self.a.reach + self.b.reach)
    }

    #[inline(always)]
    pub fn rounding(&self) -> Rounding {
        Rounding { a: self.a.radius, b: self.b.radius, slack: self.slack() }
    }

    #[inline(always)]
    pub fn tolerance(&self) -> f64 {
        dmax(CONVERGED * dmin(self.a.size, self.b.size), RESOLUTION * dmax(self.a.size, self.b.size))
    }

    /// The point of the cores' difference, A − B, that lies farthest along `direction`.
    #[inline(always)]
    pub fn support(&self, direction: DVec3) -> Vertex {
        let on_b = self.b.support(-direction);
        Vertex { point: self.a.support(direction) - on_b, on_b }
    }

    /// A point well within A − B.
    #[inline(always)]
    pub fn centers(&self) -> Vertex {
        let on_b = self.b.center();
        Vertex { point: self.a.center() - on_b, on_b }
    }

    #[inline(always)]
    pub fn intersects(&self) -> bool {
        let touch = self.rounding().touch();
        // A gap that surely touches needs no direction.
        let least = if self.tolerance() <= touch { f64::NEG_INFINITY } else { self.tolerance() };
        if let Some(gap) = self.closed_form_beyond(least) {
            gap.distance <= touch
        } else if self.radius() == 0.0
            && let Some(boxes) = self.as_boxes()
        {
            boxes.intersect()
        } else {
            self.search(touch, touch).lower <= touch
        }
    }

    #[inline(always)]
    pub fn separation(&self) -> Separation {
        let rounding = self.rounding();
        match self.closed_form() {
            Some(gap) if gap.distance < 0.0 && matches!(self.b.core, Core::Point) => {
                Separation { distance: 0.0, on_a: gap.on_b, on_b: gap.on_b }
            }
            Some(gap) => gap.separation(rounding),
            None => {
                let search = self.search(rounding.touch(), f64::INFINITY);
                let Vertex { point, on_b } = search.simplex.blend(DVec3::ZERO);
                let gap = Gap::between([on_b + point, on_b], 0.0, || DVec3::Y);
                // Only a plane between the shapes proves them apart.
                let distance =
                    if search.lower > rounding.touch() { search.upper } else { dmin(gap.distance, rounding.touch()) };
                Gap { distance, ..gap }.separation(rounding)
            }
        }
    }

    /// The shortest move that parts the shapes, if they touch.
    #[inline(always)]
    pub fn overlap(&self) -> Option<Overlap> {
        self.closed_form().or_else(|| self.gap_within(0.0))?.overlap(self.rounding())
    }

    /// The gap between the cores, unless the shapes are more than `margin` apart.
    pub fn gap_up_to(&self, margin: f64) -> Option<Gap> {
        let widest = self.rounding().touch() + margin;
        self.closed_form().or_else(|| self.gap_within(margin)).filter(|gap| gap.distance <= widest)
    }

    /// How far A must move along a unit direction to clear B. It is negative if there is a gap.
    pub fn depth_along(&self, normal: DVec3) -> f64 {
        self.radius() + (self.a.core_extent(-normal) + self.b.core_extent(normal))
    }

    /// The gap between cores that have no closed form, unless the shapes are more than `margin` apart.
    fn gap_within(&self, margin: f64) -> Option<Gap> {
        let touch = self.rounding().touch() + margin;
        if let Some(gap) = self.gap_at_vertex() {
            return (gap.distance <= touch).then_some(gap);
        }
        match self.as_boxes().map(|boxes| boxes.penetration(self.radius() + margin)) {
            Some(Ok(gap)) => return Some(gap),
            Some(Err(least)) if least > self.radius() + margin => return None,
            _ => {}
        }
        let search = self.search(self.slack(), touch);
        if search.lower > touch {
            return None;
        }
        if search.upper - search.lower > self.tolerance() && search.upper <= self.tolerance() + self.slack() {
            return Some(self.penetration(&search.simplex));
        }
        search.gap()
    }

    /// The gap between cores that are likely to be apart, at any distance. The search starts along `guess`.
    #[inline]
    pub fn gap_near(&self, guess: DVec3) -> Option<Gap> {
        self.closed_form().or_else(|| self.gap_at_vertex()).or_else(|| {
            let search = self.search_from(guess, self.slack(), f64::INFINITY);
            if search.lower > self.tolerance() + self.slack() { search.gap() } else { self.gap_within(f64::INFINITY) }
        })
    }

    /// Completes a gap whose normal and distance are known with its points.
    pub fn gap_along(&self, normal: DVec3, distance: f64) -> Gap {
        let Vertex { point, on_b } = self.nearest_after(normal * -distance);
        Gap { distance, normal, on_a: on_b + point + normal * distance, on_b }
    }

    /// The nearest point of the cores' difference once A has moved by `shift`.
    pub fn nearest_after(&self, shift: DVec3) -> Vertex {
        let search = Pair { a: &self.a.moved(shift), b: self.b }.search(self.slack(), f64::INFINITY);
        search.simplex.blend(DVec3::ZERO)
    }

    /// Where A first touches B as it moves, and the point of B that it touches. The rules for seams call this from
    /// deep in the call stack, where inlined copies would take kilobytes.
    #[inline(never)]
    pub fn cast(&self, translation: DVec3) -> Option<(Entry, DVec3)> {
        self.cast_within(translation, f64::INFINITY)
    }

    /// The same, but it may pass over a touch beyond the fraction `limit`. No bit of any other depends on that.
    #[inline(always)]
    pub fn cast_within(&self, translation: DVec3, limit: f64) -> Option<(Entry, DVec3)> {
        let (a, b) = (self.a, self.b);
        let (entry, point) = if let Some(entry) = self.cast_point(translation, self.slack()) {
            let entry = entry?;
            (entry, a.frame.origin + translation * entry.fraction - entry.normal.unwrap_or_default() * a.radius)
        } else if let Core::Triangle(_) = b.core {
            self.cast_at_triangle(translation, limit)?
        } else if let Some(entry) = (Pair { a: b, b: a }).cast_point(-translation, self.slack()) {
            let entry = entry?.map_normal(|normal| -normal);
            (entry, b.frame.origin + entry.normal.unwrap_or_default() * b.radius)
        } else if self.radius() == 0.0
            && let Some(boxes) = self.as_boxes()
        {
            boxes.cast(translation)?
        } else if let Core::Hull(_) = b.core
            && let Some(hit) = self.cast_at_hull(translation, limit)
        {
            hit?
        } else {
            self.landing_on_face(self.cast_cores(translation, limit)?, translation)
        };
        Some((entry, if entry.normal.is_some() { point } else { self.shared_point() }))
    }

    #[inline(never)]
    fn shared_point(&self) -> DVec3 {
        if self.a.reach == 0.0 { self.a.frame.origin } else { self.separation().on_b }
    }

    /// The cast as a ray against B grown by A's radius and by `slack`, if A's core is a point and that ray has a closed
    /// form.
    #[inline(always)]
    pub fn cast_point(&self, translation: DVec3, slack: f64) -> Option<Option<Entry>> {
        let Core::Point = self.a.core else { return None };
        let (frame, radius) = (&self.b.frame, self.radius());
        let ray = Segment { start: self.a.frame.origin - frame.origin, translation }.unrotated(frame);
        let entry = match self.b.core {
            Core::Point => ray.enter_sphere(radius + slack),
            Core::Segment(half_height) => ray.enter_capsule(radius + slack, half_height),
            Core::Cuboid(half_extents) if radius > 0.0 => ray.enter_rounded_box(half_extents, radius + slack),
            _ if radius > 0.0 => return None,
            Core::Cuboid(half_extents) => ray.enter_box(half_extents + DVec3::splat(slack)),
            Core::Cylinder { radius, half_height } => ray.enter_cylinder(radius + slack, half_height + slack),
            Core::Ellipsoid(radii) => ray.enter_ellipsoid(radii + DVec3::splat(slack)),
            Core::Hull(hull) if !hull.planes.is_empty() => {
                dispatch!(simd => ray.enter_planes(simd, &hull.planes, slack))
            }
            Core::Hull(_) | Core::Triangle(_) | Core::Swept(_) => return None,
        };
        Some(entry.map(|entry| entry.rotated(frame)))
    }
}

/// Whether a piece lies within `radius` of a point.
pub(crate) fn is_within(piece: &Convex<'_>, point: DVec3, radius: f64) -> bool {
    Pair { a: &Convex::ball(point, radius), b: piece }.intersects()
}
