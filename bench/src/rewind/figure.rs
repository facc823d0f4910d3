//! What a body is made of: a running figure of sixteen hitboxes, or one capsule.

use super::hitbox::{Form, Hitbox};
use backcast::{Pose, Shape};
use glam::{Quat, Vec3};
use std::f32::consts::TAU;

/// The length of the running animation.
const CYCLE_TICKS: usize = 40;

/// Hitboxes and their looping animation, standing on the origin and facing +Z.
pub(crate) struct Figure {
    pub(super) hitboxes: Vec<Hitbox>,
    cycle: Vec<Vec<Pose>>,
}

impl Figure {
    pub fn capsule() -> Self {
        Self::animated(|phase| {
            let sway = Quat::from_rotation_x(0.15) * Quat::from_rotation_z(0.1 * phase.sin());
            vec![(Form::Capsule { radius: 0.3, half_height: 0.6 }, Pose::new([0.0, 0.9, 0.0], sway))]
        })
    }

    pub fn runner() -> Self {
        Self::animated(running)
    }

    pub fn shapes(&self) -> impl Iterator<Item = Shape> {
        self.hitboxes.iter().map(Hitbox::shape)
    }

    /// Every hitbox's pose in the figure's frame.
    pub fn poses(&self, tick: usize) -> &[Pose] {
        &self.cycle[tick % CYCLE_TICKS]
    }

    fn animated(at_phase: impl Fn(f32) -> Vec<(Form, Pose)>) -> Self {
        let poses = |tick| at_phase(TAU * tick as f32 / CYCLE_TICKS as f32).into_iter().map(|(_, pose)| pose).collect();
        Self {
            hitboxes: at_phase(0.0).into_iter().map(|(form, _)| Hitbox::new(form)).collect(),
            cycle: (0..CYCLE_TICKS).map(poses).collect(),
        }
    }
}

fn running(phase: f32) -> Vec<(Form, Pose)> {
    let hips = Vec3::new(0.0, 0.95 + 0.04 * (2.0 * phase).sin(), 0.0);
    let trunk = Quat::from_rotation_x(0.15) * Quat::from_rotation_y(0.2 * phase.sin());
    let on_trunk = |side: f32, height: f32| hips + trunk * Vec3::new(side, height, 0.0);
    let mut parts = vec![
        (Form::Sphere { radius: 0.12 }, Pose::new(on_trunk(0.0, 0.72), trunk)),
        (Form::Cuboid { half_extents: [0.19, 0.14, 0.12] }, Pose::new(on_trunk(0.0, 0.44), trunk)),
        (Form::Capsule { radius: 0.14, half_height: 0.04 }, Pose::new(on_trunk(0.0, 0.2), trunk)),
        (Form::Cuboid { half_extents: [0.17, 0.09, 0.11] }, Pose::new(hips, trunk)),
    ];
    for side in [-1.0, 1.0] {
        let swing = 0.8 * side * phase.sin();
        // A limb is two capsules that hang from a joint, and a hand or a foot.
        let mut limb = |mut joint: Vec3, angles: [f32; 2], length: f32, radius: f32, end: Form| {
            for rotation in angles.map(Quat::from_rotation_x) {
                let bone = rotation * Vec3::new(0.0, -length, 0.0);
                let form = Form::Capsule { radius, half_height: 0.5 * (length - radius) };
                parts.push((form, Pose::new(joint + 0.5 * bone, rotation)));
                joint += bone;
            }
            parts.push((end, Pose::new(joint, Quat::from_rotation_x(angles[1]))));
        };
        let knee = 0.7 + 0.6 * side * phase.cos();
        let (hand, foot) = (Form::Sphere { radius: 0.06 }, Form::Cuboid { half_extents: [0.05, 0.04, 0.13] });
        limb(on_trunk(0.24 * side, 0.54), [-swing, -swing - 1.3], 0.29, 0.05, hand);
        limb(on_trunk(0.1 * side, -0.05), [swing, swing + knee], 0.43, 0.075, foot);
    }
    parts
}
