//! Faults that lag compensation is known for, each as a small scene with the right values.

use crate::stage::*;
use backcast::{Aabb, Config, Error, Filter, Hits, Mask, Part, Pose, Shape, Snapshot, Tracker};
use backcast_testkit::cube;

#[test]
fn a_time_between_ticks_is_not_rounded_to_one() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.1)).unwrap();
        record(tracker, 1, 100..=104, |t| at(0.5 * (t - 100.0), 0.0, 10.0));
        assert_hits(shoot(tracker, 100.5, 0.25), &[(1, 9.9)]);
        for time in [100.0, 101.0, 101.5] {
            assert_hits(shoot(tracker, time, 0.25), MISS);
        }
        assert_hits(shoot(tracker, 104.0, 2.0), &[(1, 9.9)]);
    });
}

#[test]
fn time_does_not_decay_with_uptime() {
    for uptime in [16, 25, 32].map(|power| 2f64.powi(power)) {
        on_every_stage(|tracker| {
            tracker.track(1, sphere(0.1)).unwrap();
            tracker.snapshot(1, at(0.0, 0.0, 10.0), uptime).unwrap();
            tracker.snapshot(1, at(0.25, 0.0, 10.0), uptime + 1.0).unwrap();
            assert_hits(shoot(tracker, uptime + 0.5, 0.125), &[(1, 9.9)]);
        });
    }
}

#[test]
fn a_new_life_does_not_take_the_old_ones_bullet() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        record(tracker, 1, 100..=104, |_| at(0.0, 0.0, 10.0));
        tracker.despawn(1, 105.0).unwrap();
        record(tracker, 1, 105..=108, |_| at(50.0, 0.0, 10.0));
        assert_hits(shoot(tracker, 103.0, 0.0).filter(|hit| hit.despawned), &[(1, 9.5)]);
        assert_hits(tracker.at(103.0).unwrap().cast_ray(ray(0.0, 0.0), &Filter::ALL.live_only()), MISS);
        assert_hits(shoot(tracker, 103.0, 50.0), MISS);
        assert_hits(shoot(tracker, 104.5, 25.0), MISS);
        assert_hits(shoot(tracker, 106.0, 50.0).filter(|hit| !hit.despawned), &[(1, 9.5)]);
    });
}

#[test]
fn speed_is_not_a_teleport_unless_marked() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        tracker.snapshot(1, at(0.0, 0.0, 10.0), 100.0).unwrap();
        let mut runner = tracker.clone();
        runner.snapshot(1, at(15.0, 0.0, 10.0), 104.0).unwrap();
        assert_hits(shoot(&runner, 102.0, 7.5), &[(1, 9.5)]);

        tracker.mark_teleport(1).unwrap();
        tracker.snapshot(1, at(15.0, 0.0, 10.0), 104.0).unwrap();
        assert_hits(shoot(tracker, 102.0, 7.5), MISS);
        assert_hits(shoot(tracker, 102.0, 0.0), &[(1, 9.5)]);
        assert_hits(shoot(tracker, 104f64.next_down(), 15.0), MISS);
        assert_hits(shoot(tracker, 104.0, 15.0), &[(1, 9.5)]);
    });
}

#[test]
fn bounds_do_not_blow_up_for_the_unsampled_or_the_teleported() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        tracker.track(2, sphere(0.5)).unwrap();
        record(tracker, 2, 100..=104, |_| at(0.0, 0.0, 10.0));
        tracker.mark_teleport(2).unwrap();
        record(tracker, 2, 105..=108, |_| at(1000.0, 0.0, 10.0));
        let path = Aabb::new([-1.0, -1.0, 9.0], [1001.0, 1.0, 11.0]);
        assert!(path.contains(tracker.tree().root_bounds().unwrap()));
        assert_hits(shoot(tracker, 104.5, 500.0), MISS);
        assert_hits(shoot(tracker, 103.0, 0.0), &[(2, 9.5)]);
    });
}

#[test]
fn the_tree_lets_go_of_the_place_that_a_body_jumped_from() {
    let mut tracker = Tracker::new(Config::new(16.0, 1.0).aabb_padding(0.0)).unwrap();
    tracker.track(2, sphere(0.5)).unwrap();
    record(&mut tracker, 2, 100..=104, |_| at(0.0, 0.0, 10.0));
    assert_eq!(offered(&tracker, cube([0.0, 0.0, 10.0], 0.0)), [2]);
    tracker.mark_teleport(2).unwrap();
    record(&mut tracker, 2, 105..=130, |_| at(1000.0, 0.0, 10.0));
    assert!(tracker.tree().root_bounds().unwrap().min()[0] > 999.0);
}

#[test]
fn a_crouch_is_rewound_with_the_position() {
    on_every_stage(|tracker| {
        let stance = |height: f32| {
            Part::new(Shape::capsule(0.3, height / 2.0 - 0.3).unwrap()).offset(at(0.0, height / 2.0, 0.0))
        };
        tracker.track(1, stance(1.8)).unwrap();
        record(tracker, 1, 100..=104, |_| at(0.0, 0.0, 10.0));
        tracker.set_body(1, stance(1.2), 105.0).unwrap();
        record(tracker, 1, 105..=108, |_| at(0.0, 0.0, 10.0));
        let at_the_head = |time| tracker.at(time).unwrap().cast_ray(ray(0.0, 1.4), &Filter::ALL);
        assert_hits(at_the_head(103.0), &[(1, 9.7)]);
        assert_hits(at_the_head(104.99), &[(1, 9.7)]);
        assert_hits(at_the_head(105.0), MISS);
        assert_hits(at_the_head(106.0), MISS);
    });
}

#[test]
fn a_rotating_rod_stays_inside_its_bounds() {
    on_every_stage(|tracker| {
        tracker.track(1, rod()).unwrap();
        tracker.snapshot(1, yawed(-45.0), 100.0).unwrap();
        tracker.snapshot(1, yawed(45.0), 101.0).unwrap();
        assert_hits(shoot(tracker, 100.5, 0.9), &[(1, 9.95)]);
        assert_eq!(offered(tracker, cube([0.9, 0.0, 10.0], 0.0)), [1]);
    });
}

/// A frame's bounds are worked out eight bodies at a time, and the rest one by one.
#[test]
fn every_rotating_rod_of_a_frame_stays_inside_its_bounds() {
    on_every_stage(|tracker| {
        (0..11).for_each(|id| tracker.track(id, rod()).unwrap());
        for (degrees, time) in [(-45.0, 100.0), (45.0, 100.125)] {
            tracker.snapshot_many(Vec::from_iter((0..11).map(|id| Snapshot::new(id, yawed(degrees)))), time).unwrap();
        }
        let rewind = tracker.at(100.0625).unwrap();
        assert!((0..11).all(|id| rewind.bounds(id).unwrap().contains(cube([1.0, 0.0, 10.0], 0.0))));
    });
}

#[test]
fn doors_are_rewound_and_walls_stop_shots() {
    on_every_stage(|tracker| {
        let slab = Shape::cuboid([1.0, 1.0, 0.1]).unwrap();
        tracker.track(1, slab.clone()).unwrap();
        tracker.track(2, sphere(0.5)).unwrap();
        record(tracker, 1, 100..=108, |t| at(if t < 105.0 { 3.0 } else { 0.0 }, 0.0, 5.0));
        record(tracker, 2, 100..=108, |_| at(0.0, 0.0, 10.0));
        assert_hits(shoot(tracker, 103.0, 0.0), &[(2, 9.5)]);
        assert_hits(shoot(tracker, 106.0, 0.0), &[(1, 4.9)]);
        tracker.track_static(3, slab, at(0.0, 0.0, 4.0)).unwrap();
        for time in [92.0, 103.0, 106.0] {
            assert_hits(shoot(tracker, time, 0.0), &[(3, 3.9)]);
        }
    });
}

#[test]
fn allies_block_from_where_they_were_and_as_the_team_they_were() {
    let (shooter, ally, enemy, blue, red) = (1, 2, 3, 0b01, 0b10);
    on_every_stage(|tracker| {
        for (id, team) in [(shooter, blue), (ally, blue), (enemy, red)] {
            tracker.track(id, Part::new(sphere(0.5)).category(team)).unwrap();
        }
        record(tracker, shooter, 100..=108, |_| Pose::IDENTITY);
        record(tracker, ally, 100..=108, |t| at(if t < 105.0 { 2.0 } else { 0.0 }, 0.0, 10.0));
        record(tracker, enemy, 100..=108, |_| at(0.0, 0.0, 20.0));
        tracker.set_body(ally, Part::new(sphere(0.5)).category(red), 108.0).unwrap();
        let fire =
            |time, mask| tracker.at(time).unwrap().cast_ray(ray(0.0, 0.0), &Filter::ALL.excluding(shooter).mask(mask));
        assert_hits(fire(103.0, Mask::EVERYTHING), &[(enemy, 19.5)]);
        assert_hits(fire(106.0, Mask::EVERYTHING), &[(ally, 9.5)]);
        assert_hits(fire(106.0, Mask::any(red)), &[(enemy, 19.5)]);
        assert_hits(fire(108.0, Mask::any(red)), &[(ally, 9.5)]);
    });
}

#[test]
fn each_kind_is_seen_at_its_own_time() {
    let (players, npcs) = (0b01, 0b10);
    on_every_stage(|tracker| {
        tracker.track(1, Part::new(sphere(0.25)).category(players)).unwrap();
        tracker.track(2, Part::new(sphere(0.25)).category(npcs)).unwrap();
        record(tracker, 1, 100..=108, |t| at(t - 106.0, 0.0, 20.0));
        record(tracker, 2, 100..=108, |t| at(t - 102.0, 0.0, 10.0));
        let both = tracker.at(106.0).unwrap().and_at(Mask::any(npcs), 102.0).unwrap();
        assert_hits(pierce(&both, &Filter::ALL, Hits::EveryPart), &[(2, 9.75), (1, 19.75)]);
        let overruled = both.and_at(Mask::any(npcs), 104.0).unwrap();
        assert_hits(pierce(&overruled, &Filter::ALL, Hits::EveryPart), &[(1, 19.75)]);
    });
}

#[test]
fn history_never_gives_a_bad_rotation() {
    on_every_stage(|tracker| {
        let rotated = |rotation| Pose::new([0.0, 0.0, 10.0], rotation);
        tracker.track(1, rod()).unwrap();
        tracker.snapshot(1, rotated([0.0, 0.0, 0.0, 1.0]), 100.0).unwrap();
        tracker.snapshot(1, rotated([0.0, 0.0, 0.0, -1.0]), 101.0).unwrap();
        assert_eq!(tracker.snapshot(1, rotated([0.0; 4]), 101.0), Err(Error::ZeroRotation));
        assert!(matches!(tracker.snapshot(1, rotated([f32::NAN; 4]), 101.0), Err(Error::NotFinite { .. })));
        assert_hits(shoot(tracker, 100.5, 0.9), &[(1, 9.95)]);

        tracker.untrack(1).unwrap();
        tracker.track(1, rod()).unwrap();
        assert!(tracker.pose_at(1, 100.5).is_none());
        assert_hits(shoot(tracker, 100.5, 0.9), MISS);
    });
}

#[test]
fn disabling_a_part_changes_neither_the_past_nor_the_part_numbers() {
    let (arms, chests) = (0b01, 0b10);
    on_every_stage(|tracker| {
        let arm = Part::new(sphere(0.1)).offset(at(0.0, 0.0, -0.5)).category(arms);
        let chest = Part::new(sphere(0.3)).category(chests);
        tracker.track(1, vec![arm.clone(), chest.clone()]).unwrap();
        tracker.track(2, chest.clone()).unwrap();
        record(tracker, 1, 100..=104, |_| at(0.0, 0.0, 10.0));
        tracker.set_body(1, vec![arm.enabled(false), chest], 105.0).unwrap();
        record(tracker, 1, 105..=108, |_| at(0.0, 0.0, 10.0));
        record(tracker, 2, 100..=108, |_| at(0.0, 0.0, 15.0));

        let before = tracker.at(103.0).unwrap();
        assert_hits(pierce(&before, &Filter::ALL, Hits::EveryPart), &[(1, 9.4), (1, 9.7), (2, 14.7)]);
        assert_hits(pierce(&before, &Filter::ALL, Hits::OnePerBody), &[(1, 9.4), (2, 14.7)]);
        assert_hits(pierce(&before, &Filter::ALL.mask(Mask::any(!arms)), Hits::EveryPart), &[(1, 9.7), (2, 14.7)]);
        assert_hits(shoot(tracker, 106.0, 0.0).filter(|hit| hit.part == 1), &[(1, 9.7)]);
    });
}

#[test]
fn a_projectile_meets_a_target_that_moves_while_it_flies() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        record(tracker, 1, 100..=110, |t| at(t - 105.0, 0.0, 10.0));
        let swept = tracker.sweep(&sphere(0.0), Pose::IDENTITY, [0.0, 0.0, 20.0], 100.0..110.0, &Filter::ALL);
        let impact = swept.unwrap().unwrap();
        assert!((impact.time - 104.7764).abs() < 1e-4 && (impact.hit.point[2] - 9.5528).abs() < 1e-4, "{impact:?}");
        assert_hits([impact.hit], &[(1, 9.5528)]);
        assert_hits(shoot(tracker, 100.0, 0.0).or(shoot(tracker, 110.0, 0.0)), MISS);
    });
}

#[test]
fn a_time_outside_the_window_is_an_error_and_not_a_miss() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.25)).unwrap();
        record(tracker, 1, 90..=120, |t| at(t - 100.0, 0.0, 10.0));
        assert_hits(shoot(tracker, 104.0, 4.0), &[(1, 9.75)]);
        for time in [103.5, 104f64.next_down()] {
            assert_eq!(tracker.at(time).err(), Some(Error::TooOld { time, oldest: 104.0 }));
        }
        for time in [120.5, 120f64.next_up()] {
            assert_eq!(tracker.at(time).err(), Some(Error::TooNew { time, now: 120.0 }));
        }
        for (asked, used, x) in [(103.5, 104.0, 4.0), (110.0, 110.0, 10.0), (f64::INFINITY, 120.0, 20.0)] {
            let clamped = tracker.at_clamped(asked).unwrap();
            assert_eq!((clamped.requested_time(), clamped.time()), (asked, used));
            assert_hits(clamped.cast_ray(ray(x, 0.0), &Filter::ALL), &[(1, 9.75)]);
        }
        assert!(matches!(tracker.at(f64::NAN), Err(Error::NotFinite { .. })));
        assert!(matches!(tracker.at_clamped(f64::NAN), Err(Error::NotFinite { .. })));
    });
}

#[test]
fn a_rider_swings_with_its_root() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.1)).unwrap();
        tracker.snapshot_parts(1, yawed(-45.0), &[at(0.6, 0.0, 0.0)], 100.0).unwrap();
        tracker.snapshot_parts(1, yawed(45.0), &[at(0.6, 0.0, 0.0)], 101.0).unwrap();
        assert_hits(shoot(tracker, 100.5, 0.6), &[(1, 9.9)]);
    });
}

#[test]
fn the_nearest_bound_is_not_taken_for_the_nearest_hit() {
    for order in [[1, 2], [2, 1]] {
        on_every_stage(|tracker| {
            for id in order {
                let depth = |t: f32| if id == 1 { (2.0 + 4.5 * (t - 100.0)).min(20.0) } else { 10.0 };
                tracker.track(id, sphere(0.5)).unwrap();
                record(tracker, id, 100..=108, |t| at(0.0, 0.0, depth(t)));
            }
            assert_hits(shoot(tracker, 106.0, 0.0), &[(2, 9.5)]);
        });
    }
}

#[test]
fn the_sample_before_the_window_still_brackets_it() {
    for phase in (0..32).map(|step| 0.5 * f64::from(step)) {
        on_every_stage(|tracker| {
            tracker.track(1, sphere(0.5)).unwrap();
            tracker.track(2, sphere(0.5)).unwrap();
            for tick in 90..=120 {
                tracker.snapshot(2, at(0.0, 50.0, 0.0), f64::from(tick) + phase).unwrap();
                if [96, 112, 120].contains(&tick) {
                    let x = if tick == 96 { 0.0 } else { 16.0 };
                    tracker.snapshot(1, at(x, 0.0, 10.0), f64::from(tick) + phase).unwrap();
                }
            }
            assert_hits(shoot(tracker, 104.0 + phase, 8.0), &[(1, 9.5)]);
        });
    }
}

#[test]
fn a_resting_body_does_not_vanish() {
    for stride in [1, 100] {
        on_every_stage(|tracker| {
            tracker.track(1, sphere(0.5)).unwrap();
            tracker.snapshot(1, at(0.0, 0.0, 10.0), 100.0).unwrap();
            (100..=200).step_by(stride).for_each(|tick| tracker.advance(tick.into()).unwrap());
            assert_hits(shoot(tracker, 195.0, 0.0), &[(1, 9.5)]);
            let sample = tracker.pose_at(1, 195.0).unwrap();
            assert_eq!((sample.pose, sample.in_range), (at(0.0, 0.0, 10.0), false));
        });
    }
}

#[test]
fn the_whole_window_answers_at_any_sample_rate() {
    for hertz in [60, 120, 240] {
        // A zigzag, so that no sample can be guessed from the others.
        let x = |step: u16| f32::from(step % 7);
        let mut tracker = Tracker::new(Config::new(0.25, 60.0).aabb_padding(0.0)).unwrap();
        tracker.track(1, sphere(0.1)).unwrap();
        for step in 0..=2 * hertz {
            let now = f64::from(step) / f64::from(hertz);
            tracker.snapshot(1, at(x(step), 0.0, 10.0), now).unwrap();
            for back in 0..=step.min(hertz / 4) {
                let time = now - f64::from(back) / f64::from(hertz);
                assert_hits(shoot(&tracker, time, x(step - back)), &[(1, 9.9)]);
            }
        }
    }
}

#[test]
fn between_blends_the_two_snapshots_that_the_client_had() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.1)).unwrap();
        record(tracker, 1, 100..=104, |t| at(0.25 - 0.125 * (t - 102.0).abs(), 0.0, 10.0));
        assert_hits(tracker.between(100.0, 104.0, 0.5).unwrap().cast_ray(ray(0.0, 0.0), &Filter::ALL), &[(1, 9.9)]);
        assert_hits(shoot(tracker, 102.0, 0.0), MISS);
    });
}

#[test]
fn a_ray_that_starts_inside_goes_on() {
    on_every_stage(|tracker| {
        for (id, depth) in [(1, 0.0), (2, 10.0)] {
            tracker.track(id, sphere(0.5)).unwrap();
            record(tracker, id, 100..=104, |_| at(0.0, 0.0, depth));
        }
        let hits = pierce(&tracker.at(102.0).unwrap(), &Filter::ALL, Hits::EveryPart);
        assert_eq!((hits[0].normal, hits[1].normal.is_some()), (None, true));
        assert_hits(hits, &[(1, 0.0), (2, 9.5)]);
    });
}

#[test]
fn a_reset_leaves_no_ghost() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        record(tracker, 1, 100..=104, |_| at(0.0, 0.0, 10.0));
        tracker.reset(1).unwrap();
        assert!(tracker.pose_at(1, 103.0).is_none());
        record(tracker, 1, 105..=108, |_| at(50.0, 0.0, 10.0));
        assert_hits(shoot(tracker, 103.0, 50.0).or(shoot(tracker, 103.0, 0.0)), MISS);
        let sample = tracker.pose_at(1, 103.0).unwrap();
        assert_eq!((sample.pose, sample.in_range), (at(50.0, 0.0, 10.0), false));
        assert_eq!(offered(tracker, cube([0.0, 0.0, 10.0], 1.0)), []);
    });
}

#[test]
fn the_clock_can_leap_any_distance() {
    for (start, leap) in [(100.0, 1e12), (100.0, 1e19), (100.0, f64::MAX), (-1e300, 0.0), (f64::MIN, f64::MAX)] {
        for max_gap in [16.0, f64::INFINITY] {
            on_every_stage(|tracker| {
                tracker.set_max_gap(max_gap).unwrap();
                for id in [1, 2] {
                    tracker.track(id, sphere(0.5)).unwrap();
                    tracker.snapshot(id, at(0.0, 0.0, 10.0), start).unwrap();
                }
                tracker.snapshot(1, at(5.0, 0.0, 10.0), leap).unwrap();
                for time in [leap - 16.0, leap] {
                    let is_resting = time < leap && max_gap.is_finite();
                    assert_hits(shoot(tracker, time, 5.0), if is_resting { MISS } else { &[(1, 9.5)] });
                    assert_hits(shoot(tracker, time, 0.0), &[(if is_resting { 1 } else { 2 }, 9.5)]);
                }
            });
        }
    }
}
