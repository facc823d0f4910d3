//! Builds the pyramid of lowest and highest heights, and the bounds of the whole.

use super::block::first_lane;
use super::links::{MAX_LEVELS, node_link};
use super::node::{MipLevel, MipNode, Width};
use super::{Cell, Heightfield};
use crate::error::{Result, invalid_shape};
use crate::math::{Aabb, DVec3, Vec3, max, min};
use crate::simd::{Aabbs, Bounds, LANES, dispatch, prelude::*};
use crate::surface::MAX_HEIGHT;
use crate::traversal::{Link, Node, Orders, kind};

/// A level may have this many times the fewest possible nodes, if that makes them nearer to square.
const NODE_WASTE: f32 = 1.1;

/// The levels from this one up take a seventh of a byte a sample in full. The one below would take a byte more.
const LOWEST_IN_FULL: usize = 2;

/// What a heightfield may take, and more than a shape needs beside its heightfield's lists.
const MAX_BYTES_PER_SAMPLE: usize = 7;
const SHAPE_BYTES: usize = 512;

impl Heightfield {
    pub(super) fn build_pyramid(&mut self) -> Result<()> {
        let (mut levels, mut count) = (Vec::new(), 0);
        let mut grid = [self.columns / 2, self.rows / 2];
        let mut grids = vec![grid];
        while levels.is_empty() || grid != [1, 1] {
            let level = self.level_over(grid, &levels, count);
            grid = nodes_over(grid, level.lane_bits);
            count += grid[0] * grid[1];
            levels.push(level);
            grids.push(grid);
        }
        let fits_links = node_link(count, 0).index() == count * MAX_LEVELS;
        assert!(levels.len() <= MAX_HEIGHT.min(MAX_LEVELS) && fits_links, "the limits on a grid keep it this small");

        let mut nodes = vec![MipNode([[f32::INFINITY; LANES]; 2]); count];
        for (number, (level, [width, depth])) in levels.iter().zip(grids).enumerate() {
            for (z, x) in (0..depth).flat_map(|z| (0..width).map(move |x| (z, x))) {
                let [low, high] = match number.checked_sub(1) {
                    None => self.block_range(x, z),
                    Some(below) => nodes[levels[below].node(x, z)].range(),
                };
                let [across, along] = level.lane_bits;
                let (MipNode(ranges), lane) = (
                    &mut nodes[level.node(x >> across, z >> along)],
                    (x % (1 << across)) | (z % (1 << along)) << across,
                );
                (ranges[0][lane], ranges[1][lane]) = (low, -high);
            }
        }
        let [low, high] = nodes[count - 1].range();
        if low > high {
            return Err(invalid_shape("a heightfield needs a cell that is not a hole"));
        }
        (self.levels, self.nodes) = (levels.into(), nodes.into());
        self.top = self.top_in_full();
        let ([left, right], [near, far]) = (self.span(0), self.span(1));
        self.bounds = Aabb { min: Vec3::new(left, low, near), max: Vec3::new(right, high, far) };
        self.reach = self.highest(&|vertex| DVec3::from(vertex).length());
        Ok(())
    }

    /// Empty if it would take the heightfield over its memory, which mostly happens to small ones.
    fn top_in_full(&self) -> Box<[Node]> {
        let spare = (MAX_BYTES_PER_SAMPLE * self.columns * self.rows).saturating_sub(self.heap_bytes() + SHAPE_BYTES);
        let first = self.levels.get(LOWEST_IN_FULL).map(|level| level.first_node as usize);
        let Some(first) = first.filter(|first| (self.nodes.len() - first) * size_of::<Node>() <= spare) else {
            return Box::default();
        };
        let in_full = |place: usize| {
            let level = self.levels.partition_point(|level| level.first_node as usize <= place) - 1;
            let (aabbs, mut children, orders) = dispatch!(simd => {
                let (aabbs, links, &orders) = self.node(simd, node_link(place, level).index());
                (aabbs, links.to_array(), orders)
            });
            if level > LOWEST_IN_FULL {
                children = children.map(|link| Link::new(kind::MESH_NODE, Link(link).index() / MAX_LEVELS - first).0);
            }
            Node { aabbs, children, orders, ..Node::EMPTY }
        };
        (first..self.nodes.len()).map(in_full).collect()
    }

    /// The level over a grid of children. Its nodes are as near to square as they can be without many empty lanes,
    /// which a long, narrow grid would otherwise have.
    fn level_over(&self, children: [usize; 2], lower: &[MipLevel], first_node: usize) -> MipLevel {
        let below = lower.last();
        let child_size = below.map_or(self.spacing.map(|size| 2.0 * size), |below| below.node_size);
        let choices = [[2, 1], [1, 2], [3, 0], [0, 3]];
        let count = |bits: [u32; 2]| nodes_over(children, bits).iter().product::<usize>() as f32;
        let longest_side = |[x, z]: [u32; 2]| max(child_size[0] * (1 << x) as f32, child_size[1] * (1 << z) as f32);
        let most = NODE_WASTE * choices.map(count).into_iter().fold(f32::INFINITY, min);
        let frugal = choices.into_iter().filter(|&bits| count(bits) <= most);
        let lane_bits = frugal.min_by(|&a, &b| longest_side(a).total_cmp(&longest_side(b))).unwrap_or(choices[0]);

        let places: [[u32; 2]; LANES] =
            std::array::from_fn(|lane| [lane as u32 % (1 << lane_bits[0]), lane as u32 >> lane_bits[0]]);
        let mut aabbs = Aabbs::EMPTY;
        for (lane, [x, z]) in places.into_iter().enumerate() {
            let corner = |x: u32, z: u32| Vec3::new(x as f32 * child_size[0], 0.0, z as f32 * child_size[1]);
            aabbs.set(lane, &Bounds::new(Aabb { min: corner(x, z), max: corner(x + 1, z + 1) }));
        }
        // Lanes that lie outside the grid are never entered, so their links may be any.
        let (first, next, row) = match below {
            None => (Link::new(kind::FIELD_LEAF, 0), 1, self.leaf_width.count),
            Some(below) => {
                (node_link(below.first_node as usize, lower.len() - 1), MAX_LEVELS as u32, below.width.count)
            }
        };
        let offset = |children: u32| Link::offset(children * next);
        MipLevel {
            faces: [[aabbs.0[0], aabbs.0[3]], [aabbs.0[2], aabbs.0[5]]],
            links: places.map(|[x, z]| first.0.wrapping_add(offset(x + z * row))),
            orders: dispatch!(simd => Orders::of(simd, &aabbs)),
            link_steps: [1 << lane_bits[0], row << lane_bits[1]].map(offset),
            node_size: [0, 1].map(|axis| child_size[axis] * (1 << lane_bits[axis]) as f32),
            lane_bits,
            first_node: first_node as u32,
            width: Width::new(nodes_over(children, lane_bits)[0]),
        }
    }

    /// The lowest and the highest vertex of a block's triangles.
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
}

fn nodes_over(children: [usize; 2], lane_bits: [u32; 2]) -> [usize; 2] {
    [children[0].div_ceil(1 << lane_bits[0]), children[1].div_ceil(1 << lane_bits[1])]
}
