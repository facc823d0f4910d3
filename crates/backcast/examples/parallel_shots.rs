//! A tick's shots resolved on every core. Queries take `&Tracker`, so there is nothing to lock and nothing to restore.

use backcast::{Config, Filter, Hit, Pose, Ray, Shape, Snapshot, Tracker};
use glam::Vec3;
use rayon::prelude::*;

const PLAYERS: u64 = 1000;
const SHOTS_PER_TASK: usize = 64;

struct Shot {
    shooter: u64,
    ray: Ray,
    /// The tick that the shooter's screen showed.
    seen_at: f64,
}

/// Each player strafes in a lane of its own.
fn position(player: u64, tick: f64) -> Vec3 {
    Vec3::new(4.0 * (0.05 * tick + player as f64).sin() as f32, 0.0, 5.0 * player as f32)
}

fn resolve(tracker: &Tracker, shots: &[Shot]) -> Vec<backcast::Result<Option<Hit>>> {
    let mut answers = Vec::with_capacity(shots.len());
    let shots = shots.iter().map(|shot| (shot.seen_at, shot.ray, Filter::ALL.excluding(shot.shooter)));
    tracker.cast_ray_many(shots, |_, answer| answers.push(answer));
    answers
}

fn main() -> backcast::Result<()> {
    let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    for player in 0..PLAYERS {
        tracker.track(player, Shape::capsule(0.3, 0.6)?)?;
    }
    for tick in (0..=100).map(f64::from) {
        let frame = (0..PLAYERS).map(|player| Snapshot::new(player, Pose::from_position(position(player, tick))));
        tracker.snapshot_many(frame, tick)?;
    }

    // Everybody fires at the next player, each with a different lag.
    let fire = |shooter: u64| {
        let (eye, seen_at) = (position(shooter, 100.0), 100.0 - 0.1 * (shooter % 150) as f64);
        Shot { shooter, ray: Ray::new(eye, (position(shooter + 1, seen_at) - eye).normalize() * 100.0), seen_at }
    };
    let shots: Vec<_> = (0..PLAYERS - 1).map(fire).collect();
    let hits: Vec<_> = shots
        .par_chunks(SHOTS_PER_TASK)
        .flat_map_iter(|shots| resolve(&tracker, shots))
        .collect::<backcast::Result<_>>()?;

    println!(
        "{} of {} shots hit, on {} threads",
        hits.iter().flatten().count(),
        shots.len(),
        rayon::current_num_threads()
    );
    for (shot, hit) in shots.iter().zip(hits) {
        assert_eq!(hit.map(|hit| hit.id), Some(shot.shooter + 1));
        let alone = tracker.at(shot.seen_at)?.cast_ray(shot.ray, &Filter::ALL.excluding(shot.shooter));
        assert_eq!(hit, alone, "one shot on one thread gets the same bits");
    }
    Ok(())
}
