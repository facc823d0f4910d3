//! Shots that should not pay for outliers, for a body's distant past, or for their own length.

use super::field::{RADIUS, WINDOW, movers, new_tracker, place};
use super::{Case, compare, count};
use crate::rewind::figure::Figure;
use crate::rewind::history::History;
use crate::rewind::ours::{Backcast, Calls};
use crate::rewind::scene::{RATE, Scene, time_of};
use crate::runner::Runner;
use backcast::{Body, Filter, Part, Pose, Ray, Rewind, Shape};
use backcast_testkit::{Rng, add_scaled};
use glam::Quat;
use std::f32::consts::TAU;

pub(super) fn run(runner: &mut Runner) {
    let plane = Shape::cuboid([5e3, 0.1, 5e3]).unwrap();
    // It lies deeper than any shot reaches.
    beside_outliers(runner, "huge-mover", &plane, &[[0.0, -200.0, 0.0]]);
    let mut rng = Rng::new(1);
    let far = [(); 20].map(|()| rng.direction().map(|c| 1e5 * c));
    beside_outliers(runner, "far-movers", &Shape::sphere(RADIUS).unwrap(), &far);

    after_odd_start(runner, "once-rigid", None);
    after_odd_start(runner, "once-wide", Some([Pose::IDENTITY, Pose::from_position([0.0, 1e3, 0.0])]));
    long_ray(runner);
}

/// A crowd runs about for a minute. In the hard case, a body of this shape drifts from each of these positions.
fn beside_outliers(runner: &mut Runner, name: &str, shape: &Shape, positions: &[[f32; 3]]) {
    if !runner.wants(name, "shot") {
        return;
    }
    let (bodies, ticks) = (count(runner, 1000), count(runner, 60 * RATE as usize));
    let scene = &Scene::new(Figure::capsule(), bodies, runner.size(100.0, 40.0), WINDOW, ticks);
    let shots = &scene.shots(ticks - 1, count(runner, 20_000));
    compare(runner, (name, "shot"), shots.len(), |case| {
        let (mut ours, mut frame) = (Backcast::new(scene, Calls::Single), Vec::new());
        let outliers = (bodies as u64..).zip(case.pick(&[][..], positions));
        outliers.clone().for_each(|(id, _)| ours.tracker.track(id, shape.clone()).unwrap());
        for tick in 0..ticks {
            scene.write_frames(tick..tick + 1, &mut frame);
            ours.record(tick, &frame);
            for (id, &start) in outliers.clone() {
                let pose = Pose::from_position(add_scaled(start, tick as f32, [0.1, 0.0, 0.0]));
                ours.tracker.snapshot(id, pose, time_of(tick)).unwrap();
            }
        }
        move |watch| watch.time(|| ours.shoot_all(shots))
    });
}

/// `between` on jointed bodies that turn. In the hard case, their first sample has these local poses, or none.
fn after_odd_start(runner: &mut Runner, name: &str, first_locals: Option<[Pose; 2]>) {
    const TICKS: usize = 60;
    let bodies = count(runner, 1000);
    let rays = &near_rays(count(runner, 2000), bodies, 150.0);
    compare(runner, (name, "shot"), rays.len(), |case| {
        let (mut tracker, body) = (new_tracker(), Body::from(vec![Part::new(Shape::sphere(RADIUS).unwrap()); 2]));
        let locals = [Pose::IDENTITY, Pose::from_position([0.0, 0.8, 0.0])];
        (0..bodies as u64).for_each(|id| tracker.track(id, body.clone()).unwrap());
        for tick in 0..=TICKS {
            let (turn, time) = (Pose::new([0.0; 3], Quat::from_rotation_y(0.03 * tick as f32)), time_of(tick));
            let locals = if (tick, case) == (0, Case::Hard) { first_locals } else { Some(locals) };
            for (id, root) in (0..bodies).map(|id| (id as u64, place(id) * turn)) {
                match &locals {
                    Some(locals) => tracker.snapshot_parts(id, root, locals, time).unwrap(),
                    None => tracker.snapshot(id, root, time).unwrap(),
                }
            }
        }
        move |watch| watch.time(|| shoot(&tracker.between(time_of(TICKS - 6), time_of(TICKS), 0.5).unwrap(), rays))
    });
}

fn long_ray(runner: &mut Runner) {
    let (bodies, shots) = (count(runner, 10_000), count(runner, 1000));
    compare(runner, ("long-ray", "shot"), shots, |case| {
        let (tracker, rays) = (movers(bodies), near_rays(shots, bodies, case.pick(1e3, 1e9)));
        move |watch| watch.time(|| shoot(&tracker.at(0.0).unwrap(), &rays))
    });
    compare(runner, ("long-ray-compound", "shot"), shots, |case| {
        let balls = Shape::compound((0..bodies).map(|id| (Shape::sphere(RADIUS).unwrap(), place(id)))).unwrap();
        let (mut tracker, rays) = (movers(0), near_rays(shots, bodies, case.pick(1e3, 1e9)));
        tracker.track_static(0, balls, Pose::IDENTITY).unwrap();
        move |watch| watch.time(|| shoot(&tracker.at(0.0).unwrap(), &rays))
    });
}

/// Level rays, each from 1 m before one of the first `bodies` balls.
fn near_rays(count: usize, bodies: usize, length: f32) -> Vec<Ray> {
    let mut rng = Rng::new(1);
    let ray = |_| {
        let (target, (sin, cos)) = (place(rng.below(bodies)), rng.range(0.0, TAU).sin_cos());
        Ray::new(add_scaled(target.position(), -1.0 - RADIUS, [cos, 0.0, sin]), [cos * length, 0.0, sin * length])
    };
    (0..count).map(ray).collect()
}

fn shoot(rewind: &Rewind<'_>, rays: &[Ray]) -> f64 {
    let hits = rays.iter().filter_map(|&ray| rewind.cast_ray(ray, &Filter::ALL));
    hits.map(|hit| f64::from(hit.distance) + (hit.id % 16) as f64).sum()
}
