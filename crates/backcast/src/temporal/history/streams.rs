//! A body's two streams together: appending to them, dropping what has expired, and finding the samples around a time.

use super::blend::Blend;
use super::block::Block;
use super::locals::{Locals, Stamp};
use super::ring::{Arrival, Retention, Ring, Timed};
use crate::math::Pose;
use crate::simd::{LANES, Simd, f32x8, prefetch};
use smallvec::SmallVec;

/// A sample of the stream of roots.
#[derive(Clone, Copy)]
pub(crate) struct RootSample {
    pub time: f64,
    pub pose: Pose,
    pub arrival: Arrival,
    /// Whether a sample of the other stream belongs to it. Times cannot tell, as a death and a new life may share one.
    has_locals: bool,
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
    roots: Ring<RootSample>,
    /// One over the time between the last two samples, from which a search makes its guess.
    rate: f32,
    /// The blocks that one sample's local poses take.
    width: u16,
    /// Whether the newest sample was given local poses.
    is_jointed: bool,
    locals: Locals,
}

/// Reading.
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
    fn width(&self) -> usize {
        self.width as usize
    }
}

/// Writing.
impl History {
    /// Appends a sample. While the local positions of each eight parts are still in registers, `measure` gets them.
    #[inline(always)]
    pub fn push<S: Simd>(
        &mut self,
        simd: S,
        root: RootSample,
        locals: Option<&[Pose]>,
        retention: Retention,
        measure: impl FnMut(usize, [f32x8<S>; 3]),
    ) {
        let blocks = self.push_unfilled(root, locals.is_some(), retention);
        if let Some(poses) = locals {
            Block::write_all(simd, blocks, poses, measure);
        }
    }

    /// Like [`Self::push`], for local poses that were read from a history.
    pub fn push_stored(&mut self, root: RootSample, locals: &[Block], retention: Retention) {
        self.push_unfilled(root, !locals.is_empty(), retention).copy_from_slice(locals);
    }

    /// Ends the newest life, with a sample that repeats its last poses.
    pub fn push_death(&mut self, time: f64, retention: Retention) {
        let last = *self.newest().expect("a life has a sample");
        let locals = SmallVec::<[Block; 4]>::from_slice(self.newest_locals());
        // A life that starts and ends at one time is never seen, so the next such life takes its place.
        if self.len() >= 3
            && self.roots[self.len() - 3].time == time
            && self.roots[self.len() - 3].arrival == Arrival::Jump
        {
            debug_assert!(self.roots[self.len() - 2].arrival == Arrival::Death && last.arrival == Arrival::Jump);
            (0..3).for_each(|_| self.pop());
            self.push_stored(last, &locals, retention);
        }
        self.push_stored(RootSample::new(time, last.pose, Arrival::Death), &locals, retention);
    }

    /// Returns the blocks for the sample's local poses, or none if it is not `jointed`.
    #[inline(always)]
    fn push_unfilled(&mut self, root: RootSample, jointed: bool, retention: Retention) -> &mut [Block] {
        if self.roots.is_full() {
            match self.roots.oldest_two_of_full() {
                Some([first, second]) if second.time <= retention.oldest => self.drop_oldest(first.has_locals),
                _ => self.grow_roots(retention),
            }
        }
        let was_jointed = self.is_jointed();
        if jointed != was_jointed {
            self.store_end_of_plain_run(root.time, root.arrival, jointed, retention);
        }
        if jointed && self.locals.stamps().is_full() {
            self.make_room_for_locals(retention);
        }
        self.roots.push(RootSample { has_locals: jointed | was_jointed, ..root });
        self.is_jointed = jointed;
        let width = self.width();
        if jointed {
            self.locals.push(Stamp { time: root.time, arrival: root.arrival, is_given: true }, width)
        } else {
            &mut []
        }
    }

    /// Stores identities where a run of plain samples starts with a new sample, or where a `jointed` one blends from it.
    #[cold]
    fn store_end_of_plain_run(&mut self, time: f64, arrival: Arrival, jointed: bool, retention: Retention) {
        let (time, arrival) = match self.newest() {
            _ if !jointed => (time, arrival),
            Some(last) if arrival == Arrival::Blend && !last.has_locals => (last.time, last.arrival),
            _ => return,
        };
        self.make_room_for_locals(retention);
        let (width, newest) = (self.width(), self.len() - 1);
        self.locals.push(Stamp { time, arrival, is_given: false }, width).fill(Block::IDENTITY);
        self.roots[newest].has_locals = true;
    }

    #[cold]
    fn grow_roots(&mut self, retention: Retention) {
        self.roots.resize(retention.grown(self.roots.capacity(), size_of::<RootSample>()));
    }

    #[cold]
    fn make_room_for_locals(&mut self, retention: Retention) {
        while self.locals.stamps().is_full() {
            if !self.drop_expired(retention.oldest) {
                self.locals.grow(self.width(), retention);
            }
        }
    }

    /// Notes the time between the last two samples.
    #[inline]
    pub fn set_interval(&mut self, interval: f64) {
        self.rate = 1.0 / interval as f32;
    }

    /// Removes the newest sample, and the identities that were stored only for it to blend from.
    pub fn pop(&mut self) {
        if self.roots.pop().is_some_and(|root| root.has_locals) {
            self.locals.pop();
        }
        let stamps = self.locals.stamps();
        let borders_on_given = (0..stamps.len()).rev().take(2).any(|index| stamps[index].is_given);
        if self.newest().is_some_and(|root| root.has_locals) && !borders_on_given {
            let newest = self.len() - 1;
            self.roots[newest].has_locals = false;
            self.locals.pop();
        }
        self.is_jointed = self.locals.ends_with_given();
    }

    /// Drops the oldest sample if no time from `oldest` on needs it. Returns true if it was dropped.
    fn drop_expired(&mut self, oldest: f64) -> bool {
        let is_expired = self.len() > 1 && self.roots[1].time <= oldest;
        if is_expired {
            self.drop_oldest(self.roots[0].has_locals);
        }
        is_expired
    }

    #[inline]
    fn drop_oldest(&mut self, has_locals: bool) {
        self.roots.drop_oldest();
        if has_locals {
            self.locals.drop_oldest();
        }
    }

    /// Gives back the memory of a burst of samples, or of local poses, that has left the window.
    pub fn trim(&mut self, retention: Retention) {
        let has_ended_locals = self.locals.stamps().len() > 0 && !self.is_jointed();
        if self.roots.capacity() > retention.expected || has_ended_locals {
            self.shrink(retention.oldest, retention.expected);
        }
    }

    /// Drops every expired sample, and shrinks each stream that then fills under half its room, to no less than `floor`.
    pub fn shrink(&mut self, oldest: f64, floor: usize) {
        while self.drop_expired(oldest) {}
        let smaller =
            |len: usize, capacity: usize| Some((len + len / 4).max(floor)).filter(|&needed| 2 * needed < capacity);
        if let Some(capacity) = smaller(self.len(), self.roots.capacity()) {
            self.roots.resize(capacity);
        }
        if let Some(capacity) = smaller(self.locals.stamps().len(), self.locals.stamps().capacity()) {
            self.locals.resize(capacity, self.width());
        }
    }

    /// Gives an empty history one pose that holds at every time.
    pub fn hold_forever(&mut self, pose: Pose) {
        self.roots.resize(1);
        self.roots.push(RootSample::new(f64::NEG_INFINITY, pose, Arrival::Jump));
    }
}
