//! A match with bones, teleports, deaths and changes of shape, and every kind of rewound query on it.

use crate::shapes::every_kind;
use crate::{Digest, Rng, aim};
use backcast::{Body, Config, Filter, Hit, Hits, Mask, Part, Pose, Ray, Rewind, Shape, Snapshot, Tracker};

const BODIES: u64 = 24;
const WINDOW: f32 = 12.0;

/// Some bodies have one part, and some more than a vector has lanes.
fn part_count(id: u64) -> usize {
    [1, 3, 11][id as usize % 3]
}

fn body(rng: &mut Rng, id: u64) -> Body {
    let shapes = every_kind(rng);
    let part = |_| Part::new(shapes[rng.below(shapes.len())].clone()).offset(rng.pose(0.5)).category(1 << rng.below(3));
    (0..part_count(id)).map(part).collect()
}

pub(crate) fn play(rng: &mut Rng, digest: &mut Digest) {
    let mut tracker = Tracker::new(Config::new(WINDOW.into(), 1.0)).unwrap();
    let mut roots: Vec<_> = (0..BODIES).map(|_| rng.pose(15.0)).collect();
    for id in 0..BODIES {
        tracker.track(id, body(rng, id)).unwrap();
    }
    tracker
        .track_static(BODIES, Shape::cuboid([20.0, 0.5, 20.0]).unwrap(), Pose::from_position([0.0, -12.0, 0.0]))
        .unwrap();

    for tick in 0..40 {
        let (now, chosen) = (f64::from(tick), rng.bits() % BODIES);
        match tick % 3 {
            0 => tracker.mark_teleport(chosen),
            1 => tracker.despawn(chosen, now - 0.5),
            _ => tracker.set_body(chosen, body(rng, chosen), now - 0.25),
        }
        .unwrap();
        roots.iter_mut().for_each(|root| *root = root.blend(rng.pose(15.0), 0.1));
        let bones: Vec<Vec<_>> = (0..BODIES).map(|id| (0..part_count(id)).map(|_| rng.pose(1.5)).collect()).collect();
        let frame = (0..BODIES).zip(&roots).zip(&bones).map(|((id, &root), bones)| {
            if id % 2 == 0 { Snapshot::with_parts(id, root, bones) } else { Snapshot::new(id, root) }
        });
        tracker.snapshot_many(frame, now).unwrap();
        if now > WINDOW.into() {
            (0..8).for_each(|_| ask(&tracker, now, rng, digest));
        }
    }
}

fn ask(tracker: &Tracker, now: f64, rng: &mut Rng, digest: &mut Digest) {
    let (time, target) = (now - f64::from(rng.range(1.0, WINDOW)), rng.bits() % BODIES);
    let rewind: Rewind<'_> = match rng.below(4) {
        0 => tracker.between(time, time + 1.0, rng.range(0.0, 1.0)),
        1 => tracker.at(time).and_then(|rewind| rewind.and_at(Mask::any(2), time + 0.5)),
        _ => tracker.at(time),
    }
    .unwrap();
    let filter =
        [Filter::ALL, Filter::ALL.live_only(), Filter::ALL.mask(Mask::any(3)).excluding(0)][rng.below(3)].clone();
    let pose = tracker.part_pose_at(target, 0, time).unwrap().pose;
    take_pose(digest, pose);

    let (start, translation) = aim(rng, pose.position(), 1.0, 30.0);
    let (ray, from, mut hits) = (Ray::new(start, translation), Pose::new(start, rng.rotation()), Vec::new());
    let shape = &[Shape::sphere(0.3), Shape::capsule(0.2, 0.5), Shape::cuboid([0.4; 3])][rng.below(3)].clone().unwrap();
    digest.each(rewind.cast_ray(ray, &filter), take_hit);
    digest.number(rewind.cast_ray_any(ray, &filter));
    rewind.cast_ray_all(ray, &filter, Hits::EveryPart, &mut hits);
    digest.each(hits.drain(..), take_hit);
    digest.each(rewind.cast_shape(shape, from, translation, &filter), take_hit);
    rewind.cast_shape_all(shape, from, translation, &filter, Hits::OnePerBody, &mut hits);
    digest.each(hits, take_hit);

    let mut crossings = Vec::new();
    rewind.cast_ray_through(ray, &filter, &mut crossings);
    digest.each(crossings, |digest, crossing| {
        digest.number(crossing.entering);
        take_hit(digest, crossing.hit);
    });

    let mut spans = Vec::new();
    rewind.cast_ray_spans(ray, &filter, 0.02, &mut spans);
    digest.each(spans, |digest, span| {
        digest.floats([span.length]);
        take_hit(digest, span.hit);
    });

    let mut overlaps = Vec::new();
    rewind.overlap(shape, pose, &filter, &mut overlaps);
    digest.each(overlaps, |digest, overlap| digest.number(overlap.id << 32 | u64::from(overlap.part)));
    digest.each(rewind.nearest(start, f32::INFINITY, &filter), |digest, nearest| {
        digest.number(nearest.id << 32 | u64::from(nearest.part));
        digest.floats([nearest.distance].into_iter().chain(nearest.point));
    });
    if rng.chance(0.25) {
        let mut impacts = Vec::new();
        let swing = [(time, from), (time + 0.5, Pose::new(pose.position(), rng.rotation())), (time + 1.0, pose)];
        let swung = if rng.chance(0.5) { filter.clone().entering_only() } else { filter.clone() };
        tracker.sweep_path_all(shape, &swing, &swung, Hits::EveryPart, &mut impacts).unwrap();
        impacts.extend(tracker.sweep(shape, from, translation, time..time + 1.0, &filter).unwrap());
        digest.each(impacts, |digest, impact| {
            digest.number(impact.time.to_bits());
            take_hit(digest, impact.hit);
        });
    }
}

fn take_pose(digest: &mut Digest, pose: Pose) {
    digest.floats(pose.position().into_iter().chain(pose.rotation()));
}

fn take_hit(digest: &mut Digest, hit: Hit) {
    for number in [hit.id, hit.part.into(), hit.child.into(), hit.despawned.into()] {
        digest.number(number);
    }
    digest.floats([hit.fraction, hit.distance].into_iter().chain(hit.point).chain(hit.normal.into_iter().flatten()));
    take_pose(digest, hit.pose);
}
