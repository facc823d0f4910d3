//! Everything that is kept about one id.

use super::body::{Body, Layout};
use super::extent::{Extent, POSITION_SLACK, differ, turn_padding};
use super::history::{Arrival, History, Ring};
use crate::error::{Error, Result};
use crate::math::{Aabb, Quat, max};
use crate::simd::{Bounds, Simd, dispatch};
use crate::tree::bvh::heap_bytes;
use std::ops::Deref;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum State {
    /// Present, and the next sample just blends on from the last. Recording has a short path for this.
    Steady,
    /// Present, but the next sample's bounds must be worked out from the history.
    Unsettled,
    /// Present, and the next sample is a jump.
    Jumping,
    /// Never sampled, reset or despawned.
    Absent,
    Retired,
    /// Its one sample is older than any time.
    Static,
}

/// Two cache lines.
#[derive(Clone)]
#[repr(C, align(64))]
pub(super) struct Track {
    pub id: u64,
    /// The latest time that this body was given.
    pub clock: f64,
    pub state: State,
    /// Whether the frame that is being recorded is known to hold it already.
    pub is_in_frame: bool,
    pub has_turned: bool,
    /// Whether local poses were first recorded after other samples, whose bounds do not allow for them.
    pub gained_locals: bool,
    /// The radius about the root at the newest sample.
    radius: f32,
    pub ring: Ring,
    /// The root's rotation at the newest sample.
    rotation: Quat,
    /// The largest radius at any sample.
    pub widest: f32,
    pub last_death: f64,
    pub body: Body,
    /// The time from which `body` holds.
    pub body_since: f64,
    past: Option<Box<Past>>,
}

const _: () = assert!(size_of::<Option<Track>>() == 128);

/// The earlier shapes of a body that has changed.
#[derive(Clone)]
struct Past {
    /// Oldest first, each with the time at which it ended.
    bodies: Vec<(f64, Body)>,
    /// The union of their categories.
    categories: u64,
}

impl Track {
    pub fn new(id: u64, body: Body) -> Self {
        let never = f64::NEG_INFINITY;
        Self {
            id,
            clock: never,
            state: State::Absent,
            is_in_frame: false,
            has_turned: false,
            gained_locals: false,
            radius: 0.0,
            ring: Ring::default(),
            rotation: Quat::IDENTITY,
            widest: 0.0,
            last_death: never,
            body,
            body_since: never,
            past: None,
        }
    }

    pub fn byte_count(&self) -> usize {
        size_of_val(&*self.ring.blocks)
            + self.past.as_ref().map_or(0, |past| size_of::<Past>() + heap_bytes(&past.bodies))
    }

    /// Whether it moves, and is there at its own clock.
    pub fn is_alive(&self) -> bool {
        matches!(self.state, State::Steady | State::Unsettled | State::Jumping)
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

    /// Notes a new sample's rotation and radius, and returns the padding that a blend to it needs.
    #[inline(always)]
    pub fn note_motion<S: Simd>(&mut self, simd: S, rotation: Quat, radius: f32) -> f32 {
        let before = std::mem::replace(&mut self.radius, radius);
        self.widest = max(self.widest, radius);
        if !differ(simd, rotation, self.rotation) {
            return 0.0;
        }
        self.has_turned = true;
        turn_padding(simd, std::mem::replace(&mut self.rotation, rotation), rotation, max(before, radius))
    }

    /// Takes the next sample off the short path, because what that relies on no longer describes the newest sample.
    pub fn unsettle(&mut self) {
        if self.state == State::Steady {
            self.state = State::Unsettled;
        }
    }

    #[inline(always)]
    pub fn body_at(&self, time: f64) -> &Layout {
        if time >= self.body_since { &self.body.0 } else { self.past_body_at(time) }
    }

    fn past_body_at(&self, time: f64) -> &Layout {
        self.bodies_since(time).next().unwrap_or(&self.body.0)
    }

    /// The past bodies that end after `time`.
    pub fn past_bodies_since(&self, time: f64) -> &[(f64, Body)] {
        let bodies = self.past.as_ref().map_or(&[][..], |past| &past.bodies);
        &bodies[bodies.partition_point(|&(end, _)| end <= time)..]
    }

    /// The bodies that hold at `time` or later.
    pub fn bodies_since(&self, time: f64) -> impl Iterator<Item = &Layout> {
        self.past_bodies_since(time).iter().map(|(_, body)| body).chain([&self.body]).map(|body| &*body.0)
    }

    /// The union of the categories of all bodies that are held.
    pub fn categories(&self) -> u64 {
        self.body.0.categories | self.past.as_ref().map_or(0, |past| past.categories)
    }

    /// Changes the body, and drops those that ended by `horizon`. Says whether there were any.
    pub fn set_body(&mut self, body: Body, time: f64, horizon: f64) -> bool {
        self.unsettle();
        let old = std::mem::replace(&mut self.body, body);
        let past = self.past.get_or_insert_with(|| Box::new(Past { bodies: Vec::new(), categories: 0 }));
        if time > self.body_since {
            past.categories |= old.0.categories;
            past.bodies.push((time, old));
        }
        (self.body_since, self.clock) = (time, time);
        let ended = past.bodies.partition_point(|&(end, _)| end <= horizon);
        if ended > 0 {
            past.bodies.drain(..ended);
            past.categories = past.bodies.iter().fold(0, |union, (_, body)| union | body.0.categories);
        }
        ended > 0
    }
}

/// A track with its samples.
#[derive(Clone, Copy)]
pub(super) struct Trace<'a> {
    pub track: &'a Track,
    pub history: History<'a>,
}

impl Deref for Trace<'_> {
    type Target = Track;

    #[inline(always)]
    fn deref(&self) -> &Track {
        self.track
    }
}

impl Trace<'_> {
    /// The key that is likeliest to be the last at or before `time`. See [`History::guess`].
    #[inline(always)]
    pub fn guess(self, time: f64) -> usize {
        self.history.guess(self.clock - time)
    }

    /// The box and the radius of `body` at a key.
    pub fn measure(self, index: usize, body: &Layout) -> (Bounds, f32) {
        dispatch!(simd => {
            let extent = Extent::of(simd, body, self.history.locals(index));
            (extent.placed(simd, &self.history.key(index).root), extent.radius)
        })
    }

    /// The box of a static `body`. Turning the box of a round body makes it loose, so it is cut down to the body's sphere.
    pub fn resting_bounds(self, body: &Layout) -> Bounds {
        let ((bounds, radius), position) = (self.measure(0, body), self.history.key(0).root.position);
        let sphere =
            Aabb { min: position, max: position }.padded(radius + POSITION_SLACK * position.abs().max_element());
        let turned = bounds.aabb();
        Bounds::new(Aabb { min: turned.min.max(sphere.min), max: turned.max.min(sphere.max) })
    }

    /// Bounds that hold every pose on the way to the newest key, and the time at which that way starts.
    pub fn last_step(self) -> (Bounds, f64) {
        let to = self.history.len() - 1;
        let from = if self.history.key(to).arrival == Arrival::Blend { to.saturating_sub(1) } else { to };
        let (start, end) = (self.history.key(from), self.history.key(to));
        let bounds = self.bodies_since(start.time).fold(Bounds::EMPTY, |all, body| {
            let ((first, first_radius), (last, last_radius)) = (self.measure(from, body), self.measure(to, body));
            let (from, to, radius) = (start.root.rotation, end.root.rotation, max(first_radius, last_radius));
            let padding = if from == to { 0.0 } else { dispatch!(simd => turn_padding(simd, from, to, radius)) };
            all.union(&first.union(&last).padded(padding))
        });
        (bounds, start.time)
    }
}
