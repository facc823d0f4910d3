//! Counting memory, and giving back what is no longer needed.

mod pages;

pub(crate) use pages::{PageSlice, Pages};

use rustc_hash::FxHashMap;
use std::hash::Hash;
use std::sync::Arc;

/// A list keeps room for this many items however few it holds, so that a small match settles and stops allocating.
const ALWAYS_KEPT: usize = 32;

/// The memory that a vector holds, used or not.
pub(crate) fn heap_bytes<T>(items: &Vec<T>) -> usize {
    items.capacity() * size_of::<T>()
}

/// The memory that a hash table holds. It keeps an eighth of its places free, and a control byte for each.
pub(crate) fn map_bytes<K, V>(map: &FxHashMap<K, V>) -> usize {
    /// The control bytes of the first group of places are stored twice.
    const GROUP: usize = 16;
    match map.capacity() {
        0 => 0,
        capacity => (capacity + 1).next_power_of_two() * (size_of::<(K, V)>() + 1) + GROUP,
    }
}

/// Whether so little of a capacity is needed that shrinking pays. Growth only doubles, so growing and shrinking cannot
/// alternate.
#[inline]
pub(crate) fn is_oversized(capacity: usize, needed: usize) -> bool {
    capacity > 4 * needed + ALWAYS_KEPT
}

/// Shrinks a vector that is [oversized](is_oversized) for `needed` items.
pub(crate) fn fit<T>(items: &mut Vec<T>, needed: usize) {
    if is_oversized(items.capacity(), needed) {
        items.shrink_to(needed);
    }
}

/// Removes an item, puts the last in its place, and shrinks a vector that is then oversized.
pub(crate) fn swap_remove<T>(items: &mut Vec<T>, index: u32) -> T {
    let item = items.swap_remove(index as usize);
    fit(items, items.len());
    item
}

/// Removes an entry, and shrinks a table that is then oversized.
pub(crate) fn remove_entry<K: Eq + Hash, V>(map: &mut FxHashMap<K, V>, key: &K) -> Option<V> {
    let value = map.remove(key);
    if is_oversized(map.capacity(), map.len()) {
        map.shrink_to_fit();
    }
    value
}

/// Adds up the bytes that dropping a value would free. Shared data counts once, and only if the value is its only
/// owner.
#[derive(Default)]
pub(crate) struct ByteCounter {
    pub bytes: usize,
    /// By address: how many of a shared value's owners have been visited.
    owners_met: FxHashMap<usize, usize>,
}

impl ByteCounter {
    /// Visits one owner of a shared value. If it is the last, this counts the value's own bytes and returns it, so that
    /// the caller can count what it points to.
    pub fn claim<'a, T>(&mut self, shared: &'a Arc<T>) -> Option<&'a T> {
        let owners = Arc::strong_count(shared);
        if owners > 1 {
            let met = self.owners_met.entry(Arc::as_ptr(shared).addr()).or_default();
            *met += 1;
            if *met != owners {
                return None;
            }
        }
        self.bytes += size_of::<([usize; 2], T)>();
        Some(shared)
    }
}

/// Reuses a list's allocation for items that differ only in their lifetimes, by an in-place `collect`.
#[inline]
pub(crate) fn recycled<T, U>(mut list: Vec<T>) -> Vec<U> {
    list.clear();
    list.into_iter().map(|_| unreachable!("the list is empty")).collect()
}
