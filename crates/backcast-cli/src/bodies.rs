//! Reading a tracker's bodies part by part.

use backcast::{Part, Pose, Rewind, Tracker};

/// It is 0 for a body that is unknown, and before the clock has started.
pub fn part_count(tracker: &Tracker, id: u64) -> u32 {
    let Some(present) = tracker.now().and_then(|now| tracker.at(now).ok()) else { return 0 };
    (0..).take_while(|&part| present.part_time(id, part).is_some()).count() as u32
}

/// The parts of a body that a query could find, each with its number and its pose.
pub fn parts<'a, 'w>(world: &'w Rewind<'a>, id: u64) -> impl Iterator<Item = (u32, &'a Part, Pose)> + use<'a, 'w> {
    let numbers = (0..).take_while(move |&number| world.part_time(id, number).is_some());
    numbers.filter_map(move |number| world.part(id, number).map(|(part, pose)| (number, part, pose)))
}
