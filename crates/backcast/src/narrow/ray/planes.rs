//! Clipping a ray to the solid behind some planes, eight planes at a time.

use super::segment::{Entry, Segment};
use crate::math::{DVec3, Real, Vector, max, min};
use crate::shape::Block;
use crate::simd::{LANES, Simd, f64x8, prelude::*};

/// In each lane, the last entry through a plane so far, tagged with that plane's index, and the first exit.
#[derive(Clone, Copy)]
pub(crate) struct Clip<S: Simd> {
    entries: f64x8<S>,
    exits: f64x8<S>,
}

impl<S: Simd> Clip<S> {
    #[inline(always)]
    pub fn is_hit(&self) -> bool {
        !self.exits.simd_lt(self.entries.reduce_max()).any_true()
    }

    #[inline(always)]
    pub fn entry_if_hit(&self, planes: &[Block<4>]) -> Option<Entry> {
        if self.is_hit() { Some(self.entry(planes)) } else { None }
    }

    /// It must [be a hit](Self::is_hit).
    #[inline(always)]
    pub fn entry(&self, planes: &[Block<4>]) -> Entry {
        let fraction = self.entries.reduce_max();
        Entry { fraction, normal: if fraction > 0.0 { Some(normal_of(planes, fraction)) } else { None } }
    }
}

/// The normal of the plane that a score is tagged with.
#[inline(always)]
pub(super) fn normal_of(planes: &[Block<4>], tagged: f64) -> DVec3 {
    let index = Block::<4>::index_in(tagged);
    planes[index / LANES].vector(index % LANES)
}

/// How far a point lies along each of a block's normals.
#[inline(always)]
pub(crate) fn along_normals<S: Simd>(simd: S, block: &Block<4>, point: DVec3) -> f64x8<S> {
    normals(simd, block).dot(splat(simd, point))
}

#[inline(always)]
fn normals<S: Simd>(simd: S, block: &Block<4>) -> Vector<f64x8<S>> {
    Vector::new(block.row(simd, 0), block.row(simd, 1), block.row(simd, 2))
}

#[inline(always)]
fn splat<S: Simd>(simd: S, DVec3 { x, y, z }: DVec3) -> Vector<f64x8<S>> {
    Vector::new(f64x8::splat(simd, x), f64x8::splat(simd, y), f64x8::splat(simd, z))
}

impl<R: Real> Segment<R> {
    /// The fraction at which its line crosses a plane, and how fast it approaches that from outside.
    #[inline(always)]
    fn cross_plane(&self, normal: Vector<R>, offset: R) -> (R, R) {
        // Subtracting from 0 makes a parallel ray one that enters: at +∞ if it is outside, else at −∞.
        let approach = offset.zero() - normal.dot(self.translation);
        ((normal.dot(self.start) - offset) / approach, approach)
    }
}

impl Segment {
    /// The entry into the solid behind all these planes, each moved outward by `slack`.
    #[inline(always)]
    pub(crate) fn enter_planes<S: Simd>(&self, simd: S, planes: &[Block<4>], slack: f64) -> Option<Entry> {
        self.clip_to_planes(simd, planes, slack).entry_if_hit(planes)
    }

    /// The same if the plane of that entry is known.
    #[inline(always)]
    pub(super) fn enter_plane(&self, planes: &[Block<4>], index: usize, slack: f64) -> Entry {
        let (block, lane) = (&planes[index / LANES], index % LANES);
        let normal = block.vector(lane);
        let (crossing, _) = self.cross_plane(normal, block.rows[3][lane] + slack);
        Entry { fraction: Block::<4>::with_index(crossing, index as u64), normal: Some(normal) }
    }

    #[inline(always)]
    pub(super) fn clip_to_planes<S: Simd>(&self, simd: S, planes: &[Block<4>], slack: f64) -> Clip<S> {
        self.clip_to_moved_planes(
            simd,
            planes,
            #[inline(always)]
            |block| block.row(simd, 3) + slack,
        )
    }

    /// The same with the offsets that `offsets` gives for each block.
    #[inline(always)]
    pub(crate) fn clip_to_moved_planes<S: Simd>(
        &self,
        simd: S,
        planes: &[Block<4>],
        offsets: impl Fn(&Block<4>) -> f64x8<S>,
    ) -> Clip<S> {
        let in_lanes = Segment { start: splat(simd, self.start), translation: splat(simd, self.translation) };
        let (mut entries, mut exits) = (f64x8::splat(simd, 0.0), f64x8::splat(simd, 1.0));
        for block in planes {
            let (crossing, approach) = in_lanes.cross_plane(normals(simd, block), offsets(block));
            // A face that the ray enters cannot limit its exit, and the reverse. Clamping to beyond either end of the
            // ray says so without a branch. The maximum drops the NaN that tagging makes of −∞.
            let beyond = Real::copysign(f64x8::splat(simd, 2.0), approach);
            entries = max(block.tagged_lanes(min(beyond, crossing)), entries);
            exits = min(max(crossing, beyond), exits);
        }
        Clip { entries, exits }
    }
}
