//! Deciding how far to rewind for a client.

use crate::results::give;
use crate::status::BackcastStatus;
use backcast::LagPolicy;
use std::mem::MaybeUninit;

/// How far a server rewinds for a client. An initializer may leave out the tolerance.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastLagPolicy {
    /// How far in the past clients draw the world.
    pub interpolation_delay: f64,
    /// The tracker's window must be this, plus as much as a rollback undoes.
    pub max_rewind: f64,
    /// How far a claim may lie from the estimate, now - round_trip - interpolation_delay. 0 stands for the
    /// default, which is interpolation_delay. DBL_MIN ignores claims, and INFINITY believes any up to max_rewind old.
    pub tolerance: f64,
}

/// Two snapshots' times, and how far from the first a client has blended them.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastBlend {
    /// For backcast_query_begin.
    pub from: f64,
    /// With alpha, for backcast_query_blend_to.
    pub to: f64,
    pub alpha: f32,
}

impl From<BackcastLagPolicy> for LagPolicy {
    fn from(policy: BackcastLagPolicy) -> Self {
        let by_default = Self::new(policy.interpolation_delay, policy.max_rewind);
        if policy.tolerance == 0.0 { by_default } else { by_default.tolerance(policy.tolerance) }
    }
}

/// A policy with the default tolerance, which is interpolation_delay.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_lag_policy(interpolation_delay: f64, max_rewind: f64) -> BackcastLagPolicy {
    let tolerance = LagPolicy::new(interpolation_delay, max_rewind).get_tolerance();
    BackcastLagPolicy { interpolation_delay, max_rewind, tolerance }
}

/// The time to rewind to for a client's claim, which may be anything: it is held to the policy, and is never an error.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_rewind_time(
    policy: BackcastLagPolicy,
    now: f64,
    round_trip: f64,
    claimed: f64,
    time: Option<&mut MaybeUninit<f64>>,
) -> BackcastStatus {
    give("time", time, || Ok(LagPolicy::from(policy).rewind_time(now, round_trip, claimed)?))
}

/// Like backcast_rewind_time, for a client that claims a blend. If the claim does not stand, both times are the accepted one.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_rewind_between(
    policy: BackcastLagPolicy,
    now: f64,
    round_trip: f64,
    claimed: BackcastBlend,
    blend: Option<&mut MaybeUninit<BackcastBlend>>,
) -> BackcastStatus {
    give("blend", blend, || {
        let BackcastBlend { from, to, alpha } = claimed;
        let (from, to, alpha) = LagPolicy::from(policy).rewind_between(now, round_trip, from, to, alpha)?;
        Ok(BackcastBlend { from, to, alpha })
    })
}
