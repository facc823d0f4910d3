//! Changing leaves in place, and bringing the AABBs above them up to date.

use super::{Bvh, Entry, Node, Place, ROOT, Storage};
use crate::simd::{Aabbs, Bounds, LANES, Lanes, Simd, dispatch, f32x8, prefetch, prelude::*};
use std::hint::select_unpredictable;

/// The fixed degradation of any enlargement that grows a node. Relative growth alone fades as a lone mover stretches
/// its node across the scene, though the harm does not.
const DEGRADATION_PER_ESCAPE: f32 = 1.0 / 16.0;

/// Two measures that grow as a hierarchy gets worse.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    /// Summed over all lanes.
    pub total: f32,
    /// The geometric mean over the nodes, which a few huge ones hardly move.
    pub typical: f32,
}

impl<M: Storage> Bvh<M> {
    /// Gives a leaf a new AABB: in place if its node already covers that, and otherwise by reinserting it, which keeps
    /// the tree good without upkeep. Says whether it was reinserted.
    pub fn relocate(&mut self, place: Place, bounds: Bounds) -> bool {
        let stays = self.node_bounds(place.node()).is_some_and(|held| held.contains(&bounds));
        if stays {
            let node = self.node_mut(place.node());
            node.aabbs.set(place.lane(), &bounds);
            // The lanes above become exact for this leaf, so it loses its mark as one that is reinserted does.
            node.stale &= !(1 << place.lane());
            self.mark_changed(place.node());
            dispatch!(simd => self.refresh_above(simd, place.node()));
        } else {
            let leaf = self.remove(place);
            self.insert(Entry { bounds, ..leaf });
        }
        !stays
    }

    /// The AABB that a node's parent holds for it.
    #[inline(always)]
    fn node_bounds(&self, index: u32) -> Option<Bounds> {
        let parent = self.node(index).parent;
        (index != ROOT).then(|| self.node(parent.node()).aabbs.get(parent.lane()))
    }

    pub fn set_category(&mut self, place: Place, category: u64) {
        self.categories[place.node() as usize][place.lane()] = category;
        self.common_bits &= category;
        dispatch!(simd => self.refresh_above(simd, place.node()));
    }

    /// Rewrites the lanes above a node whose own lanes changed.
    #[inline(always)]
    pub(super) fn refresh_above<S: Simd>(&mut self, simd: S, mut index: u32) {
        while index != ROOT {
            let (summary, parent) = (self.summary(simd, index), self.node(index).parent);
            if summary.same_as(&self.entry(parent)) {
                return;
            }
            self.put(parent, &summary);
            index = parent.node();
        }
    }

    /// Makes every stale lane exact. Returns the degradation: each refitted node's relative growth in cost, summed.
    pub fn refit_stale(&mut self) -> f32 {
        if self.has_stale() { dispatch!(simd => self.refit_stale_below(simd, ROOT)) } else { 0.0 }
    }

    pub fn has_stale(&self) -> bool {
        self.root().is_some_and(|root| root.stale != 0)
    }

    fn refit_stale_below<S: Simd>(&mut self, simd: S, index: u32) -> f32 {
        simd.vectorize(
            #[inline(always)]
            || {
                let node = self.node_mut(index);
                let branches = std::mem::take(&mut node.stale) & node.branches();
                let before = node.aabbs.costs(simd);
                let mut degradation = 0.0;
                for lane in Lanes(branches) {
                    let child = self.node(index).child(lane);
                    if self.node(child).stale & self.node(child).branches() != 0 {
                        degradation += self.refit_stale_below(simd, child);
                    }
                    self.node_mut(child).stale = 0;
                    let bounds = self.node(child).aabbs.union(simd);
                    self.node_mut(index).aabbs.set(lane, &bounds);
                }
                let after = self.node(index).aabbs.costs(simd);
                degradation + sum((after - before) / after.max(before).max(f32::MIN_POSITIVE))
            },
        )
    }
}

impl Bvh {
    /// Whether a leaf's new AABB is clear of its node, so that refitting would stretch the node across the gap.
    #[inline(always)]
    pub fn is_jump(&self, place: Place, bounds: &Bounds) -> bool {
        let new = bounds.aabb();
        !self.node(place.node()).aabbs.get(place.lane()).aabb().overlaps(new)
            && self.node_bounds(place.node()).is_some_and(|held| !held.aabb().overlaps(new))
    }

    /// How much a leaf's new AABB would grow its node.
    #[inline(always)]
    pub fn drift(&self, place: Place, bounds: &Bounds) -> f32 {
        self.node_bounds(place.node()).map_or(0.0, |held| held.growth_to_hold(bounds))
    }

    #[inline(always)]
    pub fn prefetch_leaf(&self, key: u32) {
        if let Some(place) = self.place(key) {
            prefetch::<4, _>(self.nodes.as_ptr().wrapping_add(place.node() as usize));
        }
    }

    /// Replaces a leaf's AABB and marks the lanes above it stale. Queries may miss it until [`Self::refit_stale`].
    #[inline(always)]
    pub fn overwrite(&mut self, mut place: Place, bounds: &Bounds) {
        self.node_mut(place.node()).aabbs.set(place.lane(), bounds);
        while place != Place::NONE {
            let (node, bit) = (self.node_mut(place.node()), 1 << place.lane());
            if node.stale & bit != 0 && node.changed {
                return;
            }
            node.stale |= bit;
            node.changed = true;
            place = node.parent;
        }
    }

    /// Replaces a leaf's AABB, grows the lanes above it and marks them stale. Returns the degradation, as `refit_stale`
    /// does.
    pub fn enlarge(&mut self, place: Place, bounds: &Bounds) -> f32 {
        let held = self.node_bounds(place.node());
        self.overwrite(place, bounds);
        held.filter(|held| !held.contains(bounds)).map_or(0.0, |held| {
            self.grow(self.node(place.node()).parent, bounds);
            DEGRADATION_PER_ESCAPE + held.growth_to_hold(bounds)
        })
    }

    /// Grows a lane, and those above it, to hold `bounds`.
    #[inline(always)]
    pub fn grow(&mut self, mut place: Place, bounds: &Bounds) {
        while place != Place::NONE {
            let node = self.node_mut(place.node());
            if !node.aabbs.grow(place.lane(), bounds) {
                return;
            }
            place = node.parent;
        }
    }

    /// [`Self::grow`] for a leaf that is on the move. Its node grows about half the time, so the lowest three levels
    /// are grown without a branch.
    #[inline(always)]
    pub fn grow_mover(&mut self, mut place: Place, bounds: &Bounds) {
        for _ in 0..3 {
            let Some(node) = self.nodes.get_mut(place.node() as usize) else { return };
            node.aabbs.grow(place.lane(), bounds);
            place = node.parent;
        }
        self.grow(place, bounds);
    }

    /// Gives every leaf the AABB that stands at its key, and refits everything.
    pub fn refit_all(&mut self, bounds_by_key: &[Bounds]) {
        if !self.nodes.is_empty() {
            dispatch!(simd => self.refit_all_below(simd, ROOT, bounds_by_key));
        }
    }

    fn refit_all_below<S: Simd>(&mut self, simd: S, index: u32, bounds_by_key: &[Bounds]) -> Bounds {
        simd.vectorize(
            #[inline(always)]
            || {
                let mut below = [Bounds::EMPTY; LANES];
                for lane in Lanes(self.node(index).branches()) {
                    prefetch::<4, _>(self.address(self.node(index).child(lane) as usize));
                }
                for lane in Lanes(self.node(index).branches()) {
                    let child = self.node(index).child(lane);
                    below[lane] = if self.node(child).branches() == 0 {
                        refit_node(simd, self.node_mut(child), bounds_by_key, &[Bounds::EMPTY; LANES])
                    } else {
                        self.refit_all_below(simd, child, bounds_by_key)
                    };
                }
                refit_node(simd, self.node_mut(index), bounds_by_key, &below)
            },
        )
    }

    pub fn cost(&self) -> Cost {
        dispatch!(simd => {
            // A positive number's bits are close to its logarithm, so their mean gives a geometric mean.
            let (mut total, mut bits, mut branches) = (f32x8::splat(simd, 0.0), 0u64, 0);
            for node in &self.nodes {
                let costs = node.aabbs.costs(simd);
                total += costs;
                for lane in Lanes(node.branches()) {
                    (bits, branches) = (bits + u64::from(costs[lane].abs().to_bits()), branches + 1);
                }
            }
            Cost { total: sum(total), typical: f32::from_bits((bits / branches.max(1)) as u32) }
        })
    }

    /// Multiplies every AABB by a positive factor. Rounding is monotonic, so parents still fit exactly.
    pub fn scale(&mut self, factor: f32) {
        let faces = self.nodes.iter_mut().flat_map(|node| node.aabbs.0.as_flattened_mut());
        faces.for_each(|face| *face *= factor);
    }
}

/// Gives a node's leaves the AABBs at their keys, and its other lanes those in `others`. Returns their union.
#[inline(always)]
fn refit_node<S: Simd>(simd: S, node: &mut Node, bounds_by_key: &[Bounds], others: &[Bounds; LANES]) -> Bounds {
    let (mut lanes, mut union) = (*others, Bounds::EMPTY.load(simd));
    for lane in 0..LANES {
        // Which lanes hold leaves differs from node to node, so no branch depends on it.
        let is_leaf = node.leaves >> lane & 1 == 1;
        let leaf = &bounds_by_key[select_unpredictable(is_leaf, node.child(lane) as usize, 0)];
        lanes[lane] = *select_unpredictable(is_leaf, leaf, &others[lane]);
        union = union.min(lanes[lane].load(simd));
    }
    node.aabbs = Aabbs::from_lanes(simd, &lanes);
    Bounds::store(union)
}

/// Adds the lanes in one fixed order, so that decisions made from the sum are the same on every instruction set.
#[inline(always)]
fn sum<S: Simd>(values: f32x8<S>) -> f32 {
    let (low, high) = values.split();
    let [a, b, c, d] = (low + high).to_array();
    (a + c) + (b + d)
}
