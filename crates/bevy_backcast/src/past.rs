//! Queries on the rewound world.

use crate::recorder::Recorder;
use crate::{Found, Targets};
use backcast::{Capture, Filter, Hit, Hits, Mask, Nearest, Overlap, Pose, Ray, Result, Rewind, Shape};
use bevy_ecs::entity::EntityHashSet;

/// The hitboxes at a past time: backcast's [`Rewind`], for entities. Each query follows its namesake there.
#[derive(Clone, Debug)]
pub struct Past<'a> {
    pub(crate) recorder: &'a Recorder,
    pub(crate) rewind: Rewind<'a>,
}

impl Past<'_> {
    /// The time that is seen.
    pub fn time(&self) -> f64 {
        self.rewind.time()
    }

    /// Sees the hitboxes that match `mask` at their own time, in the same queries.
    pub fn and_at(self, mask: Mask, time: f64) -> Result<Self> {
        Ok(Self { rewind: self.rewind.and_at(mask, time)?, ..self })
    }

    /// The first hitbox that the ray touches.
    pub fn cast_ray(&self, ray: Ray, targets: &Targets<'_>) -> Option<Found<Hit>> {
        targets.apply(self.recorder, |filter| self.rewind.cast_ray(ray, filter)).map(|hit| self.found(hit))
    }

    /// Whether the ray touches any hitbox, which suits line of sight.
    pub fn cast_ray_any(&self, ray: Ray, targets: &Targets<'_>) -> bool {
        targets.apply(self.recorder, |filter| self.rewind.cast_ray_any(ray, filter))
    }

    /// All that the ray touches, nearest first. [`Hits::OnePerBody`] keeps the first of each root.
    pub fn cast_ray_all(&self, ray: Ray, targets: &Targets<'_>, keep: Hits) -> Vec<Found<Hit>> {
        self.all(targets, keep, |filter, hits| self.rewind.cast_ray_all(ray, filter, keep, hits))
    }

    /// The first hitbox that `shape` touches as it moves from `pose` by `translation`.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        translation: impl Into<[f32; 3]>,
        targets: &Targets<'_>,
    ) -> Option<Found<Hit>> {
        let hit = targets.apply(self.recorder, |filter| self.rewind.cast_shape(shape, pose, translation, filter));
        hit.map(|hit| self.found(hit))
    }

    /// Like [`cast_ray_all`](Self::cast_ray_all), for a moving shape.
    pub fn cast_shape_all(
        &self,
        shape: &Shape,
        pose: Pose,
        translation: impl Into<[f32; 3]>,
        targets: &Targets<'_>,
        keep: Hits,
    ) -> Vec<Found<Hit>> {
        self.all(targets, keep, |filter, hits| self.rewind.cast_shape_all(shape, pose, translation, filter, keep, hits))
    }

    /// The hitboxes that touch `shape`.
    pub fn overlap(&self, shape: &Shape, pose: Pose, targets: &Targets<'_>) -> Vec<Found<Overlap>> {
        let mut overlaps = Vec::new();
        targets.apply(self.recorder, |filter| self.rewind.overlap(shape, pose, filter, &mut overlaps));
        overlaps.into_iter().map(|overlap| self.recorder.found(overlap.id, overlap.part, overlap)).collect()
    }

    /// The hitbox nearest to `point`, if one lies within `max_distance`.
    pub fn nearest(
        &self,
        point: impl Into<[f32; 3]>,
        max_distance: f32,
        targets: &Targets<'_>,
    ) -> Option<Found<Nearest>> {
        let nearest = targets.apply(self.recorder, |filter| self.rewind.nearest(point, max_distance, filter))?;
        Some(self.recorder.found(nearest.id, nearest.part, nearest))
    }

    /// Says in a sentence why a ray hits or misses. It is slow: for disputes, not for every shot.
    pub fn explain(&self, ray: Ray, targets: &Targets<'_>) -> String {
        targets.apply(self.recorder, |filter| self.rewind.explain(ray, filter)).describe(|id, part| {
            let Found { root, hitbox, .. } = self.recorder.found(id, part, ());
            if root == hitbox { format!("entity {root}") } else { format!("hitbox {hitbox} of entity {root}") }
        })
    }

    /// The whole window with one shot, which can be saved for the `backcast` program. Entities are its names.
    pub fn capture(&self, ray: Ray, radius: f32, targets: &Targets<'_>) -> Result<Capture> {
        let mut capture = Capture::new(&self.recorder.tracker);
        targets.apply(self.recorder, |filter| capture.add_shot(&self.rewind, ray, radius, filter))?;
        for (&id, group) in &self.recorder.groups {
            capture.set_name(id, None, &group.root.to_string());
            for (part, member) in (0..).zip(&group.members) {
                capture.set_name(id, Some(part), &member.entity.to_string());
            }
        }
        Ok(capture)
    }

    fn found(&self, hit: Hit) -> Found<Hit> {
        self.recorder.found(hit.id, hit.part, hit)
    }

    fn all(&self, targets: &Targets<'_>, keep: Hits, cast: impl FnOnce(&Filter<'_>, &mut Vec<Hit>)) -> Vec<Found<Hit>> {
        let (mut hits, mut roots) = (Vec::new(), EntityHashSet::new());
        targets.apply(self.recorder, |filter| cast(filter, &mut hits));
        // A root may be several of the tracker's bodies.
        let found = hits.into_iter().map(|hit| self.found(hit));
        found.filter(|hit| keep != Hits::OnePerBody || roots.insert(hit.root)).collect()
    }
}
