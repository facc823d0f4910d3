//! Frames of a few bodies, which should not pay for bodies that are gone or never move.

use super::field::{BOB_PERIOD, add_statics, movers, note_bytes, play, probe};
use super::{compare, count};
use crate::heap::count_bytes;
use crate::rewind::scene::time_of;
use crate::runner::{Runner, Stopwatch};
use backcast::Tracker;

const MOVERS: usize = 10;
/// A crowd is recorded until it has filled the window.
const CROWD_TICKS: usize = 16;

pub(super) fn run(runner: &mut Runner) {
    let (crowd, frames) = (count(runner, 100_000), count(runner, 3000));

    compare(runner, ("after-crowd", "frame"), frames, |case| {
        let (tracker, held) = count_bytes(|| {
            let bodies = case.pick(MOVERS, crowd);
            let mut tracker = movers(bodies);
            play(&mut tracker, bodies, 1..CROWD_TICKS);
            (MOVERS..bodies).for_each(|id| tracker.untrack(id as u64).unwrap());
            play(&mut tracker, MOVERS, CROWD_TICKS..CROWD_TICKS + frames);
            tracker
        });
        let (counted, mut round) = (tracker.byte_count(), frame_rounds(tracker, CROWD_TICKS + frames, frames));
        move |watch| {
            note_bytes(watch, held, counted);
            round(watch)
        }
    });

    compare(runner, ("many-statics", "frame"), frames, |case| {
        let mut tracker = movers(MOVERS);
        add_statics(&mut tracker, MOVERS..MOVERS + case.pick(crowd / 100, crowd));
        play(&mut tracker, MOVERS, 1..frames);
        frame_rounds(tracker, frames, frames)
    });
}

/// Each round records the next `frames` ticks.
fn frame_rounds(mut tracker: Tracker, mut tick: usize, frames: usize) -> impl FnMut(&mut Stopwatch) -> f64 {
    move |watch| {
        watch.time(|| play(&mut tracker, MOVERS, tick..tick + frames));
        // Every round ends with the balls at the same height, and so with the same checksum.
        let end = (tick + frames).next_multiple_of(BOB_PERIOD);
        play(&mut tracker, MOVERS, tick + frames..end + 1);
        tick = end + 1;
        probe(&tracker, time_of(end))
    }
}
