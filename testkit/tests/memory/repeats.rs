//! Calls that leave nothing more to remember take no more memory, however often they are made within one window.

use crate::support::{WINDOW, assert_no_faults, ball, figure, new_tracker, place, play};
use allocation_counter::measure;
use backcast::{Result, Snapshot, Tracker};

const WARM_UP: u64 = 1000;
const REPEATS: u64 = 20_000;
/// Less than a byte for each repeat.
const SPARE_BYTES: u64 = 16 << 10;

const MOVER: u64 = 0;
const STATIC: u64 = 1;
const GUEST: u64 = 2;

/// Some calls, which are given an id that is new each time, and the time.
type Cycle = (&'static str, fn(&mut Tracker, u64, f64) -> Result<()>);

/// Each replaces what it did the last time, so long as the time is the same.
const REPLACING: [Cycle; 9] = [
    ("mark_teleport, snapshot", |tracker, id, time| {
        tracker.mark_teleport(MOVER)?;
        tracker.snapshot(MOVER, place(id % 9), time)
    }),
    ("mark_teleport, snapshot_many", |tracker, id, time| {
        tracker.mark_teleport(MOVER)?;
        tracker.snapshot_many([Snapshot::new(MOVER, place(id % 9))], time)
    }),
    ("snapshot, despawn", |tracker, id, time| {
        tracker.snapshot(MOVER, place(id % 9), time)?;
        tracker.despawn(MOVER, time)
    }),
    ("snapshot_parts, despawn", |tracker, id, time| {
        tracker.snapshot_parts(MOVER, place(id % 9), &[place(1)], time)?;
        tracker.despawn(MOVER, time)
    }),
    ("snapshot, snapshot_parts", |tracker, id, time| {
        tracker.snapshot(MOVER, place(id % 9), time)?;
        tracker.snapshot_parts(MOVER, place(id % 9), &[place(1)], time)
    }),
    ("despawn", |tracker, _, time| tracker.despawn(MOVER, time)),
    ("set_body", |tracker, _, time| tracker.set_body(MOVER, ball(0.3), time)),
    ("set_body of a static", |tracker, _, time| tracker.set_body(STATIC, ball(0.3), time)),
    ("set_body, snapshot", |tracker, id, time| {
        tracker.set_body(MOVER, ball(0.3), time)?;
        tracker.snapshot(MOVER, place(id % 9), time)
    }),
];

/// Each ends by forgetting what it did.
const FORGETTING: [Cycle; 9] = [
    ("track, snapshot, despawn, untrack", |tracker, _, time| {
        spawn(tracker, GUEST, time)?;
        tracker.despawn(GUEST, time)?;
        tracker.untrack(GUEST)
    }),
    ("track, snapshot, retire, untrack", |tracker, id, time| {
        spawn(tracker, id, time)?;
        tracker.retire(id, time)?;
        tracker.untrack(id)
    }),
    ("track, retire, untrack", |tracker, id, time| {
        tracker.track(id, ball(0.5))?;
        tracker.retire(id, time)?;
        tracker.untrack(id)
    }),
    ("track, snapshot, set_body, untrack", |tracker, id, time| {
        spawn(tracker, id, time - 1.0)?;
        tracker.set_body(id, ball(0.3), time)?;
        tracker.untrack(id)
    }),
    ("track, snapshot, teleport with local poses, untrack", |tracker, id, time| {
        spawn(tracker, id, time - 1.0)?;
        tracker.mark_teleport(id)?;
        tracker.snapshot_parts(id, place(3), &[place(1)], time)?;
        tracker.untrack(id)
    }),
    ("track_static, set_body, untrack", |tracker, id, time| {
        tracker.track_static(id, ball(0.5), place(id % 9))?;
        tracker.set_body(id, ball(0.3), time)?;
        tracker.untrack(id)
    }),
    ("snapshot, despawn, reset", |tracker, id, time| {
        tracker.snapshot(MOVER, place(id % 9), time)?;
        tracker.despawn(MOVER, time)?;
        tracker.reset(MOVER)
    }),
    ("snapshot, set_body, reset", |tracker, id, time| {
        tracker.snapshot(MOVER, place(id % 9), time)?;
        tracker.set_body(MOVER, ball(0.3), time)?;
        tracker.reset(MOVER)
    }),
    ("a refused frame", |tracker, id, time| {
        let frame = [Snapshot::new(MOVER, place(id % 9)), Snapshot::new(STATIC, place(0))];
        tracker.snapshot_many(frame, time + id as f64).unwrap_err();
        Ok(())
    }),
];

fn spawn(tracker: &mut Tracker, id: u64, time: f64) -> Result<()> {
    tracker.track(id, ball(0.5))?;
    tracker.snapshot(id, place(id % 9), time)
}

/// Repeats each cycle, with the clock moving by `step` from one repeat to the next.
fn assert_flat(cycles: &[Cycle], step: f64) {
    let mut faults = Vec::new();
    for (name, cycle) in cycles {
        for with_tree in [false, true] {
            let mut tracker = new_tracker();
            tracker.track(MOVER, figure(1)).unwrap();
            tracker.track_static(STATIC, figure(1), place(STATIC)).unwrap();
            play(&mut tracker, &[MOVER], None, 0..2 * WINDOW);
            if with_tree {
                tracker.tree();
            }
            let mut repeat = |counts: std::ops::Range<u64>| {
                for count in counts {
                    let time = f64::from(2 * WINDOW) + step * count as f64;
                    cycle(&mut tracker, GUEST + count, time).unwrap_or_else(|error| panic!("{name}: {error}"));
                }
            };
            repeat(0..WARM_UP);
            let growth = measure(|| repeat(WARM_UP..WARM_UP + REPEATS)).bytes_max;
            if growth > SPARE_BYTES {
                faults.push(format!("{name}, tree built: {with_tree}: {growth} more bytes"));
            }
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn calls_that_replace_each_other_keep_memory_flat() {
    assert_flat(&REPLACING, 0.0);
}

#[test]
fn what_is_forgotten_at_one_time_keeps_memory_flat() {
    assert_flat(&FORGETTING, 0.0);
}

#[test]
fn what_is_forgotten_while_the_clock_creeps_keeps_memory_flat() {
    assert_flat(&FORGETTING, 1e-6);
}
