//! What a heightfield's links name: the AABBs of a node and the triangles of a leaf, worked out from the grid.
//!
//! A node's index is its place in the list of nodes, above the number of its level. A leaf's is half that of its first
//! sample.

use super::Heightfield;
use crate::simd::{Aabbs, Simd, dispatch, f32x8, mask32x8, prefetch, prelude::*, u32x8};
use crate::surface::Triangle;
use crate::surface::extremes::{self, Element};
use crate::surface::triangles::Rows;
use crate::traversal::{Link, Orders, kind};
use std::hint::select_unpredictable;

/// What a node's index has room for.
pub(super) const MAX_LEVELS: usize = 16;

pub(super) fn node_link(place: usize, level: usize) -> Link {
    Link::new(kind::FIELD_NODE, place * MAX_LEVELS + level)
}

impl Heightfield {
    #[inline(always)]
    pub(in crate::surface) fn root(&self) -> Link {
        node_link(self.nodes.len() - 1, self.levels.len() - 1)
    }

    /// A node's AABBs, its children's links and their orders. An unused lane is empty on Y.
    #[inline(always)]
    pub(in crate::surface) fn node<S: Simd>(&self, simd: S, index: usize) -> (Aabbs, u32x8<S>, &Orders) {
        let (level, index) = (&self.levels[index % MAX_LEVELS], index / MAX_LEVELS);
        let (x, z) = level.width.split(index as u32 - level.first_node);
        let (left, near) = (x as i32 as f32 * level.node_size[0], z as i32 as f32 * level.node_size[1]);
        let [low, negated_high] = self.nodes[index].0;
        let aabbs = Aabbs([
            (f32x8::load_array_ref(simd, &level.faces[0][0]) + left).to_array(),
            low,
            (f32x8::load_array_ref(simd, &level.faces[1][0]) + near).to_array(),
            (f32x8::load_array_ref(simd, &level.faces[0][1]) - left).to_array(),
            negated_high,
            (f32x8::load_array_ref(simd, &level.faces[1][1]) - near).to_array(),
        ]);
        let links = u32x8::load_array_ref(simd, &level.links) + (x * level.link_steps[0] + z * level.link_steps[1]);
        (aabbs, links, &level.orders)
    }

    /// A leaf's triangles.
    #[inline(always)]
    pub(in crate::surface) fn leaf<S: Simd>(&self, simd: S, index: usize) -> Rows {
        let (x, z) = self.block_of(index);
        let ((in_use, flipped), heights) = (self.block_cuts(x, z), self.block_heights(x, z));
        // For each lane, one vertex of its cell.
        let vertex = |i: usize, j: usize| {
            let (near, far) = (&heights[j], &heights[j + 1]);
            [near[i], near[i], near[i + 1], near[i + 1], far[i], far[i], far[i + 1], far[i + 1]]
        };
        let [y00, y10] = [f32x8::load_array(simd, vertex(0, 0)), f32x8::load_array(simd, vertex(1, 0))];
        let [y01, y11] = [f32x8::load_array(simd, vertex(0, 1)), f32x8::load_array(simd, vertex(1, 1))];
        let i = f32x8::load_array(simd, [0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 1.0]) + (2 * x) as i32 as f32;
        let j = f32x8::load_array(simd, [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]) + (2 * z) as i32 as f32;
        let (x0, x1) = (i * self.spacing[0], (i + 1.0) * self.spacing[0]);
        let (z0, z1) = (j * self.spacing[1], (j + 1.0) * self.spacing[1]);

        // The table of `Cell`, for eight lanes.
        let (second, flipped) =
            (mask32x8::from_bitmask(simd, 0b1010_1010), mask32x8::from_bitmask(simd, flipped.into()));
        let (is_b_near, is_c_far) = (second & flipped, second | flipped);
        let first =
            mask32x8::from_bitmask(simd, in_use.into()).select(second.select(x1, x0), f32x8::splat(simd, f32::NAN));
        Rows([
            [first.to_array(), x0.to_array(), x1.to_array()],
            [
                second.select(y10, y00).to_array(),
                is_b_near.select(y00, y01).to_array(),
                is_c_far.select(y11, y10).to_array(),
            ],
            [z0.to_array(), is_b_near.select(z0, z1).to_array(), is_c_far.select(z1, z0).to_array()],
        ])
    }

    /// The triangle in a lane that is in use, and its child number.
    #[inline]
    pub(in crate::surface) fn leaf_triangle(&self, index: usize, lane: usize) -> (Triangle, u32) {
        let (x, z) = self.block_of(index);
        let (i, j) = (2 * x + lane % 4 / 2, 2 * z + lane / 4);
        let triangle = self.cell_triangle((i, j), self.cell(i, j) == super::Cell::Flipped, lane % 2 == 1);
        (triangle, (2 * (j * (self.columns - 1) + i) + lane % 2) as u32)
    }

    /// Starts loading a node, or a leaf's three rows of heights.
    #[inline(always)]
    pub(in crate::surface) fn prefetch(&self, link: Link) {
        let is_leaf = link.is_leaf();
        let node = self.nodes.as_ptr().wrapping_add(link.index() / MAX_LEVELS).cast::<f32>();
        let first = select_unpredictable(is_leaf, self.heights.as_ptr().wrapping_add(2 * link.index()), node);
        let row = select_unpredictable(is_leaf, self.columns, 0);
        (0..3).for_each(|rows| prefetch::<1, _>(first.wrapping_add(rows * row)));
    }

    /// The highest value of a convex function at any vertex.
    pub(in crate::surface) fn highest(&self, value: &dyn Fn([f32; 3]) -> f64) -> f64 {
        let read = |link: Link| {
            dispatch!(simd => if link.kind() == kind::FIELD_LEAF {
                Element::Leaf(self.leaf(simd, link.index()))
            } else {
                let (aabbs, links, _) = self.node(simd, link.index());
                Element::Node { aabbs, links: links.to_array(), axes: None }
            })
        };
        extremes::highest(&read, self.root(), value, f64::NEG_INFINITY)
    }

    #[inline(always)]
    fn block_of(&self, leaf: usize) -> (usize, usize) {
        let (x, z) = self.leaf_width.split(leaf as u32);
        (x as usize, z as usize)
    }
}
