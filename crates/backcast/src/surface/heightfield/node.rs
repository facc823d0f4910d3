//! How the pyramid is stored: its nodes, its levels and the bits of a link.

use crate::math::{max, min};
use crate::simd::LANES;

/// The lowest and the highest heights of eight children, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Node(pub [[f32; LANES]; 2]);

/// A grid of nodes. Pairs are along X and then Z.
pub(super) struct Level {
    /// How far each lane's lower and upper faces lie from its node's corner.
    pub offsets: [[[f32; LANES]; 2]; 2],
    /// What each lane adds to its node's link.
    pub link_offsets: [u32; LANES],
    /// A node has two to these powers children a side, and eight in all.
    pub lane_bits: [u32; 2],
    /// A node has two to these powers blocks a side.
    pub block_bits: [u32; 2],
    pub first_node: u32,
    pub width: u32,
}

/// A link is the number of levels from the blocks up to it, from this bit up. Below is the place of its first block:
/// along Z, and then along X.
pub(super) const HEIGHT_BIT: u32 = 28;

impl Node {
    pub fn range(&self) -> [f32; 2] {
        [self.0[0].into_iter().fold(f32::INFINITY, min), self.0[1].into_iter().fold(f32::NEG_INFINITY, max)]
    }
}

impl Level {
    #[inline(always)]
    pub fn node(&self, x: usize, z: usize) -> usize {
        self.first_node as usize + z * self.width as usize + x
    }

    #[inline(always)]
    pub fn node_over_block(&self, (x, z): (usize, usize)) -> usize {
        self.node(x >> self.block_bits[0], z >> self.block_bits[1])
    }
}
