//! The window cut into buckets, each with a hierarchy over where every awake body was during its times.
//!
//! A bucket is opened at the time that the clock is leaving, never in mid-step. So when bodies are sampled together,
//! each step lies within the newest bucket, and older ones are not touched again.

use crate::math::min;
use crate::memory::heap_bytes;
use crate::simd::Bounds;
use crate::tree::bvh::{Bvh, Cost, Entry, Upkeep};

/// A new bucket copies the last one's hierarchy, until its total cost is this many times what it was when it was built.
const REBUILD_AT_TOTAL_COST: f32 = 1.25;
/// One huge or distant body makes up nearly all of the total. So the cost of a typical node is watched as well.
const REBUILD_AT_TYPICAL_COST: f32 = 2.0;

/// A hierarchy of up to this many bodies is rebuilt in one frame, which gives a better one.
const MAX_REBUILT_AT_ONCE: usize = 4096;
/// A larger one is rebuilt over this many frames, or by the end of its bucket if that comes sooner.
const FRAMES_PER_REBUILD: usize = 3;

/// A time is compared with up to this many buckets' starts at once.
const MAX_COUNTED: usize = 5;

/// The hierarchies of expired buckets and the builder's lists, kept for their memory, and what is left of a
/// rebuild. A clone starts without them.
#[derive(Default)]
struct Spares {
    trees: Vec<Bvh>,
    upkeep: Upkeep,
}

impl Clone for Spares {
    fn clone(&self) -> Self {
        Self::default()
    }
}

#[derive(Clone, Default)]
pub(super) struct Buckets {
    /// Oldest first. There is at least one once the clock has started.
    trees: Vec<Bvh>,
    /// A bucket answers from its start until the next one's, and the oldest also for all earlier times.
    starts: Vec<f64>,
    spares: Spares,
    opened: u64,
    /// The least that the hierarchy has cost since it was built.
    best_cost: Cost,
}

impl Buckets {
    pub fn byte_count(&self) -> usize {
        let trees: usize = self.trees().chain(&self.spares.trees).map(Bvh::byte_count).sum();
        trees
            + heap_bytes(&self.trees)
            + heap_bytes(&self.starts)
            + heap_bytes(&self.spares.trees)
            + self.spares.upkeep.byte_count()
    }

    pub fn trees(&self) -> impl Iterator<Item = &Bvh> {
        self.trees.iter()
    }

    pub fn trees_mut(&mut self) -> impl Iterator<Item = &mut Bvh> {
        self.trees.iter_mut()
    }

    #[inline]
    fn index_at(&self, time: f64) -> usize {
        let later = self.starts.get(1..).unwrap_or_default();
        if later.len() > MAX_COUNTED {
            return later.partition_point(|&start| start <= time);
        }
        // Each step of a search waits for the last, which costs a lone shot up to 4 %, as does a loop of unknown length.
        (0..MAX_COUNTED).filter(|&index| later.get(index).is_some_and(|&start| start <= time)).count()
    }

    /// The hierarchy for a time. The clock must have started.
    #[inline]
    pub fn at(&self, time: f64) -> &Bvh {
        &self.trees[self.index_at(time)]
    }

    /// Each bucket that answers for some of the times from `from` to `to`, with those times.
    pub fn between(&self, from: f64, to: f64) -> impl Iterator<Item = (&Bvh, f64, f64)> {
        let (first, last) = (self.index_at(from), self.index_at(to));
        (first..=last).map(move |index| {
            let start = if index == first { from } else { self.starts[index] };
            (&self.trees[index], start, if index == last { to } else { self.starts[index + 1] })
        })
    }

    /// Minus infinity before the clock has started.
    #[inline]
    pub fn newest_start(&self) -> f64 {
        self.starts.last().copied().unwrap_or(f64::NEG_INFINITY)
    }

    #[inline]
    pub fn newest_mut(&mut self) -> &mut Bvh {
        self.trees.last_mut().expect("the clock has started")
    }

    /// Opens a bucket with a copy of the last one's hierarchy, whose AABBs the caller then replaces.
    pub fn open(&mut self, start: f64) {
        debug_assert!(start > self.newest_start());
        self.rebuild_chunks(1);
        let mut bvh = self.spares.trees.pop().unwrap_or_default();
        if let Some(previous) = self.trees.last_mut() {
            self.opened += 1;
            previous.name_topology(self.opened);
            bvh.clone_from(previous);
        }
        self.starts.push(start);
        self.trees.push(bvh);
    }

    /// Drops the buckets that end by `oldest`. Returns true if there were any.
    #[inline]
    pub fn expire(&mut self, oldest: f64) -> bool {
        let count = self.starts.iter().skip(1).take_while(|&&next| next <= oldest).count();
        if count > 0 {
            self.spares.trees.extend(self.trees.drain(..count));
            self.starts.drain(..count);
        }
        count > 0
    }

    /// Drops the buckets that start after `time`, but for the oldest. Returns true if there were any.
    pub fn roll_back(&mut self, time: f64) -> bool {
        let (count, kept) = (self.trees.len(), self.index_at(time) + 1);
        self.spares.trees.extend(self.trees.drain(kept..));
        self.starts.truncate(kept);
        self.starts[0] = self.starts[0].min(time);
        kept < count
    }

    /// Starts to rebuild the newest hierarchy if its bodies have drifted too far from their neighbours.
    pub fn rebuild_if_degraded(&mut self) {
        let Some(bvh) = self.trees.last_mut() else { return };
        let (cost, best) = (bvh.cost(), self.best_cost);
        self.best_cost = Cost { total: min(best.total, cost.total), typical: min(best.typical, cost.typical) };
        if cost.total > best.total * REBUILD_AT_TOTAL_COST || cost.typical > best.typical * REBUILD_AT_TYPICAL_COST {
            bvh.reserve(bvh.len());
            match bvh.len() {
                ..=MAX_REBUILT_AT_ONCE => bvh.rebuild_all(&mut self.spares.upkeep.builder),
                _ => bvh.start_round(&mut self.spares.upkeep),
            };
            self.best_cost = bvh.cost();
        }
    }

    /// Does one frame's share of a rebuild that has been started.
    #[inline]
    pub fn continue_rebuild(&mut self) {
        self.rebuild_chunks(FRAMES_PER_REBUILD);
    }

    #[inline]
    fn rebuild_chunks(&mut self, shares: usize) {
        if self.spares.upkeep.is_in_round()
            && let Some(bvh) = self.trees.last_mut()
        {
            bvh.continue_round(&mut self.spares.upkeep, bvh.len().div_ceil(shares));
        }
    }

    /// Makes a key's leaves hold `bounds` from the time `from` until just before `to`, and at `from` in any case.
    /// Returns true if the newest bucket is among them.
    pub fn cover(&mut self, key: u32, category: u64, [from, to]: [f64; 2], bounds: &Bounds) -> bool {
        let first = self.index_at(from);
        let end = first + 1 + self.starts[first + 1..].iter().take_while(|&&start| start < to).count();
        for bvh in &mut self.trees[first..end] {
            match bvh.place(key) {
                Some(place) => bvh.grow(place, bounds),
                None => bvh.insert(Entry::leaf(key, *bounds, category)),
            }
        }
        end == self.trees.len()
    }

    /// Gives back the memory of a crowd that has left. Every key is below `keys`.
    pub fn shrink(&mut self, keys: usize) {
        self.spares = Spares::default();
        self.trees_mut().for_each(|bvh| bvh.compact(keys));
    }
}
