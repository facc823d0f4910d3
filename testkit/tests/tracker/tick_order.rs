//! The guide's order of calls within a tick, against what a client draws from the states that it is sent.

use backcast::{Config, Error, Filter, LagPolicy, Pose, Ray, Shape, Snapshot, Tracker, narrow};
use backcast_testkit::{Rng, add_scaled};
use std::collections::BTreeMap;

const PLAYERS: u64 = 8;
const DELAY: f64 = 4.0;
const MAX_REWIND: f64 = 18.0;
const TICKS_DEAD: usize = 3;

/// The living players' poses.
type State = BTreeMap<u64, Pose>;

/// What a client's ray hits. It draws a player until its own time reaches the first state that lacks that player.
fn on_screen(sent: &[State], time: f64, ray: Ray, shape: &Shape) -> Option<u64> {
    let (tick, alpha) = (time as usize, time.fract() as f32);
    let hits = sent[tick].iter().filter_map(|(&id, &pose)| {
        let next = sent.get(tick + 1).and_then(|state| state.get(&id));
        Some((narrow::cast_ray(ray, shape, next.map_or(pose, |&next| pose.blend(next, alpha)))?.fraction, id))
    });
    hits.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, id)| id)
}

/// Plays a match in which a death is recorded `death_delay` ticks after its shot. Returns the kills, and the shots on
/// which the server and the client disagree.
fn play(window: f64, death_delay: f64) -> Result<(usize, usize), Error> {
    let (mut tracker, mut rng) = (Tracker::new(Config::new(window, 1.0))?, Rng::new(1));
    let (shape, policy) = (Shape::capsule(0.3, 0.6)?, LagPolicy::new(DELAY, MAX_REWIND));
    (0..PLAYERS).try_for_each(|id| tracker.track(id, shape.clone()))?;
    let (mut living, mut respawns, mut sent) =
        (State::new(), BTreeMap::from_iter((0..PLAYERS).map(|id| (id, 0))), vec![]);
    let (mut kills, mut disputes) = (0, 0);
    for tick in 0..3000 {
        let now = tick as f64;
        for pose in living.values_mut() {
            *pose = Pose::from_position(add_scaled(pose.position(), 0.1, rng.direction()));
        }
        living.extend(respawns.extract_if(.., |_, due| *due == tick).map(|(id, _)| (id, rng.pose(10.0))));
        tracker.snapshot_many(Vec::from_iter(living.iter().map(|(&id, &pose)| Snapshot::new(id, pose))), now)?;
        sent.push(living.clone());

        for _ in 0..if now > MAX_REWIND { 4 } else { 0 } {
            let round_trip = rng.pick(&[0.0, 3.0, 9.0, MAX_REWIND - DELAY]);
            let seen = (now - DELAY - round_trip + f64::from(rng.range(-1.0, 1.0))).max(now - MAX_REWIND);
            let Some(target) = sent[seen as usize].get(&(rng.bits() % PLAYERS)) else { continue };
            let ray =
                Ray::new(add_scaled(target.position(), 1.0, [rng.range(-1.0, 1.0), 0.0, -30.0]), [0.0, 0.0, 60.0]);
            let hit = tracker.at(policy.rewind_time(now, round_trip, seen)?)?.cast_ray(ray, &Filter::ALL);
            disputes += usize::from(hit.map(|hit| hit.id) != on_screen(&sent, seen, ray, &shape));
            if let Some(victim) = hit.filter(|hit| !hit.despawned && rng.chance(0.2)) {
                assert!(living.remove(&victim.id).is_some(), "only the living are killed");
                respawns.insert(victim.id, tick + TICKS_DEAD);
                tracker.despawn(victim.id, now + death_delay)?;
                kills += 1;
            }
        }
    }
    Ok((kills, disputes))
}

#[test]
fn in_the_guides_order_the_server_hits_what_the_client_drew() {
    let (kills, disputes) = play(MAX_REWIND, 1.0).unwrap();
    assert!(kills > 300 && disputes == 0, "{kills} kills, {disputes} disputes");
}

#[test]
fn a_window_shorter_than_the_longest_rewind_refuses_the_oldest_shot() {
    assert!(matches!(play(MAX_REWIND - 1.0, 1.0), Err(Error::TooOld { .. })));
}

#[test]
fn a_death_at_the_tick_of_its_shot_loses_hits() {
    assert!(play(MAX_REWIND, 0.0).unwrap().1 > 10);
}
