//! The small scenes and the measure that the tracker's memory tests share.

use allocation_counter::measure;
use backcast::{Body, Capture, Config, Filter, Part, Pose, Ray, Shape, Snapshot, Tracker};
use backcast_testkit::Rng;
use backcast_testkit::shapes::closed_mesh;
use std::ops::Range;

/// In ticks.
pub const WINDOW: u32 = 16;

pub fn new_tracker() -> Tracker {
    Tracker::new(Config::new(WINDOW.into(), 1.0)).unwrap()
}

/// The bytes that dropping `value` frees.
pub fn bytes_held<T>(value: T) -> usize {
    measure(|| drop(value)).bytes_current.unsigned_abs() as usize
}

pub fn ball(radius: f32) -> Shape {
    Shape::sphere(radius).unwrap()
}

/// A body of small balls, all at its root.
pub fn figure(parts: usize) -> Body {
    vec![Part::new(ball(0.25)); parts].into()
}

/// A closed mesh of `12 * cuts²` triangles, from 1.5 to 2.5 times `scale` away from its origin.
pub fn boulder(cuts: u32, scale: f32) -> Shape {
    let (vertices, triangles) = closed_mesh(&mut Rng::new(1), cuts);
    Shape::mesh(vertices.into_iter().map(|vertex| vertex.map(|c| c * scale)), triangles).unwrap()
}

/// A body's place on a grid of 3 m.
pub fn place(id: u64) -> Pose {
    Pose::from_position([3.0 * (id % 256) as f32, 0.0, 3.0 * (id / 256) as f32])
}

/// Records a frame at each tick, in which these bodies rock about their places.
pub fn play(tracker: &mut Tracker, ids: &[u64], locals: Option<&[Pose]>, ticks: Range<u32>) {
    for tick in ticks {
        let sway = Pose::from_position([0.01 * (tick % 8) as f32, 0.0, 0.0]);
        let snapshot = |&id: &u64| match locals {
            Some(locals) => Snapshot::with_parts(id, place(id) * sway, locals),
            None => Snapshot::new(id, place(id) * sway),
        };
        tracker.snapshot_many(ids.iter().map(snapshot), tick.into()).unwrap();
    }
}

/// The height at which a ray from above meets whatever stands at a body's place, to the centimetre.
pub fn height_at(tracker: &Tracker, id: u64, time: f64) -> Option<f32> {
    let ray = Ray::new(place(id).transform_point([0.0, 100.0, 0.0]), [0.0, -200.0, 0.0]);
    tracker.at(time).unwrap().cast_ray(ray, &Filter::ALL).map(|hit| (hit.point[1] * 100.0).round() / 100.0)
}

pub fn capture_file(tracker: &Tracker) -> Vec<u8> {
    let mut file = Vec::new();
    Capture::new(tracker).save(&mut file).unwrap();
    file
}

/// Fails with every case that went wrong, since which of them do says most about the cause.
#[track_caller]
pub fn assert_no_faults(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}
