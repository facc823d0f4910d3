//! The path of a swept shape, as legs between timed poses.

use crate::error::{Result, check_range};
use crate::math::{Aabb, DVec3, Pose, RigidMotion, dmax, dmin};
use crate::shape::{QueryVolume, SHAPE_SLACK, Shape, outward};
use crate::temporal::clock::Clock;
use crate::temporal::history::share;

/// A blend from one timed pose to the next.
#[derive(Clone, Copy)]
pub(crate) struct Leg<'a> {
    pub shape: &'a Shape,
    /// Around the shape in its own frame, unless it is a ball.
    pub local_aabb: Option<Aabb>,
    pub motion: RigidMotion,
    pub times: [f64; 2],
    /// The first and last time of the whole path.
    pub path_times: [f64; 2],
    /// The length of the path before this leg.
    pub travelled: f64,
    /// The largest coordinate of the path up to this leg's start.
    pub magnitude: f64,
}

impl<'a> Leg<'a> {
    /// The only leg of a path.
    pub fn alone(shape: &'a Shape, motion: RigidMotion, times: [f64; 2]) -> Self {
        Self {
            shape,
            local_aabb: local_aabb(shape),
            motion,
            times,
            path_times: times,
            travelled: 0.0,
            magnitude: motion.start.abs().max_element(),
        }
    }

    pub fn is_last(&self) -> bool {
        self.times[1] == self.path_times[1]
    }

    #[inline]
    pub fn fraction_at(&self, time: f64) -> f64 {
        share(self.times[0], self.times[1], time)
    }

    /// The length of the path up to a time of this leg.
    pub fn distance_at(&self, time: f64) -> f64 {
        self.travelled + self.motion.shift.length() * self.fraction_at(time)
    }

    /// The motion between two of its times.
    #[inline]
    pub fn during(&self, times: [f64; 2]) -> RigidMotion {
        if times == self.times { self.motion } else { self.motion.part(times.map(|time| self.fraction_at(time))) }
    }

    /// The space that the shape passes through.
    #[inline]
    pub fn volume(&self) -> Option<QueryVolume> {
        let motion = self.motion;
        match &self.local_aabb {
            None => QueryVolume::of_ball(motion.start.into(), self.shape.reach(), motion.shift.into()),
            Some(local_aabb) if motion.angle > 0.0 => {
                QueryVolume::of_aabb(self.swept_aabb(local_aabb, &motion), motion.shift.into())
            }
            Some(_) => QueryVolume::of_shape(self.shape, motion.pose(0.0), motion.shift.into()),
        }
    }

    /// The AABB that the shape's rotation sweeps, if its position stayed at the motion's start.
    fn swept_aabb(&self, local_aabb: &Aabb, motion: &RigidMotion) -> Aabb {
        /// Twice the share of a shape's reach within which a sweep counts a gap as a touch.
        const TOUCH: f64 = 1e-4;
        let (low, high, reach) =
            (DVec3::from(local_aabb.min), DVec3::from(local_aabb.max), f64::from(self.shape.reach()));
        let [(first, first_half), (last, last_half)] = [0.0, 1.0]
            .map(|end| motion.frame(end))
            .map(|frame| (frame.rotate((low + high) * 0.5), frame.rotate_extents((high - low) * 0.5)));
        // A point strays from its chord by at most r θ² / 8, and only across the axis.
        let bulge = motion.axis.map(|along| dmax(1.0 - along * along, 0.0).sqrt())
            * (reach * motion.angle * motion.angle / 8.0);
        let low =
            ((first - first_half).zip(last - last_half, dmin) - bulge).map(|side| dmax(side, -reach) - TOUCH * reach);
        let high =
            ((first + first_half).zip(last + last_half, dmax) + bulge).map(|side| dmin(side, reach) + TOUCH * reach);
        outward([motion.start + low, motion.start + high])
    }
}

/// The legs of a path, once all of it has been checked.
pub(crate) fn legs<'a>(
    shape: &'a Shape,
    path: &'a [(f64, Pose)],
    clock: &Clock,
) -> Result<impl Iterator<Item = Leg<'a>> + use<'a>> {
    check_range("the number of poses in a path", path.len() as f64, path.len() >= 2, "at least 2")?;
    let mut last = f64::NEG_INFINITY;
    for &(time, pose) in path {
        clock.check_in_window(time)?;
        check_range("a time of a path", time, time > last, "later than the one before it")?;
        pose.validate()?;
        last = time;
    }
    let (local_aabb, path_times, mut travelled, mut magnitude) = (local_aabb(shape), [path[0].0, last], 0.0, 0f64);
    Ok(path.windows(2).map(move |pair| {
        let (motion, times) = (RigidMotion::between(&pair[0].1, &pair[1].1), [pair[0].0, pair[1].0]);
        magnitude = magnitude.max(motion.start.abs().max_element());
        let leg = Leg { shape, local_aabb, motion, times, path_times, travelled, magnitude };
        travelled += motion.shift.length();
        leg
    }))
}

#[inline]
fn local_aabb(shape: &Shape) -> Option<Aabb> {
    (!shape.is_ball()).then(|| shape.loose_aabb(Pose::IDENTITY).padded(SHAPE_SLACK * shape.reach()))
}
