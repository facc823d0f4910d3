//! The file of Box3D 0.1: its tree struct, then one pool of binary nodes that also hold the proxies. A proxy's id is
//! its node's index.

use super::{NULL, SavedProxy, read_header};
use crate::error::Result;
use crate::file::{Decoder, Encoder, Field, invalid, read_exactly};
use crate::math::Aabb;
use crate::tree::Tree;
use crate::tree::bvh::Entry;
use std::io::Read;

pub(super) const VERSION: u64 = 0x93ED_AF88_9FD3_0B4A;
const HEADER_BYTES: usize = 80;
const NODE_BYTES: usize = 48;
const ALLOCATED: u16 = 1;
const LEAF: u16 = 4;
/// Box3D grows a pool by half its size, so a very small one could never grow.
const MIN_CAPACITY: usize = 31;

#[derive(Clone, Copy, Default)]
struct BinaryNode {
    aabb: Aabb,
    category: u64,
    /// A leaf's user data, or the two children in the low and high halves.
    content: u64,
    /// The parent, or the next free node.
    link: i32,
    height: u16,
    flags: u16,
}

impl Field for BinaryNode {
    fn encode(self, out: &mut Encoder) {
        out.put((self.aabb, (self.category, self.content)));
        out.put((self.link, (self.height, self.flags)));
    }

    fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let (aabb, (category, content)) = input.take()?;
        let (link, (height, flags)) = input.take()?;
        Ok(Self { aabb, category, content, link, height, flags })
    }
}

/// The whole file.
pub(super) fn encode(tree: &Tree) -> Vec<u8> {
    let node_count = (2 * tree.len()).saturating_sub(1);
    let capacity = node_count.max(tree.slots.len()).max(MIN_CAPACITY);
    let unused = (0..capacity as u32).rev().filter(|&index| tree.id_at(index).is_none());
    let mut pool = Pool { tree, nodes: vec![BinaryNode::default(); capacity], unused: unused.collect() };
    let root = if tree.is_empty() { NULL } else { pool.convert_node(0) as i32 };
    let mut first_free = NULL;
    for &index in &pool.unused {
        pool.nodes[index as usize].link = std::mem::replace(&mut first_free, index as i32);
    }

    let mut out = Encoder::default();
    out.put([VERSION, 0]);
    out.put([root, node_count as i32, capacity as i32, tree.len() as i32, first_free]);
    out.0.resize(HEADER_BYTES, 0);
    pool.nodes.into_iter().for_each(|node| out.put(node));
    out.0
}

/// Reads what follows the version.
pub(super) fn read(reader: &mut impl Read) -> Result<Vec<SavedProxy>> {
    let (_pointer, [root, node_count, capacity, proxy_count]): (u64, [i32; 4]) = read_header(reader, HEADER_BYTES)?;
    let capacity = u64::try_from(capacity).map_err(|_| invalid("its node capacity is negative"))?;
    let mut pool = Vec::new();
    read_exactly(reader, capacity * NODE_BYTES as u64, &mut pool)?;

    // A zeroed struct, which is what Box3D's failed load gives, has root 0 and no nodes.
    let root = if capacity == 0 && root == 0 { NULL } else { root };
    let leaves = reachable_leaves(&pool, root)?;
    if leaves.len() as i64 != proxy_count.into() || (2 * leaves.len()).saturating_sub(1) as i64 != node_count.into() {
        return Err(invalid("its counts do not match the nodes that its root reaches"));
    }
    Ok(leaves)
}

/// Box3D's trees can be thousands of levels deep, so this does not recurse.
fn reachable_leaves(pool: &[u8], root: i32) -> Result<Vec<SavedProxy>> {
    let pool = pool.as_chunks::<NODE_BYTES>().0;
    let (mut leaves, mut seen) = (Vec::new(), vec![false; pool.len()]);
    let mut pending = Vec::from_iter((root != NULL).then_some((root as u32, NULL)));
    while let Some((index, parent)) = pending.pop() {
        let refuse = |fault: &str| Err(invalid(format_args!("node {} {fault}", index as i32)));
        let Some(bytes) = pool.get(index as usize) else { return refuse("is outside the pool") };
        let node: BinaryNode = Decoder(bytes).take()?;
        if std::mem::replace(&mut seen[index as usize], true) {
            return refuse("is reached twice");
        }
        if node.flags & ALLOCATED == 0 || node.link != parent {
            return refuse("is not a child of the node that names it");
        }
        if node.flags & LEAF == 0 {
            pending.extend([node.content as u32, (node.content >> 32) as u32].map(|child| (child, index as i32)));
        } else if node.aabb.validate().is_ok() {
            leaves.push(SavedProxy { id: index, aabb: node.aabb, category: node.category, data: node.content });
        } else {
            return refuse("has a box that is inverted or not finite");
        }
    }
    Ok(leaves)
}

/// A Box3D node pool being filled from a tree.
struct Pool<'a> {
    tree: &'a Tree,
    nodes: Vec<BinaryNode>,
    /// The indices that no proxy has, highest first. There are enough for every inner node.
    unused: Vec<u32>,
}

impl Pool<'_> {
    fn convert_node(&mut self, node: u32) -> u32 {
        let children: Vec<Entry> = self.tree.bvh.entries(node).collect();
        self.convert_entries(&children)
    }

    fn convert_entries(&mut self, entries: &[Entry]) -> u32 {
        let (index, node) = match entries {
            [Entry { link, .. }] if !link.is_leaf() => return self.convert_node(link.child),
            [Entry { link, bounds }] => {
                let (aabb, content) = (bounds.aabb(), self.tree.slots.data(link.child));
                let flags = ALLOCATED | LEAF;
                (link.child, BinaryNode { aabb, category: link.category, content, link: NULL, height: 0, flags })
            }
            _ => {
                let (left, right) = entries.split_at(entries.len() / 2);
                let children = [self.convert_entries(left), self.convert_entries(right)];
                let index = self.unused.pop().expect("the pool has room for every inner node");
                let [left, right] = children.map(|child| {
                    self.nodes[child as usize].link = index as i32;
                    self.nodes[child as usize]
                });
                let node = BinaryNode {
                    aabb: left.aabb.union(right.aabb),
                    category: left.category | right.category,
                    content: u64::from(children[0]) | u64::from(children[1]) << 32,
                    link: NULL,
                    height: 1 + left.height.max(right.height),
                    flags: ALLOCATED,
                };
                (index, node)
            }
        };
        self.nodes[index as usize] = node;
        index
    }
}
