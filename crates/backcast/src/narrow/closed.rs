//! Closed forms for the gap between a point and a simple core, and between two segments.

use super::pair::{Gap, Pair};
use crate::math::{DVec3, Frame, clamp_to, dmax};
use crate::shape::{Convex, Core};

/// Segments whose squared sine is below this are parallel: any point of their common stretch is as near as another.
const PARALLEL: f64 = 1e-24;

/// A segment about its middle.
#[derive(Clone, Copy)]
pub(super) struct Rod {
    pub middle: DVec3,
    pub axis: DVec3,
    pub half_length: f64,
}

impl Rod {
    #[inline(always)]
    fn along_y(frame: &Frame, half_length: f64) -> Self {
        Self { middle: frame.origin, axis: frame.axes[1], half_length }
    }

    #[inline(always)]
    fn nearest_to(&self, point: DVec3) -> DVec3 {
        self.middle + self.axis * clamp_to(self.axis.dot(point - self.middle), self.half_length)
    }

    /// The nearest points of this rod and of the other.
    #[inline(always)]
    pub fn nearest_points(&self, other: &Self) -> [DVec3; 2] {
        let across = self.axis.cross(other.axis);
        let between_lines =
            (other.middle - self.middle).dot(other.axis.cross(across)) / dmax(across.length_squared(), PARALLEL);
        let on_other = other.nearest_to(self.middle + self.axis * clamp_to(between_lines, self.half_length));
        [self.nearest_to(on_other), on_other]
    }
}

impl Pair<'_> {
    /// The gap between the cores, if it has a closed form.
    #[inline(always)]
    pub fn closed_form(&self) -> Option<Gap> {
        let (a, b) = (self.a, self.b);
        match (a.core, b.core) {
            (Core::Point, _) => point_gap(a.frame.origin, b, self.slack()),
            (_, Core::Point) => point_gap(b.frame.origin, a, self.slack()).map(Gap::swapped),
            (Core::Segment(half_a), Core::Segment(half_b)) => {
                let (a, b) = (Rod::along_y(&a.frame, half_a), Rod::along_y(&b.frame, half_b));
                let across = || Some(a.axis.cross(b.axis)).filter(|across| across.length_squared() > PARALLEL);
                Some(Gap::between(a.nearest_points(&b), self.slack(), || across().unwrap_or(b.axis.perpendicular())))
            }
            _ => None,
        }
    }
}

#[inline(always)]
fn point_gap(point: DVec3, target: &Convex<'_>, slack: f64) -> Option<Gap> {
    let frame = &target.frame;
    // `excess` says how far the point lies beyond each of some faces or sides that are square to each other.
    let beyond = |excess: DVec3, outward: Frame| {
        let (outside, deepest) = (excess.map(|beyond| dmax(beyond, 0.0)), excess.max_element());
        let length = outside.length();
        let (distance, weights) =
            if length > 0.0 { (length, outside / length) } else { (deepest, excess.axis_of(deepest)) };
        let normal = outward.rotate(weights);
        Gap { distance, normal, on_a: point, on_b: point - normal * distance }
    };
    Some(match target.core {
        Core::Point => Gap::between([point, frame.origin], slack, || DVec3::Y),
        Core::Segment(half_height) => {
            Gap::between([point, Rod::along_y(frame, half_height).nearest_to(point)], slack, || frame.axes[0])
        }
        Core::Cuboid(half_extents) => {
            let local = frame.point_to_local(point);
            let ([x, y, z], signs) = (frame.axes, DVec3::splat(1.0).copysign(local));
            beyond(local.abs() - half_extents, Frame { axes: [x * signs.x, y * signs.y, z * signs.z], ..*frame })
        }
        Core::Cylinder { radius, half_height } => {
            let local = frame.point_to_local(point);
            let radial = DVec3 { y: 0.0, ..local };
            let excess = DVec3::new(radial.length() - radius, local.y.abs() - half_height, f64::MIN);
            let side = frame.rotate(radial.unit().unwrap_or(DVec3::X));
            beyond(excess, Frame { axes: [side, frame.axes[1] * local.y.signum(), DVec3::ZERO], ..*frame })
        }
        _ => return None,
    })
}
