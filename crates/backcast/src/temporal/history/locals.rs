//! The stream of a body's local poses.
//!
//! A plain snapshot is a sample of identity locals. Of a run of those only the two ends are stored, and only where
//! they border on given poses. So the locals are the identity before the stream's first sample, and a body that is
//! rigid throughout the window has no stream at all. A root-only snapshot adds nothing to it.

use super::block::Block;
use super::ring::{Arrival, Retention, Ring, Timed};
use crate::simd::prefetch;

/// All of a sample but its poses.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub time: f64,
    pub arrival: Arrival,
    /// False for an end of a run of plain snapshots.
    pub is_given: bool,
}

impl Timed for Stamp {
    const BLANK: Self = Self { time: 0.0, arrival: Arrival::Jump, is_given: false };

    #[inline]
    fn time(&self) -> f64 {
        self.time
    }

    #[inline]
    fn arrival(&self) -> Arrival {
        self.arrival
    }
}

#[derive(Clone, Default)]
pub(super) struct Locals {
    stamps: Ring<Stamp>,
    /// `width` blocks for each place of `stamps`.
    blocks: Box<[Block]>,
}

impl Locals {
    #[inline]
    pub fn stamps(&self) -> &Ring<Stamp> {
        &self.stamps
    }

    pub fn ends_with_given(&self) -> bool {
        self.stamps.newest().is_some_and(|stamp| stamp.is_given)
    }

    pub fn byte_count(&self) -> usize {
        self.stamps.byte_count() + size_of_val(&*self.blocks)
    }

    #[inline]
    pub fn blocks(&self, index: usize, width: usize) -> &[Block] {
        &self.blocks[self.stamps.place(index) * width..][..width]
    }

    /// The blocks of two samples that blend, or none if both are identities.
    #[inline(always)]
    pub fn pair(&self, from: usize, to: usize, width: usize) -> [&[Block]; 2] {
        let is_given = self.stamps[from].is_given | self.stamps[to].is_given;
        if is_given { [self.blocks(from, width), self.blocks(to, width)] } else { [&[], &[]] }
    }

    /// Adds a sample, and returns its blocks to be filled.
    #[inline]
    pub fn push(&mut self, stamp: Stamp, width: usize) -> &mut [Block] {
        debug_assert_eq!(self.blocks.len(), self.stamps.capacity() * width);
        let place = self.stamps.push(stamp);
        &mut self.blocks[place * width..][..width]
    }

    pub fn pop(&mut self) {
        self.stamps.pop();
        self.free_if_empty();
    }

    pub fn truncate_after(&mut self, time: f64, guess: usize) {
        self.stamps.truncate_after(time, guess);
        self.free_if_empty();
    }

    #[inline]
    pub fn drop_oldest(&mut self) {
        self.stamps.drop_oldest(1);
        self.free_if_empty();
    }

    #[inline]
    fn free_if_empty(&mut self) {
        if self.stamps.len() == 0 {
            self.resize(0, 0);
        }
    }

    pub fn grow(&mut self, width: usize, retention: Retention) {
        self.resize(retention.grown(self.stamps.capacity(), width * size_of::<Block>()), width);
    }

    #[cold]
    pub fn resize(&mut self, capacity: usize, width: usize) {
        let mut blocks = Vec::with_capacity(capacity * width);
        (0..self.stamps.len()).for_each(|index| blocks.extend_from_slice(self.blocks(index, width)));
        blocks.resize(capacity * width, Block::IDENTITY);
        self.blocks = blocks.into();
        self.stamps.resize(capacity);
    }

    /// Starts loading the stamp and the first sixteen poses at a place, which need not be in use.
    #[inline(always)]
    pub fn prefetch(&self, place: usize, width: usize) {
        prefetch::<1, _>(self.stamps.address(place));
        // Two blocks fill seven cache lines, but need not start at the start of one.
        prefetch::<8, _>(self.address(place, width));
    }

    /// Like [`Self::prefetch`], without the rotations.
    #[inline(always)]
    pub fn prefetch_positions(&self, place: usize, width: usize) {
        prefetch::<1, _>(self.stamps.address(place));
        prefetch::<2, _>(self.address(place, width));
        prefetch::<2, _>(self.address(place, width).wrapping_add(1));
    }

    #[inline]
    fn address(&self, place: usize, width: usize) -> *const Block {
        self.blocks.as_ptr().wrapping_add(place * width)
    }
}
