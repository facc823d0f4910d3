//! The `rewind` suite: recording a match and shooting into its past, against three other designs.

pub(crate) mod figure;
pub(crate) mod history;
mod hitbox;
pub(crate) mod ours;
mod ours_mixed;
pub(crate) mod sampling;
pub(crate) mod scan;
pub(crate) mod scene;
mod tree_per_tick;
mod window_tree;

use self::figure::Figure;
use self::history::History;
use self::ours::{Backcast, Calls};
use self::ours_mixed::MixedBackcast;
use self::sampling::{MIXED, Sampling};
use self::scan::Scan;
use self::scene::{RATE, Scene, Shot};
use self::tree_per_tick::TreePerTick;
use self::window_tree::WindowTree;
use crate::box3d::Upkeep;
use crate::runner::{Race, Runner, Stopwatch};
use std::ops::Range;

/// The number of bodies, of hitboxes in each, and the side of their square in metres.
pub(crate) const CROWDS: [(usize, usize, f32); 4] =
    [(10, 16, 40.0), (100, 16, 100.0), (1000, 16, 316.0), (10_000, 1, 500.0)];
pub(crate) const WINDOWS: [f64; 2] = [0.25, 1.0];

/// Ticks that are recorded off the clock after the first window, so that every design has reached its steady state.
pub(crate) const SETTLING_TICKS: usize = 20;
/// Two of the longer windows.
const RECORD_TICKS: usize = 120;
/// Enough for a 99th percentile.
pub(crate) const WHOLE_TICKS: usize = 200;
/// Small crowds run for more ticks than those, until they have given this many poses.
pub(crate) const POSES: usize = 400_000;
pub(crate) const SHOTS: usize = 20_000;
/// What was recorded is checked with this many shots, off the clock.
const CHECK_SHOTS: usize = 3000;
/// Small frames are recorded several to a lap, of about this many poses, so that reading the clock costs little.
const POSES_PER_LAP: usize = 1600;
pub(crate) const BODIES_PER_SHOT: usize = 10;

#[derive(Clone, Copy)]
enum Operation {
    Record,
    Shot,
    Tick,
}

const OPERATIONS: [(&str, Operation, usize); 3] = [
    ("record", Operation::Record, RECORD_TICKS),
    ("shot", Operation::Shot, RECORD_TICKS),
    ("tick", Operation::Tick, WHOLE_TICKS),
];

/// The rows that a `tick` gives beside its mean: its 99th percentile and its memory.
type TickRows = [&'static str; 2];
const TICK_ROWS: TickRows = ["tick-p99", "bytes-per-pose"];
const MIXED_TICK_ROWS: TickRows = ["mixed-tick-p99", "bytes-per-mixed-pose"];

pub(crate) fn run(runner: &mut Runner) {
    for (bodies, parts, side) in CROWDS {
        for window in WINDOWS {
            let name = format!("{bodies}x{parts}-{window}s");
            let (bodies, side) = runner.size((bodies, side), (bodies.min(200 / parts), side.min(40.0)));
            let first = first_timed_tick(window);
            let figure = if parts == 1 { Figure::capsule } else { Figure::runner };
            for (label, operation, least_ticks) in OPERATIONS {
                if runner.wants(&name, label) {
                    let ticks = first..first + runner.size(least_ticks.max(POSES / (bodies * parts)), 20);
                    let scene = Scene::new(figure(), bodies, side, window, ticks.end);
                    race(runner, (&name, label, TICK_ROWS), operation, &scene, ticks, Backcast::new);
                }
            }
        }
    }
    run_mixed(runner);
}

/// Its operations have names of their own, which keeps it out of the means over the other scenes.
fn run_mixed(runner: &mut Runner) {
    let ((bodies, parts, side), window) = (CROWDS[2], WINDOWS[0]);
    let name = format!("{bodies}x{parts}-{window}s");
    let ((bodies, side), first) = (runner.size((bodies, side), (20, 40.0)), first_timed_tick(window));
    for (label, operation, ticks) in OPERATIONS {
        let label = format!("mixed-{label}");
        if runner.wants(&name, &label) {
            let ticks = first..first + runner.size(ticks, 20);
            let crowd = Scene::new(Figure::runner(), bodies, side, window, ticks.end + Sampling::longest_wait(MIXED));
            let scene = Scene { samplings: MIXED, ..crowd };
            race(runner, (&name, &label, MIXED_TICK_ROWS), operation, &scene, ticks, MixedBackcast::new);
        }
    }
}

pub(crate) fn first_timed_tick(window: f64) -> usize {
    (window * RATE) as usize + SETTLING_TICKS
}

fn race<Ours: History>(
    runner: &mut Runner,
    (name, label, tick_rows): (&str, &str, TickRows),
    operation: Operation,
    scene: &Scene,
    ticks: Range<usize>,
    ours: fn(&Scene, Calls) -> Ours,
) {
    let final_shots = |count| scene.shots(ticks.end - 1, runner.size(count, 300));
    let shots = match operation {
        Operation::Record => final_shots(CHECK_SHOTS),
        Operation::Shot => final_shots(SHOTS),
        Operation::Tick => ticks.clone().flat_map(|now| scene.shots(now, scene.bodies / BODIES_PER_SHOT)).collect(),
    };
    let items = match operation {
        Operation::Record => ticks.len() * scene.hitboxes(),
        Operation::Shot => shots.len(),
        Operation::Tick => ticks.len(),
    };

    let job = Job { operation, scene, ticks, shots: &shots, threads: 1, tick_rows };
    let on_two_threads = Job { threads: 2, ..job.clone() };
    let batched = |scene: &Scene| ours(scene, Calls::Batched);
    let mut race = runner.race(name, label, items);
    job.enter(&mut race, "backcast", batched);
    job.enter(&mut race, "window-tree/enlarge", |scene| WindowTree::new(scene, Upkeep::Enlarge));
    job.enter(&mut race, "window-tree/move", |scene| WindowTree::new(scene, Upkeep::Move));
    job.enter(&mut race, "tree-per-tick", TreePerTick::new);
    job.enter(&mut race, "scan", Scan::new);
    job.enter(&mut race, "backcast-singly", |scene| ours(scene, Calls::Single));
    if let Operation::Shot = operation {
        on_two_threads.enter(&mut race, "backcast-two-threads", batched);
    }
    race.run();
}

#[derive(Clone)]
struct Job<'a> {
    operation: Operation,
    scene: &'a Scene,
    /// The ticks that are timed. Those before them fill the window.
    ticks: Range<usize>,
    shots: &'a [Shot],
    threads: usize,
    tick_rows: TickRows,
}

impl Job<'_> {
    fn enter<'a, H: History + 'a>(&'a self, race: &mut Race<'a>, name: &str, new: impl Fn(&Scene) -> H + 'a) {
        let recorded_until = move |end| {
            let (mut history, mut frame) = (new(self.scene), Vec::new());
            for tick in 0..end {
                self.scene.write_frames(tick..tick + 1, &mut frame);
                history.record(tick, &frame);
            }
            history
        };
        match self.operation {
            Operation::Record => race.enter(name, || move |watch| self.record(recorded_until(self.ticks.start), watch)),
            Operation::Tick => race.enter(name, || move |watch| self.tick(recorded_until(self.ticks.start), watch)),
            Operation::Shot => race.enter(name, || {
                let history = recorded_until(self.ticks.end);
                move |watch| watch.time(|| self.shoot(&history))
            }),
        }
    }

    /// Frames are posed just before their lap, so they are in the cache, as they are in a server that has just moved.
    fn record(&self, mut history: impl History, watch: &mut Stopwatch) -> f64 {
        let (hitboxes, mut frames) = (self.scene.hitboxes(), Vec::new());
        let ticks_per_lap = POSES_PER_LAP.div_ceil(hitboxes);
        for first in self.ticks.clone().step_by(ticks_per_lap) {
            self.scene.write_frames(first..self.ticks.end.min(first + ticks_per_lap), &mut frames);
            watch.time(|| frames.chunks(hitboxes).zip(first..).for_each(|(frame, tick)| history.record(tick, frame)));
        }
        history.shoot_all(self.shots)
    }

    fn shoot(&self, history: &impl History) -> f64 {
        let mut shares = self.shots.chunks(self.shots.len().div_ceil(self.threads));
        let own_share = shares.next().unwrap_or_default();
        std::thread::scope(|scope| {
            let others: Vec<_> = shares.map(|share| scope.spawn(|| history.shoot_all(share))).collect();
            history.shoot_all(own_share) + others.into_iter().map(|other| other.join().unwrap()).sum::<f64>()
        })
    }

    fn tick(&self, mut history: impl History, watch: &mut Stopwatch) -> f64 {
        let (mut frame, mut laps, mut checksum) = (Vec::new(), Vec::new(), 0.0);
        for (tick, shots) in self.ticks.clone().zip(self.shots.chunks(self.shots.len() / self.ticks.len())) {
            self.scene.write_frames(tick..tick + 1, &mut frame);
            checksum += watch.time(|| {
                history.record(tick, &frame);
                history.shoot_all(shots)
            });
            laps.push(watch.last_lap().as_nanos() as f64);
        }
        laps.sort_by(f64::total_cmp);
        let [p99, bytes] = self.tick_rows;
        watch.note(p99, laps[(laps.len() * 99).div_ceil(100) - 1]);
        let poses_in_window = self.scene.hitboxes() as f64 * self.scene.window * RATE;
        watch.note(bytes, history.byte_count() as f64 / poses_in_window);
        checksum
    }
}
