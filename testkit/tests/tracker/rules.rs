//! The rules of time, each on a scene small enough to work out by hand.

use crate::stage::*;
use backcast::{Config, Error, Filter, Hits, Mask, Part, Pose, Snapshot, Tracker};
use backcast_testkit::{Rng, cube, everywhere};

fn x_and_flag(tracker: &Tracker, time: f64) -> (f32, bool) {
    let sample = tracker.pose_at(1, time).unwrap();
    (sample.pose.position()[0], sample.in_range)
}

#[test]
fn now_is_the_latest_time_given_and_clear_forgets_it() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        assert_eq!((tracker.now(), tracker.at(0.0).err()), (None, Some(Error::NoTimeYet)));
        tracker.snapshot(1, Pose::IDENTITY, -5.0).unwrap();
        assert_eq!(tracker.now(), Some(-5.0));
        tracker.set_body(1, sphere(1.0), 2.0).unwrap();
        tracker.advance(1.0).unwrap();
        assert_eq!(tracker.now(), Some(2.0));
        tracker.snapshot_many(vec![], 9.0).unwrap();
        tracker.despawn(1, 3.0).unwrap();
        assert_eq!(tracker.now(), Some(9.0));
        tracker.clear();
        assert_eq!((tracker.now(), tracker.at_clamped(0.0).err()), (None, Some(Error::NoTimeYet)));
        assert!(tracker.is_empty() && tracker.tree().is_empty());
    });
}

#[test]
fn an_equal_time_replaces_the_sample_and_keeps_its_teleport_mark() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        for (x, time) in [(0.0, 100.0), (50.0, 108.0), (-8.0, 108.0)] {
            tracker.snapshot(1, at(x, 0.0, 10.0), time).unwrap();
        }
        assert_hits(shoot(tracker, 104.0, -4.0), &[(1, 9.5)]);
        tracker.mark_teleport(1).unwrap();
        tracker.snapshot(1, at(20.0, 0.0, 10.0), 110.0).unwrap();
        tracker.snapshot(1, at(30.0, 0.0, 10.0), 110.0).unwrap();
        assert_hits(shoot(tracker, 109.0, -8.0), &[(1, 9.5)]);
        assert_hits(shoot(tracker, 110.0, 30.0), &[(1, 9.5)]);
    });
}

#[test]
fn a_replacement_that_is_a_teleport_holds_the_old_pose_again() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        tracker.snapshot(1, at(0.0, 0.0, 10.0), 0.0).unwrap();
        tracker.snapshot(1, at(100.0, 0.0, 10.0), 100.0).unwrap();
        tracker.mark_teleport(1).unwrap();
        tracker.snapshot(1, at(100.0, 0.0, 10.0), 100.0).unwrap();
        assert_hits(shoot(tracker, 99.0, 0.0), &[(1, 9.5)]);
    });
}

#[test]
fn rotations_blend_within_1e_5_of_a_true_slerp() {
    let rng = &mut Rng::new(1);
    let mut worst: f64 = 0.0;
    for _ in 0..3000 {
        let ([x, y, z], from) = (rng.direction(), rng.pose(5.0));
        let w = rng.pick(&[1e-3, 0.05, 0.5, 1.0, 3.0, 30.0, 1e3, 1e6]) * rng.pick(&[-1.0, 1.0]);
        let to = from * Pose::new(rng.point(-5.0, 5.0), [x, y, z, w]);
        let mut tracker = Tracker::new(Config::new(1.0, 1.0)).unwrap();
        tracker.track(1, rod()).unwrap();
        tracker.track(2, rod()).unwrap();
        for (pose, time) in [(from, 0.0), (to, 1.0)] {
            let frame =
                vec![Snapshot::new(1, pose), Snapshot::with_parts(2, Pose::IDENTITY, std::slice::from_ref(&pose))];
            tracker.snapshot_many(frame, time).unwrap();
        }
        let alpha = f64::from(rng.range(0.0, 1.0));
        let right = true_slerp(from.rotation(), to.rotation(), alpha);
        for sample in [tracker.pose_at(1, alpha), tracker.part_pose_at(2, 0, alpha)] {
            let pose = sample.unwrap().pose;
            let chord = |sign: f64| length([0, 1, 2, 3].map(|i| right[i] + sign * f64::from(pose.rotation()[i])));
            worst = worst.max(2.0 * chord(1.0).min(chord(-1.0)));
            for axis in 0..3 {
                let (start, end) = (f64::from(from.position()[axis]), f64::from(to.position()[axis]));
                assert!((f64::from(pose.position()[axis]) - (start + alpha * (end - start))).abs() < 1e-5);
            }
        }
    }
    println!("the worst blend is {worst:e} radians off");
    assert!(worst < 1e-5);
}

fn length(quaternion: [f64; 4]) -> f64 {
    quaternion.iter().map(|c| c * c).sum::<f64>().sqrt()
}

fn true_slerp(from: [f32; 4], to: [f32; 4], alpha: f64) -> [f64; 4] {
    let [from, to] = [from, to].map(|q| q.map(|c| f64::from(c) / length(q.map(f64::from))));
    let cosine: f64 = (0..4).map(|i| from[i] * to[i]).sum();
    let angle = cosine.abs().min(1.0).acos().max(1e-12);
    let weight = |share: f64| (share * angle).sin() / angle.sin();
    [0, 1, 2, 3].map(|i| weight(1.0 - alpha) * from[i] + weight(alpha) * cosine.signum() * to[i])
}

#[test]
fn a_life_runs_from_its_first_sample_until_just_before_its_death() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        tracker.advance(99.0).unwrap();
        assert_eq!(offered(tracker, everywhere()), []);
        tracker.snapshot(1, at(0.0, 0.0, 10.0), 100.0).unwrap();
        tracker.despawn(1, 104.0).unwrap();
        tracker.despawn(1, 106.0).unwrap();
        let times = [100f64.next_down(), 100.0, 104f64.next_down(), 104.0, 105.0];
        assert_eq!(times.map(|time| shoot(tracker, time, 0.0).is_some()), [false, true, true, false, false]);
        assert_eq!(offered(tracker, everywhere()), [1]);
        tracker.advance(140.0).unwrap();
        assert_eq!(offered(tracker, everywhere()), []);
        assert!(tracker.contains(1));
    });
}

#[test]
fn pose_at_clamps_and_says_so() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        assert!(tracker.pose_at(1, 100.0).is_none() && tracker.pose_at(2, 100.0).is_none());
        record(tracker, 1, 100..=104, |t| at(t, 0.0, 0.0));
        tracker.despawn(1, 105.0).unwrap();
        record(tracker, 1, 108..=110, |t| at(t, 0.0, 0.0));
        let times = [f64::NEG_INFINITY, 99.0, 100.0, 102.5, 105.0, 107.0, 108.0, 110.0, 111.0];
        let places = [100.0, 100.0, 100.0, 102.5, 104.0, 104.0, 108.0, 110.0, 110.0];
        let flags = [false, false, true, true, false, false, true, true, false];
        assert!(times.map(|time| x_and_flag(tracker, time)).into_iter().eq(places.into_iter().zip(flags)));
        assert!(tracker.pose_at(1, f64::NAN).is_none() && tracker.part_pose_at(1, 1, 102.0).is_none());

        tracker.advance(118.5).unwrap();
        assert_eq!([101.0, 102.5].map(|time| x_and_flag(tracker, time)), [(102.5, false), (102.5, true)]);
        tracker.despawn(1, 119.0).unwrap();
        tracker.advance(500.0).unwrap();
        assert_eq!([110.0, 490.0].map(|time| x_and_flag(tracker, time)), [(110.0, false); 2]);
    });
}

#[test]
fn a_retired_id_is_free_once_the_window_has_passed_it() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        record(tracker, 1, 100..=104, |_| at(0.0, 0.0, 10.0));
        tracker.retire(1, 105.0).unwrap();
        tracker.advance(120.5).unwrap();
        assert_hits(shoot(tracker, 104.5, 0.0).filter(|hit| hit.despawned), &[(1, 9.5)]);
        assert!(tracker.track(1, sphere(0.5)).is_err());
        tracker.advance(121.0).unwrap();
        assert!(!tracker.contains(1) && tracker.is_empty() && tracker.tree().is_empty());
        tracker.track(1, sphere(0.5)).unwrap();
    });
}

#[test]
fn ties_go_to_the_lower_id_and_then_the_lower_part() {
    let rng = &mut Rng::new(2);
    // Starting inside ties at 0, and starting outside ties at the surface.
    for depth in [0.0, 10.0] {
        let mut ids: Vec<u64> = (3..40).collect();
        ids.sort_by_cached_key(|_| rng.bits());
        on_every_stage(|tracker| {
            let parts = [vec![Part::new(sphere(0.5)).enabled(false)], vec![Part::new(sphere(0.5)); 10]].concat();
            for &id in &ids {
                if id.is_multiple_of(2) {
                    tracker.track_static(id, parts.clone(), at(0.0, 0.0, depth)).unwrap();
                } else {
                    tracker.track(id, parts.clone()).unwrap();
                    record(tracker, id, 100..=101, |_| at(0.0, 0.0, depth));
                }
            }
            let (rewind, ball, way) = (tracker.at(100.5).unwrap(), sphere(0.2), [0.0, 0.0, 100.0]);
            for (filter, lowest) in [(Filter::ALL, 3), (Filter::ALL.excluding(3), 4)] {
                let swept = tracker.sweep(&ball, Pose::IDENTITY, way, 100.0..101.0, &filter);
                let winners = [
                    rewind.cast_ray(ray(0.0, 0.0), &filter).map(|hit| (hit.id, hit.part)),
                    rewind.cast_shape(&ball, Pose::IDENTITY, way, &filter).map(|hit| (hit.id, hit.part)),
                    rewind.nearest([0.0; 3], 50.0, &filter).map(|near| (near.id, near.part)),
                    swept.unwrap().map(|impact| (impact.hit.id, impact.hit.part)),
                ];
                assert_eq!(winners, [Some((lowest, 1)); 4]);
                let near_miss = rewind.explain(ray(2.0, 0.0), &filter).near_miss.unwrap();
                assert_eq!((near_miss.id, near_miss.part), (lowest | 1, 1), "the even ids are static");
                let all = pierce(&rewind, &filter, Hits::EveryPart).into_iter().map(|hit| (hit.id, hit.part));
                assert!(all.eq((lowest..40).flat_map(|id| (1..11).map(move |part| (id, part)))));
                let firsts = pierce(&rewind, &filter, Hits::OnePerBody).into_iter().map(|hit| (hit.id, hit.part));
                assert!(firsts.eq((lowest..40).map(|id| (id, 1))));
            }
        });
    }
}

#[test]
fn between_finds_a_blend_that_lies_outside_the_aabbs_of_both_its_times() {
    let hit_between =
        |tracker: &Tracker, alpha, x| tracker.between(100.0, 116.0, alpha).unwrap().cast_ray(ray(x, 0.0), &Filter::ALL);
    on_every_stage(|tracker| {
        tracker.track(1, rod()).unwrap();
        record(tracker, 1, 90..=116, |t| yawed(if t < 108.0 { -45.0 } else { 45.0 }));
        assert_hits(hit_between(tracker, 0.5, 0.9), &[(1, 9.95)]);
    });
    // The old shape at the new place was never recorded.
    on_every_stage(|tracker| {
        tracker.track(1, Part::new(sphere(0.5)).offset(at(5.0, 0.0, 0.0))).unwrap();
        record(tracker, 1, 90..=104, |_| at(0.0, 0.0, 10.0));
        tracker.set_body(1, sphere(0.5), 104.0).unwrap();
        record(tracker, 1, 105..=116, |t| at(t - 104.0, 0.0, 10.0));
        assert_hits(hit_between(tracker, 0.96875, 16.625), &[(1, 9.5)]);
    });
}

#[test]
fn bounds_hold_the_rounding_of_a_far_root_and_a_local_pose_that_cancels_it() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.0)).unwrap();
        // The part stays at x = 100,000 but for rounding, which is coarser for the root than for the local pose.
        for (root, time) in [(2e5, 0.0), (2e5 + 100.0, 1.0)] {
            tracker.snapshot_parts(1, at(root, 0.0, 0.0), &[at(1e5 - root, 0.0, 0.0)], time).unwrap();
        }
        for time in (0..=97).map(|step| f64::from(step) / 97.0) {
            let place = cube(tracker.part_pose_at(1, 0, time).unwrap().pose.position(), 0.0);
            assert!(tracker.at(time).unwrap().bounds(1).unwrap().contains(place) && offered(tracker, place) == [1]);
        }
    });
}

#[test]
fn the_tree_covers_the_window_and_at_most_one_bucket_more() {
    for (buckets, padding) in [(1, 0.0), (2, 0.0), (4, 0.0), (4, 0.5), (5, 0.0), (16, 0.0), (60, 0.0)] {
        for stride in [1, 3, 7] {
            let mut tracker = Tracker::new(Config::new(16.0, 1.0).buckets(buckets).aabb_padding(padding)).unwrap();
            tracker.track(1, sphere(0.5)).unwrap();
            for now in (0..200u16).step_by(stride).map(f32::from) {
                tracker.snapshot(1, at(now, 0.0, 0.0), now.into()).unwrap();
                let bounds = tracker.tree().root_bounds().unwrap();
                let (tail, head) = (bounds.min()[0] + 0.5, bounds.max()[0] - 0.5);
                assert!(tail <= (now - 16.0).max(0.0) && head >= now, "{bounds:?} at {now}");
                let spare = padding + 0.01;
                // A bucket holds whole steps, so it is never shorter than one.
                let earliest = now - 16.0 - (16.0 / buckets as f32).max(stride as f32);
                assert!(tail >= earliest - spare && head <= now + spare, "{bounds:?} at {now}, {buckets}, {stride}");
            }
        }
    }
}

#[test]
fn a_rewind_reads_only_the_bucket_of_its_time() {
    let mut tracker = Tracker::new(Config::new(16.0, 1.0).buckets(8).aabb_padding(0.0)).unwrap();
    tracker.track(1, sphere(0.5)).unwrap();
    record(&mut tracker, 1, 0..=40, |t| at(t, 0.0, 0.0));
    for time in (48..=80u16).map(|halves| f32::from(halves) / 2.0) {
        let bounds = tracker.at(time.into()).unwrap().bounds(1).unwrap();
        assert!(bounds.contains(cube([time, 0.0, 0.0], 0.5)) && cube([time, 0.0, 0.0], 3.51).contains(bounds));
    }
}

#[test]
fn the_trees_proxies_carry_the_id_and_every_category_of_the_window() {
    on_every_stage(|tracker| {
        let part = |category| Part::new(sphere(0.5)).category(category);
        tracker.track_static(9, sphere(1.0), Pose::IDENTITY).unwrap();
        tracker.track(1, vec![part(0b0010), part(0b0100)]).unwrap();
        tracker.snapshot(1, Pose::IDENTITY, 100.0).unwrap();
        tracker.set_body(1, vec![part(0b0010), part(0b1000)], 101.0).unwrap();
        let proxies = |tracker: &Tracker, mask: Mask| -> Vec<_> {
            tracker.tree().iter().filter(|p| mask.matches(p.category())).map(|p| (p.data(), p.category())).collect()
        };
        assert_eq!(proxies(tracker, Mask::any(1)), [(9, 1)]);
        assert_eq!(proxies(tracker, Mask::any(!1)), [(1, 0b1110)]);
        tracker.advance(200.0).unwrap();
        assert_eq!(proxies(tracker, Mask::any(!1)), [(1, 0b1010)]);
    });
}

#[test]
fn only_samples_move_the_window_until_it_is_twice_as_long() {
    let events: [fn(&mut backcast::Tracker, f64) -> backcast::Result<()>; 3] = [
        |tracker, time| tracker.despawn(1, time),
        |tracker, time| tracker.retire(1, time),
        |tracker, time| tracker.set_body(1, sphere(1.0), time),
    ];
    for event in events {
        for (time, oldest) in [(101.0, 84.0), (116.0, 84.0), (120.0, 88.0)] {
            on_every_stage(|tracker| {
                tracker.track(1, sphere(0.5)).unwrap();
                record(tracker, 1, 70..=100, |t| at(t, 0.0, 10.0));
                event(tracker, time).unwrap();
                assert_eq!((tracker.oldest(), tracker.now()), (Some(oldest), Some(time)));
                assert_hits(shoot(tracker, oldest, oldest as f32), &[(1, 9.5)]);
                tracker.advance(time).unwrap();
                assert_eq!(tracker.oldest(), Some(time - 16.0));
            });
        }
    }
}

#[test]
fn the_end_of_a_blend_has_the_presence_and_the_shapes_of_its_end() {
    on_every_stage(|tracker| {
        for id in 1..=3 {
            tracker.track(id, sphere(0.5)).unwrap();
            tracker.snapshot(id, at(0.0, 0.0, 10.0 * id as f32), if id == 3 { 90.0 } else { 86.0 }).unwrap();
        }
        tracker.despawn(1, 87.0).and(tracker.set_body(2, sphere(1.0), 94.0)).unwrap();
        let hits =
            |alpha| pierce(&tracker.between(86.0, 94.0, alpha).unwrap(), &Filter::ALL, backcast::Hits::EveryPart);
        assert_hits(hits(1.0), &[(2, 19.0), (3, 29.5)]);
        assert_hits(hits(1.0f32.next_down()), &[(1, 9.5), (2, 19.5)]);
    });
}

#[test]
fn a_root_only_respawn_keeps_the_last_bones_however_long_the_death() {
    for respawn in [101, 105, 500] {
        on_every_stage(|tracker| {
            let head =
                |tracker: &backcast::Tracker| tracker.at(respawn.into()).unwrap().cast_ray(ray(5.0, 2.0), &Filter::ALL);
            tracker.track(1, sphere(0.5)).unwrap();
            tracker.snapshot_parts(1, at(0.0, 0.0, 10.0), &[at(0.0, 2.0, 0.0)], 100.0).unwrap();
            tracker.despawn(1, 101.0).unwrap();
            (101..respawn).for_each(|tick: u16| tracker.advance(tick.into()).unwrap());
            tracker.snapshot_root_only(1, at(5.0, 0.0, 10.0), respawn.into()).unwrap();
            assert_hits(head(tracker), &[(1, 9.5)]);
            tracker.reset(1).and(tracker.snapshot_root_only(1, at(5.0, 0.0, 10.0), respawn.into())).unwrap();
            assert_hits(head(tracker), MISS);
        });
    }
}
