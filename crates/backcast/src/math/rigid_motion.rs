//! A blend of two poses in double precision, as a function of time.
//!
//! [`Pose::blend`] rounds each pose that it gives, so its path has jumps, in which a point can tunnel through an open
//! surface. This is the smooth path that it rounds.

use super::{DVec3, Frame, Pose, Quat};

/// Below this, [`ARCTANGENT_TERMS`] terms of the series reach the precision of `f64`.
const SMALL_TANGENT: f64 = 0.125;
const ARCTANGENT_TERMS: u8 = 9;

/// Terms of the sine and cosine series that reach the precision of `f64` up to π/2.
const SINE_TERMS: u8 = 10;
/// Below this angle half as many terms suffice. One tick's rotation mostly is below it.
const SMALL_ANGLE: f64 = 0.125;

/// A pose that translates linearly and rotates at a constant rate about one axis, as a fraction runs from 0 to 1.
#[derive(Clone, Copy)]
pub(crate) struct RigidMotion {
    pub start: DVec3,
    pub shift: DVec3,
    /// A unit vector in the outer frame, or zero if it does not rotate.
    pub axis: DVec3,
    /// In radians, and not negative.
    pub angle: f64,
    /// The base rotation. At the fraction 0 it has rotated from there by `start_angle`.
    rotation: Quat,
    start_angle: f64,
}

impl RigidMotion {
    /// A pure translation.
    pub fn straight(from: &Pose, shift: DVec3) -> Self {
        let (start, rotation) = (from.position.into(), from.rotation);
        Self { start, shift, axis: DVec3::ZERO, angle: 0.0, rotation, start_angle: 0.0 }
    }

    /// The blend of two poses, along the shortest arc.
    pub fn between(from: &Pose, to: &Pose) -> Self {
        let straight = Self::straight(from, DVec3::from(to.position) - from.position.into());
        if from.rotation.is(to.rotation) {
            return straight;
        }
        let ((a, a_w), (b, b_w)) = (widened(from.rotation), widened(to.rotation));
        // Near 180°, the arc must be the one that the rounded blend takes.
        let sign = 1f64.copysign((from.rotation.dot(to.rotation) + 0.0).into());
        let (vector, w) = ((b * a_w - a * b_w + a.cross(b)) * sign, (a_w * b_w + a.dot(b)) * sign);
        let sine = vector.length();
        let quarter_tangent = sine / ((sine * sine + w * w).sqrt() + w);
        if sine > 0.0 {
            Self { axis: vector / sine, angle: 4.0 * arctangent(quarter_tangent), ..straight }
        } else {
            straight
        }
    }

    /// The motion between two fractions. It runs backwards if `to` is below `from`.
    #[must_use]
    pub fn part(&self, [from, to]: [f64; 2]) -> Self {
        let (start, sign) = (self.position(from), 1f64.copysign(to - from));
        Self {
            start,
            shift: self.position(to) - start,
            axis: self.axis * sign,
            angle: self.angle * (to - from).abs(),
            start_angle: (self.start_angle + self.angle * from) * sign,
            rotation: self.rotation,
        }
    }

    #[inline]
    pub fn position(&self, fraction: f64) -> DVec3 {
        self.start + self.shift * fraction
    }

    #[inline(always)]
    pub fn frame(&self, fraction: f64) -> Frame {
        let (vector, w) = self.rotation(fraction);
        Frame::new(self.position(fraction), vector, w)
    }

    /// The nearest pose to [`Self::frame`].
    pub fn pose(&self, fraction: f64) -> Pose {
        let (vector, w) = self.rotation(fraction);
        let [x, y, z] = vector.to_f32();
        Pose { position: self.position(fraction).into(), rotation: Quat([x, y, z, w as f32]) }
    }

    #[inline(always)]
    fn rotation(&self, fraction: f64) -> (DVec3, f64) {
        let ((vector, w), angle) = (widened(self.rotation), self.start_angle + self.angle * fraction);
        if angle == 0.0 {
            return (vector, w);
        }
        let (sine, cosine) = sine_and_cosine(angle / 2.0);
        let delta = self.axis * sine;
        (vector * cosine + delta * w + delta.cross(vector), cosine * w - delta.dot(vector))
    }
}

#[inline]
fn widened(Quat([x, y, z, w]): Quat) -> (DVec3, f64) {
    ([x, y, z].into(), w.into())
}

/// For a tangent from 0 to about 1.
fn arctangent(mut tangent: f64) -> f64 {
    let mut scale = 1.0;
    while tangent > SMALL_TANGENT {
        // The tangent of half the angle.
        (tangent, scale) = (tangent / (1.0 + (1.0 + tangent * tangent).sqrt()), 2.0 * scale);
    }
    let mut series = 0.0;
    for term in (0..ARCTANGENT_TERMS).rev() {
        series = f64::from(2 * term + 1).recip() - tangent * tangent * series;
    }
    scale * tangent * series
}

#[inline]
fn sine_and_cosine(angle: f64) -> (f64, f64) {
    if angle.abs() < SMALL_ANGLE { series::<{ SINE_TERMS / 2 }>(angle) } else { series::<SINE_TERMS>(angle) }
}

#[inline(always)]
fn series<const TERMS: u8>(angle: f64) -> (f64, f64) {
    let (square, mut sine, mut cosine) = (angle * angle, 1.0, 1.0);
    for term in (1..TERMS + 1).rev() {
        let even = f64::from(2 * term);
        sine = 1.0 - sine * (square * (even * (even + 1.0)).recip());
        cosine = 1.0 - cosine * (square * (even * (even - 1.0)).recip());
    }
    (angle * sine, cosine)
}
