//! A match: where every hitbox is at each tick, and the shots that are fired.

use super::figure::Figure;
use super::sampling::{EVERY_TICK, Sampling};
use backcast::{Pose, Ray};
use backcast_testkit::Rng;
use glam::{Quat, Vec3};
use std::f32::consts::PI;
use std::ops::Range;

/// Ticks a second.
pub(crate) const RATE: f64 = 60.0;
pub(crate) const SHOT_LENGTH: f32 = 150.0;

pub(crate) const STEP_LENGTH: f32 = 6.0 / RATE as f32;
/// In radians a tick: 2 a second.
pub(crate) const FASTEST_TURN: f32 = 2.0 / RATE as f32;
/// A body picks a new rate of turn about once a second.
pub(crate) const TURN_CHANCE: f32 = 1.0 / RATE as f32;
const EYE: [f32; 3] = [0.0, 1.65, 0.0];
const AIM_ERROR: f32 = 0.5;
/// A shooter picks any body within this distance, or failing that the nearest of those tried.
const NEAR: f32 = 30.0;
const TARGETS_TRIED: usize = 500;

pub(crate) fn time_of(tick: usize) -> f64 {
    tick as f64 / RATE
}

fn nearest_tick(time: f64) -> usize {
    (time * RATE).round() as usize
}

pub(crate) struct Scene {
    pub figure: Figure,
    pub bodies: usize,
    pub window: f64,
    /// By tick, then by body.
    pub roots: Vec<Pose>,
    /// Bodies take these in turn.
    pub samplings: &'static [Sampling],
}

#[derive(Clone, Copy)]
pub(crate) struct Shot {
    pub ray: Ray,
    pub time: f64,
    pub shooter: usize,
}

impl Scene {
    /// Bodies that run and turn on a square with this `side`, and turn back at its edges.
    pub fn new(figure: Figure, bodies: usize, side: f32, window: f64, ticks: usize) -> Self {
        let mut rng = Rng::new(1);
        let mut roots = vec![Pose::IDENTITY; bodies * ticks];
        for body in 0..bodies {
            let mut position = Vec3::from(rng.point(-0.5 * side, 0.5 * side)).with_y(0.0);
            let (mut heading, mut turn) = (rng.range(-PI, PI), rng.range(-FASTEST_TURN, FASTEST_TURN));
            for root in roots[body..].iter_mut().step_by(bodies) {
                let forward = Quat::from_rotation_y(heading) * Vec3::Z;
                if position.abs().max_element() > 0.5 * side && forward.dot(position) > 0.0 {
                    turn = FASTEST_TURN.copysign(turn);
                } else if rng.chance(TURN_CHANCE) {
                    turn = rng.range(-FASTEST_TURN, FASTEST_TURN);
                }
                position += forward * STEP_LENGTH;
                heading += turn;
                *root = Pose::new(position, Quat::from_rotation_y(heading));
            }
        }
        Self { figure, bodies, window, roots, samplings: EVERY_TICK }
    }

    /// The number of hitboxes in a body.
    pub fn parts(&self) -> usize {
        self.figure.hitboxes.len()
    }

    /// The number of poses in a frame.
    pub fn hitboxes(&self) -> usize {
        self.bodies * self.parts()
    }

    /// The number of frames that cover the window, with the one before it.
    pub fn frames_held(&self) -> usize {
        (self.window * RATE).ceil() as usize + 2
    }

    /// Replaces `poses` with a frame for each tick: every hitbox's pose in the world, body after body.
    pub fn write_frames(&self, ticks: Range<usize>, poses: &mut Vec<Pose>) {
        poses.clear();
        for tick in ticks {
            for body in 0..self.bodies {
                poses.extend((0..self.parts()).map(|part| self.hitbox(tick, body, part)));
            }
        }
    }

    /// Shots at random times in the window that ends at tick `now`.
    pub fn shots(&self, now: usize, count: usize) -> Vec<Shot> {
        let mut rng = Rng::new(now as u64);
        (0..count).map(|_| self.shot(self.time_in_window(now, &mut rng), &mut rng)).collect()
    }

    /// A random time in the window that ends at tick `now`, up to which every body that moves has been sampled.
    pub fn time_in_window(&self, now: usize, rng: &mut Rng) -> f64 {
        let delay = time_of(Sampling::longest_wait(self.samplings));
        time_of(now) - delay - (self.window - delay) * f64::from(rng.range(0.0, 1.0))
    }

    /// Where a body's eye is at the tick nearest to `time`.
    pub fn eye(&self, time: f64, body: usize) -> Vec3 {
        self.root(nearest_tick(time), body).transform_point(EYE).into()
    }

    /// Any body but this one.
    pub fn other_than(&self, body: usize, rng: &mut Rng) -> usize {
        (body + 1 + rng.below(self.bodies - 1)) % self.bodies
    }

    fn shot(&self, time: f64, rng: &mut Rng) -> Shot {
        let tick = nearest_tick(time);
        let shooter = rng.below(self.bodies);
        let eye = self.eye(time, shooter);
        let (mut target, mut distance) = (shooter, f32::INFINITY);
        for _ in 0..TARGETS_TRIED {
            let other = self.other_than(shooter, rng);
            let other_distance = eye.distance(self.root(tick, other).position().into());
            if other_distance < distance {
                (target, distance) = (other, other_distance);
            }
            if distance < NEAR {
                break;
            }
        }
        let hitbox = self.hitbox(tick, target, rng.below(self.parts()));
        let mark = Vec3::from(hitbox.position()) + Vec3::from(rng.direction()) * rng.range(0.0, AIM_ERROR);
        Shot { ray: Ray::new(eye, (mark - eye).normalize() * SHOT_LENGTH), time, shooter }
    }

    /// A hitbox's pose in the world. Between its body's samples, that is their blend.
    fn hitbox(&self, tick: usize, body: usize, part: usize) -> Pose {
        let animated = |tick| self.root(tick, body) * self.figure.poses(tick + body)[part];
        match Sampling::of(self.samplings, body) {
            Sampling::Rigid => self.root(tick, body) * self.figure.poses(0)[part],
            Sampling::Resting => animated(0),
            sampling if sampling.is_due(tick) => animated(tick),
            Sampling::Every { period, phase } => {
                let after = tick + period - (tick + phase) % period;
                let before = after.saturating_sub(period);
                animated(before).blend(animated(after), (tick - before) as f32 / (after - before) as f32)
            }
        }
    }

    fn root(&self, tick: usize, body: usize) -> Pose {
        let tick = if Sampling::of(self.samplings, body) == Sampling::Resting { 0 } else { tick };
        self.roots[tick * self.bodies + body]
    }
}
