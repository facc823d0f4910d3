//! The query handle, which stands for Rust's `Rewind` and `Filter`. It borrows nothing, so it cannot dangle, and being
//! opaque it can gain options.

use crate::arguments::{check_flags, create, invalid, required};
use crate::reentry::{destroy, exclusive, reading};
use crate::status::{BackcastStatus, Result, run};
use crate::tracker::BackcastTracker;
use backcast::{Filter, LagPolicy, Mask, Rewind};
use std::ffi::c_void;
use std::mem::MaybeUninit;

/// A category needs all bits of the mask, and not just one.
pub const BACKCAST_MASK_ALL: u32 = 1;

/// Passes over bodies that have despawned since the rewound time.
pub const BACKCAST_QUERY_LIVE_ONLY: u32 = 1;

/// A query for all hits keeps only the first on each body.
pub const BACKCAST_QUERY_ONE_PER_BODY: u32 = 2;

/// Moves a time outside the window to the nearest one inside, where it would be an error.
pub const BACKCAST_QUERY_CLAMP_TIME: u32 = 4;

/// Returns 0 to pass over a part. It runs on the querying thread, in no set order, and must not throw or longjmp.
pub type BackcastPredicate = Option<unsafe extern "C" fn(id: u64, part: u32, context: *mut c_void) -> u32>;

/// When a query looks, and what it may find. Keep one for each thread, and begin it anew for each shot.
#[derive(Debug, Default)]
pub struct BackcastQuery {
    /// `None` until it is begun.
    time: Option<f64>,
    flags: u32,
    blend: Option<(f64, f32)>,
    layers: Vec<(Mask, f64)>,
    excluded: Vec<u64>,
    mask: Mask,
    judge: Judge,
}

/// How far a server rewinds for a client.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastLagPolicy {
    /// How far in the past clients draw the world.
    pub interpolation_delay: f64,
    /// Keep it within the tracker's window.
    pub max_rewind: f64,
    /// How far a claim may lie from now - round_trip - interpolation_delay. With 0, claims are ignored.
    pub tolerance: f64,
}

#[derive(Debug, Default)]
struct Judge {
    predicate: BackcastPredicate,
    context: *mut c_void,
}

// SAFETY: a filter's closure must be `Sync`, but backcast starts no threads, so only the querying thread calls it.
unsafe impl Sync for Judge {}

impl Judge {
    fn accepts(&self, id: u64, part: u32) -> bool {
        // SAFETY: the header's contract.
        self.predicate.is_none_or(|predicate| unsafe { predicate(id, part, self.context) } != 0)
    }
}

impl BackcastQuery {
    pub(crate) fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(crate) fn has_one_time(&self) -> bool {
        self.blend.is_none() && self.layers.is_empty()
    }

    /// The time to use for `time`.
    pub(crate) fn settle(&self, tracker: &BackcastTracker, time: f64) -> Result<f64> {
        Ok(if self.has(BACKCAST_QUERY_CLAMP_TIME) { tracker.tracker.at_clamped(time)?.time() } else { time })
    }

    /// Calls `ask` with the rewind and the filter that this query describes.
    #[inline]
    pub(crate) fn put_to<T>(
        &self,
        tracker: &BackcastTracker,
        ask: impl FnOnce(&Rewind<'_>, &Filter<'_>) -> Result<T>,
    ) -> Result<T> {
        let time = self.settle(tracker, self.time.ok_or_else(|| invalid("the query was never begun"))?)?;
        let mut rewind = match self.blend {
            Some((to, alpha)) => tracker.tracker.between(time, self.settle(tracker, to)?, alpha)?,
            None => tracker.tracker.at(time)?,
        };
        for &(mask, time) in &self.layers {
            rewind = rewind.and_at(mask, self.settle(tracker, time)?)?;
        }
        let mut filter = self.excluded.iter().copied().fold(Filter::ALL.mask(self.mask), Filter::excluding);
        if self.has(BACKCAST_QUERY_LIVE_ONLY) {
            filter = filter.live_only();
        }
        if self.judge.predicate.is_none() {
            return ask(&rewind, &filter);
        }
        let accepts = |id, part| self.judge.accepts(id, part);
        reading(tracker, || reading(self, || ask(&rewind, &filter.matching(&accepts))))
    }
}

fn mask_of(bits: u64, flags: u32) -> Result<Mask> {
    check_flags(flags, BACKCAST_MASK_ALL)?;
    Ok(if flags == BACKCAST_MASK_ALL { Mask::all(bits) } else { Mask::any(bits) })
}

#[unsafe(no_mangle)]
pub extern "C" fn backcast_query_create(out: Option<&mut MaybeUninit<*mut BackcastQuery>>) -> BackcastStatus {
    create(out, || Ok(BackcastQuery::default()))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_query_destroy(query: *mut BackcastQuery) {
    // SAFETY: the header's contract.
    run(|| unsafe { destroy(query) });
}

/// Starts afresh: every enabled part, at time. flags are BACKCAST_QUERY_ bits. Times are checked when the query is used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_query_begin(query: *mut BackcastQuery, time: f64, flags: u32) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        let query = unsafe { exclusive("query", query)? };
        check_flags(flags, BACKCAST_QUERY_LIVE_ONLY | BACKCAST_QUERY_ONE_PER_BODY | BACKCAST_QUERY_CLAMP_TIME)?;
        let BackcastQuery { mut layers, mut excluded, .. } = std::mem::take(query);
        layers.clear();
        excluded.clear();
        *query = BackcastQuery { time: Some(time), flags, layers, excluded, ..Default::default() };
        Ok(())
    })
}

/// Blends the poses by alpha, from 0 to 1, towards those at a later time, as a client that lost snapshots drew them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_query_blend_to(query: *mut BackcastQuery, time: f64, alpha: f32) -> BackcastStatus {
    // SAFETY: the header's contract.
    run(|| unsafe { exclusive("query", query) }.map(|query| query.blend = Some((time, alpha))))
}

/// Sees the parts that match a mask at their own time. flags are BACKCAST_MASK_ bits. The last match wins.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_query_and_at(
    query: *mut BackcastQuery,
    mask: u64,
    flags: u32,
    time: f64,
) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        unsafe { exclusive("query", query) }?.layers.push((mask_of(mask, flags)?, time));
        Ok(())
    })
}

/// Also passes over this body.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_query_exclude(query: *mut BackcastQuery, id: u64) -> BackcastStatus {
    // SAFETY: the header's contract.
    run(|| unsafe { exclusive("query", query) }.map(|query| query.excluded.push(id)))
}

/// Accepts only the parts whose category matches a mask. flags are BACKCAST_MASK_ bits.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_query_set_mask(query: *mut BackcastQuery, mask: u64, flags: u32) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        unsafe { exclusive("query", query) }?.mask = mask_of(mask, flags)?;
        Ok(())
    })
}

/// Accepts only the parts that predicate accepts. The context may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_query_set_predicate(
    query: *mut BackcastQuery,
    predicate: BackcastPredicate,
    context: *mut c_void,
) -> BackcastStatus {
    run(|| {
        required("predicate", predicate)?;
        // SAFETY: the header's contract.
        unsafe { exclusive("query", query) }.map(|query| query.judge = Judge { predicate, context })
    })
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
    run(|| {
        let policy = LagPolicy::new(policy.interpolation_delay, policy.max_rewind).tolerance(policy.tolerance);
        required("time", time)?.write(policy.rewind_time(now, round_trip, claimed)?);
        Ok(())
    })
}
