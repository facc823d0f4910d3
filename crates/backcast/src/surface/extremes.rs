//! A surface's farthest vertex, without visiting every triangle.

use super::mesh::Axes;
use super::triangles::Rows;
use crate::math::{DVec3, Frame, dmax};
use crate::simd::{Aabbs, LANES, Lanes, dispatch};
use crate::traversal::Link;

/// Boxes grow by this share of their coordinates, which covers the rounding of their faces and of their axes.
const AABB_ROUNDING: f64 = 8.0 * f32::EPSILON as f64;

/// What a link names.
pub(super) enum Element {
    Node { aabbs: Aabbs, links: [u32; LANES], axes: Option<Axes> },
    Leaf(Rows),
}

/// The highest value of a convex function at any vertex below a link, or `best` if that is higher.
///
/// Within a box such a function is highest at one of the box's corners. So this is a branch and bound: it takes the box
/// with the highest upper bound first, and skips those that cannot beat the best so far.
pub(super) fn highest(
    read: &dyn Fn(Link) -> Element,
    link: Link,
    value: &dyn Fn([f32; 3]) -> f64,
    mut best: f64,
) -> f64 {
    let (aabbs, links, axes) = match read(link) {
        Element::Leaf(rows) => {
            let used = dispatch!(simd => rows.used_lanes(simd));
            return Lanes(used).flat_map(|lane| rows.triangle(lane)).map(value).fold(best, dmax);
        }
        Element::Node { aabbs, links, axes } => (aabbs, links, axes),
    };
    let frame = axes.map(|axes| Frame { origin: DVec3::ZERO, axes: axes.map(DVec3::from) });
    let mut upper_bounds: [(f64, usize); LANES] = std::array::from_fn(|lane| {
        let aabb = aabbs.get(lane).aabb();
        let (low, high) = (DVec3::from(aabb.min), DVec3::from(aabb.max));
        if low.y > high.y {
            return (f64::NEG_INFINITY, lane);
        }
        let rounding = DVec3::splat(AABB_ROUNDING * (low.abs() + high.abs()).max_element());
        let corners = ((high - low) * 0.5 + rounding).box_corners().map(|corner| corner + (low + high) * 0.5);
        let values = corners.map(|corner| value(frame.map_or(corner, |frame| frame.rotate(corner)).to_f32()));
        (values.into_iter().fold(f64::NEG_INFINITY, dmax), lane)
    });
    upper_bounds.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    for (upper_bound, lane) in upper_bounds {
        if upper_bound > best {
            best = highest(read, Link(links[lane]), value, best);
        }
    }
    best
}
