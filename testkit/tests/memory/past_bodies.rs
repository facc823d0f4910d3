//! A body that `set_body` replaced is let go, with its bounds, once the window has passed it.

use crate::support::{WINDOW, assert_no_faults, ball, boulder, bytes_held, height_at, new_tracker, place, play};
use backcast::{Part, Tracker};
use backcast_testkit::cube;

const SUBJECT: u64 = 0;
const BYSTANDER: u64 = 100;
const OLD_CATEGORY: u64 = 1 << 5;
const CHANGE: u32 = 4;
const END: u32 = CHANGE + 2 * WINDOW;

/// What the body is when it changes.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Subject {
    Moving,
    Static,
    Dead,
    NeverSampled,
}

/// What moves the clock afterwards.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Clock {
    OwnSnapshots,
    OthersSnapshots,
    Advances,
    OneLeap,
}

/// A body that was `meshes` large meshes in turn, and has been a ball for two windows.
fn long_after_change(subject: Subject, clock: Clock, meshes: u32, with_tree: bool) -> Tracker {
    let (mut tracker, mesh) = (new_tracker(), || Part::new(boulder(16, 10.0)).category(OLD_CATEGORY));
    if with_tree {
        tracker.tree();
    }
    tracker.track(BYSTANDER, ball(0.5)).unwrap();
    match subject {
        Subject::Static => tracker.track_static(SUBJECT, mesh(), place(SUBJECT)).unwrap(),
        _ => tracker.track(SUBJECT, mesh()).unwrap(),
    }
    let is_sampled = matches!(subject, Subject::Moving | Subject::Dead);
    play(&mut tracker, if is_sampled { &[BYSTANDER, SUBJECT] } else { &[BYSTANDER] }, None, 0..1);
    if subject == Subject::Dead {
        tracker.despawn(SUBJECT, 1.0).unwrap();
    }
    (1..meshes).for_each(|tick| tracker.set_body(SUBJECT, mesh(), tick.into()).unwrap());
    tracker.set_body(SUBJECT, ball(0.5), CHANGE.into()).unwrap();
    if subject != Subject::NeverSampled {
        assert!(height_at(&tracker, SUBJECT, 0.5) > Some(10.0), "the mesh is still hit in the past");
    }
    match clock {
        Clock::OwnSnapshots => play(&mut tracker, &[SUBJECT], None, CHANGE..END + 1),
        Clock::OthersSnapshots => play(&mut tracker, &[BYSTANDER], None, CHANGE..END + 1),
        Clock::Advances => (CHANGE..=END).for_each(|tick| tracker.advance(tick.into()).unwrap()),
        Clock::OneLeap => tracker.advance(END.into()).unwrap(),
    }
    tracker
}

/// `fault` says what is wrong with a tracker, if anything is.
fn check_each(subjects: &[Subject], fault: impl Fn(Tracker) -> Option<String>) {
    let mut faults = Vec::new();
    for &subject in subjects {
        for clock in [Clock::OwnSnapshots, Clock::OthersSnapshots, Clock::Advances, Clock::OneLeap] {
            if (subject, clock) == (Subject::Static, Clock::OwnSnapshots) {
                continue;
            }
            for (meshes, with_tree) in [(1, false), (3, true)] {
                let fault = fault(long_after_change(subject, clock, meshes, with_tree));
                faults.extend(fault.map(|fault| format!("{subject:?}, {clock:?}, {meshes} meshes: {fault}")));
            }
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn a_replaced_mesh_is_freed_once_the_window_has_passed() {
    let mesh = bytes_held(boulder(16, 10.0));
    check_each(&[Subject::Moving, Subject::Static, Subject::Dead, Subject::NeverSampled], |tracker| {
        let held = bytes_held(tracker);
        (held > mesh / 2).then(|| format!("{held} bytes are held, and a mesh has {mesh}"))
    });
}

#[test]
fn bounds_shrink_to_the_new_body_once_the_window_has_passed() {
    check_each(&[Subject::Moving, Subject::Static], |tracker| {
        let in_bucket = |tick: u32| tracker.at(tick.into()).unwrap().bounds(SUBJECT).unwrap();
        let proxy = tracker.tree().iter().find(|proxy| proxy.data() == SUBJECT).unwrap();
        let widest = in_bucket(END - WINDOW).union(in_bucket(END)).union(proxy.bounds());
        (!cube(place(SUBJECT).position(), 2.0).contains(widest)).then(|| format!("{widest:?}"))
    });
}

#[test]
fn the_tree_forgets_a_replaced_category_once_the_window_has_passed() {
    check_each(&[Subject::Moving, Subject::Static], |tracker| {
        let category = tracker.tree().iter().find(|proxy| proxy.data() == SUBJECT).unwrap().category();
        (category & OLD_CATEGORY != 0).then(|| format!("category {category:#b}"))
    });
}
