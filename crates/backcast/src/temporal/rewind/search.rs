//! Finding the parts that a query may touch, each with its pose at the rewound time.

use super::{Rewind, View, Zone};
use crate::math::{Aabb, Pose, Vec3};
use crate::shape::Shape;
use crate::simd::{Bounds, Boxes, CastProbe, LANES, Lanes, NearestProbe, Probe, Simd, dispatch, f32x8, prelude::*};
use crate::temporal::Filter;
use crate::temporal::history::Arrival;
use crate::temporal::moment::{Moment, attach, blend_rows};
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

/// What a search's limit, and so a visitor's [`Cast::Clip`], measures.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::temporal) enum Limit {
    /// A fraction of the zone's translation.
    Fraction,
    /// A squared distance from the zone, which is a point.
    SquaredDistance,
}

/// One query's state. The visitor is dynamic so that all queries share one copy of the search per instruction set.
pub(in crate::temporal) struct Search<'s, 'a> {
    rewind: &'s Rewind<'a>,
    zone: &'s Zone,
    filter: &'s Filter<'s>,
    visit: &'s mut dyn FnMut(&Candidate<'a>) -> Cast,
    measure: Limit,
    limit: f32,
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
    #[inline(always)]
    pub(in crate::temporal) fn search(
        &self,
        zone: Option<Zone>,
        filter: &Filter<'_>,
        visit: &mut dyn FnMut(&Candidate<'a>) -> Cast,
    ) {
        if let Some(zone) = &zone {
            Search::new(self, zone, filter, visit).run(Limit::Fraction, 1.0);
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

impl<'s, 'a> Search<'s, 'a> {
    #[inline(always)]
    pub fn new(
        rewind: &'s Rewind<'a>,
        zone: &'s Zone,
        filter: &'s Filter<'s>,
        visit: &'s mut dyn FnMut(&Candidate<'a>) -> Cast,
    ) -> Self {
        Self { rewind, zone, filter, visit, measure: Limit::Fraction, limit: 0.0, offers_disabled: false }
    }

    pub fn run(&mut self, measure: Limit, limit: f32) {
        (self.measure, self.limit) = (measure, limit);
        let Zone { mover, translation, .. } = *self.zone;
        let _ = match measure {
            Limit::Fraction => dispatch!(simd => self.run_passes(simd, &CastProbe::new(simd, mover, translation))),
            Limit::SquaredDistance => dispatch!(simd => self.run_passes(simd, &NearestProbe::new(simd, mover.min))),
        };
    }

    #[inline(always)]
    fn run_passes<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>) -> ControlFlow<()> {
        let Rewind { tracker, view } = self.rewind;
        let mut pass = Pass { layer: None, time: view.time, blend: view.blend };
        for next_layer in 0.. {
            let bucket = tracker.buckets.at(pass.time);
            if let Some((to, _)) = pass.blend {
                self.scan(simd, probe, bucket, tracker.buckets.at(to), &pass)?;
            }
            // Bodies come before the level: their tests are cheap, and a hit shortens the cast.
            for bvh in [bucket, &tracker.statics].into_iter().skip(usize::from(pass.blend.is_some())) {
                let mut flow = ControlFlow::Continue(());
                bvh.walk(
                    probe,
                    self.limit,
                    self.filter.mask,
                    #[inline(always)]
                    |leaf| {
                        flow = self.visit_body(simd, tracker.track_in(leaf.key()), &pass);
                        if flow.is_break() { Cast::Stop } else { Cast::Clip(self.limit) }
                    },
                );
                flow?;
            }
            let Some(&(_, time)) = view.layers.get(next_layer) else { break };
            pass = Pass { layer: Some(next_layer), time, blend: None };
        }
        ControlFlow::Continue(())
    }

    /// Tests every body, for a blend of two times. A body stays within its boxes at those times and the space between
    /// them, padded for a turn of up to half a circle, unless those boxes were made for different shapes.
    #[inline(always)]
    fn scan<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>, from: &Bvh, to: &Bvh, pass: &Pass) -> ControlFlow<()> {
        let tracker = self.rewind.tracker;
        let mut leaves = from.leaves().peekable();
        while leaves.peek().is_some() {
            let (mut boxes, mut slots, mut used) = ([Bounds::EMPTY; LANES], [0; LANES], 0);
            for (lane, leaf) in (0..LANES).zip(&mut leaves) {
                let motion = &tracker.track_in(leaf.key()).motion;
                let turn = if motion.has_turned { std::f32::consts::FRAC_PI_2 * motion.widest } else { 0.0 };
                let padding = if motion.reshaped_at >= pass.time { f32::MAX } else { turn };
                let ends = to.leaf(leaf.key()).map_or(leaf.bounds(), |later| later.bounds().union(&leaf.bounds()));
                (boxes[lane], slots[lane]) = (ends.padded(padding), leaf.key());
                used |= 1 << lane;
            }
            for lane in Lanes(probe.test(&Boxes::from_lanes(simd, &boxes), self.limit).0 & used) {
                self.visit_body(simd, tracker.track_in(slots[lane]), pass)?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(never)]
    fn visit_body<S: Simd>(&mut self, simd: S, track: &'a Track, pass: &Pass) -> ControlFlow<()> {
        simd.vectorize(
            #[inline(always)]
            || {
                let despawned = track.last_death > pass.time;
                let index = self.filter.accepts_body(track.id, despawned).then(|| track.present_at(pass.time));
                let Some(index) = index.flatten() else { return ControlFlow::Continue(()) };
                let moment = Moment::new(&track.history, index, pass.time);
                let later = pass.blend.and_then(|(to, alpha)| Some((unbroken_moment(track, index, to)?, alpha)));
                let root = later.map_or(moment.root(), |(later, alpha)| moment.root().blend(later.root(), alpha));

                let body = track.body_at(pass.time);
                let around =
                    if self.measure == Limit::SquaredDistance { self.limit.sqrt() + self.zone.slack } else { 0.0 };
                let beam = self.zone.beam_within(&root, around);
                for (number, group) in body.groups.iter().enumerate() {
                    let touched = if moment.has_locals() {
                        let mut rows = moment.local_rows(simd, number);
                        if let Some((later, alpha)) = &later {
                            rows = blend_rows(rows, later.local_rows(simd, number), *alpha);
                        }
                        beam.touches(rows, f32x8::load_array_ref(simd, &group.reaches), self.limit)
                    } else {
                        let row = |row| f32x8::load_array_ref(simd, row);
                        let [x, y, z] = &group.centers;
                        beam.touches([row(x), row(y), row(z)], row(&group.radii), self.limit)
                    };
                    for lane in Lanes(touched & group.used) {
                        let number = number * LANES + lane;
                        let (id, part) = (track.id, &body.parts[number]);
                        let is_offered = (part.enabled || self.offers_disabled)
                            && (self.rewind.view.layers.is_empty()
                                || self.rewind.layer_of(track, number) == pass.layer)
                            && self.filter.accepts_part(id, number as u32, part.category);
                        if !is_offered {
                            continue;
                        }
                        let mut local = moment.local(number);
                        if let (Some(local), Some((later, alpha))) = (&mut local, &later) {
                            *local = local.blend(later.local(number).unwrap_or_default(), *alpha);
                        }
                        let (shape, pose) = (&part.shape, part.on(attach(root, local)));
                        let (category, enabled) = (part.category, part.enabled);
                        self.offer(&Candidate { id, part: number as u32, shape, pose, category, despawned, enabled })?;
                    }
                }
                ControlFlow::Continue(())
            },
        )
    }

    #[inline(always)]
    fn offer(&mut self, candidate: &Candidate<'a>) -> ControlFlow<()> {
        match (self.visit)(candidate) {
            Cast::Stop => return ControlFlow::Break(()),
            Cast::Clip(nearer) if nearer >= 0.0 && nearer < self.limit => self.limit = nearer,
            _ => {}
        }
        ControlFlow::Continue(())
    }
}

/// A body at a later time, if it gets there from the key `from` without a jump or a death.
fn unbroken_moment(track: &Track, from: usize, time: f64) -> Option<Moment<'_>> {
    let index = track.history.index_at(time)?;
    let is_unbroken = (from + 1..=index).all(|key| track.history.key(key).arrival == Arrival::Blend);
    is_unbroken.then(|| Moment::new(&track.history, index, time))
}
