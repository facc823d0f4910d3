//! Seeded scenes and brute-force models that backcast is tested against.

mod rng;
pub mod shapes;

pub use rng::Rng;
