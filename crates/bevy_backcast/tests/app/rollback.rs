//! The game's own clock, and simulating ticks again.

use crate::*;
use bevy_backcast::backcast::{Error, Pose};
use bevy_backcast::{Dead, HitboxRoot, Respawned, RollBackHitboxes, StaticHitboxes, Teleported};
use bevy_ecs::schedule::ScheduleLabel;

#[derive(Resource)]
struct Tick(f64);

#[derive(Clone, Debug, Eq, Hash, PartialEq, ScheduleLabel)]
struct Simulate;

fn own_clock(plugin: BackcastPlugin) -> BackcastPlugin {
    plugin.clock(|world| world.resource::<Tick>().0).schedule(Simulate)
}

impl Server {
    fn with_own_clock() -> Self {
        Self::with(own_clock)
    }

    fn simulate(&mut self, tick: impl Into<f64>) {
        self.0.insert_resource(Tick(tick.into())).world_mut().run_schedule(Simulate);
    }
}

#[test]
fn the_games_tick_is_the_time() {
    let mut server = Server::with_own_clock();
    let runner = server.spawn((ball(), at(0.0, 10.0)));
    server.simulate(u32::MAX - 1);
    server.entity(runner).insert(at(40.0, 10.0));
    server.run(3);
    server.simulate(f64::NAN);
    server.simulate(u32::MAX);
    assert_eq!(server.victim(f64::from(u32::MAX) - 0.75, 10.0), Some(runner));

    // Beyond the window there is nothing to roll back to.
    server.simulate(0);
    assert_eq!((server.ask(|history| history.now()), server.victim(0.0, 40.0)), (Some(0.0), Some(runner)));
}

#[test]
fn a_leap_of_the_clock_beyond_max_gap_is_a_rest() {
    // Where a runner is two ticks before the end of a leap, during which it went one metre a tick.
    let x_in_leap = |mut server: Server, leap: f32| {
        let runner = server.spawn((ball(), at(0.0, 10.0)));
        server.simulate(0);
        server.entity(runner).insert(at(leap, 10.0));
        server.simulate(leap);
        server.ask(|history| history.at(f64::from(leap) - 2.0).unwrap().pose(runner).unwrap().position()[0])
    };
    let with_max_gap = |max_gap| Server::with(|plugin| own_clock(plugin).max_gap(max_gap).unwrap());
    assert_eq!([4.0, 32.0].map(|leap| x_in_leap(Server::with_own_clock(), leap)), [2.0, 0.0]);
    assert_eq!([x_in_leap(with_max_gap(1.0), 4.0), x_in_leap(with_max_gap(f64::INFINITY), 32.0)], [0.0, 30.0]);
    assert!(matches!(BackcastPlugin::default().max_gap(0.0), Err(Error::OutOfRange { .. })));
}

#[test]
fn the_window_moves_on_with_only_the_level_left() {
    let mut server = Server::with_own_clock();
    let player = server.spawn((ball(), at(0.0, 10.0)));
    server.spawn((StaticHitboxes, ball(), at(0.0, 20.0)));
    server.simulate(1);
    server.entity(player).despawn();
    server.simulate(2);
    server.simulate(2 + WINDOW);
    assert_eq!(server.ask(|history| (history.tracker().oldest(), history.tracker().ids().count())), (Some(2.0), 1));
}

#[test]
fn a_clock_that_stands_still_keeps_the_ticks_teleport() {
    let mut server = Server::with_own_clock();
    let runner = server.spawn((ball(), at(0.0, 10.0)));
    server.simulate(1);
    server.entity(runner).insert((at(40.0, 10.0), Teleported));
    (0..3).for_each(|_| server.simulate(2));
    assert_eq!([(1.5, 0.0), (2.0, 40.0)].map(|(time, x)| server.victim(time, x)), [Some(runner); 2]);
}

#[test]
fn a_rollback_brings_back_the_dead_and_takes_away_the_new() {
    let mut server = Server::with_own_clock();
    let player = server.spawn((ball(), at(0.0, 10.0)));
    server.simulate(1);
    server.entity(player).insert(Dead);
    let corpse = server.spawn((ball(), at(5.0, 10.0)));
    server.simulate(2);
    assert!(server.shoot(1.0, 0.0).unwrap().despawned);

    assert!(matches!(RollBackHitboxes(-50.0).apply(server.0.world_mut()), Err(Error::TooOld { .. })));
    assert_eq!(server.victim(2.0, 5.0), Some(corpse));
    server.0.world_mut().commands().queue(RollBackHitboxes(1.0));
    server.0.world_mut().flush();
    assert!(!server.shoot(1.0, 0.0).unwrap().despawned);
    assert_eq!(server.ask(|history| (history.now(), history.tracker().len())), (Some(1.0), 1));
}

/// All components of the three hitboxes of a game in one tick.
type State = [(Transform, Option<Hitbox>, u8); 3];

fn next_state(state: &State, rng: &mut fastrand::Rng) -> State {
    state.clone().map(|(mut transform, hitbox, _)| {
        if rng.bool() {
            transform.translation.x = rng.i8(..).into();
        }
        let hitbox = match rng.u8(..12) {
            0 => None,
            1 | 2 => Some(ball().category(rng.u64(1..9))),
            3 => {
                transform.scale.x = [-1.0, 0.0, 1.0][rng.usize(..3)];
                hitbox
            }
            _ => hitbox,
        };
        (transform, hitbox, rng.u8(..16))
    })
}

/// Writes only what differs, as a game that restores a saved state may.
fn set_state(server: &mut Server, entities: [Entity; 3], state: &State) {
    for (entity, (transform, hitbox, event)) in entities.into_iter().zip(state) {
        let mut entity = server.entity(entity);
        entity.get_mut::<Transform>().unwrap().set_if_neq(*transform);
        match hitbox {
            Some(new) if entity.get::<Hitbox>().is_some_and(|old| old.category == new.category) => {}
            Some(new) => _ = entity.insert(new.clone()),
            None => _ = entity.remove::<Hitbox>(),
        }
        if entity.contains::<Dead>() != (*event == 0) {
            entity.remove::<Dead>().insert_if(Dead, *event == 0);
        }
        entity.insert_if(Respawned, *event == 1).insert_if(Teleported, *event == 2);
    }
}

fn seen(server: &mut Server, entities: [Entity; 3], time: f64) -> Vec<(usize, u64, Pose, bool)> {
    server.ask(|history| {
        let past = history.at(time).unwrap();
        let all = past.overlap(&Shape::sphere(1e3).unwrap(), Pose::IDENTITY, &Targets::ALL);
        let read = |found: &Found<_>| {
            let (part, pose) = past.part(found.hitbox).unwrap();
            (
                entities.iter().position(|&entity| entity == found.hitbox).unwrap(),
                part.get_category(),
                pose,
                found.despawned,
            )
        };
        let mut all: Vec<_> = all.iter().map(read).collect();
        all.sort_by_key(|&(number, ..)| number);
        all
    })
}

#[test]
fn a_history_with_rollbacks_is_that_of_the_ticks_that_stood() {
    for (seed, is_explicit) in (0..30).flat_map(|seed| [(seed, false), (seed, true)]) {
        let [(mut straight, ours), (mut rolled, theirs)] = [(); 2].map(|()| {
            let mut server = Server::with_own_clock();
            let root = server.spawn(HitboxRoot);
            let bone = server.spawn((Transform::IDENTITY, ChildOf(root)));
            let wall = server.spawn((Transform::IDENTITY, StaticHitboxes));
            (server, [root, bone, wall])
        });
        let (mut rng, mut state) = (fastrand::Rng::with_seed(seed), [(); 3].map(|()| (at(0.0, 10.0), Some(ball()), 9)));
        for tick in 1..40u32 {
            if tick > 1 && rng.bool() {
                let mut guess = state.clone();
                for ahead in 0..rng.u32(2..4) {
                    guess = next_state(&guess, &mut rng);
                    set_state(&mut rolled, theirs, &guess);
                    rolled.simulate(tick + ahead);
                }
                if is_explicit {
                    RollBackHitboxes((tick - 1).into()).apply(rolled.0.world_mut()).unwrap();
                }
            }
            state = next_state(&state, &mut rng);
            for (server, entities) in [(&mut straight, ours), (&mut rolled, theirs)] {
                set_state(server, entities, &state);
                server.simulate(tick);
            }
            for time in (0..9).map(|step| f64::from(tick) - 0.5 * f64::from(step)) {
                assert_eq!(
                    seen(&mut rolled, theirs, time),
                    seen(&mut straight, ours, time),
                    "seed {seed}, time {time}"
                );
            }
        }
    }
}
