//! Eight-lane kernels, and the choice of instruction set.
//!
//! A public call dispatches once and passes the `Simd` token down. Everything below it is `#[inline(always)]`, because
//! only code inlined into the dispatched function is compiled for the chosen instruction set.

mod aabbs;
mod bounds;
#[cfg(feature = "__force-simd-level")]
pub(crate) mod forced;
mod packets;
mod poses;
mod probes;
mod rotations;
mod spheres;

pub(crate) use aabbs::{Aabbs, Faces};
pub(crate) use bounds::Bounds;
pub(crate) use fearless_simd::{
    Simd, f32x4, f32x8, f32x16, f64x8, mask32x8, prelude, u8x16, u8x64, u32x8, u32x16, u64x8,
};
pub(crate) use packets::{Packet, for_lanes, with_wide_packets};
pub(crate) use poses::blended_rows;
pub(crate) use probes::{AabbTest, DistanceTest, OverlapTest, SlabTest, widen};
pub(crate) use rotations::{rotated_bounds, unrotate};
pub(crate) use spheres::Beam;

use crate::math::{Pose, Ray, Vec3};
use fearless_simd::{Level, prelude::*};

/// The number of AABBs, or parts, that one kernel tests at once.
pub(crate) const LANES: usize = 8;

/// Evaluates `simd => expression` with the best instruction set that this CPU has.
macro_rules! dispatch {
    ($simd:pat => $op:expr) => {
        fearless_simd::dispatch!($crate::simd::level(), $simd => $op)
    };
}
pub(crate) use dispatch;

#[inline(always)]
pub(crate) fn level() -> Level {
    #[cfg(feature = "__force-simd-level")]
    if let Some(level) = forced::level() {
        return level;
    }
    Level::new()
}

/// A set of lanes, a bit each, that iterates from the lowest.
#[derive(Clone, Copy)]
pub(crate) struct Lanes(pub u8);

impl Lanes {
    /// The lanes in order, and then zeros.
    #[inline(always)]
    pub fn listed(self) -> [u8; LANES] {
        static LISTS: [[u8; LANES]; 256] = {
            let (mut lists, mut set) = ([[0; LANES]; 256], 0);
            while set < 256 {
                let (mut rest, mut count) = (set as u8, 0);
                while rest != 0 {
                    lists[set][count] = rest.trailing_zeros() as u8;
                    (rest, count) = (rest & (rest - 1), count + 1);
                }
                set += 1;
            }
            lists
        };
        LISTS[usize::from(self.0)]
    }
}

impl Iterator for Lanes {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let lane = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(lane % LANES)
    }
}

/// One of `lanes` whose value is the least, to within a few units in the last place. Values count by their magnitude,
/// and `lanes` must not be empty.
#[inline(always)]
pub(crate) fn min_lane<S: Simd>(values: f32x8<S>, lanes: u8) -> usize {
    // Sort key: the value's bits, with the lane index in the low three.
    let simd = values.simd;
    let keys = (values.to_bits() & 0x7fff_fff8) | u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    mask32x8::from_bitmask(simd, lanes.into()).select(keys, u32x8::splat(simd, u32::MAX)).reduce_min() as usize % LANES
}

/// Lane `i` of the result is the lane of `values` that the low three bits of `lanes[i]` name.
#[inline(always)]
pub(crate) fn permute<S: Simd>(values: u32x8<S>, lanes: u32x8<S>) -> u32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = values.simd.level().as_avx2() {
        use fearless_simd::Avx2;
        fearless_simd::kernel!(
            #[inline(always)]
            fn one_instruction(avx2: Avx2, values: u32x8<Avx2>, lanes: u32x8<Avx2>) -> u32x8<Avx2> {
                std::arch::x86_64::_mm256_permutevar8x32_epi32(values.into(), lanes.into()).simd_into(avx2)
            }
        );
        let (from, by) = (u32x8::load_array(avx2, values.to_array()), u32x8::load_array(avx2, lanes.to_array()));
        return u32x8::load_array(values.simd, one_instruction(avx2, from, by).to_array());
    }
    let bytes = (lanes & 7) * 0x0404_0404 + u32::from_ne_bytes([0, 1, 2, 3]);
    values.swizzle_dyn(bytes.to_bytes())
}

/// Some of eight lanes, as a mask or as [`Lanes`]. Without AVX-512, turning one form into the other takes long.
pub(crate) trait Choice<S: Simd>: Copy {
    fn bits(self) -> u8;
    fn mask(self, simd: S) -> mask32x8<S>;
}

impl<S: Simd> Choice<S> for mask32x8<S> {
    #[inline(always)]
    fn bits(self) -> u8 {
        self.to_bitmask() as u8
    }

    #[inline(always)]
    fn mask(self, _: S) -> Self {
        self
    }
}

impl<S: Simd> Choice<S> for Lanes {
    #[inline(always)]
    fn bits(self) -> u8 {
        self.0
    }

    #[inline(always)]
    fn mask(self, simd: S) -> mask32x8<S> {
        mask32x8::from_bitmask(simd, self.0.into())
    }
}

/// The chosen lanes in order, and then any of the lanes.
///
/// On AVX2, `compress` clears the rest, and its table of 8 KB does not stay in the cache beside a batch.
#[inline(always)]
pub(crate) fn left_pack<S: Simd>(values: u32x8<S>, chosen: impl Choice<S>) -> u32x8<S> {
    #[cfg(target_arch = "x86_64")]
    if values.simd.level().as_avx2().is_some() && values.simd.level().as_avx512().is_none() {
        static NIBBLES: [u32; 256] = {
            let (mut lists, mut set) = ([0; 256], 1usize);
            while set < 256 {
                lists[set] = lists[set & (set - 1)] << 4 | set.trailing_zeros();
                set += 1;
            }
            lists
        };
        let list = u32x8::splat(values.simd, NIBBLES[usize::from(chosen.bits())]);
        return permute(values, list >> u32x8::load_array(values.simd, [0, 4, 8, 12, 16, 20, 24, 28]));
    }
    values.compress(chosen.mask(values.simd))
}

/// Batcher's bitonic network.
#[inline(always)]
pub(crate) fn sorted_descending<S: Simd>(keys: u32x8<S>) -> u32x8<S> {
    /// Compares each lane with that whose index differs in the bits of `PARTNER`. Those without the bit `LESSER` get
    /// the greater.
    #[inline(always)]
    fn exchange<S: Simd, const PARTNER: u32, const LESSER: u32>(keys: u32x8<S>) -> u32x8<S> {
        let lanes = u32x8::load_array(keys.simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let others = permute(keys, lanes ^ PARTNER);
        (lanes & LESSER).simd_eq(0).select(keys.max(others), keys.min(others))
    }
    let pairs = exchange::<S, 1, 1>(keys);
    let fours = exchange::<S, 1, 1>(exchange::<S, 3, 2>(pairs));
    exchange::<S, 1, 1>(exchange::<S, 2, 2>(exchange::<S, 7, 4>(fours)))
}

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, v: Vec3) -> [f32x8<S>; 3] {
    [f32x8::splat(simd, v.x), f32x8::splat(simd, v.y), f32x8::splat(simd, v.z)]
}

/// A pose's first four numbers, in one load: its position, and one component of its rotation.
#[inline(always)]
pub(crate) fn load_position<S: Simd>(simd: S, pose: &Pose) -> f32x4<S> {
    f32x4::load_array_ref(simd, pose.first_four())
}

/// A ray's origin and its translation, each [widened](widen).
#[inline(always)]
pub(crate) fn load_ray<S: Simd>(simd: S, ray: &Ray) -> [f32x4<S>; 2] {
    let (first, last) = (f32x4::from_slice(simd, &ray.numbers()[..4]), f32x4::from_slice(simd, &ray.numbers()[2..]));
    [widen_first(first), last.swizzle_dyn(u8x16::load_array(simd, const { shuffle([1, 2, 3, 3]) }))]
}

/// The first three lanes, [widened](widen).
#[inline(always)]
pub(crate) fn widen_first<S: Simd>(lanes: f32x4<S>) -> f32x4<S> {
    lanes.swizzle_dyn(u8x16::load_array(lanes.simd, const { shuffle([0, 1, 2, 2]) }))
}

/// The bytes that `swizzle_dyn` takes to pick these lanes of four.
pub(crate) const fn shuffle(lanes: [u8; 4]) -> [u8; 16] {
    let (mut bytes, mut byte) = ([0; 16], 0);
    while byte < 16 {
        bytes[byte] = 4 * lanes[byte / 4] + byte as u8 % 4;
        byte += 1;
    }
    bytes
}

#[inline(always)]
pub(crate) fn load_rows<S: Simd>(simd: S, [x, y, z]: &[[f32; LANES]; 3]) -> [f32x8<S>; 3] {
    [f32x8::load_array_ref(simd, x), f32x8::load_array_ref(simd, y), f32x8::load_array_ref(simd, z)]
}

/// Transposes eight vectors into a row for each component (AoS to SoA).
#[inline(always)]
pub(crate) fn to_rows<S: Simd>([a, b, c, d, e, f, g, h]: [f32x4<S>; LANES]) -> [f32x8<S>; 4] {
    transpose_halves([a.combine(e), b.combine(f), c.combine(g), d.combine(h)])
}

/// Transposes the lower halves of four vectors, and the upper halves likewise.
#[inline(always)]
fn transpose_halves<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    /// Interleaves within each half. Undoing the part of a whole interleave that crosses halves leaves one instruction.
    #[inline(always)]
    fn zip<S: Simd>(left: f32x8<S>, right: f32x8<S>) -> (f32x8<S>, f32x8<S>) {
        let (low, high) = left.interleave(right);
        let (low, high) = (low.split(), high.split());
        (low.0.combine(high.0), low.1.combine(high.1))
    }
    let (even, odd) = (zip(a, c), zip(b, d));
    let ((x, y), (z, w)) = (zip(even.0, odd.0), zip(even.1, odd.1));
    [x, y, z, w]
}

/// The horizontal minimum of each of four rows.
#[inline(always)]
pub(crate) fn min_of_rows<S: Simd>([x, y, z, w]: [f32x8<S>; 4]) -> f32x4<S> {
    #[inline(always)]
    fn halve<S: Simd>(row: f32x8<S>) -> f32x4<S> {
        let (low, high) = row.split();
        low.min(high)
    }
    #[inline(always)]
    fn merge<S: Simd>(a: f32x4<S>, b: f32x4<S>) -> f32x4<S> {
        a.zip_low(b).min(a.zip_high(b))
    }
    merge(merge(halve(x), halve(z)), merge(halve(y), halve(w)))
}

/// Starts loading `LINES` cache lines from `address`, which need not be valid. It does nothing off x86-64.
#[inline(always)]
pub(crate) fn prefetch<const LINES: usize, T>(address: *const T) {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        fearless_simd::kernel!(
            #[inline(always)]
            fn hint(_sse2: Sse2, address: *const i8) {
                _mm_prefetch::<_MM_HINT_T0>(address);
            }
        );
        if let Some(sse2) = Level::baseline().as_sse2() {
            (0..LINES).for_each(|line| hint(sse2, address.cast::<i8>().wrapping_add(64 * line)));
        }
    }
    let _ = address;
}
