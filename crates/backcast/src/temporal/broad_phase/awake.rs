//! The proxies of the bodies that have been given a call within the window, and their leaves in the buckets.

use super::buckets::Buckets;
use super::envelope::Envelope;
use super::motion::{MotionState, RotationBound};
use crate::math::Pose;
use crate::memory::{heap_bytes, swap_remove};
use crate::shape::Extent;
use crate::simd::{Bounds, Simd, dispatch, prelude::*};
use crate::temporal::body::TrackedBody;
use crate::temporal::history::{StoredSample, Transition};
use crate::tree::bvh::Entry;

/// Refitting a whole bucket costs about as much as growing the paths above one leaf in this many.
const LEAVES_PER_GROWN_PATH: usize = 8;

/// Bodies mostly come in the order of their keys, so the leaf this many keys on starts to load.
const PREFETCH_KEYS: u32 = 8;

/// The body that a proxy stands for.
#[derive(Clone, Copy)]
pub(crate) struct Owner {
    /// Nearly every shot meets its shooter first, and can pass over it without a cache miss on its body.
    pub id: u64,
    pub slot: u32,
    /// Whether it died or jumped during the newest bucket, so that its leaf is in the wrong place for the next.
    is_displaced: bool,
    /// The last time at which its shapes changed, or it gained or lost local poses. AABBs from before then bound other
    /// geometry.
    pub last_reshape: f64,
}

/// A proxy's *key* is its index in these lists, and names its leaf in each bucket. Keys have no gaps, so a frame's
/// work follows the number of awake bodies.
#[derive(Clone, Default)]
pub(super) struct Awake {
    pub buckets: Buckets,
    owners: Vec<Owner>,
    motions: Vec<MotionState>,
    envelopes: Vec<Envelope>,
    /// Each one's AABB in the newest bucket. The hierarchy has it once it is published.
    swept: Vec<Bounds>,
    /// The maximum over all bodies.
    rotation_bound: RotationBound,
    last_reshape: Option<f64>,
    /// When the epoch of every [`MotionState`] started.
    epoch_start: Option<f64>,
    /// Whether the newest bucket's hierarchy still has the AABBs that it was copied with.
    is_fresh_copy: bool,
}

impl Awake {
    pub fn byte_count(&self) -> usize {
        let lists = heap_bytes(&self.owners) + heap_bytes(&self.motions) + heap_bytes(&self.envelopes);
        self.buckets.byte_count() + lists + heap_bytes(&self.swept)
    }

    /// By key.
    #[inline]
    pub fn owners(&self) -> &[Owner] {
        &self.owners
    }

    #[inline]
    pub fn rotation_bound_of(&self, key: u32) -> &RotationBound {
        &self.motions[key as usize].rotation_bound
    }

    /// Holds [those of](Self::rotation_bound_of) every body.
    #[inline]
    pub fn rotation_bound(&self) -> &RotationBound {
        &self.rotation_bound
    }

    /// No earlier than [that](Owner::last_reshape) of any body.
    #[inline]
    pub fn last_reshape(&self) -> f64 {
        self.last_reshape.unwrap_or(f64::NEG_INFINITY)
    }

    #[inline]
    pub fn newest_bounds(&self, key: u32) -> &Bounds {
        &self.swept[key as usize]
    }

    /// Adds a proxy that has no leaves yet, and returns its key.
    pub fn add(&mut self, id: u64, slot: u32) -> u32 {
        self.owners.push(Owner { id, slot, is_displaced: false, last_reshape: f64::NEG_INFINITY });
        self.motions.push(MotionState::ABSENT);
        self.envelopes.push(Envelope::UNUSED);
        self.swept.push(Bounds::EMPTY);
        self.owners.len() as u32 - 1
    }

    /// Removes a proxy. The last one takes its key, and this returns that one's slot.
    pub fn remove(&mut self, key: u32) -> Option<u32> {
        let (last, capacity) = (self.owners.len() as u32 - 1, self.owners.capacity());
        for bvh in self.buckets.trees_mut() {
            bvh.swap_remove(key, last);
        }
        swap_remove(&mut self.owners, key);
        swap_remove(&mut self.motions, key);
        swap_remove(&mut self.envelopes, key);
        swap_remove(&mut self.swept, key);
        if self.owners.capacity() < capacity {
            self.buckets.shrink(self.owners.len());
        }
        self.owners.get(key as usize).map(|moved| moved.slot)
    }

    pub fn set_slot(&mut self, key: u32, slot: u32) {
        self.owners[key as usize].slot = slot;
    }

    /// Opens a bucket that starts from every body's newest sample. Its hierarchy is refitted when it is
    /// [published](Self::publish), as a whole frame refits it anyway.
    pub fn open_bucket(&mut self, start: f64, oldest: f64) {
        self.buckets.open(start);
        let starts_epoch = self.epoch_start.is_none_or(|epoch_start| epoch_start < oldest);
        if starts_epoch {
            self.epoch_start = Some(start);
            self.rotation_bound = RotationBound::NONE;
            dispatch!(simd => for motion in &mut self.motions {
                motion.start_epoch();
                self.rotation_bound.include(simd, &motion.rotation_bound);
            });
        }
        let bvh = self.buckets.newest_mut();
        for (key, ((owner, motion), swept)) in (0..).zip(self.owners.iter_mut().zip(&self.motions).zip(&mut self.swept))
        {
            *swept = *motion.bounds();
            if owner.is_displaced {
                owner.is_displaced = false;
                let category = bvh.place(key).map(|place| bvh.remove(place).link.category);
                if let Some(category) = category.filter(|_| !swept.is_empty()) {
                    bvh.insert(Entry::leaf(key, *swept, category));
                }
            }
        }
        self.is_fresh_copy = true;
    }

    /// Makes the bucket that holds `time` the newest. Its AABBs keep what they held of later times.
    pub fn roll_back(&mut self, time: f64) {
        self.last_reshape = self.last_reshape.map(|last| last.min(time));
        self.drop_buckets_after(time);
    }

    pub fn drop_buckets_after(&mut self, time: f64) {
        if self.buckets.roll_back(time) {
            self.is_fresh_copy = false;
            for key in 0..self.owners.len() {
                self.drop_unpublished(key as u32);
                self.owners[key].is_displaced = self.motions[key].bounds().is_empty();
            }
        }
    }

    /// Puts a body back at its newest sample, once later ones were undone. The buckets hold it there already, as they
    /// hold the start of every step.
    #[inline(always)]
    pub fn return_to_newest<S: Simd>(&mut self, simd: S, key: u32, body: &TrackedBody, time: f64) {
        let (owner, motion) = (&mut self.owners[key as usize], &mut self.motions[key as usize]);
        owner.last_reshape = owner.last_reshape.min(time);
        self.envelopes[key as usize].roll_back(time);
        match body.history.newest().filter(|_| body.life.is_alive()) {
            Some(newest) => motion.jump(simd, &self.envelopes[key as usize].at_newest(simd, body), &newest.pose),
            None => {
                motion.vanish();
                owner.is_displaced = true;
            }
        }
        self.rotation_bound.include(simd, &motion.rotation_bound);
    }

    /// Forgets what has been added to a body's AABB in the newest bucket since it was [published](Self::publish).
    #[inline]
    pub fn drop_unpublished(&mut self, key: u32) {
        self.swept[key as usize] = self.buckets.newest_mut().leaf(key).map_or(Bounds::EMPTY, |leaf| leaf.bounds());
    }

    /// `keys` are by slot.
    #[inline(always)]
    pub fn movers<'a>(&'a mut self, keys: &'a [u32]) -> Movers<'a> {
        let Self { motions, envelopes, swept, rotation_bound, .. } = self;
        Movers { keys, swept: &mut swept[..motions.len()], motions, envelopes, rotation_bound }
    }

    /// [`Self::publish`] for one step, in a bucket that has been published before.
    #[inline(always)]
    pub fn publish_one(&mut self, key: u32) {
        let bvh = self.buckets.newest_mut();
        bvh.prefetch_leaf(key + PREFETCH_KEYS);
        bvh.grow_mover(
            bvh.place(key).expect("a body that takes a step is in the newest bucket"),
            &self.swept[key as usize],
        );
    }

    /// Brings the newest hierarchy up to date with the steps of `count` keys, and with a bucket that has been opened.
    #[inline(always)]
    pub fn publish(&mut self, keys: impl Iterator<Item = u32>, count: usize) {
        if self.is_fresh_copy || count > 1 && count * LEAVES_PER_GROWN_PATH > self.buckets.newest_mut().len() {
            return self.publish_all();
        }
        keys.for_each(|key| self.publish_one(key));
    }

    fn publish_all(&mut self) {
        self.buckets.newest_mut().refit_all(&self.swept);
        if std::mem::take(&mut self.is_fresh_copy) {
            self.buckets.rebuild_if_degraded();
        }
    }

    /// Makes the buckets hold a body at every time from `since` on, whatever its history says happened.
    pub fn cover(&mut self, key: u32, body: &TrackedBody, since: f64) {
        self.envelopes[key as usize].bypass();
        let mut samples = body.history.samples_from(body.history.index_at(since).unwrap_or(0)).peekable();
        while let Some(sample) = samples.next() {
            let (next, owner) = (samples.peek(), &mut self.owners[key as usize]);
            owner.last_reshape = owner.last_reshape.max(body.timeline.last_change());
            if let Some(next) = next.filter(|next| next.given_locals.is_empty() != sample.given_locals.is_empty()) {
                owner.last_reshape = owner.last_reshape.max(next.root.time);
            }
            if sample.root.transition == Transition::Death {
                self.motions[key as usize].vanish();
            } else {
                self.cover_until_next(key, body, since, &sample, next);
            }
        }
        dispatch!(simd => self.rotation_bound.include(simd, &self.motions[key as usize].rotation_bound));
        self.last_reshape = Some(self.last_reshape().max(self.owners[key as usize].last_reshape));
    }

    /// Covers the times from one sample to the next, or from the newest on.
    fn cover_until_next(
        &mut self,
        key: u32,
        body: &TrackedBody,
        since: f64,
        from: &StoredSample<'_>,
        next: Option<&StoredSample<'_>>,
    ) {
        let times = [from.root.time.max(since), next.map_or(f64::INFINITY, |next| next.root.time)];
        let to = next.filter(|next| next.root.transition == Transition::Blend);
        let is_in_run = from.root.is_root_only() || to.is_some_and(|to| to.root.is_root_only());
        let (motion, mut bounds) = (&mut self.motions[key as usize], Bounds::EMPTY);
        for (layout, end) in body.timeline.since(times[0]) {
            bounds = bounds.union(&dispatch!(simd => {
                let (mut first, mut last) = (layout.extent(simd, from.locals[0]), layout.extent(simd, from.locals[1]));
                // Both ends of a run bound all of it. Its anchor's poses then still do if a rollback takes the other
                // end.
                if is_in_run && !from.locals[0].is_empty() {
                    first = first.union(&last);
                    last = first;
                }
                motion.jump(simd, &first, &from.root.pose);
                let rate = 1.0 / (times[1] - from.root.time) as f32;
                to.map_or(*motion.bounds(), #[inline(always)] |to| Bounds::store(motion.step(simd, &last, &to.root.pose, rate)))
            }));
            if end >= times[1] {
                break;
            }
        }
        self.cover_times(key, body.timeline.categories(), times, &bounds);
    }

    /// Makes a proxy hold `bounds` from the first time until just before the second.
    pub fn cover_times(&mut self, key: u32, category: u64, times: [f64; 2], bounds: &Bounds) {
        if self.buckets.cover(key, category, times, bounds) {
            self.swept[key as usize] = self.swept[key as usize].union(bounds);
        }
    }

    pub fn end_life(&mut self, key: u32) {
        self.envelopes[key as usize].bypass();
        self.motions[key as usize].vanish();
        self.displace(key);
    }

    /// Notes that a body has died or jumped, so that it needs a new place in the next bucket, or none.
    pub fn displace(&mut self, key: u32) {
        self.owners[key as usize].is_displaced = true;
    }
}

/// What steps change of the awake bodies, borrowed apart so that a loop keeps it in registers.
pub(crate) struct Movers<'a> {
    /// By slot.
    keys: &'a [u32],
    motions: &'a mut [MotionState],
    swept: &'a mut [Bounds],
    envelopes: &'a mut [Envelope],
    rotation_bound: &'a mut RotationBound,
}

impl Movers<'_> {
    #[inline(always)]
    pub fn envelope(&mut self, slot: u32) -> &mut Envelope {
        &mut self.envelopes[self.keys[slot as usize] as usize]
    }

    /// Takes a step that lies within the newest bucket. Queries see it once it is published.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, slot: u32, extent: &Extent, root: &Pose, sample_rate: f32) {
        let key = self.keys[slot as usize] as usize;
        let (motion, swept) = (&mut self.motions[key], &mut self.swept[key]);
        debug_assert!(!swept.is_empty(), "a body that takes a step is in the newest bucket");
        let way = motion.step(simd, extent, root, sample_rate);
        self.rotation_bound.include(simd, &motion.rotation_bound);
        *swept = Bounds::store(swept.load(simd).min(way));
    }
}
