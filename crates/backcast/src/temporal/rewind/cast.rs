//! Casting rays and shapes into a rewound world.

use super::ray::RayCaster;
use super::{Accepted, Candidate, Rewind, Zone};
use crate::math::{Pose, Ray, Vec3};
use crate::narrow::{self, CastHit, ShapeCast};
use crate::shape::Shape;
use crate::temporal::Filter;
use crate::tree::Cast;
use std::cmp::Ordering;

/// Where a ray or a moving shape touches a part.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// The body.
    pub id: u64,
    /// The part's number within the body.
    pub part: u32,
    /// The child of a compound or the triangle of a mesh or a heightfield, and 0 for any other shape.
    pub child: u32,
    /// How much of the translation lies before the hit, from 0 to 1.
    pub fraction: f32,
    /// The same as a length.
    pub distance: f32,
    /// The point that is touched, on the part.
    pub point: [f32; 3],
    /// The part's outward unit normal there, or `None` if the cast starts inside it. With
    /// [`Filter::entering_only`] there is always one.
    pub normal: Option<[f32; 3]>,
    /// The part's pose at the rewound time.
    pub pose: Pose,
    /// Whether the life that was hit has ended since.
    pub despawned: bool,
}

impl Hit {
    #[inline(always)]
    pub(in crate::temporal) fn new(part: &Candidate<'_>, hit: CastHit, translation: Vec3) -> Self {
        let [x, y, z] = translation.to_array().map(f64::from);
        let CastHit { fraction, point, normal, child } = hit;
        let distance = (f64::from(fraction) * (x * x + y * y + z * z).sqrt()) as f32;
        Self {
            id: part.id,
            part: part.part,
            child,
            fraction,
            distance,
            point,
            normal,
            pose: part.pose,
            despawned: part.despawned,
        }
    }

    /// Nearest first, then by id, then by part.
    #[inline(always)]
    pub(in crate::temporal) fn order(&self, other: &Self) -> Ordering {
        let rank = |hit: &Self| (hit.fraction, hit.id, hit.part);
        rank(self).partial_cmp(&rank(other)).unwrap_or(Ordering::Equal)
    }
}

/// Which hits a query for all hits keeps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hits {
    /// One for each part that is touched.
    EveryPart,
    /// Only the first on each body.
    OnePerBody,
}

/// A ray or a moving shape. An exact test always gets the whole of it, so its bits never depend on earlier hits.
#[derive(Clone, Copy)]
pub(in crate::temporal) enum Mover<'a> {
    Ray(Ray),
    Shape(&'a Shape, Pose, Vec3),
}

impl<'a> Mover<'a> {
    #[inline(always)]
    pub fn zone(&self) -> Option<Zone> {
        match *self {
            Self::Ray(ray) => Zone::of_point(ray.origin, ray.translation),
            Self::Shape(shape, pose, translation) => Zone::of_shape(shape, pose, translation),
        }
    }

    #[inline(always)]
    pub fn as_shape(&self) -> ShapeCast<'a> {
        match *self {
            Self::Ray(ray) => ShapeCast::of_ray(ray),
            Self::Shape(shape, pose, translation) => ShapeCast { shape, pose, translation },
        }
    }

    /// Its hit on one of the parts of a world. It may pass over a hit beyond the fraction `limit`.
    pub fn hit(&self, part: &Candidate<'_>, limit: f32, world: &Accepted<'_, '_>) -> Option<Hit> {
        let cast = self.as_shape();
        let hit = match *self {
            _ if world.filter.entering_only => cast.entering(part.shape, part.pose, limit, world),
            Self::Ray(ray) => narrow::cast_ray(ray, part.shape, part.pose),
            Self::Shape(shape, pose, translation) => narrow::cast_shape_within(
                shape,
                pose,
                Ray { origin: pose.position, translation },
                (part.shape, part.pose),
                limit,
            ),
        };
        hit.map(|hit| Hit::new(part, hit, cast.translation))
    }
}

/// The zone's slack keeps a part that would tie from being clipped.
#[inline(always)]
pub(super) fn keep_first(first: &mut Option<Hit>, hit: Option<Hit>) -> Cast {
    match hit {
        Some(hit) if first.as_ref().is_none_or(|first| hit.order(first).is_lt()) => {
            Cast::Clip(first.insert(hit).fraction)
        }
        _ => Cast::Continue,
    }
}

impl Rewind<'_> {
    /// The first part that the ray touches. A ray that starts inside a part hits it at fraction 0.
    #[inline]
    pub fn cast_ray(&self, ray: Ray, filter: &Filter<'_>) -> Option<Hit> {
        if self.tracker.is_passed_by(&ray) { None } else { self.first_on_ray(&ray, filter) }
    }

    /// Whether the ray touches any part. It stops at the first that it finds, which suits line of sight.
    #[inline]
    pub fn cast_ray_any(&self, ray: Ray, filter: &Filter<'_>) -> bool {
        !self.tracker.is_passed_by(&ray) && self.any_on_ray(&ray, filter)
    }

    /// Replaces the contents of `hits` with all that the ray touches, nearest first.
    pub fn cast_ray_all(&self, ray: Ray, filter: &Filter<'_>, keep: Hits, hits: &mut Vec<Hit>) {
        self.all_hits(Mover::Ray(ray), filter, keep, hits);
    }

    /// The first part that `shape` touches as it moves from `pose` by `translation`, without turning.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        translation: impl Into<[f32; 3]>,
        filter: &Filter<'_>,
    ) -> Option<Hit> {
        self.first_hit(Mover::Shape(shape, pose, Vec3::from_array(translation.into())), filter)
    }

    /// Replaces the contents of `hits` with all that the moving shape touches, nearest first.
    pub fn cast_shape_all(
        &self,
        shape: &Shape,
        pose: Pose,
        translation: impl Into<[f32; 3]>,
        filter: &Filter<'_>,
        keep: Hits,
        hits: &mut Vec<Hit>,
    ) {
        self.all_hits(Mover::Shape(shape, pose, Vec3::from_array(translation.into())), filter, keep, hits);
    }

    fn first_on_ray(&self, ray: &Ray, filter: &Filter<'_>) -> Option<Hit> {
        if filter.entering_only || !ray.is_finite() {
            return self.first_hit(Mover::Ray(*ray), filter);
        }
        let mut caster = RayCaster::new(ray, false);
        caster.cast(self, filter);
        caster.heed_seams(self, filter);
        caster.first
    }

    fn any_on_ray(&self, ray: &Ray, filter: &Filter<'_>) -> bool {
        if filter.entering_only || !ray.is_finite() {
            return self.has_any_hit(Mover::Ray(*ray), filter);
        }
        let mut caster = RayCaster::new(ray, true);
        caster.cast(self, filter);
        caster.is_blocked
    }

    pub(in crate::temporal) fn first_hit(&self, mover: Mover<'_>, filter: &Filter<'_>) -> Option<Hit> {
        let (world, mut first, mut shape) = (Accepted { rewind: self, filter }, None::<Hit>, None);
        self.search(mover.zone(), filter, &mut |part| {
            let hit = mover.hit(part, first.map_or(1.0, |first| first.fraction), &world);
            let cast = keep_first(&mut first, hit);
            shape = if cast == Cast::Continue { shape } else { Some(part.shape) };
            cast
        });
        Some(Hit { normal: self.normal_at_seam(&first?, shape?, mover, filter), ..first? })
    }

    fn has_any_hit(&self, mover: Mover<'_>, filter: &Filter<'_>) -> bool {
        let (world, mut is_hit) = (Accepted { rewind: self, filter }, false);
        self.search(mover.zone(), filter, &mut |part| {
            is_hit = mover.hit(part, 1.0, &world).is_some();
            if is_hit { Cast::Stop } else { Cast::Continue }
        });
        is_hit
    }

    fn all_hits(&self, mover: Mover<'_>, filter: &Filter<'_>, keep: Hits, hits: &mut Vec<Hit>) {
        hits.clear();
        self.search(mover.zone(), filter, &mut |part| {
            hits.extend(mover.hit(part, 1.0, &Accepted { rewind: self, filter }));
            Cast::Continue
        });
        if keep == Hits::OnePerBody {
            hits.sort_unstable_by(|a, b| a.id.cmp(&b.id).then(a.order(b)));
            hits.dedup_by_key(|hit| hit.id);
        }
        hits.sort_unstable_by(Hit::order);
    }
}
