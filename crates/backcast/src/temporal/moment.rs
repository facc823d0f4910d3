//! A body's poses at one time, blended from its samples.

use super::history::{Arrival, Block, History};
use crate::math::Pose;
use crate::simd::{LANES, Simd, f32x8};

/// Two samples, and how far from the first to the second. Where a pose holds, they are the same sample.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub roots: [&'a Pose; 2],
    locals: [&'a [Block]; 2],
    alpha: f32,
}

impl<'a> Moment<'a> {
    /// At a time from the key `index`'s up to the next key's, which it only reaches if that key blends.
    #[inline(always)]
    pub fn new(history: &'a History, index: usize, time: f64) -> Self {
        let from = history.key(index);
        let blends = index + 1 < history.len() && history.key(index + 1).arrival == Arrival::Blend;
        let next = index + usize::from(blends);
        let to = history.key(next);
        let alpha = if blends { share(from.time, to.time, time) as f32 } else { 0.0 };
        Self { roots: [&from.root, &to.root], locals: [history.locals(index), history.locals(next)], alpha }
    }

    #[inline(always)]
    pub fn has_locals(&self) -> bool {
        !self.locals[0].is_empty()
    }

    #[inline(always)]
    pub fn root(&self) -> Pose {
        self.roots[0].blend(*self.roots[1], self.alpha)
    }

    /// `None` for a body without local poses.
    #[inline(always)]
    pub fn local(&self, part: usize) -> Option<Pose> {
        let (group, lane) = (part / LANES, part % LANES);
        Some(self.locals[0].get(group)?.pose(lane).blend(self.locals[1][group].pose(lane), self.alpha))
    }

    /// Where a part's bone is in the world.
    pub fn bone(&self, part: usize) -> Pose {
        attach(self.root(), self.local(part))
    }

    /// The local positions of eight parts.
    #[inline(always)]
    pub fn local_rows<S: Simd>(&self, simd: S, group: usize) -> [f32x8<S>; 3] {
        blend_rows(self.locals[0][group].rows(simd), self.locals[1][group].rows(simd), self.alpha)
    }
}

#[inline(always)]
pub(super) fn attach(root: Pose, local: Option<Pose>) -> Pose {
    match local {
        Some(local) => root * local,
        None => root,
    }
}

#[inline(always)]
pub(super) fn blend_rows<S: Simd>([x, y, z]: [f32x8<S>; 3], [a, b, c]: [f32x8<S>; 3], alpha: f32) -> [f32x8<S>; 3] {
    [x + (a - x) * alpha, y + (b - y) * alpha, z + (c - z) * alpha]
}

/// How far `time` lies from `from` to a later `to`, even if their difference overflows.
#[inline(always)]
pub(super) fn share(from: f64, to: f64, time: f64) -> f64 {
    let span = to - from;
    if span.is_finite() { (time - from) / span } else { (time / 2.0 - from / 2.0) / (to / 2.0 - from / 2.0) }
}
