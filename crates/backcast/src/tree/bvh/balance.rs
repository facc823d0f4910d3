//! Keeping the height logarithmic, whatever the input and its order.
//!
//! As in a scapegoat tree, nothing is done until the whole is too tall. Then the lowest subtree that is too tall for
//! its own size is rebuilt evenly. Its imbalance is proportional to its size, and as many operations must pass before
//! it recurs, which amortises the rebuild. The walk's stack and every recursion rely on the bound.

use super::{Builder, Bvh, ROOT, Storage};
use crate::simd::{Lanes, dispatch};

/// About twice the height of a perfect tree, which ordinary scenes never reach.
#[inline(always)]
pub(crate) const fn height_limit(leaves: usize) -> u32 {
    2 + 2 * (leaves | 1).ilog2() / 3
}

impl<M: Storage> Bvh<M> {
    #[inline(always)]
    pub(super) fn restore_balance(&mut self) {
        while self.height() > height_limit(self.len) {
            self.rebuild_scapegoat();
        }
    }

    #[cold]
    fn rebuild_scapegoat(&mut self) {
        let mut index = ROOT;
        while let Some(lane) = Lanes(self.node(index).branches()).max_by_key(|&lane| self.node(index).heights[lane]) {
            index = self.node(index).child(lane);
        }
        while index != ROOT && u32::from(self.node(index).height()) <= height_limit(self.count_leaves(index)) {
            index = self.node(index).parent.node();
        }
        let mut builder = Builder::default();
        self.dismantle(&mut builder, index, &|_| true);
        builder.build_balanced(self, index);
        dispatch!(simd => self.refresh_above(simd, index));
    }

    fn count_leaves(&self, index: u32) -> usize {
        let node = self.node(index);
        let below: usize = Lanes(node.branches()).map(|lane| self.count_leaves(node.child(lane))).sum();
        below + node.leaves.count_ones() as usize
    }
}
