//! A body's poses at one time, blended from its samples.

use crate::math::{Pose, Vec3};
use crate::simd::{Simd, blended_rows, f32x8, splat};

/// Two samples of each stream, and how far from the first to the second. Where a pose holds, they are the same sample.
#[derive(Clone, Copy)]
pub(crate) struct Blend<'a> {
    pub(super) roots: [&'a Pose; 2],
    pub(super) root_alpha: f32,
    /// Both are empty for a rigid body, and else [padded](super::locals::Locals::padded_poses).
    pub(super) locals: [&'a [Pose]; 2],
    pub(super) local_alpha: f32,
}

impl<'a> Blend<'a> {
    /// The poses that its parts' bones are blended from, and how far: the local ones, or for a rigid body the root's.
    #[inline(always)]
    pub fn bone_ends(&self) -> ([&'a [Pose]; 2], f32) {
        match self.is_rigid() {
            true => ([std::slice::from_ref(self.roots[0]), std::slice::from_ref(self.roots[1])], self.root_alpha),
            false => (self.locals, self.local_alpha),
        }
    }

    #[inline(always)]
    fn is_at_sample(&self) -> bool {
        (self.root_alpha <= 0.0) & (self.local_alpha <= 0.0)
    }

    /// The position of [`Self::local`], which needs no slerp.
    pub fn local_position(&self, part: usize) -> Option<Vec3> {
        Some(self.locals[0].get(part)?.position.lerp(self.locals[1][part].position, self.local_alpha))
    }

    #[inline(never)]
    fn root_out_of_line(&self) -> Pose {
        self.root()
    }

    #[inline(never)]
    fn local_out_of_line(&self, part: usize) -> Pose {
        self.local(part).unwrap_or_default()
    }

    /// Where a part's bone is in the world.
    pub fn bone(&self, part: usize) -> Pose {
        attach(self.root(), self.local(part))
    }

    #[inline(always)]
    pub fn root(&self) -> Pose {
        self.roots[0].blend(*self.roots[1], self.root_alpha)
    }

    /// The root's position.
    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        self.roots[0].position.lerp(self.roots[1].position, self.root_alpha)
    }

    /// Whether every local pose is the identity, and none is stored.
    #[inline]
    pub fn is_rigid(&self) -> bool {
        self.locals[0].is_empty()
    }

    /// `None` for a rigid body.
    #[inline(always)]
    pub fn local(&self, part: usize) -> Option<Pose> {
        Some(self.locals[0].get(part)?.blend(self.locals[1][part], self.local_alpha))
    }

    /// The local positions of eight parts to within rounding, or `None` for a rigid body.
    #[inline(always)]
    pub fn local_rows<S: Simd>(&self, simd: S, group: usize) -> Option<[f32x8<S>; 3]> {
        let ends = [self.locals[0].as_chunks().0.get(group)?, &self.locals[1].as_chunks().0[group]];
        Some(blended_rows(simd, ends, self.local_alpha))
    }
}

/// A body's poses as a view sees them, each worked out only when it is asked for. Its calls are those of [`Blend`].
#[derive(Clone, Copy)]
pub(crate) struct Poses<'a> {
    pub from: Blend<'a>,
    /// The poses at a later time, and how far towards them, as a client draws it that has no snapshot in between.
    pub to: Option<(Blend<'a>, f32)>,
}

impl<'a> Poses<'a> {
    /// Clients mostly blend two samples, which takes one blend in place of three.
    #[inline(always)]
    pub fn between(from: Blend<'a>, to: Blend<'a>, alpha: f32) -> Self {
        if from.is_at_sample() & to.is_at_sample() & (from.is_rigid() == to.is_rigid()) {
            let (roots, locals) = ([from.roots[0], to.roots[0]], [from.locals[0], to.locals[0]]);
            return Self { from: Blend { roots, root_alpha: alpha, locals, local_alpha: alpha }, to: None };
        }
        Self { from, to: Some((to, alpha)) }
    }

    #[inline(always)]
    pub fn root(&self) -> Pose {
        let from = self.from.root();
        if let Some((to, alpha)) = &self.to { from.blend(to.root_out_of_line(), *alpha) } else { from }
    }

    /// To within rounding.
    #[inline(always)]
    pub fn position(&self) -> Vec3 {
        self.to.as_ref().map_or(self.from.position(), |(to, alpha)| self.from.position().lerp(to.position(), *alpha))
    }

    #[inline(always)]
    pub fn is_rigid(&self) -> bool {
        self.from.is_rigid() && self.to.as_ref().is_none_or(|(to, _)| to.is_rigid())
    }

    #[inline(always)]
    pub fn local(&self, part: usize) -> Option<Pose> {
        match (self.from.local(part), &self.to) {
            (from, Some((to, alpha))) if !self.is_rigid() => {
                Some(from.unwrap_or_default().blend(to.local_out_of_line(part), *alpha))
            }
            (from, _) => from,
        }
    }

    #[inline(always)]
    pub fn local_rows<S: Simd>(&self, simd: S, group: usize) -> Option<[f32x8<S>; 3]> {
        let (from, at_root) = (self.from.local_rows(simd, group), splat(simd, Vec3::ZERO));
        match &self.to {
            Some((to, alpha)) if !self.is_rigid() => {
                Some(blend_rows(from.unwrap_or(at_root), to.local_rows(simd, group).unwrap_or(at_root), *alpha))
            }
            _ => from,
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
