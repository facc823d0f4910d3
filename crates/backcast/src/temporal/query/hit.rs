//! What a cast finds, and which of two hits comes first.

use super::candidate::Candidate;
use crate::math::{DVec3, Pose, Vec3};
use crate::narrow::CastHit;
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
    /// [`Filter::entering_only`](crate::Filter::entering_only) there is always one.
    pub normal: Option<[f32; 3]>,
    /// The part's pose at the rewound time.
    pub pose: Pose,
    /// Whether the life that was hit has ended since.
    pub despawned: bool,
}

impl Hit {
    #[inline(always)]
    pub(crate) fn new(part: &Candidate<'_>, hit: CastHit, translation: Vec3) -> Self {
        Self::without_distance(part, hit).along(translation)
    }

    /// With the distance that its fraction is of a translation.
    #[inline(always)]
    pub(super) fn along(self, translation: Vec3) -> Self {
        Self { distance: (f64::from(self.fraction) * DVec3::from(translation).length()) as f32, ..self }
    }

    #[inline(always)]
    pub(super) fn without_distance(part: &Candidate<'_>, CastHit { fraction, point, normal, child }: CastHit) -> Self {
        Self {
            id: part.id,
            part: part.part,
            child,
            fraction,
            distance: 0.0,
            point,
            normal,
            pose: part.pose,
            despawned: part.despawned,
        }
    }

    /// Nearest first, then by id, then by part.
    #[inline(always)]
    pub(crate) fn order(&self, other: &Self) -> Ordering {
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

/// The volume's slack keeps a part that would tie from being clipped.
#[inline(always)]
pub(crate) fn keep_first(first: &mut Option<Hit>, hit: Option<Hit>) -> Cast {
    match hit {
        Some(hit) if first.as_ref().is_none_or(|first| hit.order(first).is_lt()) => {
            Cast::Clip(first.insert(hit).fraction)
        }
        _ => Cast::Continue,
    }
}
