//! Two shapes at their poses, and the choice between the methods for convex shapes and for pieces.

use super::convex::ball::Ball;
use super::convex::gap::{Gap, Rounding};
use super::convex::pair::Pair;
use super::pieces::{Found, PosedShape};
use super::target::Target;
use super::tolerance::BOUNDING_SPHERE_GROWTH;
use crate::math::{DVec3, Frame, Pose};
use crate::shape::Shape;

/// Two shapes at finite poses.
pub(super) struct Query<'a> {
    pub a: (&'a Shape, Pose),
    pub b: (Target<'a>, Pose),
    /// B's position, from which all points count.
    pub anchor: DVec3,
    /// A's position, which counts instead of that of its pose.
    pub offset: DVec3,
}

impl<'a> Query<'a> {
    #[inline(always)]
    pub fn new(a: &'a Shape, pose_a: Pose, b: impl Into<Target<'a>>, pose_b: Pose) -> Option<Self> {
        let query = Self::unchecked(a, pose_a, b, pose_b);
        (query.offset.sum() + f64::from(pose_a.rotation.0[0] + pose_b.rotation.0[0])).is_finite().then_some(query)
    }

    #[inline(always)]
    pub fn unchecked(a: &'a Shape, pose_a: Pose, b: impl Into<Target<'a>>, pose_b: Pose) -> Self {
        let anchor = DVec3::from(pose_b.position);
        Self { a: (a, pose_a), b: (b.into(), pose_b), anchor, offset: DVec3::from(pose_a.position) - anchor }
    }

    #[inline(always)]
    pub fn ball_gap(&self) -> Option<(Gap, Rounding)> {
        Ball::of(self.a.0)?.gap_to(self.offset, self.b.0.shape, self.b.1)
    }

    #[inline(always)]
    pub fn may_touch(&self) -> bool {
        self.may_touch_after(DVec3::ZERO, 0.0)
    }

    /// Whether the bounding spheres come within `padding` once A has moved by `shift`. False if that is not finite.
    #[inline(always)]
    pub fn may_touch_after(&self, shift: DVec3, padding: f64) -> bool {
        let reach = BOUNDING_SPHERE_GROWTH * (self.a.0.wide_reach() + self.b.0.wide_reach()) + padding;
        (self.offset + shift).length_squared() <= reach * reach
    }

    #[inline(always)]
    pub fn run<T>(
        &self,
        on_convex: impl FnOnce(&Pair<'_>) -> Option<T>,
        on_pieces: impl FnOnce(&PosedShape<'_>, &PosedShape<'_>) -> Found<T>,
    ) -> Found<T> {
        self.choose(
            #[inline(always)]
            |pair| on_convex(pair).map(|answer| (answer, [0; 2])),
            on_pieces,
        )
    }

    /// [`Self::run`] for an answer that names its own children.
    #[inline(always)]
    pub fn choose<T>(
        &self,
        on_convex: impl FnOnce(&Pair<'_>) -> T,
        on_pieces: impl FnOnce(&PosedShape<'_>, &PosedShape<'_>) -> T,
    ) -> T {
        let [frame_a, frame_b] = self.frames();
        match (&self.a.0.convex(frame_a, 0.0), &self.b.0.convex(frame_b, 0.0)) {
            (Ok(a), Ok(b)) => on_convex(&Pair { a, b }),
            _ => {
                let (a, b) = self.posed_shapes();
                on_pieces(&a, &b)
            }
        }
    }

    // A call would keep every query in memory, which slows those on convex shapes by a tenth.
    #[inline(always)]
    pub fn posed_shapes(&self) -> (PosedShape<'a>, PosedShape<'a>) {
        let [frame_a, frame_b] = self.frames();
        (PosedShape::new(self.a.0, frame_a), PosedShape::new(self.b.0, frame_b))
    }

    #[inline(always)]
    fn frames(&self) -> [Frame; 2] {
        [Frame { origin: self.offset, ..self.a.1.into() }, Frame::anchored(self.b.1, self.anchor)]
    }
}
