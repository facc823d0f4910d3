//! A sample as it is given, and the one place where it is checked.

use crate::error::{Error, Result};
use crate::math::{MAX_LENGTH, Pose, Quat, Vec3};
use crate::simd::{Simd, prelude::*, u32x4};
use crate::temporal::body::TrackedBody;
use crate::temporal::clock::Clock;
use crate::temporal::history::{MAX_SAMPLES, SampleKind, lead};

/// One body's poses in a frame, for [`Tracker::snapshot_many`](crate::Tracker::snapshot_many).
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    pub(super) id: u64,
    pub(super) root: Pose,
    pub(super) kind: SampleKind,
    /// Empty unless it is jointed.
    pub(super) locals: &'a [Pose],
}

impl<'a> Snapshot<'a> {
    /// What [`Tracker::snapshot`](crate::Tracker::snapshot) records.
    #[inline]
    pub fn new(id: u64, root: Pose) -> Self {
        Self { id, root, kind: SampleKind::Plain, locals: &[] }
    }

    /// What [`Tracker::snapshot_parts`](crate::Tracker::snapshot_parts) records.
    #[inline]
    pub fn with_parts(id: u64, root: Pose, local_poses: &'a [Pose]) -> Self {
        Self { id, root, kind: SampleKind::Jointed, locals: local_poses }
    }

    /// What [`Tracker::snapshot_root_only`](crate::Tracker::snapshot_root_only) records.
    #[inline]
    pub fn root_only(id: u64, root: Pose) -> Self {
        Self { id, root, kind: SampleKind::RootOnly, locals: &[] }
    }

    /// Refuses a snapshot that cannot be recorded for this body at a finite `time`. One that follows on from the
    /// last is known to be in order.
    #[inline(always)]
    pub(super) fn validate<S: Simd>(
        &self,
        simd: S,
        body: &TrackedBody,
        clock: &Clock,
        time: f64,
        follows_on: bool,
    ) -> Result<()> {
        if !follows_on {
            body.life.check_movable(self.id)?;
            body.life.check_order(self.id, time)?;
        }
        self.validate_poses(simd, body)?;
        if body.history.len() < MAX_SAMPLES { Ok(()) } else { check_room(body, clock, time, 1) }
    }

    /// Refuses a bad pose, and local poses that are not one for each part.
    #[inline(always)]
    pub(super) fn validate_poses<S: Simd>(&self, simd: S, body: &TrackedBody) -> Result<()> {
        let root = lead(simd, &self.root);
        if !is_valid(root.abs().to_bits()) {
            // Passing the pose itself would have every root, good or bad, copied to the stack and read back slowly.
            let [x, y, z, rotation] = root.to_array();
            name_the_fault(&[Pose { position: Vec3::new(x, y, z), rotation: Quat([rotation; 4]) }])?;
        }
        if self.kind == SampleKind::Jointed {
            body.check_part_count(self.locals.len())?;
            validate_locals(simd, self.locals)?;
        }
        Ok(())
    }
}

/// [`Pose::validate`] for each.
#[inline(always)]
fn validate_locals<S: Simd>(simd: S, poses: &[Pose]) -> Result<()> {
    let mut largest = u32x4::splat(simd, 0);
    for pose in poses {
        largest = largest.max(lead(simd, pose).abs().to_bits());
    }
    if is_valid(largest) { Ok(()) } else { name_the_fault(poses) }
}

/// Whether a pose is valid, from the bits of the magnitudes of its first four numbers. A bad rotation is bad in every
/// component, and the bits of a magnitude order as it does, with those of a NaN above them all.
#[inline(always)]
fn is_valid<S: Simd>(magnitudes: u32x4<S>) -> bool {
    magnitudes.simd_le(MAX_LENGTH.to_bits()).all_true()
}

#[cold]
fn name_the_fault(poses: &[Pose]) -> Result<()> {
    poses.iter().try_for_each(Pose::validate)
}

/// Refuses `count` more samples, the last of them at `time`, if they would be too many within the window.
#[cold]
pub(super) fn check_room(body: &TrackedBody, clock: &Clock, time: f64, count: usize) -> Result<()> {
    let kept = body.history.len() - body.history.index_at(clock.after_sample(time).oldest()).unwrap_or(0);
    if kept + count <= MAX_SAMPLES || body.would_replace(time) { Ok(()) } else { Err(Error::TooManySamples(body.id)) }
}
