//! A heightfield as plain data, and the mesh whose answers it must give.

use super::Pieces;
use crate::Rng;
use backcast::{Cell, Shape};

/// The arguments of `Shape::heightfield_with`.
#[derive(Clone, Debug)]
pub struct Terrain {
    /// Samples in a row.
    pub columns: u32,
    /// A cell's size along X and Z.
    pub cell: [f32; 2],
    /// Row by row.
    pub heights: Vec<f32>,
    /// One for each cell.
    pub cells: Vec<Cell>,
}

impl Terrain {
    /// Level ground at height 0, of `cells` by `cells` plain cells of this size.
    pub fn flat(cells: u32, size: f32) -> Self {
        let (heights, plain) = (vec![0.0; (cells as usize + 1).pow(2)], vec![Cell::Plain; (cells as usize).pow(2)]);
        Self { columns: cells + 1, cell: [size; 2], heights, cells: plain }
    }

    /// Up to `most` samples a side. Some have holes and both diagonals, and some have round numbers, so that answers tie.
    pub fn random(rng: &mut Rng, most: usize) -> Self {
        let (columns, rows, is_round, is_plain) =
            (2 + rng.below(most - 1), 2 + rng.below(most - 1), rng.chance(0.4), rng.chance(0.3));
        let mut number = |low: f32, high: f32| {
            if is_round { (2.0 * rng.range(low, high)).round() / 2.0 } else { rng.range(low, high) }
        };
        let (cell, heights) =
            ([number(0.3, 2.0), number(0.3, 2.0)], (0..columns * rows).map(|_| number(-0.6, 0.6)).collect());
        let kinds = [Cell::Plain, Cell::Plain, Cell::Flipped, Cell::Flipped, Cell::Hole];
        let cut = |number| if is_plain || number == 0 { Cell::Plain } else { kinds[rng.below(kinds.len())] };
        Self { columns: columns as u32, cell, heights, cells: (0..(columns - 1) * (rows - 1)).map(cut).collect() }
    }

    /// The library's heightfield.
    pub fn shape(&self) -> Shape {
        let cut = |number: u32| self.cells[number as usize];
        Shape::heightfield_with(self.columns, self.cell, self.heights.iter().copied(), cut).expect("a legal grid")
    }

    /// Where each sample lies.
    pub fn vertices(&self) -> Vec<[f32; 3]> {
        let place = |(number, &height): (u32, &f32)| {
            [(number % self.columns) as f32 * self.cell[0], height, (number / self.columns) as f32 * self.cell[1]]
        };
        (0..).zip(&self.heights).map(place).collect()
    }

    /// Each triangle's child number and samples, by the manual's table.
    pub fn triangles(&self) -> Vec<(u32, [u32; 3])> {
        let mut triangles = Vec::new();
        for (number, cell) in (0..).zip(&self.cells) {
            let first = number + number / (self.columns - 1);
            let [a, b, c, d] = [first, first + self.columns, first + 1, first + self.columns + 1];
            match cell {
                Cell::Plain => triangles.extend([(2 * number, [a, b, c]), (2 * number + 1, [c, b, d])]),
                Cell::Flipped => triangles.extend([(2 * number, [a, b, d]), (2 * number + 1, [c, a, d])]),
                _ => {}
            }
        }
        triangles
    }

    /// The mesh of the same triangles. Holes take no numbers there, so its children count [`Self::triangles`].
    pub fn mesh(&self) -> Pieces {
        Pieces::mesh(&self.vertices(), &Vec::from_iter(self.triangles().into_iter().map(|(_, corners)| corners)))
    }
}
