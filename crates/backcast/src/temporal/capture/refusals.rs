//! A filter's closure cannot be stored, so its answers are.

use crate::math::Ray;
use crate::temporal::query::{Criteria, Filter, PartRange, Predicate, QueryVolume, Rewind};
use crate::temporal::statics::Static;
use crate::tree::Cast;

/// A cast also looks at the parts that meet at its hit. They lie well within this share of its coordinates.
const SEAM_REACH: f32 = 1e-4;

/// Which static bodies a closure is asked about. It is asked about every other, as any of those may be the near miss.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Asking {
    WholeLevel,
    AlongShot,
}

/// The parts that a predicate refuses, in order.
pub(super) fn refusals(
    rewind: &Rewind<'_>,
    ray: Ray,
    radius: f32,
    predicate: Predicate<'_>,
    asking: Asking,
) -> Vec<PartRange> {
    if matches!(predicate, Predicate::None) {
        return Vec::new();
    }
    let world = rewind.world;
    let mut bodies = Vec::from_iter(world.bodies.all().iter().map(|body| (body.id, body.part_count())));
    let counted = |body: &Static| (body.id(), body.part_count());
    match asking {
        Asking::WholeLevel => bodies.extend(world.statics.iter().map(counted)),
        Asking::AlongShot => {
            bodies.extend(statics_along(rewind, ray, radius).filter_map(|id| world.statics.get(id)).map(counted))
        }
    }
    let mut refused: Vec<PartRange> = Vec::new();
    for (body, parts) in bodies {
        for part in (0..parts as u32).filter(|&part| !predicate.accepts(body, part)) {
            match refused.last_mut() {
                Some((id, [_, last])) if (*id, *last + 1) == (body, part) => *last = part,
                _ => refused.push((body, [part, part])),
            }
        }
    }
    refused.sort_unstable();
    refused
}

/// Each id once.
fn statics_along(rewind: &Rewind<'_>, ray: Ray, radius: f32) -> impl Iterator<Item = u64> {
    let reach = radius + SEAM_REACH * (radius + ray.origin.sum_of_magnitudes() + ray.translation.sum_of_magnitudes());
    let (everything, mut ids) = (Filter::ALL, Vec::new());
    if let Some(volume) = QueryVolume::of_ball(ray.origin, reach.min(f32::MAX / 2.0), ray.translation) {
        rewind.search_by(Criteria::new(&volume, &everything, 1.0), &mut |part| {
            ids.extend(rewind.world.is_static(part.id).then_some(part.id));
            Cast::Continue
        });
    }
    ids.sort_unstable();
    ids.dedup();
    ids.into_iter()
}
