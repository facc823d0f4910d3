//! A query's tests against a surface's AABBs and triangles: those of a ray, of a moving AABB and of a distance.
//!
//! Every rounding here moves a point by less than a few units in the last place of the query's position plus the
//! surface's reach. So the query is grown by that much, once. Only a ray's test of triangles has a tighter bound.

use super::mesh::Axes;
use super::triangles::{Depths, MAX_RAY_THICKNESS, Rows, Shear, Verdict, range};
use crate::math::{MAX_LENGTH, Vec3, max, min};
use crate::simd::{Aabbs, LANES, Simd, f32x4, f32x8, load_rows, prelude::*, u32x8, widen};
use crate::traversal::{Intervals, MAX_COORDINATE, Motion, Orders, Probe};
use std::cell::Cell;

/// The longest chain of roundings, from a scaled vertex to an edge test, adds up to about six epsilons.
pub(crate) const CULLING_ROUNDING: f32 = 8.0 * f32::EPSILON;

/// Every query grows by at least this, which is more than a translation that counts as none.
pub(crate) const MIN_GROWTH: f32 = 1e-18;

/// An AABB that moves, in the frame of a scaled surface. Its numbers may be rounded, and may have overflowed.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub center: Vec3,
    pub half_extents: Vec3,
    pub translation: Vec3,
}

/// A query in the frame of a surface's stored triangles. It measures how far things are in a unit of its own.
pub(crate) trait SurfaceProbe {
    /// Tests a node, whose boxes may have axes of their own. Also gives the stored order of its children, if one suits
    /// it.
    fn test_node<S: Simd>(&self, simd: S, node: NodeView<'_>, limit: f32) -> (Intervals<S>, Option<u32x8<S>>);

    fn test_leaf<S: Simd, const ORDERED: bool>(&self, simd: S, rows: &Rows, limit: f32) -> Verdict;

    /// The last leaf's lanes that were possible, and how far each is at least, if it keeps those.
    #[inline(always)]
    fn last_leaf(&self) -> Option<(u8, [f32; LANES])> {
        None
    }
}

#[derive(Clone, Copy)]
pub(crate) struct NodeView<'a> {
    pub aabbs: &'a Aabbs,
    pub orders: &'a Orders,
    pub axes: Option<&'a Axes>,
}

/// An AABB and its direction, grown to cover all rounding. The fourth lanes repeat the third.
#[derive(Clone, Copy, Default)]
pub(super) struct MovingAabb {
    half_extents: [f32; 4],
    center: [f32; 4],
    direction: [f32; 4],
}

impl MovingAabb {
    /// `scale` is undone. `reach` is the surface's, without that scale.
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, region: &Region, scale: Option<&Vec3>, reach: f32) -> (Self, Motion) {
        let (mut center, mut half_extents, mut translation) =
            (widen(simd, region.center), widen(simd, region.half_extents), widen(simd, region.translation));
        if let Some(&scale) = scale {
            let inverse = f32x4::splat(simd, 1.0) / widen(simd, scale);
            // A scaled vertex that underflows is off by more than any share of itself.
            half_extents = (half_extents + f32::MIN_POSITIVE) * inverse.abs();
            (center, translation) = (center * inverse, translation * inverse);
        }
        // Where a scale is 0, every query reaches beyond `MAX_COORDINATE`, and so is not culled on that axis.
        let is_moderate = (center.abs() + half_extents).simd_le(MAX_COORDINATE) & translation.abs().simd_le(f32::MAX);
        if !is_moderate.all_true() {
            let zero = f32x4::splat(simd, 0.0);
            (center, translation) = (is_moderate.select(center, zero), is_moderate.select(translation, zero));
            half_extents = is_moderate.select(half_extents, f32x4::splat(simd, 2.0 * MAX_LENGTH));
        }
        let growth = CULLING_ROUNDING * ((center.abs() + half_extents).reduce_max() + reach) + MIN_GROWTH;
        let (motion, half_extents) = (Motion::new(translation), (half_extents + growth).to_array());
        (Self { center: center.to_array(), half_extents, direction: motion.direction }, motion)
    }

    /// A box around this one, along other axes.
    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, [a, b, c]: &Axes) -> Self {
        let column = |axis: usize| Vec3::new(a[axis], b[axis], c[axis]);
        let [x, y, z] = [widen(simd, column(0)), widen(simd, column(1)), widen(simd, column(2))];
        let (center, half, way) = (self.center, self.half_extents, self.direction);
        Self {
            center: (x * center[0] + y * center[1] + z * center[2]).to_array(),
            half_extents: (x.abs() * half[0] + y.abs() * half[1] + z.abs() * half[2]).to_array(),
            direction: (x * way[0] + y * way[1] + z * way[2]).to_array(),
        }
    }

    #[inline(always)]
    fn probe<S: Simd>(&self, simd: S) -> Probe {
        let (center, direction) = (f32x4::load_array(simd, self.center), f32x4::load_array(simd, self.direction));
        Probe::new(center, f32x4::load_array(simd, self.half_extents), direction)
    }
}

/// Measures how far a query moves before it meets something. A `THICK` one is an AABB that may be large beside the
/// triangles, and any other is a ray.
#[derive(Clone, Default)]
#[repr(C)]
pub(crate) struct CastProbe<const THICK: bool> {
    /// Of an ordered ray's last leaf.
    pub(super) last_depths: Cell<Depths>,
    slabs: Probe,
    shear: Shear,
    /// For the triangles of a ray. Their test allows for its own rounding, so this may be less than the half extents.
    thickness: f32,
    mover: MovingAabb,
}

pub(crate) type RayProbe = CastProbe<false>;

impl RayProbe {
    /// Aims it at a surface of this reach. Returns false if the ray lies too far out, or is too thick.
    #[inline(always)]
    pub fn aim<S: Simd>(&mut self, (origin, direction): (f32x4<S>, f32x4<S>), thickness: f32, reach: f32) -> bool {
        let half_extents = (origin.abs() + reach).mul_add(CULLING_ROUNDING, thickness);
        let mover = MovingAabb {
            center: origin.to_array(),
            half_extents: half_extents.to_array(),
            direction: direction.to_array(),
        };
        (self.slabs, self.shear) = (mover.probe(origin.simd), Shear::new(origin, direction));
        (self.thickness, self.mover) = (thickness, mover);
        half_extents.simd_lt(MAX_RAY_THICKNESS).all_true()
    }
}

impl<const THICK: bool> CastProbe<THICK> {
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, mover: MovingAabb) -> Self {
        let shear = Shear::new(f32x4::load_array(simd, mover.center), f32x4::load_array(simd, mover.direction));
        let thickness = f32x4::load_array(simd, mover.half_extents).reduce_max();
        Self { slabs: mover.probe(simd), shear, thickness, mover, last_depths: Cell::default() }
    }
}

impl MovingAabb {
    #[inline(always)]
    pub fn half_extents(&self) -> Vec3 {
        Vec3::new(self.half_extents[0], self.half_extents[1], self.half_extents[2])
    }

    #[inline(always)]
    pub fn direction(&self) -> Vec3 {
        Vec3::new(self.direction[0], self.direction[1], self.direction[2])
    }

    /// Whether it may be tested as a ray.
    #[inline(always)]
    pub fn is_thin(&self) -> bool {
        self.half_extents.iter().all(|&half| half < MAX_RAY_THICKNESS)
    }
}

impl<const THICK: bool> SurfaceProbe for CastProbe<THICK> {
    #[inline(always)]
    fn test_node<S: Simd>(&self, simd: S, node: NodeView<'_>, limit: f32) -> (Intervals<S>, Option<u32x8<S>>) {
        let oriented;
        let slabs = match node.axes {
            None => &self.slabs,
            Some(axes) => {
                oriented = self.mover.along(simd, axes).probe(simd);
                &oriented
            }
        };
        (slabs.intersect(simd, node.aabbs, limit), Some(slabs.far_to_near::<S, false>(simd, node.orders)))
    }

    #[inline(always)]
    fn test_leaf<S: Simd, const ORDERED: bool>(&self, simd: S, rows: &Rows, limit: f32) -> Verdict {
        if THICK {
            return Verdict { possible: self.shear.test_aabb(simd, rows, &self.mover.half_extents, limit), certain: 0 };
        }
        let (verdict, depths) = self.shear.test_ray(simd, rows, self.thickness, limit);
        if ORDERED {
            self.last_depths.set(depths);
        }
        verdict
    }
}

/// Measures the squared distance from an AABB, as it is once the surface is scaled.
pub(super) struct NearestProbe {
    query: MovingAabb,
    scale: [f32; 3],
}

impl NearestProbe {
    #[inline(always)]
    pub fn new(query: MovingAabb, scale: Vec3) -> Self {
        Self { query, scale: scale.abs().to_array() }
    }

    /// A distance in its unit.
    #[inline(always)]
    pub fn squared(distance: f32) -> f32 {
        min(max(distance * distance * (1.0 + CULLING_ROUNDING), f32::MIN_POSITIVE), f32::MAX)
    }
}

#[inline(always)]
fn squared_gaps<S: Simd>(simd: S, query: &MovingAabb, scale: [f32; 3], aabbs: &Aabbs) -> f32x8<S> {
    let mut sum = f32x8::splat(simd, 0.0);
    for (axis, scale) in scale.into_iter().enumerate() {
        let (center, half) = (query.center[axis], query.half_extents[axis]);
        let gap = (aabbs.row(simd, axis) - center).max(aabbs.row(simd, axis + 3) + center) - half;
        let gap = gap.max(0.0).min(f32::MAX) * scale;
        sum = gap.mul_add(gap, sum);
    }
    sum.min(f32::MAX)
}

impl SurfaceProbe for NearestProbe {
    #[inline(always)]
    fn test_node<S: Simd>(&self, simd: S, node: NodeView<'_>, limit: f32) -> (Intervals<S>, Option<u32x8<S>>) {
        let [x, y, z] = self.scale;
        let entry = match node.axes {
            None => squared_gaps(simd, &self.query, self.scale, node.aabbs),
            // Along other axes, a length is scaled by no less than the least factor.
            Some(axes) => squared_gaps(simd, &self.query.along(simd, axes), [min(min(x, y), z); 3], node.aabbs),
        };
        let is_used = node.aabbs.row(simd, 1).simd_lt(f32::INFINITY);
        let exit = is_used.select(f32x8::splat(simd, limit), f32x8::splat(simd, -1.0));
        (Intervals { entry, exit }, None)
    }

    #[inline(always)]
    fn test_leaf<S: Simd, const ORDERED: bool>(&self, simd: S, rows: &Rows, limit: f32) -> Verdict {
        let mut aabbs = Aabbs::EMPTY;
        for (axis, vertices) in rows.0.iter().enumerate() {
            let [a, b, c] = load_rows(simd, vertices);
            let (low, high) = range(a, b, c);
            (aabbs.0[axis], aabbs.0[axis + 3]) = (low.to_array(), (-high).to_array());
        }
        let is_near = squared_gaps(simd, &self.query, self.scale, &aabbs).simd_le(limit).to_bitmask() as u8;
        Verdict { possible: is_near & rows.used_lanes(simd), certain: 0 }
    }
}
