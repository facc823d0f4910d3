//! Conservative advancement of two convex pieces, of which at least one rotates.
//!
//! The pieces cannot touch while a plane parts them. The gap along that plane is the least of smooth functions, one for
//! each pair of their points. So if no function's second derivative, its *curvature*, exceeds K, then between two
//! fractions h apart the gap stays above the line between its two ends, less K u (h − u) / 2 at u. Motion along the
//! plane adds nothing to that gap, and a rotation about the plane's normal nothing to K, so only what closes the gap
//! shortens a step.
//!
//! The plane may stand still, move with either piece, or tilt into the widest plane at the step's end. Each is best for
//! some contacts, so a step is the longest of all. The last lets steps converge as Newton's do, also from edge to edge.
//!
//! Nothing counts the steps, so only a measured gap is a touch. Each step has an eighth of the tolerance for room, and
//! so covers about √(tolerance / K) at least. The tolerance grows with the pieces' sizes and arms as K does.

use super::movement::{BoundingCapsule, KinematicState, MotionBound, Movement};
use crate::math::{DVec3, Frame, dmax, dmin};
use crate::narrow::convex::gap::Gap;
use crate::narrow::convex::pair::Pair;
use crate::narrow::convex::triangle::Facet;
use crate::shape::Convex;

/// A step aims at this share of the gap that counts as a touch. Nearer to 1, neighbouring pieces agree better on which
/// is touched first, and a graze takes more steps.
pub(crate) const AIM: f64 = 0.875;

/// A step tries this many times the span in which the gap would close at its last rate.
const OVERSHOOT: f64 = 1.25;

/// A piece of one of the two shapes.
#[derive(Clone, Copy)]
pub(crate) struct Piece<'m, 'a> {
    movement: &'m Movement,
    convex: Convex<'a>,
    /// For a compound's child, its frame within the shape's.
    within: Option<Frame>,
}

impl<'m, 'a> Piece<'m, 'a> {
    /// `convex` is the piece as it stands in `state`.
    pub fn new(movement: &'m Movement, state: &KinematicState, convex: &Convex<'a>, is_child: bool) -> Self {
        Self { movement, convex: *convex, within: is_child.then(|| state.frame.frame_to_local(&convex.frame)) }
    }

    #[inline]
    pub fn at(&self, state: &KinematicState) -> Convex<'a> {
        Convex { frame: self.within.map_or(state.frame, |within| state.frame.frame_to_outer(&within)), ..self.convex }
    }
}

/// Where both shapes are at one fraction.
#[derive(Clone, Copy)]
pub(crate) struct Moment {
    pub fraction: f64,
    pub states: [KinematicState; 2],
}

impl Moment {
    pub fn new([a, b]: [&Movement; 2], fraction: f64) -> Self {
        Self { fraction, states: [a.state(fraction), b.state(fraction)] }
    }
}

/// A plane between the pieces, from B towards A, and the gap along it. That is negative where they overlap.
#[derive(Clone, Copy)]
pub(crate) struct SeparatingPlane {
    pub normal: DVec3,
    pub gap: f64,
}

impl SeparatingPlane {
    #[inline]
    pub fn along(pair: &Pair<'_>, normal: DVec3) -> Self {
        Self { normal, gap: -pair.depth_along(normal) }
    }

    /// The plane of maximum separation, and B's witness point on it. The search for its normal starts at `guess`.
    fn between(pair: &Pair<'_>, guess: DVec3) -> (Self, DVec3) {
        match pair.gap_near(guess) {
            // The depth of cores that overlap is only near that along its normal.
            Some(Gap { distance, normal, on_b, .. }) => {
                let plane = if distance > 0.0 {
                    Self { normal, gap: distance - pair.radius() }
                } else {
                    Self::along(pair, normal)
                };
                (plane, on_b + normal * pair.b.radius)
            }
            None => (Self::along(pair, DVec3::Y), pair.b.center()),
        }
    }
}

/// A trial step, not yet known to be safe.
struct Trial<'a> {
    end: Moment,
    span: f64,
    /// The pieces at its end.
    convexes: [Convex<'a>; 2],
    cores: [(BoundingCapsule, MotionBound); 2],
    /// The plane at its start, and the gap that must be left.
    plane: SeparatingPlane,
    floor: f64,
}

impl Trial<'_> {
    #[inline]
    fn pair(&self) -> Pair<'_> {
        Pair { a: &self.convexes[0], b: &self.convexes[1] }
    }

    /// How far a gap is sure to stay above the floor, if it is `last_gap` at the end and its second derivative is at
    /// most `curvature`.
    #[inline]
    fn safe_span(&self, last_gap: f64, curvature: f64) -> f64 {
        let (SeparatingPlane { gap, .. }, span) = (self.plane, self.span);
        let (room, slope) = (gap - self.floor, (last_gap - gap) / span - curvature * span / 2.0);
        let discriminant = slope * slope - 2.0 * curvature * room;
        if slope >= 0.0 || discriminant < 0.0 { span } else { dmin(2.0 * room / (discriminant.sqrt() - slope), span) }
    }
}

/// The mover's piece A and the target's piece B, on their way from one moment to a later one.
pub(crate) struct Advance<'m, 'a> {
    pieces: [Piece<'m, 'a>; 2],
    pub now: Moment,
    /// The pieces as they stand now.
    pub convexes: [Convex<'a>; 2],
    pub end: &'m Moment,
    /// The length of the next step that is tried.
    trial: f64,
    /// The fraction and the gap before the last step.
    last: Option<(f64, f64)>,
    /// The widest plane and B's point on it, if those are known for now.
    widest: Option<(SeparatingPlane, DVec3)>,
    /// The last widest plane's normal.
    guess: DVec3,
    /// The gap that counts as a touch.
    pub tolerance: f64,
}

impl<'m, 'a> Advance<'m, 'a> {
    pub fn new(pieces: [Piece<'m, 'a>; 2], [start, end]: [&'m Moment; 2], tolerance: f64) -> Self {
        let convexes = [pieces[0].convex, pieces[1].convex];
        let tolerance = dmax(tolerance, 3.0 * Pair { a: &convexes[0], b: &convexes[1] }.tolerance());
        let (trial, guess) = (end.fraction - start.fraction, convexes[0].center() - convexes[1].center());
        Self { pieces, now: *start, convexes, end, trial, last: None, widest: None, guess, tolerance }
    }

    /// Moves on to the first touch, and gives the widest plane and B's point there. It may pass over one beyond
    /// `limit`.
    pub fn first_touch(&mut self, limit: f64) -> Option<(SeparatingPlane, DVec3)> {
        self.pass_over_face(self.tolerance)?;
        while self.now.fraction <= limit {
            let (plane, point) = self.widest_plane();
            if plane.gap <= self.tolerance {
                return Some((plane, point));
            }
            self.approach(plane, point)?;
        }
        None
    }

    /// The plane of maximum separation now, and B's witness point on it.
    pub fn widest_plane(&mut self) -> (SeparatingPlane, DVec3) {
        let widest = self.widest.unwrap_or_else(|| SeparatingPlane::between(&self.pair(), self.guess));
        (self.widest, self.guess) = (Some(widest), widest.0.normal);
        widest
    }

    #[inline]
    pub fn movements(&self) -> [&'m Movement; 2] {
        [self.pieces[0].movement, self.pieces[1].movement]
    }

    #[inline]
    pub fn pair(&self) -> Pair<'_> {
        Pair { a: &self.convexes[0], b: &self.convexes[1] }
    }

    /// Takes a step by the plane of a triangle. That needs no search, and clears most of a floor at once. It must be
    /// `clearance` away. `None` once it has reached the end.
    pub fn pass_over_face(&mut self, clearance: f64) -> Option<()> {
        let (pair, offset) = (self.pair(), self.convexes[0].center() - self.convexes[1].center());
        let Some(facet) = Facet::of(pair.b).or_else(|| Facet::of(pair.a)) else { return Some(()) };
        let plane = SeparatingPlane::along(&pair, facet.front * 1f64.copysign(facet.front.dot(offset)));
        if plane.gap > clearance {
            self.step(plane, AIM * self.tolerance, 0.0)?;
            (self.trial, self.last) = (self.end.fraction - self.now.fraction, None);
        }
        Some(())
    }

    /// A step towards a touch, for pieces that are apart along a plane. B's `point` lies on it. `None` once it has
    /// reached the end.
    pub fn approach(&mut self, plane: SeparatingPlane, point: DVec3) -> Option<()> {
        let ([a, b], [at_a, at_b]) = (self.movements(), &self.now.states);
        let closing =
            plane.normal.dot(b.velocity_at(at_b, point) - a.velocity_at(at_a, point + plane.normal * plane.gap));
        // Newton's step, to the middle of the gaps that a step may leave and that count as a touch.
        let room = plane.gap - (1.0 + AIM) / 2.0 * self.tolerance;
        let expects_touch = closing * self.trial > room;
        let span = if expects_touch { room / closing } else { self.trial };
        let trial = self.try_step(span, plane, AIM * self.tolerance)?;
        let (mut safe, mut widest) = (if expects_touch { 0.0 } else { self.span_by_fixed_plane(&trial) }, None);
        if safe < trial.span {
            let (last, _) = *widest.insert(SeparatingPlane::between(&trial.pair(), plane.normal));
            safe = dmax(safe, self.span_by_tilting_plane(&trial, last));
        }
        if safe < trial.span / 2.0 {
            safe = self.span_by_carried_planes(&trial, dmax(safe, self.span_by_fixed_plane(&trial)));
        }
        self.last = None;
        self.take_step(&trial, safe, 0.0, widest)
    }

    /// Moves on as far as the gap is sure to stay above `floor`, but by `least` in any case. `None` once it has reached
    /// the end.
    pub fn step(&mut self, plane: SeparatingPlane, floor: f64, least: f64) -> Option<()> {
        let from = self.now.fraction;
        if let Some((before, gap)) = self.last.replace((from, plane.gap))
            && gap > plane.gap
        {
            // Trying little more than the span in which the gap is closing makes the steps converge as the secant's do.
            self.trial = dmin(self.trial, OVERSHOOT * (plane.gap - floor) * (from - before) / (gap - plane.gap));
        }
        let trial = self.try_step(self.trial, plane, floor)?;
        let safe = self.span_by_carried_planes(&trial, self.span_by_fixed_plane(&trial));
        self.take_step(&trial, safe, least, None)
    }

    #[inline]
    fn try_step(&self, span: f64, plane: SeparatingPlane, floor: f64) -> Option<Trial<'a>> {
        let from = Some(self.now.fraction).filter(|&from| from < self.end.fraction)?;
        let end = self.moment_at(dmax(from + span, from.next_up()));
        let span = end.fraction - from;
        Some(Trial {
            end,
            span,
            convexes: self.convexes_at(&end),
            cores: [self.core(0, span), self.core(1, span)],
            plane,
            floor,
        })
    }

    /// `widest` is that plane at the trial's end, if it is known.
    #[inline]
    fn take_step(
        &mut self,
        trial: &Trial<'a>,
        safe: f64,
        least: f64,
        widest: Option<(SeparatingPlane, DVec3)>,
    ) -> Option<()> {
        let (from, span) = (self.now.fraction, trial.span);
        if safe >= span && span >= least {
            // The end is clear by this plane, and the next interval of the motion starts by looking at it again.
            (trial.end.fraction < self.end.fraction).then_some(())?;
            (self.now, self.convexes, self.widest) = (trial.end, trial.convexes, widest);
            self.trial = dmax(self.trial, 2.0 * span);
        } else {
            // The bound on the curvature grows with the span that is tried, so the best one lies between these two.
            self.trial = dmin(dmax((safe * span).sqrt(), 2.0 * safe), span);
            self.now = self.moment_at(dmax(from + dmax(safe, least), from.next_up()));
            (self.convexes, self.widest) = (self.convexes_at(&self.now), None);
        }
        Some(())
    }

    fn moment_at(&self, fraction: f64) -> Moment {
        if fraction >= self.end.fraction { *self.end } else { Moment::new(self.movements(), fraction) }
    }

    #[inline]
    pub fn convexes_at(&self, moment: &Moment) -> [Convex<'a>; 2] {
        [self.pieces[0].at(&moment.states[0]), self.pieces[1].at(&moment.states[1])]
    }

    /// How much of both cores' acceleration can lie along a normal that tilts no faster than `rate`.
    #[inline]
    fn acceleration_along(&self, trial: &Trial<'_>, rate: f64) -> f64 {
        let of = |side: usize| {
            let (state, (_, bound)) = (&self.now.states[side], &trial.cores[side]);
            self.pieces[side].movement.acceleration_along(state, bound, (trial.plane.normal, rate), trial.span)
        };
        of(0) + of(1)
    }

    fn span_by_fixed_plane(&self, trial: &Trial<'_>) -> f64 {
        trial.safe_span(-trial.pair().depth_along(trial.plane.normal), self.acceleration_along(trial, 0.0))
    }

    /// The normal m runs along the chord to that of the `last` plane, so m″ is 0. For two points that lie y apart, the
    /// gap m · y then has the second derivative 2 m′ · y′ + m · y″. As m is no longer than 1, the cores are at least
    /// that gap apart.
    fn span_by_tilting_plane(&self, trial: &Trial<'_>, last: SeparatingPlane) -> f64 {
        let ([a, b], tilt) = (self.movements(), (last.normal - trial.plane.normal) / trial.span);
        let (rate, [(_, bound_a), (_, bound_b)]) = (tilt.length(), trial.cores);
        let across = tilt.dot(a.root.shift - b.root.shift).abs() + rate * (bound_a.speed + bound_b.speed);
        trial.safe_span(last.gap, 2.0 * across + self.acceleration_along(trial, rate))
    }

    /// At least `safe`.
    fn span_by_carried_planes(&self, trial: &Trial<'_>, mut safe: f64) -> f64 {
        let (movements, states, normal) = (self.movements(), &self.now.states, trial.plane.normal);
        for (carrier, other) in [(1, 0), (0, 1)] {
            if safe < trial.span && movements[carrier].angle() > 0.0 {
                let carried = trial.end.states[carrier].frame.rotate(states[carrier].frame.unrotate(normal));
                let other = (movements[other], &states[other], &trial.cores[other]);
                let curvature =
                    movements[carrier].curvature_of_carried_plane(&states[carrier], normal, other, trial.span);
                safe = dmax(safe, trial.safe_span(-trial.pair().depth_along(carried), curvature));
            }
        }
        safe
    }

    #[inline]
    pub fn core(&self, side: usize, span: f64) -> (BoundingCapsule, MotionBound) {
        self.pieces[side].movement.core_of(&self.now.states[side], &self.convexes[side], span)
    }
}
