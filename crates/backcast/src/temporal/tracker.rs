//! The tracker's public calls. Each passes its work on: a change to `record`, and a question to `query`.

use super::body::{Body, State};
use super::config::Config;
use super::query::{self, Filter, Hit, Hits, Impact, Rewind, Sample};
use super::record::{Snapshot, Writer};
use super::world::World;
use crate::error::{Error, Result, check_finite, check_range};
use crate::math::{Pose, Ray, Vec3};
use crate::memory::Census;
use crate::shape::Shape;
use crate::tree::Tree;
use std::{fmt, ops::Range};

/// Records where bodies were over a window of time, and answers exact queries at any time in it.
///
/// Ids are your own. Time is in any unit: seconds, or ticks with a fraction. A query is right straight after any call
/// that records, and any number of threads may query at once.
///
/// ```
/// use backcast::{Config, Filter, Pose, Ray, Shape, Tracker};
///
/// let mut tracker = Tracker::new(Config::new(0.25, 60.0))?;
/// tracker.track(7, Shape::capsule(0.3, 0.6)?)?;
/// tracker.snapshot(7, Pose::from_position([0.0, 0.0, 10.0]), 1.0)?;
/// tracker.snapshot(7, Pose::from_position([2.0, 0.0, 10.0]), 1.2)?;
///
/// let shot = Ray::new([1.0, 0.0, 0.0], [0.0, 0.0, 100.0]);
/// assert_eq!(tracker.at(1.1)?.cast_ray(shot, &Filter::ALL).map(|hit| hit.id), Some(7));
/// assert_eq!(tracker.at(1.2)?.cast_ray(shot, &Filter::ALL), None);
/// # Ok::<(), backcast::Error>(())
/// ```
#[derive(Clone)]
pub struct Tracker(Writer);

/// # The tracker as a whole
impl Tracker {
    /// A tracker with no bodies and no time.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] or [`Error::OutOfRange`] for a setting outside the range that [`Config`] gives.
    pub fn new(config: Config) -> Result<Self> {
        config.validate().map(|()| Self(Writer::new(config)))
    }

    /// Forgets every body, and the time.
    pub fn clear(&mut self) {
        self.0 = Writer::new(self.world().config);
    }

    /// How far back a rewind can reach.
    pub fn window(&self) -> f64 {
        self.world().config.window
    }

    /// The latest time that a successful call was given and no rollback has undone, or `None` before the first.
    #[inline]
    pub fn now(&self) -> Option<f64> {
        let clock = &self.world().clock;
        clock.has_started().then_some(clock.now())
    }

    /// The earliest time that [`at`](Self::at) accepts, or `None` before the clock has started. It is `now - window`,
    /// but a [rollback](Self::roll_back) does not move it back.
    #[inline]
    pub fn oldest(&self) -> Option<f64> {
        self.now().map(|_| self.world().clock.oldest().max(f64::MIN))
    }

    /// The number of tracked ids, whether their bodies are present or not.
    pub fn len(&self) -> usize {
        self.world().len()
    }

    /// Whether no id is tracked.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether this id is tracked.
    pub fn contains(&self, id: u64) -> bool {
        self.world().find(id).is_some()
    }

    /// Whether this id was given to [`track_static`](Self::track_static).
    pub fn is_static(&self, id: u64) -> bool {
        self.world().is_static(id)
    }

    /// The tracked ids, in no set order.
    pub fn ids(&self) -> impl Iterator<Item = u64> {
        self.world().iter().map(|body| body.id)
    }

    /// The bytes that dropping the tracker would free, spare room included. What it shares with a clone, or with a
    /// [`Body`] or a [`Shape`] that you still hold, does not count. It takes time linear in the number of bodies.
    pub fn byte_count(&self) -> usize {
        let mut census = Census::default();
        self.0.count_bytes(&mut census);
        size_of::<Self>() + census.bytes
    }

    /// Checks the internal rules of every hierarchy. It is for tests.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidTree`], which is a fault in backcast.
    pub fn validate(&self) -> Result<()> {
        self.world().validate()
    }

    #[inline]
    pub(super) fn world(&self) -> &World {
        self.0.world()
    }

    /// A tracker with no bodies, whose window runs from `oldest` to `now`.
    pub(super) fn with_clock(config: Config, now: f64, oldest: Option<f64>) -> Result<Self> {
        let mut tracker = Self::new(config)?;
        tracker.advance(now)?;
        oldest.map_or(Ok(()), |oldest| tracker.0.forget_before(oldest)).map(|()| tracker)
    }
}

/// # Recording
///
/// A call that returns an error has changed nothing. One that records for an id refuses a body that cannot take it:
/// [`Error::UnknownId`], [`Error::StaticBody`] or [`Error::Retired`]. One that also takes a time refuses a bad time:
/// [`Error::NotFinite`], or [`Error::TimeWentBackwards`] if the body has been given a later one.
impl Tracker {
    /// Registers a body. No query finds it before its first snapshot.
    ///
    /// # Errors
    ///
    /// - [`Error::DuplicateId`] if the id is tracked.
    /// - [`Error::InvalidShape`] unless the body has 1 to 4,096 parts, and those of [`Pose::validate`] for an offset.
    pub fn track(&mut self, id: u64, body: impl Into<Body>) -> Result<()> {
        self.0.track(id, body.into())
    }

    /// Registers a body that is at this pose at every time, such as the level.
    ///
    /// # Errors
    ///
    /// Those of [`track`](Self::track) and of [`Pose::validate`].
    pub fn track_static(&mut self, id: u64, body: impl Into<Body>, pose: Pose) -> Result<()> {
        self.0.track_static(id, body.into(), pose)
    }

    /// Records where a body is. Its parts' local poses are the identity.
    ///
    /// Each body's times must not go backwards, but bodies need not be sampled together. A sample at the same time as
    /// the last replaces it.
    ///
    /// # Errors
    ///
    /// Those for a [bad id or time](#recording), those of [`Pose::validate`], and [`Error::TooManySamples`].
    #[inline]
    pub fn snapshot(&mut self, id: u64, pose: Pose, time: f64) -> Result<()> {
        self.0.record_one(&Snapshot::new(id, pose), time)
    }

    /// Records a body's root, and for each part a pose within the root's frame. For bones in world space, pass
    /// [`Pose::IDENTITY`] as the root.
    ///
    /// # Errors
    ///
    /// Those of [`snapshot`](Self::snapshot), and [`Error::PartCount`] unless there is one pose for each part.
    #[inline]
    pub fn snapshot_parts(&mut self, id: u64, root: Pose, local_poses: &[Pose], time: f64) -> Result<()> {
        self.0.record_one(&Snapshot::with_parts(id, root, local_poses), time)
    }

    /// Records a body's root, and says nothing of its local poses. It is for servers that animate less often than
    /// they move.
    ///
    /// Local poses blend between the samples that have them, so the next such sample also moves the parts at the times
    /// before it. They hold after the newest, and between two that a teleport parts. A plain snapshot has identities,
    /// and so has a root-only one that starts a life. At the time of the last sample, only its root is replaced.
    ///
    /// # Errors
    ///
    /// Those of [`snapshot`](Self::snapshot).
    #[inline]
    pub fn snapshot_root_only(&mut self, id: u64, root: Pose, time: f64) -> Result<()> {
        self.0.record_one(&Snapshot::root_only(id, root), time)
    }

    /// Records a frame of bodies, each at most once. This is the fastest way to record, above all in the order in which
    /// the bodies were tracked. If one snapshot is refused, none is recorded. An empty frame still moves the clock.
    ///
    /// # Errors
    ///
    /// Those of [`snapshot_parts`](Self::snapshot_parts), and [`Error::DuplicateId`] if an id stands twice.
    pub fn snapshot_many<'a>(&mut self, frame: impl IntoIterator<Item = Snapshot<'a>>, time: f64) -> Result<()> {
        self.0.record_frame(frame.into_iter(), time, |_, error| Err(error))
    }

    /// Like [`snapshot_many`](Self::snapshot_many), but a snapshot that is refused goes to `report` with its id and its
    /// error, and the others are recorded. Of an id that stands twice, the repeat is refused.
    ///
    /// ```
    /// use backcast::{Config, Pose, Shape, Snapshot, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// tracker.track(1, Shape::sphere(0.5)?)?;
    /// tracker.track(2, Shape::sphere(0.5)?)?;
    ///
    /// let frame = [Snapshot::new(1, Pose::from_position([f32::NAN; 3])), Snapshot::new(2, Pose::IDENTITY)];
    /// let mut refused = Vec::new();
    /// tracker.snapshot_each(frame, 100.0, |id, _error| refused.push(id))?;
    /// assert!(refused == [1] && tracker.at(100.0)?.ids().eq([2]));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`] for the time.
    pub fn snapshot_each<'a>(
        &mut self,
        frame: impl IntoIterator<Item = Snapshot<'a>>,
        time: f64,
        mut report: impl FnMut(u64, Error),
    ) -> Result<()> {
        self.0.record_frame(frame.into_iter(), time, |id, error| {
            report(id, error);
            Ok(())
        })
    }

    /// Records a body's newest root and local poses again, at `time`.
    ///
    /// When a body that has rested without snapshots moves at tick `k`, call this with `k - 1` first. Otherwise the move
    /// is spread over the whole rest. For an absent body it only moves the clock. A teleport mark stays for the next snapshot.
    ///
    /// # Errors
    ///
    /// Those for a [bad id or time](#recording), and [`Error::TooManySamples`].
    pub fn hold(&mut self, id: u64, time: f64) -> Result<()> {
        self.0.hold(id, time)
    }

    /// Makes the body's next snapshot a jump: its last pose holds until then, and its past is kept.
    ///
    /// # Errors
    ///
    /// Those for a [bad id](#recording).
    pub fn mark_teleport(&mut self, id: u64) -> Result<()> {
        self.0.mark_teleport(id)
    }

    /// Changes a body's shapes, offsets, categories and enabled parts from `time` on, in one step. Rewinds to earlier
    /// times see the body as it was. A static body can be changed too.
    ///
    /// # Errors
    ///
    /// Those for a [bad id or time](#recording), [`Error::PartCount`] if the number of parts differs, and those of
    /// [`Pose::validate`] for an offset.
    pub fn set_body(&mut self, id: u64, body: impl Into<Body>, time: f64) -> Result<()> {
        self.0.set_body(id, body.into(), time)
    }

    /// Makes a body absent from `time` on. Rewinds to earlier times still hit it, and say that it has despawned.
    ///
    /// It stays tracked, and its next snapshot, even at the same time, starts a new life.
    ///
    /// # Errors
    ///
    /// Those for a [bad id or time](#recording).
    pub fn despawn(&mut self, id: u64, time: f64) -> Result<()> {
        self.0.end_life(id, time, State::Absent)
    }

    /// Despawns a body that will never come back, and untracks it once the window has passed `time`.
    ///
    /// # Errors
    ///
    /// Those for a [bad id or time](#recording).
    pub fn retire(&mut self, id: u64, time: f64) -> Result<()> {
        self.0.end_life(id, time, State::Retired)
    }

    /// Forgets a body's history at once. It stays tracked, with its newest [`Body`], and may start again at any time.
    ///
    /// # Errors
    ///
    /// Those for a [bad id](#recording).
    pub fn reset(&mut self, id: u64) -> Result<()> {
        self.0.reset(id)
    }

    /// Forgets a body and its history at once. To let shots that are still on their way hit it, [`retire`](Self::retire) it.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownId`].
    pub fn untrack(&mut self, id: u64) -> Result<()> {
        self.0.untrack(id)
    }

    /// Moves the clock on without recording. An earlier time than [`now`](Self::now) changes nothing.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`].
    pub fn advance(&mut self, time: f64) -> Result<()> {
        self.0.advance(time)
    }

    /// Undoes every call that was given a time after `time`, and every teleport mark that no remaining sample has used,
    /// and sets the clock to `time`. Calls at exactly `time` stay, and every body accepts `time` again.
    ///
    /// `track`, `track_static`, `untrack` and `reset` are not undone, nor is a retirement that has left the window.
    /// [`oldest`](Self::oldest) stays where it is, so choose a window of your longest rewind plus your longest rollback.
    /// The cost follows what is undone.
    ///
    /// ```
    /// use backcast::{Config, Pose, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// tracker.track(7, Shape::sphere(0.5)?)?;
    /// tracker.snapshot(7, Pose::IDENTITY, 100.0)?;
    /// tracker.despawn(7, 104.0)?; // a wrong guess
    ///
    /// tracker.roll_back(100.0)?;
    /// assert_eq!((tracker.oldest(), tracker.now()), (Some(88.0), Some(100.0)));
    /// tracker.snapshot(7, Pose::from_position([4.0, 0.0, 0.0]), 104.0)?;
    /// assert_eq!(tracker.at(101.0)?.pose(7), Some(Pose::from_position([1.0, 0.0, 0.0])));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of [`at`](Self::at).
    pub fn roll_back(&mut self, time: f64) -> Result<()> {
        self.0.roll_back(time)
    }
}

/// # Rewinding
impl Tracker {
    /// The world at `time`, which must lie from [`oldest`](Self::oldest) to [`now`](Self::now). Any other time is an error, not a miss.
    ///
    /// # Errors
    ///
    /// [`Error::TooOld`], [`Error::TooNew`], [`Error::NotFinite`], or [`Error::NoTimeYet`] before the clock has started.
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
    /// `from`. Blended poses lie in no bucket, so queries take time linear in the number of bodies.
    ///
    /// # Errors
    ///
    /// Those of [`at`](Self::at) for either time, and [`Error::OutOfRange`] or [`Error::NotFinite`] if `to` is before
    /// `from`, or `alpha` is not from 0 to 1.
    pub fn between(&self, from: f64, to: f64, alpha: f32) -> Result<Rewind<'_>> {
        let mut rewind = self.at(from)?;
        self.world().clock.check_in_window(to)?;
        check_range("the time to blend to", to, to >= from, "at least the time to blend from")?;
        check_range("alpha", alpha.into(), (0.0..=1.0).contains(&alpha), "from 0 to 1")?;
        rewind.view.blend = Some((to, alpha));
        Ok(rewind)
    }

    /// Casts a tick's shots, each given as its time, ray and filter. It calls `report` for each, in order, with its
    /// place in that order and what `self.at(time)?.cast_ray(ray, &filter)` gives, bit for bit.
    ///
    /// This is the fastest way to resolve more than a few shots, above all among many bodies. It allocates nothing, and
    /// reads a few shots ahead of the one that it reports.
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
        shots: impl IntoIterator<Item = (f64, Ray, Filter<'f>)>,
        mut report: impl FnMut(usize, Result<Option<Hit>>),
    ) {
        query::cast_batch(self.world(), shots.into_iter(), false, |place, outcome| report(place, outcome.first_hit()));
    }

    /// Tests a tick's lines of sight, each given as its time, ray and filter. It calls `report` for each, in order, with
    /// its place in that order and what `self.at(time)?.cast_ray_any(ray, &filter)` gives.
    ///
    /// Like [`cast_ray_many`](Self::cast_ray_many), it allocates nothing and reads a few lines ahead.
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
        lines: impl IntoIterator<Item = (f64, Ray, Filter<'f>)>,
        mut report: impl FnMut(usize, Result<bool>),
    ) {
        query::cast_batch(self.world(), lines.into_iter(), true, |place, outcome| report(place, outcome.is_blocked()));
    }

    /// Flies `shape` from the pose `from` by `translation` during `times`, both ends included, while the targets move
    /// on, and returns the first impact. For a point, pass a sphere of radius 0.
    ///
    /// It cannot tunnel. Against a part that does not turn it is as exact as a cast; against one that does, it may stop
    /// early by 1e-4 of the part's reach. A pose or translation that is not finite finds nothing.
    ///
    /// # Errors
    ///
    /// Those of [`at`](Self::at) for either time, and [`Error::OutOfRange`] if the end is before the start.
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
    /// turn, as a bullet or a blade does.
    ///
    /// There is no gap between the path's legs. An impact is never late, and early by a gap of at most 1e-4 of the two
    /// shapes' reaches. Its `fraction` counts time, and its `distance` the way of the shape's origin.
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
    /// Those of [`at`](Self::at) for a time and of [`Pose::validate`] for a pose, and [`Error::OutOfRange`] unless there
    /// are two or more, at times that strictly rise.
    pub fn sweep_path(&self, shape: &Shape, path: &[(f64, Pose)], filter: &Filter<'_>) -> Result<Option<Impact>> {
        query::sweep_path(self.world(), shape, path, filter)
    }

    /// Like [`sweep_path`](Self::sweep_path), but replaces the contents of `impacts` with the first impact on each part,
    /// or on each body, earliest first.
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

impl fmt::Debug for Tracker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.world().fmt(f)
    }
}
