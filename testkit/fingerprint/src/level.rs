//! Casts and contacts on heightfields and scaled copies, many of them at seams.

use crate::{Digest, Rng};
use backcast::{Cell, Config, Filter, Hit, Pose, Ray, Shape, Tracker, narrow};

pub(crate) fn play(rng: &mut Rng, digest: &mut Digest) {
    let heights = Vec::from_iter((0..17 * 17).map(|_| (rng.range(-0.6, 0.6) * 2.0).round() / 4.0));
    let cut = |cell: u32| [Cell::Plain, Cell::Flipped, Cell::Plain, Cell::Plain, Cell::Hole][cell as usize % 5];
    let ground = Shape::heightfield_with(17, [0.5, 0.5], heights, cut).unwrap();
    let statics = [
        (ground.clone(), Pose::IDENTITY),
        (ground.scaled([-1.0, 1.0, 1.0]).unwrap(), Pose::IDENTITY),
        (ground.scaled([1.0, 0.3, 1.0]).unwrap(), Pose::new([0.0; 3], [0.0, 1.0, 0.0, 1.0])),
        (Shape::cuboid([4.0, 0.5, 4.0]).unwrap(), Pose::from_position([-4.0, -0.5, -4.0])),
    ];
    let mut tracker = Tracker::new(Config::new(1.0, 1.0)).unwrap();
    (0..).zip(statics).for_each(|(id, (shape, pose))| tracker.track_static(id, shape, pose).unwrap());
    tracker.advance(0.0).unwrap();

    let probes = [Shape::cuboid([0.25; 3]), Shape::capsule(0.25, 0.25), Shape::cylinder(0.5, 0.25)].map(Result::unwrap);
    let (world, mut contacts) = (tracker.at(0.0).unwrap(), Vec::new());
    for round in 0..600 {
        let [x, z, across, along] = [12.0, 12.0, 3.0, 3.0].map(|most| rng.range(-most, most).round() / 2.0);
        let (ray, probe) = (Ray::new([x, 2.0, z], [across, -4.0, along]), &probes[round % 3]);
        let filter = if round % 2 == 0 { Filter::ALL } else { Filter::ALL.entering_only() };
        digest.each(world.cast_ray(ray, &filter), take_hit);
        digest.each(world.cast_shape(probe, Pose::from_position(ray.origin()), ray.translation(), &filter), take_hit);
        if round % 10 == 0 {
            narrow::contacts(
                probe,
                Pose::new([x.abs(), 0.1, z.abs()], rng.rotation()),
                &ground,
                Pose::IDENTITY,
                &mut contacts,
            );
            digest.each(&contacts, |digest, contact| {
                digest.floats([contact.depth].into_iter().chain(contact.normal).chain(contact.point_b));
                digest.number(contact.child_b);
            });
        }
    }
}

fn take_hit(digest: &mut Digest, hit: Hit) {
    digest.floats([hit.fraction].into_iter().chain(hit.point).chain(hit.normal.into_iter().flatten()));
    digest.number(hit.id << 32 | u64::from(hit.child));
}
