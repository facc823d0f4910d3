//! A capture gives the same bits as the live tracker, and a damaged one is an error.

use crate::rig::Rig;
use crate::stage::*;
use backcast::{Capture, Cell, Config, Error, Filter, Pose, Ray, Shape, Tracker};
use backcast_testkit::damage::{bit_flips, extremes, resealed, truncations};
use backcast_testkit::{View, saved, small_capture};

#[test]
fn a_loaded_capture_resolves_and_explains_its_shots_as_the_live_tracker_did() {
    let mut hits = 0;
    for seed in 0..40 {
        let mut rig = Rig::new(seed, 10);
        rig.play(200);
        let mut capture = Capture::new(rig.first());
        let mut live = Vec::new();
        for _ in 0..12 {
            let story = &mut rig.story;
            let (view, filter, radius) = (story.view(), story.filter(), story.rng.pick(&[0.0, 0.0, 0.3]));
            let ray = story.ray(&story.brute.world(&view));
            let (rewind, filter) = (view.rewind(rig.first()), filter.filter());
            capture.add_shot(&rewind, ray, radius, &filter).unwrap();
            let explain_sphere = || rewind.explain_sphere(ray, radius, &filter);
            live.push((
                ray,
                radius,
                rewind.time(),
                if radius == 0.0 { rewind.explain(ray, &filter) } else { explain_sphere() },
            ));
        }
        let file = saved(&capture);
        let loaded = Capture::load(&file[..]).unwrap();
        assert!(file.starts_with(b"BKCTCAPT") && saved(&loaded) == file);
        assert_eq!(loaded.shots().len(), live.len());
        for (shot, live) in loaded.shots().zip(live) {
            assert_eq!(shot.resolve(), live.3.hit);
            hits += usize::from(live.3.hit.is_some());
            assert_eq!((shot.ray(), shot.radius(), shot.rewind().time(), shot.explain()), live);
        }
    }
    assert!(hits > 100);
}

#[test]
fn a_loaded_tracker_records_on_as_the_live_one_would() {
    for seed in 0..40 {
        let mut rig = Rig::new(seed, 6);
        for _ in 0..6 {
            rig.play(40);
            let mut tracker = Capture::load(&saved(&Capture::new(rig.first()))[..]).unwrap().tracker().clone();
            let mut story = rig.story.clone();
            for _ in 0..20 {
                tracker.validate().unwrap();
                if story.brute.span().is_some() {
                    let view = View::at(story.time());
                    let (world, filter) = (story.brute.world(&view), story.filter());
                    let ray = story.ray(&world);
                    let hit = view.rewind(&tracker).cast_ray(ray, &filter.filter());
                    assert_eq!(hit.map(Into::into), world.filtered(&filter).cast_ray(ray).first().copied());
                }
                let (call, accepted) = story.next_call();
                assert_eq!(call.apply(&mut tracker).is_ok(), accepted, "{call:?}");
            }
        }
    }
}

#[test]
fn every_kind_of_shape_gives_the_same_answers_once_loaded() {
    let cloud = (0..60).map(|i| [i * 7 % 11, i * 5 % 13, i * 3 % 7].map(|c| c as f32 * 0.3 - 1.0));
    let (triangles, hull) = ((0..9).map(|i| [i, i + 11, i + 30]), Shape::hull(cloud.clone()).unwrap());
    let cut = |cell: u32| [Cell::Plain, Cell::Flipped, Cell::Hole][cell as usize % 3];
    let field = Shape::heightfield_with(3, [1.0, 0.5], (0..9).map(|i| (i * 5 % 4) as f32 * 0.4), cut).unwrap();
    let shapes = [
        Shape::sphere(1.0),
        Shape::capsule(0.5, 1.0).unwrap().with_margin(0.25),
        Shape::cuboid([1.0, 2.0, 3.0]),
        Shape::cylinder(1.0, 2.0),
        Shape::ellipsoid([1.0, 2.0, 3.0]),
        hull.with_margin(0.1),
        Shape::compound([(hull.clone(), Pose::new([0.1, 0.2, 0.3], [1.0, 2.0, 3.0, 4.0]))]).unwrap().with_margin(0.5),
        Ok(hull),
        Shape::mesh(cloud.clone(), triangles.clone()),
        Shape::mesh_with(cloud, triangles, (0..9).map(|i| 1 << (i % 3 * 20))),
        field.scaled([-2.0, 1.0, 3.0]),
        Ok(field),
    ];
    let shoot = |tracker: &Tracker| {
        let rays = (0..50).map(|i| Ray::new([-9.0, i as f32 * 0.03, 0.2], [20.0, 0.1, 0.3]));
        rays.filter_map(|ray| tracker.at(0.0).unwrap().cast_ray(ray, &Filter::ALL)).collect::<Vec<_>>()
    };
    for shape in shapes {
        let mut live = Tracker::new(Config::new(1.0, 60.0)).unwrap();
        live.track_static(1, shape.unwrap(), Pose::IDENTITY).unwrap();
        live.advance(0.0).unwrap();
        assert!(!shoot(&live).is_empty());
        assert_eq!(shoot(Capture::load(&saved(&Capture::new(&live))[..]).unwrap().tracker()), shoot(&live));
    }
}

#[test]
fn names_survive_a_save() {
    let mut capture = small_capture();
    capture.set_name(1, None, "Zoë \"<b>\"\n");
    capture.set_name(1, Some(1), "");
    let loaded = Capture::load(&saved(&capture)[..]).unwrap();
    let names = [(1, None), (1, Some(1)), (77, None)].map(|(id, part)| loaded.name(id, part));
    assert_eq!(names, [Some("Zoë \"<b>\"\n"), Some(""), None]);
}

#[test]
fn a_shot_that_a_capture_could_not_replay_is_refused() {
    let mut capture = small_capture();
    let (before, mut later) = (saved(&capture), capture.tracker().clone());
    later.advance(1000.0).unwrap();
    assert!(capture.add_shot(&later.at(999.0).unwrap(), ray(0.0, 0.0), 0.0, &Filter::ALL).is_err());
    let tracker = capture.tracker().clone();
    let rewind = tracker.at(tracker.now().unwrap()).unwrap();
    for radius in [-1.0, f32::NAN, f32::INFINITY] {
        assert!(capture.add_shot(&rewind, ray(0.0, 0.0), radius, &Filter::ALL).is_err());
    }
    assert_eq!(saved(&capture), before);
    // A shot that is not finite may be kept or refused, but must not spoil the file.
    let _ = capture.add_shot(&rewind, Ray::new([f32::NAN; 3], [1.0; 3]), 0.0, &Filter::ALL);
    Capture::load(&saved(&capture)[..]).unwrap();
}

#[test]
fn a_truncated_or_corrupt_capture_is_refused() {
    let file = saved(&small_capture());
    for damaged in truncations(&file).map(<[u8]>::to_vec).chain(bit_flips(&file)) {
        let error = Capture::load(&damaged[..]).err();
        assert!(matches!(error, Some(Error::InvalidFile(_) | Error::UnsupportedVersion { .. })), "{error:?}");
    }
}

#[test]
fn damage_behind_a_right_checksum_is_refused_or_harmless() {
    let file = saved(&small_capture());
    for damaged in bit_flips(&file).chain(extremes(&file)) {
        match Capture::load(&resealed(damaged)[..]) {
            Ok(capture) => {
                capture.tracker().validate().unwrap();
                capture.shots().for_each(|shot| assert_eq!(shot.explain().hit, shot.resolve()));
            }
            Err(error) => assert!(matches!(error, Error::InvalidFile(_) | Error::UnsupportedVersion { .. }), "{error}"),
        }
    }
}

/// The file is `small_capture` as the first release saved it. Never write it anew.
#[test]
fn a_capture_of_version_1_opens_and_answers() {
    let capture = Capture::load(&include_bytes!("../../samples/v1.capture")[..]).unwrap();
    let shots: Vec<_> = capture.shots().collect();
    assert_hits(shots.iter().filter_map(|shot| shot.resolve()), &[(1, 9.75), (2, 19.0), (9, 30.0)]);
    assert!(shots[1].resolve().unwrap().despawned && shots[2].explain().blocked);
    let miss = shots[3].explain().near_miss.unwrap();
    assert_eq!((shots[3].rewind().time(), miss.id, miss.part), (106.0, 1, 1));
    assert!((miss.distance - 0.5).abs() < 1e-4 && (miss.time_offset.unwrap() + 2.5).abs() < 1e-3, "{miss:?}");
    assert_eq!((capture.name(1, None), capture.name(1, Some(0))), (Some("runner"), Some("head")));

    let tracker = capture.tracker();
    assert_eq!((tracker.window(), tracker.now(), tracker.len()), (16.0, Some(106.0), 5));
    assert_eq!(tracker.max_gap(), f64::INFINITY);
    assert_hits(shoot(tracker, 101.5, -19.75), &[(3, 5.0)]);
    assert_hits(shoot(tracker, 103.5, -9.0), &[(2, 19.5)]);
    assert_hits(shoot(tracker, 105.0, -9.0), &[(9, 30.0)]);
    assert_hits(tracker.at(105.0).unwrap().cast_ray(ray(4.0, 1.0), &Filter::ALL), &[(9, 30.0)]);
    assert_eq!(tracker.clone().snapshot(3, at(0.0, 0.0, 0.0), 107.0), Err(Error::Retired(3)));
}
