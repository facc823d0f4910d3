//! A seeded generator that gives the same bits on every platform.

use backcast::Pose;

/// SplitMix64, with the draws that scenes need.
#[derive(Clone, Debug)]
pub struct Rng(u64);

impl Rng {
    /// A generator whose output follows from `seed` alone.
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// 64 random bits.
    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    /// An index below `count`.
    pub fn below(&mut self, count: usize) -> usize {
        (self.bits() % count as u64) as usize
    }

    /// A number from `low` to `high`.
    pub fn range(&mut self, low: f32, high: f32) -> f32 {
        low + (high - low) * ((self.bits() >> 40) as f32 / (1 << 24) as f32)
    }

    /// True with this probability.
    pub fn chance(&mut self, probability: f32) -> bool {
        self.range(0.0, 1.0) < probability
    }

    /// A point whose coordinates each lie from `low` to `high`.
    pub fn point(&mut self, low: f32, high: f32) -> [f32; 3] {
        std::array::from_fn(|_| self.range(low, high))
    }

    /// A uniform unit vector.
    pub fn direction(&mut self) -> [f32; 3] {
        self.unit()
    }

    /// A uniform rotation, as x, y, z, w.
    pub fn rotation(&mut self) -> [f32; 4] {
        self.unit()
    }

    /// A pose with any rotation, within `reach` of the origin on each axis.
    pub fn pose(&mut self, reach: f32) -> Pose {
        Pose::new(self.point(-reach, reach), self.rotation())
    }

    fn unit<const N: usize>(&mut self) -> [f32; N] {
        loop {
            let candidate: [f32; N] = std::array::from_fn(|_| self.range(-1.0, 1.0));
            let length = candidate.iter().map(|c| c * c).sum::<f32>().sqrt();
            if (0.1..=1.0).contains(&length) {
                return candidate.map(|c| c / length);
            }
        }
    }
}
