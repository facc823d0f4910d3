//! The eight-wide hierarchy itself, over leaves named by small integer keys.
//!
//! [`Tree`](super::Tree) adds ids, user data and argument checks; a tracker's buckets and its level use this directly.
//! Its rules, which `validate` checks:
//!
//! - Node 0 is the root. Every other node has at least two children, and leaves may sit at any depth.
//! - A lane's AABB, category and height summarise the child exactly, unless the lane is marked stale: then its AABB may
//!   be loose. The lanes above a stale lane are stale, and the nodes above a changed node are changed.
//! - The height stays within [`balance::height_limit`].

mod balance;
mod batched_ray;
mod build;
mod insert;
mod keys;
mod nearest_first;
mod node;
mod rebuild;
mod refit;
mod remove;
mod steps;
mod storage;
mod validate;
mod walk;

pub(crate) use balance::height_limit;
pub(crate) use batched_ray::BatchedRay;
pub(crate) use build::Builder;
pub(crate) use node::{Child, Entry};
pub(crate) use rebuild::Upkeep;
pub(crate) use refit::Cost;
pub(crate) use steps::SearchRegion;
pub(crate) use storage::{Contiguous, Paged};
pub(crate) use validate::require;
pub(crate) use walk::Leaf;

pub(crate) use crate::traversal::{Node, Place};

use crate::memory::{ByteCounter, heap_bytes};
use crate::simd::{Bounds, LANES, Lanes, Simd, dispatch};
use storage::{List, Storage};

/// Keys are below this, which leaves room in 32 bits for a node's index and a lane.
pub(crate) const MAX_LEAVES: usize = 1 << 28;

const _: () = assert!(height_limit(MAX_LEAVES) as usize <= crate::traversal::worklist::MAX_HEIGHT);

const ROOT: u32 = 0;

/// An insert after a clone may copy a few dozen pages of nodes, so they are small.
pub(crate) const NODES_PER_PAGE: usize = 16;

#[derive(Debug)]
pub(crate) struct Bvh<M: Storage = Contiguous> {
    nodes: M::List<Node, NODES_PER_PAGE>,
    /// Each node's lanes' categories, kept apart because most queries never read them.
    categories: M::List<[u64; LANES], 32>,
    /// Where each key's leaf is.
    places: M::List<Place, 256>,
    /// The first unused node. Each names the next in its `children[0]`, and the root's index ends the list.
    free: u32,
    len: usize,
    /// Bits that every leaf's category has. A mask that these satisfy needs no test.
    common_bits: u64,
    /// Shared with the copies that have the same children in the same lanes, or 0.
    topology: u64,
}

impl<M: Storage> Default for Bvh<M> {
    fn default() -> Self {
        let (nodes, categories, places) = Default::default();
        Self { nodes, categories, places, free: ROOT, len: 0, common_bits: !0, topology: 0 }
    }
}

impl<M: Storage> Clone for Bvh<M> {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    /// Reuses this one's memory.
    fn clone_from(&mut self, source: &Self) {
        self.nodes.copy_from(&source.nodes);
        self.categories.copy_from(&source.categories);
        self.places.copy_from(&source.places);
        (self.free, self.len, self.common_bits) = (source.free, source.len, source.common_bits);
        self.topology = source.topology;
    }
}

impl Bvh {
    /// Tags the topology, so that it and its copies can tell that they match until a leaf is added, removed or moved.
    /// Each name must be unique, and not 0.
    pub fn name_topology(&mut self, name: u64) {
        if self.topology == 0 {
            self.topology = name;
        }
    }

    #[inline(always)]
    pub fn has_topology_of(&self, other: &Self) -> bool {
        (self.topology != 0) & (self.topology == other.topology)
    }

    /// Makes room for this many leaves in all.
    pub fn reserve(&mut self, leaves: usize) {
        /// Inserts and rebuilds leave nodes fuller than this on all but contrived scenes.
        const LEAVES_PER_NODE: usize = 3;
        let more_nodes = (leaves / LEAVES_PER_NODE + 2).saturating_sub(self.nodes.len());
        self.nodes.reserve_exact(more_nodes);
        self.categories.reserve_exact(more_nodes);
        self.places.reserve(leaves.saturating_sub(self.places.len()));
    }

    pub fn shrink_to_fit(&mut self) {
        self.nodes.shrink_to_fit();
        self.categories.shrink_to_fit();
        self.places.shrink_to_fit();
    }

    pub fn clear(&mut self) {
        self.clear_nodes();
        self.places.clear();
        self.len = 0;
    }

    pub fn byte_count(&self) -> usize {
        heap_bytes(&self.nodes) + heap_bytes(&self.categories) + heap_bytes(&self.places)
    }
}

impl Bvh<Paged> {
    pub fn count_bytes(&self, counter: &mut ByteCounter) {
        self.nodes.count_bytes(counter, |_, _| {});
        self.categories.count_bytes(counter, |_, _| {});
        self.places.count_bytes(counter, |_, _| {});
    }
}

impl<M: Storage> Bvh<M> {
    fn clear_nodes(&mut self) {
        self.nodes.truncate(0);
        self.categories.truncate(0);
        (self.free, self.common_bits) = (ROOT, !0);
        self.topology = 0;
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline(always)]
    pub fn height(&self) -> u32 {
        self.root().map_or(0, |root| root.height().into())
    }

    pub fn root_bounds(&self) -> Option<Bounds> {
        self.root().map(|root| dispatch!(simd => root.aabbs.union(simd)))
    }

    #[inline(always)]
    pub fn place(&self, key: u32) -> Option<Place> {
        ((key as usize) < self.places.len()).then(|| self.places[key as usize]).filter(|&place| place != Place::NONE)
    }

    #[inline(always)]
    pub fn leaf(&self, key: u32) -> Option<Leaf<'_>> {
        self.place(key).map(|place| Leaf { node: self.node(place.node()), place })
    }

    #[inline(always)]
    pub fn category(&self, place: Place) -> u64 {
        self.categories[place.node() as usize][place.lane()]
    }

    /// Every leaf, with neighbours in space mostly together.
    pub fn leaves(&self) -> impl Iterator<Item = Leaf<'_>> {
        (0..self.nodes.len() as u32)
            .map(|index| (index, self.node(index)))
            .flat_map(|(index, node)| Lanes(node.leaves).map(move |lane| Leaf { node, place: Place::new(index, lane) }))
    }

    /// The children of a node. The root is node 0.
    pub fn entries(&self, node: u32) -> impl Iterator<Item = Entry> {
        Lanes(self.node(node).occupied).map(move |lane| self.entry(Place::new(node, lane)))
    }

    #[inline(always)]
    fn root(&self) -> Option<&Node> {
        (self.nodes.len() > 0).then(|| self.node(ROOT))
    }

    #[inline(always)]
    fn node(&self, index: u32) -> &Node {
        &self.nodes[index as usize]
    }

    #[inline(always)]
    fn node_mut(&mut self, index: u32) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    /// An empty node. The first one taken is the root.
    #[inline(always)]
    fn allocate(&mut self) -> u32 {
        if self.free == ROOT {
            self.nodes.push(Node::EMPTY);
            self.categories.push([0; LANES]);
            return self.nodes.len() as u32 - 1;
        }
        let index = self.free;
        self.free = self.node(index).children[0];
        index
    }

    /// Empties a node, which keeps its place under its parent.
    #[inline(always)]
    fn clear_node(&mut self, index: u32) {
        let node = self.node_mut(index);
        *node = Node { parent: node.parent, changed: node.changed, ..Node::EMPTY };
        self.categories[index as usize] = [0; LANES];
    }

    #[inline(always)]
    fn release(&mut self, index: u32) {
        self.clear_node(index);
        let next = std::mem::replace(&mut self.free, index);
        let node = self.node_mut(index);
        (node.children[0], node.parent, node.changed) = (next, Place::NONE, false);
    }

    #[inline(always)]
    fn entry(&self, place: Place) -> Entry {
        let (node, lane) = (self.node(place.node()), place.lane());
        let stale = node.stale >> lane & 1 == 1;
        let link = Child { category: self.category(place), child: node.child(lane), height: node.heights[lane], stale };
        Entry { bounds: node.aabbs.get(lane), link }
    }

    /// What a parent's lane should hold for this node.
    #[inline(always)]
    fn summary<S: Simd>(&self, simd: S, index: u32) -> Entry {
        let node = self.node(index);
        let category = self.categories[index as usize].iter().fold(0, |union, bits| union | bits);
        let link = Child { category, child: index, height: node.height(), stale: node.stale != 0 };
        Entry { bounds: node.aabbs.union(simd), link }
    }

    #[inline(always)]
    fn put(&mut self, place: Place, entry: &Entry) {
        self.node_mut(place.node()).aabbs.set(place.lane(), &entry.bounds);
        self.link(place, entry.link);
    }

    /// Writes all of a lane but its AABB, and tells the child where it now is.
    #[inline(always)]
    fn link(&mut self, place: Place, link: Child) {
        self.topology = 0;
        self.categories[place.node() as usize][place.lane()] = link.category;
        self.node_mut(place.node()).link(place.lane(), link, M::NODE);
        if link.is_leaf() {
            self.places[link.child as usize] = place;
        } else {
            self.node_mut(link.child).parent = place;
        }
    }

    /// Makes room for a new leaf's key and counts it. The caller then places the leaf.
    #[inline(always)]
    fn register_key(&mut self, key: u32) {
        while self.places.len() <= key as usize {
            self.places.push(Place::NONE);
        }
        self.len += 1;
    }

    /// Marks a node, and those above it, for the next partial rebuild.
    #[inline(always)]
    fn mark_changed(&mut self, mut index: u32) {
        loop {
            let node = self.node_mut(index);
            if std::mem::replace(&mut node.changed, true) || index == ROOT {
                return;
            }
            index = node.parent.node();
        }
    }
}
