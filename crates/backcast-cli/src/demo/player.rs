//! How a simulated player moves: it strafes, jumps and keeps off the walls, facing its target.

use super::arena;
use super::stance::{RUN_SPEED, Stance};
use super::timing::TICK_RATE;
use fastrand::Rng;
use glam::{Quat, Vec3, vec3};
use std::f32::consts::{PI, TAU};

/// Metres a second.
const JUMP_SPEED: f32 = 4.5;
const GRAVITY: f32 = 15.0;
const TICK: f32 = 1.0 / TICK_RATE as f32;
/// The share of the way to the wanted velocity or heading that one tick covers.
const AGILITY: f32 = 0.15;
/// Metres covered by a step of each foot.
const STRIDE_LENGTH: f32 = 2.8;
const BODY_RADIUS: f32 = 0.5;
/// Players close in from further than this, and back off from nearer.
const FIGHTING_DISTANCE: f32 = 8.0;
const FULL_HEALTH: u32 = 12;

pub struct Player {
    pub stance: Stance,
    /// How old the world on this player's screen is.
    pub lag: f64,
    pub health: u32,
    /// When it may next shoot, or come back if it is dead.
    pub ready_at: f64,
    pub target: Option<usize>,
    /// Which way it strafes, and until when.
    strafe: (f32, f64),
}

impl Player {
    pub fn spawn(lag: f64, now: f64, rng: &mut Rng) -> Self {
        let mut anywhere = || (arena::HALF_WIDTH - 1.0) * (2.0 * rng.f32() - 1.0);
        let position = loop {
            let spot = vec3(anywhere(), 0.0, anywhere());
            if arena::push(spot, BODY_RADIUS) == Vec3::ZERO {
                break spot;
            }
        };
        let stance = Stance { position, velocity: Vec3::ZERO, yaw: (-position.x).atan2(-position.z), stride: 0.0 };
        Self {
            stance,
            lag,
            health: FULL_HEALTH,
            ready_at: now + 0.3 + 0.4 * rng.f64(),
            target: None,
            strafe: (0.0, now),
        }
    }

    /// Moves on by a tick, fighting someone at `enemy`.
    pub fn step(&mut self, enemy: Vec3, now: f64, rng: &mut Rng) {
        let stance = &mut self.stance;
        if now >= self.strafe.1 {
            self.strafe = (if rng.bool() { 1.0 } else { -1.0 }, now + 0.5 + rng.f64());
            if stance.position.y == 0.0 && rng.f32() < 0.15 {
                stance.velocity.y = JUMP_SPEED;
            }
        }
        let to_enemy = (enemy - stance.position).with_y(0.0);
        let turn = (to_enemy.x.atan2(to_enemy.z) - stance.yaw + PI).rem_euclid(TAU) - PI;
        stance.yaw += AGILITY * turn;

        let advance = (to_enemy.length() / FIGHTING_DISTANCE - 1.0).clamp(-1.0, 1.0);
        let wish = Quat::from_rotation_y(stance.yaw) * vec3(self.strafe.0, 0.0, advance);
        let wish = (wish + arena::push(stance.position.with_y(0.0), 3.0 * BODY_RADIUS)).normalize_or_zero();
        let climb = stance.velocity.y - GRAVITY * TICK;
        stance.velocity = stance.velocity.lerp(wish * RUN_SPEED, AGILITY).with_y(climb);
        stance.position += stance.velocity * TICK;
        stance.position += arena::push(stance.position.with_y(0.0), BODY_RADIUS);
        if stance.position.y <= 0.0 {
            (stance.position.y, stance.velocity.y) = (0.0, 0.0);
            stance.stride += TAU * stance.velocity.length() * TICK / STRIDE_LENGTH;
        }
    }
}
