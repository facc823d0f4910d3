//! The bounding volumes of a body in its root's frame: a sphere for each part, and a box and a sphere around them all.

use crate::math::{Aabb, MAX_LENGTH, Vec3, min};
use crate::simd::{Bounds, Boxes, LANES, Simd, f32x4, f32x8, load_rows, mask32x8, prelude::*};

/// A part's bounds are grown by this share of its size, which covers the tolerance of every exact test.
pub(crate) const SHAPE_SLACK: f32 = 1e-4;

/// More than any body reaches, with the largest shape, offset and local pose.
const MAX_RADIUS: f32 = 100.0 * MAX_LENGTH;

/// The bounding spheres of eight parts.
#[derive(Default)]
#[repr(C, align(32))]
pub(crate) struct Spheres {
    /// The radii around each bone, which hold the part however the bone turns.
    pub reaches: [f32; LANES],
    /// The centres and radii around each shape, for a rigid body.
    centers: [[f32; LANES]; 3],
    pub radii: [f32; LANES],
    /// All bits for a lane without a part, and none for the rest.
    pub unused: [u32; LANES],
}

impl Spheres {
    /// For up to eight parts, each given as its shape's centre, the shape's radius and its reach from the bone.
    pub(super) fn new(parts: impl Iterator<Item = (Vec3, f32, f32)>) -> Self {
        let mut spheres = Self { unused: [u32::MAX; LANES], ..Self::default() };
        for (lane, (center, radius, reach)) in parts.enumerate() {
            spheres.reaches[lane] = reach * (1.0 + SHAPE_SLACK);
            spheres.radii[lane] = radius * (1.0 + SHAPE_SLACK);
            for (row, coordinate) in spheres.centers.iter_mut().zip(center.to_array()) {
                row[lane] = coordinate;
            }
            spheres.unused[lane] = 0;
        }
        spheres
    }

    /// Grows each box to hold a part whose bone is at these positions, however that turns.
    #[inline(always)]
    pub fn grow_around_bones<S: Simd>(&self, boxes: &mut Boxes, positions: [f32x8<S>; 3]) {
        boxes.grow_around_spheres(positions, f32x8::load_array_ref(positions[0].simd, &self.reaches));
    }

    #[inline(always)]
    pub fn center_rows<S: Simd>(&self, simd: S) -> [f32x8<S>; 3] {
        load_rows(simd, &self.centers)
    }
}

/// A box and a sphere around a whole body, in one vector.
///
/// It is laid out as [`Bounds`], whose first spare holds a limit on the radius. The sphere lies about the root, and
/// reaches to that limit or around the box, whichever is less.
#[derive(Clone, Copy)]
pub(crate) struct Extent(Bounds);

impl Extent {
    pub(super) fn new(aabb: Aabb, radius: f32) -> Self {
        let mut bounds = Bounds::new(aabb);
        bounds.0[3] = radius;
        Self(bounds)
    }

    /// Around boxes that [`Spheres::grow_around_bones`] has grown.
    #[inline(always)]
    pub fn around<S: Simd>(simd: S, boxes: &Boxes) -> Self {
        let is_limit = mask32x8::from_bitmask(simd, 1 << 3);
        Self(Bounds::store(is_limit.select(f32x8::splat(simd, MAX_RADIUS), boxes.union(simd).load(simd))))
    }

    /// Holds nothing.
    pub const EMPTY: Self = Self(Bounds::EMPTY);

    /// Around both. Neither may have a limit on its radius, which only the extent of a rigid body has.
    #[inline(always)]
    #[must_use]
    pub fn union(&self, other: &Self) -> Self {
        Self(self.0.union(&other.0))
    }

    /// Whether its box holds the other's.
    #[inline(always)]
    pub fn contains(&self, other: &Self) -> bool {
        self.0.contains(&other.0)
    }

    /// With its box grown on every side, by a share of its longest side.
    #[inline(always)]
    #[must_use]
    pub fn grown(&self, share: f32) -> Self {
        let Aabb { min, max } = self.0.aabb();
        Self::new(self.0.aabb().padded(share * (max - min).max_element()), self.0.0[3])
    }

    /// The lower corner followed by the limit on the radius, and the negated upper corner.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> (f32x4<S>, f32x4<S>) {
        self.0.load(simd).split()
    }

    #[inline(always)]
    pub fn radius<S: Simd>(&self, simd: S) -> f32 {
        // The sum of the farthest corner's coordinates is a little more than its length, and needs no square root.
        let (low, negated_high) = self.load(simd);
        let [x, y, z, _] = low.min(negated_high).to_array();
        min(-(x + y + z), low[3])
    }
}
