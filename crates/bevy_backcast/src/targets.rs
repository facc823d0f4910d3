//! Choosing which entities a query may find.

use crate::registry::Registry;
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
    pub(crate) live_only: bool,
    entering_only: bool,
    accepts: Option<&'a (dyn Fn(Entity, Entity) -> bool + Sync)>,
}

impl<'a> Targets<'a> {
    /// Every enabled hitbox.
    pub const ALL: Self =
        Self { excluded: Vec::new(), mask: Mask::EVERYTHING, live_only: false, entering_only: false, accepts: None };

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

    /// Makes a cast or a sweep hit only what it goes into from outside; see [`Filter::entering_only`].
    #[must_use]
    pub fn entering_only(self) -> Self {
        Self { entering_only: true, ..self }
    }

    /// Accepts only the hitboxes for which `accepts(root, hitbox)` is true. Either entity may have despawned.
    #[must_use]
    pub fn matching(self, accepts: &'a (dyn Fn(Entity, Entity) -> bool + Sync)) -> Self {
        Self { accepts: Some(accepts), ..self }
    }

    /// Calls `query` with the same choice in the tracker's ids.
    pub(crate) fn apply<T>(&self, registry: &Registry, query: impl FnOnce(&Filter<'_>) -> T) -> T {
        query(&self.filter(registry, &self.closure(registry)))
    }

    /// The same choice in the tracker's ids, given its [`closure`](Self::closure).
    pub(crate) fn filter<'c>(
        &self,
        registry: &Registry,
        closure: &'c (impl Fn(u64, u32) -> bool + Sync),
    ) -> Filter<'c> {
        let excluded = self.excluded.iter().flat_map(|&root| registry.groups_of(root));
        let mut filter = excluded.fold(Filter::ALL.mask(self.mask), Filter::excluding);
        if self.entering_only {
            filter = filter.entering_only();
        }
        if self.live_only || self.accepts.is_some() { filter.matching(closure) } else { filter }
    }

    /// The part of the choice that needs entities. The tracker's own `live_only` would not do: it knows when a body has
    /// ended, but not that one of its parts, or a static body, has.
    pub(crate) fn closure<'r>(&self, registry: &'r Registry) -> impl Fn(u64, u32) -> bool + Sync + use<'a, 'r> {
        let (live_only, accepts) = (self.live_only, self.accepts);
        move |id, part| {
            let found = registry.found(id, part, ());
            !(live_only && found.despawned) && accepts.is_none_or(|accepts| accepts(found.root, found.hitbox))
        }
    }
}

impl fmt::Debug for Targets<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Targets");
        fields.field("excluded", &self.excluded).field("mask", &self.mask).field("live_only", &self.live_only);
        fields.field("entering_only", &self.entering_only).finish_non_exhaustive()
    }
}
