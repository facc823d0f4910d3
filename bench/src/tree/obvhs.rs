//! obvhs in the `tree` suite, with its compressed eight-wide tree and with its binary one.

use super::contender::{Build, Cast, Exact, Insert, Overlap, overlap_score};
use crate::bounds::{Bounds, Slabs};
use backcast::Ray;
use glam::{UVec2, Vec3A};
use obvhs::bvh2::{Bvh2, builder::build_bvh2};
use obvhs::cwbvh::{CwBvh, builder::build_cwbvh};
use obvhs::{Boundable, BvhBuildParams, aabb::Aabb, ray::RayHit};
use std::time::Duration;

/// The slower presets give no faster queries on boxes.
const PRESET: BvhBuildParams = BvhBuildParams::medium_build();

/// A tree, and the boxes in the order of its leaves, as obvhs recommends.
pub(super) struct Obvhs<T> {
    bvh: T,
    boxes: Vec<Bounds>,
}

pub(super) type Wide = Obvhs<CwBvh>;
pub(super) type Binary = Obvhs<Bvh2>;

impl Boundable for Bounds {
    #[inline(always)]
    fn aabb(&self) -> Aabb {
        Aabb::new(self.min, self.max)
    }
}

fn reordered(boxes: &[Bounds], order: &[u32]) -> Vec<Bounds> {
    order.iter().map(|&index| boxes[index as usize]).collect()
}

/// Both trees have a `ray_traverse`, but no trait in common.
macro_rules! impl_cast {
    ($tree:ty) => {
        impl Cast for $tree {
            #[inline]
            fn cast(&self, ray: Ray, exact: Exact) -> f32 {
                let ray = obvhs::ray::Ray::new(ray.origin().into(), ray.translation().into(), 0.0, 1.0);
                let slabs = Slabs { origin: ray.origin, inverse: ray.inv_direction };
                let mut hit = RayHit::none();
                self.bvh.ray_traverse(ray, &mut hit, |_, slot| match exact {
                    Some(boxes) => slabs.entry(boxes[self.bvh.primitive_indices[slot] as usize]),
                    None => slabs.entry(self.boxes[slot]),
                });
                hit.t.min(1.0)
            }
        }
    };
}

impl_cast!(Wide);
impl_cast!(Binary);

impl Build for Wide {
    fn build(boxes: &[Bounds]) -> Self {
        let bvh = build_cwbvh(boxes, PRESET, &mut Duration::default());
        Self { boxes: reordered(boxes, &bvh.primitive_indices), bvh }
    }

    fn rebuild(&mut self, boxes: &[Bounds]) {
        *self = Self::build(boxes);
    }
}

impl Build for Binary {
    fn build(boxes: &[Bounds]) -> Self {
        let mut bvh = build_bvh2(boxes, PRESET, &mut Duration::default());
        bvh.reorder_in_stack_traversal_order();
        Self { boxes: reordered(boxes, &bvh.primitive_indices), bvh }
    }

    fn rebuild(&mut self, boxes: &[Bounds]) {
        *self = Self::build(boxes);
    }
}

impl Insert for Binary {
    fn insert_each(boxes: &[Bounds]) -> Self {
        let mut bvh = Bvh2::default();
        boxes.iter().zip(0..).for_each(|(bounds, index)| _ = bvh.insert_primitive(bounds.aabb(), index));
        Self { boxes: reordered(boxes, &bvh.primitive_indices), bvh }
    }
}

impl<T> Obvhs<T> {
    #[inline(always)]
    fn score(&self, slot: u32, indices: &[u32], region: Bounds) -> u64 {
        let touches = self.boxes[slot as usize].overlaps(region);
        touches as u64 * overlap_score(None, indices[slot as usize] as usize, region)
    }
}

impl Overlap for Wide {
    #[inline]
    fn overlap(&self, region: Bounds, _: Exact) -> u64 {
        let (aabb, mut score) = (region.aabb(), 0);
        let mut state = self.bvh.new_traversal(Vec3A::ZERO);
        let mut node;
        obvhs::traverse!(self.bvh, node, state, node.intersect_aabb(&aabb, state.oct_inv4), {
            score += self.score(state.primitive_id, &self.bvh.primitive_indices, region);
        });
        score
    }
}

impl Overlap for Binary {
    #[inline]
    fn overlap(&self, region: Bounds, _: Exact) -> u64 {
        let mut score = 0;
        self.bvh.aabb_traverse(region.aabb(), |bvh, leaf| {
            let leaf = &bvh.nodes[leaf as usize];
            let slots = leaf.first_index..leaf.first_index + leaf.prim_count;
            score += slots.map(|slot| self.score(slot, &bvh.primitive_indices, region)).sum::<u64>();
            true
        });
        score
    }
}
