//! What is wrong or ambiguous gets a message with its file, line, column and cause, and no output.

use crate::harness::{ANSWERS, Sandbox};

const TABLES: [&str; 4] = ["shapes.csv", "poses.csv", "shots.csv", "events.csv"];

#[track_caller]
fn check(file: &str, from: &str, to: &str, message: &str) {
    Sandbox::with(file, from, to).assert_refused(&format!("{file}, {message}"));
}

#[test]
fn an_unknown_id_is_refused() {
    check("poses.csv", "0.5,20,", "0.5,21,", "line 8, column id: shapes.csv has no hitbox 21");
    check("events.csv", "1,3,", "1,4,", "line 3, column owner: shapes.csv has no owner 4");
}

#[test]
fn an_id_must_be_a_whole_number() {
    check("shapes.csv", "11,", "11.5,", "line 3, column id: \"11.5\" is not an id");
    check("poses.csv", "0,10,", "0,-10,", "line 2, column id: \"-10\" is not an id");
    check("shots.csv", "1,2,", "1,bob,", "line 2, column shooter: \"bob\" is not an id");
    check("events.csv", "1,2,", "1,1.23457E+17,", "line 2, column owner: \"1.23457E+17\" is not an id");
}

#[test]
fn an_empty_number_is_not_zero() {
    check("shapes.csv", "0.25,0.5", "0.25,", "line 3, column half_height: it is empty");
    check("poses.csv", "0,11,0,1,", "0,11,0,,", "line 3, column y: it is empty");
    check("shots.csv", "1.5,2,0", ",2,0", "line 2, column ox: it is empty");
    check("events.csv", "2,3,", ",3,", "line 4, column time: it is empty");
}

#[test]
fn a_number_must_be_finite_and_in_range() {
    check("shapes.csv", "0.25", "-0.25", "line 2, column radius: -0.25 is negative");
    check("poses.csv", "0,11,0,", "0,11,NaN,", "line 3, column x: \"NaN\" is not a finite number");
    check("poses.csv", "0,11,0,", "0,11,1e16,", "line 3, column x: \"1e16\" is beyond the limit");
    check("shots.csv", ",15,", ",-15,", "line 3, column range: -15 is negative");
    check("events.csv", "2,3,", "#N/A,3,", "line 4, column time: \"#N/A\" is not a number");
}

#[test]
fn a_zero_direction_or_rotation_is_refused() {
    check("shots.csv", "0,0,1,0.25", "0,0,0,0.25", "line 2, column dx: the direction (dx, dy, dz) is zero");
    check("poses.csv", "0,0,0,1", "0,0,0,0", "line 2, column qx: the rotation (qx, qy, qz, qw) is zero");
}

#[test]
fn an_unknown_word_is_answered_with_the_known_ones() {
    check("shapes.csv", "box", "cone", "line 4, column shape: \"cone\" is not one of sphere, capsule, cylinder, box");
    check("events.csv", "death", "kill", "line 3, column event: \"kill\" is not one of teleport, death, respawn");
}

#[test]
fn two_meanings_for_one_thing_are_refused() {
    check("shapes.csv", "20,", "10,", "line 4, column id: hitbox 10 is already defined on line 2");
    check("poses.csv", "0,11,", "0,10,", "line 3, column id: hitbox 10 has another pose at time 0 on line 2");
    check("shots.csv", "range", "Time", "line 1, column time: the header has this column twice");
}

#[test]
fn a_mark_that_may_group_thousands_is_not_guessed() {
    check("shots.csv", ",15,", ",\"1,500\",", "line 3, column range: \"1,500\" and \"1.5\" on line 2 differ");
    check("events.csv", "2,3,", "\"1,750\",3,", "line 4, column time: the comma in \"1,750\" may mark decimals or");
}

#[test]
fn a_point_that_may_group_thousands_is_not_guessed() {
    let with_range = |separator: &str, range: &str| {
        let (sandbox, row) = (Sandbox::new(), format!("1,2,2,2,0,0,0,1,{range}"));
        sandbox.write("shots.csv", format!("time,shooter,ox,oy,oz,dx,dy,dz,range\n{row}\n").replace(',', separator));
        sandbox
    };
    for (separator, range) in [(";", "1.000"), (";", "12.345"), ("\t", "1.000"), ("|", "2.500")] {
        with_range(separator, range)
            .assert_refused(&format!("line 2, column range: the point in \"{range}\" may mark"));
    }
    for (separator, range) in [(";", "10.5"), (";", "10.0000"), ("\t", "12.345"), (",", "10.000")] {
        assert!(with_range(separator, range).row("", 0).starts_with("hit,1,10,9.75"), "{range}");
    }
}

#[test]
fn a_decimal_comma_that_shifts_only_empty_cells_is_refused() {
    check(
        "shapes.csv",
        "0.25,,,,",
        "0,25,,,,",
        "line 2, column half_height: this shape has no such size; a decimal comma",
    );
    check("shapes.csv", "0.25,,,,", "0,25", "line 2, column half_height: this shape has no such size");
    check("shapes.csv", "0.25,0.5,,,", "0.25,0,5,,", "line 3, column hx: this shape has no such size");
    check("shots.csv", "0.25,,\n", "0,25,,\n", "line 2: the row has 12 cells, but the header has 11; a decimal comma");
    let sandbox = Sandbox::new();
    sandbox.write(
        "shots.csv",
        "time,shooter,ox,oy,oz,dx,dy,dz,rewind,range\n1,2,2,2,0,0,0,1,0,25,\n1,2,2,2,0,0,0,1,0,5,\n",
    );
    sandbox.assert_refused("shots.csv, line 2: the row has 11 cells, but the header has 10");
    for filled in ["0.25,0,0,0,0", "0.25,1,1,1,1", "0.25,,,,,"] {
        assert_eq!(Sandbox::with("shapes.csv", "0.25,,,,", filled).output("replay ."), ANSWERS);
    }
}

#[test]
fn an_id_that_may_have_been_rounded_is_refused() {
    for id in ["1.23457E+11", "1E+11", "1.23e8", "76561198012345680.0"] {
        check(
            "shapes.csv",
            "crate,2",
            &format!("crate,{id}"),
            &format!("line 4, column owner: \"{id}\" is not an id: it may have been rounded"),
        );
    }
    for (id, value) in
        [("1e+05", "100000"), ("1.23456789012E+11", "123456789012"), ("76561198012345679", "76561198012345679")]
    {
        let sandbox = Sandbox::with("shapes.csv", "head,1", &format!("head,{id}"));
        assert!(sandbox.row("", 0).starts_with(&format!("hit,{value},10")), "{id}");
    }
}

#[test]
fn a_row_whose_cells_have_shifted_is_refused() {
    check("poses.csv", "0.5,10,1,", "0,5,10,1,", "line 6: the row has 10 cells, but the header has 9; a decimal comma");
    check("shots.csv", "1,2,1.5,", "1,1.5,", "line 2, column radius: the row has only 10 of 11 cells");
    check("events.csv", "respawn", "respawn\n```", "line 5, column event: the row has only 1 of 3 cells: \"```\"");
}

#[test]
fn an_open_quote_does_not_swallow_the_rows_below() {
    check("shapes.csv", "torso", "\"torso", "line 3: a quote opens here and is never closed");
}

#[test]
fn a_missing_column_is_named() {
    check("shapes.csv", "owner", "team", "line 1: the header has no column owner");
    check("shapes.csv", "hz", "depth", "line 4, column hz: this row needs it, but the header has no such column");
    check("poses.csv", "qw", "w", "line 1: the header has no column qw");
    check("shots.csv", "dx,dy", "a,b", "line 1: the header has no column dx, dy");
    check("events.csv", "event", "kind", "line 1: the header has no column event");
}

#[test]
fn lines_are_counted_as_an_editor_counts_them() {
    for line_end in ["\n", "\r\n", "\r"] {
        let sandbox = Sandbox::new();
        sandbox
            .write("events.csv", "Title\n\ntime,owner,event\n1,2,\"teleport\n\"\n\n1,x,death".replace('\n', line_end));
        sandbox.assert_refused("events.csv, line 7, column owner");
    }
}

#[test]
fn a_file_without_a_header_is_refused() {
    for file in TABLES {
        let sandbox = Sandbox::new();
        sandbox.write(file, sandbox.read(file).split_once('\n').unwrap().1);
        sandbox.assert_refused(&format!("{file} has no header with the columns"));
        sandbox.write(file, "");
        sandbox.assert_refused(&format!("{file} is empty"));
    }
}

#[test]
fn only_shots_and_events_may_have_no_rows() {
    for file in TABLES {
        let sandbox = Sandbox::new();
        sandbox.write(file, sandbox.read(file).lines().next().unwrap());
        match file {
            "shots.csv" => assert_eq!(sandbox.output("replay .").lines().count(), 1),
            "events.csv" => assert!(sandbox.row("", 5).starts_with("hit,3,")),
            _ => sandbox.assert_refused(&format!("{file} has no rows")),
        }
    }
}

#[test]
fn a_wrong_path_says_what_is_needed() {
    let sandbox = Sandbox::new();
    sandbox.assert_fails("replay nowhere", "cannot read nowhere");
    sandbox.assert_fails("replay shots.csv", "give the folder that holds it");
    std::fs::remove_file(sandbox.path("shots.csv")).unwrap();
    sandbox.assert_refused("shots.csv is missing");
}

#[test]
fn what_is_odd_but_has_one_meaning_gets_a_warning() {
    let warning = |file, from, to| {
        let run = Sandbox::with(file, from, to).run("replay .");
        assert_eq!(run.out.lines().count(), ANSWERS.lines().count());
        run.err
    };
    assert!(warning("shots.csv", "1,2,", "1,9,").contains("line 2, column shooter: shapes.csv has no owner 9"));
    assert!(warning("shots.csv", "rewind", "rewind_ms").contains("the column \"rewind_ms\" is ignored"));
    assert!(warning("events.csv", "2,3,", "1,3,").contains("owner 3 respawns and dies at 1"));
}
