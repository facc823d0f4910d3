//! A capture stands in for a trace, whether the program or a server wrote it.

use crate::harness::Sandbox;
use backcast::{Capture, Config, Filter, Mask, Part, Pose, Ray, Shape, Tracker};
use serde_json::json;

#[test]
fn a_captured_shot_has_the_same_answer_and_explanation() {
    let sandbox = Sandbox::new();
    for shot in 0..7 {
        let original = sandbox.json(&format!("explain . {shot} --capture shot.capture"));
        let captured = sandbox.json("explain shot.capture 0");
        let replayed = &sandbox.json("replay shot.capture")["shots"][0];
        for field in ["result", "owner", "name", "distance", "point"] {
            assert_eq!((&captured[field], &replayed[field]), (&original[field], &original[field]), "shot {shot}");
        }
        assert_eq!(captured["explanation"], original["explanation"]);
    }
}

#[test]
fn a_servers_capture_keeps_its_filter_and_names() -> backcast::Result<()> {
    let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    for (id, category) in [(1, 0b01), (2, 0b10)] {
        tracker.track(id, Part::new(Shape::ellipsoid([1.0, 2.0, 0.5])?).category(category))?;
        tracker.snapshot(id, Pose::from_position([0.0, 0.0, 10.0 * id as f32]), 100.0)?;
    }
    let mut capture = Capture::new(&tracker);
    let enemies = Filter::ALL.mask(Mask::any(0b10));
    capture.add_shot(&tracker.at(100.0)?, Ray::new([0.0; 3], [0.0, 0.0, 64.0]), 0.0, &enemies)?;
    capture.set_name(2, None, "Ada");
    let sandbox = Sandbox::new();
    capture.save(std::fs::File::create(sandbox.path("server.capture"))?)?;

    assert!(
        sandbox
            .output("replay server.capture --html page.html")
            .ends_with("\n0,hit,2,0,19.5000,0.0000,0.0000,19.5000\n")
    );
    assert!(sandbox.read("page.html").contains("hitbox 0 of Ada"));
    assert_eq!(sandbox.json("explain server.capture 0")["passed_over"][0]["reason"], json!("category"));
    Ok(())
}

#[test]
fn what_a_capture_cannot_do_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.assert_fails("explain . 8 --capture old.capture", "shot 8 lies outside the window");
    assert!(!sandbox.path("old.capture").exists());
    sandbox.output("explain . 0 --capture shot.capture");
    sandbox.assert_fails("replay shot.capture --rewind 0", "has its own window, rewinds and buckets");
    sandbox.assert_fails("inspect shot.capture", "is a capture");
}

#[test]
fn a_damaged_capture_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.output("explain . 0 --capture shot.capture");
    let mut bytes = std::fs::read(sandbox.path("shot.capture")).unwrap();
    bytes[100] ^= 1;
    sandbox.write("shot.capture", bytes);
    sandbox.assert_fails("replay shot.capture", "shot.capture: invalid file: its checksum does not match");
}
