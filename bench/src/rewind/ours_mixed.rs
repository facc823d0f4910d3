//! backcast in the scene of mixed rates: it takes only the samples that are due, and a new `Body` on each tick.

use super::history::{History, Hit};
use super::ours::{Backcast, Calls};
use super::sampling::Sampling;
use super::scene::{Scene, Shot, time_of};
use backcast::{Body, Part, Pose, Snapshot};

/// The body that changes moves on by this many each tick. It is prime, so that every kind of body has its turns.
const CHANGE_STRIDE: usize = 37;

pub(super) struct MixedBackcast {
    inner: Backcast,
    /// By body.
    samplings: Vec<Sampling>,
    /// Each in two categories.
    jointed: [Body; 2],
    rigid: [Body; 2],
}

impl MixedBackcast {
    pub fn new(scene: &Scene, calls: Calls) -> Self {
        // A rigid body's root is its first hitbox.
        let stance = scene.figure.poses(0);
        let in_category = |category, is_rigid| {
            let offset = |&pose| if is_rigid { stance[0].inverse() * pose } else { Pose::IDENTITY };
            let parts = scene.figure.hitboxes.iter().zip(stance.iter().map(offset));
            parts.map(|(hitbox, offset)| Part::new(hitbox.shape()).offset(offset).category(category)).collect::<Body>()
        };
        let [jointed, rigid] = [false, true].map(|is_rigid| [1, 2].map(|category| in_category(category, is_rigid)));
        let samplings = (0..scene.bodies).map(|body| Sampling::of(scene.samplings, body)).collect();
        let mut ours = Self { inner: Backcast::new(scene, calls), samplings, jointed, rigid };
        ours.inner.tracker.clear();
        (0..scene.bodies).for_each(|body| ours.inner.tracker.track(body as u64, ours.body(body, 0)).unwrap());
        ours
    }

    fn body(&self, body: usize, category: usize) -> Body {
        (if self.samplings[body] == Sampling::Rigid { &self.rigid } else { &self.jointed })[category].clone()
    }
}

impl History for MixedBackcast {
    fn record(&mut self, tick: usize, poses: &[Pose]) {
        let (time, bodies) = (time_of(tick), self.samplings.len());
        let changed = tick * CHANGE_STRIDE % bodies;
        let body = self.body(changed, 1 - tick / bodies % 2);
        let Backcast { tracker, parts, calls } = &mut self.inner;
        tracker.set_body(changed as u64, body, time).unwrap();

        let frame = (0..).zip(poses.chunks_exact(*parts)).zip(&self.samplings);
        let mut due = frame.filter(|(_, sampling)| sampling.is_due(tick));
        match calls {
            Calls::Batched => {
                let snapshots = due.map(|((id, poses), sampling)| match sampling {
                    Sampling::Rigid => Snapshot::new(id, poses[0]),
                    _ => Snapshot::with_parts(id, Pose::IDENTITY, poses),
                });
                tracker.snapshot_many(snapshots, time)
            }
            Calls::Single => due.try_for_each(|((id, poses), sampling)| match sampling {
                Sampling::Rigid => tracker.snapshot(id, poses[0], time),
                _ => tracker.snapshot_parts(id, Pose::IDENTITY, poses, time),
            }),
        }
        .unwrap();
    }

    #[inline]
    fn shoot(&self, shot: &Shot) -> Option<Hit> {
        self.inner.shoot(shot)
    }

    fn shoot_all(&self, shots: &[Shot]) -> f64 {
        self.inner.shoot_all(shots)
    }

    fn byte_count(&self) -> usize {
        self.inner.byte_count()
    }
}
