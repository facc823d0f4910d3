//! A mesh: nodes that are only boxes and children, over leaves of eight triangles.

mod build;
mod closed;
mod slivers;
mod split;

use super::Triangle;
use super::hierarchy::{Axes, Hierarchy, Link, Rows, Side};
use crate::error::{Result, invalid_shape};
use crate::math::Aabb;
use crate::simd::{LANES, Simd, f32x8, prefetch};
use build::Plan;

/// A link leaves room for this many leaves.
const MAX_TRIANGLES: usize = 1 << 28;

/// A mesh is built more tightly if it would take more than this for each triangle. The promise is 64, and the byte that
/// is left pays for the fixed part.
const BYTES_PER_TRIANGLE: usize = 63;

/// A mesh with fewer triangles is mostly its fixed part, and is never built again.
const FEW_TRIANGLES: usize = 64;

/// A core's own cache holds about this many leaves.
const CACHED_LEAVES: usize = 4096;

/// A leaf's link is this bit, its index, and in the last three bits one less than its number of triangles.
const LEAF: u32 = 1 << 31;

/// A node's link is its index, with this bit if its boxes have axes of their own.
const TURNED: u32 = 1 << 30;

pub(crate) struct Mesh {
    root: u32,
    nodes: Box<[Node]>,
    leaves: Box<[Leaf]>,
    /// By child number: eight times its leaf, plus its lane.
    places: Box<[u32]>,
    axes: Box<[Axes]>,
    /// By node: its index in `axes`. Empty if no node is turned.
    axes_of_node: Box<[u32]>,
    pub(super) bounds: Aabb,
    pub(super) reach: f64,
    pub(super) is_closed: bool,
}

#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Node {
    /// By axis: the lower faces, then the upper.
    faces: [[[f32; LANES]; 2]; 3],
    children: [u32; LANES],
}

/// Corners are copied into each triangle, which saves a ray a dependent load.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Leaf {
    rows: Rows,
    child_numbers: [u32; LANES],
}

const _: () = assert!(size_of::<Node>() == 224 && size_of::<Leaf>() == 320);

impl Mesh {
    /// The corners must be finite, and within the largest length.
    pub fn new(triangles: &[Triangle]) -> Result<Self> {
        let count = triangles.len();
        if count == 0 {
            return Err(invalid_shape("a mesh needs a triangle"));
        }
        if count > MAX_TRIANGLES {
            return Err(invalid_shape(format!("a mesh has at most {MAX_TRIANGLES} triangles, not {count}")));
        }
        let is_small =
            |mesh: &Self| count < FEW_TRIANGLES || size_of::<Self>() + mesh.heap_bytes() <= BYTES_PER_TRIANGLE * count;
        let mut roomy = [Plan::Fastest, Plan::FullLeaves].into_iter().map(|plan| build::build(triangles, plan));
        Ok(roomy.find(is_small).unwrap_or_else(|| build::build(triangles, Plan::Smallest)))
    }

    /// The memory that it points to.
    pub(super) fn heap_bytes(&self) -> usize {
        let Self { nodes, leaves, places, axes, axes_of_node, .. } = self;
        let turns = size_of_val(&**axes) + size_of_val(&**axes_of_node);
        size_of_val(&**nodes) + size_of_val(&**leaves) + size_of_val(&**places) + turns
    }

    #[inline(always)]
    pub(super) fn view(&self) -> View<'_> {
        View { mesh: self, nodes: &self.nodes, leaves: &self.leaves }
    }

    #[inline]
    pub fn child_count(&self) -> u32 {
        self.places.len() as u32
    }

    pub fn triangle(&self, child: u32) -> Option<Triangle> {
        let place = *self.places.get(child as usize)? as usize;
        Some(self.leaves[place / LANES].rows.triangle(place % LANES))
    }
}

#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    mesh: &'a Mesh,
    nodes: &'a [Node],
    leaves: &'a [Leaf],
}

#[inline(always)]
fn node_index(node: Link) -> usize {
    (node & !TURNED) as usize
}

#[inline(always)]
fn leaf_index(leaf: Link) -> usize {
    (leaf & !LEAF) as usize / LANES
}

impl<'a> Hierarchy for View<'a> {
    type Node = &'a Node;

    #[inline(always)]
    fn root(self) -> Link {
        self.mesh.root
    }

    #[inline(always)]
    fn is_leaf(link: Link) -> bool {
        link & LEAF != 0
    }

    #[inline(always)]
    fn node(self, link: Link) -> &'a Node {
        &self.nodes[node_index(link)]
    }

    #[inline(always)]
    fn axes(self, link: Link) -> Option<Axes> {
        (link & TURNED != 0).then(|| self.mesh.axes[self.mesh.axes_of_node[node_index(link)] as usize])
    }

    #[inline(always)]
    fn faces<S: Simd>(simd: S, Node { faces, .. }: &'a Node, [x, y, z]: [Side; 3]) -> [f32x8<S>; 3] {
        [x.row(simd, &faces[0]), y.row(simd, &faces[1]), z.row(simd, &faces[2])]
    }

    #[inline(always)]
    fn child(node: &'a Node, lane: usize) -> Link {
        node.children[lane]
    }

    #[inline(always)]
    fn children<S: Simd>(_: S, node: &'a Node) -> [Link; LANES] {
        node.children
    }

    #[inline(always)]
    fn read_leaf<S: Simd, T>(self, _: S, leaf: Link, read: impl FnOnce(&Rows, u8) -> T) -> T {
        read(&self.leaves[leaf_index(leaf)].rows, ((2u32 << (leaf % LANES as u32)) - 1) as u8)
    }

    #[inline(always)]
    fn child_number(self, leaf: Link, lane: usize) -> u32 {
        self.leaves[leaf_index(leaf)].child_numbers[lane]
    }

    #[inline(always)]
    fn outgrows_cache(self) -> bool {
        self.leaves.len() > CACHED_LEAVES
    }

    #[inline(always)]
    fn prefetch(self, link: Link) {
        let node = self.nodes.as_ptr().wrapping_add(node_index(link)).cast::<u8>();
        let leaf = self.leaves.as_ptr().wrapping_add(leaf_index(link)).cast::<u8>();
        prefetch::<5, _>(std::hint::select_unpredictable(Self::is_leaf(link), leaf, node));
    }
}
