//! Finding the bodies that a rollback must look at, without looking at the others.

use crate::memory::{fit, heap_bytes};
use std::ops::Range;

const SLOTS_PER_GROUP: usize = 8;
const GROUPS_PER_REGION: usize = 64;

/// For each group of slots, and each region of groups, a time that none of its bodies has a call after. A teleport
/// mark counts as a call at infinity.
#[derive(Clone, Default)]
pub(super) struct LatestCalls {
    slots: usize,
    groups: Vec<f64>,
    regions: Vec<f64>,
}

impl LatestCalls {
    pub fn byte_count(&self) -> usize {
        heap_bytes(&self.groups) + heap_bytes(&self.regions)
    }

    /// Call this when the registry adds a slot.
    pub fn add_slot(&mut self) {
        self.resize(self.slots + 1);
    }

    /// Call this when the registry removes a body and moves the last one into its slot.
    pub fn remove_slot(&mut self, slot: u32) {
        self.note(slot, self.groups[(self.slots - 1) / SLOTS_PER_GROUP]);
        self.resize(self.slots - 1);
    }

    fn resize(&mut self, slots: usize) {
        self.slots = slots;
        let groups = slots.div_ceil(SLOTS_PER_GROUP);
        for (times, len) in [(&mut self.groups, groups), (&mut self.regions, groups.div_ceil(GROUPS_PER_REGION))] {
            times.resize(len, f64::NEG_INFINITY);
            fit(times, len);
        }
    }

    #[inline(always)]
    pub fn note(&mut self, slot: u32, time: f64) {
        let group = slot as usize / SLOTS_PER_GROUP;
        if self.groups[group] < time {
            let region = &mut self.regions[group / GROUPS_PER_REGION];
            (self.groups[group], *region) = (time, if *region < time { time } else { *region });
        }
    }

    /// [`Self::note`] for each of some slots.
    #[inline]
    pub fn note_all(&mut self, slots: Range<u32>, time: f64) {
        let mut slot = slots.start;
        while slot < slots.end {
            self.note(slot, time);
            slot = (slot + 1).next_multiple_of(SLOTS_PER_GROUP as u32);
        }
    }

    /// Gives `undo` each slot that may have a call after `time`, and from then on takes it that none has.
    #[inline(always)]
    pub fn roll_back(&mut self, time: f64, mut undo: impl FnMut(u32)) {
        let lower = |latest: &mut f64| std::mem::replace(latest, latest.min(time)) > time;
        for (region, groups) in self.groups.chunks_mut(GROUPS_PER_REGION).enumerate() {
            if !lower(&mut self.regions[region]) {
                continue;
            }
            for (group, latest) in (region * GROUPS_PER_REGION..).zip(groups) {
                if lower(latest) {
                    for slot in group * SLOTS_PER_GROUP..self.slots.min((group + 1) * SLOTS_PER_GROUP) {
                        undo(slot as u32);
                    }
                }
            }
        }
    }
}
