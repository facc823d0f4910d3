//! Writing a whole match to a file, for the `backcast` program.

use crate::registry::Registry;
use crate::{Past, Targets};
use backcast::{Ray, Recorder, Result};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use std::io::Write;

/// While this resource exists, each tick's hitboxes are written to it: backcast's [`Recorder`], for entities. Roots and
/// hitboxes are named by their `Name`, or else by their entity.
///
/// A failed write is logged once, and later calls return it. Dropping this, as an `App` that ends does, finishes the file.
///
/// ```
/// use bevy_backcast::{HitboxHistory, MatchRecorder, Targets, backcast::Ray};
/// use bevy_ecs::prelude::*;
///
/// fn start(mut commands: Commands) -> Result {
///     commands.insert_resource(MatchRecorder::new(std::fs::File::create_new("match.recording")?)?);
///     Ok(())
/// }
///
/// fn shoot(In((shooter, seen_at, ray)): In<(Entity, f64, Ray)>, history: HitboxHistory, mut recorder: ResMut<MatchRecorder>) -> Result {
///     Ok(recorder.add_shot_by(Some(shooter), &history.at(seen_at)?, ray, 0.0, &Targets::ALL.excluding(shooter))?)
/// }
/// ```
#[derive(Debug, Resource)]
pub struct MatchRecorder {
    /// `None` only while it is finished.
    recorder: Option<Recorder<Box<dyn Write + Send + Sync>>>,
    first_unnamed_id: u64,
    /// Each life has a new id. A shooter keeps its first, so that `backcast diagnose` counts its shots together.
    shooters: EntityHashMap<u64>,
    has_failed: bool,
}

impl MatchRecorder {
    /// Starts a recording. A `File` needs no `BufWriter`.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::new`].
    pub fn new(writer: impl Write + Send + Sync + 'static) -> Result<Self> {
        let recorder = Some(Recorder::new(Box::new(writer) as _)?);
        Ok(Self { recorder, first_unnamed_id: 0, shooters: EntityHashMap::new(), has_failed: false })
    }

    /// Writes a shot, which is a ray or, with a radius, a sphere. `shooter` is a [root](crate::Found::root), and counts
    /// as none until it has had a hitbox. The server's time is that of the last recorded tick.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::add_shot_by`].
    pub fn add_shot_by(
        &mut self,
        shooter: Option<Entity>,
        past: &Past<'_>,
        ray: Ray,
        radius: f32,
        targets: &Targets<'_>,
    ) -> Result<()> {
        let Past { registry, rewind } = past;
        let shooter = shooter.and_then(|root| {
            let id = self.shooters.get(&root).copied().or_else(|| registry.groups_of(root).next())?;
            Some(*self.shooters.entry(root).or_insert(id))
        });
        let (Some(recorder), Some(now)) = (&mut self.recorder, registry.tracker.now()) else { return Ok(()) };
        targets.apply(registry, |filter| recorder.add_shot_by(shooter, now, rewind, ray, radius, filter))
    }

    /// Marks the file as whole, unless it has lost calls, and flushes it. Get the resource with `World::remove_resource`.
    ///
    /// # Errors
    ///
    /// Those of [`Recorder::finish`].
    pub fn finish(mut self) -> Result<()> {
        self.close()
    }

    fn close(&mut self) -> Result<()> {
        self.recorder.take().map_or(Ok(()), |recorder| recorder.finish().map(drop))
    }

    fn log(&mut self, outcome: Result<()>) {
        if let Err(error) = outcome
            && !std::mem::replace(&mut self.has_failed, true)
        {
            log::error!("the match's recording has stopped: {error}");
        }
    }
}

impl Drop for MatchRecorder {
    fn drop(&mut self) {
        let outcome = self.close();
        self.log(outcome);
    }
}

pub(crate) fn update(recording: Option<ResMut<MatchRecorder>>, registry: Res<Registry>, names: Query<&Name>) {
    let Some(recording) = recording.map(ResMut::into_inner) else { return };
    let (Some(recorder), false) = (&mut recording.recorder, recording.has_failed) else { return };
    for (id, part, entity) in registry.entities_from(recording.first_unnamed_id) {
        recorder.set_name(id, part, &names.get(entity).map_or_else(|_| entity.to_string(), Name::to_string));
        recording.first_unnamed_id = id + 1;
    }
    let outcome = recorder.update(&registry.tracker);
    recording.log(outcome);
}
