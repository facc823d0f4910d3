//! A cast of one shape's pieces at another's, by the rules of [`entering_only`](super::entering).
//!
//! An entry at an edge is costly to confirm, and on a fine mesh a shape makes many. So they wait, and are confirmed
//! from the earliest on, until one holds.

use super::entering::{Entering, EntryCandidate};
use super::sunk::Overlaps;
use crate::math::{DVec3, min};
use crate::narrow::convex::pair::Pair;
use crate::narrow::pieces::{Found, PosedShape};
use crate::narrow::ray::segment::Entry;
use crate::shape::Convex;
use smallvec::SmallVec;
use std::cell::Cell;

/// The most candidates that are deferred, as only a confirmed one shortens the cast.
const MAX_WAITING: usize = 24;

/// A fraction, and the child numbers of B and of A. The least is the hit.
type Rank = (f32, [u32; 2]);

struct Search<'s, 'a> {
    rules: &'s Entering<'s, 'a>,
    posed_shapes: [&'s PosedShape<'a>; 2],
    translation: DVec3,
    /// The rank of `first`, or else of the limit.
    rank: Rank,
    first: Option<((Entry, DVec3), Convex<'a>)>,
    /// The least rank among those that wait.
    next_rank: Rank,
    /// A pair that cannot beat `next_rank` is deferred untested, with its lowest possible rank and no candidate yet.
    waiting: &'s mut SmallVec<[(Rank, Option<EntryCandidate>); MAX_WAITING]>,
    overlaps: &'s mut Overlaps<'a>,
}

impl<'a> Entering<'_, 'a> {
    /// The first entry no farther than the fraction `limit`, with B's piece. The rules may count a gap of `padding` as a touch.
    #[inline(never)]
    pub fn cast_pieces(
        &self,
        [a, b]: [&PosedShape<'a>; 2],
        translation: DVec3,
        (limit, padding): (f32, f64),
    ) -> Found<((Entry, DVec3), Convex<'a>)> {
        // The lists take kilobytes, so they are borrowed and never moved.
        let (rank, waiting, overlaps) = ((limit, [u32::MAX; 2]), &mut SmallVec::new(), &mut Overlaps::new());
        let mut search = Search {
            rules: self,
            posed_shapes: [a, b],
            translation,
            rank,
            first: None,
            next_rank: rank,
            waiting,
            overlaps,
        };
        let reach = &Cell::new(min(limit.next_up(), 1.0));
        a.visit_swept(b, -translation, padding, reach, &mut |a, child_a| {
            b.visit_swept(&PosedShape::Convex(*a), translation, padding, reach, &mut |b, child_b| {
                search.test(a, b, [child_b, child_a]);
                reach.set(min(search.rank.0.next_up(), 1.0));
            });
        });
        search.confirm_waiting();
        let (_, [child_b, child_a]) = search.rank;
        search.first.map(|first| (first, [child_a, child_b]))
    }
}

impl<'a> Search<'_, 'a> {
    fn test(&mut self, a: &Convex<'_>, b: &Convex<'a>, children: [u32; 2]) {
        let (pair, soonest) = (&Pair { a, b }, (0.0, children));
        if soonest >= self.rank {
            return;
        }
        if soonest > self.next_rank {
            self.waiting.push((soonest, None));
        } else if let Some((rank, candidate)) = self.candidate(pair, children) {
            if !candidate.needs_neighbors {
                (self.rank, self.first) = (rank, Some((candidate.entry(), *b)));
                return;
            }
            self.next_rank = if rank < self.next_rank { rank } else { self.next_rank };
            self.waiting.push((rank, Some(candidate)));
        }
        if self.waiting.len() == MAX_WAITING {
            self.confirm_waiting();
        }
    }

    /// `None` unless it comes before the first entry so far.
    fn candidate(&self, pair: &Pair<'_>, children: [u32; 2]) -> Option<(Rank, EntryCandidate)> {
        let candidate = self.rules.candidate(pair, self.translation, self.rank.0)?;
        Some(((candidate.fraction as f32, children), candidate)).filter(|(rank, _)| *rank < self.rank)
    }

    fn confirm_waiting(&mut self) {
        self.waiting.sort_unstable_by(|(a, _), (b, _)| b.0.abs().total_cmp(&a.0.abs()).then(b.1.cmp(&a.1)));
        while let Some((rank @ (_, children @ [child_b, child_a]), candidate)) = self.waiting.pop() {
            if rank < self.rank
                && let (Some(a), Some(b)) = (&self.posed_shapes[0].piece(child_a), &self.posed_shapes[1].piece(child_b))
                && let pair = &(Pair { a, b })
                && let Some((rank, candidate)) =
                    candidate.map(|candidate| (rank, candidate)).or_else(|| self.candidate(pair, children))
                && let Some(entry) = self.rules.confirm(pair, self.translation, &candidate, (self.overlaps, child_a))
            {
                (self.rank, self.first) = (rank, Some((entry, *b)));
            }
        }
        self.next_rank = self.rank;
    }
}
