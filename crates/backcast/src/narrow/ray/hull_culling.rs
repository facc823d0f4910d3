//! The `f32` test of a ray against a hull's planes, which mostly spares the exact one.
//!
//! The ray is clipped to the hull with all planes moved outward by a *thickness*, and again with them moved inward. To
//! miss the first is a certain miss, and to hit the second a certain hit. So the thickness must exceed what may part
//! these planes from those of the exact test, anywhere on the ray near the hull. Take the *magnitude* to be the hull's
//! reach, plus the largest coordinates of its position and of the ray's start as seen from there. In epsilons of that:
//!
//! - Rounding the ray, the planes and the sums here moves a plane by less than 12, and rotating the ray by less than 42.
//! - Hits that may round to one fraction lie within 14.
//! - The edge tolerance, and the band in which a hit is near an edge, are less than 20 wide.

use crate::math::Pose;
use crate::shape::{PlaneRows, RoundedPlanes, Shape};
use crate::simd::{Simd, f32x8, load_rows, min_of_rows, prelude::*};
use crate::surface::{MAX_RAY_THICKNESS, TIE_LENGTH};

/// A speed towards a plane that is less than this counts as this, which keeps all lengths finite.
const MIN_SPEED: f32 = 1e-20;

/// Where a ray enters and leaves the outer and the inner hull.
#[derive(Clone, Copy)]
pub(crate) struct HullIntervals {
    /// The two entries, negated, and then the two exits.
    lengths: [f32; 4],
    /// The planes that may be the last one entered, a bit each. They mean nothing if the ray may start inside.
    /// A hull of more than eight planes has none.
    entered_last: u8,
}

impl HullIntervals {
    /// The thickness of a ray that starts at a hull's position, and what each unit of distance adds to that.
    pub fn thickness(shape: &Shape, pose: &Pose) -> (f32, f32) {
        const SHARE_OF_MAGNITUDE: f32 = 88.0 * f32::EPSILON;
        let magnitude = shape.reach() + pose.position.abs().max_element();
        (SHARE_OF_MAGNITUDE * magnitude + 2.0 * TIE_LENGTH, SHARE_OF_MAGNITUDE)
    }

    /// The ray is its origin and its direction in the hull's frame. `None` if it is so thick that lengths may overflow.
    #[inline(always)]
    pub fn of<S: Simd>(planes: &RoundedPlanes, (ray, thickness): (f32x8<S>, f32), limit: f32) -> Option<Self> {
        (thickness < MAX_RAY_THICKNESS).then_some(())?;
        let rows = clip(&planes.first, (ray, thickness), limit);
        if planes.rest.is_empty() {
            let lengths = min_of_rows(rows).to_array();
            return Some(Self { lengths, entered_last: rows[1].simd_le(lengths[0]).to_bitmask() as u8 });
        }
        let mut lengths = min_of_rows(rows);
        for more in &planes.rest {
            lengths = lengths.min(min_of_rows(clip(more, (ray, thickness), limit)));
        }
        Some(Self { lengths: lengths.to_array(), entered_last: 0 })
    }

    #[inline(always)]
    pub fn is_missed(&self) -> bool {
        self.lengths[0] + self.lengths[2] < 0.0
    }

    #[inline(always)]
    pub fn is_hit(&self) -> bool {
        self.lengths[1] + self.lengths[3] > 0.0
    }

    /// Two lengths that a hit lies well between.
    #[inline(always)]
    pub fn entry(&self) -> [f32; 2] {
        [-self.lengths[0], -self.lengths[1]]
    }

    #[inline(always)]
    pub fn is_hit_clear_of_edges(&self) -> bool {
        self.is_hit() & (self.lengths[0] < 0.0) & self.entered_last.is_power_of_two()
    }

    /// The index of the plane through which such a hit enters.
    #[inline(always)]
    pub fn plane(&self) -> u32 {
        self.entered_last.trailing_zeros()
    }
}

/// The four lengths of [`HullIntervals`] for each of eight planes. A plane that does not limit one gives the ray's start
/// or its end there. Some plane does so for each, as a ray enters some of a hull's planes and leaves others.
#[inline(always)]
fn clip<S: Simd>(planes: &PlaneRows, (ray, thickness): (f32x8<S>, f32), limit: f32) -> [f32x8<S>; 4] {
    let (simd, [x, y, z, _, dx, dy, dz, _]) = (ray.simd, ray.to_array());
    let [nx, ny, nz] = load_rows(simd, &planes.normals);
    let speed = nx.mul_add(dx, ny.mul_add(dy, nz * dz));
    let height = nx.mul_add(x, ny.mul_add(y, nz.mul_sub(z, f32x8::load_array_ref(simd, &planes.offsets))));
    let (is_entered, inverse) = (speed.simd_lt(0.0), 1.0 / speed.abs().max(MIN_SPEED));
    let (outer, inner) = ((thickness - height) * inverse, (-thickness - height) * inverse);
    let (start, end) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, limit));
    [
        is_entered.select(outer, start),
        is_entered.select(inner, start),
        is_entered.select(end, outer),
        is_entered.select(end, inner),
    ]
}
