//! A small match whose answers depend on the rules of time, as a capture and as a recording.

use crate::saved;
use backcast::{Capture, Config, Filter, Pose, Ray, Recorder, Result, Shape, Tracker};

/// The bytes of the capture and of the recording. Each has four shots along Z:
///
/// 1. At tick 90 and x = 90. Body 1 is sampled at x = 0 at tick 0, and next at x = 100 at tick 100.
/// 2. At the feet of body 2, whose one bone was 2 above them, and which has respawned with a root-only sample.
/// 3. At body 3, at the very end of a blend during which it dies.
/// 4. At body 5, whose id is used again as soon as its retirement has left the window.
pub fn time_rules_files() -> [Vec<u8>; 2] {
    build().expect("the scene is sound")
}

fn build() -> Result<[Vec<u8>; 2]> {
    let at = |x: f32, z: f32| Pose::from_position([x, 0.0, z]);
    let (mut tracker, mut recorder) = (Tracker::new(Config::new(16.0, 1.0))?, Recorder::new(Vec::new())?);
    (1..=5).try_for_each(|id| tracker.track(id, Shape::sphere(0.5)?))?;
    tracker.snapshot(1, at(0.0, 10.0), 0.0)?;
    tracker.snapshot_parts(2, at(200.0, 20.0), &[Pose::from_position([0.0, 2.0, 0.0])], 0.0)?;
    tracker.snapshot(3, at(300.0, 30.0), 0.0)?;
    tracker.snapshot(5, at(500.0, 30.0), 0.0)?;
    for tick in (0..=90).step_by(10) {
        tracker.advance(tick.into())?;
        recorder.update(&tracker)?;
    }
    tracker.retire(5, 85.0)?;
    tracker.despawn(2, 90.0)?;
    tracker.despawn(3, 93.0)?;
    tracker.snapshot_root_only(2, at(200.0, 20.0), 95.0)?;
    tracker.snapshot(1, at(100.0, 10.0), 100.0)?;
    recorder.update(&tracker)?;
    tracker.despawn(4, 101.0)?;
    // The samples of older versions lack this call, as a death moved their window.
    tracker.advance(101.0)?;
    tracker.track(5, Shape::sphere(0.5)?)?;
    tracker.snapshot(5, at(500.0, 50.0), 99.0)?;
    tracker.set_body(4, Shape::sphere(1.0)?, 102.0)?;

    let mut capture = Capture::new(&tracker);
    let views = [tracker.at(90.0)?, tracker.at(96.0)?, tracker.between(92.0, 94.0, 1.0)?, tracker.at(99.0)?];
    for (view, x) in views.iter().zip([90.0, 200.0, 300.0, 500.0]) {
        let ray = Ray::new([x, 0.0, 0.0], [0.0, 0.0, 100.0]);
        capture.add_shot(view, ray, 0.0, &Filter::ALL)?;
        recorder.add_shot(view, ray, 0.0, &Filter::ALL)?;
    }
    Ok([saved(&capture), recorder.finish()?])
}
