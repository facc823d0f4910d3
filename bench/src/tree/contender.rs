//! What the `tree` suite asks of a library, and the loops that turn its answers into checksums.
//!
//! Boxes are known by their index in the scene.

use crate::bounds::Bounds;
use backcast::Ray;
use glam::Vec3A;

/// The user's own boxes, which a callback must read if they are given. Otherwise each library reads its own copy.
pub(super) type Exact<'a> = Option<&'a [Bounds]>;

/// The box to test for the leaf with this index.
#[inline(always)]
pub(super) fn leaf_box(exact: Exact, index: usize, stored: impl FnOnce() -> Bounds) -> Bounds {
    exact.map_or_else(stored, |boxes| boxes[index])
}

/// What a leaf adds to the checksum of an overlap query. A tree without margins has done the exact test already.
#[inline(always)]
pub(super) fn overlap_score(exact: Exact, index: usize, region: Bounds) -> u64 {
    exact.is_none_or(|boxes| boxes[index].overlaps(region)) as u64 * (index as u64 + 1)
}

pub(super) trait Cast {
    /// The least fraction at which the ray enters a box, or 1.
    fn cast(&self, ray: Ray, exact: Exact) -> f32;

    #[inline]
    fn cast_all(&self, rays: &[Ray], exact: Exact) -> f64 {
        rays.iter().map(|&ray| f64::from(1.0 - self.cast(ray, exact))).sum()
    }
}

pub(super) trait Build: Cast {
    /// The tree that a full rebuild gives.
    fn build(boxes: &[Bounds]) -> Self;

    /// Builds the tree anew, from the same boxes.
    fn rebuild(&mut self, boxes: &[Bounds]);
}

pub(super) trait Insert: Cast {
    /// Adds the boxes one at a time to a tree that has reserved room, if it can.
    fn insert_each(boxes: &[Bounds]) -> Self;
}

pub(super) trait Overlap {
    /// The sum of [`overlap_score`] over the boxes that touch the region.
    fn overlap(&self, region: Bounds, exact: Exact) -> u64;

    #[inline]
    fn overlap_all(&self, regions: &[Bounds], exact: Exact) -> f64 {
        regions.iter().map(|&region| self.overlap(region, exact)).sum::<u64>() as f64
    }
}

pub(super) trait Nearest {
    /// The least squared distance to a box.
    fn nearest(&self, point: Vec3A) -> f32;

    #[inline]
    fn nearest_all(&self, points: &[Vec3A]) -> f64 {
        points.iter().map(|&point| f64::from(self.nearest(point))).sum()
    }
}

pub(super) trait Follow: Build + Overlap {
    /// The ways in which the library can keep up with moving boxes.
    type Upkeep: Copy + std::fmt::Debug;

    /// Gives the first boxes these new bounds, and does a frame's upkeep.
    fn follow(&mut self, moved: &[Bounds], upkeep: Self::Upkeep, margin: f32);
}
