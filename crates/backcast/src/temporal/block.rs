//! Local poses as they are stored: eight parts at a time.

use crate::math::{MAX_LENGTH, Pose, Quat, Vec3};
use crate::simd::{LANES, Simd, f32x4, f32x8, load_rows, prelude::*, to_rows};

/// The local poses of eight parts at one sample. Positions are rows, so that culling reads nothing else.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Block {
    positions: [[f32; LANES]; 3],
    rotations: [Quat; LANES],
}

impl Block {
    pub const IDENTITY: Self = Self { positions: [[0.0; LANES]; 3], rotations: [Quat::IDENTITY; LANES] };

    #[inline(always)]
    pub fn rows<S: Simd>(&self, simd: S) -> [f32x8<S>; 3] {
        load_rows(simd, &self.positions)
    }

    #[inline(always)]
    pub fn pose(&self, lane: usize) -> Pose {
        let [x, y, z] = &self.positions;
        Pose { position: Vec3::new(x[lane], y[lane], z[lane]), rotation: self.rotations[lane] }
    }

    /// Writes a sample's poses. If it returns true, they are all valid.
    #[inline(always)]
    pub fn write_all<S: Simd>(simd: S, blocks: &mut [Self], poses: &[Pose]) -> bool {
        let (whole, rest) = poses.as_chunks::<LANES>();
        let mut magnitudes = f32x4::splat(simd, 0.0);
        for (block, poses) in blocks.iter_mut().zip(whole) {
            magnitudes += block.write(simd, poses);
        }
        if let (Some(block), [.., last]) = (blocks.last_mut(), rest) {
            // Unused lanes repeat a pose, so that they widen no bound.
            magnitudes += block.write(simd, &std::array::from_fn(|lane| *rest.get(lane).unwrap_or(last)));
        }
        magnitudes.simd_le(MAX_LENGTH).all_true()
    }

    /// Returns the summed magnitudes of the poses' [leads](lead).
    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, poses: &[Pose; LANES]) -> f32x4<S> {
        let mut leads = [f32x4::splat(simd, 0.0); LANES];
        for lane in 0..LANES {
            leads[lane] = lead(simd, &poses[lane]);
            self.rotations[lane] = poses[lane].rotation;
        }
        let [x, y, z] = to_rows(leads);
        self.positions = [x.to_array(), y.to_array(), z.to_array()];
        let [a, b, c, d, e, f, g, h] = leads;
        ((a.abs() + b.abs()) + (c.abs() + d.abs())) + ((e.abs() + f.abs()) + (g.abs() + h.abs()))
    }
}

/// A pose's first four numbers. They tell whether it is valid, since a bad rotation is bad in every component.
#[inline(always)]
pub(super) fn lead<S: Simd>(simd: S, pose: &Pose) -> f32x4<S> {
    f32x4::load_array(simd, [pose.position.x, pose.position.y, pose.position.z, pose.rotation.0[0]])
}
