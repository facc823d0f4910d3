//! A body's recent samples, in a ring.

use crate::math::{MAX_LENGTH, Pose, Quat, Vec3};
use crate::simd::{LANES, Simd, f32x4, f32x8, prefetch, prelude::*, to_rows};
use crate::tree::bvh::heap_bytes;

/// The most samples that one body may hold within the window.
pub(super) const MAX_SAMPLES: usize = 65_536;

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

/// The local poses of eight parts at one sample. Positions are rows, so that culling reads nothing else.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Block {
    positions: [[f32; LANES]; 3],
    rotations: [Quat; LANES],
}

impl Block {
    pub const IDENTITY: Self = Self { positions: [[0.0; LANES]; 3], rotations: [Quat::IDENTITY; LANES] };

    #[inline(always)]
    pub fn rows<S: Simd>(&self, simd: S) -> [f32x8<S>; 3] {
        let [x, y, z] = &self.positions;
        [f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y), f32x8::load_array_ref(simd, z)]
    }

    #[inline(always)]
    pub fn pose(&self, lane: usize) -> Pose {
        let [x, y, z] = &self.positions;
        Pose { position: Vec3::new(x[lane], y[lane], z[lane]), rotation: self.rotations[lane] }
    }

    /// Writes a sample's poses. If it returns true, they are all valid.
    #[inline(always)]
    pub fn write_all<S: Simd>(simd: S, blocks: &mut [Self], poses: &[Pose]) -> bool {
        let (whole, rest) = poses.as_chunks::<LANES>();
        let mut magnitudes = f32x4::splat(simd, 0.0);
        for (block, poses) in blocks.iter_mut().zip(whole) {
            magnitudes += block.write(simd, poses);
        }
        if let (Some(block), [.., last]) = (blocks.last_mut(), rest) {
            // Unused lanes repeat a pose, so that they widen no bound.
            magnitudes += block.write(simd, &std::array::from_fn(|lane| *rest.get(lane).unwrap_or(last)));
        }
        magnitudes.simd_le(MAX_LENGTH).all_true()
    }

    /// Returns the summed magnitudes of the poses' [leads](lead).
    #[inline(always)]
    fn write<S: Simd>(&mut self, simd: S, poses: &[Pose; LANES]) -> f32x4<S> {
        let mut leads = [f32x4::splat(simd, 0.0); LANES];
        for lane in 0..LANES {
            leads[lane] = lead(simd, &poses[lane]);
            self.rotations[lane] = poses[lane].rotation;
        }
        let [x, y, z] = to_rows(leads);
        self.positions = [x.to_array(), y.to_array(), z.to_array()];
        let [a, b, c, d, e, f, g, h] = leads;
        ((a.abs() + b.abs()) + (c.abs() + d.abs())) + ((e.abs() + f.abs()) + (g.abs() + h.abs()))
    }
}

/// A pose's first four numbers. They tell whether it is valid, since a bad rotation is bad in every component.
#[inline(always)]
pub(super) fn lead<S: Simd>(simd: S, pose: &Pose) -> f32x4<S> {
    f32x4::load_array(simd, [pose.position.x, pose.position.y, pose.position.z, pose.rotation.0[0]])
}

/// Samples in order of time, indexed from the oldest.
///
/// A sample is first written to the spare place after the newest, where no query looks, and then committed. So a frame
/// can be checked and copied in one pass, and still be refused whole. Samples are dropped only to make room.
#[derive(Clone, Default)]
pub(super) struct History {
    keys: Vec<Key>,
    /// `width` blocks for each key.
    blocks: Vec<Block>,
    /// The oldest key's time and the newest's, so that a search can guess its way before it reads any key.
    oldest_time: f64,
    newest_time: f64,
    first: u32,
    len: u32,
    /// 0 until local poses are first recorded.
    width: u32,
}

impl History {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len as usize
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        self.keys.len()
    }

    #[inline(always)]
    pub fn width(&self) -> usize {
        self.width as usize
    }

    pub fn byte_count(&self) -> usize {
        heap_bytes(&self.keys) + heap_bytes(&self.blocks)
    }

    #[inline(always)]
    fn place(&self, index: usize) -> usize {
        let place = self.first as usize + index;
        place.min(place.wrapping_sub(self.capacity()))
    }

    #[inline(always)]
    pub fn key(&self, index: usize) -> &Key {
        &self.keys[self.place(index)]
    }

    #[inline(always)]
    pub fn locals(&self, index: usize) -> &[Block] {
        &self.blocks[self.place(index) * self.width()..][..self.width()]
    }

    pub fn newest(&self) -> Option<&Key> {
        self.len().checked_sub(1).map(|index| self.key(index))
    }

    /// The last key at or before `time`.
    #[inline(always)]
    pub fn index_at(&self, time: f64) -> Option<usize> {
        let last = self.len().checked_sub(1).filter(|_| time >= self.oldest_time)?;
        if time >= self.newest_time {
            return Some(last);
        }
        let share = (time - self.oldest_time) / (self.newest_time - self.oldest_time);
        let guess = ((share * f64::from(self.len - 1)) as u32 as usize).min(last - 1);
        self.prefetch_rows(guess);
        self.prefetch_rows(guess + 1);
        let guessed_right = self.key(guess).time <= time && time < self.key(guess + 1).time;
        Some(if guessed_right { guess } else { self.search(time) })
    }

    /// For a time from the oldest key's up to, but not including, the newest's.
    fn search(&self, time: f64) -> usize {
        let (mut low, mut high) = (0, self.len() - 1);
        while high - low > 1 {
            let middle = low.midpoint(high);
            (low, high) = if self.key(middle).time <= time { (middle, high) } else { (low, middle) };
        }
        low
    }

    /// Starts loading a sample's first local poses while its key is still on the way.
    #[inline(always)]
    fn prefetch_rows(&self, index: usize) {
        if self.width > 0 {
            prefetch::<7, _>(self.blocks.as_ptr().wrapping_add(self.place(index) * self.width()));
        }
    }

    /// Starts loading what the next sample will read and overwrite.
    #[inline(always)]
    pub fn prefetch_spare(&self) {
        let spare = self.keys.as_ptr().wrapping_add(self.place(self.len()));
        prefetch::<2, _>(spare);
    }

    /// Drops the keys that no time from `horizon` on needs.
    #[inline(always)]
    pub fn expire(&mut self, horizon: f64) {
        while self.len > 1 && self.key(1).time <= horizon {
            self.oldest_time = self.key(1).time;
            self.first = self.place(1) as u32;
            self.len -= 1;
        }
    }

    /// The place after the newest sample. The ring must not be full.
    #[inline(always)]
    pub fn spare(&mut self) -> (&mut Key, &mut [Block]) {
        let (place, width) = (self.place(self.len()), self.width());
        (&mut self.keys[place], &mut self.blocks[place * width..][..width])
    }

    /// Makes the spare, which has this time, the newest sample.
    #[inline(always)]
    pub fn commit(&mut self, time: f64) {
        if self.len == 0 {
            self.oldest_time = time;
        }
        self.newest_time = time;
        self.len += 1;
    }

    /// Overwrites the newest sample with the spare, which has the same time.
    pub fn commit_over_newest(&mut self) {
        self.copy_sample(self.len(), self.len() - 1);
    }

    pub fn copy_sample(&mut self, from: usize, to: usize) {
        let (from, to, width) = (self.place(from), self.place(to), self.width());
        self.keys[to] = self.keys[from];
        self.blocks.copy_within(from * width..(from + 1) * width, to * width);
    }

    /// Moves the samples into `storage`, resized, and returns the storage that they were in. If the width changes, which
    /// it does only from 0, every local pose is the identity.
    pub fn move_into(&mut self, mut storage: Self, capacity: usize, width: usize) -> Self {
        fn resize_exactly<T: Clone>(items: &mut Vec<T>, len: usize, filler: T) {
            items.clear();
            items.reserve_exact(len);
            items.resize(len, filler);
        }
        resize_exactly(&mut storage.keys, capacity, Key { time: 0.0, root: Pose::IDENTITY, arrival: Arrival::Jump });
        resize_exactly(&mut storage.blocks, capacity * width, Block::IDENTITY);
        for index in 0..self.len() {
            storage.keys[index] = *self.key(index);
            storage.blocks[index * width..][..self.width()].copy_from_slice(self.locals(index));
        }
        let moved = Self { keys: storage.keys, blocks: storage.blocks, first: 0, width: width as u32, ..*self };
        std::mem::replace(self, moved)
    }
}
