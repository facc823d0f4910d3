//! How the pyramid is stored: its nodes and its levels.

use crate::math::min;
use crate::simd::LANES;
use crate::traversal::Orders;

/// The lowest heights of eight children and their negated highest ones, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct MipNode(pub [[f32; LANES]; 2]);

/// A grid of nodes. Pairs are along X and then Z.
pub(super) struct MipLevel {
    /// The lower faces of its first node's AABBs, and their negated upper faces.
    pub faces: [[[f32; LANES]; 2]; 2],
    /// The links of its first node.
    pub links: [u32; LANES],
    pub orders: Orders,
    /// What a step to the next node adds to the links.
    pub link_steps: [u32; 2],
    pub node_size: [f32; 2],
    /// A node has two to these powers children a side, and eight in all.
    pub lane_bits: [u32; 2],
    pub first_node: u32,
    pub width: Width,
}

/// The length of a grid's rows.
#[derive(Clone, Copy)]
pub(super) struct Width {
    pub count: u32,
    /// 2⁶³ over the count, rounded up, so that a multiplication can stand in for a division.
    inverse: u64,
}

impl Width {
    pub fn new(count: usize) -> Self {
        Self { count: count as u32, inverse: (1u64 << 63).div_ceil(count as u64) }
    }

    /// An index's place in its row, and that row.
    #[inline(always)]
    pub fn split(self, index: u32) -> (u32, u32) {
        let row = ((u128::from(2 * index) * u128::from(self.inverse)) >> u64::BITS) as u32;
        (index - row * self.count, row)
    }
}

impl MipNode {
    pub fn range(&self) -> [f32; 2] {
        let [low, negated_high] = self.0.map(|row| row.into_iter().fold(f32::INFINITY, min));
        [low, -negated_high]
    }
}

impl MipLevel {
    #[inline(always)]
    pub fn node(&self, x: usize, z: usize) -> usize {
        self.first_node as usize + z * self.width.count as usize + x
    }
}
