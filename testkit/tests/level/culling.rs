//! Culling in `f32` never loses a hit, and is never certain of one that the exact test refuses.
//!
//! The twin is the same ray cast at one triangle after another, each in a mesh whose other triangles are too far away to be
//! hit. They make it so large that its tolerances cull nothing nearby, so the exact test alone decides.

use crate::{Level, ray_between};
use backcast::{Body, Capture, Config, Filter, Hits, Part, Playback, Pose, Ray, Recorder, Shape, Tracker, narrow};
use backcast_testkit::shapes::{Terrain, narrowed, widened};
use backcast_testkit::{Rng, add_scaled, saved};

type Triangle = [[f32; 3]; 3];

const FAR_AWAY: Triangle = [[1e14, 1e14, 1e14], [1e14, 1.1e14, 1e14], [1.1e14, 1e14, 1e14]];

fn mesh_of(triangles: &[Triangle]) -> Shape {
    let indices = (0..triangles.len() as u32).map(|first| [3 * first, 3 * first + 1, 3 * first + 2]);
    Shape::mesh(triangles.as_flattened().iter().copied(), indices).unwrap()
}

/// Through an edge, a vertex or the inside, or a hair beside those; steeply or grazing; and ending far beyond, or at it.
fn hard_ray(rng: &mut Rng, triangle: Triangle) -> Ray {
    let [a, b, c] = triangle.map(widened);
    let mut weight = || {
        f64::from(if rng.chance(0.5) { rng.range(0.0, 0.5) } else { rng.pick(&[0.0, 0.0, 1e-7, -1e-7, 1e-5, -1e-5]) })
    };
    let target = a + (b - a) * weight() + (c - a) * weight();
    let (along, normal) =
        ((b - a) * f64::from(rng.range(-1.0, 1.0)) + (c - a) * f64::from(rng.range(-1.0, 1.0)), (b - a).cross(c - a));
    let slope = rng.pick(&[1.0, -1.0, 1e-2, 1e-4, -1e-6, 0.0]);
    let direction = (along.normalize() + normal.normalize() * slope) * rng.pick(&[0.01, 1.0, 100.0, 1e4]);
    let (from, to) = (narrowed(target - direction), narrowed(target));
    let stretch = rng.pick(&[1.0, 1.0 + 1e-6, 1.0 - 1e-6, 2.0, 2.0, 1e6]);
    if rng.chance(0.1) { ray_between(to, from, stretch) } else { ray_between(from, to, stretch) }
}

#[test]
fn rays_at_edges_at_grazing_angles_and_10_km_out_equal_the_exact_test() {
    let (mut rng, mut hits, mut rays) = (Rng::new(1), 0, 0);
    for round in 0..160 {
        let (far, size) = (add_scaled([0.0; 3], 1e4, rng.direction()), rng.pick(&[0.05, 1.0, 50.0]));
        let (middle, position) =
            [([0.0; 3], [0.0; 3]), (far, [0.0; 3]), ([0.0; 3], far), (far, far.map(|c| -c))][round % 4];
        let pose = if round % 3 == 0 { Pose::new(position, rng.rotation()) } else { Pose::from_position(position) };
        let scale = if round % 5 == 0 { [-2.0, 0.25, 3.0] } else { [1.0; 3] };
        let triangles = Vec::from_iter((0..20).map(|_| {
            let (first, thinness) = (add_scaled(middle, 4.0 * size, rng.point(-1.0, 1.0)), rng.pick(&[1.0, 1.0, 0.1]));
            [first, add_scaled(first, size, rng.direction()), add_scaled(first, size * thinness, rng.direction())]
        }));
        let mesh = mesh_of(&triangles).scaled(scale).unwrap();
        let unculled = Vec::from_iter(triangles.iter().map(|&one| mesh_of(&[one, FAR_AWAY]).scaled(scale).unwrap()));
        let mut shots = Vec::new();
        while shots.len() < 64 {
            let ray = mesh.triangle(rng.below(20) as u32).unwrap().map(|vertex| pose.transform_point(vertex));
            shots.extend(Some(hard_ray(&mut rng, ray)).filter(|ray| ray.translation().iter().all(|c| c.is_finite())));
        }
        let first = |&ray: &Ray| {
            let all = (0..)
                .zip(&unculled)
                .filter_map(|(child, one)| Some((narrow::cast_ray(ray, one, pose)?.fraction, child)));
            all.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let (right, level) = (Vec::from_iter(shots.iter().map(first)), Level::new([(mesh.clone(), pose)]));
        let batch = || shots.iter().map(|&ray| (0.0, ray, Filter::ALL));
        for simd in backcast::__simd_levels() {
            backcast::__with_simd_level(simd, || {
                level.0.cast_ray_many(batch(), |index, hit| {
                    let (ray, named) = (shots[index], |hit: backcast::Hit| (hit.fraction, hit.child));
                    let direct = narrow::cast_ray(ray, &mesh, pose).map(|hit| (hit.fraction, hit.child));
                    let found = [hit.unwrap().map(named), level.ray(ray, &Filter::ALL).map(named), direct];
                    assert_eq!(found, [right[index]; 3], "round {round} on {simd}: {ray:?}");
                });
                level
                    .0
                    .cast_ray_any_many(batch(), |index, is_blocked| assert_eq!(is_blocked, Ok(right[index].is_some())));
            });
        }
        (hits, rays) = (hits + right.iter().flatten().count(), rays + right.len());
    }
    assert!(hits > rays / 4 && hits < rays * 9 / 10, "{hits} of {rays}");
}

/// A hull of few planes or of many, and one of its faces or a cut through it.
fn brush(rng: &mut Rng, middle: [f32; 3], size: f32) -> (Shape, Triangle) {
    let (corner, sides) =
        (add_scaled(middle, size, rng.point(-1.0, 1.0)), [0; 3].map(|_| size * rng.pick(&[1.0, 1.0, 0.02])));
    let of_box = |bits: usize| [0, 1, 2].map(|axis| corner[axis] + sides[axis] * (bits >> axis & 1) as f32);
    let points = match rng.pick(&[4, 6, 8, 0]) {
        0 => Vec::from_iter((0..rng.pick(&[4, 5, 6, 7, 20])).map(|_| add_scaled(corner, size, rng.direction()))),
        4 => [0, 1, 2, 4].map(of_box).to_vec(),
        count => (0..count).map(of_box).collect(),
    };
    let first = rng.below(points.len() - 2);
    (Shape::hull(points.iter().copied()).unwrap(), [0, 1, 2].map(|next| points[first + next]))
}

/// The twin has each hull as the first part of two. Such a body is not plain, so the exact test alone decides.
#[test]
fn rays_at_the_edges_of_hulls_equal_the_exact_test() {
    let (mut rng, mut hits, mut rays) = (Rng::new(2), 0, 0);
    for round in 0..240 {
        let (far, size) = (add_scaled([0.0; 3], 1e4, rng.direction()), rng.pick(&[0.05, 1.0, 50.0]));
        let (middle, position) =
            [([0.0; 3], [0.0; 3]), (far, [0.0; 3]), ([0.0; 3], far), ([0.0; 3], rng.point(-9.0, 9.0))][round % 4];
        let pose = if round % 3 == 0 { Pose::new(position, rng.rotation()) } else { Pose::from_position(position) };
        let mut brushes = Vec::from_iter((0..6).map(|_| brush(&mut rng, middle, size)));
        brushes.push(brushes[0].clone());
        let level = Level::new(brushes.iter().map(|(hull, _)| (hull.clone(), pose)));
        let twin = Level::new(brushes.iter().map(|(hull, _)| {
            (Body::from_iter([Part::new(hull.clone()), Part::new(hull.clone()).enabled(false)]), pose)
        }));
        let mut shots = Vec::new();
        while shots.len() < 64 {
            let face = brushes[rng.below(6)].1.map(|vertex| pose.transform_point(vertex));
            shots.extend(Some(hard_ray(&mut rng, face)).filter(|ray| ray.translation().iter().all(|c| c.is_finite())));
        }
        let right = Vec::from_iter(shots.iter().map(|&ray| twin.ray(ray, &Filter::ALL)));
        let batch = || shots.iter().map(|&ray| (0.0, ray, Filter::ALL));
        for simd in backcast::__simd_levels() {
            backcast::__with_simd_level(simd, || {
                level.0.cast_ray_many(batch(), |index, hit| {
                    let found = [hit.unwrap(), level.ray(shots[index], &Filter::ALL)];
                    assert_eq!(found, [right[index]; 2], "round {round} on {simd}: {:?}", shots[index]);
                });
                level
                    .0
                    .cast_ray_any_many(batch(), |index, is_blocked| assert_eq!(is_blocked, Ok(right[index].is_some())));
            });
        }
        (hits, rays) = (hits + right.iter().flatten().count(), rays + right.len());
    }
    assert!(hits > rays / 4 && hits < rays * 19 / 20, "{hits} of {rays}");
}

/// The builder gives large faces leaves of their own, even where some of them coincide.
#[test]
fn a_mesh_of_large_faces_among_small_ones_keeps_every_triangle() {
    let mut rng = Rng::new(4);
    for count in [9, 60, 2000] {
        let mut triangles = Vec::new();
        while triangles.len() < count {
            let (first, size) = (rng.point(-30.0, 30.0), if rng.chance(0.1) { 40.0 } else { 0.3 });
            let triangle = [first, add_scaled(first, size, rng.direction()), add_scaled(first, size, rng.direction())];
            triangles.extend(std::iter::repeat_n(triangle, rng.pick(&[1, 1, 2, 5])));
        }
        let (mesh, alone) = (mesh_of(&triangles), Vec::from_iter(triangles.iter().map(|&one| mesh_of(&[one]))));
        assert!((0..).zip(&triangles).all(|(child, &triangle)| mesh.triangle(child) == Some(triangle)));
        for _ in 0..200 {
            let [a, b, c] = rng.pick(&triangles).map(widened);
            let ray = ray_between(rng.point(-40.0, 40.0), narrowed((a + b + c) / 3.0), 1.5);
            let hit_on = |mesh: &Shape| narrow::cast_ray(ray, mesh, Pose::IDENTITY);
            let all = (0..).zip(&alone).filter_map(|(child, one)| Some((hit_on(one)?.fraction, child)));
            let right = all.min_by(|a, b| a.0.total_cmp(&b.0)).unwrap();
            assert_eq!(hit_on(&mesh).map(|hit| (hit.fraction, hit.child)), Some(right));
        }
    }
}

/// A ray's nearest certain triangle is tested last, and must still win or lose as it would have at once.
#[test]
fn sheets_that_nearly_coincide_give_the_first_hit_in_batches_of_any_size() {
    let (mut rng, mut winners) = (Rng::new(3), [0; 4]);
    for round in 0..300 {
        let (gap, middle) = (rng.pick(&[0.0, 1e-7, 1e-6, 1e-5, 1e-3, 0.3]), rng.point(-1.0, 1.0));
        let sheet = |rng: &mut Rng| {
            let z = gap * rng.range(-3.0, 3.0);
            [[-20.0, -20.0, z], [20.0, -20.0, z], [0.0, 20.0, z + gap * rng.range(-1.0, 1.0)]]
        };
        let position = middle.map(|c| c * [0.0, 1.0, 300.0][round % 3]);
        let pose = if round % 2 == 0 { Pose::from_position(position) } else { Pose::new(position, rng.rotation()) };
        let mut shapes = Vec::from_iter([1, 3, 11].map(|count| {
            let mesh = mesh_of(&Vec::from_iter((0..count).map(|_| sheet(&mut rng))));
            mesh.scaled(rng.pick(&[[1.0; 3], [-1.0, 2.0, 1.0]])).unwrap()
        }));
        let mut level = Level::new(shapes.iter().map(|mesh| (mesh.clone(), pose)));
        shapes.push(Shape::cuboid([20.0, 20.0, gap * rng.range(0.0, 4.0)]).unwrap());
        level.0.track(3, shapes[3].clone()).and_then(|()| level.0.snapshot(3, pose, 1.0)).unwrap();

        let shots = Vec::from_iter((0..1 + round % 19).map(|_| {
            let (from, [x, y, _]) = (rng.point(-4.0, 4.0), rng.point(-4.0, 4.0));
            let ends = [[from[0], from[1], 5f32.copysign(from[2])], [x, y, 0.0]].map(|end| pose.transform_point(end));
            ray_between(ends[0], ends[1], rng.pick(&[2.0, 2.0, 1e6, 2e37]))
        }));
        let named = |hit: backcast::Hit| (hit.id, hit.child, hit.fraction, hit.point, hit.normal);
        for simd in backcast::__simd_levels() {
            backcast::__with_simd_level(simd, || {
                level.0.cast_ray_many(shots.iter().map(|&ray| (1.0, ray, Filter::ALL)), |index, hit| {
                    let ray = shots[index];
                    let all = (0..).zip(&shapes).filter_map(|(id, one)| Some((id, narrow::cast_ray(ray, one, pose)?)));
                    let (id, first) = all.min_by(|a, b| a.1.fraction.total_cmp(&b.1.fraction)).unwrap();
                    let alone = level.0.at(1.0).unwrap().cast_ray(ray, &Filter::ALL);
                    let right = Some((id, first.child, first.fraction, first.point, first.normal));
                    assert_eq!([hit.unwrap().map(named), alone.map(named)], [right; 2], "round {round} on {simd}");
                    winners[id as usize] += 1;
                });
            });
        }
    }
    assert!(winners.iter().all(|&count| count > 100), "{winners:?}");
}

#[test]
fn shapes_that_barely_touch_a_triangle_equal_the_exact_test() {
    let (mut rng, mut hits) = (Rng::new(2), 0);
    for round in 0..1500 {
        let (middle, size) =
            (add_scaled([0.0; 3], rng.pick(&[0.0, 1e4]), rng.direction()), rng.pick(&[0.05, 1.0, 50.0]));
        let triangle =
            [0.0, 1.0, rng.pick(&[1.0, 1e-3])].map(|share| add_scaled(middle, size * share, rng.direction()));
        let (scale, pose) = (rng.pick(&[[1.0; 3], [1.0; 3], [-2.0, 0.25, 3.0]]), rng.pose(5.0));
        let (mesh, [a, b, c]) = (mesh_of(&[triangle]).scaled(scale).unwrap(), rng.point(0.0, 1.0));
        let unculled = mesh_of(&[triangle, FAR_AWAY]).scaled(scale).unwrap();
        let shapes =
            [Shape::sphere(a), Shape::capsule(0.1 * a, b), Shape::cuboid([a, 0.02 * b, c]), Shape::wedge([a, b, c])];
        let shape = rng.pick(&shapes).unwrap().with_margin(rng.pick(&[0.0, 0.1])).unwrap();
        let vertex = pose.transform_point(mesh.triangle(0).unwrap()[1]);
        let beside = Pose::new(add_scaled(vertex, 2.5, rng.direction()), rng.rotation());
        let gap = narrow::distance(&shape, beside, &mesh, pose).unwrap();
        let (across, hair) = (widened(gap.point_b) - widened(gap.point_a), rng.pick(&[0.0, 1e-6, -1e-6, 1e-3, 0.1]));
        // It ends in touch, or else grazes the triangle on its way.
        let along = across.any_orthogonal_vector() * rng.pick(&[0.0, 1.0, 50.0]);
        let start =
            widened(beside.position()) + if along.length() > 0.0 { across * (1.0 + hair) - along } else { along };
        let way = narrowed(if along.length() > 0.0 { 2.0 * along } else { across * (1.0 + hair) });
        let from = Pose::new(narrowed(start), beside.rotation());
        let cast = |mesh| narrow::cast_shape(&shape, from, way, mesh, pose).map(|hit| hit.fraction);
        let right = cast(&unculled);
        for simd in backcast::__simd_levels() {
            assert_eq!(backcast::__with_simd_level(simd, || cast(&mesh)), right, "round {round} on {simd}");
        }
        hits += usize::from(right.is_some());
    }
    assert!((400..1300).contains(&hits), "{hits}");
}

/// The fibers of a job system often have no more.
#[test]
fn building_playing_and_every_query_fit_a_stack_of_64_kb() {
    let work = || {
        let (ground, ball) = (Terrain::flat(70, 1.0).mesh().whole, Shape::cuboid([0.3; 3]).unwrap());
        let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
        tracker.track_static(0, ground, Pose::IDENTITY).unwrap();
        for id in 1..600 {
            tracker
                .track_static(id, ball.clone(), crate::at((id % 30) as f32 * 0.6, 0.3, (id / 30) as f32 * 0.6))
                .unwrap();
        }
        tracker.track(600, ball.clone()).and_then(|()| tracker.snapshot(600, crate::at(40.0, 0.3, 40.0), 0.0)).unwrap();
        tracker.snapshot(600, Pose::new([40.0, 0.3, 41.0], [0.0, 0.3, 0.0, 1.0]), 1.0).unwrap();
        let tracker = Capture::load(&saved(&Capture::new(&tracker))[..]).unwrap().tracker().clone();
        let mut recorder = Recorder::new(Vec::new()).unwrap();
        recorder.update(&tracker).unwrap();
        let file = recorder.finish().unwrap();
        let mut playback = Playback::new(&file[..]).unwrap();
        while playback.advance().unwrap().is_some() {}
        let view = tracker.between(0.0, 1.0, 0.5).unwrap();
        for from in [[0.9, 3.0, 0.9], [30.0, 3.0, 30.0], [40.0, 3.0, 40.5]] {
            let (ray, pose, filter) = (Ray::new(from, [0.0, -5.0, 0.0]), Pose::from_position(from), &Filter::ALL);
            for filter in [filter, &filter.clone().entering_only()] {
                tracker.cast_ray_many(vec![(&view, ray, filter.clone()); 70], |_, hit| assert!(hit.unwrap().is_some()));
                tracker.cast_ray_any_many(vec![(0.5, ray, filter.clone()); 70], |_, is_blocked| {
                    assert!(is_blocked.unwrap())
                });
                assert!(view.cast_shape(&ball, pose, ray.translation(), filter).is_some());
                assert!(tracker.sweep(&ball, pose, ray.translation(), 0.0..1.0, filter).unwrap().is_some());
                assert!(view.explain(ray, filter).hit.is_some() && view.nearest(from, 9.0, filter).is_some());
            }
            let (mut hits, mut spans, mut overlaps) = (Vec::new(), Vec::new(), Vec::new());
            view.cast_ray_all(ray, filter, Hits::EveryPart, &mut hits);
            view.cast_ray_spans(ray, filter, 0.1, &mut spans);
            view.overlap(&ball, Pose::from_position(ray.point_at(0.6)), filter, &mut overlaps);
            assert!(!hits.is_empty() && !spans.is_empty() && !overlaps.is_empty());
        }
    };
    std::thread::Builder::new().stack_size(64 << 10).spawn(work).unwrap().join().unwrap();
}
