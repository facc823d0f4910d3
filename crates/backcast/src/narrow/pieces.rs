//! Queries on compounds and meshes: their trees pick the pairs of convex pieces that are worth an exact test.
//!
//! Trees cull only what is clearly out of reach, and answers are ranked by their `f32` value and then by index. So the
//! result is that of testing every pair in order, whatever the tree looks like.

use super::gap::{Overlap, Separation};
use super::pair::{CONVERGED, Pair, RESOLUTION};
use super::ray::Entry;
use crate::math::{DVec3, Frame, MAX_LENGTH, clamp_to, dmax};
use crate::shape::{Composite, Convex, Shape, outward};
use crate::tree::{Cast, Mask};
use std::cell::Cell;
use std::ops::ControlFlow;

/// A length that a tree works out in `f32` is off by less than this share of the lengths that went into it.
const TREE_ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// A shape of any kind, in the query's frame.
#[derive(Clone, Copy)]
pub(super) enum Solid<'a> {
    Convex(Convex<'a>),
    Composite(Whole<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Whole<'a> {
    composite: &'a Composite,
    frame: Frame,
    margin: f64,
    reach: f64,
}

/// An answer, and the pieces of A and of B that gave it.
pub(super) type Found<T> = Option<(T, [u32; 2])>;

/// Keeps the answer of the least rank.
struct Best<T> {
    found: Found<T>,
    rank: (f32, [u32; 2]),
}

impl<T> Best<T> {
    fn new() -> Self {
        Self { found: None, rank: (f32::INFINITY, [u32::MAX; 2]) }
    }

    fn offer(&mut self, answer: T, pieces: [u32; 2], rank: (f32, [u32; 2])) {
        if rank < self.rank {
            *self = Self { found: Some((answer, pieces)), rank };
        }
    }
}

impl<'a> Solid<'a> {
    pub fn new(shape: &'a Shape, frame: Frame) -> Self {
        let whole = |composite| Whole { composite, frame, margin: shape.margin().into(), reach: shape.wide_reach() };
        shape.convex(frame, 0.0).map_or_else(|composite| Self::Composite(whole(composite)), Self::Convex)
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.visit_overlaps(
            other,
            |pair, _| if pair.intersects() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) },
        )
    }

    /// The deepest of the overlaps that `measure` finds between pieces.
    pub fn deepest(&self, other: &Self, measure: fn(&Pair<'_>) -> Option<Overlap>) -> Found<Overlap> {
        let mut best = Best::new();
        self.visit_overlaps(other, |pair, pieces| {
            if let Some(overlap) = measure(&pair) {
                best.offer(overlap, pieces, (-overlap.depth as f32, pieces));
            }
            ControlFlow::Continue(())
        });
        best.found
    }

    pub fn separation(&self, other: &Self) -> Found<Separation> {
        let (mut best, limit) = (Best::new(), Cell::new(f32::INFINITY));
        self.visit_near(other, &limit, &mut |a, index_a| {
            other.visit_near(&Self::Convex(*a), &limit, &mut |b, index_b| {
                let (separation, pieces) = (Pair { a, b }.separation(), [index_a, index_b]);
                best.offer(separation, pieces, (separation.distance as f32, pieces));
                limit.set(best.rank.0.next_up());
            });
        });
        best.found
    }

    pub fn cast(&self, translation: DVec3, other: &Self) -> Found<(Entry, DVec3)> {
        let (mut best, limit) = (Best::new(), Cell::new(1.0));
        self.visit_swept(other, -translation, &limit, &mut |a, index_a| {
            other.visit_swept(&Self::Convex(*a), translation, &limit, &mut |b, index_b| {
                if let Some(hit) = (Pair { a, b }).cast(translation) {
                    best.offer(hit, [index_a, index_b], (hit.0.fraction as f32, [index_b, index_a]));
                    limit.set(crate::math::min(best.rank.0.next_up(), 1.0));
                }
            });
        });
        best.found
    }

    /// Visits the pairs of pieces whose boxes overlap, and tells whether `visit` broke off.
    fn visit_overlaps(&self, other: &Self, mut visit: impl FnMut(Pair<'_>, [u32; 2]) -> ControlFlow<()>) -> bool {
        let flow = self.visit_overlapping(other, &mut |a, index_a| {
            other.visit_overlapping(&Self::Convex(*a), &mut |b, index_b| visit(Pair { a, b }, [index_a, index_b]))
        });
        flow.is_break()
    }

    fn visit_overlapping(&self, other: &Self, visit: &mut Visitor<'_, 'a, ControlFlow<()>>) -> ControlFlow<()> {
        let whole = match self {
            Self::Convex(convex) => return visit(convex, 0),
            Self::Composite(whole) => whole,
        };
        let mut flow = ControlFlow::Continue(());
        whole.composite.tree.query(outward(whole.box_around(other, 0.0)), Mask::EVERYTHING, |proxy| {
            flow = whole.visit(proxy.id().index(), visit);
            flow
        });
        flow
    }

    /// Visits the pieces that `other` may touch before it has moved by `limit` times `translation`.
    fn visit_swept(&self, other: &Self, translation: DVec3, limit: &Cell<f32>, visit: &mut Visitor<'_, 'a, ()>) {
        let whole = match self {
            Self::Convex(convex) => return visit(convex, 0),
            Self::Composite(whole) => whole,
        };
        let bounds = outward(whole.box_around(other, translation.length()));
        let local = whole.frame.unrotate(translation).to_f32();
        whole.composite.tree.cast_box(bounds, local, limit.get(), Mask::EVERYTHING, |proxy| {
            whole.visit(proxy.id().index(), visit);
            Cast::Clip(limit.get())
        });
    }

    /// Visits the pieces that may lie within `limit` of `other`, near ones first.
    fn visit_near(&self, other: &Self, limit: &Cell<f32>, visit: &mut Visitor<'_, 'a, ()>) {
        let whole = match self {
            Self::Convex(convex) => return visit(convex, 0),
            Self::Composite(whole) => whole,
        };
        let [low, high] = whole.box_around(other, 0.0);
        // Pulling a far point in keeps its squared distances finite, and brings it no farther from any piece.
        let middle = ((low + high) * 0.5).map(|c| clamp_to(c, 8.0 * f64::from(MAX_LENGTH)));
        let radius = (high - low).length() * 0.5 + TREE_ROUNDING * middle.length();
        let search_squared = || {
            let search = (f64::from(limit.get()) + radius) * (1.0 + TREE_ROUNDING);
            (search * search) as f32 + f32::MIN_POSITIVE
        };
        whole.composite.tree.nearest(middle.to_f32(), search_squared(), Mask::EVERYTHING, |proxy| {
            let bounds = proxy.bounds();
            let between = (DVec3::from(bounds.min) - high).zip(low - bounds.max.into(), |a, b| dmax(dmax(a, b), 0.0));
            if between.length() <= limit.get().into() {
                whole.visit(proxy.id().index(), visit);
            }
            search_squared()
        });
    }
}

type Visitor<'v, 'a, R> = dyn FnMut(&Convex<'a>, u32) -> R + 'v;

impl<'a> Whole<'a> {
    fn visit<R>(&self, index: u32, visit: &mut Visitor<'_, 'a, R>) -> R {
        visit(&self.composite.piece(index as usize, &self.frame, self.margin), index)
    }

    /// The corners of a box around `other` in this shape's frame. It is grown by the margins, by any gap that an exact
    /// test may count as touching, and by the rounding of a cast of this length.
    fn box_around(&self, other: &Solid<'_>, cast_length: f64) -> [DVec3; 2] {
        let ([low, high], other_reach) = match other {
            Solid::Convex(convex) => {
                (Convex { frame: self.frame.frame_to_local(&convex.frame), ..*convex }.corners(), convex.reach)
            }
            Solid::Composite(whole) => {
                let bounds = whole.composite.tree.root_bounds().unwrap_or_default();
                let (low, high) = (DVec3::from(bounds.min), DVec3::from(bounds.max));
                let frame = self.frame.frame_to_local(&whole.frame);
                let half = frame.spread((high - low) * 0.5) + DVec3::splat(whole.margin);
                let middle = frame.point_to_outer((low + high) * 0.5);
                ([middle - half, middle + half], whole.reach)
            }
        };
        let tolerance = 4.0 * (CONVERGED * other_reach + RESOLUTION * self.reach);
        let padding = DVec3::splat(self.margin + tolerance + RESOLUTION * cast_length);
        [low - padding, high + padding]
    }
}
