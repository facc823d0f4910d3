//! A heightfield answers as its mesh does, and both as testing every triangle does.

use crate::{Level, at, quarter_turns, ray_between};
use backcast::narrow::{self, CastHit};
use backcast::{Cell, Error, Filter, Form, Pose, Shape, draw};
use backcast_testkit::Rng;
use backcast_testkit::shapes::{Pieces, Terrain, narrowed, widened};

/// At the origin, moved by round numbers, or up to 10 km out and rotated.
fn random_pose(rng: &mut Rng) -> Pose {
    match rng.below(4) {
        0 => Pose::IDENTITY,
        1 => Pose::new([9984.0, 16.0, -9984.0], quarter_turns(rng.below(4))),
        2 => rng.pose(3.0),
        _ => rng.pose(10_000.0),
    }
}

/// A sample, a point on an edge, or any point near the ground.
fn random_spot(rng: &mut Rng, terrain: &Terrain) -> [f32; 3] {
    let (vertices, triangles) = (terrain.vertices(), terrain.triangles());
    let [a, b, _] = triangles[rng.below(triangles.len())].1.map(|corner| widened(vertices[corner as usize]));
    narrowed([a, a.midpoint(b), a + widened(rng.point(-1.0, 1.0))][rng.below(3)])
}

fn lines(shape: &Shape, pose: Pose) -> Vec<[[f32; 3]; 2]> {
    let mut lines = Vec::new();
    draw::shape(shape, pose, |from, to| lines.push([from, to]));
    lines
}

#[test]
fn every_answer_is_that_of_the_mesh_and_of_brute_force() {
    let (mut rng, mut hits, mut touches) = (Rng::new(1), 0, 0);
    for round in 0..150 {
        let (terrain, pose) = (Terrain::random(&mut rng, if round % 10 == 0 { 24 } else { 8 }), random_pose(&mut rng));
        let margin = if round % 5 == 4 { 0.125 } else { 0.0 };
        let rounded = |shape: &Shape| shape.with_margin(margin).unwrap();
        let (field, bare) = (rounded(&terrain.shape()), terrain.mesh());
        let mesh = Pieces { whole: rounded(&bare.whole), pieces: bare.pieces.iter().map(rounded).collect() };
        let children: Vec<u32> = terrain.triangles().into_iter().map(|(child, _)| child).collect();
        assert_eq!((field.aabb(pose), field.bounding_radius()), (mesh.whole.aabb(pose), mesh.whole.bounding_radius()));
        assert_eq!(Some(field.aabb(pose)), mesh.pieces.iter().map(|piece| piece.aabb(pose)).reduce(|a, b| a.union(b)));
        assert_eq!(lines(&field, pose), lines(&mesh.whole, pose));

        for shot in 0..40 {
            let (spot, away) = (widened(random_spot(&mut rng, &terrain)), widened(rng.point(-3.0, 3.0)));
            let away = if shot % 3 == 0 { away.round() } else { away };
            let ray =
                ray_between(pose.transform_point(narrowed(spot + away)), pose.transform_point(narrowed(spot)), 2.0);
            let renumbered = |mut hit: CastHit| {
                hit.child = children[hit.child as usize];
                hit
            };
            // At a seam the normal is the whole surface's, which no one triangle knows.
            let place =
                |hit: Option<CastHit>| hit.map(|hit| (hit.fraction, hit.child, hit.point, hit.normal.is_some()));
            let on_mesh = narrow::cast_ray(ray, &mesh.whole, pose);
            assert_eq!(place(on_mesh), place(mesh.cast_ray(ray, pose)), "round {round}: {ray:?}");
            for level in backcast::__simd_levels() {
                let on_field = backcast::__with_simd_level(level, || narrow::cast_ray(ray, &field, pose));
                assert_eq!(on_field, on_mesh.map(renumbered), "round {round}, {level}: {ray:?}");
            }
            hits += usize::from(on_mesh.is_some());
            if shot >= 6 {
                continue;
            }

            let probe = Pieces::random(&mut rng, usize::from(shot == 5 && round % 10 == 1));
            let (a, from, way) = (&probe.whole, Pose::new(ray.origin(), rng.rotation()), ray.translation());
            let cast = narrow::cast_shape(a, from, way, &mesh.whole, pose);
            assert_eq!(place(cast), place(probe.cast_shape(from, way, &mesh, pose)), "round {round}");
            assert_eq!(narrow::cast_shape(a, from, way, &field, pose), cast.map(renumbered), "round {round}");

            let near = Pose::new(ray.point_at(0.3), from.rotation());
            let mut gap = probe.distance(near, &mesh, pose).unwrap();
            assert_eq!(narrow::distance(a, near, &mesh.whole, pose), Some(gap), "round {round}");
            gap.child_b = children[gap.child_b as usize];
            assert_eq!(narrow::distance(a, near, &field, pose), Some(gap), "round {round}");
            let is_touching = probe.intersects(near, &mesh, pose);
            assert!([&field, &mesh.whole].iter().all(|b| narrow::intersects(a, near, b, pose) == is_touching));
            touches += usize::from(is_touching);

            let (mut on_field, mut on_mesh) = (Vec::new(), Vec::new());
            narrow::contacts(a, near, &field, pose, &mut on_field);
            narrow::contacts(a, near, &mesh.whole, pose, &mut on_mesh);
            on_mesh.extend(narrow::mpr(a, near, &mesh.whole, pose));
            on_field.extend(narrow::mpr(a, near, &field, pose));
            on_mesh.iter_mut().for_each(|contact| contact.child_b = children[contact.child_b as usize]);
            assert_eq!(on_field, on_mesh, "round {round}");
        }
    }
    assert!(hits > 3000 && touches > 300, "{hits} hits, {touches} touches");
}

/// A small grid has only the lowest levels of the pyramid, which are stored otherwise than those above.
#[test]
fn a_large_grid_answers_as_its_mesh() {
    let (mut rng, mut hits, mut most_cells) = (Rng::new(2), 0, 0);
    for round in 0..12 {
        let (terrain, pose) = (Terrain::random(&mut rng, 200), random_pose(&mut rng));
        let (field, mesh, vertices) = (terrain.shape(), terrain.mesh().whole, terrain.vertices());
        let children: Vec<u32> = terrain.triangles().into_iter().map(|(child, _)| child).collect();
        let renumbered = |mut hit: CastHit| {
            hit.child = children[hit.child as usize];
            hit
        };
        for _ in 0..40 {
            let spot = widened(vertices[rng.below(vertices.len())]);
            let [from, to] =
                [30.0, 1.0].map(|away| pose.transform_point(narrowed(spot + widened(rng.point(-away, away)))));
            let (ray, a) = (ray_between(from, to, 2.0), Pieces::random(&mut rng, 0).whole);
            let (from, way) = (Pose::new(from, rng.rotation()), ray.translation());
            let (by_ray, by_shape) =
                (narrow::cast_ray(ray, &mesh, pose), narrow::cast_shape(&a, from, way, &mesh, pose));
            assert_eq!(narrow::cast_ray(ray, &field, pose), by_ray.map(renumbered), "round {round}");
            assert_eq!(narrow::cast_shape(&a, from, way, &field, pose), by_shape.map(renumbered), "round {round}");
            let [to_field, to_mesh] = [&field, &mesh].map(|b| narrow::distance(&a, from, b, pose).unwrap().distance);
            assert_eq!(to_field, to_mesh, "round {round}");
            hits += usize::from(by_ray.is_some());
        }
        most_cells = most_cells.max(terrain.cells.len());
    }
    assert!(hits > 200 && most_cells > 10_000, "{hits} hits, {most_cells} cells");
}

#[test]
fn rays_find_every_cell_of_a_grid_of_any_proportions() {
    for (columns, rows) in [(2, 2), (2, 700), (700, 2), (3, 131), (130, 67), (257, 9)] {
        let heights = (0..columns * rows).map(|number| (number % 7) as f32 * 0.125);
        let level = Level::new([(Shape::heightfield(columns, [0.5, 2.0], heights).unwrap(), Pose::IDENTITY)]);
        for cell in 0..(columns - 1) * (rows - 1) {
            let (x, z) = (0.5 * (cell % (columns - 1)) as f32, 2.0 * (cell / (columns - 1)) as f32);
            for (child, share) in [(2 * cell, 0.25), (2 * cell + 1, 0.75)] {
                let ray =
                    ray_between([x + 0.5 * share, 5.0, z + 2.0 * share], [x + 0.5 * share, -5.0, z + 2.0 * share], 1.0);
                assert_eq!(level.ray(ray, &Filter::ALL).map(|hit| hit.child), Some(child), "{columns} × {rows}");
            }
        }
    }
}

#[test]
fn a_hole_keeps_its_child_numbers_and_lets_rays_through() {
    let cells = [Cell::Hole, Cell::Flipped, Cell::Plain];
    let field = Shape::heightfield_with(4, [1.0, 2.0], (0..8u8).map(f32::from), |cell| cells[cell as usize]).unwrap();
    assert!(matches!(field.form(), Form::Heightfield { child_count: 6, .. }));
    let expected = [
        None,
        None,
        Some([[1.0, 1.0, 0.0], [1.0, 5.0, 2.0], [2.0, 6.0, 2.0]]),
        Some([[2.0, 2.0, 0.0], [1.0, 1.0, 0.0], [2.0, 6.0, 2.0]]),
        Some([[2.0, 2.0, 0.0], [2.0, 6.0, 2.0], [3.0, 3.0, 0.0]]),
        Some([[3.0, 3.0, 0.0], [2.0, 6.0, 2.0], [3.0, 7.0, 2.0]]),
        None,
    ];
    assert_eq!(std::array::from_fn(|child| field.triangle(child as u32)), expected);
    let down = |x: f32| narrow::cast_ray(ray_between([x, 9.0, 1.0], [x, -9.0, 1.0], 1.0), &field, Pose::IDENTITY);
    assert_eq!([0.5, 1.25, 1.75].map(|x| down(x).map(|hit| hit.child)), [None, Some(2), Some(3)]);
    assert_eq!(field.aabb(at(0.0, 0.0, 0.0)).min(), [1.0, 1.0, 0.0]);
}

#[test]
fn a_bad_grid_is_refused_with_its_cause() {
    let refusal =
        |columns, cell, heights: &[f32]| Shape::heightfield(columns, cell, heights.iter().copied()).unwrap_err();
    let cases = [
        (refusal(3, [1.0; 2], &[0.0; 7]), "last row has 1 heights, but it has 3 columns"),
        (refusal(3, [1.0; 2], &[0.0; 3]), "2 or more rows"),
        (refusal(2, [1.0; 2], &[]), "2 or more rows"),
        (refusal(0, [1.0; 2], &[0.0; 4]), "2 to 1048577 columns"),
        (refusal(1, [1.0; 2], &[0.0; 4]), "2 to 1048577 columns"),
        (refusal(u32::MAX, [1.0; 2], &[0.0; 4]), "2 to 1048577 columns"),
        (refusal(2, [1.0, 0.0], &[0.0; 4]), "a cell's size is 0.0, but must be above 0"),
        (refusal(2, [-1.0, 1.0], &[0.0; 4]), "a cell's size is -1.0"),
        (refusal(2, [f32::NAN, 1.0], &[0.0; 4]), "a cell's size is NaN or infinite"),
        (refusal(3, [f32::MAX, 1.0], &[0.0; 6]), "a heightfield's side is"),
        (refusal(2, [1.0; 2], &[0.0, f32::NAN, 0.0, 0.0]), "a height is NaN or infinite"),
        (refusal(2, [1.0; 2], &[0.0, 0.0, 0.0, -1e20]), "within ±1e15"),
        (Shape::heightfield(2, [1.0; 2], std::iter::repeat(0.0)).unwrap_err(), "at most 1048577 rows"),
        (Shape::heightfield_with(2, [1.0; 2], [0.0; 4], |_| Cell::Hole).unwrap_err(), "a cell that is not a hole"),
    ];
    for (error, cause) in cases {
        assert!(error.to_string().contains(cause), "{error}");
    }
    let field = Terrain::flat(1, 1.0).shape();
    assert!(matches!(field.scaled([1e16, 1.0, 1.0]), Err(Error::OutOfRange { .. })));
    assert!(matches!(Shape::compound([(field, Pose::IDENTITY)]), Err(Error::InvalidShape(_))));
}
