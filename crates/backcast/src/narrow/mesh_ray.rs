//! A ray against a mesh, with no gap between triangles that share an edge or a corner.
//!
//! Corners are projected along the ray into a plane, each by the same arithmetic whichever triangle it belongs to
//! (Woop, Benthin and Wald). There the side of an edge is a difference of two products, which rounding can make zero
//! but never flip, and zero counts as inside.

use super::TOUCH;
use super::pair::Pair;
use super::ray::{Entry, Segment};
use crate::math::{DVec3, Frame, Ray, dmin, max};
use crate::shape::{Convex, Triangle};
use crate::tree::{Cast, Mask, Tree};

/// A triangle that shows the ray less than this share of its squared span is edge-on, and is left to GJK.
const EDGE_ON: f64 = 1e-8;

/// The first triangle that `local` meets, and its index.
pub(super) fn cast(local: Segment, triangles: &[Triangle], tree: &Tree) -> Option<(Entry, u32)> {
    // The tree and the triangles must see the very same ray, and the tree takes `f32`.
    let ray = Ray::new(local.start.to_f32(), local.translation.to_f32());
    let projection = Projection::along(ray);
    let (mut first, mut rank) = (None, (f32::INFINITY, 0));
    tree.cast_ray(
        ray,
        1.0,
        Mask::EVERYTHING,
        #[inline(always)]
        |proxy| {
            let index = proxy.id().index();
            match projection.enter(&triangles[index as usize]) {
                Some(entry) if (entry.fraction as f32, index) < rank => {
                    (first, rank) = (Some(entry), (entry.fraction as f32, index));
                    Cast::Clip(rank.0.next_up())
                }
                _ => Cast::Continue,
            }
        },
    );
    first.map(|entry| (entry.turned(|normal| local.outward(normal)), rank.1))
}

struct Projection {
    ray: Ray,
    /// The ray's longest axis comes last.
    axes: [u8; 3],
    /// The ray, with its components in that order.
    start: DVec3,
    translation: DVec3,
}

/// Corners stay where they are in memory, so picking an axis is only a choice of address.
#[inline(always)]
fn reordered(point: &[f32; 3], [x, y, z]: [u8; 3]) -> DVec3 {
    let pick = |axis: u8| f64::from(point[usize::from(axis).min(2)]);
    DVec3::new(pick(x), pick(y), pick(z))
}

impl Projection {
    #[inline(always)]
    fn along(ray: Ray) -> Self {
        let lengths = ray.translation.abs();
        let is_z = lengths.z > max(lengths.x, lengths.y);
        let longest = 2 * usize::from(is_z) + usize::from(!is_z & (lengths.y > lengths.x));
        let axes = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][longest];
        Self { ray, axes, start: reordered(&ray.origin(), axes), translation: reordered(&ray.translation(), axes) }
    }

    /// X and Y lie across the ray, and Z is the offset along its longest axis.
    #[inline(always)]
    fn project(&self, corner: &[f32; 3]) -> DVec3 {
        let (offset, along) = (reordered(corner, self.axes) - self.start, self.translation);
        DVec3::new(offset.x * along.z - offset.z * along.x, offset.y * along.z - offset.z * along.y, offset.z)
    }

    /// The normal faces the ray, and is not yet of unit length.
    #[inline(always)]
    fn enter(&self, corners: &Triangle) -> Option<Entry> {
        let (a, b, c) = (self.project(&corners[0]), self.project(&corners[1]), self.project(&corners[2]));
        let (xs, ys) = (DVec3::new(a.x, b.x, c.x), DVec3::new(a.y, b.y, c.y));
        let weights = xs.cross(ys);
        // One comparison, and so one branch, for weights of both signs.
        if dmin(-weights.min_element(), weights.max_element()) > 0.0 {
            return None;
        }
        if weights.sum().abs() <= EDGE_ON * (xs.length_squared() + ys.length_squared()) {
            return self.enter_edge_on(corners);
        }
        let depths = DVec3::new(a.z, b.z, c.z);
        let scale = (weights.sum() * self.translation.z).recip();
        let fraction = weights.dot(depths) * scale;
        let slack = TOUCH * depths.abs().max_element() * (weights.sum() * scale).abs();
        if (fraction < -slack) | (fraction > 1.0 + slack) {
            return None;
        }
        if fraction <= slack {
            return Some(Entry::INSIDE);
        }
        let [a, b, c] = corners.map(DVec3::from);
        let normal = (b - a).cross(c - a);
        let facing = normal * 1f64.copysign(-normal.dot(self.ray.translation.into()));
        Some(Entry { fraction: dmin(fraction, 1.0), normal: Some(facing) })
    }

    #[cold]
    fn enter_edge_on(&self, corners: &Triangle) -> Option<Entry> {
        let pair =
            Pair { a: &Convex::point(self.ray.origin.into()), b: &Convex::triangle(corners, Frame::IDENTITY, 0.0) };
        pair.cast_cores(self.ray.translation.into()).map(|(entry, _)| entry)
    }
}
