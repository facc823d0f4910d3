//! The calls that ask a tracker about its past.

use super::whole::Tracker;
use crate::error::{Result, check_finite};
use crate::math::{Pose, Ray, Vec3};
use crate::shape::Shape;
use crate::temporal::query::{self, Filter, Hit, Hits, Impact, Rewind, Sample, When};
use crate::tree::Tree;
use std::ops::Range;

#[cfg(doc)]
use crate::error::Error;

/// # Rewinding
impl Tracker {
    /// The world at `time`, which must lie from [`oldest`](Self::oldest) to [`now`](Self::now). Any other time is an
    /// error, not a miss.
    ///
    /// # Errors
    ///
    /// [`Error::TooOld`], [`Error::TooNew`], [`Error::NotFinite`], or [`Error::NoTimeYet`] before the clock has
    /// started.
    #[inline]
    pub fn at(&self, time: f64) -> Result<Rewind<'_>> {
        Rewind::checked(self.world(), time)
    }

    /// The world at the time in the window that is nearest to `time`. The rewind tells [both](Rewind::requested_time).
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] for a NaN, or [`Error::NoTimeYet`] before the clock has started.
    pub fn at_clamped(&self, time: f64) -> Result<Rewind<'_>> {
        if time.is_nan() {
            check_finite("time", time)?;
        }
        let mut rewind = self.at(self.oldest().zip(self.now()).map_or(0.0, |(oldest, now)| time.clamp(oldest, now)))?;
        rewind.view.requested = time;
        Ok(rewind)
    }

    /// The world as drawn by a client that blended the poses at `from` and at a later `to`, with none between, as it
    /// does when snapshots are lost. `alpha` runs from 0 to 1.
    ///
    /// Presence, shapes and categories are those at `from`. A body that jumps or dies in between stays at its pose at
    /// `from`. Only an `alpha` of 1 is [`at(to)`](Self::at), in all respects. Queries are somewhat slower than with
    /// [`at`](Self::at), as they widen the broad phase's AABBs to hold the blend.
    ///
    /// ```
    /// use backcast::{Config, Pose, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// tracker.track(7, Shape::sphere(0.5)?)?;
    /// for (tick, x) in [(100.0, 0.0), (102.0, 9.0), (104.0, 2.0)] {
    ///     tracker.snapshot(7, Pose::from_position([x, 0.0, 0.0]), tick)?;
    /// }
    /// // The client never got tick 102.
    /// assert_eq!(tracker.between(100.0, 104.0, 0.5)?.pose(7), Some(Pose::from_position([1.0, 0.0, 0.0])));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`at`](Self::at) for either time, and [`Error::OutOfRange`] or [`Error::NotFinite`] if `to` is before
    /// `from`, or `alpha` is not from 0 to 1.
    pub fn between(&self, from: f64, to: f64, alpha: f32) -> Result<Rewind<'_>> {
        Rewind::between(self.world(), from, to, alpha)
    }

    /// Casts a tick's shots, each given as its time, ray and filter. It calls `report` for each, in order, with its
    /// place in that order and what `self.at(time)?.cast_ray(ray, &filter)` gives, bit for bit. A ray that is not
    /// finite gives [`Error::NotFinite`]. In place of a time a shot may give a `&Rewind`, such as its client's own
    /// [`between`](Self::between).
    ///
    /// This is the fastest way to resolve more than a few shots. It reads up to 64 ahead of the one that it reports. A
    /// thread's first batch allocates 200 KB, which the thread keeps, and later ones allocate nothing.
    ///
    /// ```
    /// use backcast::{Config, Filter, Pose, Ray, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// tracker.track(7, Shape::sphere(0.5)?)?;
    /// tracker.snapshot(7, Pose::from_position([0.0, 0.0, 10.0]), 100.0)?;
    /// tracker.snapshot(7, Pose::from_position([4.0, 0.0, 10.0]), 104.0)?;
    ///
    /// let ahead = Ray::new([0.0; 3], [0.0, 0.0, 100.0]);
    /// let shots = [100.0, 104.0, 50.0].map(|time| (time, ahead, Filter::ALL));
    /// let mut victims = Vec::new();
    /// tracker.cast_ray_many(shots, |_, answer| victims.push(answer.map(|hit| hit.map(|hit| hit.id))));
    /// assert!(matches!(victims[..], [Ok(Some(7)), Ok(None), Err(backcast::Error::TooOld { .. })]));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    pub fn cast_ray_many<'f>(
        &self,
        shots: impl IntoIterator<Item = (impl Into<When<'f>>, Ray, Filter<'f>)>,
        report: impl FnMut(usize, Result<Option<Hit>>),
    ) {
        let shots = shots.into_iter().map(|(when, ray, filter)| (when.into(), ray, filter));
        query::cast_batch((self.world(), query::Goal::FirstHit), shots, |caster| caster.first_hit(), report);
    }

    /// Tests a tick's lines of sight, each given as its time, ray and filter. It calls `report` for each, in order,
    /// with its place in that order and what `self.at(time)?.cast_ray_any(ray, &filter)` gives. A ray that is not
    /// finite gives [`Error::NotFinite`].
    ///
    /// Like [`cast_ray_many`](Self::cast_ray_many), it takes views as well as times, and reads up to 64 lines ahead.
    ///
    /// ```
    /// use backcast::{Config, Filter, Pose, Ray, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// tracker.track_static(1, Shape::cuboid([2.0, 2.0, 0.1])?, Pose::from_position([0.0, 0.0, 5.0]))?;
    /// tracker.advance(100.0)?;
    ///
    /// let lines = [0.0, 8.0].map(|x| (100.0, Ray::new([0.0; 3], [x, 0.0, 10.0]), Filter::ALL));
    /// let mut blocked = Vec::new();
    /// tracker.cast_ray_any_many(lines, |_, answer| blocked.push(answer));
    /// assert_eq!(blocked, [Ok(true), Ok(false)]);
    /// # Ok::<(), backcast::Error>(())
    /// ```
    pub fn cast_ray_any_many<'f>(
        &self,
        lines: impl IntoIterator<Item = (impl Into<When<'f>>, Ray, Filter<'f>)>,
        report: impl FnMut(usize, Result<bool>),
    ) {
        let lines = lines.into_iter().map(|(when, ray, filter)| (when.into(), ray, filter));
        query::cast_batch((self.world(), query::Goal::AnyHit), lines, |caster| caster.is_blocked(), report);
    }

    /// Flies `shape` from the pose `from` by `translation` during `times`, both ends included, while the targets move
    /// on, and returns the first impact. For a point, pass a sphere of radius 0.
    ///
    /// It cannot tunnel. Against a part that does not rotate it is as exact as a cast; against one that does, it may
    /// stop early by a gap of 1e-4 of the part's reach.
    ///
    /// # Errors
    ///
    /// Those of [`at`](Self::at) for either time, [`Error::OutOfRange`] if the end is before the start,
    /// [`Error::NotFinite`] for the pose or the translation, and [`Error::ZeroRotation`].
    pub fn sweep(
        &self,
        shape: &Shape,
        from: Pose,
        translation: impl Into<[f32; 3]>,
        times: Range<f64>,
        filter: &Filter<'_>,
    ) -> Result<Option<Impact>> {
        query::sweep(self.world(), shape, (from, Vec3::from_array(translation.into())), times, filter)
    }

    /// Like [`sweep`](Self::sweep), along timed poses that are blended as samples are. So the shape may fall, curve and
    /// rotate, as a bullet or a blade does.
    ///
    /// There is no gap between the path's legs. An impact is never late, and early by a gap of at most 1e-4 of the two
    /// shapes' reaches. Its `fraction` counts time, and its `distance` the path of the shape's origin.
    ///
    /// ```
    /// use backcast::{Config, Filter, Pose, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// tracker.track_static(1, Shape::cuboid([50.0, 1.0, 50.0])?, Pose::from_position([0.0, -1.0, 0.0]))?;
    /// tracker.advance(102.0)?;
    ///
    /// let arc = [(100.0, [0.0, 1.0, 0.0]), (101.0, [0.0, 1.0, 10.0]), (102.0, [0.0, -1.0, 20.0])];
    /// let path = arc.map(|(time, position)| (time, Pose::from_position(position)));
    /// let impact = tracker.sweep_path(&Shape::sphere(0.0)?, &path, &Filter::ALL)?.unwrap();
    /// assert_eq!((impact.time, impact.hit.fraction), (101.5, 0.75));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`at`](Self::at) for a time and of [`Pose::validate`] for a pose, and [`Error::OutOfRange`] unless
    /// there are two or more, at times that strictly rise.
    pub fn sweep_path(&self, shape: &Shape, path: &[(f64, Pose)], filter: &Filter<'_>) -> Result<Option<Impact>> {
        query::sweep_path(self.world(), shape, path, filter)
    }

    /// Like [`sweep_path`](Self::sweep_path), but replaces the contents of `impacts` with the first impact on each
    /// part, or on each body, earliest first.
    ///
    /// ```
    /// use backcast::{Config, Filter, Hits, Pose, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// for (id, x) in [(1, 1.0), (2, -1.0)] {
    ///     tracker.track(id, Shape::capsule(0.3, 0.6)?)?;
    ///     tracker.snapshot(id, Pose::from_position([x, 0.0, 0.0]), 100.0)?;
    /// }
    /// tracker.advance(104.0)?;
    ///
    /// let (blade, mut struck) = (Shape::cuboid([0.01, 0.03, 0.5])?, Vec::new());
    /// let slash = [(100.0, Pose::from_position([-2.0, 0.0, 0.0])), (104.0, Pose::from_position([2.0, 0.0, 0.0]))];
    /// tracker.sweep_path_all(&blade, &slash, &Filter::ALL, Hits::OnePerBody, &mut struck)?;
    /// assert!(struck.iter().map(|impact| impact.hit.id).eq([2, 1]));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `sweep_path`. `impacts` is then as it was.
    pub fn sweep_path_all(
        &self,
        shape: &Shape,
        path: &[(f64, Pose)],
        filter: &Filter<'_>,
        keep: Hits,
        impacts: &mut Vec<Impact>,
    ) -> Result<()> {
        query::sweep_path_all(self.world(), shape, path, filter, keep, impacts)
    }

    /// A body's root at a time, blended between its samples. `None` if the id is unknown, nothing is recorded for it,
    /// or `time` is NaN.
    pub fn pose_at(&self, id: u64, time: f64) -> Option<Sample> {
        query::pose_at(self.world(), id, time)
    }

    /// Like [`pose_at`](Self::pose_at), for a part: `root * local * offset`, which is the pose that queries test.
    /// [`Rewind::part`] also follows `between` and `and_at`.
    pub fn part_pose_at(&self, id: u64, part: u32, time: f64) -> Option<Sample> {
        query::part_pose_at(self.world(), id, part as usize, time)
    }

    /// A plain [`Tree`] with a proxy around everywhere that each body was during the window, and for at most one
    /// bucket before, or one step between samples if that is longer. A proxy's data is the body's id, and its category
    /// the union of its parts'. Static bodies and the recently dead are in it.
    ///
    /// Rewinds do not use it, and are much faster. The first call builds it; from then on, recording also keeps it
    /// current. It is built anew for a clone, and once most bodies have left, so know a proxy by its data, not its id.
    pub fn tree(&self) -> &Tree {
        self.world().tree()
    }
}
