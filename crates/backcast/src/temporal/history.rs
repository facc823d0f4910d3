//! A body's recent samples, in a ring.
//!
//! A sample is first written to the spare place after the newest, where no query looks, and then committed. So a frame
//! can be checked and copied in one pass, and still be refused whole. Samples are dropped only to make room.

use super::block::Block;
use super::columns::Column;
use crate::math::Pose;
use crate::simd::prefetch;

/// The most samples that one body may hold within the window.
pub(super) const MAX_SAMPLES: usize = 65_536;

const PREFETCH_COLUMNS: usize = 8;

/// How a body gets from the key before to this one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Arrival {
    Blend,
    /// The pose before holds until this time. A life's first sample is a jump too.
    Jump,
    /// The body is absent from this time. The key repeats the last pose.
    Death,
}

/// A sample, without its local poses.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub time: f64,
    pub root: Pose,
    pub arrival: Arrival,
}

/// Which samples a body holds, and where. Indices count from the oldest.
#[derive(Clone, Default)]
#[repr(C)]
pub(super) struct Ring {
    pub column: Column,
    first: u32,
    len: u32,
    /// The time between the last two samples, from which a search makes its first guess.
    interval: f32,
    /// The blocks of each sample: 0 until local poses are first recorded.
    width: u32,
    pub blocks: Box<[Block]>,
}

impl Ring {
    /// An empty ring in this room, to take the samples of `old`. The spare place after them is that of `beat`.
    pub fn new(column: Column, blocks: Box<[Block]>, old: &Self, beat: usize) -> Self {
        let first = (beat % column.capacity() + column.capacity() - old.len()) % column.capacity();
        let width = (blocks.len() / column.capacity()) as u32;
        Self { column, first: first as u32, len: 0, interval: old.interval, width, blocks }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.len() == self.column.capacity()
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width as usize
    }

    #[inline(always)]
    fn place(&self, index: usize) -> usize {
        let place = self.first as usize + index;
        place.min(place.wrapping_sub(self.column.capacity()))
    }

    #[inline(always)]
    pub fn locals(&self, index: usize) -> &[Block] {
        if self.width == 0 { &[] } else { &self.blocks[self.place(index) * self.width()..][..self.width()] }
    }

    /// Makes the spare the newest sample.
    #[inline(always)]
    pub fn commit(&mut self) {
        self.len += 1;
    }

    /// Makes the newest sample the spare again.
    pub fn take_back(&mut self) {
        self.len -= 1;
    }

    /// Notes the time between the last two samples.
    #[inline(always)]
    pub fn note_interval(&mut self, interval: f64) {
        self.interval = interval as f32;
    }

    /// Starts loading the local poses that the next sample will overwrite.
    #[inline(always)]
    pub fn prefetch_spare_locals(&self) {
        self.prefetch_locals(self.place(self.len()));
    }

    #[inline(always)]
    fn prefetch_locals(&self, place: usize) {
        // Two blocks fill seven lines, but need not start at the start of one.
        prefetch::<8, _>(self.blocks.as_ptr().wrapping_add(place * self.width()));
    }
}

/// A ring with its page of keys.
#[derive(Clone, Copy)]
pub(super) struct History<'a> {
    pub ring: &'a Ring,
    pub keys: &'a [Key],
}

impl<'a> History<'a> {
    #[inline(always)]
    pub fn len(self) -> usize {
        self.ring.len()
    }

    #[inline(always)]
    pub fn key(self, index: usize) -> &'a Key {
        &self.keys[self.ring.column.index(self.ring.place(index))]
    }

    #[inline(always)]
    pub fn locals(self, index: usize) -> &'a [Block] {
        self.ring.locals(index)
    }

    pub fn newest(self) -> Option<&'a Key> {
        self.len().checked_sub(1).map(|index| self.key(index))
    }

    /// The key to try first for a time that lies `age` before the newest sample. Unless it is the only one, it has a
    /// successor.
    #[inline(always)]
    pub fn guess(self, age: f64) -> usize {
        let steps = (age as f32 / self.ring.interval) as u16;
        self.len().saturating_sub(2 + usize::from(steps))
    }

    /// Starts loading the first sixteen local poses of a sample and of its successor.
    #[inline(always)]
    pub fn prefetch_locals(self, index: usize) {
        if self.ring.width > 0 {
            self.ring.prefetch_locals(self.ring.place(index));
            self.ring.prefetch_locals(self.ring.place(index + 1));
        }
    }

    /// Starts loading the keys and the first local positions of a sample and of its successor. A volley has so many
    /// loads under way that it cannot spare any for rotations that it will not need.
    #[inline(always)]
    pub fn prefetch_for_culling(self, index: usize) {
        for place in [self.ring.place(index), self.ring.place(index + 1)] {
            let key = self.keys.as_ptr().wrapping_add(self.ring.column.index(place));
            prefetch::<1, _>(key);
            prefetch::<1, _>(key.wrapping_add(1).wrapping_byte_sub(1));
            if self.ring.width > 0 {
                let blocks = self.ring.blocks.as_ptr().wrapping_add(place * self.ring.width());
                prefetch::<2, _>(blocks);
                prefetch::<2, _>(blocks.wrapping_add(1));
            }
        }
    }

    /// The last key at or before `time`.
    pub fn index_at(self, time: f64) -> Option<usize> {
        self.index_near(time, self.len() / 2)
    }

    /// [`Self::index_at`], searching outward from a guess in steps that double.
    #[inline(never)]
    pub fn index_near(self, time: f64, guess: usize) -> Option<usize> {
        // The keys below `low` are at or before the time, and those from `high` on are after it.
        let (mut low, mut high, mut probe, mut step) = (0, self.len(), guess, 1);
        while low < high {
            if !(low..high).contains(&probe) {
                probe = low.midpoint(high);
            }
            if self.key(probe).time <= time {
                (low, probe) = (probe + 1, probe.saturating_add(step));
            } else {
                (high, probe) = (probe, probe.wrapping_sub(step));
            }
            step = step.saturating_mul(2);
        }
        low.checked_sub(1)
    }
}

/// A ring with its page of keys, to write to.
pub(super) struct HistoryMut<'a> {
    pub ring: &'a mut Ring,
    pub keys: &'a mut [Key],
}

impl<'a> HistoryMut<'a> {
    #[inline(always)]
    pub fn read(&self) -> History<'_> {
        History { ring: self.ring, keys: self.keys }
    }

    /// Drops the oldest key if no time from `horizon` on needs it, and says whether it did.
    #[inline(always)]
    pub fn expire_one(&mut self, horizon: f64) -> bool {
        let is_expired = self.ring.len > 1 && self.read().key(1).time <= horizon;
        if is_expired {
            self.ring.first = self.ring.place(1) as u32;
            self.ring.len -= 1;
        }
        is_expired
    }

    /// The place after the newest sample. The ring must not be full.
    #[inline(always)]
    pub fn spare(self) -> (&'a mut Key, &'a mut [Block]) {
        let place = self.ring.place(self.ring.len());
        self.at_place(place)
    }

    /// [`Self::spare`], in a ring that may first have to [expire](Self::expire_one) a key. `None` if there is no room.
    #[inline(always)]
    pub fn spare_after_expiry(mut self, horizon: f64) -> Option<(&'a mut Key, &'a mut [Block])> {
        if self.ring.len() >= MAX_SAMPLES {
            return None;
        }
        if !self.ring.is_full() {
            return Some(self.spare());
        }
        let oldest = self.ring.first as usize;
        // The next bodies of a frame will ask about the keys beside this one.
        prefetch::<1, _>(
            self.keys.as_ptr().wrapping_add(self.ring.column.index(self.ring.place(1)) + PREFETCH_COLUMNS),
        );
        if self.expire_one(horizon) { Some(self.at_place(oldest)) } else { None }
    }

    #[inline(always)]
    fn at_place(self, place: usize) -> (&'a mut Key, &'a mut [Block]) {
        let width = self.ring.width();
        (
            &mut self.keys[self.ring.column.index(place)],
            if width == 0 { &mut [] } else { &mut self.ring.blocks[place * width..][..width] },
        )
    }

    pub fn copy_sample(&mut self, from: usize, to: usize) {
        let (from, to, width) = (self.ring.place(from), self.ring.place(to), self.ring.width());
        self.keys[self.ring.column.index(to)] = self.keys[self.ring.column.index(from)];
        self.ring.blocks.copy_within(from * width..(from + 1) * width, to * width);
    }
}
