//! What a frame has put into histories so far. A commit passes it on to the broad phase, and a refusal undoes it.

use crate::math::Pose;
use crate::memory::{fit, heap_bytes};
use crate::temporal::body::{Life, Registry, State, TrackedBody};
use crate::temporal::broad_phase::Step;
use crate::temporal::history::{Arrival, Block, Retention, RootSample, SampleKind};

/// A sample that is not a [`Step`]: it starts a life, jumps, replaces another, follows a change of shape, gains or
/// loses local poses, blends from an earlier bucket, ends a run of root-only samples outside its envelope, or ends a
/// rest. The rest sample before that one has an entry of its own.
#[derive(Clone, Copy)]
pub(super) struct Irregular {
    pub slot: u32,
    /// The earliest time at which it changes where the body is.
    pub since: f64,
    pub is_teleport: bool,
    pub is_rest: bool,
    life_before: Life,
    replaces: bool,
}

/// It is empty between calls, and kept for its memory.
#[derive(Clone, Default)]
pub(super) struct UndoLog {
    pub steps: Vec<Step>,
    irregulars: Vec<Irregular>,
    /// The samples that were replaced, in order, each with the number of its blocks.
    replaced: Vec<(RootSample, usize)>,
    /// Their local poses.
    blocks: Vec<Block>,
}

impl UndoLog {
    pub fn byte_count(&self) -> usize {
        heap_bytes(&self.steps) + heap_bytes(&self.irregulars) + heap_bytes(&self.replaced) + heap_bytes(&self.blocks)
    }

    #[inline]
    pub fn irregulars(&self) -> &[Irregular] {
        &self.irregulars
    }

    /// Notes that a body is about to get an irregular sample, and removes the one that it replaces. Returns how the body
    /// arrives at the new sample.
    #[inline(never)]
    pub fn prepare_irregular(&mut self, slot: u32, body: &mut TrackedBody, time: f64, kind: SampleKind) -> Arrival {
        let replaced = body.history.newest().filter(|_| body.would_replace(time)).copied();
        if let Some(root) = replaced {
            let locals = if root.is_root_only() { &[] } else { body.history.newest_locals() };
            self.replaced.push((root, locals.len()));
            self.blocks.extend_from_slice(locals);
            body.history.pop();
        }
        let arrival = match body.life.state() {
            State::Present | State::Reshaped => replaced.map_or(Arrival::Blend, |root| root.arrival),
            _ => Arrival::Jump,
        };
        // A jump leaves the pose before it held, which the bounds allow for already.
        let mut since = time;
        if let Some(previous) = body.history.newest().filter(|_| arrival == Arrival::Blend) {
            let moves_locals = kind == SampleKind::Jointed || kind == SampleKind::Plain && body.history.is_jointed();
            let interval = time - previous.time;
            since = if moves_locals { body.history.anchor_time() } else { previous.time };
            body.history.set_interval(interval);
        }
        let (is_teleport, replaces) = (body.life.state() == State::Teleporting, replaced.is_some());
        self.irregulars.push(Irregular { slot, since, is_teleport, is_rest: false, life_before: body.life, replaces });
        arrival
    }

    /// Notes that a body is about to get a rest sample.
    pub fn prepare_rest(&mut self, slot: u32, body: &TrackedBody) {
        let since = body.history.anchor_time();
        self.irregulars.push(Irregular {
            slot,
            since,
            is_teleport: false,
            is_rest: true,
            life_before: body.life,
            replaces: false,
        });
    }

    /// Appends a root-only sample that is not a step, and notes it. It keeps the local poses of a sample that it
    /// replaces, and those of the last life if it starts one.
    #[inline(never)]
    pub fn push_irregular_root_only(
        &mut self,
        slot: u32,
        body: &mut TrackedBody,
        root: Pose,
        time: f64,
        retention: Retention,
    ) {
        let starts_life = !body.life.is_alive();
        let kind = match body.history.newest() {
            Some(newest) if body.would_replace(time) => newest.kind,
            _ => SampleKind::RootOnly,
        };
        let first_block = self.blocks.len();
        let arrival = self.prepare_irregular(slot, body, time, SampleKind::RootOnly);
        body.life.note_sample(time);
        let sample = RootSample::new(time, root, arrival, kind);
        if starts_life {
            body.history.push_with_newest_locals(sample, retention);
        } else {
            body.history.push_stored(sample, &self.blocks[first_block..], retention);
        }
    }

    /// Notes that a body's newest sample, which was appended as a step, has moved the parts throughout the run before it.
    #[inline(never)]
    pub fn note_end_of_run(&mut self, slot: u32, body: &TrackedBody) {
        let (history, mut life_before) = (&body.history, body.life);
        let previous = history.len() - 2;
        life_before.note_sample(history.root(previous).time);
        let since = history.root(history.anchor_of(previous).0).time;
        self.irregulars.push(Irregular {
            slot,
            since,
            is_teleport: false,
            is_rest: false,
            life_before,
            replaces: false,
        });
    }

    /// Takes every logged sample out of its history again.
    #[cold]
    pub fn undo(&mut self, bodies: &mut Registry, retention: Retention) {
        for Step { slot, .. } in self.steps.drain(..) {
            let TrackedBody { life, history, .. } = &mut bodies[slot];
            history.pop();
            life.note_sample(history.newest().expect("a step starts from a sample").time);
        }
        while let Some(Irregular { slot, is_rest, life_before, replaces, .. }) = self.irregulars.pop() {
            let TrackedBody { life, history, .. } = &mut bodies[slot];
            history.pop();
            *life = life_before;
            if let Some((root, blocks)) = self.replaced.pop_if(|_| replaces) {
                history.push_stored(root, self.blocks.drain(self.blocks.len() - blocks..).as_slice(), retention);
            } else if history.len() == 0 {
                history.shrink(retention.oldest, 0);
            } else if is_rest {
                // Two samples at once may have grown a ring that the next frame would have fitted.
                history.fit(retention);
            }
        }
        debug_assert!(self.replaced.is_empty() && self.blocks.is_empty());
        self.blocks = Vec::new();
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty() && self.irregulars.is_empty()
    }

    #[inline]
    pub fn clear(&mut self) {
        self.steps.clear();
        self.irregulars.clear();
        self.replaced.clear();
        self.blocks.clear();
    }

    /// Gives back the memory of frames that were far larger than this many bodies.
    pub fn fit(&mut self, bodies: usize) {
        /// Blocks for 32 parts a body.
        const BLOCKS_PER_BODY: usize = 4;
        fit(&mut self.steps, bodies);
        fit(&mut self.irregulars, bodies);
        fit(&mut self.replaced, bodies);
        fit(&mut self.blocks, BLOCKS_PER_BODY * bodies);
    }
}
