//! The `tree-per-tick` rival, after Unity Netcode: parry's tree of swept hitboxes, with a copy kept for every tick.

use super::history::{FrameRing, History, Hit};
use super::hitbox::{Aim, Hitbox};
use super::scene::{Scene, Shot};
use crate::bounds::Bounds;
use backcast::Pose;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};

/// A hitbox that turns between two samples leaves the union of their boxes, in these scenes by less than this.
const TURN_MARGIN: f32 = 0.002;

/// Hitboxes are known by their index in a dense array, as Unity's rigid bodies are.
pub(super) struct TreePerTick {
    hitboxes: Vec<Hitbox>,
    /// A hitbox's body is its index shifted by this, which saves a division.
    part_bits: u32,
    frames: FrameRing<Bvh>,
    bvh: Bvh,
    workspace: BvhWorkspace,
    latest: Vec<Bounds>,
}

impl TreePerTick {
    pub fn new(scene: &Scene) -> Self {
        assert!(scene.parts().is_power_of_two());
        Self {
            hitboxes: scene.figure.hitboxes.clone(),
            part_bits: scene.parts().ilog2(),
            frames: FrameRing::new(scene, Bvh::new()),
            bvh: Bvh::new(),
            workspace: BvhWorkspace::default(),
            latest: Vec::new(),
        }
    }

    #[inline(always)]
    fn body_and_part(&self, index: usize) -> (usize, usize) {
        (index >> self.part_bits, index & (self.hitboxes.len() - 1))
    }
}

impl History for TreePerTick {
    fn record(&mut self, tick: usize, poses: &[Pose]) {
        if tick == 0 {
            let bounds = |(pose, hitbox): (&Pose, &Hitbox)| hitbox.bounds(pose);
            self.latest = poses.iter().zip(self.hitboxes.iter().cycle()).map(bounds).collect();
            let leaves = self.latest.iter().map(|&bounds| bounds.into());
            self.bvh = Bvh::from_iter(BvhBuildStrategy::Binned, leaves.enumerate());
        } else {
            for (index, pose) in poses.iter().enumerate() {
                let bounds = self.hitboxes[self.body_and_part(index).1].bounds(pose);
                let swept = std::mem::replace(&mut self.latest[index], bounds).union(bounds).padded(TURN_MARGIN);
                self.bvh.update_partially_if_present(swept.into(), index as u32, 0.0);
            }
            // Rapier's order: the refit comes last, so that it leaves the nodes in the order of a traversal.
            self.bvh.optimize_incremental(&mut self.workspace);
            self.bvh.refit(&mut self.workspace);
        }
        // Freed first, so that the allocator hands the same memory back.
        let copy = self.frames.push(tick, poses);
        *copy = Bvh::new();
        *copy = self.bvh.clone();
    }

    #[inline]
    fn shoot(&self, shot: &Shot) -> Option<Hit> {
        let (step, aim) = (self.frames.at(shot.time), Aim::new(shot.ray));
        let ray = parry3d::query::Ray::new(shot.ray.origin().into(), shot.ray.translation().into());
        let (index, fraction) = step.index.cast_ray(&ray, 1.0, |index, limit| {
            let index = index as usize;
            let (body, part) = self.body_and_part(index);
            if body == shot.shooter {
                return None;
            }
            self.hitboxes[part].cast(&aim, &step.from[index], &step.to[index], step.alpha, limit)
        })?;
        let (body, part) = self.body_and_part(index as usize);
        Some(Hit { body, part, fraction })
    }

    fn byte_count(&self) -> usize {
        self.frames.byte_count(Bvh::total_memory_size) + self.bvh.total_memory_size() + size_of_val(&self.latest[..])
    }
}
