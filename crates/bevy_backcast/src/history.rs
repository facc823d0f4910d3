//! The system parameter, and results that name entities.

use crate::recorder::Recorder;
use crate::{Past, Targets};
use backcast::{Impact, Pose, Result, Rewind, Sample, Shape};
use bevy_ecs::prelude::*;
use bevy_ecs::system::SystemParam;
use std::ops::{Deref, Range};

/// The recent past of every [`Hitbox`](crate::Hitbox). Times are those of `Time<Fixed>::elapsed_secs_f64`.
///
/// ```
/// use bevy_backcast::{HitboxHistory, Targets, backcast::Ray};
/// use bevy_ecs::prelude::*;
///
/// #[derive(Message)]
/// struct Shot { shooter: Entity, ray: Ray, seen_at: f64 }
///
/// fn resolve(mut shots: MessageReader<Shot>, history: HitboxHistory, mut commands: Commands) {
///     for shot in shots.read() {
///         let Ok(past) = history.at(shot.seen_at) else { continue };
///         if let Some(hit) = past.cast_ray(shot.ray, &Targets::ALL.excluding(shot.shooter)) {
///             commands.entity(hit.root).try_despawn();
///         }
///     }
/// }
/// # bevy_ecs::system::assert_is_system(resolve);
/// ```
#[derive(Debug, SystemParam)]
pub struct HitboxHistory<'w> {
    recorder: Res<'w, Recorder>,
}

/// What a query found. It dereferences to backcast's own result, so `hit.point` and `hit.distance` work.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found<T> {
    /// The [`HitboxRoot`](crate::HitboxRoot) that the hitbox belonged to, or else the hitbox itself.
    pub root: Entity,
    /// The entity with the [`Hitbox`](crate::Hitbox).
    pub hitbox: Entity,
    /// Whether, by the last recorded tick, that entity has despawned, lost its hitbox or left that root.
    pub despawned: bool,
    /// backcast's result. Its `id` and `part` are the plugin's own numbers.
    pub detail: T,
}

impl<T> Deref for Found<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.detail
    }
}

impl Recorder {
    /// Names the entities behind one of the tracker's parts.
    pub(crate) fn found<T>(&self, id: u64, part: u32, detail: T) -> Found<T> {
        let group = &self.groups[&id];
        let member = &group.members[part as usize];
        Found { root: group.root, hitbox: member.entity, despawned: member.has_left, detail }
    }
}

impl HitboxHistory<'_> {
    /// The time of the last recorded tick, or `None` before the first. Within `FixedUpdate` that is the tick before.
    pub fn now(&self) -> Option<f64> {
        self.recorder.tracker.now()
    }

    /// The world at `time`. One outside the window is an error, not a miss.
    pub fn at(&self, time: f64) -> Result<Past<'_>> {
        self.past(self.recorder.tracker.at(time))
    }

    /// The world at the time in the window that is nearest to `time`.
    pub fn at_clamped(&self, time: f64) -> Result<Past<'_>> {
        self.past(self.recorder.tracker.at_clamped(time))
    }

    /// The world as a client drew it that blended two snapshots; see [`Tracker::between`](backcast::Tracker::between).
    pub fn between(&self, from: f64, to: f64, alpha: f32) -> Result<Past<'_>> {
        self.past(self.recorder.tracker.between(from, to, alpha))
    }

    /// A hitbox's pose in the world at a time, or `None` if it was not there at the last recorded tick.
    pub fn pose_at(&self, hitbox: Entity, time: f64) -> Option<Sample> {
        let &(id, part) = self.recorder.places.get(&hitbox)?;
        self.recorder.tracker.part_pose_at(id, part as u32, time)
    }

    /// Flies a projectile while the targets move on; see [`Tracker::sweep`](backcast::Tracker::sweep).
    pub fn sweep(
        &self,
        shape: &Shape,
        from: Pose,
        translation: impl Into<[f32; 3]>,
        times: Range<f64>,
        targets: &Targets<'_>,
    ) -> Result<Option<Found<Impact>>> {
        let recorder = &*self.recorder;
        let impact =
            targets.apply(recorder, |filter| recorder.tracker.sweep(shape, from, translation, times, filter))?;
        Ok(impact.map(|impact| recorder.found(impact.hit.id, impact.hit.part, impact)))
    }

    fn past<'a>(&'a self, rewind: Result<Rewind<'a>>) -> Result<Past<'a>> {
        rewind.map(|rewind| Past { recorder: &self.recorder, rewind })
    }
}
