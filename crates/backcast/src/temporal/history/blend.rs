//! A body's poses at one time, blended from its samples.

use super::block::Block;
use crate::math::{Pose, Vec3};
use crate::simd::{LANES, Simd, f32x8, splat};

/// The poses of one body, each worked out only when it is asked for.
pub(crate) trait Poses {
    fn root(&self) -> Pose;

    /// The root's position, to within rounding.
    fn position(&self) -> Vec3;

    /// Whether every local pose is the identity, and none is stored.
    fn is_rigid(&self) -> bool;

    /// `None` for a rigid body.
    fn local(&self, part: usize) -> Option<Pose>;

    /// The local positions of eight parts, or `None` for a rigid body.
    fn local_rows<S: Simd>(&self, simd: S, group: usize) -> Option<[f32x8<S>; 3]>;
}

/// Two samples of each stream, and how far from the first to the second. Where a pose holds, they are the same sample.
#[derive(Clone, Copy)]
pub(crate) struct Blend<'a> {
    pub(super) roots: [&'a Pose; 2],
    pub(super) root_alpha: f32,
    /// Both are empty for a rigid body.
    pub(super) locals: [&'a [Block]; 2],
    pub(super) local_alpha: f32,
}

impl Blend<'_> {
    /// Starts loading a part's two local rotations.
    #[inline(always)]
    pub fn prefetch_rotation(&self, part: usize) {
        if let [Some(from), Some(to)] = self.locals.map(|blocks| blocks.get(part / LANES)) {
            from.prefetch_rotation(part % LANES);
            to.prefetch_rotation(part % LANES);
        }
    }

    /// The position of [`Poses::local`], which needs no slerp.
    pub fn local_position(&self, part: usize) -> Option<Vec3> {
        let position = |blocks: &[Block]| Some(blocks.get(part / LANES)?.pose(part % LANES).position);
        Some(position(self.locals[0])?.lerp(position(self.locals[1])?, self.local_alpha))
    }

    /// Where a part's bone is in the world.
    pub fn bone(&self, part: usize) -> Pose {
        attach(self.root(), self.local(part))
    }
}

impl Poses for Blend<'_> {
    #[inline(always)]
    fn root(&self) -> Pose {
        self.roots[0].blend(*self.roots[1], self.root_alpha)
    }

    #[inline(always)]
    fn position(&self) -> Vec3 {
        self.roots[0].position.lerp(self.roots[1].position, self.root_alpha)
    }

    #[inline]
    fn is_rigid(&self) -> bool {
        self.locals[0].is_empty()
    }

    #[inline(always)]
    fn local(&self, part: usize) -> Option<Pose> {
        let (group, lane) = (part / LANES, part % LANES);
        Some(self.locals[0].get(group)?.pose(lane).blend(self.locals[1][group].pose(lane), self.local_alpha))
    }

    #[inline(always)]
    fn local_rows<S: Simd>(&self, simd: S, group: usize) -> Option<[f32x8<S>; 3]> {
        Some(blend_rows(self.locals[0].get(group)?.rows(simd), self.locals[1][group].rows(simd), self.local_alpha))
    }
}

/// A blend of the poses at two times, as a client draws it that has lost the snapshots between them.
pub(crate) struct BlendOfTwo<'a> {
    pub ends: [Blend<'a>; 2],
    pub alpha: f32,
}

impl Poses for BlendOfTwo<'_> {
    fn root(&self) -> Pose {
        self.ends[0].root().blend(self.ends[1].root(), self.alpha)
    }

    fn position(&self) -> Vec3 {
        self.root().position
    }

    fn is_rigid(&self) -> bool {
        self.ends.iter().all(Blend::is_rigid)
    }

    fn local(&self, part: usize) -> Option<Pose> {
        let [from, to] = self.ends.each_ref().map(|end| end.local(part).unwrap_or_default());
        (!self.is_rigid()).then(|| from.blend(to, self.alpha))
    }

    #[inline(always)]
    fn local_rows<S: Simd>(&self, simd: S, group: usize) -> Option<[f32x8<S>; 3]> {
        let (from, to) = (self.ends[0].local_rows(simd, group), self.ends[1].local_rows(simd, group));
        let at_root = splat(simd, Vec3::ZERO);
        if self.is_rigid() {
            None
        } else {
            Some(blend_rows(from.unwrap_or(at_root), to.unwrap_or(at_root), self.alpha))
        }
    }
}

/// A bone's pose in the world.
#[inline(always)]
pub(crate) fn attach(root: Pose, local: Option<Pose>) -> Pose {
    match local {
        Some(local) => root * local,
        None => root,
    }
}

#[inline(always)]
fn blend_rows<S: Simd>([x, y, z]: [f32x8<S>; 3], [a, b, c]: [f32x8<S>; 3], alpha: f32) -> [f32x8<S>; 3] {
    [x + (a - x) * alpha, y + (b - y) * alpha, z + (c - z) * alpha]
}
