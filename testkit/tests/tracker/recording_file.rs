//! A recording's file: its sample, its size, and what a crash, damage or a full disk does to it.

use crate::stage::*;
use backcast::{Body, Config, Error, Filter, Hit, Part, Playback, Played, Pose, Recorder, Shape, Snapshot, Tracker};
use backcast_testkit::damage::{bit_flips, block_starts, extremes, truncations, with_blocks_resealed};
use backcast_testkit::{Rng, small_recording, time_rules_files};
use std::io::{self, Write};

/// The shots that play, and then whether the file was cut short, or the error.
fn play(file: &[u8]) -> (Vec<Option<Hit>>, backcast::Result<bool>) {
    let mut hits = Vec::new();
    let ending = Playback::new(file).and_then(|mut playback| {
        loop {
            match playback.advance() {
                Ok(Some(Played::Shot(shot))) => hits.push(shot.resolve()),
                Ok(Some(Played::Tick(tick))) => tick.tracker().validate().unwrap(),
                Ok(Some(_)) => {}
                Ok(None) => return Ok(playback.is_cut_short()),
                Err(error) => {
                    return Err(error).inspect_err(|error| assert_eq!(playback.advance().err().as_ref(), Some(error)));
                }
            }
        }
    });
    (hits, ending)
}

/// The file is `small_recording` as version 1 saves it.
#[test]
fn a_recording_of_version_1_opens_and_answers() {
    for file in [&include_bytes!("../../samples/v1.recording")[..], &small_recording()] {
        let (mut playback, mut shots, mut names) = (Playback::new(file).unwrap(), Vec::new(), Vec::new());
        while let Some(played) = playback.advance().unwrap() {
            match played {
                Played::Shot(shot) => shots.push((shot.explain(), shot.shooter(), shot.server_time())),
                Played::Name { id, part, name } => names.push(format!("{id} {part:?} {name} after {}", shots.len())),
                _ => {}
            }
        }
        let expected = [(1, 9.5), (2, 19.5), (9, 30.0), (1, 9.5), (1, 9.0), (1, 4.0)];
        assert_hits(shots.iter().filter_map(|shot| shot.0.hit), &expected);
        assert_eq!([0, 1].map(|index| (shots[index].1, shots[index].2)), [(Some(7), Some(6.0)), (None, None)]);
        assert!(shots[1].0.blocked && shots[4].0.hit.unwrap().despawned && !playback.is_cut_short());
        assert_eq!(names, ["1 None Ada after 0", "1 Some(0) head after 0", "1 None Bo after 5"]);
    }
}

#[test]
fn a_file_that_is_cut_at_any_byte_plays_every_whole_block() {
    let file = small_recording();
    let (all, starts) = (play(&file).0, block_starts(&file));
    let mut counts = Vec::new();
    for cut in truncations(&file) {
        let (hits, ending) = play(cut);
        let Some(&whole) = starts.iter().rfind(|&&start| start <= cut.len()) else {
            assert!(hits.is_empty() && matches!(ending, Err(Error::InvalidFile(_))));
            continue;
        };
        assert_eq!((&hits[..], ending), (&all[..play(&file[..whole]).0.len()], Ok(true)), "{} bytes", cut.len());
        // A power cut may leave zeros where the rest should be.
        let (padded_hits, ending) = play(&[cut, &[0; 4096]].concat());
        assert!(all.starts_with(&padded_hits) && padded_hits.len() >= hits.len() && ending.is_ok());
        counts.push(hits.len());
    }
    counts.dedup();
    assert_eq!(counts, [0, 3, 5]);
}

#[test]
fn damage_at_any_byte_is_an_error_and_changes_no_shot_that_is_played() {
    let file = small_recording();
    let (all, starts) = (play(&file).0, block_starts(&file));
    let without_a_block = starts.array_windows().map(|&[start, end]| [&file[..start], &file[end..]].concat());
    let with_one_twice = starts.array_windows().map(|&[start, end]| [&file[..end], &file[start..]].concat());
    let inner = starts.len() - 2;
    for damaged in bit_flips(&file).chain(without_a_block.take(inner)).chain(with_one_twice.take(inner)) {
        let (hits, ending) = play(&damaged);
        assert!(all.starts_with(&hits));
        assert!(matches!(ending, Err(Error::InvalidFile(_) | Error::UnsupportedVersion { .. })), "{ending:?}");
    }
    for damaged in extremes(&file).filter(|damaged| *damaged != file) {
        let (hits, ending) = play(&damaged);
        assert!(all.starts_with(&hits) && ending != Ok(false));
    }
}

#[test]
fn damage_behind_right_checksums_is_refused_or_harmless() {
    let [_, with_rests] = time_rules_files();
    for file in [small_recording(), with_rests] {
        assert_eq!(with_blocks_resealed(file.clone()), file);
        for damaged in bit_flips(&file).chain(extremes(&file)) {
            let (_, ending) = play(&with_blocks_resealed(damaged));
            assert!(
                matches!(ending, Ok(_) | Err(Error::InvalidFile(_) | Error::UnsupportedVersion { .. })),
                "{ending:?}"
            );
        }
    }
}

#[test]
fn no_byte_beyond_a_whole_recording_is_read() {
    let twice = small_recording().repeat(2);
    let mut rest = &twice[..];
    let mut playback = Playback::new(&mut rest).unwrap();
    while playback.advance().unwrap().is_some() {}
    assert_eq!(rest, small_recording());
}

/// It takes bytes up to a limit, fails once, and would then take more.
struct FullDisk<'a> {
    file: &'a mut Vec<u8>,
    limit: usize,
}

impl Write for FullDisk<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.limit - self.file.len() {
            0 => {
                self.limit = usize::MAX;
                Err(io::ErrorKind::StorageFull.into())
            }
            room => self.file.write(&bytes[..bytes.len().min(room)]),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_failed_write_is_an_error_from_then_on_and_leaves_the_tracker_alone() {
    for limit in (12..900).step_by(7) {
        let (mut file, mut tracker) = (Vec::new(), Tracker::new(Config::new(16.0, 1.0)).unwrap());
        let mut recorder = Recorder::new(FullDisk { file: &mut file, limit }).unwrap();
        tracker.track(7, sphere(0.5)).unwrap();
        let mut outcomes = Vec::new();
        for tick in 0..8 {
            record(&mut tracker, 7, tick..=tick, |_| at(0.0, 0.0, 10.0));
            let shoot = |recorder: &mut Recorder<_>| {
                recorder.add_shot(&tracker.at(tick.into())?, ray(0.0, 0.0), 0.0, &Filter::ALL)
            };
            outcomes.push(shoot(&mut recorder).and(recorder.update(&tracker)));
            assert_hits(crate::stage::shoot(&tracker, tick.into(), 0.0), &[(7, 9.5)]);
        }
        let written = outcomes.iter().take_while(|outcome| outcome.is_ok()).count();
        let is_full = |error: Option<&Error>| matches!(error, Some(Error::Io { kind: io::ErrorKind::StorageFull, .. }));
        assert!(outcomes[written..].iter().all(|outcome| is_full(outcome.as_ref().err())));
        assert!(is_full(recorder.finish().err().as_ref()));
        let (hits, ending) = play(&file);
        assert_eq!((hits.len(), ending, file.len()), (written, Ok(true), limit));
    }
}

/// The bytes that a recording grows by for each of 50 ticks, once it is under way.
fn bytes_per_tick(tracker: &mut Tracker, mut tick: impl FnMut(&mut Tracker, f64)) -> usize {
    let [short, long] = [50, 100].map(|ticks| {
        let (mut tracker, mut recorder) = (tracker.clone(), Recorder::new(Vec::new()).unwrap());
        for time in 1..=ticks {
            tick(&mut tracker, f64::from(time) / 60.0);
            recorder.update(&tracker).unwrap();
        }
        recorder.finish().unwrap().len()
    });
    (long - short).div_ceil(50)
}

#[test]
fn a_pose_takes_at_most_32_bytes_and_a_body_with_no_call_nothing() {
    let mut rng = Rng::new(1);
    for (bodies, parts) in [(8, 1), (5000, 1), (1, 16), (10, 16), (100, 2)] {
        let (mut tracker, body) =
            (Tracker::new(Config::new(0.25, 60.0)).unwrap(), Body::from(vec![Part::new(sphere(0.5)); parts]));
        let (ids, locals) =
            (Vec::from_iter((0..bodies).map(|_| rng.bits())), Vec::from_iter((0..parts).map(|_| rng.pose(1.0))));
        ids.iter().for_each(|&id| tracker.track(id, body.clone()).unwrap());
        let snapshot = |&id: &u64| {
            if parts == 1 { Snapshot::new(id, locals[0]) } else { Snapshot::with_parts(id, locals[0], &locals) }
        };
        let frame = |tracker: &mut Tracker, time| {
            tracker.snapshot_many(Vec::from_iter(ids.iter().map(snapshot)), time).unwrap()
        };
        let singly = |tracker: &mut Tracker, time| {
            ids.iter().rev().for_each(|id| tracker.snapshot_many(vec![snapshot(id)], time).unwrap())
        };
        let (bytes, poses) = (bytes_per_tick(&mut tracker, frame), bodies * if parts == 1 { 1 } else { parts + 1 });
        assert!(bytes <= 32 * poses, "{bytes} bytes for {bodies} bodies of {parts} parts");
        assert_eq!(bytes_per_tick(&mut tracker, singly), bytes);

        for id in 0..500 {
            tracker.track(id, body.clone()).and_then(|()| tracker.snapshot(id, Pose::IDENTITY, 0.0)).unwrap();
            tracker.track_static(1000 + id, body.clone(), Pose::IDENTITY).unwrap();
        }
        assert_eq!(bytes_per_tick(&mut tracker, frame), bytes);
        assert_eq!(bytes_per_tick(&mut tracker, |_, _| {}), 0);
    }
}

#[test]
fn a_mesh_is_stored_once_however_it_comes_back() {
    let (vertices, triangles) = backcast_testkit::shapes::closed_mesh(&mut Rng::new(1), 20);
    let (mesh_bytes, rock) = (36 * triangles.len(), Shape::mesh(vertices, triangles).unwrap());
    let (mut tracker, mut recorder) =
        (Tracker::new(Config::new(16.0, 1.0)).unwrap(), Recorder::new(Vec::new()).unwrap());
    for id in 0..40 {
        tracker.track_static(id, rock.scaled([1.0 + id as f32; 3]).unwrap(), Pose::IDENTITY).unwrap();
        tracker.set_body(0, rock.clone(), id as f64).unwrap();
        tracker = if id % 10 == 0 { tracker.clone() } else { tracker };
        recorder.update(&tracker).unwrap();
    }
    let file = recorder.finish().unwrap();
    // Each clone has its statics written again, but for their triangles.
    assert!(file.len() < mesh_bytes + 20_000, "{} bytes", file.len());
    assert_eq!(play(&file).1, Ok(false));
}
