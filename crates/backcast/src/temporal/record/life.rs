//! The calls that record no sample: tracking a body, changing its shapes, teleports, deaths, and forgetting it.

use super::writer::Writer;
use crate::error::{Error, Result, check_finite};
use crate::math::Pose;
use crate::temporal::body::{Body, State, TrackedBody};
use crate::temporal::journal::Call;
use crate::tree::Mask;

impl Writer {
    pub fn advance(&mut self, time: f64) -> Result<()> {
        let later = self.world.clock.after_sample(check_finite("time", time)?);
        if later.is_ahead_of(&self.world.clock) {
            self.note(Call::Advance(time));
        }
        self.change_at(later, |writer| writer.world.statics.rebuild_if_degraded());
        Ok(())
    }

    /// Forgets all but the settings and the recorders.
    pub fn clear(&mut self) {
        let old = std::mem::replace(self, Self::new(self.world.config)).world;
        (self.world.scenery, self.world.rest_rule, self.world.journals) = (old.scenery, old.rest_rule, old.journals);
        self.note(Call::Clear);
    }

    pub fn set_scenery(&mut self, scenery: Mask) {
        self.world.scenery = scenery;
        self.note(Call::SetScenery(scenery));
    }

    pub fn track(&mut self, id: u64, body: Body) -> Result<()> {
        self.check_new(id, &body)?;
        self.world.bodies.add(TrackedBody::new(id, body.clone()))?;
        self.note(Call::Track(id, &body));
        self.world.broad_phase.add_slot();
        self.latest_calls.add_slot();
        Ok(())
    }

    pub fn track_static(&mut self, id: u64, body: Body, pose: Pose) -> Result<()> {
        pose.validate()?;
        self.check_new(id, &body)?;
        self.world.statics.add(TrackedBody::new_static(id, body.clone(), pose), self.world.clock.has_started())?;
        self.note(Call::TrackStatic(id, &body, pose));
        self.update_window_proxy(id);
        Ok(())
    }

    pub fn mark_teleport(&mut self, id: u64) -> Result<()> {
        let slot = self.movable_slot(id)?;
        self.world.bodies[slot].life.mark_teleport();
        self.latest_calls.note(slot, f64::INFINITY);
        self.note(Call::MarkTeleport(id));
        Ok(())
    }

    /// Takes back a mark that no sample has used. Returns true if there was one.
    pub fn unmark_teleport(&mut self, id: u64) -> Result<bool> {
        let slot = self.movable_slot(id)?;
        let body = &mut self.world.bodies[slot];
        let was_marked = body.life.unmark_teleport(&body.history);
        if was_marked {
            self.note(Call::UnmarkTeleport(id));
        }
        Ok(was_marked)
    }

    pub fn set_body(&mut self, id: u64, new: Body, time: f64) -> Result<()> {
        let body = self.world.find_any(id).ok_or(Error::UnknownId(id))?;
        if body.life.state() != State::Static {
            body.life.check_movable(id)?;
        }
        body.life.check_order(id, check_finite("time", time)?)?;
        body.check_part_count(new.0.parts.len())?;
        new.validate()?;
        let had_past = body.timeline.expiry().is_some();
        self.note(Call::SetBody(id, &new, time));
        self.change_at(self.world.clock.after_event(time), |writer| {
            match writer.world.bodies.slot_of(id) {
                Some(slot) => writer.set_moving_body(slot, new, time),
                None => writer.world.statics.set_body(id, new, time),
            }
            if !had_past {
                writer.expire_at(time, id);
            }
            writer.update_window_proxy(id);
        });
        Ok(())
    }

    /// Makes a body `Absent` or `Retired` from `time` on.
    pub fn end_life(&mut self, id: u64, time: f64, afterwards: State) -> Result<()> {
        let slot = self.movable_slot(id)?;
        self.world.bodies[slot].life.check_order(id, check_finite("time", time)?)?;
        self.latest_calls.note(slot, time);
        self.note(if afterwards == State::Retired { Call::Retire(id, time) } else { Call::Despawn(id, time) });
        self.change_at(self.world.clock.after_event(time), |writer| {
            let (retention, world) = (writer.retention(), &mut writer.world);
            let body = &mut world.bodies[slot];
            let was_alive = body.life.is_alive();
            body.life.end(time, afterwards);
            if was_alive {
                body.history.push_death(time, retention);
                world.broad_phase.end_life(slot, id, time);
            }
            if was_alive || afterwards == State::Retired {
                writer.expire_at(time, id);
            }
        });
        Ok(())
    }

    pub fn reset(&mut self, id: u64) -> Result<()> {
        let slot = self.movable_slot(id)?;
        self.world.bodies[slot] = TrackedBody::new(id, self.world.bodies[slot].timeline.current().clone());
        self.world.broad_phase.forget(slot);
        self.update_window_proxy(id);
        self.note(Call::Reset(id));
        Ok(())
    }

    /// Makes a body as if it had always had its present parts, as it is once the window has passed its changes.
    pub fn forget_past_bodies(&mut self, id: u64) -> Result<()> {
        let Some(slot) = self.world.bodies.slot_of(id) else {
            let old = self.world.find_any(id).ok_or(Error::UnknownId(id))?;
            let (body, pose) = (old.timeline.current().clone(), old.history.root(0).pose);
            return self.untrack(id).and_then(|()| self.track_static(id, body, pose));
        };
        let (was_marked, oldest) = (self.unmark_teleport(id)?, self.world.clock.oldest());
        let (body, broad_phase) = (&mut self.world.bodies[slot], &mut self.world.broad_phase);
        body.timeline.expire(f64::INFINITY);
        body.roll_back(f64::MAX);
        broad_phase.forget(slot);
        if body.history.len() > 0 {
            broad_phase.cover(slot, body, oldest.max(body.history.root(0).time));
            broad_phase.set_categories(slot, body.timeline.categories());
        }
        self.update_window_proxy(id);
        if was_marked { self.mark_teleport(id) } else { Ok(()) }
    }

    pub fn untrack(&mut self, id: u64) -> Result<()> {
        match self.world.bodies.slot_of(id) {
            Some(slot) => self.remove(slot),
            None if self.world.is_static(id) => self.world.statics.remove(id),
            None => return Err(Error::UnknownId(id)),
        }
        self.update_window_proxy(id);
        self.note(Call::Untrack(id));
        Ok(())
    }

    fn check_new(&self, id: u64, body: &Body) -> Result<()> {
        if self.world.contains(id) { Err(Error::DuplicateId(id)) } else { body.validate() }
    }

    pub(super) fn movable_slot(&self, id: u64) -> Result<u32> {
        let slot = self.slot_to_record(id, self.next_slot)?;
        self.world.bodies[slot].life.check_movable(id).map(|()| slot)
    }

    fn set_moving_body(&mut self, slot: u32, new: Body, time: f64) {
        self.latest_calls.note(slot, time);
        let (body, broad_phase) = (&mut self.world.bodies[slot], &mut self.world.broad_phase);
        body.timeline.set(new, time);
        body.life.note_set_body(time);
        if body.life.is_alive() {
            broad_phase.cover(slot, body, time);
        }
        broad_phase.set_categories(slot, body.timeline.categories());
    }
}
