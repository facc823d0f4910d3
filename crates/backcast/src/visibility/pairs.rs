//! What is remembered of one viewer: a pair for each of its targets, and when that is due for a proof.

use super::level::LevelView;
use super::occluder::Occluders;
use super::proof::{Check, Outcome, Proof, Stage};
use super::prover::Prover;
use super::shaft::{PaddedAabb, Shaft};
use super::targets::TargetList;
use crate::simd::{LANES, Lanes};

/// A pair with a clear segment is tried again after this many calls.
const VISIBLE_WAIT: u8 = 8;

/// The same for one that could not be proven, which takes more work to find out.
const UNPROVEN_WAIT: u8 = 16;

/// The budget puts a pair off for this many calls at most.
const MAX_DELAY: u8 = 8;

#[derive(Clone)]
struct Pair {
    proof: Proof,
    /// The calls until it is tried whatever the budget. It may be tried from [`MAX_DELAY`] down.
    deadline: u8,
    /// Whether its last attempt failed. A pair whose proof has only lapsed is likelier to be hidden, and goes first.
    is_retry: bool,
}

impl Default for Pair {
    /// A new pair is tried at once.
    fn default() -> Self {
        Self { proof: Proof::NEW, deadline: 0, is_retry: false }
    }
}

/// Eight pairs.
#[derive(Clone, Default)]
struct Block {
    /// For each pair that one occluder hides.
    occluders: Occluders,
    hidden: u8,
    pairs: [Pair; LANES],
}

const _: () = assert!(size_of::<Block>() <= 128 * LANES);

/// A pair that is due for a proof, by its indices in the call. The most urgent sorts first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Task {
    pub can_wait: bool,
    is_retry: bool,
    deadline: u8,
    pub eye: u32,
    pub target: u32,
    /// Its work says nothing of the calls to come, so the budget leaves it out.
    pub is_new: bool,
}

#[derive(Clone, Default)]
pub(super) struct Viewer {
    id: u64,
    /// The last call that named it.
    pub last_call: u64,
    /// How many calls have.
    calls: u64,
    target_ids: Vec<u64>,
    blocks: Vec<Block>,
}

impl Viewer {
    pub fn new(id: u64) -> Self {
        Self { id, ..Self::default() }
    }

    /// Starts a call. It keeps the pairs of the targets that are still listed, in the list's order.
    pub fn start_call(&mut self, call: u64, targets: &TargetList) {
        (self.last_call, self.calls) = (call, self.calls + 1);
        if self.target_ids == targets.ids {
            return;
        }
        let mut old = std::mem::replace(&mut self.blocks, vec![Block::default(); targets.rows.len()]);
        for (from, id) in std::mem::replace(&mut self.target_ids, targets.ids.clone()).into_iter().enumerate() {
            let Some(to) = targets.indices.get(id) else { continue };
            let (from, from_lane) = (&mut old[from / LANES], from % LANES);
            let (to, lane) = (&mut self.blocks[to / LANES], to % LANES);
            to.pairs[lane] = std::mem::take(&mut from.pairs[from_lane]);
            to.hidden |= (from.hidden >> from_lane & 1) << lane;
            from.occluders.get(from_lane).into_iter().for_each(|occluder| to.occluders.set(lane, occluder));
        }
    }

    /// Checks its proofs, and adds a task for each pair that is due for a new one. `eye` comes with its index in the
    /// call.
    pub fn check(
        &mut self,
        level: &LevelView<'_>,
        (index, eye): (u32, PaddedAabb),
        targets: &TargetList,
        prover: &mut Prover,
        tasks: &mut Vec<Task>,
    ) {
        for (number, (block, rows)) in self.blocks.iter_mut().zip(&targets.rows).enumerate() {
            let hiding = block.occluders.packet().test(&eye, rows).hiding();
            let was_hidden = std::mem::replace(&mut block.hidden, block.occluders.confirm(hiding, level));
            block.occluders.clear(!block.hidden);
            for (lane, target) in Lanes(!block.hidden).map(|lane| (lane, number * LANES + lane)) {
                if targets.ids.get(target).is_none_or(|&id| id == self.id) {
                    continue;
                }
                if was_hidden >> lane & 1 == 1 {
                    let shaft = Shaft { eye, target: targets.aabbs[target] };
                    let fused = block.pairs[lane].proof.fused.as_mut();
                    let check = fused.map_or(Check::Lapsed, |fused| prover.check(level, &shaft, fused, self.calls));
                    if block.keep(lane, check) {
                        continue;
                    }
                }
                let Pair { deadline, is_retry, .. } = &mut block.pairs[lane];
                let is_new = *deadline == 0;
                *deadline = deadline.saturating_sub(1);
                if *deadline <= MAX_DELAY {
                    let (deadline, is_retry, target) = (*deadline, *is_retry, target as u32);
                    tasks.push(Task { can_wait: deadline > 0, is_retry, deadline, eye: index, target, is_new });
                }
            }
        }
    }

    /// Takes a pair's proof on by a step. Returns whether that was its last.
    pub fn advance(&mut self, target: usize, step: impl FnOnce(&mut Proof) -> Outcome) -> bool {
        let (block, lane) = (&mut self.blocks[target / LANES], target % LANES);
        let pair = &mut block.pairs[lane];
        match step(&mut pair.proof) {
            Outcome::Unfinished => return false,
            Outcome::Hidden(occluder) => {
                block.occluders.set(lane, occluder);
                (block.hidden, pair.proof) = (block.hidden | 1 << lane, Proof::NEW);
            }
            Outcome::Fused => block.hidden |= 1 << lane,
            Outcome::Visible(stage) => {
                *pair =
                    Pair { proof: Proof { stage, fused: None }, deadline: VISIBLE_WAIT + MAX_DELAY, is_retry: true };
            }
            Outcome::Unproven(stage) => {
                (pair.proof.stage, pair.deadline, pair.is_retry) = (stage, UNPROVEN_WAIT + MAX_DELAY, true);
            }
        }
        true
    }

    /// The other players that are not hidden from it, in order.
    pub fn may_see(&self) -> impl Iterator<Item = u64> {
        let blocks = self.blocks.iter().zip(self.target_ids.chunks(LANES));
        let open = blocks.flat_map(|(block, ids)| Lanes(!block.hidden).filter_map(|lane| ids.get(lane).copied()));
        open.filter(|&id| id != self.id)
    }
}

impl Block {
    /// Takes in the check of a pair that was hidden. Returns whether it still is.
    fn keep(&mut self, lane: usize, check: Check) -> bool {
        match check {
            Check::Lapsed => {
                let pair = &mut self.pairs[lane];
                (pair.proof.stage, pair.deadline, pair.is_retry) = (Stage::Cache, MAX_DELAY + 1, false);
                return false;
            }
            Check::Hidden => {}
            Check::HiddenBy(wall) => self.occluders.set(lane, wall),
            Check::HiddenWithin(zones) => self.occluders.set_for_epoch(lane, &zones),
        }
        self.hidden |= 1 << lane;
        true
    }
}
