//! Choosing which entities a query may find.

use crate::recorder::Recorder;
use backcast::{Filter, Mask};
use bevy_ecs::entity::Entity;
use std::fmt;

/// Which hitboxes a query may find: backcast's [`Filter`], for entities. What it passes over hides nothing behind it.
///
/// ```
/// use bevy_backcast::{Targets, backcast::Mask};
/// # let shooter = bevy_ecs::entity::Entity::PLACEHOLDER;
///
/// const ENEMIES: u64 = 0b10;
/// let targets = Targets::ALL.excluding(shooter).mask(Mask::any(ENEMIES)).live_only();
/// ```
#[derive(Clone, Default)]
pub struct Targets<'a> {
    excluded: Vec<Entity>,
    mask: Mask,
    live_only: bool,
    accepts: Option<&'a (dyn Fn(Entity, Entity) -> bool + Sync)>,
}

impl<'a> Targets<'a> {
    /// Every enabled hitbox.
    pub const ALL: Self = Self { excluded: Vec::new(), mask: Mask::EVERYTHING, live_only: false, accepts: None };

    /// Also passes over all hitboxes of this [root](crate::Found::root).
    #[must_use]
    pub fn excluding(mut self, root: Entity) -> Self {
        self.excluded.push(root);
        self
    }

    /// Accepts only the hitboxes whose category matched at the rewound time.
    #[must_use]
    pub fn mask(self, mask: Mask) -> Self {
        Self { mask, ..self }
    }

    /// Passes over hitboxes that have [despawned](crate::Found::despawned) since the rewound time.
    #[must_use]
    pub fn live_only(self) -> Self {
        Self { live_only: true, ..self }
    }

    /// Accepts only the hitboxes for which `accepts(root, hitbox)` is true. Either entity may have despawned.
    #[must_use]
    pub fn matching(self, accepts: &'a (dyn Fn(Entity, Entity) -> bool + Sync)) -> Self {
        Self { accepts: Some(accepts), ..self }
    }

    /// Calls `query` with the same choice in the tracker's ids.
    pub(crate) fn apply<T>(&self, recorder: &Recorder, query: impl FnOnce(&Filter<'_>) -> T) -> T {
        let excluded = self.excluded.iter().flat_map(|&root| recorder.groups_of(root));
        let filter = excluded.fold(Filter::ALL.mask(self.mask), Filter::excluding);
        if !self.live_only && self.accepts.is_none() {
            return query(&filter);
        }
        let accepts = |id, part| {
            let found = recorder.found(id, part, ());
            !(self.live_only && found.despawned) && self.accepts.is_none_or(|accepts| accepts(found.root, found.hitbox))
        };
        query(&filter.matching(&accepts))
    }
}

impl fmt::Debug for Targets<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Targets");
        fields.field("excluded", &self.excluded).field("mask", &self.mask).field("live_only", &self.live_only);
        fields.finish_non_exhaustive()
    }
}
