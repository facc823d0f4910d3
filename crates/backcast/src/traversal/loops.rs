//! The two depth-first loops: one for a lone query, and one for a batch.

use super::kind::{self, Kind};
use super::link::Link;
use super::stack::{Mode, Stack, Step};
use crate::simd::{Simd, prelude::*, u8x64};
use std::ops::RangeInclusive;

/// The most rays in a batch. With 16 the gain over lone rays is a sixth less.
pub(crate) const BATCH_SIZE: usize = 64;

/// The last queries of a batch finish on the lone loop, as so few cannot hide each other's latency.
pub(crate) const MAX_ALONE: u32 = 2;

const LEVEL_KINDS: RangeInclusive<Kind> = kind::SOLID..=kind::EXACT;
const BODY_KINDS: RangeInclusive<Kind> = kind::PHASE..=kind::HITBOXES;

/// The last of the bodies' kinds is taken in packets, and these lead to it.
const BEFORE_PACKETS: RangeInclusive<Kind> = *BODY_KINDS.start()..=*BODY_KINDS.end() - 1;
const MIN_FOR_PACKETS: u32 = 8;

/// While this many queries stay in the level's nodes, that queue runs again at once. The many kinds that it leads to then
/// get fewer and longer queues. In a mesh, whose nodes lead to one kind, this costs more than it saves.
const MIN_FOR_REPEAT: u32 = 5;

/// A query that can take steps. If it is `ORDERED` it wants near children first, as a hit shortens it.
pub(crate) trait Traversal<const ORDERED: bool>: Sized {
    /// Its stack and its probes. They hold no references, so a thread can keep a batch's from call to call.
    type State: AsMut<Stack>;

    /// What is the same for all queries of a batch. A loop keeps it in registers, where each step would load it.
    type Shared: Copy;

    /// The kinds of step that it takes.
    const KINDS: RangeInclusive<Kind>;

    /// Takes a step of this kind, and gives the next.
    fn step<S: Simd, const KIND: Kind>(
        &mut self,
        simd: S,
        shared: Self::Shared,
        state: &mut Self::State,
        step: Step,
    ) -> Step;

    /// Work that the queries whose bits are in `queue` share, before each takes its step of this kind.
    #[inline(always)]
    fn before_steps<S: Simd, const KIND: Kind>(_simd: S, _queries: &mut [Self], _queue: u64) {}

    /// Takes all its steps from this one on by [`traverse`], if it has that loop. Gives the step that is left.
    #[inline(always)]
    fn finish_alone(&mut self, _state: &mut Self::State, step: Step) -> Step {
        step
    }

    /// Whether it pays to prefetch after a step of this kind. A batch asks the first query of a queue.
    fn should_prefetch<const AFTER: Kind>(&self, shared: Self::Shared) -> bool;

    /// The same for a lone query.
    #[inline(always)]
    fn should_prefetch_alone<const AFTER: Kind>(&self, shared: Self::Shared) -> bool {
        self.should_prefetch::<AFTER>(shared)
    }

    /// Starts loading what a link names. The last step was of the kind `AFTER`.
    fn prefetch<const AFTER: Kind>(&self, shared: Self::Shared, link: Link);
}

/// Calls a macro for each group of the kinds that lie in a level, in an order in which one kind tends to lead to the
/// next.
macro_rules! level_groups {
    ($group:ident) => {
        $group!(SOLID..=STATIC: LEVEL_NODE STATIC SOLID);
        $group!(MESH_NODE..=MESH_LEAF: MESH_NODE MESH_LEAF);
        $group!(ORIENTED_NODE..=FIELD_NODE: ORIENTED_NODE FIELD_NODE FIELD_LEAF);
        $group!(EXACT..=EXACT: EXACT);
    };
}

/// The same for all other kinds.
macro_rules! body_groups {
    ($group:ident) => {
        $group!(PHASE..=HITBOXES: PHASE BODY_NODE PROXY BODY PARTS HITBOXES);
    };
}

const fn overlaps(kinds: RangeInclusive<Kind>, first: Kind, last: Kind) -> bool {
    *kinds.start() <= last && first <= *kinds.end()
}

/// Takes all steps of one query.
#[inline(always)]
pub(crate) fn traverse<S: Simd, const ORDERED: bool, T: Traversal<ORDERED>>(
    simd: S,
    shared: T::Shared,
    query: &mut T,
    state: &mut T::State,
    mut step: Step,
) {
    macro_rules! take_steps {
        ($first:ident..=$last:ident: $($name:ident)*) => {
            if const { overlaps(T::KINDS, kind::$first, kind::$last) } {
                while (kind::$first..=kind::$last).contains(&step.link.kind()) {$(
                    if const { overlaps(T::KINDS, kind::$name, kind::$name) } {
                        while step.link.kind() == kind::$name {
                            step = step_alone::<S, ORDERED, { kind::$name }, T>(simd, shared, query, state, step);
                        }
                    }
                )*}
            }
        };
    }
    while step.link.kind() != kind::DONE {
        level_groups!(take_steps);
        body_groups!(take_steps);
    }
}

#[inline(always)]
fn step_alone<S: Simd, const ORDERED: bool, const KIND: Kind, T: Traversal<ORDERED>>(
    simd: S,
    shared: T::Shared,
    query: &mut T,
    state: &mut T::State,
    step: Step,
) -> Step {
    T::before_steps::<S, KIND>(simd, std::slice::from_mut(query), 1);
    let next = query.step::<S, KIND>(simd, shared, state, Step { mode: Mode::Alone, ..step });
    if query.should_prefetch_alone::<KIND>(shared) {
        // The next step starts at once, so the two after it load as well.
        let second = state.as_mut().pop(next);
        query.prefetch::<KIND>(shared, next.link);
        query.prefetch::<KIND>(shared, second.link);
        query.prefetch::<KIND>(shared, state.as_mut().pop(second).link);
    }
    next
}

/// Takes all steps of up to [`BATCH_SIZE`] queries. `start` gives each its first.
///
/// The queue of a kind is the set of queries whose next step has that kind, which one comparison of 64 bytes gives. All
/// queries finish with the level before any goes on to the bodies, so that a round has few queues, and long ones.
#[inline(always)]
pub(crate) fn traverse_batch<S: Simd, const ORDERED: bool, T: Traversal<ORDERED>>(
    simd: S,
    shared: &T::Shared,
    queries: &mut [T],
    states: &mut [T::State; BATCH_SIZE],
    start: impl Fn(&mut T, &mut T::State) -> Step,
) {
    let steps = &mut Steps { low_bytes: [kind::DONE; _], links: [Link::DONE; _], tops: [0; _] };
    for (index, (query, state)) in queries.iter_mut().zip(states.iter_mut()).enumerate() {
        steps.set(index, start(query, state));
    }
    // Waiting for one queue's results before the next starts would leave the processor idle. So a queue is taken from
    // what was known before the last one ran, and the rays of that one, which are `busy`, wait for the next round.
    let (mut known, mut busy) = (steps.kinds(simd), 0);
    macro_rules! take_queues {
        ($first:ident..=$last:ident: $($name:ident)*) => {
            if const { overlaps(T::KINDS, kind::$first, kind::$last) } && among(known, kind::$first..=kind::$last) & !busy != 0 {$(
                if const { overlaps(T::KINDS, kind::$name, kind::$name) } {
                    let queue = known.simd_eq(kind::$name).to_bitmask() & !busy;
                    if queue != 0 && !waits::<S, { kind::$name }>(known, queue) {
                        (known, busy) = (steps.kinds(simd), queue);
                        step_together::<S, ORDERED, { kind::$name }, T>(simd, shared, queries, states, steps, queue);
                    }
                }
            )*}
        };
    }
    macro_rules! take_rounds {
        ($kinds:expr, $never_waiting:expr, $groups:ident) => {
            while let active @ 1.. = among(known, $kinds) {
                if active.count_ones() <= MAX_ALONE {
                    for index in SetBits(active) {
                        steps.set(index, queries[index].finish_alone(&mut states[index], steps.get(index)));
                    }
                    known = steps.kinds(simd);
                }
                loop {
                    $groups!(take_queues);
                    if among(known, $never_waiting) & !busy == 0 {
                        break;
                    }
                }
                (known, busy) = (steps.kinds(simd), 0);
            }
        };
    }
    while known.simd_ne(kind::DONE).any_true() {
        take_rounds!(LEVEL_KINDS, LEVEL_KINDS, level_groups);
        take_rounds!(BODY_KINDS, BEFORE_PACKETS, body_groups);
    }
}

/// A short queue waits while other queries may join it, if its packets would be half empty.
#[inline(always)]
fn waits<S: Simd, const KIND: Kind>(known: u8x64<S>, queue: u64) -> bool {
    KIND == *BODY_KINDS.end() && queue.count_ones() < MIN_FOR_PACKETS && among(known, BEFORE_PACKETS) != 0
}

/// The next step of each query of a batch.
#[repr(C, align(64))]
struct Steps {
    /// Of the links.
    low_bytes: [u8; BATCH_SIZE],
    links: [Link; BATCH_SIZE],
    tops: [u8; BATCH_SIZE],
}

impl Steps {
    #[inline(always)]
    fn kinds<S: Simd>(&self, simd: S) -> u8x64<S> {
        u8x64::load_array_ref(simd, &self.low_bytes) & Link::KIND_MASK
    }

    #[inline(always)]
    fn get(&self, index: usize) -> Step {
        Step { link: self.links[index], top: self.tops[index], mode: Mode::InBatch }
    }

    #[inline(always)]
    fn set(&mut self, index: usize, Step { link, top, .. }: Step) {
        (self.low_bytes[index], self.links[index], self.tops[index]) = (link.0 as u8, link, top);
    }
}

/// A bit for each query whose next step is of one of these kinds.
#[inline(always)]
fn among<S: Simd>(known: u8x64<S>, kinds: RangeInclusive<Kind>) -> u64 {
    (known - *kinds.start()).simd_le(kinds.end() - kinds.start()).to_bitmask()
}

/// Out of line, each queue's loop has the registers to itself. One that is spilled costs a node's step a quarter.
#[inline(never)]
fn step_together<S: Simd, const ORDERED: bool, const KIND: Kind, T: Traversal<ORDERED>>(
    simd: S,
    shared: &T::Shared,
    queries: &mut [T],
    states: &mut [T::State; BATCH_SIZE],
    steps: &mut Steps,
    queue: u64,
) {
    simd.vectorize(
        #[inline(always)]
        || {
            let shared = *shared;
            let should_prefetch = queries[queue.trailing_zeros() as usize].should_prefetch::<KIND>(shared);
            T::before_steps::<S, KIND>(simd, queries, queue);
            let mut stepping = queue;
            loop {
                for index in SetBits(stepping) {
                    // SAFETY: Only a query's own step is ever set, and no queue holds a step that is done. A check for each
                    // makes a batch 3 % slower.
                    let query = unsafe { queries.get_unchecked_mut(index) };
                    let next = query.step::<S, KIND>(simd, shared, &mut states[index], steps.get(index));
                    steps.set(index, next);
                }
                stepping &= steps.kinds(simd).simd_eq(KIND).to_bitmask();
                if KIND != kind::LEVEL_NODE || should_prefetch || stepping.count_ones() < MIN_FOR_REPEAT {
                    break;
                }
            }
            // Within the loop above, these would wait for each step's last result, and keep the next steps from starting.
            if should_prefetch {
                for index in SetBits(queue) {
                    queries[index].prefetch::<KIND>(shared, steps.links[index]);
                }
            }
        },
    )
}

/// The indices of a mask's set bits, from the lowest.
pub(crate) struct SetBits(pub u64);

impl Iterator for SetBits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let index = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(index)
    }
}
