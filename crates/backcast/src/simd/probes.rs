//! Overlap, distance and slab tests against eight AABBs at once.

use super::aabbs::Faces;
use super::for_lanes;
use super::{Aabbs, Simd, f32x4, f32x8, prelude::*, splat};
use crate::math::{Aabb, Vec3};

/// A query's geometry, prepared once.
pub(crate) trait AabbTest<S: Simd> {
    /// The lanes that the query meets no farther than `limit`, and how far each is. Empty lanes may be among them.
    fn test(&self, aabbs: &Aabbs, limit: f32) -> (u8, f32x8<S>);
}

/// Meets the AABBs that overlap an AABB.
pub(crate) struct OverlapTest<S: Simd>([f32x8<S>; 6]);

impl<S: Simd> OverlapTest<S> {
    #[inline(always)]
    pub fn new(simd: S, Aabb { min, max }: Aabb) -> Self {
        let ([x, y, z], [a, b, c]) = (splat(simd, max), splat(simd, -min));
        Self([x, y, z, a, b, c])
    }
}

impl<S: Simd> AabbTest<S> for OverlapTest<S> {
    #[inline(always)]
    fn test(&self, aabbs: &Aabbs, _: f32) -> (u8, f32x8<S>) {
        let simd = self.0[0].simd;
        let mut met = aabbs.row(simd, 0).simd_le(self.0[0]);
        for row in 1..6 {
            met &= aabbs.row(simd, row).simd_le(self.0[row]);
        }
        (met.to_bitmask() as u8, f32x8::splat(simd, 0.0))
    }
}

/// Measures the squared distance from a finite point.
pub(crate) struct DistanceTest<S: Simd>([f32x8<S>; 3]);

impl<S: Simd> DistanceTest<S> {
    #[inline(always)]
    pub fn new(simd: S, point: Vec3) -> Self {
        Self(splat(simd, point))
    }

    /// A square that overflows is still nearer than an infinite limit.
    #[inline(always)]
    pub fn squared_distances(&self, aabbs: &Aabbs) -> f32x8<S> {
        (self.squared_gap(aabbs, 0) + self.squared_gap(aabbs, 1) + self.squared_gap(aabbs, 2)).min(f32::MAX)
    }

    #[inline(always)]
    fn squared_gap(&self, aabbs: &Aabbs, axis: usize) -> f32x8<S> {
        let point = self.0[axis];
        let gap = (aabbs.row(point.simd, axis) - point).max(aabbs.row(point.simd, axis + 3) + point).max(0.0);
        gap * gap
    }
}

impl<S: Simd> AabbTest<S> for DistanceTest<S> {
    #[inline(always)]
    fn test(&self, aabbs: &Aabbs, limit: f32) -> (u8, f32x8<S>) {
        let squared = self.squared_distances(aabbs);
        (squared.simd_le(limit).to_bitmask() as u8, squared)
    }
}

/// Measures the fraction of a finite translation at which a finite AABB, or a point, first touches each AABB.
///
/// This is the slab test. On each axis the mover's leading side enters through one face and its trailing side leaves
/// through the other; the rows of those faces are chosen once, by the signs of the translation. It is conservative: it
/// never misses a hit.
#[derive(Clone, Copy)]
pub(crate) struct SlabTest<S: Simd> {
    simd: S,
    entry_faces: Faces,
    entry: SlabSide,
    exit: SlabSide,
}

/// The entry side or the exit side of the three slabs. On each axis the mover crosses it at the fraction
/// `(face - start) * scale`.
#[derive(Clone, Copy)]
struct SlabSide {
    starts: [f32; 4],
    scales: [f32; 4],
}

/// A fraction is rounded four times on its way, each by at most half an epsilon; it is widened by twice their sum.
const FRACTION_SLACK: f32 = 4.0 * f32::EPSILON;
/// A component of the translation below this is taken as parallel to the faces, since its inverse may overflow.
const PARALLEL: f32 = 1e-37;
/// On a parallel axis the mover is grown by at least this, so that a ray which lies in a face leaves it only at a
/// fraction beyond 1e18, and not at 0.
const PARALLEL_GROWTH: f32 = 1e-19;

impl<S: Simd> SlabTest<S> {
    #[inline(always)]
    pub fn new(simd: S, mover: Aabb, translation: Vec3) -> Self {
        // The mover's upper side meets the lower faces, and its lower side the upper faces, whose row is negated.
        let (upper, lower, step) = (widen(simd, mover.max), -widen(simd, mover.min), widen(simd, translation));
        let (backwards, parallel) = (step.simd_lt(0.0), step.abs().simd_lt(PARALLEL));
        let (leading, trailing) = (backwards.select(lower, upper), backwards.select(upper, lower));
        let (leading, trailing) =
            (parallel.select(grown(leading), leading), parallel.select(grown(trailing), trailing));
        let inverse = f32x4::splat(simd, 1.0) / step.abs().max(PARALLEL);
        Self {
            simd,
            entry_faces: Faces::new(backwards.to_bitmask() as u8),
            entry: SlabSide::new(leading, inverse * (1.0 - FRACTION_SLACK)),
            exit: SlabSide::new(trailing, inverse * -(1.0 + FRACTION_SLACK)),
        }
    }
}

impl SlabSide {
    #[inline(always)]
    fn new<S: Simd>(starts: f32x4<S>, scales: f32x4<S>) -> Self {
        Self { starts: starts.to_array(), scales: scales.to_array() }
    }

    #[inline(always)]
    fn fractions<S: Simd>(&self, faces: f32x8<S>, axis: usize) -> f32x8<S> {
        (faces - self.starts[axis]) * self.scales[axis]
    }
}

/// A side moved outward by a unit in its last place, and by no less than [`PARALLEL_GROWTH`].
#[inline(always)]
fn grown<S: Simd>(side: f32x4<S>) -> f32x4<S> {
    side + (side.abs() * f32::EPSILON).max(PARALLEL_GROWTH)
}

impl<S: Simd> AabbTest<S> for SlabTest<S> {
    #[inline(always)]
    fn test(&self, aabbs: &Aabbs, limit: f32) -> (u8, f32x8<S>) {
        let (entry, exit) = self.fractions(aabbs, limit);
        (entry.simd_le(exit).to_bitmask() as u8, entry)
    }
}

impl<S: Simd> SlabTest<S> {
    /// Where it enters each AABB, and where it leaves it or reaches the limit.
    #[inline(always)]
    pub fn fractions(&self, aabbs: &Aabbs, limit: f32) -> (f32x8<S>, f32x8<S>) {
        let Self { simd, entry_faces, ref entry, ref exit } = *self;
        let [x, y, z] = for_lanes!(axis < 3 => aabbs.faces(simd, entry_faces, axis));
        let entry = entry.fractions(x[0], 0).max(entry.fractions(y[0], 1)).max(entry.fractions(z[0], 2).max(0.0));
        let exit = exit.fractions(x[1], 0).min(exit.fractions(y[1], 1)).min(exit.fractions(z[1], 2).min(limit));
        (entry, exit)
    }
}

/// X, Y, Z and Z again.
#[inline(always)]
pub(crate) fn widen<S: Simd>(simd: S, Vec3 { x, y, z }: Vec3) -> f32x4<S> {
    f32x4::load_array(simd, [x, y, z, z])
}
