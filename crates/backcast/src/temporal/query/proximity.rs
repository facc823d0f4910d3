//! Finding what overlaps a shape, or lies nearest to a point, in a rewound world.

use super::candidate::Candidate;
use super::filter::Filter;
use super::part_culler::Criteria;
use super::rewind::Rewind;
use crate::math::{Pose, Vec3};
use crate::narrow::{self, Target};
use crate::shape::{QueryVolume, Shape};
use crate::tree::Cast;

/// A distance is widened by this factor before it prunes, for the rounding of its square and of the exact test.
const DISTANCE_SLACK: f32 = 1.0 + 1e-5;

/// A part that overlaps a shape.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Overlap {
    /// The body.
    pub id: u64,
    /// The part's number within the body.
    pub part: u32,
    /// The part's pose at the rewound time.
    pub pose: Pose,
    /// Whether the life that is seen has ended since.
    pub despawned: bool,
}

/// The part nearest to a point.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Nearest {
    /// The body.
    pub id: u64,
    /// The part's number within the body.
    pub part: u32,
    /// The child of a compound or the triangle of a mesh, and 0 for any other shape.
    pub child: u32,
    /// How far the part is; 0 if the point lies inside it.
    pub distance: f32,
    /// The part's nearest point.
    pub point: [f32; 3],
    /// The part's pose at the rewound time.
    pub pose: Pose,
    /// Whether the life that is seen has ended since.
    pub despawned: bool,
}

impl Rewind<'_> {
    /// Replaces the contents of `overlaps` with the parts that touch `shape`, sorted by id and then by part.
    pub fn overlap(&self, shape: &Shape, pose: Pose, filter: &Filter<'_>, overlaps: &mut Vec<Overlap>) {
        overlaps.clear();
        self.list(QueryVolume::of_shape(shape, pose, Vec3::ZERO), filter, &mut |part| {
            if narrow::intersects_target(shape, pose, part.target(filter.mask), part.pose) {
                overlaps.push(Overlap { id: part.id, part: part.part, pose: part.pose, despawned: part.despawned });
            }
        });
        overlaps.sort_unstable_by_key(|overlap| (overlap.id, overlap.part));
    }

    /// The part nearest to `point`, if one lies within `max_distance`, which may be infinite.
    pub fn nearest(&self, point: impl Into<[f32; 3]>, max_distance: f32, filter: &Filter<'_>) -> Option<Nearest> {
        let from = Pose::from_position(point);
        let volume = QueryVolume::of_point(from.position, Vec3::ZERO).filter(|_| max_distance >= 0.0)?;

        // The search measures from a corner of the volume, which is under two slacks from the point.
        let limit_for = |distance: f32| {
            let reach = distance * DISTANCE_SLACK + 3.0 * volume.slack;
            reach * reach
        };
        let mut nearest: Option<Nearest> = None;
        let mut visit = |&Candidate { id, part, shape, pose, despawned, .. }: &Candidate<'_>| {
            let Some(gap) = narrow::distance_to_target(&Shape::POINT, from, Target { shape, mask: filter.mask }, pose)
            else {
                return Cast::Continue;
            };
            let distance = gap.distance;
            if nearest
                .map_or(distance <= max_distance, |best| (distance, id, part) < (best.distance, best.id, best.part))
            {
                nearest = Some(Nearest { id, part, child: gap.child_b, distance, point: gap.point_b, pose, despawned });
            }
            Cast::Clip(limit_for(distance))
        };
        let criteria = Criteria::new(&volume, filter, limit_for(max_distance));
        self.search_by(Criteria { is_around_point: true, ..criteria }, &mut visit);
        nearest
    }
}
