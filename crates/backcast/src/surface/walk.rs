//! The one traversal of a mesh or a heightfield.
//!
//! A walk takes a step at a time, and keeps all its state in a [`Walk`]. A lone query takes its steps in
//! a row, and the rays of a [batch](super::batch) take turns.

use super::hierarchy::{Hierarchy, Link, MAX_HEIGHT, Rows};
use super::probes::Probe;
use super::{Surface, Triangle};
use crate::simd::{LANES, Lanes, Simd, f32x8, mask32x8, prelude::*, u32x8};
use crate::tree::Cast;
use crate::tree::bvh::{Storage, Worklist};

/// A rank is the bits of the distance to a box, with the box's lane in these. So the least rank names its own lane.
const LANE_BITS: u32 = LANES as u32 - 1;

/// The rank of a box that is not met, or has had its turn.
const OUT: u32 = u32::MAX;

/// What a query does with the triangles that it may touch.
pub(crate) trait Visitor {
    fn visit(&mut self, triangle: &Triangle, child: u32) -> Cast;

    /// Is told that the middle of the query's box passes through some triangle within the limit, beyond any doubt.
    /// Returning true ends the walk.
    fn is_content_with_any(&mut self) -> bool {
        false
    }
}

impl<F: FnMut(&Triangle, u32) -> Cast> Visitor for F {
    fn visit(&mut self, triangle: &Triangle, child: u32) -> Cast {
        self(triangle, child)
    }
}

/// The boxes of a node that are yet to be entered.
#[derive(Clone, Copy)]
#[repr(C, align(32))]
pub(super) struct Pending {
    ranks: [u32; LANES],
    children: [Link; LANES],
}

/// Room for one entry for each level.
pub(super) type Stack = Storage<Pending, MAX_HEIGHT>;

/// One query's way through a hierarchy, nearest box first.
pub(super) struct Walk<'s> {
    /// What the next step tests.
    pub next: Link,
    /// In the probe's unit.
    limit: f32,
    pending: Worklist<'s, Pending, MAX_HEIGHT>,
}

impl<'s> Walk<'s> {
    #[inline(always)]
    pub fn new(stack: &'s mut Stack) -> Self {
        Self { next: 0, limit: 0.0, pending: Worklist::new(stack) }
    }

    #[inline(always)]
    pub fn start<S: Simd>(&mut self, hierarchy: impl Hierarchy, probe: &impl Probe<S>, limit: f32) {
        (self.next, self.limit) = (hierarchy.root(), probe.measure_limit(limit));
    }

    /// Takes all the steps of a lone query.
    #[inline(always)]
    pub fn alone<S: Simd, H: Hierarchy>(
        simd: S,
        (surface, hierarchy): (&Surface, H),
        probe: &impl Probe<S>,
        limit: f32,
        visitor: &mut dyn Visitor,
    ) {
        let mut stack = Stack::new();
        let mut walk = Walk::new(&mut stack);
        walk.start(hierarchy, probe, limit);
        loop {
            if H::is_leaf(walk.next) {
                walk.test_leaf(simd, (surface, hierarchy), probe, visitor);
            } else {
                let node = hierarchy.node(walk.next);
                let (met, distances) = probe.test_node(hierarchy, walk.next, node, walk.limit);
                // A lone query waits for each step, so it skips the stack where it can.
                match met.to_bitmask() as u32 {
                    0 => {}
                    lanes if lanes & (lanes - 1) == 0 => {
                        walk.next = H::child(node, lanes.trailing_zeros() as usize % LANES);
                        continue;
                    }
                    lanes => {
                        if hierarchy.outgrows_cache() {
                            Lanes(lanes as u8).for_each(|lane| hierarchy.prefetch(H::child(node, lane)));
                        }
                        let (nearest, rest) = take_nearest(ranks(met, distances));
                        walk.pending.push(Pending { ranks: rest.to_array(), children: H::children(simd, node) });
                        walk.next = H::child(node, (nearest & LANE_BITS) as usize);
                        continue;
                    }
                }
            }
            if !walk.advance(simd) {
                return;
            }
        }
    }

    /// [`Self::alone`] for a visitor that stops at any hit, and so gains little from the nearest box.
    #[inline(always)]
    pub fn alone_in_any_order<S: Simd, H: Hierarchy>(
        simd: S,
        (surface, hierarchy): (&Surface, H),
        probe: &impl Probe<S>,
        limit: f32,
        visitor: &mut dyn Visitor,
    ) {
        let mut storage = Storage::<Link, { LANES * (MAX_HEIGHT + 1) }>::new();
        let (mut later, mut next, limit) = (Worklist::new(&mut storage), hierarchy.root(), probe.measure_limit(limit));
        loop {
            if H::is_leaf(next) {
                let is_done = hierarchy.read_leaf(
                    simd,
                    next,
                    #[inline(always)]
                    |rows, in_use| {
                        let (lanes, is_certain) = probe.test_leaf(rows, in_use, limit);
                        (is_certain && visitor.is_content_with_any())
                            || Lanes(lanes).any(|lane| {
                                offer(surface, rows, lane, hierarchy.child_number(next, lane), visitor) == Cast::Stop
                            })
                    },
                );
                if is_done {
                    return;
                }
            } else {
                let node = hierarchy.node(next);
                let lanes = probe.test_node(hierarchy, next, node, limit).0.to_bitmask() as u32;
                if lanes != 0 {
                    let rest = lanes & (lanes - 1);
                    let children = u32x8::load_array(simd, H::children(simd, node))
                        .compress(mask32x8::from_bitmask(simd, rest.into()));
                    later.extend(children.to_array(), rest.count_ones() as usize);
                    if hierarchy.outgrows_cache() {
                        Lanes(rest as u8).for_each(|lane| hierarchy.prefetch(H::child(node, lane)));
                    }
                    next = H::child(node, lanes.trailing_zeros() as usize % LANES);
                    continue;
                }
            }
            let Some(link) = later.pop_back() else { return };
            next = link;
        }
    }

    /// Tests the node that is next. No branch depends on what it finds.
    #[inline(always)]
    pub fn test_node<S: Simd, H: Hierarchy>(&mut self, simd: S, hierarchy: H, probe: &impl Probe<S>) {
        let node = hierarchy.node(self.next);
        let (met, distances) = probe.test_node(hierarchy, self.next, node, self.limit);
        let entry = Pending { ranks: ranks(met, distances).to_array(), children: H::children(simd, node) };
        self.pending.extend([entry], usize::from(met.any_true()));
    }

    /// Offers the visitor the triangles of the leaf that is next.
    #[inline(always)]
    pub fn test_leaf<S: Simd, H: Hierarchy>(
        &mut self,
        simd: S,
        (surface, hierarchy): (&Surface, H),
        probe: &impl Probe<S>,
        visitor: &mut dyn Visitor,
    ) {
        let leaf = self.next;
        hierarchy.read_leaf(
            simd,
            leaf,
            #[inline(always)]
            |rows, in_use| {
                let (lanes, is_certain) = probe.test_leaf(rows, in_use, self.limit);
                if is_certain && visitor.is_content_with_any() {
                    return self.pending.clear();
                }
                for lane in Lanes(lanes) {
                    match offer(surface, rows, lane, hierarchy.child_number(leaf, lane), visitor) {
                        Cast::Continue => {}
                        Cast::Stop => return self.pending.clear(),
                        Cast::Clip(limit) => self.limit = probe.measure_limit(limit),
                    }
                }
            },
        );
    }

    /// Moves on to the nearest box of the deepest node that has one within the limit. Returns false if there is none.
    #[inline(always)]
    pub fn advance<S: Simd>(&mut self, simd: S) -> bool {
        while let Some(entry) = self.pending.written().last_mut() {
            let (nearest, rest) = take_nearest(u32x8::load_array_ref(simd, &entry.ranks));
            (entry.ranks, self.next) = (rest.to_array(), entry.children[(nearest & LANE_BITS) as usize]);
            if nearest & !LANE_BITS <= self.limit.abs().to_bits() {
                self.pending.drop_back(usize::from(rest.simd_eq(OUT).all_true()));
                return true;
            }
            self.pending.drop_back(1);
        }
        false
    }
}

#[inline(always)]
fn ranks<S: Simd>(met: mask32x8<S>, distances: f32x8<S>) -> u32x8<S> {
    let lanes = u32x8::load_array(distances.simd, [0, 1, 2, 3, 4, 5, 6, 7]);
    // The mask also drops the sign of a distance of −0.
    met.select((distances.to_bits() & (OUT >> 1 & !LANE_BITS)) | lanes, u32x8::splat(distances.simd, OUT))
}

/// The least rank, and the others.
#[inline(always)]
fn take_nearest<S: Simd>(ranks: u32x8<S>) -> (u32, u32x8<S>) {
    let nearest = ranks.reduce_min();
    (nearest, ranks.simd_eq(nearest).select(u32x8::splat(ranks.simd, OUT), ranks))
}

/// One copy serves every kind of walk on every instruction set.
#[inline(never)]
fn offer(surface: &Surface, rows: &Rows, lane: usize, child: u32, visitor: &mut dyn Visitor) -> Cast {
    let stored = rows.triangle(lane % LANES);
    if surface.is_scaled {
        visitor.visit(&surface.scale_triangle(&stored), child)
    } else {
        visitor.visit(&stored, child)
    }
}
