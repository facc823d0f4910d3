//! A rewind by hand, as with Bolt's temporal tree: query `tree()`, ask `pose_at`, run the narrow phase.
//!
//! `Rewind::overlap` does the same in one call, and faster, because it reads only the bucket that holds its time.

use backcast::{Config, Filter, Mask, Pose, Shape, Tracker, narrow};
use std::ops::ControlFlow;

fn main() -> backcast::Result<()> {
    let mut tracker = Tracker::new(Config::new(0.25, 60.0).buckets(4).aabb_padding(0.1))?;
    let runner = Shape::capsule(0.3, 0.6)?;
    for id in 0..10 {
        tracker.track(id, runner.clone())?;
    }
    // They run in file, a metre apart, at 8 m/s.
    for tick in 0..=60 {
        let now = f64::from(tick) / 60.0;
        for id in 0..10 {
            tracker.snapshot(id, Pose::from_position([8.0 * now as f32 - id as f32, 0.0, 0.0]), now)?;
        }
    }

    let (punch, punch_pose, thrown_at) = (Shape::sphere(0.2)?, Pose::from_position([3.0, 0.4, 0.3]), 0.875);
    let (mut offered, mut struck) = (Vec::new(), Vec::new());
    tracker.tree().query_shape(&punch, punch_pose, Mask::EVERYTHING, |proxy| {
        let id = proxy.data();
        offered.push(id);
        let then = tracker.pose_at(id, thrown_at).filter(|sample| sample.in_range);
        if then.is_some_and(|sample| narrow::intersects(&punch, punch_pose, &runner, sample.pose)) {
            struck.push(id);
        }
        ControlFlow::Continue(())
    });
    println!("runners {offered:?} passed within the window, and the punch struck {struck:?}");
    assert!(offered.len() > 1 && struck == [4]);

    let mut overlaps = Vec::new();
    tracker.at(thrown_at)?.overlap(&punch, punch_pose, &Filter::ALL, &mut overlaps);
    assert!(overlaps.iter().map(|overlap| overlap.id).eq(struck));
    Ok(())
}
