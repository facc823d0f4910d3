//! Bounds that hold a body at a sample, and at every pose between two samples.
//!
//! Between samples a point of the body is at `p(s) + R(s) l(s)`: the root's position `p` and the point's place `l` in
//! the root's frame move linearly (or within a sphere whose centre does), and the root's rotation `R` turns evenly by
//! θ. That differs from the straight line between the point's two ends by at most `2 s (1 - s) θ |l|`, so by at most
//! `θ |l| / 2`. The union of the two samples' boxes holds the straight line, and a padding for the turn holds the rest.

use crate::math::{Aabb, Pose, Quat, max, min};
use crate::simd::{Bounds, LANES, Simd, dispatch, f32x4, f32x8, from_rows, prelude::*, to_rows};
use crate::temporal::body::{Extent, Layout};
use crate::temporal::history::{Block, lead};

/// Blending and composing poses, and the exact tests, round by a few units in the last place of the root's position...
pub(crate) const POSITION_SLACK: f32 = 2e-6;
/// ...and of a point's distance from the root, where a quaternion's own rounding counts as well.
pub(crate) const ROTATION_SLACK: f32 = 4e-6;
const RADIUS_SLACK: f32 = POSITION_SLACK + ROTATION_SLACK;
/// The square of a length below this underflows, so a radius can be too short by as much.
const UNDERFLOW: f32 = 1e-18;

/// The padding for a turn, as a share of the radius, for each unit of distance between the two quaternions.
const PADDING_PER_CHORD: f32 = 0.5 * Quat::ANGLE_PER_CHORD;

/// Where a body has moved to, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Step {
    pub extent: Extent,
    pub root: Pose,
    pub slot: u32,
}

/// All that the bounds of a body's next step need to know of its newest sample, in one cache line.
#[derive(Clone, Copy)]
#[repr(C, align(64))]
pub(crate) struct Motion {
    /// Empty for a body that is absent.
    bounds: Bounds,
    rotation: Quat,
    radius: f32,
    /// The largest radius in this epoch and in the last. An epoch is longer than the window, so two of them cover it.
    widest: [f32; 2],
    /// Whether the root has turned, in the same two epochs.
    has_turned: [bool; 2],
}

const _: () = assert!(size_of::<Step>() == 64 && size_of::<Motion>() == 64);

impl Motion {
    pub(super) const ABSENT: Self =
        Self { bounds: Bounds::EMPTY, rotation: Quat::IDENTITY, radius: 0.0, widest: [0.0; 2], has_turned: [false; 2] };

    #[inline]
    pub(super) fn bounds(&self) -> &Bounds {
        &self.bounds
    }

    /// How far the body can stray from a straight line in a blend of any two of its poses in the window.
    pub fn padding_for_any_turn(&self) -> f32 {
        let ([recent, earlier], has_turned) = (self.widest, self.has_turned.contains(&true));
        if has_turned { std::f32::consts::FRAC_PI_2 * max(recent, earlier) } else { 0.0 }
    }

    pub(super) fn start_epoch(&mut self) {
        (self.widest, self.has_turned) = ([self.radius, self.widest[0]], [false, self.has_turned[0]]);
    }

    pub(super) fn vanish(&mut self) {
        self.bounds = Bounds::EMPTY;
    }

    /// Puts the body at a sample, without a way there.
    #[inline(always)]
    pub(super) fn jump<S: Simd>(&mut self, simd: S, extent: &Extent, root: &Pose) {
        let radius = extent.radius(simd);
        self.note(placed(simd, extent, radius, root), root.rotation, radius);
    }

    /// Blends the body on to a sample, and returns bounds that hold it all the way.
    #[inline(always)]
    pub(super) fn step<S: Simd>(&mut self, simd: S, extent: &Extent, root: &Pose) -> f32x8<S> {
        let (from, to) = (f32x4::load_array(simd, self.rotation.0), f32x4::load_array(simd, root.rotation.0));
        let (radius, mut padding) = (extent.radius(simd), 0.0);
        if !from.simd_eq(to).all_true() {
            // The chord to `to` or to its negation, whichever is shorter. Summed magnitudes are no less than a length.
            let (near, far) = ((from - to).abs(), (from + to).abs());
            let [a, b, c, d] = (near.zip_low(far) + near.zip_high(far)).to_array();
            padding = (PADDING_PER_CHORD * min(a + c, b + d) + ROTATION_SLACK) * max(self.radius, radius);
        }
        self.finish_step(placed(simd, extent, radius, root), radius, padding, root)
    }

    /// The rest of [`Self::step`], once the sample's box and radius and the padding for the turn are known.
    #[inline(always)]
    pub(super) fn finish_step<S: Simd>(
        &mut self,
        bounds: f32x8<S>,
        radius: f32,
        padding: f32,
        root: &Pose,
    ) -> f32x8<S> {
        let swept = self.bounds.load(bounds.simd).min(bounds) - padding;
        self.has_turned[0] |= padding > 0.0;
        self.note(bounds, root.rotation, radius);
        swept
    }

    #[inline(always)]
    fn note<S: Simd>(&mut self, bounds: f32x8<S>, rotation: Quat, radius: f32) {
        (self.bounds, self.rotation, self.radius) = (Bounds::store(bounds), rotation, radius);
        self.widest[0] = max(self.widest[0], radius);
    }
}

/// The box of a body that does not move. Turning the box of a round body makes it loose, so it is cut down to the
/// body's sphere.
pub(crate) fn resting_bounds(body: &Layout, locals: &[Block], root: &Pose) -> Bounds {
    let (turned, radius) = dispatch!(simd => {
        let extent = body.extent(simd, locals);
        let radius = extent.radius(simd);
        (Bounds::store(placed(simd, &extent, radius, root)).aabb(), radius)
    });
    let sphere = Aabb { min: root.position, max: root.position }.padded(radius + slack(root, radius) + UNDERFLOW);
    Bounds::new(Aabb { min: turned.min.max(sphere.min), max: turned.max.min(sphere.max) })
}

#[inline]
fn slack(root: &Pose, radius: f32) -> f32 {
    POSITION_SLACK * root.position.sum_of_magnitudes() + RADIUS_SLACK * radius
}

/// The box around an extent in the world, laid out as [`Bounds`].
#[inline(always)]
fn placed<S: Simd>(simd: S, extent: &Extent, radius: f32, root: &Pose) -> f32x8<S> {
    let ((low, negated_high), rotation) = (extent.load(simd), f32x4::load_array(simd, root.rotation.0));
    let (mut center, mut half) = ((low - negated_high) * 0.5, (low + negated_high) * -0.5);
    if !rotation.simd_eq(f32x4::load_array(simd, Quat::IDENTITY.0)).all_true() {
        let [a, b, c] = diagonals(rotation);
        (center, half) = (times([a, b, c], center), times([a.abs(), b.abs(), c.abs()], half));
    }
    let (center, half) = (center + lead(simd, root), half + slack(root, radius));
    center.combine(-center) - half.combine(half)
}

/// The rotation's matrix as its main diagonal, and the two that start right of it and wrap around. They need fewer
/// shuffles than columns do.
#[inline(always)]
fn diagonals<S: Simd>(v: f32x4<S>) -> [f32x4<S>; 3] {
    let (next, last, w) = (cycled(v), cycled(cycled(v)), v[3]);
    let (twice_next, twice_last) = (next + next, last + last);
    [
        f32x4::splat(v.simd, 1.0) - next * twice_next - last * twice_last,
        v * twice_next - twice_last * w,
        v * twice_last + twice_next * w,
    ]
}

#[inline(always)]
fn times<S: Simd>([a, b, c]: [f32x4<S>; 3], v: f32x4<S>) -> f32x4<S> {
    a * v + (b * cycled(v) + c * cycled(cycled(v)))
}

/// Y, Z, X and the spare.
#[inline(always)]
fn cycled<S: Simd>(v: f32x4<S>) -> f32x4<S> {
    let [x, y, z, spare] = v.to_array();
    f32x4::load_array(v.simd, [y, z, x, spare])
}

/// For eight steps at once, what [`Motion::step`] works out for one: each sample's box and radius, and the padding
/// for each turn.
#[inline(always)]
pub(super) fn measure_steps<S: Simd>(
    simd: S,
    steps: &[Step; LANES],
    before: [&Motion; LANES],
) -> ([f32x8<S>; LANES], [f32; LANES], [f32; LANES]) {
    /// A row of each component of a vector that is given for each lane.
    macro_rules! rows {
        ($lane:ident => $vector:expr) => {{
            let mut vectors = [f32x4::splat(simd, 0.0); LANES];
            for $lane in 0..LANES {
                vectors[$lane] = $vector;
            }
            to_rows(vectors)
        }};
    }
    let position = rows!(lane => lead(simd, &steps[lane].root));
    let rotation = rows!(lane => f32x4::load_array(simd, steps[lane].root.rotation.0));
    let (low, negated_high) =
        (rows!(lane => steps[lane].extent.load(simd).0), rows!(lane => steps[lane].extent.load(simd).1));
    let old_rotation = rows!(lane => f32x4::load_array(simd, before[lane].rotation.0));
    let old_radius = f32x8::load_array(simd, std::array::from_fn(|lane| before[lane].radius));
    let (mut center, mut half, mut corner, w) = (low, low, f32x8::splat(simd, 0.0), rotation[3]);
    for axis in 0..3 {
        (center[axis], half[axis]) = ((low[axis] - negated_high[axis]) * 0.5, (low[axis] + negated_high[axis]) * -0.5);
        corner -= low[axis].min(negated_high[axis]);
    }
    let radius = corner.min(low[3]);
    let slack = (position[0].abs() + position[1].abs() + position[2].abs()) * POSITION_SLACK + radius * RADIUS_SLACK;

    let (mut lows, mut negated_highs) = ([radius; 4], [radius; 4]);
    for axis in 0..3 {
        // This axis's row of the matrix, from its diagonal on.
        let (next, last) = ((axis + 1) % 3, (axis + 2) % 3);
        let (twice_next, twice_last) = (rotation[next] + rotation[next], rotation[last] + rotation[last]);
        let a = f32x8::splat(simd, 1.0) - rotation[next] * twice_next - rotation[last] * twice_last;
        let (b, c) = (rotation[axis] * twice_next - twice_last * w, rotation[axis] * twice_last + twice_next * w);
        let middle = a * center[axis] + (b * center[next] + c * center[last]) + position[axis];
        let reach = a.abs() * half[axis] + (b.abs() * half[next] + c.abs() * half[last]) + slack;
        (lows[axis], negated_highs[axis]) = (middle - reach, -middle - reach);
    }

    let (mut near, mut far) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
    for component in 0..4 {
        let (from, to) = (old_rotation[component], rotation[component]);
        (near, far) = (near + (from - to).abs(), far + (from + to).abs());
    }
    let padding = (near.min(far) * PADDING_PER_CHORD + ROTATION_SLACK) * radius.max(old_radius);

    let (lows, negated_highs, mut boxes) = (from_rows(lows), from_rows(negated_highs), [radius; LANES]);
    for lane in 0..LANES {
        boxes[lane] = lows[lane].combine(negated_highs[lane]);
    }
    (boxes, radius.to_array(), near.simd_gt(0.0).select(padding, near).to_array())
}
