//! Finding the bodies that a query may touch, at each of the times that a rewind sees.

use super::approach::{Approach, Sieve};
use super::{Rewind, View, Zone};
use crate::math::{Aabb, Pose, Vec3};
use crate::shape::Shape;
use crate::simd::{
    Bounds, Boxes, CastProbe, LANES, Lanes, NearestProbe, Probe, Simd, dispatch, f32x8, prelude::*, splat,
};
use crate::temporal::Filter;
use crate::temporal::body::SHAPE_SLACK;
use crate::temporal::lone_statics::LoneStatic;
use crate::temporal::moment::{Posture, Shortcut};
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

impl<'a> Candidate<'a> {
    /// `None` if the filter refuses it, whatever its mask says.
    #[inline(always)]
    fn of_lone_static(
        &LoneStatic { id, ref shape, pose }: &'a LoneStatic,
        category: u64,
        filter: &Filter<'_>,
    ) -> Option<Self> {
        let is_accepted = !filter.excludes(id) && filter.judge.accepts(id, 0);
        is_accepted.then_some(Self { id, part: 0, shape, pose, category, despawned: false, enabled: true })
    }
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
    pub sieve: Sieve<'s>,
    visitor: &'s mut V,
    pub(super) scope: Scope,
}

/// Which bodies a search looks at. A batch sees to the two kinds in turn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Everything,
    Statics,
    Moving,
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
        (self.sieve.is_around_point, self.sieve.limit) = (true, max_distance_squared);
        let _ = dispatch!(simd => self.run(simd, &NearestProbe::new(simd, self.sieve.zone.mover.min)));
    }
}

impl<'s, 'a, V: Visitor<'a> + ?Sized> Search<'s, 'a, V> {
    #[inline(always)]
    pub fn new(rewind: &'s Rewind<'a>, zone: &'s Zone, filter: &'s Filter<'s>, visitor: &'s mut V) -> Self {
        Self { rewind, sieve: Sieve::new(zone, filter, 1.0), visitor, scope: Scope::Everything }
    }

    #[inline(always)]
    pub fn cast<S: Simd>(&mut self, simd: S) {
        let _ = self.run(simd, &CastProbe::new(simd, self.sieve.zone.mover, self.sieve.zone.translation));
    }

    #[inline(always)]
    fn run<S: Simd>(&mut self, simd: S, probe: &impl Probe<S>) -> ControlFlow<()> {
        let Rewind { tracker, view } = self.rewind;
        let mut pass = Pass { layer: None, time: view.time, blend: view.blend };
        for next_layer in 0.. {
            // The level comes first: most lines end at a wall, and the bodies beyond it then need no test.
            let mut at_statics = self.scope != Scope::Moving && tracker.statics.len() > 0;
            while at_statics || self.scope != Scope::Statics {
                let bvh = if at_statics { &tracker.statics } else { tracker.buckets.at(pass.time) };
                if let Some(blend) = pass.blend.filter(|_| !at_statics) {
                    self.scan(simd, bvh, pass.time, blend)?;
                    break;
                }
                let mut flow = ControlFlow::Continue(());
                bvh.walk(
                    probe,
                    self.sieve.limit,
                    self.sieve.filter.mask,
                    #[inline(always)]
                    |leaf| {
                        flow = match tracker.lone_statics.get(leaf.key()).filter(|_| at_statics) {
                            Some(lone) => self.visit_lone_static(simd, lone, bvh.category(leaf.place), &pass),
                            _ => self.visit_body(simd, leaf.key(), &pass),
                        };
                        if flow.is_break() { Cast::Stop } else { Cast::Clip(self.sieve.limit) }
                    },
                );
                flow?;
                if !std::mem::take(&mut at_statics) {
                    break;
                }
            }
            let Some(&(_, time)) = view.layers.get(next_layer) else { break };
            pass = Pass { layer: Some(next_layer), time, blend: None };
        }
        ControlFlow::Continue(())
    }

    /// It is the same at every time, so the first pass sees to it.
    #[inline(always)]
    fn visit_lone_static<S: Simd>(
        &mut self,
        simd: S,
        lone: &'a LoneStatic,
        category: u64,
        pass: &Pass,
    ) -> ControlFlow<()> {
        // Its sphere is at hand, and often spares the wait for its shape.
        let radius = f32x8::splat(simd, lone.shape.reach() * (1.0 + SHAPE_SLACK));
        let is_near = self.sieve.is_around_point
            || self.sieve.zone.beam.entries(splat(simd, lone.pose.position), radius).0.any_true();
        match Candidate::of_lone_static(lone, category, self.sieve.filter) {
            Some(part) if is_near && pass.layer.is_none() => self.offer(&part),
            _ => ControlFlow::Continue(()),
        }
    }

    #[inline(always)]
    fn visit_body<S: Simd>(&mut self, simd: S, slot: u32, pass: &Pass) -> ControlFlow<()> {
        let tracker = self.rewind.tracker;
        if !self.sieve.filter.excludes(tracker.ids[slot as usize]) {
            let trace = tracker.trace(tracker.track_in(slot));
            let guess = trace.guess(pass.time);
            trace.history.prefetch_locals(guess);
            if let Some(approach) = Approach::at(&self.sieve, trace, guess, pass.time) {
                self.offer_parts(simd, approach, pass)?;
            }
        }
        ControlFlow::Continue(())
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
                    CastProbe::new(simd, self.sieve.zone.mover, self.sieve.zone.translation),
                    NearestProbe::new(simd, self.sieve.zone.mover.min),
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
                    let (met, _) = if self.sieve.is_around_point {
                        around.test(&boxes, self.sieve.limit)
                    } else {
                        cast.test(&boxes, self.sieve.limit)
                    };
                    for track in Lanes(met).filter_map(|lane| tracks[lane]) {
                        if self.sieve.filter.accepts_body(track.id, track.last_death > time)
                            && let Some(shortcut) = Shortcut::new(tracker.trace(track), time, to, alpha)
                        {
                            let approach = Approach::new(track, shortcut, time);
                            self.offer_parts(simd, approach, &pass)?;
                        }
                    }
                }
                ControlFlow::Continue(())
            },
        )
    }

    #[inline(always)]
    fn offer_parts<S: Simd>(
        &mut self,
        simd: S,
        mut approach: Approach<'a, impl Posture>,
        pass: &Pass,
    ) -> ControlFlow<()> {
        approach.start(simd, &self.sieve);
        while approach.has_more(self.sieve.limit) {
            if let Some(number) = approach.next_part(simd, &self.sieve)
                && (self.rewind.view.layers.is_empty() || self.rewind.layer_of(approach.track, number) == pass.layer)
            {
                self.offer(&approach.candidate(number, pass.time))?;
            }
        }
        ControlFlow::Continue(())
    }

    #[inline(always)]
    fn offer(&mut self, part: &Candidate<'a>) -> ControlFlow<()> {
        match self.visitor.visit(part) {
            Cast::Stop => return ControlFlow::Break(()),
            Cast::Clip(nearer) if nearer >= 0.0 && nearer < self.sieve.limit => self.sieve.limit = nearer,
            _ => {}
        }
        ControlFlow::Continue(())
    }
}
