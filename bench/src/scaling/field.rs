//! The world of most of the suite's scenes: balls on a grid.

use crate::rewind::scene::{RATE, time_of};
use crate::runner::Stopwatch;
use backcast::{Body, Config, Filter, Pose, Ray, Shape, Snapshot, Tracker};
use std::ops::Range;

pub(super) const WINDOW: f64 = 0.25;
pub(super) const RADIUS: f32 = 0.5;
const COLUMNS: usize = 100;
const SPACING: f32 = 3.0;
/// Both cases of a scene have bodies with ids below this.
const PROBED: usize = 5;
/// In ticks.
pub(super) const BOB_PERIOD: usize = 16;

pub(super) fn new_tracker() -> Tracker {
    Tracker::new(Config::new(WINDOW, RATE)).unwrap()
}

pub(super) fn ball(radius: f32) -> Body {
    Shape::sphere(radius).unwrap().into()
}

pub(super) fn place(id: usize) -> Pose {
    Pose::from_position([SPACING * (id % COLUMNS) as f32, 0.0, SPACING * (id / COLUMNS) as f32])
}

/// Adds balls that are static, each with a `Body` of its own.
pub(super) fn add_statics(tracker: &mut Tracker, ids: Range<usize>) {
    ids.for_each(|id| tracker.track_static(id as u64, ball(RADIUS), place(id)).unwrap());
}

/// A tracker of this many balls, which have been recorded at tick 0.
pub(super) fn movers(count: usize) -> Tracker {
    let (mut tracker, body) = (new_tracker(), ball(RADIUS));
    (0..count as u64).for_each(|id| tracker.track(id, body.clone()).unwrap());
    play(&mut tracker, count, 0..1);
    tracker
}

/// Records a frame at each tick, in which the first `movers` balls bob up and down.
pub(super) fn play(tracker: &mut Tracker, movers: usize, ticks: Range<usize>) {
    for tick in ticks {
        let lift = Pose::from_position([0.0, 0.01 * (tick % BOB_PERIOD) as f32, 0.0]);
        let frame = (0..movers).map(|id| Snapshot::new(id as u64, place(id) * lift));
        tracker.snapshot_many(frame, time_of(tick)).unwrap();
    }
}

/// A checksum: the summed distances of rays from above to the places of the first few bodies.
pub(super) fn probe(tracker: &Tracker, time: f64) -> f64 {
    let ray = |id| Ray::new(place(id).transform_point([0.0, 2.0, 0.0]), [0.0, -4.0, 0.0]);
    let hits = (0..PROBED).filter_map(|id| tracker.at(time).unwrap().cast_ray(ray(id), &Filter::ALL));
    hits.map(|hit| f64::from(hit.distance)).sum()
}

/// Reports what the allocator says that some trackers hold, and what they say themselves.
pub(super) fn note_bytes(watch: &mut Stopwatch, held: usize, counted: usize) {
    watch.note("bytes-held", held as f64);
    watch.note("bytes-counted", counted as f64);
}
