//! A file answers by the rules of time under which it was written.
//!
//! The samples are `time_rules_files` as each version of the formats has saved it. Never write them anew.

use crate::stage::*;
use backcast::{Capture, CapturedShot, Hit, Playback, Played, Tracker};
use backcast_testkit::{saved, time_rules_files};

/// Checks the hits and the tracker of a capture, of that capture saved again, and of a recording.
fn check([capture, recording]: [&[u8]; 2], hits: &[(u64, f32)], check_tracker: impl Fn(&Tracker)) {
    let resolve = |shot: CapturedShot<'_>| -> Option<Hit> {
        check_tracker(shot.tracker());
        shot.resolve()
    };
    let capture = Capture::load(capture).unwrap();
    for capture in [Capture::load(&saved(&capture)[..]).unwrap(), capture] {
        assert_hits(capture.shots().filter_map(resolve), hits);
    }
    for extra_window in [0.0, 50.0] {
        let (mut playback, mut found) = (Playback::with_longer_window(recording, extra_window).unwrap(), Vec::new());
        while let Some(played) = playback.advance().unwrap() {
            if let Played::Shot(shot) = played {
                found.extend(if extra_window == 0.0 { resolve(shot) } else { shot.resolve() });
            }
        }
        assert!(!playback.is_cut_short());
        assert_hits(found, hits);
    }
}

#[test]
fn a_capture_of_version_2_and_a_recording_of_version_1_keep_their_old_rules() {
    let files = [
        &include_bytes!("../../samples/v2_time_rules.capture")[..],
        include_bytes!("../../samples/v1_time_rules.recording"),
    ];
    check(files, &[(1, 9.5), (2, 19.5), (3, 29.5), (5, 49.5)], |tracker| {
        assert_eq!((tracker.oldest(), tracker.now(), tracker.max_gap()), (Some(86.0), Some(102.0), f64::INFINITY));
    });
}

#[test]
fn a_capture_of_version_3_and_a_recording_of_version_2_open_and_answer() {
    let samples = [&include_bytes!("../../samples/v3.capture")[..], include_bytes!("../../samples/v2.recording")];
    for files in [samples, time_rules_files().each_ref().map(Vec::as_slice)] {
        check(files, &[(5, 49.5)], |tracker| {
            assert_eq!((tracker.oldest(), tracker.now(), tracker.max_gap()), (Some(85.0), Some(102.0), 16.0));
            assert_hits(shoot(tracker, 90.0, 0.0), &[(1, 9.5)]);
            assert_eq!(tracker.part_pose_at(2, 0, 96.0).unwrap().pose, at(200.0, 2.0, 20.0));
        });
    }
}
