//! A filter's closure cannot be stored, so its answers are.

use super::attack::{Attack, AttackKind};
use crate::math::{DVec3, Ray};
use crate::shape::QueryVolume;
use crate::temporal::query::{PartRange, Predicate};
use crate::temporal::statics::Static;
use crate::temporal::world::World;
use crate::tree::bvh::SearchRegion;
use crate::tree::{Cast, Mask};

/// A cast also looks at the parts that meet at its hit. They lie well within this share of the hit's coordinates.
const SEAM_REACH: f32 = 1e-4;
/// A line is searched in pieces that double from this length, so that its reach at the far end is not also that near
/// by.
const FIRST_PIECE: f64 = 256.0;
/// Spans are paired over a ray's whole line, and every shape lies within this distance of every recorded pose.
const WHOLE_LINE: f64 = 1e17;

/// Which static bodies a closure is asked about. It is asked about every other, as any of those may be the near miss.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum StaticsAsked {
    WholeLevel,
    NearShot,
}

/// The parts that an attack's closure refuses, in order.
pub(super) fn refusals(attack: &Attack<'_>, asked: StaticsAsked) -> Vec<PartRange> {
    let (world, predicate) = (attack.rewind.world, attack.filter.predicate);
    if matches!(predicate, Predicate::None) {
        return Vec::new();
    }
    let mut bodies = Vec::from_iter(world.bodies.all().iter().map(|body| (body.id, body.part_count())));
    let counted = |body: &Static| (body.id(), body.part_count());
    match asked {
        StaticsAsked::WholeLevel => bodies.extend(world.statics.iter().map(counted)),
        StaticsAsked::NearShot => {
            bodies.extend(statics_near(attack).into_iter().filter_map(|id| world.statics.get(id)).map(counted))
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
fn statics_near(attack: &Attack<'_>) -> Vec<u64> {
    let (world, Ray { origin, translation }, mut ids) = (attack.rewind.world, attack.ray, Vec::new());
    let mut search = |translation: DVec3, origin, radius| statics_along(world, origin, translation, radius, &mut ids);
    match attack.kind {
        AttackKind::Ray | AttackKind::Blast => search(translation.into(), origin.into(), attack.radius),
        AttackKind::Through => {
            let direction = DVec3::from(translation).unit().unwrap_or(DVec3::ZERO);
            [-WHOLE_LINE, WHOLE_LINE].into_iter().for_each(|length| search(direction * length, origin.into(), 0.0));
        }
        AttackKind::Path { shape, path } => {
            for [(_, from), (_, to)] in path.array_windows() {
                search(DVec3::from(to.position) - from.position.into(), from.position.into(), shape.reach());
            }
        }
    }
    ids.sort_unstable();
    ids.dedup();
    ids
}

/// Adds the static bodies that a cast of a ball may touch or look at.
fn statics_along(world: &World, origin: DVec3, translation: DVec3, radius: f32, ids: &mut Vec<u64>) {
    let (length, direction) = (translation.length(), translation.unit().unwrap_or(DVec3::ZERO));
    let mut start = 0.0;
    while length.is_finite() {
        let end = (2.0 * start + FIRST_PIECE).min(length);
        let reach = radius + SEAM_REACH * (radius + (origin.abs() + direction.abs() * end).sum() as f32);
        let (from, way) = ((origin + direction * start).into(), (direction * (end - start)).into());
        if let Some(volume) = QueryVolume::of_ball(from, reach.min(f32::MAX / 2.0), way) {
            world.statics.search(
                SearchRegion::Along(&volume.aabb, volume.translation),
                1.0,
                Mask::EVERYTHING,
                |body| {
                    ids.push(body.id());
                    Cast::Continue
                },
            );
        }
        if end == length {
            return;
        }
        start = end;
    }
}
