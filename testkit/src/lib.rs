//! Seeded scenes and brute-force models that backcast is tested against.

mod bits;
mod boxes;
mod brute_tree;
pub mod damage;
mod rng;
pub mod shapes;

pub use bits::Bits;
pub use boxes::{Layout, add_scaled, box_around, cube, everywhere, real_boxes};
pub use brute_tree::{BoxCast, BruteTree, Entry, distance_squared};
pub use rng::Rng;
