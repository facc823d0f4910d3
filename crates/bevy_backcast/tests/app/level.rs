//! A level rests, and still no change to it is missed.

use crate::*;
use bevy_backcast::{Dead, HitboxRoot, StaticHitboxes};
use bevy_ecs::entity_disabling::Disabled;

/// One random change to a small hierarchy. `is_static` says whether its tops are marked as the level.
fn change(server: &mut Server, entities: &mut Vec<Entity>, rng: &mut fastrand::Rng, is_static: bool) {
    let place = at(rng.i8(-9..9).into(), rng.i8(-9..9).into());
    let (index, action, other) = (rng.usize(..=entities.len()), rng.u8(..14), rng.usize(..1000));
    let Some(&entity) = entities.get(index) else {
        entities.push(server.spawn((ball(), place)));
        server.entity(entities[index]).insert_if(StaticHitboxes, is_static);
        return;
    };
    // A parent is older than its child, so there is no cycle.
    let parent = entities[..index].get(other % index.max(1)).copied();
    let mut entity = server.entity(entity);
    match (action, parent) {
        (0, _) => entity.get_mut::<Transform>().unwrap().translation = place.translation,
        (1, _) => entity.get_mut::<Transform>().unwrap().scale.x = [-1.0, 0.0, 1.0, 1.0][other % 4],
        (2, _) => entity.get_mut::<Hitbox>().into_iter().for_each(|mut hitbox| hitbox.category += 1),
        (3, _) => _ = entity.insert(place),
        (4, _) => _ = entity.insert(ball()),
        (5, _) => _ = entity.remove::<Hitbox>(),
        (6 | 7, Some(parent)) => _ = entity.remove::<StaticHitboxes>().insert(ChildOf(parent)),
        (8, _) => _ = entity.remove::<ChildOf>().insert_if(StaticHitboxes, is_static),
        (9, _) => _ = entity.remove::<HitboxRoot>().insert_if(HitboxRoot, other.is_multiple_of(2)),
        (10, _) => _ = entity.insert(Dead),
        (11, _) => _ = entity.insert(Disabled),
        (12, _) if other.is_multiple_of(3) => {
            entity.despawn();
            entities.retain(|&entity| server.0.world().get_entity(entity).is_ok());
        }
        _ => entities.iter().for_each(|&entity| _ = server.entity(entity).remove::<(Dead, Disabled)>()),
    }
}

/// Each hitbox's root, category and position, by a walk of the world.
fn brute_force(world: &World, hitbox: Entity) -> Option<(Entity, u64, [f32; 3])> {
    let chain =
        std::iter::successors(Some(world.entity(hitbox)), |entity| Some(world.entity(entity.get::<ChildOf>()?.0)));
    let chain: Vec<_> = chain.collect();
    let transforms = || chain.iter().map(|entity| entity.get::<Transform>().unwrap());
    let is_off = chain.iter().any(|entity| entity.contains::<Dead>() || entity.contains::<Disabled>());
    if is_off || transforms().any(|transform| transform.scale.x == 0.0) {
        return None;
    }
    let root = chain.iter().find(|entity| entity.contains::<HitboxRoot>()).map_or(hitbox, EntityRef::id);
    let position = transforms().fold(bevy_math::Vec3::ZERO, |point, transform| transform.transform_point(point));
    Some((root, chain[0].get::<Hitbox>()?.category, position.into()))
}

#[test]
fn after_any_changes_the_newest_tick_is_the_world() {
    for (seed, is_static) in (0..20).flat_map(|seed| [(seed, false), (seed, true)]) {
        let (mut server, mut entities, mut rng) = (Server::new(), Vec::new(), fastrand::Rng::with_seed(seed));
        let mut compared = 0;
        for tick in 1..150 {
            (0..rng.u8(..4)).for_each(|_| change(&mut server, &mut entities, &mut rng, is_static));
            server.run(1);
            let expected = |&entity: &Entity| Some((entity, brute_force(server.0.world(), entity)?));
            let mut expected: Vec<_> = entities.iter().filter_map(expected).collect();
            let mut recorded: Vec<_> = server.ask(|history| {
                let present = history.at(tick.into()).unwrap();
                let all = present.overlap(&Shape::sphere(1e3).unwrap(), Default::default(), &Targets::ALL.live_only());
                let read = |found: &Found<_>| {
                    let (part, pose) = present.part(found.hitbox).unwrap();
                    (found.hitbox, (found.root, part.get_category(), pose.position().map(f32::round)))
                };
                all.iter().map(read).collect()
            });
            expected.sort_by_key(|&(entity, _)| entity);
            recorded.sort_by_key(|&(entity, _)| entity);
            assert_eq!(recorded, expected, "seed {seed}, tick {tick}");
            compared += expected.len();
        }
        assert!(compared > 20);
    }
}

#[test]
fn without_the_scan_only_a_write_through_a_reference_goes_unseen() {
    let mut server = Server::with(BackcastPlugin::without_level_scan);
    let level = server.spawn((StaticHitboxes, at(0.0, 10.0)));
    let [door, wall] = [0.0, 50.0].map(|x| server.spawn((ball(), at(x, 0.0), ChildOf(level))));
    server.run(1);
    // If a tick looked at the wall, it would see this.
    server.entity(wall).get_mut::<Transform>().unwrap().translation.x = 70.0;
    server.entity(door).insert(at(20.0, 0.0));
    server.run(1);
    assert_eq!([0.0, 20.0, 50.0, 70.0].map(|x| server.victim(2.0, x)), [None, Some(door), Some(wall), None]);
}

#[test]
fn a_tick_reads_no_hitbox_that_rests() {
    let mut server = Server::new();
    let level = server.spawn((StaticHitboxes, at(0.0, 10.0)));
    let walls: Vec<_> = (0..100u16).map(|x| server.spawn((ball(), at((3 * x).into(), 0.0), ChildOf(level)))).collect();
    server.run(1);
    server.entity(walls[0]).get_mut::<Transform>().unwrap().bypass_change_detection().translation.x = -20.0;
    server.entity(walls[1]).get_mut::<Transform>().unwrap().translation.x = -30.0;
    server.run(1);
    assert_eq!([0.0, -20.0, -30.0].map(|x| server.victim(2.0, x)), [Some(walls[0]), None, Some(walls[1])]);
}

#[test]
fn a_level_is_recorded_again_when_the_history_starts_anew() {
    let mut server = Server::new();
    let wall = server.spawn((StaticHitboxes, ball(), at(0.0, 10.0)));
    server.run(20);
    server.0.insert_resource(Time::<Fixed>::from_seconds(1.0));
    server.run(1);
    assert_eq!(server.victim(1.0, 0.0), Some(wall));
}
