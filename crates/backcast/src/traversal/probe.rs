//! A ray or a moving AABB, prepared for the slab test against eight AABBs.

use super::order::{Octant, Orders};
use crate::math::{Aabb, Vec3, min};
use crate::simd::{Aabbs, Faces, Simd, f32x4, f32x8, prelude::*, u32x8, widen};

/// A translation that is shorter than this counts as this long. Every probe is thicker.
const MIN_TRANSLATION: f32 = 1e-20;

/// The inverse of a direction's component is cut off here, which keeps its product with a coordinate finite.
const MAX_INVERSE: f32 = 1e20;

/// An AABB that reaches beyond this on some axis is not culled on that axis.
pub(crate) const MAX_COORDINATE: f32 = 1e17;

/// A translation, as a direction whose longest component is 1 and a length. Steps measure in lengths along that
/// direction, which unlike fractions neither overflow nor underflow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Motion {
    /// The fourth lane repeats the third.
    pub direction: [f32; 4],
    length: f32,
}

impl Motion {
    #[inline(always)]
    pub fn new<S: Simd>(translation: f32x4<S>) -> Self {
        let length = translation.abs().reduce_max();
        if length < MIN_TRANSLATION {
            return Self { direction: [1.0, 0.0, 0.0, 0.0], length: MIN_TRANSLATION };
        }
        Self { direction: (translation / length).to_array(), length }
    }

    /// The length up to which hits may still round to this fraction.
    #[inline(always)]
    pub fn length_at(&self, fraction: f32) -> f32 {
        min(f32::from_bits(fraction.abs().to_bits() + 1) * self.length, f32::MAX)
    }

    /// A length that lies before this fraction, however that was rounded.
    #[inline(always)]
    pub fn length_before(&self, fraction: f32) -> f32 {
        (fraction - f32::MIN_POSITIVE) * (1.0 - 4.0 * f32::EPSILON) * self.length
    }
}

/// The faces through which a direction enters an AABB.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
struct Signs {
    entry_faces: Faces,
    octant: Octant,
}

static SIGNS: [Signs; 8] = {
    const fn signs(backwards: u8) -> Signs {
        Signs { entry_faces: Faces::new(backwards), octant: Octant::new(backwards) }
    }
    [signs(0), signs(1), signs(2), signs(3), signs(4), signs(5), signs(6), signs(7)]
};

/// On each axis, an AABB is entered at `row * inverse - entry_offset` and left at `exit_offset - row * inverse`.
///
/// That rounds a face by an epsilon of its own coordinate and of the probe's. The caller's half extents or the AABBs
/// must allow for it.
#[derive(Clone, Copy)]
pub(crate) struct Probe {
    inverse: [f32; 4],
    entry_offsets: [f32; 4],
    exit_offsets: [f32; 4],
    signs: Signs,
}

impl Default for Probe {
    fn default() -> Self {
        Self { inverse: [0.0; 4], entry_offsets: [0.0; 4], exit_offsets: [0.0; 4], signs: SIGNS[0] }
    }
}

/// Where a probe enters and leaves each of eight AABBs. It meets those that it enters no later than it leaves them.
#[derive(Clone, Copy)]
pub(crate) struct Intervals<S: Simd> {
    pub entry: f32x8<S>,
    pub exit: f32x8<S>,
}

impl Probe {
    /// For an AABB within [`MAX_COORDINATE`].
    #[inline(always)]
    pub fn new<S: Simd>(center: f32x4<S>, half_extents: f32x4<S>, direction: f32x4<S>) -> Self {
        Self::along(center, half_extents, direction, 1.0)
    }

    /// The same for the direction that is a translation over a length. It need not wait for that division.
    #[inline(always)]
    fn along<S: Simd>(center: f32x4<S>, half_extents: f32x4<S>, translation: f32x4<S>, length: f32) -> Self {
        let inverse = (f32x4::splat(center.simd, length) / translation.abs()).min(MAX_INVERSE);
        let is_backwards = translation.simd_lt(0.0);
        let along = is_backwards.select(-center, center);
        Self {
            inverse: inverse.to_array(),
            entry_offsets: ((along + half_extents) * inverse).to_array(),
            exit_offsets: ((half_extents - along) * inverse).to_array(),
            signs: SIGNS[is_backwards.to_bitmask() as usize % 8],
        }
    }

    /// For an AABB of any size at any place. Neither may be NaN. Gives the motion, in whose lengths it measures.
    #[inline(always)]
    pub fn aim<S: Simd>(&mut self, center: f32x4<S>, half_extents: f32x4<S>, translation: f32x4<S>) -> Motion {
        let motion = Motion::new(translation);
        *self = Self::along(center, half_extents, translation, motion.length);
        let is_near = (center.abs() + half_extents).simd_le(MAX_COORDINATE);
        if !is_near.all_true() {
            self.ignore_axes(!is_near.to_bitmask());
        }
        motion
    }

    /// For a finite AABB that moves.
    #[inline(always)]
    pub fn of_aabb<S: Simd>(simd: S, aabb: &Aabb, translation: Vec3) -> (Self, Motion) {
        /// Covers the rounding of the centre and the half extents, and of the offsets that are made of them.
        const ROUNDING: f32 = 8.0 * f32::EPSILON;
        let (low, high, mut probe) = (aabb.min * 0.5, aabb.max * 0.5, Self::default());
        let half_extents = widen(simd, (high - low) + (low.abs() + high.abs()) * ROUNDING);
        let motion = probe.aim(widen(simd, low + high), half_extents, widen(simd, translation));
        (probe, motion)
    }

    /// Makes every AABB that is not empty span all lengths on some axes.
    #[cold]
    fn ignore_axes(&mut self, axes: u64) {
        for axis in (0..3).filter(|axis| axes >> axis & 1 == 1) {
            (self.inverse[axis], self.entry_offsets[axis], self.exit_offsets[axis]) = (1e-30, f32::MAX, f32::MAX);
        }
    }

    #[inline(always)]
    pub fn intersect<S: Simd>(&self, simd: S, aabbs: &Aabbs, limit: f32) -> Intervals<S> {
        let (mut entries, mut exits) = ([f32x8::splat(simd, 0.0); 3], [f32x8::splat(simd, 0.0); 3]);
        for axis in 0..3 {
            let (inverse, [entered, left]) = (self.inverse[axis], aabbs.faces(simd, self.signs.entry_faces, axis));
            entries[axis] = entered.mul_sub(inverse, self.entry_offsets[axis]);
            exits[axis] = (-left).mul_add(inverse, self.exit_offsets[axis]);
        }
        Intervals {
            entry: entries[0].max(entries[1]).max(entries[2].max(0.0)),
            exit: exits[0].min(exits[1]).min(exits[2].min(limit)),
        }
    }

    #[inline(always)]
    pub fn far_to_near<S: Simd, const MAY_DEFER: bool>(&self, simd: S, orders: &Orders) -> u32x8<S> {
        orders.far_to_near::<S, MAY_DEFER>(simd, self.signs.octant)
    }
}
