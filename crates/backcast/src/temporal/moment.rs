//! A body's poses at one time, blended from its samples.

use super::block::Block;
use super::history::{Arrival, History};
use super::track::Trace;
use crate::math::{Pose, Vec3};
use crate::simd::{LANES, Simd, f32x8};

/// The poses of one body, each worked out only when it is asked for.
pub(super) trait Posture {
    fn root(&self) -> Pose;

    /// The root's, to within rounding.
    #[inline(always)]
    fn position(&self) -> Vec3 {
        self.root().position
    }

    /// `None` for a body without local poses.
    fn local(&self, part: usize) -> Option<Pose>;

    /// The local positions of eight parts, or `None` for a body without local poses.
    fn local_rows<S: Simd>(&self, simd: S, group: usize) -> Option<[f32x8<S>; 3]>;
}

/// Two samples, and how far from the first to the second. Where a pose holds, they are the same sample.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    /// The first one's index.
    pub key: usize,
    pub roots: [&'a Pose; 2],
    locals: [&'a [Block]; 2],
    pub alpha: f32,
}

impl<'a> Moment<'a> {
    /// `None` if the body is absent.
    #[inline(always)]
    pub fn at(trace: Trace<'a>, time: f64) -> Option<Self> {
        Self::near(trace.history, time, trace.guess(time))
    }

    /// [`Self::at`], given [`Trace::guess`].
    #[inline(always)]
    pub fn near(history: History<'a>, time: f64, guess: usize) -> Option<Self> {
        let is_blend_from = |key: usize| {
            let (from, to) = (history.key(key), history.key(key + 1));
            (from.time <= time) & (time < to.time) & (to.arrival == Arrival::Blend)
        };
        if history.len() > 1 && is_blend_from(guess) {
            return Some(Self::blending(history, guess, time));
        }
        let key = history.index_near(time, guess)?;
        (history.key(key).arrival != Arrival::Death).then(
            #[inline(always)]
            || Self::after(history, key, time),
        )
    }

    /// At a time from a key's up to the next key's, which it only reaches if that key blends.
    #[inline(always)]
    pub fn after(history: History<'a>, key: usize, time: f64) -> Self {
        if key + 1 < history.len() && history.key(key + 1).arrival == Arrival::Blend {
            Self::blending(history, key, time)
        } else {
            Self::between(history, [key, key], 0.0)
        }
    }

    #[inline(always)]
    fn blending(history: History<'a>, key: usize, time: f64) -> Self {
        Self::between(history, [key, key + 1], share(history.key(key).time, history.key(key + 1).time, time) as f32)
    }

    #[inline(always)]
    fn between(history: History<'a>, [from, to]: [usize; 2], alpha: f32) -> Self {
        let roots = [&history.key(from).root, &history.key(to).root];
        Self { key: from, roots, locals: [history.locals(from), history.locals(to)], alpha }
    }

    /// Starts loading a part's two local rotations.
    #[inline(always)]
    pub fn prefetch_rotation(&self, part: usize) {
        if let [Some(from), Some(to)] = self.locals.map(|blocks| blocks.get(part / LANES)) {
            from.prefetch_rotation(part % LANES);
            to.prefetch_rotation(part % LANES);
        }
    }

    /// Where a part's bone is in the world.
    pub fn bone(&self, part: usize) -> Pose {
        attach(self.root(), self.local(part))
    }
}

impl Posture for Moment<'_> {
    #[inline(always)]
    fn position(&self) -> Vec3 {
        self.roots[0].position.lerp(self.roots[1].position, self.alpha)
    }

    #[inline(always)]
    fn root(&self) -> Pose {
        self.roots[0].blend(*self.roots[1], self.alpha)
    }

    #[inline(always)]
    fn local(&self, part: usize) -> Option<Pose> {
        let (group, lane) = (part / LANES, part % LANES);
        Some(self.locals[0].get(group)?.pose(lane).blend(self.locals[1][group].pose(lane), self.alpha))
    }

    #[inline(always)]
    fn local_rows<S: Simd>(&self, simd: S, group: usize) -> Option<[f32x8<S>; 3]> {
        Some(blend_rows(self.locals[0].get(group)?.rows(simd), self.locals[1][group].rows(simd), self.alpha))
    }
}

/// A blend of two moments, as a client draws it that has lost the snapshots between them.
pub(super) struct Shortcut<'a> {
    ends: [Moment<'a>; 2],
    alpha: f32,
}

impl<'a> Shortcut<'a> {
    /// `None` if the body is absent at `from`. If it jumps or dies by `to`, its poses at `from` hold.
    pub fn new(trace: Trace<'a>, from: f64, to: f64, alpha: f32) -> Option<Self> {
        let first = Moment::at(trace, from)?;
        let blends_to =
            |last: &Moment<'_>| (first.key + 1..=last.key).all(|key| trace.history.key(key).arrival == Arrival::Blend);
        Some(Self { ends: [first, Moment::at(trace, to).filter(blends_to).unwrap_or(first)], alpha })
    }
}

impl Posture for Shortcut<'_> {
    fn root(&self) -> Pose {
        self.ends[0].root().blend(self.ends[1].root(), self.alpha)
    }

    fn local(&self, part: usize) -> Option<Pose> {
        Some(self.ends[0].local(part)?.blend(self.ends[1].local(part)?, self.alpha))
    }

    #[inline(always)]
    fn local_rows<S: Simd>(&self, simd: S, group: usize) -> Option<[f32x8<S>; 3]> {
        Some(blend_rows(self.ends[0].local_rows(simd, group)?, self.ends[1].local_rows(simd, group)?, self.alpha))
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
fn blend_rows<S: Simd>([x, y, z]: [f32x8<S>; 3], [a, b, c]: [f32x8<S>; 3], alpha: f32) -> [f32x8<S>; 3] {
    [x + (a - x) * alpha, y + (b - y) * alpha, z + (c - z) * alpha]
}

/// How far `time` lies from `from` to a later `to`, even if their difference overflows.
#[inline(always)]
pub(super) fn share(from: f64, to: f64, time: f64) -> f64 {
    let span = to - from;
    if span <= f64::MAX { (time - from) / span } else { (time / 2.0 - from / 2.0) / (to / 2.0 - from / 2.0) }
}
