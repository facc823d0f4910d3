//! Lag-compensated hit detection.

pub mod draw;
mod error;
mod file;
mod math;
pub mod narrow;
mod shape;
mod simd;
mod temporal;
mod tree;

pub use error::{Error, Result};
pub use math::{Aabb, Pose, Ray};
pub use shape::Shape;
#[cfg(feature = "__force-simd-level")]
#[doc(hidden)]
pub use simd::forced::{__simd_levels, __with_simd_level};
pub use temporal::{
    Body, Candidate, Capture, CapturedShot, Config, Explanation, Filter, Hit, Hits, Impact, LagPolicy, NearMiss,
    Nearest, Overlap, Part, PassedOver, Rejection, Rewind, Sample, Snapshot, Tracker,
};
pub use tree::{Cast, Mask, Proxy, ProxyId, Rebuild, Stats, Tree};
