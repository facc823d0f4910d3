//! Short cuts to the level: all that a query needs of the commonest static body, and of the statics as a whole.
//!
//! A body's part is otherwise five dependent loads away, which a ray through thousands of props would wait for at each.

use super::track::Trace;
use crate::math::{Aabb, Pose};
use crate::narrow::Placement;
use crate::shape::Shape;
use crate::surface::Surface;
use crate::tree::bvh::{Bvh, heap_bytes};

/// A static body of one enabled part that has never changed, in one cache line.
#[derive(Clone)]
#[repr(align(64))]
pub(super) struct LoneStatic {
    pub id: u64,
    pub shape: Shape,
    /// The part's, in the world.
    pub pose: Pose,
}

const _: () = assert!(size_of::<Option<LoneStatic>>() == 64);

impl LoneStatic {
    /// `None` if the static body is of another kind.
    pub fn of(body: Trace<'_>) -> Option<Self> {
        let [part] = &*body.track.body.0.parts else { return None };
        let is_plain = part.enabled && body.body_since == f64::NEG_INFINITY;
        is_plain.then(|| Self { id: body.id, shape: part.shape.clone(), pose: part.on(body.history.key(0).root) })
    }
}

/// A level that is one mesh or heightfield, as most are. A ray needs no tree above the surface's own.
#[derive(Clone)]
pub(super) struct SoleSurface {
    pub id: u64,
    pub category: u64,
    pub shape: Shape,
    pub surface: Surface,
    pub placement: Placement,
}

#[derive(Clone)]
pub(super) struct LoneStatics {
    /// As far as the last static body.
    by_slot: Vec<Option<LoneStatic>>,
    /// Around every static body, lone or not.
    pub bounds: Aabb,
    sole: Option<SoleSurface>,
}

impl Default for LoneStatics {
    fn default() -> Self {
        Self { by_slot: Vec::new(), bounds: Aabb::NOWHERE, sole: None }
    }
}

impl LoneStatics {
    pub fn byte_count(&self) -> usize {
        heap_bytes(&self.by_slot)
    }

    #[inline(always)]
    pub fn get(&self, slot: u32) -> Option<&LoneStatic> {
        self.by_slot.get(slot as usize)?.as_ref()
    }

    #[inline(always)]
    pub fn sole(&self) -> Option<&SoleSurface> {
        self.sole.as_ref()
    }

    /// Follows a change to the static body in a slot, which `statics` already shows.
    pub fn set(&mut self, slot: u32, lone: Option<LoneStatic>, statics: &Bvh) {
        self.by_slot.resize(self.by_slot.len().max(slot as usize + 1), None);
        self.by_slot[slot as usize] = lone;
        self.bounds = statics.root_bounds().map_or(Aabb::NOWHERE, |bounds| bounds.aabb());
        let leaf = (statics.len() == 1).then(|| statics.leaves().next()).flatten();
        self.sole = leaf.and_then(|leaf| {
            let LoneStatic { id, shape, pose } = self.get(leaf.key())?.clone();
            let (surface, placement) = (shape.bare_surface()?.clone(), Placement::new(&shape, pose));
            Some(SoleSurface { id, category: statics.category(leaf.place), shape, surface, placement })
        });
    }
}
