//! A few hundred static bodies that stand near each other: the unit that clones share, copy and rebuild.

use super::plain::PlainStatic;
use crate::error::Result;
use crate::math::{Aabb, Vec3};
use crate::memory::{Census, heap_bytes, swap_remove};
use crate::simd::{Bounds, LANES, prefetch};
use crate::temporal::body::{Body, TrackedBody};
use crate::temporal::broad_phase::resting_bounds;
use crate::tree::bvh::{Builder, Bvh, Entry, Leaf, require};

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
    pub fn prefetch_plain(&self, index: u32) {
        prefetch::<1, _>(self.plain.as_ptr().wrapping_add(index as usize));
    }

    /// The union of a body's categories.
    #[inline]
    pub fn categories(&self, index: u32) -> u64 {
        self.bvh.place(index).map_or(0, |place| self.bvh.category(place))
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

    /// Undoes a body's changes after `time`.
    pub(super) fn roll_back(&mut self, index: u32, time: f64) {
        let body = &mut self.bodies[index as usize];
        if body.roll_back(time) {
            let bounds = bounds_since(body, f64::NEG_INFINITY);
            self.update(index, bounds);
        }
    }

    /// Moves the farther half of the bodies, along the axis on which they spread most, to a new chunk.
    pub(super) fn split(&mut self) -> Self {
        let Aabb { min, max } = self.centers();
        let sides = (max - min).to_array();
        let axis = (0..3).max_by(|&a, &b| sides[a].total_cmp(&sides[b])).unwrap_or(0);
        let Self { bvh, plain, bodies, .. } = std::mem::take(self);
        let leaves: Vec<Leaf<'_>> = (0..).map_while(|index| bvh.leaf(index)).collect();
        let mut order: Vec<(f32, usize)> =
            leaves.iter().map(|leaf| leaf.bounds().double_center(axis)).zip(0..).collect();
        let by_center = |a: &(f32, usize), b: &(f32, usize)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1));
        let median = *order.select_nth_unstable_by(bodies.len() / 2, by_center).1;

        let mut halves = [(); 2].map(|()| (Self::with_full_capacity(), Vec::with_capacity(MOST_BODIES / 2)));
        for (index, ((body, plain), leaf)) in bodies.into_iter().zip(plain).zip(leaves).enumerate() {
            let is_far = by_center(&(leaf.bounds().double_center(axis), index), &median).is_ge();
            let (half, entries) = &mut halves[usize::from(is_far)];
            entries.push(Entry::leaf(half.bodies.len() as u32, leaf.bounds(), bvh.category(leaf.place)));
            half.plain.push(plain);
            half.bodies.push(body);
        }
        let [near, far] = halves.map(|(half, entries)| Self { bvh: Bvh::build(entries.into_iter()), ..half });
        *self = near;
        far
    }

    fn with_full_capacity() -> Self {
        Self { plain: Vec::with_capacity(MOST_BODIES), bodies: Vec::with_capacity(MOST_BODIES), ..Self::default() }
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
