//! Each bad call has its own error and changes nothing, and a bad query finds nothing.

use crate::stage::*;
use backcast::{Body, Cast, Config, Error, Filter, Hits, Mask, Part, Pose, Ray, Result, Snapshot, Tracker};
use backcast_testkit::{cube, everywhere};
use std::panic::{AssertUnwindSafe, catch_unwind};

const RUNNER: u64 = 1;
const PAIR: u64 = 2;
const WALL: u64 = 3;
const RETIRED: u64 = 4;
const NOBODY: u64 = 5;
const HOME: Pose = Pose::IDENTITY;
const NOT_FINITE: [f64; 3] = [f64::NAN, f64::INFINITY, f64::NEG_INFINITY];

fn two_parts() -> Body {
    vec![Part::new(sphere(0.5)); 2].into()
}

/// At time 104, with a teleport marked for the runner.
fn scene() -> Tracker {
    let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
    tracker.track_static(WALL, sphere(500.0), HOME).unwrap();
    for (id, body) in [(RUNNER, sphere(0.5).into()), (PAIR, two_parts()), (RETIRED, rod().into())] {
        tracker.track(id, body).unwrap();
        record(&mut tracker, id, 100..=104, |t| at(t - 100.0, 0.0, 10.0));
    }
    tracker.retire(RETIRED, 104.0).unwrap();
    tracker.mark_teleport(RUNNER).unwrap();
    tracker
}

/// What a tracker says once it has recorded on, which also shows the clocks and marks that it holds.
fn state(mut tracker: Tracker) -> impl PartialEq {
    let now = tracker.now();
    for id in [RUNNER, PAIR] {
        tracker.snapshot(id, HOME, 104.5).unwrap();
    }
    tracker.validate().unwrap();
    let past = [99.0, 100.0, 102.5, 104.0, 104.25, 104.5].map(|time| {
        let poses: Vec<_> =
            (0..=NOBODY).flat_map(|id| [0, 1].map(|part| tracker.part_pose_at(id, part, time))).collect();
        let mut parts = Vec::new();
        tracker.at(time).unwrap().overlap(&sphere(50.0), HOME, &Filter::ALL, &mut parts);
        (poses, parts)
    });
    (now, tracker.len(), past, offered(&tracker, everywhere()))
}

/// The error of a call on the scene, which must be unchanged.
#[track_caller]
fn refusal(call: impl FnOnce(&mut Tracker) -> Result<()>) -> Error {
    let mut tracker = scene();
    let error = call(&mut tracker).unwrap_err();
    assert!(state(tracker) == state(scene()), "{error}, yet the tracker changed");
    error
}

/// A frame whose first snapshot is sound.
fn frame_with(tracker: &mut Tracker, second: Snapshot<'_>, time: f64) -> Result<()> {
    tracker.snapshot_many(vec![Snapshot::new(RUNNER, HOME), second], time)
}

/// The errors of the calls that record or end a life.
fn timed_refusals(id: u64, time: f64) -> Vec<Error> {
    vec![
        refusal(|tracker| tracker.snapshot(id, HOME, time)),
        refusal(|tracker| tracker.snapshot_parts(id, HOME, &[HOME][..1].repeat(1 + usize::from(id == PAIR)), time)),
        refusal(|tracker| tracker.snapshot_many(vec![Snapshot::new(id, HOME)], time)),
        refusal(|tracker| tracker.despawn(id, time)),
        refusal(|tracker| tracker.retire(id, time)),
    ]
}

#[test]
fn an_unknown_static_or_retired_body_cannot_be_recorded() {
    let cases =
        [(NOBODY, Error::UnknownId(NOBODY)), (WALL, Error::StaticBody(WALL)), (RETIRED, Error::Retired(RETIRED))];
    for (id, error) in cases {
        assert_eq!(timed_refusals(id, 110.0), vec![error.clone(); 5]);
        assert_eq!(refusal(|tracker| frame_with(tracker, Snapshot::new(id, HOME), 110.0)), error);
        assert_eq!(refusal(|tracker| tracker.mark_teleport(id)), error);
        assert_eq!(refusal(|tracker| tracker.reset(id)), error);
        if id != WALL {
            assert_eq!(refusal(|tracker| tracker.set_body(id, rod(), 110.0)), error);
        }
    }
    assert_eq!(refusal(|tracker| tracker.untrack(NOBODY)), Error::UnknownId(NOBODY));
}

#[test]
fn an_id_is_tracked_once_and_stands_once_in_a_frame() {
    for id in [RUNNER, WALL] {
        assert_eq!(refusal(|tracker| tracker.track(id, rod())), Error::DuplicateId(id));
        assert_eq!(refusal(|tracker| tracker.track_static(id, rod(), HOME)), Error::DuplicateId(id));
    }
    assert_eq!(refusal(|tracker| frame_with(tracker, Snapshot::new(RUNNER, HOME), 110.0)), Error::DuplicateId(RUNNER));
    for time in [104.0, 104.25, 110.0] {
        let frame = [PAIR, RUNNER, PAIR].map(|id| Snapshot::new(id, HOME)).to_vec();
        assert_eq!(refusal(|tracker| tracker.snapshot_many(frame.clone(), time)), Error::DuplicateId(PAIR));
    }
}

#[test]
fn a_frame_that_is_refused_or_panics_leaves_no_trace_in_any_bounds() {
    on_every_stage(|tracker| {
        tracker.track(RUNNER, sphere(0.5)).unwrap();
        for tick in 0..40u16 {
            record(tracker, RUNNER, tick..=tick, |_| at(0.0, 0.0, 10.0));
            let (astray, time) = (Snapshot::new(RUNNER, at(500.0, 0.0, 10.0)), f64::from(tick) + 1.0);
            if tick % 3 == 0 {
                let frame = [true, false].into_iter().map(|sound| if sound { astray } else { panic!("mid-frame") });
                assert!(catch_unwind(AssertUnwindSafe(|| tracker.snapshot_many(frame, time))).is_err());
            } else {
                assert!(tracker.snapshot_many(vec![astray, Snapshot::new(NOBODY, HOME)], time).is_err());
            }
            assert_eq!(tracker.pose_at(RUNNER, time).map(|sample| sample.pose), Some(at(0.0, 0.0, 10.0)));
            assert_hits(shoot(tracker, tick.into(), 0.0), &[(RUNNER, 9.5)]);
            assert!(tracker.tree().root_bounds().unwrap().max()[0] < 0.6, "at {tick}");
        }
    });
}

#[test]
fn a_bodys_time_is_finite_and_never_goes_backwards() {
    let all_refusals = |time| {
        [timed_refusals(PAIR, time), vec![refusal(|tracker| tracker.set_body(PAIR, two_parts(), time))]].concat()
    };
    let time = 104f64.next_down();
    assert_eq!(all_refusals(time), vec![Error::TimeWentBackwards { id: PAIR, time, latest: 104.0 }; 6]);
    for time in NOT_FINITE {
        let mut errors = all_refusals(time);
        errors
            .extend([refusal(|tracker| tracker.advance(time)), refusal(|tracker| tracker.snapshot_many(vec![], time))]);
        assert!(errors.iter().all(|error| matches!(error, Error::NotFinite { .. })), "{errors:?}");
    }
}

#[test]
fn a_bad_pose_is_refused_wherever_it_stands() {
    let bad_poses = [
        at(0.0, f32::NAN, 0.0),
        at(0.0, 0.0, f32::NEG_INFINITY),
        at(2e15, 0.0, 0.0),
        Pose::new([0.0; 3], [0.0; 4]),
        Pose::new([0.0; 3], [0.0, f32::NAN, 0.0, 1.0]),
        Pose::new([0.0; 3], [0.0, 0.0, f32::INFINITY, 1.0]),
    ];
    for bad in bad_poses {
        let errors = [
            refusal(|tracker| tracker.snapshot(PAIR, bad, 110.0)),
            refusal(|tracker| tracker.snapshot(PAIR, bad, 104.0)),
            refusal(|tracker| tracker.snapshot_parts(PAIR, bad, &[HOME; 2], 110.0)),
            refusal(|tracker| tracker.snapshot_parts(PAIR, HOME, &[HOME, bad], 110.0)),
            refusal(|tracker| frame_with(tracker, Snapshot::new(PAIR, bad), 110.0)),
            refusal(|tracker| frame_with(tracker, Snapshot::with_parts(PAIR, HOME, &[HOME, bad]), 110.0)),
            refusal(|tracker| tracker.track_static(NOBODY, rod(), bad)),
            refusal(|tracker| tracker.track(NOBODY, Part::new(rod()).offset(bad))),
            refusal(|tracker| tracker.set_body(RUNNER, Part::new(rod()).offset(bad), 110.0)),
        ];
        assert_eq!(errors.to_vec(), vec![bad.validate().unwrap_err(); 9]);
    }
}

#[test]
fn the_number_of_parts_is_fixed_and_from_1_to_4096() {
    for given in [0, 1, 3] {
        let (poses, error) = (vec![HOME; given], Error::PartCount { id: PAIR, expected: 2, given });
        assert_eq!(refusal(|tracker| tracker.snapshot_parts(PAIR, HOME, &poses, 110.0)), error);
        assert_eq!(refusal(|tracker| frame_with(tracker, Snapshot::with_parts(PAIR, HOME, &poses), 110.0)), error);
    }
    let error = refusal(|tracker| tracker.set_body(PAIR, rod(), 110.0));
    assert_eq!(error, Error::PartCount { id: PAIR, expected: 2, given: 1 });

    let row =
        |count: u16| -> Body { (0..count).map(|x| Part::new(sphere(0.4)).offset(at(x.into(), 0.0, 10.0))).collect() };
    for count in [0, 4097] {
        let error = refusal(|tracker| tracker.track(NOBODY, row(count)));
        assert!(error.to_string().contains("4096"), "{error}");
    }
    on_every_stage(|tracker| {
        tracker.track(1, row(4096)).unwrap();
        tracker.snapshot(1, HOME, 0.0).unwrap();
        assert_eq!(shoot(tracker, 0.0, 4095.0).map(|hit| hit.part), Some(4095));
    });
}

#[test]
fn a_senseless_config_is_refused_by_name() {
    let mut configs = vec![];
    for bad in NOT_FINITE.into_iter().chain([0.0, -1.0]) {
        configs.extend([("window", Config::new(bad, 60.0)), ("rate", Config::new(1.0, bad))]);
    }
    configs.extend([0, 1025].map(|bad| ("buckets", Config::new(1.0, 60.0).buckets(bad))));
    configs.extend([f32::NAN, f32::INFINITY, -0.1].map(|bad| ("padding", Config::new(1.0, 60.0).aabb_padding(bad))));
    for (name, config) in configs {
        let error = Tracker::new(config).unwrap_err();
        assert!(error.to_string().contains(name), "{error}");
    }
}

#[test]
fn an_extreme_config_is_refused_or_works() {
    for (window, rate) in [(1e300, 1e300), (f64::MAX, 1.0), (5e-324, 1.0), (1e-300, 1e-300), (1.0, 1e12)] {
        for (buckets, padding) in [(1, 0.0), (1024, 0.1), (4, f32::MAX)] {
            let config = Config::new(window, rate).buckets(buckets).aabb_padding(padding);
            let Ok(mut tracker) = Tracker::new(config) else { continue };
            tracker.track(1, sphere(0.5)).unwrap();
            for time in [-1.0, 0.0, 1.0] {
                tracker.snapshot(1, at(time, 0.0, 10.0), time.into()).unwrap();
                assert_hits(shoot(&tracker, time.into(), time), &[(1, 9.5)]);
                assert_eq!(offered(&tracker, everywhere()), [1]);
            }
            tracker.validate().unwrap();
            assert!(tracker.byte_count() < 16 << 20, "{} bytes", tracker.byte_count());
        }
    }
}

#[test]
fn the_largest_poses_and_shapes_are_recorded_and_found() {
    on_every_stage(|tracker| {
        let (far, turn) = ([1e15; 3], [0.0, 1.0, 0.0, 0.0]);
        tracker.track(1, Part::new(sphere(1e15)).offset(Pose::from_position(far))).unwrap();
        tracker.snapshot_parts(1, Pose::from_position(far), &[Pose::new(far, turn)], 0.0).unwrap();
        tracker.snapshot_parts(1, Pose::new(far.map(|c| -c), turn), &[Pose::from_position(far)], 1.0).unwrap();
        let center = tracker.part_pose_at(1, 0, 0.5).unwrap().pose.position();
        assert!(tracker.at(0.5).unwrap().cast_ray_any(Ray::new([0.0; 3], center), &Filter::ALL));
        assert_eq!(offered(tracker, cube(center, 0.0)), [1]);
    });
}

#[test]
fn a_body_holds_65536_samples_and_refuses_one_more_until_the_window_moves() {
    let mut tracker = Tracker::new(Config::new(100_000.0, 0.001)).unwrap();
    tracker.track(1, sphere(0.1)).unwrap();
    tracker.track(2, sphere(0.1)).unwrap();
    record(&mut tracker, 1, 0..=u16::MAX, |t| at(t % 7.0, 0.0, 10.0));
    assert_eq!(tracker.snapshot(1, HOME, 65_536.0), Err(Error::TooManySamples(1)));
    let frame = vec![Snapshot::new(2, HOME), Snapshot::new(1, HOME)];
    assert_eq!(tracker.snapshot_many(frame, 65_536.0), Err(Error::TooManySamples(1)));
    assert_eq!((tracker.now(), tracker.pose_at(2, 0.0).is_none()), (Some(65_535.0), true));
    for time in [0.0, 1.0, 40_000.0, 65_535.0] {
        assert_hits(shoot(&tracker, time.into(), time % 7.0), &[(1, 9.9)]);
    }
    tracker.snapshot(1, HOME, 65_535.0).expect("a replacement takes no room");
    tracker.snapshot(1, HOME, 100_001.0).expect("the first sample has left the window");
    tracker.validate().unwrap();
}

#[test]
fn every_time_of_a_query_must_lie_in_the_window() {
    let tracker = scene();
    let sweep = |from, to| tracker.sweep(&rod(), HOME, [1.0; 3], from..to, &Filter::ALL).err();
    let layer = |time| tracker.at(100.0).unwrap().and_at(Mask::EVERYTHING, time).err();
    let (old, new) = (Error::TooOld { time: 87.0, oldest: 88.0 }, Error::TooNew { time: 105.0, now: 104.0 });
    assert_eq!([tracker.between(87.0, 100.0, 0.5).err(), sweep(87.0, 100.0), layer(87.0)].to_vec(), vec![Some(old); 3]);
    assert_eq!(
        [tracker.between(90.0, 105.0, 0.5).err(), sweep(90.0, 105.0), layer(105.0)].to_vec(),
        vec![Some(new); 3]
    );
    for error in [tracker.between(90.0, f64::NAN, 0.5).err(), sweep(f64::NAN, 100.0), layer(f64::NAN)] {
        assert!(matches!(error, Some(Error::NotFinite { .. })), "{error:?}");
    }
    assert!(sweep(101.0, 100.0).is_some() && tracker.between(101.0, 100.0, 0.5).is_err());
    for alpha in [-0.1, 1.1, f32::NAN] {
        assert!(tracker.between(100.0, 101.0, alpha).unwrap_err().to_string().contains("alpha"));
    }
}

#[test]
fn a_query_that_is_not_finite_finds_nothing_and_is_no_clear_line() {
    let tracker = scene();
    let (ball, all) = (sphere(1.0), &Filter::ALL);
    for rewind in [tracker.at(102.0).unwrap(), tracker.between(100.0, 103.0, 0.5).unwrap()] {
        let (mut hits, mut overlaps) = (pierce(&rewind, all, Hits::EveryPart), Vec::new());
        rewind.overlap(&ball, HOME, all, &mut overlaps);
        assert!(!hits.is_empty() && !overlaps.is_empty(), "the wall is all around");
        for bad in NOT_FINITE.map(|value| [0.0, value as f32, 0.0]) {
            for ray in [Ray::new(bad, [1.0; 3]), Ray::new([0.0; 3], bad)] {
                let (from, way) = (Pose::from_position(ray.origin()), ray.translation());
                assert!(rewind.cast_ray(ray, all).is_none() && rewind.cast_ray_any(ray, all));
                for count in [1, 40] {
                    let (shots, refused) =
                        (vec![(102.0, ray, Filter::ALL); count], Some(Error::NotFinite { what: "ray" }));
                    tracker.cast_ray_many(shots.clone(), |_, answer| assert_eq!(answer.err(), refused));
                    tracker.cast_ray_any_many(shots, |_, answer| assert_eq!(answer.err(), refused));
                }
                assert!(rewind.cast_shape(&ball, from, way, all).is_none());
                for times in [100.0..104.0, 102.0..102.0] {
                    assert!(matches!(tracker.sweep(&ball, from, way, times, all), Err(Error::NotFinite { .. })));
                }
                let explanation = rewind.explain(ray, all);
                assert!(explanation.hit.is_none() && explanation.near_miss.is_none());
                rewind.cast_ray_all(ray, all, Hits::EveryPart, &mut hits);
                assert!(hits.is_empty());
            }
            assert!(rewind.nearest(bad, f32::INFINITY, all).is_none());
            rewind.candidates(cube([0.0; 3], 1.0), bad, all, |_| -> Cast { panic!("a box along {bad:?}") });
            for pose in [Pose::from_position(bad), Pose::new([0.0; 3], [0.0; 4])] {
                rewind.overlap(&ball, pose, all, &mut overlaps);
                assert!(overlaps.is_empty());
            }
        }
        assert!(rewind.nearest([0.0; 3], f32::NAN, all).is_none() && rewind.nearest([0.0; 3], -1.0, all).is_none());
    }
}

#[test]
fn a_part_whose_offset_underflows_when_squared_still_has_an_aabb() {
    on_every_stage(|tracker| {
        for (id, offset) in (0..).zip([2e-41, 1e-30, 1e-23, 1e-20]) {
            let point = backcast::Part::new(sphere(0.0)).offset(at(offset, 0.0, 0.0));
            tracker.track_static(id, point, Pose::new([0.0; 3], [0.0, 1.0, 0.0, 0.0])).unwrap();
            tracker.advance(0.0).unwrap();
            assert!(tracker.at(0.0).unwrap().bounds(id).unwrap().min()[0] <= -offset);
        }
    });
}
