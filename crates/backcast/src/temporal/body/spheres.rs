//! The bounding volumes of a body in its root's frame: a sphere for each part, and a box and a sphere around them all.

use crate::math::{Aabb, Vec3};
use crate::simd::{Boxes, LANES, Simd, f32x4, f32x8, load_rows, prelude::*};

/// A part's bounds are grown by this share of its size, which covers the tolerance of every exact test.
pub(crate) const SHAPE_SLACK: f32 = 1e-4;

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

/// A box and a sphere around a whole body, as two vectors.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(crate) struct Extent {
    /// The box's centre, and then the radius of the sphere, which lies about the root.
    center_and_radius: [f32; 4],
    /// The box's half sizes, and a spare that is a number.
    half_sizes: [f32; 4],
}

impl Extent {
    pub(super) fn new(Aabb { min, max }: Aabb, radius: f32) -> Self {
        let (center, half) = ((min + max) * 0.5, (max - min) * 0.5);
        Self { center_and_radius: [center.x, center.y, center.z, radius], half_sizes: [half.x, half.y, half.z, 0.0] }
    }

    /// Around boxes that [`Spheres::grow_around_bones`] has grown.
    #[inline(always)]
    pub fn around<S: Simd>(simd: S, boxes: &Boxes) -> Self {
        let (low, negated_high) = boxes.union(simd).load(simd).split();
        // The sum of the farthest corner's coordinates is a little more than its length, and needs no square root.
        let [a, b, c, _] = low.min(negated_high).to_array();
        let [x, y, z, _] = ((low - negated_high) * 0.5).to_array();
        Self { center_and_radius: [x, y, z, -(a + b + c)], half_sizes: ((low + negated_high) * -0.5).to_array() }
    }

    #[inline]
    pub fn radius(&self) -> f32 {
        self.center_and_radius[3]
    }

    /// The box's centre followed by the radius, and the box's half sizes.
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> (f32x4<S>, f32x4<S>) {
        (f32x4::load_array_ref(simd, &self.center_and_radius), f32x4::load_array_ref(simd, &self.half_sizes))
    }
}
