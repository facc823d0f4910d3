//! Rollbacks and root-only samples keep a tracker's memory flat.

use crate::support::*;
use allocation_counter::measure;
use backcast::{Pose, Snapshot, Tracker};
use std::ops::Range;

const BONES: [Pose; 9] = [Pose::IDENTITY; 9];

/// Records bodies 0 and 1 at each tick, with bones on every fourth.
fn play_slow_bones(tracker: &mut Tracker, ticks: Range<u32>) {
    for tick in ticks {
        let snapshot = |id| match tick % 4 {
            0 => Snapshot::with_parts(id, place(id), &BONES),
            _ => Snapshot::root_only(id, place(id)),
        };
        tracker.snapshot_many([0, 1].map(snapshot), tick.into()).unwrap();
    }
}

fn two_figures() -> Tracker {
    let mut tracker = new_tracker();
    (0..2).for_each(|id| tracker.track(id, figure(BONES.len())).unwrap());
    tracker
}

#[test]
#[ignore = "slow: a million ticks"]
fn rolling_back_every_tick_for_a_million_ticks_keeps_memory_flat() {
    let (mut tracker, player, wall) = (two_figures(), figure(BONES.len()), figure(1));
    tracker.track_static(2, wall.clone(), place(2)).unwrap();
    let mut held_at = |ticks: Range<u32>| {
        for tick in ticks {
            play_slow_bones(&mut tracker, tick..tick + 2);
            let guessed = f64::from(tick + 1);
            match tick % 5 {
                0 => tracker.despawn(0, guessed),
                1 => tracker.retire(1, guessed),
                2 => tracker.set_body(0, player.clone(), guessed),
                3 => tracker.set_body(2, wall.clone(), guessed),
                _ => tracker.mark_teleport(1),
            }
            .unwrap();
            tracker.roll_back(tick.into()).unwrap();
        }
        tracker.byte_count()
    };
    let (early, mut late) = (held_at(0..1000), 0);
    let growth = measure(|| late = held_at(1000..1_000_000));
    assert!(late <= early + 1000 && growth.bytes_max < 2000, "{early} bytes, then {late}: {growth:?}");
}

#[test]
fn rollbacks_slow_bones_and_holds_allocate_nothing_once_the_window_is_full() {
    let mut tracker = two_figures();
    play_slow_bones(&mut tracker, 0..9);
    let mut play = |ticks: Range<u32>| {
        for tick in ticks {
            tracker.roll_back((tick - 9).into()).unwrap();
            play_slow_bones(&mut tracker, tick - 8..tick + 1);
            tracker.hold(0, tick.into()).unwrap();
        }
    };
    play(9..10 * WINDOW);
    assert_eq!(measure(|| play(10 * WINDOW..100 * WINDOW)).count_total, 0);
}

#[test]
fn a_long_run_of_root_only_samples_keeps_only_the_window() {
    let mut tracker = two_figures();
    tracker.snapshot_parts(0, place(0), &BONES, 0.0).unwrap();
    let mut held_at = |ticks: Range<u32>| {
        for tick in ticks {
            tracker.snapshot_many([0, 1].map(|id| Snapshot::root_only(id, place(id))), tick.into()).unwrap();
        }
        (tracker.byte_count(), capture_file(&tracker).len())
    };
    assert_eq!(held_at(1..100), held_at(100..100_000));
}
