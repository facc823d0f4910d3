//! Lag-compensated hit detection.

mod error;
mod file;
mod math;
pub mod narrow;
mod shape;

pub use error::{Error, Result};
pub use math::{Aabb, Pose, Ray};
pub use shape::Shape;
