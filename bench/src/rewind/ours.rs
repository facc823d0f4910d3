//! backcast in the `rewind` suite, with the default `Config`.

use super::history::{History, Hit};
use super::scene::{RATE, Scene, Shot, time_of};
use backcast::{Body, Config, Filter, Part, Pose, Snapshot, Tracker};

pub(crate) struct Backcast {
    pub tracker: Tracker,
    pub(super) parts: usize,
    pub(super) calls: Calls,
}

/// How a frame and its shots are handed to the tracker.
#[derive(Clone, Copy)]
pub(crate) enum Calls {
    Batched,
    Single,
}

impl Backcast {
    pub fn new(scene: &Scene, calls: Calls) -> Self {
        Self::joining(Tracker::new(Config::new(scene.window, RATE)).unwrap(), scene, calls)
    }

    /// Adds the bodies to a tracker that may hold a level.
    pub fn joining(mut tracker: Tracker, scene: &Scene, calls: Calls) -> Self {
        let body: Body = scene.figure.shapes().map(Part::new).collect();
        (0..scene.bodies as u64).for_each(|id| tracker.track(id, body.clone()).unwrap());
        Self { tracker, parts: scene.parts(), calls }
    }
}

impl History for Backcast {
    fn record(&mut self, tick: usize, poses: &[Pose]) {
        let (tracker, time) = (&mut self.tracker, time_of(tick));
        let mut single = poses.iter().zip(0..);
        let mut jointed = poses.chunks_exact(self.parts).zip(0..);
        match (self.calls, self.parts) {
            (Calls::Batched, 1) => tracker.snapshot_many(single.map(|(&pose, id)| Snapshot::new(id, pose)), time),
            (Calls::Batched, _) => {
                tracker.snapshot_many(jointed.map(|(poses, id)| Snapshot::with_parts(id, Pose::IDENTITY, poses)), time)
            }
            (Calls::Single, 1) => single.try_for_each(|(&pose, id)| tracker.snapshot(id, pose, time)),
            (Calls::Single, _) => {
                jointed.try_for_each(|(poses, id)| tracker.snapshot_parts(id, Pose::IDENTITY, poses, time))
            }
        }
        .unwrap();
    }

    #[inline]
    fn shoot(&self, shot: &Shot) -> Option<Hit> {
        self.tracker.at(shot.time).unwrap().cast_ray(shot.ray, &filter(shot)).map(Hit::from)
    }

    fn shoot_all(&self, shots: &[Shot]) -> f64 {
        let Calls::Batched = self.calls else { return self.shoot_each(shots) };
        let (shots, mut sum) = (shots.iter().map(|shot| (shot.time, shot.ray, filter(shot))), 0.0);
        self.tracker.cast_ray_many(shots, |_, hit| sum += hit.unwrap().map_or(0.0, |hit| Hit::from(hit).score()));
        sum
    }

    fn byte_count(&self) -> usize {
        self.tracker.byte_count()
    }
}

#[inline]
fn filter(shot: &Shot) -> Filter<'static> {
    Filter::ALL.excluding(shot.shooter as u64)
}

impl From<backcast::Hit> for Hit {
    #[inline]
    fn from(hit: backcast::Hit) -> Self {
        Self { body: hit.id as usize, part: hit.part as usize, fraction: hit.fraction }
    }
}
