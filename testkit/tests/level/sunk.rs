//! `entering_only` judges depth and not the step, and a shape that is sunk in a surface sees only that surface.

use crate::{Level, UP, angle, at, floors, movers, placed, quarter_turns, rotated};
use backcast::{Filter, Pose, Ray, Shape};
use backcast_testkit::shapes::Terrain;
use backcast_testkit::{Rng, add_scaled};

fn entering() -> Filter<'static> {
    Filter::ALL.entering_only()
}

fn capsule() -> Shape {
    Shape::capsule(0.4, 0.5).unwrap()
}

#[test]
fn a_sunk_shape_may_not_go_deeper_by_a_step_that_is_less_than_the_contact_tolerance() {
    let level = Level::new([(Terrain::flat(32, 1.0).shape(), at(1000.0, 0.0, 0.0))]);
    let hit = level.cast(&capsule(), at(1010.3, 0.8, 5.3), [0.08, -0.0002, 0.0], &entering()).unwrap();
    assert_eq!((hit.fraction, hit.normal), (0.0, Some(UP)));
}

#[test]
fn a_ball_that_is_swept_a_tick_at_a_time_lands_on_far_terrain() {
    let level = Level::new([(Terrain::flat(64, 8.0).shape(), at(2700.0, 10.0, -100.0))]);
    let (mut position, way) = ([3000.0, 10.053_049, 0.0], [-0.285_621_97, -0.000_218_936_27, 0.091_761_1]);
    let landed = (0..100).find_map(|_| {
        let from = Pose::from_position(position);
        position = add_scaled(position, 1.0, way);
        level.0.sweep(&Shape::sphere(0.05).unwrap(), from, way, 0.0..1.0, &entering()).unwrap()
    });
    assert_eq!(landed.unwrap().hit.normal, Some(UP));
    assert!((10.048..10.05).contains(&position[1]), "{position:?}");
}

#[test]
fn small_steps_take_nothing_more_than_a_few_contact_tolerances_into_any_floor() {
    let (mut rng, mut shapes) = (Rng::new(1), movers());
    shapes.push((Shape::sphere(0.0).unwrap(), 0.0));
    for (name, statics) in floors(8, 1.0) {
        for (shape, height) in &shapes {
            for (x, sweeps) in [(0.0, false), (3000.0, false), (-3000.0, true)] {
                let (level, tolerance) = (placed(&statics, at(x, 0.0, 0.0)), 3e-7 * (x.abs() + 12.0) + 3e-5 * height);
                let way = [rng.range(-0.02, 0.02), -tolerance * rng.range(0.1, 0.9), rng.range(-0.02, 0.02)];
                let mut position = [x + rng.range(-1.0, 1.0), height + 2.0 * tolerance, rng.range(-1.0, 1.0)];
                let hit = (0..100).find_map(|_| {
                    let from = Pose::from_position(position);
                    position = add_scaled(position, 1.0, way);
                    let swept = || Some(level.0.sweep(shape, from, way, 0.0..1.0, &entering()).unwrap()?.hit);
                    if sweeps { swept() } else { level.cast(shape, from, way, &entering()) }
                });
                let context = format!("{shape:?} on {name} at {x} by {way:?}: {hit:?} at {position:?}");
                assert!(hit.is_some_and(|hit| angle(hit.normal.unwrap(), UP) < 1e-3), "{context}");
                assert!(position[1] > height - 3.0 * tolerance, "{context}");
            }
        }
    }
}

#[test]
fn a_point_that_rounding_has_taken_just_beyond_the_contact_tolerance_goes_no_deeper() {
    for (name, statics) in floors(4, 1.0) {
        let ray = Ray::new([1000.3, -4e-4, 0.2], [0.1, -1e-5, 0.0]);
        let hit = placed(&statics, at(1000.0, 0.0, 0.0)).ray(ray, &entering());
        assert!(hit.is_some_and(|hit| hit.fraction == 0.0 && hit.normal == Some(UP)), "{name}: {hit:?}");
    }
}

#[test]
fn a_capsule_that_is_a_hair_deep_crosses_the_seam_of_two_boxes() {
    let level = Level::new([-1.0, 1.0].map(|x| (Shape::cuboid([1.0, 0.5, 1.0]).unwrap(), at(x, -0.5, 0.0))));
    assert_eq!(level.cast(&capsule(), at(-0.005, 0.89997, 0.0), [0.1, 0.0, 0.0], &entering()), None);
}

#[test]
fn a_sunk_shape_moves_along_any_floor_or_out_and_meets_only_its_normal() {
    let mut rng = Rng::new(2);
    let poses = [Pose::IDENTITY, Pose::new([1000.3, 32.7, -984.0], quarter_turns(1)), rng.pose(5.0), rng.pose(1000.0)];
    let shapes = movers();
    for (name, statics) in floors(10, 1.0) {
        for pose in poses {
            let level = placed(&statics, pose);
            for round in 0..210 {
                let ((shape, height), depth) =
                    (&shapes[round % shapes.len()], rng.pick(&[3e-5, 3e-4, 1e-3, 0.01, 0.05]));
                let mut number = || if round < 70 { rng.range(-4.0, 4.0).round() / 2.0 } else { rng.range(-2.0, 2.0) };
                let (from, [x, z]) = (pose * at(number(), height - depth, number()), [number(), number()]);
                let step = rng.pick(&[1.0, 0.05, 1e-3]);
                let cast = |way: [f32; 3]| level.cast(shape, from, rotated(pose, way.map(|c| c * step)), &entering());
                let context = format!("{name} at {pose:?}: {shape:?}, {depth} deep at {from:?}, by {step} of {x}, {z}");
                for rise in [0.0, 1e-3, 1.0] {
                    assert_eq!(cast([x, rise, z]), None, "rising by {rise}, {context}");
                }
                for fall in [1.0, 1e-3] {
                    let is_normal = |normal: Option<[f32; 3]>| angle(normal.unwrap(), rotated(pose, UP)) < 1e-3;
                    match cast([x, -fall, z]) {
                        Some(hit) => assert!(is_normal(hit.normal), "{hit:?} falling by {fall}, {context}"),
                        None => assert!(depth + step * fall < 1e-3 + 1e-4, "falling by {fall}, {context}"),
                    }
                }
            }
        }
    }
}

#[test]
fn a_sunk_box_is_still_stopped_by_a_wall_a_step_and_the_far_side_of_a_gap() {
    let (tile, shape) = (Shape::cuboid([1.0, 0.5, 1.0]).unwrap(), Shape::cuboid([0.4; 3]).unwrap());
    for (x, y) in [(1.0, 0.5), (1.0, -0.499), (1.3, -0.5)] {
        let level = Level::new([(tile.clone(), at(-1.0, -0.5, 0.0)), (tile.clone(), at(x, y, 0.0))]);
        let hit = level.cast(&shape, at(-0.9, 0.39, 0.0), [1.0, 0.0, 0.0], &entering()).unwrap();
        assert!((hit.fraction - (x - 0.5)).abs() < 1e-5 && hit.normal == Some([-1.0, 0.0, 0.0]), "{hit:?}");
    }
}

#[test]
fn a_box_that_rocks_deep_in_a_floor_is_stopped_soon_after_it_turns_to_go_deeper() {
    let (shape, floor) = (Shape::cuboid([0.5; 3]).unwrap(), Shape::cuboid([4.0, 2.0, 4.0]).unwrap());
    let level = Level::new([(floor, at(0.0, -2.0, 0.0))]);
    for (depth, tilt) in [0.01, 0.05, 0.2].into_iter().flat_map(|depth| [0.01, 0.1, 0.3].map(|tilt| (depth, tilt))) {
        // It rises until it lies level, and then its other edge sinks.
        let tilted = |angle: f32| Pose::new([0.0, 0.5 - depth, 0.0], glam::Quat::from_rotation_z(angle));
        let path = [(0.0, tilted(tilt)), (1.0, tilted(tilt - 0.9))];
        let impact = level.0.sweep_path(&shape, &path, &entering()).unwrap().unwrap();
        let angle = 0.9 * impact.time as f32 - tilt;
        let deeper = 0.5 * (angle.cos() + angle.abs().sin() - 1.0);
        let at_start = 0.5 * (tilt.cos() + tilt.sin() - 1.0);
        assert!(angle >= 0.0 && deeper <= at_start + 0.011, "{depth} deep, {tilt} tilted: {impact:?}");
    }
}
