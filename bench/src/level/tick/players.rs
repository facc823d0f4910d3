//! Players who run about a level: they follow the ground, and turn away from walls, drops and steep slopes.
//!
//! They feel their way with parry's rays, so their paths do not depend on the version of backcast.

use crate::level::eyes::Floor;
use crate::level::geometry::Level;
use crate::level::parry::Parry;
use crate::rewind::scene::{FASTEST_TURN, RATE, STEP_LENGTH, TURN_CHANCE};
use backcast::{Pose, Ray};
use backcast_testkit::Rng;
use glam::{Quat, Vec2, Vec3, Vec3Swizzles};
use std::f32::consts::{FRAC_PI_4, PI};

/// The highest stair that a player takes, up or down.
const STAIR: f32 = 0.5;
const HEIGHT: f32 = 1.8;
/// How far from a wall a player stops.
const CLEARANCE: f32 = 0.5;
/// The least upward part of a unit normal of walkable ground: a slope of about 45°.
const WALKABLE: f32 = 0.7;
/// In radians a tick: a player whose way is blocked turns about in a third of a second.
const SWERVE: f32 = 3.0 * PI / RATE as f32;
/// A player starts with this much room on all sides, and so not on a ledge or the top of a pillar.
const START_ROOM: f32 = 1.0;

/// The square in the middle of a level that players keep to.
pub(super) struct Arena<'a> {
    level: &'a Parry,
    centre: Vec2,
    side: f32,
}

impl<'a> Arena<'a> {
    pub fn new(geometry: &Level, level: &'a Parry, side: f32) -> Self {
        Self { level, centre: geometry.centre().xz(), side }
    }

    /// The pose of each player's feet, by tick and then by player.
    pub fn run_about(&self, floor: &Floor, players: usize, ticks: usize) -> Vec<Pose> {
        let mut rng = Rng::new(1);
        let mut roots = vec![Pose::IDENTITY; players * ticks];
        for player in 0..players {
            let mut feet = self.start(floor, &mut rng);
            let (mut heading, mut turn) = (rng.range(-PI, PI), rng.range(-FASTEST_TURN, FASTEST_TURN));
            for root in roots[player..].iter_mut().step_by(players) {
                if let Some(next) = self.step(feet, heading, STEP_LENGTH) {
                    if rng.chance(TURN_CHANCE) {
                        turn = rng.range(-FASTEST_TURN, FASTEST_TURN);
                    }
                    (feet, heading) = (next, heading + turn);
                } else {
                    heading += SWERVE.copysign(turn);
                }
                *root = Pose::new(feet, Quat::from_rotation_y(heading));
            }
        }
        roots
    }

    fn start(&self, floor: &Floor, rng: &mut Rng) -> Vec3 {
        loop {
            let feet = floor.random_point(rng);
            if (0..8).all(|eighth| self.step(feet, eighth as f32 * FRAC_PI_4, START_ROOM).is_some()) {
                return feet;
            }
        }
    }

    /// Where a step of this length lands, or `None` if a player cannot take it.
    fn step(&self, feet: Vec3, heading: f32, length: f32) -> Option<Vec3> {
        let forward = Quat::from_rotation_y(heading) * Vec3::Z;
        let ahead = feet + forward * length;
        let is_wall_at =
            |height| self.level.is_blocked(Ray::new(feet + Vec3::Y * height, forward * (length + CLEARANCE)));
        if (ahead.xz() - self.centre).abs().max_element() > 0.5 * self.side || is_wall_at(STAIR) || is_wall_at(HEIGHT) {
            return None;
        }
        // From head height, so that a low ceiling or a table is hit first, and refused as too high a stair.
        let probe = Ray::new(ahead + Vec3::Y * HEIGHT, Vec3::NEG_Y * (HEIGHT + STAIR));
        let ground = self.level.cast(probe).filter(|hit| hit.normal.y >= WALKABLE)?;
        Some(Vec3::from(probe.point_at(ground.fraction))).filter(|landing| landing.y - feet.y <= STAIR)
    }
}
