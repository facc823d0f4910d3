//! Casting rays on the engine's two loops: one alone, or many together, each at its own time.

use super::filter::Filter;
use super::pass::Pass;
use super::ray::RayCaster;
use super::ray_state::{RayState, Scene};
use super::rewind::Rewind;
use crate::error::{Error, Result};
use crate::math::Ray;
use crate::memory::recycled;
use crate::simd::{Simd, dispatch, f32x4, prelude::*};
use crate::temporal::world::World;
use crate::traversal::{BATCH_SIZE, MAX_ALONE, traverse_batch};
use std::cell::Cell;
use std::mem::take;

/// When a shot of a batch is cast: at a time, as [`Tracker::at`](crate::Tracker::at) sees it, or in a view. Both
/// convert into this.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum When<'a> {
    /// A time in the window.
    Time(f64),
    /// Any view, with its blend and its layers.
    View(&'a Rewind<'a>),
}

impl From<f64> for When<'_> {
    #[inline]
    fn from(time: f64) -> Self {
        Self::Time(time)
    }
}

impl<'a> From<&'a Rewind<'a>> for When<'a> {
    #[inline]
    fn from(view: &'a Rewind<'a>) -> Self {
        Self::View(view)
    }
}

/// What the shots of a batch look for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Goal {
    FirstHit,
    AnyHit,
}

type Shot<'f> = (When<'f>, Ray, Filter<'f>);

/// A batch's memory, which is too large for a fiber's call stack. The lists are empty, and kept for their capacity.
struct Scratch {
    shots: Vec<Shot<'static>>,
    casters: Vec<RayCaster<'static>>,
    states: Box<[RayState; BATCH_SIZE]>,
}

thread_local! {
    /// It is taken out while it is in use, so a closure may cast a batch of its own, and a fiber may move to another
    /// thread.
    static SCRATCH: Cell<Option<Box<Scratch>>> = const { Cell::new(None) };
}

impl Scratch {
    /// These two are out of line so that each looks the thread-local up again. A thread that is ending has none.
    #[inline(never)]
    fn take() -> Box<Self> {
        SCRATCH.try_with(Cell::take).ok().flatten().unwrap_or_else(Self::new)
    }

    #[inline(never)]
    fn put_back(self: Box<Self>) {
        let _ = SCRATCH.try_with(|kept| kept.set(Some(self)));
    }

    #[cold]
    fn new() -> Box<Self> {
        let states =
            vec![RayState::default(); BATCH_SIZE].try_into().unwrap_or_else(|_| unreachable!("the length is right"));
        Box::new(Self { shots: Vec::with_capacity(BATCH_SIZE), casters: Vec::with_capacity(BATCH_SIZE), states })
    }
}

impl<'a> Rewind<'a> {
    /// What a [`RayCaster`] needs to know of it.
    #[inline(always)]
    pub(super) fn for_ray(&self) -> (&'a World, Pass<'_>) {
        (self.world, Pass::first_of(&self.view))
    }
}

/// Hands `report` each shot's `answer` in turn, with its place among the shots.
#[inline]
pub(crate) fn cast_batch<'f, T>(
    (world, goal): (&World, Goal),
    mut shots: impl Iterator<Item = Shot<'f>>,
    answer: impl Fn(&RayCaster<'_>) -> T,
    mut report: impl FnMut(usize, Result<T>),
) {
    let mut scratch = Scratch::take();
    let mut batch: Vec<Shot<'f>> = recycled(take(&mut scratch.shots));
    for first in (0..).step_by(BATCH_SIZE) {
        batch.clear();
        batch.extend(shots.by_ref().take(BATCH_SIZE));
        let mut casters = recycled(take(&mut scratch.casters));
        let refused = cast_together((world, goal), &batch, &mut casters, &mut scratch.states);
        let mut done = casters.iter();
        for (number, shot) in batch.iter().enumerate() {
            // One call for both cases would pass every hit through memory, and be slow to read it back.
            match if refused >> number & 1 == 0 { done.next() } else { None } {
                Some(caster) => report(first + number, Ok(answer(caster))),
                None => refuse(&mut report, first + number, world, shot),
            }
        }
        scratch.casters = recycled(casters);
        if batch.len() < BATCH_SIZE {
            break;
        }
    }
    scratch.shots = recycled(batch);
    scratch.put_back();
}

#[cold]
fn refuse<T>(report: &mut impl FnMut(usize, Result<T>), place: usize, world: &World, (when, ..): &Shot<'_>) {
    let of_time = if let When::Time(time) = when { world.clock.check_in_window(*time).err() } else { None };
    report(place, Err(of_time.unwrap_or(Error::NotFinite { what: "ray" })));
}

/// Adds a caster for each shot that is sound, in order, and casts them. Returns a bit for each other shot.
///
/// It is not generic, so the engine is compiled once, with the library's optimisation, and not in each crate that calls it.
#[inline(never)]
fn cast_together<'a>(
    (world, goal): (&'a World, Goal),
    shots: &'a [Shot<'a>],
    casters: &mut Vec<RayCaster<'a>>,
    states: &mut [RayState; BATCH_SIZE],
) -> u64 {
    dispatch!(simd => {
        let (mut refused, mut has_masks) = (0, false);
        for (number, (when, ray, filter)) in shots.iter().enumerate() {
            let (seen, is_in_window) = match *when {
                When::Time(time) => ((world, Pass::at(time)), world.clock.is_in_window(time)),
                When::View(view) => (view.for_ray(), true),
            };
            let (first, last) = (f32x4::from_slice(simd, &ray.numbers()[..4]), f32x4::from_slice(simd, &ray.numbers()[2..]));
            if is_in_window && first.combine(last).abs().simd_le(f32::MAX).all_true() {
                has_masks |= filter.has_mask();
                casters.push(RayCaster::new(seen, ray, filter, goal == Goal::AnyHit));
            } else {
                refused |= 1 << number;
            }
        }
        // A view may be of another tracker.
        for casters in casters.chunk_by_mut(|a, b| std::ptr::eq(a.world, b.world)) {
            match goal {
                Goal::FirstHit => cast_all::<_, true>(simd, has_masks, casters, states),
                Goal::AnyHit => cast_all::<_, false>(simd, has_masks, casters, states),
            }
        }
        refused
    })
}

#[inline(always)]
fn cast_all<S: Simd, const ORDERED: bool>(
    simd: S,
    has_masks: bool,
    casters: &mut [RayCaster<'_>],
    states: &mut [RayState; BATCH_SIZE],
) {
    if casters.len() <= MAX_ALONE as usize {
        return casters.iter_mut().for_each(|caster| caster.go_on_alone::<ORDERED>(&mut states[0], None));
    }
    let scene = Scene::new(casters[0].world, has_masks);
    traverse_batch::<_, ORDERED, _>(
        simd,
        &scene,
        casters,
        states,
        #[inline(always)]
        |caster, state| caster.start(simd, scene, state),
    );
    if ORDERED {
        RayCaster::finish(simd, casters, states.iter().map(|state| state.stack.limit));
    }
}
