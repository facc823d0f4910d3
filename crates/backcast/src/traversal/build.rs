//! Building nodes over a list of AABBs, for a tree, the level or a mesh.
//!
//! A binary tree is built first, top down by the surface area heuristic (SAH), as far as clusters. It is then collapsed
//! into eight-wide nodes so as to minimise the nodes' summed cost, by the dynamic programme of Ylitie, Karras and Laine
//! ("Efficient Incoherent Ray Traversal on GPUs Through Compressed Wide BVHs").

use super::split::{Split, Summary, cheapest};
use crate::math::min;
use crate::memory::heap_bytes;
use crate::simd::{Bounds, LANES, Simd};
use std::ops::Range;

/// A node can always absorb this many binary levels, by sharing its lanes evenly.
pub(crate) const LEVELS_PER_NODE: u32 = LANES.ilog2();

/// A subtree that must be a node of its own may leave this many levels of the node above unused.
pub(crate) const LEVELS_PER_FORCED_NODE: u32 = LEVELS_PER_NODE - 1;

/// Keeps an item's number from reading as a subnormal float.
const TAG: u32 = 1 << 30;

/// What differs from one kind of hierarchy to the next.
pub(crate) trait Splitter {
    /// A list no longer than this is a cluster.
    const CLUSTER: usize;
    /// Whether a cluster is one leaf. If not, each of its items takes a lane.
    const IS_CLUSTER_A_LEAF: bool;

    /// What a node costs for its memory, beside what it costs a query, which is the area of its AABB.
    fn memory_cost(&self) -> f32 {
        0.0
    }

    /// What a cluster costs as one leaf, in the unit of a node's cost.
    fn leaf_cost(&self, _bounds: &Bounds) -> f32 {
        0.0
    }

    /// Whether a cluster may be cheaper as several leaves, should its node have lanes to spare.
    fn should_split_cluster(&self, _items: &[Bounds]) -> bool {
        false
    }

    /// Splits a list that lies `depth` levels down. With a label, the list must become a node of its own.
    fn split<S: Simd>(&mut self, simd: S, items: &mut [Bounds], summary: Summary, depth: u32) -> (Split, Option<u32>);
}

/// AABBs, and the binary tree over them. Its memory can be kept from one build to the next.
#[derive(Clone, Debug, Default)]
pub(crate) struct BinaryTree {
    /// Each is [`numbered`].
    pub items: Vec<Bounds>,
    pub subtrees: Vec<Subtree>,
}

/// A range of items, which has two children unless it is a cluster that is best left whole.
#[derive(Clone, Debug)]
pub(crate) struct Subtree {
    pub bounds: Bounds,
    /// The least summed cost of the nodes and leaves that these items need if they are given 1 to 8 lanes.
    costs: [f32; LANES],
    pub items: Range<u32>,
    pub children: Option<[u32; 2]>,
    pub label: Option<u32>,
    /// The levels from here down to the clusters, with those that labels may waste.
    pub levels: u32,
}

/// An AABB with a number in its first spare lane.
#[inline(always)]
pub(crate) fn numbered(mut bounds: Bounds, number: usize) -> Bounds {
    bounds.0[3] = f32::from_bits(TAG | number as u32);
    bounds
}

#[inline(always)]
pub(crate) fn number_of(item: &Bounds) -> usize {
    (item.0[3].to_bits() & !TAG) as usize
}

impl BinaryTree {
    pub fn byte_count(&self) -> usize {
        heap_bytes(&self.items) + heap_bytes(&self.subtrees)
    }

    /// Splits all items down to clusters, and gives the root's index.
    #[inline(always)]
    pub fn build<S: Simd>(&mut self, simd: S, splitter: &mut impl Splitter) -> u32 {
        self.subdivide(simd, splitter, 0..self.items.len(), Summary::of(simd, &self.items), 0)
    }

    /// Adds the subtree for a range that lies `depth` levels down, after all those below it, and gives its index.
    fn subdivide<S: Simd, P: Splitter>(
        &mut self,
        simd: S,
        splitter: &mut P,
        range: Range<usize>,
        summary: Summary,
        depth: u32,
    ) -> u32 {
        simd.vectorize(
            #[inline(always)]
            || {
                let (bounds, items) = (summary.union, range.start as u32..range.end as u32);
                let mut subtree =
                    Subtree { bounds, costs: [0.0; LANES], items, children: None, label: None, levels: 0 };
                let is_cluster = range.len() <= P::CLUSTER;
                if !is_cluster || splitter.should_split_cluster(&self.items[range.clone()]) {
                    let split;
                    (split, subtree.label) =
                        split_out_of_line(simd, splitter, &mut self.items[range.clone()], summary, depth);
                    let levels = 1 + if subtree.label.is_some() { LEVELS_PER_FORCED_NODE } else { 0 };
                    let left = self.subdivide(
                        simd,
                        splitter,
                        range.start..range.start + split.count,
                        split.sides[0],
                        depth + levels,
                    );
                    let right = self.subdivide(
                        simd,
                        splitter,
                        range.start + split.count..range.end,
                        split.sides[1],
                        depth + levels,
                    );
                    subtree.children = Some([left, right]);

                    let (left, right) = (&self.subtrees[left as usize], &self.subtrees[right as usize]);
                    let shared = shared_costs(&left.costs, &right.costs);
                    let whole = match is_cluster {
                        true => splitter.leaf_cost(&bounds),
                        false => node_cost(&bounds) + splitter.memory_cost() + shared[LANES - 1],
                    };
                    for (cost, shared) in subtree.costs.iter_mut().zip(shared) {
                        *cost = if subtree.label.is_some() { whole } else { min(shared, whole) };
                    }
                    subtree.levels = if is_cluster { 0 } else { levels + left.levels.max(right.levels) };
                } else if P::IS_CLUSTER_A_LEAF {
                    subtree.costs = [splitter.leaf_cost(&bounds); LANES];
                } else {
                    let cost = node_cost(&bounds) + splitter.memory_cost();
                    subtree.costs = std::array::from_fn(|lane| if lane + 1 < range.len() { cost } else { 0.0 });
                }
                self.subtrees.push(subtree);
                self.subtrees.len() as u32 - 1
            },
        )
    }

    /// Collapses a subtree into one node: calls `child` with the subtree of each child, and the number of lanes that it
    /// may fill.
    ///
    /// A node that `must_fill` its lanes absorbs subtrees that would be cheaper as nodes. One that `must_be_low` also
    /// shares its lanes evenly.
    #[inline(always)]
    pub fn children(&self, index: u32, [must_fill, must_be_low]: [bool; 2], mut child: impl FnMut(u32, usize)) {
        let (mut pending, mut count) = ([(index, LANES); LANES], 1);
        while count > 0 {
            count -= 1;
            let (next, lanes) = pending[count];
            let subtree = &self.subtrees[next as usize];
            let is_wanted = must_fill && subtree.levels > 0 || subtree.costs[lanes - 1] < subtree.costs[0];
            let opens = lanes > 1 && subtree.label.is_none() && is_wanted;
            match subtree.children {
                Some([left, right]) if next == index || opens => {
                    let costs = [left, right].map(|side| &self.subtrees[side as usize].costs);
                    let left_lanes = if must_be_low { lanes / 2 } else { best_share(costs[0], costs[1], lanes) };
                    (pending[count], pending[count + 1]) = ((right, lanes - left_lanes), (left, left_lanes));
                    count += 2;
                }
                _ => child(next, lanes),
            }
        }
    }
}

/// A split's bins take kilobytes. Out of line, they are on the call stack once, and not once for each level of the
/// recursion.
#[inline(never)]
fn split_out_of_line<S: Simd>(
    simd: S,
    splitter: &mut impl Splitter,
    items: &mut [Bounds],
    summary: Summary,
    depth: u32,
) -> (Split, Option<u32>) {
    simd.vectorize(
        #[inline(always)]
        || splitter.split(simd, items, summary, depth),
    )
}

/// Even a node around a point costs something, so that fewer nodes win a tie.
#[inline(always)]
fn node_cost(bounds: &Bounds) -> f32 {
    bounds.cost() + 1e-30
}

/// The least cost of two subtrees that share 1 to 8 lanes. One lane cannot be shared.
#[inline(always)]
fn shared_costs(left: &[f32; LANES], right: &[f32; LANES]) -> [f32; LANES] {
    let mut shared = [f32::INFINITY; LANES];
    for (l, left_cost) in left.iter().enumerate() {
        for (r, right_cost) in right[..LANES - 1 - l].iter().enumerate() {
            shared[l + r + 1] = min(shared[l + r + 1], left_cost + right_cost);
        }
    }
    shared
}

/// How many of `lanes` the left subtree should get, given each subtree's least costs.
#[inline(always)]
fn best_share(left: &[f32; LANES], right: &[f32; LANES], lanes: usize) -> usize {
    cheapest(1..lanes, |share| left[share - 1] + right[lanes - share - 1]) % LANES
}
