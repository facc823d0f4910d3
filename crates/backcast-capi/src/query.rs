//! The query handle, which stands for Rust's `Rewind` and `Filter`. It borrows nothing, so it cannot dangle, and being
//! opaque it can gain options.

use crate::arguments::{array, check_flags, invalid, required};
use crate::reentry::{destroy, exclusive, reading};
use crate::results::create;
use crate::status::{BackcastStatus, Result, run};
use crate::tracker::BackcastTracker;
use backcast::{Filter, Hits, Mask, Rewind, Tracker};
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::ops::Range;

/// A category needs all bits of the mask, and not just one.
pub const BACKCAST_MASK_ALL: u32 = 1;

/// Passes over bodies that have despawned since the rewound time.
pub const BACKCAST_QUERY_LIVE_ONLY: u32 = 1;

/// A query for all hits keeps only the first on each body.
pub const BACKCAST_QUERY_ONE_PER_BODY: u32 = 2;

/// Moves a time outside the window to the nearest one inside, where it would be an error.
pub const BACKCAST_QUERY_CLAMP_TIME: u32 = 4;

/// A cast or a sweep hits only what it goes into from outside, so a resting shape can slide. Every hit has a normal.
/// A shape that is deeper than the skin hits at 0 if it moves deeper, however little.
pub const BACKCAST_QUERY_ENTERING_ONLY: u32 = 8;

const QUERY_FLAGS: u32 =
    BACKCAST_QUERY_LIVE_ONLY | BACKCAST_QUERY_ONE_PER_BODY | BACKCAST_QUERY_CLAMP_TIME | BACKCAST_QUERY_ENTERING_ONLY;

/// Returns 0 to pass over a part. Which parts it is asked about, and in what order, is not promised.
pub type BackcastPredicate = Option<unsafe extern "C" fn(id: u64, part: u32, context: *mut c_void) -> u32>;

/// When a query looks, and what it may find. Keep one for each thread, and begin it anew for each shot.
#[derive(Debug, Default)]
pub struct BackcastQuery {
    /// `None` until it is begun.
    time: Option<f64>,
    flags: u32,
    blend: Option<(f64, f32)>,
    layers: Vec<(Selection, f64)>,
    /// The ids of all layers, in one list, so that a query that is begun anew allocates nothing.
    layer_ids: Vec<u64>,
    excluded: Vec<u64>,
    mask: Mask,
    predicate: Predicate,
}

/// The parts that are seen at a time of their own.
#[derive(Debug)]
enum Selection {
    Mask(Mask),
    /// A range of `layer_ids`.
    Ids(Range<usize>),
}

#[derive(Debug, Default)]
struct Predicate {
    function: BackcastPredicate,
    context: *mut c_void,
}

// SAFETY: a filter's closure must be `Sync`, but backcast starts no threads, so only the querying thread calls it.
unsafe impl Sync for Predicate {}

impl Predicate {
    fn accepts(&self, id: u64, part: u32) -> bool {
        // SAFETY: the header's contract.
        self.function.is_none_or(|function| unsafe { function(id, part, self.context) } != 0)
    }
}

impl BackcastQuery {
    #[inline]
    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    pub(crate) fn hits_to_keep(&self) -> Hits {
        if self.has(BACKCAST_QUERY_ONE_PER_BODY) { Hits::OnePerBody } else { Hits::EveryPart }
    }

    /// Its mask, if its filter has nothing else.
    pub(crate) fn plain_mask(&self) -> Option<Mask> {
        let has_more = self.has(BACKCAST_QUERY_LIVE_ONLY | BACKCAST_QUERY_ENTERING_ONLY)
            || !self.excluded.is_empty()
            || self.predicate.function.is_some();
        (!has_more).then_some(self.mask)
    }

    /// Refuses a query whose further times `call` would otherwise ignore.
    pub(crate) fn check_one_time(&self, call: &str) -> Result {
        if self.blend.is_none() && self.layers.is_empty() {
            Ok(())
        } else {
            Err(invalid(format!("{call} takes a query without blend_to, and_at or and_ids_at")))
        }
    }

    /// The time to use for `time`.
    #[inline]
    pub(crate) fn settle(&self, tracker: &Tracker, time: f64) -> Result<f64> {
        Ok(if self.has(BACKCAST_QUERY_CLAMP_TIME) { tracker.at_clamped(time)?.time() } else { time })
    }

    #[inline]
    pub(crate) fn rewind<'a>(&self, tracker: &'a Tracker) -> Result<Rewind<'a>> {
        let time = self.settle(tracker, self.time.ok_or_else(|| invalid("the query was never begun"))?)?;
        let mut rewind = match self.blend {
            Some((to, alpha)) => tracker.between(time, self.settle(tracker, to)?, alpha)?,
            None => tracker.at(time)?,
        };
        for (selection, time) in &self.layers {
            let time = self.settle(tracker, *time)?;
            rewind = match selection {
                Selection::Mask(mask) => rewind.and_at(*mask, time)?,
                Selection::Ids(range) => rewind.and_ids_at(&self.layer_ids[range.clone()], time)?,
            };
        }
        Ok(rewind)
    }
}

/// Checks both handles, and calls `ask` with them and the filter that the query describes.
#[inline]
pub(crate) fn with_filter<T>(
    handle: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    ask: impl FnOnce(&Tracker, &BackcastQuery, &Filter<'_>) -> Result<T>,
) -> Result<T> {
    let (handle, query) = (required("tracker", handle)?, required("query", query)?);
    let tracker = BackcastTracker::get(Some(handle))?;
    let mut filter = query.excluded.iter().copied().fold(Filter::ALL.mask(query.mask), Filter::excluding);
    if query.has(BACKCAST_QUERY_LIVE_ONLY) {
        filter = filter.live_only();
    }
    if query.has(BACKCAST_QUERY_ENTERING_ONLY) {
        filter = filter.entering_only();
    }
    if query.predicate.function.is_none() {
        return ask(tracker, query, &filter);
    }
    let accepts = |id, part| query.predicate.accepts(id, part);
    reading(handle, || reading(query, || ask(tracker, query, &filter.matching(&accepts))))
}

/// Calls `ask` with the rewind and the filter that the query describes.
#[inline]
pub(crate) fn with_rewind<T>(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    ask: impl FnOnce(&Rewind<'_>, &Filter<'_>) -> Result<T>,
) -> Result<T> {
    with_filter(tracker, query, |tracker, query, filter| ask(&query.rewind(tracker)?, filter))
}

pub(crate) fn mask_of(bits: u64, flags: u32) -> Result<Mask> {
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
        check_flags(flags, QUERY_FLAGS)?;
        let BackcastQuery { mut layers, mut layer_ids, mut excluded, .. } = std::mem::take(query);
        layers.clear();
        layer_ids.clear();
        excluded.clear();
        *query = BackcastQuery { time: Some(time), flags, layers, layer_ids, excluded, ..Default::default() };
        Ok(())
    })
}

/// Blends the poses by alpha, from 0 to 1, towards those at a later time, as a client that lost snapshots drew them.
/// Presence and shapes are those at the query's own time, but with an alpha of 1 all is as at the later time.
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
        unsafe { exclusive("query", query) }?.layers.push((Selection::Mask(mask_of(mask, flags)?), time));
        Ok(())
    })
}

/// Like backcast_query_and_at, for whole bodies, such as the shooter's own vehicle. Unknown ids are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_query_and_ids_at(
    query: *mut BackcastQuery,
    ids: *const u64,
    count: u32,
    time: f64,
) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        let (query, ids) = unsafe { (exclusive("query", query)?, array("ids", ids, count)?) };
        let start = query.layer_ids.len();
        query.layer_ids.extend_from_slice(ids);
        query.layers.push((Selection::Ids(start..start + ids.len()), time));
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

/// Accepts only the parts that predicate accepts.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_query_set_predicate(
    query: *mut BackcastQuery,
    predicate: BackcastPredicate,
    context: *mut c_void,
) -> BackcastStatus {
    run(|| {
        required("predicate", predicate)?;
        // SAFETY: the header's contract.
        unsafe { exclusive("query", query) }.map(|query| query.predicate = Predicate { function: predicate, context })
    })
}
