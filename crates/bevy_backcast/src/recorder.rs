//! Keeps the tracker in step with the world. Each tick it looks at every hitbox, so it misses no despawn, new parent or
//! change, however many frames lie between two ticks.

use crate::group::Group;
use crate::placement::{Node, Placement};
use crate::{Hitbox, Teleported};
use backcast::{Result, Tracker};
use bevy_ecs::entity::EntityHashMap;
use bevy_ecs::prelude::*;
use bevy_time::{Fixed, Time};
use std::collections::{BTreeMap, BTreeSet};

/// The most parts that a tracker's body can have.
const MAX_MEMBERS: usize = 4096;

#[derive(Debug, Resource)]
pub(crate) struct Recorder {
    pub tracker: Tracker,
    /// By the tracker's id. A group that has ended stays until the window has passed.
    pub groups: BTreeMap<u64, Group>,
    /// Each group's root and id.
    by_root: BTreeSet<(Entity, u64)>,
    /// The group and part of each hitbox that is still there.
    pub places: EntityHashMap<(u64, usize)>,
    next_id: u64,
}

type Arrival<'a> = (Entity, &'a Hitbox, Placement);

pub(crate) fn record(
    mut recorder: ResMut<Recorder>,
    time: Res<Time<Fixed>>,
    hitboxes: Query<(Entity, Ref<Hitbox>)>,
    nodes: Query<Node>,
    teleported: Query<Entity, With<Teleported>>,
    mut commands: Commands,
) {
    let time = time.elapsed_secs_f64();
    if recorder.tracker.now().is_some_and(|now| time < now) {
        log::warn!("the fixed clock went back to {time} s, so the history of hitboxes starts anew");
        recorder.tracker.clear();
        *recorder = Recorder::new(recorder.tracker.clone());
    }
    let mut arrivals = Vec::new();
    for (entity, hitbox) in &hitboxes {
        let placement = Placement::of(entity, &nodes);
        if !recorder.update(entity, &hitbox, &placement) {
            arrivals.push((entity, hitbox.into_inner(), placement));
        }
    }
    recorder.admit(arrivals);
    recorder.finish_tick(time);
    for entity in &teleported {
        commands.entity(entity).try_remove::<Teleported>();
    }
}

impl Recorder {
    pub fn new(tracker: Tracker) -> Self {
        Self { tracker, groups: BTreeMap::new(), by_root: BTreeSet::new(), places: EntityHashMap::new(), next_id: 0 }
    }

    pub fn groups_of(&self, root: Entity) -> impl Iterator<Item = u64> {
        self.by_root.range((root, 0)..=(root, u64::MAX)).map(|&(_, id)| id)
    }

    /// Says whether the hitbox is in a group that still suits it.
    fn update(&mut self, entity: Entity, hitbox: &Ref<Hitbox>, placement: &Placement) -> bool {
        let Some(&(id, index)) = self.places.get(&entity) else { return false };
        let suits = |group: &&mut Group| (group.root, group.is_static) == (placement.root, placement.is_static);
        let group = self.groups.get_mut(&id).filter(suits);
        group.map(|group| group.update(index, hitbox, hitbox.is_changed(), placement)).is_some()
    }

    fn admit(&mut self, mut arrivals: Vec<Arrival<'_>>) {
        arrivals.sort_unstable_by_key(|&(entity, _, placement)| (placement.root, placement.is_static, entity));
        let together = |(_, _, a): &Arrival, (_, _, b): &Arrival| a.root == b.root && !a.is_static && !b.is_static;
        for members in arrivals.chunk_by(together).flat_map(|all| all.chunks(MAX_MEMBERS)) {
            let (id, mut group) = (self.next_id, Group::new(members[0].2.root, members[0].2.is_static));
            self.next_id += 1;
            for (index, (entity, hitbox, placement)) in members.iter().enumerate() {
                group.add(*entity, hitbox, placement);
                self.places.insert(*entity, (id, index));
            }
            report(group.track(id, &mut self.tracker));
            self.by_root.insert((group.root, id));
            self.groups.insert(id, group);
        }
    }

    fn finish_tick(&mut self, time: f64) {
        let Self { tracker, groups, by_root, places, .. } = self;
        groups.retain(|&id, group| {
            if group.ended.is_none() {
                report(group.settle(id, tracker, time, |entity| {
                    // One that has a new root is already in another group.
                    if places.get(&entity).is_some_and(|&(group, _)| group == id) {
                        places.remove(&entity);
                    }
                }));
            }
            let has_expired = group.ended.is_some_and(|ended| ended <= time - tracker.window());
            if has_expired {
                by_root.remove(&(group.root, id));
                if tracker.contains(id) {
                    report(tracker.untrack(id));
                }
            }
            !has_expired
        });
        report(tracker.snapshot_many(groups.iter().filter_map(|(&id, group)| group.snapshot(id)), time));
    }
}

fn report(outcome: Result<()>) {
    if let Err(error) = outcome {
        log::error!("hitboxes were not recorded: {error}");
    }
}
