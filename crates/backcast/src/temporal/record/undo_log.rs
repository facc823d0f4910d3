//! What a frame has put into histories so far. A commit passes it on to the broad phase, and a refusal undoes it.

use crate::memory::{fit, heap_bytes};
use crate::temporal::body::{Life, Registry, State, TrackedBody};
use crate::temporal::broad_phase::Step;
use crate::temporal::history::{Arrival, Block, Retention, RootSample};

/// A sample that is not a [`Step`]: it starts a life, jumps, replaces another, follows a change of shape, gains or
/// loses local poses, or blends from an earlier bucket.
#[derive(Clone, Copy)]
pub(super) struct Irregular {
    pub slot: u32,
    /// The earliest time at which it changes where the body is.
    pub since: f64,
    pub is_teleport: bool,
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
    pub fn prepare_irregular(&mut self, slot: u32, body: &mut TrackedBody, time: f64) -> Arrival {
        let replaced = body.history.newest().filter(|_| body.would_replace(time)).copied();
        if let Some(root) = replaced {
            self.replaced.push((root, body.history.newest_locals().len()));
            self.blocks.extend_from_slice(body.history.newest_locals());
            body.history.pop();
        }
        let arrival = match body.life.state() {
            State::Present | State::Reshaped => replaced.map_or(Arrival::Blend, |root| root.arrival),
            _ => Arrival::Jump,
        };
        let previous = body.history.newest().map(|previous| previous.time).filter(|_| arrival == Arrival::Blend);
        if let Some(previous) = previous {
            body.history.set_interval(time - previous);
        }
        // A jump leaves the pose before it held, which the bounds allow for already.
        let (since, is_teleport) = (previous.unwrap_or(time), body.life.state() == State::Teleporting);
        self.irregulars.push(Irregular {
            slot,
            since,
            is_teleport,
            life_before: body.life,
            replaces: replaced.is_some(),
        });
        arrival
    }

    /// Takes every logged sample out of its history again.
    #[cold]
    pub fn undo(&mut self, bodies: &mut Registry, retention: Retention) {
        for Step { slot, .. } in self.steps.drain(..) {
            let TrackedBody { life, history, .. } = &mut bodies[slot];
            history.pop();
            life.note_sample(history.newest().expect("a step starts from a sample").time);
        }
        while let Some(Irregular { slot, life_before, replaces, .. }) = self.irregulars.pop() {
            let TrackedBody { life, history, .. } = &mut bodies[slot];
            history.pop();
            *life = life_before;
            if let Some((root, blocks)) = self.replaced.pop_if(|_| replaces) {
                history.push_stored(root, self.blocks.drain(self.blocks.len() - blocks..).as_slice(), retention);
            } else if history.len() == 0 {
                history.shrink(retention.oldest, 0);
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
