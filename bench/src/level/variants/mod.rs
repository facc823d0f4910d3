//! backcast against itself: `plat23` as a bare mesh, beside the same level with what a game adds to it.

mod furnished;
mod materials;

use super::eyes::{Aim, Floor, shot_along};
use super::hit::Hit;
use super::scenes::{PLAT23_REACH, as_one_mesh, load_plat23};
use super::{Built, RAYS, WINDOW};
use crate::rewind::ours::Calls;
use crate::rewind::scene::time_of;
use crate::runner::Runner;
use backcast::{Filter, Mask, Ray, Tracker};
use backcast_testkit::Rng;
use backcast_testkit::levels::Plat23;
use std::hint::black_box;

/// Makes a tracker that is recorded up to [`LAST_TICK`], and holds the level's own surface as `GROUND_ID`. It gets
/// the map's objects, with their materials, and the level as one mesh.
type Make = fn(&Plat23, &Built) -> Tracker;

/// Each with the mask of the variant's queries.
const VARIANTS: [(&str, Make, Mask); 2] =
    [("plat23-furnished", furnished::make, Mask::EVERYTHING), ("plat23-materials", materials::make, materials::OPAQUE)];

/// Answers the queries, and gives the checksum.
type Answer = fn(&Tracker, &[Query], Calls) -> f64;

/// The ray that an operation makes of a sight line.
type RayAlong = fn(Ray) -> Ray;

const OPERATIONS: [(&str, RayAlong, Answer); 2] = [
    ("variant-shot", |line| shot_along(line, Aim::Eye, PLAT23_REACH), shots),
    ("variant-sight", |line| line, clear_lines),
];

/// Queries are at random times in the window that ends here.
const LAST_TICK: usize = 60;

#[derive(Clone, Copy)]
struct Query {
    time: f64,
    ray: Ray,
    mask: Mask,
    /// A ray that ends elsewhere than in the bare mesh is timed, but left out of the checksum.
    is_scored: bool,
}

impl Query {
    fn filter(&self) -> Filter<'static> {
        Filter::ALL.mask(self.mask)
    }

    fn cast(&self) -> (f64, Ray, Filter<'static>) {
        (self.time, self.ray, self.filter())
    }
}

pub(super) fn run(runner: &mut Runner) {
    for (scene, make, mask) in VARIANTS {
        let wanted = Vec::from_iter(OPERATIONS.into_iter().filter(|(operation, ..)| runner.wants(scene, operation)));
        if !wanted.is_empty()
            && let Some(map) = load_plat23()
        {
            let level = as_one_mesh(&map);
            let built = Built::new(&level);
            let (mut plain, hard) = (built.ours().0.tracker.clone(), make(&map, &built));
            plain.advance(time_of(LAST_TICK)).unwrap();
            let lines = Floor::new(&level).sight_lines(runner.size(RAYS, 200), PLAT23_REACH);
            for (operation, ray_along, answer) in wanted {
                let masked = queries([&plain, &hard], mask, lines.iter().copied().map(ray_along));
                let unmasked = Vec::from_iter(masked.iter().map(|&query| Query { mask: Mask::EVERYTHING, ..query }));
                let (plain, hard) = ((&plain, &unmasked), (&hard, &masked));
                let mut race = runner.race(scene, operation, masked.len());
                for (name, &(tracker, queries), calls) in [
                    ("backcast", &plain, Calls::Batched),
                    ("backcast-hard", &hard, Calls::Batched),
                    ("backcast-singly", &plain, Calls::Single),
                    ("backcast-hard-singly", &hard, Calls::Single),
                ] {
                    race.enter(name, || move |watch| watch.time(|| answer(tracker, queries, calls)));
                }
                race.run();
            }
        }
    }
}

fn queries(trackers: [&Tracker; 2], mask: Mask, rays: impl Iterator<Item = Ray>) -> Vec<Query> {
    let mut rng = Rng::new(4);
    let query = |ray| {
        let time = time_of(LAST_TICK) - WINDOW * f64::from(rng.range(0.0, 1.0));
        let end = |tracker: &Tracker, mask| {
            tracker.at(time).unwrap().cast_ray(ray, &Filter::ALL.mask(mask)).map(|hit| (hit.id, hit.child))
        };
        Query { time, ray, mask, is_scored: end(trackers[0], Mask::EVERYTHING) == end(trackers[1], mask) }
    };
    rays.map(query).collect()
}

fn shots(tracker: &Tracker, queries: &[Query], calls: Calls) -> f64 {
    let mut sum = 0.0;
    let mut add = |query: &Query, hit: Option<backcast::Hit>| {
        let score = black_box(hit.map_or(0.0, |hit| Hit::from(hit).shot_score(query.ray)));
        sum += if query.is_scored { score } else { 0.0 };
    };
    match calls {
        Calls::Batched => {
            tracker.cast_ray_many(queries.iter().map(Query::cast), |index, hit| add(&queries[index], hit.unwrap()))
        }
        Calls::Single => queries
            .iter()
            .for_each(|query| add(query, tracker.at(query.time).unwrap().cast_ray(query.ray, &query.filter()))),
    }
    sum
}

fn clear_lines(tracker: &Tracker, queries: &[Query], calls: Calls) -> f64 {
    let mut clear = 0;
    let mut add = |query: &Query, is_blocked: bool| clear += u32::from(query.is_scored & !is_blocked);
    match calls {
        Calls::Batched => tracker.cast_ray_any_many(queries.iter().map(Query::cast), |index, is_blocked| {
            add(&queries[index], is_blocked.unwrap())
        }),
        Calls::Single => queries
            .iter()
            .for_each(|query| add(query, tracker.at(query.time).unwrap().cast_ray_any(query.ray, &query.filter()))),
    }
    clear.into()
}
