//! A shot within a capture.

use crate::error::Result;
use crate::file::{Decoder, Encoder};
use crate::math::Ray;
use crate::shape::Shape;
use crate::temporal::explain::Explanation;
use crate::temporal::query::{Filter, Hit, Layer, Predicate, Projectile, Rewind, Selection, View};
use crate::temporal::tracker::Tracker;

#[derive(Clone, Debug)]
pub(super) struct Shot {
    view: View,
    ray: Ray,
    radius: f32,
    /// Without its closure.
    filter: Filter<'static>,
    /// The ids and parts that the closure refused, in order.
    refused: Vec<(u64, u32)>,
}

/// A shot of a [`Capture`](crate::Capture).
#[derive(Clone, Copy, Debug)]
pub struct CapturedShot<'a> {
    pub(super) tracker: &'a Tracker,
    pub(super) shot: &'a Shot,
}

impl<'a> CapturedShot<'a> {
    /// Its path.
    pub fn ray(&self) -> Ray {
        self.shot.ray
    }

    /// The radius of the sphere that is cast, or 0 for a ray.
    pub fn radius(&self) -> f32 {
        self.shot.radius
    }

    /// The captured world at the shot's times.
    pub fn rewind(&self) -> Rewind<'a> {
        Rewind { world: self.tracker.world(), view: self.shot.view.clone() }
    }

    /// A filter that decides as the shot's did.
    pub fn filter(&self) -> Filter<'a> {
        Filter { predicate: Predicate::Refusing(&self.shot.refused), ..self.shot.filter.clone() }
    }

    /// What the shot hits.
    pub fn resolve(&self) -> Option<Hit> {
        self.rewind().first_hit(Projectile::ball(self.ray(), &Shape::sphere(self.radius()).ok()?), &self.filter())
    }

    /// Why it hits or misses.
    pub fn explain(&self) -> Explanation {
        self.rewind().explain_sphere(self.ray(), self.radius(), &self.filter())
    }
}

impl Shot {
    pub fn new(tracker: &Tracker, view: &View, ray: Ray, radius: f32, filter: &Filter<'_>) -> Result<Self> {
        let mut refused = Vec::new();
        if !matches!(filter.predicate, Predicate::None) {
            let parts =
                tracker.world().iter().flat_map(|body| (0..body.part_count() as u32).map(|part| (body.id, part)));
            refused.extend(parts.filter(|&(id, part)| !filter.predicate.accepts(id, part)));
        }
        let filter = Filter {
            excluded: filter.excluded.clone(),
            mask: filter.mask,
            live_only: filter.live_only,
            entering_only: filter.entering_only,
            predicate: Predicate::None,
        };
        Self { view: view.clone(), ray, radius, filter, refused }.checked(tracker)
    }

    fn checked(mut self, tracker: &Tracker) -> Result<Self> {
        Shape::sphere(self.radius)?;
        let View { time, blend, ref layers, .. } = self.view;
        let (to, alpha) = blend.unwrap_or((time, 0.0));
        tracker.between(time, to, alpha)?;
        layers.iter().try_for_each(|layer| tracker.world().clock.check_in_window(layer.time))?;
        self.refused.sort_unstable();
        Ok(self)
    }

    pub fn encode(&self, out: &mut Encoder) {
        out.put((self.ray, self.radius));
        out.put((self.view.requested, self.view.time));
        out.put(self.view.blend);
        out.put_list(self.view.layers.iter(), encode_layer);
        out.put((self.filter.mask, self.filter.live_only));
        out.put(self.filter.entering_only);
        out.put_list(self.filter.excluded.iter().copied(), Encoder::put);
        out.put_list(self.refused.iter().copied(), Encoder::put);
    }

    pub fn decode(input: &mut Decoder<'_>, version: u32, tracker: &Tracker) -> Result<Self> {
        let ((ray, radius), (requested, time)) = input.take()?;
        let (blend, layers) = (input.take()?, input.take_list(|input| decode_layer(input, version))?.into());
        let view = View { requested, time, blend, layers };
        let (mask, live_only) = input.take()?;
        let entering_only = version >= 2 && input.take()?;
        let filter = Filter {
            excluded: input.take_list(Decoder::take)?.into(),
            mask,
            live_only,
            entering_only,
            predicate: Predicate::None,
        };
        Self { view, ray, radius, filter, refused: input.take_list(Decoder::take)? }.checked(tracker)
    }
}

fn encode_layer(out: &mut Encoder, Layer { selection, time }: &Layer) {
    out.put(matches!(selection, Selection::Ids(_)));
    match selection {
        Selection::Mask(mask) => out.put(*mask),
        Selection::Ids(ids) => out.put_list(ids.iter().copied(), Encoder::put),
    }
    out.put(*time);
}

fn decode_layer(input: &mut Decoder<'_>, version: u32) -> Result<Layer> {
    let is_by_id = version >= 2 && input.take()?;
    let selection =
        if is_by_id { Selection::of_ids(&input.take_list(Decoder::take)?) } else { Selection::Mask(input.take()?) };
    Ok(Layer { selection, time: input.take()? })
}
