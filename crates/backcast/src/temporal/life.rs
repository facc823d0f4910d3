//! A body's life: tracking it, changing its shape, teleports, deaths, and forgetting it.

use super::history::{Arrival, Key};
use super::lone_statics::LoneStatic;
use super::track::{State, Trace, Track};
use super::{Body, Tracker, track_mut};
use crate::error::{Error, Result, check_finite};
use crate::math::{Pose, max};
use crate::simd::{Bounds, LANES};
use crate::tree::bvh::Entry;

impl Tracker {
    /// Registers a body. No query finds it before its first snapshot.
    pub fn track(&mut self, id: u64, body: impl Into<Body>) -> Result<()> {
        self.add(id, body.into()).map(drop)
    }

    /// Registers a body that is at this pose at every time, such as the level.
    pub fn track_static(&mut self, id: u64, body: impl Into<Body>, pose: Pose) -> Result<()> {
        pose.validate()?;
        let slot = self.add(id, body.into())?;
        let track = track_mut(&mut self.tracks, slot);
        track.state = State::Static;
        self.pool.shrink(&mut track.ring, f64::NEG_INFINITY);
        *self.pool.write(&mut track.ring).spare().0 =
            Key { time: f64::NEG_INFINITY, root: pose, arrival: Arrival::Jump };
        track.ring.commit();
        self.place_static(slot, true);
        Ok(())
    }

    /// Makes the body's next snapshot a jump: its last pose holds until then, and its past is kept.
    pub fn mark_teleport(&mut self, id: u64) -> Result<()> {
        let slot = self.movable_slot(id)?;
        let track = track_mut(&mut self.tracks, slot);
        if track.is_alive() {
            track.state = State::Jumping;
        }
        Ok(())
    }

    /// Changes a body's shapes, offsets, categories and enabled parts from `time` on, in one step. Rewinds to earlier
    /// times see the body as it was. The number of parts must stay the same.
    pub fn set_body(&mut self, id: u64, body: impl Into<Body>, time: f64) -> Result<()> {
        let (slot, body) = (self.slot_of(id)?, body.into());
        let track = self.track_in(slot);
        if track.state != State::Static {
            track.check_movable()?;
        }
        track.check_time(check_finite("time", time)?)?;
        track.check_part_count(body.0.parts.len())?;
        body.validate()?;
        self.at_time(time, |tracker| {
            let horizon = tracker.horizon();
            let track = track_mut(&mut tracker.tracks, slot);
            let some_expired = track.set_body(body, time, horizon);
            if track.state == State::Static {
                return tracker.place_static(slot, some_expired);
            }
            if track.is_alive() {
                let trace = Trace { track, history: tracker.pool.read(&track.ring) };
                let (bounds, radius) = trace.measure(trace.history.len() - 1, &track.body.0);
                track.widest = max(track.widest, radius);
                tracker.buckets.cover(slot, track.categories(), time, &bounds, &bounds);
            }
            tracker.buckets.set_category(slot, track.categories());
            tracker.sync_window_tree(slot);
        });
        Ok(())
    }

    /// Makes a body absent from `time` on. Rewinds to earlier times still hit it, and say that it has despawned.
    ///
    /// It stays tracked, and its next snapshot, even at the same time, starts a new life.
    pub fn despawn(&mut self, id: u64, time: f64) -> Result<()> {
        self.end_life(id, time, State::Absent)
    }

    /// Despawns a body that will never come back, and untracks it once the window has passed `time`.
    pub fn retire(&mut self, id: u64, time: f64) -> Result<()> {
        self.end_life(id, time, State::Retired)
    }

    /// Forgets a body's history at once. It stays tracked, with its newest [`Body`], and may start again at any time.
    pub fn reset(&mut self, id: u64) -> Result<()> {
        let slot = self.movable_slot(id)?;
        let track = track_mut(&mut self.tracks, slot);
        let old = std::mem::replace(track, Track::new(id, track.body.clone()));
        self.pool.take_back(old.ring);
        self.buckets.forget(slot);
        self.sync_window_tree(slot);
        Ok(())
    }

    /// Forgets a body and its history at once. To let shots that are still on their way hit it, [`retire`](Self::retire) it.
    pub fn untrack(&mut self, id: u64) -> Result<()> {
        self.remove(self.slot_of(id)?);
        Ok(())
    }

    fn add(&mut self, id: u64, body: Body) -> Result<u32> {
        if self.contains(id) {
            return Err(Error::DuplicateId(id));
        }
        body.validate()?;
        let slot = match self.free_slots.pop() {
            Some(slot) => slot,
            None => {
                let slot = crate::tree::check_index(self.tracks.len())?;
                self.tracks.push(None);
                self.ids.push(id);
                self.buckets.add_slot();
                slot
            }
        };
        self.tracks[slot as usize] = Some(Track::new(id, body));
        self.ids[slot as usize] = id;
        self.slots.insert(id, slot);
        Ok(slot)
    }

    pub(super) fn remove(&mut self, slot: u32) {
        let Some(track) = self.tracks[slot as usize].take() else { return };
        self.slots.remove(&track.id);
        self.free_slots.push(slot);
        if let Some(place) = self.statics.place(slot) {
            self.statics.remove(place);
            self.lone_statics.set(slot, None, &self.statics);
        }
        self.pool.take_back(track.ring);
        self.buckets.forget(slot);
        self.sync_window_tree(slot);
    }

    fn movable_slot(&self, id: u64) -> Result<u32> {
        let slot = self.slot_of(id)?;
        self.track_in(slot).check_movable().map(|()| slot)
    }

    /// Gives a static body a leaf around all of its shapes: measured anew, or else grown by the newest.
    fn place_static(&mut self, slot: u32, anew: bool) {
        let old = self.statics.place(slot).map(|place| self.statics.remove(place).bounds);
        let track = self.trace(self.track_in(slot));
        let (kept, since) = match old {
            Some(old) if !anew => (old, track.body_since),
            _ => (Bounds::EMPTY, f64::NEG_INFINITY),
        };
        let bounds = track.bodies_since(since).fold(kept, |all, body| all.union(&track.resting_bounds(body)));
        let (entry, lone) = (Entry::leaf(slot, bounds, track.categories()), LoneStatic::of(track));
        self.statics.insert(entry);
        self.lone_statics.set(slot, lone, &self.statics);
        // Inserts alone make a fair tree. Rebuilding once they are a third of it makes a good one, at a constant cost each.
        self.static_inserts += 1;
        if self.static_inserts > self.statics.len() / 3 + LANES {
            self.static_inserts = 0;
            self.statics.rebuild_all(&mut Default::default());
        }
        self.sync_window_tree(slot);
    }

    fn end_life(&mut self, id: u64, time: f64, afterwards: State) -> Result<()> {
        let slot = self.movable_slot(id)?;
        self.track_in(slot).check_time(check_finite("time", time)?)?;
        self.at_time(time, |tracker| {
            let horizon = tracker.horizon();
            let track = track_mut(&mut tracker.tracks, slot);
            let was_alive = track.is_alive();
            if was_alive {
                tracker.pool.write(&mut track.ring).expire_one(horizon);
                let (len, width) = (track.ring.len(), track.ring.width());
                if track.ring.is_full() {
                    tracker.pool.enlarge(&mut track.ring, width);
                }
                let mut history = tracker.pool.write(&mut track.ring);
                history.copy_sample(len - 1, len);
                let key = history.spare().0;
                (key.time, key.arrival) = (time, Arrival::Death);
                track.ring.commit();
                track.last_death = time;
                tracker.buckets.depart(slot);
            }
            (track.state, track.clock) = (afterwards, time);
            if was_alive || afterwards == State::Retired {
                tracker.note_departure(slot, time);
            }
        });
        Ok(())
    }
}
