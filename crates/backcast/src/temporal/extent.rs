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
pub(super) const POSITION_SLACK: f32 = 1e-6;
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
        let mut boxes = Boxes::EMPTY;
        for (block, group) in locals.iter().zip(&body.groups) {
            boxes.grow_around_spheres(block.rows(simd), f32x8::load_array_ref(simd, &group.reaches));
        }
        Self::around(simd, &boxes)
    }

    #[inline(always)]
    pub fn around<S: Simd>(simd: S, boxes: &Boxes) -> Self {
        let bounds = boxes.union(simd);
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
            let ([a, b, c], (low, negated_high)) = (diagonals(simd, root.rotation), faces.split());
            let negated_half =
                times([a.abs(), b.abs(), c.abs()], (low + negated_high) * 0.5) - self.radius * ROTATION_SLACK;
            faces = negated_half.combine(negated_half);
            if !low.simd_eq(negated_high).all_true() {
                let center = times([a, b, c], (low - negated_high) * 0.5);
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

/// The rotation's matrix as its main diagonal, and the two that start right of it and wrap around. They need fewer
/// shuffles than columns do.
#[inline(always)]
fn diagonals<S: Simd>(simd: S, rotation: Quat) -> [f32x4<S>; 3] {
    let v = f32x4::load_array(simd, rotation.0);
    let (next, last, w) = (cycled(v), cycled(cycled(v)), rotation.0[3]);
    let (twice_next, twice_last) = (next + next, last + last);
    [
        f32x4::splat(simd, 1.0) - next * twice_next - last * twice_last,
        v * twice_next - twice_last * w,
        v * twice_last + twice_next * w,
    ]
}

#[inline(always)]
fn times<S: Simd>([a, b, c]: [f32x4<S>; 3], v: f32x4<S>) -> f32x4<S> {
    a * v + (b * cycled(v) + c * cycled(cycled(v)))
}

/// Y, Z, X and the spare.
#[inline(always)]
fn cycled<S: Simd>(v: f32x4<S>) -> f32x4<S> {
    let [x, y, z, spare] = v.to_array();
    f32x4::load_array(v.simd, [y, z, x, spare])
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
