//! A box in vector registers, and the exact tests on it that every contender shares.

use backcast::{Aabb, Ray};
use glam::Vec3A;

/// A box that loads with two instructions and never straddles a cache line.
#[derive(Clone, Copy, Debug)]
#[repr(align(32))]
pub(crate) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    #[inline(always)]
    pub fn around(centre: Vec3A, half_extents: Vec3A) -> Self {
        Self { min: centre - half_extents, max: centre + half_extents }
    }

    #[inline(always)]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline(always)]
    pub fn padded(self, padding: f32) -> Self {
        Self { min: self.min - padding, max: self.max + padding }
    }

    #[inline(always)]
    pub fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    #[inline(always)]
    pub fn overlaps(self, other: Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline(always)]
    pub fn distance_squared(self, point: Vec3A) -> f32 {
        (point - point.max(self.min).min(self.max)).length_squared()
    }
}

impl From<Aabb> for Bounds {
    #[inline(always)]
    fn from(aabb: Aabb) -> Self {
        Self { min: aabb.min().into(), max: aabb.max().into() }
    }
}

impl From<Bounds> for Aabb {
    #[inline(always)]
    fn from(bounds: Bounds) -> Self {
        Self::new(bounds.min, bounds.max)
    }
}

impl From<Bounds> for parry3d::bounding_volume::Aabb {
    #[inline(always)]
    fn from(bounds: Bounds) -> Self {
        Self::new(bounds.min.into(), bounds.max.into())
    }
}

impl From<&parry3d::partitioning::BvhNode> for Bounds {
    #[inline(always)]
    fn from(node: &parry3d::partitioning::BvhNode) -> Self {
        Self { min: node.mins().into(), max: node.maxs().into() }
    }
}

/// A ray made ready for the slab test.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Slabs {
    pub origin: Vec3A,
    pub inverse: Vec3A,
}

impl Slabs {
    #[inline(always)]
    pub fn new(ray: Ray) -> Self {
        // Kept finite, so that a ray in the plane of a face gives no NaN.
        let inverse = Vec3A::from(ray.translation()).recip().clamp(Vec3A::MIN, Vec3A::MAX);
        Self { origin: ray.origin().into(), inverse }
    }

    /// The fraction at which the ray, continued past its end, enters the box: 0 from inside, infinity for a miss.
    #[inline(always)]
    pub fn entry(&self, bounds: Bounds) -> f32 {
        let (to_min, to_max) = ((bounds.min - self.origin) * self.inverse, (bounds.max - self.origin) * self.inverse);
        let entry = to_min.min(to_max).max(Vec3A::ZERO).max_element();
        if entry <= to_min.max(to_max).min_element() { entry } else { f32::INFINITY }
    }
}
