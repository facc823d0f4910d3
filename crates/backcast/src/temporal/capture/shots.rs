//! A shot within a capture or a recording.

use super::refusals::{Asking, refusals};
use crate::error::{Result, check_finite};
use crate::file::{Decoder, Encoder};
use crate::math::Ray;
use crate::shape::Shape;
use crate::temporal::explain::Explanation;
use crate::temporal::journal::Tag;
use crate::temporal::query::{Filter, Hit, Layer, PartRange, Predicate, Projectile, Rewind, Selection, View};
use crate::temporal::tracker::Tracker;
use crate::temporal::world::World;

#[derive(Clone, Debug)]
pub(super) struct Shot {
    view: View,
    ray: Ray,
    radius: f32,
    /// Without its closure.
    filter: Filter<'static>,
    /// What the closure refused, in order.
    refused: Vec<PartRange>,
    shooter: Option<u64>,
    server_time: Option<f64>,
}

/// A shot of a [`Capture`](crate::Capture) or of a [`Playback`](crate::Playback).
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

    /// Who fired it, if `add_shot_by` was told.
    pub fn shooter(&self) -> Option<u64> {
        self.shot.shooter
    }

    /// When the server had it, if it was added by `add_shot_by`.
    pub fn server_time(&self) -> Option<f64> {
        self.shot.server_time
    }

    /// The tracker that it meets.
    pub fn tracker(&self) -> &'a Tracker {
        self.tracker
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
    pub fn new(rewind: &Rewind<'_>, ray: Ray, radius: f32, filter: &Filter<'_>, asking: Asking) -> Result<Self> {
        let Filter { ref excluded, mask, live_only, entering_only, predicate } = *filter;
        let filter = Filter { excluded: excluded.clone(), mask, live_only, entering_only, predicate: Predicate::None };
        let (view, refused) = (rewind.view.clone(), Vec::new());
        let shot = Self { view, ray, radius, filter, refused, shooter: None, server_time: None };
        shot.check(rewind.world)?;
        Ok(Self { refused: refusals(rewind, ray, radius, predicate, asking), ..shot })
    }

    pub fn by(self, shooter: Option<u64>, server_time: f64) -> Result<Self> {
        Ok(Self { shooter, server_time: Some(check_finite("the server's time", server_time)?), ..self })
    }

    /// Refuses a shot that could not be fired in this world.
    pub fn check(&self, world: &World) -> Result<()> {
        Shape::sphere(self.radius)?;
        let View { time, blend, ref layers, .. } = self.view;
        let (to, alpha) = blend.unwrap_or((time, 0.0));
        Rewind::between(world, time, to, alpha)?;
        layers.iter().try_for_each(|layer| world.clock.check_in_window(layer.time))
    }

    /// Writes a whole record.
    pub fn encode(&self, out: &mut Encoder) {
        out.put_tag(Tag::Shot);
        out.put((self.ray, self.radius));
        out.put((self.view.requested, self.view.time));
        out.put(self.view.blend);
        out.put_list(self.view.layers.iter(), encode_layer);
        out.put((self.filter.mask, self.filter.live_only));
        out.put(self.filter.entering_only);
        out.put_list(self.filter.excluded.iter().copied(), Encoder::put);
        out.put_list(self.refused.iter().copied(), Encoder::put);
        out.put((self.shooter, self.server_time));
    }

    /// Reads a record's fields, as a capture of this version has them. The shot is yet to be [checked](Self::check).
    pub fn decode(input: &mut Decoder<'_>, version: u32) -> Result<Self> {
        let ((ray, radius), (requested, time)) = input.take()?;
        let (blend, layers) = (input.take()?, input.take_list(|input| decode_layer(input, version))?.into());
        let view = View { requested, time, blend, layers };
        let (mask, live_only) = input.take()?;
        let entering_only = version >= 2 && input.take()?;
        let excluded = input.take_list(Decoder::take)?.into();
        let filter = Filter { excluded, mask, live_only, entering_only, predicate: Predicate::None };
        let mut refused: Vec<PartRange> = input.take_list(|input| match version {
            1 => input.take().map(|(id, part)| (id, [part, part])),
            _ => input.take(),
        })?;
        refused.sort_unstable();
        let (shooter, server_time) = if version >= 2 { input.take()? } else { (None, None) };
        let shot = Self { view, ray, radius, filter, refused, shooter, server_time: None };
        if let Some(time) = server_time { shot.by(shooter, time) } else { Ok(shot) }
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
