//! A ray's steps through a hierarchy of bodies, as far as each body. [`ray_parts`](super::ray_parts) goes on from there.

use super::ray::RayCaster;
use super::ray_state::{RayState, Scene};
use crate::simd::{LANES, Simd, prefetch};
use crate::temporal::body::TrackedBody;
use crate::traversal::{Frontier, Link, MAX_DEPTH, MAX_FRONTIER, Step};
use crate::tree::bvh::{Bvh, MAX_LEAVES, Node, height_limit};

// The stack has room for a frontier, and for a path from any of its nodes to a leaf.
const _: () = assert!(MAX_FRONTIER.div_ceil(LANES - 1) + height_limit(MAX_LEAVES) as usize <= MAX_DEPTH);

/// For how many of a frontier's nearest bodies the samples are loaded. A hit often spares the rest.
const BODIES_AHEAD: usize = 8;

impl<'a> RayCaster<'a> {
    /// A node of the hierarchy that the phase names. In a blend of two times it is made in `blended`.
    #[inline(always)]
    pub(super) fn body_node<'n>(
        &self,
        state: &RayState,
        index: usize,
        blended: &'n mut Option<Node>,
    ) -> (&'a Bvh, &'n Node)
    where
        'a: 'n,
    {
        let bodies = self.bodies.expect("a phase names its hierarchy");
        match self.pass.blend().filter(|_| state.has_keys) {
            Some((to, _)) => (bodies, blended.insert(self.world.broad_phase.between([self.pass.time, to]).node(index))),
            None => (bodies, bodies.node_at(index)),
        }
    }

    /// Whether a step of `kind::BODY_NODE` goes on breadth first. A blended node costs too much to be tested in vain.
    #[inline(always)]
    pub(super) fn takes_frontier(&self, step: Step) -> bool {
        step.is_alone() && self.world.bodies.should_prefetch() && Frontier::fits(step) && self.pass.blend().is_none()
    }

    /// That step. It starts loading all the bodies that it finds, and then the samples of the nearest.
    #[inline(never)]
    pub(super) fn frontier_step<S: Simd>(&self, simd: S, state: &mut RayState, step: Step) -> Step {
        simd.vectorize(
            #[inline(always)]
            || {
                let (frontier, bodies) = (&mut { Frontier::EMPTY }, self.bodies.expect("a phase names its hierarchy"));
                let scene = self.scene();
                let test = (&state.in_world, scene.has_masks.then_some(&self.filter.mask));
                frontier.fill(
                    step,
                    #[inline(always)]
                    |link| {
                        let node = bodies.node_at(link.index());
                        (bodies.test_node(simd, (link.index(), node), test, state.stack.limit).0, node.links(simd))
                    },
                );
                // A key is mostly its body's slot too. Where it is not, that only wastes the hint.
                for link in frontier.links() {
                    prefetch::<2, _>(self.world.bodies.all().as_ptr().wrapping_add(link.index()));
                    prefetch::<1, _>(self.world.broad_phase.owners().as_ptr().wrapping_add(link.index()));
                }
                let next = frontier.push(simd, &mut state.stack, step);
                let nearest = std::iter::successors(Some(next), |&step| Some(state.stack.pop(step)));
                for step in
                    nearest.take(frontier.links().count().min(BODIES_AHEAD)).take_while(|step| step.link.is_leaf())
                {
                    if let (body, false) = self.body_of(scene, state, step.link) {
                        body.history.prefetch_samples(body.guess(self.pass.time));
                    }
                }
                next
            },
        )
    }

    /// The body that a link of `kind::PROXY` names, and whether it is excluded. Neither waits for that body to load.
    #[inline(always)]
    pub(super) fn body_of(
        &self,
        Scene { bodies, owners, .. }: Scene<'a>,
        state: &RayState,
        link: Link,
    ) -> (&'a TrackedBody, bool) {
        let key = link.index();
        let (slot, id) = match state.has_keys {
            true => (owners[key].slot as usize, owners[key].id),
            false => (key, bodies[key].id),
        };
        (&bodies[slot], self.filter.excludes(id))
    }
}
