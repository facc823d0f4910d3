//! A mesh: nodes that are only AABBs and children, over leaves of eight triangles.

mod build;
mod categories;
mod closed;
mod extent;
mod slivers;

pub(crate) use categories::Categories;

use super::Triangle;
use super::extremes::{self, Element};
use super::triangles::Rows;
use crate::error::{Result, invalid_shape};
use crate::math::Aabb;
use crate::simd::LANES;
use crate::traversal::{Link, Node, kind};
use build::Plan;

/// A link leaves room for this many leaves.
const MAX_TRIANGLES: usize = 1 << 28;

/// A mesh is built more tightly if it would take more than this for each triangle. The promise is 64, and the bytes
/// that are left pay for categories and the fixed part.
const BYTES_PER_TRIANGLE: usize = 62;

/// A mesh with fewer triangles is mostly its fixed part, and is never built again.
const FEW_TRIANGLES: usize = 64;

/// The axes along which a node's boxes lie, in the frame of the triangles.
pub(super) type Axes = [[f32; 3]; 3];

#[repr(C)]
pub(crate) struct Mesh {
    pub(super) root: Link,
    /// Whether queries should prefetch what they will read of it.
    pub(super) is_large: bool,
    /// Whether a line through its AABB meets fewer than one triangle's, on average.
    pub is_sparse: bool,
    pub reach: f64,
    pub(super) nodes: Box<[Node]>,
    pub(super) leaves: Box<[Leaf]>,
    pub categories: Option<Box<Categories>>,
    /// By child number: eight times its leaf, plus its lane.
    places: Box<[u32]>,
    axes: Box<[Axes]>,
    /// By node: its index in `axes`. Empty if no node is oriented.
    axes_of_node: Box<[u32]>,
    pub(super) bounds: Aabb,
    pub(super) is_closed: bool,
}

/// Vertices are copied into each triangle, which saves a ray a dependent load.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct Leaf {
    pub rows: Rows,
    pub child_numbers: [u32; LANES],
}

const _: () = assert!(size_of::<Leaf>() == 320);

impl Mesh {
    /// The vertices must be finite, and within the largest length.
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
        let mut roomy =
            [Plan::Fastest, Plan::FullerLeaves, Plan::FullLeaves].into_iter().map(|plan| build::build(triangles, plan));
        Ok(roomy.find(is_small).unwrap_or_else(|| build::build(triangles, Plan::Smallest)))
    }

    /// Gives each triangle a category, in the order of their numbers.
    pub fn with_categories(self, categories: impl Iterator<Item = u64>) -> Result<Self> {
        let categories = Categories::new(categories, &self.places, self.leaves.len())?;
        Ok(Self { categories: Some(Box::new(categories)), ..self })
    }

    /// A triangle's own category. `None` if they have none, or beyond the last.
    pub fn category(&self, child: u32) -> Option<u64> {
        Some(self.categories.as_ref()?.at(*self.places.get(child as usize)?))
    }

    /// The heap memory that it owns.
    pub fn heap_bytes(&self) -> usize {
        let Self { nodes, leaves, places, axes, axes_of_node, .. } = self;
        let categories = self.categories.as_deref().map_or(0, Categories::heap_bytes);
        let oriented = size_of_val(&**axes) + size_of_val(&**axes_of_node);
        size_of_val(&**nodes) + size_of_val(&**leaves) + size_of_val(&**places) + oriented + categories
    }

    /// The axes of a node of [`kind::ORIENTED_NODE`].
    #[inline(always)]
    pub(super) fn axes_of(&self, node: usize) -> &Axes {
        &self.axes[self.axes_of_node[node] as usize]
    }

    /// The triangle in a lane that is in use, and its child number.
    #[inline(always)]
    pub(super) fn leaf_triangle(&self, index: usize, lane: usize) -> (Triangle, u32) {
        (self.leaves[index].rows.triangle(lane), self.leaves[index].child_numbers[lane])
    }

    /// The highest value of a convex function at any vertex.
    pub(super) fn highest(&self, value: &dyn Fn([f32; 3]) -> f64) -> f64 {
        let read = |link: Link| {
            if link.kind() == kind::MESH_LEAF {
                return Element::Leaf(self.leaves[link.index()].rows);
            }
            let Node { aabbs, children: links, .. } = self.nodes[link.index()];
            Element::Node {
                aabbs,
                links,
                axes: (link.kind() == kind::ORIENTED_NODE).then(|| *self.axes_of(link.index())),
            }
        };
        extremes::highest(&read, self.root, value, f64::NEG_INFINITY)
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
