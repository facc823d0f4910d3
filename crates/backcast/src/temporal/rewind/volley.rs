//! Casting many rays, each at its own time.
//!
//! One shot is a chain of steps, and each waits for memory or for the step before. A volley takes each step for all of
//! its shots before the next step, so those waits overlap.

use super::approach::{Approach, Sieve};
use super::cast::{Mover, keep_first};
use super::search::{Closure, Search};
use super::{Candidate, Hit, Zone};
use crate::error::Result;
use crate::math::Ray;
use crate::simd::{CastProbe, Simd, dispatch, prefetch};
use crate::temporal::moment::Moment;
use crate::temporal::{Filter, Tracker};
use crate::tree::Cast;
use crate::tree::bvh::{Flood, Found, MOST_FLOODS, Storage, Worklist, flood};
use smallvec::SmallVec;

/// The most shots in a volley.
const SHOTS: usize = MOST_FLOODS;

/// Fewer shots than this are quicker one by one.
const FEWEST_SHOTS: usize = 4;

/// No hit shortens a ray while its bodies are being found. So shots that cross more boxes than this between them are
/// cast one by one.
const MOST_BODIES: usize = 16 * SHOTS;

/// What has been read of this many bodies is still in the cache when their parts are tested.
const BODIES_AT_ONCE: usize = 48;

/// A body's samples start to load this many bodies before its turn, and its track twice as many. Asking for all at once
/// would overflow the processor's queue of loads.
const LEAD: usize = 4;

type Shot<'f> = (f64, Ray, Filter<'f>);

/// With the index of its flight.
type FlightApproach<'a> = (usize, Approach<'a, Moment<'a>>);

impl Tracker {
    /// Casts a tick's shots, each given as its time, ray and filter. It calls `report` for each, in order, with its
    /// place in that order and what `self.at(time)?.cast_ray(ray, &filter)` gives, bit for bit.
    ///
    /// This is the fastest way to resolve more than a few shots, above all among many bodies. It allocates nothing, and
    /// reads a few shots ahead of the one that it reports.
    ///
    /// ```
    /// use backcast::{Config, Filter, Pose, Ray, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// tracker.track(7, Shape::sphere(0.5)?)?;
    /// tracker.snapshot(7, Pose::from_position([0.0, 0.0, 10.0]), 100.0)?;
    /// tracker.snapshot(7, Pose::from_position([4.0, 0.0, 10.0]), 104.0)?;
    ///
    /// let ahead = Ray::new([0.0; 3], [0.0, 0.0, 100.0]);
    /// let shots = [100.0, 104.0, 50.0].map(|time| (time, ahead, Filter::ALL));
    /// let mut victims = Vec::new();
    /// tracker.cast_ray_many(shots, |_, answer| victims.push(answer.map(|hit| hit.map(|hit| hit.id))));
    /// assert!(matches!(victims[..], [Ok(Some(7)), Ok(None), Err(backcast::Error::TooOld { .. })]));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    pub fn cast_ray_many<'f>(
        &self,
        shots: impl IntoIterator<Item = (f64, Ray, Filter<'f>)>,
        mut report: impl FnMut(usize, Result<Option<Hit>>),
    ) {
        let (mut shots, mut volley) = (shots.into_iter(), SmallVec::<[Shot<'f>; SHOTS]>::new());
        for first in (0..).step_by(SHOTS) {
            volley.extend(shots.by_ref().take(SHOTS));
            let mut hits = [None; SHOTS];
            let is_cast = volley.len() >= FEWEST_SHOTS && self.cast_volley(&volley, &mut hits);
            for (index, ((time, ray, filter), hit)) in volley.iter().zip(&hits).enumerate() {
                match self.at(*time) {
                    Ok(_) if is_cast => report(first + index, Ok(*hit)),
                    rewind => report(first + index, rewind.map(|rewind| rewind.cast_ray(*ray, filter))),
                }
            }
            if volley.len() < SHOTS {
                return;
            }
            volley.clear();
        }
    }

    /// Says whether it did, and otherwise leaves `hits` alone.
    fn cast_volley(&self, shots: &[Shot<'_>], hits: &mut [Option<Hit>; SHOTS]) -> bool {
        let (mut flight_storage, mut body_storage) = (Storage::<_, SHOTS>::new(), Storage::<_, MOST_BODIES>::new());
        let (mut flights, mut bodies) = (Worklist::new(&mut flight_storage), Worklist::new(&mut body_storage));
        for (number, &(time, ref ray, ref filter)) in shots.iter().enumerate() {
            if let (Ok(()), Some(zone)) = (self.check_in_window(time), Zone::of_point(ray.origin, ray.translation)) {
                flights.push(Flight { number, time, ray, filter, zone, limit: 1.0 });
            }
        }
        let mut volley = Volley { tracker: self, flights: flights.written(), hits };
        let Some(bodies) = dispatch!(simd => volley.find_bodies(simd, &mut bodies)) else { return false };
        dispatch!(simd => volley.test_bodies(simd, bodies));
        if self.statics.len() > 0 {
            volley.test_statics();
        }
        true
    }
}

/// A shot whose time and ray are valid.
#[derive(Clone, Copy)]
struct Flight<'a> {
    /// Its place among the hits.
    number: usize,
    time: f64,
    ray: &'a Ray,
    filter: &'a Filter<'a>,
    zone: Zone,
    /// The fraction of its nearest hit so far.
    limit: f32,
}

impl Flight<'_> {
    #[inline(always)]
    fn sieve(&self) -> Sieve<'_> {
        Sieve::new(&self.zone, self.filter, self.limit)
    }
}

struct Volley<'v, 'a> {
    tracker: &'a Tracker,
    flights: &'v mut [Flight<'a>],
    hits: &'v mut [Option<Hit>; SHOTS],
}

impl<'a> Volley<'_, 'a> {
    /// The bodies whose boxes the rays cross, or `None` if there are too many.
    #[inline(always)]
    fn find_bodies<'b, S: Simd>(
        &self,
        simd: S,
        found: &'b mut Worklist<'_, Found, MOST_BODIES>,
    ) -> Option<&'b [Found]> {
        let (tracker, mut storage) = (self.tracker, Storage::<_, SHOTS>::new());
        let mut floods = Worklist::new(&mut storage);
        for Flight { time, filter, zone, .. } in &*self.flights {
            let probe = CastProbe::new(simd, zone.mover, zone.translation);
            floods.push(Flood::new(tracker.buckets.at(*time), probe, filter.mask));
        }
        if !flood(simd, floods.written(), 1.0, found) {
            return None;
        }
        found.retain(|body| !self.flights[body.flood()].filter.excludes(tracker.ids[body.key() as usize]));
        Some(found.written())
    }

    /// Each turn starts loading one body's track and another's samples, and culls the parts of a third.
    #[inline(always)]
    fn test_bodies<S: Simd>(&mut self, simd: S, bodies: &[Found]) {
        let mut storage = Storage::<_, BODIES_AT_ONCE>::new();
        let (tracker, mut approaches, mut guesses) = (self.tracker, Worklist::new(&mut storage), [0; LEAD]);
        let turns = bodies.len() + 2 * LEAD;
        for turn in 0..turns {
            if let Some(body) = bodies.get(turn) {
                prefetch::<2, _>(tracker.tracks.as_ptr().wrapping_add(body.key() as usize));
            }
            let guess = guesses[turn % LEAD];
            if let Some(body) = bodies.get(turn.wrapping_sub(LEAD)) {
                let trace = tracker.trace(tracker.track_in(body.key()));
                guesses[turn % LEAD] = trace.guess(self.flights[body.flood()].time);
                trace.history.prefetch_for_culling(guesses[turn % LEAD]);
            }
            let Some(body) = bodies.get(turn.wrapping_sub(2 * LEAD)) else { continue };
            let (trace, flight) = (tracker.trace(tracker.track_in(body.key())), &self.flights[body.flood()]);
            if let Some(approach) = Approach::at(&flight.sieve(), trace, guess, flight.time) {
                let (_, approach) = approaches.push((body.flood(), approach));
                approach.start(simd, &flight.sieve());
                approach.prefetch_next_part();
            }
            if approaches.end() == BODIES_AT_ONCE || turn + 1 == turns {
                self.test_parts(simd, approaches.written());
                approaches.clear();
            }
        }
    }

    #[inline(always)]
    fn test_parts<S: Simd>(&mut self, simd: S, approaches: &mut [FlightApproach<'a>]) {
        let mut storage = Storage::<_, BODIES_AT_ONCE>::new();
        let mut open = Worklist::new(&mut storage);
        open.extend(std::array::from_fn::<_, BODIES_AT_ONCE, _>(|index| index as u8), approaches.len());
        loop {
            open.retain(|index| {
                let (flight, approach) = &approaches[usize::from(index)];
                approach.has_more(self.flights[*flight].limit)
            });
            if open.is_empty() {
                return;
            }
            self.test_nearest_parts(simd, approaches, open.written());
        }
    }

    /// Takes one step for each flight, on the nearest of its bodies that are `open`.
    #[inline(always)]
    fn test_nearest_parts<S: Simd>(&mut self, simd: S, approaches: &mut [FlightApproach<'a>], open: &[u8]) {
        // With its index in its lowest bits, the least rank names its own approach.
        let (mut nearest, mut waiting) = ([u64::MAX; SHOTS], 0u32);
        for &index in open {
            let (flight, approach) = &approaches[usize::from(index)];
            nearest[*flight] = nearest[*flight].min(u64::from(approach.rank()) << u8::BITS | u64::from(index));
            waiting |= 1 << flight;
        }
        let mut storage = Storage::<_, SHOTS>::new();
        let mut candidates = Worklist::new(&mut storage);
        while waiting != 0 {
            let (flight, approach) = &mut approaches[usize::from(nearest[waiting.trailing_zeros() as usize] as u8)];
            waiting &= waiting - 1;
            if let Some(number) = approach.next_part(simd, &self.flights[*flight].sieve()) {
                candidates.push((*flight, approach.candidate(number, self.flights[*flight].time)));
            }
        }
        for (flight, candidate) in candidates.written() {
            self.test(*flight, candidate);
        }
    }

    #[inline(always)]
    fn test(&mut self, flight: usize, part: &Candidate<'_>) -> Cast {
        let flight = &mut self.flights[flight];
        let cast = keep_first(&mut self.hits[flight.number], Mover::Ray(*flight.ray).hit(part));
        if let Cast::Clip(fraction) = cast {
            flight.limit = fraction;
        }
        cast
    }

    fn test_statics(&mut self) {
        let tracker = self.tracker;
        for index in 0..self.flights.len() {
            let Flight { time, filter, zone, limit, .. } = self.flights[index];
            let Ok(rewind) = tracker.at(time) else { continue };
            let mut visit = |part: &Candidate<'_>| self.test(index, part);
            let mut search = Search::<Closure<'_, '_>>::new(&rewind, &zone, filter, &mut visit);
            (search.sieve.limit, search.only_statics) = (limit, true);
            search.along_zone();
        }
    }
}
