//! `entering_only` at work: a capsule walks through a level, and a blast goes off where a bullet strikes a wall.

use backcast::{Config, Filter, Pose, Ray, Rewind, Shape, Tracker};
use glam::{Vec3, vec3};

const GROUND: u64 = 100;
const WALL: u64 = 101;
const WALKER: u64 = 1;
const IN_THE_OPEN: u64 = 2;
const BEHIND_THE_WALL: u64 = 3;

const STEP: f32 = 1.0 / 60.0;
const BLAST_RADIUS: f32 = 4.0;

/// Level ground that rises from x = 8 to x = 12, and on top a wall of separate blocks, whose face is at x = 20.
fn level() -> backcast::Result<Tracker> {
    let mut tracker = Tracker::new(Config::new(0.25, 60.0))?;
    let heights = (0..33 * 33).map(|sample| (0.25 * (sample % 33 - 8) as f32).clamp(0.0, 1.0));
    tracker.track_static(GROUND, Shape::heightfield(33, [1.0, 1.0], heights)?, Pose::IDENTITY)?;
    let block = Shape::cuboid([0.1, 1.5, 0.5])?;
    let blocks = (0..32).map(|z| (block.clone(), Pose::from_position([20.1, 2.5, z as f32 + 0.5])));
    tracker.track_static(WALL, Shape::compound(blocks)?, Pose::IDENTITY)?;
    Ok(tracker)
}

/// Moves a shape as far as it can go, and slides it along whatever it meets. It needs no gap between itself and the floor.
fn slide(world: &Rewind<'_>, shape: &Shape, mut position: Vec3, mut motion: Vec3) -> Vec3 {
    let filter = Filter::ALL.excluding(WALKER).entering_only();
    // A floor and two walls are the most that one move can meet.
    for _ in 0..3 {
        let Some(hit) = world.cast_shape(shape, Pose::from_position(position), motion, &filter) else {
            return position + motion;
        };
        position += motion * hit.fraction;
        let normal = Vec3::from(hit.normal.expect("with `entering_only`, every hit has a normal"));
        motion = (motion * (1.0 - hit.fraction)).reject_from_normalized(normal);
    }
    position
}

/// The bodies that a blast at this point reaches.
fn blast(world: &Rewind<'_>, tracker: &Tracker, point: Vec3) -> backcast::Result<Vec<u64>> {
    let mut near = Vec::new();
    world.overlap(&Shape::sphere(BLAST_RADIUS)?, Pose::from_position(point), &Filter::ALL, &mut near);
    let is_level = |id: u64, _part: u32| tracker.is_static(id);
    // The point lies on the wall, a rounding error to one side of it. A plain ray would be blocked half the time.
    let cover = Filter::ALL.matching(&is_level).entering_only();
    let is_exposed = |middle: Vec3| !world.cast_ray_any(Ray::new(point, middle - point), &cover);
    let reached = near.iter().filter(|body| !tracker.is_static(body.id) && is_exposed(body.pose.position().into()));
    Ok(reached.map(|body| body.id).collect())
}

fn main() -> backcast::Result<()> {
    let (mut tracker, capsule) = (level()?, Shape::capsule(0.4, 0.5)?);
    for (id, x) in [(IN_THE_OPEN, 18.0), (BEHIND_THE_WALL, 21.0)] {
        tracker.track(id, capsule.clone())?;
        tracker.snapshot(id, Pose::from_position([x, 1.9, 28.0]), 0.0)?;
    }

    // The walker starts at rest on the ground, climbs the slope, and then scrapes along the wall.
    tracker.track(WALKER, capsule.clone())?;
    let (mut position, mut now) = (vec3(2.0, 0.9, 2.0), 0.0);
    for tick in 1..=360 {
        let world = tracker.at(now)?;
        position = slide(&world, &capsule, position, vec3(5.0, 0.0, 2.0) * STEP);
        position = slide(&world, &capsule, position, Vec3::NEG_Y * STEP);
        now = f64::from(tick) / 60.0;
        tracker.snapshot(WALKER, Pose::from_position(position), now)?;
    }
    println!("the walker stands at {position:.3}");
    assert!(position.abs_diff_eq(vec3(19.6, 1.9, 14.0), 1e-3), "no seam has held it up, and it is through nothing");

    let world = tracker.at(now)?;
    let bullet = Ray::new(position, vec3(0.8, 0.6, 26.0));
    let impact = world.cast_ray(bullet, &Filter::ALL.excluding(WALKER)).expect("it is aimed at the wall");
    let victims = blast(&world, &tracker, impact.point.into())?;
    println!(
        "the bullet strikes body {} at {:.3}, and the blast reaches {victims:?}",
        impact.id,
        Vec3::from(impact.point)
    );
    assert_eq!((impact.id, victims), (WALL, vec![IN_THE_OPEN]));
    Ok(())
}
