//! Spawns, despawns, teleports and changes leave the past as it was.

use crate::*;
use bevy_backcast::{Dead, HitboxRoot, Respawned, StaticHitboxes, Teleported};
use bevy_ecs::entity_disabling::Disabled;

#[test]
fn a_despawned_entity_can_be_hit_in_the_past_and_is_forgotten_after_the_window() {
    for is_static in [false, true] {
        let mut server = Server::new();
        server.run(1);
        let target = server.spawn((ball(), at(0.0, 10.0)));
        if is_static {
            server.entity(target).insert(StaticHitboxes);
        }
        server.run(2);
        server.entity(target).despawn();
        // Bevy forgets removals after two frames.
        (0..3).for_each(|_| server.run(0));
        let heir = server.spawn((ball(), at(5.0, 10.0)));
        server.run(1);
        assert_eq!([1.5, 2.0, 3.5, 4.0].map(|time| server.victim(time, 0.0)), [None, Some(target), Some(target), None]);
        assert!(server.shoot(3.0, 0.0).unwrap().despawned);
        assert!(!server.ask(|history| history.at(3.0).unwrap().cast_ray_any(from(0.0), &Targets::ALL.live_only())));
        assert_eq!(server.victim(4.0, 5.0), Some(heir));

        server.run(WINDOW);
        let capture = server.ask(|history| history.at(4.0).unwrap().capture(from(0.0), 0.0, &Targets::ALL));
        assert_eq!(capture.unwrap().tracker().len(), 1);
    }
}

#[test]
fn a_teleport_of_any_ancestor_is_one_jump_and_then_blending_resumes() {
    let mut server = Server::new();
    let vehicle = server.spawn(at(0.0, 10.0));
    let rider = server.spawn((HitboxRoot, ball(), ChildOf(vehicle)));
    server.run(1);
    server.entity(vehicle).insert((at(20.0, 10.0), Teleported));
    server.run(1);
    server.entity(vehicle).insert(at(40.0, 10.0));
    server.run(1);
    let shots = [(1.5, 10.0), (1.5, 0.0), (2.0, 20.0), (2.5, 30.0)];
    assert_eq!(shots.map(|(time, x)| server.victim(time, x)), [None, Some(rider), Some(rider), Some(rider)]);
}

#[test]
fn bones_come_and_go_without_disturbing_the_others() {
    let mut server = Server::new();
    let root = server.spawn((HitboxRoot, ball(), at(0.0, 10.0)));
    let helmet = server.spawn((ball(), at(3.0, 0.0), ChildOf(root)));
    server.run(1);
    server.entity(helmet).remove::<Hitbox>();
    let shield = server.spawn((ball(), at(-3.0, 0.0), ChildOf(root)));
    server.entity(root).insert(at(20.0, 10.0));
    server.run(1);
    let mut seen = |time, x| server.shoot(time, x).map(|hit| (hit.root, hit.hitbox, hit.despawned));
    assert_eq!(seen(1.5, 10.0), Some((root, root, false)));
    assert_eq!((seen(1.5, 13.0), seen(2.0, 23.0)), (Some((root, helmet, true)), None));
    assert_eq!((seen(1.5, 7.0), seen(2.0, 17.0)), (None, Some((root, shield, false))));
}

#[test]
fn a_hitbox_belongs_to_the_root_that_it_had_at_the_time() {
    let mut server = Server::new();
    let [giver, taker] = [0.0, 20.0].map(|x| server.spawn((HitboxRoot, at(x, 10.0))));
    let flag = server.spawn((ball(), ChildOf(giver)));
    server.run(1);
    server.entity(flag).insert(ChildOf(taker));
    server.run(2);
    assert_eq!(server.shoot(1.5, 0.0).unwrap().root, giver);
    assert_eq!(server.shoot(2.5, 20.0).map(|hit| (hit.root, hit.despawned)), Some((taker, false)));
    assert_eq!(server.ask(|history| history.pose_at(flag, 3.0)).unwrap().pose.position(), [20.0, 0.0, 10.0]);
}

#[test]
fn a_changed_hitbox_is_seen_as_it_was() {
    let mut server = Server::new();
    let target = server.spawn((ball(), at(0.0, 10.0)));
    server.run(1);
    server.entity(target).get_mut::<Hitbox>().unwrap().shape = Shape::sphere(3.0).unwrap();
    server.run(1);
    server.entity(target).get_mut::<Hitbox>().unwrap().enabled = false;
    server.run(1);
    assert_eq!([1.5, 2.5, 3.0].map(|time| server.victim(time, 2.0)), [None, Some(target), None]);
}

#[test]
fn a_static_hitbox_that_moves_jumps() {
    let mut server = Server::new();
    let level = server.spawn((StaticHitboxes, at(0.0, 10.0)));
    let door = server.spawn((ball(), ChildOf(level)));
    server.run(1);
    server.entity(level).insert(at(20.0, 10.0));
    server.run(1);
    let shots = [(1.5, 0.0), (1.5, 10.0), (2.0, 0.0), (2.0, 20.0)];
    assert_eq!(shots.map(|(time, x)| server.victim(time, x)), [Some(door), None, None, Some(door)]);
}

#[test]
fn a_fixed_clock_that_is_reset_starts_a_new_history() {
    let mut server = Server::new();
    let target = server.spawn((ball(), at(0.0, 10.0)));
    server.run(20);
    server.0.insert_resource(Time::<Fixed>::from_seconds(1.0));
    server.run(1);
    assert_eq!(server.victim(1.0, 0.0), Some(target));
}

#[derive(Component, Default)]
#[component(storage = "SparseSet")]
struct Pooled;

fn hitboxes_are_gone_while_an_ancestor_has<Off: Component + Default>() {
    // Which of the vehicle, the root, the bone and the hitbox is switched off.
    for (level, is_static) in (0..4).flat_map(|level| [(level, false), (level, true)]) {
        let mut server = Server::new();
        server.0.world_mut().register_disabling_component::<Pooled>();
        let vehicle = server.spawn(at(60.0, 0.0));
        let root = server.spawn((HitboxRoot, at(40.0, 0.0), ChildOf(vehicle)));
        let bone = server.spawn((at(0.0, 5.0), ChildOf(root)));
        let head = server.spawn((ball(), at(0.0, 5.0), ChildOf(bone)));
        if is_static {
            server.entity(root).insert(StaticHitboxes);
        }
        let switched = [vehicle, root, bone, head][level];
        server.run(1);
        server.entity(switched).insert(Off::default());
        server.run(2);
        server.entity(vehicle).get_mut::<Transform>().unwrap().translation.x = 160.0;
        server.run(1);
        server.entity(switched).remove::<Off>();
        server.run(1);

        let mut anywhere = |time| {
            let nearest = server.ask(|history| history.at(time).unwrap().nearest([0.0; 3], 1e3, &Targets::ALL));
            nearest.map(|found| (found.root, found.hitbox, found.pose.position(), found.despawned))
        };
        assert_eq!(anywhere(1.5), Some((root, head, [100.0, 0.0, 10.0], true)));
        assert_eq!([2.0, 3.0, 4.5].map(&mut anywhere), [None; 3]);
        assert_eq!(anywhere(5.0), Some((root, head, [200.0, 0.0, 10.0], false)));
    }
}

#[test]
fn hitboxes_at_and_below_a_disabled_entity_are_gone() {
    hitboxes_are_gone_while_an_ancestor_has::<Disabled>();
    hitboxes_are_gone_while_an_ancestor_has::<Pooled>();
}

#[test]
fn hitboxes_at_and_below_a_dead_entity_are_gone() {
    hitboxes_are_gone_while_an_ancestor_has::<Dead>();
}

#[test]
fn a_late_shot_hits_the_old_life_and_can_spare_the_new() {
    let respawns: [fn(&mut EntityWorldMut); 2] = [
        |entity| _ = entity.insert(Respawned),
        // A death that no tick saw.
        |entity| _ = entity.insert(Dead).remove::<Dead>(),
    ];
    for (respawn, is_static) in respawns.into_iter().flat_map(|respawn| [(respawn, false), (respawn, true)]) {
        let mut server = Server::new();
        let player = server.spawn((HitboxRoot, at(0.0, 10.0)));
        let head = server.spawn((ball(), ChildOf(player)));
        if is_static {
            server.entity(player).insert(StaticHitboxes);
        }
        server.run(1);
        respawn(server.entity(player).insert(at(20.0, 10.0)));
        server.run(2);
        let mut seen = |time, x| server.shoot(time, x).map(|hit| (hit.root, hit.hitbox, hit.despawned));
        assert_eq!((seen(1.5, 0.0), seen(1.5, 10.0), seen(2.0, 0.0)), (Some((player, head, true)), None, None));
        assert_eq!([seen(2.0, 20.0), seen(3.0, 20.0)], [Some((player, head, false)); 2]);
        server.ask(|history| {
            let past = history.at(1.5).unwrap();
            assert!(!past.cast_ray_any(from(0.0), &Targets::ALL.live_only()));
            assert!(!past.cast_ray_any(from(0.0), &Targets::ALL.excluding(player)));
        });
    }
}
