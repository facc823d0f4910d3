//! `backcast diagnose` finds the errors that are planted in a match, and none in a sound one.

use crate::harness::Sandbox;
use crate::range::Range;
use backcast::{Config, Filter, Pose, Ray, Recorder, Shape, Tracker};
use glam::Vec3;
use serde_json::{Value, json};
use std::fs::{self, File};

const SHARED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data");

/// A demo's trace, whose shots can be given other rewinds.
struct Demo {
    sandbox: Sandbox,
    shots: String,
}

impl Demo {
    fn new(seed: u64, seconds: u32) -> Self {
        let sandbox = Sandbox::new();
        sandbox.output(&format!("demo --seconds {seconds} --seed {seed} --out match"));
        Self { shots: sandbox.read("match/shots.csv"), sandbox }
    }

    /// `rewind` gets each shooter and its true rewind.
    fn diagnose(&self, rewind: impl Fn(u64, f64) -> f64) -> Value {
        let rows = self.shots.lines().map(|row| {
            let mut cells: Vec<String> = row.split(',').map(String::from).collect();
            if let (Ok(shooter), Ok(truth)) = (cells[1].parse(), cells[8].parse()) {
                cells[8] = rewind(shooter, truth).to_string();
            }
            cells.join(",") + "\n"
        });
        self.sandbox.write("match/shots.csv", rows.collect::<String>());
        self.sandbox.json("diagnose match")
    }
}

#[track_caller]
fn assert_near(found: &Value, expected: f64, tolerance: f64) {
    assert!(found.as_f64().is_some_and(|found| (found - expected).abs() <= tolerance), "{found}, not {expected}");
}

/// Such as "shooter 3 one_client".
fn findings(report: &Value) -> Vec<String> {
    let words = |found: &Value| format!("{} {} {}", found["kind"], found["shooter"], found["cause"]);
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|found| words(found).replace('"', "").replace(" null", ""))
        .collect()
}

fn check_planted_errors(seed: u64, errors: &[f64]) {
    let demo = Demo::new(seed, 90);
    let sound = demo.diagnose(|_, truth| truth);
    assert_eq!((&sound["result"], &sound["offset"]), (&json!("nothing_found"), &json!(0.0)), "seed {seed}");
    for &error in errors {
        let report = demo.diagnose(|_, truth| truth + error);
        assert_near(&report["offset"], -error, 0.005);
        assert_near(&report["offset_ticks"], -60.0 * error, 0.3);
        let cause = if error.abs() < 0.02 {
            "one_tick"
        } else if error < 0.0 {
            "missing_term"
        } else {
            "doubled_term"
        };
        assert_eq!(findings(&report), [format!("constant {cause}")], "seed {seed}");
        assert_near(&report["hits_with_offset"], sound["hits"].as_f64().unwrap(), 40.0);
    }
    let (culprit, error) = (seed % 10, errors[seed as usize % errors.len()]);
    let report = demo.diagnose(|shooter, truth| if shooter == culprit { truth + error } else { truth });
    assert_eq!((findings(&report), &report["offset"]), (vec![format!("shooter {culprit} one_client")], &json!(0.0)));
    assert_near(&report["by_shooter"][culprit as usize]["offset"], -error, 0.005);
}

#[test]
#[ignore = "slow: it diagnoses many matches"]
fn an_error_in_every_rewind_or_in_one_shooters_is_found_to_within_5_ms() {
    check_planted_errors(1, &[0.017, -0.05]);
}

#[test]
#[ignore = "slow: more matches"]
fn planted_errors_are_found_in_more_matches() {
    (2..5).for_each(|seed| check_planted_errors(seed, &[-0.017, 0.05, -0.1]));
}

#[test]
fn an_error_that_follows_lag_is_told_from_a_constant_one() {
    let demo = Demo::new(5, 30);
    assert_eq!(
        findings(&demo.diagnose(|_, truth| truth / 2.0)),
        ["constant missing_round_trip", "lag missing_round_trip"]
    );
    let capped = demo.diagnose(|_, truth| truth.min(0.12));
    assert_eq!((findings(&capped), &capped["offset"]), (vec!["lag cap".into()], &json!(0.0)));
    assert_eq!(findings(&demo.diagnose(|_, _| 0.0))[0], "constant no_rewind");
}

#[test]
fn an_error_beyond_what_is_tried_has_no_margin() {
    let demo = Demo::new(5, 20);
    let (report, text) = (demo.diagnose(|_, truth| truth + 0.4), demo.sandbox.output("diagnose match"));
    assert_eq!((&report["offset"], &report["margin"]), (&json!(-0.3), &Value::Null));
    assert!(text.contains("by at least 300.0 ms") && !text.contains("within") && !text.contains("-300.0 ±"), "{text}");
}

/// `BACKCAST_MATCHES=200` gives the figure in the manual.
#[test]
fn an_aim_that_wanders_is_no_error() {
    let (sandbox, matches) =
        (Sandbox::new(), std::env::var("BACKCAST_MATCHES").map_or(3, |count| count.parse().unwrap()));
    let is_accused = |&seed: &u64| {
        let (wander, seconds) = ([2.0, 0.7, 1.4, 0.0, 0.3][seed as usize % 5], [30, 15, 60, 120][seed as usize % 4]);
        let report = Range { seed, players: 10, seconds, wander, has_pauses: seed % 3 == 1, ..Range::default() }
            .diagnose(&sandbox);
        println!(
            "seed {seed}, {seconds} s, wander {wander} s: {} {} ± {}",
            report["result"], report["estimate"], report["margin"]
        );
        report["result"] == "found"
    };
    let accused = Vec::from_iter((0..matches).filter(is_accused));
    assert!(accused.len() as u64 <= matches / 200, "{accused:?}");
}

#[test]
fn an_error_is_found_through_an_aim_that_wanders() {
    let report =
        Range { players: 10, seconds: 30, wander: 1.4, error: 0.04, ..Range::default() }.diagnose(&Sandbox::new());
    assert_eq!((findings(&report), &report["evidence"]), (vec!["constant missing_term".into()], &json!("aim")));
    assert_near(&report["offset_ms"], 40.0, 8.0);
}

#[test]
fn claims_tell_a_habit_from_an_error_of_one_tick_in_100_shots() {
    let sandbox = Sandbox::new();
    for (seed, (players, seconds)) in (0..12).zip([(1, 10), (2, 5), (5, 2)].into_iter().cycle()) {
        let trailing = Range {
            seed,
            players,
            seconds,
            wander: 0.3,
            trail: 0.05,
            claims: Some(|_| Vec3::ZERO),
            ..Range::default()
        };
        let sound = trailing.diagnose(&sandbox);
        assert!(
            sound["result"] == "nothing_found" && sound["evidence"] == "claims" && sound["shots"] == 100,
            "{sound}"
        );
        assert_eq!(sound["claims"], sound["claims_that_fit"]);
        let ticks = if seed % 2 == 0 { 1.0 } else { -1.0 };
        let report = Range { error: ticks / 60.0, ..trailing }.diagnose(&sandbox);
        assert_eq!(findings(&report), ["constant one_tick"], "seed {seed}");
        assert_near(&report["offset_ticks"], ticks, 0.1);
        println!("{} {}", sound["estimate"], report["offset_ticks"]);
    }
    let text = sandbox.output("diagnose range.recording");
    assert!(
        text.contains("found: every rewind is 1") && text.contains("no difference in poses") && !text.contains("habit"),
        "{text}"
    );
}

#[test]
fn claims_tell_other_poses_from_another_time() {
    let (sandbox, range) =
        (Sandbox::new(), Range { players: 4, seconds: 15, wander: 0.7, trail: 0.05, ..Range::default() });
    let found =
        |error, offset: fn(u64) -> Vec3| findings(&Range { error, claims: Some(offset), ..range }.diagnose(&sandbox));
    assert_eq!(found(0.0, |_| Vec3::Z * 0.08), ["poses other_poses"]);
    assert_eq!(found(0.0, |_| Vec3::Z * -0.08), ["poses other_poses"]);
    assert_eq!(found(0.05, |_| Vec3::Z * 0.08), ["constant missing_term", "poses other_poses"]);
    assert_eq!(found(0.0, |lane| Vec3::Y * if lane == 2 { 30.0 } else { 0.0 }), ["poses 102 unrelated_claims"]);
}

/// A runner's input stalls for 0.4 s from tick 100, and it then makes up the way. From tick 200 it stands as long, and is
/// then five times as far.
#[test]
fn an_input_that_stalls_and_catches_up_is_no_teleport() -> backcast::Result<()> {
    let (sandbox, mut tracker) = (Sandbox::new(), Tracker::new(Config::new(16.0, 1.0))?);
    let mut recorder = Recorder::new(File::create(sandbox.path("stall.recording"))?)?;
    [1, 2].into_iter().try_for_each(|id| tracker.track(id, Shape::sphere(0.3)?))?;
    recorder.set_time_unit(1.0 / 60.0)?;
    for tick in 0..300u16 {
        let is_stalled = tick >= 100 && tick % 100 < 24;
        let x =
            0.1 * f32::from(if is_stalled { tick / 100 * 100 } else { tick }) + if tick >= 224 { 10.0 } else { 0.0 };
        // One server samples a body that stands, and the other does not.
        for id in [1, 2].into_iter().filter(|&id| id == 1 || !is_stalled) {
            tracker.snapshot(id, Pose::from_position([x, 0.0, 0.0]), tick.into())?;
        }
        recorder.update(&tracker)?;
    }
    recorder.finish()?;
    let report = sandbox.json("diagnose stall.recording");
    assert!(
        report["jump_count"] == 2 && [0, 1].iter().all(|jump| report["jumps"][jump]["time"] == 224.0),
        "{}",
        report["jumps"]
    );
    Ok(())
}

#[test]
fn too_few_shots_get_that_said() {
    let sandbox = Sandbox::new();
    let (text, report) = (sandbox.output("diagnose ."), sandbox.json("diagnose ."));
    assert!(text.contains("too few shots") && !text.contains("nothing found"), "{text}");
    assert_eq!((&report["result"], &report["offset"]), (&json!("too_few_shots"), &json!(0.0)));
    sandbox.output("explain . 0 --capture shot.capture");
    assert_eq!(sandbox.json("diagnose shot.capture")["result"], "too_few_shots");
}

/// A server that counts ticks, and keeps only 8. A bot aims at where a circling ball was 10.4 ticks ago, and the server
/// rewinds it as `rewind` says. At tick 300 a bystander jumps, twice, of which the server marks the first.
fn record_bot(sandbox: &Sandbox, name: &str, rewind: impl Fn(f64) -> f64, stray: f32) -> backcast::Result<()> {
    let place = |tick: f64| [1.5 * (0.1 * tick as f32).sin(), 1.5 * (0.1 * tick as f32).cos(), 20.0];
    let (mut tracker, mut rng) = (Tracker::new(Config::new(8.0, 1.0))?, fastrand::Rng::with_seed(1));
    let mut recorder = Recorder::new(File::create(sandbox.path("bot.recording"))?)?;
    [1, 2].into_iter().try_for_each(|id| tracker.track(id, Shape::sphere(0.12)?))?;
    recorder.set_name(2, None, name);
    for now in (0..600).map(f64::from) {
        if now == 300.0 {
            tracker.mark_teleport(2)?;
        }
        let x =
            50.0 + 0.05 * now + 9.0 * f64::from(u8::from(now >= 300.0) + u8::from(now >= 400.0 && !name.is_empty()));
        tracker.snapshot(1, Pose::from_position(place(now)), now)?;
        tracker.snapshot(2, Pose::from_position([x as f32, 0.0, 0.0]), now)?;
        recorder.update(&tracker)?;
        if now > 30.0 && now % 3.0 == 0.0 {
            let aim = Ray::new([0.0; 3], place(now - 10.4).map(|c| 2.0 * (c + stray * (rng.f32() - 0.5))));
            recorder.add_shot(&tracker.at_clamped(rewind(now))?, aim, 0.0, &Filter::ALL.excluding(7))?;
        }
    }
    recorder.finish().map(drop)
}

#[test]
fn a_recording_in_ticks_gets_its_offset_in_ticks_even_beyond_its_window() -> backcast::Result<()> {
    let sandbox = Sandbox::new();
    record_bot(&sandbox, "", |now| now - 6.4, 0.0)?;
    let report = sandbox.json("diagnose bot.recording --time-unit 1/60");
    assert_near(&report["offset"], 4.0, 0.1);
    assert_near(&report["offset_ms"], 66.7, 2.0);
    assert_eq!([&report["hits"], &report["hits_with_offset"], &report["by_shooter"][0]["shooter"]], [0, 189, 7]);
    assert_eq!(findings(&report), ["constant missing_term"]);

    let text = sandbox.output("diagnose bot.recording --time-unit 1/60");
    let pieces = [
        "cannot tell",
        "habit",
        "found: the shots trail",
        "(4.0 ticks)",
        "95 % confidence",
        "costs about 189 hits",
        "if it is the rewind",
    ];
    assert!(pieces.map(|piece| text.find(piece).expect(piece)).is_sorted(), "{text}");
    assert!(sandbox.output("diagnose bot.recording").contains("If this server counts ticks"));
    Ok(())
}

#[test]
fn shots_that_are_aimed_at_nothing_show_no_error() -> backcast::Result<()> {
    let sandbox = Sandbox::new();
    for stray in [30.0, 100.0] {
        record_bot(&sandbox, "", |now| now - 6.4, stray)?;
        assert_eq!(sandbox.json("diagnose bot.recording --time-unit 1/60")["result"], "too_few_shots");
    }
    Ok(())
}

#[test]
fn a_jump_without_a_mark_is_found_and_its_bodys_name_stays_text() -> backcast::Result<()> {
    let (sandbox, name) = (Sandbox::new(), "</script>\u{1b}[2J");
    record_bot(&sandbox, name, |now| now - 6.4, 0.0)?;
    let report = sandbox.json("diagnose bot.recording --time-unit 1/60");
    assert_eq!(
        (&report["jump_count"], &report["jumps"][0]["owner"], &report["jumps"][0]["time"]),
        (&json!(1), &json!(2), &json!(400.0))
    );
    assert!(sandbox.output("diagnose bot.recording").contains("At 400.000, </script>\\u{1b}[2J moves by 9."));
    let page = sandbox.page_data("diagnose bot.recording --time-unit 1/60");
    assert!(page["findings"][1]["sentences"][1].as_str().unwrap().contains(name));
    Ok(())
}

#[test]
#[ignore = "reads ../shared"]
fn people_who_trail_their_targets_are_reported_with_what_that_cannot_be_told_from() {
    let sandbox = Sandbox::new();
    let report = sandbox.json(&format!("diagnose {SHARED}/match"));
    assert_near(&report["offset"], 0.046, 0.015);
    assert!(report["notes"][0].as_str().unwrap().contains("trail") && report["jump_count"] == 0, "{}", report["notes"]);
    assert_eq!(sandbox.json(&format!("diagnose {SHARED}/mocap"))["result"], "nothing_found");

    fs::remove_file(sandbox.path("level.obj")).unwrap();
    for name in ["shapes.csv", "poses.csv", "shots.csv", "events.csv"] {
        let text = fs::read_to_string(format!("{SHARED}/match/{name}")).unwrap();
        sandbox.write(name, String::from_iter(text.split_inclusive('\n').filter(|row| !row.contains("teleport"))));
    }
    assert_near(&sandbox.json("diagnose .")["jump_count"], 67.0, 2.0);
}
