//! Root-only samples, `hold` and `snapshot_each`.

use crate::checks::{Coverage, check_bounds, check_queries};
use crate::rig::Rig;
use crate::stage::*;
use backcast::{Error, Part, Pose, Snapshot, Tracker};
use backcast_testkit::{Call, PartSpec, Posed, Rng, View, add_scaled};

fn lifted(height: f32) -> [Pose; 1] {
    [at(0.0, height, 0.0)]
}

/// Where body 1's part is at each time, across and up.
fn places<const N: usize>(tracker: &Tracker, times: [f64; N]) -> [[f32; 2]; N] {
    times.map(|time| tracker.at(time).unwrap().part(1, 0).unwrap().1.position()).map(|[x, y, _]| [x, y])
}

fn roots_only(tracker: &mut Tracker, ticks: std::ops::RangeInclusive<u16>) {
    ticks.for_each(|tick| tracker.snapshot_root_only(1, at(tick.into(), 0.0, 10.0), tick.into()).unwrap());
}

#[test]
fn local_poses_hold_after_the_newest_and_blend_once_the_next_have_come() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.25)).unwrap();
        tracker.snapshot_parts(1, at(0.0, 0.0, 10.0), &lifted(1.0), 0.0).unwrap();
        roots_only(tracker, 1..=3);
        assert_eq!(places(tracker, [1.0, 2.5]), [[1.0, 1.0], [2.5, 1.0]]);
        tracker.snapshot_parts(1, at(4.0, 0.0, 10.0), &lifted(9.0), 4.0).unwrap();
        assert_eq!(places(tracker, [1.0, 2.5]), [[1.0, 3.0], [2.5, 6.0]]);
        assert_hits(tracker.at(1.0).unwrap().cast_ray(ray(1.0, 3.0), &Default::default()), &[(1, 9.75)]);
        tracker.roll_back(3.0).unwrap();
        assert_hits(tracker.at(2.5).unwrap().cast_ray(ray(2.5, 1.0), &Default::default()), &[(1, 9.75)]);
    });
}

#[test]
fn local_poses_from_long_before_the_window_still_blend_unless_a_teleport_lay_between() {
    for (is_given, teleports) in [(true, false), (true, true), (false, false), (false, true)] {
        on_every_stage(|tracker| {
            tracker.track(1, sphere(0.25)).unwrap();
            let first = if is_given {
                Snapshot::with_parts(1, at(0.0, 0.0, 10.0), &[Pose::IDENTITY])
            } else {
                Snapshot::root_only(1, at(0.0, 0.0, 10.0))
            };
            tracker.snapshot_many(vec![first], 0.0).unwrap();
            roots_only(tracker, 1..=9);
            if teleports {
                tracker.mark_teleport(1).unwrap();
            }
            roots_only(tracker, 10..=255);
            tracker.snapshot_parts(1, at(256.0, 0.0, 10.0), &lifted(256.0), 256.0).unwrap();
            let height = if teleports { 0.0 } else { 248.0 };
            assert_hits(tracker.at(248.0).unwrap().cast_ray(ray(248.0, height), &Default::default()), &[(1, 9.75)]);
        });
    }
}

#[test]
fn at_an_equal_time_only_the_root_is_replaced() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.25)).unwrap();
        tracker.snapshot_parts(1, Pose::IDENTITY, &lifted(1.0), 0.0).unwrap();
        tracker.snapshot_parts(1, Pose::IDENTITY, &lifted(3.0), 2.0).unwrap();
        roots_only(tracker, 2..=2);
        assert_eq!(places(tracker, [1.0, 2.0]), [[1.0, 2.0], [2.0, 3.0]]);
    });
}

#[test]
fn a_root_only_sample_that_starts_a_life_blends_on_from_the_last_bones() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.25)).unwrap();
        tracker.snapshot_parts(1, Pose::IDENTITY, &lifted(7.0), 0.0).unwrap();
        tracker.despawn(1, 1.0).unwrap();
        roots_only(tracker, 2..=3);
        tracker.snapshot_parts(1, at(4.0, 0.0, 10.0), &lifted(2.0), 4.0).unwrap();
        assert_eq!(places(tracker, [2.0, 3.0]), [[2.0, 7.0], [3.0, 4.5]]);
    });
}

#[test]
fn a_held_body_rests_until_then_and_keeps_its_teleport_mark() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.25)).unwrap();
        tracker.snapshot_parts(1, Pose::IDENTITY, &lifted(1.0), 0.0).unwrap();
        tracker.advance(100.0).unwrap();
        tracker.hold(1, 99.0).unwrap();
        tracker.snapshot_parts(1, at(2.0, 0.0, 0.0), &lifted(3.0), 100.0).unwrap();
        assert_eq!(places(tracker, [90.0, 99.5]), [[0.0, 1.0], [1.0, 2.0]]);
        tracker.mark_teleport(1).unwrap();
        tracker.hold(1, 101.0).unwrap();
        tracker.snapshot(1, at(9.0, 0.0, 0.0), 102.0).unwrap();
        assert_eq!(places(tracker, [101.5, 102.0]), [[2.0, 3.0], [9.0, 0.0]]);
    });
}

#[test]
fn holding_an_absent_body_only_moves_the_clock_and_bad_input_not_even_that() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.25)).unwrap();
        tracker.track_static(2, sphere(0.25), Pose::IDENTITY).unwrap();
        tracker.hold(1, 5.0).unwrap();
        assert_eq!((tracker.now(), tracker.at(5.0).unwrap().pose(1)), (Some(5.0), None));
        tracker.snapshot(1, Pose::IDENTITY, 4.0).unwrap();
        assert_eq!(tracker.hold(1, 3.0), Err(Error::TimeWentBackwards { id: 1, time: 3.0, latest: 4.0 }));
        assert_eq!([2, 3].map(|id| tracker.hold(id, 6.0)), [Err(Error::StaticBody(2)), Err(Error::UnknownId(3))]);
        assert!(matches!(tracker.hold(1, f64::NAN), Err(Error::NotFinite { .. })) && tracker.now() == Some(5.0));
    });
}

#[test]
fn one_bad_bone_costs_nobody_else_a_tick() {
    on_every_stage(|tracker| {
        (1..=3).for_each(|id| tracker.track(id, Part::new(sphere(0.25))).unwrap());
        let (good, bad, mut reports) = (lifted(1.0), lifted(f32::NAN), Vec::new());
        let frame = [(1, &good), (2, &bad), (9, &good), (3, &good), (1, &good)];
        let frame = frame.map(|(id, bones)| Snapshot::with_parts(id, Pose::IDENTITY, bones)).to_vec();
        let refusal = tracker.snapshot_each(frame.clone(), f64::NAN, |id, error| reports.push((id, error)));
        assert!(matches!(refusal, Err(Error::NotFinite { .. })) && reports.is_empty() && tracker.now().is_none());
        tracker.snapshot_each(frame, 1.0, |id, error| reports.push((id, error))).unwrap();
        assert!(matches!(
            reports[..],
            [(2, Error::NotFinite { .. }), (9, Error::UnknownId(9)), (1, Error::DuplicateId(1))]
        ));
        assert_eq!([1, 2, 3].map(|id| tracker.at(1.0).unwrap().pose(id).is_some()), [true, false, true]);
    });
}

/// Random stories seldom keep a rhythm for long. Here every body is sampled on each tick, its bones swing within a
/// range that changes now and then, and its parts are small, so that bounds have no spare room to hide a fault in.
#[test]
fn bones_at_a_steady_low_rate_equal_brute_force_through_rollbacks() {
    const BODIES: u64 = 10;
    let mut coverage = Coverage::default();
    for seed in 0..40 {
        let (mut rig, mut rng) = (Rig::new(seed, 2), Rng::new(!seed));
        let part = PartSpec { shape: sphere(0.02), offset: Pose::IDENTITY, category: 1, enabled: true };
        (0..BODIES).for_each(|id| assert!(rig.call(Call::Track(id, vec![part.clone(); 2]))));
        let (stride, period, mut swing, mut tick) = (rng.pick(&[0.0, 0.05]), rng.pick(&[2, 4, 7]), 0.1, 0);
        for _ in 0..200 {
            tick += 1;
            swing = if rng.chance(0.05) { rng.pick(&[0.02, 0.1, 0.3, 2.0]) } else { swing };
            let posed = |id: u64| {
                let root =
                    Pose::new([5.0 * id as f32, stride * tick as f32, 0.0], [0.0, stride * tick as f32, 0.0, 9.0]);
                let bone = |side: f32| Pose::from_position(add_scaled([side; 3], swing, rng.direction()));
                let has_bones = (tick + id * (seed % 2)).is_multiple_of(period);
                if has_bones {
                    Posed::new(id, root, Some([-0.5, 0.5].map(bone).into()))
                } else {
                    Posed::root_only(id, root)
                }
            };
            assert!(rig.call(Call::SnapshotMany((0..BODIES).map(posed).collect(), tick as f64 * rig.story.tick)));
            let (earlier, id) = (tick.saturating_sub(rng.below(6) as u64).max(1), rng.bits() % BODIES);
            match rng.below(20) {
                0..3 if rig.call(Call::RollBack(earlier as f64 * rig.story.tick)) => tick = earlier,
                3 => assert!(rig.call(Call::MarkTeleport(id))),
                _ => {}
            }
            let view = View::at(rig.story.time());
            for part in rig.story.brute.world(&view).0 {
                let extent = part.shape.aabb(part.pose);
                rig.each(|tracker| assert!(view.rewind(tracker).bounds(part.id).unwrap().contains(extent), "{part:?}"));
            }
            if rng.chance(0.2) {
                check_bounds(&mut rig);
                check_queries(&mut rig, 2, &mut coverage);
            }
        }
    }
    assert!(coverage.hits > 200, "{coverage:?}");
}
