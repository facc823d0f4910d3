//! Everything that is kept about one id.

use super::body::{Body, Layout};
use super::extent::{Extent, turn_padding};
use super::history::{Arrival, History};
use crate::error::{Error, Result};
use crate::math::{Quat, max};
use crate::simd::{Bounds, dispatch};
use crate::tree::bvh::heap_bytes;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    /// Present, and the next sample just blends on from the last. Recording has a short path for this.
    Steady,
    /// Present, but the next sample's bounds must be worked out from the history.
    Reshaped,
    /// Present, and the next sample is a jump.
    Jumping,
    /// Never sampled, reset or despawned.
    Absent,
    Retired,
    /// Its one sample is older than any time.
    Static,
}

#[derive(Clone)]
pub(super) struct Track {
    pub id: u64,
    pub history: History,
    /// The latest time that this body was given.
    pub clock: f64,
    pub last_death: f64,
    pub body: Body,
    /// The time from which `body` holds.
    pub body_since: f64,
    /// The bodies before it, oldest first, each with the time at which it ended.
    pub past_bodies: Vec<(f64, Body)>,
    /// The union of the categories of all those bodies.
    pub categories: u64,
    /// The last frame that this body stood in.
    pub frame: u64,
    pub motion: Motion,
    pub state: State,
}

/// What bounds need to know about a body's samples without reading them.
#[derive(Clone, Copy)]
pub(super) struct Motion {
    /// At the newest sample.
    pub rotation: Quat,
    pub radius: f32,
    /// The largest radius at any sample.
    pub widest: f32,
    pub has_turned: bool,
    /// Bounds up to this time were made for other shapes than later ones, or without local poses.
    pub reshaped_at: f64,
}

impl Motion {
    /// Notes a new sample, and returns the padding that a blend to it needs.
    #[inline(always)]
    pub fn step(&mut self, rotation: Quat, radius: f32) -> f32 {
        let padding = turn_padding(self.rotation, rotation, max(self.radius, radius));
        (self.rotation, self.radius, self.widest) = (rotation, radius, max(self.widest, radius));
        self.has_turned |= padding > 0.0;
        padding
    }
}

impl Track {
    pub fn new(id: u64, body: Body) -> Self {
        let never = f64::NEG_INFINITY;
        Self {
            id,
            history: History::default(),
            clock: never,
            last_death: never,
            categories: body.0.categories,
            body,
            body_since: never,
            past_bodies: Vec::new(),
            frame: 0,
            motion: Motion {
                rotation: Quat::IDENTITY,
                radius: 0.0,
                widest: 0.0,
                has_turned: false,
                reshaped_at: never,
            },
            state: State::Absent,
        }
    }

    pub fn byte_count(&self) -> usize {
        self.history.byte_count() + heap_bytes(&self.past_bodies)
    }

    /// Whether it moves, and is there at its own clock.
    pub fn is_alive(&self) -> bool {
        matches!(self.state, State::Steady | State::Reshaped | State::Jumping)
    }

    /// Refuses a body that cannot be recorded for.
    #[inline(always)]
    pub fn check_movable(&self) -> Result<()> {
        match self.state {
            State::Static => Err(Error::StaticBody(self.id)),
            State::Retired => Err(Error::Retired(self.id)),
            _ => Ok(()),
        }
    }

    #[inline(always)]
    pub fn check_time(&self, time: f64) -> Result<()> {
        if time >= self.clock {
            Ok(())
        } else {
            Err(Error::TimeWentBackwards { id: self.id, time, latest: self.clock })
        }
    }

    #[inline(always)]
    pub fn check_part_count(&self, given: usize) -> Result<()> {
        let expected = self.body.0.parts.len();
        if given == expected { Ok(()) } else { Err(Error::PartCount { id: self.id, expected, given }) }
    }

    /// Takes the next sample off the short path, because bounds so far were made on other terms.
    pub fn note_reshaped(&mut self) {
        self.motion.reshaped_at = self.clock;
        if self.state == State::Steady {
            self.state = State::Reshaped;
        }
    }

    /// The last key at or before `time`, if the body is there then.
    #[inline(always)]
    pub fn present_at(&self, time: f64) -> Option<usize> {
        self.history.index_at(time).filter(|&index| self.history.key(index).arrival != Arrival::Death)
    }

    #[inline(always)]
    pub fn body_at(&self, time: f64) -> &Layout {
        if time >= self.body_since { &self.body.0 } else { self.bodies_since(time).next().unwrap_or(&self.body.0) }
    }

    /// The past bodies that end after `time`.
    pub fn past_bodies_since(&self, time: f64) -> &[(f64, Body)] {
        &self.past_bodies[self.past_bodies.partition_point(|&(end, _)| end <= time)..]
    }

    /// The bodies that hold at `time` or later.
    pub fn bodies_since(&self, time: f64) -> impl Iterator<Item = &Layout> {
        self.past_bodies_since(time).iter().map(|(_, body)| body).chain([&self.body]).map(|body| &*body.0)
    }

    pub fn set_body(&mut self, body: Body, time: f64) {
        self.categories |= body.0.categories;
        let old = std::mem::replace(&mut self.body, body);
        if time > self.body_since {
            self.past_bodies.push((time, old));
        }
        (self.body_since, self.clock) = (time, time);
        self.note_reshaped();
    }

    /// Drops the bodies that ended by `horizon`, and says whether there were any.
    pub fn expire_bodies(&mut self, horizon: f64) -> bool {
        let ended = self.past_bodies.len() - self.past_bodies_since(horizon).len();
        if ended > 0 {
            self.past_bodies.drain(..ended);
            self.categories = self.categories_since(horizon);
        }
        ended > 0
    }

    pub fn categories_since(&self, time: f64) -> u64 {
        self.bodies_since(time).fold(0, |union, body| union | body.categories)
    }

    /// The box and the radius of `body` at a key.
    pub fn measure(&self, index: usize, body: &Layout) -> (Bounds, f32) {
        let extent = dispatch!(simd => Extent::of(simd, body, self.history.locals(index)));
        (extent.placed(&self.history.key(index).root), extent.radius)
    }

    /// Bounds that hold every pose on the way to the newest key, and the time at which that way starts.
    pub fn last_step(&self) -> (Bounds, f64) {
        let to = self.history.len() - 1;
        let from = if self.history.key(to).arrival == Arrival::Blend { to.saturating_sub(1) } else { to };
        let (start, end) = (self.history.key(from), self.history.key(to));
        let bounds = self.bodies_since(start.time).fold(Bounds::EMPTY, |all, body| {
            let ((first, first_radius), (last, last_radius)) = (self.measure(from, body), self.measure(to, body));
            let padding = turn_padding(start.root.rotation, end.root.rotation, max(first_radius, last_radius));
            all.union(&first.union(&last).padded(padding))
        });
        (bounds, start.time)
    }
}
