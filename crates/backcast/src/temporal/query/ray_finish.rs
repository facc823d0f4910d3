//! Finishing closest-hit rays that have taken all their steps: the exact test of each one's certain hit, in packets.

use super::candidate::Candidate;
use super::ray::{CertainHit, PlacedTriangle, RayCaster};
use crate::math::{Isometry, Vec3};
use crate::narrow::{CastHit, InteriorHits, hit_on_plane};
use crate::simd::{Packet, Simd, f32x4, f32x8, for_lanes, with_wide_packets};
use crate::traversal::SetBits;

impl<'a> RayCaster<'a> {
    /// `limits` gives the length at which each ray has ended.
    #[inline(always)]
    pub(super) fn finish<S: Simd>(simd: S, rays: &mut [Self], limits: impl Iterator<Item = f32>) {
        let (mut noted, mut planes) = (0, 0);
        for (index, (ray, limit)) in rays.iter().zip(limits).enumerate() {
            noted |= u64::from(ray.certain_beyond <= limit) << index;
            planes |= u64::from(matches!(ray.certain, CertainHit::Plane(..))) << index;
        }
        SetBits(noted & planes).for_each(|index| rays[index].test_certain_plane());
        let mut queue = SetBits(noted & !planes);
        while queue.0 != 0 {
            match (queue.0.count_ones(), with_wide_packets(simd)) {
                (1, _) => queue.by_ref().for_each(|index| rays[index].test_certain_hit()),
                (5.., Some(wide)) => Self::test_certain_hits::<_, 8, f32x8<_>>(wide, rays, &mut queue),
                _ => Self::test_certain_hits::<S, 4, f32x4<S>>(simd, rays, &mut queue),
            }
        }
        rays.iter_mut().filter(|ray| ray.seam_shape.is_some()).for_each(Self::settle_seam);
    }

    #[inline(never)]
    fn test_certain_plane(&mut self) {
        let CertainHit::Plane(placed, plane) = self.certain else { unreachable!("it is in that queue") };
        let part = &Candidate::of_plain_static(placed);
        self.offer(part, hit_on_plane((*self.ray).into(), part.shape, &part.pose, plane as usize), false);
    }

    #[inline(never)]
    fn test_certain_hit(&mut self) {
        let PlacedTriangle { placed, triangle: [a, b, c], .. } = *self.certain_hit();
        let vertices = [Vec3::from_array(a), Vec3::from_array(b), Vec3::from_array(c)];
        match InteriorHits::of((*self.ray).into(), Isometry::from(placed.pose()), vertices) {
            InteriorHits { lanes: 0, .. } => self.test_certain_hit_near_edge(),
            found => self.offer_certain_hit(found.fractions, found.points, found.normals),
        }
    }

    #[cold]
    fn test_certain_hit_near_edge(&mut self) {
        let PlacedTriangle { placed, triangle, child } = *self.certain_hit();
        self.test_triangle(placed, &triangle, child);
    }

    /// Takes up to `N` rays from the queue.
    #[inline(never)]
    fn test_certain_hits<S: Simd, const N: usize, R: Packet<S, N>>(simd: S, rays: &mut [Self], queue: &mut SetBits) {
        simd.vectorize(
            #[inline(always)]
            || {
                // The last ray fills the lanes that are left.
                let (count, last) = (queue.0.count_ones() as usize, queue.0.ilog2() as usize);
                let indices = for_lanes!(_lane < N => queue.next().unwrap_or(last));
                let hits = for_lanes!(lane < N => rays[indices[lane]].certain_hit());
                let poses = for_lanes!(lane < N => hits[lane].placed.pose());
                let found = InteriorHits::<R>::of_packet(
                    simd,
                    for_lanes!(lane < N => (rays[indices[lane]].ray, &poses[lane], &hits[lane].triangle)),
                );
                for (lane, &index) in indices.iter().enumerate().take(count) {
                    if found.lanes >> lane & 1 == 1 {
                        let InteriorHits { fractions, points, normals, .. } = &found;
                        rays[index].offer_certain_hit(fractions.lane(lane), points.lane(lane), normals.lane(lane));
                    } else {
                        rays[index].test_certain_hit_near_edge();
                    }
                }
            },
        )
    }

    #[inline(always)]
    fn certain_hit(&self) -> &PlacedTriangle<'a> {
        let CertainHit::Triangle(triangle) = &self.certain else { unreachable!("it is in that queue") };
        triangle
    }

    #[inline(always)]
    fn offer_certain_hit(&mut self, fraction: f32, point: Vec3, normal: Vec3) {
        let &PlacedTriangle { placed, child, .. } = self.certain_hit();
        let hit = CastHit { fraction, point: point.to_array(), normal: Some(normal.to_array()), child };
        self.offer(&Candidate::of_plain_static(placed), hit, false);
    }
}
