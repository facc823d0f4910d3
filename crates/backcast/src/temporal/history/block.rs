//! Local poses as they are stored: eight parts at a time.

use crate::math::{Pose, Quat, Vec3};
use crate::simd::{LANES, Simd, f32x4, f32x8, load_rows, prefetch, prelude::*, to_rows};

/// The local poses of eight parts at one sample. Positions are rows, so that culling reads nothing else.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(crate) struct Block {
    positions: [[f32; LANES]; 3],
    rotations: [Quat; LANES],
}

impl Block {
    pub(super) const IDENTITY: Self = Self { positions: [[0.0; LANES]; 3], rotations: [Quat::IDENTITY; LANES] };

    #[inline(always)]
    pub fn rows<S: Simd>(&self, simd: S) -> [f32x8<S>; 3] {
        load_rows(simd, &self.positions)
    }

    #[inline]
    pub fn pose(&self, lane: usize) -> Pose {
        let [x, y, z] = &self.positions;
        Pose { position: Vec3::new(x[lane], y[lane], z[lane]), rotation: self.rotations[lane] }
    }

    #[inline]
    pub(super) fn prefetch_rotation(&self, lane: usize) {
        prefetch::<1, _>(&self.rotations[lane]);
    }

    /// Fills one sample's blocks, and gives `measure` the index and the positions of each.
    #[inline(always)]
    pub(super) fn write_all<S: Simd>(
        simd: S,
        blocks: &mut [Self],
        poses: &[Pose],
        mut measure: impl FnMut(usize, [f32x8<S>; 3]),
    ) {
        debug_assert_eq!(blocks.len(), poses.len().div_ceil(LANES));
        let (whole, rest) = poses.as_chunks::<LANES>();
        for (index, (block, poses)) in blocks.iter_mut().zip(whole).enumerate() {
            measure(index, block.write(simd, poses));
        }
        if let (Some(block), [.., last]) = (blocks.last_mut(), rest) {
            // Unused lanes repeat a pose, so that they widen no bound.
            measure(whole.len(), block.write(simd, &std::array::from_fn(|lane| *rest.get(lane).unwrap_or(last))));
        }
    }

    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, poses: &[Pose; LANES]) -> [f32x8<S>; 3] {
        let mut leads = [f32x4::splat(simd, 0.0); LANES];
        for lane in 0..LANES {
            leads[lane] = lead(simd, &poses[lane]);
            self.rotations[lane] = poses[lane].rotation;
        }
        let [x, y, z, _] = to_rows(leads);
        self.positions = [x.to_array(), y.to_array(), z.to_array()];
        [x, y, z]
    }
}

/// A pose's first four numbers, in one load: its position, and one component of its rotation.
#[inline(always)]
pub(crate) fn lead<S: Simd>(simd: S, pose: &Pose) -> f32x4<S> {
    f32x4::load_array(simd, [pose.position.x, pose.position.y, pose.position.z, pose.rotation.0[0]])
}
