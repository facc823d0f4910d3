//! Box3D's file with separate proxies, which backcast reads but does not write: its odd cases, and damage to it.

use crate::files::{assert_refused, assert_refused_or_sound};
use crate::twin::assert_low;
use backcast::{Aabb, Error, Tree};
use backcast_testkit::damage::{bit_flips, extremes, overwritten, truncations};
use std::ops::Range;

const SAMPLE: &[u8] = include_bytes!("../../samples/box3d_split.tree");

// Where Box3D keeps things, in bytes.
const NODE_END: usize = 32;
const NODE_CAPACITY: usize = 36;
const PROXY_COUNT: usize = 44;
const PROXY_CAPACITY: usize = 48;
const HEADER: usize = 112;
const NODE: usize = 32;
const PARENT: usize = 4;
const PROXY: usize = 24;

const LEAF: i32 = 1 << 31;
const MOVED: i32 = 1 << 30;
const EMPTY: i32 = !MOVED;

fn int(at: usize) -> i32 {
    i32::from_le_bytes(*SAMPLE[at..].first_chunk().unwrap())
}

// Where the sample keeps things.
fn node_at(node: i32) -> usize {
    HEADER + NODE * node as usize
}

fn link_at(node: i32) -> usize {
    node_at(node) + 24
}

fn parent_at(node: i32) -> usize {
    node_at(int(NODE_CAPACITY)) + PARENT * node as usize
}

fn proxy_at(id: i32) -> usize {
    parent_at(int(NODE_CAPACITY)) + PROXY * id as usize
}

fn leaf_field_at(id: i32) -> usize {
    proxy_at(id) + 16
}

fn with(at: usize, value: i32) -> Vec<u8> {
    overwritten(SAMPLE, at, &value.to_le_bytes())
}

fn contents(file: &[u8]) -> Vec<(u32, Aabb, u64, u64)> {
    let tree = Tree::load_box3d(file).unwrap();
    tree.validate_no_enlarged().unwrap();
    tree.iter().map(|proxy| (proxy.id().index(), proxy.bounds(), proxy.category(), proxy.data())).collect()
}

/// A file of unit cubes, from each node's link and parent. A proxy's user data is its id.
fn file_of(nodes: &[(i32, i32)], proxy_capacity: i32) -> Vec<u8> {
    let mut leaves = vec![-1; proxy_capacity as usize];
    let mut file = SAMPLE[..HEADER].to_vec();
    for (&(link, _), index) in nodes.iter().zip(0..) {
        let target = link & !(LEAF | MOVED);
        if link & LEAF != 0 && link != EMPTY {
            leaves[target as usize] = index;
        }
        file.extend([0f32, 0.0, 0.0, 1.0, 1.0, 1.0].map(f32::to_le_bytes).as_flattened());
        file.extend([link, target].map(i32::to_le_bytes).as_flattened());
    }
    file.extend(nodes.iter().flat_map(|(_, parent)| parent.to_le_bytes()));
    for (&leaf, id) in leaves.iter().zip(0..) {
        file.extend([id, 0, 1, 0, leaf, -1].map(i32::to_le_bytes).as_flattened());
    }
    let in_use = leaves.iter().filter(|&&leaf| leaf != -1).count() as i32;
    let counts = [nodes.len() as i32, nodes.len() as i32, -1, in_use, proxy_capacity];
    overwritten(&file, NODE_END, counts.map(i32::to_le_bytes).as_flattened())
}

#[test]
fn an_empty_tree_and_a_root_that_is_a_leaf_load() {
    assert_eq!(contents(&file_of(&[(EMPTY, -1), (EMPTY, -1)], 16)), []);
    for mark in [0, MOVED] {
        let file = file_of(&[(LEAF | mark | 9, -1), (EMPTY, -1)], 16);
        assert_eq!(contents(&file), [(9, Aabb::new([0.0; 3], [1.0; 3]), 1, 9)]);
    }
}

#[test]
fn a_tree_as_tall_as_it_is_large_loads_as_a_low_one() {
    const LEAVES: i32 = 30_000;
    // Each pair is a leaf and the parent of the next pair, and the last is two leaves.
    let mut nodes = vec![(2, -1), (EMPTY, -1)];
    for id in 1..LEAVES {
        let parent = if id == 1 { 0 } else { 2 * id - 1 };
        nodes.extend([(LEAF | id, parent), (if id == LEAVES - 1 { LEAF } else { 2 * id + 2 }, parent)]);
    }
    let tree = Tree::load_box3d(&file_of(&nodes, LEAVES)[..]).unwrap();
    assert_low(&tree);
    assert!(tree.iter().map(|proxy| proxy.data()).eq(0..LEAVES as u64));
}

#[test]
fn all_64_bits_of_user_data_and_category_are_kept() {
    let file = overwritten(&with(proxy_at(0) + 4, -2), proxy_at(0) + 12, &i32::MIN.to_le_bytes());
    let (_, _, category, data) = contents(&file)[0];
    assert_eq!((category, data), (1 << 63 | 1, 0xFFFF_FFFE << 32 | 1000));
}

#[test]
fn pointers_padding_and_spare_capacity_may_hold_anything() {
    let (end, capacity) = (int(NODE_END), int(NODE_CAPACITY));
    let unused: [Range<usize>; 5] = [
        8..NODE_END,
        56..HEADER,
        node_at(end)..node_at(capacity),
        parent_at(end)..parent_at(capacity),
        proxy_at(3)..leaf_field_at(3),
    ];
    for byte in [0x01, 0xCD, 0xFF] {
        let mut file = SAMPLE.to_vec();
        unused.iter().for_each(|range| file[range.clone()].fill(byte));
        assert_eq!(contents(&file), contents(SAMPLE));
    }
}

#[test]
fn a_file_that_was_saved_without_its_spare_nodes_holds_the_same() {
    let end = int(NODE_END);
    let start = &with(NODE_CAPACITY, end)[..node_at(end)];
    let file = [start, &SAMPLE[parent_at(0)..parent_at(end)], &SAMPLE[proxy_at(0)..]].concat();
    assert_eq!(contents(&file), contents(SAMPLE));
}

#[test]
fn loading_reads_no_byte_beyond_the_tree() {
    let mut stream = &[SAMPLE, b"rest"].concat()[..];
    Tree::load_box3d(&mut stream).unwrap();
    assert_eq!(stream, b"rest");
}

#[test]
fn it_is_saved_again_in_the_single_pool_version_with_the_same_ids() {
    let mut file = Vec::new();
    Tree::load_box3d(SAMPLE).unwrap().save_box3d(&mut file).unwrap();
    assert!(file.starts_with(&0x93ED_AF88_9FD3_0B4A_u64.to_le_bytes()));
    assert_eq!(contents(&file), contents(SAMPLE));
}

#[track_caller]
fn assert_blames(file: &[u8], cause: &str) {
    let loaded = Tree::load_box3d(file);
    assert!(matches!(&loaded, Err(Error::InvalidFile(reason)) if reason.contains(cause)), "{cause}: {loaded:?}");
}

#[test]
fn a_cut_at_any_byte_is_named_as_such() {
    truncations(SAMPLE).for_each(|file| assert_blames(file, "ends too early"));
}

#[test]
fn each_kind_of_damage_is_named() {
    let leaf = int(leaf_field_at(0));
    let cases = [
        (0, 0, "known version: it starts with 0x1D6F4C2A00000000"),
        (NODE_END, 0, "node end"),
        (NODE_END, int(NODE_END) + 1, "node end"),
        (NODE_END, int(NODE_CAPACITY) + 2, "node end"),
        (NODE_CAPACITY, -2, "node capacity"),
        (NODE_CAPACITY, i32::MAX, "ends too early"),
        (PROXY_CAPACITY, -1, "proxy capacity"),
        (PROXY_CAPACITY, i32::MAX, "ends too early"),
        (PROXY_COUNT, int(PROXY_COUNT) - 1, "proxy count"),
        (link_at(0), EMPTY, "proxy count"),
        (leaf_field_at(3), leaf, "proxies in use"),
        (link_at(0), 3, "not a pair in the pool"),
        (link_at(0), int(NODE_END), "not a pair in the pool"),
        (parent_at(0), 0, "wrong parent"),
        (parent_at(leaf), 0, "wrong parent"),
        (link_at(leaf), EMPTY, "no proxy"),
        (link_at(leaf), LEAF | int(PROXY_CAPACITY), "no proxy"),
        (link_at(leaf), LEAF | 3, "free or names another leaf"),
        (proxy_at(0), 7, "user data"),
        (node_at(leaf), f32::NAN.to_bits() as i32, "box"),
        (node_at(leaf), 99f32.to_bits() as i32, "box"),
    ];
    for (at, value, cause) in cases {
        assert_blames(&with(at, value), cause);
    }
}

/// This makes every cycle, shared child and shared proxy that one link can.
#[test]
fn a_link_that_leads_anywhere_else_is_refused() {
    let in_use = |&node: &i32| int(link_at(node)) != EMPTY;
    for node in (0..int(NODE_END)).filter(in_use) {
        let links = (0..=int(NODE_CAPACITY)).flat_map(|target| [target, LEAF | target]);
        for link in links.filter(|&link| link != int(link_at(node)) & !MOVED) {
            assert_refused(Tree::load_box3d(&with(link_at(node), link)[..]));
        }
    }
}

#[test]
fn damage_anywhere_is_refused_or_harmless() {
    for file in bit_flips(SAMPLE).chain(extremes(SAMPLE)) {
        assert_refused_or_sound(Tree::load_box3d(&file[..]));
    }
}
