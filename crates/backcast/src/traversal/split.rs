//! Splitting a list of AABBs in two by the binned surface area heuristic.
//!
//! `GROUP` AABBs take as long to test as one, so each side is charged for whole groups. The spare lanes of each
//! `Bounds` belong to the caller, and are preserved.

use crate::simd::{Aabbs, Bounds, LANES, Simd, f32x4, f32x8, prelude::*};
use std::ops::Range;

/// Lists up to this long get eight bins on each axis; longer ones get sixteen.
const FEW: usize = 112;

/// In a longer list, moving a split by a few items saves too little to be worth trying.
const MAX_TO_ROUND: usize = 256;

/// The bounds and the centroid bounds of a list of items.
#[derive(Clone, Copy)]
pub(crate) struct Summary {
    pub union: Bounds,
    /// The AABB around their centres, doubled.
    centers: Bounds,
}

impl Summary {
    #[inline(always)]
    pub fn of<S: Simd>(simd: S, items: &[Bounds]) -> Self {
        let (mut union, mut centers) = (Bounds::EMPTY.load(simd), Bounds::EMPTY.load(simd));
        for item in items {
            let faces = item.load(simd);
            let (lower, upper) = faces.split();
            (union, centers) = (union.min(faces), centers.min(faces - upper.combine(lower)));
        }
        Self { union: Bounds::store(union), centers: Bounds::store(centers) }
    }

    #[inline(always)]
    pub fn widest_axis(&self) -> usize {
        let axis = usize::from(self.width(1) > self.width(0));
        if self.width(2) > self.width(axis) { 2 } else { axis }
    }

    #[inline(always)]
    fn width(&self, axis: usize) -> f32 {
        -(self.centers.0[axis] + self.centers.0[axis + 4])
    }
}

/// A partition of a list into two sides.
#[derive(Clone, Copy)]
pub(crate) struct Split {
    /// The length of the first side.
    pub count: usize,
    pub sides: [Summary; 2],
    axis: usize,
}

impl Split {
    #[inline(always)]
    pub fn at<S: Simd>(simd: S, items: &[Bounds], count: usize) -> Self {
        Self { count, sides: [Summary::of(simd, &items[..count]), Summary::of(simd, &items[count..])], axis: 0 }
    }

    /// A median split, on the axis on which the centres are farthest apart. It wastes no group.
    #[inline(always)]
    pub fn even<S: Simd, const GROUP: usize>(simd: S, items: &mut [Bounds], summary: &Summary) -> Self {
        let count = if items.len() > GROUP { items.len().div_ceil(GROUP) / 2 * GROUP } else { items.len() / 2 };
        let axis = summary.widest_axis();
        select(items, axis, count);
        Self { axis, ..Self::at(simd, items, count) }
    }

    /// The cheapest that binning finds on every axis, or on the widest if `AXES` is 1. That takes a third of the time.
    #[inline(always)]
    pub fn cheapest<S: Simd, const AXES: usize, const GROUP: usize>(
        simd: S,
        items: &mut [Bounds],
        summary: &Summary,
    ) -> Self {
        let found = if items.len() <= FEW {
            partition::<S, AXES, GROUP, 8>(simd, items, summary)
        } else {
            partition::<S, AXES, GROUP, 16>(simd, items, summary)
        };
        match found {
            Some((axis, count)) => Self { axis, ..Self::at(simd, items, count) },
            None => Self::even::<S, GROUP>(simd, items, summary),
        }
    }

    /// Parts a few AABBs that span much of the list from all others, if there are such. The heuristic never does, and so
    /// a level's sky or terrain would make a whole path of nodes as large as itself.
    #[inline(always)]
    pub fn by_size<S: Simd>(simd: S, items: &mut [Bounds], summary: &Summary) -> Option<Self> {
        const MIN_SHARE_OF_AREA: f32 = 0.25;
        let is_large = |item: &Bounds| item.cost() > MIN_SHARE_OF_AREA * summary.union.cost();
        let count = items.iter().filter(|item| is_large(item)).count();
        (1..=items.len() / LANES).contains(&count).then_some(())?;
        move_to_front(items, is_large);
        Some(Self::at(simd, items, count))
    }

    /// Moves the split so that the two sides need no more groups of eight than the whole list does, if it then costs at
    /// most `max_cost_ratio` times as much. With `None` it does so at any cost.
    #[inline(always)]
    pub fn rounded_to_groups<S: Simd>(self, simd: S, items: &mut [Bounds], max_cost_ratio: Option<f32>) -> Self {
        let (total, Self { count, axis, .. }) = (items.len(), self);
        let is_frugal = |count: usize| groups(count) + groups(total - count) == groups(total);
        if total <= LANES || is_frugal(count) || max_cost_ratio.is_some() && total > MAX_TO_ROUND {
            return self;
        }
        let nearby = (count.saturating_sub(LANES).max(1)..total.min(count + LANES)).filter(|&count| is_frugal(count));
        let Some(rounded) = nearby.min_by_key(|rounded| rounded.abs_diff(count)) else { return self };
        // Only the side that gives up items is reordered, so the first split still stands.
        match rounded.checked_sub(count) {
            Some(more) => select(&mut items[count..], axis, more),
            None => select(&mut items[..count], axis, rounded),
        }
        let rounded = Self::at(simd, items, rounded);
        if max_cost_ratio.is_none_or(|most| rounded.cost(total) <= most * self.cost(total)) { rounded } else { self }
    }

    #[inline(always)]
    fn cost(&self, total: usize) -> f32 {
        let [left, right] = &self.sides;
        left.union.cost() * groups(self.count) as f32 + right.union.cost() * groups(total - self.count) as f32
    }
}

#[inline(always)]
fn groups(items: usize) -> usize {
    items.div_ceil(LANES)
}

/// Reorders so that no centre among the first `count` lies beyond one among the rest.
pub(crate) fn select(items: &mut [Bounds], axis: usize, count: usize) {
    // Adding zero makes the two zeros equal: which of them a union holds depends on the instruction set.
    let center = |item: &Bounds| item.double_center(axis) + 0.0;
    items.select_nth_unstable_by(count, |a, b| center(a).total_cmp(&center(b)));
}

/// Moves the items for which `goes_first` holds to the front, and counts them.
#[inline(always)]
pub(crate) fn move_to_front(items: &mut [Bounds], goes_first: impl Fn(&Bounds) -> bool) -> usize {
    // Swapping every item, needed or not, spares a branch that no predictor could learn.
    let mut count = 0;
    for next in 0..items.len() {
        // `swap` would take each through the call stack.
        let (item, is_first) = (items[next], goes_first(&items[next]));
        (items[next], items[count]) = (items[count], item);
        count += usize::from(is_first);
    }
    count
}

/// Reorders at the best boundary between bins, and gives its axis and the length of the first part. `None` if the
/// centres are too close together, or too far apart, to sort into bins.
#[inline(always)]
fn partition<S: Simd, const AXES: usize, const GROUP: usize, const BINS: usize>(
    simd: S,
    items: &mut [Bounds],
    summary: &Summary,
) -> Option<(usize, usize)> {
    /// Adding 2¹⁵ leaves the whole part at bit 8, which is cheaper than a saturating cast.
    const BIAS: f32 = 32768.0;
    let (first, mut scales) = (if AXES == 1 { summary.widest_axis() } else { 0 }, [0.0; 4]);
    for (axis, scale) in (first..first + AXES).zip(&mut scales) {
        *scale = Some((BINS as f32 - 0.02) / summary.width(axis)).filter(|scale| scale.is_finite()).unwrap_or(0.0);
    }
    let bin_of = |biased: f32| (biased.to_bits() >> 8) as usize % BINS;
    let biased = |item: &Bounds, axis: usize, scale: f32| {
        (item.double_center(axis) - summary.centers.0[axis % 4]) * scale + BIAS
    };

    let (mut bins, mut counts) = ([[Bounds::EMPTY; BINS]; AXES], [[0u32; BINS]; AXES]);
    for item in items.iter() {
        let (faces, lows) = (item.load(simd), summary.centers.load(simd).split().0);
        let (lower, upper) = faces.split();
        let places = match AXES {
            1 => [biased(item, first, scales[0]); 4],
            _ => ((lower - upper - lows) * f32x4::load_array(simd, scales) + BIAS).to_array(),
        };
        for axis in 0..AXES {
            let bin = bin_of(places[axis]);
            bins[axis][bin] = Bounds::store(bins[axis][bin].load(simd).min(faces));
            counts[axis][bin] += 1;
        }
    }
    let mut best = None;
    for axis in (0..AXES).filter(|&axis| scales[axis] > 0.0) {
        let (cost, last_bin) = cheapest_split::<S, GROUP, BINS>(simd, &bins[axis], &counts[axis], items.len() as u32);
        if best.is_none_or(|(least, _, _)| cost < least) {
            best = Some((cost, axis, last_bin));
        }
    }
    let (_, axis, last_bin) = best?;
    let count = move_to_front(items, |item| bin_of(biased(item, first + axis, scales[axis])) <= last_bin);
    (1..items.len()).contains(&count).then_some((first + axis, count))
}

/// The least cost of a split, and the bin after which it lies.
#[inline(always)]
fn cheapest_split<S: Simd, const GROUP: usize, const BINS: usize>(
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
        left_nodes[bin] = left_count.div_ceil(GROUP as u32) as i32 as f32;
        right_nodes[bin] = (total - left_count).div_ceil(GROUP as u32) as i32 as f32;
    }
    let mut costs = [0.0; BINS];
    for group in 0..BINS / LANES {
        let left = Aabbs::from_lanes(simd, &lefts.as_chunks().0[group]).costs(simd);
        let right = Aabbs::from_lanes(simd, &rights.as_chunks().0[group]).costs(simd);
        let cost = left * f32x8::load_array_ref(simd, &left_nodes.as_chunks().0[group])
            + right * f32x8::load_array_ref(simd, &right_nodes.as_chunks().0[group]);
        costs.as_chunks_mut().0[group] = cost.to_array();
    }
    // The first and last bins are never empty, so every split before the last bin has two sides.
    let bin = cheapest(0..BINS - 1, |bin| costs[bin].abs()) % BINS;
    (costs[bin], bin)
}

/// The first choice of minimum cost. Costs are not negative, so the cost's bits above the choice are a sort key, and no
/// branch is needed.
#[inline(always)]
pub(super) fn cheapest(choices: Range<usize>, cost: impl Fn(usize) -> f32) -> usize {
    let keyed = choices.map(|choice| u64::from(cost(choice).to_bits()) << 32 | choice as u64);
    keyed.fold(u64::MAX, u64::min) as u32 as usize
}
