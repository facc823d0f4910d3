//! The bounding volumes of a body in its root's frame: a sphere for each part, and an AABB and a sphere around them
//! all.

use crate::math::{Aabb, MAX_LENGTH, Pose, Vec3};
use crate::simd::{Bounds, LANES, Simd, f32x8, f32x16, for_lanes, load_position, load_rows, mask32x8, prelude::*};

/// A part's bounds are grown by this share of its size, which covers the tolerance of every exact test.
pub(crate) const SHAPE_SLACK: f32 = 1e-4;

/// Blending and composing poses, and the exact tests, round by a few units in the last place of the root's position...
pub(crate) const POSITION_SLACK: f32 = 2e-6;
/// ...and of a point's distance from the root, where a quaternion's own rounding counts as well.
pub(crate) const ROTATION_SLACK: f32 = 4e-6;

/// More than any body reaches, with the largest shape, offset and local pose.
const MAX_RADIUS: f32 = 100.0 * MAX_LENGTH;

/// The numbers that are loaded of a pose, and the poses in a vector of sixteen.
const QUAD: usize = 4;

/// [`Bounds::FACES`], a bit each.
const FACE_LANES: u64 = 0b0111_0111;

/// The bounding spheres of eight parts.
#[derive(Default)]
#[repr(C, align(32))]
pub(crate) struct Spheres {
    /// The radii around each bone, which hold the part however the bone rotates.
    pub reaches: [f32; LANES],
    /// The centres and radii around each shape, for a rigid body.
    centers: [[f32; LANES]; 3],
    pub radii: [f32; LANES],
    /// A bit for each part, and for each that is enabled.
    pub used: u8,
    pub enabled: u8,
}

impl Spheres {
    /// For up to eight parts, each given as its shape's centre, the shape's radius and its reach from the bone,
    /// and whether it is enabled.
    pub fn new(parts: impl Iterator<Item = (Vec3, f32, f32, bool)>) -> Self {
        let mut spheres = Self::default();
        for (lane, (center, radius, reach, is_enabled)) in parts.enumerate() {
            spheres.reaches[lane] = reach * (1.0 + SHAPE_SLACK);
            spheres.radii[lane] = radius * (1.0 + SHAPE_SLACK);
            for (row, coordinate) in spheres.centers.iter_mut().zip(center.to_array()) {
                row[lane] = coordinate;
            }
            spheres.used |= 1 << lane;
            spheres.enabled |= u8::from(is_enabled) << lane;
        }
        spheres
    }

    /// The centres and radii around the parts, if their bones have these positions, or none as the body is rigid.
    #[inline(always)]
    pub fn around_parts<S: Simd>(&self, simd: S, bones: Option<[f32x8<S>; 3]>) -> ([f32x8<S>; 3], f32x8<S>) {
        match bones {
            Some(rows) => (rows, f32x8::load_array_ref(simd, &self.reaches)),
            None => (self.center_rows(simd), f32x8::load_array_ref(simd, &self.radii)),
        }
    }

    #[inline(always)]
    pub fn center_rows<S: Simd>(&self, simd: S) -> [f32x8<S>; 3] {
        load_rows(simd, &self.centers)
    }
}

/// An AABB and a sphere around a whole body, in one vector.
///
/// It is laid out as [`Bounds`], whose first spare holds a limit on the radius. The sphere lies about the root, and
/// reaches to that limit or around the AABB, whichever is less.
#[derive(Clone, Copy)]
pub(crate) struct Extent(Bounds);

impl Extent {
    pub fn new(aabb: Aabb, radius: f32) -> Self {
        let mut bounds = Bounds::new(aabb);
        bounds.0[3] = radius;
        Self(bounds)
    }

    /// Around parts whose bones have these poses, however those rotate. Also says whether the poses are surely valid,
    /// which costs next to nothing once they are loaded.
    #[inline(always)]
    pub fn around_bones<S: Simd>(simd: S, spheres: &[Spheres], poses: &[Pose]) -> (Self, bool) {
        let (mut low, mut sum) = (f32x16::splat(simd, f32::INFINITY), f32x16::splat(simd, 0.0));
        let mut high = -low;
        macro_rules! take_in {
            ($poses:expr, $reaches:expr) => {
                let [a, b, c, d] = for_lanes!(lane < QUAD => load_position(simd, $poses(lane)));
                let positions = a.combine(b).combine(c.combine(d));
                let reaches = f32x16::load_array(simd, for_lanes!(lane < QUAD * QUAD => $reaches[lane / QUAD]));
                (low, high) = (low.min(positions - reaches), high.max(positions + reaches));
                sum = positions.mul_add(positions, sum);
            };
        }
        let (groups, rest) = poses.as_chunks::<LANES>();
        for (group, Spheres { reaches, .. }) in groups.iter().zip(spheres) {
            take_in!(|lane: usize| &group[lane], reaches[..QUAD]);
            take_in!(|lane: usize| &group[QUAD + lane], reaches[QUAD..]);
        }
        for (half, rest) in rest.chunks(QUAD).enumerate() {
            take_in!(
                |lane: usize| &rest[lane.min(rest.len() - 1)],
                spheres[groups.len()].reaches[half * QUAD..][..QUAD]
            );
        }
        let ((a, b), (c, d)) = (low.split(), (-high).split());
        let ((a, b), (c, d)) = (a.min(b).split(), c.min(d).split());
        let (is_limit, bounds) = (mask32x8::from_bitmask(simd, 1 << 3), a.combine(c).min(b.combine(d)));
        // A bad rotation is bad in every component, so the one that was loaded tells.
        let are_valid = sum.simd_le(0.5 * MAX_LENGTH * MAX_LENGTH).all_true();
        (Self(Bounds::store(is_limit.select(f32x8::splat(simd, MAX_RADIUS), bounds))), are_valid)
    }

    /// The limit on its radius.
    #[inline(always)]
    pub fn radius(&self) -> f32 {
        self.0.0[3]
    }

    /// The identity of a union.
    pub const EMPTY: Self = Self(Bounds::EMPTY);

    /// Around both. Neither may have a limit on its radius, which only the extent of a rigid body has.
    #[inline(always)]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self(self.0.union(&other.0))
    }

    /// Whether its AABB holds the other's.
    #[inline(always)]
    pub fn contains<S: Simd>(&self, simd: S, other: &Self) -> bool {
        self.0.load(simd).simd_le(other.0.load(simd)).to_bitmask() & FACE_LANES == FACE_LANES
    }

    /// With its AABB grown on every side, by a share of its longest side.
    #[inline(always)]
    #[must_use]
    pub fn grown<S: Simd>(&self, simd: S, share: f32) -> Self {
        // The spares are not negative, so they never count as the longest.
        let (bounds, (low, negated_high)) = (self.0.load(simd), self.0.load(simd).split());
        let grown = bounds + share * (low + negated_high).reduce_min();
        Self(Bounds::store(mask32x8::from_bitmask(simd, FACE_LANES).select(grown, bounds)))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        self.0.load(simd)
    }
}
