//! A block of 2 × 2 cells: its heights, its cuts, and which lane each of its triangles has.

use super::{Cell, Heightfield};

impl Heightfield {
    pub(super) fn cell(&self, i: usize, j: usize) -> Cell {
        match self.cuts.get(self.block_number(i / 2, j / 2)).map_or(0, |cuts| cuts >> first_lane(i, j) & 0b11) {
            0b00 => Cell::Plain,
            0b01 => Cell::Flipped,
            _ => Cell::Hole,
        }
    }

    #[inline(always)]
    pub(super) fn block_number(&self, x: usize, z: usize) -> usize {
        z * (self.columns / 2) + x
    }

    /// The lanes of a block that hold a triangle, and the lanes of its flipped cells.
    #[inline(always)]
    pub(super) fn block_cuts(&self, x: usize, z: usize) -> (u8, u8) {
        if self.cuts.is_empty() & (2 * x + 2 < self.columns) & (2 * z + 2 < self.rows) {
            return (u8::MAX, 0);
        }
        let cuts = self.cuts.get(self.block_number(x, z)).copied().unwrap_or(0);
        let both_lanes = |first_lanes: u8| (first_lanes & 0b0101_0101) * 0b11;
        // Where a side has an odd number of cells, its last blocks are half outside.
        let across = if 2 * x + 2 < self.columns { u8::MAX } else { 0b0011_0011 };
        let along = if 2 * z + 2 < self.rows { u8::MAX } else { 0b0000_1111 };
        (across & along & !both_lanes(cuts >> 1), both_lanes(cuts))
    }

    /// A block's three rows of heights, and one more column. Those outside the grid are any others.
    #[inline(always)]
    pub(super) fn block_heights(&self, x: usize, z: usize) -> [[f32; 4]; 3] {
        let row = |j: usize| *self.heights[j * self.columns + 2 * x..].first_chunk().expect("spare heights follow");
        [row(2 * z), row(2 * z + 1), row((2 * z + 2).min(self.rows - 1))]
    }
}

/// The lane of a cell's first triangle within its block. Its second has the next.
#[inline(always)]
pub(super) fn first_lane(i: usize, j: usize) -> usize {
    2 * (i % 2) + 4 * (j % 2)
}
