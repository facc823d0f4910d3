//! Adding one leaf.

use super::{Bvh, Entry, Place, ROOT, Storage};
use crate::simd::{Aabbs, Bounds, LANES, Simd, dispatch, min_lane, prelude::*};

/// A lane is charged for its growth, and this much for how far its centre is. That decides among lanes that need not
/// grow, and keeps one huge AABB from attracting every insert.
const OFFSET_WEIGHT: f32 = 0.01;

/// A leaf stays beside a branch that costs less than this share of the leaf's own cost. Inside, it would stretch every
/// node on the way down.
const OUTSIZED: f32 = 0.75;

impl<M: Storage> Bvh<M> {
    /// Adds a leaf whose key is not in use.
    pub fn insert(&mut self, leaf: Entry) {
        self.register_key(leaf.link.child);
        self.common_bits &= leaf.link.category;
        if self.root().is_none() {
            self.allocate();
            self.mark_changed(ROOT);
            return self.put(Place::new(ROOT, 0), &leaf);
        }
        let neighbour = dispatch!(simd => self.descend(simd, &leaf));
        let index = neighbour.node();
        self.mark_changed(index);
        if let Some(lane) = self.node(index).free_lane() {
            self.put(Place::new(index, lane), &leaf);
        } else {
            dispatch!(simd => self.overflow(simd, neighbour, leaf));
        }
        self.restore_balance();
    }

    /// Finds the lane that the leaf belongs beside, and grows the lanes above it.
    #[inline(always)]
    fn descend<S: Simd>(&mut self, simd: S, leaf: &Entry) -> Place {
        let own_cost = leaf.bounds.cost();
        let mut index = ROOT;
        loop {
            let node = &mut self.nodes[index as usize];
            let grown = node.aabbs.each_with(simd, &leaf.bounds);
            let (costs, grown_costs) = (node.aabbs.costs(simd), grown.costs(simd));
            let lane = min_lane(
                grown_costs - costs + node.aabbs.center_offsets(simd, &leaf.bounds) * OFFSET_WEIGHT,
                node.occupied,
            );
            if node.leaves >> lane & 1 == 1 || own_cost * OUTSIZED > costs[lane] {
                return Place::new(index, lane);
            }
            node.aabbs.set(lane, &grown.get(lane));
            // Bits that every leaf has are there already, which mostly saves a cache miss.
            if leaf.link.category != self.common_bits {
                self.categories[index as usize][lane] |= leaf.link.category;
            }
            index = node.child(lane);
        }
    }

    /// Adds a leaf to a full node.
    ///
    /// A node of leaves splits in two and hands the new half to its parent, which may split in turn, as in a B-tree.
    /// That keeps nodes full and leaves at one depth. Higher up, a stray leaf pairs with its neighbour instead.
    #[inline(always)]
    fn overflow<S: Simd>(&mut self, simd: S, neighbour: Place, leaf: Entry) {
        let mut index = neighbour.node();
        if self.node(index).branches() != 0 {
            let pair = self.group(simd, &[self.entry(neighbour), leaf]);
            self.put(neighbour, &pair);
            return self.refresh_above(simd, index);
        }
        let mut extra = leaf;
        loop {
            if let Some(lane) = self.node(index).free_lane() {
                self.put(Place::new(index, lane), &extra);
                return self.refresh_above(simd, index);
            }
            let mut entries = [extra; LANES + 1];
            for (lane, entry) in entries[..LANES].iter_mut().enumerate() {
                *entry = self.entry(Place::new(index, lane));
            }
            let split = order_for_split(simd, &mut entries);
            extra = self.group(simd, &entries[split..]);
            self.clear_node(index);
            if index == ROOT {
                let first = self.group(simd, &entries[..split]);
                return self.fill(ROOT, &[first, extra]);
            }
            self.fill(index, &entries[..split]);
            let parent = self.node(index).parent;
            self.put(parent, &self.summary(simd, index));
            index = parent.node();
        }
    }

    /// Makes a node of these entries, and returns the entry for it.
    #[inline(always)]
    fn group<S: Simd>(&mut self, simd: S, entries: &[Entry]) -> Entry {
        let index = self.allocate();
        self.node_mut(index).changed = true;
        self.fill(index, entries);
        self.summary(simd, index)
    }

    fn fill(&mut self, index: u32, entries: &[Entry]) {
        for (lane, entry) in entries.iter().enumerate() {
            self.put(Place::new(index, lane), entry);
        }
    }
}

/// Sorts nine entries along the best axis, and returns where to split them. Each side gets at least three.
#[inline(always)]
fn order_for_split<S: Simd>(simd: S, entries: &mut [Entry; LANES + 1]) -> usize {
    const COUNT: usize = LANES + 1;
    const MIN_PER_SIDE: usize = 3;
    let mut best = (f32::INFINITY, [0; COUNT], MIN_PER_SIDE);
    for axis in 0..3 {
        let centers: [f32; COUNT] = std::array::from_fn(|i| entries[i].bounds.double_center(axis));
        let mut order = [0; COUNT];
        for (i, &center) in centers.iter().enumerate() {
            let before = (0..COUNT).filter(|&j| (centers[j] < center) | ((centers[j] == center) & (j < i))).count();
            order[before] = i;
        }
        // Lanes 0 to 3 hold the left sides of the four splits, and lanes 4 to 7 their right sides.
        let mut sides = [Bounds::EMPTY; LANES];
        let (mut left, mut right) = (Bounds::EMPTY.load(simd), Bounds::EMPTY.load(simd));
        for taken in 1..=COUNT - MIN_PER_SIDE {
            left = left.min(entries[order[taken - 1]].bounds.load(simd));
            right = right.min(entries[order[COUNT - taken]].bounds.load(simd));
            if taken >= MIN_PER_SIDE {
                sides[taken - MIN_PER_SIDE] = Bounds::store(left);
                sides[LANES - 1 - (taken - MIN_PER_SIDE)] = Bounds::store(right);
            }
        }
        let costs = Aabbs::from_lanes(simd, &sides).costs(simd).to_array();
        // Even splits come first, so that they win ties.
        for split in [1, 2, 0, 3] {
            let cost = costs[split] + costs[split + 4];
            if cost < best.0 {
                best = (cost, order, split + MIN_PER_SIDE);
            }
        }
    }
    *entries = best.1.map(|i| entries[i]);
    best.2
}
