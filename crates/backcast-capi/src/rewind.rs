//! Casts, overlaps and distances in the rewound world.

use crate::arguments::{buffer, invalid, required, write_many, write_one};
use crate::math::{BackcastPose, BackcastRay, BackcastVec3};
use crate::query::{BACKCAST_QUERY_ONE_PER_BODY, BackcastQuery};
use crate::shape::BackcastShape;
use crate::status::{BackcastStatus, Result, answer};
use crate::tracker::BackcastTracker;
use backcast::{Filter, Hit, Hits, Nearest, Overlap, Pose, Rewind, Shape};
use std::ffi::c_char;
use std::mem::MaybeUninit;

/// The life that was found has ended since.
pub const BACKCAST_HIT_DESPAWNED: u32 = 1;

/// There is a normal. A cast that starts inside has none, and nor have overlaps and distances.
pub const BACKCAST_HIT_HAS_NORMAL: u32 = 2;

/// A part that a query found. What a query does not work out is 0. Ties go to the lower id, then the lower part.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastHit {
    pub id: u64,
    pub part: u32,
    /// The child of a compound or the triangle of a mesh.
    pub child: u32,
    /// How much of the translation lies before the hit, from 0 to 1.
    pub fraction: f32,
    pub distance: f32,
    /// On the part.
    pub point: BackcastVec3,
    /// The part's outward unit normal.
    pub normal: BackcastVec3,
    /// The part's pose at the rewound time.
    pub pose: BackcastPose,
    /// BACKCAST_HIT_ bits.
    pub flags: u32,
}

impl BackcastHit {
    fn of_part(id: u64, part: u32, pose: Pose, despawned: bool) -> Self {
        let (zero, flags) = (BackcastVec3::default(), if despawned { BACKCAST_HIT_DESPAWNED } else { 0 });
        Self { id, part, child: 0, fraction: 0.0, distance: 0.0, point: zero, normal: zero, pose: pose.into(), flags }
    }
}

impl From<Hit> for BackcastHit {
    fn from(Hit { id, part, child, fraction, distance, point, normal, pose, despawned, .. }: Hit) -> Self {
        let base = Self::of_part(id, part, pose, despawned);
        let flags = base.flags | normal.map_or(0, |_| BACKCAST_HIT_HAS_NORMAL);
        Self {
            child,
            fraction,
            distance,
            point: point.into(),
            normal: normal.unwrap_or_default().into(),
            flags,
            ..base
        }
    }
}

impl From<Overlap> for BackcastHit {
    fn from(Overlap { id, part, pose, despawned, .. }: Overlap) -> Self {
        Self::of_part(id, part, pose, despawned)
    }
}

impl From<Nearest> for BackcastHit {
    fn from(Nearest { id, part, child, distance, point, pose, despawned, .. }: Nearest) -> Self {
        Self { child, distance, point: point.into(), ..Self::of_part(id, part, pose, despawned) }
    }
}

/// Runs a query for one result.
#[inline]
fn find_one<T: Into<BackcastHit>>(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    hit: Option<&mut MaybeUninit<BackcastHit>>,
    ask: impl FnOnce(&Rewind<'_>, &Filter<'_>) -> Result<Option<T>>,
) -> BackcastStatus {
    answer(|| {
        let (tracker, query, hit) = (required("tracker", tracker)?, required("query", query)?, required("hit", hit)?);
        Ok(write_one(hit, query.put_to(tracker, ask)?.map(T::into)))
    })
}

/// Runs a query for all results.
///
/// # Safety
/// `hits` is null or has room for `capacity`.
unsafe fn find_all<T: Copy>(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    (hits, capacity, count): (*mut BackcastHit, u32, Option<&mut MaybeUninit<u32>>),
    ask: impl FnOnce(&Rewind<'_>, &Filter<'_>, Hits, &mut Vec<T>) -> Result,
) -> BackcastStatus
where
    BackcastHit: From<T>,
{
    answer(|| {
        let (tracker, query, count) =
            (required("tracker", tracker)?, required("query", query)?, required("count", count)?);
        // SAFETY: the caller vouches for it.
        let (hits, mut found) = (unsafe { buffer("hits", hits, capacity)? }, Vec::new());
        let keep = if query.has(BACKCAST_QUERY_ONE_PER_BODY) { Hits::OnePerBody } else { Hits::EveryPart };
        query.put_to(tracker, |rewind, filter| ask(rewind, filter, keep, &mut found))?;
        Ok(write_many(&found, hits, count))
    })
}

fn mover(
    shape: Option<&BackcastShape>,
    pose: BackcastPose,
    translation: BackcastVec3,
) -> Result<(&Shape, Pose, [f32; 3])> {
    Ok((&required("shape", shape)?.0, pose.checked()?, translation.checked("translation")?))
}

/// The first part that a ray touches, or NOT_FOUND.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_cast_ray(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    ray: BackcastRay,
    hit: Option<&mut MaybeUninit<BackcastHit>>,
) -> BackcastStatus {
    find_one(tracker, query, hit, |rewind, filter| Ok(rewind.cast_ray(ray.checked()?, filter)))
}

/// OK if a ray touches any part, and else NOT_FOUND: the fast test for line of sight.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_cast_ray_any(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    ray: BackcastRay,
) -> BackcastStatus {
    answer(|| {
        required("query", query)?.put_to(required("tracker", tracker)?, |rewind, filter| {
            Ok(if rewind.cast_ray_any(ray.checked()?, filter) { BackcastStatus::Ok } else { BackcastStatus::NotFound })
        })
    })
}

/// All that a ray touches, nearest first. count gets the number of all hits, even if they do not fit.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_cast_ray_all(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    ray: BackcastRay,
    hits: *mut BackcastHit,
    capacity: u32,
    count: Option<&mut MaybeUninit<u32>>,
) -> BackcastStatus {
    let ask = |rewind: &Rewind<'_>, filter: &Filter<'_>, keep, found: &mut _| {
        ray.checked().map(|ray| rewind.cast_ray_all(ray, filter, keep, found))
    };
    // SAFETY: the header's contract.
    unsafe { find_all(tracker, query, (hits, capacity, count), ask) }
}

/// The first part that a shape touches as it moves from pose without turning, or NOT_FOUND.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_cast_shape(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    shape: Option<&BackcastShape>,
    pose: BackcastPose,
    translation: BackcastVec3,
    hit: Option<&mut MaybeUninit<BackcastHit>>,
) -> BackcastStatus {
    find_one(tracker, query, hit, |rewind, filter| {
        mover(shape, pose, translation).map(|(shape, pose, by)| rewind.cast_shape(shape, pose, by, filter))
    })
}

/// Like backcast_cast_ray_all, for a moving shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_cast_shape_all(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    shape: Option<&BackcastShape>,
    pose: BackcastPose,
    translation: BackcastVec3,
    hits: *mut BackcastHit,
    capacity: u32,
    count: Option<&mut MaybeUninit<u32>>,
) -> BackcastStatus {
    let ask = |rewind: &Rewind<'_>, filter: &Filter<'_>, keep, found: &mut _| {
        mover(shape, pose, translation)
            .map(|(shape, pose, by)| rewind.cast_shape_all(shape, pose, by, filter, keep, found))
    };
    // SAFETY: the header's contract.
    unsafe { find_all(tracker, query, (hits, capacity, count), ask) }
}

/// The id, part, pose and flags of all that touches a shape, by id and then part. count is as for a cast.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_overlap(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    shape: Option<&BackcastShape>,
    pose: BackcastPose,
    hits: *mut BackcastHit,
    capacity: u32,
    count: Option<&mut MaybeUninit<u32>>,
) -> BackcastStatus {
    let ask = |rewind: &Rewind<'_>, filter: &Filter<'_>, keep, found: &mut Vec<Overlap>| {
        rewind.overlap(&required("shape", shape)?.0, pose.checked()?, filter, found);
        if keep == Hits::OnePerBody {
            found.dedup_by_key(|overlap| overlap.id);
        }
        Ok(())
    };
    // SAFETY: the header's contract.
    unsafe { find_all(tracker, query, (hits, capacity, count), ask) }
}

/// The part nearest to a point, with its distance and nearest point, or NOT_FOUND. max_distance may be infinite.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_nearest(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    point: BackcastVec3,
    max_distance: f32,
    hit: Option<&mut MaybeUninit<BackcastHit>>,
) -> BackcastStatus {
    find_one(tracker, query, hit, |rewind, filter| {
        if max_distance.is_nan() || max_distance < 0.0 {
            return Err(invalid(format!("max_distance is {max_distance}, but must be at least 0")));
        }
        Ok(rewind.nearest(point.checked("point")?, max_distance, filter))
    })
}

/// A projectile's first impact, or NOT_FOUND. It flies from the query's time to end_time while the targets move on.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_sweep(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    shape: Option<&BackcastShape>,
    pose: BackcastPose,
    translation: BackcastVec3,
    end_time: f64,
    hit: Option<&mut MaybeUninit<BackcastHit>>,
    impact_time: Option<&mut MaybeUninit<f64>>,
) -> BackcastStatus {
    find_one(tracker, query, hit, |rewind, filter| {
        let (tracker, query) = (required("tracker", tracker)?, required("query", query)?);
        let ((shape, pose, by), impact_time) =
            (mover(shape, pose, translation)?, required("impact_time", impact_time)?);
        if !query.has_one_time() {
            return Err(invalid("a sweep takes a query without blend_to or and_at"));
        }
        let impact = tracker.tracker.sweep(shape, pose, by, rewind.time()..query.settle(tracker, end_time)?, filter)?;
        write_one(impact_time, impact.map(|impact| impact.time));
        Ok(impact.map(|impact| impact.hit))
    })
}

/// Says in a sentence why a ray, or a sphere of radius above 0, hits or misses. It is slow: for disputes, not every shot.
/// text gets as much as fits, and a zero. size gets the bytes that all of it needs, the zero included.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_explain(
    tracker: Option<&BackcastTracker>,
    query: Option<&BackcastQuery>,
    ray: BackcastRay,
    radius: f32,
    text: *mut c_char,
    capacity: u32,
    size: Option<&mut MaybeUninit<u32>>,
) -> BackcastStatus {
    answer(|| {
        let (tracker, query, size) =
            (required("tracker", tracker)?, required("query", query)?, required("size", size)?);
        // SAFETY: the header's contract.
        let text = unsafe { buffer("text", text.cast::<u8>(), capacity)? };
        Shape::sphere(radius)?;
        let explanation =
            query.put_to(tracker, |rewind, filter| Ok(rewind.explain_sphere(ray.checked()?, radius, filter)))?;
        let sentence = format!("{explanation}\0");
        let status = write_many(sentence.as_bytes(), text, size);
        if let Some(last) = text.len().checked_sub(1).filter(|_| status == BackcastStatus::Truncated) {
            text[sentence.floor_char_boundary(last)].write(0);
        }
        Ok(status)
    })
}
