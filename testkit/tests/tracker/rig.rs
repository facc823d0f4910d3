//! One story told to several trackers that differ in everything that must not matter.

use backcast::{Mask, Pose, Tracker};
use backcast_testkit::{Call, Posed, Story};

/// The bucket counts and paddings in play.
const SETTINGS: [(u32, f32); 6] = [(4, 0.0), (1, 0.1), (60, 0.0), (3, 2.0), (7, 0.0), (16, 0.1)];

#[derive(Clone)]
pub struct Rig {
    pub story: Story,
    /// Each with the instruction set that it runs on.
    trackers: Vec<(Tracker, &'static str)>,
}

impl Rig {
    /// The first tracker gets each frame as it is, and the third one body at a time. The second gets it backwards, and
    /// only after it has refused a spoiled copy.
    pub fn new(seed: u64, cast: usize) -> Self {
        println!("seed {seed}, {cast} bodies");
        let (story, levels) = (Story::new(seed, cast), backcast::__simd_levels());
        let tracker = |index: usize| {
            let turn = seed as usize + index;
            let (buckets, padding) = SETTINGS[turn % SETTINGS.len()];
            let config = story.config().buckets(buckets).aabb_padding(padding);
            (Tracker::new(config).unwrap(), levels[turn % levels.len()])
        };
        Self { trackers: (0..3).map(tracker).collect(), story }
    }

    /// Makes `count` calls, and more until there is a past to ask about.
    pub fn play(&mut self, count: usize) {
        (0..count).for_each(|_| self.step());
        while self.story.brute.span().is_none() {
            self.step();
        }
    }

    fn step(&mut self) {
        let (call, accepted) = self.story.next_call();
        self.tell_trackers(call, accepted);
    }

    /// Makes a call of the test's own instead of the story's next. Returns true if it was accepted.
    pub fn call(&mut self, call: Call) -> bool {
        let accepted = self.story.brute.apply(&call);
        self.tell_trackers(call, accepted);
        accepted
    }

    fn tell_trackers(&mut self, call: Call, accepted: bool) {
        for (index, (tracker, level)) in self.trackers.iter_mut().enumerate() {
            if let (Call::SnapshotMany(frame, time), 1) = (&call, index)
                && let Some(repeated) = frame.first()
            {
                let astray = |posed: &Posed| Posed {
                    root: Pose::new([30.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]) * posed.root,
                    ..posed.clone()
                };
                let spoiled = Call::SnapshotMany(frame.iter().chain([repeated]).map(astray).collect(), *time);
                assert!(backcast::__with_simd_level(level, || spoiled.apply(tracker)).is_err());
            }
            let calls = match (&call, index) {
                (Call::SnapshotMany(frame, time), 1) => {
                    vec![Call::SnapshotMany(frame.iter().rev().cloned().collect(), *time)]
                }
                (Call::SnapshotMany(frame, time), 2) if accepted && !frame.is_empty() => {
                    // Through a stride, so that neither of the other two orders comes up.
                    let order = frame.iter().skip(1).step_by(2).chain(frame.iter().step_by(2));
                    order.map(|posed| Call::Snapshot(posed.clone(), *time)).collect()
                }
                _ => vec![call.clone()],
            };
            let mut refused = Vec::new();
            let apply = |call: &Call| call.apply_reporting(tracker, &mut refused);
            let result = backcast::__with_simd_level(level, || calls.iter().try_for_each(apply));
            assert_eq!(refused, self.story.brute.refused(), "{call:?}");
            assert_eq!(result.is_ok(), accepted, "{result:?} for {call:?}");
        }
    }

    pub fn set_scenery(&mut self, mask: Mask) {
        self.trackers.iter_mut().for_each(|(tracker, _)| tracker.set_scenery(mask));
    }

    /// Runs `check` on every tracker.
    pub fn each(&self, mut check: impl FnMut(&Tracker)) {
        self.trackers.iter().for_each(|(tracker, level)| backcast::__with_simd_level(level, || check(tracker)));
    }

    pub fn first(&self) -> &Tracker {
        &self.trackers[0].0
    }
}

/// How far a search through time may be off along this ray. A story's bodies reach 10 at most, which makes 1e-3 of the
/// promised 1e-4; the rest is the rounding of large coordinates and long casts.
pub fn leeway(ray: backcast::Ray) -> f32 {
    1e-3 + 1e-6 * [ray.origin(), ray.translation()].as_flattened().iter().map(|c| c.abs()).sum::<f32>()
}
