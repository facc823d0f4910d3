//! A recording plays every shot with the live server's bits, whatever the tracker was told.

use crate::stage::*;
use backcast::{Attack, Change, Config, Filter, Mask, Playback, Played, Recorder, Snapshot, Tracker};
use backcast_testkit::{Story, View};
use std::collections::BTreeSet;

/// All that can be asked of a shot and of its tracker. As text, a NaN equals itself and -0 differs from 0.
fn answers(tracker: &Tracker, shot: (&backcast::Rewind<'_>, backcast::Ray, f32, &Filter<'_>)) -> [String; 2] {
    let (rewind, ray, radius, filter) = shot;
    let explanation = rewind.explain_sphere(ray, radius, filter);
    let poses = Vec::from_iter(BTreeSet::from_iter(tracker.ids()).into_iter().map(|id| (id, rewind.pose(id))));
    [
        format!("{:?}", explanation.hit),
        format!("{explanation:?} {poses:?} {:?}", (tracker.oldest(), tracker.now(), tracker.max_gap())),
    ]
}

/// The shots of a file that is whole.
fn play(file: &[u8], extra_window: f64) -> Vec<[String; 2]> {
    let (shots, is_whole) = play_any(file, extra_window);
    assert!(is_whole);
    shots
}

/// Also returns whether the file is whole. If it is not, that must be for lost calls.
fn play_any(file: &[u8], extra_window: f64) -> (Vec<[String; 2]>, bool) {
    let (mut playback, mut shots) = (Playback::with_longer_window(file, extra_window).unwrap(), Vec::new());
    while let Some(played) = playback.advance().unwrap() {
        if let Played::Shot(shot) = played {
            shot.tracker().validate().unwrap();
            shots.push(answers(shot.tracker(), (&shot.rewind(), shot.ray(), shot.radius(), &shot.filter())));
            assert_eq!(format!("{:?}", shot.resolve()), shots.last().unwrap()[0]);
        }
    }
    assert_eq!(playback.is_cut_short(), playback.has_lost_calls());
    (shots, !playback.is_cut_short())
}

/// A recorder that may start anywhere in a story, with what the live tracker answered.
struct Take {
    recorder: Recorder<Vec<u8>>,
    live: Vec<[String; 2]>,
}

impl Take {
    fn new() -> Self {
        Self { recorder: Recorder::new(Vec::new()).unwrap(), live: Vec::new() }
    }

    fn shoot(&mut self, story: &mut Story, tracker: &Tracker) -> backcast::Result<()> {
        let (view, filter, radius) = (story.view(), story.filter(), story.rng.pick(&[0.0, 0.0, 0.3]));
        let (ray, rewind, filter) = (story.ray(&story.brute.world(&view)), view.rewind(tracker), filter.filter());
        let filter = if story.rng.chance(0.2) { filter.entering_only() } else { filter };
        self.recorder.add_shot(&rewind, ray, radius, &filter)?;
        self.live.push(answers(tracker, (&rewind, ray, radius, &filter)));
        Ok(())
    }

    /// Returns the number of hits.
    fn check(self, window: f64, must_be_whole: bool) -> usize {
        let file = self.recorder.finish().unwrap();
        let ((played, is_whole), (with_longer_window, _)) = (play_any(&file, 0.0), play_any(&file, 2.5 * window));
        assert!(is_whole || !must_be_whole);
        assert_eq!((played.len(), with_longer_window.len()), (self.live.len(), self.live.len()));
        for ((live, played), longer) in self.live.iter().zip(played).zip(with_longer_window) {
            assert_eq!((&played, &longer[0]), (live, &live[0]));
        }
        self.live.iter().filter(|[hit, _]| hit != "None").count()
    }
}

fn run(seeds: std::ops::Range<u64>, cast: usize) {
    let (mut hits, count) = (0, seeds.end - seeds.start);
    for seed in seeds {
        println!("seed {seed}");
        let mut story = Story::new(seed, cast);
        let mut tracker = Tracker::new(story.config().buckets(7)).unwrap();
        let has_clones = seed % 2 == 0;
        // One recorder is updated after nearly every call, and the other seldom.
        let mut takes = [(Take::new(), 0.9), (Take::new(), 0.15)];
        for _ in 0..300 {
            let (call, accepted) = story.next_call();
            assert_eq!(call.apply(&mut tracker).is_ok(), accepted, "{call:?}");
            match story.rng.below(100) {
                0 if has_clones => tracker = tracker.clone(),
                1 => tracker.set_scenery(Mask::any(story.rng.category())),
                _ => {}
            }
            for (take, chance) in &mut takes {
                if story.rng.chance(*chance) {
                    take.recorder.update(&tracker).unwrap();
                }
                if tracker.now().is_some() && story.rng.chance(0.3 * *chance) {
                    take.shoot(&mut story, &tracker).unwrap();
                }
            }
        }
        hits += takes.into_iter().map(|(take, _)| take.check(story.window, !has_clones)).sum::<usize>();
    }
    assert!(hits as u64 > 20 * count, "{hits} hits");
}

#[test]
fn every_played_shot_has_the_live_bits() {
    run(0..40, 5);
    run(100..106, 40);
}

#[test]
#[ignore = "slow: many more stories"]
fn many_more_recordings_have_the_live_bits() {
    run(1000..1200, 6);
}

#[test]
fn a_played_tracker_records_on_as_the_live_one_would() {
    for seed in 0..30 {
        let (mut story, mut take) = (Story::new(seed, 5), Take::new());
        let mut tracker = Tracker::new(story.config()).unwrap();
        for _ in 0..100 {
            let _ = story.next_call().0.apply(&mut tracker);
            take.recorder.update(&tracker).unwrap();
        }
        let file = take.recorder.finish().unwrap();
        let mut playback = Playback::new(&file[..]).unwrap();
        while let Some(Played::Tick(tick)) = playback.advance().unwrap() {
            tracker = tick.tracker().clone();
        }
        for _ in 0..30 {
            let (call, accepted) = story.next_call();
            assert_eq!(call.apply(&mut tracker).is_ok(), accepted, "seed {seed}: {call:?}");
            if story.brute.span().is_some() {
                let view = View::at(story.time());
                let (world, rewind) = (story.brute.world(&view), view.rewind(&tracker));
                assert!(world.0.iter().all(|part| rewind.pose(part.id) == Some(part.root)), "seed {seed}");
            }
        }
    }
}

fn runner() -> Tracker {
    let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
    tracker.track(7, sphere(0.5)).unwrap();
    record(&mut tracker, 7, 100..=101, |t| at(t - 100.0, 0.0, 10.0));
    tracker
}

/// The times of a file's samples.
fn sample_times(file: &[u8]) -> Vec<f64> {
    let (mut playback, mut times) = (Playback::new(file).unwrap(), Vec::new());
    while let Some(played) = playback.advance().unwrap() {
        let Played::Tick(tick) = played else { continue };
        times.extend(tick.changes().iter().filter_map(|change| match *change {
            Change::Snapshot { time, .. } => Some(time),
            _ => None,
        }));
    }
    times
}

#[test]
fn a_recording_goes_on_whole_through_a_late_tick() {
    for delay in [0.3, 60.0, 1e9] {
        let mut tracker = Tracker::new(Config::new(0.25, 60.0)).unwrap();
        let (mut recorder, mut live) = (Recorder::new(Vec::new()).unwrap(), Vec::new());
        tracker.track(7, sphere(0.5)).unwrap();
        let times = Vec::from_iter((0..100).map(|tick| f64::from(tick) / 60.0 + if tick < 50 { 0.0 } else { delay }));
        for (tick, &now) in times.iter().enumerate() {
            tracker.snapshot(7, at(0.01 * tick as f32, 0.0, 10.0), now).unwrap();
            recorder.update(&tracker).unwrap();
            let view = tracker.at(now - 0.01).unwrap();
            recorder.add_shot(&view, ray(0.5, 0.0), 0.0, &Filter::ALL).unwrap();
            live.push(answers(&tracker, (&view, ray(0.5, 0.0), 0.0, &Filter::ALL)));
        }
        let file = recorder.finish().unwrap();
        assert_eq!(play(&file, 0.0), live);
        assert!(times.iter().all(|time| sample_times(&file).contains(time)));
    }
}

#[test]
fn a_recorder_that_is_updated_after_many_windows_loses_nothing_of_a_small_match() {
    let (mut tracker, mut recorder) = (runner(), Recorder::new(Vec::new()).unwrap());
    recorder.update(&tracker).unwrap();
    record(&mut tracker, 7, 102..=2000, |t| at(t, 0.0, 10.0));
    recorder.update(&tracker).unwrap();
    let file = recorder.finish().unwrap();
    assert!(play(&file, 0.0).is_empty() && sample_times(&file).into_iter().eq((100..=2000).map(f64::from)));
}

#[test]
fn a_forgotten_recorder_goes_on_but_its_file_is_not_whole() {
    for is_resumed in [false, true] {
        let (mut tracker, mut recorder) = (runner(), Recorder::new(Vec::new()).unwrap());
        recorder.add_shot(&tracker.at(100.0).unwrap(), ray(0.0, 0.0), 0.0, &Filter::ALL).unwrap();
        let mut live = vec![shoot(&tracker, 100.0, 0.0)];
        record(&mut tracker, 7, 102..=50_000, |_| at(0.0, 0.0, 20.0));
        if is_resumed {
            recorder.add_shot(&tracker.at(49_990.0).unwrap(), ray(0.0, 0.0), 0.0, &Filter::ALL).unwrap();
            live.push(shoot(&tracker, 49_990.0, 0.0));
        }
        let (played, is_whole) = play_any(&recorder.finish().unwrap(), 0.0);
        assert!(!is_whole && played.into_iter().map(|[hit, _]| hit).eq(live.iter().map(|hit| format!("{hit:?}"))));
    }
}

#[test]
fn a_change_of_tracker_loses_calls_only_if_its_window_has_passed_them() {
    let is_whole_after = |calls: &dyn Fn(&mut Tracker)| {
        let (tracker, mut recorder) = (runner(), Recorder::new(Vec::new()).unwrap());
        recorder.update(&tracker).unwrap();
        let mut clone = tracker.clone();
        calls(&mut clone);
        recorder.update(&clone).unwrap();
        play_any(&recorder.finish().unwrap(), 0.0).1
    };
    assert!(is_whole_after(&|tracker| record(tracker, 7, 102..=110, |t| at(t, 0.0, 10.0))));
    assert!(is_whole_after(&|tracker| tracker.snapshot(7, at(0.0, 0.0, 0.0), 500.0).unwrap()));
    assert!(!is_whole_after(&|tracker| record(tracker, 7, 102..=140, |t| at(t, 0.0, 10.0))));
    assert!(!is_whole_after(&|tracker| tracker.retire(7, 102.0).and(tracker.advance(140.0)).unwrap()));
}

#[test]
fn bodies_that_come_and_go_within_one_update_are_all_played() {
    let (mut tracker, mut recorder) = (runner(), Recorder::new(Vec::new()).unwrap());
    recorder.update(&tracker).unwrap();
    for size in 1..100 {
        tracker.set_body(7, backcast::Shape::wedge([size as f32; 3]).unwrap(), 101.0).unwrap();
    }
    recorder.add_shot(&tracker.at(101.0).unwrap(), ray(0.0, 0.0), 0.0, &Filter::ALL).unwrap();
    assert_eq!(play(&recorder.finish().unwrap(), 0.0)[0][0], format!("{:?}", shoot(&tracker, 101.0, 0.0)));
}

#[test]
fn a_longer_window_accepts_a_time_before_a_change_that_the_server_has_forgotten() {
    let (mut tracker, mut recorder) = (runner(), Recorder::new(Vec::new()).unwrap());
    tracker.track_static(8, sphere(0.5), at(5.0, 0.0, 10.0)).unwrap();
    for time in [105.0, 115.0, 125.0] {
        recorder.update(&tracker).unwrap();
        let change = |id| {
            if time == 115.0 { tracker.advance(time) } else { tracker.set_body(id, sphere(time as f32 / 105.0), time) }
        };
        [7, 8].into_iter().try_for_each(change).unwrap();
    }
    tracker.advance(125.0).unwrap();
    tracker.roll_back(120.0).unwrap();
    tracker.snapshot(7, at(2.0, 0.0, 10.0), 103.0).unwrap();
    tracker.set_body(8, sphere(2.0), 103.0).unwrap();
    for x in [2.0, 5.0] {
        recorder.add_shot(&tracker.at(110.0).unwrap(), ray(x, 0.0), 0.0, &Filter::ALL).unwrap();
    }
    let live = [2.0, 5.0].map(|x| shoot(&tracker, 110.0, x));
    assert_hits(live.into_iter().flatten(), &[(7, 9.0), (8, 8.0)]);
    let played = play(&recorder.finish().unwrap(), 100.0);
    assert_eq!([0, 1].map(|shot| played[shot][0].clone()), live.map(|hit| format!("{hit:?}")));
}

#[test]
fn a_refused_shot_leaves_the_recorder_working() {
    let (tracker, mut recorder) = (runner(), Recorder::new(Vec::new()).unwrap());
    let (world, all) = (tracker.at(100.0).unwrap(), Filter::ALL);
    assert!(recorder.add_shot(&world, ray(0.0, 0.0), -1.0, &all).is_err());
    assert!(recorder.add_attack(Attack::ray(&world, ray(0.0, 0.0), &all).by(1, f64::NAN)).is_err());
    recorder.add_shot(&world, ray(0.0, 0.0), 0.0, &all).unwrap();
    assert_eq!(play(&recorder.finish().unwrap(), 0.0).len(), 1);
}

#[test]
fn a_tick_lists_what_its_calls_changed() {
    let (mut tracker, mut recorder) = (runner(), Recorder::new(Vec::new()).unwrap());
    recorder.update(&tracker).unwrap();
    recorder.update(&tracker).unwrap();
    tracker.snapshot_many(vec![Snapshot::new(7, at(2.0, 0.0, 10.0))], 102.0).unwrap();
    tracker.roll_back(101.0).unwrap();
    tracker.set_body(7, sphere(1.0), 103.0).unwrap();
    tracker.retire(7, 104.0).unwrap();
    tracker.untrack(7).unwrap();
    recorder.update(&tracker).unwrap();
    recorder.update(&Tracker::new(Config::new(1.0, 1.0)).unwrap()).unwrap();

    let file = recorder.finish().unwrap();
    let (mut playback, mut ticks) = (Playback::new(&file[..]).unwrap(), Vec::new());
    while let Some(Played::Tick(tick)) = playback.advance().unwrap() {
        ticks.push((tick.tracker().now(), tick.changes().to_vec()));
    }
    let (id, snapshot) = (7, |time| Change::Snapshot { id: 7, time });
    let (set_body, despawn) = (Change::SetBody { id, time: 103.0 }, Change::Despawn { id, time: 104.0 });
    let expected = [
        (Some(101.0), vec![Change::Track { id }, snapshot(100.0), snapshot(101.0)]),
        (
            Some(104.0),
            vec![snapshot(102.0), Change::RollBack { time: 101.0 }, set_body, despawn, Change::Forget { id }],
        ),
        (None, vec![Change::Clear]),
    ];
    assert_eq!(ticks, expected);
}

#[test]
fn a_longer_window_reaches_further_back() {
    let (mut tracker, mut recorder) = (runner(), Recorder::new(Vec::new()).unwrap());
    for tick in 102..140 {
        record(&mut tracker, 7, tick..=tick, |t| at(t - 100.0, 0.0, 10.0));
        recorder.update(&tracker).unwrap();
    }
    recorder.add_shot(&tracker.at_clamped(115.0).unwrap(), ray(15.0, 0.0), 0.0, &Filter::ALL).unwrap();
    let file = recorder.finish().unwrap();
    for (extra, expected) in [(0.0, MISS), (10.0, &[(7, 9.5)])] {
        let (mut playback, mut hits) = (Playback::with_longer_window(&file[..], extra).unwrap(), Vec::new());
        while let Some(played) = playback.advance().unwrap() {
            if let Played::Shot(shot) = played {
                hits.extend(
                    shot.resolve()
                        .into_iter()
                        .chain(shot.rewind().shifted(-8.0).unwrap().cast_ray(shot.ray(), &shot.filter())),
                );
            }
        }
        assert_hits(hits, expected);
    }
    assert!([-1.0, f64::NAN].into_iter().all(|extra| Playback::with_longer_window(&file[..], extra).is_err()));
}
