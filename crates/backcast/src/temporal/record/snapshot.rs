//! A sample as it is given, and the one place where it is checked.

use crate::error::{Error, Result};
use crate::math::{MAX_LENGTH, Pose};
use crate::simd::{Simd, prelude::*};
use crate::temporal::body::TrackedBody;
use crate::temporal::clock::Clock;
use crate::temporal::history::{MAX_SAMPLES, lead};

/// One body's poses in a frame, for [`Tracker::snapshot_many`](crate::Tracker::snapshot_many).
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    pub(super) id: u64,
    pub(super) root: Pose,
    pub(super) locals: Option<&'a [Pose]>,
}

impl<'a> Snapshot<'a> {
    /// What [`Tracker::snapshot`](crate::Tracker::snapshot) records.
    #[inline]
    pub fn new(id: u64, root: Pose) -> Self {
        Self { id, root, locals: None }
    }

    /// What [`Tracker::snapshot_parts`](crate::Tracker::snapshot_parts) records.
    #[inline]
    pub fn with_parts(id: u64, root: Pose, local_poses: &'a [Pose]) -> Self {
        Self { id, root, locals: Some(local_poses) }
    }

    /// Refuses a snapshot that cannot be recorded for this body at a finite `time`.
    #[inline(always)]
    pub(super) fn validate<S: Simd>(&self, simd: S, body: &TrackedBody, clock: &Clock, time: f64) -> Result<()> {
        body.life.check_movable(self.id)?;
        body.life.check_order(self.id, time)?;
        validate_poses(simd, std::slice::from_ref(&self.root))?;
        if let Some(locals) = self.locals {
            body.check_part_count(locals.len())?;
            validate_poses(simd, locals)?;
        }
        if body.history.len() < MAX_SAMPLES { Ok(()) } else { check_room(body, clock, time) }
    }
}

/// [`Pose::validate`] for each. A bad rotation is bad in every component, so a pose's first four numbers tell.
#[inline(always)]
fn validate_poses<S: Simd>(simd: S, poses: &[Pose]) -> Result<()> {
    // The bits of a magnitude order as it does, and those of a NaN are above them all.
    let mut largest = lead(simd, &Pose::IDENTITY).to_bits();
    for pose in poses {
        largest = largest.max(lead(simd, pose).abs().to_bits());
    }
    if largest.simd_le(MAX_LENGTH.to_bits()).all_true() { Ok(()) } else { name_the_fault(poses) }
}

#[cold]
fn name_the_fault(poses: &[Pose]) -> Result<()> {
    poses.iter().try_for_each(Pose::validate)
}

/// Refuses a sample that would be one too many within the window.
#[cold]
fn check_room(body: &TrackedBody, clock: &Clock, time: f64) -> Result<()> {
    let kept = body.history.len() - body.history.index_at(clock.after(time).oldest()).unwrap_or(0);
    if kept < MAX_SAMPLES || body.would_replace(time) { Ok(()) } else { Err(Error::TooManySamples(body.id)) }
}
