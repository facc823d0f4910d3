//! Compounds and meshes, against testing every piece.

use backcast::{Pose, Ray, Shape, narrow};
use backcast_testkit::Rng;
use backcast_testkit::shapes::{Form, Model, Pieces, closed_mesh, narrowed, parse_obj, widened};

fn ray_between(from: [f32; 3], to: [f32; 3], stretch: f64) -> Ray {
    Ray::new(from, narrowed((widened(to) - widened(from)) * stretch))
}

#[test]
fn every_query_equals_brute_force_at_every_simd_level() {
    let (mut rng, mut touching) = (Rng::new(1), 0);
    for round in 0..270 {
        let (a, b) = (Pieces::random(&mut rng, round % 3), Pieces::random(&mut rng, round / 3 % 3));
        if round % 9 == 8 && round > 60 {
            continue;
        }
        let (pose_a, pose_b) = (rng.pose(4.0), rng.pose(1.0));
        let ray = ray_between(pose_a.position(), rng.point(-2.0, 2.0), if round % 5 == 0 { 1e4 } else { 1.0 });
        let mpr = |a: &Shape, b: &Shape| narrow::mpr(a, pose_a, b, pose_b);
        let expected = (
            b.cast_ray(ray, pose_b),
            a.cast_shape(pose_a, ray.translation(), &b, pose_b),
            a.intersects(pose_a, &b, pose_b),
            a.distance(pose_a, &b, pose_b),
            a.deepest(&b, mpr),
        );
        let (a, b) = (&a.whole, &b.whole);
        for level in backcast::__simd_levels() {
            let found = backcast::__with_simd_level(level, || {
                (
                    narrow::cast_ray(ray, b, pose_b),
                    narrow::cast_shape(a, pose_a, ray.translation(), b, pose_b),
                    narrow::intersects(a, pose_a, b, pose_b),
                    narrow::distance(a, pose_a, b, pose_b),
                    mpr(a, b),
                )
            });
            assert_eq!(found, expected, "round {round}, {level}");
        }
        touching += usize::from(expected.2);
    }
    assert!((60..200).contains(&touching), "{touching} touch");
}

#[test]
fn a_triangle_answers_as_the_hull_of_its_vertices_does() {
    let (mut rng, mut hits) = (Rng::new(2), 0);
    for round in 0..6000 {
        // On a lattice, rays often lie in the triangle's plane, and triangles often have no area.
        let mut point = || if round % 2 == 0 { rng.point(-1.5, 1.5).map(f32::round) } else { rng.point(-2.0, 2.0) };
        let (corners, ray) = ([point(), point(), point()], ray_between(point(), point(), (round % 3) as f64));
        let (mesh, hull) =
            (Shape::mesh(corners, [[0, 1, 2]]).unwrap(), Model::from(Form::Hull(corners.into())).shape());
        let [on_mesh, on_hull] = [&mesh, &hull].map(|shape| narrow::cast_ray(ray, shape, Pose::IDENTITY));
        let kind = |hit: Option<narrow::CastHit>| hit.map(|hit| hit.normal.is_some());
        assert_eq!(kind(on_mesh), kind(on_hull), "{corners:?} {ray:?}");
        if let (Some(on_mesh), Some(on_hull)) = (on_mesh, on_hull) {
            assert!((on_mesh.fraction - on_hull.fraction).abs() < 1e-5, "{corners:?} {ray:?}");
            assert!(on_mesh.normal.is_none_or(|normal| widened(normal).dot(widened(ray.translation())) < 0.0));
            hits += 1;
        }
        let (ball, pose) = (Shape::sphere(0.5).unwrap(), Pose::from_position(ray.origin()));
        let [to_mesh, to_hull] =
            [&mesh, &hull].map(|shape| narrow::distance(&ball, pose, shape, Pose::IDENTITY).unwrap());
        assert!((to_mesh.distance - to_hull.distance).abs() < 1e-5, "{corners:?} {ray:?}");
    }
    assert!(hits > 500, "{hits} hits");
}

#[test]
fn a_million_rays_from_inside_a_closed_mesh_all_hit() {
    let mut rng = Rng::new(3);
    for round in 0..10 {
        let (vertices, triangles) = closed_mesh(&mut rng, 2 + round);
        let mesh = Shape::mesh(vertices.iter().copied(), triangles.iter().copied()).unwrap();
        let pose = if round % 2 == 0 { Pose::IDENTITY } else { rng.pose(100.0) };
        for shot in 0..100_000 {
            let [a, b, _] = triangles[rng.below(triangles.len())].map(|index| widened(vertices[index as usize]));
            let target = match shot % 4 {
                0 => a,
                1 => a.midpoint(b),
                2 => a.lerp(b, rng.range(0.0, 1.0).into()),
                _ => widened(rng.direction()) * 2.0,
            };
            // From the centre, a ray passes exactly through the vertex that it is aimed at.
            let from = if rng.chance(0.3) { [0.0; 3] } else { rng.point(-0.4, 0.4) };
            let ray = ray_between(pose.transform_point(from), pose.transform_point(narrowed(target)), 4.0);
            assert!(narrow::cast_ray(ray, &mesh, pose).is_some(), "round {round}: {ray:?}");
        }
    }
}

#[test]
fn a_mesh_has_two_sides_and_no_inside() {
    let (vertices, triangles) = closed_mesh(&mut Rng::new(4), 4);
    let (mesh, ball) = (Shape::mesh(vertices, triangles).unwrap(), Shape::sphere(0.5).unwrap());
    assert!(!narrow::intersects(&ball, Pose::IDENTITY, &mesh, Pose::IDENTITY));
    let outward = narrow::cast_ray(Ray::new([0.0, 0.1, 0.2], [9.0, 0.0, 0.0]), &mesh, Pose::IDENTITY).unwrap();
    let inward = narrow::cast_ray(Ray::new([9.0, 0.1, 0.2], [-9.0, 0.0, 0.0]), &mesh, Pose::IDENTITY).unwrap();
    assert_eq!((outward.child, outward.normal), (inward.child, inward.normal.map(|normal| normal.map(|c| -c))));
    assert!(outward.normal.unwrap()[0] < 0.0);
}

#[test]
fn the_distance_to_a_mesh_is_found_from_anywhere() {
    let mesh = Pieces::random(&mut Rng::new(5), 2).whole;
    for far in [1e3, 1e15, 1e30] {
        let found = narrow::distance(&mesh, Pose::from_position([far, 0.0, 0.0]), &mesh, Pose::IDENTITY).unwrap();
        assert!((found.distance / far - 1.0).abs() < 0.01, "{found:?}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn rays_and_casts_on_a_real_level_equal_brute_force() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../shared/data/level/dungeon.obj");
    let (vertices, triangles) = parse_obj(&std::fs::read_to_string(path).unwrap());
    let (level, player) = (Pieces::mesh(&vertices, &triangles), Pieces::convex(Shape::capsule(0.4, 0.5).unwrap()));
    let (mut rng, mut hits, mut hidden) = (Rng::new(6), 0, 0);
    for round in 0..1000 {
        let [near, to] = [(); 2].map(|()| vertices[rng.below(vertices.len())]);
        let from = narrowed(widened(near) + widened(rng.point(-3.0, 3.0)));
        let ray = ray_between(from, if round % 2 == 0 { to } else { near }, 1.5);
        let hit = narrow::cast_ray(ray, &level.whole, Pose::IDENTITY);
        let mut right = level.cast_ray(ray, Pose::IDENTITY);
        // At a vertex, the triangle that wins the tie may be hidden. The normal is then that of another one there.
        if let (Some(hit), Some(right)) = (hit, &mut right)
            && hit.normal != right.normal
        {
            let normal = widened(hit.normal.unwrap());
            let (around, here) = (Shape::sphere(1e-4).unwrap(), Pose::from_position(hit.point));
            let is_that_face = |(piece, corners): (&Shape, &[u32; 3])| {
                let [a, b, c] = corners.map(|index| widened(vertices[index as usize]));
                let area = (b - a).cross(c - a);
                area.cross(normal).length() < 1e-6 * area.length()
                    && narrow::intersects(&around, here, piece, Pose::IDENTITY)
            };
            assert!(level.pieces.iter().zip(&triangles).any(is_that_face), "{ray:?}: {hit:?}, not {right:?}");
            assert!(normal.dot(widened(ray.translation())) < 0.0, "{ray:?}");
            (right.normal, hidden) = (hit.normal, hidden + 1);
        }
        assert_eq!(hit, right, "{ray:?}");
        hits += usize::from(hit.is_some());
        if round % 25 == 0 {
            let (pose, here) = (Pose::from_position(from), Pose::IDENTITY);
            let cast = narrow::cast_shape(&player.whole, pose, ray.translation(), &level.whole, here);
            assert_eq!(cast, player.cast_shape(pose, ray.translation(), &level, here));
            assert_eq!(narrow::distance(&player.whole, pose, &level.whole, here), player.distance(pose, &level, here));
        }
    }
    assert!(hits > 800 && hidden < 100, "{hits} hits, {hidden} on hidden triangles");
}

#[test]
fn a_small_triangle_lies_as_far_from_a_cuboid_or_a_cylinder_as_its_hull_does() {
    let (mut rng, mut overlaps) = (Rng::new(9), 0);
    for round in 0..2000 {
        let [x, y, z] = rng.point(0.2, 1.0);
        let shape = if round % 2 == 0 { Shape::cuboid([x, y, z]) } else { Shape::cylinder(x, y) }.unwrap();
        let size = rng.pick(&[0.01, 0.1, 0.5]);
        let vertices = [(); 3].map(|()| rng.point(-size, size));
        let (triangle, hull) = (Shape::mesh(vertices, [[0, 1, 2]]).unwrap(), Shape::hull(vertices).unwrap());
        let (pose, other_pose) = (rng.pose(0.3), rng.pose(0.8));
        let gap = |other: &Shape| match narrow::contact(&shape, pose, other, other_pose) {
            Some(contact) => -contact.depth,
            None => narrow::distance(&shape, pose, other, other_pose).unwrap().distance,
        };
        assert!((gap(&triangle) - gap(&hull)).abs() < 1e-4, "round {round}: {} and {}", gap(&triangle), gap(&hull));
        overlaps += usize::from(gap(&hull) < 0.0);
    }
    assert!(overlaps > 200, "{overlaps}");
}
