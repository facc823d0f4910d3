//! Lag-compensated hit detection.

mod error;
mod file;
mod math;

pub use error::{Error, Result};
pub use math::{Aabb, Pose, Ray};
