//! Listing the few leaves that one probe meets, before any of them is visited.
//!
//! A [walk](super::walk) waits for each node and for each leaf's data in turn. With the whole list at hand, the caller
//! can load the data of all leaves together. But no hit shortens the probe meanwhile, so the list is kept short.

use super::{Bvh, Node, ROOT, Storage, Worklist};
use crate::simd::{LANES, Probe, Simd, f32x8, mask32x8, prelude::*, u32x8};
use crate::tree::Mask;

/// The most leaves on a list.
const MOST_LEAVES: usize = 2 * LANES;

/// The most nodes that the probe may meet.
const MOST_NODES: usize = 64;

/// With up to this many nodes, testing them all is quicker than finding out which to test.
const MOST_NODES_FOR_FLAT_PASS: usize = 16;

/// A leaf's *rank* is the bits of its distance, with its index in the list in these bits.
const INDEX_BITS: u32 = MOST_LEAVES as u32 - 1;

pub(crate) struct Shortlist {
    /// Both have room to write a whole node's lanes at any length.
    keys: [u32; MOST_LEAVES + LANES],
    distances: [f32; MOST_LEAVES + LANES],
    len: usize,
}

impl Shortlist {
    pub const EMPTY: Self = Self { keys: [0; MOST_LEAVES + LANES], distances: [0.0; MOST_LEAVES + LANES], len: 0 };

    /// Lists the leaves that match `mask` and that `probe` meets within `limit`. Returns false if they are too many.
    #[inline(always)]
    pub fn fill<S: Simd>(&mut self, simd: S, bvh: &Bvh, probe: &impl Probe<S>, limit: f32, mask: Mask) -> bool {
        let nodes = bvh.nodes_for(mask);
        if bvh.nodes.len() <= MOST_NODES_FOR_FLAT_PASS {
            for index in 0..bvh.nodes.len() {
                let (node, met, distances) = nodes.test(index as u32, probe, limit);
                if !self.append(node, met, distances) {
                    return false;
                }
            }
            return true;
        }
        // Breadth first, so that several nodes load at once, and no branch depends on what a test finds.
        let mut storage = Storage::<_, { MOST_NODES + LANES }>::new();
        let mut queue = Worklist::new(&mut storage);
        queue.push(ROOT);
        while let Some(index) = queue.pop_front() {
            let (node, met, distances) = nodes.test(index, probe, limit);
            let branches = met & !node.leaves;
            let children =
                u32x8::load_array_ref(simd, &node.children).compress(mask32x8::from_bitmask(simd, branches.into()));
            // Most nodes lead on to no more than two. Asking how many would cost more than a needless hint.
            children.to_array()[..2].iter().for_each(|&child| nodes.prefetch(child));
            queue.extend(children.to_array(), branches.count_ones() as usize);
            if !self.append(node, met, distances) || queue.end() > MOST_NODES {
                return false;
            }
        }
        true
    }

    /// Returns false if the list is then too long.
    #[inline(always)]
    fn append<S: Simd>(&mut self, node: &Node, met: u8, distances: f32x8<S>) -> bool {
        let (simd, leaves) = (distances.simd, met & node.leaves);
        let chosen = mask32x8::from_bitmask(simd, leaves.into());
        self.keys[self.len..][..LANES]
            .copy_from_slice(&u32x8::load_array_ref(simd, &node.children).compress(chosen).to_array());
        self.distances[self.len..][..LANES].copy_from_slice(&distances.compress(chosen).to_array());
        self.len += leaves.count_ones() as usize;
        self.len <= MOST_LEAVES
    }

    /// Lets `keep` change each key, and strikes off those for which it returns false.
    #[inline(always)]
    pub fn retain_mut(&mut self, mut keep: impl FnMut(&mut u32) -> bool) {
        let mut kept = 0;
        for index in 0..self.len.min(MOST_LEAVES) {
            let mut key = self.keys[index];
            let is_kept = keep(&mut key);
            (self.keys[kept], self.distances[kept]) = (key, self.distances[index]);
            kept += usize::from(is_kept);
        }
        self.len = kept;
    }

    #[inline(always)]
    pub fn keys(&self) -> &[u32] {
        &self.keys[..self.len]
    }

    /// Takes the key of the nearest leaf, if that lies within `limit`.
    #[inline(always)]
    pub fn take_nearest(&mut self, limit: f32) -> Option<u32> {
        let mut least = u32::MAX;
        for index in 0..self.len.min(MOST_LEAVES) {
            least = least.min(self.distances[index].abs().to_bits() & !INDEX_BITS | index as u32);
        }
        if least & !INDEX_BITS > limit.abs().to_bits() {
            return None;
        }
        let index = (least & INDEX_BITS) as usize;
        let key = self.keys[index];
        self.len -= 1;
        (self.keys[index], self.distances[index]) = (self.keys[self.len], self.distances[self.len]);
        Some(key)
    }
}
