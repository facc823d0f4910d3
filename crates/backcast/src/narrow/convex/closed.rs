//! Closed forms for the gap between a point and a simple core, and between a segment and another, a box or a triangle.

use super::gap::Gap;
use super::pair::Pair;
use super::triangle::Facet;
use crate::math::{DVec3, Frame, clamp_to, dmax, dmin};
use crate::shape::{Convex, Core};
use std::hint::select_unpredictable;

/// Segments whose squared sine is below this are parallel: any point of their common stretch is as near as another.
const PARALLEL: f64 = 1e-24;

/// A segment as its centre, its unit axis and half its length.
#[derive(Clone, Copy)]
pub(crate) struct CenteredSegment {
    pub center: DVec3,
    pub axis: DVec3,
    pub half_length: f64,
}

impl CenteredSegment {
    #[inline(always)]
    pub fn along_y(frame: &Frame, half_length: f64) -> Self {
        Self { center: frame.origin, axis: frame.axes[1], half_length }
    }

    #[inline(always)]
    pub fn nearest_to(&self, point: DVec3) -> DVec3 {
        self.center + self.axis * clamp_to(self.axis.dot(point - self.center), self.half_length)
    }

    /// The nearest points of this segment and of the other.
    #[inline(always)]
    pub fn nearest_points(&self, other: &Self) -> [DVec3; 2] {
        let across = self.axis.cross(other.axis);
        let between_lines =
            (other.center - self.center).dot(other.axis.cross(across)) / dmax(across.length_squared(), PARALLEL);
        let on_other = other.nearest_to(self.center + self.axis * clamp_to(between_lines, self.half_length));
        [self.nearest_to(on_other), on_other]
    }
}

impl Pair<'_> {
    /// The gap between the cores, if it has a closed form.
    #[inline(always)]
    pub fn closed_form(&self) -> Option<Gap> {
        self.closed_form_beyond(self.tolerance())
    }

    /// The same, but a segment's gap to a box or to a triangle's edge must exceed `least`. Within the tolerance it has
    /// no accurate direction.
    #[inline(always)]
    pub fn closed_form_beyond(&self, least: f64) -> Option<Gap> {
        let (a, b) = (self.a, self.b);
        match (a.core, b.core) {
            (Core::Point, Core::Triangle(_)) => segment_to_triangle(&CenteredSegment::along_y(&a.frame, 0.0), b, least),
            (Core::Segment(half), Core::Triangle(_)) => {
                segment_to_triangle(&CenteredSegment::along_y(&a.frame, half), b, least)
            }
            (Core::Point, _) => point_gap(a.frame.origin, b, self.slack()),
            (_, Core::Point) => point_gap(b.frame.origin, a, self.slack()).map(Gap::swapped),
            (Core::Segment(half_a), Core::Segment(half_b)) => {
                let (a, b) = (CenteredSegment::along_y(&a.frame, half_a), CenteredSegment::along_y(&b.frame, half_b));
                Some(Gap::between(a.nearest_points(&b), self.slack(), || {
                    let across = a.axis.cross(b.axis);
                    if across.length_squared() > PARALLEL { across / across.length() } else { self.b.frame.axes[0] }
                }))
            }
            (Core::Segment(half), Core::Cuboid(half_extents)) => {
                segment_to_box(&CenteredSegment::along_y(&a.frame, half), &b.frame, half_extents, least)
            }
            (Core::Cuboid(half_extents), Core::Segment(half)) => {
                segment_to_box(&CenteredSegment::along_y(&b.frame, half), &a.frame, half_extents, least)
                    .map(Gap::swapped)
            }
            _ => None,
        }
    }

    /// The gap between a cuboid or a cylinder and a triangle, if that is the gap of one of the triangle's vertices. It
    /// mostly is for a small triangle, which would take EPA long.
    ///
    /// The triangle's gap is at most any vertex's, and at least its gap along any plane. So where the two agree, both
    /// are right.
    #[inline]
    pub fn gap_at_vertex(&self) -> Option<Gap> {
        let (Core::Cuboid(_) | Core::Cylinder { .. }, Core::Triangle(vertices)) = (self.a.core, &self.b.core) else {
            return None;
        };
        let [a, b, c] = vertices.map(|vertex| self.b.frame.point_to_outer(vertex.into()));
        let gap_of = |vertex: DVec3| point_gap(vertex, self.a, self.slack());
        let least = |gap: Gap, other: Gap| if other.distance < gap.distance { other } else { gap };
        let gap = least(least(gap_of(a)?, gap_of(b)?), gap_of(c)?);
        let behind = [a, b, c].map(|vertex| gap.normal.dot(gap.on_a - vertex)).into_iter().fold(0.0, dmax);
        // Subtracting from zero gives no −0.
        (behind <= self.slack()).then(|| Gap { normal: DVec3::ZERO - gap.normal, ..gap.swapped() })
    }
}

/// `None` if the segment goes through the triangle, or is within `least` of an edge.
#[inline(never)]
fn segment_to_triangle(segment: &CenteredSegment, triangle: &Convex<'_>, least: f64) -> Option<Gap> {
    let frame = &triangle.frame;
    let segment = CenteredSegment {
        center: frame.point_to_local(segment.center),
        axis: frame.unrotate(segment.axis),
        ..*segment
    };
    let Gap { distance, normal, on_a, on_b } = segment_to_facet(&segment, &Facet::local(triangle)?, least)?;
    // Adding zero turns −0 into 0.
    let normal = frame.rotate(normal) + DVec3::ZERO;
    Some(Gap { distance, normal, on_a: frame.point_to_outer(on_a), on_b: frame.point_to_outer(on_b) })
}

#[inline(always)]
fn segment_to_facet(segment: &CenteredSegment, facet: &Facet, least: f64) -> Option<Gap> {
    let (height, slope) = (facet.height(segment.center), facet.front.dot(segment.axis));
    let (normal, distance) = (facet.front * 1f64.copysign(height), height.abs() - slope.abs() * segment.half_length);
    let lowest = segment.center + segment.axis * clamp_to(-height / slope, segment.half_length);
    if facet.is_under(lowest, 0.0) {
        let gap = Gap { distance, normal, on_a: lowest, on_b: lowest - normal * distance };
        return (distance > 0.0).then_some(gap);
    }
    let [a, b, c] = facet.vertices;
    let nearer = |a: (f64, _), b: (f64, _)| select_unpredictable(b.0 < a.0, b, a);
    Some(Gap::between(
        nearer(nearer(to_edge(segment, a, b), to_edge(segment, b, c)), to_edge(segment, c, a)).1,
        0.0,
        || normal,
    ))
    .filter(|gap| gap.distance > least)
}

/// The squared distance between a segment and an edge, and their nearest points.
#[inline(always)]
fn to_edge(segment: &CenteredSegment, from: DVec3, to: DVec3) -> (f64, [DVec3; 2]) {
    let length = (to - from).length();
    let edge = CenteredSegment { center: (from + to) * 0.5, axis: (to - from) / length, half_length: length / 2.0 };
    let points = segment.nearest_points(&edge);
    ((points[0] - points[1]).length_squared(), points)
}

/// `None` unless they are more than `least` apart.
///
/// Along the segment, the slope of the squared distance rises in straight lines, which bend where it crosses a face's
/// plane. So its zero lies on the line between the last bend below zero and the first above.
#[inline(never)]
fn segment_to_box(segment: &CenteredSegment, frame: &Frame, half_extents: DVec3, least: f64) -> Option<Gap> {
    let (center, axis, half) =
        (frame.point_to_local(segment.center), frame.unrotate(segment.axis), segment.half_length);
    let inverse = axis.map(f64::recip);
    let (low, high) = ((-half_extents - center).times(inverse), (half_extents - center).times(inverse));
    // Clamping also drops the NaN of a segment that lies in a plane.
    let bends = [-half, half, low.x, low.y, low.z, high.x, high.y, high.z].map(|along| clamp_to(along, half));
    let slope_at = |along: f64| {
        let point = center + axis * along;
        (point - point.zip(half_extents, clamp_to)).dot(axis)
    };
    let (mut before, mut after) = (-half, half);
    for (along, slope) in bends.into_iter().zip(bends.map(slope_at)) {
        before = dmax(before, select_unpredictable(slope < 0.0, along, -half));
        after = dmin(after, select_unpredictable(slope < 0.0, half, along));
    }
    let (falling, rising) = (slope_at(before), slope_at(after));
    let along = before + (after - before) * dmin(dmax(falling / (falling - rising), 0.0), 1.0);
    Some(point_to_box(segment.center + segment.axis * along, frame, half_extents)).filter(|gap| gap.distance > least)
}

#[inline(always)]
fn point_gap(point: DVec3, target: &Convex<'_>, slack: f64) -> Option<Gap> {
    let frame = &target.frame;
    Some(match target.core {
        Core::Point => point_to_point(point, frame.origin, slack),
        Core::Segment(half_height) => point_to_segment(point, frame, half_height, slack),
        Core::Cuboid(half_extents) => point_to_box(point, frame, half_extents),
        Core::Cylinder { radius, half_height } => {
            let local = frame.point_to_local(point);
            let radial = DVec3 { y: 0.0, ..local };
            let excess = DVec3::new(radial.length() - radius, local.y.abs() - half_height, f64::MIN);
            beyond_faces(point, excess, |weights| {
                frame.rotate(DVec3 { y: weights.y.copysign(local.y), ..radial.unit().unwrap_or(DVec3::X) * weights.x })
            })
        }
        _ => return None,
    })
}

#[inline(always)]
pub(crate) fn point_to_point(point: DVec3, other: DVec3, slack: f64) -> Gap {
    Gap::between([point, other], slack, || DVec3::Y)
}

#[inline(always)]
pub(crate) fn point_to_segment(point: DVec3, frame: &Frame, half_height: f64, slack: f64) -> Gap {
    Gap::between([point, CenteredSegment::along_y(frame, half_height).nearest_to(point)], slack, || frame.axes[0])
}

#[inline(always)]
pub(crate) fn point_to_box(point: DVec3, frame: &Frame, half_extents: DVec3) -> Gap {
    let local = frame.point_to_local(point);
    beyond_faces(point, local.abs() - half_extents, |weights| frame.rotate(weights.copysign(local)))
}

/// The square of [`point_to_box`]'s distance, or 0 within the box.
#[inline(always)]
pub(crate) fn squared_distance_to_box(point: DVec3, frame: &Frame, half_extents: DVec3) -> f64 {
    (frame.point_to_local(point).abs() - half_extents).map(|beyond| dmax(beyond, 0.0)).length_squared()
}

/// The gap of a point that lies by `excess` beyond each of three faces that are orthogonal. `blend` sums their outward
/// normals with given weights.
#[inline(always)]
fn beyond_faces(point: DVec3, excess: DVec3, blend: impl FnOnce(DVec3) -> DVec3) -> Gap {
    let (outside, deepest) = (excess.map(|beyond| dmax(beyond, 0.0)), excess.max_element());
    let length = outside.length();
    let normal = blend(if length > 0.0 { outside / length } else { excess.axis_of(deepest) });
    let distance = length + dmin(deepest, 0.0);
    Gap { distance, normal, on_a: point, on_b: point - normal * distance }
}
