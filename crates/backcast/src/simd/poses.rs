//! Telling whether poses that were made elsewhere can be used as they are.

use super::prelude::*;
use super::{LANES, dispatch, f32x4, to_rows};
use crate::math::{Pose, Quat};

impl Pose {
    /// Whether [`Pose::new`] would leave each of these as it is. It lets the C ABI record its caller's poses without a
    /// copy, and is not part of the public API.
    #[doc(hidden)]
    #[inline]
    pub fn __are_normalized(poses: &[Self]) -> bool {
        dispatch!(simd => are_normalized(simd, poses))
    }
}

#[inline(always)]
fn are_normalized<S: Simd>(simd: S, poses: &[Pose]) -> bool {
    let (blocks, rest) = poses.as_chunks::<LANES>();
    let mut are_unit = true;
    for block in blocks {
        let mut rotations = [f32x4::splat(simd, 0.0); LANES];
        for (rotation, pose) in rotations.iter_mut().zip(block) {
            *rotation = f32x4::load_array_ref(simd, &pose.rotation.0);
        }
        let [x, y, z, w] = to_rows(rotations);
        for lane in 0..LANES {
            are_unit &= Quat([x[lane], y[lane], z[lane], w[lane]]).is_unit();
        }
    }
    for pose in rest {
        are_unit &= pose.rotation.is_unit();
    }
    are_unit
}
