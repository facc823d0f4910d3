//! The part that a shot came nearest to, and when the shot would have hit its body.

use crate::math::{Aabb, DVec3, Glide, Pose, Ray, Vec3};
use crate::narrow::{self, Encounter, Movement};
use crate::shape::Shape;
use crate::temporal::query::{Filter, Interval, Rewind, intervals};
use crate::tree::Cast;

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
    /// The least change of time, within the window, with which the shot touches this body, whatever else is in the way.
    /// It is negative for earlier.
    pub time_offset: Option<f64>,
}

impl Rewind<'_> {
    pub(super) fn near_miss(&self, ray: Ray, radius: f32, filter: &Filter<'_>) -> Option<NearMiss> {
        let mut nearest: Option<NearMiss> = None;
        self.candidates(Aabb::new([f32::MIN; 3], [f32::MAX; 3]), [0.0; 3], filter, |found| {
            let (id, part, pose) = (found.id, found.part, found.pose);
            let piece =
                (!self.world.is_static(id)).then(|| piece_near(ray, radius, pose.position, found.shape.reach()));
            if let Some(gap) =
                piece.flatten().and_then(|(piece, place)| narrow::distance(&piece, place, found.shape, pose))
                && nearest.is_none_or(|best| (gap.distance, id, part) < (best.distance, best.id, best.part))
            {
                let (distance, point, ray_point) = (gap.distance, gap.point_b, gap.point_a);
                nearest = Some(NearMiss { id, part, distance, point, ray_point, pose, time_offset: None });
            }
            Cast::Continue
        });
        nearest.map(|miss| NearMiss { time_offset: self.time_offset(ray, radius, &miss, filter), ..miss })
    }

    fn time_offset(&self, ray: Ray, radius: f32, miss: &NearMiss, filter: &Filter<'_>) -> Option<f64> {
        let (clock, body) = (&self.world.clock, self.world.find(miss.id)?);
        let seen = self.view.time_of(body, miss.part as usize);
        let first_touch = |interval: Interval<'_>| {
            let (id, earliest) = (body.id, interval.start.min(interval.end));
            let parts = interval.layout.parts.iter().enumerate().filter(|&(number, part)| {
                part.enabled
                    && filter.accepts_body(id, body.life.has_died_since(earliest))
                    && filter.accepts_part(id, number as u32, part.category)
            });
            let touches = parts.filter_map(|(number, part)| {
                let movement = interval.movement(number);
                let (start, shift, arm) = movement.straight_ball();
                let reach = shift.length() / 2.0 + arm + part.shape.wide_reach();
                let (shape, from) = piece_near(ray, radius, (start + shift * 0.5).into(), reach as f32)?;
                let (mover, target) =
                    ((&shape, Movement::rigid(Glide::straight(&from, DVec3::ZERO))), (&part.shape, movement));
                Encounter { mover, target, target_pose: interval.pose(number, interval.start) }.first_impact(1.0, None)
            });
            touches.map(|touch| touch.fraction).reduce(f64::min).map(|fraction| interval.time_at(fraction) - seen)
        };
        let oldest = clock.oldest().max(f64::MIN);
        let before: Vec<Interval<'_>> = intervals(body, [oldest, seen], oldest).collect();
        let earlier = before.into_iter().rev().map(Interval::reversed).find_map(first_touch);
        let later = intervals(body, [seen, clock.now()], seen).find_map(first_touch);
        earlier.into_iter().chain(later).min_by(|a, b| a.abs().total_cmp(&b.abs()))
    }
}

/// As a capsule, the piece of a shot that is nearest to anything within `reach` of `center`. Exact tests are accurate
/// relative to their shapes' size, and the whole shot may be thousands of times longer.
fn piece_near(ray: Ray, radius: f32, center: Vec3, reach: f32) -> Option<(Shape, Pose)> {
    let (origin, translation) = (DVec3::from(ray.origin), DVec3::from(ray.translation));
    let length = translation.dot(translation).sqrt();
    let direction = if length > 0.0 { translation * (1.0 / length) } else { Vec3::new(0.0, 1.0, 0.0).into() };
    let abreast = (DVec3::from(center) - origin).dot(direction);
    let [start, end] = [-reach, reach].map(|shift| (abreast + f64::from(shift)).clamp(0.0, length));
    let pose = Pose::along(origin + direction * start.midpoint(end), direction);
    Some((Shape::capsule(radius, ((end - start) / 2.0) as f32).ok()?, pose))
}
