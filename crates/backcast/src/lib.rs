//! Lag-compensated hit detection.

mod error;
mod file;
mod math;
pub mod narrow;
mod shape;
mod simd;
mod tree;

pub use error::{Error, Result};
pub use math::{Aabb, Pose, Ray};
pub use shape::Shape;
#[cfg(feature = "__force-simd-level")]
#[doc(hidden)]
pub use simd::forced::{__simd_levels, __with_simd_level};
pub use tree::{Cast, Mask, Proxy, ProxyId, Rebuild, Stats, Tree};
