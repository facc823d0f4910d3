//! A body's two streams together, and finding the samples around a time.

use super::blend::Blend;
use super::locals::Locals;
use super::ring::{Ring, Timed, Transition, share};
use crate::math::{Pose, RigidMotion};
use crate::simd::prefetch;

/// What a sample says of the local poses.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum SampleKind {
    /// They are identities.
    Plain,
    /// They are given.
    Jointed,
    /// Nothing. Such samples form a *run*, and the sample before it is the run's *anchor*. A life starts with an
    /// anchor.
    RootOnly,
}

impl SampleKind {
    /// That of a sample with these local poses, of which none stand for identities.
    pub fn of(locals: &[Pose]) -> Self {
        if locals.is_empty() { Self::Plain } else { Self::Jointed }
    }
}

/// A sample of the stream of roots.
#[derive(Clone, Copy)]
#[repr(C)]
pub(crate) struct RootSample {
    pub time: f64,
    pub pose: Pose,
    pub transition: Transition,
    pub kind: SampleKind,
    /// Whether the tracker made it to end a rest. Expiry and rollback treat it as part of the next sample.
    pub is_rest: bool,
    /// Whether a sample of the other stream belongs to it. Times cannot tell, as a death and a new life may share one.
    pub(super) has_stamp: bool,
}

const _: () = assert!(size_of::<RootSample>() == 40);

impl RootSample {
    #[inline]
    pub const fn new(time: f64, pose: Pose, transition: Transition, kind: SampleKind) -> Self {
        Self { time, pose, transition, kind, is_rest: false, has_stamp: false }
    }

    /// Whether both have one kind, and are alike in all else that expiry reads. It is one comparison.
    #[inline(always)]
    pub(super) fn expires_like(&self, other: &Self) -> bool {
        let bits = |sample: &Self| {
            u32::from_le_bytes([
                sample.transition as u8,
                sample.kind as u8,
                sample.is_rest.into(),
                sample.has_stamp.into(),
            ])
        };
        (bits(self) ^ bits(other)) >> u8::BITS == 0
    }

    #[must_use]
    pub fn as_rest(self) -> Self {
        Self { is_rest: true, ..self }
    }

    #[inline]
    pub fn is_root_only(&self) -> bool {
        self.kind == SampleKind::RootOnly
    }
}

impl Timed for RootSample {
    const BLANK: Self = Self::new(0.0, Pose::IDENTITY, Transition::Jump, SampleKind::Plain);

    #[inline]
    fn time(&self) -> f64 {
        self.time
    }

    #[inline]
    fn transition(&self) -> Transition {
        self.transition
    }
}

/// A root sample with the local poses around it.
#[derive(Clone, Copy)]
pub(crate) struct StoredSample<'a> {
    pub root: &'a RootSample,
    /// Its own local poses, or its anchor's. Empty for identities.
    pub given_locals: &'a [Pose],
    /// The two samples of local poses that are blended from here to the next root. Both are empty for a rigid body.
    pub locals: [&'a [Pose]; 2],
}

/// In each stream, the index of the last sample at or before some time.
#[derive(Clone, Copy)]
pub(crate) struct SampleCursor {
    pub root: usize,
    locals: Option<usize>,
}

/// Samples are dropped when their room is needed, so some may lie before the window.
#[derive(Clone)]
pub(crate) struct History {
    pub(super) roots: Ring<RootSample>,
    /// One over the time between the last two samples, from which a search makes its guess.
    pub(super) rate: f32,
    parts: u16,
    /// Whether the newest sample, or its anchor, was given local poses.
    pub(super) is_jointed: bool,
    /// Whether the newest sample is root-only.
    pub(super) is_in_run: bool,
    pub(super) locals: Locals,
}

impl History {
    /// An empty history for a body of this many parts.
    pub fn new(parts: usize) -> Self {
        Self {
            roots: Ring::default(),
            rate: 0.0,
            parts: parts as u16,
            is_jointed: false,
            is_in_run: false,
            locals: Locals::default(),
        }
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

    /// Whether the newest sample, or its anchor, was given local poses.
    #[inline]
    pub fn is_jointed(&self) -> bool {
        debug_assert_eq!(self.is_jointed, self.locals.ends_with_given());
        self.is_jointed
    }

    /// Whether the newest sample is root-only.
    #[inline]
    pub fn is_in_run(&self) -> bool {
        debug_assert_eq!(self.is_in_run, self.newest().is_some_and(RootSample::is_root_only));
        self.is_in_run
    }

    /// The local poses that hold from the newest sample on, or none if they are identities.
    #[inline]
    pub fn newest_locals(&self) -> &[Pose] {
        if self.is_jointed() { self.locals.poses(self.locals.stamps.len() - 1, self.parts()) } else { &[] }
    }

    /// The index of a sample's anchor, which is its own unless it is root-only. Also returns whether the body jumps on
    /// the way from there.
    #[inline]
    pub fn anchor_of(&self, mut index: usize) -> (usize, bool) {
        let mut jumps = false;
        while self.roots[index].is_root_only() {
            jumps |= self.roots[index].transition != Transition::Blend;
            index -= 1;
        }
        (index, jumps)
    }

    /// The time of the newest sample that is not root-only. There must be a sample.
    pub fn anchor_time(&self) -> f64 {
        self.roots[self.anchor_of(self.len() - 1).0].time
    }

    /// The time of the newest death that is stored, or minus infinity.
    pub fn last_death(&self) -> f64 {
        let mut newest_first = (0..self.len()).rev().map(|index| &self.roots[index]);
        newest_first.find(|root| root.transition == Transition::Death).map_or(f64::NEG_INFINITY, |death| death.time)
    }

    /// The index of the last root sample at or before `time`. Recent times are found quickest.
    pub fn index_at(&self, time: f64) -> Option<usize> {
        self.roots.index_at(time, self.len().saturating_sub(2))
    }

    /// The samples from an index on.
    pub fn samples_from(&self, first: usize) -> impl Iterator<Item = StoredSample<'_>> {
        let (roots, stamps) = (first..self.len(), &self.locals.stamps);
        let mut stamps_so_far = stamps.len() - roots.clone().filter(|&index| self.roots[index].has_stamp).count();
        roots.map(move |index| {
            let root = &self.roots[index];
            stamps_so_far += usize::from(root.has_stamp);
            let Some(from) = stamps_so_far.checked_sub(1) else {
                return StoredSample { root, given_locals: &[], locals: [&[], &[]] };
            };
            debug_assert!(!root.has_stamp || stamps[from].time() == root.time, "the streams agree");
            let ends = [from, stamps.blend_from(from, root.time).0];
            let is_given = self.locals.is_either_given(ends[0], ends[1]);
            let locals = ends.map(|index| if is_given { self.locals.poses(index, self.parts()) } else { &[] });
            StoredSample { root, given_locals: if stamps[from].is_given { locals[0] } else { &[] }, locals }
        })
    }

    /// The index of the root sample to try first, for a time that lies `age` before the newest.
    #[inline]
    pub fn guess(&self, age: f64) -> usize {
        // Many times are a sample's own, which belong to the step after it however the product rounds.
        let steps = (age as f32 * self.rate - 1.0 / 1024.0) as u16;
        self.len().saturating_sub(2 + usize::from(steps))
    }

    /// `None` before the first sample.
    #[inline(always)]
    pub fn cursor_at(&self, time: f64, guess: usize) -> Option<SampleCursor> {
        let (root, stamps) = (self.roots.index_at(time, guess)?, &self.locals.stamps);
        Some(SampleCursor {
            root,
            locals: (stamps.len() > 0).then(|| stamps.index_at(time, self.beside(root))).flatten(),
        })
    }

    /// [`Self::cursor_at`] and [`Self::blend`] at once, if the guessed sample blends through `time`, and any local poses
    /// come with each root. That is nearly always.
    #[inline(always)]
    pub fn guessed_blend(&self, time: f64, guess: usize) -> Option<(SampleCursor, Blend<'_>)> {
        let [from, to] = self.roots.around(time, guess).filter(|[_, to]| to.transition == Transition::Blend)?;
        let poses = |index: usize| self.locals.padded_poses(index, self.parts());
        let (stamp, locals) = match self.locals.stamps.len() {
            0 => (None, [&[][..]; 2]),
            _ if self.is_in_lockstep() & (from.kind == SampleKind::Jointed) => {
                (Some(guess), [poses(guess), poses(guess + 1)])
            }
            _ => return None,
        };
        let (roots, alpha) = ([&from.pose, &to.pose], share(from.time, to.time, time) as f32);
        Some((
            SampleCursor { root: guess, locals: stamp },
            Blend { roots, root_alpha: alpha, locals, local_alpha: alpha },
        ))
    }

    /// Whether every root sample has local poses. The two streams then have the same times and transitions.
    #[inline(always)]
    fn is_in_lockstep(&self) -> bool {
        self.len() == self.locals.stamps.len()
    }

    /// The poses at a time from the cursor's samples up to the next ones. Those count only if they blend.
    #[inline(always)]
    pub fn blend(&self, cursor: SampleCursor, time: f64) -> Blend<'_> {
        let (next_root, root_alpha) = self.roots.blend_from(cursor.root, time);
        let (mut locals, mut local_alpha) = ([&[][..]; 2], 0.0);
        if let Some(from) = cursor.locals {
            let to;
            (to, local_alpha) = self.locals.stamps.blend_from(from, time);
            if self.locals.is_either_given(from, to) {
                locals = [self.locals.padded_poses(from, self.parts()), self.locals.padded_poses(to, self.parts())];
            }
        }
        Blend { roots: [&self.roots[cursor.root].pose, &self.roots[next_root].pose], root_alpha, locals, local_alpha }
    }

    /// The root's motion between two times, from the cursor's samples up to the next ones.
    pub fn root_motion(&self, cursor: SampleCursor, times: [f64; 2]) -> RigidMotion {
        motion_between(&self.roots, cursor.root, times, |index| self.roots[index].pose)
    }

    /// The same for a part's local pose, or `None` if the body is rigid then.
    pub fn local_motion(&self, cursor: SampleCursor, part: usize, times: [f64; 2]) -> Option<RigidMotion> {
        let (stamps, from) = (&self.locals.stamps, cursor.locals?);
        let pose = |index: usize| self.locals.poses(index, self.parts())[part];
        let is_given = stamps[from].is_given | stamps[stamps.blend_from(from, times[0]).0].is_given;
        is_given.then(|| motion_between(stamps, from, times, pose))
    }

    /// Whether the body's motion is discontinuous at the root sample after the cursor's.
    pub fn breaks_after(&self, cursor: SampleCursor) -> bool {
        let (next, stamps) = (&self.roots[cursor.root + 1], &self.locals.stamps);
        // A death or a new life may share the time of a sample that blends.
        let is_followed = cursor.root + 2 < self.len() && self.roots[cursor.root + 2].time == next.time;
        let locals_jump = || stamps[cursor.locals.map_or(0, |from| from + 1)].transition != Transition::Blend;
        next.transition != Transition::Blend || is_followed || next.has_stamp && locals_jump()
    }

    /// Starts loading a guessed sample and its successor.
    #[inline(always)]
    pub fn prefetch_samples(&self, guess: usize) {
        for next in 0..2 {
            let root = self.roots.address(self.roots.place(guess + next));
            prefetch::<1, _>(root);
            prefetch::<1, _>(root.wrapping_add(1).wrapping_byte_sub(1));
            if self.locals.stamps.len() > 0 {
                self.locals.prefetch(self.locals.stamps.place(self.beside(guess) + next), self.parts());
            }
        }
    }

    /// Starts loading what pushing a sample of this kind will touch.
    #[inline(always)]
    pub fn prefetch_for_push(&self, kind: SampleKind) {
        // A push reads the two oldest samples, which may lie in three cache lines.
        prefetch::<2, _>(self.roots.address(self.roots.end()));
        prefetch::<1, _>(self.roots.address(self.roots.end() + 2).wrapping_byte_sub(1));
        if self.is_in_run && self.roots.is_full() {
            // Making room may look through a whole run.
            prefetch::<2, _>(self.roots.address(self.roots.end()).wrapping_byte_add(128));
        }
        if self.is_jointed & (kind == SampleKind::Jointed) {
            prefetch::<1, _>(self.locals.stamps.address(self.locals.stamps.end()));
            self.locals.prefetch(self.locals.stamps.end(), self.parts());
        }
    }

    /// The index of a root sample's local poses, if those come at an even rate.
    #[inline]
    pub(super) fn beside(&self, root: usize) -> usize {
        if self.is_in_lockstep() { root } else { root * self.locals.stamps.len() / self.len().max(1) }
    }

    #[inline]
    pub(super) fn parts(&self) -> usize {
        self.parts.into()
    }
}

/// The motion of a stream's pose between two times, from the sample at `from` up to the next.
fn motion_between<T: Timed>(
    stream: &Ring<T>,
    from: usize,
    times: [f64; 2],
    pose: impl Fn(usize) -> Pose,
) -> RigidMotion {
    let (to, _) = stream.blend_from(from, times[0]);
    let whole = RigidMotion::between(&pose(from), &pose(to));
    if to == from { whole } else { whole.part(times.map(|time| share(stream[from].time(), stream[to].time(), time))) }
}
