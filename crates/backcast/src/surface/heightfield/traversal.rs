//! What a walk sees of a heightfield: the boxes of a node and the triangles of a leaf, worked out from the grid.

use super::Heightfield;
use super::node::{HEIGHT_BIT, Level, Node};
use crate::simd::{LANES, Simd, f32x8, mask32x8, prefetch, prelude::*, u32x8};
use crate::surface::hierarchy::{Axes, Hierarchy, Link, Rows, Side};

impl Heightfield {
    /// The place of a link's first block.
    #[inline(always)]
    fn block_of(&self, link: Link) -> (usize, usize) {
        ((link & ((1 << self.x_bits) - 1)) as usize, ((link % (1 << HEIGHT_BIT)) >> self.x_bits) as usize)
    }
}

/// A node, and where it lies.
#[derive(Clone, Copy)]
pub(in crate::surface) struct PlacedNode<'a> {
    link: Link,
    level: &'a Level,
    heights: &'a Node,
    corner: [f32; 2],
}

impl<'a> Hierarchy for &'a Heightfield {
    type Node = PlacedNode<'a>;

    #[inline(always)]
    fn root(self) -> Link {
        (self.levels.len() as u32) << HEIGHT_BIT
    }

    #[inline(always)]
    fn is_leaf(link: Link) -> bool {
        link >> HEIGHT_BIT == 0
    }

    #[inline(always)]
    fn node(self, link: Link) -> PlacedNode<'a> {
        let (level, (x, z)) = (&self.levels[(link >> HEIGHT_BIT) as usize - 1], self.block_of(link));
        let corner = [(2 * x) as i32 as f32 * self.spacing[0], (2 * z) as i32 as f32 * self.spacing[1]];
        PlacedNode { link, level, heights: &self.nodes[level.node_over_block((x, z))], corner }
    }

    #[inline(always)]
    fn axes(self, _: Link) -> Option<Axes> {
        None
    }

    #[inline(always)]
    fn faces<S: Simd>(simd: S, node: PlacedNode<'a>, [x, y, z]: [Side; 3]) -> [f32x8<S>; 3] {
        let PlacedNode { level: Level { offsets, .. }, heights, corner, .. } = node;
        [x.row(simd, &offsets[0]) + corner[0], y.row(simd, &heights.0), z.row(simd, &offsets[1]) + corner[1]]
    }

    #[inline(always)]
    fn child(node: PlacedNode<'a>, lane: usize) -> Link {
        node.link.wrapping_add(node.level.link_offsets[lane])
    }

    #[inline(always)]
    fn children<S: Simd>(simd: S, node: PlacedNode<'a>) -> [Link; LANES] {
        (u32x8::load_array_ref(simd, &node.level.link_offsets) + node.link).to_array()
    }

    #[inline(always)]
    fn read_leaf<S: Simd, T>(self, simd: S, leaf: Link, read: impl FnOnce(&Rows, u8) -> T) -> T {
        let (x, z) = self.block_of(leaf);
        let ((in_use, flipped), heights) = (self.block_cuts(x, z), self.block_heights(x, z));
        // For each lane, one corner of its cell.
        let corner = |i: usize, j: usize| {
            let (near, far) = (&heights[j], &heights[j + 1]);
            [near[i], near[i], near[i + 1], near[i + 1], far[i], far[i], far[i + 1], far[i + 1]]
        };
        let [y00, y10] = [f32x8::load_array(simd, corner(0, 0)), f32x8::load_array(simd, corner(1, 0))];
        let [y01, y11] = [f32x8::load_array(simd, corner(0, 1)), f32x8::load_array(simd, corner(1, 1))];
        let i = f32x8::load_array(simd, [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0]) + (2 * x) as i32 as f32;
        let j = f32x8::load_array(simd, [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]) + (2 * z) as i32 as f32;
        let (x0, x1) = (i * self.spacing[0], (i + 1.0) * self.spacing[0]);
        let (z0, z1) = (j * self.spacing[1], (j + 1.0) * self.spacing[1]);

        // The table of `Cell`, for eight lanes.
        let (second, flipped) =
            (mask32x8::from_bitmask(simd, 0b1010_1010), mask32x8::from_bitmask(simd, flipped.into()));
        let (is_b_near, is_c_far) = (second & flipped, second | flipped);
        let rows = Rows([
            [second.select(x1, x0).to_array(), x0.to_array(), x1.to_array()],
            [
                second.select(y10, y00).to_array(),
                is_b_near.select(y00, y01).to_array(),
                is_c_far.select(y11, y10).to_array(),
            ],
            [z0.to_array(), is_b_near.select(z0, z1).to_array(), is_c_far.select(z1, z0).to_array()],
        ]);
        read(&rows, in_use)
    }

    #[inline(always)]
    fn child_number(self, leaf: Link, lane: usize) -> u32 {
        let (x, z) = self.block_of(leaf);
        (2 * ((2 * z + lane / 4) * (self.columns - 1) + 2 * x) + lane % 4) as u32
    }

    /// A node is one cache line, which takes less time to wait for than to ask for early.
    #[inline(always)]
    fn outgrows_cache(self) -> bool {
        false
    }

    #[inline(always)]
    fn prefetch(self, link: Link) {
        let (x, z) = self.block_of(link);
        match self.levels.get(((link >> HEIGHT_BIT) as usize).wrapping_sub(1)) {
            Some(level) => prefetch::<1, _>(self.nodes.as_ptr().wrapping_add(level.node_over_block((x, z)))),
            None => (0..3).for_each(|row| {
                prefetch::<1, _>(self.heights.as_ptr().wrapping_add((2 * z + row) * self.columns + 2 * x))
            }),
        }
    }
}
