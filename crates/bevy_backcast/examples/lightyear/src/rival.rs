//! lightyear's own lag compensation on the same server, for comparison. It needs an Avian collider for each hitbox.

use crate::game::{self, BODY, HitboxId, RANGE, Runner, Shot, Stance};
use avian3d::prelude::*;
use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use lightyear::core::time::TickDelta;
use lightyear::prelude::InterpolationDelay;
use lightyear_avian3d::plugin::LightyearAvianPlugin;
use lightyear_avian3d::prelude::*;

/// Where a system that uses [`Rival`] belongs.
pub const QUERIES: LagCompensationSystems = LagCompensationSystems::Collisions;

/// The runner that a collider follows.
#[derive(Component)]
struct Follows(Entity);

/// Avian is set up as lightyear's manual says. A longer history than the default makes its `cast_ray` worse.
pub fn plugin(app: &mut App) {
    let physics =
        PhysicsPlugins::default().build().disable::<PhysicsTransformPlugin>().disable::<PhysicsInterpolationPlugin>();
    let not_replicated = LightyearAvianPlugin { register_physics_components: false, ..default() };
    app.add_plugins((TransformPlugin, physics, not_replicated, LagCompensationPlugin))
        .add_observer(add_colliders)
        .add_systems(FixedPostUpdate, follow.before(PhysicsSystems::First));
}

fn add_colliders(event: On<Add, Runner>, runners: Query<(&Runner, &Stance)>, mut commands: Commands) -> Result {
    let (&Runner(runner), stance) = runners.get(event.entity)?;
    for (part, body_part) in BODY.iter().enumerate() {
        commands.spawn((
            (HitboxId { runner, part }, Follows(event.entity), Position(stance.of(body_part).position)),
            (body_part.collider(), RigidBody::Kinematic, SleepingDisabled),
            (CollisionLayers::new(LayerMask::DEFAULT, LayerMask::NONE), LagCompensationHistory::default()),
        ));
    }
    Ok(())
}

fn follow(
    mut colliders: Query<(&Follows, &HitboxId, &mut Position, &mut Rotation)>,
    runners: Query<&Stance>,
) -> Result {
    for (&Follows(runner), id, mut position, mut rotation) in &mut colliders {
        let stance = runners.get(runner)?.of(&BODY[id.part]);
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
        let delay = TickDelta::from(shot.delay.delay) + TickDelta::from_i32(self.query.timeline.tick() - shot.tick);
        InterpolationDelay { delay: delay.into() }
    }
}
