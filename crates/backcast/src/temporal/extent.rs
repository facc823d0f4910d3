//! Bounds that hold a body at a sample, and at every pose between two samples.
//!
//! Between samples a point of the body is at `p(s) + R(s) l(s)`: the root's position `p` and the point's place `l` in
//! the root's frame move linearly (or within a sphere whose centre does), and the root's rotation `R` turns evenly by
//! θ. That differs from the straight line between the point's two ends by at most `2 s (1 - s) θ |l|`, so by at most
//! `θ |l| / 2`. The union of the two samples' boxes holds the straight line, and [`turn_padding`] the rest.

use super::block::{Block, lead};
use super::body::Layout;
use crate::math::{Aabb, Pose, Quat, Vec3};
use crate::simd::{Bounds, Simd, f32x4, f32x8, least_of_rows, prelude::*};

/// Blending and composing poses moves a point by a few units in the last place of the root's position...
const POSITION_SLACK: f32 = 1e-6;
/// ...and of its distance from the root, where a quaternion's own rounding counts as well.
pub(super) const ROTATION_SLACK: f32 = 4e-6;

/// A box and a sphere around a body, in its root's frame.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    center: [f32; 4],
    half: [f32; 4],
    /// About the root.
    pub radius: f32,
}

impl Extent {
    pub fn new(Aabb { min, max }: Aabb, radius: f32) -> Self {
        let widen = |Vec3 { x, y, z }: Vec3| [x, y, z, 0.0];
        Self { center: widen(min.lerp(max, 0.5)), half: widen((max - min) * 0.5), radius }
    }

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
        let [x, y, z, _] = low.min(negated_high).to_array();
        let (center, half) = ((low - negated_high) * 0.5, (low + negated_high) * -0.5);
        Self { center: center.to_array(), half: half.to_array(), radius: Vec3::new(x, y, z).length() }
    }

    /// The box around this in the world.
    #[inline(always)]
    pub fn placed<S: Simd>(&self, simd: S, root: &Pose) -> Bounds {
        let (mut center, mut half) = (f32x4::load_array(simd, self.center), f32x4::load_array(simd, self.half));
        if root.rotation != Quat::IDENTITY {
            let [x, y, z] = axes(simd, root.rotation);
            center = x * self.center[0] + y * self.center[1] + z * self.center[2];
            half = x.abs() * self.half[0] + y.abs() * self.half[1] + z.abs() * self.half[2];
        }
        let position = lead(simd, root);
        let (center, half) =
            (center + position, half + (position.abs() * POSITION_SLACK + self.radius * ROTATION_SLACK));
        Bounds::store((center - half).combine(-half - center))
    }
}

/// The rotated X, Y and Z axes, each with a spare.
#[inline(always)]
fn axes<S: Simd>(simd: S, Quat([x, y, z, w]): Quat) -> [f32x4<S>; 3] {
    #[inline(always)]
    fn lanes<S: Simd>(simd: S, lanes: [f32; 4]) -> f32x4<S> {
        f32x4::load_array(simd, lanes)
    }
    let (v, next, last) = (lanes(simd, [x, y, z, w]), lanes(simd, [y, z, x, w]), lanes(simd, [z, x, y, w]));
    let (twice_next, twice_last) = (next + next, last + last);
    let [a, b, c, _] = (lanes(simd, [1.0; 4]) - next * twice_next - last * twice_last).to_array();
    let [xy, yz, zx, _] = (v * twice_next + twice_last * w).to_array();
    let [yx, zy, xz, _] = (v * twice_next - twice_last * w).to_array();
    [lanes(simd, [a, xy, xz, xz]), lanes(simd, [yx, b, yz, yz]), lanes(simd, [zx, zy, c, c])]
}

/// How far a body of this radius can stray from a straight line while its root turns from one rotation to the other.
#[inline(always)]
pub(super) fn turn_padding(from: Quat, to: Quat, radius: f32) -> f32 {
    0.5 * from.angle_bound(to) * radius
}
