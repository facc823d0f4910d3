//! A shotgun, a blade and a grenade.

use crate::arena::LEVEL;
use backcast::{Filter, Hits, Mask, Pose, Ray, Result, Rewind, Shape, Tracker};
use glam::{Quat, Vec3};
use std::collections::BTreeMap;

/// How many of nine pellets strike each body.
pub fn shotgun(tracker: &Tracker, time: f64, muzzle: Pose, filter: &Filter<'_>) -> Result<BTreeMap<u64, u32>> {
    tracker.at(time)?;
    let pellets = (0..9).map(|pellet| {
        let end = muzzle.transform_point([(pellet % 3 - 1) as f32, (pellet / 3 - 1) as f32, 40.0]);
        (time, Ray::new(muzzle.position(), Vec3::from(end) - Vec3::from(muzzle.position())), filter.clone())
    });
    let mut counts = BTreeMap::new();
    tracker.cast_ray_many(pellets, |_, answer| {
        if let Ok(Some(hit)) = answer {
            *counts.entry(hit.id).or_default() += 1;
        }
    });
    Ok(counts)
}

/// Whom a blade strikes as it turns about a shoulder during the four ticks before `end`. A wall ends the swing.
pub fn swing(tracker: &Tracker, shoulder: Pose, end: f64, filter: &Filter<'_>) -> Result<Vec<u64>> {
    let (blade, grip) = (Shape::cuboid([0.01, 0.03, 0.5])?, Pose::from_position([0.0, 0.0, 1.0]));
    let path = [-2.0, -1.0, 0.0, 1.0, 2.0].map(|step: f32| {
        (end + f64::from(step - 2.0), shoulder * Pose::new([0.0; 3], Quat::from_rotation_y(0.5 * step)) * grip)
    });
    let mut impacts = Vec::new();
    tracker.sweep_path_all(&blade, &path, filter, Hits::OnePerBody, &mut impacts)?;
    Ok(impacts.iter().map(|impact| impact.hit.id).take_while(|&id| !tracker.is_static(id)).collect())
}

/// For each body that a blast reaches, the distance to its nearest part that has no cover.
pub fn grenade(view: &Rewind<'_>, center: Vec3, radius: f32) -> Result<BTreeMap<u64, f32>> {
    let (mut near, mut reached) = (Vec::new(), BTreeMap::new());
    view.overlap(&Shape::sphere(radius)?, Pose::from_position(center), &Filter::ALL.mask(Mask::any(!LEVEL)), &mut near);
    let cover = Filter::ALL.mask(Mask::any(LEVEL)).entering_only();
    for part in near {
        let way = Vec3::from(part.pose.position()) - center;
        if !view.cast_ray_any(Ray::new(center, way), &cover) {
            let nearest = reached.entry(part.id).or_insert(f32::INFINITY);
            *nearest = way.length().min(*nearest);
        }
    }
    Ok(reached)
}
