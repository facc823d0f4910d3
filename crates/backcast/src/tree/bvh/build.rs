//! Filling a hierarchy's nodes with what the [builder](BinaryTree) chooses.

use super::{Bvh, Child, Entry, Place, Storage};
use crate::memory::heap_bytes;
use crate::simd::{Aabbs, Bounds, LANES, Simd, dispatch};
use crate::traversal::{BinaryTree, Orders, Split, Splitter, Summary, number_of, numbered, select, sort_for_any_hit};
use std::ops::Range;

/// Below this depth lists are split at the median, which bounds the recursion and the work on any input.
const MAX_DEPTH_BY_COST: u32 = 48;

/// A thorough build charges each node this many items' shares of the root's area, which fills the lowest nodes.
const MEMORY_COST: f32 = 3.0;

/// The entries to build over, and memory to do it in, which is kept from one build to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Builder {
    /// An item's number is the index of its link.
    binary: BinaryTree,
    links: Vec<Child>,
    is_thorough: bool,
}

/// Splits by the surface area heuristic on 1 or 3 axes, down to clusters of this size.
struct ByCost<const AXES: usize, const CLUSTER: usize> {
    memory_cost: f32,
}

impl<const AXES: usize, const CLUSTER: usize> Splitter for ByCost<AXES, CLUSTER> {
    const CLUSTER: usize = CLUSTER;
    const IS_CLUSTER_A_LEAF: bool = false;

    #[inline(always)]
    fn memory_cost(&self) -> f32 {
        self.memory_cost
    }

    #[inline(always)]
    fn split<S: Simd>(&mut self, simd: S, items: &mut [Bounds], summary: Summary, depth: u32) -> (Split, Option<u32>) {
        if depth >= MAX_DEPTH_BY_COST || items.len() <= 2 {
            return (Split::even::<S, CLUSTER>(simd, items, &summary), None);
        }
        if AXES > 1
            && let Some(split) = Split::by_size(simd, items, &summary)
        {
            return (split, None);
        }
        (Split::cheapest::<S, AXES, CLUSTER>(simd, items, &summary), None)
    }
}

impl Builder {
    /// One that takes several times as long for a better hierarchy, and stores the order of each node's children. That
    /// suits leaves that never move.
    pub fn thorough() -> Self {
        Self { is_thorough: true, ..Self::default() }
    }

    pub fn reserve(&mut self, entries: usize) {
        self.binary.items.reserve(entries);
        self.links.reserve(entries);
        self.binary.subtrees.reserve(entries / 2 + 1);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, entry: Entry) {
        self.binary.items.push(numbered(entry.bounds, self.links.len()));
        self.links.push(Child { stale: false, ..entry.link });
    }

    pub(super) fn len(&self) -> usize {
        self.links.len()
    }

    pub fn byte_count(&self) -> usize {
        self.binary.byte_count() + heap_bytes(&self.links)
    }

    #[inline(always)]
    fn entry(&self, item: usize) -> Entry {
        let bounds = self.binary.items[item];
        Entry { bounds, link: self.links[number_of(&bounds)] }
    }

    /// Fills the empty node `top` with the cheapest hierarchy over the entries, and forgets them. Returns their number.
    pub(super) fn build(&mut self, bvh: &mut Bvh<impl Storage>, top: u32) -> usize {
        let whole = self.subdivide();
        dispatch!(simd => self.emit(simd, bvh, top, whole));
        self.finish()
    }

    /// Gives the index of the binary tree's root. Out of line, it is compiled once for all kinds of storage.
    #[inline(never)]
    fn subdivide(&mut self) -> u32 {
        dispatch!(simd => if self.is_thorough {
            let area_per_item = Summary::of(simd, &self.binary.items).union.cost() / self.len() as f32;
            self.binary.build(simd, &mut ByCost::<3, 1> { memory_cost: MEMORY_COST * area_per_item })
        } else {
            self.binary.build(simd, &mut ByCost::<1, LANES> { memory_cost: 0.0 })
        })
    }

    /// Like [`Self::build`], but for the minimum height.
    pub(super) fn build_balanced(&mut self, bvh: &mut Bvh<impl Storage>, top: u32) -> usize {
        self.emit_balanced(bvh, top, 0..self.len());
        self.finish()
    }

    fn finish(&mut self) -> usize {
        let count = self.len();
        self.binary.items.clear();
        self.binary.subtrees.clear();
        self.links.clear();
        count
    }

    /// Fills a node with a subtree's items.
    fn emit<S: Simd>(&self, simd: S, bvh: &mut Bvh<impl Storage>, index: u32, subtree: u32) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut bounds, mut links, mut count) = ([Bounds::EMPTY; LANES], [Child::NONE; LANES], 0);
                let mut add = |entry: Entry| {
                    (bounds[count], links[count]) = (entry.bounds, entry.link);
                    count += 1;
                };
                self.binary.children(
                    subtree,
                    [self.is_thorough, false],
                    #[inline(always)]
                    |next, lanes| {
                        let subtree = &self.binary.subtrees[next as usize];
                        if subtree.children.is_none() && subtree.items.len() <= lanes {
                            subtree.items.clone().for_each(|item| add(self.entry(item as usize)));
                        } else {
                            let child = bvh.allocate();
                            self.emit(simd, bvh, child, next);
                            add(bvh.summary(simd, child));
                        }
                    },
                );
                if self.is_thorough {
                    let mut order: [usize; LANES] = std::array::from_fn(|lane| lane);
                    sort_for_any_hit(&mut order[..count], |&lane| bounds[lane]);
                    (bounds, links) = (order.map(|lane| bounds[lane]), order.map(|lane| links[lane]));
                }
                adopt(bvh, index, &links[..count]);
                let node = bvh.node_mut(index);
                node.aabbs = Aabbs::from_lanes(simd, &bounds);
                if self.is_thorough {
                    node.orders = Orders::of(simd, &node.aabbs);
                }
            },
        )
    }

    fn emit_balanced(&mut self, bvh: &mut Bvh<impl Storage>, index: u32, range: Range<usize>) {
        let items_per_lane = LANES.pow((range.len().max(2) - 1).ilog(LANES));
        let lanes = range.len().div_ceil(items_per_lane);
        self.share_evenly(bvh, index, range, 0..lanes);
    }

    fn share_evenly(&mut self, bvh: &mut Bvh<impl Storage>, index: u32, range: Range<usize>, lanes: Range<usize>) {
        if lanes.len() > 1 {
            let left_lanes = lanes.len() / 2;
            let split = range.len() * left_lanes / lanes.len();
            let items = &mut self.binary.items[range.clone()];
            select(items, dispatch!(simd => Summary::of(simd, items)).widest_axis(), split);
            self.share_evenly(bvh, index, range.start..range.start + split, lanes.start..lanes.start + left_lanes);
            return self.share_evenly(bvh, index, range.start + split..range.end, lanes.start + left_lanes..lanes.end);
        }
        let entry = if range.len() == 1 {
            self.entry(range.start)
        } else {
            let child = bvh.allocate();
            self.emit_balanced(bvh, child, range);
            dispatch!(simd => bvh.summary(simd, child))
        };
        bvh.put(Place::new(index, lanes.start), &entry);
    }
}

/// Links children into the first lanes of an empty node. It writes each of the node's sets of lanes once, where
/// [`Bvh::link`] would for each child.
#[inline(always)]
fn adopt<M: Storage>(bvh: &mut Bvh<M>, index: u32, links: &[Child]) {
    let (mut leaves, mut stale, mut changed, mut common_bits) = (0, 0, false, bvh.common_bits);
    for (lane, link) in links.iter().enumerate() {
        if link.is_leaf() {
            (leaves, common_bits) = (leaves | 1 << lane, common_bits & link.category);
            bvh.places[link.child as usize] = Place::new(index, lane);
        } else {
            let child = bvh.node_mut(link.child);
            child.parent = Place::new(index, lane);
            (stale, changed) = (stale | u8::from(link.stale) << lane, changed | child.changed);
        }
    }
    (bvh.topology, bvh.common_bits) = (0, common_bits);
    let (node, categories) = (&mut bvh.nodes[index as usize], &mut bvh.categories[index as usize]);
    for (lane, link) in links.iter().enumerate().take(LANES) {
        (node.children[lane], node.heights[lane], categories[lane]) =
            (link.link(M::NODE).0, link.height, link.category);
    }
    (node.occupied, node.leaves, node.stale) = (u8::MAX >> (LANES - links.len()), leaves, stale);
    node.changed |= changed;
}
