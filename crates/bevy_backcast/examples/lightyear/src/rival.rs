//! lightyear's own lag compensation on the same server, for comparison. It needs an Avian collider for each hitbox.

use crate::game::{self, BODY, HitboxId, RANGE, Runner, Shot, Stance, TICK};
use avian3d::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use lightyear::core::time::TickDelta;
use lightyear::prelude::{InterpolationDelay, Tick};
use lightyear_avian3d::prelude::*;

/// Where a system that uses [`Rival`] belongs.
pub const QUERIES: LagCompensationSystems = LagCompensationSystems::Collisions;

type Pose = (&'static Position, &'static Rotation);

/// The runner that a collider follows.
#[derive(Component)]
struct Follows(Entity);

/// A longer history than the default makes its `cast_ray` worse.
pub fn plugin(app: &mut App) {
    app.add_plugins(LagCompensationPlugin)
        .add_observer(add_colliders)
        .add_systems(FixedPostUpdate, follow.before(PhysicsSystems::First));
}

fn add_colliders(event: On<Add, Runner>, runners: Query<(&Runner, Pose)>, mut commands: Commands) -> Result {
    let (&Runner(runner), pose) = runners.get(event.entity)?;
    for (part, body_part) in BODY.iter().enumerate() {
        commands.spawn((
            (HitboxId { runner, part }, Follows(event.entity), Position(Stance::from(pose).of(body_part).position)),
            (body_part.collider(), RigidBody::Kinematic, SleepingDisabled),
            (CollisionLayers::new(LayerMask::DEFAULT, LayerMask::NONE), LagCompensationHistory::default()),
        ));
    }
    Ok(())
}

/// Puts each collider where this tick's step takes its runner. After the step, its bounds would be a tick late.
fn follow(
    mut colliders: Query<(&Follows, &HitboxId, &mut Position, &mut Rotation)>,
    runners: Query<(Pose, &LinearVelocity, &AngularVelocity), Without<Follows>>,
) -> Result {
    for (&Follows(runner), id, mut position, mut rotation) in &mut colliders {
        let (pose, velocity, spin) = runners.get(runner)?;
        let mut stance = Stance::from(pose);
        stance.position += velocity.0 * TICK.as_secs_f32();
        stance.rotation = Quat::from_scaled_axis(spin.0 * TICK.as_secs_f32()) * stance.rotation;
        let stance = stance.of(&BODY[id.part]);
        (position.0, rotation.0) = (stance.position, stance.rotation);
    }
    Ok(())
}

#[derive(SystemParam)]
pub struct Rival<'w, 's> {
    query: LagCompensationSpatialQuery<'w, 's>,
    colliders: Query<'w, 's, (Entity, &'static HitboxId), With<Collider>>,
}

impl Rival<'_, '_> {
    /// What its own ray cast hits.
    pub fn cast_ray(&self, shot: &Shot) -> Option<HitboxId> {
        let mut everything = SpatialQueryFilter::default();
        let hit = self.query.cast_ray(self.delay(shot), shot.origin, shot.direction, RANGE, true, &mut everything)?;
        self.colliders.get(hit.entity).ok().map(|(_, &id)| id)
    }

    /// What a test of every collider in its history hits, which tells the history's errors from the ray cast's.
    pub fn test_every_collider(&self, shot: &Shot) -> Option<HitboxId> {
        let hitboxes = self.colliders.iter().filter_map(|(entity, &id)| {
            let sample = self.query.sample_collider(self.delay(shot), entity)?;
            Some((id, Stance { position: sample.position.0, rotation: sample.rotation.0 }))
        });
        game::first_hit(shot.origin, shot.direction, hitboxes)
    }

    /// The very time that backcast is given, as a delay from the server's tick.
    fn delay(&self, shot: &Shot) -> InterpolationDelay {
        delay_from(self.query.timeline.tick(), shot.tick, shot.delay)
    }
}

/// A client's delay from its own tick, as one from the server's.
pub fn delay_from(server: Tick, client: Tick, InterpolationDelay { delay }: InterpolationDelay) -> InterpolationDelay {
    let delay = TickDelta::from(delay) + TickDelta::from_i32(server - client);
    // After the server has stalled, a client's screen can be ahead of it, and lightyear panics on a negative delay.
    if delay.is_negative() { InterpolationDelay::default() } else { InterpolationDelay { delay: delay.into() } }
}
