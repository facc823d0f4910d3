//! Telling a rest from a slow move.
//!
//! A body whose samples lie far apart has stood still, as a door does that is only sampled while it moves. A *rest
//! sample* repeats its poses one sample period before the sample that ends the gap, so that only that period blends.

use crate::error::{Result, check_range};
use crate::math::{dmax, dmin};

/// Times in seconds, such as `tick / 60.0`, are off by a few ulp. A gap must exceed its limit by more than this share
/// of them, or samples that come exactly at the limit would rest or blend by chance.
const TIME_ROUNDING: f64 = 4.0 * f64::EPSILON;

#[derive(Clone, Copy)]
pub(crate) struct RestRule {
    max_gap: f64,
    /// One over the rate of samples.
    period: f64,
}

impl RestRule {
    /// Every gap blends.
    pub const NEVER: Self = Self { max_gap: f64::INFINITY, period: f64::INFINITY };

    /// Both must be above 0, and may be infinite.
    pub fn new(max_gap: f64, period: f64) -> Result<Self> {
        for (what, span) in [("max_gap", max_gap), ("the sample period", period)] {
            if span != f64::INFINITY {
                check_range(what, span, span > 0.0, "above 0")?;
            }
        }
        Ok(Self { max_gap, period })
    }

    /// For the window and the rate of a valid `Config`.
    pub fn by_default(window: f64, rate: f64) -> Self {
        Self { max_gap: window, period: 1.0 / rate }
    }

    pub fn max_gap(&self) -> f64 {
        self.max_gap
    }

    pub fn period(&self) -> f64 {
        self.period
    }

    /// A sample at `time` ends a rest if the one before it is earlier than this. A gap within one period has no room
    /// for a rest.
    #[inline]
    pub fn earliest_blend(&self, time: f64) -> f64 {
        let gap = dmax(self.max_gap, self.period);
        time - gap - TIME_ROUNDING * dmax(time.abs(), gap)
    }

    /// Until when a body has rested whose last sample is at `last`, and whose next is at `time`. It lies strictly
    /// between the two, even if the period is lost in rounding.
    pub fn rest_end(&self, last: f64, time: f64) -> Option<f64> {
        (last < self.earliest_blend(time)).then(|| dmin(time - self.period, time.next_down())).filter(|&end| end > last)
    }
}
