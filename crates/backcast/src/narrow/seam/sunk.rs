//! A shape that is sunk a little into a surface of many pieces, by the rules of `entering_only`.
//!
//! As it moves along the surface, it goes into each piece ahead through a buried face or edge. That takes it no deeper
//! into the whole. So where a piece lies behind the plane by which the shape leaves a neighbour, that plane's normal
//! stands in for the piece's own.

use super::contact_tolerance::{PartKey, SEAM_TOLERANCES, Vicinity, is_closing};
use super::depth::depenetration_normal;
use crate::math::{DVec3, dmax};
use crate::narrow::convex::faces::{Faces, is_clear_of_edges, is_face_normal};
use crate::narrow::convex::pair::Pair;
use crate::narrow::convex::triangle::Facet;
use crate::shape::Convex;
use smallvec::SmallVec;
use std::cell::{Cell, OnceCell};

/// Two depths that were found by iteration, and are compared within a seam's width, are off by less than this many.
const DEPTH_WIDTHS: f64 = 3.0;

/// A piece that the shape may touch or be sunk in.
struct Overlapped<'a> {
    key: (PartKey, u32),
    piece: Convex<'a>,
    /// Computed lazily, as it may take EPA and most pieces never need it.
    depenetration: OnceCell<Option<Depenetration>>,
}

/// The minimum translation out of a piece.
#[derive(Clone, Copy)]
struct Depenetration {
    normal: DVec3,
    depth: f64,
    /// The narrowest seam for which the piece counts.
    least_width: f64,
}

/// More than this many go to the heap, as a fiber's call stack is small.
type OverlappedList<'a> = SmallVec<[Overlapped<'a>; 8]>;

/// The pieces around a shape where it has come to. All that it starts sunk in ask for the same, so the last list is
/// kept.
pub(crate) struct Overlaps<'a> {
    /// The number of the shape's piece, its fraction, and the widest seam that the list serves.
    found_for: Option<(u32, f64, f64)>,
    pieces: OverlappedList<'a>,
    /// The index of the piece that ruled the last entry out. It tends to rule out the next, so it is asked first.
    last_decisive: usize,
}

impl Overlaps<'_> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { found_for: None, pieces: SmallVec::new(), last_decisive: 0 }
    }
}

/// Whether A reaches B with the normal `own` and with its centre well over that face, so that no neighbour affects the
/// normal.
pub(crate) fn lands_on_face(
    start: &Pair<'_>,
    translation: DVec3,
    (fraction, own): (f64, DVec3),
    contact_tolerance: f64,
) -> bool {
    let center = start.a.center() + translation * fraction;
    is_clear_of_edges(
        start.b,
        center - own * (own.dot(center) - start.b.extent(own)),
        own,
        SEAM_TOLERANCES * contact_tolerance,
    )
}

impl<'a> Vicinity<'_, 'a> {
    /// The normal with which A goes into B, which it reaches at `fraction` with the normal `own`. `None` if it only
    /// moves along the surface that B is a piece of, or out of it. A is the piece of this number in its shape.
    pub fn normal_where_sunk(
        &self,
        start: &Pair<'_>,
        translation: DVec3,
        (fraction, own): (f64, DVec3),
        contact_tolerance: f64,
        (overlaps, number): (&mut Overlaps<'a>, u32),
    ) -> Option<DVec3> {
        if lands_on_face(start, translation, (fraction, own), contact_tolerance) {
            return Some(own);
        }
        let (a, b, width) = (&start.a.moved(translation * fraction), start.b, SEAM_TOLERANCES * contact_tolerance);
        let is_known = |known: &(u32, f64, f64)| (known.0, known.1) == (number, fraction) && known.2 >= width;
        let (.., widest) = overlaps.found_for.filter(is_known).unwrap_or_else(|| {
            overlaps.pieces.clear();
            overlaps.last_decisive = 0;
            // The next piece's contact tolerance may be wider.
            self.visit_around(a, 2.0 * width, &mut |key, piece| {
                overlaps.pieces.push(Overlapped { key, piece: *piece, depenetration: OnceCell::new() });
            });
            *overlaps.found_for.insert((number, fraction, 2.0 * width))
        });

        // Across a real gap B is no piece of the surface. Something that A is deeper in must lead up to it, and until
        // one is found, only the pieces that meet B count.
        let (pair, faces, grown) = (Pair { a, b }, Faces::of(b), Convex { radius: b.radius + width, ..*b });
        let meets_b = |other: &Convex<'_>| may_meet(other, &grown) && Pair { a: other, b: &grown }.intersects();
        let (own_depth, is_joined, mut surfaces) =
            (pair.depth_along(own), Cell::new(false), SmallVec::<[_; 16]>::new());
        let mut add = |index: usize| {
            let other = &overlaps.pieces[index];
            let depenetration =
                other.depenetration.get_or_init(|| Depenetration::new(a, start.a.center(), &other.piece, widest));
            let Some(depenetration) = depenetration.as_ref().filter(|depenetration| depenetration.least_width <= width)
            else {
                return Some(());
            };
            is_joined.set(is_joined.get() || depenetration.depth > own_depth + width);
            let is_behind = |&normal: &DVec3| pair.depth_along(normal) <= depenetration.depth + width;
            // Flush faces differ by rounding. If each were judged by the other's normal, a shape could work its way
            // down.
            let normal = faces
                .near(depenetration.normal)
                .filter(is_behind)
                .or_else(|| Some(depenetration.normal).filter(is_behind));
            surfaces.extend(normal.map(|normal| (other, depenetration, normal)));
            normal.is_none_or(|normal| is_closing(normal, translation)).then_some(())
        };
        // B lies behind no plane that is shallower than its own, and A is no deeper in a piece than along any plane.
        let (least_depth, top) = (own_depth - DEPTH_WIDTHS * width, b.extent(own) - DEPTH_WIDTHS * width);
        let is_deep_enough = |other: &Overlapped<'_>| match other.depenetration.get() {
            Some(known) => known.is_some_and(|known| known.depth >= least_depth),
            None => true,
        } && other.piece.extent(own) >= top;
        let (mut waiting, first) = (SmallVec::<[usize; 32]>::new(), overlaps.last_decisive);
        for index in (first..overlaps.pieces.len()).chain(0..first) {
            let other = &overlaps.pieces[index];
            if !is_deep_enough(other) {
                continue;
            }
            if !(is_joined.get() || meets_b(&other.piece)) {
                waiting.push(index);
                continue;
            }
            let mut decisive = add(index).is_none().then_some(index);
            if decisive.is_none() && is_joined.get() && !waiting.is_empty() {
                decisive = waiting.drain(..).find(|&index| add(index).is_none());
            }
            if let Some(index) = decisive {
                overlaps.last_decisive = index;
                return None;
            }
        }
        surfaces.sort_unstable_by_key(|(other, ..)| other.key);

        // A normal is buried if a neighbour rises above its plane. Of those that are not, a face's is exact.
        let mut last_failed = 0;
        let mut rise = |normal: DVec3, most: f64| {
            let (top, mut rise) = (b.extent(normal), width);
            // The neighbour that ruled one normal out tends to rule out the next.
            for index in (last_failed..surfaces.len()).chain(0..last_failed) {
                rise = dmax(rise, surfaces[index].0.piece.extent(normal) - top);
                if rise > most {
                    last_failed = index;
                    break;
                }
            }
            rise
        };
        let mut best = (own, (rise(own, f64::INFINITY), !is_face_normal(b, own)));
        for &(other, depenetration, normal) in
            surfaces.iter().filter(|(_, depenetration, _)| depenetration.depth >= own_depth - width)
        {
            if best.1 == (width, false) {
                break;
            }
            let rise = rise(normal, best.1.0);
            if rise <= best.1.0 {
                let rank = (rise, !is_face_normal(&other.piece, depenetration.normal));
                best = if rank < best.1 { (normal, rank) } else { best };
            }
        }
        Some(best.0)
    }
}

impl Depenetration {
    /// `None` unless a shape, whose centre has come `from` a point, is within `width` of the piece.
    fn new(shape: &Convex<'_>, from: DVec3, piece: &Convex<'_>, width: f64) -> Option<Self> {
        // A shape that comes through the back of a triangle is not sunk in it.
        let (pair, behind) = (Pair { a: shape, b: piece }, Facet::of(piece).map_or(0.0, |facet| -facet.height(from)));
        let gap = (behind < width).then(|| pair.gap_up_to(width))??;
        let normal = depenetration_normal(&pair, &gap);
        let (depth, half_thickness) = (pair.depth_along(normal), shape.extent(-normal) + normal.dot(shape.center()));
        // Nor is one whose centre is no longer outside.
        let too_deep = if depth <= half_thickness { 0.0 } else { depth };
        Some(Self { normal, depth, least_width: dmax(dmax(gap.distance - pair.rounding().touch(), behind), too_deep) })
    }
}

/// False if two pieces are clearly apart, which is far quicker to tell than whether they touch.
fn may_meet(a: &Convex<'_>, b: &Convex<'_>) -> bool {
    let (pair, between) = (Pair { a, b }, a.center() - b.center());
    between.unit().is_none_or(|normal| pair.depth_along(normal) >= -pair.slack())
}
