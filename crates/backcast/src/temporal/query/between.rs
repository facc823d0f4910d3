//! Finding the awake bodies that a query may touch in a blend of two times. No bucket holds such poses.

use crate::simd::{Bounds, Boxes, LANES, Lanes, Probe, Simd};
use crate::temporal::broad_phase::BroadPhase;
use crate::tree::Cast;
use std::ops::ControlFlow;

/// Tests the box of every body, eight at a time, and offers `visit` the slot of each that is met within the limit.
///
/// A body stays within its boxes at the two times and the space between them, padded for a turn of up to half a
/// circle, unless those boxes were made for different shapes.
#[inline(always)]
pub(super) fn scan<S: Simd>(
    simd: S,
    probe: &impl Probe<S>,
    broad_phase: &BroadPhase,
    [from, to]: [f64; 2],
    mut limit: f32,
    mut visit: impl FnMut(u32) -> Cast,
) -> ControlFlow<()> {
    let (later, mut leaves) = (broad_phase.bucket_at(to), broad_phase.bucket_at(from).leaves().peekable());
    while leaves.peek().is_some() {
        let (mut boxes, mut slots) = ([Bounds::EMPTY; LANES], [None; LANES]);
        for (lane, leaf) in (0..LANES).zip(&mut leaves) {
            let (owner, motion) = (&broad_phase.owners()[leaf.key() as usize], broad_phase.motion(leaf.key()));
            let padding = if owner.last_reshape > from { f32::MAX } else { motion.padding_for_any_turn() };
            let ends = later.leaf(leaf.key()).map_or(leaf.bounds(), |later| later.bounds().union(&leaf.bounds()));
            (boxes[lane], slots[lane]) = (ends.padded(padding), Some(owner.slot));
        }
        let (met, _) = probe.test(&Boxes::from_lanes(simd, &boxes), limit);
        for slot in Lanes(met).filter_map(|lane| slots[lane]) {
            visit(slot).apply(&mut limit)?;
        }
    }
    ControlFlow::Continue(())
}
