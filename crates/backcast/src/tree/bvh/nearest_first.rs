//! A lone cast of a `Tree`, or its search for the nearest.
//!
//! Its time goes into mispredicted branches and waiting for nodes, not into arithmetic. So each step handles its common
//! cases without asking how many lanes were met.

use super::walk::{Leaf, MaskedNodes};
use super::{Bvh, Contiguous, Node, Place, ROOT};
use crate::simd::{AabbTest, LANES, Simd, f32x8, mask32x8, min_lane, permute, prelude::*, sorted_descending, u32x8};
use crate::traversal::Link;
use crate::traversal::worklist::{Buffer, Worklist};
use crate::tree::{Cast, Mask, Stats};
use std::hint::select_unpredictable;
use std::ops::ControlFlow;

/// The state of one query's traversal.
struct Walk<'a, 'p, P, V> {
    nodes: MaskedNodes<'a, Contiguous>,
    probe: &'p P,
    limit: f32,
    visit: V,
    stats: Stats,
}

impl Bvh {
    /// Offers `visit` each leaf that matches `mask` and that `probe` meets within `limit`, which `visit` may lower.
    #[inline(always)]
    pub fn walk<'a, S: Simd>(
        &'a self,
        probe: &impl AabbTest<S>,
        limit: f32,
        mask: Mask,
        visit: impl FnMut(Leaf<'a>) -> Cast,
    ) -> Stats {
        if self.nodes.is_empty() {
            return Stats::default();
        }
        let mut walk = Walk { nodes: self.nodes_for(mask), probe, limit, visit, stats: Stats::default() };
        let _ = walk.nearest_first();
        walk.stats
    }
}

impl<'a, P, V: FnMut(Leaf<'a>) -> Cast> Walk<'a, '_, P, V> {
    /// Tests a node. Returns it, the lanes that are met, and their distances.
    #[inline(always)]
    fn enter<S: Simd>(&mut self, index: u32) -> (&'a Node, u32, f32x8<S>)
    where
        P: AabbTest<S>,
    {
        self.stats.node_visits += 1;
        let (node, matching) = self.nodes.get(index as usize);
        let (met, distances) = self.probe.test(&node.aabbs, self.limit);
        (node, (met & matching).into(), distances)
    }

    /// Visits a leaf, and says whether that lowered the limit.
    #[inline(always)]
    fn offer(&mut self, node: &'a Node, place: Place) -> ControlFlow<(), bool> {
        self.stats.leaf_visits += 1;
        (self.visit)(Leaf { node, place }).apply(&mut self.limit)
    }

    /// Offers a node's leaves at once, then enters its nearest branch and stacks the rest. Each has its distance beside
    /// it, so those beyond a lowered limit are dropped unread. Branches start to load before they are put in order, as
    /// that takes about as long as a load from the second-level cache.
    #[inline(always)]
    fn nearest_first<S: Simd>(&mut self) -> ControlFlow<()>
    where
        P: AabbTest<S>,
    {
        let (mut node_storage, mut distance_storage) = (Buffer::<_>::new(), Buffer::<_>::new());
        let (mut later_nodes, mut later_distances) =
            (Worklist::new(&mut node_storage), Worklist::new(&mut distance_storage));
        let mut index = ROOT;
        loop {
            let (node, mut met, distances) = self.enter(index);
            while let leaves @ 1.. = met & u32::from(node.leaves) {
                let lane = if leaves & (leaves - 1) == 0 { lowest(leaves) } else { min_lane(distances, leaves as u8) };
                met &= !(1 << lane);
                if self.offer(node, Place::new(index, lane))? {
                    met &= distances.simd_le(self.limit).to_bitmask() as u32;
                }
            }

            let beyond_first = without_lowest(met);
            let beyond_second = without_lowest(beyond_first);
            let beyond_third = without_lowest(beyond_second);
            if met == 0 {
                let Some(next) = later_distances.written().iter().rposition(|&distance| distance <= self.limit) else {
                    return ControlFlow::Continue(());
                };
                index = later_nodes.written()[next];
                later_nodes.truncate(next);
                later_distances.truncate(next);
            } else if beyond_second == 0 {
                let (low, high) = (lowest(met), met.ilog2() as usize % LANES);
                let (first, last) = (node.child(low), node.child(high));
                self.nodes.prefetch(first);
                self.nodes.prefetch(last);
                // Distances are not negative, so their bits order as they do.
                let bits = distances.to_bits().to_array();
                let (swapped, count) = (bits[high] < bits[low], usize::from(beyond_first != 0));
                later_nodes.extend([select_unpredictable(swapped, first, last)], count);
                later_distances.extend([f32::from_bits(bits[high].max(bits[low]))], count);
                index = select_unpredictable(swapped, last, first);
            } else if without_lowest(beyond_third) == 0 {
                let has_four = beyond_third != 0;
                let sets = [met, beyond_first, beyond_second, select_unpredictable(has_four, beyond_third, met)];
                let [near, second, third, fourth] = self.sorted_branches(node, distances, sets, has_four);
                later_nodes.extend([fourth.0], usize::from(has_four));
                later_distances.extend([fourth.1], usize::from(has_four));
                later_nodes.extend([third.0, second.0], 2);
                later_distances.extend([third.1, second.1], 2);
                index = near.0;
            } else {
                for lanes in [met, beyond_first, beyond_second] {
                    self.nodes.prefetch(node.child(lowest(lanes)));
                }
                // Sort key: the distance's bits, with the lane index in the low three. The sign bit marks the lanes
                // that are met.
                let (simd, count) = (distances.simd, beyond_first.count_ones() as usize);
                let keys = (distances.to_bits() & !7) | u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) | 1 << 31;
                let keys =
                    sorted_descending(mask32x8::from_bitmask(simd, met.into()).select(keys, u32x8::splat(simd, 0)));
                index = node.child(min_lane(distances, met as u8));
                later_nodes.extend(permute(Link::indices(node.links(simd)), keys).to_array(), count);
                later_distances.extend(f32x8::from_bits(keys & 0x7fff_fff8).to_array(), count);
            }
        }
    }

    /// Starts loading the lowest branch of each set of lanes. Returns those with their distances, nearest first. Unless
    /// `has_four`, the last set does not count, and the last result means nothing.
    #[inline(always)]
    fn sorted_branches<S: Simd>(
        &self,
        node: &Node,
        distances: f32x8<S>,
        sets: [u32; 4],
        has_four: bool,
    ) -> [(u32, f32); 4] {
        // Sort key: the distance's bits above the node's index, so that the sorting network needs no branch.
        let (distances, mut keys) = (distances.abs().to_bits().to_array(), [0; 4]);
        for (key, lanes) in keys.iter_mut().zip(sets) {
            let lane = lowest(lanes);
            self.nodes.prefetch(node.child(lane));
            *key = u64::from(distances[lane]) << 32 | u64::from(node.child(lane));
        }
        keys[3] = select_unpredictable(has_four, keys[3], u64::MAX);
        for [a, b] in [[0, 1], [2, 3], [0, 2], [1, 3], [1, 2]] {
            (keys[a], keys[b]) = (keys[a].min(keys[b]), keys[a].max(keys[b]));
        }
        keys.map(|key| (key as u32, f32::from_bits((key >> 32) as u32)))
    }
}

/// The lowest of these lanes, or lane 0 if there is none.
#[inline(always)]
fn lowest(lanes: u32) -> usize {
    lanes.trailing_zeros() as usize % LANES
}

#[inline(always)]
fn without_lowest(lanes: u32) -> u32 {
    lanes & lanes.wrapping_sub(1)
}
