//! Stretches of time in which a body moves smoothly, and when a moving shape first touches one of its parts.
//!
//! Over a short step, a part is its shape at the step's start, moving in a straight line, give or take a drift that its
//! turning bounds. So a straight cast, with that drift as a margin, clears the whole step or stops before any contact.
//! Steps are sized to the gap that is left, and so close in on the contact from before it.

use super::body::{Layout, Part};
use super::history::Arrival;
use super::moment::{Moment, Posture};
use super::track::Trace;
use crate::math::{Pose, Ray, Vec3, max, min};
use crate::narrow::{self, CastHit};
use crate::shape::Shape;

/// A turning part counts as touched within this share of its reach...
const CONTACT_SHARE: f32 = 5e-5;
/// ...and of its coordinates, below which `f32` cannot tell a gap.
const ROUNDING_SHARE: f32 = 2e-7;

/// More than a half turn takes, even for a mover that hugs the part all the way. Running out counts as a contact.
const MAX_STEPS: usize = 400_000;

/// From `start` to `end`, a body is present and has one shape and one pair of samples.
#[derive(Clone, Copy)]
pub(super) struct Stretch<'a> {
    pub track: Trace<'a>,
    pub body: &'a Layout,
    key: usize,
    pub start: f64,
    pub end: f64,
    /// Whether the body jumps, dies or changes shape at `end`, so that this stretch does not hold then.
    pub ends_in_break: bool,
}

/// A shape that moves in a straight line without turning.
#[derive(Clone, Copy)]
pub(super) struct Flight<'a> {
    pub shape: &'a Shape,
    pub from: Pose,
    pub translation: Vec3,
}

/// A contact, with its `fraction` counted along the flight.
pub(super) struct Touch {
    pub hit: CastHit,
    pub pose: Pose,
}

impl<'a> Trace<'a> {
    /// The stretches from `from` to `to`, in order.
    pub fn stretches(self, from: f64, to: f64) -> impl Iterator<Item = Stretch<'a>> {
        let mut cursor = Some(from);
        let spans = std::iter::from_fn(move || {
            let start = cursor?;
            let next_index = self.history.index_at(start).map_or(0, |index| index + 1);
            let next_key = (next_index < self.history.len()).then(|| self.history.key(next_index));
            let next_body = self.past_bodies_since(start).first().map_or(f64::INFINITY, |&(end, _)| end);
            let end = next_key.map_or(to, |key| key.time.min(to)).min(next_body);
            let ends_in_break =
                end == next_body || next_key.is_some_and(|key| key.time == end && key.arrival != Arrival::Blend);
            cursor = (end < to || ends_in_break).then_some(end);
            Some((start, end, ends_in_break))
        });
        spans.filter_map(move |(start, end, ends_in_break)| {
            Some(Stretch {
                track: self,
                body: self.track.body_at(start),
                key: Moment::at(self, start)?.key,
                start,
                end,
                ends_in_break,
            })
        })
    }
}

impl<'a> Stretch<'a> {
    /// The same stretch with time running backwards.
    pub fn reversed(self) -> Self {
        Self { start: self.end, end: self.start, ..self }
    }

    pub fn time_at(&self, fraction: f32) -> f64 {
        if fraction >= 1.0 { self.end } else { self.start + (self.end - self.start) * f64::from(fraction) }
    }

    fn moment(&self, fraction: f32) -> Moment<'a> {
        Moment::after(self.track.history, self.key, self.time_at(fraction))
    }

    /// The paths of the parts, by number.
    pub fn paths(self) -> impl Iterator<Item = Path<'a>> {
        let (stretch, ends) = (self, [self.moment(0.0), self.moment(1.0)]);
        let roots = ends.map(|moment| moment.root());
        let root_turn = roots[0].rotation.angle_bound(roots[1].rotation);
        self.body.parts.iter().enumerate().map(move |(number, part)| {
            let [from, to] = ends.map(|moment| moment.local(number).unwrap_or_default());
            let arm = max(from.position.length(), to.position.length());
            let slide = (to.position - from.position).length();
            let turn = root_turn + from.rotation.angle_bound(to.rotation);
            Path {
                stretch,
                part,
                number,
                ends: [roots[0].to_world(from.position), roots[1].to_world(to.position)],
                turn,
                spin: turn * part.reach(),
                curve: (root_turn * root_turn * arm + 2.0 * root_turn * slide) / 8.0,
                arm,
            }
        })
    }
}

/// One part's motion through a stretch.
pub(super) struct Path<'a> {
    pub stretch: Stretch<'a>,
    pub part: &'a Part,
    pub number: usize,
    /// Its bone's position at both ends.
    ends: [Vec3; 2],
    /// At least the angle by which it turns.
    pub turn: f32,
    /// Over a share `h` of the stretch, no point drifts from the straight step by more than `h spin + h² curve`.
    pub spin: f32,
    pub curve: f32,
    arm: f32,
}

impl Path<'_> {
    /// A sphere, as centre and radius, that holds the part throughout.
    pub fn bounding_sphere(&self) -> (Vec3, f32) {
        let [from, to] = self.ends;
        (from.lerp(to, 0.5), (to - from).length() * 0.5 + self.curve + self.part.reach())
    }

    /// How far its bone moves.
    pub fn shift(&self) -> Vec3 {
        self.ends[1] - self.ends[0]
    }

    /// How far a flight that lasts as long as the stretch moves, as seen from the bone.
    pub fn relative(&self, flight: &Flight<'_>) -> Vec3 {
        flight.translation - self.shift()
    }

    /// The gap at which the part counts as touched while it turns.
    pub fn tolerance(&self, flight: &Flight<'_>) -> f32 {
        let scale = self.ends[0].abs().max_element() + self.arm + flight.translation.abs().max_element();
        CONTACT_SHARE * self.part.reach() + ROUNDING_SHARE * scale
    }

    /// Whether the two bounding spheres ever meet.
    pub fn may_touch(&self, flight: &Flight<'_>, tolerance: f32) -> bool {
        let relative = Ray { origin: flight.from.position, translation: self.relative(flight) };
        let reach = (flight.shape.reach() + self.part.reach() + self.curve) * 1.001 + 16.0 * tolerance;
        !Shape::sphere(reach)
            .is_ok_and(|ball| narrow::cast_ray(relative, &ball, Pose::from_position(self.ends[0].to_array())).is_none())
    }

    /// The first contact with a flight that lasts as long as the stretch.
    pub fn first_touch(&self, flight: Flight<'_>) -> Option<Touch> {
        let tolerance = self.tolerance(&flight);
        if !self.may_touch(&flight, tolerance) {
            return None;
        }
        if self.spin + self.curve == 0.0 {
            let relative = self.relative(&flight).to_array();
            let hit =
                narrow::cast_shape(flight.shape, flight.pose_at(0.0), relative, &self.part.shape, self.pose(0.0))?;
            let point = Vec3::from_array(hit.point) + self.shift() * hit.fraction;
            return Some(self.touch(CastHit { point: point.to_array(), ..hit }));
        }
        self.first_touch_from(flight, 0.0, tolerance)
    }

    /// The first contact with a part that turns, from this fraction of the stretch on.
    pub fn first_touch_from(&self, flight: Flight<'_>, mut fraction: f32, tolerance: f32) -> Option<Touch> {
        let mut normal = None;
        for steps_left in (0..MAX_STEPS).rev() {
            let (bone, mover) = (self.bone(fraction), flight.pose_at(fraction));
            let (pose, left) = (self.part.on(bone), 1.0 - fraction);
            let gap = narrow::distance(flight.shape, mover, &self.part.shape, pose)?;
            let here = CastHit { fraction, point: gap.point_b, normal, child: gap.child_b };
            if gap.distance <= tolerance || steps_left == 0 {
                let apart = Vec3::from_array(gap.point_a) - Vec3::from_array(gap.point_b);
                let across_gap = (fraction > 0.0 && apart.length() > 0.0).then(|| (apart / apart.length()).to_array());
                return Some(self.touch(CastHit { normal: normal.or(across_gap), ..here }));
            }
            if left == 0.0 {
                return None;
            }

            let step = self.longest_step(gap.distance / 2.0, left);
            let until = if step < left { max(fraction + step, fraction.next_up()) } else { 1.0 };
            let step = until - fraction;
            let drift = step * (self.spin + step * self.curve);
            let grown = flight.shape.with_margin(min(flight.shape.margin() + drift, crate::math::MAX_LENGTH)).ok()?;
            let translation = flight.translation * step - (self.bone(until).position - bone.position);
            match narrow::cast_shape(&grown, mover, translation.to_array(), &self.part.shape, pose) {
                None => fraction = until,
                // The exact test's own tolerance spans the gap, so there is no getting nearer.
                Some(hit) if fraction + step * hit.fraction == fraction => {
                    return Some(self.touch(CastHit { normal: hit.normal.or(normal), ..here }));
                }
                Some(hit) => (fraction, normal) = (min(fraction + step * hit.fraction, until), hit.normal),
            }
        }
        None
    }

    /// The longest share of the stretch, up to `left`, over which the part drifts by no more than `drift`.
    fn longest_step(&self, drift: f32, left: f32) -> f32 {
        min(2.0 * drift / (self.spin + (self.spin * self.spin + 4.0 * self.curve * drift).sqrt()), left)
    }

    fn bone(&self, fraction: f32) -> Pose {
        self.stretch.moment(fraction).bone(self.number)
    }

    pub fn pose(&self, fraction: f32) -> Pose {
        self.part.on(self.bone(fraction))
    }

    pub fn touch(&self, hit: CastHit) -> Touch {
        Touch { hit, pose: self.pose(hit.fraction) }
    }
}

impl Flight<'_> {
    pub fn pose_at(&self, fraction: f32) -> Pose {
        Pose { position: self.from.position + self.translation * fraction, ..self.from }
    }

    /// The part of this flight between two fractions of it.
    pub fn leg(&self, from: f64, to: f64) -> Self {
        let along = |start: f32, step: f32| (f64::from(start) + f64::from(step) * from) as f32;
        let position = self.from.position.zip(self.translation, along);
        Self { from: Pose { position, ..self.from }, translation: self.translation * (to - from) as f32, ..*self }
    }
}
