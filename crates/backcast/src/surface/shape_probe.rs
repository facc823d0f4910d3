//! The probe of a convex shape that moves: its AABB, and separating axes for a rounded box that fits it more closely.
//!
//! Any vector will do as a separating axis, as long as both sides are projected on that same vector. So axes may be as
//! rough as `f32` makes them, and only the projections need a tolerance. Each axis gives the interval of the motion in
//! which the two overlap along it, and they can touch only within all of those.

use super::probes::{CULLING_ROUNDING, CastProbe, MIN_GROWTH, MovingAabb, NodeView, SurfaceProbe};
use super::triangles::{Rows, Verdict, range};
use crate::math::{Vec3, max};
use crate::simd::{Aabbs, Faces, LANES, Simd, f32x4, f32x8, for_lanes, load_rows, prelude::*, splat, u32x8, widen};
use crate::traversal::{Intervals, Probe};
use std::cell::Cell;

/// With a larger length or scale than these, a product could overflow, and the AABB has to do.
const MAX_FIT_LENGTH: f32 = 1e8;
const MAX_FIT_SCALE: f32 = 1e6;

/// The longest chain of roundings, from the box's centre to an interval's end, adds up to about eleven epsilons.
const ROUNDING: f32 = 2.0 * CULLING_ROUNDING;

/// A box's own axes are worth a test if its AABB is wider than it by this share of its radius.
const MIN_AABB_EXCESS: f32 = 0.25;

/// Keeps a product or a quotient of an axis from becoming zero or NaN.
const TINY: f32 = 1e-30;

/// A box with a radius around it, in the frame of a scaled surface. A ball and a capsule are exactly that.
#[derive(Clone, Copy)]
pub(crate) struct RoundedBox {
    pub center: Vec3,
    /// Of unit length, and orthogonal.
    pub axes: [Vec3; 3],
    pub half_extents: Vec3,
    pub radius: f32,
}

pub(super) struct ShapeProbe {
    aabb: CastProbe<true>,
    fit: Option<Fit>,
    last_leaf: Cell<(u8, [f32; LANES])>,
}

/// A [`RoundedBox`] in the frame of the stored triangles, where it may be sheared and its radius differs by axis.
struct Fit {
    center: Vec3,
    direction: Vec3,
    half_axes: [Vec3; 3],
    radii: Vec3,
    growth: f32,
    /// If it is not axis-aligned, the normals of its faces, and its probe along those.
    own: Option<([Vec3; 3], Probe)>,
}

type Vector<S> = [f32x8<S>; 3];

impl ShapeProbe {
    /// `reach` is the surface's, without its scale.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, mover: MovingAabb, shape: Option<&RoundedBox>, scale: Vec3, reach: f32) -> Self {
        let fit = match shape {
            Some(shape) => Fit::new(simd, &mover, shape, scale, reach),
            None => None,
        };
        Self { aabb: CastProbe::new(simd, mover), fit, last_leaf: Cell::default() }
    }
}

impl Fit {
    #[inline(always)]
    fn new<S: Simd>(simd: S, mover: &MovingAabb, shape: &RoundedBox, scale: Vec3, reach: f32) -> Option<Self> {
        let (inverse, [x, y, z]) = (scale.map(f32::recip), shape.axes);
        let unscaled = |vector: Vec3| vector.zip(inverse, |along, factor| along * factor);
        let (center, radii, half) = (unscaled(shape.center), inverse.abs() * shape.radius, shape.half_extents);
        let half_axes = [unscaled(x * half.x), unscaled(y * half.y), unscaled(z * half.z)];
        let spread = half_axes[0].abs() + half_axes[1].abs() + half_axes[2].abs();
        let size = (center.abs() + spread + radii).max_element() + reach;
        let is_moderate = (center.abs() + spread + radii).all_le(Vec3::splat(MAX_FIT_LENGTH - reach))
            && scale.abs().max(inverse.abs()).all_le(Vec3::splat(MAX_FIT_SCALE))
            && mover.half_extents().all_le(Vec3::splat(MAX_FIT_LENGTH));
        if !is_moderate {
            return None;
        }
        let (direction, growth) = (mover.direction(), ROUNDING * size + MIN_GROWTH);
        let mut fit = Self { center, direction, half_axes, radii, growth, own: None };
        let excess = |axis: Vec3| axis.sum_of_magnitudes() - axis.abs().max_element();
        if excess(half_axes[0]) + excess(half_axes[1]) + excess(half_axes[2])
            > MIN_AABB_EXCESS * radii.max_element() + growth
        {
            let normal = |axis: Vec3| {
                let normal = axis.zip(scale, |along, factor| along * factor);
                normal / normal.abs().max_element()
            };
            let normals @ [a, b, c] = [normal(x), normal(y), normal(z)];
            let along = |vector: Vec3| Vec3::new(a.dot(vector), b.dot(vector), c.dot(vector));
            let extents = Vec3::new(fit.extent(a), fit.extent(b), fit.extent(c));
            let direction: f32x4<S> = widen(simd, along(direction));
            fit.own = Some((normals, Probe::new(widen(simd, along(center)), widen(simd, extents), direction)));
        }
        Some(fit)
    }

    /// How far it reaches from its centre, times the axis's length.
    #[inline(always)]
    fn extent(&self, axis: Vec3) -> f32 {
        let [x, y, z] = self.half_axes;
        let rounded = axis.zip(self.radii, |along, radius| along * radius).length() + MIN_GROWTH;
        axis.dot(x).abs() + axis.dot(y).abs() + axis.dot(z).abs() + rounded + self.growth * axis.sum_of_magnitudes()
    }

    /// Narrows the intervals in which it may touch eight triangles, whose vertices count from its centre.
    #[inline(always)]
    fn separate<S: Simd>(&self, axis: Vector<S>, [a, b, c]: [Vector<S>; 3], intervals: &mut Intervals<S>) {
        let (simd, [x, y, z], radii) = (axis[0].simd, self.half_axes, self.radii);
        let stretched = [axis[0] * radii.x, axis[1] * radii.y, axis[2] * radii.z];
        let size = axis[0].abs() + axis[1].abs() + axis[2].abs();
        let core = dot(axis, splat(simd, x)).abs() + dot(axis, splat(simd, y)).abs() + dot(axis, splat(simd, z)).abs();
        let extent = core + size.mul_add(self.growth, dot(stretched, stretched).sqrt() + MIN_GROWTH);
        let (low, high) = range(dot(axis, a), dot(axis, b), dot(axis, c));
        let speed = dot(axis, splat(simd, self.direction));
        let inverse = f32x8::splat(simd, 1.0) / speed.abs().max(TINY).copysign(speed);
        let (first, second) = ((low - extent) * inverse, (high + extent) * inverse);
        intervals.entry = intervals.entry.max(first.min(second));
        intervals.exit = intervals.exit.min(first.max(second));
    }

    /// When it may touch each triangle. For a lane that is not in use, that has no meaning.
    #[inline(always)]
    fn test_triangles<S: Simd>(&self, simd: S, rows: &Rows, limit: f32) -> Intervals<S> {
        let [x, y, z] = [load_rows(simd, &rows.0[0]), load_rows(simd, &rows.0[1]), load_rows(simd, &rows.0[2])];
        let center = splat(simd, self.center);
        let vertices @ [a, b, c] =
            [minus([x[0], y[0], z[0]], center), minus([x[1], y[1], z[1]], center), minus([x[2], y[2], z[2]], center)];
        let mut intervals = Intervals { entry: f32x8::splat(simd, 0.0), exit: f32x8::splat(simd, limit) };
        let normal = shortened(cross(minus(b, a), minus(c, a)));
        self.separate(normal, vertices, &mut intervals);
        if let Some((normals, _)) = &self.own {
            for &own in normals {
                self.separate(splat(simd, own), vertices, &mut intervals);
            }
        }
        if !intervals.entry.simd_le(intervals.exit).any_true() {
            return intervals;
        }

        // The last axis leads from the nearest edge to the corner of the box that reaches the plane first, taken at the
        // moment when it does.
        let (side, travel) = (dot(normal, a), intervals.entry.min(4.0 * MAX_FIT_LENGTH));
        let mut corner = times(splat(simd, self.direction), travel);
        for half_axis in self.half_axes {
            let half_axis = splat(simd, half_axis);
            corner = minus(corner, times(half_axis, f32x8::splat(simd, 1.0).copysign(-side * dot(normal, half_axis))));
        }
        let mut nearest = from_edge(corner, a, b);
        for (from, to) in [(b, c), (c, a)] {
            let other = from_edge(corner, from, to);
            let is_nearer = dot(other, other).simd_lt(dot(nearest, nearest));
            for axis in 0..3 {
                nearest[axis] = is_nearer.select(other[axis], nearest[axis]);
            }
        }
        self.separate(nearest, vertices, &mut intervals);
        intervals
    }
}

impl SurfaceProbe for ShapeProbe {
    #[inline(always)]
    fn test_node<S: Simd>(&self, simd: S, node: NodeView<'_>, limit: f32) -> (Intervals<S>, Option<u32x8<S>>) {
        let (mut intervals, order) = self.aabb.test_node(simd, node, limit);
        if let (Some(Fit { own: Some((normals, probe)), .. }), None) = (&self.fit, node.axes) {
            let own = probe.intersect(simd, &aabbs_along(simd, node.aabbs, normals), limit);
            intervals = Intervals { entry: intervals.entry.max(own.entry), exit: intervals.exit.min(own.exit) };
        }
        (intervals, order)
    }

    #[inline(always)]
    fn test_leaf<S: Simd, const ORDERED: bool>(&self, simd: S, rows: &Rows, limit: f32) -> Verdict {
        let mut verdict = self.aabb.test_leaf::<S, ORDERED>(simd, rows, limit);
        if let Some(fit) = self.fit.as_ref().filter(|_| verdict.possible != 0) {
            let Intervals { entry, exit } = fit.test_triangles(simd, rows, limit);
            verdict.possible &= entry.simd_le(exit).to_bitmask() as u8;
            self.last_leaf.set((verdict.possible, entry.to_array()));
        }
        verdict
    }

    #[inline(always)]
    fn last_leaf(&self) -> Option<(u8, [f32; LANES])> {
        self.fit.as_ref().map(|_| self.last_leaf.get())
    }
}

/// Boxes around these, along other axes.
#[inline(always)]
fn aabbs_along<S: Simd>(simd: S, aabbs: &Aabbs, axes: &[Vec3; 3]) -> Aabbs {
    let mut along = Aabbs::EMPTY;
    for (row, axis) in axes.iter().enumerate() {
        let lowest = Faces::new(u8::from(axis.x < 0.0) | u8::from(axis.y < 0.0) << 1 | u8::from(axis.z < 0.0) << 2);
        // An empty lane is infinite, and must not be multiplied by 0.
        let weights = splat(simd, axis.map(|weight| max(weight.abs(), TINY)));
        let [x, y, z] = for_lanes!(axis < 3 => aabbs.faces(simd, lowest, axis));
        for side in 0..2 {
            along.0[row + 3 * side] = dot(weights, [x[side], y[side], z[side]]).to_array();
        }
    }
    along
}

/// The vector to a point from the nearest point of an edge.
#[inline(always)]
fn from_edge<S: Simd>(point: Vector<S>, from: Vector<S>, to: Vector<S>) -> Vector<S> {
    let (offset, edge) = (minus(point, from), minus(to, from));
    minus(offset, times(edge, (dot(offset, edge) / (dot(edge, edge) + TINY)).max(0.0).min(1.0)))
}

/// With no component beyond 1.
#[inline(always)]
fn shortened<S: Simd>(vector: Vector<S>) -> Vector<S> {
    times(vector, f32x8::splat(vector[0].simd, 1.0) / (vector[0].abs() + vector[1].abs() + vector[2].abs() + TINY))
}

#[inline(always)]
fn dot<S: Simd>(a: Vector<S>, b: Vector<S>) -> f32x8<S> {
    a[0].mul_add(b[0], a[1].mul_add(b[1], a[2] * b[2]))
}

#[inline(always)]
fn cross<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[1].mul_sub(b[2], a[2] * b[1]), a[2].mul_sub(b[0], a[0] * b[2]), a[0].mul_sub(b[1], a[1] * b[0])]
}

#[inline(always)]
fn minus<S: Simd>(a: Vector<S>, b: Vector<S>) -> Vector<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
fn times<S: Simd>(vector: Vector<S>, factor: f32x8<S>) -> Vector<S> {
    [vector[0] * factor, vector[1] * factor, vector[2] * factor]
}
