//! All static bodies, under one hierarchy.
//!
//! A clone shares it all, and a change copies only the pages that it touches.

use super::body::{PlainStatic, Static};
use super::bounds::bounds_since;
use super::changes::Changes;
use super::directory::Directory;
use crate::error::Result;
use crate::math::Aabb;
use crate::memory::{ByteCounter, Pages, heap_bytes};
use crate::simd::Bounds;
use crate::temporal::body::{Body, TrackedBody};
use crate::tree::bvh::{Builder, Bvh, Entry, Leaf, Paged, SearchRegion, require};
use crate::tree::{Cast, Mask, check_index};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

/// Fewer inserts than this, and than a quarter of the level, hardly make the hierarchy worse.
const INSERTS_PER_REBUILD: usize = 32;

pub(super) const BODIES_PER_PAGE: usize = 64;

#[derive(Clone, Default)]
pub(crate) struct Statics {
    /// `None` until there is a static body.
    level: Option<Arc<Level>>,
    /// How many leaves were inserted since the hierarchy was last rebuilt.
    inserts: usize,
    revision: u64,
}

/// A body's index is also the key of its leaf.
#[derive(Clone)]
pub(crate) struct Level {
    pub(super) bvh: Bvh<Paged>,
    pub(super) bodies: Pages<Static, BODIES_PER_PAGE>,
    /// While a level is loaded before the clock starts, no query can come. So its leaves wait here, by index, and `bvh`
    /// is empty.
    unplaced: Vec<Entry>,
    directory: Directory,
    changes: Changes,
    bounds: Aabb,
}

/// Reading.
impl Statics {
    #[inline(always)]
    pub fn level(&self) -> Option<&Level> {
        self.level.as_deref()
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.level().map_or(0, |level| level.bodies.len())
    }

    /// Around every static body.
    #[inline]
    pub fn bounds(&self) -> &Aabb {
        self.level().map_or(&Aabb::EMPTY, |level| &level.bounds)
    }

    /// Changes with every edit. Two levels with the same revision are equal, also in different trackers.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    pub fn get(&self, id: u64) -> Option<&Static> {
        let level = self.level()?;
        Some(&level.bodies[level.directory.get(id)? as usize])
    }

    /// A body's AABB over the whole window.
    pub fn bounds_of(&self, id: u64) -> Option<Bounds> {
        let level = self.level()?;
        level.bounds_at(level.directory.get(id)?)
    }

    pub fn iter(&self) -> impl Iterator<Item = &Static> {
        self.level().into_iter().flat_map(|level| level.bodies.iter())
    }

    /// A body that was changed after `time`, if there is any.
    pub fn changed_after(&self, time: f64) -> Option<u64> {
        self.level()?.changes.any_after(time)
    }

    /// Offers `visit` the bodies that match `mask` and whose AABBs lie in a region, nearer ones mostly first.
    #[inline]
    pub fn search<'a>(
        &'a self,
        region: SearchRegion<'_>,
        limit: f32,
        mask: Mask,
        mut visit: impl FnMut(&'a Static) -> Cast,
    ) {
        if let Some(level) = self.level() {
            level.bvh.search(region, limit, mask, &mut |index| visit(&level.bodies[index as usize]));
        }
    }

    pub fn count_bytes(&self, counter: &mut ByteCounter) {
        if let Some(level) = self.level.as_ref().and_then(|level| counter.claim(level)) {
            counter.bytes += heap_bytes(&level.unplaced);
            level.bvh.count_bytes(counter);
            level.bodies.count_bytes(counter, Static::count_bytes);
            level.directory.count_bytes(counter);
            level.changes.count_bytes(counter);
        }
    }

    pub fn validate(&self) -> Result<()> {
        let Some(level) = self.level() else { return Ok(()) };
        level.bvh.validate()?;
        let is_found = |(index, body): (u32, &Static)| {
            level.bounds_at(index).is_some() && level.directory.get(body.id()) == Some(index)
        };
        require(level.bvh.len() + level.unplaced.len() == self.len(), "every leaf of the level has a body")?;
        require((0..).zip(self.iter()).all(is_found), "a static body has a leaf, and is found by its id")
    }
}

/// Writing. Each id but a new body's must be that of a static body.
impl Statics {
    pub fn add(&mut self, body: TrackedBody, has_clock_started: bool) -> Result<()> {
        debug_assert!(self.get(body.id).is_none(), "an id is tracked once");
        let (index, bounds) = (check_index(self.len())?, bounds_since(&body, f64::NEG_INFINITY));
        let level = Arc::make_mut(self.level.get_or_insert_with(|| {
            let (bvh, bodies, unplaced, directory, changes) = Default::default();
            Arc::new(Level { bvh, bodies, unplaced, directory, changes, bounds: Aabb::EMPTY })
        }));
        let leaf = Entry::leaf(index, bounds, body.timeline.categories());
        if has_clock_started || level.bvh.len() > 0 {
            level.bvh.insert(leaf)
        } else {
            level.unplaced.push(leaf)
        }
        level.directory.set(body.id, index);
        level.bodies.push(Static::new(body));
        level.bounds = level.bounds.union(bounds.aabb());
        (self.inserts, self.revision) = (self.inserts + 1, new_revision());
        Ok(())
    }

    /// The last body takes its index.
    pub fn remove(&mut self, id: u64) {
        if self.len() == 1 {
            return *self = Self::default();
        }
        let (level, index) = self.find_mut(id);
        let last = level.bodies.len() - 1;
        level.changes.set(id, last_change(&level.bodies[index as usize]), f64::NEG_INFINITY);
        let moved = std::mem::take(&mut level.bodies[last]);
        level.directory.set(moved.id(), index);
        level.directory.remove(id);
        level.bodies[index as usize] = moved;
        level.bodies.truncate(last);
        level.bvh.swap_remove(index, last as u32);
        if level.bvh.is_sparse() {
            level.bvh.rebuild_all(&mut Builder::thorough());
            level.defer_sparse_meshes();
        }
        level.summarize();
    }

    pub fn set_body(&mut self, id: u64, new: Body, time: f64) {
        let held = self.bounds_of(id).unwrap_or(Bounds::EMPTY);
        self.edit(id, |body| {
            body.timeline.set(new, time);
            body.life.note_set_body(time);
            Some(held.union(&bounds_since(body, time)))
        });
    }

    /// Frees a body's shapes that ended by `oldest`.
    pub fn expire(&mut self, id: u64, oldest: f64) {
        self.edit(id, |body| body.timeline.expire(oldest).then(|| bounds_since(body, oldest)));
    }

    /// Undoes a body's changes after `time`.
    pub fn roll_back(&mut self, id: u64, time: f64) {
        self.edit(id, |body| body.roll_back(time).then(|| bounds_since(body, f64::NEG_INFINITY)));
    }

    /// Rebuilds the nodes that edits have changed, so its cost follows theirs. It must be called when the clock
    /// starts.
    #[inline]
    pub fn rebuild_if_degraded(&mut self) {
        if self.inserts > 0 && self.inserts >= INSERTS_PER_REBUILD.min(self.len() / 4) {
            self.rebuild_changed();
        }
    }

    #[cold]
    fn rebuild_changed(&mut self) {
        if let Some(level) = self.level.as_mut().map(Arc::make_mut) {
            level.place_leaves();
            level.bvh.rebuild_changed(&mut Builder::thorough());
            level.defer_sparse_meshes();
        }
        self.inserts = 0;
    }

    /// Changes a body's timeline. `change` gives the body's new AABB, if it has one.
    fn edit(&mut self, id: u64, change: impl FnOnce(&mut TrackedBody) -> Option<Bounds>) {
        let (level, index) = self.find_mut(id);
        let body = &mut level.bodies[index as usize];
        let (before, bounds) = (last_change(body), body.edit(change));
        level.changes.set(id, before, last_change(body));
        if let Some(bounds) = bounds {
            let was_inserted = level.bvh.set_leaf(Entry::leaf(index, bounds, body.categories()));
            level.summarize();
            self.inserts += usize::from(was_inserted);
        }
    }

    /// Starts an edit of a body.
    fn find_mut(&mut self, id: u64) -> (&mut Level, u32) {
        self.revision = new_revision();
        let level = Arc::make_mut(self.level.as_mut().expect("there is a static body"));
        let index = level.directory.get(id).expect("the id is that of a static body");
        level.place_leaves();
        (level, index)
    }
}

impl Level {
    fn bounds_at(&self, index: u32) -> Option<Bounds> {
        self.bvh.leaf(index).map(Leaf::bounds).or_else(|| Some(self.unplaced.get(index as usize)?.bounds))
    }

    fn place_leaves(&mut self) {
        if !self.unplaced.is_empty() {
            self.bvh = Bvh::build(Builder::thorough(), std::mem::take(&mut self.unplaced).into_iter());
        }
    }

    /// A sparse mesh that spans the level is met by most rays and stops few, so it is best left until they are short.
    fn defer_sparse_meshes(&mut self) {
        let is_sparse = |plain: &PlainStatic| plain.mesh.as_ref().is_some_and(|mesh| mesh.is_sparse);
        self.bvh.defer_leaves(|index| self.bodies[index as usize].plain().is_ok_and(is_sparse));
    }

    fn summarize(&mut self) {
        self.bounds = self.bvh.root_bounds().map_or(Aabb::EMPTY, |bounds| bounds.aabb());
    }
}

fn new_revision() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(1);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

fn last_change(body: &Static) -> f64 {
    body.general().map_or(f64::NEG_INFINITY, |body| body.timeline.last_change())
}
