//! A body's two streams together, and finding the samples around a time.

use super::blend::Blend;
use super::block::Block;
use super::locals::Locals;
use super::ring::{Arrival, Ring, Timed};
use crate::math::Pose;
use crate::simd::{LANES, prefetch};

/// A sample of the stream of roots.
#[derive(Clone, Copy)]
pub(crate) struct RootSample {
    pub time: f64,
    pub pose: Pose,
    pub arrival: Arrival,
    /// Whether a sample of the other stream belongs to it. Times cannot tell, as a death and a new life may share one.
    pub(super) has_locals: bool,
}

const _: () = assert!(size_of::<RootSample>() == 40);

impl RootSample {
    #[inline]
    pub fn new(time: f64, pose: Pose, arrival: Arrival) -> Self {
        Self { time, pose, arrival, has_locals: false }
    }
}

impl Timed for RootSample {
    const BLANK: Self = Self { time: 0.0, pose: Pose::IDENTITY, arrival: Arrival::Jump, has_locals: false };

    #[inline]
    fn time(&self) -> f64 {
        self.time
    }

    #[inline]
    fn arrival(&self) -> Arrival {
        self.arrival
    }
}

/// A root sample with the local poses that belong to it.
#[derive(Clone, Copy)]
pub(crate) struct StoredSample<'a> {
    pub root: &'a RootSample,
    /// Empty for a plain snapshot.
    pub given_locals: &'a [Block],
    /// The same, but identities for a plain snapshot that blends with given poses.
    pub locals: &'a [Block],
}

/// In each stream, the index of the last sample at or before some time.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    pub root: usize,
    locals: Option<usize>,
}

/// Samples are dropped when their room is needed, so some may lie before the window.
#[derive(Clone)]
pub(crate) struct History {
    pub(super) roots: Ring<RootSample>,
    /// One over the time between the last two samples, from which a search makes its guess.
    pub(super) rate: f32,
    /// The blocks that one sample's local poses take.
    width: u16,
    /// Whether the newest sample was given local poses.
    pub(super) is_jointed: bool,
    pub(super) locals: Locals,
}

impl History {
    /// An empty history for a body of this many parts.
    pub fn new(parts: usize) -> Self {
        let width = parts.div_ceil(LANES) as u16;
        Self { roots: Ring::default(), rate: 0.0, width, is_jointed: false, locals: Locals::default() }
    }

    /// The number of root samples.
    #[inline]
    pub fn len(&self) -> usize {
        self.roots.len()
    }

    pub fn byte_count(&self) -> usize {
        self.roots.byte_count() + self.locals.byte_count()
    }

    #[inline]
    pub fn root(&self, index: usize) -> &RootSample {
        &self.roots[index]
    }

    #[inline]
    pub fn newest(&self) -> Option<&RootSample> {
        self.roots.newest()
    }

    /// Whether the newest sample was given local poses.
    #[inline]
    pub fn is_jointed(&self) -> bool {
        debug_assert_eq!(self.is_jointed, self.locals.ends_with_given());
        self.is_jointed
    }

    /// The newest sample's local poses, or none if it is plain.
    pub fn newest_locals(&self) -> &[Block] {
        if self.is_jointed() { self.locals.blocks(self.locals.stamps().len() - 1, self.width()) } else { &[] }
    }

    /// The index of the last root sample at or before `time`. Recent times are found quickest.
    pub fn index_at(&self, time: f64) -> Option<usize> {
        self.roots.index_at(time, self.len().saturating_sub(2))
    }

    /// The samples that say where the body is from `time` on.
    pub fn samples_since(&self, time: f64) -> impl Iterator<Item = StoredSample<'_>> {
        let (roots, stamps) = (self.index_at(time).unwrap_or(0)..self.len(), self.locals.stamps());
        let mut next_locals = stamps.len() - roots.clone().filter(|&index| self.roots[index].has_locals).count();
        roots.map(move |index| {
            let (root, own) = (&self.roots[index], next_locals);
            if !root.has_locals {
                return StoredSample { root, given_locals: &[], locals: &[] };
            }
            debug_assert!(stamps[own].time() == root.time, "the streams agree");
            next_locals += 1;
            let locals = self.locals.blocks(own, self.width());
            StoredSample { root, given_locals: if stamps[own].is_given { locals } else { &[] }, locals }
        })
    }

    /// The index of the root sample to try first, for a time that lies `age` before the newest.
    #[inline]
    pub fn guess(&self, age: f64) -> usize {
        let steps = (age as f32 * self.rate) as u16;
        self.len().saturating_sub(2 + usize::from(steps))
    }

    /// `None` before the first sample.
    #[inline(always)]
    pub fn cursor_at(&self, time: f64, guess: usize) -> Option<Cursor> {
        let (root, stamps) = (self.roots.index_at(time, guess)?, self.locals.stamps());
        Some(Cursor { root, locals: if stamps.len() == 0 { None } else { stamps.index_at(time, self.beside(root)) } })
    }

    /// The poses at a time from the cursor's samples up to the next ones. Those count only if they blend.
    #[inline(always)]
    pub fn blend(&self, cursor: Cursor, time: f64) -> Blend<'_> {
        let (next_root, root_alpha) = self.roots.blend_from(cursor.root, time);
        let roots = [&self.roots[cursor.root].pose, &self.roots[next_root].pose];
        if let Some(from) = cursor.locals {
            let (stamps, width) = (self.locals.stamps(), self.width());
            let (to, local_alpha) = stamps.blend_from(from, time);
            if stamps[from].is_given | stamps[to].is_given {
                let locals = [self.locals.blocks(from, width), self.locals.blocks(to, width)];
                return Blend { roots, root_alpha, locals, local_alpha };
            }
        }
        Blend { roots, root_alpha, locals: [&[], &[]], local_alpha: 0.0 }
    }

    /// Starts loading the local poses of a guessed sample and of its successor.
    #[inline(always)]
    pub fn prefetch_locals(&self, guess: usize) {
        if self.locals.stamps().len() > 0 {
            (0..2).for_each(|next| {
                self.locals.prefetch(self.locals.stamps().place(self.beside(guess) + next), self.width())
            });
        }
    }

    /// Starts loading the roots and the local positions of a guessed sample and of its successor. A batch of rays has
    /// so many loads under way that it cannot spare any for rotations that it may not need.
    #[inline(always)]
    pub fn prefetch_for_culling(&self, guess: usize) {
        for next in 0..2 {
            let root = self.roots.address(self.roots.place(guess + next));
            prefetch::<1, _>(root);
            prefetch::<1, _>(root.wrapping_add(1).wrapping_byte_sub(1));
            if self.locals.stamps().len() > 0 {
                self.locals.prefetch_positions(self.locals.stamps().place(self.beside(guess) + next), self.width());
            }
        }
    }

    /// Starts loading what the next push will touch.
    #[inline(always)]
    pub fn prefetch_for_push(&self) {
        prefetch::<2, _>(self.roots.address(self.roots.end()));
        if self.is_jointed {
            self.locals.prefetch(self.locals.stamps().end(), self.width());
        }
    }

    /// The index of a root sample's local poses, if every later root sample has some too.
    #[inline]
    fn beside(&self, root: usize) -> usize {
        (root + self.locals.stamps().len()).saturating_sub(self.len())
    }

    #[inline]
    pub(super) fn width(&self) -> usize {
        self.width as usize
    }
}
