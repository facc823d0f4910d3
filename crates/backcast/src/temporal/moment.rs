//! A body's poses at one time, blended from its samples.

use super::block::Block;
use super::history::{Arrival, History};
use super::track::Trace;
use crate::math::Pose;
use crate::simd::{LANES, Simd, f32x8};

/// The poses of one body, each worked out only when it is asked for.
pub(super) trait Posture {
    fn root(&self) -> Pose;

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
        let history = trace.history;
        let guess = history.guess(trace.clock - time);
        if history.len() > 1 {
            let (from, to) = (history.key(guess), history.key(guess + 1));
            if (from.time <= time) & (time < to.time) & (to.arrival == Arrival::Blend) {
                return Some(Self::between(history, [guess, guess + 1], share(from.time, to.time, time) as f32));
            }
        }
        Self::searched(history, time, guess)
    }

    #[inline(never)]
    fn searched(history: History<'a>, time: f64, guess: usize) -> Option<Self> {
        let key = history.index_near(time, guess)?;
        (history.key(key).arrival != Arrival::Death).then(|| Self::after(history, key, time))
    }

    /// At a time from a key's up to the next key's, which it only reaches if that key blends.
    pub fn after(history: History<'a>, key: usize, time: f64) -> Self {
        match (key + 1 < history.len()).then(|| history.key(key + 1)) {
            Some(to) if to.arrival == Arrival::Blend => {
                Self::between(history, [key, key + 1], share(history.key(key).time, to.time, time) as f32)
            }
            _ => Self::between(history, [key, key], 0.0),
        }
    }

    #[inline(always)]
    fn between(history: History<'a>, [from, to]: [usize; 2], alpha: f32) -> Self {
        let roots = [&history.key(from).root, &history.key(to).root];
        Self { key: from, roots, locals: [history.locals(from), history.locals(to)], alpha }
    }

    /// Where a part's bone is in the world.
    pub fn bone(&self, part: usize) -> Pose {
        attach(self.root(), self.local(part))
    }
}

impl Posture for Moment<'_> {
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
