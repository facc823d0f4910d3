//! A surface's farthest corner, without visiting every triangle.

use super::hierarchy::{Hierarchy, Link, Side};
use crate::math::{DVec3, Frame, dmax};
use crate::simd::{LANES, Lanes, dispatch, prelude::*};

/// Boxes grow by this share of their coordinates, which covers the rounding of their faces and of their axes.
const BOX_ROUNDING: f64 = 8.0 * f32::EPSILON as f64;

/// The highest value of a convex function at any corner of a triangle.
///
/// Within a box such a function is highest at one of the box's corners. So the search takes the most promising box
/// first, and skips those that cannot beat what it has found.
pub(super) fn highest(hierarchy: impl Hierarchy, value: &dyn Fn([f32; 3]) -> f64) -> f64 {
    highest_below(hierarchy, hierarchy.root(), value, f64::NEG_INFINITY)
}

fn highest_below<H: Hierarchy>(hierarchy: H, link: Link, value: &dyn Fn([f32; 3]) -> f64, mut best: f64) -> f64 {
    if H::is_leaf(link) {
        let (rows, lanes) = dispatch!(simd => hierarchy.read_leaf(simd, link, |rows, lanes| (*rows, lanes)));
        return Lanes(lanes).flat_map(|lane| rows.triangle(lane)).map(value).fold(best, dmax);
    }
    let node = hierarchy.node(link);
    let faces = |side: Side| dispatch!(simd => H::faces(simd, node, [side; 3]).map(|row| row.to_array()));
    let (lower, upper) = (faces(Side::Lower), faces(Side::Upper));
    let frame = hierarchy.axes(link).map(|axes| Frame { origin: DVec3::ZERO, axes: axes.map(DVec3::from) });
    let mut promises: [(f64, usize); LANES] = std::array::from_fn(|lane| {
        let [low, high] = [&lower, &upper].map(|rows| DVec3::from([rows[0][lane], rows[1][lane], rows[2][lane]]));
        if low.y > high.y {
            return (f64::NEG_INFINITY, lane);
        }
        let rounding = DVec3::splat(BOX_ROUNDING * (low.abs() + high.abs()).max_element());
        let corners = ((high - low) * 0.5 + rounding).box_corners().map(|corner| corner + (low + high) * 0.5);
        let values = corners.map(|corner| value(frame.map_or(corner, |frame| frame.rotate(corner)).to_f32()));
        (values.into_iter().fold(f64::NEG_INFINITY, dmax), lane)
    });
    promises.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
    for (promise, lane) in promises {
        if promise > best {
            best = highest_below(hierarchy, H::child(node, lane), value, best);
        }
    }
    best
}
