//! The private quaternion, with a slerp that needs no trigonometry.

use super::{Condition, Real, Vector};
use std::ops::Mul;

/// The slerp series stops at terms this small. Each term is under half the last, so the rest sum to less than this.
const SLERP_CUTOFF: f32 = 1e-7;

/// While 1 − cos φ is below this, which is a rotation of 36°, the terms after the third are below the cutoff.
const SHORT_ARC: f32 = 0.05;

/// For the series' term `i`, from 1: `i²` and `1 / (i (2i + 1))`. 180°, the worst case, needs 19 terms.
const SLERP_TERMS: [(f32, f32); 24] = {
    let mut terms = [(0.0, 0.0); 24];
    let mut index = 0;
    while index < terms.len() {
        let i = (index + 1) as f32;
        terms[index] = (i * i, 1.0 / (i * (2.0 * i + 1.0)));
        index += 1;
    }
    terms
};

/// A rotation, as x, y, z, w.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(transparent)]
pub(crate) struct Quat<R = f32>(pub [R; 4]);

impl Quat {
    pub const IDENTITY: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// A quaternion whose squared length is this near 1 counts as unit. Rounding alone leaves a normalised one nearer,
    /// so normalising twice changes no bit.
    pub const UNIT_TOLERANCE: f64 = 5e-7;

    /// A rotation by θ moves the quaternion along a chord of 2 sin(θ/4). Their ratio peaks at 180°: π/√2.
    pub const ANGLE_PER_CHORD: f32 = 2.2215;

    /// Scales to unit length. The zero quaternion gives infinities and a non-finite one NaNs, in every component, so
    /// any one component tells whether and how a rotation is bad.
    #[inline]
    pub fn normalized(self) -> Self {
        let length_squared = self.length_squared();
        if self.is_unit() {
            self
        } else if length_squared == 0.0 {
            Self([f32::INFINITY; 4])
        } else if length_squared.is_finite() {
            let scale = 1.0 / length_squared.sqrt();
            Self(self.0.map(|c| (f64::from(c) * scale) as f32))
        } else {
            Self([f32::NAN; 4])
        }
    }

    /// Whether [`Self::normalized`] leaves it as it is.
    #[inline(always)]
    pub fn is_unit(self) -> bool {
        (self.length_squared() - 1.0).abs() <= Self::UNIT_TOLERANCE
    }

    #[inline(always)]
    fn length_squared(self) -> f64 {
        let [x, y, z, w] = self.0;
        let (x, y, z, w) = (f64::from(x), f64::from(y), f64::from(z), f64::from(w));
        (x * x + y * y) + (z * z + w * w)
    }

    /// Whether it [is](Self::is) the identity. Comparing the bits takes one branch, where comparing floats takes eight.
    #[inline(always)]
    pub fn is_identity(self) -> bool {
        let [x, y, z, w] = self.0.map(f32::to_bits);
        (x | y | z) << 1 | (w ^ 1f32.to_bits()) == 0
    }

    /// At least the angle, in radians, of the shortest rotation to `other`, and at most 12 % more.
    #[inline(always)]
    pub fn angle_bound(self, other: Self) -> f32 {
        let chord = self.plus(other.scaled(-1.0f32.copysign(self.dot(other))));
        Self::ANGLE_PER_CHORD * chord.dot(chord).sqrt()
    }
}

impl<R: Real> Quat<R> {
    /// `==` without a branch for each component.
    #[inline(always)]
    pub fn is(self, other: Self) -> R::Mask {
        let ([x, y, z, w], [a, b, c, d]) = (self.0, other.0);
        x.equals(a) & y.equals(b) & z.equals(c) & w.equals(d)
    }

    /// [`Quat::is_identity`] for each lane.
    #[inline(always)]
    pub fn are_identity(self) -> R::Mask {
        let (zero, one) = (self.0[0].zero(), self.0[0].one());
        self.is(Self([zero, zero, zero, one]))
    }
}

impl<R: Real<Scalar = f32>> Quat<R> {
    #[inline(always)]
    pub(super) fn select(mask: R::Mask, Self([x, y, z, w]): Self, Self([a, b, c, d]): Self) -> Self {
        Self([R::select(mask, x, a), R::select(mask, y, b), R::select(mask, z, c), R::select(mask, w, d)])
    }

    /// One Newton step towards unit length, which undoes the drift of a product or a blend.
    #[inline(always)]
    fn renormalized(self) -> Self {
        let squared = self.dot(self);
        self.scaled(squared.constant(1.5) - squared.constant(0.5) * squared)
    }

    #[inline(always)]
    fn scaled(self, factor: R) -> Self {
        let [x, y, z, w] = self.0;
        Self([x * factor, y * factor, z * factor, w * factor])
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let ([x, y, z, w], [a, b, c, d]) = (self.0, other.0);
        Self([x + a, y + b, z + c, w + d])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        let ([x, y, z, w], [a, b, c, d]) = (self.0, other.0);
        (x * a + z * c) + (y * b + w * d)
    }

    #[inline(always)]
    pub fn vector(self) -> Vector<R> {
        Vector::new(self.0[0], self.0[1], self.0[2])
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        let [x, y, z, w] = self.0;
        Self([-x, -y, -z, w])
    }

    #[inline(always)]
    pub fn rotate(self, v: Vector<R>) -> Vector<R> {
        let twice_cross = self.vector().cross(v) * v.x.constant(2.0);
        v + twice_cross * self.0[3] + self.vector().cross(twice_cross)
    }

    /// The shortest-arc blend, for `alpha` between 0 and 1.
    ///
    /// Each end's weight, sin(tφ) / sin φ, is a power series in cos φ − 1 (Eberly, "A Fast and Accurate Algorithm for
    /// Computing SLERP").
    #[inline(always)]
    pub fn slerp(self, other: Self, alpha: R) -> Self {
        let is_still = self.is(other);
        if is_still.exits_early() {
            return self;
        }
        let cosine = self.dot(other);
        let (base, s, t) = (cosine.abs() - alpha.one(), alpha.one() - alpha, alpha);
        let is_short = base.constant(-SHORT_ARC).is_below(base);
        let (mut from_weight, mut to_weight) = (short_slerp_weight(s, base), short_slerp_weight(t, base));
        if !is_short.all_lanes() {
            from_weight = R::select(is_short, from_weight, s.zip_lanes(base, slerp_weight));
            to_weight = R::select(is_short, to_weight, t.zip_lanes(base, slerp_weight));
        }
        let to_weight = to_weight.copysign(cosine + cosine.zero());
        Self::select(is_still, self, self.scaled(from_weight).plus(other.scaled(to_weight)).renormalized())
    }
}

/// sin(tφ) / sin φ, where `base` is cos φ − 1.
#[inline(never)]
fn slerp_weight(t: f32, base: f32) -> f32 {
    let (mut term, mut weight) = (t, t);
    for &(square, scale) in &SLERP_TERMS {
        term *= (t * t - square) * (scale * base);
        weight += term;
        if term < SLERP_CUTOFF {
            break;
        }
    }
    weight
}

/// The series' first three terms, without a branch.
#[inline(always)]
fn short_slerp_weight<R: Real<Scalar = f32>>(t: R, base: R) -> R {
    #[inline(always)]
    fn factor<R: Real<Scalar = f32>>(t: R, (square, scale): (f32, f32)) -> R {
        (t * t - t.constant(square)) * t.constant(scale)
    }
    let first = t * factor(t, SLERP_TERMS[0]);
    let second = first * factor(t, SLERP_TERMS[1]);
    (t + first * base) + (base * base) * (second + second * factor(t, SLERP_TERMS[2]) * base)
}

impl<R: Real<Scalar = f32>> Mul for Quat<R> {
    type Output = Self;

    /// `other` first, then `self`. If `other` is the identity, no bit changes.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        let is_unchanged = other.are_identity();
        if is_unchanged.exits_early() {
            return self;
        }
        let (a, b) = (self.vector(), other.vector());
        let vector = b * self.0[3] + a * other.0[3] + a.cross(b);
        let product = Self([vector.x, vector.y, vector.z, self.0[3] * other.0[3] - a.dot(b)]);
        Self::select(is_unchanged, self, product.renormalized())
    }
}
