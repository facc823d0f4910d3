//! Memory that a peak needed is given back: in time the tracker is about as small as one that never had the peak.

use crate::support::{WINDOW, assert_no_faults, ball, bytes_held, figure, height_at, new_tracker, place, play};
use backcast::{Body, Pose, Tracker};

const CROWD: u64 = 20_000;
const SURVIVORS: u64 = 10;
const CALM_FRAMES: u32 = 3000;
/// Less than two bytes for each of the crowd.
const SPARE_BYTES: usize = 32 << 10;

/// Plays the calm frames, and says what is wrong if `tracker` then holds much more than a new one that plays them too.
fn excess(case: &str, mut tracker: Tracker, survivors: &[u64], body: &Body, with_tree: bool) -> Option<String> {
    let mut new = new_tracker();
    survivors.iter().for_each(|&id| new.track(id, body.clone()).unwrap());
    if with_tree {
        new.tree();
    }
    let calm = 2 * WINDOW..2 * WINDOW + CALM_FRAMES;
    play(&mut new, survivors, None, calm.clone());
    play(&mut tracker, survivors, None, calm.clone());
    let time = f64::from(calm.end - 2);
    assert_eq!(tracker.len(), survivors.len(), "{case}");
    assert!(survivors.iter().all(|&id| Some(height_at(&new, id, time).unwrap()) == height_at(&tracker, id, time)));
    let (held, right) = (bytes_held(tracker), bytes_held(new));
    (held > 2 * right + SPARE_BYTES).then(|| format!("{case}: {held} bytes, where a new tracker has {right}"))
}

/// A crowd, of which all but the survivors are static if `is_static`, comes and then goes by `leave`.
fn assert_crowd_leaves_nothing(is_static: bool, leave: fn(&mut Tracker, u64) -> backcast::Result<()>) {
    let (body, mut faults) = (figure(1), Vec::new());
    let cases = [("the first stay", 0, 1, false), ("the last stay", CROWD - SURVIVORS, 1, false)];
    for (case, first, stride, with_tree) in cases.into_iter().chain([("some stay, in a tree", 7, 1999, true)]) {
        let (mut tracker, mut movers) = (new_tracker(), Vec::new());
        let survivors = Vec::from_iter((0..SURVIVORS).map(|index| first + index * stride));
        for id in 0..CROWD {
            if is_static && !survivors.contains(&id) {
                tracker.track_static(id, body.clone(), place(id)).unwrap();
            } else {
                tracker.track(id, body.clone()).unwrap();
                movers.push(id);
            }
        }
        play(&mut tracker, &movers, None, 0..WINDOW / 2);
        if with_tree {
            tracker.tree();
        }
        (0..CROWD).filter(|id| !survivors.contains(id)).for_each(|id| leave(&mut tracker, id).unwrap());
        faults.extend(excess(case, tracker, &survivors, &body, with_tree));
    }
    assert_no_faults(&faults);
}

#[test]
fn an_untracked_crowd_leaves_nothing_behind() {
    assert_crowd_leaves_nothing(false, Tracker::untrack);
}

#[test]
fn a_retired_crowd_leaves_nothing_behind() {
    assert_crowd_leaves_nothing(false, |tracker, id| tracker.retire(id, f64::from(WINDOW / 2) + (id % 7) as f64));
}

#[test]
fn untracked_statics_leave_nothing_behind() {
    assert_crowd_leaves_nothing(true, Tracker::untrack);
}

#[test]
fn a_burst_of_calls_on_one_body_leaves_nothing_behind() {
    const CALLS: u32 = 20_000;
    type Burst = fn(&mut Tracker, f64) -> backcast::Result<()>;
    let bursts: [(&str, Burst); 4] = [
        ("snapshot", |tracker, time| tracker.snapshot(0, place(0), time)),
        ("snapshot_parts", |tracker, time| tracker.snapshot_parts(0, place(0), &[place(1)], time)),
        ("set_body", |tracker, time| tracker.set_body(0, ball(0.25), time)),
        ("despawn", |tracker, time| tracker.snapshot(0, place(0), time).and(tracker.despawn(0, time + 1e-5))),
    ];
    let body = figure(1);
    let fault = |(case, call): (&str, Burst)| {
        let mut tracker = new_tracker();
        tracker.track(0, body.clone()).unwrap();
        (0..CALLS).for_each(|step| call(&mut tracker, f64::from(step) / f64::from(CALLS)).unwrap());
        excess(case, tracker, &[0], &body, false)
    };
    assert_no_faults(&Vec::from_iter(bursts.into_iter().filter_map(fault)));
}

#[test]
fn bodies_that_are_rigid_again_keep_no_room_for_local_poses() {
    let (mut tracker, body, ids) = (new_tracker(), figure(64), Vec::from_iter(0..SURVIVORS));
    ids.iter().for_each(|&id| tracker.track(id, body.clone()).unwrap());
    play(&mut tracker, &ids, Some(&[Pose::from_position([0.0, 1.0, 0.0]); 64]), 0..2 * WINDOW);
    assert_eq!(excess("jointed for two windows", tracker, &ids, &body, false), None);
}
