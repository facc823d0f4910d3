//! Recording samples.
//!
//! A sample is first staged: checked, measured and written where no query looks. Only when a whole frame has passed
//! that is it committed, so an error changes nothing.

use super::block::{Block, lead};
use super::extent::Extent;
use super::history::{Arrival, Key, MAX_SAMPLES};
use super::pool::Pool;
use super::track::{State, Trace, Track};
use super::{Tracker, track_mut};
use crate::error::{Error, Result, check_finite};
use crate::math::{MAX_LENGTH, Pose, Quat, Vec3};
use crate::simd::{Bounds, LANES, Simd, dispatch, prelude::*};

/// Refitting a whole bucket costs about as much as growing the paths above one leaf in this many.
const LEAVES_PER_GROWN_PATH: usize = 8;

/// While one body is staged, the history of the body this many slots on starts to load.
const PREFETCH_SLOTS: usize = 4;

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
#[repr(C)]
pub(super) struct Staged {
    /// A [`Bounds`], whose own alignment would make this half as large again.
    bounds: [f32; 8],
    /// What the blend to it needs.
    padding: f32,
    slot: u32,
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
        check_finite("time", time)?;
        self.abandon_frame();
        dispatch!(simd => self.stage_frame(simd, frame.into_iter(), time))?;
        self.at_time(time, |tracker| tracker.commit_frame(time));
        Ok(())
    }

    fn snapshot_one(&mut self, id: u64, root: &Pose, locals: Option<&[Pose]>, time: f64) -> Result<()> {
        check_finite("time", time)?;
        self.abandon_frame();
        let slot = self.slot_near(self.next_slot, id)?;
        self.next_slot = slot + 1;
        dispatch!(simd => {
            self.stage(simd, slot, (*root, locals), time, self.horizon())?;
            self.at_time(time, #[inline(always)] |tracker| {
                if let Some(staged) = tracker.staged.pop() {
                    tracker.commit(simd, &Staged { slot, ..staged }, time, tracker.buckets.newest_start());
                }
                tracker.buckets.publish(slot);
                tracker.grow_window_tree(slot);
            });
            Ok(())
        })
    }

    /// Bodies mostly come in the order of their slots, so a guess saves the hash table.
    #[inline(always)]
    fn slot_near(&self, guess: u32, id: u64) -> Result<u32> {
        match self.tracks.get(guess as usize) {
            Some(Some(track)) if track.id == id => Ok(guess),
            _ => self.slot_of(id),
        }
    }

    /// Cleans up after a frame that was refused, or whose iterator panicked.
    #[inline(always)]
    fn abandon_frame(&mut self) {
        while let Some(Staged { slot, .. }) = self.staged.pop() {
            if let Some(track) = &mut self.tracks[slot as usize] {
                track.is_staged = false;
                track.unsettle();
            }
        }
    }

    #[inline(always)]
    fn stage_frame<'a, S: Simd>(
        &mut self,
        simd: S,
        frame: impl Iterator<Item = Snapshot<'a>>,
        time: f64,
    ) -> Result<()> {
        let (mut next_slot, horizon) = (0, self.horizon());
        for snapshot in frame {
            let slot = self.slot_near(next_slot, snapshot.id)?;
            next_slot = slot + 1;
            self.stage(simd, slot, (snapshot.root, snapshot.locals), time, horizon)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn stage<S: Simd>(
        &mut self,
        simd: S,
        slot: u32,
        (root, locals): (Pose, Option<&[Pose]>),
        time: f64,
        horizon: f64,
    ) -> Result<()> {
        if let (Some(_), Some(Some(later))) = (locals, self.tracks.get(slot as usize + PREFETCH_SLOTS)) {
            later.ring.prefetch_spare_locals();
        }
        let track = track_mut(&mut self.tracks, slot);
        let width = locals.map_or(track.ring.width(), |locals| locals.len().div_ceil(LANES));
        let is_routine = (track.state == State::Steady)
            & !track.is_staged
            & (time >= track.clock)
            & (track.ring.len() < MAX_SAMPLES)
            & (width == track.ring.width())
            & locals.is_none_or(|locals| locals.len() == track.body.0.parts.len())
            & lead(simd, &root).abs().simd_le(MAX_LENGTH).all_true();
        let mut history = self.pool.write(&mut track.ring);
        if !(is_routine && (!history.ring.is_full() || history.expire_one(horizon))) {
            // Passing the snapshot itself would have every one, routine or not, copied through the stack.
            let [x, y, z, rotation] = lead(simd, &root).to_array();
            let checked = Pose { position: Vec3::new(x, y, z), rotation: Quat([rotation; 4]) }.validate();
            prepare(
                &mut self.pool,
                track,
                checked,
                locals.map(<[Pose]>::len),
                time,
                [horizon, time - self.config.window],
            )?;
            history = self.pool.write(&mut track.ring);
        }

        let (key, blocks) = history.spare();
        *key = Key { time, root, arrival: Arrival::Blend };
        match locals {
            Some(locals) if !Block::write_all(simd, blocks, locals) => locals.iter().try_for_each(Pose::validate)?,
            Some(_) => {}
            None => blocks.fill(Block::IDENTITY),
        }
        let extent = Extent::of(simd, &track.body.0, blocks);
        track.is_staged = true;
        // With room made first, the push cannot call the allocator while vectors are live.
        self.staged.reserve(1);
        let padding = track.note_motion(simd, root.rotation, extent.radius);
        self.staged.push(Staged { bounds: extent.placed(simd, &root).0, padding, slot });
        Ok(())
    }

    fn commit_frame(&mut self, time: f64) {
        let (mut frame, bucket_start) = (std::mem::take(&mut self.staged), self.buckets.newest_start());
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
        frame.clear();
        self.staged = frame;
    }

    #[inline(always)]
    fn commit<S: Simd>(&mut self, simd: S, staged: &Staged, time: f64, bucket_start: f64) {
        let track = track_mut(&mut self.tracks, staged.slot);
        track.is_staged = false;
        if track.state == State::Steady && bucket_start <= track.clock && track.clock < time {
            track.ring.commit();
            track.ring.note_interval(time - std::mem::replace(&mut track.clock, time));
            self.buckets.step(simd, staged.slot, &Bounds(staged.bounds), staged.padding);
        } else {
            self.commit_unsteady(staged, time);
        }
    }

    /// Commits a sample that starts a life, jumps, replaces another, follows a change of shape or spans buckets.
    #[inline(never)]
    fn commit_unsteady(&mut self, staged: &Staged, time: f64) {
        let track = track_mut(&mut self.tracks, staged.slot);
        let previous = self.pool.read(&track.ring).newest().filter(|_| track.is_alive()).copied();
        let replaced = previous.filter(|key| key.time == time);
        let key = self.pool.write(&mut track.ring).spare().0;
        key.arrival = match track.state {
            State::Steady | State::Unsettled => replaced.map_or(Arrival::Blend, |key| key.arrival),
            _ => Arrival::Jump,
        };
        let len = track.ring.len();
        if replaced.is_some() {
            self.pool.write(&mut track.ring).copy_sample(len, len - 1);
        } else {
            track.ring.commit();
            if let Some(previous) = previous {
                track.ring.note_interval(time - previous.time);
            }
        }
        if track.state == State::Jumping {
            self.buckets.displace(staged.slot);
        }
        (track.state, track.clock) = (State::Steady, time);
        let (swept, since) = Trace { track, history: self.pool.read(&track.ring) }.last_step();
        self.buckets.cover(staged.slot, track.categories(), since, &swept, &Bounds(staged.bounds));
    }
}

/// Checks all but a sample's local poses, and gives it a spare place. The window starts at `horizon` now, and at
/// `next_horizon` or later once the sample is in.
#[cold]
fn prepare(
    pool: &mut Pool,
    track: &mut Track,
    root: Result<()>,
    parts: Option<usize>,
    time: f64,
    [horizon, next_horizon]: [f64; 2],
) -> Result<()> {
    if track.is_staged {
        return Err(Error::DuplicateId(track.id));
    }
    track.check_movable()?;
    track.check_time(time)?;
    root?;
    let mut width = track.ring.width();
    if let Some(parts) = parts {
        track.check_part_count(parts)?;
        width = parts.div_ceil(LANES);
    }
    if track.ring.len() >= MAX_SAMPLES {
        let history = pool.read(&track.ring);
        let replaces = track.is_alive() && history.newest().is_some_and(|key| key.time == time);
        if !replaces && history.len() - history.index_at(horizon.max(next_horizon)).unwrap_or(0) >= MAX_SAMPLES {
            return Err(Error::TooManySamples(track.id));
        }
    }
    if width != track.ring.width() {
        track.gained_locals = track.ring.len() > 0;
        track.unsettle();
        pool.enlarge(&mut track.ring, width);
    } else if track.ring.is_full() && !pool.write(&mut track.ring).expire_one(horizon) {
        pool.enlarge(&mut track.ring, width);
    }
    Ok(())
}
