//! A query's worklist, of fixed capacity, on the call stack.

use crate::simd::LANES;
use std::mem::MaybeUninit;

/// How long a list may get by breadth-first steps. Depth-first steps then add at most seven entries a level.
pub(super) const BREADTH: usize = 96;

/// The most nodes on a path through one hierarchy.
pub(crate) const MAX_HEIGHT: usize = 20;

/// The bound on a hierarchy's height means that a walk cannot fill this.
const CAPACITY: usize = BREADTH + (LANES - 1) * MAX_HEIGHT + 2 * LANES;

/// Memory for a [`Worklist`], apart from it so that its indices can live in registers.
///
/// It starts uninitialised: zeroing it doubles the time of a small overlap query in the `tree` benchmark.
pub(crate) struct Buffer<T>([MaybeUninit<T>; CAPACITY]);

impl<T: Copy> Buffer<T> {
    #[inline(always)]
    pub const fn new() -> Self {
        Self([const { MaybeUninit::uninit() }; CAPACITY])
    }
}

/// A queue and a stack in one. The caller must ensure that there is room.
pub(crate) struct Worklist<'a, T> {
    /// Initialised below `end`.
    items: &'a mut [MaybeUninit<T>; CAPACITY],
    start: usize,
    end: usize,
}

impl<'a, T: Copy> Worklist<'a, T> {
    #[inline(always)]
    pub fn new(storage: &'a mut Buffer<T>) -> Self {
        Self { items: &mut storage.0, start: 0, end: 0 }
    }

    /// Appends the first `count` of `items`. It writes them all, which is cheaper than a branch on `count`.
    #[inline(always)]
    pub fn extend<const N: usize>(&mut self, items: [T; N], count: usize) {
        self.items[self.end..][..N].copy_from_slice(&items.map(MaybeUninit::new));
        self.end += count.min(N);
    }

    /// How much of the storage is used up.
    #[inline(always)]
    pub fn end(&self) -> usize {
        self.end
    }

    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.start >= self.end
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        (self.start, self.end) = (0, 0);
    }

    #[inline(always)]
    pub fn truncate(&mut self, end: usize) {
        self.end = self.end.min(end);
    }

    #[inline(always)]
    pub fn pop_front(&mut self) -> Option<T> {
        let item = self.get(self.start)?;
        self.start += 1;
        Some(item)
    }

    #[inline(always)]
    pub fn pop_back(&mut self) -> Option<T> {
        let item = self.get(self.end.wrapping_sub(1)).filter(|_| !self.is_empty())?;
        self.end -= 1;
        Some(item)
    }

    #[inline(always)]
    fn get(&mut self, index: usize) -> Option<T> {
        self.written().get(index).copied()
    }

    /// Every item below the end, popped from the front or not.
    #[inline(always)]
    pub fn written(&mut self) -> &mut [T] {
        // SAFETY: `end` grows only in `extend`, and only past items that it has just written. So every index below
        // `end` is within the array and initialised.
        unsafe { self.items.get_unchecked_mut(..self.end).assume_init_mut() }
    }
}
