//! Every surface that a ray crosses, and their order.

use super::candidate::Candidate;
use super::filter::Filter;
use super::hit::Hit;
use super::rewind::Rewind;
use super::seams::{Accepted, AcceptedBut};
use crate::math::sort::{index_of, key_of, sort_distinct};
use crate::math::{Ray, Vec3};
use crate::narrow::{self, CastHit, NearMiss, Nudge, SurfaceCrossing};
use crate::shape::QueryVolume;
use crate::surface::Surface;
use smallvec::SmallVec;
use std::ops::DerefMut;

/// Tie-break [keys](Crossing::turn): of an exit from what was entered at an earlier fraction, and of any other
/// crossing. Several crossings of one mesh at one fraction count up from the second key.
const EARLY_EXIT: u32 = 0;
const IN_ORDER: u32 = 1;

/// Where a ray goes into a part or comes out of it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Crossing {
    /// The place. Its normal points out of the part, or to the front of a mesh, and is never `None`.
    pub hit: Hit,
    /// Whether the ray goes in, or for a mesh or a heightfield whether it meets the front.
    pub entering: bool,
    /// Orders crossings at one fraction while a list is made. It is 0 in every one that a caller sees.
    pub(crate) turn: u32,
}

impl Crossing {
    #[inline]
    fn new(part: &Candidate<'_>, hit: CastHit, ray: &Ray, entering: bool, turn: u32) -> Self {
        Self { hit: Hit::new(part, hit, ray.translation), entering, turn }
    }
}

/// A list of the caller's, or one on the stack.
pub(super) trait CrossingList: DerefMut<Target = [Crossing]> + Extend<Crossing> {
    fn truncate(&mut self, length: usize);
}

impl CrossingList for Vec<Crossing> {
    fn truncate(&mut self, length: usize) {
        Vec::truncate(self, length);
    }
}

/// The crossings of triangles that a ray passes within the edge tolerance.
type NearMisses<'a> = SmallVec<[(Crossing, NearMiss, Candidate<'a>); 2]>;

impl Rewind<'_> {
    /// Replaces the contents of `crossings` with every surface that the ray crosses, nearest first. It is for bullets
    /// that penetrate, and ignores [`Filter::entering_only`].
    ///
    /// - A convex part gives an entry and an exit, and so does each child of a compound or of a mesh with a margin. A
    ///   ray that starts inside gives only the exit, and one that ends inside only the entry.
    /// - A mesh or a heightfield gives each crossing once, also through an edge or a vertex. On a closed mesh of one
    ///   winding, entries and exits alternate.
    /// - A graze gives both crossings or neither.
    /// - At one fraction, exits from what was entered earlier come first. Then the order is by id, part and child, with
    ///   an entry before its exit.
    ///
    /// ```
    /// use backcast::{Config, Filter, Pose, Ray, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// tracker.track_static(1, Shape::cuboid([2.0, 2.0, 0.125])?, Pose::from_position([0.0, 0.0, 8.0]))?;
    /// tracker.advance(0.0)?;
    ///
    /// let mut crossings = Vec::new();
    /// tracker.at(0.0)?.cast_ray_through(Ray::new([0.0; 3], [0.0, 0.0, 64.0]), &Filter::ALL, &mut crossings);
    /// let [entry, exit] = crossings[..] else { panic!("a wall has two sides") };
    /// assert!(entry.entering && !exit.entering && exit.hit.distance - entry.hit.distance == 0.25);
    /// # Ok::<(), backcast::Error>(())
    /// ```
    pub fn cast_ray_through(&self, ray: Ray, filter: &Filter<'_>, crossings: &mut Vec<Crossing>) {
        crossings.clear();
        self.list_crossings(ray, filter, crossings);
    }

    /// [`Self::cast_ray_through`], into a list that is empty.
    #[inline]
    pub(super) fn list_crossings(&self, ray: Ray, filter: &Filter<'_>, crossings: &mut impl CrossingList) {
        if ray.translation == Vec3::ZERO || self.is_out_of_reach(&ray) {
            return;
        }
        let (mut near_misses, around) = (NearMisses::new(), &Accepted { rewind: self, filter });
        self.list(QueryVolume::of_point(ray.origin, ray.translation), filter, &mut |part| match part
            .shape
            .bare_surface()
        {
            Some(surface) => {
                add_surface_crossings(&ray, (part, surface), (Nudge::default(), around), crossings, &mut near_misses)
            }
            None => narrow::cross_pieces(&ray, part.target(filter.mask), part.pose, around, &mut |entry, exit| {
                crossings.extend(entry.map(|entry| Crossing::new(part, entry, &ray, true, IN_ORDER)));
                crossings.extend(exit.map(|exit| {
                    let is_graze = entry.is_some_and(|entry| entry.fraction == exit.fraction);
                    Crossing::new(part, exit, &ray, false, if is_graze { IN_ORDER } else { EARLY_EXIT })
                }));
            }),
        });
        if !near_misses.is_empty() {
            add_near_misses(&ray, around, near_misses, crossings);
        }
        sort(crossings, |&Crossing { ref hit, entering, turn }| {
            (turn != EARLY_EXIT, hit.id, hit.part, turn, hit.child, !entering)
        });
        crossings.iter_mut().for_each(|crossing| crossing.turn = 0);
    }
}

/// Adds the crossings of one mesh or heightfield, each with its tie-break key.
#[inline]
fn add_surface_crossings<'a>(
    ray: &Ray,
    (part, surface): (&Candidate<'a>, &Surface),
    (nudge, around): (Nudge, &Accepted<'_, '_>),
    crossings: &mut impl CrossingList,
    near_misses: &mut NearMisses<'a>,
) {
    let (first, others) = (crossings.len(), &AcceptedBut(around, (part.id, part.part)));
    narrow::cross_surface(
        ray,
        (part.target(around.filter.mask), surface),
        part.pose,
        (nudge, others),
        |SurfaceCrossing { hit, is_front, near_miss }| {
            let crossing = Crossing::new(part, hit, ray, is_front, if is_front { IN_ORDER } else { EARLY_EXIT });
            match near_miss {
                Some(near_miss) => near_misses.push((crossing, near_miss, *part)),
                None => crossings.extend([crossing]),
            }
        },
    );
    sort(&mut crossings[first..], |crossing| crossing.hit.child);
    if crossings[first..].windows(2).any(|pair| is_tied(&pair[0], &pair[1])) {
        let kept = settle_ties(&mut crossings[first..], surface);
        crossings.truncate(first + kept);
    }
}

/// Sorts by fraction, and then by `tie`.
#[inline]
fn sort<K: Ord>(crossings: &mut [Crossing], tie: impl Fn(&Crossing) -> K) {
    if !crossings.is_sorted_by(|a, b| a.hit.fraction < b.hit.fraction) {
        if !crossings.is_sorted_by(|a, b| a.hit.fraction <= b.hit.fraction) {
            sort_by_fraction(crossings);
        }
        let tied = crossings.chunk_by_mut(|a, b| a.hit.fraction == b.hit.fraction).filter(|tied| tied.len() > 1);
        tied.for_each(|tied| tied.sort_unstable_by_key(&tie));
    }
}

/// A crossing is large, so it sorts their keys, and then moves each once.
#[inline(never)]
fn sort_by_fraction(crossings: &mut [Crossing]) {
    const MAX_ON_STACK: usize = 48;
    if crossings.len() > MAX_ON_STACK {
        return crossings.sort_unstable_by_key(|crossing| crossing.hit.fraction.abs().to_bits());
    }
    let (mut keys, mut copy) = ([0; MAX_ON_STACK], SmallVec::<[Crossing; MAX_ON_STACK]>::new());
    let keys = &mut keys[..crossings.len()];
    for (index, (key, crossing)) in keys.iter_mut().zip(&*crossings).enumerate() {
        *key = key_of(crossing.hit.fraction, index);
    }
    sort_distinct(keys);
    copy.extend_from_slice(crossings);
    crossings.iter_mut().zip(keys).for_each(|(crossing, key)| *crossing = copy[index_of(*key)]);
}

/// Two triangles can round one point to neighbouring fractions.
fn is_tied(nearer: &Crossing, farther: &Crossing) -> bool {
    farther.hit.fraction <= nearer.hit.fraction.next_up()
}

/// Orders the crossings of one mesh that lie at one point so that entries and exits alternate, and drops grazes from
/// outside. The crossings are nearest first. Returns how many are kept, at the start of the list.
#[inline(never)]
fn settle_ties(crossings: &mut [Crossing], surface: &Surface) -> usize {
    let (mut kept, mut start) = (0usize, 0);
    while start < crossings.len() {
        let end = start + 1 + crossings[start..].windows(2).take_while(|pair| is_tied(&pair[0], &pair[1])).count();
        if end == start + 1 {
            if kept < start {
                crossings[kept] = crossings[start];
            }
            (kept, start) = (kept + 1, end);
            continue;
        }
        let mut expects_exit = match kept.checked_sub(1) {
            Some(last) => crossings[last].entering,
            None => starts_inside(&crossings[start..]),
        };
        let Hit { fraction, distance, .. } = crossings[start].hit;
        crossings[start..end].sort_unstable_by_key(|crossing| crossing.hit.child);
        let (is_mixed, first_kept) =
            (crossings[start..end].iter().any(|other| other.entering != crossings[start].entering), kept);
        while start < end {
            let next = crossings[start..end].iter().position(|other| other.entering != expects_exit).unwrap_or(0);
            crossings[start..=start + next].rotate_right(1);
            let mut crossing = crossings[start];
            (start, expects_exit) = (start + 1, crossing.entering);
            if is_mixed {
                (crossing.hit.fraction, crossing.hit.distance) = (fraction, distance);
                let is_early = kept == first_kept && !crossing.entering;
                crossing.turn = if is_early { EARLY_EXIT } else { IN_ORDER + (kept - first_kept) as u32 };
            }
            let ends_graze = |entry: &Crossing| {
                entry.entering
                    && !crossing.entering
                    && narrow::are_one_graze(surface, [entry.hit.child, crossing.hit.child])
            };
            if crossings[first_kept..kept].last().is_some_and(ends_graze) {
                kept -= 1;
            } else {
                crossings[kept] = crossing;
                kept += 1;
            }
        }
    }
    kept
}

/// Whether the first point at which a mesh's crossings do not cancel has more exits than entries.
fn starts_inside(crossings: &[Crossing]) -> bool {
    let mut balances =
        crossings.chunk_by(is_tied).map(|tied| tied.iter().map(|one| if one.entering { 1 } else { -1 }).sum::<i64>());
    balances.find(|&balance| balance != 0).is_some_and(|balance| balance < 0)
}

/// Adds the near misses where no neighbour has closed the gap, as between two meshes that rounding has parted.
#[cold]
fn add_near_misses(
    ray: &Ray,
    around: &Accepted<'_, '_>,
    mut near_misses: NearMisses<'_>,
    crossings: &mut impl CrossingList,
) {
    add_open_edges(&mut near_misses, crossings);
    for of_part in near_misses.chunk_by(|(.., a), (.., b)| (a.id, a.part) == (b.id, b.part)) {
        let nudge = of_part.iter().find_map(|missed| missed.1.nudge.filter(|_| is_open(missed, crossings)));
        let (part, mut again) = (&of_part[0].2, NearMisses::new());
        if let Some((nudge, surface)) = nudge.zip(part.shape.bare_surface()) {
            let is_of_part = |crossing: &Crossing| (crossing.hit.id, crossing.hit.part) == (part.id, part.part);
            crossings.sort_unstable_by_key(is_of_part);
            crossings.truncate(crossings.partition_point(|crossing| !is_of_part(crossing)));
            add_surface_crossings(ray, (part, surface), (nudge, around), crossings, &mut again);
            add_open_edges(&mut again, crossings);
        }
    }
}

/// Also sorts the near misses by part.
fn add_open_edges(near_misses: &mut NearMisses<'_>, crossings: &mut impl CrossingList) {
    near_misses.sort_unstable_by_key(|(own, ..)| (own.hit.id, own.hit.part, own.hit.child));
    for missed in near_misses.iter() {
        if missed.1.nudge.is_none() && is_open(missed, crossings) {
            crossings.extend([missed.0]);
        }
    }
}

/// Whether no crossing closes the gap that a near miss lies in.
fn is_open((own, near_miss, _): &(Crossing, NearMiss, Candidate<'_>), crossings: &[Crossing]) -> bool {
    let is_near = |other: &Crossing| (other.hit.fraction - own.hit.fraction).abs() <= near_miss.reach;
    !crossings.iter().any(|other| other.entering == own.entering && is_near(other))
}
