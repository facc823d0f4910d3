//! A player's sixteen hitboxes, and how running and aiming pose them. A player faces +Z.

use super::stance::{RUN_SPEED, Stance};
use anyhow::Result;
use backcast::{Part, Pose, Shape};
use glam::{Quat, Vec3, vec3};
use std::f32::consts::PI;

pub const HITBOXES_PER_PLAYER: usize = 16;
pub const HEAD: usize = 0;
pub const CHEST: usize = 1;
pub const PELVIS: usize = 3;

const UPPER_ARM: f32 = 0.29;
const FOREARM: f32 = 0.27;
const THIGH: f32 = 0.45;
const SHIN: f32 = 0.44;

#[derive(Clone, Copy)]
pub enum Form {
    Sphere(f32),
    /// A radius, and the length of the bone within.
    Limb(f32, f32),
    Box([f32; 3]),
}

pub const HITBOXES: [(&str, Form); HITBOXES_PER_PLAYER] = [
    ("head", Form::Sphere(0.12)),
    ("chest", Form::Box([0.18, 0.135, 0.115])),
    ("abdomen", Form::Box([0.145, 0.085, 0.1])),
    ("pelvis", Form::Box([0.165, 0.085, 0.11])),
    ("left upper arm", Form::Limb(0.055, UPPER_ARM)),
    ("left forearm", Form::Limb(0.045, FOREARM)),
    ("left hand", Form::Box([0.03, 0.06, 0.045])),
    ("left thigh", Form::Limb(0.085, THIGH)),
    ("left shin", Form::Limb(0.062, SHIN)),
    ("left foot", Form::Box([0.05, 0.04, 0.125])),
    ("right upper arm", Form::Limb(0.055, UPPER_ARM)),
    ("right forearm", Form::Limb(0.045, FOREARM)),
    ("right hand", Form::Box([0.03, 0.06, 0.045])),
    ("right thigh", Form::Limb(0.085, THIGH)),
    ("right shin", Form::Limb(0.062, SHIN)),
    ("right foot", Form::Box([0.05, 0.04, 0.125])),
];

impl Form {
    pub fn part(self) -> Result<Part> {
        Ok(Part::new(match self {
            Self::Sphere(radius) => Shape::sphere(radius)?,
            Self::Limb(radius, bone) => Shape::capsule(radius, half_height(radius, bone))?,
            Self::Box(half_extents) => Shape::cuboid(half_extents)?,
        }))
    }

    /// The cells from `shape` to `hz` of `shapes.csv`.
    pub fn cells(self) -> String {
        match self {
            Self::Sphere(radius) => format!("sphere,{radius},,,,"),
            Self::Limb(radius, bone) => format!("capsule,{radius},{:.4},,,", half_height(radius, bone)),
            Self::Box([x, y, z]) => format!("box,,,{x},{y},{z}"),
        }
    }
}

/// Short enough that the caps of two limbs meet at their joint without a bulge.
fn half_height(radius: f32, bone: f32) -> f32 {
    (bone - radius) / 2.0
}

/// World poses, in the order of [`HITBOXES`].
pub fn pose(stance: &Stance) -> [Pose; HITBOXES_PER_PLAYER] {
    let facing = Quat::from_rotation_y(stance.yaw);
    let run = facing.inverse() * stance.velocity.with_y(0.0) / RUN_SPEED;
    let effort = run.length().min(1.0);
    // The hips turn part of the way towards the direction of travel, or away from it when backing off.
    let hips = Quat::from_rotation_y(0.7 * run.x * (3.0 * run.z + 0.6).clamp(-1.0, 1.0));
    let lean = Quat::from_rotation_x(0.08 + 0.14 * run.z) * Quat::from_rotation_z(-0.1 * run.x);
    let torso = lean * Quat::from_rotation_y(-0.3 + 0.08 * effort * stance.stride.sin());
    let pelvis = vec3(0.0, 0.98 - effort * (0.07 + 0.025 * (2.0 * stance.stride).cos()), 0.0);
    let spine = |height: f32| pelvis + lean * Vec3::Y * height;

    let mut parts =
        vec![(spine(0.69), lean), (spine(0.41), torso), (spine(0.18), hips.slerp(torso, 0.6)), (pelvis, hips)];
    for (side, grip, phase) in [(1.0, vec3(-0.01, 0.0, 0.46), 0.0), (-1.0, vec3(-0.09, -0.04, 0.3), PI)] {
        let shoulder = spine(0.48) + torso * Vec3::X * (0.225 * side);
        let wrist = spine(0.44) + grip;
        let [upper_arm, forearm] = limb(shoulder, wrist, [UPPER_ARM, FOREARM], vec3(0.6 * side, -1.0, 0.0));
        let hand = (wrist + forearm.1 * Vec3::Y * 0.06, forearm.1);

        let (swing, lift) = (stance.stride + phase).sin_cos();
        let hip = pelvis + hips * vec3(0.095 * side, -0.05, 0.0);
        let ankle = hips * vec3(0.12 * side, 0.08 + 0.27 * effort * lift.max(0.0), 0.0) + run * (0.4 * swing);
        let [thigh, shin] = limb(hip, ankle, [THIGH, SHIN], hips * Vec3::Z);
        let toes = hips * Quat::from_rotation_x(0.6 * effort * lift.max(0.0));
        parts.extend([upper_arm, forearm, hand, thigh, shin, (ankle + toes * vec3(0.0, -0.04, 0.06), toes)]);
    }
    std::array::from_fn(|part| Pose::new(stance.position + facing * parts[part].0, facing * parts[part].1))
}

/// The centres and rotations of two bones that reach from `root` towards `end`, with their joint towards `bend`.
fn limb(root: Vec3, end: Vec3, [upper, lower]: [f32; 2], bend: Vec3) -> [(Vec3, Quat); 2] {
    let (along, distance) = ((end - root).normalize(), root.distance(end).min(upper + lower));
    let to_joint = (distance * distance + upper * upper - lower * lower) / (2.0 * distance);
    let outward = bend.reject_from_normalized(along).normalize();
    let joint = root + along * to_joint + outward * (upper * upper - to_joint * to_joint).max(0.0).sqrt();
    let hinge = along.cross(outward);
    [(root, joint), (joint, root + along * distance)].map(|(from, to)| {
        let bone = (to - from).normalize();
        (from.midpoint(to), Quat::from_mat3(&glam::Mat3::from_cols(hinge, bone, hinge.cross(bone))))
    })
}
