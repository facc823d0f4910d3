//! The one traversal, which serves every query.

use super::{Bvh, Node, Place, ROOT};
use crate::simd::{Bounds, Lanes, Probe, Simd, least_lane, prefetch, prelude::*};
use crate::tree::{Cast, Mask, Stats};

/// A leaf that a walk has reached. Its node is in cache.
#[derive(Clone, Copy)]
pub(crate) struct Leaf<'a> {
    pub(super) node: &'a Node,
    pub place: Place,
}

impl Leaf<'_> {
    #[inline(always)]
    pub fn key(self) -> u32 {
        self.node.children[self.place.lane()]
    }

    #[inline(always)]
    pub fn bounds(self) -> Bounds {
        self.node.boxes.get(self.place.lane())
    }
}

impl Bvh {
    /// Offers `visit` each leaf that matches `mask` and that `probe` meets within `limit`, which `visit` may lower.
    ///
    /// A node's leaves are offered at once, nearest first. The walk then enters its nearest branch and stacks the rest,
    /// each with its distance, so that those beyond a lowered limit are dropped unread.
    #[inline(always)]
    pub fn walk<'a, S: Simd, P: Probe<S>>(
        &'a self,
        probe: &P,
        mut limit: f32,
        mask: Mask,
        mut visit: impl FnMut(Leaf<'a>) -> Cast,
    ) -> Stats {
        let mut stats = Stats::default();
        let nodes = self.nodes.as_slice();
        if nodes.is_empty() {
            return stats;
        }
        let filtered = !mask.matches(self.common_bits);
        let (mut near_entries, mut far_entries) = ([Pending(0); STACK_ENTRIES], Vec::new());
        let mut stack = Stack { near: &mut near_entries, len: 0, far: &mut far_entries };
        let mut index = ROOT;
        loop {
            let node = &nodes[index as usize];
            stats.node_visits += 1;
            let (mut met, distances) = probe.test(&node.boxes, limit);
            met &= node.occupied;
            if filtered {
                met &= mask.matching_lanes(&self.categories[index as usize]);
            }

            while met & node.leaves != 0 {
                let leaves = met & node.leaves;
                let several = leaves & (leaves - 1) != 0;
                let lane = if P::ORDERED && several {
                    least_lane(distances, leaves)
                } else {
                    leaves.trailing_zeros() as usize
                };
                met &= !(1 << lane);
                stats.leaf_visits += 1;
                match visit(Leaf { node, place: Place::new(index, lane) }) {
                    Cast::Stop => return stats,
                    Cast::Clip(nearer) if P::ORDERED && nearer >= 0.0 && nearer < limit => {
                        limit = nearer;
                        met &= distances.simd_le(limit).to_bitmask() as u8;
                    }
                    _ => {}
                }
            }

            let distances = distances.to_array();
            let pending =
                |lane: usize| Pending::new(if P::ORDERED { distances[lane] } else { 0.0 }, node.children[lane]);
            let mut branches = Lanes(met);
            if let Some(first) = branches.next() {
                let mut next = pending(first);
                stack.make_room();
                for lane in branches {
                    let other = pending(lane);
                    prefetch(nodes.as_ptr().wrapping_add(other.node() as usize));
                    stack.push(if P::ORDERED { next.max(other) } else { other });
                    if P::ORDERED {
                        next = next.min(other);
                    }
                }
                index = next.node();
                continue;
            }
            index = loop {
                let Some(next) = stack.pop() else { return stats };
                if !P::ORDERED || next.distance() <= limit {
                    break next.node();
                }
            };
        }
    }
}

/// A node yet to be entered, in the low half, and its distance in the high half. Distances are not negative, so their
/// bits order as they do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Pending(u64);

impl Pending {
    #[inline(always)]
    fn new(distance: f32, node: u32) -> Self {
        Self(u64::from(distance.to_bits()) << 32 | u64::from(node))
    }

    #[inline(always)]
    fn node(self) -> u32 {
        self.0 as u32
    }

    #[inline(always)]
    fn distance(self) -> f32 {
        f32::from_bits((self.0 >> 32) as u32)
    }
}

/// Enough for a query that meets every box of a million.
const STACK_ENTRIES: usize = 64;

/// A stack that moves to the heap what it cannot hold. It borrows its storage so that `len` can live in a register.
struct Stack<'a> {
    near: &'a mut [Pending; STACK_ENTRIES],
    len: usize,
    far: &'a mut Vec<Pending>,
}

impl Stack<'_> {
    /// Makes room for the branches of one node.
    #[inline(always)]
    fn make_room(&mut self) {
        #[cold]
        fn spill(far: &mut Vec<Pending>, entries: &[Pending]) {
            far.extend_from_slice(entries);
        }
        if self.len > STACK_ENTRIES - 7 {
            spill(self.far, &self.near[..self.len]);
            self.len = 0;
        }
    }

    #[inline(always)]
    fn push(&mut self, pending: Pending) {
        self.near[self.len % STACK_ENTRIES] = pending;
        self.len += 1;
    }

    #[inline(always)]
    fn pop(&mut self) -> Option<Pending> {
        if self.len == 0 {
            return self.far.pop();
        }
        self.len -= 1;
        Some(self.near[self.len % STACK_ENTRIES])
    }
}
