//! Bounds that hold a body at a sample, and at every pose between two samples.
//!
//! Between samples a point of the body is at `p(s) + R(s) l(s)`: the root's position `p` and the point's place `l` in
//! the root's frame move linearly (or within a sphere whose centre does), and the root's rotation `R` turns evenly by
//! θ. That differs from the straight line between the point's two ends by at most `2 s (1 - s) θ |l|`, so by at most
//! `θ |l| / 2`. The union of the two samples' boxes holds the straight line, and [`turn_padding`] the rest.

use super::block::{Block, lead};
use super::body::Layout;
use crate::math::{Pose, Quat, min};
use crate::simd::{Bounds, Boxes, Simd, f32x4, f32x8, prelude::*};

/// Blending and composing poses moves a point by a few units in the last place of the root's position...
const POSITION_SLACK: f32 = 1e-6;
/// ...and of its distance from the root, where a quaternion's own rounding counts as well.
pub(super) const ROTATION_SLACK: f32 = 4e-6;

/// A box and a sphere around a body, in its root's frame.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub bounds: Bounds,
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
        let mut faces = Boxes::EMPTY;
        for (block, group) in locals.iter().zip(&body.groups) {
            let (rows, reaches) = (block.rows(simd), f32x8::load_array_ref(simd, &group.reaches));
            for (axis, row) in rows.into_iter().enumerate() {
                faces.0[axis] = faces.row(simd, axis).min(row - reaches).to_array();
                faces.0[axis + 3] = faces.row(simd, axis + 3).min(-reaches - row).to_array();
            }
        }
        let bounds = faces.union(simd);
        // The sum of the farthest corner's coordinates is a little more than its length, and needs no square root.
        let (low, negated_high) = bounds.load(simd).split();
        let [x, y, z, _] = low.min(negated_high).to_array();
        Self { bounds, radius: -(x + y + z) }
    }

    /// The box around this in the world.
    #[inline(always)]
    pub fn placed<S: Simd>(&self, simd: S, root: &Pose) -> Bounds {
        let (mut faces, position) = (self.bounds.load(simd), lead(simd, root));
        if differ(simd, root.rotation, Quat::IDENTITY) {
            let ([x, y, z], (low, negated_high)) = (axes(simd, root.rotation), faces.split());
            let [a, b, c, _] = ((low + negated_high) * 0.5).to_array();
            let negated_half = (x.abs() * a - self.radius * ROTATION_SLACK) + (y.abs() * b + z.abs() * c);
            faces = negated_half.combine(negated_half);
            if !low.simd_eq(negated_high).all_true() {
                let [a, b, c, _] = ((low - negated_high) * 0.5).to_array();
                let center = x * a + y * b + z * c;
                faces += center.combine(-center);
            }
        }
        let position = position.combine(-position);
        Bounds::store(faces + position - (faces.abs() + position.abs()) * POSITION_SLACK)
    }
}

/// For rotations that are in vector registers already.
#[inline(always)]
pub(super) fn differ<S: Simd>(simd: S, a: Quat, b: Quat) -> bool {
    !f32x4::load_array(simd, a.0).simd_eq(f32x4::load_array(simd, b.0)).all_true()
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
pub(super) fn turn_padding<S: Simd>(simd: S, from: Quat, to: Quat, radius: f32) -> f32 {
    // The chord to `to` or to its negation, whichever is shorter. Summed magnitudes are quicker than a length, and no less.
    let (from, to) = (f32x4::load_array(simd, from.0), f32x4::load_array(simd, to.0));
    let (near, far) = ((from - to).abs(), (from + to).abs());
    let [a, b, c, d] = (near.zip_low(far) + near.zip_high(far)).to_array();
    (0.5 * Quat::ANGLE_PER_CHORD * min(a + c, b + d) + ROTATION_SLACK) * radius
}
