//! Box3D in the `tree` suite.

use super::contender::{Build, Cast, Exact, Follow, Insert, Nearest, Overlap, leaf_box, overlap_score};
use crate::bounds::{Bounds, Slabs};
use crate::box3d::{Bits, Box3dTree, Upkeep};
use backcast::Ray;
use glam::Vec3A;

pub(super) struct Box3d {
    tree: Box3dTree,
    ids: Vec<i32>,
}

impl Cast for Box3d {
    #[inline]
    fn cast(&self, ray: Ray, exact: Exact) -> f32 {
        let (slabs, mut closest) = (Slabs::new(ray), 1.0);
        self.tree.cast_ray(ray, Bits::ANY, |leaf| {
            let fraction = slabs.entry(leaf_box(exact, leaf.data as usize, || leaf.bounds().into()));
            closest = if fraction < closest { fraction } else { closest };
            fraction
        });
        closest
    }
}

impl Build for Box3d {
    fn build(boxes: &[Bounds]) -> Self {
        let mut built = Self::insert_each(boxes);
        built.rebuild(boxes);
        built
    }

    fn rebuild(&mut self, _: &[Bounds]) {
        self.tree.rebuild(true);
    }
}

impl Insert for Box3d {
    fn insert_each(boxes: &[Bounds]) -> Self {
        let mut tree = Box3dTree::with_capacity(boxes.len());
        let ids = boxes.iter().zip(0..).map(|(&bounds, index)| tree.insert(bounds.into(), 1, index)).collect();
        Self { tree, ids }
    }
}

impl Overlap for Box3d {
    #[inline]
    fn overlap(&self, region: Bounds, exact: Exact) -> u64 {
        let mut score = 0;
        self.tree.query(region.into(), Bits::ANY, |leaf| {
            score += overlap_score(exact, leaf.data as usize, region);
            true
        });
        score
    }
}

impl Nearest for Box3d {
    #[inline]
    fn nearest(&self, point: Vec3A) -> f32 {
        self.tree.nearest(point.into(), Bits::ANY, |leaf| Bounds::from(leaf.bounds()).distance_squared(point))
    }
}

impl Follow for Box3d {
    type Upkeep = Upkeep;

    fn follow(&mut self, moved: &[Bounds], upkeep: Upkeep, margin: f32) {
        for (&id, &bounds) in self.ids.iter().zip(moved) {
            if !Bounds::from(self.tree.bounds(id)).contains(bounds) {
                upkeep.set_bounds(&mut self.tree, id, bounds.padded(margin).into());
            }
        }
        upkeep.end_frame(&mut self.tree);
    }
}
