//! A grid of heights, under a pyramid of the lowest and highest ones.
//!
//! A leaf is a block of 2 × 2 cells, whose eight triangles are worked out when a query reaches it. A node stores only
//! the heights of its eight boxes, as their other faces follow from where it lies in the grid.

mod block;
mod build;
mod cell;
mod node;
mod pyramid;
mod traversal;

pub use cell::Cell;

use super::Triangle;
use crate::math::Aabb;
use node::{Level, Node};

pub(crate) struct Heightfield {
    columns: usize,
    rows: usize,
    spacing: [f32; 2],
    heights: Box<[f32]>,
    /// For each block, two bits a cell: the lower says flipped, and the upper says hole. Empty if all are plain.
    cuts: Box<[u8]>,
    /// From the level whose children are blocks up to the root's.
    levels: Box<[Level]>,
    nodes: Box<[Node]>,
    /// The bits of a link that hold a block's place along X.
    x_bits: u32,
    pub(super) bounds: Aabb,
    pub(super) reach: f64,
}

impl Heightfield {
    /// The memory that it points to.
    pub(super) fn heap_bytes(&self) -> usize {
        let Self { heights, cuts, levels, nodes, .. } = self;
        size_of_val(&**heights) + size_of_val(&**cuts) + size_of_val(&**levels) + size_of_val(&**nodes)
    }

    #[inline(always)]
    pub(super) fn view(&self) -> &Self {
        self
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
        let steps = match (self.cell(i, j), child % 2) {
            (Cell::Hole, _) => return None,
            (Cell::Plain, 0) => [(0, 0), (0, 1), (1, 0)],
            (Cell::Plain, _) => [(1, 0), (0, 1), (1, 1)],
            (Cell::Flipped, 0) => [(0, 0), (0, 1), (1, 1)],
            (Cell::Flipped, _) => [(1, 0), (0, 0), (1, 1)],
        };
        let sample = |i: usize, j: usize| {
            [i as f32 * self.spacing[0], self.heights[j * self.columns + i], j as f32 * self.spacing[1]]
        };
        Some(steps.map(|(across, along)| sample(i + across, j + along)))
    }
}
