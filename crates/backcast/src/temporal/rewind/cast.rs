//! Casting rays and shapes into a rewound world.

use super::search::{Search, Visitor};
use super::{Candidate, Rewind, Zone};
use crate::math::{Pose, Ray, Vec3};
use crate::narrow::{self, CastHit};
use crate::shape::Shape;
use crate::simd::dispatch;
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
    /// The child of a compound or the triangle of a mesh, and 0 for any other shape.
    pub child: u32,
    /// How much of the translation lies before the hit, from 0 to 1.
    pub fraction: f32,
    /// The same as a length.
    pub distance: f32,
    /// The point that is touched, on the part.
    pub point: [f32; 3],
    /// The part's outward unit normal there, or `None` if the cast starts inside it.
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

impl Mover<'_> {
    #[inline(always)]
    pub fn zone(&self) -> Option<Zone> {
        match *self {
            Self::Ray(ray) => Zone::of_point(ray.origin, ray.translation),
            Self::Shape(shape, pose, translation) => Zone::of_shape(shape, pose, translation),
        }
    }

    #[inline(always)]
    pub fn hit(&self, part: &Candidate<'_>) -> Option<Hit> {
        match *self {
            Self::Ray(ray) => {
                narrow::cast_ray(ray, part.shape, part.pose).map(|hit| Hit::new(part, hit, ray.translation))
            }
            Self::Shape(shape, pose, translation) => {
                let hit = narrow::cast_shape(shape, pose, translation.to_array(), part.shape, part.pose)?;
                Some(Hit::new(part, hit, translation))
            }
        }
    }
}

/// Finds a ray's first hit.
struct First<'a> {
    ray: &'a Ray,
    hit: Option<Hit>,
}

impl Visitor<'_> for First<'_> {
    #[inline(always)]
    fn visit(&mut self, part: &Candidate<'_>) -> Cast {
        keep_first(&mut self.hit, Mover::Ray(*self.ray).hit(part))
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
    pub fn cast_ray(&self, ray: Ray, filter: &Filter<'_>) -> Option<Hit> {
        // The one query that a server makes thousands of times a tick gets its own copy of the search.
        dispatch!(simd => {
            let mut first = First { ray: &ray, hit: None };
            Search::new(self, &Zone::of_point(ray.origin, ray.translation)?, filter, &mut first).cast(simd);
            first.hit
        })
    }

    /// Whether the ray touches any part. It stops at the first that it finds, which suits line of sight.
    pub fn cast_ray_any(&self, ray: Ray, filter: &Filter<'_>) -> bool {
        let mut found = false;
        self.search(Mover::Ray(ray).zone(), filter, &mut |part| {
            found = narrow::cast_ray(ray, part.shape, part.pose).is_some();
            if found { Cast::Stop } else { Cast::Continue }
        });
        found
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

    #[inline(always)]
    pub(in crate::temporal) fn first_hit(&self, mover: Mover<'_>, filter: &Filter<'_>) -> Option<Hit> {
        let mut first = None;
        self.search(mover.zone(), filter, &mut |part| keep_first(&mut first, mover.hit(part)));
        first
    }

    fn all_hits(&self, mover: Mover<'_>, filter: &Filter<'_>, keep: Hits, hits: &mut Vec<Hit>) {
        hits.clear();
        self.search(mover.zone(), filter, &mut |part| {
            hits.extend(mover.hit(part));
            Cast::Continue
        });
        if keep == Hits::OnePerBody {
            hits.sort_unstable_by(|a, b| a.id.cmp(&b.id).then(a.order(b)));
            hits.dedup_by_key(|hit| hit.id);
        }
        hits.sort_unstable_by(Hit::order);
    }
}
