//! The [`Body`] values that one id has had within the window.

use super::parts::{Body, Layout};
use crate::memory::{ByteCounter, is_oversized};
use std::collections::VecDeque;

/// The aggregates over all bodies are recomputed once one has expired for this many that remain. That keeps it exact
/// for a few bodies, and its cost constant for many.
const REMAINING_PER_EXPIRED: usize = 8;

#[derive(Clone)]
pub(crate) struct Timeline {
    current: Body,
    past: Option<Box<Past>>,
}

#[derive(Clone, Default)]
struct Past {
    /// Oldest first, each with the time at which it ended. There is at least one.
    bodies: VecDeque<(f64, Body)>,
    /// Holds the categories of them all.
    categories: u64,
    /// How many have expired, or were rolled back, since `categories` was exact.
    expired: usize,
}

impl Timeline {
    pub(super) fn new(current: Body) -> Self {
        Self { current, past: None }
    }

    #[inline]
    pub fn current(&self) -> &Body {
        &self.current
    }

    /// The time from which the current body holds, or minus infinity if it holds throughout the window.
    pub fn last_change(&self) -> f64 {
        self.past.as_ref().and_then(|past| past.bodies.back()).map_or(f64::NEG_INFINITY, |&(end, _)| end)
    }

    /// The time that the window must pass before the oldest past body can be freed.
    pub fn expiry(&self) -> Option<f64> {
        self.past.as_ref()?.bodies.front().map(|&(end, _)| end)
    }

    #[inline]
    pub fn at(&self, time: f64) -> &Layout {
        if self.past.is_none() { &self.current.0 } else { self.search(time) }
    }

    #[inline(never)]
    fn search(&self, time: f64) -> &Layout {
        self.since(time).next().map_or(&self.current.0, |(body, _)| body)
    }

    /// The bodies that hold at `time` or later, each with the time at which it ends. The last never does.
    pub fn bodies_since(&self, time: f64) -> impl Iterator<Item = (&Body, f64)> {
        let past = self.past.iter().filter(move |_| time < self.last_change()).flat_map(move |past| {
            past.bodies.range(past.bodies.partition_point(|&(end, _)| end <= time)..).map(|(end, body)| (body, *end))
        });
        past.chain([(&self.current, f64::INFINITY)])
    }

    /// The layouts of [`Self::bodies_since`].
    pub fn since(&self, time: f64) -> impl Iterator<Item = (&Layout, f64)> {
        self.bodies_since(time).map(|(body, end)| (&*body.0, end))
    }

    /// The time from which the body that holds at `time` has held, or minus infinity if that is before the window.
    pub fn last_change_by(&self, time: f64) -> f64 {
        let Some(past) = &self.past else { return f64::NEG_INFINITY };
        let ended = past.bodies.partition_point(|&(end, _)| end <= time);
        ended.checked_sub(1).map_or(f64::NEG_INFINITY, |last| past.bodies[last].0)
    }

    /// Has every category of every body in the window.
    pub fn categories(&self) -> u64 {
        self.current.0.categories | self.past.as_ref().map_or(0, |past| past.categories)
    }

    /// Makes `body` hold from `time` on.
    pub fn set(&mut self, body: Body, time: f64) {
        debug_assert!(time >= self.last_change() && body.0.parts.len() == self.current.0.parts.len());
        let (old, has_lasted) = (std::mem::replace(&mut self.current, body), time > self.last_change());
        if has_lasted {
            let past = self.past.get_or_insert_default();
            past.categories |= old.0.categories;
            past.bodies.push_back((time, old));
        }
    }

    /// Frees the bodies that ended by `oldest`. Returns true if the categories were recomputed, which is also the
    /// moment to do so for any other aggregate over the bodies.
    pub fn expire(&mut self, oldest: f64) -> bool {
        let Some(past) = &mut self.past else { return false };
        while past.bodies.pop_front_if(|&mut (end, _)| end <= oldest).is_some() {
            past.expired += 1;
        }
        self.sum_up_if_due()
    }

    /// Undoes the changes after `time`. Returns what [`Self::expire`] does.
    pub(super) fn roll_back(&mut self, time: f64) -> bool {
        let Some(past) = &mut self.past else { return false };
        while let Some((_, body)) = past.bodies.pop_back_if(|&mut (end, _)| end > time) {
            self.current = body;
            past.expired += 1;
        }
        self.sum_up_if_due()
    }

    fn sum_up_if_due(&mut self) -> bool {
        let Some(past) = &mut self.past else { return false };
        if past.expired * REMAINING_PER_EXPIRED < past.bodies.len() {
            return false;
        }
        (past.categories, past.expired) = (past.bodies.iter().fold(0, |all, (_, body)| all | body.0.categories), 0);
        if past.bodies.is_empty() {
            self.past = None;
        } else if is_oversized(past.bodies.capacity(), past.bodies.len()) {
            past.bodies.shrink_to_fit();
        }
        true
    }

    pub(super) fn count_bytes(&self, counter: &mut ByteCounter) {
        self.current.count_bytes(counter);
        if let Some(past) = &self.past {
            counter.bytes += size_of::<Past>() + past.bodies.capacity() * size_of::<(f64, Body)>();
            past.bodies.iter().for_each(|(_, body)| body.count_bytes(counter));
        }
    }
}
