//! Meshes, heightfields and their scaled copies are small, and queries on them allocate nothing.

use allocation_counter::measure;
use backcast::{Cell, Config, Filter, Pose, Ray, Shape, Tracker};
use backcast_testkit::shapes::{Terrain, closed_mesh};
use backcast_testkit::{Rng, add_scaled};
use std::hint::black_box;

/// What the result of `make` keeps on the heap.
fn bytes_kept<T>(make: impl FnOnce() -> T) -> usize {
    let mut kept = None;
    measure(|| kept = Some(make())).bytes_current as usize
}

fn soup(points: &[[f32; 3]]) -> Shape {
    Shape::mesh_with(
        points.iter().copied(),
        (0..points.len() as u32 / 3).map(|first| [3 * first, 3 * first + 1, 3 * first + 2]),
        (0..points.len() as u64 / 3).map(|triangle| triangle % 4),
    )
    .unwrap()
}

#[test]
fn a_mesh_takes_at_most_64_bytes_a_triangle() {
    let mut rng = Rng::new(1);
    // Clusters that lie far apart and do not fill their leaves, and bundles of slivers that each want their own axes.
    for (cluster, length) in [(1, 1.0), (5, 1.0), (9, 1.0), (12, 1.0), (17, 1.0), (33, 300.0), (1000, 300.0)] {
        for count in [200, 20_000] {
            let mut points = Vec::new();
            while points.len() < 3 * count {
                let (middle, way) = (rng.point(-5000.0, 5000.0), rng.direction());
                points.extend((0..3 * cluster).map(|vertex| {
                    add_scaled(add_scaled(middle, 1.0, rng.point(-1.0, 1.0)), length * (vertex % 3 / 2) as f32, way)
                }));
            }
            let bytes = bytes_kept(|| soup(&points));
            assert!(bytes <= 64 * points.len() / 3, "{bytes} bytes for {} in clusters of {cluster}", points.len() / 3);
        }
    }
}

#[test]
fn large_faces_get_leaves_of_their_own_only_within_those_64_bytes() {
    let mut rng = Rng::new(3);
    for share in [0.02, 0.1, 0.15] {
        let points = Vec::from_iter((0..5000).flat_map(|_| {
            let (middle, size) = (rng.point(-500.0, 500.0), if rng.chance(share) { 100.0 } else { 1.0 });
            [(); 3].map(|()| add_scaled(middle, size, rng.direction()))
        }));
        let bytes = bytes_kept(|| soup(&points));
        assert!(bytes <= 64 * 5000, "{bytes} bytes with a share of {share}");
    }
}

#[test]
fn a_few_scattered_triangles_share_their_leaves() {
    let mut rng = Rng::new(4);
    let points = Vec::from_iter((0..60).flat_map(|_| {
        let middle = rng.point(-500.0, 500.0);
        [(); 3].map(|()| add_scaled(middle, 1.0, rng.direction()))
    }));
    let bytes = bytes_kept(|| soup(&points));
    assert!(bytes <= 80 * 60, "{bytes} bytes");
}

#[test]
fn a_heightfield_takes_at_most_7_bytes_a_sample() {
    for (columns, rows) in [(2049, 2049), (65, 65), (100, 37), (2, 5000), (6, 3000), (5000, 3), (10, 1000)] {
        let heights = (0..columns * rows).map(|sample| (sample % 13) as f32);
        let cut = |cell: u32| [Cell::Plain, Cell::Flipped, Cell::Hole][cell as usize % 3];
        let bytes = bytes_kept(|| Shape::heightfield_with(columns, [1.0; 2], heights, cut).unwrap());
        assert!(bytes <= 7 * (columns * rows) as usize, "{bytes} bytes for {columns} × {rows}");
    }
}

#[test]
fn a_scaled_copy_takes_at_most_300_bytes() {
    let mut rng = Rng::new(2);
    let (vertices, triangles) = closed_mesh(&mut rng, 8);
    for original in [Shape::mesh(vertices, triangles).unwrap(), Terrain::flat(64, 1.0).shape()] {
        let copy = |number: usize| {
            original.scaled(if number.is_multiple_of(100) { [1.0, 0.0, 2.0] } else { rng.point(-3.0, 3.0) }).unwrap()
        };
        let bytes = bytes_kept(|| Vec::from_iter((0..1000).map(copy)));
        assert!(bytes <= 300 * 1000, "{bytes}");
    }
}

#[test]
fn a_static_prop_takes_at_most_300_bytes_with_its_scaled_copy() {
    let mut rng = Rng::new(3);
    let (vertices, triangles) = closed_mesh(&mut rng, 4);
    let rock = Shape::mesh(vertices, triangles).unwrap();
    for count in [1000, 2000, 3000, 7500, 30_000] {
        let bytes = bytes_kept(|| {
            let mut tracker = Tracker::new(Config::new(1.0, 60.0)).unwrap();
            for id in 0..count {
                tracker.track_static(id, rock.scaled([rng.range(0.5, 2.0); 3]).unwrap(), rng.pose(300.0)).unwrap();
            }
            tracker.advance(0.0).unwrap();
            tracker
        });
        assert!(bytes <= 300 * count as usize, "{bytes} bytes for {count}");
    }
}

#[test]
fn casts_at_seams_and_batches_allocate_nothing() {
    let (chunk, player) = (Terrain::flat(130, 1.0).shape(), Shape::cuboid([0.5; 3]).unwrap());
    let mut tracker = Tracker::new(Config::new(1.0, 60.0)).unwrap();
    (0..2).for_each(|id| {
        tracker.track_static(id, chunk.clone(), Pose::from_position([-130.0 * id as f32, 0.0, 0.0])).unwrap()
    });
    tracker.advance(0.0).unwrap();
    let rays = (0..40u8).map(|step| Ray::new([f32::from(step) / 2.0 - 10.0, 2.0, 5.0], [2.0, -4.0, 2.0]));
    // A thread's first batch allocates what all later ones use.
    let first = measure(|| tracker.cast_ray_any_many(rays.clone().map(|ray| (0.0, ray, Filter::ALL)), |_, _| {}));
    assert!((1..=200 << 10).contains(&first.bytes_total), "{first:?}");
    let counts = measure(|| {
        for filter in [Filter::ALL, Filter::ALL.entering_only()] {
            let shots = rays.clone().map(|ray| (0.0, ray, filter.clone()));
            tracker.cast_ray_many(shots.clone(), |_, hit| assert!(hit.unwrap().is_some()));
            tracker.cast_ray_any_many(shots, |_, is_blocked| assert!(is_blocked.unwrap()));
            for ray in rays.clone() {
                black_box(tracker.at(0.0).unwrap().cast_shape(
                    &player,
                    Pose::from_position(ray.origin()),
                    ray.translation(),
                    &filter,
                ));
            }
        }
    });
    assert_eq!(counts.count_total, 0);
}
