//! The private double-precision vector, in which exact shape queries work.
//!
//! Scalar `f64` costs about what scalar `f32` does. It holds the difference of two nearby `f32` positions exactly, and
//! a product of six lengths without overflow.

use super::Vec3;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// [`min`](super::min) for `f64`. It gives `b` if `a` is NaN.
#[inline(always)]
pub(crate) fn dmin(a: f64, b: f64) -> f64 {
    if a < b { a } else { b }
}

/// [`max`](super::max) for `f64`. It gives `b` if `a` is NaN.
#[inline(always)]
pub(crate) fn dmax(a: f64, b: f64) -> f64 {
    if a > b { a } else { b }
}

/// The number within `-limit..=limit` that is nearest to `value`.
#[inline(always)]
pub(crate) fn clamp_to(value: f64, limit: f64) -> f64 {
    dmin(dmax(value, -limit), limit)
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct DVec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl DVec3 {
    pub const ZERO: Self = Self::splat(0.0);
    pub const X: Self = Self::new(1.0, 0.0, 0.0);
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);
    pub const Z: Self = Self::new(0.0, 0.0, 1.0);

    #[inline(always)]
    pub const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub const fn splat(value: f64) -> Self {
        Self::new(value, value, value)
    }

    #[inline(always)]
    pub const fn from_array([x, y, z]: [f64; 3]) -> Self {
        Self { x, y, z }
    }

    #[inline(always)]
    pub const fn to_array(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }

    /// Rounds to the nearest `f32`s.
    #[inline(always)]
    pub fn to_f32(self) -> [f32; 3] {
        [self.x as f32, self.y as f32, self.z as f32]
    }

    #[inline(always)]
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        Self::new(f(self.x), f(self.y), f(self.z))
    }

    #[inline(always)]
    pub fn zip(self, other: Self, f: impl Fn(f64, f64) -> f64) -> Self {
        Self::new(f(self.x, other.x), f(self.y, other.y), f(self.z, other.z))
    }

    /// The product on each axis.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        self.zip(other, Mul::mul)
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f64 {
        self.times(other).sum()
    }

    #[inline(always)]
    pub fn sum(self) -> f64 {
        self.x + self.y + self.z
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        self.cycled().times(other.cycled().cycled()) - self.cycled().cycled().times(other.cycled())
    }

    /// The components in the order y, z, x.
    #[inline(always)]
    pub fn cycled(self) -> Self {
        Self::new(self.y, self.z, self.x)
    }

    #[inline(always)]
    pub fn length_squared(self) -> f64 {
        self.dot(self)
    }

    #[inline(always)]
    pub fn length(self) -> f64 {
        self.length_squared().sqrt()
    }

    /// The unit vector, or `None` for zero.
    #[inline(always)]
    pub fn unit(self) -> Option<Self> {
        let length = self.length();
        (length > 0.0).then(|| self / length)
    }

    /// Some vector at right angles to this one, which is zero only if this one is.
    #[inline(always)]
    pub fn perpendicular(self) -> Self {
        if self.x.abs() > self.z.abs() { Self::new(-self.y, self.x, 0.0) } else { Self::new(0.0, -self.z, self.y) }
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        self.map(f64::abs)
    }

    /// These magnitudes with the other's signs.
    #[inline(always)]
    pub fn copysign(self, signs: Self) -> Self {
        self.zip(signs, f64::copysign)
    }

    /// The corners of the box with these half extents. Bits 0, 1 and 2 of an index pick the upper side on X, Y and Z.
    pub fn box_corners(self) -> [Self; 8] {
        std::array::from_fn(|index| {
            self.times(Self::from_array([1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 })))
        })
    }

    #[inline(always)]
    pub fn min_element(self) -> f64 {
        dmin(dmin(self.x, self.y), self.z)
    }

    /// The axis of the first component that equals `value`, or else Z.
    #[inline(always)]
    pub fn axis_of(self, value: f64) -> Self {
        let (on_x, on_y) = (self.x == value, self.y == value);
        Self::new(on_x.into(), (on_y & !on_x).into(), (!on_x & !on_y).into())
    }

    #[inline(always)]
    pub fn max_element(self) -> f64 {
        dmax(dmax(self.x, self.y), self.z)
    }
}

impl From<Vec3> for DVec3 {
    #[inline(always)]
    fn from(narrow: Vec3) -> Self {
        Self::new(narrow.x.into(), narrow.y.into(), narrow.z.into())
    }
}

impl From<DVec3> for Vec3 {
    /// Rounds to the nearest `f32`s.
    #[inline(always)]
    fn from(wide: DVec3) -> Self {
        Self::from_array(wide.to_f32())
    }
}

impl From<[f32; 3]> for DVec3 {
    #[inline(always)]
    fn from(narrow: [f32; 3]) -> Self {
        Vec3::from_array(narrow).into()
    }
}

impl Add for DVec3 {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, Add::add)
    }
}

impl Sub for DVec3 {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, Sub::sub)
    }
}

impl Mul<f64> for DVec3 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self.map(|c| c * factor)
    }
}

impl Div<f64> for DVec3 {
    type Output = Self;
    /// By way of the reciprocal, whose rounding is lost when the answer becomes `f32`.
    #[inline(always)]
    fn div(self, divisor: f64) -> Self {
        self.times(Self::splat(divisor.recip()))
    }
}

impl Neg for DVec3 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        self.map(Neg::neg)
    }
}
