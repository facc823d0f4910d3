//! Bullets that pass through things, at once or in flight.

use crate::arena::{STONE, WOOD};
use backcast::{Crossing, Filter, Hit, Part, Pose, Ray, Result, Rewind, Shape, Tracker};
use glam::Vec3;

/// What a sheet with no other side counts as, in metres.
const SHEET: f32 = 0.02;

/// The share of a bullet's energy that a metre of a part takes.
fn resistance(part: &Part) -> f32 {
    match part.get_category() {
        WOOD => 2.0,
        STONE => 20.0,
        _ => 0.5,
    }
}

/// How far a ray runs inside a part, from this entry on. `later` are the crossings after it.
fn thickness(part: &Part, entry: &Hit, later: &[Crossing]) -> f32 {
    let is_surface = part.get_shape().triangle(entry.child).is_some();
    let is_same_piece =
        |hit: &Hit| (hit.id, hit.part) == (entry.id, entry.part) && (is_surface || hit.child == entry.child);
    match later.iter().find(|next| is_same_piece(&next.hit)) {
        Some(next) if !next.entering => next.hit.distance - entry.distance,
        _ if is_surface => SHEET,
        _ => f32::INFINITY,
    }
}

/// Each part that a bullet reaches, with the share of its energy that is left there.
pub fn penetrate(view: &Rewind<'_>, ray: Ray, filter: &Filter<'_>) -> Vec<(Hit, f32)> {
    let (mut crossings, mut reached, mut energy) = (Vec::new(), Vec::new(), 1.0);
    view.cast_ray_through(ray, filter, &mut crossings);
    for (index, Crossing { hit, entering, .. }) in crossings.iter().enumerate() {
        let Some((part, _)) = view.part(hit.id, hit.part).filter(|_| energy > 0.0) else { break };
        let last = crossings[..index].iter().rfind(|last| (last.hit.id, last.hit.part) == (hit.id, hit.part));
        let depth = match (entering, part.get_shape().triangle(hit.child)) {
            (true, _) => thickness(part, hit, &crossings[index + 1..]),
            // The back of a sheet that was never entered, or the way out of a solid that the muzzle is in.
            (false, Some(_)) if last.is_none_or(|last| !last.entering) => SHEET,
            (false, None) if last.is_none() => hit.distance,
            (false, _) => continue,
        };
        reached.push((*hit, energy));
        energy -= depth * resistance(part);
    }
    reached
}

pub struct Bullet {
    pub position: Vec3,
    pub velocity: Vec3,
    /// The share of its energy that is left. It has stopped at 0.
    pub energy: f32,
}

/// Flies a bullet through the tick that ends at `now`. Returns what it reaches, as `penetrate` does.
pub fn fly(tracker: &Tracker, bullet: &mut Bullet, now: f64, filter: &Filter<'_>) -> Result<Vec<(Hit, f32)>> {
    const GRAVITY: Vec3 = Vec3::new(0.0, -9.81 / 3600.0, 0.0); // in metres a tick, each tick
    let (point, filter) = (Shape::sphere(0.0)?, filter.clone().entering_only());
    let (mut time, mut reached, mut crossings) = (now - 1.0, Vec::new(), Vec::new());
    bullet.velocity += GRAVITY;
    while time < now && bullet.energy > 0.0 {
        let end = bullet.position + bullet.velocity * (now - time) as f32;
        let path = [(time, Pose::from_position(bullet.position)), (now, Pose::from_position(end))];
        let Some(impact) = tracker.sweep_path(&point, &path, &filter)? else {
            bullet.position = end;
            break;
        };
        // Passing through takes no time to speak of, so one view gives the far side.
        let (view, mut entry, direction) = (tracker.at(impact.time)?, impact.hit, bullet.velocity.normalize());
        let Some((part, _)) = view.part(entry.id, entry.part) else { break };
        view.cast_ray_through(Ray::new(entry.point, direction * 10.0), &filter, &mut crossings);
        crossings.retain(|crossing| !crossing.entering || crossing.hit.distance > SHEET);
        reached.push((entry, bullet.energy));
        entry.distance = 0.0;
        let depth = thickness(part, &entry, &crossings).clamp(SHEET, 10.0);
        bullet.energy -= depth * resistance(part);
        (bullet.position, time) = (Vec3::from(entry.point) + direction * depth, impact.time);
    }
    Ok(reached)
}
