//! Axes of their own for long, thin triangles that lie askew, such as the planks of a diagonal floor.
//!
//! The box of such a triangle is mostly empty, and covers those of hundreds of its neighbours, so no cut can part them.
//! Along the triangles' own axes their boxes are thin again.

use super::Triangle;
use super::split::{Item, Summary, move_to_front};
use crate::math::DVec3;
use crate::surface::hierarchy::Axes;

/// Fewer triangles are too quick to test for other axes to pay.
const FEWEST: usize = 32;

/// Other axes are for triangles whose boxes cover the whole list's box this many times over...
const OVERLAP: f32 = 4.0;
/// ...and each get this many times smaller...
const GAIN: f32 = 4.0;
/// ...and that make up this share of the list's cost. Fewer are left for when cuts have thinned out the rest.
const LEAST_SHARE: f32 = 0.25;

/// Looks for axes that suit many of the items. If there are some, it moves those items to the front and counts them.
#[inline(always)]
pub(super) fn gather(items: &mut [Item], summary: &Summary, triangles: &[Triangle]) -> Option<(Axes, usize)> {
    let (whole, largest) = (summary.union.0.cost(), summary.union.cost());
    if items.len() < FEWEST || largest * OVERLAP < whole {
        return None;
    }
    gather_around_largest(items, whole, triangles)
}

fn gather_around_largest(items: &mut [Item], whole: f32, triangles: &[Triangle]) -> Option<(Axes, usize)> {
    let sum = |items: &[Item]| items.iter().map(|item| f64::from(item.cost())).sum::<f64>() as f32;
    let total = Some(sum(items)).filter(|&total| total > OVERLAP * whole)?;
    let largest = *items.iter().max_by(|a, b| a.cost().total_cmp(&b.cost()))?;
    let axes = axes_of(&triangles[largest.child()])?;
    let gains = |item: &Item| GAIN * along(&axes, item, triangles).cost() < item.cost();
    let count = gains(&largest).then(|| move_to_front(items, gains))?;
    let suited = sum(&items[..count]);
    (count >= FEWEST && suited > OVERLAP * whole && suited >= LEAST_SHARE * total).then_some((axes, count))
}

/// The item's box along these axes. Its rounding is within what every probe allows for.
pub(super) fn along(axes: &Axes, item: &Item, triangles: &[Triangle]) -> Item {
    let turned = |corner: [f32; 3]| axes.map(|axis| DVec3::from(axis).dot(corner.into()) as f32);
    Item::new(&triangles[item.child()].map(turned), item.child())
}

/// Along a triangle's longest edge, across that, and along its normal.
fn axes_of(triangle: &Triangle) -> Option<Axes> {
    let [a, b, c] = triangle.map(DVec3::from);
    let longest = [b - a, c - b, a - c].into_iter().max_by(|u, v| u.length_squared().total_cmp(&v.length_squared()));
    let length = longest?.unit()?;
    let across = (b - a).cross(c - a).cross(length).unit().or(length.perpendicular().unit())?;
    Some([length, across, length.cross(across)].map(DVec3::to_f32))
}
