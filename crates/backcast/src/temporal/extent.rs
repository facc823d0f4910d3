//! Bounds that hold a body at a sample, and at every pose between two samples.
//!
//! Between samples a point of the body is at `p(s) + R(s) l(s)`: the root's position `p` and the point's place `l` in
//! the root's frame move linearly (or within a sphere whose centre does), and the root's rotation `R` turns evenly by
//! θ. That differs from the straight line between the point's two ends by at most `2 s (1 - s) θ |l|`, so by at most
//! `θ |l| / 2`. The union of the two samples' boxes holds the straight line, and [`turn_padding`] the rest.

use super::body::Layout;
use super::history::Block;
use crate::math::{Aabb, Pose, Quat, Vec3};
use crate::simd::{Bounds, Simd, f32x8, least_of_rows, prelude::*};

/// Blending and composing poses moves a point by a few units in the last place of the root's position...
const POSITION_SLACK: f32 = 1e-6;
/// ...and of its distance from the root, where a quaternion's own rounding counts as well.
pub(super) const ROTATION_SLACK: f32 = 4e-6;

/// A box and a sphere around a body, in its root's frame.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub center: Vec3,
    pub half: Vec3,
    /// About the root.
    pub radius: f32,
}

impl Extent {
    /// Around a body with these local poses, or with none.
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, body: &Layout, locals: &[Block]) -> Self {
        if locals.is_empty() {
            return body.rigid_extent;
        }
        let mut faces = [f32x8::splat(simd, f32::INFINITY); 6];
        for (block, group) in locals.iter().zip(&body.groups) {
            let (rows, reaches) = (block.rows(simd), f32x8::load_array_ref(simd, &group.reaches));
            for axis in 0..3 {
                faces[axis] = faces[axis].min(rows[axis] - reaches);
                faces[axis + 3] = faces[axis + 3].min(-reaches - rows[axis]);
            }
        }
        let (low, negated_high) =
            (least_of_rows(faces[0], faces[1], faces[2]), least_of_rows(faces[3], faces[4], faces[5]));
        let vector = |[x, y, z, _]: [f32; 4]| Vec3::new(x, y, z);
        Self {
            center: vector(((low - negated_high) * 0.5).to_array()),
            half: vector(((low + negated_high) * -0.5).to_array()),
            radius: vector(low.min(negated_high).to_array()).length(),
        }
    }

    /// The box around this in the world.
    #[inline(always)]
    pub fn placed(&self, root: &Pose) -> Bounds {
        let [x, y, z] = root.rotation.axes();
        let center = root.position + x * self.center.x + y * self.center.y + z * self.center.z;
        let slack = root.position.abs() * POSITION_SLACK + Vec3::splat(self.radius * ROTATION_SLACK);
        let half = x.abs() * self.half.x + y.abs() * self.half.y + z.abs() * self.half.z + slack;
        Bounds::new(Aabb { min: center - half, max: center + half })
    }
}

/// How far a body of this radius can stray from a straight line while its root turns from one rotation to the other.
#[inline(always)]
pub(super) fn turn_padding(from: Quat, to: Quat, radius: f32) -> f32 {
    0.5 * from.angle_bound(to) * radius
}
