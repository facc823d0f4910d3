//! Building nodes over a list of entries.
//!
//! The list is first halved by cost, again and again, down to clusters that fit one node. Which of those binary splits
//! become nodes is then chosen to minimise the nodes' summed cost, by the dynamic programme of Ylitie, Karras and Laine
//! ("Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs").

use super::split::{Spread, cheapest};
use super::{Bvh, Entry, Link, Place};
use crate::math::min;
use crate::memory::heap_bytes;
use crate::simd::{Bounds, Boxes, LANES, Simd, dispatch, prelude::*};
use std::ops::Range;

/// Below this depth lists are cut in the middle, which bounds the recursion and the work on any input.
const MAX_DEPTH_BY_COST: u32 = 48;

/// An item's spare lane holds the index of its link. This bit keeps that from reading as a subnormal number.
const TAG: u32 = 1 << 30;

/// The entries to build over, and memory to do it in, which is kept from one build to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct Builder {
    items: Vec<Bounds>,
    links: Vec<Link>,
    splits: Vec<Split>,
}

/// A range of items, which is a cluster if it fits one node and otherwise has two halves.
#[derive(Clone, Debug)]
struct Split {
    bounds: Bounds,
    /// The least summed cost of the nodes that these items need if they are given 1 to 8 lanes.
    costs: [f32; LANES],
    items: Range<u32>,
    halves: Option<(u32, u32)>,
}

/// The children of a node under construction.
struct Children {
    bounds: [Bounds; LANES],
    len: usize,
}

impl Builder {
    pub fn reserve(&mut self, entries: usize) {
        self.items.reserve(entries);
        self.links.reserve(entries);
        self.splits.reserve(entries / 2 + 1);
    }

    #[inline(always)]
    pub(super) fn push(&mut self, mut entry: Entry) {
        entry.bounds.0[3] = f32::from_bits(TAG | self.links.len() as u32);
        self.items.push(entry.bounds);
        self.links.push(Link { stale: false, ..entry.link });
    }

    pub(super) fn len(&self) -> usize {
        self.items.len()
    }

    pub fn byte_count(&self) -> usize {
        heap_bytes(&self.items) + heap_bytes(&self.links) + heap_bytes(&self.splits)
    }

    #[inline(always)]
    fn entry(&self, item: usize) -> Entry {
        let bounds = self.items[item];
        Entry { bounds, link: self.links[(bounds.0[3].to_bits() & !TAG) as usize] }
    }

    /// Fills the empty node `top` with the cheapest hierarchy over the entries, and forgets them. Returns their number.
    pub(super) fn build(&mut self, bvh: &mut Bvh, top: u32) -> usize {
        dispatch!(simd => {
            let whole = self.split(simd, 0..self.len(), 0);
            self.emit(simd, bvh, top, whole);
        });
        self.finish()
    }

    /// Like [`Self::build`], but the hierarchy is the lowest there is.
    pub(super) fn build_balanced(&mut self, bvh: &mut Bvh, top: u32) -> usize {
        self.emit_balanced(bvh, top, 0..self.len());
        self.finish()
    }

    fn finish(&mut self) -> usize {
        let count = self.len();
        self.items.clear();
        self.links.clear();
        self.splits.clear();
        count
    }

    fn split<S: Simd>(&mut self, simd: S, range: Range<usize>, depth: u32) -> u32 {
        simd.vectorize(
            #[inline(always)]
            || {
                let items = &mut self.items[range.clone()];
                let mut union = Bounds::EMPTY.load(simd);
                let (mut costs, mut halves) = ([0.0; LANES], None);
                if items.len() <= LANES {
                    items.iter().for_each(|item| union = union.min(item.load(simd)));
                    let cost = node_cost(&Bounds::store(union));
                    costs = std::array::from_fn(|lane| if lane + 1 < items.len() { cost } else { 0.0 });
                } else {
                    let spread = Spread::of(simd, items);
                    let cut = if depth < MAX_DEPTH_BY_COST { spread.cut_by_cost(simd, items) } else { None };
                    let cut = cut.unwrap_or_else(|| {
                        let half = (items.len() / 2).next_multiple_of(LANES);
                        spread.cut_at(items, half);
                        half
                    });
                    let left = self.split(simd, range.start..range.start + cut, depth + 1);
                    let right = self.split(simd, range.start + cut..range.end, depth + 1);
                    halves = Some((left, right));
                    let (left, right) = (&self.splits[left as usize], &self.splits[right as usize]);
                    union = left.bounds.load(simd).min(right.bounds.load(simd));
                    let shared = shared_costs(&left.costs, &right.costs);
                    let own_node = node_cost(&Bounds::store(union)) + shared[LANES - 1];
                    for (cost, shared) in costs.iter_mut().zip(shared) {
                        *cost = min(shared, own_node);
                    }
                }
                let items = range.start as u32..range.end as u32;
                self.splits.push(Split { bounds: Bounds::store(union), costs, items, halves });
                self.splits.len() as u32 - 1
            },
        )
    }

    /// Fills a node with a split's items.
    fn emit<S: Simd>(&self, simd: S, bvh: &mut Bvh, index: u32, split: u32) {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut children = Children { bounds: [Bounds::EMPTY; LANES], len: 0 };
                let (mut pending, mut count) = ([(split, LANES); LANES], 1);
                while count > 0 {
                    count -= 1;
                    let (next, lanes) = pending[count];
                    let part = &self.splits[next as usize];
                    let fits = part.items.len() <= lanes;
                    match part.halves {
                        None if fits => {
                            for item in part.items.clone() {
                                children.add(bvh, index, self.entry(item as usize));
                            }
                        }
                        Some((left, right)) if next == split || part.costs[lanes - 1] < part.costs[0] => {
                            let costs = |split: u32| &self.splits[split as usize].costs;
                            let left_lanes = best_share(costs(left), costs(right), lanes);
                            pending[count] = (right, lanes - left_lanes);
                            pending[count + 1] = (left, left_lanes);
                            count += 2;
                        }
                        _ => {
                            let child = bvh.allocate();
                            self.emit(simd, bvh, child, next);
                            children.add(bvh, index, bvh.summary(simd, child));
                        }
                    }
                }
                bvh.node_mut(index).boxes = Boxes::from_lanes(simd, &children.bounds);
            },
        )
    }

    fn emit_balanced(&mut self, bvh: &mut Bvh, index: u32, range: Range<usize>) {
        let items_per_lane = LANES.pow((range.len().max(2) - 1).ilog(LANES));
        let lanes = range.len().div_ceil(items_per_lane);
        self.share_evenly(bvh, index, range, 0..lanes);
    }

    fn share_evenly(&mut self, bvh: &mut Bvh, index: u32, range: Range<usize>, lanes: Range<usize>) {
        if lanes.len() > 1 {
            let left_lanes = lanes.len() / 2;
            let cut = range.len() * left_lanes / lanes.len();
            let items = &mut self.items[range.clone()];
            dispatch!(simd => Spread::of(simd, items)).cut_at(items, cut);
            self.share_evenly(bvh, index, range.start..range.start + cut, lanes.start..lanes.start + left_lanes);
            return self.share_evenly(bvh, index, range.start + cut..range.end, lanes.start + left_lanes..lanes.end);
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

impl Children {
    #[inline(always)]
    fn add(&mut self, bvh: &mut Bvh, index: u32, entry: Entry) {
        let link = entry.link;
        self.bounds[self.len % LANES] = entry.bounds;
        bvh.link(Place::new(index, self.len), link);
        if link.is_leaf() {
            bvh.common_bits &= link.category;
        } else if bvh.node(link.child).changed {
            bvh.node_mut(index).changed = true;
        }
        self.len += 1;
    }
}

/// Even a node around a point costs something, so that fewer nodes win a tie.
#[inline(always)]
pub(crate) fn node_cost(bounds: &Bounds) -> f32 {
    bounds.cost() + 1e-30
}

/// The least cost of two halves that share 1 to 8 lanes. One lane cannot be shared.
#[inline(always)]
pub(crate) fn shared_costs(left: &[f32; LANES], right: &[f32; LANES]) -> [f32; LANES] {
    let mut shared = [f32::INFINITY; LANES];
    for (l, left_cost) in left.iter().enumerate() {
        for (r, right_cost) in right[..LANES - 1 - l].iter().enumerate() {
            shared[l + r + 1] = min(shared[l + r + 1], left_cost + right_cost);
        }
    }
    shared
}

/// How many of `lanes` the left half should get, given each half's least costs.
#[inline(always)]
pub(crate) fn best_share(left: &[f32; LANES], right: &[f32; LANES], lanes: usize) -> usize {
    cheapest(1..lanes, |share| left[share - 1] + right[lanes - share - 1]) % LANES
}
