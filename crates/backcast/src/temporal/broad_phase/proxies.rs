//! Every moving body's proxy, awake or asleep.
//!
//! An awake body has a leaf in each bucket. One that has rested for a whole window sleeps in a single tree instead,
//! which no frame touches.

use super::awake::{Awake, Movers, Owner};
use super::between::Between;
use super::motion::resting_bounds;
use crate::error::Result;
use crate::memory::{heap_bytes, swap_remove};
use crate::simd::{Bounds, Simd, dispatch};
use crate::temporal::body::TrackedBody;
use crate::temporal::clock::Clock;
use crate::tree::bvh::{Bvh, Entry, Upkeep, require};

/// The key of a slot that is asleep, or present at no time in the window.
const NOT_AWAKE: u32 = u32::MAX;

#[derive(Clone)]
pub(crate) struct BroadPhase {
    bucket_duration: f64,
    /// By slot.
    keys: Vec<u32>,
    awake: Awake,
    /// Its leaves' keys are slots.
    sleeping: Bvh,
    sleeping_upkeep: Upkeep,
}

/// Reading.
impl BroadPhase {
    pub fn new(bucket_duration: f64) -> Self {
        let (keys, awake, sleeping, sleeping_upkeep) = Default::default();
        Self { bucket_duration, keys, awake, sleeping, sleeping_upkeep }
    }

    pub fn byte_count(&self) -> usize {
        let sleeping = self.sleeping.byte_count() + self.sleeping_upkeep.byte_count();
        heap_bytes(&self.keys) + self.awake.byte_count() + sleeping
    }

    /// Whether no moving body is present at any time in the window.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.owners().is_empty() && self.sleeping.len() == 0
    }

    /// The awake bodies at a time in the window.
    #[inline(always)]
    pub fn bucket_at(&self, time: f64) -> &Bvh {
        self.awake.buckets.at(time)
    }

    /// Each bucket that answers for some of the times from `from` to `to`, with those times.
    pub fn buckets_between(&self, from: f64, to: f64) -> impl Iterator<Item = (&Bvh, f64, f64)> {
        self.awake.buckets.between(from, to)
    }

    /// The awake bodies, by the keys of their leaves in the buckets.
    #[inline]
    pub fn owners(&self) -> &[Owner] {
        self.awake.owners()
    }

    /// What stands in for the bucket of the first time, in a blend of two.
    #[inline(always)]
    pub fn between(&self, times: [f64; 2]) -> Between<'_> {
        Between::new(&self.awake, times)
    }

    /// The bodies that rest throughout the window. Its leaves' keys are their slots.
    #[inline]
    pub fn sleeping(&self) -> &Bvh {
        &self.sleeping
    }

    /// A body's AABB at a time in the window.
    pub fn bounds_at(&self, slot: u32, time: f64) -> Option<Bounds> {
        let leaf = self.key(slot).map_or_else(|| self.sleeping.leaf(slot), |key| self.bucket_at(time).leaf(key));
        leaf.map(|leaf| leaf.bounds())
    }

    /// A body's AABB over the whole window.
    pub fn window_bounds(&self, slot: u32) -> Option<Bounds> {
        let Some(key) = self.key(slot) else { return self.sleeping.leaf(slot).map(|leaf| leaf.bounds()) };
        self.awake.buckets.trees().filter_map(|bvh| Some(bvh.leaf(key)?.bounds())).reduce(|all, one| all.union(&one))
    }

    /// The AABB of a body that has just taken a step, in the newest bucket.
    pub fn newest_bounds(&self, slot: u32) -> &Bounds {
        self.awake.newest_bounds(self.keys[slot as usize])
    }

    /// Minus infinity before the clock has started.
    #[inline]
    pub fn newest_start(&self) -> f64 {
        self.awake.buckets.newest_start()
    }

    /// When the newest bucket will start, once the clock has been given `time`.
    #[inline]
    pub fn newest_start_after(&self, clock: &Clock, time: f64) -> f64 {
        let start = self.newest_start();
        match clock.has_started() {
            true if time > clock.now() && time - start > self.bucket_duration => clock.now(),
            true => start,
            false => time,
        }
    }

    /// Checks each hierarchy, and that its leaves belong to `bodies`, which are by slot.
    pub fn validate(&self, bodies: &[TrackedBody]) -> Result<()> {
        require(self.keys.len() == bodies.len(), "every body has a place in the broad phase")?;
        for (key, &Owner { id, slot, .. }) in (0..).zip(self.owners()) {
            let is_owned = bodies.get(slot as usize).is_some_and(|body| body.id == id) && self.key(slot) == Some(key);
            require(is_owned && self.sleeping.leaf(slot).is_none(), "a body has one proxy")?;
        }
        let buckets = self.awake.buckets.trees().map(|bvh| (bvh, self.owners().len()));
        buckets.chain([(&self.sleeping, bodies.len())]).try_for_each(|(bvh, keys)| {
            bvh.validate()?;
            require(bvh.leaves().all(|leaf| (leaf.key() as usize) < keys), "every leaf has a body")
        })
    }

    #[inline]
    fn key(&self, slot: u32) -> Option<u32> {
        Some(self.keys[slot as usize]).filter(|&key| key != NOT_AWAKE)
    }
}

/// Writing.
impl BroadPhase {
    /// Call this when the registry adds a slot.
    pub fn add_slot(&mut self) {
        self.keys.push(NOT_AWAKE);
    }

    /// Call this when the registry removes a body and moves the last one into its slot.
    pub fn remove_slot(&mut self, slot: u32) {
        self.forget(slot);
        let last = self.keys.len() as u32 - 1;
        self.sleeping.swap_remove(slot, last);
        swap_remove(&mut self.keys, slot);
        if let Some(key) = (slot != last).then(|| self.key(slot)).flatten() {
            self.awake.set_slot(key, slot);
        }
        self.shrink_sleeping();
    }

    /// Opens a bucket, if the newest will not reach the time that the clock is about to be given. Returns true if it
    /// did.
    #[inline]
    pub fn open_bucket_for(&mut self, clock: &Clock, time: f64) -> bool {
        let start = self.newest_start_after(clock, time);
        let opens = start > self.newest_start();
        if opens {
            self.awake.open_bucket(start, clock.oldest());
            self.sleeping.maintain(&mut self.sleeping_upkeep);
        }
        opens
    }

    /// Follows a move of the clock: goes on with a rebuild, and drops the buckets that end by `oldest`. Returns true if
    /// there were any.
    #[inline]
    pub fn maintain_buckets(&mut self, oldest: f64) -> bool {
        self.awake.buckets.continue_rebuild();
        self.awake.buckets.expire(oldest)
    }

    #[inline(always)]
    pub fn movers(&mut self) -> Movers<'_> {
        self.awake.movers(&self.keys)
    }

    /// Shows queries the steps of `count` slots. This also finishes a bucket that has just been opened, so it follows
    /// every move of the clock.
    #[inline(always)]
    pub fn publish(&mut self, slots: impl Iterator<Item = u32>, count: usize) {
        self.awake.publish(slots.map(|slot| self.keys[slot as usize]), count);
    }

    /// [`Self::publish`] for one step, if no bucket has been opened for it.
    #[inline(always)]
    pub fn publish_one(&mut self, slot: u32) {
        self.awake.publish_one(self.keys[slot as usize]);
    }

    /// Follows a body whose step has been taken out of its history before it was published.
    pub fn take_back_step(&mut self, slot: u32, body: &TrackedBody, now: f64) {
        let key = self.keys[slot as usize];
        dispatch!(simd => self.awake.return_to_newest(simd, key, body, now));
        self.awake.drop_unpublished(key);
    }

    /// Drops the bucket that was opened for a frame which has been refused.
    pub fn take_back_bucket(&mut self) {
        self.awake.drop_buckets_after(self.newest_start().next_down());
    }

    /// Drops the buckets that start after `time`. Each body that loses a call must then be [rolled
    /// back](Self::roll_back_body).
    pub fn roll_back(&mut self, time: f64) {
        self.awake.roll_back(time);
    }

    /// Follows a body that has lost its calls after `time`.
    #[inline(always)]
    pub fn roll_back_body<S: Simd>(&mut self, simd: S, slot: u32, body: &TrackedBody, time: f64) {
        match self.key(slot) {
            Some(_) if body.history.len() == 0 => self.forget(slot),
            Some(key) => self.awake.return_to_newest(simd, key, body, time),
            None => debug_assert!(!body.life.is_alive(), "a call within the window wakes a body"),
        }
    }

    /// Makes the bounds hold a body at every time from `since` on, as its history now has it. Earlier times stay held.
    pub fn cover(&mut self, slot: u32, body: &TrackedBody, since: f64) {
        let key = self.key(slot).unwrap_or_else(|| self.wake(slot, body.id, since));
        self.awake.cover(key, body, since);
    }

    /// Gives a body a proxy. If it was asleep, that holds its resting AABB until `since`.
    fn wake(&mut self, slot: u32, id: u64, since: f64) -> u32 {
        let key = self.awake.add(id, slot);
        self.keys[slot as usize] = key;
        if let Some(place) = self.sleeping.place(slot) {
            let Entry { bounds, link } = self.sleeping.remove(place);
            self.awake.cover_times(key, link.category, [f64::NEG_INFINITY, since], &bounds);
            self.shrink_sleeping();
        }
        key
    }

    /// Whether a body is alive, and nothing has happened to it in any bucket.
    #[inline]
    pub fn is_resting(&self, body: &TrackedBody, oldest: f64) -> bool {
        body.life.latest() <= oldest && body.life.latest() < self.newest_start() && body.life.is_alive()
    }

    /// Moves a body that [is resting](Self::is_resting) to the sleeping tree.
    pub fn put_to_sleep(&mut self, slot: u32, body: &TrackedBody, oldest: f64) {
        let newest = body.history.newest().expect("a life has a sample");
        let layout = body.timeline.at(oldest);
        self.forget(slot);
        let bounds = resting_bounds(layout, body.history.newest_locals(), &newest.pose);
        self.sleeping.insert(Entry::leaf(slot, bounds, layout.categories));
        self.sleeping_upkeep.note_insert();
    }

    /// Follows a body's death at `time`. The buckets hold it until then already, so this reads no history.
    pub fn end_life(&mut self, slot: u32, id: u64, time: f64) {
        let key = self.key(slot).unwrap_or_else(|| self.wake(slot, id, time));
        self.awake.end_life(key);
    }

    /// Notes that a body has jumped.
    pub fn displace(&mut self, slot: u32) {
        if let Some(key) = self.key(slot) {
            self.awake.displace(key);
        }
    }

    /// Follows a change to the categories of a body, which is not asleep.
    pub fn set_categories(&mut self, slot: u32, categories: u64) {
        debug_assert!(self.sleeping.place(slot).is_none());
        let Some(key) = self.key(slot) else { return };
        for bvh in self.awake.buckets.trees_mut() {
            if let Some(place) = bvh.place(key).filter(|&place| bvh.category(place) != categories) {
                bvh.set_category(place, categories);
            }
        }
    }

    /// Takes a body out of every hierarchy.
    pub fn forget(&mut self, slot: u32) {
        if let Some(key) = self.key(slot) {
            self.keys[slot as usize] = NOT_AWAKE;
            if let Some(moved) = self.awake.remove(key) {
                self.keys[moved as usize] = key;
            }
        } else if let Some(place) = self.sleeping.place(slot) {
            self.sleeping.remove(place);
            self.shrink_sleeping();
        }
    }

    fn shrink_sleeping(&mut self) {
        if self.sleeping.is_oversized(self.keys.len()) {
            self.sleeping.compact(self.keys.len());
            self.sleeping_upkeep = Upkeep::default();
        }
    }
}
