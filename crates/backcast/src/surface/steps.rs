//! The [engine](crate::traversal)'s steps through a mesh or a heightfield.

use super::heightfield::Heightfield;
use super::mesh::{Leaf, Mesh};
use super::probes::{NodeView, RayProbe, SurfaceProbe};
use super::triangles::Verdict;
use super::{Surface, Triangle, Triangles};
use crate::simd::{LANES, Lanes, Simd, prefetch};
use crate::traversal::{Kind, Link, Node, Stack, Step, kind};
use crate::tree::Mask;
use std::hint::select_unpredictable;

/// The surface that a query is in, and its last leaf's verdict.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    /// The stored nodes, and a mesh's leaves, copied here to save each step a load.
    nodes: &'a [Node],
    leaves: &'a [Leaf],
    source: Source<'a>,
    /// Of the triangles that await the exact test.
    verdict: Verdict,
    is_large: bool,
    ends_if_certain: bool,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    None,
    Mesh(&'a Mesh),
    Heightfield(&'a Heightfield),
}

impl<'a> Cursor<'a> {
    pub const OUTSIDE: Self = Self {
        nodes: &[],
        leaves: &[],
        source: Source::None,
        verdict: Verdict { possible: 0, certain: 0 },
        is_large: false,
        ends_if_certain: false,
    };

    /// Moves on to a surface, and gives its root's link.
    #[inline(always)]
    pub fn enter(&mut self, surface: &'a Surface) -> Link {
        match &surface.triangles {
            Triangles::Mesh(mesh) => self.enter_mesh(mesh),
            Triangles::Heightfield(field) => {
                (self.nodes, self.source, self.is_large) = (&field.top, Source::Heightfield(field), false);
                field.top.len().checked_sub(1).map_or_else(|| field.root(), |root| Link::new(kind::MESH_NODE, root))
            }
        }
    }

    #[inline(always)]
    pub fn enter_mesh(&mut self, mesh: &'a Mesh) -> Link {
        (self.nodes, self.leaves, self.source) = (&mesh.nodes, &mesh.leaves, Source::Mesh(mesh));
        self.is_large = mesh.is_large;
        mesh.root
    }

    /// Sets whether a leaf that is certain of a hit ends the query, which then needs no exact test. It forgets the last
    /// leaf.
    #[inline(always)]
    pub fn end_if_certain(&mut self, ends: bool) {
        (self.ends_if_certain, self.verdict.certain) = (ends, 0);
    }

    /// Whether a certain hit in a leaf has ended the query.
    #[inline(always)]
    pub fn has_ended(&self) -> bool {
        self.ends_if_certain & self.is_certain()
    }

    /// Takes a step of one of a surface's kinds of node and leaf. A leaf leads to [`kind::EXACT`] if it may be hit.
    #[inline(always)]
    pub fn step<S: Simd, const ORDERED: bool, const KIND: Kind>(
        &mut self,
        simd: S,
        probe: &impl SurfaceProbe,
        stack: &mut Stack,
        step: Step,
    ) -> Step {
        let index = step.link.index();
        match KIND {
            kind::MESH_NODE | kind::ORIENTED_NODE => {
                let axes = match self.source {
                    Source::Mesh(mesh) if KIND == kind::ORIENTED_NODE => Some(mesh.axes_of(index)),
                    _ => None,
                };
                let node @ Node { aabbs, orders, .. } = &self.nodes[index];
                let (intervals, order) = probe.test_node(simd, NodeView { aabbs, orders, axes }, stack.limit);
                stack.push_children::<S, ORDERED>(step, intervals, node.links(simd), order)
            }
            kind::MESH_LEAF => self.after_leaf::<ORDERED>(
                probe.test_leaf::<S, ORDERED>(simd, &self.leaves[index].rows, stack.limit),
                stack,
                step,
            ),
            kind::FIELD_NODE => {
                let (aabbs, links, orders) = self.heightfield().node(simd, index);
                let (intervals, order) =
                    probe.test_node(simd, NodeView { aabbs: &aabbs, orders, axes: None }, stack.limit);
                stack.push_children::<S, ORDERED>(step, intervals, links, order)
            }
            kind::FIELD_LEAF => {
                let rows = self.heightfield().leaf(simd, index);
                self.after_leaf::<ORDERED>(probe.test_leaf::<S, ORDERED>(simd, &rows, stack.limit), stack, step)
            }
            _ => unreachable!("no surface has a link of this kind"),
        }
    }

    #[inline(always)]
    fn after_leaf<const ORDERED: bool>(&mut self, verdict: Verdict, stack: &mut Stack, step: Step) -> Step {
        self.verdict = verdict;
        let next = stack.take_or_pop(step, Link::new(kind::EXACT, step.link.index()), verdict.possible != 0);
        stack.done_or(!ORDERED && self.has_ended(), next)
    }

    /// For a step of [`kind::EXACT`]: drops the triangles whose own categories a mask refuses.
    #[inline(always)]
    pub fn apply_mask(&mut self, mask: &Mask, step: Step) {
        if let Source::Mesh(Mesh { categories: Some(categories), .. }) = self.source {
            self.verdict.possible = categories.accepted(*mask, step.link.index(), self.verdict.possible);
            self.verdict.certain &= self.verdict.possible;
        }
    }

    /// For a step of [`kind::EXACT`] of an ordered ray that any triangle stops: drops those behind a certain hit. If
    /// only that hit is left, it gives two lengths that it lies well between.
    #[inline(always)]
    pub fn keep_nearest<S: Simd>(&mut self, simd: S, probe: &RayProbe) -> Option<[f32; 2]> {
        let lengths = probe.last_depths.get().keep_nearest(simd, &mut self.verdict);
        let Verdict { possible, certain } = self.verdict;
        ((certain != 0) & possible.is_power_of_two()).then_some(lengths)
    }

    /// For a step of [`kind::EXACT`]: whether the query is certain to hit one of the triangles.
    #[inline(always)]
    pub fn is_certain(&self) -> bool {
        self.verdict.certain != 0
    }

    /// For a step of [`kind::EXACT`]: takes one of the triangles to test, as it is stored, with its child number.
    #[inline(always)]
    pub fn next_triangle(&mut self, step: Step) -> Option<(Triangle, u32)> {
        let mut lanes = Lanes(self.verdict.possible);
        let (lane, index) = (lanes.next()? % LANES, step.link.index());
        self.verdict.possible = lanes.0;
        Some(match self.source {
            Source::Heightfield(field) => field.leaf_triangle(index, lane),
            _ => (self.leaves[index].rows.triangle(lane), self.leaves[index].child_numbers[lane]),
        })
    }

    /// Whether a mesh is too large to stay in the caches.
    #[inline(always)]
    pub fn should_prefetch(&self) -> bool {
        self.is_large
    }

    /// Starts loading what a link names, after a step of the kind `AFTER`. A link out of the surface wastes the hint.
    #[inline(always)]
    pub fn prefetch<const AFTER: Kind>(&self, link: Link) {
        if AFTER == kind::FIELD_NODE || AFTER == kind::FIELD_LEAF {
            return self.heightfield().prefetch(link);
        }
        let node = self.nodes.as_ptr().wrapping_add(link.index()).cast::<u8>();
        let leaf = self.leaves.as_ptr().wrapping_add(link.index()).cast::<u8>();
        prefetch::<5, _>(select_unpredictable(link.is_leaf(), leaf, node));
    }

    #[inline(always)]
    fn heightfield(&self) -> &'a Heightfield {
        let Source::Heightfield(field) = self.source else { unreachable!("only a heightfield has such links") };
        field
    }
}
