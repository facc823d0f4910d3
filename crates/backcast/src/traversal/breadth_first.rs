//! The loop of a query that wants every leaf that it meets, in any order.
//!
//! Depth first, each node waits for the test of the one before. Breadth first, the next few are known already, so the
//! processor loads and tests them together, and no branch depends on what the query meets.

use super::worklist::{BREADTH, Buffer, Worklist};
use crate::simd::{Lanes, Simd, left_pack, prelude::*, u32x8};
use std::ops::ControlFlow;

/// An id for each child of a node, and the lanes of those that a query hits.
pub(crate) type Children<S> = (u32x8<S>, Lanes);

/// A query that lists leaves. It chooses its own encoding of node and leaf ids.
pub(crate) trait Listing<S: Simd> {
    /// Tests a node. Gives the nodes that it meets below, and the leaves.
    fn test_node(&mut self, simd: S, node: u32) -> [Children<S>; 2];

    fn visit_leaves(&mut self, simd: S, leaves: &[u32]) -> ControlFlow<()>;
}

/// Switches to depth first once the worklist is long, which bounds its length.
#[inline(always)]
pub(crate) fn traverse_breadth_first<S: Simd>(simd: S, query: &mut impl Listing<S>, root: u32) -> ControlFlow<()> {
    let (mut node_storage, mut leaf_storage) = (Buffer::new(), Buffer::new());
    let (mut nodes, mut leaves) = (Worklist::new(&mut node_storage), Worklist::new(&mut leaf_storage));
    let mut next = Some(root);
    while let Some(node) = next {
        let [(branches, are_met), (found, are_found)] = query.test_node(simd, node);
        nodes.extend(left_pack(branches, are_met).to_array(), are_met.0.count_ones() as usize);
        leaves.extend(left_pack(found, are_found).to_array(), are_found.0.count_ones() as usize);
        if nodes.is_empty() || leaves.end() >= BREADTH {
            query.visit_leaves(simd, leaves.written())?;
            leaves.clear();
        }
        next = if nodes.end() < BREADTH { nodes.pop_front() } else { nodes.pop_back() };
    }
    ControlFlow::Continue(())
}
