//! A frame of samples, which is recorded whole or not at all.
//!
//! Steps are recorded at once, so that each body is visited only once, and taken back if the frame is refused. Other
//! samples are staged, and committed when the whole frame has passed.

use super::block::lead;
use super::stage::Staged;
use super::step::Span;
use super::{Tracker, track_mut};
use crate::error::Result;
use crate::math::{Pose, Quat, Vec3};
use crate::simd::{Simd, f32x4, prelude::*};
use crate::tree::bvh::heap_bytes;
use std::ops::Range;

/// Refitting a whole bucket costs about as much as growing the paths above one leaf in this many.
const LEAVES_PER_GROWN_PATH: usize = 8;

/// What a frame has done so far. It is empty between frames, and kept only for its memory.
#[derive(Clone, Default)]
pub(super) struct Journal {
    /// The slots that took steps, as runs of neighbours.
    runs: Vec<Range<u32>>,
    /// How many runs have their tracks' `is_in_frame` set. Only a second sample at the same time needs that.
    marked: usize,
    staged: Vec<Staged>,
}

impl Journal {
    pub fn byte_count(&self) -> usize {
        heap_bytes(&self.runs) + heap_bytes(&self.staged)
    }
}

/// Dropping it takes back what was not committed, so neither an error nor an iterator that panics leaves half a frame.
pub(super) struct Frame<'t> {
    tracker: &'t mut Tracker,
    span: Span,
    /// The run that is not in the journal yet. Bodies mostly come in the order of their slots, so its end is the guess
    /// for the next one, which saves the hash table.
    run: Range<u32>,
}

impl<'t> Frame<'t> {
    /// The time must be finite.
    #[inline]
    pub fn new(tracker: &'t mut Tracker, time: f64) -> Self {
        Self { span: tracker.open_span(time), tracker, run: 0..0 }
    }

    #[inline(always)]
    pub fn add<S: Simd>(&mut self, simd: S, id: u64, root: Pose, locals: Option<&[Pose]>) -> Result<()> {
        if !self.tracker.holds(self.run.end, id) {
            self.start_run(self.tracker.slot_of(id)?);
        }
        let slot = self.run.end;
        if self.tracker.step(simd, slot, &root, locals, self.span) {
            self.run.end = slot + 1;
            return Ok(());
        }
        // Passing the root itself would have every one, staged or not, copied through the stack and read back slowly.
        let ([x, y, z, _], rotation) = (lead(simd, &root).to_array(), f32x4::load_array(simd, root.rotation.0));
        self.stage(slot, &Pose { position: Vec3::new(x, y, z), rotation: Quat(rotation.to_array()) }, locals)
    }

    #[inline]
    fn start_run(&mut self, slot: u32) {
        let ended = std::mem::replace(&mut self.run, slot..slot);
        if !ended.is_empty() {
            self.tracker.journal.runs.push(ended);
        }
    }

    #[inline(never)]
    pub fn stage(&mut self, slot: u32, root: &Pose, locals: Option<&[Pose]>) -> Result<()> {
        self.start_run(slot + 1);
        if self.tracker.track_in(slot).clock == self.span.time {
            let journal = &mut self.tracker.journal;
            let unmarked = std::mem::replace(&mut journal.marked, journal.runs.len())..journal.runs.len();
            self.mark(unmarked, true);
        }
        let staged = self.tracker.stage(slot, root, locals, self.span.time)?;
        self.tracker.journal.staged.push(staged);
        Ok(())
    }

    fn mark(&mut self, runs: Range<usize>, is_in_frame: bool) {
        for slot in self.tracker.journal.runs[runs].iter().cloned().flatten() {
            track_mut(&mut self.tracker.tracks, slot).is_in_frame = is_in_frame;
        }
    }

    /// Puts the last run in the journal, and clears the marks.
    fn close(&mut self) {
        self.start_run(0);
        let marked = std::mem::take(&mut self.tracker.journal.marked);
        self.mark(0..marked, false);
    }

    pub fn commit(mut self) {
        self.close();
        let time = self.span.time;
        self.tracker.at_time(time, |tracker| {
            let mut journal = std::mem::take(&mut tracker.journal);
            for staged in journal.staged.drain(..) {
                tracker.commit_staged(&staged, time);
                tracker.grow_window_tree(staged.slot);
            }
            let stepped = || journal.runs.iter().cloned().flatten();
            let count: usize = journal.runs.iter().map(Range::len).sum();
            if count * LEAVES_PER_GROWN_PATH > tracker.buckets.newest_len() {
                tracker.buckets.publish_all();
            } else {
                stepped().for_each(|slot| tracker.buckets.publish(slot));
            }
            if tracker.window_tree.get().is_some() {
                stepped().for_each(|slot| tracker.grow_window_tree(slot));
            }
            journal.runs.clear();
            tracker.journal = journal;
        });
    }
}

impl Drop for Frame<'_> {
    fn drop(&mut self) {
        self.close();
        while let Some(run) = self.tracker.journal.runs.pop() {
            run.for_each(|slot| self.tracker.take_back_step(slot));
        }
        for staged in self.tracker.journal.staged.drain(..) {
            track_mut(&mut self.tracker.tracks, staged.slot).is_in_frame = false;
        }
        self.tracker.buckets.tidy();
    }
}
