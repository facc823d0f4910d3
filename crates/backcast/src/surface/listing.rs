//! All the triangles that a ray may cross, on the engine's breadth-first loop.

use super::heightfield::Heightfield;
use super::mesh::Mesh;
use super::probes::{MovingAabb, NodeView, RayProbe, Region, SurfaceProbe};
use super::steps::Cursor;
use super::{Surface, Triangle, Triangles, with_hierarchy};
use crate::simd::{Lanes, Simd, dispatch, left_pack, prelude::*, u32x8};
use crate::traversal::breadth_first::Children;
use crate::traversal::{Intervals, Link, Listing, Node, kind, traverse_breadth_first};
use crate::tree::{Cast, Mask};
use std::ops::ControlFlow;

/// This many leaves are culled in a row, before any of their remaining triangles is visited.
const LEAVES_AT_ONCE: usize = 32;

/// This many of a node's children start to load. A ray seldom meets more.
const PREFETCHED: usize = 3;

const _: () = assert!(super::MAX_HEIGHT <= crate::traversal::worklist::MAX_HEIGHT);

impl Surface {
    /// Offers `visit` every triangle that a ray may meet, in no set order. The region's AABB is the ray's tolerance.
    #[inline(never)]
    pub fn list_along(&self, region: &Region, mask: Mask, visit: &mut dyn FnMut(&Triangle, u32)) {
        dispatch!(simd => {
            let (mover, motion) = MovingAabb::new(simd, region, self.scale(), self.stored_reach());
            if !mover.is_thin() {
                return self.cast_aabb(region, 1.0, mask, &mut |triangle: &Triangle, child| {
                    visit(triangle, child);
                    Cast::Continue
                });
            }
            let (probe, limit) = (RayProbe::new(simd, mover), motion.length_at(1.0));
            let mut query = AllTriangles { surface: self, cursor: Cursor::OUTSIDE, probe, limit, mask, visit };
            let root = match &self.triangles {
                Triangles::Mesh(mesh) => query.cursor.enter_mesh(mesh),
                Triangles::Heightfield(field) => field.root(),
            };
            let _ = match root.is_leaf() {
                true => query.visit_leaves(simd, &[root.0]),
                false => traverse_breadth_first(simd, &mut query, root.0),
            };
        })
    }
}

/// Its node and leaf ids are links.
struct AllTriangles<'s> {
    surface: &'s Surface,
    cursor: Cursor<'s>,
    probe: RayProbe,
    limit: f32,
    mask: Mask,
    visit: &'s mut dyn FnMut(&Triangle, u32),
}

impl<S: Simd> Listing<S> for AllTriangles<'_> {
    #[inline(always)]
    fn test_node(&mut self, simd: S, node: u32) -> [Children<S>; 2] {
        let (Intervals { entry, exit }, links) =
            with_hierarchy!(self.surface, hierarchy => hierarchy.test_node(simd, Link(node), &self.probe, self.limit));
        let (is_met, is_leaf) = (entry.simd_le(exit), Link::are_leaves(links));
        // A lane beyond those that are met holds a link all the same, which only wastes its hint.
        let met = left_pack(links, is_met).to_array().map(Link);
        match self.surface.triangles {
            Triangles::Mesh(_) if !self.cursor.should_prefetch() => {}
            Triangles::Mesh(_) => {
                met[..PREFETCHED].iter().for_each(|&link| self.cursor.prefetch::<{ kind::MESH_NODE }>(link))
            }
            Triangles::Heightfield(ref field) => met[..PREFETCHED].iter().for_each(|&link| field.prefetch(link)),
        }
        let (met, leaves) = (is_met.to_bitmask() as u8, is_leaf.to_bitmask() as u8);
        [(links, Lanes(met & !leaves)), (links, Lanes(met & leaves))]
    }

    #[inline(always)]
    fn visit_leaves(&mut self, simd: S, leaves: &[u32]) -> ControlFlow<()> {
        with_hierarchy!(self.surface, hierarchy => for leaves in leaves.chunks(LEAVES_AT_ONCE) {
            let (mut left, mut count) = ([(0, 0); LEAVES_AT_ONCE], 0);
            for &leaf in leaves {
                let lanes = hierarchy.test_leaf(simd, Link(leaf).index(), &self.probe, self.limit);
                left[count % LEAVES_AT_ONCE] = (leaf, lanes);
                count += usize::from(lanes != 0);
            }
            for &(leaf, lanes) in &left[..count] {
                let index = Link(leaf).index();
                for lane in Lanes(self.surface.accepted_lanes(self.mask, index, lanes)) {
                    let (triangle, child) = hierarchy.leaf_triangle(index, lane);
                    (self.visit)(&self.surface.as_scaled(triangle), child);
                }
            }
        });
        ControlFlow::Continue(())
    }
}

impl Mesh {
    #[inline(always)]
    fn test_node<S: Simd>(&self, simd: S, link: Link, probe: &RayProbe, limit: f32) -> (Intervals<S>, u32x8<S>) {
        let Node { aabbs, children, orders, .. } = &self.nodes[link.index()];
        let axes = if link.kind() == kind::ORIENTED_NODE { Some(self.axes_of(link.index())) } else { None };
        (probe.test_node(simd, NodeView { aabbs, orders, axes }, limit).0, u32x8::load_array_ref(simd, children))
    }

    #[inline(always)]
    fn test_leaf<S: Simd>(&self, simd: S, index: usize, probe: &RayProbe, limit: f32) -> u8 {
        probe.test_leaf::<S, false>(simd, &self.leaves[index].rows, limit).possible
    }
}

impl Heightfield {
    #[inline(always)]
    fn test_node<S: Simd>(&self, simd: S, link: Link, probe: &RayProbe, limit: f32) -> (Intervals<S>, u32x8<S>) {
        let (aabbs, links, orders) = self.node(simd, link.index());
        (probe.test_node(simd, NodeView { aabbs: &aabbs, orders, axes: None }, limit).0, links)
    }

    #[inline(always)]
    fn test_leaf<S: Simd>(&self, simd: S, index: usize, probe: &RayProbe, limit: f32) -> u8 {
        probe.test_leaf::<S, false>(simd, &self.leaf(simd, index), limit).possible
    }
}
