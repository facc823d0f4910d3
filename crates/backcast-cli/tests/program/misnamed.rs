//! A file or a column that looks meant for the trace, but is not read, is named.

use crate::harness::{ANSWERS, Sandbox};
use std::fs;

#[track_caller]
fn warnings(sandbox: &Sandbox) -> Vec<String> {
    let run = sandbox.run("replay .");
    assert_eq!(run.code, Some(0), "{}", run.err);
    run.err.lines().filter(|line| line.starts_with("warning: ")).map(Into::into).collect()
}

#[track_caller]
fn assert_warns(sandbox: &Sandbox, words: &str) {
    let warnings = warnings(sandbox);
    assert!(matches!(&warnings[..], [only] if only.contains(words)), "expected {words:?} in {warnings:?}");
}

fn renamed(from: &str, to: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
    sandbox
}

#[test]
fn a_misnamed_file_is_named_with_the_name_that_would_count() {
    let events =
        ["events.csv.txt", "events.csv.csv", "event.csv", "Evnets.CSV", "events", "events.tsv", "events (1).csv"];
    let levels = ["map.obj", "MAP.OBJ", "level.obj.txt", "levels.obj", "level.fbx", "my_level.ojb"];
    for (known, names) in [("events.csv", &events[..]), ("level.obj", &levels[..])] {
        for name in names {
            assert_warns(&renamed(known, name), &format!("{name} is ignored; name it {known} if"));
        }
    }
    renamed("shots.csv", "shot.csv").assert_refused("shot.csv is ignored; name it shots.csv if");
}

#[test]
fn a_further_table_or_mesh_is_named() {
    assert_warns(&renamed("events.csv", "deaths.csv"), "deaths.csv is ignored");
    for name in ["props.obj", "shots2.csv", "poses.csv.1"] {
        let sandbox = Sandbox::new();
        sandbox.write(name, "shot,time,shooter\n");
        assert_warns(&sandbox, &format!("{name} is ignored; only"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_second_file_in_another_case_is_named() {
    let sandbox = Sandbox::new();
    sandbox.write("Events.csv", "time,owner,event\n");
    assert_warns(&sandbox, "Events.csv is ignored");
}

#[cfg(unix)]
#[test]
fn the_name_of_a_file_stays_text() {
    assert_warns(&renamed("level.obj", "\x1b[31m\n.obj"), r"\u{1b}[31m\n.obj is ignored");
}

#[test]
fn a_clean_trace_and_the_programs_outputs_get_no_warning() {
    let sandbox = renamed("level.obj", "Level.OBJ");
    fs::remove_file(sandbox.path("events.csv")).unwrap();
    sandbox.output("replay . --html events.html");
    sandbox.output("explain . 0 --capture event.capture");
    sandbox.write("events.json", sandbox.output("explain . 0 --format json"));
    sandbox.write("answers.csv", ANSWERS);
    sandbox.write("redirected.csv", "");
    for name in ["README.txt", "level.mtl", "shots.xlsx", "._events.csv", "~$shots.csv"] {
        sandbox.write(name, "text");
    }
    sandbox.replace("shots.csv", "radius", "weapon");
    assert_eq!(warnings(&sandbox), [""; 0]);
}

#[test]
fn a_misnamed_column_is_named_with_the_name_that_would_count() {
    for (file, known, names) in [
        ("shots.csv", "rewind", &["rewnd", "Rewidn", "rew", "shot_rewind", "lag", "Latency (ms)"][..]),
        ("shots.csv", "range", &["rnage", "max_range"]),
        ("shots.csv", "radius", &["raduis", "radii"]),
        ("shapes.csv", "name", &["nmae"]),
    ] {
        for name in names {
            let words = format!("{file}, line 1: the column {name:?} is ignored; name it {known} if");
            assert_warns(&Sandbox::with(file, known, name), &words);
        }
    }
    Sandbox::with("shots.csv", "shooter", "shoter")
        .assert_refused("no column shooter; is \"shoter\" meant for shooter?");
    Sandbox::with("shapes.csv", "radius", "raduis").assert_refused("no such column; is \"raduis\" meant for radius?");
}

#[test]
fn a_default_range_that_is_short_for_the_match_gets_a_warning() {
    let warning = "a shot without a range ends after 1000 units";
    assert_warns(&Sandbox::with("shots.csv", "1,2,1.5,2,0,", "1,2,1.5,2,-1500,"), warning);

    let centimetres = Sandbox::new();
    centimetres
        .write("shapes.csv", "id,owner,shape,radius\n10,1,sphere,12\n11,1,sphere,25\n20,2,sphere,25\n30,3,sphere,25\n");
    assert_warns(&centimetres, warning);
    centimetres.write("shots.csv", "time,shooter,ox,oy,oz,dx,dy,dz,range\n1,2,0,0,0,0,0,1,5000\n");
    assert_eq!(warnings(&centimetres), [""; 0]);
}
