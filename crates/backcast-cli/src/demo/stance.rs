//! Where a player is and how it moves, which is all that its skeleton is posed from.

use glam::Vec3;

/// Metres a second.
pub const RUN_SPEED: f32 = 5.0;

pub struct Stance {
    /// On the floor between the feet, unless in a jump.
    pub position: Vec3,
    pub velocity: Vec3,
    pub yaw: f32,
    /// Of the legs' cycle, in radians.
    pub stride: f32,
}
