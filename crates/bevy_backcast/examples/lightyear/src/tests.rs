//! The plugin with the real Avian, in each way that it can be set up, and the delay that the rival is given.

use avian3d::prelude::*;
use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_backcast::backcast::Shape;
use bevy_backcast::{BackcastPlugin, Hitbox, HitboxHistory, HitboxRoot, RecordHitboxes, StaticHitboxes};
use lightyear::core::time::PositiveTickDelta;
use lightyear::prelude::{InterpolationDelay, Tick};
use lightyear_avian3d::plugin::{AvianReplicationMode, LightyearAvianPlugin};

const OFFSET: Vec3 = Vec3::new(1.0, 2.0, 0.0);

/// The body, and where its hitbox was at the end of each tick.
#[derive(Resource)]
struct Truth(Entity, Vec<(f64, Vec3)>);

fn app(mode: Option<AvianReplicationMode>) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, TransformPlugin, BackcastPlugin::default()));
    match mode {
        Some(replication_mode) => app.add_plugins((
            crate::game::physics(),
            LightyearAvianPlugin { replication_mode, register_physics_components: false, ..default() },
        )),
        None => app.add_plugins(PhysicsPlugins::default()),
    };
    let note = |mut truth: ResMut<Truth>, time: Res<Time<Fixed>>, poses: Query<(&Position, &Rotation)>| {
        let (position, rotation) = poses.get(truth.0).unwrap();
        truth.1.push((time.elapsed_secs_f64(), position.0 + rotation.0 * OFFSET));
    };
    // Several ticks in a frame leave a `Transform` of the last frame farther behind.
    app.add_systems(FixedLast, note.after(RecordHitboxes)).insert_resource(TimeUpdateStrategy::FixedTimesteps(3));
    app.finish();
    app.cleanup();
    app
}

/// Spawns a body that moves and rotates, with a hitbox on a child.
fn spawn_body(app: &mut App, extra: impl Bundle) -> Entity {
    let motion = (RigidBody::Kinematic, LinearVelocity(6.0 * Vec3::X), AngularVelocity(3.0 * Vec3::Y));
    let body = app.world_mut().spawn((motion, extra)).id();
    app.insert_resource(Truth(body, Vec::new()));
    let hitbox = Hitbox::new(Shape::sphere(0.1).unwrap());
    app.world_mut().spawn((hitbox, Transform::from_translation(OFFSET), ChildOf(body))).id()
}

#[track_caller]
fn assert_recorded_on_time(mut app: App, hitbox: Entity) {
    (0..5).for_each(|_| app.update());
    let errors = move |history: HitboxHistory, truth: Res<Truth>| {
        let recorded = |time| Vec3::from(history.at(time).unwrap().part(hitbox).unwrap().1.position());
        assert!(truth.1.len() == 12 && truth.1[0].1.distance(truth.1[11].1) > 0.5, "{:?}", truth.1);
        truth.1.iter().map(|&(time, place)| recorded(time).distance(place)).collect::<Vec<_>>()
    };
    let errors = app.world_mut().run_system_once(errors).unwrap();
    assert!(errors.iter().all(|&error| error < 1e-4), "{errors:?}");
}

#[test]
fn every_mode_records_this_ticks_pose() {
    let position = |sync_to_transform| Some(AvianReplicationMode::Position { sync_to_transform });
    for mode in [None, position(false), position(true), Some(AvianReplicationMode::Transform)] {
        let mut app = app(mode);
        let hitbox = spawn_body(&mut app, (HitboxRoot, Transform::from_xyz(3.0, 0.0, 4.0)));
        assert_recorded_on_time(app, hitbox);
    }
}

#[test]
fn a_body_that_spawns_with_only_a_position_is_never_at_the_origin() {
    let mut app = app(Some(default()));
    let hitbox = spawn_body(&mut app, (HitboxRoot, Position::from_xyz(80.0, 0.0, 0.0)));
    assert_recorded_on_time(app, hitbox);
}

#[test]
fn a_ragdolls_bone_moves_apart_from_the_body_above_it() {
    let mut app = app(Some(default()));
    let rotated = Transform::from_xyz(5.0, 1.0, 0.0).with_rotation(Quat::from_rotation_z(1.0));
    let root = app.world_mut().spawn((HitboxRoot, RigidBody::Kinematic, LinearVelocity(Vec3::NEG_Z), rotated)).id();
    let between = app.world_mut().spawn((rotated, ChildOf(root))).id();
    let hitbox = spawn_body(&mut app, ChildOf(between));
    assert_recorded_on_time(app, hitbox);
}

#[test]
fn a_door_of_the_level_moves_with_its_body() {
    let mut app = app(Some(default()));
    let hitbox = spawn_body(&mut app, StaticHitboxes);
    assert_recorded_on_time(app, hitbox);
}

#[test]
fn a_screen_that_is_ahead_of_a_stalled_server_has_no_delay() {
    let ticks = |text| InterpolationDelay { delay: PositiveTickDelta::lit(text) };
    let delay_at = |server| crate::rival::delay_from(Tick(server), Tick(100), ticks("7.5"));
    assert_eq!([delay_at(102), delay_at(93), delay_at(92)], [ticks("9.5"), ticks("0.5"), ticks("0")]);
}
