//! For an owner that keeps its keys without gaps: editing leaves by key, and giving back memory as they go.

use super::{Builder, Bvh, Entry, List, Place, Storage};
use crate::memory::is_oversized;
use crate::traversal::Link;

impl<M: Storage> Bvh<M> {
    /// Removes the leaf of `key`, if there is one, and gives that key to the leaf of `last`, the highest key.
    pub fn swap_remove(&mut self, key: u32, last: u32) {
        debug_assert!(key <= last && self.places.len() <= last as usize + 1);
        if let Some(place) = self.place(key) {
            self.remove(place);
        }
        if let Some(place) = self.place(last) {
            self.node_mut(place.node()).children[place.lane()] = Link::new(M::NODE + 1, key as usize).0;
            (self.places[key as usize], self.topology) = (place, 0);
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

    /// Whether most of its nodes are unused, as after many removals.
    pub fn is_sparse(&self) -> bool {
        // No hierarchy needs more nodes than leaves.
        is_oversized(2 * self.nodes.len(), self.len)
    }
}

impl Bvh {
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
