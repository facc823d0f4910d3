//! A ray's whole hit on a triangle that it passes well within: one at a time or in a packet, with the same bits.

use super::segment::{Segment, gather_rays};
use super::triangle::{PlaneIntersection, TriangleIntersection};
use crate::math::{Condition, Frame, Isometry, Pose, Quat, Ray, Real, Single, Vector};
use crate::narrow::seam::contact_tolerance::{CONTACT_TOLERANCE, SEAM_TOLERANCES};
use crate::simd::{Packet, Simd, f32x4, for_lanes, prelude::SimdBase as _};
use crate::surface::Triangle;

/// The hits of rays on triangles of posed surfaces.
pub(crate) struct InteriorHits<R> {
    /// The lanes that have one, a bit each. Any other needs the whole test, which knows of edges and seams.
    pub lanes: u8,
    pub fractions: R,
    pub points: Vector<R>,
    pub normals: Vector<R>,
}

impl<R: Single> InteriorHits<R> {
    /// [`Self::of`] with a ray, a pose and a triangle for each lane.
    #[inline(always)]
    pub fn of_packet<S: Simd, const N: usize>(simd: S, lanes: [(&Ray, &Pose, &Triangle); N]) -> Self
    where
        R: Packet<S, N>,
    {
        let numbers = for_lanes!(lane < N => lanes[lane].2.as_flattened());
        let [ax, ay, az, bx] = R::transpose(for_lanes!(lane < N => f32x4::from_slice(simd, &numbers[lane][..4])));
        let [by, bz, cx, cy] = R::transpose(for_lanes!(lane < N => f32x4::from_slice(simd, &numbers[lane][4..8])));
        let cz = R::from_lanes(simd, for_lanes!(lane < N => numbers[lane][8]));
        Self::of(
            gather_rays::<S, N, R>(simd, for_lanes!(lane < N => lanes[lane].0)),
            Isometry::gather(simd, for_lanes!(lane < N => lanes[lane].1)),
            [Vector::new(ax, ay, az), Vector::new(bx, by, bz), Vector::new(cx, cy, cz)],
        )
    }

    /// The triangles are in the frames of the poses.
    #[inline(always)]
    pub fn of(ray: Segment<R::Double>, pose: Isometry<R>, [a, b, c]: [Vector<R>; 3]) -> Self {
        let (position, rotation) = (pose.position.to_double(), pose.rotation);
        let (vector, w) = (rotation.vector().to_double(), rotation.0[3].to_double());
        // Rotating by the identity could change the sign of a zero.
        let is_unrotated = Quat([vector.x, vector.y, vector.z, w]).are_identity();
        let frame = if is_unrotated.all_lanes() { None } else { Some(Frame::new(position, vector, w)) };

        let mut local = Segment { start: ray.start - position, ..ray };
        if let Some(frame) = &frame {
            let Segment { start, translation } = local.unrotated(frame);
            local.start = Vector::select(is_unrotated, local.start, start);
            local.translation = Vector::select(is_unrotated, local.translation, translation);
        }
        let found = PlaneIntersection::of(&local, [a.to_double(), b.to_double(), c.to_double()]);
        let (mut normal, is_clear) = normal_clear_of_seams(&found.intersection, position);
        if let Some(frame) = &frame {
            normal = Vector::select(is_unrotated, normal, frame.rotate(normal));
        }
        let fraction = found.intersection.fraction;
        Self {
            lanes: (found.is_clear & found.is_on_ray() & is_clear).lanes(),
            fractions: R::from_double(fraction),
            points: Vector::from_double(ray.at(fraction)),
            normals: Vector::from_double(normal),
        }
    }
}

/// The unit normal of an intersection with a surface at `position`, and whether no other piece can affect it.
#[inline(always)]
pub(super) fn normal_clear_of_seams<R: Real<Scalar = f64>>(
    &TriangleIntersection { normal, clearance, reach, .. }: &TriangleIntersection<R>,
    position: Vector<R>,
) -> (Vector<R>, R::Mask) {
    let (length, magnitude) = (normal.length(), position.abs().max_element() + reach);
    let widest_seam = reach.constant(2.0 * SEAM_TOLERANCES * CONTACT_TOLERANCE) * magnitude;
    (normal.over(length), widest_seam.is_below(clearance * length))
}
