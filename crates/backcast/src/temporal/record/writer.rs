//! The one owner of a world, with what it needs to change it.

use super::expiries::Expiries;
use super::latest_calls::LatestCalls;
use super::snapshot::Irregular;
use crate::error::{Error, Result};
use crate::math::Pose;
use crate::memory::{ByteCounter, fit, heap_bytes};
use crate::temporal::config::Config;
use crate::temporal::history::Retention;
use crate::temporal::journal::Call;
use crate::temporal::world::World;
use std::ops::Range;

#[derive(Clone)]
pub(crate) struct Writer {
    pub(super) world: World,
    pub(super) expiries: Expiries,
    pub(super) latest_calls: LatestCalls,
    /// The slots that have taken a step in the frame in hand, its other samples, and the local poses that `hold` records
    /// again. These lists are empty between calls, and kept for their memory.
    pub(super) stepped: Vec<Range<u32>>,
    pub(super) irregulars: Vec<Irregular<'static>>,
    pub(super) held_poses: Vec<Pose>,
    /// How many frames have been started.
    pub(super) frames: u64,
    /// The slot after the one that was last recorded alone.
    pub(super) next_slot: u32,
    /// The key of the awake body that upkeep looks at next.
    pub(super) next_for_upkeep: usize,
    expected_samples: usize,
}

impl Writer {
    pub fn new(config: Config) -> Self {
        Self {
            world: World::new(config),
            stepped: Vec::new(),
            irregulars: Vec::new(),
            expiries: Expiries::default(),
            latest_calls: LatestCalls::default(),
            held_poses: Vec::new(),
            frames: 0,
            next_slot: 0,
            next_for_upkeep: 0,
            expected_samples: config.expected_samples(),
        }
    }

    #[inline]
    pub fn world(&self) -> &World {
        &self.world
    }

    /// Counts the heap memory that it owns.
    pub fn count_bytes(&self, counter: &mut ByteCounter) {
        counter.bytes += heap_bytes(&self.stepped) + heap_bytes(&self.irregulars);
        counter.bytes += self.latest_calls.byte_count() + heap_bytes(&self.held_poses);
        self.expiries.count_bytes(counter);
        self.world.count_bytes(counter);
    }

    /// Gives back the memory of frames that were far larger than this many bodies.
    pub(super) fn fit_frame(&mut self, bodies: usize) {
        fit(&mut self.stepped, bodies);
        fit(&mut self.irregulars, bodies);
    }

    #[inline]
    pub(super) fn retention(&self) -> Retention {
        Retention { oldest: self.world.clock.oldest(), expected: self.expected_samples }
    }

    /// Tells any recorders of a call that has passed its checks.
    pub(super) fn note(&mut self, call: Call<'_>) {
        self.world.journals.note(call);
    }

    /// Refuses an id that is unknown or static. It is quickest if `guess` is the slot.
    #[inline]
    pub(super) fn slot_to_record(&self, id: u64, guess: u32) -> Result<u32> {
        self.world.bodies.slot_near(id, guess).ok_or_else(|| self.why_no_slot(id))
    }

    #[cold]
    fn why_no_slot(&self, id: u64) -> Error {
        if self.world.is_static(id) { Error::StaticBody(id) } else { Error::UnknownId(id) }
    }

    /// Makes the window tree, if there is one, follow a step.
    #[inline]
    pub(super) fn grow_window_proxy(&mut self, slot: u32) {
        if let Some(window) = self.world.window_tree.get() {
            let id = self.world.bodies[slot].id;
            if !window.holds(id, self.world.broad_phase.newest_bounds(slot).aabb()) {
                self.update_window_proxy(id);
            }
        }
    }

    /// Makes the window tree, if there is one, follow any change to one body.
    pub(super) fn update_window_proxy(&mut self, id: u64) {
        let wanted = self.world.window_tree.get().and_then(|_| self.world.window_proxy(id));
        if let Some(window) = self.world.window_tree.get_mut() {
            window.set(id, wanted);
            if window.is_oversized() {
                self.world.window_tree.take();
            }
        }
    }

    /// Makes the window tree, if there is one, follow the loss of a bucket, which can shrink every awake body's AABB.
    pub(super) fn tighten_window_tree(&mut self) {
        if let Some(mut window) = self.world.window_tree.take() {
            let owners = self.world.broad_phase.owners().iter();
            window.set_many(owners.map(|owner| (owner.id, self.world.moving_window_proxy(owner.slot))));
            self.world.window_tree = window.into();
        }
    }
}
