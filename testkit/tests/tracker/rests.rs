//! A body whose samples lie more than `max_gap` apart has rested, and has not crept.

use crate::stage::*;
use backcast::{Capture, Config, Error, Pose, Snapshot, Tracker};
use backcast_testkit::saved;

const DOOR: u64 = 1;

fn door(config: Config, time: f64) -> Tracker {
    let mut tracker = Tracker::new(config).unwrap();
    tracker.track(DOOR, sphere(0.1)).unwrap();
    tracker.snapshot(DOOR, at(0.0, 0.0, 10.0), time).unwrap();
    tracker
}

fn x_at(tracker: &Tracker, time: f64) -> f32 {
    tracker.at(time).unwrap().part(DOOR, 0).unwrap().1.position()[0]
}

#[test]
fn a_door_rests_until_one_period_before_its_next_sample() {
    let mut tracker = door(Config::new(19.0, 1.0), 0.0);
    tracker.snapshot(DOOR, at(0.25, 0.0, 10.0), 5000.0).unwrap();
    assert_eq!([4990.0, 4999.0, 4999.5, 5000.0].map(|time| x_at(&tracker, time)), [0.0, 0.0, 0.125, 0.25]);
    assert_hits(shoot(&tracker, 4990.0, 0.0), &[(DOOR, 9.9)]);
}

#[test]
fn a_gap_blends_up_to_max_gap_and_up_to_one_period() {
    let cases = [(4.0, 1.0, 0.5), (3.9, 1.0, 0.0), (f64::INFINITY, 1.0, 0.5), (1.0, 0.25, 0.5), (1.0, 1e-320, 0.5)];
    for (max_gap, rate, halfway) in cases {
        let mut tracker = door(Config::new(16.0, rate), 100.0);
        tracker.set_max_gap(max_gap).and(tracker.snapshot(DOOR, at(1.0, 0.0, 10.0), 104.0)).unwrap();
        assert_eq!((x_at(&tracker, 102.0), tracker.max_gap()), (halfway, max_gap), "at a rate of {rate}");
    }
}

#[test]
fn samples_that_come_at_max_gap_blend_whatever_the_rounding() {
    for start in [0.0, 4e9] {
        let (time, mut tracker) = (|tick: f64| (start + tick) / 60.0, door(Config::new(0.1, 60.0), start / 60.0));
        for step in 1..500 {
            tracker.snapshot(DOOR, at(step as f32, 0.0, 10.0), time(6.0 * f64::from(step))).unwrap();
            assert!((x_at(&tracker, time(6.0 * f64::from(step) - 3.0)) - (step as f32 - 0.5)).abs() < 1e-3, "{step}");
        }
    }
}

#[test]
fn a_period_that_is_lost_in_rounding_still_ends_a_rest() {
    let mut tracker = door(Config::new(16.0, 1e30), 0.0);
    tracker.snapshot(DOOR, at(1.0, 0.0, 10.0), 100.0).unwrap();
    assert_eq!([100.0f64.next_down(), 100.0].map(|time| x_at(&tracker, time)), [0.0, 1.0]);
}

#[test]
fn local_poses_rest_too_and_a_change_of_body_does_not_shorten_the_gap() {
    on_every_stage(|tracker| {
        tracker.track(DOOR, sphere(0.1)).unwrap();
        tracker.snapshot_parts(DOOR, Pose::IDENTITY, &[at(1.0, 0.0, 0.0)], 0.0).unwrap();
        tracker.set_body(DOOR, sphere(0.2), 100.0).unwrap();
        tracker.snapshot_root_only(DOOR, Pose::IDENTITY, 100.0).unwrap();
        tracker.snapshot_parts(DOOR, Pose::IDENTITY, &[at(3.0, 0.0, 0.0)], 101.0).unwrap();
        assert_eq!([90.0, 99.0, 100.0, 101.0].map(|time| x_at(tracker, time)), [1.0, 1.0, 2.0, 3.0]);
    });
}

#[test]
fn a_rest_stands_and_falls_with_its_sample() {
    let mut resting = door(Config::new(16.0, 1.0), 0.0);
    resting.advance(115.5).unwrap();
    let (before, mut tracker) = (saved(&Capture::new(&resting)), resting.clone());
    let moved = Snapshot::new(DOOR, at(1.0, 0.0, 10.0));
    assert!(tracker.snapshot_many(vec![moved, moved], 100.0).is_err() && saved(&Capture::new(&tracker)) == before);

    // The end of the rest, at 99, has left the window, and the sample has not.
    tracker.snapshot_many(vec![moved], 100.0).unwrap();
    let loaded = Capture::load(&saved(&Capture::new(&tracker))[..]).unwrap().tracker().clone();
    for mut tracker in [tracker, loaded] {
        tracker.roll_back(99.5).and(tracker.advance(115.5)).unwrap();
        assert!(saved(&Capture::new(&tracker)) == before);
        tracker.snapshot(DOOR, at(1.0, 0.0, 10.0), 110.0).unwrap();
        assert_eq!(x_at(&tracker, 108.0), 0.0);
    }
}

#[test]
fn a_rest_needs_room_for_two_samples() {
    let mut tracker = door(Config::new(1e6, 1.0), 0.0);
    tracker.set_max_gap(2.0).unwrap();
    record(&mut tracker, DOOR, 1..=65_534, |_| Pose::IDENTITY);
    assert_eq!(tracker.snapshot(DOOR, at(1.0, 0.0, 0.0), 70_000.0), Err(Error::TooManySamples(DOOR)));
    assert_eq!(tracker.snapshot(DOOR, at(1.0, 0.0, 0.0), 65_535.0), Ok(()));
}

#[test]
fn max_gap_is_the_window_until_a_positive_one_is_set_and_outlasts_a_clear() {
    let mut tracker = door(Config::new(16.0, 1.0), 0.0);
    assert!([0.0, -1.0, f64::NEG_INFINITY, f64::NAN].into_iter().all(|gap| tracker.set_max_gap(gap).is_err()));
    assert_eq!(tracker.max_gap(), 16.0);
    tracker.set_max_gap(3.0).unwrap();
    tracker.clear();
    assert_eq!(tracker.max_gap(), 3.0);
}
