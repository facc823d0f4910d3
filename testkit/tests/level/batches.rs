//! Lone rays and batches through a level with players in it, against testing every part.

use crate::{Level, ray_between};
use backcast::{Config, Filter, Mask, Part, Pose, Shape, Tracker, narrow};
use backcast_testkit::shapes::closed_mesh;
use backcast_testkit::{Rng, add_scaled};
use std::sync::Mutex;

/// Large enough that their nodes are prefetched.
fn large_surfaces(rng: &mut Rng) -> [Shape; 2] {
    let field =
        Shape::heightfield(131, [0.25; 2], Vec::from_iter((0..131 * 131).map(|_| rng.range(-0.3, 0.3)))).unwrap();
    let points = Vec::from_iter((0..).map_while(|child| field.triangle(child)).flatten());
    let triangles = (0..points.len() as u32 / 3).map(|first| [3 * first, 3 * first + 1, 3 * first + 2]);
    [Shape::mesh(points, triangles).unwrap(), field]
}

#[test]
fn every_way_to_cast_a_ray_equals_brute_force() {
    let (mut rng, mut hits, mut rays) = (Rng::new(1), 0, 0);
    let (large, (vertices, triangles)) = (large_surfaces(&mut rng), closed_mesh(&mut rng, 3));
    let rock = Shape::mesh(vertices, triangles).unwrap();
    for round in 0..24 {
        let mut parts = match round % 4 {
            0 => vec![(rock.scaled([4.0; 3]).unwrap(), rng.pose(2.0))],
            1 | 2 => vec![(large[round % 2].clone(), Pose::from_position([-16.0, 0.0, -16.0]))],
            _ => (0..4).map(|number| (large[number % 2].clone(), rng.pose(12.0))).collect(),
        };
        if round % 3 == 2 {
            parts.extend((0..30).map(|_| (rock.scaled(rng.point(-0.6, 0.6)).unwrap(), rng.pose(12.0))));
        }
        let statics = parts.len() as u64;
        parts.extend((0..[0, 12][round / 4 % 2]).map(|_| (Shape::capsule(0.5, 0.5).unwrap(), rng.pose(8.0))));
        let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
        for (id, (shape, pose)) in (0..).zip(&parts) {
            let part = Part::new(shape.clone()).category(1 << (id % 2));
            let added = if id < statics { tracker.track_static(id, part, *pose) } else { tracker.track(id, part) };
            added.and_then(|()| if id < statics { Ok(()) } else { tracker.snapshot(id, *pose, 0.0) }).unwrap();
        }
        tracker.advance(0.0).unwrap();

        let (mut shots, mut right) = (Vec::new(), Vec::new());
        for _ in 0..101 {
            let aim = add_scaled(parts[rng.below(parts.len())].1.position(), 1.0, rng.point(-1.0, 1.0));
            let ray =
                ray_between(rng.point(-12.0, 12.0), if rng.chance(0.5) { aim } else { rng.point(-12.0, 12.0) }, 1.2);
            let (excluded, mask) = (rng.below(6) as u64, Mask::any([3, 3, 3, 1, 2][rng.below(5)]));
            let accepted = (0..).zip(&parts).filter(|&(id, _)| id != excluded && mask.matches(1 << (id % 2)));
            let all = accepted.filter_map(|(id, (shape, pose))| Some((narrow::cast_ray(ray, shape, *pose)?, id)));
            right.push(
                all.min_by(|a, b| a.0.fraction.total_cmp(&b.0.fraction))
                    .map(|(hit, id)| (id, hit.child, hit.fraction, hit.point, hit.normal)),
            );
            shots.push((0.0, ray, Filter::ALL.excluding(excluded).mask(mask)));
        }
        let plain = |hit: backcast::Hit| (hit.id, hit.child, hit.fraction, hit.point, hit.normal);
        for level in backcast::__simd_levels() {
            let (world, mut reports) = (tracker.at(0.0).unwrap(), 0);
            backcast::__with_simd_level(level, || {
                tracker.cast_ray_many(shots.clone(), |index, hit| {
                    let (_, ray, filter) = &shots[index];
                    assert_eq!(
                        [hit.unwrap(), world.cast_ray(*ray, filter)].map(|hit| hit.map(plain)),
                        [right[index]; 2]
                    );
                    reports += usize::from(index == reports);
                });
                tracker.cast_ray_any_many(shots.clone(), |index, is_blocked| {
                    let (_, ray, filter) = &shots[index];
                    assert_eq!([is_blocked.unwrap(), world.cast_ray_any(*ray, filter)], [right[index].is_some(); 2]);
                    reports += 1;
                });
            });
            assert_eq!(reports, 2 * shots.len());
        }
        (hits, rays) = (hits + right.iter().flatten().count(), rays + right.len());
    }
    assert!(hits > rays / 4 && hits < rays * 9 / 10, "{hits} of {rays}");
}

#[test]
fn a_level_of_one_surface_follows_every_change() {
    let ground = Shape::heightfield(2, [4.0; 2], [0.0; 4]).unwrap();
    let down = |tracker: &Tracker, time: f64| {
        let hit = tracker.at(time).unwrap().cast_ray(ray_between([1.0, 5.0, 1.0], [1.0, -5.0, 1.0], 1.0), &Filter::ALL);
        hit.map(|hit| (hit.id, hit.point[1]))
    };
    let mut tracker = Tracker::new(Config::new(16.0, 1.0)).unwrap();
    tracker.advance(0.0).unwrap();
    tracker
        .track_static(1, Part::new(ground.clone()).offset(crate::at(0.0, 1.0, 0.0)), crate::at(0.0, -1.0, 0.0))
        .unwrap();
    assert_eq!(down(&tracker, 0.0), Some((1, 0.0)));
    tracker.track_static(2, ground.clone(), crate::at(0.0, 2.5, 0.0)).unwrap();
    assert_eq!(down(&tracker, 0.0), Some((2, 2.5)));
    tracker.untrack(2).unwrap();
    assert_eq!(down(&tracker, 0.0), Some((1, 0.0)));
    tracker.set_body(1, Part::new(ground).enabled(false), 1.0).unwrap();
    assert_eq!([down(&tracker, 0.0), down(&tracker, 1.0)], [Some((1, 0.0)), None]);
    tracker.untrack(1).unwrap();
    assert_eq!(down(&tracker, 0.0), None);
}

/// A few small triangles all over a cube that reaches this far.
fn sparse_mesh(rng: &mut Rng, reach: f32) -> Shape {
    let centers = Vec::from_iter((0..40).map(|_| rng.point(-reach, reach)));
    let vertices = centers.iter().flat_map(|&center| [(); 3].map(|()| add_scaled(center, 1.5, rng.direction())));
    Shape::mesh(Vec::from_iter(vertices), (0..40).map(|first| [3 * first, 3 * first + 1, 3 * first + 2])).unwrap()
}

/// The order is no promise, but a shot's speed rests on it. A filter's closure hears of each static that is entered.
#[test]
fn sparse_meshes_that_span_a_level_are_entered_last_in_every_direction() {
    let (mut rng, mut crates_entered) = (Rng::new(2), 0);
    let sparse = [(); 2].map(|()| (sparse_mesh(&mut rng, 12.0), Pose::IDENTITY));
    let crates = Vec::from_iter((0..200).map(|_| (Shape::cuboid([0.7; 3]).unwrap(), rng.pose(10.0))));
    let level = Level::new(sparse.into_iter().chain(crates));
    for _ in 0..200 {
        let (ray, entered) = (ray_between(rng.point(-8.0, 8.0), rng.point(-8.0, 8.0), 1.0), Mutex::new(Vec::new()));
        let refuse = |id: u64, _| {
            entered.lock().unwrap().push(id);
            false
        };
        // Others keep the batch's loop running, where every node's stored order counts.
        let filters = [Filter::ALL.matching(&refuse)].into_iter().chain(vec![Filter::ALL.matching(&|_, _| false); 3]);
        level.0.cast_ray_many(filters.map(|filter| (0.0, ray, filter)), |_, hit| assert_eq!(hit, Ok(None)));
        let entered = entered.into_inner().unwrap();
        let (before, last) = entered.split_at(entered.len() - 2);
        assert!(last.iter().all(|&id| id < 2), "{entered:?}");
        crates_entered += before.len();
    }
    assert!(crates_entered > 200, "{crates_entered}");
}

#[test]
fn a_batch_may_mix_views_of_levels_that_are_being_edited() {
    let (mut rng, mut hits) = (Rng::new(3), 0);
    let mut levels = [(); 2].map(|()| (Level::new(Vec::<(Shape, Pose)>::new()).0, Vec::new()));
    for id in 0..120 {
        let (tracker, statics) = &mut levels[rng.below(2)];
        let shape = if rng.chance(0.2) { sparse_mesh(&mut rng, 9.0) } else { Shape::cuboid([0.7; 3]).unwrap() };
        let pose = rng.pose(8.0);
        tracker.track_static(id, shape.clone(), pose).unwrap();
        statics.push((id, shape, pose));
        if rng.chance(0.3) {
            tracker.untrack(statics.swap_remove(rng.below(statics.len())).0).unwrap();
        }
        tracker.advance(2.0 + id as f64).unwrap();

        let views = levels.each_ref().map(|(tracker, _)| tracker.at(tracker.now().unwrap()).unwrap());
        let run = rng.pick(&[1, 5, 20]);
        let mut shot = |number: usize| (number / run % 2, ray_between(rng.point(-9.0, 9.0), rng.point(-9.0, 9.0), 1.0));
        let shots = Vec::from_iter((0..40).map(&mut shot));
        levels[0].0.cast_ray_many(shots.iter().map(|&(level, ray)| (&views[level], ray, Filter::ALL)), |index, hit| {
            let (level, ray) = shots[index];
            let all = levels[level]
                .1
                .iter()
                .filter_map(|(id, shape, pose)| Some((narrow::cast_ray(ray, shape, *pose)?.fraction, *id)));
            let right = all.min_by(|a, b| a.partial_cmp(b).unwrap());
            assert_eq!(hit.unwrap().map(|hit| (hit.fraction, hit.id)), right, "{ray:?} after edit {id}");
            hits += usize::from(right.is_some());
        });
    }
    assert!(hits > 400, "{hits}");
}
