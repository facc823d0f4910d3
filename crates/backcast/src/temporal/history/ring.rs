//! A stream of samples in order of time, stored in a ring buffer.

use std::ops::{Index, IndexMut};

/// The most samples that one body may hold within the window.
pub(crate) const MAX_SAMPLES: usize = 65_536;

/// A ring's first allocation is no larger, unless two samples need more. One sample of a huge body then costs little.
const MAX_FIRST_BYTES: usize = 1 << 16;

/// How a body moves from the previous sample to this one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Transition {
    Blend,
    /// The pose before holds until this time. A life's first sample is a jump too.
    Jump,
    /// The body is absent from this time. The sample repeats the last pose.
    Death,
}

/// What a history must keep, and how much that is likely to be.
#[derive(Clone, Copy)]
pub(crate) struct Retention {
    /// No earlier time will be asked for.
    pub oldest: f64,
    /// The samples that a window takes at the configured rate.
    pub expected: usize,
}

impl Retention {
    /// The next capacity of a ring that is full.
    pub(super) fn grown(&self, capacity: usize, bytes_per_sample: usize) -> usize {
        if capacity < self.expected {
            (MAX_FIRST_BYTES / bytes_per_sample).max(2 * capacity).clamp(2, self.expected)
        } else {
            // A quarter more keeps a grown history near 40 bytes a pose. Deaths may take a few places beyond the limit.
            (capacity + capacity.div_ceil(4)).min(capacity.max(MAX_SAMPLES) + 4)
        }
    }
}

/// A sample of either stream.
pub(super) trait Timed: Copy {
    /// Fills the places that are not in use.
    const BLANK: Self;

    fn time(&self) -> f64;
    fn transition(&self) -> Transition;
}

/// A sample's *index* counts from the oldest. Its *place* is where it lies in the buffer.
#[derive(Clone)]
pub(super) struct Ring<T> {
    buffer: Box<[T]>,
    /// The place after the newest sample's. In a full ring, that is the oldest sample's.
    end: u32,
    len: u32,
}

impl<T> Default for Ring<T> {
    fn default() -> Self {
        Self { buffer: Box::default(), end: 0, len: 0 }
    }
}

impl<T: Timed> Ring<T> {
    #[inline]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.buffer.len()
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.len() == self.capacity()
    }

    pub fn byte_count(&self) -> usize {
        size_of_val(&*self.buffer)
    }

    #[inline]
    pub fn place(&self, index: usize) -> usize {
        let place = (self.end as usize + index).wrapping_sub(self.len());
        place.min(place.wrapping_add(self.capacity()))
    }

    /// The place that the next sample will have.
    #[inline]
    pub fn end(&self) -> usize {
        self.end as usize
    }

    #[inline]
    fn after_end(&self) -> usize {
        if self.end() + 1 == self.capacity() { 0 } else { self.end() + 1 }
    }

    /// The two oldest samples, or its only one twice, if it is full.
    #[inline(always)]
    pub fn oldest_two_if_full(&self) -> Option<[&T; 2]> {
        Some([self.buffer.get(self.end()).filter(|_| self.is_full())?, self.buffer.get(self.after_end())?])
    }

    /// For prefetching, so the place need not be in use.
    #[inline]
    pub fn address(&self, place: usize) -> *const T {
        self.buffer.as_ptr().wrapping_add(place)
    }

    #[inline]
    pub fn newest(&self) -> Option<&T> {
        self.len().checked_sub(1).map(|index| &self[index])
    }

    /// Adds a sample, and returns its place.
    #[inline(always)]
    pub fn push(&mut self, sample: T) -> usize {
        debug_assert!(!self.is_full(), "room is made before a push");
        debug_assert!(self.newest().is_none_or(|newest| newest.time() <= sample.time()), "times never fall");
        let place = self.end();
        (self.end, self.len) = (self.after_end() as u32, self.len + 1);
        self.buffer[place] = sample;
        place
    }

    pub fn pop(&mut self) -> Option<T> {
        let newest = *self.newest()?;
        (self.end, self.len) = (self.place(self.len() - 1) as u32, self.len - 1);
        Some(newest)
    }

    /// Removes the samples after `time`. It is quickest if `guess` is the index of the last one that stays.
    pub fn truncate_after(&mut self, time: f64, guess: usize) {
        let len = self.index_at(time, guess).map_or(0, |last| last + 1);
        if len < self.len() {
            (self.end, self.len) = (self.place(len) as u32, len as u32);
        }
    }

    #[inline]
    pub fn drop_oldest(&mut self, count: usize) {
        debug_assert!(self.len() >= count);
        self.len -= count as u32;
    }

    /// Moves the samples to a new buffer, in which each one's place is its index.
    pub fn resize(&mut self, capacity: usize) {
        debug_assert!(capacity >= self.len());
        self.buffer = (0..capacity).map(|index| if index < self.len() { self[index] } else { T::BLANK }).collect();
        self.end = if self.is_full() { 0 } else { self.len };
    }

    /// The index of the last sample at or before `time`. It is quickest if `guess` is right, and has a successor.
    #[inline(always)]
    pub fn index_at(&self, time: f64, guess: usize) -> Option<usize> {
        if self.around(time, guess).is_some() { Some(guess) } else { self.search(time, guess) }
    }

    /// The sample at an index and the next, if `time` lies from the one up to the other.
    #[inline(always)]
    pub fn around(&self, time: f64, index: usize) -> Option<[&T; 2]> {
        let [from, to] = (index + 1 < self.len()).then(|| [&self[index], &self[index + 1]])?;
        ((from.time() <= time) & (time < to.time())).then_some([from, to])
    }

    /// Searches outward from the guess, in strides that double.
    #[inline(never)]
    fn search(&self, time: f64, guess: usize) -> Option<usize> {
        // The samples below `low` are at or before the time, and those from `high` on are after it.
        let (mut low, mut high, mut probe, mut stride) = (0, self.len(), guess, 1);
        while low < high {
            if !(low..high).contains(&probe) {
                probe = low.midpoint(high);
            }
            if self[probe].time() <= time {
                (low, probe) = (probe + 1, probe.saturating_add(stride));
            } else {
                (high, probe) = (probe, probe.wrapping_sub(stride));
            }
            stride = stride.saturating_mul(2);
        }
        low.checked_sub(1)
    }

    /// For a time from one sample's up to the next one's: the index of the sample to blend towards, and how far. Where
    /// a pose holds, that is the sample itself.
    #[inline(always)]
    pub fn blend_from(&self, index: usize, time: f64) -> (usize, f32) {
        if index + 1 < self.len() && self[index + 1].transition() == Transition::Blend {
            (index + 1, share(self[index].time(), self[index + 1].time(), time) as f32)
        } else {
            (index, 0.0)
        }
    }
}

impl<T: Timed> Index<usize> for Ring<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, index: usize) -> &T {
        debug_assert!(index < self.len());
        &self.buffer[self.place(index)]
    }
}

impl<T: Timed> IndexMut<usize> for Ring<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        debug_assert!(index < self.len());
        &mut self.buffer[self.place(index)]
    }
}

/// How far `time` lies from `from` to a later `to`, even if their difference overflows.
#[inline]
pub(crate) fn share(from: f64, to: f64, time: f64) -> f64 {
    let length = to - from;
    if length <= f64::MAX { (time - from) / length } else { (time / 2.0 - from / 2.0) / (to / 2.0 - from / 2.0) }
}
