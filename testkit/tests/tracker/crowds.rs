//! Crowds that are recorded in whole frames, as a server does. Reading parts back takes neither a hierarchy nor a packet, so
//! testing each of those alone gives the right answers.

use crate::stage::*;
use backcast::{Aabb, Body, Cast, Config, Error, Filter, Part, Pose, Ray, Rewind, Shape, Snapshot, Tracker, narrow};
use backcast_testkit::Rng;
use std::cell::Cell;

/// That of every stage.
const WINDOW: usize = 16;

struct Runner {
    parts: usize,
    start: Pose,
    velocity: [f32; 3],
    /// In radians a tick.
    turn: f32,
    /// Empty for a rigid body.
    bones: Vec<Pose>,
}

impl Runner {
    fn root(&self, tick: usize) -> Pose {
        let (sine, cosine) = (0.5 * self.turn * tick as f32).sin_cos();
        self.start * Pose::new(self.velocity.map(|speed| speed * tick as f32), [0.0, sine, 0.0, cosine])
    }
}

fn part(rng: &mut Rng, reach: f32) -> Part {
    let size = rng.range(0.05, 0.3);
    let shape = match rng.below(7) {
        0 | 1 => Shape::sphere(size),
        2 | 3 => Shape::capsule(size, rng.range(0.0, 0.4)),
        4 | 5 => Shape::cuboid([size, 0.2, rng.range(0.0, 0.3)]),
        _ => Shape::cylinder(size, 0.2),
    };
    Part::new(shape.unwrap()).offset(if reach > 0.0 { rng.pose(reach) } else { Pose::IDENTITY })
}

fn runner(rng: &mut Rng) -> (Runner, Body) {
    let (parts, is_jointed) = ([1, 1, 3, 16, 17, 33, 70][rng.below(7)], rng.chance(0.7));
    let reach = if is_jointed { [0.0, 0.2][rng.below(2)] } else { 3.0 };
    let body = (0..parts).map(|_| part(rng, reach)).collect();
    let bones = (0..if is_jointed { parts } else { 0 }).map(|_| rng.pose(3.0)).collect();
    let (velocity, turn) = (rng.point(-0.5, 0.5), [0.0, 0.02, 0.2][rng.below(3)]);
    (Runner { parts, start: rng.pose(40.0), velocity, turn, bones }, body)
}

fn frame(crowd: &[Runner], tick: usize) -> Vec<Snapshot<'_>> {
    Vec::from_iter((0..).zip(crowd).map(|(id, runner)| match runner.bones.is_empty() {
        true => Snapshot::new(id, runner.root(tick)),
        false => Snapshot::with_parts(id, runner.root(tick), &runner.bones),
    }))
}

/// The fraction, the id, the part, the point and the pose.
type Answer = Option<(f32, u64, u32, [f32; 3], Pose)>;

fn test_every_part(view: &Rewind<'_>, crowd: &[Runner], ray: Ray) -> Answer {
    let parts = (0..).zip(crowd).flat_map(|(id, runner)| (0..runner.parts as u32).map(move |number| (id, number)));
    let hits = parts.filter_map(|(id, number)| {
        let (part, pose) = view.part(id, number)?;
        narrow::cast_ray(ray, part.get_shape(), pose).map(|hit| (hit.fraction, id, number, hit.point, pose))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0))
}

fn view<'t>(tracker: &'t Tracker, rng: &mut Rng) -> Rewind<'t> {
    let mut times = [0; 2].map(|_| tracker.now().unwrap() - f64::from(rng.range(0.0, WINDOW as f32)));
    times.sort_by(f64::total_cmp);
    match rng.below(4) {
        0 => tracker.at(times[0]),
        1 => tracker.between(times[0], times[1], rng.range(0.0, 1.0)),
        _ => tracker.between(times[0].ceil(), times[1].ceil(), rng.range(0.0, 1.0)),
    }
    .unwrap()
}

fn check_shots(tracker: &Tracker, crowd: &[Runner], rng: &mut Rng) {
    let shots = Vec::from_iter((0..12).map(|_| {
        let (view, id) = (view(tracker, rng), rng.below(crowd.len()));
        let aimed = (id as u64, rng.below(crowd[id].parts) as u32);
        let (mark, way) = (view.part(aimed.0, aimed.1).unwrap().1.position(), rng.direction());
        let mut is_found = false;
        view.candidates(Aabb::new(mark, mark), [0.0; 3], &Filter::ALL, |part| {
            is_found |= (part.id, part.part) == aimed;
            Cast::Continue
        });
        assert!(is_found);
        let ray = Ray::new([0, 1, 2].map(|axis| mark[axis] - way[axis]), way.map(|part| 1.5 * part));
        (test_every_part(&view, crowd, ray), view, ray)
    }));
    let answer = |hit: Option<backcast::Hit>| hit.map(|hit| (hit.fraction, hit.id, hit.part, hit.point, hit.pose));
    tracker.cast_ray_many(shots.iter().map(|(_, view, ray)| (view, *ray, Filter::ALL)), |index, hit| {
        let (right, view, ray) = &shots[index];
        assert!(right.is_some());
        assert_eq!([answer(hit.unwrap()), answer(view.cast_ray(*ray, &Filter::ALL))], [*right; 2]);
    });
}

#[test]
fn rotating_crowds_are_hit_where_every_kind_of_view_has_their_parts() {
    let seed = Cell::new(0);
    on_every_stage(|tracker| {
        let rng = &mut Rng::new(seed.replace(seed.get() + 1));
        let (mut crowd, bodies): (Vec<_>, Vec<_>) = (0..45).map(|_| runner(rng)).unzip();
        (0..).zip(bodies).for_each(|(id, body)| tracker.track(id, body).unwrap());
        for tick in 0..4 * WINDOW {
            // Most bones rotate a little, and some by a long arc, which slerp sums another way.
            for bone in crowd.iter_mut().flat_map(|runner| &mut runner.bones) {
                let [x, y, z] = rng.point(-0.05, 0.05);
                *bone = *bone * Pose::new([x, y, z], if rng.chance(0.05) { rng.rotation() } else { [x, y, z, 1.0] });
            }
            if rng.chance(0.3) {
                let twice = [frame(&crowd, tick + 50), frame(&crowd, tick)].concat();
                assert_eq!(tracker.snapshot_many(twice, tick as f64), Err(Error::DuplicateId(0)));
            }
            tracker.snapshot_many(frame(&crowd, tick), tick as f64).unwrap();
            if tick > WINDOW && tick % 3 == 0 {
                check_shots(tracker, &crowd, rng);
            }
        }
    });
}

#[test]
fn a_crowd_that_takes_several_frames_to_rebuild_is_hit_through_rollbacks_and_teleports() {
    let (rng, mut tracker) = (&mut Rng::new(1), Tracker::new(Config::new(WINDOW as f64, 1.0)).unwrap());
    let crowd = Vec::from_iter((0..5000).map(|id| {
        tracker.track(id, Shape::sphere(0.3).unwrap()).unwrap();
        Runner { parts: 1, start: rng.pose(100.0), velocity: rng.point(-2.0, 2.0), turn: 0.0, bones: Vec::new() }
    }));
    for tick in 0..3 * WINDOW {
        let undone = if tick > WINDOW && rng.chance(0.3) { 1 + rng.below(5) } else { 0 };
        if undone > 0 {
            tracker.roll_back((tick - 1 - undone) as f64).unwrap();
        }
        for tick in tick - undone..=tick {
            (0..50).for_each(|_| tracker.mark_teleport(rng.below(crowd.len()) as u64).unwrap());
            tracker.snapshot_many(frame(&crowd, tick), tick as f64).unwrap();
        }
        tracker.validate().unwrap();
        if tick > WINDOW && tick % 3 == 0 {
            check_shots(&tracker, &crowd, rng);
        }
    }
}

/// Such a ray meets more AABBs than one step can list, so nodes that it has not tested wait among its leaves.
#[test]
fn a_lone_ray_through_a_dense_crowd_finds_its_first_hit() {
    let (rng, mut tracker) = (&mut Rng::new(2), Tracker::new(Config::new(WINDOW as f64, 1.0)).unwrap());
    let crowd = Vec::from_iter((0..3000).map(|id| {
        tracker.track(id, Shape::capsule(0.02, 1.5).unwrap()).unwrap();
        Runner { parts: 1, start: rng.pose(10.0), velocity: rng.point(-0.2, 0.2), turn: 0.1, bones: Vec::new() }
    }));
    // A third of them fall asleep, and the rest then have keys that are not their slots.
    for tick in 0..3 * WINDOW {
        tracker.snapshot_many(frame(&crowd, tick).split_off(if tick == 0 { 0 } else { 1000 }), tick as f64).unwrap();
    }
    let mut hits = 0;
    for _ in 0..100 {
        let (view, from) = (view(&tracker, rng), rng.point(-15.0, 15.0));
        let ray = Ray::new(from, from.map(|coordinate| coordinate * rng.range(-3.0, -1.0)));
        let right = test_every_part(&view, &crowd, ray);
        hits += usize::from(right.is_some());
        for simd in backcast::__simd_levels() {
            backcast::__with_simd_level(simd, || {
                let hit = view.cast_ray(ray, &Filter::ALL);
                assert_eq!(hit.map(|hit| (hit.fraction, hit.id, hit.part, hit.point, hit.pose)), right);
                assert_eq!(view.cast_ray_any(ray, &Filter::ALL), right.is_some());
            });
        }
    }
    assert!((20..90).contains(&hits), "{hits}");
}
