//! Bounds that hold a body at a sample, and at every pose between two samples.
//!
//! Between samples a point of the body is at `p(s) + R(s) l(s)`: the root's position `p` and the point's place `l` in
//! the root's frame move linearly (or within a sphere whose centre does), and the root's rotation `R` advances by θ at
//! a constant rate. That differs from the straight line between the point's two ends by at most `2 s (1 - s) θ |l|`, so
//! by at most `θ |l| / 2`. The union of the two samples' AABBs holds the straight line, and a padding for the rotation
//! holds the rest.

use crate::math::{Aabb, Pose, Quat, max, min};
use crate::shape::{Extent, POSITION_SLACK, ROTATION_SLACK};
use crate::simd::{Bounds, Simd, dispatch, f32x4, f32x8, prelude::*, rotated_bounds, widen};
use crate::temporal::body::Layout;

const RADIUS_SLACK: f32 = POSITION_SLACK + ROTATION_SLACK;
/// The square of a length below this underflows, so a radius can be too short by as much.
const UNDERFLOW: f32 = 1e-18;

/// A lower rate of samples counts as this one, so that an angular rate cannot underflow.
const MIN_RATE: f32 = 1e-30;

/// The padding for a rotation, as a share of the radius, for each unit of distance between the two quaternions.
const PADDING_PER_CHORD: f32 = 0.5 * Quat::ANGLE_PER_CHORD;

/// The largest radius and angular rate of a body, or of any of several, in this epoch and in the last. An epoch is
/// longer than the window, so two of them cover it.
#[derive(Clone, Copy)]
#[repr(C, align(16))]
pub(super) struct RotationBound {
    /// This epoch's radius and rate, and then the last one's. A rate is the padding per unit of time, as a share of the
    /// radius.
    maxima: [f32; 4],
}

impl RotationBound {
    pub const NONE: Self = Self { maxima: [0.0; 4] };

    /// How far a body can stray from a straight line in a blend of two poses that lie this far apart in time.
    #[inline(always)]
    pub fn padding(&self, duration: f32) -> f32 {
        let (radius, rate) = (max(self.maxima[0], self.maxima[2]), max(self.maxima[1], self.maxima[3]));
        // The shortest arc is at most 180°. That cap also replaces the NaN of an infinite rate over no time.
        if rate > 0.0 { min(rate * duration + ROTATION_SLACK, std::f32::consts::FRAC_PI_2) * radius } else { 0.0 }
    }

    #[inline(always)]
    fn note<S: Simd>(&mut self, simd: S, radius: f32, rate: f32) {
        self.include(simd, &Self { maxima: [radius, rate, 0.0, 0.0] });
    }

    #[inline(always)]
    pub fn include<S: Simd>(&mut self, simd: S, other: &Self) {
        self.maxima = f32x4::load_array(simd, self.maxima).max(f32x4::load_array(simd, other.maxima)).to_array();
    }
}

impl Default for RotationBound {
    fn default() -> Self {
        Self::NONE
    }
}

/// All that the bounds of a body's next step need to know of its newest sample, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(super) struct MotionState {
    /// Empty for a body that is absent. The first spare is its radius.
    bounds: Bounds,
    rotation: Quat,
    pub rotation_bound: RotationBound,
}

const _: () = assert!(size_of::<MotionState>() == 64);

impl MotionState {
    pub const ABSENT: Self = {
        let mut bounds = Bounds::EMPTY;
        bounds.0[3] = 0.0;
        Self { bounds, rotation: Quat::IDENTITY, rotation_bound: RotationBound::NONE }
    };

    #[inline]
    pub fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    #[inline(always)]
    fn radius(&self) -> f32 {
        self.bounds.0[3]
    }

    pub fn start_epoch(&mut self) {
        let [radius, rate, ..] = self.rotation_bound.maxima;
        self.rotation_bound.maxima = [self.radius(), 0.0, radius, rate];
    }

    pub fn vanish(&mut self) {
        self.bounds = Self::ABSENT.bounds;
    }

    /// Teleport: resets the bounds without sweeping.
    #[inline(always)]
    pub fn jump<S: Simd>(&mut self, simd: S, extent: &Extent, root: &Pose) {
        let (bounds, radius) = place(simd, extent, root);
        self.set(bounds, radius, root);
        self.rotation_bound.note(simd, radius, 0.0);
    }

    /// Blends the body on to a sample, which takes one over `sample_rate`. Returns bounds that hold it all the way.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, extent: &Extent, root: &Pose, sample_rate: f32) -> f32x8<S> {
        let (bounds, radius) = place(simd, extent, root);
        let (mut swept, longest, mut rate) = (self.bounds.load(simd).min(bounds), max(self.radius(), radius), 0.0);
        let (from, to) = (f32x4::load_array_ref(simd, &self.rotation.0), f32x4::load_array_ref(simd, &root.rotation.0));
        if !from.simd_eq(to).all_true() {
            // The chord to `to` or to its negation, whichever is shorter. Summed magnitudes are no less than a length.
            let (near, far) = ((from - to).abs(), (from + to).abs());
            let pairs = near.zip_low(far) + near.zip_high(far);
            let [near, far, ..] =
                (pairs + f32x4::load_array(simd, [pairs[2], pairs[3], pairs[2], pairs[3]])).to_array();
            let share = min(near, far) * PADDING_PER_CHORD + ROTATION_SLACK;
            (swept, rate) = (swept - share * longest, share * max(sample_rate, MIN_RATE));
        }
        self.set(bounds, radius, root);
        self.rotation_bound.note(simd, longest, rate);
        swept
    }

    #[inline(always)]
    fn set<S: Simd>(&mut self, bounds: f32x8<S>, radius: f32, root: &Pose) {
        let mut lanes = bounds.to_array();
        lanes[3] = radius;
        (self.bounds, self.rotation) = (Bounds(lanes), root.rotation);
    }
}

/// The AABB of a body that does not move. Rotating the AABB of a round body makes it loose, so it is clipped to that of
/// the body's sphere.
pub(crate) fn resting_bounds(body: &Layout, locals: &[Pose], root: &Pose) -> Bounds {
    let (rotated, radius) = dispatch!(simd => {
        let (bounds, radius) = place(simd, &body.extent(simd, locals), root);
        (Bounds::store(bounds).aabb(), radius)
    });
    let reach = radius + slack(root.position.abs().sum(), radius) + UNDERFLOW;
    let sphere = Aabb { min: root.position, max: root.position }.padded(reach);
    Bounds::new(Aabb { min: rotated.min.max(sphere.min), max: rotated.max.min(sphere.max) })
}

/// The AABB around an extent in the world, and its radius about the root.
#[inline(always)]
fn place<S: Simd>(simd: S, extent: &Extent, root: &Pose) -> (f32x8<S>, f32) {
    let (mut bounds, position) = (extent.load(simd), widen(simd, root.position));
    let ((low, negated_high), rotation) = (bounds.split(), f32x4::load_array_ref(simd, &root.rotation.0));
    // The sum of the farthest corner's coordinates is a little more than its length, and needs no square root.
    let ([x, y, z, _], [a, b, c, _]) = (low.min(negated_high).to_array(), position.abs().to_array());
    let radius = min(-(x + y + z), low[3]);
    if !rotation.simd_eq(f32x4::load_array(simd, Quat::IDENTITY.0)).all_true() {
        bounds = rotated_bounds(bounds, rotation.combine(rotation));
    }
    (bounds + position.combine(-position) - slack(a + b + c, radius), radius)
}

/// `distance` is no less than the root's from the origin.
#[inline(always)]
fn slack(distance: f32, radius: f32) -> f32 {
    POSITION_SLACK * distance + RADIUS_SLACK * radius
}
