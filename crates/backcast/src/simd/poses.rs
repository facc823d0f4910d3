//! Lists of poses: blending their positions, and telling whether those that were made elsewhere can be used as they are.

use super::prelude::*;
use super::{LANES, dispatch, f32x4, f32x8, f32x16, for_lanes, load_position, transpose_halves};
use crate::math::{Pose, Quat};

const BLOCK: usize = 16;

/// A squared length that is this near 1 in `f32` is within the tolerance in `f64`, as it is rounded three times on any
/// path, each time by at most half an epsilon.
const SURELY_UNIT: f32 = Quat::UNIT_TOLERANCE as f32 - 1.6 * f32::EPSILON;

/// The positions of eight poses, `alpha` of the way between two lists, to within rounding.
#[inline(always)]
pub(crate) fn blended_rows<S: Simd>(simd: S, [from, to]: [&[Pose; LANES]; 2], alpha: f32) -> [f32x8<S>; 3] {
    let [x, y, z, _] = transpose_halves(for_lanes!(low < LANES / 2 => {
        let high = low + LANES / 2;
        let start = load_position(simd, &from[low]).combine(load_position(simd, &from[high]));
        (load_position(simd, &to[low]).combine(load_position(simd, &to[high])) - start).mul_add(alpha, start)
    }));
    [x, y, z]
}

impl Pose {
    /// Whether [`Pose::new`] would leave the pose of each item as it is. It lets the C ABI record its caller's poses
    /// without a copy, and is not part of the public API.
    #[doc(hidden)]
    #[inline]
    pub fn __are_normalized<T>(items: &[T], pose_of: impl Fn(&T) -> &Self) -> bool {
        let are_unit = |items: &[T]| items.iter().all(|item| pose_of(item).rotation.is_unit());
        let (blocks, rest) = items.as_chunks::<BLOCK>();
        dispatch!(simd => {
            for block in blocks {
                if !are_surely_unit(simd, block, &pose_of) && !are_unit(block) {
                    return false;
                }
            }
            are_unit(rest)
        })
    }
}

#[inline(always)]
fn are_surely_unit<S: Simd, T>(simd: S, block: &[T; BLOCK], pose_of: &impl Fn(&T) -> &Pose) -> bool {
    #[inline(always)]
    fn squares<S: Simd, T>(simd: S, four: &[T], pose_of: &impl Fn(&T) -> &Pose) -> f32x16<S> {
        let mut rotations = [f32x4::splat(simd, 0.0); 4];
        for (rotation, item) in rotations.iter_mut().zip(four) {
            *rotation = f32x4::load_array_ref(simd, &pose_of(item).rotation.0);
        }
        let [a, b, c, d] = rotations;
        let components = a.combine(b).combine(c.combine(d));
        components * components
    }
    #[inline(always)]
    fn add_neighbours<S: Simd>(low: f32x16<S>, high: f32x16<S>) -> f32x16<S> {
        low.unzip_low(high) + low.unzip_high(high)
    }
    let low = add_neighbours(squares(simd, &block[..4], pose_of), squares(simd, &block[4..8], pose_of));
    let high = add_neighbours(squares(simd, &block[8..12], pose_of), squares(simd, &block[12..], pose_of));
    (add_neighbours(low, high) - 1.0).abs().simd_le(SURELY_UNIT).all_true()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quick_test_agrees_with_normalising_on_both_sides_of_the_tolerance() {
        let (mut rng, mut kept) = (fastrand::Rng::with_seed(1), 0);
        for _ in 0..20_000 {
            let unit = Quat([(); 4].map(|()| rng.f32() - 0.5)).normalized();
            let scale = 1.0 + (rng.f64() - 0.5) * 2.0 * Quat::UNIT_TOLERANCE;
            let rotation = Quat(unit.0.map(|component| (f64::from(component) * scale) as f32));
            let mut poses = [Pose::IDENTITY; 2 * BLOCK + 3];
            poses[rng.usize(..poses.len())].rotation = rotation;
            let is_kept = rotation.normalized() == rotation;
            assert_eq!(Pose::__are_normalized(&poses, |pose| pose), is_kept, "{rotation:?}");
            kept += usize::from(is_kept);
        }
        assert!((5_000..15_000).contains(&kept), "{kept}");
    }
}
