//! A query's stack of links, and the node step that fills it. In a batch, nothing here branches on what a ray meets.

use super::link::Link;
use super::probe::Intervals;
use crate::simd::{LANES, Simd, f32x8, left_pack, mask32x8, permute, prelude::*, sorted_descending, u32x8};
use std::hint::select_unpredictable;
use std::mem::MaybeUninit;

/// The most nodes on a path from the level's root to a triangle. Each leaves up to seven links on the stack.
pub(crate) const MAX_DEPTH: usize = (u8::MAX as usize - 1) / (LANES - 1);

/// A whole vector can be stored above any `u8`, so the stack needs no bounds check.
const CAPACITY: usize = 1 + u8::MAX as usize + LANES;

/// The same in whole cache lines.
const PADDED_CAPACITY: usize = CAPACITY.next_multiple_of(16);

/// What a query does next.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub link: Link,
    /// Where the link after this one lies on the stack.
    pub(super) top: u8,
    /// A loop sets it before each step, so the compiler drops the other mode's code from a step that it inlines.
    pub(super) mode: Mode,
}

impl Step {
    pub const DONE: Self = Self::first(Link::DONE);

    #[inline(always)]
    pub const fn first(link: Link) -> Self {
        Self { link, top: 0, mode: Mode::Alone }
    }

    #[inline(always)]
    pub fn is_alone(self) -> bool {
        self.mode == Mode::Alone
    }

    /// Replaces this step's link, and leaves the stack as it is.
    #[inline(always)]
    pub fn then(self, link: Link) -> Self {
        Self { link, ..self }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    Alone,
    InBatch,
}

/// Each list starts near the start of a cache line. Store forwarding to a pop is slow if the push has crossed one.
/// There is no padding, as the compiler would then build each list in a temporary and copy it.
#[derive(Clone)]
#[repr(C, align(64))]
pub(crate) struct Stack {
    /// Where the query enters each link's AABB. Only an ordered query keeps these.
    entries: [f32; PADDED_CAPACITY],
    /// The length beyond which nothing matters.
    pub limit: f32,
    /// The first is always [`Link::DONE`].
    links: [u32; PADDED_CAPACITY - 1],
}

impl Default for Stack {
    #[inline(always)]
    fn default() -> Self {
        Self { limit: f32::MAX, links: [Link::DONE.0; _], entries: [0.0; _] }
    }
}

impl AsMut<Self> for Stack {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl Stack {
    /// Makes an empty one for a lone query. Its unused places may hold any numbers, as those of a batch's stacks do.
    /// Clearing them would cost a lone ray up to a tenth of its time.
    #[inline(always)]
    pub fn new_in(place: &mut MaybeUninit<Self>) -> &mut Self {
        /// Looking ahead from the bottom wraps around to this place.
        const LOOKED_AT: usize = u8::MAX as usize - 2;
        const _: () = assert!(size_of::<Stack>() <= 4096);

        #[cfg(any(miri, not(any(target_arch = "x86_64", target_arch = "aarch64"))))]
        let stack = place.write(Self::default());
        // SAFETY: The assembly stands for a function that fills the place with the bytes that it holds already, and any
        // bytes are a stack. Those can still change in a page that was lazily freed. But a stack lies in at most two
        // pages, and both of its ends are written before anything is read.
        #[cfg(all(not(miri), any(target_arch = "x86_64", target_arch = "aarch64")))]
        let stack = unsafe {
            std::arch::asm!("/* {} */", in(reg) place.as_mut_ptr(), options(nostack, preserves_flags));
            place.assume_init_mut()
        };
        if cfg!(debug_assertions) {
            // A step that relied on an unused place would now go wrong.
            (stack.entries, stack.links) = ([f32::NAN; _], [u32::MAX; _]);
        }
        (stack.entries[0], stack.limit, stack.links[0]) = (0.0, f32::MAX, Link::DONE.0);
        stack.links[LOOKED_AT..].fill(Link::DONE.0);
        stack
    }

    /// The node step: pushes the children that are met with one store, and pops the next step.
    ///
    /// If `ORDERED`, the nearest is pushed last. `far_to_near` has the lanes in that order if the node stores it, which
    /// is quicker than sorting. Sorting is better where AABBs overlap, as those of whole bodies do.
    #[inline(always)]
    pub fn push_children<S: Simd, const ORDERED: bool>(
        &mut self,
        step: Step,
        Intervals { entry, exit }: Intervals<S>,
        links: u32x8<S>,
        far_to_near: Option<u32x8<S>>,
    ) -> Step {
        let (mut met, above) = (entry.simd_le(exit), usize::from(step.top) + 1);
        if step.mode == Mode::Alone {
            // Nothing else can run while a lone query waits for this step, so branching on its common outcomes pays.
            match met.to_bitmask() {
                0 => return self.pop(step),
                lanes if lanes.is_power_of_two() => {
                    return step.then(Link(links.as_array()[lanes.trailing_zeros() as usize % LANES]));
                }
                lanes if ORDERED && lanes.count_ones() == 2 => {
                    let (links, entries) = (links.as_array(), entry.as_array());
                    let (low, high) = (lanes.trailing_zeros() as usize % LANES, lanes.ilog2() as usize % LANES);
                    let (near, far) = select_unpredictable(entries[high] < entries[low], (high, low), (low, high));
                    (self.links[above], self.entries[above]) = (links[far], entries[far]);
                    return Step { link: Link(links[near]), top: step.top.wrapping_add(1), ..step };
                }
                lanes if !ORDERED => {
                    // The next step need not wait for the others to be stored.
                    left_pack(links, met).store_slice(&mut self.links[above..][..LANES]);
                    let link = Link(links.as_array()[lanes.ilog2() as usize % LANES]);
                    return Step { link, top: step.top.wrapping_add(lanes.count_ones() as u8 - 1), ..step };
                }
                _ => {}
            }
        }
        let (links, entries) = match far_to_near {
            _ if !ORDERED => (left_pack(links, met), entry),
            Some(order) => {
                let entry = f32x8::from_bits(permute(entry.to_bits(), order));
                met = entry.simd_le(f32x8::from_bits(permute(exit.to_bits(), order)));
                (left_pack(permute(links, order), met), f32x8::from_bits(left_pack(entry.to_bits(), met)))
            }
            None => {
                // Sort key: the entry's bits, with the lane index in the low three. The sign bit marks the lanes that
                // are met.
                const LANE_BITS: u32 = LANES as u32 - 1;
                const MET: u32 = 1 << 31;
                let lanes = u32x8::load_array(links.simd, [0, 1, 2, 3, 4, 5, 6, 7]) | MET;
                let keys =
                    sorted_descending(met.select((entry.to_bits() & !LANE_BITS) | lanes, u32x8::splat(links.simd, 0)));
                (permute(links, keys), f32x8::from_bits(keys & !(MET | LANE_BITS)))
            }
        };
        links.store_slice(&mut self.links[above..][..LANES]);
        if ORDERED {
            entries.store_slice(&mut self.entries[above..][..LANES]);
        }
        self.pop_at(step, step.top.wrapping_add(met.to_bitmask().count_ones() as u8))
    }

    /// The step after this one.
    #[inline(always)]
    pub fn pop(&self, step: Step) -> Step {
        self.pop_at(step, step.top)
    }

    /// A step with this link if `is_taken`, and else the step after this one.
    #[inline(always)]
    pub fn take_or_pop(&mut self, step: Step, link: Link, is_taken: bool) -> Step {
        if step.mode == Mode::Alone {
            return if is_taken { step.then(link) } else { self.pop(step) };
        }
        // Compilers make a branch of a select between a value and a load, but not of a select between two addresses.
        self.links[usize::from(step.top) + 1] = link.0;
        self.pop_at(step, step.top.wrapping_add(is_taken.into()))
    }

    /// Writes a link where it will lie once `below` others have been pushed.
    #[inline(always)]
    pub(super) fn put_above(&mut self, step: Step, below: u8, link: Link, entry: f32) {
        let place = usize::from(step.top.wrapping_add(below)) + 1;
        (self.links[place], self.entries[place]) = (link.0, entry);
    }

    /// A step of [`Link::DONE`] if `is_done`, and else `next`.
    #[inline(always)]
    pub fn done_or(&self, is_done: bool, next: Step) -> Step {
        match next.mode {
            Mode::InBatch => next.then(Link(select_unpredictable(is_done, Link::DONE.0, next.link.0))),
            Mode::Alone if is_done => {
                // Keeps this a branch, so that the next step need not wait for the answer.
                std::hint::black_box(());
                Step::DONE
            }
            Mode::Alone => next,
        }
    }

    /// Pushes a link if `is_pushed`, with an entry of 0 so that no limit culls it.
    #[inline(always)]
    pub fn push_if(&mut self, step: Step, link: Link, is_pushed: bool) -> Step {
        self.put_above(step, 0, link, 0.0);
        Step { top: step.top.wrapping_add(is_pushed.into()), ..step }
    }

    /// [`Self::pop`] after a hit: it lowers the limit, and drops all that lies beyond from the stack, eight at a time.
    #[inline(always)]
    pub fn pop_within<S: Simd>(&mut self, simd: S, step: Step, limit: f32) -> Step {
        self.limit = limit;
        let (mut read, mut kept) = (0u8, 0u8);
        loop {
            let (from, to, left) = (usize::from(read) + 1, usize::from(kept) + 1, step.top - read);
            let links = u32x8::from_slice(simd, &self.links[from..][..LANES]);
            let entries = f32x8::from_slice(simd, &self.entries[from..][..LANES]);
            let is_on_stack: mask32x8<S> = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]).simd_lt(u32::from(left));
            let is_kept = entries.simd_le(limit) & is_on_stack;
            left_pack(links, is_kept).store_slice(&mut self.links[to..][..LANES]);
            f32x8::from_bits(left_pack(entries.to_bits(), is_kept)).store_slice(&mut self.entries[to..][..LANES]);
            kept += is_kept.to_bitmask().count_ones() as u8;
            if usize::from(left) <= LANES {
                return self.pop_at(step, kept);
            }
            read += LANES as u8;
        }
    }

    #[inline(always)]
    fn pop_at(&self, step: Step, top: u8) -> Step {
        Step { link: Link(self.links[usize::from(top)]), top: top.wrapping_sub(1), ..step }
    }
}
