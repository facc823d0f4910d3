//! The ray engine: one node, one builder and one step for it, and three loops that take steps. It knows no shape.
//!
//! A query has a [`Stack`] of links. Each link names its [`kind`] of step, and each step gives the next. A lone query
//! takes its steps in a row. A batch takes all steps of one kind before the next kind, so no branch depends on a ray,
//! and the processor overlaps the steps of several rays.

mod bit_list;
pub(crate) mod breadth_first;
mod build;
mod frontier;
pub(crate) mod kind;
mod link;
mod loops;
mod node;
mod order;
mod probe;
mod split;
mod stack;
pub(crate) mod worklist;

pub(crate) use bit_list::BitList;
pub(crate) use breadth_first::{Listing, traverse_breadth_first};
pub(crate) use build::{BinaryTree, LEVELS_PER_FORCED_NODE, LEVELS_PER_NODE, Splitter, Subtree, number_of, numbered};
pub(crate) use frontier::{Frontier, MAX_FRONTIER};
pub(crate) use kind::Kind;
pub(crate) use link::Link;
pub(crate) use loops::{BATCH_SIZE, MAX_ALONE, SetBits, Traversal, traverse, traverse_batch};
pub(crate) use node::{Node, Place};
pub(crate) use order::{Orders, sort_for_any_hit};
pub(crate) use probe::{Intervals, MAX_COORDINATE, Motion, Probe};
pub(crate) use split::{Split, Summary, move_to_front, select};
pub(crate) use stack::{MAX_DEPTH, Stack, Step};
