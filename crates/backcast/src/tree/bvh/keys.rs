//! For an owner that keeps its keys without gaps: editing leaves by key, and giving back memory as they go.

use super::{Builder, Bvh, Entry, Link, Place, ROOT};
use crate::memory::is_oversized;
use crate::simd::{LANES, dispatch};

impl Bvh {
    /// Removes the leaf of `key`, if there is one, and gives that key to the leaf of `last`, the highest key.
    pub fn swap_remove(&mut self, key: u32, last: u32) {
        debug_assert!(key <= last && self.places.len() <= last as usize + 1);
        if let Some(place) = self.place(key) {
            self.remove(place);
        }
        if let Some(place) = self.place(last) {
            self.node_mut(place.node()).children[place.lane()] = key;
            self.places[key as usize] = place;
        }
        self.places.truncate(last as usize);
    }

    /// Adds a leaf, or changes the one that has its key. Returns true if that took an insert.
    pub fn set_leaf(&mut self, leaf: Entry) -> bool {
        let Some(place) = self.place(leaf.link.child) else {
            self.insert(leaf);
            return true;
        };
        let old = self.entry(place);
        if old.link.category != leaf.link.category {
            self.set_category(place, leaf.link.category);
        }
        !(old.bounds.contains(&leaf.bounds) && leaf.bounds.contains(&old.bounds)) && self.relocate(place, leaf.bounds)
    }

    /// This whole hierarchy as a leaf of another. `None` if it is empty.
    pub fn as_leaf(&self, key: u32) -> Option<Entry> {
        let Entry { bounds, link: Link { category, .. } } =
            (self.len > 0).then(|| dispatch!(simd => self.summary(simd, ROOT)))?;
        Some(Entry::leaf(key, bounds, category))
    }

    /// Makes room for what an insert is likely to add. Unlike the doubling of an insert itself, that wastes little.
    pub fn reserve_for_insert(&mut self) {
        /// An insert seldom splits more nodes.
        const SPLITS: usize = 2;
        if self.nodes.capacity() < self.nodes.len() + SPLITS {
            self.nodes.reserve_exact(2 * SPLITS);
            self.categories.reserve_exact(2 * SPLITS);
        }
        if self.places.capacity() == self.places.len() {
            self.places.reserve_exact(2 * LANES);
        }
    }

    /// Whether it holds far more memory than its leaves need, if every key is below `keys`.
    pub fn is_oversized(&self, keys: usize) -> bool {
        // No hierarchy has more nodes than leaves.
        is_oversized(2 * self.nodes.capacity(), self.len) || is_oversized(self.places.capacity(), keys)
    }

    /// Rebuilds it in no more memory than it needs, if every key is below `keys`.
    pub fn compact(&mut self, keys: usize) {
        debug_assert!(self.places.iter().skip(keys).all(|&place| place == Place::NONE));
        self.places.truncate(keys);
        self.rebuild_all(&mut Builder::default());
        self.shrink_to_fit();
    }
}
