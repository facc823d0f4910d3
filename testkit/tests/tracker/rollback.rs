//! A tracker that guessed wrong and rolled back is one that never guessed.

use crate::stage::*;
use backcast::{Capture, Config, Error, Filter, Hits, Part, Pose, Tracker};
use backcast_testkit::{Call, Story, everywhere, saved};

/// Many answers about a story's world, as text, so that trackers can be compared bit for bit.
fn answers(tracker: &Tracker, mut story: Story) -> Vec<String> {
    let (view, filter, shape) = (story.view(), story.filter(), story.rng.pick(&story.shapes));
    let (ray, rewind, filter) = (story.ray(&story.brute.world(&view)), view.rewind(tracker), filter.filter());
    let (mut hits, times) = (Vec::new(), [story.time(), story.time()]);
    rewind.cast_ray_all(ray, &filter, Hits::EveryPart, &mut hits);
    let (from, during) = (Pose::from_position(ray.origin()), times[0].min(times[1])..times[0].max(times[1]));
    let impact = tracker.sweep(&sphere(0.1), from, ray.translation(), during, &filter);
    let read_back = |id: &u64| format!("{:?} {:?}", rewind.pose(*id), tracker.part_pose_at(*id, 0, times[0]));
    let casts = format!("{hits:?} {:?} {impact:?}", rewind.cast_shape(&shape, from, ray.translation(), &filter));
    story.brute.ids().iter().map(read_back).chain([casts]).collect()
}

/// Makes a few calls of another future, all of which a rollback to `now` undoes. Returns how many were accepted.
fn guess(tracker: &mut Tracker, mut future: Story, now: f64) -> usize {
    let latest = now + 0.9 * future.window;
    future.rng.bits();
    let mut calls = Vec::new();
    for (call, _) in (0..12).map(|_| future.next_call()) {
        let is_undone = call.time().map_or(matches!(call, Call::MarkTeleport(_)), |time| now < time && time < latest);
        calls.extend(is_undone.then_some(call));
    }
    calls.iter().filter(|call| call.apply(tracker).is_ok()).count()
}

#[test]
fn wrong_guesses_leave_no_trace_in_any_answer() {
    let mut undone = 0;
    for seed in 0..60 {
        println!("seed {seed}");
        let mut story = Story::new(seed, 6);
        let config = story.config().buckets(story.rng.pick(&[1, 4, 16]));
        let (mut sure, mut guesser) = (Tracker::new(config).unwrap(), Tracker::new(config).unwrap());
        for _ in 0..80 {
            for _ in 0..3 {
                let (call, accepted) = story.next_call();
                assert_eq!([&mut sure, &mut guesser].map(|tracker| call.apply(tracker).is_ok()), [accepted; 2]);
            }
            let Some(now) = sure.now() else { continue };
            undone += guess(&mut guesser, story.clone(), now);
            // The other tracker's window must start where this one's does, and it is told nothing else.
            let (reached, rollback) = (Call::Advance(guesser.now().unwrap()), Call::RollBack(now));
            for call in [reached, rollback] {
                assert!(story.brute.apply(&call) && call.apply(&mut sure).is_ok() && call.apply(&mut guesser).is_ok());
            }
            guesser.validate().unwrap();
            assert_eq!(answers(&guesser, story.clone()), answers(&sure, story.clone()));
            assert!(saved(&Capture::new(&guesser)) == saved(&Capture::new(&sure)));
        }
    }
    assert!(undone > 10_000, "{undone}");
}

#[test]
fn calls_at_the_time_stay_and_every_body_accepts_it_again() {
    on_every_stage(|tracker| {
        for id in 1..=3 {
            tracker.track(id, sphere(0.5)).unwrap();
            record(tracker, id, 100..=104, |_| at(2.0 * id as f32, 0.0, 10.0));
        }
        tracker.despawn(1, 104.0).unwrap();
        tracker.retire(2, 105.0).unwrap();
        tracker.set_body(3, sphere(1.0), 106.0).unwrap();
        tracker.roll_back(104.0).unwrap();
        assert_eq!((tracker.oldest(), tracker.now()), (Some(88.0), Some(104.0)));
        assert_hits([2.0, 4.0, 6.0].into_iter().filter_map(|x| shoot(tracker, 104.0, x)), &[(2, 9.5), (3, 9.5)]);
        assert!(shoot(tracker, 103.0, 2.0).unwrap().despawned && !shoot(tracker, 103.0, 4.0).unwrap().despawned);
        (1..=3).for_each(|id| tracker.snapshot(id, Pose::IDENTITY, 104.0).unwrap());
    });
}

#[test]
fn a_mark_is_undone_unless_a_remaining_sample_has_used_it() {
    on_every_stage(|tracker| {
        for (id, used_at) in [(1, Some(102.0)), (2, Some(103.0)), (3, None)] {
            tracker.track(id, sphere(0.5)).unwrap();
            tracker.snapshot(id, Pose::IDENTITY, 100.0).unwrap();
            tracker.mark_teleport(id).unwrap();
            used_at.into_iter().for_each(|time| tracker.snapshot(id, at(8.0, 0.0, 0.0), time).unwrap());
        }
        tracker.roll_back(102.0).unwrap();
        (1..=3).for_each(|id| tracker.snapshot(id, at(8.0, 0.0, 0.0), 104.0).unwrap());
        assert_eq!([1, 2, 3].map(|id| tracker.at(101.0).unwrap().pose(id).unwrap().position()[0]), [0.0, 2.0, 2.0]);
    });
}

#[test]
fn the_start_of_the_window_never_moves_back_until_a_clear() {
    on_every_stage(|tracker| {
        assert_eq!((tracker.oldest(), tracker.roll_back(0.0)), (None, Err(Error::NoTimeYet)));
        tracker.advance(100.0).unwrap();
        tracker.roll_back(90.0).unwrap();
        tracker.advance(99.0).unwrap();
        assert_eq!(tracker.roll_back(83.0), Err(Error::TooOld { time: 83.0, oldest: 84.0 }));
        assert_eq!(tracker.roll_back(100.0), Err(Error::TooNew { time: 100.0, now: 99.0 }));
        assert!(matches!(tracker.roll_back(f64::NAN), Err(Error::NotFinite { .. })));
        assert_eq!((tracker.oldest(), tracker.at_clamped(0.0).unwrap().time()), (Some(84.0), 84.0));
        tracker.advance(101.0).unwrap();
        assert_eq!(tracker.oldest(), Some(85.0));
        tracker.clear();
        tracker.advance(0.0).unwrap();
        assert_eq!(tracker.oldest(), Some(-16.0));
    });
}

#[test]
fn tracking_forgetting_and_a_retirement_that_has_left_the_window_stay_done() {
    on_every_stage(|tracker| {
        for id in 1..=3 {
            tracker.track(id, sphere(0.5)).unwrap();
            tracker.snapshot(id, Pose::IDENTITY, 80.0).unwrap();
        }
        tracker.retire(1, 84.0).unwrap();
        tracker.advance(100.0).unwrap();
        tracker.untrack(2).unwrap();
        tracker.reset(3).unwrap();
        tracker.track(4, sphere(0.5)).unwrap();
        tracker.snapshot(4, Pose::IDENTITY, 100.0).unwrap();
        tracker.roll_back(84.0).unwrap();
        assert_eq!([1, 2, 3, 4].map(|id| tracker.contains(id)), [false, false, true, true]);
        assert!(tracker.at(84.0).unwrap().ids().next().is_none() && offered(tracker, everywhere()).is_empty());
    });
}

#[test]
fn a_static_body_gets_its_old_shape_back() {
    on_every_stage(|tracker| {
        tracker.track_static(1, Part::new(sphere(1.0)).enabled(false), at(0.0, 0.0, 10.0)).unwrap();
        tracker.set_body(1, sphere(2.0), 101.0).unwrap();
        tracker.set_body(1, sphere(3.0), 103.0).unwrap();
        let later = tracker.clone();
        tracker.roll_back(102.0).unwrap();
        tracker.advance(104.0).unwrap();
        assert_hits(shoot(tracker, 104.0, 0.0), &[(1, 8.0)]);
        tracker.roll_back(100.0).unwrap();
        tracker.advance(104.0).unwrap();
        assert_hits(shoot(tracker, 104.0, 0.0), MISS);
        assert_hits(later.at(103.0).unwrap().cast_ray(ray(0.0, 0.0), &Filter::ALL), &[(1, 7.0)]);
    });
}

#[test]
fn a_sleeping_body_moves_on_after_a_rollback_to_the_start_of_the_window() {
    for rested_from in 100..110 {
        on_every_stage(|tracker| {
            tracker.track(1, sphere(0.5)).unwrap();
            record(tracker, 1, 90..=rested_from, |_| at(0.0, 0.0, 10.0));
            let mut now = f64::from(rested_from);
            for _ in 0..24 {
                now += 1.0;
                tracker.advance(now).unwrap();
                let (mut replay, oldest) = (tracker.clone(), tracker.oldest().unwrap().max(rested_from.into()));
                replay.roll_back(oldest).unwrap();
                replay.snapshot(1, at(5.0, 0.0, 10.0), oldest + 0.01).unwrap();
                assert_hits(shoot(&replay, oldest + 0.01, 5.0), &[(1, 9.5)]);
            }
        });
    }
}

#[test]
fn a_rollback_finds_each_body_of_a_crowd_whose_slots_have_changed() {
    let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
    for id in 0..2000 {
        tracker.track(id, sphere(0.5)).unwrap();
        tracker.snapshot(id, Pose::IDENTITY, 100.0).unwrap();
    }
    for id in (1900..2000).rev() {
        tracker.despawn(id, 102.0).unwrap();
        tracker.untrack(18 * (id - 1900)).unwrap();
    }
    tracker.roll_back(101.0).unwrap();
    tracker.advance(103.0).unwrap();
    assert_eq!(tracker.at(103.0).unwrap().ids().count(), 1900);
}

#[test]
fn a_body_whose_return_is_undone_is_freed_again() {
    on_every_stage(|tracker| {
        tracker.track(1, sphere(0.5)).unwrap();
        tracker.snapshot(1, Pose::IDENTITY, 0.0).unwrap();
        tracker.despawn(1, 1.0).unwrap();
        tracker.advance(100.0).unwrap();
        tracker.snapshot(1, Pose::IDENTITY, 100.0).unwrap();
        tracker.roll_back(99.0).unwrap();
        assert!(offered(tracker, everywhere()).is_empty());
    });
}
