//! Arithmetic that is written once for one number and for a vector of them, with the same bits in each lane.

use std::ops::{Add, BitAnd, BitOr, Div, Mul, Neg, Not, Sub};

/// A float, or several in lanes. Every operation is one that IEEE 754 rounds exactly.
pub(crate) trait Real:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self> + Neg<Output = Self>
{
    type Scalar: From<f32>;
    type Mask: Condition;

    /// `value` in every lane. A vector can only be made from another, which proves that the processor has its
    /// instructions.
    fn constant(self, value: Self::Scalar) -> Self;
    fn abs(self) -> Self;
    fn sqrt(self) -> Self;
    fn copysign(self, sign: Self) -> Self;
    fn is_below(self, other: Self) -> Self::Mask;
    fn is_at_most(self, other: Self) -> Self::Mask;
    fn equals(self, other: Self) -> Self::Mask;
    fn select(mask: Self::Mask, if_true: Self, if_false: Self) -> Self;
    /// Applies a scalar function to each lane, for a rare case that is not worth vector code.
    fn zip_lanes(self, other: Self, f: fn(Self::Scalar, Self::Scalar) -> Self::Scalar) -> Self;

    #[inline(always)]
    fn zero(self) -> Self {
        self.constant(0.0.into())
    }

    #[inline(always)]
    fn one(self) -> Self {
        self.constant(1.0.into())
    }
}

/// A [`Real`] of single precision.
pub(crate) trait Single: Real<Scalar = f32> {
    type Double: Real<Scalar = f64>;

    fn to_double(self) -> Self::Double;
    /// Rounds to the nearest.
    fn from_double(double: Self::Double) -> Self;
}

impl Single for f32 {
    type Double = f64;

    #[inline(always)]
    fn to_double(self) -> f64 {
        self.into()
    }

    #[inline(always)]
    fn from_double(double: f64) -> Self {
        double as f32
    }
}

/// A `bool` for each lane.
pub(crate) trait Condition: Copy + BitAnd<Output = Self> + BitOr<Output = Self> + Not<Output = Self> {
    /// A bit for each.
    fn lanes(self) -> u8;
    fn all_lanes(self) -> bool;

    /// Whether to take an early exit that does not change the result. A scalar does if this holds. A packet never does:
    /// its lanes seldom agree, so the branch would cost more than it saves.
    fn exits_early(self) -> bool;
}

impl Condition for bool {
    #[inline(always)]
    fn lanes(self) -> u8 {
        self.into()
    }

    #[inline(always)]
    fn all_lanes(self) -> bool {
        self
    }

    #[inline(always)]
    fn exits_early(self) -> bool {
        self
    }
}

macro_rules! impl_real {
    ($($float:ty),*) => {$(
        impl Real for $float {
            type Scalar = Self;
            type Mask = bool;

            #[inline(always)]
            fn constant(self, value: Self) -> Self {
                value
            }
            #[inline(always)]
            fn abs(self) -> Self {
                self.abs()
            }
            #[inline(always)]
            fn sqrt(self) -> Self {
                self.sqrt()
            }
            #[inline(always)]
            fn copysign(self, sign: Self) -> Self {
                self.copysign(sign)
            }
            #[inline(always)]
            fn is_below(self, other: Self) -> bool {
                self < other
            }
            #[inline(always)]
            fn is_at_most(self, other: Self) -> bool {
                self <= other
            }
            #[inline(always)]
            fn equals(self, other: Self) -> bool {
                self == other
            }
            #[inline(always)]
            fn select(mask: bool, if_true: Self, if_false: Self) -> Self {
                if mask { if_true } else { if_false }
            }
            #[inline(always)]
            fn zip_lanes(self, other: Self, f: fn(Self, Self) -> Self) -> Self {
                f(self, other)
            }
        }
    )*};
}
impl_real!(f32, f64);
