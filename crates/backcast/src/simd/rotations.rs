//! Rotating two vectors, or an AABB, in the halves of one vector. No answer's bits may rest on it.

use super::{Simd, f32x8, prelude::*};

/// Undoes a quaternion's rotation of two vectors, whose fourth lanes repeat their third.
#[inline(always)]
pub(crate) fn unrotate<S: Simd>(rotation: f32x8<S>, vectors: f32x8<S>) -> f32x8<S> {
    #[inline(always)]
    fn cross<S: Simd>(a: f32x8<S>, b: f32x8<S>) -> f32x8<S> {
        cycled(a.mul_sub(cycled(b), cycled(a) * b))
    }
    let twice = cross(vectors + vectors, rotation);
    twice.mul_add(rotation.to_array()[3], vectors) + cross(twice, rotation)
}

/// The [`Bounds`](super::Bounds) around some that are rotated by the quaternion in each half of `rotation`.
#[inline(always)]
pub(crate) fn rotated_bounds<S: Simd>(bounds: f32x8<S>, rotation: f32x8<S>) -> f32x8<S> {
    let (xyz, yzx, zxy, w) = (rotation, cycled(rotation), cycled(cycled(rotation)), rotation[3]);
    // Half of each diagonal of the matrix, which multiply a vector as it is, cycled once, and cycled twice.
    let diagonals = [0.5 - (yzx * yzx + zxy * zxy), xyz * yzx - zxy * w, xyz * zxy + yzx * w];
    let swapped = bounds.split().1.combine(bounds.split().0);
    // Twice the centre and its negation, and the negated sides.
    let (mut center, mut sides, mut sum) = (bounds - swapped, bounds + swapped, f32x8::splat(bounds.simd, -0.0));
    for diagonal in diagonals {
        sum += diagonal * center + diagonal.abs() * sides;
        (center, sides) = (cycled(center), cycled(sides));
    }
    sum
}

/// Takes x, y and z to y, z and x, in each half.
#[inline(always)]
fn cycled<S: Simd>(pair: f32x8<S>) -> f32x8<S> {
    let [x, y, z, _, a, b, c, _] = pair.to_array();
    f32x8::load_array(pair.simd, [y, z, x, x, b, c, a, a])
}
