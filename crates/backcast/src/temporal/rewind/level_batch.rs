//! A volley's way through the level. Rays that meet a large surface walk through it together.

use super::ray::{Batching, is_worth_a_batch};
use super::search::Scope;
use super::volley::{Flight, SHOTS};
use crate::narrow::Placement;
use crate::surface::cast_rays;
use crate::temporal::Tracker;
use crate::temporal::lone_statics::SoleSurface;
use crate::tree::bvh::{Storage, Worklist};

pub(super) fn test_sole_surface<'a>(level: &'a SoleSurface, flights: &mut [Flight<'a>]) {
    let (mut ray_storage, mut index_storage) = (Storage::<_, SHOTS>::new(), Storage::<_, SHOTS>::new());
    let (mut rays, mut indices) = (Worklist::new(&mut ray_storage), Worklist::new(&mut index_storage));
    let is_large = is_worth_a_batch(&level.shape);
    for (index, flight) in flights.iter_mut().enumerate().filter(|(_, flight)| level.is_accepted_by(flight.filter)) {
        if is_large {
            rays.push(flight.caster.surface_ray((&level.shape, &level.surface), &level.placement));
            indices.push(index);
        } else {
            flight.caster.test_sole_surface(level);
        }
    }
    cast_rays(rays.written());
    for (&index, ray) in indices.written().iter().zip(rays.written()) {
        flights[index].caster.take(&level.candidate(), ray);
    }
}

/// Each flight searches the statics alone, but may put off the first part that it meets. It then searches again for the
/// rest, with the hit on that part as its limit.
pub(super) fn test_statics<'a>(tracker: &'a Tracker, flights: &mut [Flight<'a>]) {
    let (mut part_storage, mut ray_storage) = (Storage::<_, SHOTS>::new(), Storage::<_, SHOTS>::new());
    let mut parts = Worklist::new(&mut part_storage);
    for (index, flight) in flights.iter_mut().enumerate() {
        flight.caster.batching = Batching::Open;
        flight.search(tracker, Scope::Statics);
        if let Batching::PutOff { part, has_more } = std::mem::replace(&mut flight.caster.batching, Batching::Off) {
            parts.push((index, part, Placement::new(part.shape, part.pose), has_more));
        }
    }
    let (parts, mut rays) = (&*parts.written(), Worklist::new(&mut ray_storage));
    for (index, part, placement, _) in parts {
        let surface = part.shape.bare_surface().expect("only a surface is put off");
        rays.push(flights[*index].caster.surface_ray((part.shape, surface), placement));
    }
    cast_rays(rays.written());
    for ((index, part, _, has_more), ray) in parts.iter().zip(rays.written()) {
        let flight = &mut flights[*index];
        flight.caster.take(part, ray);
        if *has_more {
            flight.caster.batching = Batching::Done(part.id, part.part);
            flight.search(tracker, Scope::Statics);
            flight.caster.batching = Batching::Off;
        }
    }
}
