//! A ray against a hull's planes, which is most of the work in a level of brushes.

use super::planes::{Clip, along_normals, normal_of};
use super::segment::{Entry, Segment};
use super::surface::Placement;
use crate::math::{DVec3, Pose, max, min};
use crate::narrow::seam::contact_tolerance::{CONTACT_TOLERANCE, SEAM_TOLERANCES};
use crate::narrow::seam::edge_tolerance::{self, EDGE_TOLERANCE_DEPTH};
use crate::narrow::{CastHit, SurfaceHit, TOUCH, hit_on_ray};
use crate::shape::{Block, Shape};
use crate::simd::{Simd, dispatch, f64x8, prelude::*};

/// A hit that is this many of the widest seams from every other plane is clear of the hull's edges.
const CLEAR_SEAMS: f64 = 4.0;

/// An exit within this fraction of a ray's end may lie on either side of it.
const NEAR_END: f64 = 1e-6;

/// The hit of a [`HullRay`], if there is one.
#[inline(never)]
pub(crate) fn cast_ray_at_hull(ray: Segment, shape: &Shape, pose: &Pose) -> Option<Option<CastHit>> {
    dispatch!(simd => Some(HullRay::new(simd, ray, shape, pose)?.hit().map(|found| found.hit)))
}

/// The [crossings](HullRay::crossings) of a [`HullRay`].
#[inline(never)]
pub(super) fn cross_hull(ray: Segment, shape: &Shape, pose: &Pose) -> Option<[Option<CastHit>; 2]> {
    dispatch!(simd => HullRay::new(simd, ray, shape, pose)?.crossings())
}

/// The hit of a [`HullRay`] that is known to enter through this plane.
#[inline(always)]
pub(crate) fn hit_on_plane(ray: Segment, shape: &Shape, pose: &Pose, plane: usize) -> CastHit {
    let planes = &shape.bare_hull().expect("only a hull has planes").planes;
    let placement = Placement::new(shape, *pose);
    hit_in_world(ray, placement.localize(ray).enter_plane(planes, plane, TOUCH * shape.wide_reach()), placement)
}

#[inline(always)]
fn hit_in_world(ray: Segment, entry: Entry, placement: Placement) -> CastHit {
    let Some(normal) = entry.normal else { return hit_on_ray(ray, entry, 0) };
    // Adding zero turns −0 into 0.
    hit_on_ray(ray, Entry { normal: Some(placement.to_world(normal) + DVec3::ZERO), ..entry }, 0)
}

/// A finite ray that has been clipped to a hull, and clearly hits or misses it.
pub(crate) struct HullRay<'a, S: Simd> {
    pub is_hit: bool,
    simd: S,
    ray: Segment,
    /// In the hull's frame.
    local: Segment,
    placement: Placement,
    planes: &'a [Block<4>],
    reach: f64,
    clip: Clip<S>,
}

impl<'a, S: Simd> HullRay<'a, S> {
    /// `None` for any shape but a hull without a margin, and for a ray that misses so narrowly that it may run down a
    /// crack.
    #[inline(always)]
    pub fn new(simd: S, ray: Segment, shape: &'a Shape, pose: &Pose) -> Option<Self> {
        let planes = &shape.bare_hull().filter(|hull| !hull.planes.is_empty())?.planes[..];
        let placement = Placement::new(shape, *pose);
        let (local, reach) = (placement.localize(ray), shape.wide_reach());
        let clip = local.clip_to_planes(simd, planes, TOUCH * reach);
        let is_graze =
            !clip.is_hit() && local.clip_to_planes(simd, planes, edge_tolerance::widest(shape, pose)).is_hit();
        (!is_graze).then_some(Self { is_hit: clip.is_hit(), simd, ray, local, placement, planes, reach, clip })
    }

    #[inline(always)]
    pub fn hit(&self) -> Option<SurfaceHit> {
        self.is_hit.then_some(())?;
        let entry = self.clip.entry(self.planes);
        Some(SurfaceHit { hit: self.in_world(entry), is_near_edge: self.is_near_edge(entry) })
    }

    /// The entry and the exit, of which a miss has neither. `None` for a ray that grazes the hull, or does not clearly
    /// leave it.
    #[inline(always)]
    fn crossings(&self) -> Option<[Option<CastHit>; 2]> {
        if !self.is_hit {
            return Some([None; 2]);
        }
        // An entry is early by the gap that counts as touching. So is this exit, to round as the entry into a flush
        // neighbour does.
        let (simd, slack) = (self.simd, TOUCH * self.reach);
        let (never, mut negated_exits) = (f64x8::splat(simd, 3.0), f64x8::splat(simd, -2.0));
        for block in self.planes {
            let speed = along_normals(simd, block, self.local.translation);
            let exit = (block.row(simd, 3) - slack - along_normals(simd, block, self.local.start)) / speed;
            negated_exits = max(block.tagged_lanes(-speed.simd_gt(0.0).select(min(exit, never), never)), negated_exits);
        }
        let (entry, fraction) = (self.clip.entry(self.planes), -negated_exits.reduce_max());
        let exit = Entry { fraction, normal: Some(normal_of(self.planes, fraction)) };
        let (way, length) = (self.local.translation, self.ray.translation.length());
        let is_steep = |normal: DVec3| EDGE_TOLERANCE_DEPTH * normal.dot(way).abs() >= length;
        let is_clear = fraction < 1.0 - NEAR_END && fraction as f32 > entry.fraction as f32;
        (is_clear && entry.normal.is_none_or(is_steep) && exit.normal.is_some_and(is_steep)).then_some(())?;
        Some([if entry.normal.is_some() { Some(self.in_world(entry)) } else { None }, Some(self.in_world(exit))])
    }

    #[inline(always)]
    fn in_world(&self, entry: Entry) -> CastHit {
        hit_in_world(self.ray, entry, self.placement)
    }

    /// Whether a plane other than the one that was entered lies near the entry.
    #[inline(always)]
    fn is_near_edge(&self, entry: Entry) -> bool {
        let (simd, Some(own)) = (self.simd, entry.normal) else { return false };
        let seam = SEAM_TOLERANCES
            * CONTACT_TOLERANCE
            * (f64::from(self.placement.pose.position.abs().max_element()) + self.reach);
        let (point, mut is_near) = (self.local.at(entry.fraction), false);
        for block in self.planes {
            let is_own = block.row(simd, 0).simd_eq(own.x)
                & block.row(simd, 1).simd_eq(own.y)
                & block.row(simd, 2).simd_eq(own.z);
            is_near |= (!is_own & (block.row(simd, 3) - along_normals(simd, block, point)).simd_le(CLEAR_SEAMS * seam))
                .any_true();
        }
        is_near
    }
}
