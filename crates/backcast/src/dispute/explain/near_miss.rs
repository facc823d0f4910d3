//! The part that a shot came nearest to.

use crate::math::{Aabb, DVec3, Pose, Ray, Vec3};
use crate::narrow;
use crate::shape::{QueryVolume, Shape};
use crate::temporal::query::{Criteria, Filter, Hit, Rewind};
use crate::tree::Cast;

/// The search for the nearest part doubles its width this often, and then looks at every part.
const MAX_TUBES: usize = 16;
/// Its first width, where the bodies are points.
const MIN_WIDTH: f32 = 1e-3;
/// A gap that is worked out is true to well within this share of itself and of the shapes' sizes.
const GAP_SLACK: f32 = 1e-3;
/// The piece of a shot that is tested is rounded by less than this share of its coordinates.
const PLACE_SLACK: f32 = 1e-6;

/// The part that a shot came nearest to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NearMiss {
    /// The body.
    pub id: u64,
    /// The part's number within the body.
    pub part: u32,
    /// By how much the shot missed it.
    pub distance: f32,
    /// The part's nearest point.
    pub point: [f32; 3],
    /// The shot's nearest point.
    pub ray_point: [f32; 3],
    /// The part's pose at the rewound time.
    pub pose: Pose,
    /// The least change of time, within the window, with which the shot hits this body before anything else that the
    /// filter accepts. It is negative for earlier. The same cast on the view that is [shifted](Rewind::shifted) by it
    /// does hit. A chance that lasts only a small share of the time between two samples may be overlooked.
    pub time_offset: Option<f64>,
    /// What the shot hits with that offset, which may be another part of the body than the nearest.
    pub would_hit: Option<Hit>,
}

impl Rewind<'_> {
    /// Searches ever wider tubes around the shot, until one holds a part. The time offset is left to the caller.
    pub(super) fn near_miss(&self, ray: Ray, radius: f32, filter: &Filter<'_>) -> Option<NearMiss> {
        // Any body tells the scale of the game's lengths.
        let size = self.world.bodies.all().first()?.timeline.current().0.parts[0].shape.reach();
        let (mut nearest, mut width) = (None::<NearMiss>, size.max(MIN_WIDTH));
        let is_settled = (0..MAX_TUBES).any(|_| {
            let tube = QueryVolume::of_ball(ray.origin, (radius + width) * (1.0 + GAP_SLACK), ray.translation);
            self.find_nearer(tube, ray, radius, filter, &mut nearest);
            let gap = nearest.map_or(f32::INFINITY, |miss| miss.distance + rounding_at(miss.pose.position));
            let searched = width;
            width = gap.min(2.0 * width);
            gap <= searched
        });
        if !is_settled {
            let everywhere = QueryVolume::of_aabb(Aabb::new([f32::MIN; 3], [f32::MAX; 3]), Vec3::ZERO);
            self.find_nearer(everywhere, ray, radius, filter, &mut nearest);
        }
        nearest
    }

    /// Replaces `nearest` with any part in the volume that is nearer to the shot.
    fn find_nearer(
        &self,
        volume: Option<QueryVolume>,
        ray: Ray,
        radius: f32,
        filter: &Filter<'_>,
        nearest: &mut Option<NearMiss>,
    ) {
        let Some(volume) = &volume else { return };
        self.search_by(Criteria { skips_statics: true, ..Criteria::new(volume, filter, 1.0) }, &mut |found| {
            let (id, part, pose, reach) = (found.id, found.part, found.pose, found.shape.reach());
            let may_be_nearer = |best: NearMiss| {
                (best.id, best.part) != (id, part) && may_touch(ray, pose.position, best.distance + radius + reach)
            };
            if nearest.is_none_or(may_be_nearer)
                && !found.shape.matches_throughout(self.world.scenery, found.category)
                && let Some((piece, place)) = piece_near(ray, radius, pose.position, reach)
                && let Some(gap) = narrow::distance_to_target(&piece, place, found.target(filter.mask), pose)
                && !self.world.scenery.matches(found.category_of(gap.child_b))
                && nearest.is_none_or(|best| (gap.distance, id, part) < (best.distance, best.id, best.part))
            {
                let (distance, point, ray_point) = (gap.distance, gap.point_b, gap.point_a);
                *nearest =
                    Some(NearMiss { id, part, distance, point, ray_point, pose, time_offset: None, would_hit: None });
            }
            Cast::Continue
        });
    }
}

fn rounding_at(point: Vec3) -> f32 {
    (point * PLACE_SLACK).sum_of_magnitudes()
}

/// False only if a ray passes clear of a ball, whatever an exact test rounds.
fn may_touch(ray: Ray, center: Vec3, radius: f32) -> bool {
    let (offset, translation) = (DVec3::from(center) - DVec3::from(ray.origin), DVec3::from(ray.translation));
    let squared = translation.length_squared();
    let fraction = if squared > 0.0 { (offset.dot(translation) / squared).clamp(0.0, 1.0) } else { 0.0 };
    (offset - translation * fraction).length() <= f64::from(radius * (1.0 + GAP_SLACK) + rounding_at(center))
}

/// As a capsule, the piece of a shot that is nearest to anything within `reach` of `center`. Exact tests are accurate
/// relative to their shapes' size, and the whole shot may be thousands of times longer.
pub(super) fn piece_near(ray: Ray, radius: f32, center: Vec3, reach: f32) -> Option<(Shape, Pose)> {
    let (origin, translation) = (DVec3::from(ray.origin), DVec3::from(ray.translation));
    let length = translation.dot(translation).sqrt();
    let direction = if length > 0.0 { translation * (1.0 / length) } else { Vec3::new(0.0, 1.0, 0.0).into() };
    let abreast = (DVec3::from(center) - origin).dot(direction);
    let [start, end] = [-reach, reach].map(|shift| (abreast + f64::from(shift)).clamp(0.0, length));
    let pose = Pose::along(origin + direction * start.midpoint(end), direction);
    Some((Shape::capsule(radius, ((end - start) / 2.0) as f32).ok()?, pose))
}
