//! The `scan` rival, after Source: no tree, but a swept box per player per tick, tested eight at a time.

use super::history::{FrameRing, History, Hit};
use super::hitbox::{Aim, Hitbox};
use super::scene::{Scene, Shot};
use crate::bounds::{Bounds, Slabs};
use backcast::Pose;
use glam::Vec3A;
use wide::f32x8;

const LANES: usize = 8;

/// The boxes of eight players: the lower corners' x, y and z, then the upper ones'.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Block([[[f32; LANES]; 3]; 2]);

/// Players are known by their slot in an array, as in Source.
pub(super) struct Scan {
    hitboxes: Vec<Hitbox>,
    frames: FrameRing<Vec<Block>>,
    latest: Vec<Bounds>,
}

impl Scan {
    pub fn new(scene: &Scene) -> Self {
        let nobody = Block([[[f32::INFINITY; LANES]; 3], [[f32::NEG_INFINITY; LANES]; 3]]);
        Self {
            hitboxes: scene.figure.hitboxes.clone(),
            frames: FrameRing::new(scene, vec![nobody; scene.bodies.div_ceil(LANES)]),
            latest: vec![Bounds::EMPTY; scene.bodies],
        }
    }
}

impl History for Scan {
    fn record(&mut self, tick: usize, poses: &[Pose]) {
        let blocks = self.frames.push(tick, poses);
        for (body, (poses, latest)) in poses.chunks_exact(self.hitboxes.len()).zip(&mut self.latest).enumerate() {
            let sphere =
                |(pose, hitbox): (&Pose, &Hitbox)| Bounds::around(pose.position().into(), Vec3A::splat(hitbox.reach));
            let bounds = poses.iter().zip(&self.hitboxes).map(sphere).fold(Bounds::EMPTY, Bounds::union);
            let swept = std::mem::replace(latest, bounds).union(bounds);
            let Block([min, max]) = &mut blocks[body / LANES];
            for axis in 0..3 {
                (min[axis][body % LANES], max[axis][body % LANES]) = (swept.min[axis], swept.max[axis]);
            }
        }
    }

    #[inline]
    fn shoot(&self, shot: &Shot) -> Option<Hit> {
        let step = self.frames.at(shot.time);
        let (aim, slabs, parts) = (Aim::new(shot.ray), Slabs::new(shot.ray), self.hitboxes.len());
        let origin = slabs.origin.to_array().map(f32x8::splat);
        let inverse = slabs.inverse.to_array().map(f32x8::splat);
        let backward = slabs.inverse.to_array().map(|inverse| usize::from(inverse < 0.0));

        let (mut closest, mut limit) = (None, 1.0);
        for (block, Block(corners)) in step.index.iter().enumerate() {
            let (mut entry, mut exit) = (f32x8::ZERO, f32x8::splat(limit));
            for axis in 0..3 {
                let crossing = |corner: usize| (f32x8::from(corners[corner][axis]) - origin[axis]) * inverse[axis];
                entry = entry.fast_max(crossing(backward[axis]));
                exit = exit.fast_min(crossing(backward[axis] ^ 1));
            }
            let mut crossed = entry.simd_le(exit).to_bitmask();
            while crossed != 0 {
                let body = block * LANES + crossed.trailing_zeros() as usize;
                crossed &= crossed - 1;
                if body == shot.shooter {
                    continue;
                }
                let samples = step.from[body * parts..].iter().zip(&step.to[body * parts..]);
                for (part, (hitbox, (from, to))) in self.hitboxes.iter().zip(samples).enumerate() {
                    if let Some(fraction) = hitbox.cast(&aim, from, to, step.alpha, limit) {
                        (closest, limit) = (Some(Hit { body, part, fraction }), fraction);
                    }
                }
            }
        }
        closest
    }

    fn byte_count(&self) -> usize {
        self.frames.byte_count(|blocks| size_of_val(&blocks[..])) + size_of_val(&self.latest[..])
    }
}
