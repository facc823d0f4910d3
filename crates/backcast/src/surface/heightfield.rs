//! A grid of heights, under a pyramid of the lowest and highest ones.
//!
//! A leaf is a block of 2 × 2 cells, whose eight triangles are worked out when a query reaches it. A node stores only
//! the heights of its eight boxes, as their other faces follow from where it lies in the grid.

use super::Triangle;
use super::extremes;
use super::hierarchy::{Axes, Hierarchy, Link, MAX_HEIGHT, Rows, Side};
use crate::error::{Result, check_range, invalid_shape};
use crate::math::{Aabb, DVec3, MAX_LENGTH, Vec3, max, min};
use crate::simd::{LANES, Simd, f32x8, mask32x8, prefetch, prelude::*, u32x8};

/// The most samples along a side. Up to here, `f32` keeps every two neighbours well apart.
const MAX_SIDE: usize = (1 << 20) + 1;

/// The most samples in all: a square of 2¹⁴ cells a side.
const MAX_SAMPLES: usize = 16_385 * 16_385;

/// A leaf loads four heights from each of its rows, so the last row is followed by some that it never uses.
const SPARE_HEIGHTS: usize = 2;

/// A level may have this many times the fewest possible nodes, if that makes them nearer to square.
const NODE_WASTE: f32 = 1.1;

/// How a cell of a [heightfield](crate::Shape::heightfield_with) is cut into its two triangles.
///
/// The table gives the samples at the corners of the cell that starts at sample (i, j). All fronts face up.
///
/// | | First child | Second child |
/// |---|---|---|
/// | `Plain` | (i, j), (i, j+1), (i+1, j) | (i+1, j), (i, j+1), (i+1, j+1) |
/// | `Flipped` | (i, j), (i, j+1), (i+1, j+1) | (i+1, j), (i, j), (i+1, j+1) |
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cell {
    /// Cut from its corner towards −X and +Z to the one towards +X and −Z.
    #[default]
    Plain,
    /// Cut along the other diagonal.
    Flipped,
    /// No triangles. The cell keeps its two child numbers.
    Hole,
}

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

/// The lowest and the highest heights of eight children, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Node([[f32; LANES]; 2]);

/// A grid of nodes. Pairs are along X and then Z.
pub(super) struct Level {
    /// How far each lane's lower and upper faces lie from its node's corner.
    offsets: [[[f32; LANES]; 2]; 2],
    /// What each lane adds to its node's link.
    link_offsets: [u32; LANES],
    /// A node has two to these powers children a side, and eight in all.
    lane_bits: [u32; 2],
    /// A node has two to these powers blocks a side.
    block_bits: [u32; 2],
    first_node: u32,
    width: u32,
}

/// A link is the number of levels from the blocks up to it, from this bit up. Below is the place of its first block:
/// along Z, and then along X.
const HEIGHT_BIT: u32 = 28;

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
        let (cuts, levels, nodes) = Default::default();
        let (heights, bounds) = (heights.into(), Aabb::default());
        Ok(Self {
            columns,
            rows,
            spacing,
            heights,
            cuts,
            levels,
            nodes,
            x_bits: (columns / 2).next_power_of_two().ilog2(),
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

    fn build_pyramid(&mut self) -> Result<()> {
        let (mut levels, mut count) = (Vec::new(), 0);
        let (mut grid, mut block_bits) = ([self.columns / 2, self.rows / 2], [0; 2]);
        let mut grids = vec![grid];
        while levels.is_empty() || grid != [1, 1] {
            let level = self.level_over(grid, block_bits, count);
            (grid, block_bits) = (nodes_over(grid, level.lane_bits), level.block_bits);
            count += grid[0] * grid[1];
            levels.push(level);
            grids.push(grid);
        }
        assert!(levels.len() < MAX_HEIGHT.min(1 << (u32::BITS - HEIGHT_BIT)), "the limits on a grid keep it this low");

        let mut nodes = vec![Node([[f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]]); count];
        for (number, (level, [width, depth])) in levels.iter().zip(grids).enumerate() {
            for (z, x) in (0..depth).flat_map(|z| (0..width).map(move |x| (z, x))) {
                let [low, high] = match number.checked_sub(1) {
                    None => self.block_range(x, z),
                    Some(below) => nodes[levels[below].node(x, z)].range(),
                };
                let [across, along] = level.lane_bits;
                let (Node(ranges), lane) = (
                    &mut nodes[level.node(x >> across, z >> along)],
                    (x % (1 << across)) | (z % (1 << along)) << across,
                );
                (ranges[0][lane], ranges[1][lane]) = (low, high);
            }
        }
        let [low, high] = nodes[count - 1].range();
        if low > high {
            return Err(invalid_shape("a heightfield needs a cell that is not a hole"));
        }
        (self.levels, self.nodes) = (levels.into(), nodes.into());
        let ([left, right], [near, far]) = (self.span(0), self.span(1));
        self.bounds = Aabb { min: Vec3::new(left, low, near), max: Vec3::new(right, high, far) };
        self.reach = extremes::highest(self.view(), &|corner| DVec3::from(corner).length());
        Ok(())
    }

    /// The level over a grid of children. Its nodes are as near to square as they can be without many empty lanes,
    /// which a long, narrow grid would otherwise have.
    fn level_over(&self, children: [usize; 2], child_bits: [u32; 2], first_node: usize) -> Level {
        let child_size = [0, 1].map(|axis| (2u64 << child_bits[axis]) as f32 * self.spacing[axis]);
        let choices = [[2, 1], [1, 2], [3, 0], [0, 3]];
        let count = |bits: [u32; 2]| nodes_over(children, bits).iter().product::<usize>() as f32;
        let longest_side = |[x, z]: [u32; 2]| max(child_size[0] * (1 << x) as f32, child_size[1] * (1 << z) as f32);
        let most = NODE_WASTE * choices.map(count).into_iter().fold(f32::INFINITY, min);
        let frugal = choices.into_iter().filter(|&bits| count(bits) <= most);
        let lane_bits = frugal.min_by(|&a, &b| longest_side(a).total_cmp(&longest_side(b))).unwrap_or(choices[0]);

        let places: [[u32; 2]; LANES] =
            std::array::from_fn(|lane| [lane as u32 % (1 << lane_bits[0]), lane as u32 >> lane_bits[0]]);
        let faces = |axis: usize| [0, 1].map(|side| places.map(|place| (place[axis] + side) as f32 * child_size[axis]));
        // Lanes that lie outside the grid are never entered, so their links may be any.
        let link_offset = |[x, z]: [u32; 2]| {
            let blocks = (u64::from(z) << (child_bits[1] + self.x_bits)) + (u64::from(x) << child_bits[0]);
            (blocks as u32).wrapping_sub(1 << HEIGHT_BIT)
        };
        Level {
            offsets: [faces(0), faces(1)],
            link_offsets: places.map(link_offset),
            lane_bits,
            block_bits: [0, 1].map(|axis| child_bits[axis] + lane_bits[axis]),
            first_node: first_node as u32,
            width: nodes_over(children, lane_bits)[0] as u32,
        }
    }

    #[inline(always)]
    pub(super) fn view(&self) -> &Self {
        self
    }

    /// The place of a link's first block.
    #[inline(always)]
    fn block_of(&self, link: Link) -> (usize, usize) {
        ((link & ((1 << self.x_bits) - 1)) as usize, ((link % (1 << HEIGHT_BIT)) >> self.x_bits) as usize)
    }

    /// The lowest and the highest corner of a block's triangles.
    #[inline]
    fn block_range(&self, x: usize, z: usize) -> [f32; 2] {
        let (in_use, heights) = (self.block_cuts(x, z).0, self.block_heights(x, z));
        let mut range = [f32::INFINITY, f32::NEG_INFINITY];
        for (i, j) in [(0, 0), (1, 0), (0, 1), (1, 1)] {
            if in_use >> first_lane(i, j) & 1 == 1 {
                let [a, b, c, d] = [heights[j][i], heights[j][i + 1], heights[j + 1][i], heights[j + 1][i + 1]];
                range = [min(range[0], min(min(a, b), min(c, d))), max(range[1], max(max(a, b), max(c, d)))];
            }
        }
        range
    }

    /// Where the cells that are not holes start and end along X, or along Z for `axis` 1.
    fn span(&self, axis: usize) -> [f32; 2] {
        let cells = [self.columns - 1, self.rows - 1];
        let cell = |line: usize, other: usize| if axis == 0 { self.cell(line, other) } else { self.cell(other, line) };
        let is_solid = |&line: &usize| (0..cells[1 - axis]).any(|other| cell(line, other) != Cell::Hole);
        let ends = [(0..cells[axis]).find(is_solid), (0..cells[axis]).rfind(is_solid).map(|last| last + 1)];
        ends.map(|line| line.unwrap_or_default() as f32 * self.spacing[axis])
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

    fn cell(&self, i: usize, j: usize) -> Cell {
        match self.cuts.get(self.block_number(i / 2, j / 2)).map_or(0, |cuts| cuts >> first_lane(i, j) & 0b11) {
            0b00 => Cell::Plain,
            0b01 => Cell::Flipped,
            _ => Cell::Hole,
        }
    }

    #[inline(always)]
    fn block_number(&self, x: usize, z: usize) -> usize {
        z * (self.columns / 2) + x
    }

    /// The lanes of a block that hold a triangle, and the lanes of its flipped cells.
    #[inline(always)]
    fn block_cuts(&self, x: usize, z: usize) -> (u8, u8) {
        let cuts = self.cuts.get(self.block_number(x, z)).copied().unwrap_or(0);
        let both_lanes = |first_lanes: u8| (first_lanes & 0b0101_0101) * 0b11;
        // Where a side has an odd number of cells, its last blocks are half outside.
        let across = if 2 * x + 2 < self.columns { u8::MAX } else { 0b0011_0011 };
        let along = if 2 * z + 2 < self.rows { u8::MAX } else { 0b0000_1111 };
        (across & along & !both_lanes(cuts >> 1), both_lanes(cuts))
    }

    /// A block's three rows of heights, and one more column. Those outside the grid are any others.
    #[inline(always)]
    fn block_heights(&self, x: usize, z: usize) -> [[f32; 4]; 3] {
        let row = |j: usize| *self.heights[j * self.columns + 2 * x..].first_chunk().expect("spare heights follow");
        [row(2 * z), row(2 * z + 1), row((2 * z + 2).min(self.rows - 1))]
    }
}

/// The lane of a cell's first triangle within its block. Its second has the next.
#[inline(always)]
fn first_lane(i: usize, j: usize) -> usize {
    2 * (i % 2) + 4 * (j % 2)
}

fn nodes_over(children: [usize; 2], lane_bits: [u32; 2]) -> [usize; 2] {
    [children[0].div_ceil(1 << lane_bits[0]), children[1].div_ceil(1 << lane_bits[1])]
}

impl Node {
    fn range(&self) -> [f32; 2] {
        [self.0[0].into_iter().fold(f32::INFINITY, min), self.0[1].into_iter().fold(f32::NEG_INFINITY, max)]
    }
}

impl Level {
    #[inline(always)]
    fn node(&self, x: usize, z: usize) -> usize {
        self.first_node as usize + z * self.width as usize + x
    }

    #[inline(always)]
    fn node_over_block(&self, (x, z): (usize, usize)) -> usize {
        self.node(x >> self.block_bits[0], z >> self.block_bits[1])
    }
}

/// A node, and where it lies.
#[derive(Clone, Copy)]
pub(super) struct PlacedNode<'a> {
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
