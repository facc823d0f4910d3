//! Every surface that a ray crosses, once each and in order.

use crate::{Level, at, box_mesh, floors, placed, quarter_turns, ray_between};
use backcast::{Crossing, Filter, Pose, Ray, Shape};
use backcast_testkit::levels::Mesh;
use backcast_testkit::shapes::{Terrain, narrowed, outward_mesh, widened};
use backcast_testkit::{Rng, add_scaled};

impl Level {
    fn through(&self, ray: Ray) -> Vec<Crossing> {
        let mut crossings = Vec::new();
        self.0.at(0.0).unwrap().cast_ray_through(ray, &Filter::ALL, &mut crossings);
        assert!(crossings.is_sorted_by_key(|crossing| crossing.hit.fraction), "{crossings:?}");
        crossings
    }

    /// Each crossing's id, distance and whether it enters.
    fn along_z(&self, from: f32, to: f32) -> Vec<(u64, f32, bool)> {
        let crossings = self.through(Ray::new([0.0, 0.0, from], [0.0, 0.0, to - from]));
        crossings.iter().map(|crossing| (crossing.hit.id, crossing.hit.point[2], crossing.entering)).collect()
    }
}

fn cube_mesh(offsets: &[[f32; 3]]) -> (Vec<[f32; 3]>, Vec<[u32; 3]>) {
    let cubes = Vec::from_iter(offsets.iter().map(|&offset| box_mesh([1.0; 3], offset)));
    let Mesh { vertices, triangles } = Mesh::joined(&cubes);
    (vertices, triangles)
}

#[test]
fn a_solid_gives_the_crossings_that_lie_on_the_ray() {
    let level = Level::new([(Shape::sphere(1.0).unwrap(), at(0.0, 0.0, 4.0))]);
    assert_eq!(level.along_z(0.0, 8.0), [(0, 3.0, true), (0, 5.0, false)]);
    assert_eq!(level.along_z(4.0, 8.0), [(0, 5.0, false)]);
    assert_eq!(level.along_z(0.0, 4.0), [(0, 3.0, true)]);
    assert_eq!(level.along_z(0.0, 1e30), [(0, 3.0, true), (0, 5.0, false)]);
    assert!(
        level.along_z(3.5, 4.5).is_empty()
            && level.along_z(4.0, 4.0).is_empty()
            && level.along_z(0.0, f32::NAN).is_empty()
    );
    let normals = level.through(Ray::new([0.0; 3], [0.0, 0.0, 8.0])).into_iter().map(|crossing| crossing.hit.normal);
    assert!(normals.eq([Some([0.0, 0.0, -1.0]), Some([0.0, 0.0, 1.0])]));
}

#[test]
fn at_one_fraction_exits_come_first_and_then_each_part_in_turn() {
    let (cube, flat) = (Shape::cuboid([1.0; 3]).unwrap(), Shape::cuboid([1.0, 1.0, 0.0]).unwrap());
    let statics = [(cube.clone(), 6.0), (flat, 5.0), (Shape::sphere(0.0).unwrap(), 5.0), (cube, 4.0)];
    let level = Level::new(statics.map(|(shape, z)| (shape, at(0.0, 0.0, z))));
    let at_five =
        [(3, false), (0, true), (1, true), (1, false), (2, true), (2, false)].map(|(id, entering)| (id, 5.0, entering));
    assert_eq!(level.along_z(0.0, 10.0), [&[(3, 3.0, true)], &at_five[..], &[(0, 7.0, false)]].concat());
}

#[test]
fn open_surfaces_that_lie_together_are_never_merged() {
    let quad = |z: f32| [[-1.0, -1.0, z], [1.0, -1.0, z], [1.0, 1.0, z], [-1.0, 1.0, z]];
    let (back, front) = ([[4, 5, 6], [4, 6, 7]], [[0, 2, 1], [0, 3, 2]]);
    for thickness in [0.0, 1e-12, 1e-6] {
        let wall = Shape::mesh([quad(0.0), quad(thickness)].concat(), [back, front].concat()).unwrap();
        let crossings = Level::new([(wall, at(0.0, 0.0, 100.0))]).along_z(0.0, 200.0);
        assert_eq!(crossings, [(0, 100.0, true), (0, 100.0, false)], "{thickness}");
    }
    let twice = Shape::mesh(
        [quad(0.0), quad(0.0)].concat(),
        [front, front.map(|corners| corners.map(|index| index + 4))].concat(),
    );
    assert_eq!(Level::new([(twice.unwrap(), at(0.0, 0.0, 1.0))]).along_z(0.0, 2.0), [(0, 1.0, true); 2]);
}

/// A vertex, a point of an edge, or one near the mesh.
fn mark(rng: &mut Rng, vertices: &[[f32; 3]], triangles: &[[u32; 3]]) -> [f32; 3] {
    let ([a, b, c], turn) = (rng.pick(triangles).map(|index| widened(vertices[index as usize])), rng.below(6));
    narrowed([a, b, a.lerp(b, 0.5), b.lerp(c, 0.25), c.lerp(a, rng.range(0.0, 1.0).into()), (a + b + c) / 3.0][turn])
}

#[test]
#[ignore = "slow: a million rays"]
fn on_closed_meshes_a_million_rays_alternate_entries_and_exits() {
    let (mut rng, mut crossings, mut crossed) = (Rng::new(1), Vec::new(), 0);
    for round in 0..200 {
        let (mut vertices, triangles) = match round % 5 {
            0 => cube_mesh(&[[0.0; 3]]),
            1 => cube_mesh(&[[0.0; 3], [2.0, 0.0, 0.0], [2.0, 2.0, 2.0], [0.0, 0.0, 2.0]]),
            kind => outward_mesh(&mut rng, kind),
        };
        if round % 2 == 0 {
            // On a grid, rays meet vertices and edges exactly.
            vertices.iter_mut().for_each(|vertex| *vertex = vertex.map(|c| (c * 16.0).round() / 16.0));
        }
        let scale = rng.pick(&[[1.0; 3], [1.0; 3], [-1.0, 2.0, 1.0]]);
        let shape = Shape::mesh(vertices.clone(), triangles.clone()).unwrap().scaled(scale).unwrap();
        let (rotated, far) = (Pose::new([3.0, 0.0, 1.0], quarter_turns(1)), rng.pose(1000.0));
        let pose = rng.pick(&[Pose::IDENTITY, Pose::IDENTITY, at(64.0, 0.5, -8.0), rotated, far]);
        let level = Level::new([(shape, pose)]);
        let in_world = |point: [f32; 3]| pose.transform_point([0, 1, 2].map(|axis| point[axis] * scale[axis]));
        for _ in 0..5000 {
            let (first, second) = (mark(&mut rng, &vertices, &triangles), mark(&mut rng, &vertices, &triangles));
            let mut along_axis = [0.0; 3];
            along_axis[rng.below(3)] = rng.pick(&[-1.0, 1.0]);
            let ways = [add_scaled(second, -1.0, first), along_axis, rng.direction()];
            let way = rng.pick(&ways);
            let longest = way.iter().fold(0.0, |longest, c| c.abs().max(longest));
            let run_up = (16.0 / longest.max(1e-3)).log2().ceil().exp2();
            let ray = ray_between(in_world(add_scaled(first, -run_up, way)), in_world(first), 2.0);
            level.0.at(0.0).unwrap().cast_ray_through(ray, &Filter::ALL, &mut crossings);
            let alternates = crossings.chunks(2).all(|pair| pair.len() == 2 && pair[0].entering && !pair[1].entering);
            assert!(longest < 1e-3 || alternates, "round {round}, {ray:?}: {crossings:?}");
            crossed += crossings.len();
        }
    }
    assert!(crossed > 1_500_000, "{crossed}");
}

#[test]
fn a_terrain_is_crossed_once_through_any_edge_or_vertex_and_as_its_mesh_is() {
    let mut rng = Rng::new(2);
    for _ in 0..60 {
        let terrain = Terrain::random(&mut rng, 9);
        let (vertices, triangles) =
            (terrain.vertices(), Vec::from_iter(terrain.triangles().into_iter().map(|(_, corners)| corners)));
        let (field, mesh) =
            (Level::new([(terrain.shape(), Pose::IDENTITY)]), Level::new([(terrain.mesh().whole, Pose::IDENTITY)]));
        for _ in 0..300 {
            let down =
                Ray::new(add_scaled(mark(&mut rng, &vertices, &triangles), 1.0, [0.0, 64.0, 0.0]), [0.0, -128.0, 0.0]);
            let places = |level: &Level| {
                Vec::from_iter(level.through(down).iter().map(|crossing| (crossing.hit.fraction, crossing.entering)))
            };
            assert_eq!(places(&field), places(&mesh));
            let closest = field.ray(down, &Filter::ALL).map(|hit| hit.fraction);
            assert!(
                match (&places(&field)[..], closest) {
                    ([(fraction, true)], Some(closest)) => (fraction - closest).abs() < 1e-6,
                    (crossings, closest) => crossings.is_empty() && closest.is_none(),
                },
                "{down:?}: {:?} for {closest:?}",
                places(&field)
            );
        }
    }
}

#[test]
fn no_ray_passes_between_open_surfaces_that_their_poses_put_flush() {
    let (mut rng, tile) = (Rng::new(3), Shape::heightfield(2, [16.1; 2], [0.0; 4]).unwrap());
    for turns in 0..60 {
        let pose = Pose::new(if turns == 0 { [0.0; 3] } else { rng.point(-500.0, 500.0) }, quarter_turns(turns));
        let level = placed(&[(tile.clone(), Pose::IDENTITY), (tile.clone(), at(16.1, 0.0, 0.0))], pose);
        for _ in 0..500 {
            let seam = pose.transform_point([16.1, 0.0, rng.range(1.0, 15.0)]);
            let from = add_scaled(seam, 1.0, [rng.range(-4.0, 4.0), 2.0, rng.range(-4.0, 4.0)]);
            let crossings = level.through(ray_between(from, seam, 2.0));
            assert!(
                (1..=1 + turns.min(1)).contains(&crossings.len()) && crossings.iter().all(|crossing| crossing.entering),
                "{crossings:?}"
            );
        }
    }
}

#[test]
fn the_first_crossing_of_any_floor_is_the_closest_hit() {
    let mut rng = Rng::new(4);
    for (name, statics) in floors(4, 1.0) {
        let level = Level::new(statics);
        for _ in 0..500 {
            let ray = ray_between(add_scaled(rng.point(-1.0, 1.0), 3.0, [0.0, 1.0, 0.0]), rng.point(-1.0, 0.0), 4.0);
            let (first, hit) = (level.through(ray)[0], level.ray(ray, &Filter::ALL).unwrap());
            assert!(first.entering && first.hit == hit, "{name}: {first:?} for {hit:?}");
        }
    }
}
