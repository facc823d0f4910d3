//! Casting many rays, each at its own time.
//!
//! One shot is a chain of steps, and each waits for memory or for the step before. A volley takes each step for all of
//! its shots before the next step, so those waits overlap.

use super::approach::{Approach, Sieve};
use super::ray::{RayCaster, is_worth_a_batch};
use super::search::Scope;
use super::{Candidate, Hit, Rewind, Zone, level_batch};
use crate::error::Result;
use crate::math::Ray;
use crate::simd::{CastProbe, Simd, dispatch, prefetch};
use crate::surface::MOST_RAYS;
use crate::temporal::moment::Moment;
use crate::temporal::{Filter, Tracker};
use crate::tree::Cast;
use crate::tree::bvh::{Flood, Found, MOST_FLOODS, Storage, Worklist, flood};
use smallvec::SmallVec;

/// The most shots in a volley.
pub(super) const SHOTS: usize = MOST_FLOODS;

const _: () = assert!(SHOTS <= MOST_RAYS);

/// Fewer shots than this are quicker one by one.
const FEWEST_SHOTS: usize = 4;

/// No hit shortens a ray while its bodies are being found. So shots that cross more boxes than this between them
/// look for their bodies one by one.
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
        self.cast_in_volleys(shots, false, |place, &(time, ray, ref filter), outcome| {
            let hit = |rewind: Rewind<'_>| match outcome {
                Outcome::Cast(caster) => caster.first,
                Outcome::NotCast => rewind.cast_ray(ray, filter),
            };
            report(place, self.at(time).map(hit));
        });
    }

    /// Tests a tick's lines of sight, each given as its time, ray and filter. It calls `report` for each, in order, with
    /// its place in that order and what `self.at(time)?.cast_ray_any(ray, &filter)` gives.
    ///
    /// Like [`cast_ray_many`](Self::cast_ray_many), it allocates nothing and reads a few lines ahead.
    ///
    /// ```
    /// use backcast::{Config, Filter, Pose, Ray, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(16.0, 1.0))?;
    /// tracker.track_static(1, Shape::cuboid([2.0, 2.0, 0.1])?, Pose::from_position([0.0, 0.0, 5.0]))?;
    /// tracker.advance(100.0)?;
    ///
    /// let lines = [0.0, 8.0].map(|x| (100.0, Ray::new([0.0; 3], [x, 0.0, 10.0]), Filter::ALL));
    /// let mut blocked = Vec::new();
    /// tracker.cast_ray_any_many(lines, |_, answer| blocked.push(answer));
    /// assert_eq!(blocked, [Ok(true), Ok(false)]);
    /// # Ok::<(), backcast::Error>(())
    /// ```
    pub fn cast_ray_any_many<'f>(
        &self,
        lines: impl IntoIterator<Item = (f64, Ray, Filter<'f>)>,
        mut report: impl FnMut(usize, Result<bool>),
    ) {
        self.cast_in_volleys(lines, true, |place, &(time, ray, ref filter), outcome| {
            let is_blocked = |rewind: Rewind<'_>| match outcome {
                Outcome::Cast(caster) => caster.is_blocked,
                Outcome::NotCast => rewind.cast_ray_any(ray, filter),
            };
            report(place, self.at(time).map(is_blocked));
        });
    }

    /// Hands `finish` each shot in turn, with its place.
    #[inline(always)]
    fn cast_in_volleys<'f>(
        &self,
        shots: impl IntoIterator<Item = Shot<'f>>,
        stops_at_any: bool,
        mut finish: impl FnMut(usize, &Shot<'f>, Outcome<'_>),
    ) {
        let (mut shots, mut first) = (shots.into_iter(), 0);
        // With no bodies and a level that stays in the cache, there is no wait to overlap.
        if !self.has_moving_bodies() && self.lone_statics.sole().is_some_and(|level| !is_worth_a_batch(&level.shape)) {
            for (place, shot) in shots.enumerate() {
                finish(place, &shot, Outcome::NotCast);
            }
            return;
        }
        let mut volley = SmallVec::<[Shot<'f>; SHOTS]>::new();
        loop {
            volley.extend(shots.by_ref().take(SHOTS));
            let mut storage = Storage::<_, SHOTS>::new();
            let mut flights = Worklist::new(&mut storage);
            if volley.len() >= FEWEST_SHOTS {
                self.cast_volley(&volley, stops_at_any, &mut flights);
            }
            let mut flights = flights.written().iter().peekable();
            for (number, shot) in volley.iter().enumerate() {
                let flight = flights.next_if(|flight| flight.number == number);
                finish(first + number, shot, flight.map_or(Outcome::NotCast, |flight| Outcome::Cast(&flight.caster)));
            }
            if volley.len() < SHOTS {
                return;
            }
            volley.clear();
            first += SHOTS;
        }
    }

    /// Adds a flight for each shot that can take part, in order, and casts them.
    fn cast_volley<'a>(
        &'a self,
        shots: &'a [Shot<'a>],
        stops_at_any: bool,
        flights: &mut Worklist<'_, Flight<'a>, SHOTS>,
    ) {
        for (number, &(time, ref ray, ref filter)) in shots.iter().enumerate() {
            if self.check_in_window(time).is_ok() && ray.is_finite() && !filter.entering_only {
                flights.push(Flight { number, time, filter, caster: RayCaster::new(ray, stops_at_any) });
            }
        }
        let flights = flights.written();
        match self.lone_statics.sole() {
            Some(level) => level_batch::test_sole_surface(level, flights),
            None if self.statics.len() > 0 => level_batch::test_statics(self, flights),
            None => {}
        }
        if self.has_moving_bodies() {
            self.test_moving_bodies(flights);
        }
        for flight in flights {
            flight.caster.heed_seams(&self.at_valid(flight.time), flight.filter);
        }
    }

    fn test_moving_bodies<'a>(&'a self, flights: &mut [Flight<'a>]) {
        let (mut open_storage, mut body_storage) = (Storage::<_, SHOTS>::new(), Storage::<_, MOST_BODIES>::new());
        let (mut open, mut bodies) = (Worklist::new(&mut open_storage), Worklist::new(&mut body_storage));
        for (index, Flight { time, filter, caster, .. }) in
            flights.iter().enumerate().filter(|(_, flight)| !flight.caster.is_blocked)
        {
            if let Some(zone) = Zone::of_point(caster.ray.origin, caster.ray.translation) {
                open.push(OpenFlight { index, time: *time, filter, zone, limit: caster.limit() });
            }
        }
        let mut volley = Volley { tracker: self, flights: open.written(), all_flights: flights };
        match dispatch!(simd => volley.find_bodies(simd, &mut bodies)) {
            Some(bodies) => dispatch!(simd => volley.test_bodies(simd, bodies)),
            None => flights.iter_mut().for_each(|flight| flight.search(self, Scope::Moving)),
        }
    }
}

/// What became of a shot.
enum Outcome<'a> {
    Cast(&'a RayCaster<'a>),
    /// It took part in no volley, and must be cast alone.
    NotCast,
}

/// A shot whose time and ray are valid.
#[derive(Clone, Copy)]
pub(super) struct Flight<'a> {
    /// Its place in the volley.
    number: usize,
    time: f64,
    pub filter: &'a Filter<'a>,
    pub caster: RayCaster<'a>,
}

impl<'a> Flight<'a> {
    /// Searches alone, unless it is blocked.
    #[inline(always)]
    pub fn search(&mut self, tracker: &'a Tracker, scope: Scope) {
        if !self.caster.is_blocked {
            self.caster.search(&tracker.at_valid(self.time), self.filter, scope);
        }
    }
}

/// A flight that the level has not blocked, as the search for bodies sees it.
#[derive(Clone, Copy)]
struct OpenFlight<'a> {
    /// Among all flights.
    index: usize,
    time: f64,
    filter: &'a Filter<'a>,
    zone: Zone,
    /// The fraction of its nearest hit so far, or [`BLOCKED`].
    limit: f32,
}

/// The limit of a sight line that a body has blocked.
const BLOCKED: f32 = -1.0;

impl OpenFlight<'_> {
    #[inline(always)]
    fn sieve(&self) -> Sieve<'_> {
        Sieve::new(&self.zone, self.filter, self.limit)
    }
}

struct Volley<'v, 'a> {
    tracker: &'a Tracker,
    flights: &'v mut [OpenFlight<'a>],
    all_flights: &'v mut [Flight<'a>],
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
        for OpenFlight { time, filter, zone, limit, .. } in &*self.flights {
            let probe = CastProbe::new(simd, zone.mover, zone.translation);
            floods.push(Flood::new(tracker.buckets.at(*time), probe, *limit, filter.mask));
        }
        if !flood(simd, floods.written(), found) {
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
                let limit = self.flights[*flight].limit;
                approach.has_more(limit) & (limit != BLOCKED)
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
    fn test(&mut self, flight: usize, part: &Candidate<'a>) {
        let flight = &mut self.flights[flight];
        let caster = &mut self.all_flights[flight.index].caster;
        match caster.test(part) {
            Cast::Continue => {}
            Cast::Clip(fraction) => flight.limit = fraction,
            Cast::Stop => flight.limit = BLOCKED,
        }
    }
}
