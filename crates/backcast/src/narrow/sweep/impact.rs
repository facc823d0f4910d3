//! When a moving shape first touches another that moves, each by a [`Movement`].
//!
//! If neither rotates, that is one exact cast in the target's frame. Otherwise [strides](super::strides) find the pairs
//! of pieces that may meet, and each such pair [advances](Advance).

use super::advance::{Advance, Moment};
use super::movement::Movement;
use super::strides::Strides;
use crate::math::{DVec3, Pose, dmax, dmin};
use crate::narrow::convex::pair::Pair;
use crate::narrow::pieces::PosedShape;
use crate::narrow::ray::segment::{Entry, Segment};
use crate::narrow::seam::contact_tolerance::{CONTACT_TOLERANCE, MovingSurroundings};
use crate::narrow::{BOUNDING_SPHERE_GROWTH, CastHit, ShapeCast, SurfaceHit, Target};
use crate::shape::Shape;
use crate::tree::Mask;
use std::cell::Cell;

/// A gap counts as a touch within this share of the reach of each shape that rotates...
const CONTACT_SHARE: f64 = 5e-5;
/// ...and of the target's distance from its root, which leaves even two points a gap that `f64` can tell.
const ARM_SHARE: f64 = 1e-11;

/// Two shapes that move, as a fraction runs from 0 to 1.
pub(crate) struct Encounter<'a> {
    /// Its movement is [rigid](Movement::rigid).
    pub mover: (&'a Shape, Movement),
    pub target: (&'a Shape, Movement),
    /// Which of the target's triangles count, if they have categories of their own.
    pub mask: Mask,
    /// The target's pose at the start, as casts see it.
    pub target_pose: Pose,
}

/// The surroundings and the rules of an [`Encounter`].
#[derive(Clone, Copy)]
pub(crate) struct Context<'s, 'a> {
    pub surroundings: &'s dyn MovingSurroundings<'a>,
    /// For the rules of `entering_only`, the largest coordinate that sizes the contact tolerance. If the contact
    /// tolerance shrank from one motion to the next, a point that ends one within it could start the next behind it.
    pub entering_only: Option<f64>,
}

/// The first touch of an [`Encounter`].
pub(crate) struct ImpactAt {
    pub fraction: f64,
    /// The target's point and normal, as they are at that fraction.
    pub hit: CastHit,
    /// If neither shape rotates, the mover's translation as seen from the target. It is `None` also for a hit that is
    /// clear of all edges, as only the correction of a normal needs it.
    pub relative: Option<DVec3>,
}

impl<'a> Encounter<'a> {
    /// It may pass over a touch beyond the fraction `limit`.
    #[inline]
    pub fn first_impact(&self, limit: f32, context: Option<Context<'_, 'a>>) -> Option<ImpactAt> {
        if rotates(&self.mover) || rotates(&self.target) {
            self.advance(limit, context)
        } else {
            self.cast(limit, context)
        }
    }

    fn cast(&self, limit: f32, context: Option<Context<'_, 'a>>) -> Option<ImpactAt> {
        let ((shape, mover), (_, movement), pose) = (&self.mover, &self.target, self.target_pose);
        let target = Target { shape: self.target.0, mask: self.mask };
        let (from, to) = (movement.position(0.0), movement.position(1.0));
        // The target stands at its rounded pose, so the mover is off by as much.
        let start = mover.root.start + (DVec3::from(pose.position) - from);
        let path = Segment { start, translation: mover.root.shift - (to - from) };
        let cast = ShapeCast { shape, pose: mover.root.pose(0.0), path };
        context.inspect(|context| context.surroundings.move_to(0.0));
        let SurfaceHit { hit, is_near_edge } = match context {
            None => cast.at(target, pose, limit)?,
            Some(Context { surroundings, entering_only: None }) => {
                cast.at_among(target, pose, limit, Some(surroundings))?
            }
            Some(Context { surroundings, entering_only: Some(magnitude) }) => {
                cast.entering_with(target, pose, limit, surroundings, magnitude)?
            }
        };
        let fraction = f64::from(hit.fraction);
        let point = (DVec3::from(hit.point) + (to - from) * fraction).to_f32();
        Some(ImpactAt { fraction, hit: CastHit { point, ..hit }, relative: is_near_edge.then_some(path.translation) })
    }

    #[inline(never)]
    fn advance(&self, limit: f32, context: Option<Context<'_, 'a>>) -> Option<ImpactAt> {
        let (anchor, shapes) = (self.target.1.root.start, [self.mover.0, self.target.0]);
        let (a, b) = (&self.mover.1.anchored(anchor), &self.target.1.anchored(anchor));
        let (reach, ball) =
            (|side: &(&Shape, Movement)| if rotates(side) { side.0.wide_reach() } else { 0.0 }, b.straight_ball());
        let tolerance =
            CONTACT_SHARE * (reach(&self.mover) + reach(&self.target)) + ARM_SHARE * (ball.0.length() + ball.2);
        let entering_only = context.and_then(|context| Some((context.surroundings, context.entering_only?)));
        let padding = tolerance + entering_only.map_or(0.0, |(_, magnitude)| 2.0 * CONTACT_TOLERANCE * magnitude);
        let [from, to] = while_near(
            a,
            ball,
            BOUNDING_SPHERE_GROWTH * (shapes[0].wide_reach() + shapes[1].wide_reach() + ball.2) + 2.0 * padding,
        )?;
        let whole @ [start, _] = [&Moment::new([a, b], from), &Moment::new([a, b], to)];
        let (targets, limit) = (self.targets(), &Cell::new(f64::from(limit.next_up())));
        let mut first: Option<Touch> = None;
        Strides { shapes: targets, movements: [a, b], whole, padding, limit }.visit_pairs(&mut |pieces, children| {
            // Skip pairs that cannot win the tie, as a shape that starts in many pieces would tie with each.
            if first.is_some_and(|first| first.rank() < (from as f32, children[1], children[0])) {
                return;
            }
            let mut advance = Advance::new(pieces, whole, tolerance);
            let touch = match entering_only {
                Some((surroundings, magnitude)) => advance
                    .first_entry(limit.get(), surroundings, (anchor, magnitude))
                    .map(|(entry, point)| Touch { entry, point, gap: 0.0, children }),
                None => advance.first_touch(limit.get()).map(|(plane, point)| {
                    let normal = (plane.gap > advance.pair().slack()).then_some(plane.normal + DVec3::ZERO);
                    Touch { entry: Entry { fraction: advance.now.fraction, normal }, point, gap: plane.gap, children }
                }),
            };
            if let Some(touch) = touch.filter(|touch| first.is_none_or(|first| touch.rank() < first.rank())) {
                // Pieces are ranked by rounded fractions, so one that is a little later may still tie.
                limit.set(dmin(limit.get(), touch.entry.fraction + f64::from(f32::EPSILON)));
                first = Some(touch);
            }
        });
        let Touch { entry, point, gap, children: [_, child] } = first?;
        let is_alone = || targets.iter().all(|target| target.convex(start.states[0].frame, 0.0).is_ok());
        let on_whole = (entering_only.is_none() && !(entry.normal.is_some() && is_alone())).then(|| {
            let Moment { states, .. } = Moment::new([a, b], entry.fraction);
            nearest_pieces(
                [0, 1].map(|side| PosedShape::new(targets[side], states[side].frame)),
                dmax(gap, 0.0),
                anchor,
            )
        });
        let hit = on_whole.flatten().unwrap_or_else(|| CastHit::new(entry, anchor + point, child));
        Some(ImpactAt { fraction: entry.fraction, hit, relative: None })
    }

    fn targets(&self) -> [Target<'a>; 2] {
        [self.mover.0.into(), Target { shape: self.target.0, mask: self.mask }]
    }
}

/// Where two pieces first touch, with B's normal and point.
#[derive(Clone, Copy)]
struct Touch {
    entry: Entry,
    point: DVec3,
    gap: f64,
    children: [u32; 2],
}

impl Touch {
    fn rank(&self) -> (f32, u32, u32) {
        (self.entry.fraction as f32, self.children[1], self.children[0])
    }
}

/// The fractions between which a mover's origin is within `reach` of the centre of a [ball](Movement::straight_ball).
fn while_near(mover: &Movement, (start, shift, _): (DVec3, DVec3, f64), reach: f64) -> Option<[f64; 2]> {
    let (offset, way) = (mover.root.start - start, mover.root.shift - shift);
    if way.length_squared() == 0.0 {
        return (offset.length() <= reach).then_some([0.0, 1.0]);
    }
    let closest_approach = -offset.dot(way) / way.length_squared();
    let half_chord =
        ((reach * reach - (offset + way * closest_approach).length_squared()) / way.length_squared()).sqrt();
    let (from, to) = (dmax(closest_approach - half_chord, 0.0), dmin(closest_approach + half_chord, 1.0));
    (half_chord >= 0.0 && from <= to).then_some([from, to])
}

/// Whether rotation changes the space that a shape occupies. It does not for a ball that rotates about its centre.
#[inline]
fn rotates((shape, movement): &(&Shape, Movement)) -> bool {
    let rotates_about_center = movement.offset.is_none() && (movement.local.is_none() || movement.root.angle == 0.0);
    movement.angle() > 0.0 && !(rotates_about_center && shape.is_ball())
}

/// The target's point that is nearest to a mover within `gap`. Its normal lies across the gap, and so is one of the
/// whole surface.
fn nearest_pieces([mover, target]: [PosedShape<'_>; 2], gap: f64, anchor: DVec3) -> Option<CastHit> {
    let (separation, [child_a, child_b]) = mover.separation_within(&target, gap)?;
    let gap = Pair { a: &mover.piece(child_a)?, b: &target.piece(child_b)? }.gap_up_to(f64::INFINITY);
    let normal = gap.filter(|_| separation.distance > 0.0).map(|gap| gap.normal + DVec3::ZERO);
    Some(CastHit::new(Entry { fraction: 0.0, normal }, anchor + separation.on_b, child_b))
}
