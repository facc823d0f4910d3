//! The demo's tick rate, window and lags.

use std::ops::Range;

pub const TICK_RATE: u32 = 60;
pub const WINDOW: f64 = 1.0;
/// How old the world on a client's screen is, in seconds.
pub const LAG: Range<f64> = 0.02..0.2;
