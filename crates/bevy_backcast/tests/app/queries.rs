//! Every query answers with entities.

use crate::*;
use bevy_backcast::HitboxRoot;
use bevy_backcast::backcast::{Error, Hits, Mask, Pose};

/// At time 2, a player's body and its later shield, and then a runner of category 2, lie on the ray from 0.
fn scene() -> (Server, [Entity; 3]) {
    let mut server = Server::new();
    let player = server.spawn((HitboxRoot, ball(), at(0.0, 10.0)));
    let runner = server.spawn((ball().category(2), at(-10.0, 30.0)));
    server.run(1);
    let shield = server.spawn((ball(), at(0.0, 5.0), ChildOf(player)));
    for x in [0.0, 10.0] {
        server.entity(runner).insert(at(x, 30.0));
        server.run(1);
    }
    (server, [player, shield, runner])
}

fn hitboxes<T>(found: impl IntoIterator<Item = Found<T>>) -> Vec<Entity> {
    found.into_iter().map(|found| found.hitbox).collect()
}

#[test]
fn targets_choose_by_root_category_and_closure() {
    let (mut server, [player, shield, runner]) = scene();
    server.ask(|history| {
        let all = |targets, keep| hitboxes(history.at(2.0).unwrap().cast_ray_all(from(0.0), &targets, keep));
        assert_eq!(all(Targets::ALL, Hits::EveryPart), [player, shield, runner]);
        assert_eq!(all(Targets::ALL, Hits::OnePerBody), [player, runner]);
        assert_eq!(all(Targets::ALL.excluding(player), Hits::EveryPart), [runner]);
        assert_eq!(all(Targets::ALL.mask(Mask::any(1)), Hits::EveryPart), [player, shield]);
        assert_eq!(all(Targets::ALL.matching(&|root, hitbox| root != hitbox), Hits::EveryPart), [shield]);
    });
}

#[test]
fn shapes_points_and_projectiles_find_entities() {
    let (mut server, [player, shield, runner]) = scene();
    let (probe, start, ahead) = (Shape::sphere(2.0).unwrap(), Pose::from_position([2.5, 0.0, 0.0]), [0.0, 0.0, 50.0]);
    server.ask(|history| {
        let (past, all) = (history.at(2.0).unwrap(), Targets::ALL);
        assert_eq!(hitboxes(past.cast_shape(&probe, start, ahead, &all)), [player]);
        assert_eq!(hitboxes(past.cast_shape_all(&probe, start, ahead, &all, Hits::OnePerBody)), [player, runner]);
        assert_eq!(hitboxes(past.overlap(&probe, Pose::from_position([0.0, 0.0, 17.0]), &all)), [shield]);
        assert_eq!(hitboxes(past.nearest([0.0, 0.0, 25.0], 100.0, &all)), [runner]);

        let impact = history.sweep(&probe, Pose::from_position([8.0, 0.0, 30.0]), [0.0; 3], 1.0..3.0, &all);
        let impact = impact.unwrap().unwrap();
        assert_eq!(impact.root, runner);
        assert_near(impact.time as f32, 2.5);
    });
}

#[test]
fn times_outside_the_window_are_errors_and_others_can_be_mixed() {
    assert_eq!(Server::new().ask(|history| history.at(0.0).err()), Some(Error::NoTimeYet));
    assert!(BackcastPlugin::new(Config::new(f64::NAN, 64.0)).is_err());
    let (mut server, [.., runner]) = scene();
    server.ask(|history| {
        assert_eq!(history.at(3.5).err(), Some(Error::TooNew { time: 3.5, now: 3.0 }));
        assert_eq!(Some(history.at_clamped(3.5).unwrap().time()), history.now());
        let mixed = [history.between(1.0, 3.0, 0.75), history.at(1.0).unwrap().and_at(Mask::any(2), 2.5)];
        for past in mixed {
            assert_eq!(hitboxes(past.unwrap().cast_ray(from(5.0), &Targets::ALL)), [runner]);
        }
    });
}

#[test]
fn explanations_and_captures_name_entities() {
    let (mut server, [player, _, runner]) = scene();
    server.ask(|history| {
        let (past, targets) = (history.at(3.0).unwrap(), Targets::ALL.excluding(player));
        let why = past.explain(from(5.0), &targets);
        assert!(why.starts_with(&format!("missed entity {runner} by 4")), "{why}");
        let capture = past.capture(from(10.0), 0.0, &targets).unwrap();
        let hit = capture.shots().next().unwrap().resolve().unwrap();
        assert_eq!(capture.name(hit.id, None), Some(runner.to_string().as_str()));
    });
}

#[cfg(feature = "gizmos")]
#[test]
fn gizmos_outline_the_rewound_hitboxes() {
    use bevy_ecs::system::RunSystemOnce;
    use bevy_gizmos::prelude::*;

    let (mut server, [player, ..]) = scene();
    server.0.init_gizmo_group::<DefaultGizmoConfigGroup>();
    let draw = move |history: HitboxHistory, mut gizmos: Gizmos| {
        history.at(1.5).unwrap().draw(&mut gizmos, &Targets::ALL.excluding(player), bevy_color::Color::WHITE);
        gizmos.list_positions.clone()
    };
    let ends = server.0.world_mut().run_system_once(draw).unwrap();
    assert!(ends.len() > 20);
    ends.iter().for_each(|end| assert_near(end.distance(at(-5.0, 30.0).translation), 1.0));
    server.0.world_mut().run_system_once(bevy_backcast::draw_hitboxes).unwrap();
}
