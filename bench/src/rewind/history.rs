//! What the `rewind` suite asks of a design, and the ring of whole frames that two of the rivals share.

use super::scene::{RATE, SHOT_LENGTH, Scene, Shot};
use backcast::Pose;

#[derive(Clone, Copy)]
pub(crate) struct Hit {
    pub body: usize,
    pub part: usize,
    pub fraction: f32,
}

impl Hit {
    /// Its share of a checksum of who was hit, where, and how far away.
    #[inline]
    pub fn score(self) -> f64 {
        f64::from(self.fraction * SHOT_LENGTH) + (self.body % 16 + self.part) as f64
    }
}

pub(crate) trait History: Sync {
    /// Records every hitbox's pose in the world, body after body, and does all upkeep. Ticks count up from 0.
    fn record(&mut self, tick: usize, poses: &[Pose]);

    /// The closest hit on a body other than the shooter.
    fn shoot(&self, shot: &Shot) -> Option<Hit>;

    fn byte_count(&self) -> usize;

    /// The summed [scores](Hit::score).
    #[inline]
    fn shoot_all(&self, shots: &[Shot]) -> f64 {
        self.shoot_each(shots)
    }

    /// [`Self::shoot_all`] without a batch call.
    #[inline]
    fn shoot_each(&self, shots: &[Shot]) -> f64 {
        shots.iter().filter_map(|shot| self.shoot(shot)).map(Hit::score).sum()
    }
}

/// A copy of every frame in the window, each with a design's own `Index` of the motion since the frame before.
pub(super) struct FrameRing<Index> {
    frames: Vec<(Vec<Pose>, Index)>,
    newest: usize,
}

/// The two frames around a time.
pub(super) struct Step<'a, Index> {
    pub from: &'a [Pose],
    pub to: &'a [Pose],
    pub alpha: f32,
    pub index: &'a Index,
}

impl<Index: Clone> FrameRing<Index> {
    pub fn new(scene: &Scene, index: Index) -> Self {
        Self { frames: vec![(vec![Pose::IDENTITY; scene.hitboxes()], index); scene.frames_held()], newest: 0 }
    }

    /// Overwrites the oldest frame, and returns its index to be overwritten too.
    #[inline]
    pub fn push(&mut self, tick: usize, poses: &[Pose]) -> &mut Index {
        let slot = tick % self.frames.len();
        let (stored, index) = &mut self.frames[slot];
        stored.copy_from_slice(poses);
        self.newest = tick;
        index
    }

    /// Ticks are evenly spaced, so this needs no search.
    #[inline(always)]
    pub fn at(&self, time: f64) -> Step<'_, Index> {
        let ticks = time * RATE;
        let before = (ticks as usize).min(self.newest - 1);
        let slot = before % self.frames.len();
        let (to, index) = self.frames.get(slot + 1).unwrap_or(&self.frames[0]);
        Step { from: &self.frames[slot].0, to, alpha: (ticks - before as f64) as f32, index }
    }

    pub fn byte_count(&self, index_bytes: impl Fn(&Index) -> usize) -> usize {
        self.frames.iter().map(|(poses, index)| size_of_val(&poses[..]) + index_bytes(index)).sum()
    }
}
