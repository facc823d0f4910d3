//! The separating axis test for two boxes, or a box and a segment, which is a box without width.
//!
//! The fifteen axes come in five groups of three: B's faces, A's faces, and B's edges crossed with each edge of A.
//! Along a group's axes, A − B is simply a box. Crossed axes keep their short length and get the full slack, so those
//! of parallel edges never separate, and need no special case.

use super::closed::CenteredSegment;
use super::gap::Gap;
use super::pair::Pair;
use crate::math::{DVec3, Frame};
use crate::narrow::ray::segment::{Entry, Segment};
use crate::shape::Core;

const GROUPS: usize = 5;

pub(crate) struct BoxPair<'a> {
    pair: &'a Pair<'a>,
    /// A's frame as seen from B's.
    a: Frame,
    half_a: DVec3,
    half_b: DVec3,
    slack: f64,
}

/// One axis: its group, and which of the three it is, as a unit vector that has the sign of the side A is on.
#[derive(Clone, Copy)]
struct Axis {
    group: usize,
    pick: DVec3,
}

impl<'a> Pair<'a> {
    #[inline(always)]
    pub fn as_boxes(&'a self) -> Option<BoxPair<'a>> {
        let half_extents = |core| match core {
            Core::Cuboid(half_extents) => Some(half_extents),
            Core::Segment(half_height) => Some(DVec3::new(0.0, half_height, 0.0)),
            _ => None,
        };
        let (half_a, half_b) = (half_extents(self.a.core)?, half_extents(self.b.core)?);
        Some(BoxPair { pair: self, a: self.b.frame.frame_to_local(&self.a.frame), half_a, half_b, slack: self.slack() })
    }
}

/// Repeats a block for each group, so that each copy is compiled for its own.
macro_rules! for_each_group {
    ($group:ident, $body:block) => {
        for_each_group!($group, $body, 0 1 2 3 4)
    };
    ($group:ident, $body:block, $($index:literal)*) => {
        $({
            let $group: usize = $index;
            $body
        })*
    };
}

impl BoxPair<'_> {
    /// A vector in B's frame, along a group's axes.
    #[inline(always)]
    fn project(&self, group: usize, vector: DVec3) -> DVec3 {
        match group {
            0 => vector,
            1 => self.a.unrotate(vector),
            _ => self.a.axes[group - 2].cross(vector),
        }
    }

    /// The half extents of A − B along a group's axes.
    #[inline(always)]
    fn extents(&self, group: usize) -> DVec3 {
        let ([x, y, z], half_a) = (self.a.axes, self.half_a.to_array());
        let spans = Frame { axes: [x.abs(), y.abs(), z.abs()], ..self.a };
        let bare = match group {
            0 => self.half_b + spans.rotate(self.half_a),
            1 => self.half_a + spans.unrotate(self.half_b),
            _ => {
                let (edge, next, last) = (spans.axes[group - 2], (group - 1) % 3, group % 3);
                let of_b = (edge.times(self.half_b.cycled()) + edge.cycled().times(self.half_b)).cycled();
                of_b + spans.axes[last] * half_a[next] + spans.axes[next] * half_a[last]
            }
        };
        bare + DVec3::splat(self.slack)
    }

    pub fn intersect(&self) -> bool {
        let excess = |group| (self.project(group, self.a.origin).abs() - self.extents(group)).max_element();
        !((excess(0) > 0.0) | (excess(1) > 0.0) || (excess(2) > 0.0) | (excess(3) > 0.0) | (excess(4) > 0.0))
    }

    /// The gap if the cores overlap. Otherwise a distance that they are at least apart, for which the search stops as
    /// soon as one exceeds `enough`.
    pub fn penetration(&self, enough: f64) -> Result<Gap, f64> {
        let (mut gaps, mut widest, mut best) = ([DVec3::ZERO; GROUPS], f64::NEG_INFINITY, 0);
        for_each_group!(group, {
            gaps[group] = self.project(group, self.a.origin).abs() - self.extents(group);
            if group >= 2 {
                let squares = self.a.axes[group - 2].map(|c| c * c);
                let lengths = (squares + squares.cycled()).cycled().map(|square| (square + f64::MIN_POSITIVE).sqrt());
                gaps[group] = gaps[group].zip(lengths, |gap, length| gap / length);
            }
            let gap = gaps[group].max_element();
            best = std::hint::select_unpredictable(gap > widest, group, best);
            widest = crate::math::dmax(gap, widest);
            if matches!(group, 1 | 4) && widest > enough {
                return Err(widest);
            }
        });
        if widest > 0.0 {
            return Err(widest);
        }
        let axis = Axis { group: best, pick: gaps[best].axis_of(widest).copysign(self.project(best, self.a.origin)) };
        let normal = self.normal(axis).ok_or(0.0)?;
        let distance = widest + self.slack;
        let (outer_normal, shift) = (self.pair.b.frame.rotate(normal), normal * -distance);
        Ok(match self.touching_point(axis, normal, shift) {
            Some(on_b) => Gap { distance, normal: outer_normal, on_a: on_b + outer_normal * distance, on_b },
            None => self.pair.gap_along(outer_normal, distance),
        })
    }

    /// Where A's core first touches B's, and the point at which it does unless it starts in touch.
    #[inline(always)]
    pub fn cast(&self, outer_translation: DVec3) -> Option<(Entry, DVec3)> {
        let translation = self.pair.b.frame.unrotate(outer_translation);
        let (mut entries, mut span, mut last) = ([DVec3::ZERO; GROUPS], [0.0, 1.0], 0);
        for_each_group!(group, {
            let along =
                Segment { start: self.project(group, self.a.origin), translation: self.project(group, translation) };
            let before = span[0];
            (entries[group], span) = along.clip_to_box(self.extents(group), span);
            last = std::hint::select_unpredictable(span[0] > before, group, last);
            if matches!(group, 1 | 4) && span[0] > span[1] {
                return None;
            }
        });
        let fraction = span[0];
        if fraction == 0.0 {
            return Some((Entry::INSIDE, DVec3::ZERO));
        }
        let axis =
            Axis { group: last, pick: -entries[last].axis_of(fraction).copysign(self.project(last, translation)) };
        let normal = self.normal(axis)?;
        let point = self.touching_point(axis, normal, translation * fraction);
        let point = point.unwrap_or_else(|| self.pair.nearest_after(outer_translation * fraction).on_b);
        Some((Entry { fraction, normal: Some(self.pair.b.frame.rotate(normal)) }, point))
    }

    /// The axis in B's frame, pointing towards A.
    #[inline(always)]
    fn normal(&self, Axis { group, pick }: Axis) -> Option<DVec3> {
        match group {
            0 => Some(pick),
            1 => Some(self.a.rotate(pick)),
            _ => pick.cross(self.a.axes[group - 2]).unit(),
        }
    }

    /// The point at which the boxes touch across `axis` once A has moved by `shift`, in the outer frame. It is `None`
    /// where faces or edges are parallel, and the corners that face each other may overhang.
    #[inline(always)]
    fn touching_point(&self, Axis { group, pick }: Axis, normal: DVec3, shift: DVec3) -> Option<DVec3> {
        let a = Frame { origin: self.a.origin + shift, ..self.a };
        let (corner_a, corner_b) = (self.half_a.copysign(-a.unrotate(normal)), self.half_b.copysign(normal));
        let (point, error) = match group {
            0 => (a.point_to_outer(corner_a), (a.point_to_outer(corner_a).abs() - self.half_b).max_element()),
            1 => (corner_b, (a.point_to_local(corner_b).abs() - self.half_a).max_element()),
            _ => {
                let (axis_a, axis_b) = (a.axes[group - 2], pick.abs());
                let (along_a, along_b) = (corner_a.to_array()[group - 2], corner_b.dot(axis_b));
                let center = a.point_to_outer(corner_a) - axis_a * along_a;
                let edge_a = CenteredSegment { center, axis: axis_a, half_length: along_a.abs() };
                let edge_b =
                    CenteredSegment { center: corner_b - axis_b * along_b, axis: axis_b, half_length: along_b.abs() };
                let [on_a, on_b] = edge_a.nearest_points(&edge_b);
                (on_b, (on_a - on_b).abs().max_element())
            }
        };
        (error <= self.pair.tolerance()).then(|| self.pair.b.frame.point_to_outer(point))
    }
}
