//! A ray's steps through the parts of a body: culling them by their spheres, and then posing and testing them in
//! packets.
//!
//! A packet may be of any rays of a batch, and of any kinds of hitbox. Parts are not ordered, as testing all that are
//! left costs less than finding the nearest first.

use super::candidate::Candidate;
use super::part_culler::{Criteria, offer_parts};
use super::pending_parts::PendingParts;
use super::ray::RayCaster;
use crate::math::{Isometry, Pose, Quat, Vec3};
use crate::narrow::cast_rays_at_hitboxes;
use crate::shape::{QueryVolume, beam_of_ray};
use crate::simd::{
    LANES, Lanes, Packet, Simd, blended_rows, f32x4, f32x8, for_lanes, prelude::SimdBase as _, splat, with_wide_packets,
};
use crate::temporal::body::{Layout, TrackedBody};
use crate::temporal::history::Poses;
use crate::traversal::{BitList, Kind, Link, Motion, SetBits, kind};
use std::hint::select_unpredictable;

/// One step culls up to this many parts.
const PARTS_PER_STEP: usize = u32::BITS as usize;

/// An identity that changes no bit of a pose that it is composed with: only adding −0 preserves the sign of both zeros.
const NO_ROOT: Pose = Pose { position: Vec3::splat(-0.0), rotation: Quat::IDENTITY };

impl<'a> RayCaster<'a> {
    /// Finds a body's samples, for a ray that ends after `length` of its motion. Gives the kind of the next step in the
    /// body, or [`kind::DONE`].
    #[inline(always)]
    pub(super) fn enter_body<S: Simd>(
        &mut self,
        simd: S,
        body: &'a TrackedBody,
        (motion, length): (&Motion, f32),
    ) -> Kind {
        let time = self.pass.time;
        if self.filter.rejects_despawned(body.life.has_died_since(time)) {
            return kind::DONE;
        }
        let blend = match self.pass.poses(body, body.guess(time)) {
            Some(Poses { from, to: None }) if !self.filter.entering_only => from,
            Some(_) => return self.test_parts_singly(body),
            None => return kind::DONE,
        };
        let (layout, (mut beam, unit)) = (body.timeline.at(time), beam_of_ray(self.ray, motion.direction));
        let (mut root, mut bone_mask, mut next) = (NO_ROOT, 0, kind::PARTS);
        if !blend.is_rigid() {
            (root, bone_mask) = (blend.root(), usize::MAX);
            beam = beam.within(&root, 0.0);
        } else {
            // A bucket's AABB is mostly where a body was at other times. One sphere often shows that, before any slerp.
            let is_touched = beam.touches(
                (splat(simd, blend.position()), f32x8::splat(simd, layout.rigid_extent.radius())),
                length * unit,
            ) != 0;
            match &*layout.parts {
                [only] if !self.is_selective => {
                    next = select_unpredictable(is_touched & only.enabled, kind::HITBOXES, kind::DONE);
                }
                _ if is_touched => beam = beam.within(&blend.root(), 0.0),
                _ => return kind::DONE,
            }
        }
        let ((ends, alpha), hitboxes) = (blend.bone_ends(), &*layout.hitboxes);
        let (parts, first, beam) = (1, 0, (beam, unit));
        self.pending = Some(PendingParts { parts, first, body, layout, hitboxes, ends, bone_mask, alpha, root, beam });
        next
    }

    /// Culls the body's parts from `first` on. Returns whether any are left, and the link for the parts that this
    /// step does not reach, or [`Link::DONE`].
    #[inline(always)]
    pub(super) fn cull_parts<S: Simd>(&mut self, simd: S, first: usize, length: f32) -> (bool, Link) {
        let &PendingParts { body, layout, ends, alpha, bone_mask, beam: (ref beam, unit), .. } = self.pending();
        let (mut parts, length, spheres) = (0, length * unit, &layout.spheres[first / LANES..]);
        let spheres = &spheres[..spheres.len().min(PARTS_PER_STEP / LANES)];
        if bone_mask == 0 {
            for spheres in spheres.iter().rev() {
                parts = parts << LANES
                    | u32::from(beam.touches(spheres.around_parts(simd, None), length) & spheres.enabled);
            }
        } else {
            let (from, to) = (ends[0][first..].as_chunks().0, ends[1][first..].as_chunks().0);
            for ((spheres, from), to) in spheres.iter().zip(from).zip(to).rev() {
                let around = spheres.around_parts(simd, Some(blended_rows(simd, [from, to], alpha)));
                parts = parts << LANES | u32::from(beam.touches(around, length) & spheres.enabled);
            }
        }
        if self.is_selective {
            parts = self.accepted_parts((body, layout), first, parts);
        }
        let pending = self.pending.as_mut().expect("a body is entered first");
        (pending.parts, pending.first) = (parts, first);
        let next = first + PARTS_PER_STEP;
        (parts != 0, if next < layout.parts.len() { Link::new(kind::PARTS, next) } else { Link::DONE })
    }

    #[inline(never)]
    fn accepted_parts(&self, (body, layout): (&TrackedBody, &Layout), first: usize, parts: u32) -> u32 {
        let is_accepted = |number: usize| {
            self.pass.sees(body, number)
                && self.filter.accepts_part(body.id, number as u32, layout.parts[number].categories())
        };
        SetBits(parts.into()).filter(|bit| is_accepted(first + bit)).fold(0, |parts, bit| parts | 1 << bit)
    }

    /// For `entering_only`, and for a view that blends two poses which are blends themselves. The next step only has to
    /// apply the hits.
    #[inline(never)]
    fn test_parts_singly(&mut self, body: &'a TrackedBody) -> Kind {
        let volume = QueryVolume::of_point(self.ray.origin, self.ray.translation).expect("the ray is finite");
        let criteria = &mut Criteria::new(&volume, self.filter, self.limit);
        _ = offer_parts(criteria, body, self.pass, &mut |part| self.test_out_of_line(part));
        self.pending = None;
        kind::HITBOXES
    }

    /// Tests the pending parts of the rays whose bits are in `queue`. A lone ray with one part needs no list.
    #[inline(always)]
    pub(super) fn test_parts<S: Simd>(simd: S, rays: &mut [Self], queue: u64) {
        match rays[0].pending.as_ref().map(|pending| pending.parts) {
            Some(parts) if queue == 1 && parts.is_power_of_two() => rays[0].test_part(parts.trailing_zeros() as u8),
            _ => Self::test_parts_in_packets(simd, rays, queue),
        }
    }

    #[inline(never)]
    fn test_parts_in_packets<S: Simd>(simd: S, rays: &mut [Self], queue: u64) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (mut queue, list) = (SetBits(queue), &mut { BitList::EMPTY });
                while queue.0 != 0 {
                    list.len = 0;
                    while list.len < BitList::FULL
                        && let Some(ray) = queue.next()
                    {
                        if let Some(PendingParts { parts, hitboxes, first, .. }) = &rays[ray].pending {
                            list.add(ray, *parts, hitboxes.len() - first);
                        }
                    }
                    list.pad();
                    let mut first = 0;
                    // A packet's time is mostly a wait for its last result, which a narrower one gets sooner.
                    while first < list.len {
                        first += match (list.len - first, with_wide_packets(simd)) {
                            (1, _) => {
                                rays[usize::from(list.queries[first])].test_part(list.bits[first]);
                                1
                            }
                            (5.., Some(wide)) => Self::test_wide_packet(wide, rays, list, first),
                            _ => Self::test_packet::<S, 4, f32x4<S>>(simd, rays, list, first),
                        };
                    }
                }
            },
        )
    }

    #[inline(never)]
    fn test_part(&mut self, bit: u8) {
        let &PendingParts { layout, ends: [from, to], bone_mask, alpha, root, first, .. } = self.pending();
        let number = first + usize::from(bit);
        let pose = layout.parts[number].on(root * from[number & bone_mask].blend(to[number & bone_mask], alpha));
        self.test(&self.pending_part(bit, pose));
    }

    /// These two test some of a list from `first` on, and return how many.
    #[inline(never)]
    fn test_wide_packet<S: Simd>(simd: S, rays: &mut [Self], list: &BitList, first: usize) -> usize {
        simd.vectorize(
            #[inline(always)]
            || Self::test_packet::<S, 8, f32x8<S>>(simd, rays, list, first),
        )
    }

    #[inline(always)]
    fn test_packet<S: Simd, const N: usize, R: Packet<S, N>>(
        simd: S,
        rays: &mut [Self],
        list: &BitList,
        first: usize,
    ) -> usize {
        let (indices, bits) = (&list.queries[first..first + N], &list.bits[first..first + N]);
        let casters = for_lanes!(lane < N => &rays[usize::from(indices[lane])]);
        let pending = for_lanes!(lane < N => casters[lane].pending());
        let numbers = for_lanes!(lane < N => pending[lane].first + usize::from(bits[lane]));
        let poses = pose_parts::<S, N, R>(simd, pending, numbers);
        let hitboxes = for_lanes!(lane < N => &pending[lane].hitboxes[numbers[lane]]);
        let found = cast_rays_at_hitboxes(simd, for_lanes!(lane < N => casters[lane].ray), hitboxes, &poses);
        let used = u8::MAX >> (LANES - N.min(list.len - first));
        for lane in Lanes(found.hits & used) {
            let ray = &mut rays[usize::from(indices[lane % N])];
            let part = ray.pending_part(bits[lane % N], poses.lane(lane));
            ray.offer(&part, found.hit(lane), found.near_edge >> lane & 1 == 1);
        }
        for lane in Lanes(found.undecided & used) {
            let ray = &mut rays[usize::from(indices[lane % N])];
            ray.test_out_of_line(&ray.pending_part(bits[lane % N], poses.lane(lane)));
        }
        N
    }

    #[inline(always)]
    fn pending(&self) -> &PendingParts<'a> {
        self.pending.as_ref().expect("a body is entered first")
    }

    #[inline(always)]
    fn pending_part(&self, bit: u8, pose: Pose) -> Candidate<'a> {
        let &PendingParts { body, layout, first, .. } = self.pending();
        Candidate::of_part((body, layout), first + usize::from(bit), pose, self.pass.time)
    }
}

/// `root * local * offset` for a packet of parts, with the bits that each has alone.
#[inline(always)]
fn pose_parts<S: Simd, const N: usize, R: Packet<S, N>>(
    simd: S,
    bodies: [&PendingParts<'_>; N],
    numbers: [usize; N],
) -> Isometry<R> {
    let bones = for_lanes!(lane < N => numbers[lane] & bodies[lane].bone_mask);
    let from = Isometry::gather(simd, for_lanes!(lane < N => &bodies[lane].ends[0][bones[lane]]));
    let to = Isometry::gather(simd, for_lanes!(lane < N => &bodies[lane].ends[1][bones[lane]]));
    let local = from.blend(to, R::from_lanes(simd, for_lanes!(lane < N => bodies[lane].alpha)));
    let bone = Isometry::gather(simd, for_lanes!(lane < N => &bodies[lane].root)) * local;
    let parts = for_lanes!(lane < N => &bodies[lane].layout.parts[numbers[lane]]);
    if !parts.iter().fold(false, |any, part| any | part.has_offset) {
        return bone;
    }
    let offset = Isometry::gather(simd, for_lanes!(lane < N => &parts[lane].offset));
    Isometry::select(offset.is_identity(), bone, bone * offset)
}
