//! Rolling back, and recording bones less often than roots, each beside plain recording of the same match.

use super::field::{BOB_PERIOD, WINDOW, add_statics, movers, play, probe};
use super::{Case, compare, count};
use crate::rewind::figure::Figure;
use crate::rewind::history::History;
use crate::rewind::ours::{Backcast, Calls};
use crate::rewind::scene::{Scene, time_of};
use crate::runner::{Runner, Stopwatch};
use backcast::{Pose, Snapshot, Tracker};
use std::hint::black_box;
use std::ops::Range;

/// Players, and the side of their square in metres.
const CROWDS: [(usize, f32); 2] = [(10, 40.0), (1000, 316.0)];
const ROLLED_BACK: usize = 8;
/// Slow bones come on every tick that is a multiple of this.
const BONE_PERIOD: usize = 4;
/// Two seconds are recorded before the clock starts.
const FIRST_TICK: usize = 121;
/// A round records about this many samples.
const SAMPLES: usize = 240_000;

pub(super) fn run(runner: &mut Runner) {
    for (players, side) in CROWDS {
        let name = format!("{players}x16");
        let (players, samples) = runner.size((players, SAMPLES), (players.min(20), 800));
        let ticks = FIRST_TICK..FIRST_TICK + (samples / players).next_multiple_of(ROLLED_BACK);
        let scene = Scene::new(Figure::runner(), players, side, WINDOW, ticks.end);
        let (game, samples) = (Match { scene: &scene, ticks: ticks.clone() }, players * ticks.len());
        for (name, period) in [(name.clone(), 1), (format!("{name}-slow-bones"), BONE_PERIOD)] {
            let game = &game;
            compare(runner, (&name, "rollback"), samples, |case| move |watch| game.replay(case, period, watch));
        }
        let mut race = runner.race(&name, "root-only", samples / BONE_PERIOD * (BONE_PERIOD - 1));
        race.enter("backcast", || |watch| game.record_between_bones(1, watch));
        race.enter("backcast-root-only", || |watch| game.record_between_bones(BONE_PERIOD, watch));
        race.run();
        let mut race = runner.race(&name, "slow-bones", samples);
        race.enter("backcast", || |watch| game.record(1, watch));
        race.enter("backcast-slow-bones", || |watch| game.record(BONE_PERIOD, watch));
        race.run();
    }
    few_among_many(runner);
}

/// Ten movers are rolled back and recorded again, beside bodies that rest and statics.
fn few_among_many(runner: &mut Runner) {
    const MOVERS: usize = 10;
    let (crowd, laps) = (count(runner, 100_000), count(runner, 1000));
    compare(runner, ("many-at-rest", "rollback"), laps * ROLLED_BACK * MOVERS, |case| {
        let (bodies, end) = (case.pick(MOVERS, crowd), 20 * BOB_PERIOD + 1);
        let mut tracker = movers(bodies);
        add_statics(&mut tracker, bodies..2 * bodies);
        play(&mut tracker, MOVERS, 1..end);
        move |watch| {
            watch.time(|| {
                for _ in 0..laps {
                    tracker.roll_back(time_of(end - ROLLED_BACK - 1)).unwrap();
                    play(&mut tracker, MOVERS, end - ROLLED_BACK..end);
                }
            });
            probe(&tracker, time_of(end - 1))
        }
    });
}

/// Players whose bones are recorded in their root's frame.
struct Match<'a> {
    scene: &'a Scene,
    /// The ticks that are timed. The last has bones at every rate.
    ticks: Range<usize>,
}

impl Match<'_> {
    fn record(&self, period: usize, watch: &mut Stopwatch) -> f64 {
        self.round(period, |tracker, lap| watch.time(|| self.play(tracker, lap, period, 0)))
    }

    /// Times only the ticks on which slow bones do not come.
    fn record_between_bones(&self, period: usize, watch: &mut Stopwatch) -> f64 {
        self.round(period, |tracker, lap| {
            for first in lap.step_by(BONE_PERIOD) {
                let bones = first + BONE_PERIOD - 1;
                watch.time(|| self.play(tracker, first..bones, period, 0));
                self.play(tracker, bones..bones + 1, period, 0);
            }
        })
    }

    /// The hard case first records each lap with a wrong guess, and is timed for undoing that as well.
    fn replay(&self, case: Case, period: usize, watch: &mut Stopwatch) -> f64 {
        if case == Case::Plain {
            return self.record(period, watch);
        }
        self.round(period, |tracker, lap| {
            self.play(tracker, lap.clone(), period, 3);
            watch.time(|| {
                tracker.roll_back(time_of(lap.start - 1)).unwrap();
                self.play(tracker, lap, period, 0);
            });
        })
    }

    /// Gives `lap` the timed ticks, a few at a time. The checksum is of shots at the last one.
    fn round(&self, period: usize, mut lap: impl FnMut(&mut Tracker, Range<usize>)) -> f64 {
        let mut ours = Backcast::new(self.scene, Calls::Batched);
        self.play(&mut ours.tracker, 0..self.ticks.start, period, 0);
        for first in self.ticks.clone().step_by(ROLLED_BACK) {
            // A server has just worked its roots out, so they are in the cache.
            let roots = &self.scene.roots[first * self.scene.bodies..][..ROLLED_BACK * self.scene.bodies];
            black_box(roots.iter().map(|root| root.position()[0]).sum::<f32>());
            lap(&mut ours.tracker, first..first + ROLLED_BACK);
        }
        let mut shots = self.scene.shots(self.ticks.end - 1, 1000);
        shots.iter_mut().for_each(|shot| shot.time = time_of(self.ticks.end - 1));
        ours.shoot_all(&shots)
    }

    /// Records a frame at each tick, with bones every `period` ticks. A guess is of the state `stale` ticks before.
    fn play(&self, tracker: &mut Tracker, ticks: Range<usize>, period: usize, stale: usize) {
        let Scene { figure, bodies, roots, .. } = self.scene;
        for tick in ticks {
            let has_bones = tick.is_multiple_of(period);
            let snapshot = |(id, &root): (usize, &Pose)| match has_bones {
                true => Snapshot::with_parts(id as u64, root, figure.poses(tick - stale + id)),
                false => Snapshot::root_only(id as u64, root),
            };
            let roots = &roots[(tick - stale) * bodies..][..*bodies];
            tracker.snapshot_many(roots.iter().enumerate().map(snapshot), time_of(tick)).unwrap();
        }
    }
}
