//! Recording samples.
//!
//! A sample is first staged: checked, measured and written where no query looks. Only when a whole frame has passed
//! that is it committed, so an error changes nothing.

use super::extent::Extent;
use super::history::{Arrival, Block, Key, MAX_SAMPLES, lead};
use super::track::{State, Track};
use super::{Tracker, track_mut};
use crate::error::{Error, Result, check_finite};
use crate::math::{MAX_LENGTH, Pose, Quat};
use crate::simd::{Bounds, LANES, Simd, dispatch, prelude::*};

/// Refitting a whole bucket costs about as much as growing the paths above one leaf in this many.
const LEAVES_PER_GROWN_PATH: usize = 8;

/// While one body is staged, the history of the body this many slots on starts to load.
const PREFETCH_SLOTS: usize = 8;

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

/// A sample that lies in its history's spare place.
#[derive(Clone, Copy)]
pub(super) struct Staged {
    bounds: Bounds,
    rotation: Quat,
    radius: f32,
    slot: u32,
}

impl Tracker {
    /// Records where a body is. Its parts' local poses are the identity.
    ///
    /// Each body's times must not go backwards, but bodies need not be sampled together. A sample at the same time as
    /// the last replaces it.
    pub fn snapshot(&mut self, id: u64, pose: Pose, time: f64) -> Result<()> {
        self.snapshot_one(Snapshot::new(id, pose), time)
    }

    /// Records a body's root, and for each part a pose within the root's frame. For bones in world space, pass
    /// [`Pose::IDENTITY`] as the root.
    pub fn snapshot_parts(&mut self, id: u64, root: Pose, local_poses: &[Pose], time: f64) -> Result<()> {
        self.snapshot_one(Snapshot::with_parts(id, root, local_poses), time)
    }

    /// Records a frame of bodies, each at most once. This is the fastest way to record, above all in the order in which
    /// the bodies were tracked. If one snapshot is refused, none is recorded. An empty frame still moves the clock.
    pub fn snapshot_many<'a>(&mut self, frame: impl IntoIterator<Item = Snapshot<'a>>, time: f64) -> Result<()> {
        check_finite("time", time)?;
        self.frame += 1;
        self.staged.clear();
        dispatch!(simd => self.stage_frame(simd, frame.into_iter(), time))?;
        self.at_time(time, |tracker| tracker.commit_frame(time));
        Ok(())
    }

    fn snapshot_one(&mut self, snapshot: Snapshot<'_>, time: f64) -> Result<()> {
        check_finite("time", time)?;
        let slot = self.slot_of(snapshot.id)?;
        dispatch!(simd => {
            let staged = self.stage(simd, slot, &snapshot, time)?;
            self.at_time(time, #[inline(always)] |tracker| {
                tracker.commit(simd, &staged, time, tracker.buckets.newest_start());
                tracker.buckets.publish(slot);
                tracker.grow_window_tree(slot);
            });
            Ok(())
        })
    }

    #[inline(always)]
    fn stage_frame<'a, S: Simd>(
        &mut self,
        simd: S,
        frame: impl Iterator<Item = Snapshot<'a>>,
        time: f64,
    ) -> Result<()> {
        let mut next_slot = 0;
        for snapshot in frame {
            let slot = match self.tracks.get(next_slot as usize) {
                Some(Some(track)) if track.id == snapshot.id => next_slot,
                _ => self.slot_of(snapshot.id)?,
            };
            next_slot = slot + 1;
            if std::mem::replace(&mut track_mut(&mut self.tracks, slot).frame, self.frame) == self.frame {
                return Err(Error::DuplicateId(snapshot.id));
            }
            let staged = self.stage(simd, slot, &snapshot, time)?;
            self.staged.push(staged);
        }
        Ok(())
    }

    #[inline(always)]
    fn stage<S: Simd>(&mut self, simd: S, slot: u32, snapshot: &Snapshot<'_>, time: f64) -> Result<Staged> {
        if let Some(Some(later)) = self.tracks.get(slot as usize + PREFETCH_SLOTS) {
            later.history.prefetch_spare();
        }
        let (horizon, window) = (self.horizon(), self.config.window);
        let track = track_mut(&mut self.tracks, slot);
        track.check_movable()?;
        track.check_time(time)?;
        if !lead(simd, &snapshot.root).abs().simd_le(MAX_LENGTH).all_true() {
            snapshot.root.validate()?;
        }
        let mut width = track.history.width();
        if let Some(locals) = snapshot.locals {
            track.check_part_count(locals.len())?;
            width = locals.len().div_ceil(LANES);
        }
        if track.history.len() >= MAX_SAMPLES {
            check_room(track, time, horizon.max(time - window))?;
        }
        if track.history.len() == track.history.capacity() {
            track.history.expire(horizon);
        }
        if track.history.len() == track.history.capacity() || width != track.history.width() {
            if width != track.history.width() {
                track.note_reshaped();
            }
            self.pool.enlarge(&mut track.history, width);
        }

        let (key, blocks) = track.history.spare();
        *key = Key { time, root: snapshot.root, arrival: Arrival::Blend };
        match snapshot.locals {
            Some(locals) if !Block::write_all(simd, blocks, locals) => locals.iter().try_for_each(Pose::validate)?,
            Some(_) => {}
            None => blocks.fill(Block::IDENTITY),
        }
        let extent = Extent::of(simd, &track.body.0, blocks);
        Ok(Staged {
            bounds: extent.placed(&snapshot.root),
            rotation: snapshot.root.rotation,
            radius: extent.radius,
            slot,
        })
    }

    fn commit_frame(&mut self, time: f64) {
        let (frame, bucket_start) = (std::mem::take(&mut self.staged), self.buckets.newest_start());
        dispatch!(simd => for staged in &frame {
            self.commit(simd, staged, time, bucket_start);
        });
        if frame.len() * LEAVES_PER_GROWN_PATH > self.buckets.at(self.now).len() {
            self.buckets.publish_all();
        } else {
            frame.iter().for_each(|staged| self.buckets.publish(staged.slot));
        }
        if self.window_tree.get().is_some() {
            frame.iter().for_each(|staged| self.grow_window_tree(staged.slot));
        }
        self.staged = frame;
    }

    #[inline(always)]
    fn commit<S: Simd>(&mut self, simd: S, staged: &Staged, time: f64, bucket_start: f64) {
        let track = track_mut(&mut self.tracks, staged.slot);
        let padding = track.motion.step(staged.rotation, staged.radius);
        if track.state == State::Steady && bucket_start <= track.clock && track.clock < time {
            track.clock = time;
            track.history.commit(time);
            self.buckets.step(simd, staged.slot, &staged.bounds, padding);
        } else {
            self.commit_unsteady(staged, time);
        }
    }

    /// Commits a sample that starts a life, jumps, replaces another, follows a change of shape or spans buckets.
    #[inline(never)]
    fn commit_unsteady(&mut self, staged: &Staged, time: f64) {
        let track = track_mut(&mut self.tracks, staged.slot);
        let replaced = track.history.newest().filter(|key| track.is_alive() && key.time == time).map(|key| key.arrival);
        track.history.spare().0.arrival = match track.state {
            State::Steady | State::Reshaped => replaced.unwrap_or(Arrival::Blend),
            _ => Arrival::Jump,
        };
        if replaced.is_some() {
            track.history.commit_over_newest();
        } else {
            track.history.commit(time);
        }
        if track.state == State::Jumping {
            self.buckets.displace(staged.slot);
        }
        (track.state, track.clock) = (State::Steady, time);
        let (swept, since) = track.last_step();
        self.buckets.cover(staged.slot, track.categories, since, &swept, &staged.bounds);
    }
}

/// Refuses a sample that would be one too many once the window starts at `horizon`.
#[cold]
fn check_room(track: &Track, time: f64, horizon: f64) -> Result<()> {
    let replaces = track.is_alive() && track.history.newest().is_some_and(|key| key.time == time);
    let needed = track.history.len() - track.history.index_at(horizon).unwrap_or(0);
    if replaces || needed < MAX_SAMPLES { Ok(()) } else { Err(Error::TooManySamples(track.id)) }
}
