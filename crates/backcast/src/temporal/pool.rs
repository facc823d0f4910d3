//! The memory of all histories: sizing it, and reusing that of bodies that are gone.

use super::block::Block;
use super::columns::Columns;
use super::history::{History, HistoryMut, MAX_SAMPLES, Ring};
use crate::tree::bvh::heap_bytes;
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub(super) struct Pool {
    first_capacity: usize,
    /// Counts the moves of the clock. New rings start at its place, so bodies that are sampled on each share a row.
    pub beat: usize,
    columns: Columns,
    /// Unused room for local poses, by its length.
    blocks: FxHashMap<usize, Vec<Box<[Block]>>>,
}

impl Pool {
    pub fn new(first_capacity: usize) -> Self {
        Self { first_capacity, beat: 0, columns: Columns::new(), blocks: FxHashMap::default() }
    }

    /// All keys, and the local poses that no ring holds.
    pub fn byte_count(&self) -> usize {
        let unused =
            self.blocks.iter().map(|(len, spares)| heap_bytes(spares) + spares.len() * len * size_of::<Block>());
        self.columns.byte_count() + unused.sum::<usize>()
    }

    #[inline(always)]
    pub fn read<'a>(&'a self, ring: &'a Ring) -> History<'a> {
        History { keys: self.columns.page(ring.column), ring }
    }

    #[inline(always)]
    pub fn write<'a>(&'a mut self, ring: &'a mut Ring) -> HistoryMut<'a> {
        HistoryMut { keys: self.columns.page_mut(ring.column), ring }
    }

    /// Gives a ring a spare place, and `width` blocks for each sample. If the width changes, which it does only from 0,
    /// every local pose so far is the identity.
    #[cold]
    pub fn enlarge(&mut self, ring: &mut Ring, width: usize) {
        let capacity = ring.column.capacity();
        if capacity <= 1 {
            self.resize(ring, self.first_capacity, width, false);
        } else if ring.is_full() {
            // A quarter more keeps a grown history near 40 bytes a pose. Deaths may take a few places beyond the limit.
            self.resize(ring, (capacity + capacity.div_ceil(4)).min(capacity.max(MAX_SAMPLES) + 4), width, true);
        } else {
            self.resize(ring, capacity, width, false);
        }
    }

    /// Leaves room for one sample: that of a static body, or the last pose of one that died by `horizon`.
    pub fn shrink(&mut self, ring: &mut Ring, horizon: f64) {
        if ring.column.capacity() != 1 {
            while self.write(ring).expire_one(horizon) {}
            self.resize(ring, 1, ring.width(), false);
        }
    }

    fn resize(&mut self, ring: &mut Ring, capacity: usize, width: usize, outgrown: bool) {
        let spare = self.blocks.get_mut(&(capacity * width)).and_then(Vec::pop);
        let blocks = spare.unwrap_or_else(|| vec![Block::IDENTITY; capacity * width].into());
        let resized = Ring::new(self.columns.take(capacity), blocks, ring, self.beat);
        let old = std::mem::replace(ring, resized);
        for index in 0..old.len() {
            let key = *self.read(&old).key(index);
            let (place, blocks) = self.write(ring).spare();
            *place = key;
            match old.locals(index) {
                [] => blocks.fill(Block::IDENTITY),
                locals => blocks.copy_from_slice(locals),
            }
            ring.commit();
        }
        // A body that is sampled faster than the rate will not be the last, so a size that it outgrew is not kept.
        if outgrown { self.columns.give_back(old.column, true) } else { self.take_back(old) }
    }

    pub fn take_back(&mut self, ring: Ring) {
        self.columns.give_back(ring.column, false);
        if !ring.blocks.is_empty() {
            self.blocks.entry(ring.blocks.len()).or_default().push(ring.blocks);
        }
    }
}
