//! Bounds that hold a body at a sample, and at every pose between two samples.
//!
//! Between samples a point of the body is at `p(s) + R(s) l(s)`: the root's position `p` and the point's place `l` in
//! the root's frame move linearly (or within a sphere whose centre does), and the root's rotation `R` advances by θ at
//! a constant rate. That differs from the straight line between the point's two ends by at most `2 s (1 - s) θ |l|`, so
//! by at most `θ |l| / 2`. The union of the two samples' AABBs holds the straight line, and a padding for the rotation
//! holds the rest.

use crate::math::{Aabb, Condition, Frame, Isometry, Pose, Quat, Real, Vec3, Vector, max, min};
use crate::simd::prelude::{SimdBase as _, SimdCombine as _};
use crate::simd::{Bounds, LANES, Simd, dispatch, f32x4, f32x8, for_lanes, from_rows, to_rows};
use crate::temporal::body::{Extent, Layout};

/// Blending and composing poses, and the exact tests, round by a few units in the last place of the root's position...
pub(crate) const POSITION_SLACK: f32 = 2e-6;
/// ...and of a point's distance from the root, where a quaternion's own rounding counts as well.
pub(crate) const ROTATION_SLACK: f32 = 4e-6;
const RADIUS_SLACK: f32 = POSITION_SLACK + ROTATION_SLACK;
/// The square of a length below this underflows, so a radius can be too short by as much.
const UNDERFLOW: f32 = 1e-18;

/// A lower rate of samples counts as this one, so that an angular rate cannot underflow.
const MIN_RATE: f32 = 1e-30;

/// The padding for a rotation, as a share of the radius, for each unit of distance between the two quaternions.
const PADDING_PER_CHORD: f32 = 0.5 * Quat::ANGLE_PER_CHORD;

/// Where a body has moved to, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct BodyStep {
    /// With the [rate](Extent::set_rate) of its samples.
    pub extent: Extent,
    pub root: Pose,
    pub slot: u32,
}

/// The largest radius and angular rate of a body, or of any of several, in this epoch and in the last. An epoch is
/// longer than the window, so two of them cover it.
#[derive(Clone, Copy)]
pub(super) struct RotationBound {
    radii: [f32; 2],
    /// The padding per unit of time, as a share of the radius.
    rates: [f32; 2],
}

impl RotationBound {
    pub const NONE: Self = Self { radii: [0.0; 2], rates: [0.0; 2] };

    /// How far a body can stray from a straight line in a blend of two poses that lie this far apart in time.
    #[inline(always)]
    pub fn padding(&self, duration: f32) -> f32 {
        let (radius, rate) = (max(self.radii[0], self.radii[1]), max(self.rates[0], self.rates[1]));
        // The shortest arc is at most 180°. That cap also replaces the NaN of an infinite rate over no time.
        if rate > 0.0 { min(rate * duration + ROTATION_SLACK, std::f32::consts::FRAC_PI_2) * radius } else { 0.0 }
    }

    #[inline(always)]
    fn note(&mut self, radius: f32, rate: f32) {
        (self.radii[0], self.rates[0]) = (max(self.radii[0], radius), max(self.rates[0], rate));
    }

    #[inline(always)]
    pub fn include(&mut self, other: &Self) {
        for epoch in 0..2 {
            self.radii[epoch] = max(self.radii[epoch], other.radii[epoch]);
            self.rates[epoch] = max(self.rates[epoch], other.rates[epoch]);
        }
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

const _: () = assert!(size_of::<BodyStep>() == 64 && size_of::<MotionState>() == 64);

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
        self.rotation_bound = RotationBound {
            radii: [self.radius(), self.rotation_bound.radii[0]],
            rates: [0.0, self.rotation_bound.rates[0]],
        };
    }

    pub fn vanish(&mut self) {
        self.bounds = Self::ABSENT.bounds;
    }

    /// Teleport: resets the bounds without sweeping.
    #[inline(always)]
    pub fn jump(&mut self, extent: &Extent, root: &Pose) {
        (self.bounds, self.rotation) = (Placed::one(extent, root).bounds(), root.rotation);
        self.rotation_bound.note(self.radius(), 0.0);
    }

    /// Blends the body on to a sample, and returns bounds that hold it all the way.
    #[inline(always)]
    pub fn step<S: Simd>(&mut self, simd: S, extent: &Extent, root: &Pose) -> f32x8<S> {
        let placed = Placed::one(extent, root);
        let step_rotation =
            StepRotation::new([self.rotation, root.rotation], [self.radius(), placed.radius], extent.halves()[1][3]);
        self.finish_step(placed.bounds().load(simd), step_rotation, root)
    }

    /// The rest of [`Self::step`], once the sample's AABB and its rotation are known.
    #[inline(always)]
    pub fn finish_step<S: Simd>(
        &mut self,
        bounds: f32x8<S>,
        step_rotation: StepRotation<f32>,
        root: &Pose,
    ) -> f32x8<S> {
        let swept = self.bounds.load(bounds.simd).min(bounds) - step_rotation.padding;
        (self.bounds, self.rotation) = (Bounds::store(bounds), root.rotation);
        self.rotation_bound.note(step_rotation.radius, step_rotation.rate);
        swept
    }
}

/// The AABB of a body that does not move. Rotating the AABB of a round body makes it loose, so it is clipped to that of
/// the body's sphere.
pub(crate) fn resting_bounds(body: &Layout, locals: &[Pose], root: &Pose) -> Bounds {
    let placed = Placed::one(&dispatch!(simd => body.extent(simd, locals)), root);
    let (rotated, reach) = (placed.bounds().aabb(), placed.radius + slack(root.position, placed.radius) + UNDERFLOW);
    let sphere = Aabb { min: root.position, max: root.position }.padded(reach);
    Bounds::new(Aabb { min: rotated.min.max(sphere.min), max: rotated.max.min(sphere.max) })
}

/// The AABB around an [`Extent`] in the world, and its radius about the root.
struct Placed<R> {
    low: Vector<R>,
    negated_high: Vector<R>,
    radius: R,
}

impl<R: Real<Scalar = f32>> Placed<R> {
    /// From the two halves of an extent.
    #[inline(always)]
    fn new([x, y, z, limit]: [R; 4], [a, b, c, _]: [R; 4], Isometry { position, rotation }: Isometry<R>) -> Self {
        // The sum of the farthest corner's coordinates is a little more than its length, and needs no square root.
        let radius = min(-(min(x, a) + min(y, b) + min(z, c)), limit);
        let (mut low, mut negated_high) = (Vector::new(x, y, z), Vector::new(a, b, c));
        if !rotation.are_identity().all_lanes() {
            let frame = Frame::new(position, rotation.vector(), rotation.0[3]);
            let center = frame.rotate((low - negated_high) * x.constant(0.5));
            let half = frame.rotate_extents((low + negated_high) * x.constant(-0.5));
            (low, negated_high) = (center - half, -center - half);
        }
        let slack = Vector::splat(slack(position, radius));
        Self { low: low + position - slack, negated_high: negated_high - position - slack, radius }
    }
}

impl Placed<f32> {
    #[inline(always)]
    fn one(extent: &Extent, root: &Pose) -> Self {
        let [low, negated_high] = extent.halves();
        Self::new(*low, *negated_high, (*root).into())
    }

    #[inline(always)]
    fn bounds(&self) -> Bounds {
        let (Vec3 { x, y, z }, Vec3 { x: a, y: b, z: c }) = (self.low, self.negated_high);
        Bounds([x, y, z, self.radius, a, b, c, self.radius])
    }
}

#[inline(always)]
fn slack<R: Real<Scalar = f32>>(position: Vector<R>, radius: R) -> R {
    radius.constant(POSITION_SLACK) * position.abs().sum() + radius.constant(RADIUS_SLACK) * radius
}

/// What a root's rotation from one sample to the next adds to the bounds. See [`RotationBound`] for its radius and its
/// rate.
#[derive(Clone, Copy)]
pub(super) struct StepRotation<R> {
    padding: R,
    radius: R,
    rate: R,
}

impl<R: Real<Scalar = f32>> StepRotation<R> {
    #[inline(always)]
    fn new([from, to]: [Quat<R>; 2], radii: [R; 2], sample_rate: R) -> Self {
        let (is_still, radius, zero) = (from.is(to), max(radii[0], radii[1]), sample_rate.zero());
        if is_still.all_lanes() {
            return Self { padding: zero, radius, rate: zero };
        }
        // The chord to `to` or to its negation, whichever is shorter. Summed magnitudes are no less than a length.
        let (mut near, mut far) = (zero, zero);
        for (from, to) in from.0.into_iter().zip(to.0) {
            (near, far) = (near + (from - to).abs(), far + (from + to).abs());
        }
        let share = min(near, far) * zero.constant(PADDING_PER_CHORD) + zero.constant(ROTATION_SLACK);
        let rate = share * max(sample_rate, zero.constant(MIN_RATE));
        Self { padding: R::select(is_still, zero, share * radius), radius, rate: R::select(is_still, zero, rate) }
    }
}

impl<S: Simd> StepRotation<f32x8<S>> {
    #[inline(always)]
    pub fn lane(&self, lane: usize) -> StepRotation<f32> {
        StepRotation {
            padding: self.padding.as_array()[lane],
            radius: self.radius.as_array()[lane],
            rate: self.rate.as_array()[lane],
        }
    }

    /// Notes all lanes.
    #[inline(always)]
    pub fn add_to(&self, rotation_bound: &mut RotationBound) {
        rotation_bound.note(self.radius.reduce_max(), self.rate.reduce_max());
    }
}

/// For eight steps at once, what [`MotionState::step`] works out for one: each sample's AABB, and its rotation.
#[inline(always)]
pub(super) fn measure_steps<S: Simd>(
    simd: S,
    steps: &[BodyStep; LANES],
    before: [&MotionState; LANES],
) -> ([f32x8<S>; LANES], StepRotation<f32x8<S>>) {
    let root = Isometry::<f32x8<S>>::gather(simd, for_lanes!(lane < LANES => &steps[lane].root));
    let low = to_rows(for_lanes!(lane < LANES => f32x4::load_array_ref(simd, steps[lane].extent.halves()[0])));
    let negated_high = to_rows(for_lanes!(lane < LANES => f32x4::load_array_ref(simd, steps[lane].extent.halves()[1])));
    let (sample_rate, Placed { low, negated_high, radius }) = (negated_high[3], Placed::new(low, negated_high, root));

    let old_rotation = to_rows(for_lanes!(lane < LANES => f32x4::load_array_ref(simd, &before[lane].rotation.0)));
    let old_radius = f32x8::load_array(simd, for_lanes!(lane < LANES => before[lane].radius()));
    let step_rotation = StepRotation::new([Quat(old_rotation), root.rotation], [old_radius, radius], sample_rate);

    let lows = from_rows([low.x, low.y, low.z, radius]);
    let negated_highs = from_rows([negated_high.x, negated_high.y, negated_high.z, radius]);
    (for_lanes!(lane < LANES => lows[lane].combine(negated_highs[lane])), step_rotation)
}
