//! A frame that is refused leaves no trace, in a capture or in memory.

use crate::support::{WINDOW, assert_no_faults, capture_file, figure, new_tracker, place, play};
use allocation_counter::measure;
use backcast::{Pose, Snapshot, Tracker};
use std::sync::LazyLock;

const BODIES: u64 = 40;
const PARTS: usize = 64;
static LOCALS: LazyLock<[Pose; PARTS]> = LazyLock::new(|| [Pose::from_position([0.0, 1.0, 0.0]); PARTS]);
/// A quarter of the frame's own poses.
const SPARE_BYTES: i64 = 18 << 10;

/// `fault` is given a tracker, and a call that offers it a frame of local poses whose last snapshot is wrong.
fn check_each(fault: impl Fn(&mut Tracker, &dyn Fn(&mut Tracker)) -> Option<String>) {
    let (ids, last, mut faults) = (Vec::from_iter(0..BODIES), BODIES - 1, Vec::new());
    let mistakes = [
        ("an unknown id", Snapshot::new(BODIES, place(0)), 1.0),
        ("a repeated id, at the newest time", Snapshot::new(0, place(0)), 0.0),
        ("a NaN, long after", Snapshot::new(last, Pose::from_position([f32::NAN; 3])), 1e3),
        ("too few poses", Snapshot::with_parts(last, place(0), &LOCALS[1..]), 0.01),
    ];
    let rigid = [0, 1, 3 * WINDOW].map(|samples| (samples, false));
    // One of these lengths fills a body's first allocation, so that the next sample needs a larger one.
    let jointed = (WINDOW..WINDOW + 5).map(|samples| (samples, true));
    for (samples, is_jointed) in rigid.into_iter().chain(jointed) {
        for (mistake, spoiler, delay) in mistakes {
            let mut tracker = new_tracker();
            ids.iter().for_each(|&id| tracker.track(id, figure(PARTS)).unwrap());
            if is_jointed {
                (0..samples).for_each(|step| tracker.snapshot_many(frame(BODIES), f64::from(step) / 8.0).unwrap());
            } else {
                play(&mut tracker, &ids, None, 0..samples);
            }
            let time = tracker.now().unwrap_or(0.0) + delay;
            let refuse = |tracker: &mut Tracker| {
                tracker.snapshot_many(frame(last).chain([spoiler]), time).unwrap_err();
            };
            let kind = if is_jointed { "jointed" } else { "rigid" };
            let fault = fault(&mut tracker, &refuse);
            faults.extend(fault.map(|fault| format!("{samples} {kind} samples, then {mistake}: {fault}")));
        }
    }
    assert_no_faults(&faults);
}

fn frame(bodies: u64) -> impl Iterator<Item = Snapshot<'static>> {
    (0..bodies).map(|id| Snapshot::with_parts(id, place(id + 1), &*LOCALS))
}

#[test]
fn a_refused_frame_changes_no_byte_of_a_capture() {
    check_each(|tracker, refuse| {
        let before = capture_file(tracker);
        refuse(tracker);
        let after = capture_file(tracker);
        (after != before).then(|| format!("{} bytes became {}", before.len(), after.len()))
    });
}

/// A history that is full may grow, as it would for the next frame that is accepted.
#[test]
fn refused_frames_keep_no_memory_but_the_room_for_the_next_sample() {
    check_each(|tracker, refuse| {
        let (mut twin, time) = (tracker.clone(), tracker.now().unwrap_or(0.0) + 0.01);
        let is_jointed =
            tracker.part_pose_at(0, 0, time).is_some_and(|part| part.pose != tracker.pose_at(0, time).unwrap().pose);
        let room =
            measure(|| twin.snapshot_many(frame(if is_jointed { BODIES } else { 0 }), time).unwrap()).bytes_current;
        let kept = measure(|| (0..20).for_each(|_| refuse(tracker))).bytes_current;
        (kept > room + SPARE_BYTES).then(|| format!("{kept} bytes are kept"))
    });
}
