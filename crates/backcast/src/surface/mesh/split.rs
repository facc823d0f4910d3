//! Cutting a list of triangles in two, where the surface area heuristic prefers.
//!
//! Eight triangles take as long to test as one, so each side is charged for whole leaves.

use super::Triangle;
use crate::math::{Aabb, Vec3};
use crate::simd::{Bounds, LANES, Simd, f32x4, prelude::*};
use crate::tree::bvh::cheapest_cut;

/// Lists up to this long get eight bins on each axis; longer ones get sixteen.
const FEW: usize = 96;

/// In a list up to this long, a cut is moved by a few triangles if that saves a leaf...
const MOST_TO_ROUND: usize = 256;
/// ...and costs no more than this many times as much.
const ROUNDING_COST: f32 = 1.1;

/// Keeps a child number from reading as a subnormal float.
const TAG: u32 = 1 << 30;

/// A triangle's box. The first spare lane holds its child number. The second holds its negated cost, so that the union
/// of some items also gives the largest cost among them.
#[derive(Clone, Copy)]
pub(super) struct Item(pub Bounds);

impl Item {
    #[inline(always)]
    pub fn new(corners: &Triangle, child: usize) -> Self {
        let [a, b, c] = [Vec3::from_array(corners[0]), Vec3::from_array(corners[1]), Vec3::from_array(corners[2])];
        let mut bounds = Bounds::new(Aabb { min: a.min(b).min(c), max: a.max(b).max(c) });
        (bounds.0[3], bounds.0[7]) = (f32::from_bits(TAG | child as u32), -bounds.cost());
        Self(bounds)
    }

    #[inline(always)]
    pub fn child(&self) -> usize {
        (self.0.0[3].to_bits() & !TAG) as usize
    }

    #[inline(always)]
    pub fn cost(&self) -> f32 {
        -self.0.0[7]
    }
}

/// What is known of a list of items.
#[derive(Clone, Copy)]
pub(super) struct Summary {
    pub union: Item,
    /// The box around their centres, doubled.
    centers: Bounds,
}

impl Summary {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, items: &[Item]) -> Self {
        let (mut union, mut centers) = (Bounds::EMPTY.load(simd), Bounds::EMPTY.load(simd));
        for item in items {
            let faces = item.0.load(simd);
            let (lower, upper) = faces.split();
            (union, centers) = (union.min(faces), centers.min(faces - upper.combine(lower)));
        }
        Self { union: Item(Bounds::store(union)), centers: Bounds::store(centers) }
    }

    #[inline(always)]
    fn width(&self, axis: usize) -> f32 {
        -(self.centers.0[axis] + self.centers.0[axis + 4])
    }
}

/// A list that has been reordered into two.
pub(super) struct Cut {
    /// The length of the first.
    pub count: usize,
    pub sides: [Summary; 2],
}

impl Cut {
    #[inline(always)]
    pub fn at<S: Simd>(simd: S, items: &[Item], count: usize) -> Self {
        Self { count, sides: [Summary::of(simd, &items[..count]), Summary::of(simd, &items[count..])] }
    }

    /// In the middle, along the axis on which the centres are farthest apart. It wastes no leaf.
    #[inline(always)]
    pub fn even<S: Simd>(simd: S, items: &mut [Item], summary: &Summary) -> Self {
        let axis = (0..3).max_by(|&a, &b| summary.width(a).total_cmp(&summary.width(b))).unwrap_or_default();
        let count = items.len().div_ceil(LANES) / 2 * LANES;
        select(items, axis, count);
        Self::at(simd, items, count)
    }

    /// The cheapest that binning finds. With `fills_leaves`, the two sides need no more leaves than the whole.
    #[inline(always)]
    pub fn cheapest<S: Simd>(simd: S, items: &mut [Item], summary: &Summary, fills_leaves: bool) -> Self {
        let total = items.len();
        let found = if total <= FEW {
            partition::<S, 8>(simd, items, summary)
        } else {
            partition::<S, 16>(simd, items, summary)
        };
        let Some((axis, count)) = found else { return Self::even(simd, items, summary) };
        let cut = Self::at(simd, items, count);
        let is_frugal = |count: usize| leaves(count) + leaves(total - count) == leaves(total);
        if is_frugal(count) || !(fills_leaves || total <= MOST_TO_ROUND) {
            return cut;
        }
        let nearby = (count.saturating_sub(LANES).max(1)..total.min(count + LANES)).filter(|&count| is_frugal(count));
        let Some(rounded) = nearby.min_by_key(|rounded| rounded.abs_diff(count)) else { return cut };
        // Only the side that gives up triangles is reordered, so the first cut still stands.
        match rounded.checked_sub(count) {
            Some(more) => select(&mut items[count..], axis, more),
            None => select(&mut items[..count], axis, rounded),
        }
        let rounded = Self::at(simd, items, rounded);
        if fills_leaves || rounded.cost(total) <= ROUNDING_COST * cut.cost(total) { rounded } else { cut }
    }

    #[inline(always)]
    fn cost(&self, total: usize) -> f32 {
        let [left, right] = &self.sides;
        left.union.0.cost() * leaves(self.count) as f32 + right.union.0.cost() * leaves(total - self.count) as f32
    }
}

#[inline(always)]
pub(super) fn leaves(triangles: usize) -> usize {
    triangles.div_ceil(LANES)
}

/// Reorders so that no centre among the first `count` lies beyond one among the rest.
fn select(items: &mut [Item], axis: usize, count: usize) {
    items.select_nth_unstable_by(count, |a, b| a.0.double_center(axis).total_cmp(&b.0.double_center(axis)));
}

/// Moves the items for which `goes_first` holds to the front, and counts them.
#[inline(always)]
pub(super) fn move_to_front(items: &mut [Item], goes_first: impl Fn(&Item) -> bool) -> usize {
    // Swapping every item, needed or not, spares a branch that no predictor could learn.
    let mut count = 0;
    for next in 0..items.len() {
        let is_first = goes_first(&items[next]);
        items.swap(count, next);
        count += usize::from(is_first);
    }
    count
}

/// Reorders at the best boundary between bins, and gives its axis and the length of the first part. `None` if the
/// centres are too close together to sort into bins.
#[inline(always)]
fn partition<S: Simd, const BINS: usize>(simd: S, items: &mut [Item], summary: &Summary) -> Option<(usize, usize)> {
    /// Adding 2¹⁵ leaves the whole part at bit 8, which is cheaper than a saturating cast.
    const BIAS: f32 = 32768.0;
    let bin_of = |biased: f32| (biased.to_bits() >> 8) as usize % BINS;
    let scale = |axis: usize| Some((BINS as f32 - 0.02) / summary.width(axis)).filter(|scale| scale.is_finite());
    let scales = [scale(0).unwrap_or(0.0), scale(1).unwrap_or(0.0), scale(2).unwrap_or(0.0), 0.0];
    let lows = summary.centers.load(simd).split().0;

    let (mut bins, mut counts) = ([[Bounds::EMPTY; BINS]; 3], [[0u32; BINS]; 3]);
    for item in items.iter() {
        let faces = item.0.load(simd);
        let (lower, upper) = faces.split();
        let biased = ((lower - upper - lows) * f32x4::load_array(simd, scales) + BIAS).to_array();
        for axis in 0..3 {
            let bin = bin_of(biased[axis]);
            bins[axis][bin] = Bounds::store(bins[axis][bin].load(simd).min(faces));
            counts[axis][bin] += 1;
        }
    }
    let mut best = None;
    for axis in (0..3).filter(|&axis| scales[axis] > 0.0) {
        let (cost, last_bin) = cheapest_cut(simd, &bins[axis], &counts[axis], items.len() as u32);
        if best.is_none_or(|(least, _, _)| cost < least) {
            best = Some((cost, axis, last_bin));
        }
    }
    let (_, axis, last_bin) = best?;
    let (low, scale) = (summary.centers.0[axis], scales[axis]);
    let count = move_to_front(items, |item| bin_of((item.0.double_center(axis) - low) * scale + BIAS) <= last_bin);
    (1..items.len()).contains(&count).then_some((axis, count))
}
