//! Building a mesh's hierarchy.
//!
//! The triangles are halved again and again, down to leaves. Which of those halves become nodes is then chosen by the
//! same dynamic programme as in the dynamic tree.

use super::split::{Cut, Item, Summary, leaves};
use super::{LEAF, Leaf, Mesh, Node, TURNED, closed, slivers};
use crate::math::{DVec3, dmax, min};
use crate::simd::{Bounds, LANES, Simd, dispatch};
use crate::surface::Triangle;
use crate::surface::hierarchy::{Axes, MAX_HEIGHT, Rows};
use crate::tree::bvh::{best_share, node_cost, shared_costs};
use std::ops::Range;

/// A node can always take in this many levels of halves, by sharing its lanes evenly.
const LEVELS_PER_NODE: u32 = LANES.ilog2();

/// So with no more levels than this, the hierarchy can be made low enough for a walk's stack.
const MAX_LEVELS: u32 = MAX_HEIGHT as u32 * LEVELS_PER_NODE;

/// A half with new axes must be a node of its own, which may leave this many levels of the node above unused.
const LEVELS_PER_TURN: u32 = LEVELS_PER_NODE - 1;

/// How much speed to give up for memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Plan {
    Fastest,
    FullLeaves,
    /// Full leaves, and no axes but X, Y and Z. That takes at most 60 bytes a triangle: 44 in leaves and places, and at
    /// worst four nodes to seven leaves.
    Smallest,
}

/// A range of items, which is a leaf or has two halves.
struct Half {
    /// Along the axes of the half above.
    bounds: Bounds,
    /// The least summed cost of the nodes that these items need if they are given 1 to 8 lanes.
    costs: [f32; LANES],
    items: Range<u32>,
    halves: Option<[u32; 2]>,
    /// The index of the axes that hold from here down, if they are new.
    new_axes: Option<u32>,
    /// The levels below it, with those that turns may waste.
    levels: u32,
}

struct Builder<'a> {
    triangles: &'a [Triangle],
    plan: Plan,
    items: Vec<Item>,
    halves: Vec<Half>,
    axes: Vec<Axes>,
}

/// The parts of a mesh that are filled from the top down.
struct Output {
    nodes: Vec<Node>,
    axes_of_node: Vec<u32>,
    leaves: Vec<Leaf>,
    places: Vec<u32>,
}

pub(super) fn build(triangles: &[Triangle], plan: Plan) -> Mesh {
    let items = triangles.iter().enumerate().map(|(child, corners)| Item::new(corners, child)).collect();
    let halves = Vec::with_capacity(triangles.len() / 3);
    let mut builder = Builder { triangles, plan, items, halves, axes: Vec::new() };
    let whole = dispatch!(simd => builder.halve(simd, 0..triangles.len(), Summary::of(simd, &builder.items), 0));

    let leaves = Vec::with_capacity(builder.halves.len().div_ceil(2));
    let mut output = Output { nodes: Vec::new(), axes_of_node: Vec::new(), leaves, places: vec![0; triangles.len()] };
    let root = builder.emit(&mut output, whole, None, MAX_HEIGHT as u32);
    let corners = triangles.as_flattened().iter();
    Mesh {
        root,
        nodes: output.nodes.into(),
        leaves: output.leaves.into(),
        places: output.places.into(),
        axes_of_node: if builder.axes.is_empty() { Box::default() } else { output.axes_of_node.into() },
        bounds: builder.halves[whole as usize].bounds.aabb(),
        axes: builder.axes.into(),
        reach: corners.map(|&corner| DVec3::from(corner).length_squared()).fold(0.0, dmax).sqrt(),
        is_closed: closed::is_closed(triangles),
    }
}

impl Builder<'_> {
    /// Adds the half for a range that lies `depth` levels down, after all those below it, and gives its index.
    fn halve<S: Simd>(&mut self, simd: S, range: Range<usize>, summary: Summary, depth: u32) -> u32 {
        simd.vectorize(
            #[inline(always)]
            || {
                let (bounds, items) = (summary.union.0, range.start as u32..range.end as u32);
                let mut half = Half { bounds, costs: [0.0; LANES], items, halves: None, new_axes: None, levels: 0 };
                if range.len() > LANES {
                    let cut;
                    (cut, half.new_axes) = self.cut(simd, range.clone(), summary, depth);
                    let levels = 1 + if half.new_axes.is_some() { LEVELS_PER_TURN } else { 0 };
                    let left = self.halve(simd, range.start..range.start + cut.count, cut.sides[0], depth + levels);
                    let right = self.halve(simd, range.start + cut.count..range.end, cut.sides[1], depth + levels);
                    half.halves = Some([left, right]);

                    let (left, right) = (&self.halves[left as usize], &self.halves[right as usize]);
                    let shared = shared_costs(&left.costs, &right.costs);
                    let own_node = node_cost(&bounds) + shared[LANES - 1];
                    for (cost, shared) in half.costs.iter_mut().zip(shared) {
                        *cost = if half.new_axes.is_some() { own_node } else { min(shared, own_node) };
                    }
                    half.levels = levels + left.levels.max(right.levels);
                }
                self.halves.push(half);
                self.halves.len() as u32 - 1
            },
        )
    }

    /// Cuts a range in two, and gives the index of new axes if the sides' boxes lie along such.
    #[inline(always)]
    fn cut<S: Simd>(&mut self, simd: S, range: Range<usize>, mut summary: Summary, depth: u32) -> (Cut, Option<u32>) {
        let (items, mut new_axes) = (&mut self.items[range], None);
        let even_levels = leaves(items.len()).next_power_of_two().ilog2();
        if depth + 1 + LEVELS_PER_TURN + even_levels > MAX_LEVELS {
            return (Cut::even(simd, items, &summary), None);
        }
        if self.plan != Plan::Smallest
            && let Some((axes, count)) = slivers::gather(items, &summary, self.triangles)
        {
            if count < items.len() {
                return (Cut::at(simd, items, count), None);
            }
            items.iter_mut().for_each(|item| *item = slivers::along(&axes, item, self.triangles));
            (summary, new_axes) = (Summary::of(simd, items), Some(self.axes.len() as u32));
            self.axes.push(axes);
        }
        (Cut::cheapest(simd, items, &summary, self.plan != Plan::Fastest), new_axes)
    }

    /// Writes a half as a leaf, or as at most `height` levels of nodes, and gives its link. The root is always a node.
    fn emit(&self, output: &mut Output, index: u32, axes: Option<u32>, height: u32) -> u32 {
        let half = &self.halves[index as usize];
        if half.halves.is_none() && !output.nodes.is_empty() {
            return self.emit_leaf(output, half);
        }
        let (number, axes) = (output.nodes.len(), half.new_axes.or(axes));
        let faces = [[[f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]]; 3];
        output.nodes.push(Node { faces, children: [LEAF; LANES] });
        output.axes_of_node.push(axes.unwrap_or_default());

        let must_be_low = half.levels > (height - 1) * LEVELS_PER_NODE;
        let (mut pending, mut count, mut lane) = ([(index, LANES); LANES], 1, 0);
        while count > 0 {
            count -= 1;
            let (next, lanes) = pending[count];
            let part = &self.halves[next as usize];
            let may_open = lanes > 1 && part.new_axes.is_none();
            match part.halves {
                Some([left, right])
                    if next == index || (may_open && (must_be_low || part.costs[lanes - 1] <= part.costs[0])) =>
                {
                    let costs = [left, right].map(|side| &self.halves[side as usize].costs);
                    let left_lanes = if must_be_low { lanes / 2 } else { best_share(costs[0], costs[1], lanes) };
                    (pending[count], pending[count + 1]) = ((right, lanes - left_lanes), (left, left_lanes));
                    count += 2;
                }
                _ => {
                    let child = self.emit(output, next, axes, height - 1);
                    let node = &mut output.nodes[number];
                    node.children[lane] = child;
                    for (axis, [lower, upper]) in node.faces.iter_mut().enumerate() {
                        (lower[lane], upper[lane]) = (part.bounds.0[axis], -part.bounds.0[axis + 4]);
                    }
                    lane += 1;
                }
            }
        }
        number as u32 | if axes.is_some() { TURNED } else { 0 }
    }

    fn emit_leaf(&self, output: &mut Output, half: &Half) -> u32 {
        let (mut leaf, first) = (Leaf { rows: Rows::ZERO, child_numbers: [0; LANES] }, output.leaves.len() * LANES);
        let items = &self.items[half.items.start as usize..half.items.end as usize];
        for (lane, item) in (0..LANES).zip(items) {
            for (corner, point) in self.triangles[item.child()].iter().enumerate() {
                (0..3).for_each(|axis| leaf.rows.0[axis][corner][lane] = point[axis]);
            }
            (leaf.child_numbers[lane], output.places[item.child()]) = (item.child() as u32, (first + lane) as u32);
        }
        output.leaves.push(leaf);
        LEAF | (first + items.len() - 1) as u32
    }
}
