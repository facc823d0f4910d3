//! Finding proxies by AABB, ray, moving AABB or point.

use super::{Mask, Proxy, Tree};
use crate::math::{Aabb, Ray, Vec3};
use crate::simd::{AabbTest, Bounds, DistanceTest, OverlapTest, SlabTest, dispatch};
use std::cmp::Ordering;
use std::ops::ControlFlow;

/// A visitor's answer in a cast.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cast {
    /// Go on as before.
    Continue,
    /// Go on, but only as far as this fraction, which is still included. One that is negative, NaN or beyond the
    /// present end changes nothing.
    Clip(f32),
    /// End the cast.
    Stop,
}

impl Cast {
    /// Lowers a cast's limit as this answer asks, and returns true if it did. `Stop` breaks.
    #[inline(always)]
    pub(crate) fn apply(self, limit: &mut f32) -> ControlFlow<(), bool> {
        match self {
            Self::Stop => ControlFlow::Break(()),
            Self::Clip(nearer) if nearer >= 0.0 && nearer < *limit => {
                *limit = nearer;
                ControlFlow::Continue(true)
            }
            _ => ControlFlow::Continue(false),
        }
    }
}

/// The work that a query did.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stats {
    /// Nodes tested, of up to eight AABBs each.
    pub node_visits: usize,
    /// Calls of the visitor.
    pub leaf_visits: usize,
}

impl Tree {
    /// Visits each proxy whose AABB overlaps `aabb`, in no set order, until the visitor breaks.
    ///
    /// `aabb` may be infinite. One with a NaN, or with its corners swapped, finds nothing.
    #[inline]
    pub fn query<'a>(&'a self, aabb: Aabb, mask: Mask, mut visit: impl FnMut(Proxy<'a>) -> ControlFlow<()>) -> Stats {
        if !aabb.is_ordered() {
            return Stats::default();
        }
        let bounds = Bounds::new(aabb);
        dispatch!(simd => {
            let probe = OverlapTest::new(simd, bounds.aabb());
            self.bvh.list(simd, #[inline(always)] |aabbs| probe.test(aabbs, 0.0).0, mask, #[inline(always)] |leaf| {
                visit(Proxy { tree: self, leaf })
            })
        })
    }

    /// Visits each proxy whose AABB the ray touches from fraction 0 to `max_fraction`, nearer ones mostly first.
    ///
    /// None that it reaches by a fraction of 1e18 is lost to rounding; one that it misses by a few units in the last
    /// place may be visited too. For the closest hit, test the proxy's shape and return [`Cast::Clip`].
    #[inline]
    pub fn cast_ray<'a>(
        &'a self,
        ray: Ray,
        max_fraction: f32,
        mask: Mask,
        visit: impl FnMut(Proxy<'a>) -> Cast,
    ) -> Stats {
        self.cast_box(Aabb { min: ray.origin, max: ray.origin }, ray.translation(), max_fraction, mask, visit)
    }

    /// Like [`cast_ray`](Self::cast_ray), for an AABB that moves by `translation`. The AABB may be infinite.
    #[inline]
    pub fn cast_box<'a>(
        &'a self,
        aabb: Aabb,
        translation: impl Into<[f32; 3]>,
        max_fraction: f32,
        mask: Mask,
        mut visit: impl FnMut(Proxy<'a>) -> Cast,
    ) -> Stats {
        let translation = Vec3::from_array(translation.into());
        let Some(mover) = aabb.finite_part().filter(|_| translation.is_finite() && max_fraction >= 0.0) else {
            return Stats::default();
        };
        dispatch!(simd => {
                    let probe = SlabTest::new(simd, mover, translation);
        self.bvh.walk(&probe, max_fraction, mask, #[inline(always)] |leaf| visit(Proxy { tree: self, leaf }))
                })
    }

    /// Looks for the proxy nearest to `point`. The visitor returns the squared distance to what the proxy stands for.
    ///
    /// A proxy is visited only if its AABB is strictly nearer than `max_distance_squared`, which may be infinite, and
    /// than every value returned so far. To pass over a proxy, return infinity.
    #[inline]
    pub fn nearest<'a>(
        &'a self,
        point: impl Into<[f32; 3]>,
        max_distance_squared: f32,
        mask: Mask,
        mut visit: impl FnMut(Proxy<'a>) -> f32,
    ) -> Stats {
        let point = Vec3::from_array(point.into());
        if !(point.is_finite() && max_distance_squared > 0.0) {
            return Stats::default();
        }
        // The walk includes its limit, so "strictly nearer" is "no farther than the number before".
        dispatch!(simd => {
            let probe = DistanceTest::new(simd, point);
            self.bvh.walk(&probe, max_distance_squared.next_down(), mask, #[inline(always)] |leaf| {
                let squared = visit(Proxy { tree: self, leaf });
                match squared.partial_cmp(&0.0) {
                    Some(Ordering::Greater) => Cast::Clip(f32::from_bits(squared.to_bits() - 1)),
                    Some(_) => Cast::Stop,
                    None => Cast::Continue,
                }
            })
        })
    }
}
