//! Meshes and heightfields, their seams, and the casts that go into them.

mod batches;
mod categories;
mod contacts;
mod cracks;
mod crossings;
mod culling;
mod entering;
mod fans;
mod heightfields;
mod meshes;
mod seams;
mod spans;
mod stored;
mod sunk;
mod walking;

use backcast::{Body, Config, Filter, Hit, Pose, Ray, Shape, Tracker};
use backcast_testkit::levels::Mesh;
use backcast_testkit::shapes::{Terrain, narrowed, widened};
use std::f32::consts::FRAC_PI_2;

const UP: [f32; 3] = [0.0, 1.0, 0.0];

fn at(x: f32, y: f32, z: f32) -> Pose {
    Pose::from_position([x, y, z])
}

fn ray_between(from: [f32; 3], to: [f32; 3], stretch: f64) -> Ray {
    Ray::new(from, narrowed((widened(to) - widened(from)) * stretch))
}

/// Rotations about Y as an engine would work them out, with the rounding of its sine and cosine.
fn quarter_turns(count: usize) -> [f32; 4] {
    let (sine, cosine) = (count as f32 * FRAC_PI_2 / 2.0).sin_cos();
    [0.0, sine, 0.0, cosine]
}

fn rotated(pose: Pose, direction: [f32; 3]) -> [f32; 3] {
    Pose::new([0.0; 3], pose.rotation()).transform_point(direction)
}

fn angle(a: [f32; 3], b: [f32; 3]) -> f64 {
    widened(a).cross(widened(b)).length().atan2(widened(a).dot(widened(b)))
}

/// Statics with ids from 0.
struct Level(Tracker);

impl Level {
    fn new(statics: impl IntoIterator<Item = (impl Into<Body>, Pose)>) -> Self {
        let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
        (0..).zip(statics).for_each(|(id, (shape, pose))| tracker.track_static(id, shape, pose).unwrap());
        tracker.advance(1.0).unwrap();
        Self(tracker)
    }

    /// It also holds the sight line to the shot.
    fn ray(&self, ray: Ray, filter: &Filter<'_>) -> Option<Hit> {
        let world = self.0.at(0.0).unwrap();
        let hit = world.cast_ray(ray, filter);
        assert_eq!(world.cast_ray_any(ray, filter), hit.is_some(), "{ray:?}");
        hit
    }

    fn cast(&self, shape: &Shape, from: Pose, translation: [f32; 3], filter: &Filter<'_>) -> Option<Hit> {
        self.0.at(0.0).unwrap().cast_shape(shape, from, translation, filter)
    }
}

/// A closed box, with its fronts outside.
fn box_mesh(half_extents: [f32; 3], centre: [f32; 3]) -> Mesh {
    let vertex =
        |bits: u32| [0, 1, 2].map(|axis| centre[axis] + half_extents[axis] * [-1.0, 1.0][bits as usize >> axis & 1]);
    let quads = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    let triangles = quads.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect();
    Mesh { vertices: (0..8).map(vertex).collect(), triangles }
}

/// The ways to lay a level floor of `cells` by `cells` tiles, centred on the origin. Each is a name, and its statics.
fn floors(cells: u32, size: f32) -> Vec<(&'static str, Vec<(Shape, Pose)>)> {
    let (half, terrain) = (cells as f32 * size / 2.0, Terrain::flat(cells, size));
    let middle = |index: u32| (index as f32 + 0.5) * size - half;
    let places: Vec<_> =
        (0..cells * cells).map(|tile| at(middle(tile % cells), -size / 2.0, middle(tile / cells))).collect();
    let tiled = |tile: Shape| Vec::from_iter(places.iter().map(|&place| (tile.clone(), place)));
    let block = box_mesh([size / 2.0; 3], [0.0; 3]);
    let welded = Mesh::joined(&Vec::from_iter(places.iter().map(|place| box_mesh([size / 2.0; 3], place.position()))));
    let (cube, hull) = (Shape::cuboid([size / 2.0; 3]).unwrap(), block.hull());
    let whole = |shape: backcast::Result<Shape>| vec![(shape.unwrap(), Pose::IDENTITY)];
    vec![
        ("heightfield", vec![(terrain.shape(), at(-half, 0.0, -half))]),
        ("mesh", vec![(terrain.mesh().whole, at(-half, 0.0, -half))]),
        ("compound of cubes", whole(Shape::compound(tiled(cube.clone())))),
        ("compound of hulls", whole(Shape::compound(tiled(hull)))),
        ("mesh of closed cubes", whole(Ok(welded.shape()))),
        ("static cubes", tiled(cube)),
        ("static closed meshes", tiled(block.shape())),
    ]
}

/// The statics, moved as one by `pose`.
fn placed(statics: &[(Shape, Pose)], pose: Pose) -> Level {
    Level::new(statics.iter().map(|(shape, own)| (shape.clone(), pose * *own)))
}

/// Shapes that stand on a point, an edge or a face, each with its half height.
fn movers() -> Vec<(Shape, f32)> {
    let shapes = [
        Shape::cuboid([0.5, 1.0, 0.5]),
        Shape::cylinder(0.5, 1.0),
        Shape::capsule(0.5, 0.5),
        Shape::sphere(0.25),
        Shape::ellipsoid([0.5, 0.75, 0.25]),
        Shape::wedge([0.5; 3]),
        Shape::cuboid([0.25; 3]).and_then(|shape| shape.with_margin(0.25)),
    ];
    shapes.into_iter().map(Result::unwrap).map(|shape| (shape.clone(), -shape.aabb(Pose::IDENTITY).min()[1])).collect()
}
