//! One hash of the answers to a seeded scene, which must be equal on every platform and instruction set.
//!
//! Only promised answers go in: never visit order, statistics or candidates. The scene draws on nothing but [`Rng`], so
//! that no other test's needs can move the hash.

mod level;
mod rewinds;
#[path = "../../src/rng.rs"]
mod rng;
mod shapes;
mod tree;

pub use rng::Rng;

/// The hash of the answers of the tree, the exact queries, the tracker and a level.
pub fn fingerprint() -> u64 {
    let mut digest = Digest { hash: 0, found: 0 };
    for scene in [tree::play, shapes::play, rewinds::play, level::play] {
        digest.found = 0;
        scene(&mut Rng::new(8), &mut digest);
        assert!(digest.found >= 1000, "a scene that finds only {} things proves little", digest.found);
    }
    digest.hash
}

struct Digest {
    hash: u64,
    found: usize,
}

impl Digest {
    fn number(&mut self, number: impl Into<u64>) {
        self.hash = Rng::new(self.hash ^ number.into()).bits();
    }

    /// Takes every bit, so the sign of a zero counts.
    fn floats(&mut self, floats: impl IntoIterator<Item = f32>) {
        floats.into_iter().for_each(|float| self.number(float.to_bits()));
    }

    /// Takes an `Option` or a list, with its length.
    fn each<T>(&mut self, results: impl IntoIterator<Item = T>, mut take: impl FnMut(&mut Self, T)) {
        let count = results.into_iter().map(|result| take(self, result)).count();
        self.found += count;
        self.number(count as u64);
    }
}

/// A start and a translation that pass near `target`. A third run along an axis, where 0 × ∞ lurks.
fn aim(rng: &mut Rng, target: [f32; 3], spread: f32, length: f32) -> ([f32; 3], [f32; 3]) {
    let (mut direction, miss) = (rng.direction(), rng.point(-spread, spread));
    if rng.chance(0.33) {
        direction = [0.0, -0.0, if rng.chance(0.5) { 1.0 } else { -1.0 }];
        direction.rotate_left(rng.below(3));
    }
    let start = std::array::from_fn(|axis| target[axis] + miss[axis] - 0.5 * length * direction[axis]);
    (start, direction.map(|c| c * length))
}
