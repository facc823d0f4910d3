//! The long way to record: a sample that starts a life, jumps, replaces another, follows a change of shape or spans
//! buckets. It is also where a bad sample gets its error.
//!
//! Staging checks it and writes it where no query looks. Committing can no longer fail.

use super::block::Block;
use super::extent::Extent;
use super::history::{Arrival, Key, MAX_SAMPLES};
use super::track::{State, Trace};
use super::{Tracker, track_mut};
use crate::error::{Error, Result};
use crate::math::Pose;
use crate::simd::{Bounds, LANES, dispatch};

/// A sample that lies in its history's spare place.
#[derive(Clone, Copy)]
pub(super) struct Staged {
    /// A [`Bounds`], whose own alignment would make this twice as large.
    bounds: [f32; 8],
    pub slot: u32,
}

impl Tracker {
    pub(super) fn stage(&mut self, slot: u32, root: &Pose, locals: Option<&[Pose]>, time: f64) -> Result<Staged> {
        self.check_sample(slot, root, locals, time)?;
        let (horizon, pool, track) = (self.horizon(), &mut self.pool, track_mut(&mut self.tracks, slot));
        let width = locals.map_or(track.ring.width(), |locals| locals.len().div_ceil(LANES));
        if width != track.ring.width() {
            track.gained_locals = track.ring.len() > 0;
            pool.enlarge(&mut track.ring, width);
        } else if track.ring.is_full() && !pool.write(&mut track.ring).expire_one(horizon) {
            pool.enlarge(&mut track.ring, width);
        }
        track.is_in_frame = true;
        track.unsettle();

        let (key, blocks) = pool.write(&mut track.ring).spare();
        *key = Key { time, root: *root, arrival: Arrival::Blend };
        let extent = dispatch!(simd => {
            match locals {
                Some(locals) => drop(Block::write_all(simd, blocks, locals, &track.body.0.groups)),
                None => blocks.fill(Block::IDENTITY),
            }
            Extent::of(simd, &track.body.0, blocks)
        });
        Ok(dispatch!(simd => {
            track.note_motion(simd, root.rotation, extent.radius);
            Staged { bounds: extent.placed(simd, root).0, slot }
        }))
    }

    fn check_sample(&self, slot: u32, root: &Pose, locals: Option<&[Pose]>, time: f64) -> Result<()> {
        let Trace { track, history } = self.trace(self.track_in(slot));
        if track.is_in_frame {
            return Err(Error::DuplicateId(track.id));
        }
        track.check_movable()?;
        track.check_time(time)?;
        root.validate()?;
        if let Some(locals) = locals {
            track.check_part_count(locals.len())?;
            locals.iter().try_for_each(Pose::validate)?;
        }
        if history.len() >= MAX_SAMPLES {
            let replaces = track.is_alive() && history.newest().is_some_and(|key| key.time == time);
            let next_horizon = self.horizon().max(time - self.config.window);
            if !replaces && history.len() - history.index_at(next_horizon).unwrap_or(0) >= MAX_SAMPLES {
                return Err(Error::TooManySamples(track.id));
            }
        }
        Ok(())
    }

    pub(super) fn commit_staged(&mut self, staged: &Staged, time: f64) {
        let track = track_mut(&mut self.tracks, staged.slot);
        track.is_in_frame = false;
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
