//! Eight triangles in rows, and the `f32` tests that rule them out for a ray or a moving AABB.
//!
//! Both tests shear space so that the motion runs along one axis, which leaves a test in the plane across it.

use super::{CULLING_ROUNDING, Triangle};
use crate::simd::{LANES, Simd, f32x4, f32x8, load_rows, mask32x8, prelude::*, shuffle, u8x16};

/// Keeps a tolerance from underflowing before the product that it guards.
const MIN_TOLERANCE: f32 = 1e-25;

/// Hits within this share of their length of each other, plus the length below, may round to one fraction.
const TIE_SHARE: f32 = 8.0 * f32::EPSILON;
/// Twice the least fraction of the longest ray.
pub(crate) const TIE_LENGTH: f32 = f32::MAX * f32::from_bits(2);

/// A ray that is thicker than this may lie so far out that a product of three of its lengths overflows.
pub(crate) const MAX_RAY_THICKNESS: f32 = 1e3;

/// Eight triangles, by axis, then by vertex, then by lane. An unused lane starts with NaN, which fails every test.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Rows(pub [[[f32; LANES]; 3]; 3]);

/// Where an axis starts in [`Rows`]. As an enum it needs neither a multiplication nor a bounds check.
#[derive(Clone, Copy, Default)]
#[repr(u8)]
enum Axis {
    #[default]
    X = 0,
    Y = 3 * LANES as u8,
    Z = 6 * LANES as u8,
}

impl Rows {
    pub const UNUSED: Self = Self([[[f32::NAN; LANES]; 3]; 3]);

    /// One coordinate of each vertex.
    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, axis: Axis) -> [f32x8<S>; 3] {
        let rows = &self.0.as_flattened().as_flattened()[axis as usize..][..3 * LANES];
        let (a, b, c) = (&rows[..LANES], &rows[LANES..2 * LANES], &rows[2 * LANES..]);
        [f32x8::from_slice(simd, a), f32x8::from_slice(simd, b), f32x8::from_slice(simd, c)]
    }

    #[inline(always)]
    pub fn used_lanes<S: Simd>(&self, simd: S) -> u8 {
        !f32x8::load_array_ref(simd, &self.0[0][0]).is_nan().to_bitmask() as u8
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> Triangle {
        let [x, y, z] = &self.0;
        let vertex = |index: usize| [x[index][lane], y[index][lane], z[index][lane]];
        [vertex(0), vertex(1), vertex(2)]
    }
}

/// The triangles that a query may hit, and those that it is certain to.
#[derive(Clone, Copy)]
pub(crate) struct Verdict {
    pub possible: u8,
    pub certain: u8,
}

/// How far a ray goes to each plane of a leaf. That is `depths` over `areas`, to within `bounds` over `areas`.
#[derive(Clone, Copy, Default)]
pub(super) struct Depths {
    depths: [f32; LANES],
    bounds: [f32; LANES],
    areas: [f32; LANES],
}

impl Depths {
    /// Drops the triangles that lie behind a certain hit, by more than a tie. Gives two lengths that the first of the
    /// others lies well between, if it is that hit. The second is infinite if no hit is certain.
    #[inline(always)]
    pub fn keep_nearest<S: Simd>(&self, simd: S, verdict: &mut Verdict) -> [f32; 2] {
        let [depths, bounds, areas] = load_rows(simd, &[self.depths, self.bounds, self.areas]);
        let (nears, fars) = ((depths - bounds) / areas * (1.0 - TIE_SHARE), (depths + bounds) / areas);
        let is_certain = mask32x8::from_bitmask(simd, verdict.certain.into());
        let far =
            is_certain.select(fars, f32x8::splat(simd, f32::INFINITY)).reduce_min() * (1.0 + TIE_SHARE) + TIE_LENGTH;
        verdict.possible &= !nears.simd_gt(far).to_bitmask() as u8;
        [nears.as_array()[verdict.possible.trailing_zeros() as usize % LANES], far]
    }
}

/// A motion in sheared space. Its arrays hold the two axes across the motion, and then its longest.
#[derive(Clone, Copy, Default)]
pub(super) struct Shear {
    center: [f32; 4],
    /// How far it moves across for each step along, and then the inverse of its longest component.
    slopes: [f32; 4],
    axes: [Axis; 4],
}

impl Shear {
    #[inline(always)]
    pub fn new<S: Simd>(center: f32x4<S>, direction: f32x4<S>) -> Self {
        use Axis::{X, Y, Z};
        const LONGEST: [([u8; 16], [Axis; 4]); 3] = [
            (shuffle([1, 2, 0, 0]), [Y, Z, X, X]),
            (shuffle([2, 0, 1, 1]), [Z, X, Y, Y]),
            (shuffle([0, 1, 2, 2]), [X, Y, Z, Z]),
        ];
        /// By a bit for each axis that is no shorter than the next.
        static CYCLES: [([u8; 16], [Axis; 4]); 8] = {
            let [x, y, z] = LONGEST;
            [x, x, y, x, z, z, y, x]
        };
        let (simd, sizes) = (center.simd, direction.abs());
        let next_sizes = sizes.swizzle_dyn(u8x16::load_array(simd, LONGEST[0].0));
        let (cycle, axes) = CYCLES[sizes.simd_ge(next_sizes).to_bitmask() as usize % 8];
        let cycle = u8x16::load_array(simd, cycle);
        let [across, up, along, _] = direction.swizzle_dyn(cycle).to_array();
        let slopes = f32x4::load_array(simd, [across, up, 1.0, 1.0]) / along;
        Self { center: center.swizzle_dyn(cycle).to_array(), slopes: slopes.to_array(), axes }
    }

    /// The first vertex as seen from the centre, and the two edges from it, each sheared.
    #[inline(always)]
    fn project<S: Simd>(&self, simd: S, rows: &Rows) -> [[f32x8<S>; 3]; 3] {
        let mut vectors = [[f32x8::splat(simd, 0.0); 3]; 3];
        for axis in [2, 0, 1] {
            let [a, b, c] = rows.along(simd, self.axes[axis]);
            for (vector, raw) in vectors.iter_mut().zip([a - self.center[axis], b - a, c - a]) {
                vector[axis] = if axis == 2 { raw } else { (-vector[2]).mul_add(self.slopes[axis], raw) };
            }
        }
        vectors
    }

    /// Tests a ray that stands for every ray within `thickness` of it on each axis.
    ///
    /// All rounding here starts from differences, so it follows a triangle's `span`, its size plus its depth, and not
    /// its place in the world. It is smaller than what a move by eight epsilons of that does. So it is enough to bound
    /// the effect of a move by `g`, which is that much plus the thickness:
    ///
    /// - No slope exceeds 1, so the ray moves across by at most `2g`.
    /// - A vertex's weight is the cross product of the ray's place with the opposite edge. So it changes by at most
    ///   `2g` times that edge's width plus height, which `size` exceeds. That is `error_bound`.
    /// - `depth` is the area times the distance to where the ray meets the plane. If a ray that has been moved meets
    ///   the triangle, `depth` is the area times that distance too, but for the weights' changes times the edges' depths,
    ///   and the area times `g`. Together those are below `error_bound` times `size`, even if the area is lost in
    ///   rounding. Judging depth there, and not at the vertices, makes a ray certain even of a large wall.
    /// - Far beside the ray a triangle's weights round by more. But they would all be positive only if it were thinner
    ///   than `g`, and its area is then below `error_bound`.
    #[inline(always)]
    pub fn test_ray<S: Simd>(&self, simd: S, rows: &Rows, thickness: f32, limit: f32) -> (Verdict, Depths) {
        let [a, u, v] = self.project(simd, rows);
        let area = u[0].mul_sub(v[1], u[1] * v[0]);
        let (sign, area) = (area.to_bits() & (-0f32).to_bits(), area.abs());
        let at_b = f32x8::from_bits(a[1].mul_sub(v[0], a[0] * v[1]).to_bits() ^ sign);
        let at_c = f32x8::from_bits(a[0].mul_sub(u[1], a[1] * u[0]).to_bits() ^ sign);
        let min_weight = (area - at_b - at_c).min(at_b.min(at_c));
        let size = (u[0].abs() + u[1].abs() + u[2].abs()) + (v[0].abs() + v[1].abs() + v[2].abs());
        let span = size + a[2].abs();
        let error_bound = size.mul_add(span.mul_add(2.0 * CULLING_ROUNDING, 2.0 * thickness), MIN_TOLERANCE);

        // The weights are scaled to the depth's unit, so that one comparison serves both.
        let (depth, scale) =
            (area.mul_add(a[2], at_b.mul_add(u[2], at_c * v[2])) * self.slopes[2], size * self.slopes[2].abs());
        let (within, bound) =
            (depth.min(area.mul_sub(limit, depth)).min(min_weight * scale), error_bound.mul_add(scale, MIN_TOLERANCE));
        let (possible, certain) = (within.simd_ge(-bound).to_bitmask() as u8, within.simd_gt(bound).to_bitmask() as u8);
        (
            Verdict { possible, certain },
            Depths { depths: depth.to_array(), bounds: bound.to_array(), areas: area.to_array() },
        )
    }

    /// The triangles that an AABB may touch. Seen along the motion, it must reach the same side of all three edges.
    ///
    /// The half extents must allow for rounding, as a ray's thickness does. The direction's longest component must be
    /// 1.
    #[inline(always)]
    pub fn test_aabb<S: Simd>(&self, simd: S, rows: &Rows, half_extents: &[f32; 4], limit: f32) -> u8 {
        let [x, y, z] = [0, 1, 2].map(|axis| half_extents[self.axes[axis] as usize / (3 * LANES)]);
        let shadow = [x + self.slopes[0].abs() * z, y + self.slopes[1].abs() * z];
        let [a, u, v] = self.project(simd, rows);
        let (b, c) = ([a[0] + u[0], a[1] + u[1], a[2] + u[2]], [a[0] + v[0], a[1] + v[1], a[2] + v[2]]);
        let (ab, bc, ca) = (reaches_sides(a, b, shadow), reaches_sides(b, c, shadow), reaches_sides(c, a, shadow));
        let (xs, ys, sign) = (range(a[0], b[0], c[0]), range(a[1], b[1], c[1]), self.slopes[2]);
        let depths = range(a[2] * sign, b[2] * sign, c[2] * sign);
        let overlaps_across =
            xs.1.simd_ge(-shadow[0]) & xs.0.simd_le(shadow[0]) & ys.1.simd_ge(-shadow[1]) & ys.0.simd_le(shadow[1]);
        let is_in_reach = depths.1.simd_ge(-z) & depths.0.simd_le(limit + z);
        (((ab.0 & bc.0 & ca.0) | (ab.1 & bc.1 & ca.1)) & overlaps_across & is_in_reach).to_bitmask() as u8
    }
}

/// Whether some of an AABB's projection lies on the left of an edge, and whether some lies on its right.
#[inline(always)]
fn reaches_sides<S: Simd>(from: [f32x8<S>; 3], to: [f32x8<S>; 3], shadow: [f32; 2]) -> (mask32x8<S>, mask32x8<S>) {
    let (x, y) = (to[0] - from[0], to[1] - from[1]);
    let (side, reach) = (from[0].mul_sub(y, from[1] * x), y.abs().mul_add(shadow[0], x.abs() * shadow[1]));
    (side.simd_ge(-reach), side.simd_le(reach))
}

/// The least and the greatest in each lane.
#[inline(always)]
pub(super) fn range<S: Simd>(a: f32x8<S>, b: f32x8<S>, c: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
    (a.min(b).min(c), a.max(b).max(c))
}
