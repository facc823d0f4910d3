//! What a shot hit, what it passed over, and what stood in its way.

use super::near_miss::NearMiss;
use super::time_offset::MissedShot;
use crate::math::Ray;
use crate::shape::{QueryVolume, Shape};
use crate::temporal::query::{Accepted, Candidate, Criteria, Filter, Hit, Projectile, Rewind, keep_first};
use crate::tree::{Cast, Mask};

/// Why a shot hit or missed. It prints as a sentence.
///
/// ```
/// use backcast::{Config, Filter, Pose, Ray, Shape, Tracker};
///
/// let mut tracker = Tracker::new(Config::new(1.0, 10.0))?;
/// tracker.track(7, Shape::sphere(0.5)?)?;
/// tracker.snapshot(7, Pose::from_position([0.0, 0.0, 10.0]), 0.0)?;
/// tracker.snapshot(7, Pose::from_position([2.0, 0.0, 10.0]), 1.0)?;
///
/// let why = tracker.at(0.5)?.explain(Ray::new([0.0; 3], [0.0, 0.0, 100.0]), &Filter::ALL);
/// assert_eq!(why.to_string(), "missed body 7 part 0 by 0.500; would hit 0.250 earlier");
/// # Ok::<(), backcast::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Explanation {
    /// What the cast returns.
    pub hit: Option<Hit>,
    /// Whether `hit` is on the level: a static body, or [scenery](crate::Tracker::set_scenery).
    pub blocked: bool,
    /// The first accepted hit beyond `hit` that is neither on the level nor on the victim: what `hit` stood in the way
    /// of.
    pub behind: Option<Hit>,
    /// The nearest accepted part that is not of the level, if the shot touches no such part.
    pub near_miss: Option<NearMiss>,
    /// The parts that the shot crossed before `hit` but could not hit, nearest first.
    pub passed_over: Vec<PassedOver>,
}

/// A part that a shot crossed but could not hit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PassedOver {
    /// What the hit would have been.
    pub hit: Hit,
    /// Why it does not count. If several reasons hold, this is the first in [`Rejection`]'s order.
    pub reason: Rejection,
}

/// Why a part that a shot crossed does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rejection {
    /// [`Filter::excluding`] names its body.
    Excluded,
    /// Its category fails [`Filter::mask`].
    Category,
    /// It was [disabled](crate::Part::enabled) at that time.
    Disabled,
    /// Its body has despawned since, and the filter is [`live_only`](Filter::live_only).
    Despawned,
    /// The closure of [`Filter::matching`] refused it.
    Closure,
}

impl Rewind<'_> {
    /// Explains what [`cast_ray`](Self::cast_ray) returns. Its cost follows the parts near the shot, and not the size
    /// of the level. A miss costs many casts, as it follows the nearest body through the window.
    pub fn explain(&self, ray: Ray, filter: &Filter<'_>) -> Explanation {
        self.explain_sphere(ray, 0.0, filter)
    }

    /// Like [`explain`](Self::explain), for a sphere that is cast along the ray. One whose radius is no legal size
    /// finds nothing.
    pub fn explain_sphere(&self, ray: Ray, radius: f32, filter: &Filter<'_>) -> Explanation {
        let Ok(ball) = Shape::sphere(radius) else { return Explanation::default() };
        let projectile = Projectile::ball(ray, &ball);
        let Some(volume) = projectile.volume() else { return Explanation::default() };
        let hit = self.first_hit(projectile, filter);
        let blocked = hit.is_some_and(|hit| {
            self.world.is_static(hit.id)
                || self.category(&hit).is_some_and(|category| self.world.scenery.matches(category))
        });
        let behind = hit.and_then(|hit| self.behind(projectile, &volume, filter, (!blocked).then_some(hit.id)));
        let touches_no_body = hit.is_none() || (blocked && behind.is_none());
        let near_miss = touches_no_body.then(|| self.near_miss(ray, radius, filter)).flatten().map(|miss| {
            let shot = MissedShot { rewind: self, ray, radius, projectile, filter, hit };
            let time_offset = shot.time_offset(miss.id, miss.part);
            let would_hit = time_offset.and_then(|offset| self.shifted(offset).ok()?.first_hit(projectile, filter));
            NearMiss { time_offset, would_hit, ..miss }
        });
        Explanation { hit, blocked, behind, near_miss, passed_over: self.passed_over(projectile, &volume, filter, hit) }
    }

    /// The first accepted hit that is neither on the level nor on the victim.
    fn behind(
        &self,
        projectile: Projectile<'_>,
        volume: &QueryVolume,
        filter: &Filter<'_>,
        victim: Option<u64>,
    ) -> Option<Hit> {
        let mut first = None;
        self.search_by(Criteria { skips_statics: true, ..Criteria::new(volume, filter, 1.0) }, &mut |part| {
            if Some(part.id) == victim || part.shape.matches_throughout(self.world.scenery, part.category) {
                return Cast::Continue;
            }
            let hit = projectile.hit(part, 1.0, &Accepted { rewind: self, filter });
            keep_first(&mut first, hit.filter(|hit| !self.world.scenery.matches(part.category_of(hit.child))))
        });
        first
    }

    fn passed_over(
        &self,
        projectile: Projectile<'_>,
        volume: &QueryVolume,
        filter: &Filter<'_>,
        end: Option<Hit>,
    ) -> Vec<PassedOver> {
        let (everything, mut passed) = (Filter::ALL, Vec::new());
        let criteria = Criteria::new(volume, &everything, end.map_or(1.0, |end| end.fraction));
        self.search_by(Criteria { offers_disabled: true, ..criteria }, &mut |part| {
            if (part.shape.categories().is_some() || rejection(filter, part, part.category).is_some())
                && let Some(hit) =
                    projectile.hit_with_mask(part, Mask::EVERYTHING, 1.0, &Accepted { rewind: self, filter })
                && let Some(reason) = rejection(filter, part, part.category_of(hit.child))
                && end.is_none_or(|end| hit.order(&end).is_lt())
            {
                passed.push(PassedOver { hit, reason });
            }
            Cast::Continue
        });
        passed.sort_by(|a, b| a.hit.order(&b.hit));
        passed
    }
}

fn rejection(filter: &Filter<'_>, part: &Candidate<'_>, category: u64) -> Option<Rejection> {
    let reasons = [
        (filter.excludes(part.id), Rejection::Excluded),
        (!filter.mask.matches(category), Rejection::Category),
        (!part.enabled, Rejection::Disabled),
        (filter.rejects_despawned(part.despawned), Rejection::Despawned),
    ];
    let first = reasons.into_iter().find_map(|(holds, reason)| holds.then_some(reason));
    first.or_else(|| (!filter.predicate.accepts(part.id, part.part)).then_some(Rejection::Closure))
}
