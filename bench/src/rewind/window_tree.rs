//! The `window-tree` rival, after Bolt's temporal tree: in Box3D's tree, a proxy bounds each hitbox over the window.

use super::history::{History, Hit};
use super::hitbox::{Aim, Hitbox};
use super::scene::{RATE, Scene, Shot, time_of};
use crate::bounds::Bounds;
use crate::box3d::{Bits, Box3dTree, Upkeep};
use backcast::Pose;
use rustc_hash::FxHashMap;

const BUCKETS: usize = 4;
const PADDING: f32 = 0.1;

#[derive(Clone, Copy)]
struct Sample {
    time: f64,
    pose: Pose,
}

/// What recording needs to know of a hitbox.
#[derive(Clone)]
struct Track {
    /// The bucket that is filling, and those that make up the window before it.
    buckets: [Bounds; BUCKETS + 1],
    latest: Bounds,
    stored: Bounds,
    period: usize,
    proxy: Option<i32>,
}

/// Every hitbox is an object of its own, recorded under its id and with its own ring of timed samples.
pub(super) struct WindowTree {
    hitboxes: Vec<Hitbox>,
    slots: FxHashMap<u64, u32>,
    tracks: Vec<Track>,
    /// By slot, then by tick.
    samples: Vec<Sample>,
    ring_length: usize,
    bucket_length: f64,
    newest: usize,
    tree: Box3dTree,
    upkeep: Upkeep,
}

impl WindowTree {
    pub fn new(scene: &Scene, upkeep: Upkeep) -> Self {
        let (count, empty) = (scene.hitboxes(), Bounds::EMPTY);
        let track = Track { buckets: [empty; BUCKETS + 1], latest: empty, stored: empty, period: 0, proxy: None };
        Self {
            hitboxes: scene.figure.hitboxes.clone(),
            slots: (0..count as u32).map(|slot| (slot.into(), slot)).collect(),
            tracks: vec![track; count],
            samples: vec![Sample { time: 0.0, pose: Pose::IDENTITY }; count * scene.frames_held()],
            ring_length: scene.frames_held(),
            bucket_length: scene.window / BUCKETS as f64,
            newest: 0,
            tree: Box3dTree::with_capacity(count),
            upkeep,
        }
    }
}

/// A proxy's data holds all that a query needs, so that it never reads a [`Track`].
fn pack(slot: usize, body: usize, part: usize) -> u64 {
    (slot as u64) << 32 | (body as u64) << 8 | part as u64
}

fn unpack(data: u64) -> (usize, usize, usize) {
    ((data >> 32) as usize, (data as u32 >> 8) as usize, data as u8 as usize)
}

impl History for WindowTree {
    fn record(&mut self, tick: usize, poses: &[Pose]) {
        let (time, in_ring, parts) = (time_of(tick), tick % self.ring_length, self.hitboxes.len());
        let period = (time / self.bucket_length) as usize;
        for (id, (&pose, hitbox)) in poses.iter().zip(self.hitboxes.iter().cycle()).enumerate() {
            let slot = self.slots[&(id as u64)] as usize;
            self.samples[slot * self.ring_length + in_ring] = Sample { time, pose };

            let (track, bounds) = (&mut self.tracks[slot], hitbox.bounds(&pose));
            let bucket = &mut track.buckets[period % (BUCKETS + 1)];
            *bucket = if track.period == period { *bucket } else { track.latest }.union(bounds);
            (track.latest, track.period) = (bounds, period);
            if track.stored.contains(bounds) {
                continue;
            }
            track.stored = track.buckets.into_iter().fold(bounds, Bounds::union).padded(PADDING);
            match track.proxy {
                Some(proxy) => self.upkeep.set_bounds(&mut self.tree, proxy, track.stored.into()),
                None => {
                    track.proxy = Some(self.tree.insert(track.stored.into(), 1, pack(slot, id / parts, id % parts)))
                }
            }
        }
        self.upkeep.end_frame(&mut self.tree);
        self.newest = tick;
    }

    #[inline]
    fn shoot(&self, shot: &Shot) -> Option<Hit> {
        // All hitboxes are sampled together, so one place in the ring serves for every candidate.
        let before = ((shot.time * RATE) as usize).min(self.newest - 1);
        let in_ring = [before, before + 1].map(|tick| tick % self.ring_length);
        let (aim, mut closest, mut limit) = (Aim::new(shot.ray), None, 1.0);
        self.tree.cast_ray(shot.ray, Bits::ANY, |leaf| {
            let (slot, body, part) = unpack(leaf.data);
            if body != shot.shooter {
                let [from, to] = in_ring.map(|place| &self.samples[slot * self.ring_length + place]);
                let alpha = (shot.time - from.time) as f32 / (to.time - from.time) as f32;
                if let Some(fraction) = self.hitboxes[part].cast(&aim, &from.pose, &to.pose, alpha, limit) {
                    (closest, limit) = (Some(Hit { body, part, fraction }), fraction);
                    return fraction;
                }
            }
            f32::INFINITY
        });
        closest
    }

    fn byte_count(&self) -> usize {
        let slots = self.slots.capacity() * size_of::<(u64, u32)>();
        slots + size_of_val(&self.tracks[..]) + size_of_val(&self.samples[..]) + self.tree.byte_count()
    }
}
