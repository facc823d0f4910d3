//! Queries on compounds and surfaces: their trees pick the pairs of convex pieces that are worth an exact test.
//!
//! Trees cull only what is clearly out of reach, and answers are ranked by their `f32` value and then by index. So the
//! result is that of testing every pair in order, whatever the tree looks like.

use super::convex::gap::{Overlap, Separation};
use super::convex::pair::{CONVERGED, Pair, RESOLUTION, is_within};
use super::ray::segment::Entry;
use super::target::Target;
use crate::math::{DVec3, Frame, MAX_LENGTH, Vec3, clamp_to, dmax, dmin};
use crate::shape::{Compound, Convex, Core, Pieces, outward};
use crate::surface::{Region, RoundedBox, Triangle};
use crate::tree::{Cast, Mask};
use std::cell::Cell;
use std::ops::ControlFlow;

/// A length that a tree works out in `f32` is off by less than this share of the lengths that went into it.
const TREE_ROUNDING: f64 = 4.0 * f32::EPSILON as f64;

/// A shape of any kind, in the query's frame.
#[derive(Clone, Copy)]
pub(crate) enum PosedShape<'a> {
    Convex(Convex<'a>),
    Pieces(Composite<'a>),
}

#[derive(Clone, Copy)]
pub(crate) struct Composite<'a> {
    pieces: Pieces<'a>,
    frame: Frame,
    margin: f64,
    reach: f64,
    mask: Mask,
}

/// An answer, and the pieces of A and of B that gave it.
pub(crate) type Found<T> = Option<(T, [u32; 2])>;

/// Keeps the answer with the lowest sort key: its `f32` value, and then its child numbers.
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

impl<'a> PosedShape<'a> {
    /// A limit that ends a [search](Self::visit_swept).
    pub const STOP: f32 = -1.0;

    pub fn new(target: impl Into<Target<'a>>, frame: Frame) -> Self {
        let Target { shape, mask } = target.into();
        let composite =
            |pieces| Composite { pieces, frame, margin: shape.margin().into(), reach: shape.wide_reach(), mask };
        shape.convex(frame, 0.0).map_or_else(|pieces| Self::Pieces(composite(pieces)), Self::Convex)
    }

    pub fn moved(&self, translation: DVec3) -> Self {
        match *self {
            Self::Convex(convex) => Self::Convex(convex.moved(translation)),
            Self::Pieces(composite) => Self::Pieces(Composite {
                frame: Frame { origin: composite.frame.origin + translation, ..composite.frame },
                ..composite
            }),
        }
    }

    /// A convex shape is its own piece. `None` for a hole.
    pub fn piece(&self, child: u32) -> Option<Convex<'a>> {
        match self {
            Self::Convex(convex) => Some(*convex),
            Self::Pieces(composite) => composite.pieces.piece(child, &composite.frame, composite.margin),
        }
    }

    pub fn bounding_ball(&self) -> Convex<'a> {
        match self {
            Self::Convex(convex) => Convex { size: convex.size, ..Convex::ball(convex.frame.origin, convex.reach) },
            Self::Pieces(composite) => Convex::ball(composite.frame.origin, composite.reach),
        }
    }

    /// Itself if it is convex, and else its bounding ball, which rotates with it.
    pub fn convex_bounds(&self) -> Convex<'a> {
        match self {
            Self::Convex(convex) => *convex,
            Self::Pieces(composite) => Convex { frame: composite.frame, ..self.bounding_ball() },
        }
    }

    /// Visits the pieces within `radius` of a point, in no set order.
    pub fn visit_at(&self, point: DVec3, radius: f64, visit: &mut Visitor<'_, 'a, ()>) {
        self.visit_around(&Convex::ball(point, radius), &mut |piece, child| {
            if is_within(piece, point, radius) {
                visit(piece, child);
            }
        });
    }

    /// Whether a piece that passes a test lies within `radius` of a point.
    pub fn has_piece_at(&self, point: DVec3, radius: f64, test: &dyn Fn(&Convex<'_>) -> bool) -> bool {
        let flow = self.visit_overlapping(&PosedShape::Convex(Convex::ball(point, radius)), &mut |piece, _| {
            if test(piece) && is_within(piece, point, radius) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        flow.is_break()
    }

    /// Visits the pieces that may touch a convex shape, in no set order.
    pub fn visit_around(&self, other: &Convex<'_>, visit: &mut Visitor<'_, 'a, ()>) {
        let _ = self.visit_overlapping(&PosedShape::Convex(*other), &mut |piece, child| {
            visit(piece, child);
            ControlFlow::Continue(())
        });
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

    /// [`Self::separation`] for shapes that are known to be within `distance`, which is quicker if that is short.
    pub fn separation_within(&self, other: &Self, distance: f64) -> Found<Separation> {
        let mut best = Best::new();
        self.visit_along(other, DVec3::ZERO, distance, &mut |a, index_a| {
            other.visit_along(&Self::Convex(*a), DVec3::ZERO, distance, &mut |b, index_b| {
                let (separation, pieces) = (Pair { a, b }.separation(), [index_a, index_b]);
                best.offer(separation, pieces, (separation.distance as f32, pieces));
            });
        });
        best.found
    }

    /// The first hit that `test` finds no farther than the fraction `limit`, with the other's piece. It may count a gap of `padding` as a hit.
    pub fn cast(
        &self,
        translation: DVec3,
        other: &Self,
        (limit, padding): (f32, f64),
        test: &PieceCast<'_, 'a>,
    ) -> Found<((Entry, DVec3), Convex<'a>)> {
        let mut best = Best { rank: (limit, [u32::MAX; 2]), ..Best::new() };
        let limit = Cell::new(crate::math::min(limit.next_up(), 1.0));
        self.visit_swept(other, -translation, padding, &limit, &mut |a, index_a| {
            other.visit_swept(&Self::Convex(*a), translation, padding, &limit, &mut |b, index_b| {
                let latest = if [index_b, index_a] < best.rank.1 { best.rank.0 } else { best.rank.0.next_down() };
                if latest >= 0.0
                    && let Some(hit) = test(a, b, latest)
                {
                    best.offer((hit, *b), [index_a, index_b], (hit.0.fraction as f32, [index_b, index_a]));
                    limit.set(crate::math::min(best.rank.0.next_up(), 1.0));
                }
            });
        });
        best.found
    }

    /// Visits the pieces that `other` may come within `padding` of as it moves by `translation`, in no set order.
    pub fn visit_along(&self, other: &Self, translation: DVec3, padding: f64, visit: &mut Visitor<'_, 'a, ()>) {
        self.visit_swept(other, translation, padding, &Cell::new(1.0), visit);
    }

    /// Visits the pairs of pieces whose AABBs overlap, and tells whether `visit` broke off.
    pub fn visit_overlaps(&self, other: &Self, mut visit: impl FnMut(Pair<'_>, [u32; 2]) -> ControlFlow<()>) -> bool {
        let flow = self.visit_overlapping(other, &mut |a, index_a| {
            other.visit_overlapping(&Self::Convex(*a), &mut |b, index_b| visit(Pair { a, b }, [index_a, index_b]))
        });
        flow.is_break()
    }

    #[inline]
    fn visit_overlapping(
        &self,
        other: &PosedShape<'_>,
        visit: &mut Visitor<'_, 'a, ControlFlow<()>>,
    ) -> ControlFlow<()> {
        match self {
            Self::Convex(convex) => visit(convex, 0),
            Self::Pieces(composite) => Self::search_overlapping(composite, other, visit),
        }
    }

    /// Out of line, so that a convex shape does not pay the kilobytes of call stack that a search takes.
    #[inline(never)]
    fn search_overlapping(
        composite: &Composite<'a>,
        other: &PosedShape<'_>,
        visit: &mut Visitor<'_, 'a, ControlFlow<()>>,
    ) -> ControlFlow<()> {
        let (bounds, mut flow) = (composite.aabb_around(other, 0.0), ControlFlow::Continue(()));
        match composite.pieces {
            Pieces::Compound(compound) => flow = composite.visit_children_in(compound, bounds, visit),
            Pieces::Surface(surface) => {
                let shape = composite.rounded_box_around(other, 0.0);
                surface.cast_shape(
                    &region(bounds, DVec3::ZERO),
                    shape.as_ref(),
                    0.0,
                    composite.mask,
                    &mut |vertices: &Triangle, child| {
                        flow = visit(&composite.triangle(vertices), child);
                        if flow.is_break() { Cast::Stop } else { Cast::Continue }
                    },
                )
            }
        }
        flow
    }

    /// Visits the pieces that `other` may come within `padding` of before it has moved by `limit` times `translation`.
    #[inline]
    pub fn visit_swept(
        &self,
        other: &Self,
        translation: DVec3,
        padding: f64,
        limit: &Cell<f32>,
        visit: &mut Visitor<'_, 'a, ()>,
    ) {
        match self {
            Self::Convex(convex) => visit(convex, 0),
            Self::Pieces(composite) => Self::search_swept(composite, other, (translation, padding), limit, visit),
        }
    }

    #[inline(never)]
    fn search_swept(
        composite: &Composite<'a>,
        other: &Self,
        (translation, padding): (DVec3, f64),
        limit: &Cell<f32>,
        visit: &mut Visitor<'_, 'a, ()>,
    ) {
        let local = composite.frame.unrotate(translation);
        match composite.pieces {
            Pieces::Compound(compound) => {
                // Rounding the translation moves the AABB in step with its travel, which counts only as far as the
                // children.
                let [low, high] = composite.aabb_around(other, padding);
                let travel = dmin(translation.length(), low.length() + high.length() + composite.reach);
                let drift = DVec3::splat(TREE_ROUNDING * travel);
                let bounds = outward([low - drift, high + drift]);
                compound.tree.cast_box(bounds, local.to_f32(), limit.get(), Mask::EVERYTHING, |proxy| {
                    composite.visit_child(compound, proxy.id().index(), visit);
                    if limit.get() == Self::STOP { Cast::Stop } else { Cast::Clip(limit.get()) }
                });
            }
            Pieces::Surface(surface) => {
                let (region, shape) = (
                    region(composite.aabb_around(other, padding), local),
                    composite.rounded_box_around(other, padding),
                );
                surface.cast_shape(
                    &region,
                    shape.as_ref(),
                    limit.get(),
                    composite.mask,
                    &mut |vertices: &Triangle, child| {
                        let before = limit.get();
                        visit(&composite.triangle(vertices), child);
                        match limit.get() {
                            Self::STOP => Cast::Stop,
                            after if after < before => Cast::Clip(after),
                            _ => Cast::Continue,
                        }
                    },
                );
            }
        }
    }

    /// Visits the pieces that may lie within `limit` of `other`, near ones first.
    fn visit_near(&self, other: &Self, limit: &Cell<f32>, visit: &mut Visitor<'_, 'a, ()>) {
        let composite = match self {
            Self::Convex(convex) => return visit(convex, 0),
            Self::Pieces(composite) => composite,
        };
        let bounds = composite.aabb_around(other, 0.0);
        match composite.pieces {
            Pieces::Compound(compound) => composite.visit_children_near(compound, bounds, limit, visit),
            Pieces::Surface(surface) => {
                surface.around_aabb(
                    &region(bounds, DVec3::ZERO),
                    limit.get(),
                    composite.mask,
                    &mut |vertices: &Triangle, child| {
                        visit(&composite.triangle(vertices), child);
                        Cast::Clip(limit.get())
                    },
                );
            }
        }
    }
}

fn region([low, high]: [DVec3; 2], translation: DVec3) -> Region {
    let [center, half_extents, translation] =
        [(low + high) * 0.5, (high - low) * 0.5, translation].map(|v| Vec3::from_array(v.to_f32()));
    Region { center, half_extents, translation }
}

/// Where A's piece first touches B's, and the point of B there. It may pass over a touch beyond the given fraction.
type PieceCast<'t, 'a> = dyn Fn(&Convex<'a>, &Convex<'a>, f32) -> Option<(Entry, DVec3)> + 't;

type Visitor<'v, 'a, R> = dyn FnMut(&Convex<'a>, u32) -> R + 'v;

impl<'a> Composite<'a> {
    pub fn is_surface(&self) -> bool {
        matches!(self.pieces, Pieces::Surface(_))
    }

    fn triangle(&self, vertices: &Triangle) -> Convex<'a> {
        Convex::triangle(*vertices, self.frame, self.margin)
    }

    fn visit_child<R>(&self, compound: &'a Compound, index: u32, visit: &mut Visitor<'_, 'a, R>) -> R {
        visit(&compound.child(index as usize, &self.frame, self.margin), index)
    }

    /// Out of line, so that a surface's search does not carry the tree's lists on the call stack.
    #[inline(never)]
    fn visit_children_in(
        &self,
        compound: &'a Compound,
        bounds: [DVec3; 2],
        visit: &mut Visitor<'_, 'a, ControlFlow<()>>,
    ) -> ControlFlow<()> {
        let mut flow = ControlFlow::Continue(());
        compound.tree.query(outward(bounds), Mask::EVERYTHING, |proxy| {
            flow = self.visit_child(compound, proxy.id().index(), visit);
            flow
        });
        flow
    }

    fn visit_children_near(
        &self,
        compound: &'a Compound,
        [low, high]: [DVec3; 2],
        limit: &Cell<f32>,
        visit: &mut Visitor<'_, 'a, ()>,
    ) {
        // Pulling a far point in keeps its squared distances finite, and brings it no farther from any piece.
        let center = ((low + high) * 0.5).map(|c| clamp_to(c, 8.0 * f64::from(MAX_LENGTH)));
        let radius = (high - low).length() * 0.5 + TREE_ROUNDING * center.length();
        let search_squared = || {
            let search = (f64::from(limit.get()) + radius) * (1.0 + TREE_ROUNDING);
            (search * search) as f32 + f32::MIN_POSITIVE
        };
        compound.tree.nearest(center.to_f32(), search_squared(), Mask::EVERYTHING, |proxy| {
            let bounds = proxy.bounds();
            let between = (DVec3::from(bounds.min) - high).zip(low - bounds.max.into(), |a, b| dmax(dmax(a, b), 0.0));
            if between.length() <= limit.get().into() {
                self.visit_child(compound, proxy.id().index(), visit);
            }
            search_squared()
        });
    }

    /// The min and max of an AABB around `other` in this shape's frame. It is grown by the margins, by any gap that an
    /// exact test may count as touching, and by `padding`.
    fn aabb_around(&self, other: &PosedShape<'_>, padding: f64) -> [DVec3; 2] {
        let ([low, high], other_reach) = match other {
            PosedShape::Convex(convex) => {
                (Convex { frame: self.frame.frame_to_local(&convex.frame), ..*convex }.min_max(), convex.reach)
            }
            PosedShape::Pieces(composite) => {
                let bounds = match composite.pieces {
                    Pieces::Compound(compound) => compound.tree.root_bounds().unwrap_or_default(),
                    Pieces::Surface(surface) => surface.bounds(),
                };
                let (low, high) = (DVec3::from(bounds.min), DVec3::from(bounds.max));
                let frame = self.frame.frame_to_local(&composite.frame);
                let half = frame.rotate_extents((high - low) * 0.5) + DVec3::splat(composite.margin);
                let center = frame.point_to_outer((low + high) * 0.5);
                ([center - half, center + half], composite.reach)
            }
        };
        let padding = DVec3::splat(self.margin + self.tolerance(other_reach) + padding);
        [low - padding, high + padding]
    }

    /// The same as a box along the axes of `other`, if that is convex.
    fn rounded_box_around(&self, other: &PosedShape<'_>, padding: f64) -> Option<RoundedBox> {
        /// The radius of the ball around a unit box. An exact test's tolerance may hold along each axis.
        const DIAGONAL: f64 = 1.75;
        let PosedShape::Convex(convex) = other else { return None };
        let [low, high] = match convex.core {
            Core::Swept(_) => return None,
            _ => Convex { frame: Frame::IDENTITY, radius: 0.0, ..*convex }.min_max(),
        };
        let frame = self.frame.frame_to_local(&convex.frame);
        Some(RoundedBox {
            center: frame.point_to_outer((low + high) * 0.5).into(),
            axes: frame.axes.map(Vec3::from),
            half_extents: ((high - low) * 0.5).into(),
            radius: (convex.radius + self.margin + DIAGONAL * (self.tolerance(convex.reach) + padding)) as f32,
        })
    }

    /// More than any gap that an exact test may count as touching a shape of this reach.
    fn tolerance(&self, other_reach: f64) -> f64 {
        4.0 * (CONVERGED * other_reach + RESOLUTION * self.reach)
    }
}
