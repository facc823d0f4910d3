//! `cast_ray_many` and `cast_ray_any_many` give each shot the answer that it would get alone.

use crate::rig::Rig;
use crate::stage::*;
use backcast::{Body, Config, Error, Filter, Hit, Part, Ray, Result, Tracker, When};
use backcast_testkit::{BruteHit, View};

fn answers<'f>(
    tracker: &Tracker,
    shots: impl Iterator<Item = (impl Into<When<'f>> + Clone, Ray, Filter<'f>)>,
) -> Vec<Result<Option<Hit>>> {
    let (shots, mut answers) = (Vec::from_iter(shots), Vec::new());
    tracker.cast_ray_many(shots.clone(), |index, answer| {
        assert_eq!(index, answers.len());
        answers.push(answer);
    });
    let mut blocked = Vec::new();
    tracker.cast_ray_any_many(shots, |index, answer| blocked.push((index, answer)));
    assert!(blocked.into_iter().eq(answers.iter().map(|answer| answer.clone().map(|hit| hit.is_some())).enumerate()));
    answers
}

#[test]
fn batches_of_any_size_equal_brute_force() {
    let mut hits = 0;
    for seed in 300..316 {
        let mut rig = Rig::new(seed, [4, 30][seed as usize % 2]);
        for count in [0, 1, 3, 4, 17, 63, 64, 65] {
            rig.play(30);
            let shot = |_| {
                let (time, filter) = (rig.story.time(), rig.story.filter());
                let world = rig.story.brute.world(&View::at(time)).filtered(&filter);
                let ray = rig.story.ray(&world);
                let own = world.cast_ray(ray).first().copied();
                let normal = rig.first().at(time).unwrap().cast_ray(ray, &filter.filter()).and_then(|hit| hit.normal);
                ((time, ray, filter), Result::Ok(own.map(|own| world.across_seams(own, normal, ray.translation()))))
            };
            let (shots, right): (Vec<_>, Vec<_>) = (0..count).map(shot).unzip();
            hits += right.iter().flatten().flatten().count();
            rig.each(|tracker| {
                let found = answers(tracker, shots.iter().map(|(time, ray, filter)| (*time, *ray, filter.filter())));
                let found = found.into_iter().map(|answer| answer.map(|hit| hit.map(BruteHit::from)));
                assert_eq!(Vec::from_iter(found), right);
            });
        }
    }
    assert!(hits > 500, "{hits}");
}

#[test]
fn views_of_every_kind_share_a_batch_with_times() {
    let mut hits = 0;
    for seed in 400..412 {
        let mut rig = Rig::new(seed, [4, 30][seed as usize % 2]);
        rig.play(80);
        let shots = Vec::from_iter((0..70).map(|_| {
            let (view, filter) = (rig.story.view(), rig.story.filter());
            let world = rig.story.brute.world(&view).filtered(&filter);
            let ray = rig.story.ray(&world);
            (view, ray, filter, world.cast_ray(ray).first().map(|hit| (hit.id, hit.part, hit.fraction)))
        }));
        hits += shots.iter().filter(|shot| shot.3.is_some()).count();
        rig.each(|tracker| {
            let views = Vec::from_iter(shots.iter().map(|shot| shot.0.rewind(tracker)));
            let in_views = || shots.iter().zip(&views).map(|(shot, view)| (view, shot.1, shot.2.filter()));
            let named = |answer: Result<Option<Hit>>| answer.unwrap().map(|hit| (hit.id, hit.part, hit.fraction));
            assert!(answers(tracker, in_views()).into_iter().map(named).eq(shots.iter().map(|shot| shot.3)));

            let mixed = in_views().zip(0..).map(|((view, ray, filter), number)| {
                let when = if number % 3 == 0 { When::Time(view.time()) } else { When::View(view) };
                (when, ray, if number % 2 == 0 { filter.entering_only() } else { filter })
            });
            let mixed = Vec::from_iter(mixed);
            let alone = mixed.iter().map(|(when, ray, filter)| match *when {
                When::View(view) => Ok(view.cast_ray(*ray, filter)),
                When::Time(time) => Ok(tracker.at(time)?.cast_ray(*ray, filter)),
                _ => unreachable!(),
            });
            assert_eq!(answers(tracker, mixed.iter().cloned()), Vec::from_iter(alone));
        });
    }
    assert!(hits > 200, "{hits}");
}

#[test]
fn a_view_answers_for_its_own_tracker_and_a_closure_may_cast_a_batch() {
    let with_ball_at = |z: f32| {
        let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
        tracker.track(1, sphere(0.5)).and_then(|()| tracker.snapshot(1, at(0.0, 0.0, z), 0.0)).unwrap();
        tracker
    };
    let (near, far) = (with_ball_at(10.0), with_ball_at(20.0));
    let distances = |answers: Vec<Result<Option<Hit>>>| {
        Vec::from_iter(answers.into_iter().map(|hit| hit.unwrap().unwrap().distance))
    };
    let views = [near.at(0.0).unwrap(), far.at(0.0).unwrap()];
    let shots = views.iter().cycle().take(8).map(|view| (view, ray(0.0, 0.0), Filter::ALL));
    assert_eq!(distances(answers(&near, shots)), [9.5, 19.5].repeat(4));

    let casts_again = |_, _| distances(answers(&far, (0..8).map(|_| (0.0, ray(0.0, 0.0), Filter::ALL)))) == [19.5; 8];
    let shots = (0..8).map(|_| (0.0, ray(0.0, 0.0), Filter::ALL.matching(&casts_again)));
    assert_eq!(distances(answers(&near, shots)), [9.5; 8]);
}

#[test]
fn a_bad_shot_spoils_no_other() {
    on_every_stage(|tracker| {
        let first = answers(tracker, (0..5).map(|_| (0.0, ray(0.0, 0.0), Filter::ALL)));
        assert_eq!(first, vec![Err(Error::NoTimeYet); 5]);
        tracker.track(1, sphere(0.5)).unwrap();
        record(tracker, 1, 100..=104, |t| at(t - 100.0, 0.0, 10.0));
        let shots = [(50.0, 0.0), (101.0, 1.0), (101.0, f32::NAN), (105.0, 0.0), (102.0, 2.0), (102.0, 0.0)];
        let found = answers(tracker, shots.into_iter().map(|(time, x)| (time, ray(x, 0.0), Filter::ALL)));
        let (old, new) = (Error::TooOld { time: 50.0, oldest: 88.0 }, Error::TooNew { time: 105.0, now: 104.0 });
        let distances = Vec::from_iter(found.into_iter().map(|answer| answer.map(|hit| hit.map(|hit| hit.distance))));
        assert_eq!(
            distances,
            [Err(old), Ok(Some(9.5)), Err(Error::NotFinite { what: "ray" }), Err(new), Ok(Some(9.5)), Ok(None)]
        );
    });
}

/// The lengths straddle what a batch takes at once, and what it takes at all.
#[test]
fn shots_down_a_queue_of_any_length_hit_its_first_body() {
    let wide: Body = (0..40u8).map(|x| Part::new(sphere(0.4)).offset(at(x.into(), 0.0, 0.0))).collect();
    for length in [1, 3, 4, 7, 15, 16, 17, 70, 3000u16] {
        let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
        for id in 0..length {
            tracker.track(id.into(), wide.clone()).unwrap();
            let z = 10.0 + 80.0 * f32::from(length - 1 - id) / f32::from(length);
            tracker.snapshot(id.into(), at(0.0, 0.0, z), 0.0).unwrap();
        }
        let found = answers(&tracker, (0..40u8).map(|x| (0.0, ray(x.into(), 0.0), Filter::ALL)));
        let struck = found.into_iter().map(|answer| answer.unwrap().map(|hit| (hit.id, hit.part)));
        assert!(struck.eq((0..40).map(|part| Some((u64::from(length) - 1, part)))), "{length} bodies");
    }
}
