//! The `scan` rival, after Source: no tree, but a swept box per player per tick, tested eight at a time.

use super::history::{FrameRing, History, Hit};
use super::hitbox::{Aim, Hitbox};
use super::scene::{Scene, Shot};
use crate::bounds::{Bounds, Slabs};
use backcast::{Pose, Ray};
use glam::Vec3A;
use wide::f32x8;

const LANES: usize = 8;

/// The boxes of eight players: the lower corners' x, y and z, then the upper ones'.
#[derive(Clone, Copy)]
#[repr(align(32))]
struct Block([[[f32; LANES]; 3]; 2]);

/// Players are known by their slot in an array, as in Source.
pub(crate) struct Scan {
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

    /// The closest hit on a body other than the shooter, up to the fraction `limit` of the ray.
    #[inline]
    pub fn shoot_within(&self, shot: &Shot, limit: f32) -> Option<Hit> {
        self.cast::<false, 1>(shot.time, shot.ray, limit, [shot.shooter])
    }

    /// Whether the ray hits any body but these two.
    #[inline]
    pub fn is_blocked(&self, time: f64, ray: Ray, excluded: [usize; 2]) -> bool {
        self.cast::<true, 2>(time, ray, 1.0, excluded).is_some()
    }

    /// The normal at a shot's hit. It is worked out afterwards, so that only the closest hit pays for it.
    #[inline]
    pub fn normal(&self, shot: &Shot, hit: Hit) -> Vec3A {
        let (step, slot) = (self.frames.at(shot.time), hit.body * self.hitboxes.len() + hit.part);
        let pose = step.from[slot].blend(step.to[slot], step.alpha);
        self.hitboxes[hit.part].normal(&pose, shot.ray.point_at(hit.fraction).into())
    }

    /// The closest hit, or with `ANY_HIT` the first that is found.
    #[inline(always)]
    fn cast<const ANY_HIT: bool, const N: usize>(
        &self,
        time: f64,
        ray: Ray,
        mut limit: f32,
        excluded: [usize; N],
    ) -> Option<Hit> {
        let step = self.frames.at(time);
        let (aim, slabs, parts) = (Aim::new(ray), Slabs::new(ray), self.hitboxes.len());
        let origin = slabs.origin.to_array().map(f32x8::splat);
        let inverse = slabs.inverse.to_array().map(f32x8::splat);
        let backward = slabs.inverse.to_array().map(|inverse| usize::from(inverse < 0.0));

        let mut closest = None;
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
                if excluded.into_iter().any(|excluded| excluded == body) {
                    continue;
                }
                let samples = step.from[body * parts..].iter().zip(&step.to[body * parts..]);
                for (part, (hitbox, (from, to))) in self.hitboxes.iter().zip(samples).enumerate() {
                    if let Some(fraction) = hitbox.cast(&aim, from, to, step.alpha, limit) {
                        (closest, limit) = (Some(Hit { body, part, fraction }), fraction);
                        if ANY_HIT {
                            return closest;
                        }
                    }
                }
            }
        }
        closest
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
        self.shoot_within(shot, 1.0)
    }

    fn byte_count(&self) -> usize {
        self.frames.byte_count(|blocks| size_of_val(&blocks[..])) + size_of_val(&self.latest[..])
    }
}
