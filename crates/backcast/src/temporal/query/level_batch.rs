//! A batch's way through the level. Rays that meet a large surface walk through it together.

use super::ray::{Batching, RayCaster, is_worth_a_batch, sole_candidate};
use crate::narrow::Placement;
use crate::surface::{MOST_RAYS, cast_rays};
use crate::temporal::statics::SoleSurface;
use crate::tree::bvh::{Storage, Worklist};

pub(super) fn test_sole_surface<'a>(level: &'a SoleSurface, casters: &mut [RayCaster<'a>]) {
    let (mut ray_storage, mut index_storage) = (Storage::<_, MOST_RAYS>::new(), Storage::<_, MOST_RAYS>::new());
    let (mut rays, mut indices) = (Worklist::new(&mut ray_storage), Worklist::new(&mut index_storage));
    let is_large = is_worth_a_batch(&level.shape);
    for (index, caster) in casters.iter_mut().enumerate().filter(|(_, caster)| caster.accepts(level)) {
        if is_large {
            rays.push(caster.surface_ray((&level.shape, &level.surface), &level.placement));
            indices.push(index);
        } else {
            caster.test_sole_surface(level);
        }
    }
    cast_rays(rays.written());
    for (&index, ray) in indices.written().iter().zip(rays.written()) {
        casters[index].take(&sole_candidate(level), ray);
    }
}

/// Each ray searches the statics alone, but may put off the first part that it meets. It then searches again for the
/// rest, with the hit on that part as its limit.
pub(super) fn test_statics(casters: &mut [RayCaster<'_>]) {
    let (mut part_storage, mut ray_storage) = (Storage::<_, MOST_RAYS>::new(), Storage::<_, MOST_RAYS>::new());
    let mut parts = Worklist::new(&mut part_storage);
    for (index, caster) in casters.iter_mut().enumerate() {
        caster.batching = Batching::Open;
        caster.search_statics();
        if let Batching::PutOff { part, has_more } = std::mem::replace(&mut caster.batching, Batching::Off) {
            parts.push((index, part, Placement::new(part.shape, part.pose), has_more));
        }
    }
    let (parts, mut rays) = (&*parts.written(), Worklist::new(&mut ray_storage));
    for (index, part, placement, _) in parts {
        let surface = part.shape.bare_surface().expect("only a surface is put off");
        rays.push(casters[*index].surface_ray((part.shape, surface), placement));
    }
    cast_rays(rays.written());
    for ((index, part, _, has_more), ray) in parts.iter().zip(rays.written()) {
        let caster = &mut casters[*index];
        caster.take(part, ray);
        if *has_more {
            caster.batching = Batching::Done(part.id, part.part);
            caster.search_statics();
            caster.batching = Batching::Off;
        }
    }
}
