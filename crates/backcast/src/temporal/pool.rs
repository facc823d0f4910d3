//! Sizing histories, and reusing the memory of bodies that are gone.

use super::history::{History, MAX_SAMPLES};
use crate::tree::bvh::heap_bytes;

#[derive(Clone)]
pub(super) struct Pool {
    first_capacity: usize,
    /// Rings for a window's samples.
    rings: Vec<History>,
    /// Room for one sample: the last pose of a body that died before the window.
    stubs: Vec<History>,
}

impl Pool {
    pub fn new(first_capacity: usize) -> Self {
        Self { first_capacity, rings: Vec::new(), stubs: Vec::new() }
    }

    pub fn byte_count(&self) -> usize {
        let held: usize = self.rings.iter().chain(&self.stubs).map(History::byte_count).sum();
        held + heap_bytes(&self.rings) + heap_bytes(&self.stubs)
    }

    /// Gives a history a spare place, and `width` blocks for each sample.
    #[cold]
    pub fn enlarge(&mut self, history: &mut History, width: usize) {
        let capacity = history.capacity();
        if capacity <= 1 {
            let ring = self.rings.pop().unwrap_or_default();
            let capacity = ring.capacity().max(self.first_capacity);
            let stub = history.move_into(ring, capacity, width);
            return self.take_back(stub);
        }
        // A quarter more keeps a grown history near 40 bytes a pose. Deaths may take a few places beyond the limit.
        let grown = (capacity + capacity.div_ceil(4)).min(capacity.max(MAX_SAMPLES) + 4);
        history.move_into(History::default(), if history.len() == capacity { grown } else { capacity }, width);
    }

    /// Keeps only the newest key, which must be no later than `horizon`.
    pub fn shrink(&mut self, history: &mut History, horizon: f64) {
        if history.capacity() > 1 {
            history.expire(horizon);
            let ring = history.move_into(self.stubs.pop().unwrap_or_default(), 1, history.width());
            self.rings.push(ring);
        }
    }

    pub fn take_back(&mut self, history: History) {
        match history.capacity() {
            0 => {}
            1 => self.stubs.push(history),
            _ => self.rings.push(history),
        }
    }
}
