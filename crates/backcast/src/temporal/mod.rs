//! The tracker: a world that remembers its recent past.
//!
//! Each body has a [`track`] with a [`history`] of samples. [`record`] appends to them and grows the [`buckets`], whose
//! bounds come from [`extent`]. A [`rewind`] walks the one bucket that holds its time, culls each body's parts eight at
//! a time, and gives the survivors to an exact test.

mod block;
mod body;
mod buckets;
mod capture;
mod clock;
mod columns;
mod config;
mod entry;
mod explain;
mod extent;
mod filter;
mod frame;
mod history;
mod lag;
mod life;
mod lone_statics;
mod moment;
mod pool;
mod record;
mod rewind;
mod sample;
mod stage;
mod step;
mod stretch;
mod sweep;
mod track;
mod window_tree;

pub use body::{Body, Part};
pub use capture::{Capture, CapturedShot};
pub use config::Config;
pub use explain::{Explanation, NearMiss, PassedOver, Rejection};
pub use filter::Filter;
pub use lag::LagPolicy;
pub use record::Snapshot;
pub use rewind::{Candidate, Hit, Hits, Nearest, Overlap, Rewind};
pub use sample::Sample;
pub use sweep::Impact;

use crate::error::{Error, Result};
use crate::tree::bvh::{Bvh, heap_bytes};
use buckets::Buckets;
use lone_statics::LoneStatics;
use pool::Pool;
use rustc_hash::FxHashMap;
use std::collections::VecDeque;
use std::{fmt, sync::OnceLock};
use track::{State, Trace, Track};
use window_tree::WindowTree;

/// Records where bodies were over a window of time, and answers exact queries at any time in it.
///
/// Ids are your own. Time is in any unit: seconds, or ticks with a fraction. A query is right straight after any call
/// that records, and any number of threads may query at once.
///
/// ```
/// use backcast::{Config, Filter, Pose, Ray, Shape, Tracker};
///
/// let mut tracker = Tracker::new(Config::new(0.25, 60.0))?;
/// tracker.track(7, Shape::capsule(0.3, 0.6)?)?;
/// tracker.snapshot(7, Pose::from_position([0.0, 0.0, 10.0]), 1.0)?;
/// tracker.snapshot(7, Pose::from_position([2.0, 0.0, 10.0]), 1.2)?;
///
/// let shot = Ray::new([1.0, 0.0, 0.0], [0.0, 0.0, 100.0]);
/// assert_eq!(tracker.at(1.1)?.cast_ray(shot, &Filter::ALL).map(|hit| hit.id), Some(7));
/// assert_eq!(tracker.at(1.2)?.cast_ray(shot, &Filter::ALL), None);
/// # Ok::<(), backcast::Error>(())
/// ```
#[derive(Clone)]
pub struct Tracker {
    config: Config,
    /// Minus infinity until a time is given.
    now: f64,
    /// By slot, which is also a body's key in every hierarchy.
    tracks: Vec<Option<Track>>,
    /// By slot too. Nearly every shot meets its shooter first, and can pass over it without a cache miss on its track.
    ids: Vec<u64>,
    slots: FxHashMap<u64, u32>,
    free_slots: Vec<u32>,
    buckets: Buckets,
    statics: Bvh,
    lone_statics: LoneStatics,
    /// Since `statics` was last rebuilt.
    static_inserts: usize,
    /// The times of deaths and retirements within the window, in order, each with its slot.
    departures: VecDeque<(f64, u32)>,
    pool: Pool,
    journal: frame::Journal,
    /// The slot after the one that was last recorded alone.
    next_slot: u32,
    window_tree: OnceLock<WindowTree>,
}

impl Tracker {
    /// A tracker with no bodies and no time.
    pub fn new(config: Config) -> Result<Self> {
        config.validate().map(|()| Self::empty(config))
    }

    fn empty(config: Config) -> Self {
        Self {
            config,
            now: f64::NEG_INFINITY,
            tracks: Vec::new(),
            ids: Vec::new(),
            slots: FxHashMap::default(),
            free_slots: Vec::new(),
            buckets: Buckets::default(),
            statics: Bvh::default(),
            lone_statics: LoneStatics::default(),
            static_inserts: 0,
            departures: VecDeque::new(),
            pool: Pool::new(config.first_capacity()),
            journal: frame::Journal::default(),
            next_slot: 0,
            window_tree: OnceLock::new(),
        }
    }

    /// Forgets every body, and the time.
    pub fn clear(&mut self) {
        *self = Self::empty(self.config);
    }

    /// How far back a rewind can reach.
    pub fn window(&self) -> f64 {
        self.config.window
    }

    /// The number of tracked ids, whether their bodies are present or not.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// Whether no id is tracked.
    pub fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    /// Whether this id is tracked.
    pub fn contains(&self, id: u64) -> bool {
        self.slots.contains_key(&id)
    }

    /// Whether this id was given to [`track_static`](Self::track_static).
    pub fn is_static(&self, id: u64) -> bool {
        self.find(id).is_some_and(|track| track.state == State::Static)
    }

    /// The tracked ids, in no set order.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.tracks.iter().flatten().map(|track| track.id)
    }

    /// The bytes that the tracker holds, spare room included, but not those of the [`Body`] values that it shares.
    pub fn byte_count(&self) -> usize {
        let tracks = heap_bytes(&self.tracks) + self.tracks.iter().flatten().map(Track::byte_count).sum::<usize>();
        // A hash table keeps an eighth of its places free, and a control byte for each.
        let slots = self.slots.capacity() * 8 / 7 * (size_of::<(u64, u32)>() + 1)
            + heap_bytes(&self.free_slots)
            + heap_bytes(&self.ids);
        let queues = self.departures.capacity() * size_of::<(f64, u32)>() + self.journal.byte_count();
        let trees = self.buckets.byte_count() + self.statics.byte_count() + self.lone_statics.byte_count();
        let window_tree = self.window_tree.get().map_or(0, WindowTree::byte_count);
        size_of::<Self>() + tracks + slots + queues + trees + window_tree + self.pool.byte_count()
    }

    /// Checks the internal rules of every hierarchy. It is for tests: an error is a fault in backcast.
    pub fn validate(&self) -> Result<()> {
        for bvh in self.buckets.trees().chain([&self.statics]) {
            bvh.validate()?;
            let is_tracked = |slot: u32| self.tracks.get(slot as usize).is_some_and(Option::is_some);
            crate::tree::bvh::require(bvh.leaves().all(|leaf| is_tracked(leaf.key())), "every leaf has a body")?;
        }
        self.window_tree.get().map_or(Ok(()), |window| window.tree.validate())
    }

    #[inline(always)]
    fn has_moving_bodies(&self) -> bool {
        self.slots.len() > self.statics.len()
    }

    #[inline(always)]
    fn slot_of(&self, id: u64) -> Result<u32> {
        self.slots.get(&id).copied().ok_or(Error::UnknownId(id))
    }

    #[inline(always)]
    fn holds(&self, slot: u32, id: u64) -> bool {
        matches!(self.tracks.get(slot as usize), Some(Some(track)) if track.id == id)
    }

    fn find(&self, id: u64) -> Option<Trace<'_>> {
        self.slots.get(&id).map(|&slot| self.trace(self.track_in(slot)))
    }

    #[inline(always)]
    fn trace<'a>(&'a self, track: &'a Track) -> Trace<'a> {
        Trace { track, history: self.pool.read(&track.ring) }
    }

    #[inline(always)]
    fn track_in(&self, slot: u32) -> &Track {
        self.tracks[slot as usize].as_ref().expect("a slot that an id or a leaf names is in use")
    }
}

/// Borrows one track and leaves the tracker's other fields free.
#[inline(always)]
fn track_mut(tracks: &mut [Option<Track>], slot: u32) -> &mut Track {
    tracks[slot as usize].as_mut().expect("a slot that an id or a leaf names is in use")
}

impl fmt::Debug for Tracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Tracker");
        fields.field("config", &self.config).field("now", &self.now()).field("len", &self.len()).finish_non_exhaustive()
    }
}
