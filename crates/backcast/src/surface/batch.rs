//! Several rays that walk through their surfaces in turns, so that one ray's node loads while the others work.
//!
//! Each round takes a step for all rays that stand at a node, and then for all that stand at a leaf. So the kind of step
//! is no surprise to the processor, which can then work on several rays at once.

use super::hierarchy::Hierarchy;
use super::probes::{CastProbe, MovingBox};
use super::walk::{Stack, Visitor, Walk};
use super::{Region, Surface, Triangles};
use crate::simd::{Simd, dispatch};
use crate::tree::bvh::{Storage, Worklist};

/// The most rays in a batch.
pub(crate) const MOST_RAYS: usize = 16;

/// A ray of a batch.
pub(crate) trait BatchRay<'a>: Visitor {
    fn surface(&self) -> &'a Surface;

    /// The arguments of [`Surface::cast_ray`].
    fn path(&self) -> (Region, f32);
}

/// [`Surface::cast_ray`] for at most [`MOST_RAYS`], each on a surface of its own.
pub(crate) fn cast_rays<'a>(rays: &mut [impl BatchRay<'a>]) {
    let meshes = rays.iter().filter(|ray| matches!(ray.surface().triangles, Triangles::Mesh(_))).count();
    if meshes > 0 {
        let mesh = |surface: &'a Surface| {
            if let Triangles::Mesh(mesh) = &surface.triangles { Some((mesh.view(), mesh.reach)) } else { None }
        };
        dispatch!(simd => take_turns(simd, rays, mesh));
    }
    if meshes < rays.len() {
        let field = |surface: &'a Surface| {
            if let Triangles::Heightfield(field) = &surface.triangles {
                Some((field.view(), field.reach))
            } else {
                None
            }
        };
        dispatch!(simd => take_turns(simd, rays, field));
    }
}

/// Walks the rays for whose surfaces `hierarchy_of` gives a hierarchy and its reach.
#[inline(always)]
fn take_turns<'a, S: Simd, H: Hierarchy>(
    simd: S,
    rays: &mut [impl BatchRay<'a>],
    hierarchy_of: impl Fn(&'a Surface) -> Option<(H, f64)>,
) {
    let mut mover_storage = Storage::<_, MOST_RAYS>::new();
    let mut movers = Worklist::new(&mut mover_storage);
    for (number, ray) in rays.iter().enumerate() {
        if let Some((hierarchy, reach)) = hierarchy_of(ray.surface()) {
            let (region, limit) = ray.path();
            movers.push((MovingBox::new(simd, &region, ray.surface().scale(), reach as f32), limit, hierarchy, number));
        }
    }
    let (movers, mut stacks) = (&*movers.written(), [const { Stack::new() }; MOST_RAYS]);
    let (mut walks, mut probe_storage) = (stacks.each_mut().map(Walk::new), Storage::<_, MOST_RAYS>::new());
    let mut probes = Worklist::new(&mut probe_storage);
    for (walk, (mover, limit, hierarchy, _)) in walks.iter_mut().zip(movers) {
        walk.start(*hierarchy, probes.push(CastProbe::<_, false>::new(simd, mover)), *limit);
    }

    let (probes, mut at_nodes, mut at_leaves) = (&*probes.written(), (1u32 << movers.len()) - 1, 0);
    while at_nodes | at_leaves != 0 {
        for index in set_bits(at_nodes) {
            walks[index].test_node(simd, movers[index].2, &probes[index]);
        }
        for index in set_bits(at_leaves) {
            let (_, _, hierarchy, number) = movers[index];
            let ray = &mut rays[number];
            walks[index].test_leaf(simd, (ray.surface(), hierarchy), &probes[index], ray);
        }
        for index in set_bits(std::mem::take(&mut at_nodes) | std::mem::take(&mut at_leaves)) {
            let walk = &mut walks[index];
            if walk.advance(simd) {
                movers[index].2.prefetch(walk.next);
                at_nodes |= u32::from(!H::is_leaf(walk.next)) << index;
                at_leaves |= u32::from(H::is_leaf(walk.next)) << index;
            }
        }
    }
}

#[inline(always)]
fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros() as usize % MOST_RAYS);
        bits &= bits.wrapping_sub(1);
        lowest
    })
}
