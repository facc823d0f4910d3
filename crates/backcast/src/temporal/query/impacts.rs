//! What a sweep finds, and which of its impacts it keeps.

use super::filter::Filter;
use super::hit::{Hit, Hits};
use super::path::Leg;
use super::projectile::Projectile;
use super::rewind::Rewind;
use super::seams::Accepted;
use crate::math::{DVec3, Pose};
use crate::shape::Shape;
use crate::temporal::world::World;
use std::cmp::Ordering;

/// A list is put in order once it has grown by this many, and to twice its length.
const MIN_TO_SORT: usize = 16;

/// When and where a swept shape first touches something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Impact {
    /// The time of impact.
    pub time: f64,
    /// The part that is touched, as it was at that time. `fraction` is the share of the sweep's whole time that has
    /// passed, and `distance` how far the shape's origin has travelled.
    pub hit: Hit,
}

impl Impact {
    /// Earliest first, then by id, then by part. A touch at the end of one interval is found again at the start of the
    /// next, and the rest of the order chooses between those two.
    fn order(&self, other: &Self) -> Ordering {
        let rank = |Self { time, hit }: &Self| {
            (*time, hit.id, hit.part, hit.normal.is_none(), hit.child, hit.point, hit.normal)
        };
        rank(self).partial_cmp(&rank(other)).unwrap_or(Ordering::Equal)
    }
}

/// An impact, and what it takes to correct its normal for the parts around.
#[derive(Clone, Copy)]
pub(super) struct Found<'a> {
    pub impact: Impact,
    pub target: &'a Shape,
    /// If neither shape rotates and an edge may be near, how far the whole leg would go as seen from the part.
    pub relative: Option<DVec3>,
}

impl Found<'_> {
    /// With the normal of the one surface that the parts at the impact make. `leg` is the one on which it was found.
    pub fn across_seams(&self, leg: &Leg<'_>, world: &World, filter: &Filter<'_>) -> Impact {
        let (Impact { time, hit }, Some(relative)) = (self.impact, self.relative) else { return self.impact };
        // A straight cast that ends as the leg does, against the world as it stands at the impact.
        let fraction = leg.fraction_at(time);
        let start =
            Pose { position: (leg.motion.position(fraction) - relative * fraction).into(), ..leg.motion.pose(0.0) };
        let (around, on_leg) =
            (Accepted { rewind: &Rewind::new(world, time), filter }, Hit { fraction: fraction as f32, ..hit });
        let normal = Projectile::Shape(leg.shape, start, relative.into()).normal_at_seam(&on_leg, self.target, &around);
        Impact { time, hit: Hit { normal, ..hit } }
    }
}

/// The impacts so far.
pub(super) enum Impacts<'v, 'a> {
    First(Option<Found<'a>>),
    All(FirstOnEach<'v>),
}

impl<'a> Impacts<'_, 'a> {
    /// `None` for a list.
    #[inline]
    pub fn first(&self) -> Option<&Found<'a>> {
        if let Self::First(first) = self { first.as_ref() } else { None }
    }

    /// No impact after this time matters.
    #[inline]
    pub fn deadline(&self) -> f64 {
        self.first().map_or(f64::INFINITY, |first| first.impact.time)
    }

    /// The same for one part.
    #[inline]
    pub fn deadline_for(&self, id: u64, part: u32) -> f64 {
        match self {
            Self::First(_) => self.deadline(),
            Self::All(list) => list.known_time(id, part),
        }
    }

    pub fn add(&mut self, found: Found<'a>) {
        match self {
            Self::First(Some(first)) if first.impact.order(&found.impact).is_le() => {}
            Self::First(first) => *first = Some(found),
            Self::All(list) => list.add(found.impact),
        }
    }
}

/// The first impact on each part or body. A shape that stays in touch is found again and again, so the list is thinned
/// out as it grows.
pub(super) struct FirstOnEach<'v> {
    impacts: &'v mut Vec<Impact>,
    keep: Hits,
    /// This many are in the order of their keys, with no key twice.
    sorted: usize,
}

impl<'v> FirstOnEach<'v> {
    pub fn new(impacts: &'v mut Vec<Impact>, keep: Hits) -> Self {
        impacts.clear();
        Self { impacts, keep, sorted: 0 }
    }

    /// Leaves the list earliest first.
    pub fn finish(mut self) {
        self.thin_out();
        self.impacts.sort_unstable_by(Impact::order);
    }

    /// The time of an impact that has been found, which need not be the first.
    fn known_time(&self, id: u64, part: u32) -> f64 {
        let found = self.impacts[..self.sorted]
            .binary_search_by_key(&key(self.keep, id, part), |known| key(self.keep, known.hit.id, known.hit.part));
        let is_same = |known: &&Impact| key(self.keep, known.hit.id, known.hit.part) == key(self.keep, id, part);
        let latest = || self.impacts[self.sorted..].iter().rev().take(MIN_TO_SORT).find(is_same);
        found.ok().map(|index| &self.impacts[index]).or_else(latest).map_or(f64::INFINITY, |known| known.time)
    }

    fn add(&mut self, impact: Impact) {
        self.impacts.push(impact);
        if self.impacts.len() >= 2 * self.sorted + MIN_TO_SORT {
            self.thin_out();
        }
    }

    fn thin_out(&mut self) {
        let key = |impact: &Impact| key(self.keep, impact.hit.id, impact.hit.part);
        self.impacts.sort_unstable_by(|a, b| key(a).cmp(&key(b)).then_with(|| a.order(b)));
        self.impacts.dedup_by_key(|impact| key(impact));
        self.sorted = self.impacts.len();
    }
}

fn key(keep: Hits, id: u64, part: u32) -> (u64, u32) {
    (id, if keep == Hits::OnePerBody { 0 } else { part })
}
