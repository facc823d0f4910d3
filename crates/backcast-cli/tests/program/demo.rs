//! `backcast demo` shows what rewinding gains, and writes a trace that replays to the same counts.

use crate::harness::Sandbox;

#[test]
fn the_saved_demo_replays_to_the_counts_that_it_printed() {
    let sandbox = Sandbox::new();
    let demo = sandbox.json("demo --seconds 4 --out new/match --html new/match/page.html");
    assert!(sandbox.path("new/match/page.html").is_file());
    let count = |name: &str| demo[name].as_u64().unwrap();
    assert!(count("shots") > 40 && count("hits_with_rewind") > 2 * count("hits_without_rewind"), "{demo}");
    assert!(demo["microseconds_per_tick"].as_f64() > Some(0.0) && demo["microseconds_per_shot"].as_f64() > Some(0.0));
    assert_eq!(sandbox.json("replay new/match")["summary"]["hit"], count("hits_with_rewind"));
    assert_eq!(sandbox.json("replay new/match --rewind 0")["summary"]["hit"], count("hits_without_rewind"));
    assert_eq!(sandbox.read("new/match/shapes.csv").lines().count(), 1 + 10 * 16);
}

#[test]
fn the_seed_decides_the_match() {
    let sandbox = Sandbox::new();
    let poses = |seed| {
        sandbox.output(&format!("demo --seconds 1 --players 2 --seed {seed} --out match"));
        sandbox.read("match/poses.csv")
    };
    assert!(poses(5) == poses(5) && poses(5) != poses(6));
}

#[test]
fn the_demo_prints_a_table_and_leaves_no_file() {
    let sandbox = Sandbox::new();
    let before = sandbox.file_names();
    let table = sandbox.output("demo --seconds 1");
    assert!(table.contains("hit without rewind") && table.contains("155 to 200 ms"), "{table}");
    assert_eq!(sandbox.file_names(), before);
}

#[test]
fn the_demo_does_not_replace_a_real_trace() {
    Sandbox::new().assert_fails("demo --seconds 1 --out .", "already holds a trace");
}

#[test]
fn the_demo_does_not_replace_a_trace_that_began_as_a_demo() {
    for name in ["shapes.csv", "poses.csv", "shots.csv", "events.csv", "level.obj"] {
        let (sandbox, path) = (Sandbox::new(), format!("match/{name}"));
        sandbox.output("demo --seconds 1 --players 2 --out match");
        let edited = sandbox.read(&path) + "mine\n";
        sandbox.write(&path, &edited);
        sandbox.assert_fails("demo --seconds 1 --players 2 --out match", "already holds a trace");
        assert_eq!(sandbox.read(&path), edited);
    }
}
