//! Ways to cut a list of boxes in two.

use crate::simd::{Bounds, Boxes, LANES, Simd, f32x8, prelude::*};
use std::ops::Range;

/// Lists up to this long get eight bins; longer ones get sixteen.
const FEW: usize = 128;

/// The range of a list's centres, doubled, on the axis where it is widest.
pub(super) struct Spread {
    axis: usize,
    low: f32,
    width: f32,
}

impl Spread {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, items: &[Bounds]) -> Self {
        let mut range = Bounds::EMPTY.load(simd);
        for item in items {
            let corners = item.load(simd);
            let (lower, upper) = corners.split();
            range = range.min(corners - upper.combine(lower));
        }
        let range = range.to_array();
        let width = |axis: usize| -(range[axis] + range[axis + 4]);
        let axis = usize::from(width(1) > width(0));
        let axis = if width(2) > width(axis) { 2 } else { axis };
        Self { axis, low: range[axis], width: width(axis) }
    }

    /// Reorders so that no centre among the first `count` lies beyond one among the rest.
    pub fn cut_at(&self, items: &mut [Bounds], count: usize) {
        // Adding zero makes the two zeros equal: which of them a union holds depends on the instruction set.
        let center = |item: &Bounds| item.double_center(self.axis) + 0.0;
        items.select_nth_unstable_by(count, |a, b| center(a).total_cmp(&center(b)));
    }

    /// Reorders at the cut that the surface area heuristic prefers, and returns the length of the first part. `None`
    /// if the centres are too close together, or too far apart, to sort into bins.
    #[inline(always)]
    pub fn cut_by_cost<S: Simd>(&self, simd: S, items: &mut [Bounds]) -> Option<usize> {
        if items.len() <= FEW { self.cut_in_bins::<S, 8>(simd, items) } else { self.cut_in_bins::<S, 16>(simd, items) }
    }

    #[inline(always)]
    fn cut_in_bins<S: Simd, const BINS: usize>(&self, simd: S, items: &mut [Bounds]) -> Option<usize> {
        let scale = (BINS as f32 - 0.02) / self.width;
        if !(scale.is_finite() && scale > 0.0) {
            return None;
        }
        // Adding 2^15 leaves the whole part at bit 8, which is cheaper than a saturating cast.
        let bin_of = |item: &Bounds| {
            (((item.double_center(self.axis) - self.low) * scale + 32768.0).to_bits() >> 8) as usize % BINS
        };
        let (mut bins, mut counts) = ([Bounds::EMPTY; BINS], [0u32; BINS]);
        for item in items.iter() {
            let bin = bin_of(item);
            bins[bin] = Bounds::store(bins[bin].load(simd).min(item.load(simd)));
            counts[bin] += 1;
        }
        let (_, last_left_bin) = cheapest_cut(simd, &bins, &counts, items.len() as u32);

        // Swapping every item, needed or not, spares a branch that no predictor could learn.
        let mut left = 0;
        for next in 0..items.len() {
            let goes_left = bin_of(&items[next]) <= last_left_bin;
            items.swap(left, next);
            left += usize::from(goes_left);
        }
        Some(left)
    }
}

/// The least cost of a cut, and the bin after which it lies. A side is charged for whole groups of eight, which favours
/// cuts that fill them.
#[inline(always)]
pub(crate) fn cheapest_cut<S: Simd, const BINS: usize>(
    simd: S,
    bins: &[Bounds; BINS],
    counts: &[u32; BINS],
    total: u32,
) -> (f32, usize) {
    let (mut lefts, mut rights) = ([Bounds::EMPTY; BINS], [Bounds::EMPTY; BINS]);
    let (mut left_nodes, mut right_nodes) = ([0.0; BINS], [0.0; BINS]);
    let (mut left, mut right, mut left_count) = (Bounds::EMPTY.load(simd), Bounds::EMPTY.load(simd), 0);
    for bin in 0..BINS {
        left = left.min(bins[bin].load(simd));
        lefts[bin] = Bounds::store(left);
        rights[BINS - 1 - bin] = Bounds::store(right);
        right = right.min(bins[BINS - 1 - bin].load(simd));
        left_count += counts[bin];
        left_nodes[bin] = left_count.div_ceil(LANES as u32) as i32 as f32;
        right_nodes[bin] = (total - left_count).div_ceil(LANES as u32) as i32 as f32;
    }
    let mut costs = [0.0; BINS];
    for group in 0..BINS / LANES {
        let left = Boxes::from_lanes(simd, &lefts.as_chunks().0[group]).costs(simd);
        let right = Boxes::from_lanes(simd, &rights.as_chunks().0[group]).costs(simd);
        let cost = left * f32x8::load_array_ref(simd, &left_nodes.as_chunks().0[group])
            + right * f32x8::load_array_ref(simd, &right_nodes.as_chunks().0[group]);
        costs.as_chunks_mut().0[group] = cost.to_array();
    }
    // The first and last bins are never empty, so every cut before the last bin has two sides.
    let bin = cheapest(0..BINS - 1, |bin| costs[bin].abs()) % BINS;
    (costs[bin], bin)
}

/// The first of the choices whose cost, which is not negative, is least. With the choice below the cost's bits, that
/// takes no branch.
#[inline(always)]
pub(super) fn cheapest(choices: Range<usize>, cost: impl Fn(usize) -> f32) -> usize {
    let keyed = choices.map(|choice| u64::from(cost(choice).to_bits()) << 32 | choice as u64);
    keyed.fold(u64::MAX, u64::min) as u32 as usize
}
