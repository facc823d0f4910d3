//! The window cut into buckets, each with a hierarchy over where every awake body was during its times.
//!
//! A bucket is opened at the time that the clock is leaving, never in mid-step. So when bodies are sampled together,
//! each step lies within the newest bucket, and older ones are not touched again.

use crate::math::min;
use crate::memory::heap_bytes;
use crate::simd::Bounds;
use crate::tree::bvh::{Builder, Bvh, Cost, Entry};

/// A new bucket copies the last one's hierarchy, until its total cost is this many times what it was when it was built.
const REBUILD_AT_TOTAL_COST: f32 = 1.25;
/// One huge or distant body makes up nearly all of the total. So the cost of a typical node is watched as well.
const REBUILD_AT_TYPICAL_COST: f32 = 2.0;

/// Up to this many buckets are counted all at once, which is quicker than a search whose every turn waits for the last.
const MOST_TO_COUNT: usize = 12;

#[derive(Clone)]
struct Bucket {
    /// It answers from this time until the next bucket's start. The oldest also answers for all earlier times.
    start: f64,
    bvh: Bvh,
}

/// The hierarchies of expired buckets and the builder's lists, kept for their memory. A clone starts without them.
#[derive(Default)]
struct Spares {
    trees: Vec<Bvh>,
    builder: Builder,
}

impl Clone for Spares {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone, Default)]
pub(super) struct Buckets {
    /// Oldest first. There is at least one once the clock has started.
    live: Vec<Bucket>,
    spares: Spares,
    /// The least that the hierarchy has cost since it was built.
    best_cost: Cost,
}

impl Buckets {
    pub fn byte_count(&self) -> usize {
        let trees: usize = self.trees().chain(&self.spares.trees).map(Bvh::byte_count).sum();
        trees + heap_bytes(&self.live) + heap_bytes(&self.spares.trees) + self.spares.builder.byte_count()
    }

    pub fn trees(&self) -> impl Iterator<Item = &Bvh> {
        self.live.iter().map(|bucket| &bucket.bvh)
    }

    pub fn trees_mut(&mut self) -> impl Iterator<Item = &mut Bvh> {
        self.live.iter_mut().map(|bucket| &mut bucket.bvh)
    }

    #[inline]
    fn index_at(&self, time: f64) -> usize {
        let has_started = |bucket: &Bucket| bucket.start <= time;
        let started = if self.live.len() <= MOST_TO_COUNT {
            self.live.iter().filter(|bucket| has_started(bucket)).count()
        } else {
            self.live.partition_point(has_started)
        };
        started.saturating_sub(1)
    }

    /// The hierarchy for a time. The clock must have started.
    #[inline]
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

    /// Minus infinity before the clock has started.
    #[inline]
    pub fn newest_start(&self) -> f64 {
        self.live.last().map_or(f64::NEG_INFINITY, |bucket| bucket.start)
    }

    #[inline]
    pub fn newest_mut(&mut self) -> &mut Bvh {
        &mut self.live.last_mut().expect("the clock has started").bvh
    }

    /// Opens a bucket with a copy of the last one's hierarchy, whose boxes the caller then replaces.
    pub fn open(&mut self, start: f64) {
        debug_assert!(start > self.newest_start());
        let mut bvh = self.spares.trees.pop().unwrap_or_default();
        if let Some(previous) = self.live.last() {
            bvh.clone_from(&previous.bvh);
        }
        self.live.push(Bucket { start, bvh });
    }

    /// Drops the buckets that end by `oldest`. Returns true if there were any.
    #[inline]
    pub fn expire(&mut self, oldest: f64) -> bool {
        let count = self.live.iter().skip(1).take_while(|next| next.start <= oldest).count();
        if count > 0 {
            self.spares.trees.extend(self.live.drain(..count).map(|bucket| bucket.bvh));
        }
        count > 0
    }

    /// Rebuilds the newest hierarchy if its bodies have drifted too far from their neighbours.
    pub fn rebuild_if_worn(&mut self) {
        let Some(Bucket { bvh, .. }) = self.live.last_mut() else { return };
        let (cost, mut best) = (bvh.cost(), self.best_cost);
        if cost.total > best.total * REBUILD_AT_TOTAL_COST || cost.typical > best.typical * REBUILD_AT_TYPICAL_COST {
            bvh.reserve(bvh.len());
            bvh.rebuild_all(&mut self.spares.builder);
            best = bvh.cost();
        }
        self.best_cost = Cost { total: min(best.total, cost.total), typical: min(best.typical, cost.typical) };
    }

    /// Makes a key's leaves hold `bounds` from the time `from` until just before `to`, and at `from` in any case.
    /// Returns true if the newest bucket is among them.
    pub fn cover(&mut self, key: u32, category: u64, [from, to]: [f64; 2], bounds: &Bounds) -> bool {
        let first = self.index_at(from);
        let end = first + 1 + self.live[first + 1..].iter().take_while(|bucket| bucket.start < to).count();
        for Bucket { bvh, .. } in &mut self.live[first..end] {
            match bvh.place(key) {
                Some(place) => bvh.grow(place, bounds),
                None => bvh.insert(Entry::leaf(key, *bounds, category)),
            }
        }
        end == self.live.len()
    }

    /// Gives back the memory of a crowd that has left. Every key is below `keys`.
    pub fn shrink(&mut self, keys: usize) {
        self.spares = Spares::default();
        self.trees_mut().for_each(|bvh| bvh.compact(keys));
    }
}
