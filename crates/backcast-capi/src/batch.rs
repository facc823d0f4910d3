//! A tick's shots and sight lines in one call.

use crate::arguments::{array, invalid};
use crate::hit::BackcastHit;
use crate::math::BackcastRay;
use crate::query::{BackcastQuery, with_filter};
use crate::results::buffer;
use crate::status::{BackcastStatus, Failure, Result, keep_message, run};
use crate::tracker::BackcastTracker;
use backcast::{Error, Filter, Mask, Ray, Tracker};

/// A shot finds the categories that have any bit of its mask, in place of those of the query's mask.
pub const BACKCAST_SHOT_MASK_ANY: u32 = 1;

/// The same, for the categories that have all of its bits.
pub const BACKCAST_SHOT_MASK_ALL: u32 = 2;

/// One ray of a batch. With only its time and its ray set, it finds what the batch's query accepts.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastShot {
    pub time: f64,
    pub ray: BackcastRay,
    /// Bodies that it also passes over: the shooter, and a vehicle or the target of a sight line.
    pub excluded: [u64; 2],
    /// 0, unless flags says how to match it.
    pub mask: u64,
    /// How many of excluded count: 0, 1 or 2.
    pub excluded_count: u32,
    /// 0, or one BACKCAST_SHOT_MASK_ value.
    pub flags: u32,
}

/// What the shots of one call have in common.
struct Batch<'a> {
    tracker: &'a Tracker,
    query: &'a BackcastQuery,
    filter: &'a Filter<'a>,
    shots: &'a [BackcastShot],
}

impl<'a> Batch<'a> {
    #[inline(always)]
    fn checked(&self, shot: &BackcastShot) -> Result<(f64, Ray, Option<Mask>)> {
        let mask = match (shot.flags, shot.mask) {
            (0, 0) => None,
            (BACKCAST_SHOT_MASK_ANY, bits) => Some(Mask::any(bits)),
            (BACKCAST_SHOT_MASK_ALL, bits) => Some(Mask::all(bits)),
            (flags, bits) => return Err(bad_mask(flags, bits)),
        };
        if shot.excluded_count as usize > shot.excluded.len() {
            return Err(bad_count(shot.excluded_count));
        }
        Ok((self.query.settle(self.tracker, shot.time)?, shot.ray.checked()?, mask))
    }

    /// The shots as the library takes them. A bad one keeps its place, with a time that the library refuses.
    #[inline]
    fn shots(&self) -> impl Iterator<Item = (f64, Ray, Filter<'a>)> {
        self.shots.iter().map(|shot| {
            let Ok((time, ray, mask)) = self.checked(shot) else {
                return (f64::NAN, Ray::new([0.0; 3], [0.0; 3]), Filter::ALL);
            };
            let mut filter = self.filter.clone();
            for &id in &shot.excluded[..shot.excluded_count as usize] {
                filter = filter.excluding(id);
            }
            if let Some(mask) = mask {
                filter = filter.mask(mask);
            }
            (time, ray, filter)
        })
    }

    /// The status of a shot that the library has refused. Our own reason, if there is one, is the true cause.
    #[cold]
    fn refuse(&self, number: usize, error: Error) -> BackcastStatus {
        let Failure(status, reason) = self.checked(&self.shots[number]).err().unwrap_or_else(|| error.into());
        keep_message(Failure(status, format!("shot {number}: {reason}")))
    }
}

#[cold]
fn bad_mask(flags: u32, bits: u64) -> Failure {
    invalid(format!("the mask {bits:#x} needs one BACKCAST_SHOT_MASK_ value, but flags is {flags:#x}"))
}

#[cold]
fn bad_count(count: u32) -> Failure {
    invalid(format!("excluded_count is {count}, but must be at most 2"))
}

#[inline]
fn run_batch(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    shots: &[BackcastShot],
    cast: impl FnOnce(&Batch<'_>),
) -> Result {
    with_filter(tracker, query, |tracker, query, filter| {
        query.check_one_time("a batch")?;
        cast(&Batch { tracker, query, filter, shots });
        Ok(())
    })
}

/// Casts a tick's shots, each at its own time: the fastest way to resolve more than a few. The query says what all may
/// find; its own time is not used. statuses[i] and hits[i] get what backcast_cast_ray would give for shots[i]. So a bad
/// shot spoils no other and the call is still OK; backcast_last_error then has the reason for the last bad one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_cast_ray_many(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    shots: *const BackcastShot,
    count: u32,
    statuses: *mut BackcastStatus,
    hits: *mut BackcastHit,
) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        let (shots, statuses, hits) = unsafe {
            (array("shots", shots, count)?, buffer("statuses", statuses, count)?, buffer("hits", hits, count)?)
        };
        run_batch(tracker, query, shots, |batch| {
            batch.tracker.cast_ray_many(batch.shots(), |number, outcome| {
                statuses[number].write(match outcome {
                    Ok(hit) => BackcastStatus::found(hit.map(|hit| hits[number].write(hit.into())).is_some()),
                    Err(error) => batch.refuse(number, error),
                });
            });
        })
    })
}

/// Like backcast_cast_ray_many, for lines of sight. statuses[i] is OK if lines[i] is blocked, and NOT_FOUND if it is free.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_cast_ray_any_many(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    lines: *const BackcastShot,
    count: u32,
    statuses: *mut BackcastStatus,
) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        let (lines, statuses) = unsafe { (array("lines", lines, count)?, buffer("statuses", statuses, count)?) };
        run_batch(tracker, query, lines, |batch| {
            batch.tracker.cast_ray_any_many(batch.shots(), |number, outcome| {
                statuses[number].write(outcome.map_or_else(|error| batch.refuse(number, error), BackcastStatus::found));
            });
        })
    })
}
