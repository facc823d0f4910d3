//! The order in which every query goes through the world: a pass for each time that its view sees, and in each pass a
//! phase for each hierarchy.

use super::rewind::{Selection, View, layer_of};
use crate::temporal::body::{State, TrackedBody};
use crate::temporal::history::Poses;
use crate::temporal::world::World;

/// A layer of no more bodies than this visits each, which costs less than a walk through the world.
const MAX_BODIES_BY_ID: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Phase {
    Statics,
    Sleeping,
    Awake,
}

impl Phase {
    /// The level comes first: most queries end at a wall, and the bodies beyond it then need no test.
    pub const IN_ORDER: [Self; 3] = [Self::Statics, Self::Sleeping, Self::Awake];

    /// All but the first, a bit each.
    pub const OF_BODIES: usize = 1 << Self::Sleeping as u8 | 1 << Self::Awake as u8;

    /// The phases whose hierarchies are not empty, a bit each.
    #[inline(always)]
    pub fn set_of(world: &World) -> usize {
        let bodies = &world.broad_phase;
        usize::from(world.statics.level().is_some()) << Self::Statics as u8
            | usize::from(bodies.sleeping().len() > 0) << Self::Sleeping as u8
            | usize::from(!bodies.owners().is_empty()) << Self::Awake as u8
    }

    /// The phases of [`Self::set_of`], in order.
    #[inline(always)]
    pub fn of(world: &World) -> impl Iterator<Item = Self> {
        let set = Self::set_of(world);
        Self::IN_ORDER.into_iter().filter(move |&phase| set >> phase as u8 & 1 == 1)
    }
}

/// One of the times that a view sees: its own, and then those of its layers.
#[derive(Clone, Copy)]
pub(super) struct Pass<'v> {
    pub time: f64,
    /// `None` if it sees every part at `time`.
    pub view: Option<&'v View>,
    /// 0 for the view's own time, and else one more than the index of a layer.
    number: usize,
}

impl<'v> Pass<'v> {
    /// The only pass of [`Tracker::at`](crate::Tracker::at).
    #[inline(always)]
    pub fn at(time: f64) -> Self {
        Self { time, view: None, number: 0 }
    }

    #[inline(always)]
    pub fn first_of(view: &'v View) -> Self {
        Self { view: (!view.is_one_time()).then_some(view), ..Self::at(view.time) }
    }

    #[inline(always)]
    pub fn next(self) -> Option<Self> {
        Some(Self { time: self.view?.layers.get(self.number)?.time, number: self.number + 1, ..self })
    }

    #[inline(always)]
    pub fn has_layers(self) -> bool {
        self.view.is_some_and(|view| !view.layers.is_empty())
    }

    /// A plain static body is the same at every time, so only the first pass tests it.
    #[inline(always)]
    pub fn is_first(self) -> bool {
        self.number == 0
    }

    /// The later time of a blend, and how far towards its poses.
    #[inline(always)]
    pub fn blend(self) -> Option<(f64, f32)> {
        self.view?.blend.filter(|_| self.is_first())
    }

    /// The slots of a layer that names only a few bodies, none of them static. `None` for any other pass.
    #[inline]
    pub fn few_bodies(self, world: &World) -> Option<impl Iterator<Item = u32>> {
        let Selection::Ids(ids) = &self.view?.layers[self.number.checked_sub(1)?].selection else { return None };
        (ids.len() <= MAX_BODIES_BY_ID && !ids.iter().any(|&id| world.is_static(id)))
            .then(|| ids.iter().filter_map(|&id| world.bodies.slot_of(id)))
    }

    /// Whether a part is seen in this pass, and not in another.
    #[inline(always)]
    pub fn sees(self, body: &TrackedBody, part: usize) -> bool {
        self.view.is_none_or(|view| layer_of(&view.layers, body, part) == self.number.checked_sub(1))
    }

    /// The pass in which a view sees a part.
    pub fn of_part(view: &'v View, body: &TrackedBody, part: usize) -> Self {
        let first = Self::first_of(view);
        layer_of(&view.layers, body, part).map_or(first, |layer| Self {
            time: view.layers[layer].time,
            number: layer + 1,
            ..first
        })
    }

    /// `None` if the body is absent. `guess` is its own for this time.
    #[inline(always)]
    pub fn poses(self, body: &TrackedBody, guess: usize) -> Option<Poses<'_>> {
        let (cursor, from) = body.blend_at(self.time, guess)?;
        // A static body's pose is not blended with itself, which could change its last bits.
        Some(match self.blend().filter(|_| body.life.state() != State::Static) {
            Some((to, alpha)) => Poses::between(from, body.blend_end(cursor, to).unwrap_or(from), alpha),
            None => Poses { from, to: None },
        })
    }
}
