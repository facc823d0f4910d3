//! Finding the bodies that a query may touch, at each of the times that a rewind sees, and offering it their parts.

use super::between;
use super::candidate::Candidate;
use super::filter::Filter;
use super::part_culler::{Criteria, PartCuller};
use super::rewind::{Layers, Rewind, Selection, layer_of};
use super::volume::QueryVolume;
use crate::math::{Aabb, Vec3};
use crate::simd::{CastProbe, NearestProbe, Probe, Simd, dispatch, f32x8, prefetch, prelude::*, splat};
use crate::temporal::body::{SHAPE_SLACK, TrackedBody};
use crate::temporal::history::Poses;
use crate::temporal::statics::{Chunk, PlainStatic};
use crate::temporal::world::World;
use crate::tree::Cast;
use crate::tree::bvh::Shortlist;
use std::ops::ControlFlow;

/// Among no more bodies than this, loading samples ahead of their turn costs more than it saves.
const MOST_BODIES_IN_CACHE: usize = 64;

/// A layer of no more bodies than this visits each, which costs less than a walk through the world.
const MOST_BODIES_BY_ID: usize = 8;

/// What a search does with the parts that it finds.
pub(crate) trait Visitor<'a> {
    /// If not, a search may save the cache misses of looking up [`Candidate::category`].
    const READS_CATEGORY: bool = true;

    fn visit(&mut self, part: &Candidate<'a>) -> Cast;
}

/// Most queries pass a closure like this, and so share one copy of the search for each instruction set.
pub(crate) type Closure<'c, 'a> = dyn FnMut(&Candidate<'a>) -> Cast + 'c;

impl<'a> Visitor<'a> for Closure<'_, 'a> {
    fn visit(&mut self, part: &Candidate<'a>) -> Cast {
        self(part)
    }
}

/// One of the times that a rewind sees: its own, or that of a layer.
#[derive(Clone, Copy)]
struct Pass<'s> {
    time: f64,
    blend: Option<(f64, f32)>,
    /// All of the rewind's layers, and which of them this is.
    layers: &'s Layers,
    layer: Option<usize>,
}

/// One query's way through the world.
pub(crate) struct Search<'s, 'a, V: ?Sized> {
    world: &'a World,
    pass: Pass<'s>,
    criteria: Criteria<'s>,
    visitor: &'s mut V,
    is_stopped: bool,
}

impl<'a> Rewind<'a> {
    /// Visits the parts that a box may touch as it moves by `translation`, for those who bring their own exact test.
    ///
    /// A ray is a box that is a point, and an infinite box lists the whole world. Which parts that are not touched are
    /// visited as well, and the order, are not promised.
    pub fn candidates(
        &self,
        aabb: Aabb,
        translation: impl Into<[f32; 3]>,
        filter: &Filter<'_>,
        mut visit: impl FnMut(Candidate<'a>) -> Cast,
    ) {
        let volume = QueryVolume::of_box(aabb, Vec3::from_array(translation.into()));
        self.search(volume, filter, &mut |part| visit(*part));
    }

    /// Offers `visit` the parts that a volume, if there is one, may touch along its whole translation.
    pub(crate) fn search(&self, volume: Option<QueryVolume>, filter: &Filter<'_>, visit: &mut Closure<'_, 'a>) {
        if let Some(volume) = &volume {
            self.search_by(Criteria::new(volume, filter, 1.0), visit);
        }
    }

    /// Offers `visit` the parts that may meet the criteria. Around a point, it searches outward from the volume's lower
    /// corner, and the visitor clips to a squared distance.
    pub(crate) fn search_by(&self, criteria: Criteria<'_>, visit: &mut Closure<'_, 'a>) {
        let (view, QueryVolume { aabb, translation, .. }) = (&self.view, *criteria.volume);
        let mut search = Search::at(self.world, view.time, criteria, visit);
        (search.pass.blend, search.pass.layers) = (view.blend, &view.layers);
        if criteria.is_around_point {
            dispatch!(simd => search.every_pass(simd, &NearestProbe::new(simd, aabb.min)));
        } else {
            dispatch!(simd => search.every_pass(simd, &CastProbe::new(simd, aabb, translation)));
        }
    }
}

impl<'s, 'a, V: Visitor<'a> + ?Sized> Search<'s, 'a, V> {
    /// A search of one time, with no blend and no layers.
    #[inline(always)]
    pub fn at(world: &'a World, time: f64, criteria: Criteria<'s>, visitor: &'s mut V) -> Self {
        Self { world, pass: Pass { time, blend: None, layers: &[], layer: None }, criteria, visitor, is_stopped: false }
    }

    #[inline(always)]
    fn every_pass<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>) {
        for next_layer in 0.. {
            if !self.few_bodies_by_id() {
                self.whole_world(simd, probe);
            }
            let Some(layer) = self.pass.layers.get(next_layer).filter(|_| !self.is_stopped) else { return };
            self.pass = Pass { time: layer.time, blend: None, layer: Some(next_layer), ..self.pass };
        }
    }

    #[inline(always)]
    fn whole_world<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>) {
        // The level comes first: most lines end at a wall, and the bodies beyond it then need no test.
        if !self.criteria.skips_statics {
            self.statics(simd, probe);
        }
        if !self.is_stopped {
            self.sleeping_bodies(probe);
        }
        match self.pass.blend {
            _ if self.is_stopped => {}
            Some((to, _)) => self.awake_bodies_between(simd, probe, to),
            None => self.awake_bodies(simd, probe),
        }
    }

    /// Visits the bodies of a layer that names only a few, none of them static. Returns false for any other pass.
    #[inline]
    fn few_bodies_by_id(&mut self) -> bool {
        let (world, Pass { layers, layer, .. }) = (self.world, self.pass);
        let Some(Selection::Ids(ids)) = layer.map(|layer| &layers[layer].selection) else { return false };
        if ids.len() > MOST_BODIES_BY_ID || ids.iter().any(|&id| world.is_static(id)) {
            return false;
        }
        for slot in ids.iter().filter_map(|&id| world.bodies.slot_of(id)) {
            if self.visit_any_body(&world.bodies[slot], None) == Cast::Stop {
                break;
            }
        }
        true
    }

    #[inline(always)]
    pub fn statics<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>) {
        self.world.statics.walk_chunks(
            probe,
            self.criteria.limit,
            self.criteria.filter.mask,
            #[inline(always)]
            |chunk| self.visit_chunk(simd, probe, chunk),
        );
    }

    #[inline(always)]
    fn visit_chunk<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>, chunk: &'a Chunk) -> Cast {
        let mut list = Shortlist::EMPTY;
        if !list.fill(simd, chunk.bvh(), probe, self.criteria.limit, self.criteria.filter.mask) {
            return self.with_shared_code(self.pass.blend, |search| search.walk_chunk(simd, probe, chunk));
        }
        list.keys().iter().for_each(|&index| chunk.prefetch_plain(index));
        for &index in list.keys() {
            chunk.plain(index).into_iter().for_each(|plain| plain.shape.prefetch_surface());
        }
        while let (false, Some(index)) = (self.is_stopped, list.take_nearest(self.criteria.limit)) {
            self.visit_static(simd, chunk, index);
        }
        self.verdict()
    }

    #[inline(always)]
    pub fn sleeping_bodies<S: Simd>(&mut self, probe: &impl Probe<S>) {
        let world = self.world;
        world.broad_phase.sleeping().walk(probe, self.criteria.limit, self.criteria.filter.mask, |leaf| {
            self.visit_any_body(&world.bodies[leaf.key()], self.pass.blend)
        });
    }

    #[inline(always)]
    pub fn awake_bodies<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>) {
        let (world, time) = (self.world, self.pass.time);
        let (bucket, owners) = (world.broad_phase.bucket_at(time), world.broad_phase.owners());
        bucket.walk(
            probe,
            self.criteria.limit,
            self.criteria.filter.mask,
            #[inline(always)]
            |leaf| {
                let owner = &owners[leaf.key() as usize];
                if self.criteria.filter.excludes(owner.id) {
                    return Cast::Continue;
                }
                self.visit_body(simd, &world.bodies[owner.slot])
            },
        );
    }

    /// [`Self::awake_bodies`], if the probe meets only a few. Returns false, having visited none, if it meets more.
    #[inline(always)]
    pub fn few_awake_bodies<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>) -> bool {
        let (world, time, filter, mut list) = (self.world, self.pass.time, self.criteria.filter, Shortlist::EMPTY);
        if !list.fill(simd, world.broad_phase.bucket_at(time), probe, self.criteria.limit, filter.mask) {
            return false;
        }
        list.retain_mut(|key| {
            let owner = &world.broad_phase.owners()[*key as usize];
            *key = owner.slot;
            prefetch::<2, _>(world.bodies.all().as_ptr().wrapping_add(owner.slot as usize));
            !filter.excludes(owner.id)
        });
        if world.bodies.all().len() > MOST_BODIES_IN_CACHE {
            for &slot in list.keys() {
                world.bodies[slot].history.prefetch_for_culling(world.bodies[slot].guess(time));
            }
        }
        while let (false, Some(slot)) = (self.is_stopped, list.take_nearest(self.criteria.limit)) {
            self.visit_body(simd, &world.bodies[slot]);
        }
        true
    }

    #[inline(always)]
    fn awake_bodies_between<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>, to: f64) {
        let (world, times) = (self.world, [self.pass.time, to]);
        let _ = between::scan(simd, probe, &world.broad_phase, times, self.criteria.limit, |slot| {
            self.visit_any_body(&world.bodies[slot], self.pass.blend)
        });
    }

    /// Visits a body whose categories have matched the mask.
    #[inline(always)]
    fn visit_static<S: Simd>(&mut self, simd: S, chunk: &'a Chunk, index: u32) -> Cast {
        let Some(plain) = chunk.plain(index) else { return self.visit_any_body(&chunk.bodies()[index as usize], None) };
        let (Criteria { volume, filter, is_around_point, .. }, &PlainStatic { id, ref shape, pose }) =
            (self.criteria, plain);
        // Its sphere is at hand, and often spares the wait for its shape.
        let radius = f32x8::splat(simd, shape.reach() * (1.0 + SHAPE_SLACK));
        let is_near = is_around_point || volume.beam.entries(splat(simd, pose.position), radius).0.any_true();
        // It is the same at every time, so the first pass sees to it.
        if is_near && self.pass.layer.is_none() && !filter.excludes(id) && filter.predicate.accepts(id, 0) {
            let category = if V::READS_CATEGORY { chunk.categories(index) } else { 0 };
            let _ = self.offer(&Candidate::of_plain_static(id, shape, pose, category));
        }
        self.verdict()
    }

    /// Visits a body that is not excluded, at the time of the pass.
    #[inline(always)]
    fn visit_body<S: Simd>(&mut self, simd: S, body: &'a TrackedBody) -> Cast {
        let guess = body.guess(self.pass.time);
        body.history.prefetch_locals(guess);
        if let Some(culler) = PartCuller::at(&self.criteria, body, guess, self.pass.time) {
            let _ = self.offer_parts(simd, body, culler);
        }
        self.verdict()
    }

    /// Visits one of the rarer kinds of body.
    #[inline(always)]
    fn visit_any_body(&mut self, body: &'a TrackedBody, blend: Option<(f64, f32)>) -> Cast {
        self.with_shared_code(blend, |search| search.visit_body_out_of_line(body))
    }

    /// Leaves a rare case to the search for closures, so that other visitors need no copy of it.
    #[inline(always)]
    fn with_shared_code(
        &mut self,
        blend: Option<(f64, f32)>,
        visit: impl FnOnce(&mut Search<'_, 'a, Closure<'_, 'a>>) -> Cast,
    ) -> Cast {
        let (world, pass, criteria) = (self.world, Pass { blend, ..self.pass }, self.criteria);
        let visitor: &mut Closure<'_, 'a> = &mut |part| self.visitor.visit(part);
        let verdict = visit(&mut Search { world, pass, criteria, visitor, is_stopped: false });
        self.is_stopped = verdict.apply(&mut self.criteria.limit).is_break();
        verdict
    }

    #[inline(always)]
    fn offer_parts<S: Simd>(
        &mut self,
        simd: S,
        body: &TrackedBody,
        mut culler: PartCuller<'a, impl Poses>,
    ) -> ControlFlow<()> {
        let Pass { time, layers, layer, .. } = self.pass;
        culler.start(simd, &self.criteria);
        while culler.has_more(self.criteria.limit) {
            if let Some(number) = culler.next_part(simd, &self.criteria)
                && (layers.is_empty() || layer_of(layers, body, number) == layer)
            {
                self.offer(&culler.candidate(number, time))?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn offer(&mut self, part: &Candidate<'a>) -> ControlFlow<(), bool> {
        let flow = self.visitor.visit(part).apply(&mut self.criteria.limit);
        self.is_stopped = flow.is_break();
        flow
    }

    /// What to tell the walk that is under way.
    #[inline]
    fn verdict(&self) -> Cast {
        if self.is_stopped { Cast::Stop } else { Cast::Clip(self.criteria.limit) }
    }
}

impl<'a> Search<'_, 'a, Closure<'_, 'a>> {
    #[inline(never)]
    fn walk_chunk<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>, chunk: &'a Chunk) -> Cast {
        let Criteria { limit, filter, .. } = self.criteria;
        simd.vectorize(
            #[inline(always)]
            || {
                chunk.bvh().walk(
                    probe,
                    limit,
                    filter.mask,
                    #[inline(always)]
                    |leaf| self.visit_static(simd, chunk, leaf.key()),
                )
            },
        );
        self.verdict()
    }

    #[inline(never)]
    fn visit_body_out_of_line(&mut self, body: &'a TrackedBody) -> Cast {
        let Pass { time, blend, .. } = self.pass;
        if !self.criteria.filter.accepts_body(body.id, body.life.has_died_since(time)) {
            return Cast::Continue;
        }
        let Some((to, alpha)) = blend else { return dispatch!(simd => self.visit_body(simd, body)) };
        if let Some(poses) = body.blend_between(time, to, alpha) {
            let _ = dispatch!(simd => self.offer_parts(simd, body, PartCuller::new(body, poses, time)));
        }
        self.verdict()
    }
}
