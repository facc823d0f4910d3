//! A cast that ends at a near target does the same work however long it is. The work is counted as the parts that a
//! filter's closure is asked about.

use backcast::{Config, Filter, Part, Pose, Ray, Shape, Tracker};
use backcast_testkit::{Rng, add_scaled};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const SIDE: u64 = 100;
const RAYS: usize = 40;
const TIME: f64 = 0.5;

#[derive(Clone, Copy, Debug)]
enum Kind {
    Rigid,
    Jointed,
    Static,
}

fn place(id: u64) -> [f32; 3] {
    [3.0 * (id % SIDE) as f32, 0.0, 3.0 * (id / SIDE) as f32]
}

/// A square of balls that stand 3 m apart.
fn field(kind: Kind) -> Tracker {
    let (mut tracker, ball) = (Tracker::new(Config::new(2.0, 1.0)).unwrap(), Part::new(Shape::sphere(0.5).unwrap()));
    for id in 0..SIDE * SIDE {
        let pose = Pose::from_position(place(id));
        match kind {
            Kind::Rigid => tracker.track(id, ball.clone()).and_then(|()| tracker.snapshot(id, pose, 0.0)),
            Kind::Jointed => {
                tracker.track(id, ball.clone()).and_then(|()| tracker.snapshot_parts(id, Pose::IDENTITY, &[pose], 0.0))
            }
            Kind::Static => tracker.track_static(id, ball.clone(), pose),
        }
        .unwrap();
    }
    tracker.advance(1.0).unwrap();
    tracker
}

/// Level rays, each from 1 m before a ball.
fn rays(length: f32) -> Vec<Ray> {
    let mut rng = Rng::new(1);
    let ray = |_| {
        let (target, angle) = (rng.below((SIDE * SIDE) as usize), rng.range(0.0, std::f32::consts::TAU));
        let heading = [angle.cos(), 0.0, angle.sin()];
        Ray::new(add_scaled(place(target as u64), -1.5, heading), heading.map(|c| c * length))
    };
    (0..RAYS).map(ray).collect()
}

/// `count_hits` casts the rays and says how many of them hit.
fn assert_length_is_free(count_hits: impl Fn(&Tracker, &[Ray], &Filter<'_>) -> usize) {
    for kind in [Kind::Rigid, Kind::Jointed, Kind::Static] {
        let tracker = field(kind);
        let work = |length: f32| {
            let asked = AtomicUsize::new(0);
            let count = |_, _| {
                asked.fetch_add(1, Relaxed);
                true
            };
            assert_eq!(count_hits(&tracker, &rays(length), &Filter::ALL.matching(&count)), RAYS, "length {length:e}");
            asked.into_inner()
        };
        let short = work(1e3);
        for length in [1e6, 1e9, 1e30] {
            let long = work(length);
            assert!(long <= 2 * short + 2 * RAYS, "{kind:?}: {long} parts at length {length:e}, and {short} at 1e3");
        }
    }
}

#[test]
fn a_long_ray_costs_what_a_short_one_does() {
    assert_length_is_free(|tracker, rays, filter| {
        rays.iter().filter_map(|&ray| tracker.at(TIME).unwrap().cast_ray(ray, filter)).count()
    });
}

#[test]
fn a_long_ray_between_two_times_costs_what_a_short_one_does() {
    assert_length_is_free(|tracker, rays, filter| {
        rays.iter().filter_map(|&ray| tracker.between(0.0, 1.0, 0.5).unwrap().cast_ray(ray, filter)).count()
    });
}

#[test]
fn a_long_sight_line_costs_what_a_short_one_does() {
    assert_length_is_free(|tracker, rays, filter| {
        rays.iter().filter(|&&ray| tracker.at(TIME).unwrap().cast_ray_any(ray, filter)).count()
    });
}

#[test]
fn a_long_shape_cast_costs_what_a_short_one_does() {
    let ball = Shape::sphere(0.1).unwrap();
    assert_length_is_free(|tracker, rays, filter| {
        let rewind = tracker.at(TIME).unwrap();
        let cast = |ray: &Ray| rewind.cast_shape(&ball, Pose::from_position(ray.origin()), ray.translation(), filter);
        rays.iter().filter_map(cast).count()
    });
}

#[test]
fn a_batch_of_long_rays_costs_what_one_of_short_rays_does() {
    assert_length_is_free(|tracker, rays, filter| {
        let (shots, mut hits) = (rays.iter().map(|&ray| (TIME, ray, filter.clone())), 0);
        tracker.cast_ray_many(shots, |_, hit| hits += usize::from(hit.unwrap().is_some()));
        hits
    });
}

#[test]
fn a_batch_of_long_sight_lines_costs_what_one_of_short_lines_does() {
    assert_length_is_free(|tracker, rays, filter| {
        let (lines, mut hits) = (rays.iter().map(|&ray| (TIME, ray, filter.clone())), 0);
        tracker.cast_ray_any_many(lines, |_, is_blocked| hits += usize::from(is_blocked.unwrap()));
        hits
    });
}
