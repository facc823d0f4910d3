//! A few hundred static bodies that stand near each other: the unit that clones share, copy and rebuild.

use super::plain::PlainStatic;
use crate::error::Result;
use crate::math::{Aabb, Vec3};
use crate::memory::{Census, heap_bytes, swap_remove};
use crate::simd::{Bounds, LANES};
use crate::temporal::body::{Body, TrackedBody};
use crate::temporal::broad_phase::resting_bounds;
use crate::tree::bvh::{Builder, Bvh, Entry, require};

/// Copying or rebuilding a chunk of this many bodies takes some tens of microseconds.
const MOST_BODIES: usize = 256;

/// A body's index in these lists is also the key of its leaf.
#[derive(Clone, Default)]
pub(crate) struct Chunk {
    bvh: Bvh,
    plain: Vec<Option<PlainStatic>>,
    bodies: Vec<TrackedBody>,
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
    pub fn plain(&self, index: u32) -> Option<&PlainStatic> {
        self.plain[index as usize].as_ref()
    }

    #[inline]
    pub fn bodies(&self) -> &[TrackedBody] {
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
        census.bytes += self.bvh.byte_count() + heap_bytes(&self.plain) + heap_bytes(&self.bodies);
        self.plain.iter().flatten().for_each(|plain| plain.shape.count_bytes(census));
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
        self.bvh.insert(Entry::leaf(index, bounds, body.timeline.categories()));
        self.plain.push(PlainStatic::of(&body));
        self.bodies.push(body);
        self.note_insert();
        index
    }

    /// Removes a body. The last one takes its index.
    pub(super) fn remove(&mut self, index: u32) {
        self.bvh.swap_remove(index, self.bodies.len() as u32 - 1);
        swap_remove(&mut self.plain, index);
        swap_remove(&mut self.bodies, index);
        if self.bvh.is_oversized(self.bodies.len()) {
            self.bvh.compact(self.bodies.len());
        }
    }

    pub(super) fn set_body(&mut self, index: u32, new: Body, time: f64) {
        let body = &mut self.bodies[index as usize];
        body.timeline.set(new, time);
        body.life.note_set_body(time);
        let held = self.bvh.leaf(index).map_or(Bounds::EMPTY, |leaf| leaf.bounds());
        let bounds = held.union(&bounds_since(body, time));
        self.update(index, bounds);
    }

    /// Frees a body's shapes that ended by `oldest`.
    pub(super) fn expire(&mut self, index: u32, oldest: f64) {
        let body = &mut self.bodies[index as usize];
        if body.timeline.expire(oldest) {
            let bounds = bounds_since(body, oldest);
            self.update(index, bounds);
        }
    }

    /// Moves the farther half of the bodies, along the axis on which they spread most, to a new chunk.
    pub(super) fn split(&mut self) -> Self {
        let Aabb { min, max } = self.centers();
        let sides = (max - min).to_array();
        let axis = (0..3).max_by(|&a, &b| sides[a].total_cmp(&sides[b])).unwrap_or(0);
        let Self { bvh, bodies, .. } = std::mem::take(self);
        let bounds = (0..).map_while(|index| bvh.leaf(index)).map(|leaf| leaf.bounds());
        let mut order: Vec<(f32, usize)> = bounds.clone().map(|bounds| bounds.double_center(axis)).zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        let mut is_far = vec![false; bodies.len()];
        order[bodies.len() / 2..].iter().for_each(|&(_, index)| is_far[index] = true);

        let mut halves = [(); 2].map(|()| (Vec::with_capacity(bodies.len() / 2), Vec::with_capacity(bodies.len() / 2)));
        for ((body, bounds), is_far) in bodies.into_iter().zip(bounds).zip(is_far) {
            let (bodies, leaves) = &mut halves[usize::from(is_far)];
            leaves.push(Entry::leaf(bodies.len() as u32, bounds, body.timeline.categories()));
            bodies.push(body);
        }
        let [near, far] = halves.map(|(bodies, leaves)| {
            let plain = bodies.iter().map(PlainStatic::of).collect();
            Self { bvh: Bvh::build(leaves.into_iter()), plain, bodies, inserts: 0 }
        });
        *self = near;
        far
    }

    /// Follows a change to a body's timeline.
    fn update(&mut self, index: u32, bounds: Bounds) {
        let body = &self.bodies[index as usize];
        self.plain[index as usize] = PlainStatic::of(body);
        if self.bvh.set_leaf(Entry::leaf(index, bounds, body.timeline.categories())) {
            self.note_insert();
        }
    }

    /// Inserts alone make a fair tree. Rebuilding once they are a third of it makes a good one, at a constant cost each.
    fn note_insert(&mut self) {
        self.inserts += 1;
        if self.inserts > self.bodies.len() / 3 + LANES {
            self.inserts = 0;
            self.bvh.rebuild_all(&mut Builder::default());
        }
    }
}

/// A box around all shapes that a static body has from `time` on.
pub(super) fn bounds_since(body: &TrackedBody, time: f64) -> Bounds {
    let boxes = body.timeline.since(time).map(|(layout, _)| resting_bounds(layout, &[], &body.history.root(0).pose));
    boxes.fold(Bounds::EMPTY, |all, one| all.union(&one))
}

pub(super) fn center(bounds: &Bounds) -> Vec3 {
    Vec3::from_array([0, 1, 2].map(|axis| 0.5 * bounds.double_center(axis)))
}
