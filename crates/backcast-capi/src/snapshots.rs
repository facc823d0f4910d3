//! Recording where bodies are.

use crate::arguments::{array, invalid, required};
use crate::math::BackcastPose;
use crate::status::{BackcastStatus, Result, keep_message, run};
use crate::tracker::{BackcastTracker, change};
use backcast::{Pose, Snapshot};
use std::ffi::c_void;

/// As a snapshot's local_count: it has no local poses, and says nothing of them, as backcast_tracker_snapshot_root_only.
pub const BACKCAST_ROOT_ONLY: u32 = 0xffff_ffff;

/// Is told of a snapshot that was not recorded. During the call, backcast_last_error says why.
pub type BackcastRefused = Option<unsafe extern "C" fn(id: u64, status: BackcastStatus, context: *mut c_void)>;

/// One body in a frame.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct BackcastSnapshot {
    pub id: u64,
    pub root: BackcastPose,
    /// How many of the frame's local poses are this body's: one for each part, 0 for the identity, or BACKCAST_ROOT_ONLY.
    pub local_count: u32,
}

/// Hands out one call's local poses as the library's.
struct Locals<'a> {
    rest: &'a [BackcastPose],
    /// At least as long as `rest`.
    spare: &'a mut [Pose],
}

impl<'a> Locals<'a> {
    fn new(poses: &'a [BackcastPose], spare: &'a mut Vec<Pose>) -> Self {
        if spare.len() < poses.len() {
            spare.resize(poses.len(), Pose::IDENTITY);
        }
        Self { rest: poses, spare }
    }

    /// The next body's poses. Copying them costs half as much as recording them, so that is done only if one must be scaled.
    #[inline]
    fn take(&mut self, count: usize) -> &'a [Pose] {
        let poses;
        (poses, self.rest) = self.rest.split_at(count);
        const { assert!(size_of::<Pose>() == size_of::<BackcastPose>() && align_of::<Pose>() == align_of::<BackcastPose>()) };
        // SAFETY: both types are the same seven floats, in the same order, and any bits are floats.
        let in_place = unsafe { std::slice::from_raw_parts(poses.as_ptr().cast::<Pose>(), count) };
        if Pose::__are_normalized(in_place) {
            return in_place;
        }
        let copies;
        (copies, self.spare) = std::mem::take(&mut self.spare).split_at_mut(count);
        copies.iter_mut().zip(poses).for_each(|(copy, &pose)| *copy = pose.into());
        copies
    }
}

/// # Safety
/// Each pointer is null or points at as many elements as its count says, which outlive `'a`.
#[inline]
unsafe fn frame<'a>(
    (snapshots, snapshot_count): (*const BackcastSnapshot, u32),
    (locals, local_count): (*const BackcastPose, u32),
    spare: &'a mut Vec<Pose>,
) -> Result<impl Iterator<Item = Snapshot<'a>>> {
    // SAFETY: the caller vouches for them.
    let (snapshots, locals) =
        unsafe { (array("snapshots", snapshots, snapshot_count)?, array("locals", locals, local_count)?) };
    let counts = snapshots.iter().map(|snapshot| snapshot.local_count);
    let wanted: u64 = counts.filter(|&count| count != BACKCAST_ROOT_ONLY).map(u64::from).sum();
    if wanted != u64::from(local_count) {
        return Err(invalid(format!("the snapshots have {wanted} local poses, but local_count is {local_count}")));
    }
    let mut locals = Locals::new(locals, spare);
    Ok(snapshots.iter().map(move |&BackcastSnapshot { id, root, local_count }| match local_count {
        0 => Snapshot::new(id, root.into()),
        BACKCAST_ROOT_ONLY => Snapshot::root_only(id, root.into()),
        count => Snapshot::with_parts(id, root.into(), locals.take(count as usize)),
    }))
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
        let ((tracker, spare), locals) =
            unsafe { (BackcastTracker::get_mut(tracker)?, array("locals", locals, local_count)?) };
        Ok(tracker.snapshot_parts(id, root.into(), Locals::new(locals, spare).take(locals.len()), time)?)
    })
}

/// Records a body's root, for a server that animates less often than it moves. Local poses blend between the samples
/// that have them, and hold after the newest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_snapshot_root_only(
    tracker: *mut BackcastTracker,
    id: u64,
    root: BackcastPose,
    time: f64,
) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.snapshot_root_only(id, root.into(), time)?)) }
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
        let (tracker, spare) = unsafe { BackcastTracker::get_mut(tracker)? };
        // SAFETY: the header's contract.
        let frame = unsafe { frame((snapshots, snapshot_count), (locals, local_count), spare)? };
        Ok(tracker.snapshot_many(frame, time)?)
    })
}

/// Like backcast_tracker_snapshot_many, but a snapshot that is refused costs no other its tick, and the call is still OK.
/// Once the others are recorded, refused is called for each such one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_snapshot_each(
    tracker: *mut BackcastTracker,
    snapshots: *const BackcastSnapshot,
    snapshot_count: u32,
    locals: *const BackcastPose,
    local_count: u32,
    time: f64,
    refused: BackcastRefused,
    context: *mut c_void,
) -> BackcastStatus {
    run(|| {
        let (refused, mut refusals) = (required("refused", refused)?, Vec::new());
        // SAFETY: the header's contract.
        let (tracker, spare) = unsafe { BackcastTracker::get_mut(tracker)? };
        // SAFETY: the header's contract.
        let frame = unsafe { frame((snapshots, snapshot_count), (locals, local_count), spare)? };
        tracker.snapshot_each(frame, time, |id, error| refusals.push((id, error)))?;
        for (id, error) in refusals {
            // SAFETY: the header's contract. The tracker is no longer borrowed, so the callback may use it.
            unsafe { refused(id, keep_message(error.into()), context) };
        }
        Ok(())
    })
}

/// Records a body's newest poses again. When a door that has rested moves at tick k, call this with k - 1 first, or the
/// move is spread over the whole rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_tracker_hold(tracker: *mut BackcastTracker, id: u64, time: f64) -> BackcastStatus {
    // SAFETY: the header's contract.
    unsafe { change(tracker, |tracker| Ok(tracker.hold(id, time)?)) }
}
