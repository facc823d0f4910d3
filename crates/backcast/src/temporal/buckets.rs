//! The window cut into spans of time, each with a hierarchy over where every body was during it.
//!
//! A bucket is opened at the time that the clock is leaving, never in mid-step. So when bodies are sampled together,
//! each step lies within the newest bucket, and older ones are not touched again.

use crate::simd::{Bounds, Simd, prelude::*};
use crate::tree::bvh::{Builder, Bvh, Entry, heap_bytes};

/// A new bucket copies the last one's hierarchy, until that costs this many times what it did when it was built.
const REBUILD_AT_COST: f32 = 1.25;

/// Leaves' keys are the bodies' slots.
#[derive(Clone)]
pub(super) struct Bucket {
    /// It answers from this time until the next bucket's start. The oldest also answers for all earlier times.
    pub start: f64,
    pub bvh: Bvh,
}

#[derive(Clone, Default)]
pub(super) struct Buckets {
    /// Oldest first.
    live: Vec<Bucket>,
    spare: Vec<Bvh>,
    /// By slot: the box at the newest sample, which each new bucket starts from. Empty for an absent body.
    resting: Vec<Bounds>,
    /// By slot: the box in the newest bucket.
    open: Vec<Bounds>,
    /// The slots that died or jumped during the newest bucket, whose leaves are in the wrong place for the next.
    displaced: Vec<u32>,
    /// Whether the newest bucket still has the boxes that it was copied with.
    is_untidy: bool,
    builder: Builder,
    built_cost: f32,
}

impl Buckets {
    pub fn byte_count(&self) -> usize {
        let trees: usize = self.trees().chain(&self.spare).map(Bvh::byte_count).sum();
        let lists = heap_bytes(&self.live) + heap_bytes(&self.spare) + heap_bytes(&self.displaced);
        trees + lists + heap_bytes(&self.resting) + heap_bytes(&self.open) + self.builder.byte_count()
    }

    pub fn add_slot(&mut self) {
        self.resting.push(Bounds::EMPTY);
        self.open.push(Bounds::EMPTY);
    }

    pub fn trees(&self) -> impl Iterator<Item = &Bvh> {
        self.live.iter().map(|bucket| &bucket.bvh)
    }

    #[inline(always)]
    fn index_at(&self, time: f64) -> usize {
        // Counting a few starts, all at once, is quicker than a search whose every step waits for the last.
        let has_started = |bucket: &Bucket| bucket.start <= time;
        let started = if self.live.len() <= 12 {
            self.live.iter().filter(|bucket| has_started(bucket)).count()
        } else {
            self.live.partition_point(has_started)
        };
        started.saturating_sub(1)
    }

    /// The hierarchy for a time. The clock must have started.
    #[inline(always)]
    pub fn at(&self, time: f64) -> &Bvh {
        &self.live[self.index_at(time)].bvh
    }

    /// Each bucket that answers for some of the times from `from` to `to`, with those times.
    pub fn between(&self, from: f64, to: f64) -> impl Iterator<Item = (&Bvh, f64, f64)> {
        let (first, last) = (self.index_at(from), self.index_at(to));
        (first..=last).map(move |index| {
            let start = if index == first { from } else { self.live[index].start };
            (&self.live[index].bvh, start, if index == last { to } else { self.live[index + 1].start })
        })
    }

    #[inline(always)]
    pub fn newest_start(&self) -> f64 {
        self.live.last().map_or(f64::NEG_INFINITY, |bucket| bucket.start)
    }

    /// A body's box in the newest bucket.
    pub fn open_bounds(&self, slot: u32) -> &Bounds {
        &self.open[slot as usize]
    }

    /// A body's box over all buckets, if it is in any.
    pub fn window_bounds(&self, slot: u32) -> Option<Bounds> {
        self.trees().filter_map(|bvh| Some(bvh.leaf(slot)?.bounds())).reduce(|all, bounds| all.union(&bounds))
    }

    pub fn newest_len(&self) -> usize {
        self.live.last().map_or(0, |bucket| bucket.bvh.len())
    }

    /// Opens a bucket that starts from every body's newest sample, once it is [tidied](Self::tidy). That is left for
    /// later because a whole frame refits it anyway.
    pub fn open(&mut self, start: f64) {
        let mut bvh = self.spare.pop().unwrap_or_default();
        if let Some(previous) = self.live.last() {
            bvh.clone_from(&previous.bvh);
            for &slot in &self.displaced {
                if let Some(place) = bvh.place(slot) {
                    bvh.remove(place);
                }
            }
            for slot in self.displaced.drain(..) {
                let bounds = self.resting[slot as usize];
                if let (Some(place), None, false) = (previous.bvh.place(slot), bvh.place(slot), bounds.is_empty()) {
                    bvh.insert(Entry::leaf(slot, bounds, previous.bvh.category(place)));
                }
            }
        }
        self.open.copy_from_slice(&self.resting);
        self.live.push(Bucket { start, bvh });
        self.is_untidy = true;
    }

    /// Refits a bucket that has just been opened, and rebuilds it if it has grown poor.
    #[inline(always)]
    pub fn tidy(&mut self) {
        if self.is_untidy {
            self.publish_all();
        }
    }

    /// Drops the buckets that end by `horizon`, and says whether there were any.
    pub fn expire(&mut self, horizon: f64) -> bool {
        let count = self.live.iter().skip(1).take_while(|next| next.start <= horizon).count();
        if count > 0 {
            self.spare.extend(self.live.drain(..count).map(|bucket| bucket.bvh));
        }
        count > 0
    }

    /// Records a step, from a body's resting box to `bounds`, that lies within the newest bucket. Queries see it after
    /// [`Self::publish`] or [`Self::publish_all`].
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, slot: u32, bounds: &Bounds, padding: f32) {
        let (resting, open) = (&mut self.resting[slot as usize], &mut self.open[slot as usize]);
        *open = Bounds::store(open.load(simd).min(resting.load(simd).min(bounds.load(simd)) - padding));
        *resting = *bounds;
    }

    /// Undoes a [step](Self::step) from `resting` that was not published.
    pub fn take_back_step(&mut self, slot: u32, resting: &Bounds) {
        let published = self.live.last().and_then(|bucket| bucket.bvh.leaf(slot)).filter(|_| !self.is_untidy);
        self.open[slot as usize] = published.map_or(*resting, |leaf| leaf.bounds());
        self.resting[slot as usize] = *resting;
    }

    #[inline(always)]
    pub fn publish(&mut self, slot: u32) {
        if let Some(Bucket { bvh, .. }) = self.live.last_mut()
            && let Some(place) = bvh.place(slot)
        {
            bvh.grow(place, &self.open[slot as usize]);
        }
    }

    pub fn publish_all(&mut self) {
        let Some(Bucket { bvh, .. }) = self.live.last_mut() else { return };
        bvh.refit_all(&self.open);
        if std::mem::take(&mut self.is_untidy) {
            let cost = bvh.cost();
            if cost > self.built_cost * REBUILD_AT_COST {
                bvh.reserve(bvh.len());
                bvh.rebuild_all(&mut self.builder);
                self.built_cost = bvh.cost();
            }
            self.built_cost = crate::math::min(self.built_cost, cost);
        }
    }

    /// Makes every bucket from the time `since` on hold `swept`, and later buckets start from `resting`.
    pub fn cover(&mut self, slot: u32, category: u64, since: f64, swept: &Bounds, resting: &Bounds) {
        let first = self.index_at(since);
        for Bucket { bvh, .. } in &mut self.live[first..] {
            match bvh.place(slot) {
                Some(place) => bvh.grow(place, swept),
                None => bvh.insert(Entry::leaf(slot, *swept, category)),
            }
        }
        self.open[slot as usize] = self.open[slot as usize].union(swept);
        self.resting[slot as usize] = *resting;
    }

    /// Notes that a body needs a new place in the next bucket.
    pub fn displace(&mut self, slot: u32) {
        self.displaced.push(slot);
    }

    /// Leaves a body out of later buckets.
    pub fn depart(&mut self, slot: u32) {
        self.resting[slot as usize] = Bounds::EMPTY;
        self.displace(slot);
    }

    pub fn set_category(&mut self, slot: u32, category: u64) {
        for Bucket { bvh, .. } in &mut self.live {
            if let Some(place) = bvh.place(slot) {
                bvh.set_category(place, category);
            }
        }
    }

    /// Takes a body out of every bucket.
    pub fn forget(&mut self, slot: u32) {
        for Bucket { bvh, .. } in &mut self.live {
            if let Some(place) = bvh.place(slot) {
                bvh.remove(place);
            }
        }
        (self.resting[slot as usize], self.open[slot as usize]) = (Bounds::EMPTY, Bounds::EMPTY);
    }
}
