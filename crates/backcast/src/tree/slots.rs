//! Generational ids, and the user data that goes with them.

use super::{ProxyId, check_index};
use crate::error::{Error, Result};
use crate::memory::heap_bytes;

/// One slot for each index that has been used.
#[derive(Clone, Debug, Default)]
pub(super) struct Slots {
    /// Odd while the slot is in use.
    generations: Vec<u32>,
    /// The user's data, or for a free slot the value that `first_free` takes next.
    data: Vec<u64>,
    /// One more than the index of a free slot, or 0.
    first_free: u64,
}

impl Slots {
    /// Slots with these generations and data.
    pub fn restore(slots: impl Iterator<Item = (u32, u64)>) -> Result<Self> {
        let (generations, data): (Vec<u32>, _) = slots.unzip();
        check_index(generations.len().saturating_sub(1))?;
        let mut slots = Self { generations, data, first_free: 0 };
        slots.list_free();
        Ok(slots)
    }

    pub fn reserve(&mut self, more: usize) {
        self.generations.reserve(more);
        self.data.reserve(more);
    }

    pub fn shrink_to_fit(&mut self) {
        self.generations.shrink_to_fit();
        self.data.shrink_to_fit();
    }

    pub fn len(&self) -> usize {
        self.generations.len()
    }

    pub fn byte_count(&self) -> usize {
        heap_bytes(&self.generations) + heap_bytes(&self.data)
    }

    #[inline(always)]
    pub fn generation(&self, index: u32) -> u32 {
        self.generations[index as usize]
    }

    #[inline(always)]
    pub fn data(&self, index: u32) -> u64 {
        self.data[index as usize]
    }

    #[inline(always)]
    pub fn id_at(&self, index: u32) -> Option<ProxyId> {
        let generation = *self.generations.get(index as usize)?;
        is_in_use(generation).then_some(ProxyId { index, generation })
    }

    #[inline(always)]
    pub fn check(&self, id: ProxyId) -> Result<()> {
        if self.id_at(id.index) == Some(id) { Ok(()) } else { Err(Error::UnknownProxy) }
    }

    #[inline]
    pub fn take(&mut self, data: u64) -> Result<ProxyId> {
        let Some(index) = self.first_free.checked_sub(1).map(|index| index as usize) else {
            let index = check_index(self.len())?;
            self.generations.push(1);
            self.data.push(data);
            return Ok(ProxyId { index, generation: 1 });
        };
        self.first_free = std::mem::replace(&mut self.data[index], data);
        self.generations[index] += 1;
        Ok(ProxyId { index: index as u32, generation: self.generations[index] })
    }

    /// Frees a slot that is in use, and returns its data.
    pub fn release(&mut self, index: u32) -> u64 {
        self.generations[index as usize] = self.generation(index).wrapping_add(1);
        let next = std::mem::replace(&mut self.first_free, u64::from(index) + 1);
        std::mem::replace(&mut self.data[index as usize], next)
    }

    pub fn release_all(&mut self) {
        self.generations.iter_mut().for_each(|generation| *generation = generation.wrapping_add(*generation & 1));
        self.list_free();
    }

    /// Chains the free slots, lowest first.
    fn list_free(&mut self) {
        self.first_free = 0;
        for index in (0..self.len()).rev().filter(|&index| !is_in_use(self.generations[index])) {
            self.data[index] = std::mem::replace(&mut self.first_free, index as u64 + 1);
        }
    }
}

#[inline(always)]
pub(super) fn is_in_use(generation: u32) -> bool {
    generation % 2 == 1
}
