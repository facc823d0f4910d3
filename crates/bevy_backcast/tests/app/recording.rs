//! A recording gives the live server's answers, with names.

use crate::*;
use bevy_backcast::backcast::{Error, Playback, Played};
use bevy_backcast::{HitboxRoot, MatchRecorder, Respawned, RollBackHitboxes, StaticHitboxes};
use bevy_ecs::system::RunSystemOnce;
use std::fs::File;

fn record_shot(
    In((shooter, time, x)): In<(Entity, f64, f32)>,
    history: HitboxHistory,
    mut recorder: ResMut<MatchRecorder>,
) -> (Option<Hit>, Result<(), Error>) {
    let (past, targets) = (history.at(time).unwrap(), Targets::ALL.excluding(shooter).live_only());
    let outcome = recorder.add_shot_by(Some(shooter), &past, from(x), 0.0, &targets);
    (past.cast_ray(from(x), &targets).map(|hit| hit.detail), outcome)
}

#[test]
fn a_match_with_respawns_and_rollbacks_plays_back_once_the_app_has_ended() {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("match.recording");
    let mut server = Server::new();
    server.spawn((Name::new("wall"), StaticHitboxes, ball(), at(0.0, 50.0)));
    let shooter = server.spawn((Name::new("Ada"), ball(), at(0.0, 2.0)));
    let target = server.spawn((HitboxRoot, at(0.0, 10.0), children![(Name::new("head"), ball())]));
    server.run(2);
    server.0.insert_resource(MatchRecorder::new(File::create(&path).unwrap()).unwrap());

    let mut live = Vec::new();
    for tick in 3..30u8 {
        for entity in [shooter, target] {
            server.entity(entity).insert_if(Respawned, tick.is_multiple_of(4));
        }
        server.run(1);
        let shot = (shooter, f64::from(tick) - 1.5, 0.0);
        let (hit, outcome) = server.0.world_mut().run_system_once_with(record_shot, shot).unwrap();
        live.push(outcome.map(|()| hit).unwrap());
        if tick.is_multiple_of(5) {
            RollBackHitboxes((tick - 1).into()).apply(server.0.world_mut()).unwrap();
        }
    }
    drop(server);

    let (mut playback, mut played, mut shooters) =
        (Playback::new(File::open(&path).unwrap()).unwrap(), Vec::new(), Vec::new());
    let mut names = std::collections::HashMap::new();
    while let Some(next) = playback.advance().unwrap() {
        match next {
            Played::Shot(shot) => {
                played.push(shot.resolve());
                shooters.push(shot.shooter());
            }
            Played::Name { id, part, name } => _ = names.insert((id, part), name.to_owned()),
            _ => {}
        }
    }
    assert!(!playback.is_cut_short());
    assert_eq!(played, live);
    shooters.dedup();
    assert!(matches!(shooters[..], [Some(id)] if names[&(id, None)] == "Ada"));
    let mut names: Vec<_> = played.iter().flatten().map(|hit| &names[&(hit.id, Some(hit.part))]).collect();
    names.sort_unstable();
    names.dedup();
    assert_eq!(names, ["head", "wall"]);
}

#[test]
fn a_full_disk_is_an_error_and_the_game_goes_on() {
    let mut server = Server::new();
    server.0.insert_resource(MatchRecorder::new(std::io::Cursor::new([0; 64])).unwrap());
    let [shooter, _] = [2.0, 10.0].map(|z| server.spawn((ball(), at(0.0, z))));
    server.run(5);
    let (hit, outcome) = server.0.world_mut().run_system_once_with(record_shot, (shooter, 4.0, 0.0)).unwrap();
    assert!(hit.is_some() && matches!(outcome, Err(Error::Io { .. })));
    assert_eq!(server.0.world_mut().remove_resource::<MatchRecorder>().unwrap().finish(), outcome);
}
