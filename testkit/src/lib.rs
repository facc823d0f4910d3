//! Seeded scenes and brute-force models that backcast is tested against.

mod rng;

pub use rng::Rng;
