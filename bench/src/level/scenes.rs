//! The levels. None is made with backcast's help, so every version of it gets the same input.

use super::geometry::{Brushes, Heightfield, Level, Mesh, Prop};
use crate::runner::Runner;
use backcast_testkit::levels::{self, Plat23, Space};
use backcast_testkit::{Rng, shapes::parse_obj};
use glam::{Quat, Vec2, Vec3};
use std::f32::consts::{FRAC_PI_4, PI, TAU};

pub(super) struct Scene {
    pub name: &'static str,
    /// Gives `None` if the level's data is absent.
    pub make: fn(&Runner) -> Option<Level>,
    /// How far apart two eyes may be, in metres.
    pub reach: f32,
    /// The side of the square, in the middle of the level, on which `tick` is played, if it is.
    pub arena: Option<f32>,
}

pub(super) const SCENES: [Scene; 8] = [
    Scene::new("plat23", |_| Some(as_one_mesh(&load_plat23()?)), PLAT23_REACH).played_on(f32::INFINITY),
    Scene::new("brushes", brushes, PLAT23_REACH).played_on(f32::INFINITY),
    Scene::new("space", space, 40.0).played_on(f32::INFINITY),
    Scene::new("dungeon", dungeon, 60.0).played_on(f32::INFINITY),
    Scene::new("town", town, 100.0),
    Scene::new("hills", hills, 300.0),
    Scene::new("hills-field", hills_field, 300.0).played_on(300.0),
    Scene::new("props", props, 300.0),
];

/// Its ratios are so far from the others' that it would distort their mean, so it has an operation of its own.
pub(super) const PLANKS: Scene = Scene::new("planks", planks, 60.0);

pub(super) const PLAT23_REACH: f32 = 60.0;

impl Scene {
    const fn new(name: &'static str, make: fn(&Runner) -> Option<Level>, reach: f32) -> Self {
        Self { name, make, reach, arena: None }
    }

    const fn played_on(self, side: f32) -> Self {
        Self { arena: Some(side), ..self }
    }
}

/// The testkit's loaders panic without their files, so this is asked first.
fn are_present(files: &[&str]) -> bool {
    files.iter().all(|file| crate::shared_data(&format!("level/{file}")).is_some())
}

pub(super) fn load_plat23() -> Option<Plat23> {
    are_present(&["plat23.obj", "plat23.stands.txt"]).then(Plat23::load)
}

pub(super) fn as_one_mesh(map: &Plat23) -> Level {
    Level { stands: map.stands.iter().map(|&stand| stand.into()).collect(), ..Mesh::from(map.mesh()).into() }
}

fn brushes(_: &Runner) -> Option<Level> {
    let map = load_plat23()?;
    let solids = map.brushes.iter().map(|brush| brush.mesh.vertices.clone()).collect();
    let patches = levels::Mesh::joined(map.patches.iter().map(|patch| &patch.mesh)).into();
    Some(Level { brushes: Some(Brushes { solids, patches }), ..as_one_mesh(&map) })
}

fn space(_: &Runner) -> Option<Level> {
    let map = are_present(&["space.pieces.obj", "space.placements.csv", "space.stands.txt"]).then(Space::load)?;
    let props = map.placements.iter().map(|&(model, scale, pose)| Prop {
        model,
        scale,
        rotation: Quat::from_array(pose.rotation()),
        position: pose.position().into(),
    });
    Some(Level {
        props: props.collect(),
        models: map.pieces.into_iter().map(Mesh::from).collect(),
        stands: map.stands.into_iter().map(Vec3::from).collect(),
        ..Level::default()
    })
}

fn dungeon(_: &Runner) -> Option<Level> {
    dungeons(1, 1)
}

fn town(runner: &Runner) -> Option<Level> {
    dungeons(runner.size(10, 2), runner.size(10, 1))
}

fn dungeons(columns: usize, rows: usize) -> Option<Level> {
    let (own_vertices, own_triangles) = parse_obj(&crate::shared_data("level/dungeon.obj")?);
    let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
    for copy in 0..columns * rows {
        let (first, dx, dz) = (vertices.len() as u32, 80.0 * (copy % columns) as f32, 105.0 * (copy / columns) as f32);
        vertices.extend(own_vertices.iter().map(|&[x, y, z]| [x + dx, y, z + dz]));
        triangles.extend(own_triangles.iter().map(|triangle| triangle.map(|index| first + index)));
    }
    Some(Mesh::new(vertices, triangles).into())
}

fn hills(runner: &Runner) -> Option<Level> {
    Some(Level { field: None, ..hills_field(runner)? })
}

/// Six octaves of waves, each half as long and half as high as the one before, and at an angle of its own.
fn hills_field(runner: &Runner) -> Option<Level> {
    let (columns, cell, mut rng) = (runner.size(1025, 33), 2.0, Rng::new(1));
    let octaves = [1.0, 2.0, 4.0, 8.0, 16.0, 32.0].map(|frequency| {
        let wave_vector = Vec2::from_angle(rng.range(0.0, TAU)) * (frequency * TAU / 1500.0);
        (30.0 / frequency, wave_vector, [rng.range(0.0, TAU), rng.range(0.0, TAU)])
    });
    let ground = Mesh::grid(columns, columns, |i, j| {
        let place = Vec2::new(i as f32, j as f32) * cell;
        let wave = |&(height, wave_vector, [along, across]): &(f32, Vec2, [f32; 2])| {
            height * (wave_vector.dot(place) + along).sin() * (wave_vector.perp_dot(place) + across).sin()
        };
        Vec3::new(place.x, octaves.iter().map(wave).sum(), place.y)
    });
    let heights = ground.vertices().iter().map(|&[_, height, _]| height).collect();
    Some(Level { field: Some(Heightfield { columns: columns as usize, cell, heights }), ..ground.into() })
}

/// Boulders up to 5 m across, partly sunk in flat ground. A small run has as many to the square metre.
fn props(runner: &Runner) -> Option<Level> {
    let (count, side, mut rng) = (runner.size(50_000, 50), runner.size(2000.0, 63.0), Rng::new(1));
    let rings = runner.size([10, 14, 18, 23, 29, 35, 42, 50], [4, 5, 6, 7, 8, 9, 10, 11]);
    let models: Vec<Mesh> = rings.into_iter().map(|rings| boulder(rings, &mut rng)).collect();
    let prop = |_| {
        let scale = rng.range(0.5, 2.5);
        let position = Vec3::from(rng.point(-0.5 * side, 0.5 * side)).with_y(0.5 * scale);
        Prop { model: rng.below(models.len()), scale, rotation: Quat::from_array(rng.rotation()), position }
    };
    let props = (0..count).map(prop).collect();
    let ground = Mesh::grid(2, 2, |i, j| Vec3::new(i as f32 - 0.5, 0.0, j as f32 - 0.5) * side);
    Some(Level { models, props, ..ground.into() })
}

/// A lumpy ball of `2 * rings²` triangles, inside the unit sphere.
fn boulder(rings: u32, rng: &mut Rng) -> Mesh {
    let lumps = [2.0, 4.0, 7.0].map(|frequency| Vec3::from(rng.direction()) * frequency);
    Mesh::grid(rings + 1, rings + 1, |i, j| {
        // The rings stop just short of the poles, where half of the triangles would have no area.
        let latitude = 0.99 * PI * (j as f32 / rings as f32 - 0.5);
        let around = Vec2::from_angle(TAU * (i % rings) as f32 / rings as f32) * latitude.cos();
        let direction = Vec3::new(around.x, latitude.sin(), around.y);
        direction * (0.79 + 0.07 * lumps.iter().map(|lump| lump.dot(direction).sin()).sum::<f32>())
    })
}

/// Long, thin triangles across the axes: the worst case for a tree of boxes.
fn planks(runner: &Runner) -> Option<Level> {
    let (count, turn) = (runner.size(4000, 100), Quat::from_rotation_y(FRAC_PI_4));
    let corner = |i: u32, j: u32| Vec3::new(0.025 * (i as f32 - 0.5 * count as f32), 0.0, 100.0 * (j as f32 - 0.5));
    Some(Mesh::grid(count + 1, 2, |i, j| turn * corner(i, j)).into())
}
