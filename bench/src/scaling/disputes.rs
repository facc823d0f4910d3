//! Recording a match, playing it back, and explaining a shot.

use super::field::{WINDOW, ball};
use super::{compare, count};
use crate::rewind::figure::Figure;
use crate::rewind::history::History;
use crate::rewind::ours::{Backcast, Calls};
use crate::rewind::scene::{Scene, Shot};
use crate::runner::{Runner, Stopwatch};
use backcast::{Filter, Playback, Played, Pose, Recorder};
use backcast_testkit::Rng;
use std::io::Write;

/// Two windows are recorded before the clock starts.
const FIRST_TICK: usize = 32;
/// A round records about this many poses.
const POSES: usize = 640_000;
/// The plain case of a long playback spreads its ticks over this many.
const SPREAD: usize = 10;

pub(super) fn run(runner: &mut Runner) {
    for (figure, bodies, side) in
        [(Figure::runner(), 10, 40.0), (Figure::runner(), 1000, 316.0), (Figure::capsule(), 1000, 316.0)]
    {
        let (name, parts) = (format!("{bodies}x{}", figure.poses(0).len()), figure.poses(0).len());
        let (bodies, ticks) = runner.size((bodies, POSES / (bodies * parts)), (bodies.min(20), 10));
        let scene = Scene::new(figure, bodies, side, WINDOW, FIRST_TICK + ticks);
        let mut race = runner.race(&name, "recorder", ticks * scene.hitboxes());
        race.enter("backcast", || |watch| play(&scene, ticks, None::<Vec<u8>>, watch));
        race.enter("backcast-recorder", || {
            // Each round writes over the last one's file, so that the system's cost of fresh pages is not timed.
            let (scene, mut file) = (&scene, Vec::new());
            move |watch| {
                file.clear();
                play(scene, ticks, Some(&mut file), watch)
            }
        });
        race.run();
    }
    long_playback(runner);
    explain_in_level(runner);
}

/// Times the ticks after the first few: their frames, and with a file the recorder's updates too.
fn play(scene: &Scene, ticks: usize, file: Option<impl Write>, watch: &mut Stopwatch) -> f64 {
    /// Poses are worked out for this many at a time, off the clock, and are then in the cache as a server's are.
    const POSES_A_LAP: usize = 4096;
    let (mut ours, mut recorder) =
        (Backcast::new(scene, Calls::Batched), file.map(|file| Recorder::new(file).unwrap()));
    let (end, lap, mut poses) = (FIRST_TICK + ticks, (POSES_A_LAP / scene.hitboxes()).max(1), Vec::new());
    for first in (0..FIRST_TICK).chain((FIRST_TICK..end).step_by(lap)) {
        let ticks = first..if first < FIRST_TICK { first + 1 } else { end.min(first + lap) };
        scene.write_frames(ticks.clone(), &mut poses);
        let mut record = || {
            for (tick, frame) in ticks.clone().zip(poses.chunks(scene.hitboxes())) {
                ours.record(tick, frame);
                recorder.iter_mut().for_each(|recorder| recorder.update(&ours.tracker).unwrap());
            }
        };
        if first < FIRST_TICK { record() } else { watch.time(record) }
    }
    ours.shoot_all(&scene.shots(end - 1, 100))
}

fn long_playback(runner: &mut Runner) {
    let ticks = count(runner, 12_000);
    let scene = Scene::new(Figure::runner(), 10, 40.0, WINDOW, ticks);
    compare(runner, ("10x16", "playback"), ticks * scene.hitboxes(), |case| {
        let (files, mut ours, mut poses) = (case.pick(SPREAD, 1), Backcast::new(&scene, Calls::Batched), Vec::new());
        let mut recorder = Recorder::new(Vec::new()).unwrap();
        for tick in 0..ticks / files {
            scene.write_frames(tick..tick + 1, &mut poses);
            ours.record(tick, &poses);
            recorder.update(&ours.tracker).unwrap();
        }
        // As many bytes are read from as much memory in both cases.
        let copies = vec![recorder.finish().unwrap(); files];
        move |watch| {
            watch.time(|| copies.iter().map(|file| count_changes(file)).sum::<usize>() - files * scene.bodies) as f64
        }
    });
}

fn count_changes(file: &[u8]) -> usize {
    let (mut playback, mut count) = (Playback::new(file).unwrap(), 0);
    while let Some(Played::Tick(tick)) = playback.advance().unwrap() {
        count += tick.changes().len();
    }
    count
}

/// The statics pave the ground below the players' feet, so they stop only shots that have passed their target.
fn explain_in_level(runner: &mut Runner) {
    let (statics, scene) = (count(runner, 50_000), Scene::new(Figure::runner(), 100, 100.0, WINDOW, FIRST_TICK));
    let shots = scene.shots(FIRST_TICK - 1, count(runner, 1000));
    compare(runner, ("many-statics", "explain"), shots.len(), |case| {
        let (mut ours, mut poses, mut rng) = (Backcast::new(&scene, Calls::Batched), Vec::new(), Rng::new(1));
        for tick in 0..FIRST_TICK {
            scene.write_frames(tick..tick + 1, &mut poses);
            ours.record(tick, &poses);
        }
        for id in 0..case.pick(0, statics) as u64 {
            let place = [rng.range(-200.0, 200.0), -1.0, rng.range(-200.0, 200.0)];
            ours.tracker.track_static(1000 + id, ball(0.5), Pose::from_position(place)).unwrap();
        }
        let shots = &shots;
        move |watch| {
            let explain = |shot: &Shot| {
                let why =
                    ours.tracker.at(shot.time).unwrap().explain(shot.ray, &Filter::ALL.excluding(shot.shooter as u64));
                let victim = if why.blocked { why.behind } else { why.hit };
                victim.map(|hit| hit.distance).or(why.near_miss.map(|miss| miss.distance)).map_or(0.0, f64::from)
            };
            watch.time(|| shots.iter().map(explain).sum())
        }
    });
}
