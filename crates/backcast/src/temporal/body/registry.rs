//! The bodies that can move, by id and by slot.

use super::tracked::TrackedBody;
use crate::error::Result;
use crate::memory::{ByteCounter, heap_bytes, map_bytes, remove_entry, swap_remove};
use crate::tree::check_index;
use rustc_hash::FxHashMap;
use std::ops::{Index, IndexMut};

/// A body's *slot* is its index here. Slots have no gaps, so a crowd that has left leaves nothing behind.
#[derive(Clone, Default)]
pub(crate) struct Registry {
    bodies: Vec<TrackedBody>,
    slots: FxHashMap<u64, u32>,
}

impl Registry {
    /// Whether their samples are likely to be too many for a core's own cache.
    #[inline(always)]
    pub fn should_prefetch(&self) -> bool {
        /// With 16 parts and 16 samples each, these take 500 KB.
        const MAX_CACHED: usize = 64;
        self.all().len() > MAX_CACHED
    }

    #[inline]
    pub fn all(&self) -> &[TrackedBody] {
        &self.bodies
    }

    /// The bodies by slot, and the slots by id.
    #[inline]
    pub fn split_mut(&mut self) -> (&mut [TrackedBody], &FxHashMap<u64, u32>) {
        (&mut self.bodies, &self.slots)
    }

    #[inline]
    pub fn slot_of(&self, id: u64) -> Option<u32> {
        self.slots.get(&id).copied()
    }

    /// Like [`Self::slot_of`]. A right guess saves the hash lookup.
    #[inline]
    pub fn slot_near(&self, id: u64, guess: u32) -> Option<u32> {
        if self.bodies.get(guess as usize).is_some_and(|body| body.id == id) { Some(guess) } else { self.slot_of(id) }
    }

    /// Gives the body the next slot.
    pub fn add(&mut self, body: TrackedBody) -> Result<()> {
        let old = self.slots.insert(body.id, check_index(self.bodies.len())?);
        debug_assert!(old.is_none(), "an id is tracked once");
        self.bodies.push(body);
        Ok(())
    }

    /// Removes a body. The last body takes its slot.
    pub fn remove(&mut self, slot: u32) {
        let removed = swap_remove(&mut self.bodies, slot);
        remove_entry(&mut self.slots, &removed.id);
        if let Some(moved) = self.bodies.get(slot as usize) {
            self.slots.insert(moved.id, slot);
        }
    }

    pub fn count_bytes(&self, counter: &mut ByteCounter) {
        counter.bytes += heap_bytes(&self.bodies) + map_bytes(&self.slots);
        self.bodies.iter().for_each(|body| body.count_bytes(counter));
    }
}

impl Index<u32> for Registry {
    type Output = TrackedBody;

    #[inline]
    fn index(&self, slot: u32) -> &TrackedBody {
        &self.bodies[slot as usize]
    }
}

impl IndexMut<u32> for Registry {
    #[inline]
    fn index_mut(&mut self, slot: u32) -> &mut TrackedBody {
        &mut self.bodies[slot as usize]
    }
}
