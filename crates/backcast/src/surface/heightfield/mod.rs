//! A grid of heights, under a pyramid of the lowest and highest ones.
//!
//! A leaf is a block of 2 × 2 cells, whose eight triangles are worked out when a query reaches it. A node stores only
//! the heights of its eight AABBs, as their other faces follow from where it lies in the grid. Working those
//! out nearly doubles a step, so the few nodes at the top, which take most steps, are also stored in full
//! where the memory allows.

mod block;
mod build;
mod cell;
mod links;
mod node;
mod pyramid;

pub use cell::Cell;

use super::Triangle;
use crate::math::Aabb;
use crate::traversal::Node;
use node::{MipLevel, MipNode, Width};

pub(crate) struct Heightfield {
    columns: usize,
    rows: usize,
    spacing: [f32; 2],
    heights: Box<[f32]>,
    /// For each block, two bits a cell: the lower says flipped, and the upper says hole. Empty if all are plain.
    cuts: Box<[u8]>,
    /// From the level whose children are blocks up to the root's.
    levels: Box<[MipLevel]>,
    nodes: Box<[MipNode]>,
    /// The upper levels again, as a mesh's nodes, or none. The root is last.
    pub(super) top: Box<[Node]>,
    /// What a leaf's index grows by from one row of blocks to the next.
    leaf_width: Width,
    pub(super) bounds: Aabb,
    pub(super) reach: f64,
}

impl Heightfield {
    /// The heap memory that it owns.
    pub(super) fn heap_bytes(&self) -> usize {
        let Self { heights, cuts, levels, nodes, top, .. } = self;
        size_of_val(&**heights)
            + size_of_val(&**cuts)
            + size_of_val(&**levels)
            + size_of_val(&**nodes)
            + size_of_val(&**top)
    }

    pub fn columns(&self) -> u32 {
        self.columns as u32
    }

    pub fn rows(&self) -> u32 {
        self.rows as u32
    }

    pub fn spacing(&self) -> [f32; 2] {
        self.spacing
    }

    pub fn heights(&self) -> &[f32] {
        &self.heights[..self.columns * self.rows]
    }

    /// Every cell in order, or none if all are plain.
    pub fn cells(&self) -> impl ExactSizeIterator<Item = Cell> {
        let count = if self.cuts.is_empty() { 0 } else { self.child_count() as usize / 2 };
        (0..count).map(|number| self.cell(number % (self.columns - 1), number / (self.columns - 1)))
    }

    #[inline]
    pub fn child_count(&self) -> u32 {
        (2 * (self.columns - 1) * (self.rows - 1)) as u32
    }

    pub fn triangle(&self, child: u32) -> Option<Triangle> {
        let number = (child < self.child_count()).then_some(child as usize / 2)?;
        let (i, j) = (number % (self.columns - 1), number / (self.columns - 1));
        let cell = self.cell(i, j);
        (cell != Cell::Hole).then(|| self.cell_triangle((i, j), cell == Cell::Flipped, child % 2 == 1))
    }

    /// The table of [`Cell`].
    #[inline(always)]
    fn cell_triangle(&self, (i, j): (usize, usize), is_flipped: bool, is_second: bool) -> Triangle {
        let sample = |across: bool, along: bool| {
            let (i, j) = (i + usize::from(across), j + usize::from(along));
            [i as i32 as f32 * self.spacing[0], self.heights[j * self.columns + i], j as i32 as f32 * self.spacing[1]]
        };
        [sample(is_second, false), sample(false, !(is_second & is_flipped)), sample(true, is_second | is_flipped)]
    }
}
