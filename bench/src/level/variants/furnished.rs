//! The level with players, swinging doors and a few walls of its own, as a server has it.

use super::LAST_TICK;
use crate::level::eyes::Floor;
use crate::level::ours::GROUND_ID;
use crate::level::{Built, tick};
use crate::rewind::history::History;
use crate::rewind::ours::{Backcast, Calls};
use crate::rewind::scene::{RATE, time_of};
use backcast::{Pose, Shape, Tracker};
use backcast_testkit::Rng;
use backcast_testkit::levels::Plat23;
use glam::{Quat, Vec3};
use std::f32::consts::{FRAC_PI_2, PI};

const PLAYERS: usize = 10;
const DOORS: usize = 8;
const WALLS: u64 = 8;

/// Half extents.
const DOOR: Vec3 = Vec3::new(0.6, 1.1, 0.05);
const WALL: Vec3 = Vec3::new(1.5, 1.25, 0.1);

/// In radians a tick: a door opens in a second.
const DOOR_TURN: f32 = FRAC_PI_2 / RATE as f32;

pub(super) fn make(_: &Plat23, built: &Built) -> Tracker {
    let (floor, mut rng) = (Floor::new(built.level), Rng::new(5));
    let mut place = || (floor.random_point(&mut rng), rng.range(-PI, PI));
    let game = tick::new_match(built, &floor, f32::INFINITY, PLAYERS, LAST_TICK + 1);
    let mut server = Backcast::joining(built.ours().0.tracker.clone(), &game, Calls::Batched);
    for id in GROUND_ID + 1..=GROUND_ID + WALLS {
        let (foot, heading) = place();
        server.tracker.track_static(id, Shape::cuboid(WALL).unwrap(), hinged(WALL, foot, heading)).unwrap();
    }
    let doors = Vec::from_iter((PLAYERS..PLAYERS + DOORS).map(|id| (id as u64, place())));
    doors.iter().for_each(|&(id, _)| server.tracker.track(id, Shape::cuboid(DOOR).unwrap()).unwrap());

    let mut frame = Vec::new();
    for tick in 0..=LAST_TICK {
        game.write_frames(tick..tick + 1, &mut frame);
        server.record(tick, &frame);
        for &(id, (foot, heading)) in &doors {
            server.tracker.snapshot(id, hinged(DOOR, foot, heading + DOOR_TURN * tick as f32), time_of(tick)).unwrap();
        }
    }
    server.tracker
}

/// An upright slab that is turned about one of its edges, which stands on `foot`.
fn hinged(half_extents: Vec3, foot: Vec3, heading: f32) -> Pose {
    let turn = Quat::from_rotation_y(heading);
    Pose::new(foot + turn * half_extents.with_z(0.0), turn)
}
