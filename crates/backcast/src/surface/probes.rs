//! The tests that a query puts to a node's eight boxes, and to a leaf's eight triangles.
//!
//! Every rounding here moves a point by less than a few units in the last place of the query's position plus the
//! surface's reach. So the query's box is grown by that much, once, and the tests need no other tolerance.

use super::Region;
use super::hierarchy::{Axes, Axis, Hierarchy, Link, Rows, Side};
use crate::math::{MAX_LENGTH, Vec3, max, min};
use crate::simd::{Simd, f32x4, f32x8, mask32x8, prelude::*, widen};

/// The longest chain of roundings, from a scaled corner to an edge test, adds up to about six epsilons.
const ROUNDING: f32 = 8.0 * f32::EPSILON;

/// Every box grows by at least this, so that no tolerance underflows before the product that it guards.
const LEAST_GROWTH: f32 = 1e-18;

/// A translation that is shorter than this lies within that growth, and counts as none.
const SHORTEST: f32 = 1e-20;

/// The inverse of a direction's component is cut off here, which keeps its product with a coordinate finite.
const LARGEST_INVERSE: f32 = 1e20;

/// A query that reaches beyond this on some axis, as any does where a scale is 0, is not culled on that axis.
const FARTHEST: f32 = 1e17;

/// A query's geometry, prepared once. It measures how far things are in a unit of its own.
pub(super) trait Probe<S: Simd> {
    /// A visitor's limit in that unit.
    fn measure_limit(&self, limit: f32) -> f32;

    /// The boxes that the query meets within `limit`, and how far each is, which is never negative.
    fn test_node<H: Hierarchy>(&self, hierarchy: H, link: Link, node: H::Node, limit: f32) -> (mask32x8<S>, f32x8<S>);

    /// The triangles among `lanes` that the query may meet within `limit`, and whether it is certain to meet one.
    fn test_leaf(&self, rows: &Rows, lanes: u8, limit: f32) -> (u8, bool);
}

/// A [`Region`] in `f32`, grown to cover all rounding. The fourth lanes repeat the third.
#[derive(Clone, Copy)]
pub(super) struct MovingBox {
    center: [f32; 4],
    half_extents: [f32; 4],
    /// The translation over its longest component, which is `length`.
    direction: [f32; 4],
    length: f32,
    /// The inverse of each component of the direction.
    inverse: [f32; 4],
}

impl MovingBox {
    /// `scale` is undone. `reach` is the surface's, without that scale.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, region: &Region, scale: Option<&Vec3>, reach: f32) -> Self {
        let (mut center, mut half_extents, mut translation) =
            (widen(simd, region.center), widen(simd, region.half_extents), widen(simd, region.translation));
        if let Some(&scale) = scale {
            let inverse = f32x4::splat(simd, 1.0) / widen(simd, scale);
            // A scaled corner that underflows is off by more than any share of itself.
            half_extents = (half_extents + f32::MIN_POSITIVE) * inverse.abs();
            (center, translation) = (center * inverse, translation * inverse);
        }
        let is_moderate = (center.abs() + half_extents).simd_le(FARTHEST) & translation.abs().simd_le(f32::MAX);
        if !is_moderate.all_true() {
            let zero = f32x4::splat(simd, 0.0);
            (center, translation) = (is_moderate.select(center, zero), is_moderate.select(translation, zero));
            half_extents = is_moderate.select(half_extents, f32x4::splat(simd, 2.0 * MAX_LENGTH));
        }
        let mut length = translation.abs().reduce_max();
        if length < SHORTEST {
            (translation, length) = (f32x4::load_array(simd, [SHORTEST, 0.0, 0.0, 0.0]), SHORTEST);
        }
        let growth = ROUNDING * ((center.abs() + half_extents).reduce_max() + reach) + LEAST_GROWTH;
        Self {
            center: center.to_array(),
            half_extents: (half_extents + growth).to_array(),
            direction: (translation / length).to_array(),
            length,
            inverse: invert(translation, length),
        }
    }

    /// A box around this one, along other axes.
    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, [a, b, c]: &Axes) -> Self {
        let column = |axis: usize| Vec3::new(a[axis], b[axis], c[axis]);
        let [x, y, z] = [widen(simd, column(0)), widen(simd, column(1)), widen(simd, column(2))];
        let (center, half, way) = (self.center, self.half_extents, self.direction);
        let direction = x * way[0] + y * way[1] + z * way[2];
        Self {
            center: (x * center[0] + y * center[1] + z * center[2]).to_array(),
            half_extents: (x.abs() * half[0] + y.abs() * half[1] + z.abs() * half[2]).to_array(),
            direction: direction.to_array(),
            length: self.length,
            inverse: invert(direction, 1.0),
        }
    }
}

#[inline(always)]
fn invert<S: Simd>(translation: f32x4<S>, length: f32) -> [f32; 4] {
    (f32x4::splat(translation.simd, length) / translation.abs()).min(LARGEST_INVERSE).copysign(translation).to_array()
}

/// The slab test. On each axis a face is crossed after `face * inverse + offset`.
#[derive(Clone, Copy)]
struct Slabs {
    inverse: [f32; 4],
    entry_offsets: [f32; 4],
    exit_offsets: [f32; 4],
    entry_sides: [Side; 3],
    exit_sides: [Side; 3],
}

impl Slabs {
    #[inline(always)]
    fn new<S: Simd>(simd: S, mover: &MovingBox) -> Self {
        let (center, inverse) = (f32x4::load_array(simd, mover.center), f32x4::load_array(simd, mover.inverse));
        let lead = f32x4::load_array(simd, mover.half_extents).copysign(inverse);
        let backwards = inverse.simd_lt(0.0).to_bitmask();
        let sides = |upper: u64| [Side::new(upper & 1 != 0), Side::new(upper & 2 != 0), Side::new(upper & 4 != 0)];
        Self {
            inverse: inverse.to_array(),
            entry_offsets: (-(center + lead) * inverse).to_array(),
            exit_offsets: ((lead - center) * inverse).to_array(),
            entry_sides: sides(backwards),
            exit_sides: sides(!backwards),
        }
    }

    /// Where each box is entered and left.
    #[inline(always)]
    fn spans<S: Simd, H: Hierarchy>(&self, simd: S, node: H::Node, limit: f32) -> (f32x8<S>, f32x8<S>) {
        let [a, b, c] = self.crossings(H::faces(simd, node, self.entry_sides), &self.entry_offsets);
        let [d, e, f] = self.crossings(H::faces(simd, node, self.exit_sides), &self.exit_offsets);
        (a.max(b).max(c.max(0.0)), d.min(e).min(f.min(limit)))
    }

    #[inline(always)]
    fn crossings<S: Simd>(&self, [x, y, z]: [f32x8<S>; 3], offsets: &[f32; 4]) -> [f32x8<S>; 3] {
        let inverse = &self.inverse;
        [x.mul_add(inverse[0], offsets[0]), y.mul_add(inverse[1], offsets[1]), z.mul_add(inverse[2], offsets[2])]
    }
}

/// Measures how far a box moves along its longest axis before it meets something.
///
/// A `THICK` one is for a box that may be large beside the triangles, and tests each more closely.
#[derive(Clone, Copy)]
pub(super) struct CastProbe<'a, S: Simd, const THICK: bool> {
    simd: S,
    mover: &'a MovingBox,
    slabs: Slabs,
    /// The two axes across the motion, then its longest one. The next three fields are in that order.
    axes: [Axis; 3],
    center: [f32; 3],
    /// How far the box moves across for each step along, and then 1 or −1 for which way it moves along.
    slopes: [f32; 3],
    /// Of the box's shadow across the motion, and of the box itself along it.
    half_extents: [f32; 3],
}

impl<'a, S: Simd, const THICK: bool> CastProbe<'a, S, THICK> {
    #[inline(always)]
    pub fn new(simd: S, mover: &'a MovingBox) -> Self {
        use Axis::{X, Y, Z};
        static ORDERS: [([Axis; 3], [u8; 3]); 4] =
            [([Y, Z, X], [1, 2, 0]), ([Z, X, Y], [2, 0, 1]), ([X, Y, Z], [0, 1, 2]), ([X, Y, Z], [0, 1, 2])];
        let is_longest = f32x4::load_array(simd, mover.direction).abs().simd_ge(1.0).to_bitmask();
        let (axes, [i, j, k]) = ORDERS[is_longest.trailing_zeros() as usize % 4];
        let reordered =
            |vector: &[f32; 4]| [vector[usize::from(i) % 4], vector[usize::from(j) % 4], vector[usize::from(k) % 4]];
        let ([across, up, sign], [x, y, z]) = (reordered(&mover.direction), reordered(&mover.half_extents));
        // A thin box has one tolerance for both axes, and no slope is steeper than 1.
        let half_extents = if THICK { [x + across.abs() * z, y + up.abs() * z, z] } else { [max(x, y) + z, 0.0, z] };
        let (center, slopes) = (reordered(&mover.center), [across * sign, up * sign, sign]);
        Self { simd, mover, slabs: Slabs::new(simd, mover), axes, center, slopes, half_extents }
    }

    /// A corner of each triangle: two coordinates across the motion, and its offset on the longest axis.
    #[inline(always)]
    fn project(&self, rows: &Rows, corner: usize) -> [f32x8<S>; 3] {
        let ([x, y, z], center) = (self.axes, self.center);
        let back = f32x8::splat(self.simd, center[2]) - rows.row(self.simd, z, corner);
        [
            back.mul_add(self.slopes[0], rows.row(self.simd, x, corner)) - center[0],
            back.mul_add(self.slopes[1], rows.row(self.simd, y, corner)) - center[1],
            -back,
        ]
    }

    /// Whether some of the box's shadow lies on the left of an edge, and whether some lies on its right.
    #[inline(always)]
    fn reaches_sides(&self, from: [f32x8<S>; 3], to: [f32x8<S>; 3]) -> (mask32x8<S>, mask32x8<S>) {
        let (x, y) = (to[0] - from[0], to[1] - from[1]);
        let side = from[0].mul_sub(y, from[1] * x);
        let shadow = y.abs().mul_add(self.half_extents[0], x.abs() * self.half_extents[1]);
        (side.simd_ge(-shadow), side.simd_le(shadow))
    }

    /// The least and the greatest distance of each triangle's corners along the motion.
    #[inline(always)]
    fn depths(&self, [a, b, c]: &[[f32x8<S>; 3]; 3]) -> (f32x8<S>, f32x8<S>) {
        range(a[2] * self.slopes[2], b[2] * self.slopes[2], c[2] * self.slopes[2])
    }

    #[inline(always)]
    fn test_thick(&self, corners @ &[a, b, c]: &[[f32x8<S>; 3]; 3], lanes: u8, limit: f32) -> u8 {
        let (ab, bc, ca) = (self.reaches_sides(a, b), self.reaches_sides(b, c), self.reaches_sides(c, a));
        let (xs, ys, depths, [x, y, z]) =
            (range(a[0], b[0], c[0]), range(a[1], b[1], c[1]), self.depths(corners), self.half_extents);
        let is_abreast = xs.1.simd_ge(-x) & xs.0.simd_le(x) & ys.1.simd_ge(-y) & ys.0.simd_le(y);
        let is_in_reach = depths.1.simd_ge(-z) & depths.0.simd_le(limit + z);
        (((ab.0 & bc.0 & ca.0) | (ab.1 & bc.1 & ca.1)) & is_abreast & is_in_reach).to_bitmask() as u8 & lanes
    }

    /// One tolerance serves all three edges: the shadow times the width and the height of two of them.
    #[inline(always)]
    fn test_thin(&self, corners @ &[a, b, c]: &[[f32x8<S>; 3]; 3], lanes: u8, limit: f32) -> (u8, bool) {
        let (u, v) = ([b[0] - a[0], b[1] - a[1]], [c[0] - a[0], c[1] - a[1]]);
        let sides =
            range(a[0].mul_sub(u[1], a[1] * u[0]), b[0].mul_sub(c[1], b[1] * c[0]), a[1].mul_sub(v[0], a[0] * v[1]));
        let tolerance = (u[0].abs() + u[1].abs() + (v[0].abs() + v[1].abs())) * self.half_extents[0];
        // How far the ray lies within the edge that it is nearest to, whichever way the triangle winds.
        let inwardness = sides.0.max(-sides.1);
        let lanes = (inwardness + tolerance).simd_ge(0.0).to_bitmask() as u8 & lanes;
        if lanes == 0 {
            return (0, false);
        }
        let ((nearest, farthest), z) = (self.depths(corners), self.half_extents[2]);
        let certain = inwardness.simd_gt(tolerance) & nearest.simd_gt(z) & farthest.simd_lt(limit - z);
        let met = farthest.simd_ge(-z) & nearest.simd_le(limit + z);
        (met.to_bitmask() as u8 & lanes, certain.to_bitmask() as u8 & lanes != 0)
    }
}

impl<S: Simd, const THICK: bool> Probe<S> for CastProbe<'_, S, THICK> {
    #[inline(always)]
    fn measure_limit(&self, fraction: f32) -> f32 {
        min(fraction * self.mover.length, f32::MAX)
    }

    #[inline(always)]
    fn test_node<H: Hierarchy>(&self, hierarchy: H, link: Link, node: H::Node, limit: f32) -> (mask32x8<S>, f32x8<S>) {
        let (entry, exit) = match hierarchy.axes(link) {
            None => self.slabs.spans::<S, H>(self.simd, node, limit),
            Some(axes) => spans_along::<S, H>(self.simd, self.mover, &axes, node, limit),
        };
        (entry.simd_le(exit), entry)
    }

    /// Seen along the motion, the box can touch a triangle only if it reaches the same side of all three edges.
    #[inline(always)]
    fn test_leaf(&self, rows: &Rows, lanes: u8, limit: f32) -> (u8, bool) {
        let corners = [self.project(rows, 0), self.project(rows, 1), self.project(rows, 2)];
        if THICK { (self.test_thick(&corners, lanes, limit), false) } else { self.test_thin(&corners, lanes, limit) }
    }
}

/// [`Slabs::spans`] for a node with axes of its own. It is kept apart so that other nodes pay nothing for it.
#[cold]
#[inline(never)]
fn spans_along<S: Simd, H: Hierarchy>(
    simd: S,
    mover: &MovingBox,
    axes: &Axes,
    node: H::Node,
    limit: f32,
) -> (f32x8<S>, f32x8<S>) {
    simd.vectorize(
        #[inline(always)]
        || Slabs::new(simd, &mover.along(simd, axes)).spans::<S, H>(simd, node, limit),
    )
}

/// The least and the greatest in each lane.
#[inline(always)]
fn range<S: Simd>(a: f32x8<S>, b: f32x8<S>, c: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    (a.min(b).min(c), a.max(b).max(c))
}

/// Measures the squared distance from a box, as it is once the surface is scaled.
pub(super) struct NearestProbe<S: Simd> {
    simd: S,
    query: MovingBox,
    scale: [f32; 3],
}

impl<S: Simd> NearestProbe<S> {
    #[inline(always)]
    pub fn new(simd: S, query: MovingBox, scale: Vec3) -> Self {
        Self { simd, query, scale: scale.abs().to_array() }
    }

    #[inline(always)]
    fn squared_gaps(&self, query: &MovingBox, scale: [f32; 3], low: [f32x8<S>; 3], high: [f32x8<S>; 3]) -> f32x8<S> {
        let mut sum = f32x8::splat(self.simd, 0.0);
        for axis in 0..3 {
            let (center, half) = (query.center[axis], query.half_extents[axis]);
            let gap = ((low[axis] - center).max(-high[axis] + center) - half).max(0.0).min(f32::MAX) * scale[axis];
            sum = gap.mul_add(gap, sum);
        }
        sum.min(f32::MAX)
    }
}

impl<S: Simd> Probe<S> for NearestProbe<S> {
    #[inline(always)]
    fn measure_limit(&self, distance: f32) -> f32 {
        min(max(distance * distance * (1.0 + ROUNDING), f32::MIN_POSITIVE), f32::MAX)
    }

    #[inline(always)]
    fn test_node<H: Hierarchy>(&self, hierarchy: H, link: Link, node: H::Node, limit: f32) -> (mask32x8<S>, f32x8<S>) {
        let (low, high) = (H::faces(self.simd, node, [Side::Lower; 3]), H::faces(self.simd, node, [Side::Upper; 3]));
        let [x, y, z] = self.scale;
        let squared = match hierarchy.axes(link) {
            None => self.squared_gaps(&self.query, self.scale, low, high),
            // Along other axes, a length is scaled by no less than the least factor.
            Some(axes) => self.squared_gaps(&self.query.along(self.simd, &axes), [min(min(x, y), z); 3], low, high),
        };
        (squared.simd_le(limit) & low[1].simd_le(high[1]), squared)
    }

    #[inline(always)]
    fn test_leaf(&self, rows: &Rows, lanes: u8, limit: f32) -> (u8, bool) {
        let mut low = [f32x8::splat(self.simd, 0.0); 3];
        let mut high = low;
        for (axis, corners) in rows.0.iter().enumerate() {
            let [a, b, c] = crate::simd::load_rows(self.simd, corners);
            (low[axis], high[axis]) = range(a, b, c);
        }
        (self.squared_gaps(&self.query, self.scale, low, high).simd_le(limit).to_bitmask() as u8 & lanes, false)
    }
}
