//! The private quaternion, with a slerp that needs no trigonometry.

use super::Vec3;
use std::ops::Mul;

/// A quaternion whose squared length is this near 1 counts as unit. Rounding alone leaves a normalised one nearer, so
/// normalising twice changes no bit.
const UNIT_TOLERANCE: f64 = 5e-7;

/// The slerp series stops at terms this small. Each term is under half the last, so the rest sum to less than this.
const SLERP_CUTOFF: f32 = 2e-7;

/// For the series' term `i`, from 1: `i²` and `1 / (i (2i + 1))`. A half turn, the worst case, needs 19 terms.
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
pub(crate) struct Quat(pub [f32; 4]);

impl Quat {
    pub const IDENTITY: Self = Self([0.0, 0.0, 0.0, 1.0]);

    /// Scales to unit length. The zero quaternion gives infinities and a non-finite one NaNs, in every component, so
    /// any one component tells whether and how a rotation is bad.
    #[inline]
    pub fn normalized(self) -> Self {
        let [x, y, z, w] = self.0.map(f64::from);
        let length_squared = (x * x + y * y) + (z * z + w * w);
        if (length_squared - 1.0).abs() <= UNIT_TOLERANCE {
            self
        } else if length_squared == 0.0 {
            Self([f32::INFINITY; 4])
        } else if length_squared.is_finite() {
            let scale = 1.0 / length_squared.sqrt();
            Self([x, y, z, w].map(|c| (c * scale) as f32))
        } else {
            Self([f32::NAN; 4])
        }
    }

    /// One Newton step towards unit length, which undoes the drift of a product or a blend.
    #[inline(always)]
    fn renormalized(self) -> Self {
        self.scaled(1.5 - 0.5 * self.dot(self))
    }

    #[inline(always)]
    fn scaled(self, factor: f32) -> Self {
        let [x, y, z, w] = self.0;
        Self([x * factor, y * factor, z * factor, w * factor])
    }

    #[inline(always)]
    fn plus(self, other: Self) -> Self {
        let ([x, y, z, w], [a, b, c, d]) = (self.0, other.0);
        Self([x + a, y + b, z + c, w + d])
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32 {
        let ([x, y, z, w], [a, b, c, d]) = (self.0, other.0);
        (x * a + z * c) + (y * b + w * d)
    }

    #[inline(always)]
    fn vector(self) -> Vec3 {
        Vec3::new(self.0[0], self.0[1], self.0[2])
    }

    #[inline(always)]
    pub fn inverse(self) -> Self {
        let [x, y, z, w] = self.0;
        Self([-x, -y, -z, w])
    }

    #[inline(always)]
    pub fn rotate(self, v: Vec3) -> Vec3 {
        let twice_cross = self.vector().cross(v) * 2.0;
        v + twice_cross * self.0[3] + self.vector().cross(twice_cross)
    }

    /// The rotated X, Y and Z axes.
    #[inline(always)]
    pub fn axes(self) -> [Vec3; 3] {
        let [x, y, z, w] = self.0;
        let (x2, y2, z2) = (x + x, y + y, z + z);
        let (xx, yy, zz, xy, xz, yz) = (x * x2, y * y2, z * z2, x * y2, x * z2, y * z2);
        let (wx, wy, wz) = (w * x2, w * y2, w * z2);
        [
            Vec3::new(1.0 - (yy + zz), xy + wz, xz - wy),
            Vec3::new(xy - wz, 1.0 - (xx + zz), yz + wx),
            Vec3::new(xz + wy, yz - wx, 1.0 - (xx + yy)),
        ]
    }

    /// At least the angle, in radians, of the shortest turn to `other`, and at most 12 % more.
    #[inline(always)]
    pub fn angle_bound(self, other: Self) -> f32 {
        /// A turn by θ moves the quaternion along a chord of 2 sin(θ/4). Their ratio peaks at a half turn: π/√2.
        const ANGLE_PER_CHORD: f32 = 2.2215;
        let chord = self.plus(other.scaled(-1.0f32.copysign(self.dot(other))));
        ANGLE_PER_CHORD * chord.dot(chord).sqrt()
    }

    /// The shortest-arc blend, for `alpha` from 0 to 1.
    ///
    /// Each end's weight, sin(tφ) / sin φ, is a power series in cos φ − 1 (Eberly, "A Fast and Accurate Algorithm for
    /// Computing SLERP"). The small turns between ticks need two terms.
    #[inline(always)]
    pub fn slerp(self, other: Self, alpha: f32) -> Self {
        if alpha == 0.0 || self == other {
            return self;
        }
        let cosine = self.dot(other);
        let base = cosine.abs() - 1.0;
        let (s, t) = (1.0 - alpha, alpha);
        let (mut from_term, mut to_term, mut from_weight, mut to_weight) = (s, t, s, t);
        for &(square, scale) in &SLERP_TERMS {
            from_term *= (s * s - square) * (scale * base);
            to_term *= (t * t - square) * (scale * base);
            from_weight += from_term;
            to_weight += to_term;
            if from_term + to_term < SLERP_CUTOFF {
                break;
            }
        }
        let to_weight = if cosine < 0.0 { -to_weight } else { to_weight };
        self.scaled(from_weight).plus(other.scaled(to_weight)).renormalized()
    }
}

impl Mul for Quat {
    type Output = Self;

    /// `other` first, then `self`. The identity changes no bit.
    #[inline(always)]
    fn mul(self, other: Self) -> Self {
        if self == Self::IDENTITY {
            return other;
        }
        if other == Self::IDENTITY {
            return self;
        }
        let (a, b) = (self.vector(), other.vector());
        let vector = b * self.0[3] + a * other.0[3] + a.cross(b);
        Self([vector.x, vector.y, vector.z, self.0[3] * other.0[3] - a.dot(b)]).renormalized()
    }
}
