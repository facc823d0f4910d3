//! Finding every leaf that several probes meet, each in its own hierarchy.
//!
//! A lone [walk](super::walk) waits for each node before it knows the next. Here all probes share one queue, so there is
//! always a node to test that has already loaded, and no branch depends on what a test finds.

use super::walk::MaskedNodes;
use super::{Bvh, MAX_LEAVES, ROOT, Storage, Worklist};
use crate::simd::{LANES, Probe, Simd, mask32x8, prelude::*, u32x8};
use crate::tree::Mask;

/// A key or a node's index leaves room in 32 bits to say whose it is.
pub(crate) const MOST_PROBES: usize = 1 << (u32::BITS - MAX_LEAVES.ilog2());

/// The nodes that all probes together may meet.
const MOST_NODES: usize = 64 * MOST_PROBES;

/// A node starts to load this many turns before its test.
const PREFETCH_TURNS: usize = 8;

/// One probe, and where it looks.
#[derive(Clone, Copy)]
pub(crate) struct BatchProbe<'a, P> {
    nodes: MaskedNodes<'a>,
    probe: P,
    limit: f32,
}

/// A leaf or a node that a probe meets.
#[derive(Clone, Copy)]
pub(crate) struct Found(u32);

impl Found {
    /// The index of the probe that met it.
    #[inline(always)]
    pub fn probe(self) -> usize {
        self.0 as usize / MAX_LEAVES
    }

    #[inline(always)]
    pub fn key(self) -> u32 {
        self.0 % MAX_LEAVES as u32
    }

    #[inline(always)]
    pub fn with_key(self, key: u32) -> Self {
        Self(self.0 - self.key() + key)
    }
}

impl<'a, P> BatchProbe<'a, P> {
    #[inline(always)]
    pub fn new(bvh: &'a Bvh, probe: P, limit: f32, mask: Mask) -> Self {
        Self { nodes: bvh.nodes_for(mask), probe, limit }
    }
}

/// Lists the leaves that each of at most [`MOST_PROBES`] meets within its limit. It gives up, and returns false, if they
/// meet too many nodes or leaves.
#[inline(always)]
pub(crate) fn walk_batch<S: Simd, P: Probe<S>, const ROOM: usize>(
    simd: S,
    probes: &[BatchProbe<'_, P>],
    leaves: &mut Worklist<'_, Found, ROOM>,
) -> bool {
    let mut storage = Storage::<_, MOST_NODES>::new();
    let mut queue = Worklist::new(&mut storage);
    for (number, BatchProbe { nodes, .. }) in probes.iter().enumerate() {
        queue.extend([Found((number * MAX_LEAVES) as u32 + ROOT)], usize::from(!nodes.all.is_empty()));
    }
    let mut turn = 0;
    while let Some(&found) = queue.written().get(turn) {
        if queue.end() + LANES > MOST_NODES || leaves.end() + LANES > ROOM {
            return false;
        }
        if let Some(later) = queue.written().get(turn + PREFETCH_TURNS) {
            probes[later.probe()].nodes.prefetch(later.key());
        }
        let BatchProbe { nodes, probe, limit } = &probes[found.probe()];
        let (node, met, _) = nodes.test(found.key(), probe, *limit);
        let children = u32x8::load_array_ref(simd, &node.children) | (found.0 - found.key());
        append(&mut queue, children, met & !node.leaves);
        append(leaves, children, met & node.leaves);
        turn += 1;
    }
    true
}

#[inline(always)]
fn append<S: Simd, const ROOM: usize>(list: &mut Worklist<'_, Found, ROOM>, children: u32x8<S>, lanes: u8) {
    let chosen = children.compress(mask32x8::from_bitmask(children.simd, lanes.into()));
    list.extend(chosen.to_array().map(Found), lanes.count_ones() as usize);
}
