//! The short way to record: a sample that just blends on from the last, within the newest bucket.

use super::block::{Block, lead};
use super::extent::Extent;
use super::history::{Arrival, Key};
use super::track::{State, Trace};
use super::{Tracker, track_mut};
use crate::math::{MAX_LENGTH, Pose};
use crate::simd::{Simd, prelude::*};

/// While one body takes its step, the history of the body this many slots on starts to load.
const PREFETCH_SLOTS: usize = 8;

/// The times that are the same for every step of a frame.
#[derive(Clone, Copy)]
pub(super) struct Span {
    /// A step starts no earlier than this.
    bucket_start: f64,
    pub time: f64,
    horizon: f64,
}

impl Tracker {
    /// Makes ready for steps to a finite time.
    #[inline(always)]
    pub(super) fn open_span(&mut self, time: f64) -> Span {
        self.open_bucket_for(time);
        Span { bucket_start: self.buckets.newest_start(), time, horizon: self.horizon() }
    }

    /// Records a valid sample if it is a step, and says whether it was. Queries see it once it is published.
    #[inline(always)]
    pub(super) fn step<S: Simd>(
        &mut self,
        simd: S,
        slot: u32,
        root: &Pose,
        locals: Option<&[Pose]>,
        span: Span,
    ) -> bool {
        if let (Some(_), Some(Some(later))) = (locals, self.tracks.get(slot as usize + PREFETCH_SLOTS)) {
            later.ring.prefetch_spare_locals();
        }
        let track = track_mut(&mut self.tracks, slot);
        let is_step = (track.state == State::Steady)
            & (span.bucket_start <= track.clock)
            & (track.clock < span.time)
            & locals.is_none_or(|locals| (track.ring.width() > 0) & (locals.len() == track.body.0.parts.len()))
            & lead(simd, root).abs().simd_le(MAX_LENGTH).all_true();
        if !is_step {
            return false;
        }
        let Some((key, blocks)) = self.pool.write(&mut track.ring).spare_after_expiry(span.horizon) else {
            return false;
        };
        *key = Key { time: span.time, root: *root, arrival: Arrival::Blend };
        let extent = match locals {
            None => {
                blocks.fill(Block::IDENTITY);
                Extent::of(simd, &track.body.0, blocks)
            }
            Some(locals) => match Block::write_all(simd, blocks, locals, &track.body.0.groups) {
                Some(boxes) => Extent::around(simd, &boxes),
                None => return false,
            },
        };
        track.ring.commit();
        track.ring.note_interval(span.time - std::mem::replace(&mut track.clock, span.time));
        let padding = track.note_motion(simd, root.rotation, extent.radius);
        self.buckets.step(simd, slot, &extent.placed(simd, root), padding);
        true
    }

    /// Undoes a step that was not published.
    pub(super) fn take_back_step(&mut self, slot: u32) {
        let track = track_mut(&mut self.tracks, slot);
        track.ring.take_back();
        track.unsettle();
        let newest = track.ring.len() - 1;
        track.clock = self.pool.read(&track.ring).key(newest).time;
        let (resting, _) = Trace { track, history: self.pool.read(&track.ring) }.measure(newest, &track.body.0);
        self.buckets.take_back_step(slot, &resting);
    }
}
