//! Casting many rays, each at its own time.
//!
//! One shot is a chain of phases, and each waits for memory or for the phase before. A batch takes all of its shots
//! through one phase before the next, so those waits overlap.

use super::body_batch::test_awake_bodies;
use super::filter::Filter;
use super::hit::Hit;
use super::level_batch;
use super::ray::{RayCaster, is_worth_a_batch, misses_everything};
use super::rewind::Rewind;
use crate::error::{Error, Result};
use crate::math::Ray;
use crate::surface::MOST_RAYS;
use crate::temporal::world::World;
use crate::tree::bvh::{MOST_PROBES, Storage, Worklist};
use smallvec::SmallVec;

/// The most shots in a batch.
const SHOTS: usize = MOST_PROBES;

const _: () = assert!(SHOTS <= MOST_RAYS);

/// Fewer shots than this are quicker one by one.
const FEWEST_SHOTS: usize = 4;

type Shot<'f> = (f64, Ray, Filter<'f>);

/// What became of a shot.
pub(crate) enum Outcome<'a> {
    Cast(&'a RayCaster<'a>),
    /// Its time is in the window, and it passes by all that there is.
    Miss,
    /// It took part in no batch, and must be cast alone.
    NotCast(&'a World, &'a Shot<'a>),
}

impl Outcome<'_> {
    #[inline]
    pub fn first_hit(&self) -> Result<Option<Hit>> {
        match *self {
            Self::Cast(caster) => Ok(caster.first),
            Self::Miss => Ok(None),
            Self::NotCast(world, &(time, ray, ref filter)) => Ok(checked(world, time, &ray)?.cast_ray(ray, filter)),
        }
    }

    #[inline]
    pub fn is_blocked(&self) -> Result<bool> {
        match *self {
            Self::Cast(caster) => Ok(caster.is_blocked),
            Self::Miss => Ok(false),
            Self::NotCast(world, &(time, ray, ref filter)) => Ok(checked(world, time, &ray)?.cast_ray_any(ray, filter)),
        }
    }
}

/// The view of a shot whose time is in the window, and whose ray is finite.
#[inline]
fn checked<'a>(world: &'a World, time: f64, ray: &Ray) -> Result<Rewind<'a>> {
    let view = Rewind::checked(world, time)?;
    if ray.is_finite() { Ok(view) } else { Err(Error::NotFinite { what: "ray" }) }
}

/// Hands `finish` each shot's outcome in turn, with its place among the shots.
#[inline]
pub(crate) fn cast_batch<'f>(
    world: &World,
    mut shots: impl Iterator<Item = Shot<'f>>,
    stops_at_any: bool,
    mut finish: impl FnMut(usize, Outcome<'_>),
) {
    // With no bodies and a small level, there is too little waiting to overlap.
    let is_small_level = world.broad_phase.is_empty()
        && world.statics.sole_surface().is_some_and(|level| !is_worth_a_batch(&level.shape));
    let mut batch = SmallVec::<[Shot<'f>; SHOTS]>::new();
    let mut place = 0;
    while let Some(shot) = shots.next() {
        let is_miss = misses_everything(world, &shot.1) && world.clock.is_in_window(shot.0) && shot.1.is_finite();
        if is_miss || is_small_level {
            if is_miss {
                finish(place, Outcome::Miss)
            } else {
                finish(place, Outcome::NotCast(world, &shot))
            }
            place += 1;
            continue;
        }
        batch.push(shot);
        batch.extend(shots.by_ref().take(SHOTS - 1));
        let mut storage = Storage::<_, SHOTS>::new();
        let mut casters = Worklist::new(&mut storage);
        let taken =
            if batch.len() < FEWEST_SHOTS { 0 } else { cast_together(world, &batch, stops_at_any, &mut casters) };
        let mut casters = casters.written().iter();
        for (number, shot) in batch.iter().enumerate() {
            let caster = if taken >> number & 1 == 1 { casters.next() } else { None };
            finish(place + number, caster.map_or(Outcome::NotCast(world, shot), Outcome::Cast));
        }
        if batch.len() < SHOTS {
            return;
        }
        batch.clear();
        place += SHOTS;
    }
}

/// Adds a caster for each shot that can take part, in order, and casts them. Returns a bit for each of those shots.
fn cast_together<'a>(
    world: &'a World,
    shots: &'a [Shot<'a>],
    stops_at_any: bool,
    casters: &mut Worklist<'_, RayCaster<'a>, SHOTS>,
) -> u32 {
    let mut taken = 0;
    for (number, &(time, ref ray, ref filter)) in shots.iter().enumerate() {
        if world.clock.is_in_window(time) && RayCaster::can_cast(ray, filter) {
            casters.push(RayCaster::new(world, time, ray, filter, stops_at_any));
            taken |= 1 << number;
        }
    }
    let casters = casters.written();
    match world.statics.sole_surface() {
        Some(level) => level_batch::test_sole_surface(level, casters),
        None if world.statics.len() > 0 => level_batch::test_statics(casters),
        None => {}
    }
    if world.broad_phase.sleeping().len() > 0 {
        casters.iter_mut().for_each(RayCaster::search_sleeping_bodies);
    }
    if !world.broad_phase.owners().is_empty() {
        test_awake_bodies(world, casters);
    }
    casters.iter_mut().for_each(RayCaster::heed_seams);
    taken
}
