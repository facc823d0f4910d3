//! Intervals of time in which a body moves smoothly, and when a moving shape first touches one of its parts.
//!
//! Over a short stride, a part is its shape at the stride's start, moving in a straight line, give or take a drift that its
//! turning bounds. So a straight cast, with that drift as a margin, clears the whole stride or stops before any contact.
//! Strides are sized to the gap that is left, and so close in on the contact from before it.

use crate::math::{Pose, Ray, Vec3, max, min};
use crate::narrow::{self, CastHit};
use crate::shape::Shape;
use crate::temporal::body::{Layout, Part, TrackedBody};
use crate::temporal::history::{Arrival, Blend, Cursor, Poses};

/// A turning part counts as touched within this share of its reach...
const CONTACT_SHARE: f32 = 5e-5;
/// ...and of its coordinates, below which `f32` cannot tell a gap.
const ROUNDING_SHARE: f32 = 2e-7;

/// More than a half turn takes, even for a mover that hugs the part all the way. Running out counts as a contact.
const MAX_STRIDES: usize = 400_000;

/// From `start` to `end`, a body is present and has one shape and one pair of samples.
#[derive(Clone, Copy)]
pub(crate) struct Interval<'a> {
    pub body: &'a TrackedBody,
    layout: &'a Layout,
    cursor: Cursor,
    pub start: f64,
    pub end: f64,
    /// Whether the body jumps, dies or changes shape at `end`, so that this interval does not hold then.
    pub ends_in_break: bool,
}

/// A shape that moves in a straight line without turning.
#[derive(Clone, Copy)]
pub(crate) struct Flight<'a> {
    pub shape: &'a Shape,
    pub from: Pose,
    pub translation: Vec3,
}

/// A contact, with its `fraction` counted along the flight.
pub(crate) struct Touch {
    pub hit: CastHit,
    pub pose: Pose,
}

/// The intervals in which a body is present from `from` to `to`, in order.
pub(crate) fn intervals(body: &TrackedBody, from: f64, to: f64) -> impl Iterator<Item = Interval<'_>> {
    let (history, mut next_start) = (&body.history, Some(from));
    let intervals = std::iter::from_fn(move || {
        let start = next_start?;
        let cursor = history.cursor_at(start, body.guess(start));
        let next_index = cursor.map_or(0, |cursor| cursor.root + 1);
        let next = (next_index < history.len()).then(|| history.root(next_index));
        let (layout, layout_end) = body.timeline.since(start).next()?;
        let end = next.map_or(to, |next| next.time.min(to)).min(layout_end);
        let ends_in_break =
            end == layout_end || next.is_some_and(|next| next.time == end && next.arrival != Arrival::Blend);
        next_start = (end < to || ends_in_break).then_some(end);
        let cursor = cursor.filter(|cursor| history.root(cursor.root).arrival != Arrival::Death);
        Some(cursor.map(|cursor| Interval { body, layout, cursor, start, end, ends_in_break }))
    });
    intervals.flatten()
}

impl<'a> Interval<'a> {
    /// The same interval with time running backwards.
    pub fn reversed(self) -> Self {
        Self { start: self.end, end: self.start, ..self }
    }

    pub fn time_at(&self, fraction: f32) -> f64 {
        if fraction >= 1.0 { self.end } else { self.start + (self.end - self.start) * f64::from(fraction) }
    }

    fn blend(&self, fraction: f32) -> Blend<'a> {
        self.body.history.blend(self.cursor, self.time_at(fraction))
    }

    /// The motions of the parts, by number.
    pub fn part_motions(self) -> impl Iterator<Item = PartMotion<'a>> {
        let (interval, ends) = (self, [self.blend(0.0), self.blend(1.0)]);
        let roots = ends.map(|blend| blend.root());
        let root_turn = roots[0].rotation.angle_bound(roots[1].rotation);
        self.layout.parts.iter().enumerate().map(move |(number, part)| {
            let [from, to] = ends.map(|blend| blend.local(number).unwrap_or_default());
            let arm = max(from.position.length(), to.position.length());
            let slide = (to.position - from.position).length();
            let turn = root_turn + from.rotation.angle_bound(to.rotation);
            PartMotion {
                interval,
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

/// One part's motion through an interval.
pub(crate) struct PartMotion<'a> {
    pub interval: Interval<'a>,
    pub part: &'a Part,
    pub number: usize,
    /// Its bone's position at both ends.
    ends: [Vec3; 2],
    /// At least the angle by which it turns.
    pub turn: f32,
    /// Over a share `h` of the interval, no point drifts from a straight line by more than `h spin + h² curve`.
    pub spin: f32,
    pub curve: f32,
    arm: f32,
}

impl PartMotion<'_> {
    /// A sphere, as centre and radius, that holds the part throughout.
    pub fn bounding_sphere(&self) -> (Vec3, f32) {
        let [from, to] = self.ends;
        (from.lerp(to, 0.5), (to - from).length() * 0.5 + self.curve + self.part.reach())
    }

    /// How far its bone moves.
    pub fn shift(&self) -> Vec3 {
        self.ends[1] - self.ends[0]
    }

    /// How far a flight that lasts as long as the interval moves, as seen from the bone.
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

    /// The first contact with a flight that lasts as long as the interval.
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

    /// The first contact with a part that turns, from this fraction of the interval on.
    pub fn first_touch_from(&self, flight: Flight<'_>, mut fraction: f32, tolerance: f32) -> Option<Touch> {
        let mut normal = None;
        for strides_left in (0..MAX_STRIDES).rev() {
            let (bone, mover) = (self.bone(fraction), flight.pose_at(fraction));
            let (pose, left) = (self.part.on(bone), 1.0 - fraction);
            let gap = narrow::distance(flight.shape, mover, &self.part.shape, pose)?;
            let here = CastHit { fraction, point: gap.point_b, normal, child: gap.child_b };
            if gap.distance <= tolerance || strides_left == 0 {
                let apart = Vec3::from_array(gap.point_a) - Vec3::from_array(gap.point_b);
                let across_gap = (fraction > 0.0 && apart.length() > 0.0).then(|| (apart / apart.length()).to_array());
                return Some(self.touch(CastHit { normal: normal.or(across_gap), ..here }));
            }
            if left == 0.0 {
                return None;
            }

            let stride = self.longest_stride(gap.distance / 2.0, left);
            let until = if stride < left { max(fraction + stride, fraction.next_up()) } else { 1.0 };
            let stride = until - fraction;
            let drift = stride * (self.spin + stride * self.curve);
            let grown = flight.shape.with_margin(min(flight.shape.margin() + drift, crate::math::MAX_LENGTH)).ok()?;
            let translation = flight.translation * stride - (self.bone(until).position - bone.position);
            match narrow::cast_shape(&grown, mover, translation.to_array(), &self.part.shape, pose) {
                None => fraction = until,
                // The exact test's own tolerance spans the gap, so there is no getting nearer.
                Some(hit) if fraction + stride * hit.fraction == fraction => {
                    return Some(self.touch(CastHit { normal: hit.normal.or(normal), ..here }));
                }
                Some(hit) => (fraction, normal) = (min(fraction + stride * hit.fraction, until), hit.normal),
            }
        }
        None
    }

    /// The longest share of the interval, up to `left`, over which the part drifts by no more than `drift`.
    fn longest_stride(&self, drift: f32, left: f32) -> f32 {
        min(2.0 * drift / (self.spin + (self.spin * self.spin + 4.0 * self.curve * drift).sqrt()), left)
    }

    fn bone(&self, fraction: f32) -> Pose {
        self.interval.blend(fraction).bone(self.number)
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
        let along = |start: f32, way: f32| (f64::from(start) + f64::from(way) * from) as f32;
        let position = self.from.position.zip(self.translation, along);
        Self { from: Pose { position, ..self.from }, translation: self.translation * (to - from) as f32, ..*self }
    }
}
