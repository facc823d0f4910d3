//! The tracker: tracking bodies, recording them, and reading their poses back.

use crate::arguments::{array, create, invalid, required, write_one};
use crate::body::BackcastBody;
use crate::math::BackcastPose;
use crate::reentry::{destroy, exclusive};
use crate::status::{BackcastStatus, Result, answer, run};
use backcast::{Config, Error, Pose, Snapshot, Tracker};
use std::mem::MaybeUninit;

/// Stands for a body's root where a part is asked for.
pub const BACKCAST_NO_PART: u32 = 0xffff_ffff;

/// The time lay outside what is recorded, so the pose is the nearest one held.
pub const BACKCAST_SAMPLE_CLAMPED: u32 = 1;

/// Records where bodies were over a window of time. Ids are your own, and time is in any unit.
#[derive(Debug)]
pub struct BackcastTracker {
    pub(crate) tracker: Tracker,
    /// Room for the local poses of one call, so that recording allocates nothing.
    locals: Vec<Pose>,
}

/// One body in a frame.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastSnapshot {
    pub id: u64,
    pub root: BackcastPose,
    /// How many of the frame's local poses are this body's: one for each part, or 0 for the identity.
    pub local_count: u32,
}

/// A pose that was read back.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastSample {
    pub pose: BackcastPose,
    /// BACKCAST_SAMPLE_ bits.
    pub flags: u32,
}

impl BackcastTracker {
    fn with_locals(&mut self, locals: &[BackcastPose]) -> (&mut Tracker, &[Pose]) {
        self.locals.clear();
        self.locals.extend(locals.iter().map(|&pose| Pose::from(pose)));
        (&mut self.tracker, &self.locals)
    }
}

/// # Safety
/// `tracker` is null or valid, and no other thread uses it.
#[inline]
unsafe fn change(tracker: *mut BackcastTracker, body: impl FnOnce(&mut Tracker) -> Result) -> BackcastStatus {
    // SAFETY: the caller vouches for it.
    run(|| body(&mut unsafe { exclusive("tracker", tracker) }?.tracker))
}

/// Rewinds reach back by window. rate, the snapshots expected per unit of time, only sizes the first allocation.
/// buckets, up to 1024 or 0 for the default, trades memory for faster queries and changes no answer.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_tracker_create(
    window: f64,
    rate: f64,
    buckets: u32,
    out: Option<&mut MaybeUninit<*mut BackcastTracker>>,
) -> BackcastStatus {
    create(out, || {
        let config = Config::new(window, rate);
        let tracker = Tracker::new(if buckets == 0 { config } else { config.buckets(buckets) })?;
        Ok(BackcastTracker { tracker, locals: Vec::new() })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_destroy(tracker: *mut BackcastTracker) {
    // SAFETY: the header's contract.
    run(|| unsafe { destroy(tracker) });
}

/// Registers a body. No query finds it before its first snapshot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_track(
    tracker: *mut BackcastTracker,
    id: u64,
    body: Option<&BackcastBody>,
) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.track(id, required("body", body)?.0.clone())?)) }
}

/// Registers a body that is at this pose at every time, such as the level.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_track_static(
    tracker: *mut BackcastTracker,
    id: u64,
    body: Option<&BackcastBody>,
    pose: BackcastPose,
) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.track_static(id, required("body", body)?.0.clone(), pose.into())?)) }
}

/// Records where a body is. Its times must not go backwards; an equal time replaces the last sample.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_snapshot(
    tracker: *mut BackcastTracker,
    id: u64,
    pose: BackcastPose,
    time: f64,
) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.snapshot(id, pose.into(), time)?)) }
}

/// Records a body's root, and for each part a pose within the root's frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_snapshot_parts(
    tracker: *mut BackcastTracker,
    id: u64,
    root: BackcastPose,
    locals: *const BackcastPose,
    local_count: u32,
    time: f64,
) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        let (tracker, locals) =
            unsafe { exclusive("tracker", tracker)?.with_locals(array("locals", locals, local_count)?) };
        Ok(tracker.snapshot_parts(id, root.into(), locals, time)?)
    })
}

/// Records a frame, or on an error none of it: the fastest way. locals holds each body's local poses in turn.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_snapshot_many(
    tracker: *mut BackcastTracker,
    snapshots: *const BackcastSnapshot,
    snapshot_count: u32,
    locals: *const BackcastPose,
    local_count: u32,
    time: f64,
) -> BackcastStatus {
    run(|| {
        // SAFETY: the header's contract.
        let (handle, snapshots, locals) = unsafe {
            (
                exclusive("tracker", tracker)?,
                array("snapshots", snapshots, snapshot_count)?,
                array("locals", locals, local_count)?,
            )
        };
        let wanted: u64 = snapshots.iter().map(|snapshot| u64::from(snapshot.local_count)).sum();
        if wanted != u64::from(local_count) {
            return Err(invalid(format!("the snapshots have {wanted} local poses, but local_count is {local_count}")));
        }
        let (tracker, mut rest) = handle.with_locals(locals);
        let frame = snapshots.iter().map(|&BackcastSnapshot { id, root, local_count }| {
            let own;
            (own, rest) = rest.split_at(local_count as usize);
            if own.is_empty() { Snapshot::new(id, root.into()) } else { Snapshot::with_parts(id, root.into(), own) }
        });
        Ok(tracker.snapshot_many(frame, time)?)
    })
}

/// Makes the body's next snapshot a jump. Its past is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_mark_teleport(tracker: *mut BackcastTracker, id: u64) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.mark_teleport(id)?)) }
}

/// Changes a body's parts, but not their number, from time on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_set_body(
    tracker: *mut BackcastTracker,
    id: u64,
    body: Option<&BackcastBody>,
    time: f64,
) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.set_body(id, required("body", body)?.0.clone(), time)?)) }
}

/// Makes a body absent from time until its next snapshot. Earlier rewinds still hit it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_despawn(tracker: *mut BackcastTracker, id: u64, time: f64) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.despawn(id, time)?)) }
}

/// Despawns a body for good, and untracks it once the window has passed time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_retire(tracker: *mut BackcastTracker, id: u64, time: f64) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.retire(id, time)?)) }
}

/// Forgets a body's history at once. It stays tracked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_reset(tracker: *mut BackcastTracker, id: u64) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.reset(id)?)) }
}

/// Forgets a body and its history at once.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_untrack(tracker: *mut BackcastTracker, id: u64) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.untrack(id)?)) }
}

/// Moves the clock on without recording.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_advance(tracker: *mut BackcastTracker, time: f64) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.advance(time)?)) }
}

/// Forgets every body, and the time.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_clear(tracker: *mut BackcastTracker) -> BackcastStatus {
    // SAFETY: the header's contract.
    run(|| unsafe { exclusive("tracker", tracker) }.map(|handle| handle.tracker.clear()))
}

/// The latest time that a successful call was given.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_tracker_now(
    tracker: Option<&BackcastTracker>,
    now: Option<&mut MaybeUninit<f64>>,
) -> BackcastStatus {
    run(|| {
        required("now", now)?.write(required("tracker", tracker)?.tracker.now().ok_or(Error::NoTimeYet)?);
        Ok(())
    })
}

/// OK if the id is tracked, and else NOT_FOUND.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_tracker_contains(tracker: Option<&BackcastTracker>, id: u64) -> BackcastStatus {
    answer(|| {
        Ok(if required("tracker", tracker)?.tracker.contains(id) {
            BackcastStatus::Ok
        } else {
            BackcastStatus::NotFound
        })
    })
}

/// A part's pose in the world, or with BACKCAST_NO_PART the root's. NOT_FOUND if it has none on record.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_tracker_pose_at(
    tracker: Option<&BackcastTracker>,
    id: u64,
    part: u32,
    time: f64,
    sample: Option<&mut MaybeUninit<BackcastSample>>,
) -> BackcastStatus {
    answer(|| {
        let (tracker, sample) = (&required("tracker", tracker)?.tracker, required("sample", sample)?);
        if time.is_nan() {
            return Err(invalid("time is NaN"));
        }
        let found =
            if part == BACKCAST_NO_PART { tracker.pose_at(id, time) } else { tracker.part_pose_at(id, part, time) };
        if found.is_none() && !tracker.contains(id) {
            return Err(Error::UnknownId(id).into());
        }
        let flags = |in_range| if in_range { 0 } else { BACKCAST_SAMPLE_CLAMPED };
        Ok(write_one(
            sample,
            found.map(|found| BackcastSample { pose: found.pose.into(), flags: flags(found.in_range) }),
        ))
    })
}
