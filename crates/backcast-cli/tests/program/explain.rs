//! `backcast explain` says why, with the trace's names.

use crate::harness::Sandbox;
use serde_json::json;

#[test]
fn a_miss_names_the_nearest_hitbox_the_gap_and_the_time_that_would_hit() {
    let expected = "\
shot 1: missed head of owner 1 by 0.050; would hit 0.025 later
fired by owner 2 at 1.000, rewound by 0.250 to 0.750
without rewinding: hit head of owner 1
";
    assert_eq!(Sandbox::new().output("explain . 1"), expected);
}

#[test]
fn json_gives_the_miss_in_numbers() {
    let json = Sandbox::new().json("explain . 1");
    let miss = &json["near_miss"];
    assert_eq!((&json["result"], &miss["hitbox"], &miss["name"]), (&json!("miss"), &json!(10), &json!("head")));
    assert!((miss["distance"].as_f64().unwrap() - 0.05).abs() < 1e-4);
    assert!((miss["time_offset"].as_f64().unwrap() - 0.025).abs() < 1e-3);
    assert_eq!(json["without_rewind"]["result"], "hit");
}

#[test]
fn a_wall_is_named_with_what_stood_behind_it() {
    let sandbox = Sandbox::new();
    sandbox.write("level.obj", sandbox.read("level.obj").replace(" 20\n", " 5\n"));
    let json = sandbox.json("explain . 0");
    assert_eq!((&json["result"], &json["behind"]["name"]), (&json!("blocked"), &json!("head")));
    let sentence = json["explanation"].as_str().unwrap();
    assert!(sentence.contains("the level") && sentence.contains("head of owner 1"), "{sentence}");
}

#[test]
fn the_shooters_own_body_is_not_mentioned() {
    assert_eq!(Sandbox::new().json("explain . 7")["passed_over"], json!([]));
}

#[test]
fn a_sphere_is_explained_as_a_sphere() {
    assert!(Sandbox::new().output("explain . 2").starts_with("shot 2: hit head of owner 1"));
}

#[test]
fn a_shot_outside_the_window_says_by_how_much() {
    let sandbox = Sandbox::new();
    assert!(
        sandbox.output("explain . 8").contains("too old: it looks 1.500 s into the past, but the window keeps 1 s")
    );
    assert!(sandbox.output("explain . 9").contains("too new: it looks 0.500 s beyond the newest frame"));
    assert!(sandbox.output("explain . 9").ends_with("without rewinding: too new\n"));
}

#[test]
fn a_shot_that_does_not_exist_is_refused() {
    Sandbox::new().assert_fails("explain . 10", "there is no shot 10: . has 10 shots, counted from 0");
}
