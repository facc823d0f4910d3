//! The calls that record samples.
//!
//! Nearly every sample is a [step](super::step). Any other is [staged](super::stage), and a [frame](super::frame) holds
//! both kinds together.

use super::Tracker;
use super::frame::Frame;
use crate::error::{Result, check_finite};
use crate::math::Pose;
use crate::simd::dispatch;

/// One body's poses in a frame, for [`Tracker::snapshot_many`].
#[derive(Clone, Copy, Debug)]
pub struct Snapshot<'a> {
    id: u64,
    root: Pose,
    locals: Option<&'a [Pose]>,
}

impl<'a> Snapshot<'a> {
    /// What [`Tracker::snapshot`] records.
    #[inline]
    pub fn new(id: u64, root: Pose) -> Self {
        Self { id, root, locals: None }
    }

    /// What [`Tracker::snapshot_parts`] records.
    #[inline]
    pub fn with_parts(id: u64, root: Pose, local_poses: &'a [Pose]) -> Self {
        Self { id, root, locals: Some(local_poses) }
    }
}

impl Tracker {
    /// Records where a body is. Its parts' local poses are the identity.
    ///
    /// Each body's times must not go backwards, but bodies need not be sampled together. A sample at the same time as
    /// the last replaces it.
    #[inline]
    pub fn snapshot(&mut self, id: u64, pose: Pose, time: f64) -> Result<()> {
        self.snapshot_one(id, &pose, None, time)
    }

    /// Records a body's root, and for each part a pose within the root's frame. For bones in world space, pass
    /// [`Pose::IDENTITY`] as the root.
    #[inline]
    pub fn snapshot_parts(&mut self, id: u64, root: Pose, local_poses: &[Pose], time: f64) -> Result<()> {
        self.snapshot_one(id, &root, Some(local_poses), time)
    }

    /// Records a frame of bodies, each at most once. This is the fastest way to record, above all in the order in which
    /// the bodies were tracked. If one snapshot is refused, none is recorded. An empty frame still moves the clock.
    pub fn snapshot_many<'a>(&mut self, frame: impl IntoIterator<Item = Snapshot<'a>>, time: f64) -> Result<()> {
        let snapshots = frame.into_iter();
        let mut frame = Frame::new(self, check_finite("time", time)?);
        dispatch!(simd => {
            for Snapshot { id, root, locals } in snapshots {
                frame.add(simd, id, root, locals)?;
            }
            Ok(())
        })
        .map(|()| frame.commit())
    }

    fn snapshot_one(&mut self, id: u64, root: &Pose, locals: Option<&[Pose]>, time: f64) -> Result<()> {
        check_finite("time", time)?;
        // Bodies mostly come in the order of their slots, so a guess saves the hash table.
        let slot = if self.holds(self.next_slot, id) { self.next_slot } else { self.slot_of(id)? };
        self.next_slot = slot + 1;
        let span = self.open_span(time);
        if dispatch!(simd => self.step(simd, slot, root, locals, span)) {
            self.at_time(time, |tracker| {
                tracker.buckets.publish(slot);
                tracker.grow_window_tree(slot);
            });
        } else {
            let mut frame = Frame::new(self, time);
            frame.stage(slot, root, locals)?;
            frame.commit();
        }
        Ok(())
    }
}
