//! Where the static body with each id is kept, in shards that clones share.

use super::chunk::MOST_BODIES;
use crate::memory::{Census, heap_bytes, map_bytes, remove_entry};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// The first change after a clone copies one shard of two to the power of this.
const SHARD_BITS: u32 = 6;

/// 2⁶⁴ divided by the golden ratio. Multiplying by it spreads any run of ids evenly over the highest bits.
const SPREAD: u64 = 0x9e37_79b9_7f4a_7c15;

/// A chunk's number, and a body's index in that chunk.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Address {
    pub chunk: u32,
    pub index: u32,
}

/// An id is kept as two halves and an address as one number, so that an entry takes 12 bytes and not 16.
type Shard = FxHashMap<[u32; 2], u32>;

#[derive(Clone, Default)]
pub(super) struct Directory {
    /// Empty until there is a static body.
    shards: Vec<Option<Arc<Shard>>>,
    len: usize,
}

impl Directory {
    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn get(&self, id: u64) -> Option<Address> {
        let packed = self.shards.get(shard_of(id))?.as_ref()?.get(&halves(id))?;
        Some(Address { chunk: packed / MOST_BODIES as u32, index: packed % MOST_BODIES as u32 })
    }

    pub fn set(&mut self, id: u64, address: Address) {
        self.len += usize::from(
            self.shard_mut(id).insert(halves(id), address.chunk * MOST_BODIES as u32 + address.index).is_none(),
        );
    }

    pub fn remove(&mut self, id: u64) {
        let shard = self.shard_mut(id);
        let (was_there, is_empty) = (remove_entry(shard, &halves(id)).is_some(), shard.is_empty());
        self.len -= usize::from(was_there);
        if is_empty {
            self.shards[shard_of(id)] = None;
        }
    }

    pub fn count_bytes(&self, census: &mut Census) {
        census.bytes += heap_bytes(&self.shards);
        for shard in self.shards.iter().flatten() {
            census.bytes += census.claim(shard).map_or(0, map_bytes);
        }
    }

    fn shard_mut(&mut self, id: u64) -> &mut Shard {
        self.shards.resize(1 << SHARD_BITS, None);
        Arc::make_mut(self.shards[shard_of(id)].get_or_insert_default())
    }
}

fn halves(id: u64) -> [u32; 2] {
    [id as u32, (id >> u32::BITS) as u32]
}

fn shard_of(id: u64) -> usize {
    (id.wrapping_mul(SPREAD) >> (u64::BITS - SHARD_BITS)) as usize
}
