//! Each library opens what the other saves, with every proxy at the same index.

use crate::answers::assert_alike;
use crate::{random_proxy, records};
use backcast::{Aabb, Rebuild, Tree};
use backcast_bench::box3d::Box3dTree;
use backcast_testkit::Rng;
use std::cell::Cell;
use std::ffi::{c_char, c_int};
use std::fs::{self, File};
use std::path::{Path, PathBuf};

const ROUNDS: usize = 60;
const SAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../testkit/samples/box3d.tree");

fn scratch(name: &str) -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name).with_extension("tree")
}

pub fn to_ours(theirs: &Box3dTree, name: &str) -> Tree {
    theirs.save(&scratch(name));
    let ours = Tree::load_box3d(File::open(scratch(name)).unwrap()).unwrap();
    ours.validate().unwrap();
    ours
}

pub fn to_theirs(ours: &Tree, name: &str) -> Box3dTree {
    ours.save_box3d(File::create(scratch(name)).unwrap()).unwrap();
    let theirs = load(&scratch(name));
    assert_eq!(failed_assertions(&theirs), 0);
    theirs
}

fn load(path: &Path) -> Box3dTree {
    // SAFETY: that the file holds a sound tree is what is being tested.
    unsafe { Box3dTree::load(path) }.expect("Box3D opens the file")
}

/// How many of Box3D's assertions fail while it validates the tree. One that fails at any other time still aborts.
fn failed_assertions(tree: &Box3dTree) -> usize {
    thread_local!(static FAILED: Cell<Option<usize>> = const { Cell::new(None) });
    extern "C" fn count(_condition: *const c_char, _file: *const c_char, _line: c_int) -> c_int {
        FAILED.replace(FAILED.get().map(|failed| failed + 1)).is_none().into()
    }
    static INSTALL: std::sync::Once = std::sync::Once::new();
    // SAFETY: Box3D reads the handler only when an assertion fails.
    INSTALL.call_once(|| unsafe { boxddd_sys::ffi::b3SetAssertFcn(Some(count)) });
    FAILED.set(Some(0));
    tree.validate();
    FAILED.take().unwrap()
}

fn our_tree(count: usize, rng: &mut Rng) -> Tree {
    let mut tree = Tree::new();
    for (bounds, category, data) in (0..count).map(|_| random_proxy(rng)) {
        tree.insert(bounds, category, data).unwrap();
    }
    tree
}

fn fill(tree: &mut Box3dTree, count: usize, rng: &mut Rng) -> Vec<i32> {
    (0..count).map(|_| random_proxy(rng)).map(|(bounds, category, data)| tree.insert(bounds, category, data)).collect()
}

#[test]
fn box3ds_validator_is_compiled_in() {
    const FIRST_NODES_HEIGHT: usize = 80 + 44;
    let (mut tree, path) = (Box3dTree::with_capacity(0), scratch("damaged"));
    fill(&mut tree, 5, &mut Rng::new(1));
    tree.save(&path);
    let mut bytes = fs::read(&path).unwrap();
    bytes[FIRST_NODES_HEIGHT] = 9;
    fs::write(&path, bytes).unwrap();
    assert_eq!(failed_assertions(&tree), 0);
    assert!(failed_assertions(&load(&path)) > 0);
}

#[test]
fn box3d_opens_our_trees_of_any_size() {
    for count in [0, 1, 2, 3, 8, 9, 16, 17, 65, 1000] {
        let mut ours = our_tree(count, &mut Rng::new(count as u64));
        assert_alike(&ours, &to_theirs(&ours, "inserted"), ROUNDS);
        ours.rebuild(Rebuild::Full);
        assert_alike(&ours, &to_theirs(&ours, "rebuilt"), ROUNDS);
    }
}

#[test]
fn box3d_opens_our_trees_after_removals_and_enlargements() {
    for removed_share in [0.3, 0.98, 1.1] {
        let mut rng = Rng::new(2);
        let mut ours = our_tree(500, &mut rng);
        for (id, bounds) in ours.iter().map(|proxy| (proxy.id(), proxy.bounds())).collect::<Vec<_>>() {
            if rng.chance(removed_share) {
                ours.remove(id).unwrap();
            } else if rng.chance(0.3) {
                ours.enlarge(id, bounds.padded(2.0)).unwrap();
            }
        }
        assert_alike(&ours, &to_theirs(&ours, "edited"), ROUNDS);
    }
}

#[test]
fn box3d_can_go_on_editing_a_tree_that_we_saved() {
    for count in [0, 1, 16, 200] {
        let mut rng = Rng::new(3);
        let mut theirs = to_theirs(&our_tree(count, &mut rng), "handed-over");
        fill(&mut theirs, 300, &mut rng);
        (0..count as i32).step_by(3).for_each(|id| theirs.remove(id));
        assert_eq!(failed_assertions(&theirs), 0);
        theirs.rebuild(true);
        assert_eq!(theirs.proxy_count(), 300 + count - count.div_ceil(3));
        assert_alike(&to_ours(&theirs, "handed-back"), &theirs, ROUNDS);
    }
}

#[test]
fn we_open_box3ds_trees_of_any_size() {
    for count in [0, 1, 2, 3, 16, 17, 1000] {
        let mut theirs = Box3dTree::with_capacity(0);
        fill(&mut theirs, count, &mut Rng::new(count as u64));
        assert_alike(&to_ours(&theirs, "their-inserted"), &theirs, ROUNDS);
        theirs.rebuild(true);
        assert_alike(&to_ours(&theirs, "their-rebuilt"), &theirs, ROUNDS);
    }
}

#[test]
fn we_open_box3ds_trees_with_free_and_enlarged_nodes() {
    for removed_share in [0.3, 0.98, 1.1] {
        let (mut theirs, mut rng) = (Box3dTree::with_capacity(2000), Rng::new(4));
        for id in fill(&mut theirs, 500, &mut rng) {
            if rng.chance(removed_share) {
                theirs.remove(id);
            } else if rng.chance(0.3) {
                theirs.enlarge(id, theirs.bounds(id).padded(2.0));
            } else if rng.chance(0.3) {
                theirs.reinsert(id, random_proxy(&mut rng).0);
            }
        }
        let mut ours = to_ours(&theirs, "their-edited");
        assert_alike(&ours, &theirs, ROUNDS);

        // New proxies take the indices that Box3D's inner nodes had, and all survive the way back.
        for (bounds, category, data) in (0..100).map(|_| random_proxy(&mut rng)) {
            ours.insert(bounds, category, data).unwrap();
        }
        assert_alike(&ours, &to_theirs(&ours, "their-edited-and-ours"), ROUNDS);
    }
}

#[test]
fn a_tree_too_deep_for_box3ds_own_queries_loads_whole_and_shallow() {
    const COUNT: usize = 3000;
    let mut theirs = Box3dTree::with_capacity(COUNT);
    // Moves do not rotate, so moving boxes into a row, in order, leaves a list.
    for (id, place) in fill(&mut theirs, COUNT, &mut Rng::new(5)).into_iter().zip(0..) {
        let x = 1000.0 + 2.0 * place as f32;
        theirs.reinsert(id, Aabb::new([x, 0.0, 0.0], [x + 1.0, 1.0, 1.0]));
    }
    assert!(theirs.height() > 1024, "the height is only {}", theirs.height());

    let ours = to_ours(&theirs, "deep");
    assert_eq!(records(&ours), theirs.proxies());
    let flattened = to_theirs(&ours, "flattened");
    assert!(flattened.height() < 30);
    assert_alike(&ours, &flattened, ROUNDS);
}

/// The main workspace tests with this file, since it has no Box3D. Set `WRITE_SAMPLE` to write it anew.
#[test]
fn the_sample_file_is_what_box3d_saves() {
    let mut tree = Box3dTree::with_capacity(0);
    let insert = |i: u64| {
        let [x, y, z] = [i, 2 * (i % 3), 3 * (i % 5)].map(|coordinate| coordinate as f32);
        tree.insert(Aabb::new([x, y, z], [x + 0.5, y + 1.0, z + 0.25]), 1 << (i % 4), 1000 + i)
    };
    let ids: Vec<i32> = (0..20).map(insert).collect();
    [3, 7, 11].into_iter().for_each(|i| tree.remove(ids[i]));
    tree.enlarge(ids[5], tree.bounds(ids[5]).padded(1.0));
    if std::env::var_os("WRITE_SAMPLE").is_some() {
        tree.save(Path::new(SAMPLE));
    }
    assert_eq!(load(Path::new(SAMPLE)).proxies(), tree.proxies());
    assert_alike(&Tree::load_box3d(File::open(SAMPLE).unwrap()).unwrap(), &tree, ROUNDS);
}
