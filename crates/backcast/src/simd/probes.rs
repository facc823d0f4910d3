//! The three tests that a query can put to eight boxes at once.

use super::{Boxes, Simd, f32x8, prelude::*};
use crate::math::{Aabb, Vec3};

/// A query's geometry, prepared once.
pub(crate) trait Probe<S: Simd> {
    /// Whether the query has a near end, so that visiting nearer boxes first lets it skip farther ones.
    const ORDERED: bool;

    /// The lanes that the query meets no farther than `limit`, and how far each is. Empty lanes may be among them.
    fn test(&self, boxes: &Boxes, limit: f32) -> (u8, f32x8<S>);
}

/// Meets the boxes that overlap a box.
pub(crate) struct OverlapProbe<S: Simd>([f32x8<S>; 6]);

impl<S: Simd> OverlapProbe<S> {
    #[inline(always)]
    pub fn new(simd: S, Aabb { min, max }: Aabb) -> Self {
        let ([x, y, z], [a, b, c]) = (splat(simd, max), splat(simd, -min));
        Self([x, y, z, a, b, c])
    }
}

impl<S: Simd> Probe<S> for OverlapProbe<S> {
    const ORDERED: bool = false;

    #[inline(always)]
    fn test(&self, boxes: &Boxes, _: f32) -> (u8, f32x8<S>) {
        let simd = self.0[0].simd;
        let mut met = boxes.row(simd, 0).simd_le(self.0[0]);
        for row in 1..6 {
            met &= boxes.row(simd, row).simd_le(self.0[row]);
        }
        (met.to_bitmask() as u8, f32x8::splat(simd, 0.0))
    }
}

/// Measures the squared distance from a finite point.
pub(crate) struct NearestProbe<S: Simd>([f32x8<S>; 3]);

impl<S: Simd> NearestProbe<S> {
    #[inline(always)]
    pub fn new(simd: S, point: Vec3) -> Self {
        Self(splat(simd, point))
    }

    #[inline(always)]
    fn squared_gap(&self, boxes: &Boxes, axis: usize) -> f32x8<S> {
        let point = self.0[axis];
        let gap = (boxes.row(point.simd, axis) - point).max(boxes.row(point.simd, axis + 3) + point).max(0.0);
        gap * gap
    }
}

impl<S: Simd> Probe<S> for NearestProbe<S> {
    const ORDERED: bool = true;

    #[inline(always)]
    fn test(&self, boxes: &Boxes, limit: f32) -> (u8, f32x8<S>) {
        // A square that overflows is still nearer than an infinite limit.
        let squared =
            (self.squared_gap(boxes, 0) + self.squared_gap(boxes, 1) + self.squared_gap(boxes, 2)).min(f32::MAX);
        (squared.simd_le(limit).to_bitmask() as u8, squared)
    }
}

/// Measures the fraction of a finite translation at which a finite box, or a point, first touches each box.
///
/// This is the slab test. On each axis the mover's leading side enters through one face and its trailing side leaves
/// through the other; which row holds which is settled here, once. It errs only towards a hit.
pub(crate) struct CastProbe<S: Simd> {
    entry: [Crossing<S>; 3],
    exit: [Crossing<S>; 3],
}

/// The fraction at which a side of the mover crosses a row of faces: `(face - start) * scale`.
#[derive(Clone, Copy)]
struct Crossing<S: Simd> {
    row: usize,
    start: f32x8<S>,
    scale: f32x8<S>,
}

/// A fraction is rounded four times on its way, each by at most half an epsilon; it is widened by twice their sum.
const FRACTION_SLACK: f32 = 4.0 * f32::EPSILON;
/// A component of the translation below this is taken as parallel to the faces, since its inverse may overflow.
const PARALLEL: f32 = 1e-37;
/// On a parallel axis the mover is grown by at least this, so that a ray which lies in a face leaves it only at a
/// fraction beyond 1e18, and not at 0.
const PARALLEL_GROWTH: f32 = 1e-19;

impl<S: Simd> CastProbe<S> {
    #[inline(always)]
    pub fn new(simd: S, mover: Aabb, translation: Vec3) -> Self {
        let x = Self::axis(simd, 0, mover.min.x, mover.max.x, translation.x);
        let y = Self::axis(simd, 1, mover.min.y, mover.max.y, translation.y);
        let z = Self::axis(simd, 2, mover.min.z, mover.max.z, translation.z);
        Self { entry: [x.0, y.0, z.0], exit: [x.1, y.1, z.1] }
    }

    #[inline(always)]
    fn axis(simd: S, axis: usize, mut low: f32, mut high: f32, step: f32) -> (Crossing<S>, Crossing<S>) {
        let mut inverse = 1.0 / step.abs();
        if step.abs() < PARALLEL {
            let grow = |side: f32| crate::math::min((side + PARALLEL_GROWTH).next_up(), f32::MAX);
            (low, high, inverse) = (-grow(-low), grow(high), 1.0 / PARALLEL);
        }
        // The mover's upper side meets the lower faces, and its lower side the upper faces, whose row is negated.
        let backwards = usize::from(step.is_sign_negative());
        let starts = [high, -low];
        let entry = Crossing {
            row: axis + 3 * backwards,
            start: f32x8::splat(simd, starts[backwards]),
            scale: f32x8::splat(simd, inverse * (1.0 - FRACTION_SLACK)),
        };
        let exit = Crossing {
            row: axis + 3 * (1 - backwards),
            start: f32x8::splat(simd, starts[1 - backwards]),
            scale: f32x8::splat(simd, inverse * -(1.0 + FRACTION_SLACK)),
        };
        (entry, exit)
    }
}

impl<S: Simd> Crossing<S> {
    #[inline(always)]
    fn fractions(&self, boxes: &Boxes) -> f32x8<S> {
        (boxes.row(self.start.simd, self.row) - self.start) * self.scale
    }
}

impl<S: Simd> Probe<S> for CastProbe<S> {
    const ORDERED: bool = true;

    #[inline(always)]
    fn test(&self, boxes: &Boxes, limit: f32) -> (u8, f32x8<S>) {
        let [x, y, z] = &self.entry;
        let entry = x.fractions(boxes).max(y.fractions(boxes)).max(z.fractions(boxes).max(0.0));
        let [x, y, z] = &self.exit;
        let exit = x.fractions(boxes).min(y.fractions(boxes)).min(z.fractions(boxes).min(limit));
        (entry.simd_le(exit).to_bitmask() as u8, entry)
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, v: Vec3) -> [f32x8<S>; 3] {
    [f32x8::splat(simd, v.x), f32x8::splat(simd, v.y), f32x8::splat(simd, v.z)]
}
