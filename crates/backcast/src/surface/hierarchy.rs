//! What a walk needs to know of a mesh or a heightfield.

use super::Triangle;
use crate::simd::{LANES, Simd, f32x8, prelude::*};

/// No path from the root to a leaf passes more nodes than this, so a walk's stack has a fixed size.
pub(super) const MAX_HEIGHT: usize = 16;

/// Names a node or a leaf, in a way that is the hierarchy's own.
pub(super) type Link = u32;

/// The axes along which a node's boxes lie, in the frame of the triangles.
pub(super) type Axes = [[f32; 3]; 3];

/// Eight triangles, by axis, then by corner, then by lane.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Rows(pub [[[f32; LANES]; 3]; 3]);

impl Rows {
    pub const ZERO: Self = Self([[[0.0; LANES]; 3]; 3]);

    /// One coordinate of one corner of each triangle.
    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, axis: Axis, corner: usize) -> f32x8<S> {
        f32x8::from_slice(simd, &self.0.as_flattened().as_flattened()[axis as usize + corner * LANES..][..LANES])
    }

    #[inline(always)]
    pub fn triangle(&self, lane: usize) -> Triangle {
        let [x, y, z] = &self.0;
        let corner = |index: usize| [x[index][lane], y[index][lane], z[index][lane]];
        [corner(0), corner(1), corner(2)]
    }
}

/// Picks the lower or the upper faces of a node's boxes. It is the offset of their row, which saves a multiplication.
#[derive(Clone, Copy)]
#[repr(usize)]
pub(super) enum Side {
    Lower = 0,
    Upper = LANES,
}

impl Side {
    #[inline(always)]
    pub fn new(is_upper: bool) -> Self {
        std::hint::select_unpredictable(is_upper, Self::Upper, Self::Lower)
    }

    #[inline(always)]
    pub fn row<S: Simd>(self, simd: S, faces: &[[f32; LANES]; 2]) -> f32x8<S> {
        f32x8::from_slice(simd, &faces.as_flattened()[self as usize..][..LANES])
    }
}

/// Picks an axis of [`Rows`], in the same way.
#[derive(Clone, Copy)]
#[repr(usize)]
pub(super) enum Axis {
    X = 0,
    Y = 3 * LANES,
    Z = 6 * LANES,
}

/// A borrowed view of a hierarchy, small enough for a walk to keep in registers.
pub(super) trait Hierarchy: Copy {
    type Node: Copy;

    /// It is a node.
    fn root(self) -> Link;

    fn is_leaf(link: Link) -> bool;

    fn node(self, link: Link) -> Self::Node;

    /// `None` for a node whose boxes lie along X, Y and Z.
    fn axes(self, link: Link) -> Option<Axes>;

    /// On each axis, one side's faces of a node's eight boxes. An unused lane is inverted and infinite on Y.
    fn faces<S: Simd>(simd: S, node: Self::Node, sides: [Side; 3]) -> [f32x8<S>; 3];

    fn child(node: Self::Node, lane: usize) -> Link;

    fn children<S: Simd>(simd: S, node: Self::Node) -> [Link; LANES];

    /// Calls `read` with a leaf's triangles and the lanes that are in use. The other lanes hold finite numbers.
    fn read_leaf<S: Simd, T>(self, simd: S, leaf: Link, read: impl FnOnce(&Rows, u8) -> T) -> T;

    /// The number by which queries name a triangle of a leaf.
    fn child_number(self, leaf: Link, lane: usize) -> u32;

    /// Whether a lone walk gains by loading the children that it will come back to.
    fn outgrows_cache(self) -> bool;

    /// Starts loading a node or a leaf.
    fn prefetch(self, link: Link);
}
