//! Checks a heightfield's arguments, and stores its heights and cuts.

use super::block::first_lane;
use super::node::Width;
use super::{Cell, Heightfield};
use crate::error::{Result, check_range, invalid_shape};
use crate::math::{Aabb, MAX_LENGTH};

/// The most samples along a side. Up to here, `f32` keeps every two neighbours well apart.
const MAX_SIDE: usize = (1 << 20) + 1;

/// The most samples in all: a square of 2¹⁴ cells a side.
const MAX_SAMPLES: usize = 16_385 * 16_385;

/// A leaf loads four heights from each of its rows, so the last row is followed by some that it never uses.
const SPARE_HEIGHTS: usize = 2;

impl Heightfield {
    pub fn new(
        columns: u32,
        spacing: [f32; 2],
        heights: impl Iterator<Item = f32>,
        cut: impl FnMut(u32) -> Cell,
    ) -> Result<Self> {
        let columns = columns as usize;
        if !(2..=MAX_SIDE).contains(&columns) {
            return Err(invalid_shape(format!("a heightfield has 2 to {MAX_SIDE} columns, but this has {columns}")));
        }
        for size in spacing {
            check_range("a cell's size", size.into(), size > 0.0, "above 0")?;
        }
        let most = MAX_SAMPLES.min(columns * MAX_SIDE);
        let mut field = Self::of_heights(columns, spacing, heights.take(most + 1).collect(), most)?;
        field.cuts = field.read_cuts(cut);
        field.build_pyramid()?;
        Ok(field)
    }

    /// Checks the grid, and leaves it without cuts and nodes.
    fn of_heights(columns: usize, spacing: [f32; 2], mut heights: Vec<f32>, most: usize) -> Result<Self> {
        let (count, rows) = (heights.len(), heights.len() / columns);
        if count > most {
            return Err(invalid_shape(format!("a heightfield has at most {MAX_SIDE} rows and {MAX_SAMPLES} heights")));
        }
        if count % columns != 0 {
            let last = count % columns;
            return Err(invalid_shape(format!(
                "a heightfield's last row has {last} heights, but it has {columns} columns"
            )));
        }
        if rows < 2 {
            return Err(invalid_shape(format!("a heightfield needs 2 or more rows, but this has {rows}")));
        }
        for (samples, size) in [(columns, spacing[0]), (rows, spacing[1])] {
            let side = (samples - 1) as f32 * size;
            check_range("a heightfield's side", side.min(f32::MAX).into(), side <= MAX_LENGTH, "at most 1e15")?;
        }
        for height in &mut heights {
            check_range("a height", (*height).into(), height.abs() <= MAX_LENGTH, "within ±1e15")?;
            *height += 0.0;
        }
        heights.reserve_exact(SPARE_HEIGHTS);
        heights.extend([0.0; SPARE_HEIGHTS]);
        let (cuts, levels, nodes, top) = Default::default();
        let (heights, bounds) = (heights.into(), Aabb::default());
        Ok(Self {
            columns,
            rows,
            spacing,
            heights,
            cuts,
            levels,
            nodes,
            top,
            leaf_width: Width::new(columns),
            bounds,
            reach: 0.0,
        })
    }

    fn read_cuts(&self, mut cut: impl FnMut(u32) -> Cell) -> Box<[u8]> {
        let mut cuts = Vec::new();
        for j in 0..self.rows - 1 {
            for i in 0..self.columns - 1 {
                let bits = match cut((j * (self.columns - 1) + i) as u32) {
                    Cell::Plain => continue,
                    Cell::Flipped => 0b01,
                    Cell::Hole => 0b10,
                };
                cuts.resize((self.columns / 2) * (self.rows / 2), 0);
                cuts[self.block_number(i / 2, j / 2)] |= bits << first_lane(i, j);
            }
        }
        cuts.into()
    }
}
