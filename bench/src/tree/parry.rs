//! parry in the `tree` suite.

use super::contender::{Build, Cast, Exact, Follow, Insert, Nearest, Overlap, overlap_score};
use crate::bounds::{Bounds, Slabs};
use backcast::Ray;
use glam::Vec3A;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhNode, BvhWorkspace};
use std::cell::Cell;

pub(super) struct Parry {
    bvh: Bvh,
    workspace: BvhWorkspace,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Upkeep {
    /// Removes and inserts each box that has left its margin.
    Reinsert,
    /// Changes only the leaves, then optimises and refits, in the order that Rapier does.
    Refit,
}

impl Parry {
    /// The least cost of a box below `limit`, or `limit`.
    ///
    /// parry names a leaf only by its index, but always just after costing its node or that node's sibling. Keeping
    /// those two costs saves the cache miss of fetching the box again.
    #[inline(always)]
    fn least_cost(&self, limit: f32, cost: impl Fn(Bounds) -> f32) -> f32 {
        let latest = Cell::new([(None, 0.0); 2]);
        let node_cost = |node: &BvhNode, _| {
            let cost = cost(node.into());
            latest.set([(node.leaf_data(), cost), latest.get()[0]]);
            cost
        };
        let leaf_cost = |index, _| {
            let [last, before] = latest.get();
            Some(if last.0 == Some(index) { last.1 } else { before.1 })
        };
        self.bvh.find_best(limit, node_cost, leaf_cost).map_or(limit, |(_, cost)| cost)
    }
}

impl Cast for Parry {
    #[inline]
    fn cast(&self, ray: Ray, exact: Exact) -> f32 {
        let slabs = Slabs::new(ray);
        let Some(boxes) = exact else { return self.least_cost(1.0, |bounds| slabs.entry(bounds)) };
        let ray = parry3d::query::Ray::new(ray.origin().into(), ray.translation().into());
        let hit = self.bvh.cast_ray(&ray, 1.0, |index, _| Some(slabs.entry(boxes[index as usize])));
        hit.map_or(1.0, |(_, fraction)| fraction)
    }
}

impl Build for Parry {
    fn build(boxes: &[Bounds]) -> Self {
        let mut built = Self::insert_each(boxes);
        built.rebuild(boxes);
        built
    }

    /// The binned builder is faster than parry's PLOC one, and so are its trees.
    fn rebuild(&mut self, _: &[Bounds]) {
        self.bvh.rebuild(&mut self.workspace, BvhBuildStrategy::Binned);
    }
}

impl Insert for Parry {
    fn insert_each(boxes: &[Bounds]) -> Self {
        let mut bvh = Bvh::new();
        boxes.iter().zip(0..).for_each(|(&bounds, index)| bvh.insert(bounds.into(), index));
        Self { bvh, workspace: BvhWorkspace::default() }
    }
}

impl Overlap for Parry {
    #[inline]
    fn overlap(&self, region: Bounds, exact: Exact) -> u64 {
        self.bvh.intersect_aabb(&region.into()).map(|index| overlap_score(exact, index as usize, region)).sum()
    }
}

impl Nearest for Parry {
    #[inline]
    fn nearest(&self, point: Vec3A) -> f32 {
        self.least_cost(f32::MAX, |bounds| bounds.distance_squared(point))
    }
}

impl Follow for Parry {
    type Upkeep = Upkeep;

    fn follow(&mut self, moved: &[Bounds], upkeep: Upkeep, margin: f32) {
        let Self { bvh, workspace } = self;
        let moves = moved.iter().map(|&bounds| bounds.into()).zip(0..);
        match upkeep {
            Upkeep::Reinsert => {
                moves.for_each(|(aabb, leaf)| _ = bvh.reinsert_or_update_if_present(aabb, leaf, margin))
            }
            Upkeep::Refit => {
                moves.for_each(|(aabb, leaf)| _ = bvh.update_partially_if_present(aabb, leaf, margin));
                bvh.optimize_incremental(workspace);
                bvh.refit(workspace);
            }
        }
    }
}
