//! The [engine](crate::traversal)'s steps through the level, and those that enter a placed surface or hull.

use super::body::{PlainStatic, Static};
use super::level::{BODIES_PER_PAGE, Level};
use crate::math::Pose;
use crate::memory::PageSlice;
use crate::narrow::HullIntervals;
use crate::simd::{Simd, f32x8, prefetch, prelude::*};
use crate::surface::{Cursor, MAX_HEIGHT, RayProbe};
use crate::traversal::{Link, MAX_DEPTH, Step, kind};
use crate::tree::bvh::{Bvh, MAX_LEAVES, NODES_PER_PAGE, Node, Paged, height_limit};
use std::hint::select_unpredictable;

const _: () = assert!(height_limit(MAX_LEAVES) as usize + MAX_HEIGHT <= MAX_DEPTH);

/// All that a step reads of a level, by value.
#[derive(Clone, Copy)]
pub(crate) struct LevelView<'a> {
    pub level: &'a Level,
    pub nodes: PageSlice<'a, Node, NODES_PER_PAGE>,
    pub bodies: PageSlice<'a, Static, BODIES_PER_PAGE>,
    pub first_step: Step,
}

impl Level {
    #[inline(always)]
    pub fn view(&self) -> LevelView<'_> {
        LevelView {
            level: self,
            nodes: self.bvh.nodes(),
            bodies: self.bodies.as_slice(),
            first_step: self.first_step(),
        }
    }

    #[inline(always)]
    pub fn bvh(&self) -> &Bvh<Paged> {
        &self.bvh
    }

    /// A root with one child takes no step.
    #[inline(always)]
    fn first_step(&self) -> Step {
        debug_assert_eq!(self.bvh.len(), self.bodies.len(), "leaves are placed when the clock starts");
        Step::first(Link::new(if self.bodies.len() == 1 { kind::STATIC } else { kind::LEVEL_NODE }, 0))
    }

    /// Whether it is too large for a core's own cache.
    #[inline(always)]
    pub fn should_prefetch(&self) -> bool {
        /// With their nodes, these take 800 KB.
        const MAX_CACHED: usize = 4096;
        self.bodies.len() > MAX_CACHED
    }

    /// Starts loading the node or the body that a link names.
    #[inline(always)]
    pub fn prefetch(&self, link: Link) {
        let (node, body) = (self.bvh.address(link.index()).cast::<u8>(), self.bodies.address(link.index()).cast());
        prefetch::<4, _>(select_unpredictable(link.is_leaf(), body, node));
    }
}

impl PlainStatic {
    /// Takes a ray into the frame of a surface's stored triangles, and gives the root's link. The ray is its origin and
    /// its direction, and is `extra` thick in that frame. `None` for any other shape, and for a ray or a scale so large
    /// that they need more care.
    #[inline(always)]
    pub fn enter<'a, S: Simd>(
        &'a self,
        (ray, extra): (f32x8<S>, f32),
        cursor: &mut Cursor<'a>,
        probe: &mut RayProbe,
    ) -> Option<Link> {
        let (root, reach) = match &self.mesh {
            Some(mesh) => (cursor.enter_mesh(mesh), mesh.reach as f32),
            None => self.part.shape.bare_surface().map(|surface| (cursor.enter(surface), surface.stored_reach()))?,
        };
        let (local, thickness) = self.localize(ray);
        probe.aim(local.split(), thickness + extra, reach).then_some(root)
    }

    /// `None` for any shape but a hull that has planes, and as for [`Self::enter`].
    #[inline(always)]
    pub fn cull_hull<S: Simd>(&self, ray: f32x8<S>, limit: f32) -> Option<HullIntervals> {
        HullIntervals::of(&self.part.shape.bare_hull()?.rounded_planes, self.localize(ray), limit)
    }

    #[inline(always)]
    fn localize<S: Simd>(&self, ray: f32x8<S>) -> (f32x8<S>, f32) {
        let composed = &mut None;
        let pose = if self.part.has_offset { composed.insert(self.composed_pose()) } else { &self.root };
        self.frame.localize(pose, ray)
    }

    #[inline(never)]
    fn composed_pose(&self) -> Pose {
        self.pose()
    }
}
