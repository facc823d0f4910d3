//! What a level that rests adds to a tick of ten players with 16 hitboxes each.

use bevy_app::{App, FixedLast};
use bevy_backcast::backcast::{Result, Shape};
use bevy_backcast::{BackcastPlugin, Hitbox, HitboxRoot, StaticHitboxes};
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use bevy_transform::components::Transform;
use std::time::{Duration, Instant};

const TICKS: usize = 2000;

fn spawn(world: &mut World, top: impl Bundle, hitboxes: u32) -> Result<()> {
    let (top, hitbox) = (world.spawn(top).id(), Hitbox::new(Shape::sphere(0.4)?));
    let place = |number| Transform::from_xyz((number % 1000) as f32, 0.0, (number / 1000) as f32);
    (0..hitboxes).for_each(|number| _ = world.spawn((hitbox.clone(), place(number), ChildOf(top))));
    Ok(())
}

/// The median time of the plugin's systems, in microseconds.
fn tick_time(plugin: BackcastPlugin, props: u32) -> Result<f64> {
    let mut app = App::new();
    let world = app.add_plugins(plugin).init_resource::<Time<Fixed>>().world_mut();
    spawn(world, StaticHitboxes, props)?;
    (0..10).try_for_each(|_| spawn(world, HitboxRoot, 16))?;
    let mut players = world.query_filtered::<&mut Transform, With<HitboxRoot>>();
    let mut tick = || {
        players.iter_mut(world).for_each(|mut player| player.translation.z += 0.1);
        world.resource_mut::<Time<Fixed>>().advance_by(Duration::from_secs(1) / 64);
        let started = Instant::now();
        world.run_schedule(FixedLast);
        started.elapsed()
    };
    let mut times: Vec<_> = (0..TICKS).map(|_| tick()).collect();
    Ok(1e6 * times.select_nth_unstable(TICKS / 2).1.as_secs_f64())
}

fn main() -> Result<()> {
    println!("| Static entities | By default, µs | `without_level_scan`, µs |\n|--:|--:|--:|");
    for props in [0, 50_000, 500_000] {
        let scanned = tick_time(BackcastPlugin::default(), props)?;
        let unscanned = tick_time(BackcastPlugin::default().without_level_scan(), props)?;
        println!("| {props} | {scanned:.1} | {unscanned:.1} |");
    }
    Ok(())
}
