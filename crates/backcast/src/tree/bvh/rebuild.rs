//! Rebuilding all of the hierarchy, the changed part, or a little each frame.

use super::{Builder, Bvh, Entry, Node, Place, ROOT, Storage};
use crate::math::{max, min};
use crate::memory::heap_bytes;
use crate::simd::{Lanes, dispatch};

/// Upkeep rebuilds subtrees of at most this height, some hundreds to a few thousand leaves, one at a time.
const CHUNK_HEIGHT: u8 = 4;

/// Rebuild work, in leaves, that is owed when one node's cost doubles. Nodes are then rebuilt once they have grown by
/// about a fifth.
const LEAVES_PER_DEGRADATION: f32 = 32.0;

/// Rebuild work, in leaves, that is owed for an insert, which places a leaf less well than a build would.
const LEAVES_PER_INSERT: f32 = 0.5;

/// One moving leaf is reinserted each time the relative growth that such leaves cause in their nodes sums to this.
const DRIFT_PER_INSERT: f32 = 0.1;

/// What [`Bvh::maintain`] remembers between frames.
#[derive(Clone, Debug, Default)]
pub(crate) struct Upkeep {
    pub builder: Builder,
    /// Rebuild work, in leaves, that degradation has made due. It is negative after a chunk larger than what was owed.
    owed: f32,
    /// The growth of nodes that movers have caused since one was last reinserted.
    drift: f32,
    /// The chunks still to visit in this round.
    chunks: Vec<u32>,
}

impl Upkeep {
    pub fn note_degradation(&mut self, degradation: f32) {
        self.owed += degradation * LEAVES_PER_DEGRADATION;
    }

    /// Says whether the mover that causes this growth should be reinserted. The more it causes, the likelier that is.
    #[inline(always)]
    pub fn note_drift(&mut self, growth: f32) -> bool {
        self.drift += growth;
        let is_due = self.drift >= DRIFT_PER_INSERT;
        if is_due {
            self.drift = 0.0;
        }
        is_due
    }

    #[inline]
    pub fn is_in_round(&self) -> bool {
        !self.chunks.is_empty()
    }

    pub fn note_insert(&mut self) {
        self.owed += LEAVES_PER_INSERT;
    }

    pub fn byte_count(&self) -> usize {
        self.builder.byte_count() + heap_bytes(&self.chunks)
    }
}

impl Bvh {
    /// Rebuilds in proportion to the accumulated degradation, and returns the number of AABBs that it sorted.
    ///
    /// A round first rebuilds the upper levels over the bottom nodes, which moves strayed nodes to their new
    /// neighbours; then each changed chunk from its leaves. Chunks fall differently each round, so a leaf can get
    /// anywhere.
    pub fn maintain(&mut self, upkeep: &mut Upkeep) -> usize {
        upkeep.note_degradation(self.refit_stale());
        let leaves = self.len as f32;
        upkeep.owed = min(max(upkeep.owed, -leaves), 2.0 * leaves);
        let mut sorted = 0;
        while upkeep.owed > 0.0 && sorted <= self.len / 4 && self.has_changed() {
            let work = match upkeep.chunks.pop() {
                Some(index) if self.height() > CHUNK_HEIGHT.into() => {
                    let has_changed = self.nodes.get(index as usize).is_some_and(|node| node.changed);
                    if has_changed { self.rebuild_chunk(&mut upkeep.builder, index) } else { 0 }
                }
                _ => self.start_round(upkeep),
            };
            upkeep.owed -= work as f32;
            sorted += work;
        }
        sorted
    }

    /// Rebuilds the upper levels and lists the chunks below them, or rebuilds all of a hierarchy that is one chunk.
    /// Returns the number of AABBs that it sorted.
    pub fn start_round(&mut self, upkeep: &mut Upkeep) -> usize {
        if self.height() <= CHUNK_HEIGHT.into() {
            return self.rebuild_all(&mut upkeep.builder);
        }
        let sorted = self.rebuild_part(&mut upkeep.builder, ROOT, |node| node.branches() != 0);
        self.list_chunks(ROOT, &mut upkeep.chunks);
        sorted
    }

    /// Rebuilds the round's chunks, changed or not, until it has sorted `budget` AABBs.
    pub fn continue_round(&mut self, upkeep: &mut Upkeep, mut budget: usize) {
        while budget > 0
            && let Some(index) = upkeep.chunks.pop()
        {
            budget = budget.saturating_sub(self.rebuild_chunk(&mut upkeep.builder, index));
        }
    }

    /// Since a chunk was listed, its node may have been freed or reused.
    fn rebuild_chunk(&mut self, builder: &mut Builder, index: u32) -> usize {
        let is_chunk = |node: &Node| node.occupied != 0 && node.height() <= CHUNK_HEIGHT + 1;
        if self.nodes.get(index as usize).is_some_and(is_chunk) {
            self.rebuild_part(builder, index, |_| true)
        } else {
            0
        }
    }

    fn list_chunks(&self, index: u32, chunks: &mut Vec<u32>) {
        let node = self.node(index);
        if node.height() <= CHUNK_HEIGHT {
            return chunks.push(index);
        }
        Lanes(node.branches()).for_each(|lane| self.list_chunks(node.child(lane), chunks));
    }
}

impl<M: Storage> Bvh<M> {
    /// A hierarchy over leaves with distinct keys.
    pub fn build(mut builder: Builder, leaves: impl Iterator<Item = Entry>) -> Self {
        let mut bvh = Self::default();
        builder.reserve(leaves.size_hint().0);
        for leaf in leaves {
            bvh.register_key(leaf.link.child);
            builder.push(leaf);
        }
        bvh.build_anew(&mut builder);
        bvh
    }

    /// Returns the number of leaves.
    pub fn rebuild_all(&mut self, builder: &mut Builder) -> usize {
        builder.reserve(self.len);
        self.leaves().for_each(|leaf| builder.push(self.entry(leaf.place)));
        self.build_anew(builder)
    }

    fn build_anew(&mut self, builder: &mut Builder) -> usize {
        self.clear_nodes();
        if self.len > 0 {
            self.allocate();
            builder.build(self, ROOT);
            self.restore_balance();
        }
        self.len
    }

    /// Rebuilds the changed nodes over the leaves and unchanged subtrees below them. Returns the number of those.
    pub fn rebuild_changed(&mut self, builder: &mut Builder) -> usize {
        self.refit_stale();
        if self.has_changed() { self.rebuild_part(builder, ROOT, |node| node.changed) } else { 0 }
    }

    fn has_changed(&self) -> bool {
        self.root().is_some_and(|root| root.changed)
    }

    /// Rebuilds `top` and the nodes below it that `opens` accepts. Nothing below `top` may be stale.
    fn rebuild_part(&mut self, builder: &mut Builder, top: u32, opens: impl Fn(&Node) -> bool) -> usize {
        self.dismantle(builder, top, &opens);
        let sorted = builder.build(self, top);
        dispatch!(simd => self.refresh_above(simd, top));
        self.restore_balance();
        sorted
    }

    /// Empties a node into the builder, and likewise frees each node below it that `opens` accepts.
    pub(super) fn dismantle(&mut self, builder: &mut Builder, index: u32, opens: &impl Fn(&Node) -> bool) {
        for lane in Lanes(self.node(index).occupied) {
            let entry = self.entry(Place::new(index, lane));
            if entry.link.is_leaf() || !opens(self.node(entry.link.child)) {
                builder.push(entry);
            } else {
                self.dismantle(builder, entry.link.child, opens);
                self.release(entry.link.child);
            }
        }
        self.clear_node(index);
        self.node_mut(index).changed = false;
    }
}
