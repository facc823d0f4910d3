//! Local poses as they are stored: eight parts at a time.

use super::body::Group;
use crate::math::{MAX_LENGTH, Pose, Quat, Vec3};
use crate::simd::{Boxes, LANES, Simd, f32x4, f32x8, load_rows, mask32x8, prefetch, prelude::*, to_rows};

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

    #[inline(always)]
    pub fn prefetch_rotation(&self, lane: usize) {
        prefetch::<1, _>(&self.rotations[lane]);
    }

    /// Writes a sample's poses, and returns boxes around their parts unless a pose is invalid.
    #[inline(always)]
    pub fn write_all<S: Simd>(simd: S, blocks: &mut [Self], poses: &[Pose], groups: &[Group]) -> Option<Boxes> {
        let (whole, rest) = poses.as_chunks::<LANES>();
        let (mut boxes, mut is_valid) = (Boxes::EMPTY, mask32x8::splat(simd, true));
        for ((block, poses), group) in blocks.iter_mut().zip(whole).zip(groups) {
            is_valid &= block.write(simd, poses, group, &mut boxes);
        }
        if let (Some(block), [.., last], [.., group]) = (blocks.last_mut(), rest, groups) {
            // Unused lanes repeat a pose, so that they widen no bound.
            let poses = std::array::from_fn(|lane| *rest.get(lane).unwrap_or(last));
            is_valid &= block.write(simd, &poses, group, &mut boxes);
        }
        is_valid.all_true().then_some(boxes)
    }

    /// Grows `boxes` while the positions are still in registers, and returns the lanes that are valid.
    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, poses: &[Pose; LANES], group: &Group, boxes: &mut Boxes) -> mask32x8<S> {
        let mut leads = [f32x4::splat(simd, 0.0); LANES];
        for lane in 0..LANES {
            leads[lane] = lead(simd, &poses[lane]);
            self.rotations[lane] = poses[lane].rotation;
        }
        let [x, y, z, rotation] = to_rows(leads);
        self.positions = [x.to_array(), y.to_array(), z.to_array()];
        boxes.grow_around_spheres([x, y, z], f32x8::load_array_ref(simd, &group.reaches));
        ((x.abs() + y.abs()) + (z.abs() + rotation.abs())).simd_le(MAX_LENGTH)
    }
}

/// A pose's first four numbers. They tell whether it is valid, since a bad rotation is bad in every component.
#[inline(always)]
pub(super) fn lead<S: Simd>(simd: S, pose: &Pose) -> f32x4<S> {
    f32x4::load_array(simd, [pose.position.x, pose.position.y, pose.position.z, pose.rotation.0[0]])
}
