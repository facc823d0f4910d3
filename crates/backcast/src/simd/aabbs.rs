//! Eight AABBs in six vectors.

use super::bounds::{MAX_COST_SIDE, cost_of_sides};
use super::{Bounds, LANES, Simd, f32x8, min_of_rows, prelude::*, to_rows};
use crate::math::min;

/// Rows of lower x, y and z, then of negated upper x, y and z. An unused lane holds [`Bounds::EMPTY`].
#[derive(Clone, Copy, Debug)]
#[repr(C, align(32))]
pub(crate) struct Aabbs(pub [[f32; LANES]; 6]);

/// The lower or the upper face on each axis. A byte each holds how far its row lies after the lower one.
///
/// As one word it takes one load, and loads are much of a node's step.
#[derive(Clone, Copy)]
pub(crate) struct Faces(u32);

impl Faces {
    const UPPER: u32 = 3 * LANES as u32;

    /// The upper face for each axis whose bit is set.
    #[inline(always)]
    pub const fn new(upper: u8) -> Self {
        // The product has bits 0, 1 and 2 at the start of bytes 0, 1 and 2.
        Self(((upper as u32 % 8 * 0x4081) & 0x01_0101) * Self::UPPER)
    }
}

impl Aabbs {
    pub const EMPTY: Self = Self([[f32::INFINITY; LANES]; 6]);

    #[inline(always)]
    pub fn from_lanes<S: Simd>(simd: S, lanes: &[Bounds; LANES]) -> Self {
        let mut lower = [lanes[0].load(simd).split().0; LANES];
        let mut upper = lower;
        for lane in 0..LANES {
            (lower[lane], upper[lane]) = lanes[lane].load(simd).split();
        }
        let ([x, y, z, _], [a, b, c, _]) = (to_rows(lower), to_rows(upper));
        Self([x.to_array(), y.to_array(), z.to_array(), a.to_array(), b.to_array(), c.to_array()])
    }

    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, row: usize) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0[row])
    }

    /// The row of the face on one axis, and that of the opposite face.
    #[inline(always)]
    pub fn faces<S: Simd>(&self, simd: S, faces: Faces, axis: usize) -> [f32x8<S>; 2] {
        let (rows, offset) = (&self.0.as_flattened()[axis * LANES..], faces.0 >> (8 * axis) & Faces::UPPER);
        let (face, opposite) = (&rows[offset as usize..], &rows[(offset ^ Faces::UPPER) as usize..]);
        [f32x8::from_slice(simd, &face[..LANES]), f32x8::from_slice(simd, &opposite[..LANES])]
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> Bounds {
        let [x, y, z, a, b, c] = &self.0;
        Bounds([x[lane], y[lane], z[lane], 0.0, a[lane], b[lane], c[lane], 0.0])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, bounds: &Bounds) {
        for (row, face) in self.0.iter_mut().zip(Bounds::FACES) {
            row[lane] = bounds.0[face];
        }
    }

    /// Grows one lane to hold `bounds`, and says whether it had to.
    #[inline(always)]
    pub fn grow(&mut self, lane: usize, bounds: &Bounds) -> bool {
        let mut grew = false;
        for (row, face) in self.0.iter_mut().zip(Bounds::FACES) {
            grew |= bounds.0[face] < row[lane];
            row[lane] = min(bounds.0[face], row[lane]);
        }
        grew
    }

    #[inline(always)]
    pub fn union<S: Simd>(&self, simd: S) -> Bounds {
        let lower = min_of_rows([self.row(simd, 0), self.row(simd, 1), self.row(simd, 2), self.row(simd, 1)]);
        let upper = min_of_rows([self.row(simd, 3), self.row(simd, 4), self.row(simd, 5), self.row(simd, 4)]);
        Bounds::store(lower.combine(upper))
    }

    /// Every lane grown to hold `bounds`.
    #[inline(always)]
    pub fn each_with<S: Simd>(&self, simd: S, bounds: &Bounds) -> Self {
        let mut grown = *self;
        for (row, face) in Bounds::FACES.into_iter().enumerate() {
            grown.0[row] = self.row(simd, row).min(bounds.0[face]).to_array();
        }
        grown
    }

    /// The surface area heuristic: how likely a query is to hit each AABB, up to a common factor. Empty lanes cost 0.
    #[inline(always)]
    pub fn costs<S: Simd>(&self, simd: S) -> f32x8<S> {
        cost_of_sides(self.sides(simd, 0), self.sides(simd, 1), self.sides(simd, 2))
    }

    /// Four times the squared distance from each AABB's centre to that of `bounds`. An empty lane's is meaningless.
    #[inline(always)]
    pub fn center_offsets<S: Simd>(&self, simd: S, bounds: &Bounds) -> f32x8<S> {
        let mut sum = f32x8::splat(simd, 0.0);
        for axis in 0..3 {
            let lower = (self.row(simd, axis) - bounds.0[axis]).max(-MAX_COST_SIDE).min(MAX_COST_SIDE);
            let offset = lower - (self.row(simd, axis + 3) - bounds.0[axis + 4]).max(-MAX_COST_SIDE).min(MAX_COST_SIDE);
            sum += offset * offset;
        }
        sum
    }

    #[inline(always)]
    fn sides<S: Simd>(&self, simd: S, axis: usize) -> f32x8<S> {
        (-(self.row(simd, axis) + self.row(simd, axis + 3))).max(0.0).min(MAX_COST_SIDE)
    }
}
