//! Building a mesh's hierarchy: how its triangles are split into leaves, and writing what the [builder](BinaryTree)
//! chooses.

use super::{Axes, Leaf, Mesh, closed, slivers};
use crate::math::{DVec3, dmax};
use crate::simd::{Bounds, LANES, Simd, dispatch};
use crate::surface::triangles::Rows;
use crate::surface::{MAX_HEIGHT, Triangle};
use crate::traversal::{
    BinaryTree, LEVELS_PER_FORCED_NODE, LEVELS_PER_NODE, Link, Node, Orders, Split, Splitter, Subtree, Summary, kind,
    number_of, sort_for_any_hit,
};
use smallvec::SmallVec;

/// With no more binary levels than this, the hierarchy can be made low enough for a query's stack.
const MAX_LEVELS: u32 = MAX_HEIGHT as u32 * LEVELS_PER_NODE;

/// With their nodes these take 6 MB. In a smaller mesh, prefetching costs more than the waits that it saves.
const CACHED_LEAVES: usize = 1 << 14;

/// A leaf's step takes this many times as long as a node's.
const LEAF_STEP_COST: f32 = 1.9;

/// What a leaf costs for its memory, as a multiple of the mean area of a triangle's AABB. Large faces then get leaves of
/// their own, which takes about two bytes a triangle and saves a ray up to a sixth of its leaves.
const LEAF_MEMORY_COST: f32 = 3.0;

/// A cluster holds large faces if their AABBs' areas sum to this many times the same mean. Splitting any other would gain
/// little, or in a sparse mesh would give each triangle a leaf.
const MIN_AREA_TO_SPLIT: f32 = 12.0;

/// How much speed to give up for memory.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Plan {
    Fastest,
    FullerLeaves,
    /// From here on, no cluster is split.
    FullLeaves,
    /// Full leaves, and no axes but X, Y and Z. That takes at most 63 bytes a triangle: 44 in leaves and places, and at
    /// worst four nodes to seven leaves.
    Smallest,
}

/// A subtree's label is the index of the axes that hold from there down, if they are new.
struct TriangleSplitter<'a> {
    triangles: &'a [Triangle],
    plan: Plan,
    /// Of the triangles' AABBs.
    mean_area: f32,
    axes: Vec<Axes>,
}

/// The parts of a mesh that are filled from the top down.
struct Output<'a> {
    triangles: &'a [Triangle],
    binary: &'a BinaryTree,
    nodes: Vec<Node>,
    axes_of_node: Vec<u32>,
    leaves: Vec<Leaf>,
    places: Vec<u32>,
}

pub(super) fn build(triangles: &[Triangle], plan: Plan) -> Mesh {
    let items = triangles.iter().enumerate().map(|(child, vertices)| slivers::item_of(vertices, child)).collect();
    let mut binary = BinaryTree { items, subtrees: Vec::with_capacity(triangles.len() / 3) };
    let total_area: f64 = binary.items.iter().map(|item| f64::from(item.cost())).sum();
    let mean_area = (total_area / triangles.len() as f64) as f32;
    let mut splitter = TriangleSplitter { triangles, plan, mean_area, axes: Vec::new() };
    let whole = dispatch!(simd => binary.build(simd, &mut splitter));

    let (leaves, places) = (Vec::with_capacity(binary.subtrees.len().div_ceil(2)), vec![0; triangles.len()]);
    let mut output = Output { triangles, binary: &binary, nodes: Vec::new(), axes_of_node: Vec::new(), leaves, places };
    let root = output.emit(whole, None, MAX_HEIGHT as u32);
    dispatch!(simd => for node in &mut output.nodes {
        node.orders = Orders::of(simd, &node.aabbs);
    });
    let (vertices, bounds) = (triangles.as_flattened().iter(), binary.subtrees[whole as usize].bounds);
    Mesh {
        root,
        is_large: output.leaves.len() > CACHED_LEAVES,
        is_sparse: total_area < bounds.cost().into(),
        nodes: output.nodes.into(),
        leaves: output.leaves.into(),
        categories: None,
        places: output.places.into(),
        axes_of_node: if splitter.axes.is_empty() { Box::default() } else { output.axes_of_node.into() },
        bounds: bounds.aabb(),
        axes: splitter.axes.into(),
        reach: vertices.map(|&vertex| DVec3::from(vertex).length_squared()).fold(0.0, dmax).sqrt(),
        is_closed: closed::is_closed(triangles),
    }
}

impl Splitter for TriangleSplitter<'_> {
    const CLUSTER: usize = LANES;
    const IS_CLUSTER_A_LEAF: bool = true;

    #[inline(always)]
    fn leaf_cost(&self, bounds: &Bounds) -> f32 {
        LEAF_STEP_COST * bounds.cost() + LEAF_MEMORY_COST * self.mean_area
    }

    #[inline(always)]
    fn should_split_cluster(&self, items: &[Bounds]) -> bool {
        let has_room = matches!(self.plan, Plan::Fastest | Plan::FullerLeaves);
        has_room && items.len() > 1 && items.iter().map(Bounds::cost).sum::<f32>() > MIN_AREA_TO_SPLIT * self.mean_area
    }

    #[inline(always)]
    fn split<S: Simd>(
        &mut self,
        simd: S,
        items: &mut [Bounds],
        mut summary: Summary,
        depth: u32,
    ) -> (Split, Option<u32>) {
        let (even_levels, mut new_axes) = (items.len().div_ceil(LANES).next_power_of_two().ilog2(), None);
        if depth + 1 + LEVELS_PER_FORCED_NODE + even_levels > MAX_LEVELS {
            return (Split::even::<S, LANES>(simd, items, &summary), None);
        }
        if self.plan != Plan::Smallest
            && items.len() > LANES
            && let Some((axes, count)) = slivers::gather(items, &summary, self.triangles)
        {
            if count < items.len() {
                return (Split::at(simd, items, count), None);
            }
            items.iter_mut().for_each(|item| *item = slivers::along(&axes, item, self.triangles));
            (summary, new_axes) = (Summary::of(simd, items), Some(self.axes.len() as u32));
            self.axes.push(axes);
        }
        let split = Split::cheapest::<S, 3, LANES>(simd, items, &summary);
        let max_cost_ratio = match self.plan {
            Plan::Fastest => Some(1.01),
            Plan::FullerLeaves => Some(1.1),
            Plan::FullLeaves | Plan::Smallest => None,
        };
        (split.rounded_to_groups(simd, items, max_cost_ratio), new_axes)
    }
}

impl Output<'_> {
    /// Writes a subtree as a leaf, or as at most `height` levels of nodes, and gives its link.
    fn emit(&mut self, index: u32, axes: Option<u32>, height: u32) -> Link {
        let (binary, subtree) = (self.binary, &self.binary.subtrees[index as usize]);
        if subtree.items.len() <= LANES {
            return self.emit_leaf(subtree);
        }
        let (number, axes, mut children) = (self.nodes.len(), subtree.label.or(axes), SmallVec::<[_; LANES]>::new());
        self.nodes.push(Node::EMPTY);
        self.axes_of_node.push(axes.unwrap_or_default());
        binary.children(index, [true, subtree.levels > (height - 1) * LEVELS_PER_NODE], |child, _| {
            children.push((binary.subtrees[child as usize].bounds, self.emit(child, axes, height - 1)));
        });
        sort_for_any_hit(&mut children, |&(bounds, _)| bounds);
        for (lane, (bounds, link)) in children.iter().enumerate() {
            self.nodes[number].children[lane] = link.0;
            self.nodes[number].aabbs.set(lane, bounds);
        }
        Link::new(if axes.is_some() { kind::ORIENTED_NODE } else { kind::MESH_NODE }, number)
    }

    fn emit_leaf(&mut self, subtree: &Subtree) -> Link {
        let (mut leaf, index) = (Leaf { rows: Rows::UNUSED, child_numbers: [0; LANES] }, self.leaves.len());
        let items = &self.binary.items[subtree.items.start as usize..subtree.items.end as usize];
        for (lane, child) in (0..LANES).zip(items.iter().map(number_of)) {
            for (vertex, point) in self.triangles[child].iter().enumerate() {
                (0..3).for_each(|axis| leaf.rows.0[axis][vertex][lane] = point[axis]);
            }
            (leaf.child_numbers[lane], self.places[child]) = (child as u32, (index * LANES + lane) as u32);
        }
        self.leaves.push(leaf);
        Link::new(kind::MESH_LEAF, index)
    }
}
