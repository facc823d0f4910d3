//! Finding the parts that a query may touch, each with its pose at the rewound time.

use super::{Rewind, View, Zone};
use crate::math::{Aabb, Pose, Vec3};
use crate::shape::Shape;
use crate::simd::{
    Bounds, Boxes, CastProbe, LANES, Lanes, NearestProbe, Probe, Simd, dispatch, f32x8, prelude::*, u32x8,
};
use crate::temporal::Filter;
use crate::temporal::body::Layout;
use crate::temporal::moment::{Moment, Posture, Shortcut, attach};
use crate::temporal::track::Track;
use crate::tree::Cast;
use crate::tree::bvh::Bvh;
use std::ops::ControlFlow;

/// A part that a query may touch, as it was at the rewound time.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Candidate<'a> {
    /// The body.
    pub id: u64,
    /// The part's number.
    pub part: u32,
    /// The part's shape.
    pub shape: &'a Shape,
    /// The part's pose in the world.
    pub pose: Pose,
    /// The part's category bits.
    pub category: u64,
    /// Whether the life that is seen has ended since.
    pub despawned: bool,
    pub(in crate::temporal) enabled: bool,
}

/// What a search does with the parts that it finds.
pub(in crate::temporal) trait Visitor<'a> {
    fn visit(&mut self, part: &Candidate<'a>) -> Cast;
}

/// Most queries pass a closure like this, and so share one copy of the search for each instruction set.
pub(in crate::temporal) type Closure<'c, 'a> = dyn FnMut(&Candidate<'a>) -> Cast + 'c;

impl<'a> Visitor<'a> for Closure<'_, 'a> {
    fn visit(&mut self, part: &Candidate<'a>) -> Cast {
        self(part)
    }
}

/// One query's state.
pub(in crate::temporal) struct Search<'s, 'a, V: ?Sized> {
    rewind: &'s Rewind<'a>,
    zone: &'s Zone,
    filter: &'s Filter<'s>,
    visitor: &'s mut V,
    /// A fraction of the zone's translation, or for a search around a point a squared distance.
    limit: f32,
    is_around_point: bool,
    /// Whether disabled parts are offered too.
    pub offers_disabled: bool,
}

/// One of the times that a rewind sees: its own, or that of an `and_at` entry.
#[derive(Clone, Copy)]
struct Pass {
    layer: Option<usize>,
    time: f64,
    blend: Option<(f64, f32)>,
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
        self.search(Zone::of_box(aabb, Vec3::from_array(translation.into())), filter, &mut |part| visit(*part));
    }

    /// Offers `visit` the parts that a zone, if there is one, may touch along its whole translation.
    pub(in crate::temporal) fn search(&self, zone: Option<Zone>, filter: &Filter<'_>, visit: &mut Closure<'_, 'a>) {
        if let Some(zone) = &zone {
            Search::new(self, zone, filter, visit).along_zone();
        }
    }

    /// The time at which a part is seen. For a blend, it is as far between the two times as the poses are.
    pub(in crate::temporal) fn time_of(&self, track: &Track, part: usize) -> f64 {
        let View { time, blend, ref layers, .. } = self.view;
        let own = blend.map_or(time, |(to, alpha)| (time + (to - time) * f64::from(alpha)).min(to));
        self.layer_of(track, part).map_or(own, |layer| layers[layer].1)
    }

    /// The `and_at` entry that decides when a part is seen, if any does.
    fn layer_of(&self, track: &Track, part: usize) -> Option<usize> {
        self.view.layers.iter().rposition(|&(mask, time)| mask.matches(track.body_at(time).parts[part].category))
    }
}

impl<'a> Search<'_, 'a, Closure<'_, 'a>> {
    pub fn along_zone(&mut self) {
        dispatch!(simd => self.cast(simd));
    }

    /// Searches outward from the zone's lower corner. The visitor clips to a squared distance.
    pub fn around_point(&mut self, max_distance_squared: f32) {
        (self.is_around_point, self.limit) = (true, max_distance_squared);
        let _ = dispatch!(simd => self.run(simd, &NearestProbe::new(simd, self.zone.mover.min)));
    }
}

impl<'s, 'a, V: Visitor<'a> + ?Sized> Search<'s, 'a, V> {
    #[inline(always)]
    pub fn new(rewind: &'s Rewind<'a>, zone: &'s Zone, filter: &'s Filter<'s>, visitor: &'s mut V) -> Self {
        Self { rewind, zone, filter, visitor, limit: 1.0, is_around_point: false, offers_disabled: false }
    }

    #[inline(always)]
    pub fn cast<S: Simd>(&mut self, simd: S) {
        let _ = self.run(simd, &CastProbe::new(simd, self.zone.mover, self.zone.translation));
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>) -> ControlFlow<()> {
        let Rewind { tracker, view } = self.rewind;
        let mut pass = Pass { layer: None, time: view.time, blend: view.blend };
        for next_layer in 0.. {
            // Bodies come before the level: their tests are cheap, and a hit shortens the cast.
            let mut bvh = tracker.buckets.at(pass.time);
            if let Some(blend) = pass.blend {
                self.scan(simd, bvh, pass.time, blend)?;
                bvh = &tracker.statics;
            }
            loop {
                let mut flow = ControlFlow::Continue(());
                bvh.walk(
                    probe,
                    self.limit,
                    self.filter.mask,
                    #[inline(always)]
                    |leaf| {
                        flow = self.visit_body(simd, leaf.key(), &pass);
                        if flow.is_break() { Cast::Stop } else { Cast::Clip(self.limit) }
                    },
                );
                flow?;
                if tracker.statics.len() == 0 || std::ptr::eq(bvh, &tracker.statics) {
                    break;
                }
                bvh = &tracker.statics;
            }
            let Some(&(_, time)) = view.layers.get(next_layer) else { break };
            pass = Pass { layer: Some(next_layer), time, blend: None };
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn visit_body<S: Simd>(&mut self, simd: S, slot: u32, pass: &Pass) -> ControlFlow<()> {
        let tracker = self.rewind.tracker;
        if self.filter.excludes(tracker.ids[slot as usize]) {
            return ControlFlow::Continue(());
        }
        let track = tracker.track_in(slot);
        if self.filter.live_only && track.last_death > pass.time {
            return ControlFlow::Continue(());
        }
        let Some(moment) = Moment::at(tracker.trace(track), pass.time) else {
            return ControlFlow::Continue(());
        };
        let body = track.body_at(pass.time);
        // A bucket's box is mostly where a body was at other times. One sphere often shows that, before any slerp.
        if track.ring.width() == 0 && !self.is_around_point {
            let center = moment.roots[0].position.lerp(moment.roots[1].position, moment.alpha);
            if !self.zone.beam.passes_through(center, body.rigid_extent.radius) {
                return ControlFlow::Continue(());
            }
        }
        self.visit_parts(simd, track, body, &moment, pass)
    }

    /// Tests every body, for a blend of two times. A body stays within its boxes at those times and the space between
    /// them, padded for a turn of up to half a circle, unless those boxes were made for different shapes.
    #[inline(never)]
    fn scan<S: Simd>(&mut self, simd: S, from: &Bvh, time: f64, (to, alpha): (f64, f32)) -> ControlFlow<()> {
        let (tracker, pass) = (self.rewind.tracker, Pass { layer: None, time, blend: None });
        let (later, mut leaves) = (tracker.buckets.at(to), from.leaves().peekable());
        simd.vectorize(
            #[inline(always)]
            || {
                let (cast, around) = (
                    CastProbe::new(simd, self.zone.mover, self.zone.translation),
                    NearestProbe::new(simd, self.zone.mover.min),
                );
                while leaves.peek().is_some() {
                    let (mut boxes, mut tracks) = ([Bounds::EMPTY; LANES], [None; LANES]);
                    for (lane, leaf) in (0..LANES).zip(&mut leaves) {
                        let track = tracker.track_in(leaf.key());
                        let turn = if track.has_turned { std::f32::consts::FRAC_PI_2 * track.widest } else { 0.0 };
                        let padding = if track.gained_locals || track.body_since > time { f32::MAX } else { turn };
                        let ends =
                            later.leaf(leaf.key()).map_or(leaf.bounds(), |later| later.bounds().union(&leaf.bounds()));
                        (boxes[lane], tracks[lane]) = (ends.padded(padding), Some(track));
                    }
                    let boxes = Boxes::from_lanes(simd, &boxes);
                    let (met, _) = if self.is_around_point {
                        around.test(&boxes, self.limit)
                    } else {
                        cast.test(&boxes, self.limit)
                    };
                    for track in Lanes(met).filter_map(|lane| tracks[lane]) {
                        if self.filter.accepts_body(track.id, track.last_death > time)
                            && let Some(shortcut) = Shortcut::new(tracker.trace(track), time, to, alpha)
                        {
                            self.visit_parts(simd, track, track.body_at(time), &shortcut, &pass)?;
                        }
                    }
                }
                ControlFlow::Continue(())
            },
        )
    }

    /// Culls a body's parts by their spheres, sixteen at a time, and offers the rest, nearest first.
    #[inline(always)]
    fn visit_parts<S: Simd>(
        &mut self,
        simd: S,
        track: &Track,
        body: &'a Layout,
        posture: &impl Posture,
        pass: &Pass,
    ) -> ControlFlow<()> {
        /// A key is the bits of the fraction at which a part's sphere is entered, with the part's number in the lowest.
        const NUMBER_BITS: u32 = 2 * LANES as u32 - 1;
        let root = posture.root();
        let around = if self.is_around_point { self.limit.sqrt() + self.zone.slack } else { 0.0 };
        let is_lone = body.parts.len() == 1 && track.ring.width() == 0;
        for (pair, groups) in body.groups.chunks(2).enumerate() {
            let (mut keys, mut key) = ([u32x8::splat(simd, u32::MAX); 2], 0);
            if !is_lone {
                let beam = self.zone.beam_within(&root, around);
                for (half, group) in groups.iter().enumerate() {
                    let (centers, radii) = match posture.local_rows(simd, 2 * pair + half) {
                        Some(rows) => (rows, &group.reaches),
                        None => (group.center_rows(simd), &group.radii),
                    };
                    let (touched, entries) = beam.entries(centers, f32x8::load_array_ref(simd, radii));
                    let numbers = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]) + (half * LANES) as u32;
                    let numbered = (entries.abs().to_bits() & !NUMBER_BITS)
                        | (numbers | u32x8::load_array_ref(simd, &group.unused));
                    keys[half] = touched.select(numbered, keys[half]);
                }
                key = keys[0].min(keys[1]).reduce_min();
            }
            while key & !NUMBER_BITS <= self.limit.abs().to_bits() {
                let number = pair * 2 * LANES + (key & NUMBER_BITS) as usize;
                let taken = u32x8::splat(simd, u32::MAX);
                keys = [keys[0].simd_eq(key).select(taken, keys[0]), keys[1].simd_eq(key).select(taken, keys[1])];
                key = keys[0].min(keys[1]).reduce_min();

                let (id, part) = (track.id, &body.parts[number]);
                let is_offered = (part.enabled || self.offers_disabled)
                    && (self.rewind.view.layers.is_empty() || self.rewind.layer_of(track, number) == pass.layer)
                    && self.filter.accepts_part(id, number as u32, part.category);
                if is_offered {
                    let (shape, pose) = (&part.shape, part.on(attach(root, posture.local(number))));
                    let (category, enabled, despawned) = (part.category, part.enabled, track.last_death > pass.time);
                    self.offer(&Candidate { id, part: number as u32, shape, pose, category, despawned, enabled })?;
                }
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn offer(&mut self, candidate: &Candidate<'a>) -> ControlFlow<()> {
        match self.visitor.visit(candidate) {
            Cast::Stop => return ControlFlow::Break(()),
            Cast::Clip(nearer) if nearer >= 0.0 && nearer < self.limit => self.limit = nearer,
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
