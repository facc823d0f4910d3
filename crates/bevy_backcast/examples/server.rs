//! A headless server, and a lagging client that shoots at a runner's head. The network is two queues with a delay.

use bevy_app::{App, FixedUpdate};
use bevy_backcast::backcast::{LagPolicy, Ray, Shape};
use bevy_backcast::{BackcastPlugin, Hitbox, HitboxHistory, HitboxRoot, Targets};
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use bevy_time::{Fixed, Time, TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use std::collections::VecDeque;

const ONE_WAY: f64 = 0.06;
const INTERPOLATION_DELAY: f64 = 0.05;
const POLICY: LagPolicy = LagPolicy::new(INTERPOLATION_DELAY, 0.5).tolerance(0.05);
const HEAD_HEIGHT: Vec3 = Vec3::new(0.0, 1.65, 0.0);

#[derive(Component)]
struct Runner;

#[derive(Component)]
struct Head;

#[derive(Default, Resource)]
struct Network {
    /// The runner's position at each tick.
    to_client: Vec<(f64, Vec3)>,
    /// When each shot arrives, the time that its shooter saw, and the shot.
    to_server: VecDeque<(f64, f64, Ray)>,
}

#[derive(Debug, Default, PartialEq, Resource)]
struct Score {
    shots: u32,
    headshots: u32,
    hits_without_rewinding: u32,
}

fn run_and_send(time: Res<Time>, mut runner: Single<&mut Transform, With<Runner>>, mut network: ResMut<Network>) {
    runner.translation.x += 6.0 * time.delta_secs();
    network.to_client.push((time.elapsed_secs_f64(), runner.translation));
}

/// Twice a second, the client aims at the head that it draws between two snapshots that have reached it.
fn client(time: Res<Time>, mut network: ResMut<Network>, mut last_shot: Local<f64>) {
    let now = time.elapsed_secs_f64();
    let seen_at = now - ONE_WAY - INTERPOLATION_DELAY;
    let around = network.to_client.windows(2).find(|pair| (pair[0].0..pair[1].0).contains(&seen_at));
    if let Some(&[(before, from), (after, to)]) = around
        && now >= *last_shot + 0.5
    {
        let head = from.lerp(to, ((seen_at - before) / (after - before)) as f32) + HEAD_HEIGHT;
        network.to_server.push_back((now + ONE_WAY, seen_at, Ray::new(HEAD_HEIGHT, (head - HEAD_HEIGHT) * 2.0)));
        *last_shot = now;
    }
}

fn resolve_shots(
    time: Res<Time<Fixed>>,
    history: HitboxHistory,
    heads: Query<(), With<Head>>,
    mut network: ResMut<Network>,
    mut score: ResMut<Score>,
) -> Result {
    let now = time.elapsed_secs_f64();
    while let Some((_, claimed, ray)) = network.to_server.pop_front_if(|(arrival, ..)| *arrival <= now) {
        let past = history.at_clamped(POLICY.rewind_time(now, 2.0 * ONE_WAY, claimed)?)?;
        let present = history.at_clamped(now)?;
        score.shots += 1;
        score.headshots += u32::from(past.cast_ray(ray, &Targets::ALL).is_some_and(|hit| heads.contains(hit.hitbox)));
        score.hits_without_rewinding += u32::from(present.cast_ray_any(ray, &Targets::ALL));
        println!("{now:.2} s, rewound {:.0} ms: {}", 1e3 * (now - past.time()), past.explain(ray, &Targets::ALL));
        println!("        not rewound:    {}", present.explain(ray, &Targets::ALL));
    }
    Ok(())
}

fn play() -> Result<Score> {
    let mut app = App::new();
    app.add_plugins((TimePlugin, BackcastPlugin::default()))
        // A real server follows the wall clock. This one ticks once for each update.
        .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
        .init_resource::<Network>()
        .init_resource::<Score>()
        .add_systems(FixedUpdate, (run_and_send, client, resolve_shots).chain());
    app.world_mut().spawn((
        Runner,
        HitboxRoot,
        Transform::from_xyz(-8.0, 0.0, 20.0),
        children![
            (Hitbox::new(Shape::capsule(0.3, 0.45)?), Transform::from_xyz(0.0, 0.75, 0.0)),
            (Head, Hitbox::new(Shape::sphere(0.15)?), Transform::from_translation(HEAD_HEIGHT)),
        ],
    ));
    (0..180).for_each(|_| app.update());
    Ok(std::mem::take(&mut app.world_mut().resource_mut::<Score>()))
}

fn main() -> Result {
    println!("{:?}", play()?);
    Ok(())
}

#[test]
fn the_lagging_client_hits_only_because_the_server_rewinds() {
    assert_eq!(play().unwrap(), Score { shots: 5, headshots: 5, hits_without_rewinding: 0 });
}
