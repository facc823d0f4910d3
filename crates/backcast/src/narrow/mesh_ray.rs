//! A ray against a mesh, with no gap between triangles that share an edge or a corner.
//!
//! Corners are projected along the ray into a plane, each by the same arithmetic whichever triangle it belongs to
//! (Woop, Benthin and Wald). There the side of an edge is a difference of two products, which rounding can make zero
//! but never flip, and zero counts as inside.

use super::TOUCH;
use super::pair::Pair;
use super::ray::{Entry, Segment};
use crate::math::{DVec3, Frame, Ray, Vec3, dmax, dmin};
use crate::shape::Convex;
use crate::tree::{Cast, Mask, Tree};

/// A triangle that shows the ray less than this share of its squared span is edge-on, and is left to GJK.
const EDGE_ON: f64 = 1e-8;

/// The first triangle that `local` meets, and its index.
pub(super) fn cast(local: Segment, triangles: &[[Vec3; 3]], tree: &Tree) -> Option<(Entry, u32)> {
    // The tree and the triangles must see the very same ray, and the tree takes `f32`.
    let ray = Ray::new(local.start.to_f32(), local.translation.to_f32());
    let projection = Projection::along(Segment { start: ray.origin.into(), translation: ray.translation.into() });
    let (mut first, mut rank) = (None, (f32::INFINITY, 0));
    tree.cast_ray(ray, 1.0, Mask::EVERYTHING, |proxy| {
        let index = proxy.id().index();
        match projection.enter(&triangles[index as usize]) {
            Some(entry) if (entry.fraction as f32, index) < rank => {
                (first, rank) = (Some(entry), (entry.fraction as f32, index));
                Cast::Clip(rank.0.next_up())
            }
            _ => Cast::Continue,
        }
    });
    first.map(|entry| (entry.turned(|normal| local.outward(normal)), rank.1))
}

struct Projection {
    ray: Segment,
    /// The ray's longest axis comes last.
    axes: [usize; 3],
    /// The ray, with its components in that order.
    start: DVec3,
    translation: DVec3,
}

impl Projection {
    #[inline(always)]
    fn along(ray: Segment) -> Self {
        let lengths = ray.translation.abs();
        let longest = if lengths.z > dmax(lengths.x, lengths.y) { 2 } else { usize::from(lengths.y > lengths.x) };
        let axes = [[1, 2, 0], [2, 0, 1], [0, 1, 2]][longest];
        let ordered = |vector: DVec3| DVec3::from_array(axes.map(|axis| vector.to_array()[axis]));
        Self { ray, axes, start: ordered(ray.start), translation: ordered(ray.translation) }
    }

    /// X and Y lie across the ray, and Z is the offset along its longest axis.
    #[inline(always)]
    fn project(&self, corner: Vec3) -> DVec3 {
        let (corner, [x, y, z], along) = (corner.to_array(), self.axes, self.translation);
        let offset = DVec3::from(Vec3::new(corner[x], corner[y], corner[z])) - self.start;
        DVec3::new(offset.x * along.z - offset.z * along.x, offset.y * along.z - offset.z * along.y, offset.z)
    }

    /// The normal faces the ray, and is not yet of unit length.
    #[inline(always)]
    fn enter(&self, corners: &[Vec3; 3]) -> Option<Entry> {
        let (a, b, c) = (self.project(corners[0]), self.project(corners[1]), self.project(corners[2]));
        let (xs, ys) = (DVec3::new(a.x, b.x, c.x), DVec3::new(a.y, b.y, c.y));
        let weights = xs.cross(ys);
        if (weights.min_element() < 0.0) & (weights.max_element() > 0.0) {
            return None;
        }
        if weights.sum().abs() <= EDGE_ON * (xs.length_squared() + ys.length_squared()) {
            return self.enter_edge_on(corners);
        }
        let depths = DVec3::new(a.z, b.z, c.z);
        let fraction = weights.dot(depths) / (weights.sum() * self.translation.z);
        let slack = TOUCH * depths.abs().max_element() / self.translation.z.abs();
        if (fraction < -slack) | (fraction > 1.0 + slack) {
            return None;
        }
        if fraction <= slack {
            return Some(Entry::INSIDE);
        }
        let [a, b, c] = corners.map(DVec3::from);
        let normal = (b - a).cross(c - a);
        let facing = normal * -normal.dot(self.ray.translation).signum();
        Some(Entry { fraction: dmin(fraction, 1.0), normal: Some(facing) })
    }

    #[cold]
    fn enter_edge_on(&self, corners: &[Vec3; 3]) -> Option<Entry> {
        let pair = Pair { a: &Convex::point(self.ray.start), b: &Convex::triangle(corners, Frame::IDENTITY, 0.0) };
        pair.cast_cores(self.ray.translation).map(|(entry, _)| entry)
    }
}
