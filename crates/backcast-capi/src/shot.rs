//! A shot on its way into a capture or a recording, and on its way out.

use crate::arguments::required;
use crate::hit::BackcastHit;
use crate::math::BackcastRay;
use crate::query::{BackcastQuery, with_rewind};
use crate::reentry::{exclusive, reading};
use crate::status::{BackcastStatus, Result, run};
use crate::tracker::BackcastTracker;
use backcast::{CapturedShot, Filter, Ray, Rewind};

/// The shot hits something.
pub const BACKCAST_CAPTURED_HAS_HIT: u32 = 1;

/// The shot was added with its shooter.
pub const BACKCAST_CAPTURED_HAS_SHOOTER: u32 = 2;

/// The shot was added with the time at which the server had it.
pub const BACKCAST_CAPTURED_HAS_SERVER_TIME: u32 = 4;

/// A shot of a capture or of a recording, resolved to the live server's bits. What its flags deny is 0.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct BackcastCapturedShot {
    pub shooter: u64,
    pub server_time: f64,
    /// The time that its query was begun with, after any clamping.
    pub time: f64,
    pub hit: BackcastHit,
    pub ray: BackcastRay,
    /// Of the sphere that is cast, or 0 for a ray.
    pub radius: f32,
    /// BACKCAST_CAPTURED_ bits.
    pub flags: u32,
}

impl From<CapturedShot<'_>> for BackcastCapturedShot {
    fn from(shot: CapturedShot<'_>) -> Self {
        let (hit, shooter, server_time) = (shot.resolve(), shot.shooter(), shot.server_time());
        Self {
            shooter: shooter.unwrap_or(0),
            server_time: server_time.unwrap_or(0.0),
            time: shot.rewind().time(),
            hit: hit.map(BackcastHit::from).unwrap_or_default(),
            ray: shot.ray().into(),
            radius: shot.radius(),
            flags: hit.map_or(0, |_| BACKCAST_CAPTURED_HAS_HIT)
                | shooter.map_or(0, |_| BACKCAST_CAPTURED_HAS_SHOOTER)
                | server_time.map_or(0, |_| BACKCAST_CAPTURED_HAS_SERVER_TIME),
        }
    }
}

/// Checks a shot, and has `add` give it to a capture or a recorder. No callback may change any of the three handles meanwhile.
///
/// # Safety
/// `handle` is null or valid, and no other thread uses it.
pub(crate) unsafe fn add_shot<T>(
    (name, handle): (&str, *mut T),
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    ray: BackcastRay,
    add: impl FnOnce(&mut T, &Rewind<'_>, Ray, &Filter<'_>) -> Result,
) -> BackcastStatus {
    run(|| {
        // SAFETY: the caller vouches for it.
        let target = unsafe { exclusive(name, handle)? };
        let (tracker, query) = (required("tracker", tracker)?, required("query", query)?);
        with_rewind(Some(tracker), Some(query), |rewind, filter| {
            reading(handle, || reading(tracker, || reading(query, || add(target, rewind, ray.checked()?, filter))))
        })
    })
}
