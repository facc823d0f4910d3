//! The tree's queries allocate nothing, it is small, and no file makes it allocate much.

use allocation_counter::measure;
use backcast::{Aabb, Cast, Mask, Ray, Rebuild, Shape, Tree};
use backcast_testkit::damage::{extremes, resealed};
use backcast_testkit::{Layout, Rng, add_scaled, cube, everywhere, real_boxes};
use std::ops::ControlFlow::Continue;

fn built(boxes: &[Aabb]) -> Tree {
    Tree::build(boxes.iter().map(|&bounds| (bounds, 1, 0))).unwrap()
}

fn inserted(boxes: &[Aabb]) -> Tree {
    let mut tree = Tree::new();
    for &bounds in boxes {
        tree.insert(bounds, 1, 0).unwrap();
    }
    tree
}

#[test]
fn queries_allocate_nothing() {
    let rng = &mut Rng::new(1);
    let (all, ball) = (Mask::EVERYTHING, Shape::sphere(3.0).unwrap());
    for layout in Layout::ALL {
        let (boxes, few) = (layout.boxes(10_000, rng), built(&layout.boxes(600, rng)));
        for tree in [built(&boxes), inserted(&boxes)] {
            let room = tree.root_bounds().unwrap();
            let mut visits = 0;
            let used = measure(|| {
                for _ in 0..10 {
                    let (from, to) = (rng.point_in(room), rng.point_in(room));
                    let ray = Ray::new(from, add_scaled(to, -1.0, from));
                    tree.cast_ray(ray, 1.0, all, |_| Cast::Continue);
                    tree.cast_box(cube(from, 5.0), ray.translation(), 1.0, all, |_| Cast::Continue);
                    tree.nearest(from, f32::INFINITY, all, |_| f32::INFINITY);
                    tree.query_shape(&ball, rng.pose(9.0), all, |_| Continue(()));
                }
                visits = tree.query(everywhere(), all, |_| Continue(())).leaf_visits;
                few.pairs(all, |_, _| Continue(()));
                few.pairs_with(&tree, all, all, |_, _| Continue(()));
            });
            assert_eq!((used.count_total, visits), (0, 10_000), "{layout:?}");
        }
    }
}

/// Holds for the allocator's count, which `byte_count` must report truly.
fn assert_small_when_rebuilt(name: &str, boxes: &[Aabb]) {
    let rebuilt = |boxes: &[Aabb]| {
        let mut tree = inserted(boxes);
        tree.rebuild(Rebuild::Full);
        tree
    };
    for (how, make) in [("built", built as fn(&[Aabb]) -> Tree), ("rebuilt", rebuilt)] {
        let mut tree = Tree::new();
        let held = measure(|| tree = make(boxes)).bytes_current as usize;
        println!("{name}, {how}: {:.1} bytes a proxy for {}", held as f64 / boxes.len() as f64, boxes.len());
        assert!(tree.byte_count().abs_diff(held) <= size_of::<Tree>(), "{} for {held}", tree.byte_count());
        assert!(held <= 100 * boxes.len());
    }
}

#[test]
fn a_rebuilt_tree_takes_at_most_100_bytes_a_proxy() {
    let rng = &mut Rng::new(2);
    for layout in Layout::ALL {
        for size in [100, 513, 4097, 20_000] {
            assert_small_when_rebuilt(&format!("{layout:?}"), &layout.boxes(size, rng));
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn real_scenes_take_at_most_100_bytes_a_proxy() {
    real_boxes().iter().for_each(|(name, boxes)| assert_small_when_rebuilt(name, boxes));
}

#[test]
fn an_absurd_count_in_a_tree_file_allocates_nothing_absurd() {
    let tree = built(&Layout::Uniform.boxes(10, &mut Rng::new(3)));
    let (mut own, mut box3d) = (Vec::new(), Vec::new());
    tree.save(&mut own).unwrap();
    tree.save_box3d(&mut box3d).unwrap();
    let used = measure(|| {
        extremes(&own).for_each(|file| drop(Tree::load(&resealed(file)[..])));
        for box3d in [&box3d[..], include_bytes!("../../samples/box3d_split.tree")] {
            extremes(box3d).for_each(|file| drop(Tree::load_box3d(&file[..])));
        }
    });
    assert!(used.bytes_max < 1 << 16, "{} bytes at once", used.bytes_max);
}
