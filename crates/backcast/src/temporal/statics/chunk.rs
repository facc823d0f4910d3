//! A few hundred static bodies that stand near each other: the unit that clones share, copy and rebuild.

use super::body::Static;
use crate::error::Result;
use crate::math::{Aabb, Pose, Vec3};
use crate::memory::{Census, heap_bytes, swap_remove};
use crate::simd::{Bounds, LANES};
use crate::temporal::body::{Body, Layout, SHAPE_SLACK, TrackedBody};
use crate::temporal::broad_phase::{POSITION_SLACK, resting_bounds};
use crate::tree::bvh::{Builder, Bvh, Entry, Leaf, require};

/// Copying or rebuilding a chunk of this many bodies takes some tens of microseconds.
pub(super) const MOST_BODIES: usize = 256;

/// The list of bodies grows by this many. Doubling it would waste a third of a level's memory.
const GROWTH: usize = 8;

/// A body's index in the list is also the key of its leaf.
#[derive(Clone, Default)]
pub(crate) struct Chunk {
    bvh: Bvh,
    bodies: Vec<Static>,
    /// How many leaves were inserted since the hierarchy was built.
    inserts: usize,
}

/// Reading.
impl Chunk {
    #[inline]
    pub fn bvh(&self) -> &Bvh {
        &self.bvh
    }

    #[inline]
    pub fn bodies(&self) -> &[Static] {
        &self.bodies
    }

    pub(super) fn is_overfull(&self) -> bool {
        self.bodies.len() >= MOST_BODIES
    }

    /// A box around the centres of its bodies' boxes.
    pub(super) fn centers(&self) -> Aabb {
        let centers = self.bvh.leaves().map(|leaf| center(&leaf.bounds()));
        centers.fold(Aabb::NOWHERE, |all, center| all.union(Aabb { min: center, max: center }))
    }

    pub(super) fn count_bytes(&self, census: &mut Census) {
        census.bytes += self.bvh.byte_count() + heap_bytes(&self.bodies);
        self.bodies.iter().for_each(|body| body.count_bytes(census));
    }

    pub(super) fn validate(&self) -> Result<()> {
        self.bvh.validate()?;
        let has_leaves = (0..self.bodies.len() as u32).all(|index| self.bvh.leaf(index).is_some());
        require(has_leaves && self.bvh.len() == self.bodies.len(), "every static body has one leaf")
    }
}

/// Writing.
impl Chunk {
    /// Adds a body, whose box is `bounds`, and returns its index.
    pub(super) fn add(&mut self, body: TrackedBody, bounds: Bounds) -> u32 {
        let index = self.bodies.len() as u32;
        self.bvh.reserve_for_insert();
        self.bvh.insert(Entry::leaf(index, bounds, body.timeline.categories()));
        if self.bodies.len() == self.bodies.capacity() {
            self.bodies.reserve_exact(GROWTH.min(self.bodies.len() + 1));
        }
        self.bodies.push(Static::new(body));
        self.note_insert();
        index
    }

    /// Removes a body. The last one takes its index.
    pub(super) fn remove(&mut self, index: u32) {
        self.bvh.swap_remove(index, self.bodies.len() as u32 - 1);
        swap_remove(&mut self.bodies, index);
        if self.bvh.is_oversized(self.bodies.len()) {
            self.bvh.compact(self.bodies.len());
        }
    }

    pub(super) fn set_body(&mut self, index: u32, new: Body, time: f64) {
        let held = self.bvh.leaf(index).map_or(Bounds::EMPTY, |leaf| leaf.bounds());
        self.edit(index, |body| {
            body.timeline.set(new, time);
            body.life.note_set_body(time);
            Some(held.union(&bounds_since(body, time)))
        });
    }

    /// Frees a body's shapes that ended by `oldest`.
    pub(super) fn expire(&mut self, index: u32, oldest: f64) {
        self.edit(index, |body| body.timeline.expire(oldest).then(|| bounds_since(body, oldest)));
    }

    /// Undoes a body's changes after `time`.
    pub(super) fn roll_back(&mut self, index: u32, time: f64) {
        self.edit(index, |body| body.roll_back(time).then(|| bounds_since(body, f64::NEG_INFINITY)));
    }

    /// Moves the farther half of the bodies, along the axis on which they spread most, to a new chunk.
    pub(super) fn split(&mut self) -> Self {
        let Aabb { min, max } = self.centers();
        let sides = (max - min).to_array();
        let axis = (0..3).max_by(|&a, &b| sides[a].total_cmp(&sides[b])).unwrap_or(0);
        let Self { bvh, bodies, .. } = std::mem::take(self);
        let leaves: Vec<Leaf<'_>> = (0..).map_while(|index| bvh.leaf(index)).collect();
        let mut order: Vec<(f32, usize)> =
            leaves.iter().map(|leaf| leaf.bounds().double_center(axis)).zip(0..).collect();
        let by_center = |a: &(f32, usize), b: &(f32, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        let median = *order.select_nth_unstable_by(bodies.len() / 2, by_center).1;

        let mut halves = [(); 2].map(|()| (Vec::with_capacity(MOST_BODIES / 2), Vec::with_capacity(MOST_BODIES / 2)));
        for (index, (body, leaf)) in bodies.into_iter().zip(leaves).enumerate() {
            let is_far = by_center(&(leaf.bounds().double_center(axis), index), &median).is_ge();
            let (half, entries) = &mut halves[usize::from(is_far)];
            entries.push(Entry::leaf(half.len() as u32, leaf.bounds(), bvh.category(leaf.place)));
            half.push(body);
        }
        let [near, far] = halves.map(|(bodies, entries)| {
            let mut half = Self { bvh: Bvh::build_by(Builder::thorough(), entries.into_iter()), bodies, inserts: 0 };
            half.bvh.shrink_to_fit();
            half
        });
        *self = near;
        far
    }

    /// Changes a body's timeline. `change` gives the body's new box, if it has one.
    fn edit(&mut self, index: u32, change: impl FnOnce(&mut TrackedBody) -> Option<Bounds>) {
        let body = &mut self.bodies[index as usize];
        if let Some(bounds) = body.edit(change)
            && self.bvh.set_leaf(Entry::leaf(index, bounds, body.categories()))
        {
            self.note_insert();
        }
    }

    /// Inserts alone make a fair tree. Rebuilding once they are a third of it makes a good one, at a constant cost each.
    fn note_insert(&mut self) {
        self.inserts += 1;
        if self.inserts > self.bodies.len() / 3 + LANES {
            self.inserts = 0;
            self.bvh.rebuild_all(&mut Builder::thorough());
            self.bvh.shrink_to_fit();
        }
    }
}

/// A box around all shapes that a static body has from `time` on.
pub(super) fn bounds_since(body: &TrackedBody, time: f64) -> Bounds {
    let boxes = body.timeline.since(time).map(|(layout, _)| static_bounds(layout, &body.history.root(0).pose));
    boxes.fold(Bounds::EMPTY, |all, one| all.union(&one))
}

/// Rotating a mesh's box can double its volume, and many more rays would then enter the mesh. So one that stands alone gets
/// a box around its rotated triangles.
fn static_bounds(layout: &Layout, root: &Pose) -> Bounds {
    let loose = resting_bounds(layout, &[], root);
    let [part] = &*layout.parts else { return loose };
    let pose = part.on(*root);
    let Some(rotated) = part.shape.bare_surface().and_then(|surface| surface.rotated_bounds(pose.rotation)) else {
        return loose;
    };
    let padding = SHAPE_SLACK * part.reach() + POSITION_SLACK * root.position.sum_of_magnitudes() + f32::MIN_POSITIVE;
    let (tight, loose) =
        (Aabb { min: rotated.min + pose.position, max: rotated.max + pose.position }.padded(padding), loose.aabb());
    Bounds::new(Aabb { min: tight.min.max(loose.min), max: tight.max.min(loose.max) })
}

pub(super) fn center(bounds: &Bounds) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| 0.5 * bounds.double_center(axis)))
}
