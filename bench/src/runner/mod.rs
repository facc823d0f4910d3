//! Runs contenders in turns, keeps each one's best round, and checks that their answers agree.
//!
//! A suite is a function that holds one race per scene and operation:
//!
//! ```text
//! let mut race = runner.race("uniform-10k", "ray", rays.len());
//! race.enter("parry", || {
//!     let tree = build(&boxes);                          // runs once, and only if this contender is selected
//!     move |watch| watch.time(|| cast(&tree, rays))      // one round; returns the checksum
//! });
//! race.run();
//! ```

mod options;
mod stopwatch;

pub use options::Options;
pub use stopwatch::Stopwatch;

use crate::report::{Results, Row};
use std::time::Duration;

/// Rivals round differently, so sums of their distances differ a little.
const CHECKSUM_TOLERANCE: f64 = 1e-3;

/// A variant that takes this many times as long as its contender's fastest is not behind by noise, and drops out.
const HOPELESS: f64 = 1.25;

/// After this many rounds, only each contender's fastest variant goes on.
const TRIAL_ROUNDS: usize = 2;

/// One run of one suite.
#[derive(Debug)]
pub struct Runner {
    suite: &'static str,
    options: Options,
    results: Results,
    disagreements: Vec<String>,
}

impl Runner {
    /// A runner that has measured nothing yet.
    pub fn new(suite: &'static str, options: Options) -> Self {
        Self { suite, options, results: Results::default(), disagreements: Vec::new() }
    }

    /// `full`, or `small` in a run that only checks agreement.
    pub fn size<T>(&self, full: T, small: T) -> T {
        if self.options.small { small } else { full }
    }

    /// Whether this row is selected. Ask before making costly input; a race that is not selected does nothing.
    pub fn wants(&self, scene: &str, operation: &str) -> bool {
        self.options.scenes.includes(scene) && self.options.operations.includes(operation)
    }

    /// Opens a race in which a round handles `items` items.
    pub fn race<'a>(&'a mut self, scene: &'a str, operation: &'a str, items: usize) -> Race<'a> {
        Race { runner: self, scene, operation, items, entries: Vec::new() }
    }

    /// Everything measured so far.
    pub fn results(&self) -> &Results {
        &self.results
    }

    /// An error if contenders disagreed, or if nothing was selected.
    pub fn verdict(&self) -> Result<(), String> {
        if !self.disagreements.is_empty() {
            Err(format!("the checksums differ, so the work was not the same:\n{}", self.disagreements.join("\n")))
        } else if self.results.rows.is_empty() {
            Err("the filters select nothing; a run with --small shows every name".into())
        } else {
            Ok(())
        }
    }
}

/// The contenders for one scene and operation.
#[must_use = "a race does nothing until it is run"]
pub struct Race<'a> {
    runner: &'a mut Runner,
    scene: &'a str,
    operation: &'a str,
    items: usize,
    entries: Vec<Entry<'a>>,
}

struct Entry<'a> {
    name: String,
    round: Box<dyn FnMut(&mut Stopwatch) -> f64 + 'a>,
    best: Duration,
    checksum: f64,
    notes: Vec<(&'static str, f64)>,
}

fn contender_of(name: &str) -> &str {
    name.split_once('/').map_or(name, |(contender, _variant)| contender)
}

impl<'a> Race<'a> {
    /// Adds a contender, if it is selected: `set_up` runs now, and returns what runs a round and gives its checksum.
    ///
    /// A library that can do the job in several ways enters each as `contender/variant`, the likeliest first. All must
    /// agree, and the fastest is reported.
    pub fn enter<Round: FnMut(&mut Stopwatch) -> f64 + 'a>(&mut self, name: &str, set_up: impl FnOnce() -> Round) {
        let selected = &self.runner.options.contenders;
        if self.runner.wants(self.scene, self.operation)
            && (selected.includes(name) || selected.includes(contender_of(name)))
        {
            let round = Box::new(set_up());
            self.entries.push(Entry { name: name.into(), round, best: Duration::MAX, checksum: 0.0, notes: vec![] });
        }
    }

    /// Runs the rounds and records the results.
    pub fn run(mut self) {
        let mut first_answer = None;
        for round in 0..self.runner.options.rounds {
            if round == TRIAL_ROUNDS {
                self.keep_fastest_variants();
            }
            for index in 0..self.entries.len() {
                self.take_turn(index, &mut first_answer);
            }
        }
        self.keep_fastest_variants();
        let mut progress = Vec::new();
        for entry in &self.entries {
            let ns = entry.best.as_nanos() as f64 / self.items as f64;
            progress.push(format!("{} {ns:.1}", entry.name));
            for &(operation, value) in [(self.operation, ns)].iter().chain(&entry.notes) {
                self.runner.results.rows.push(Row {
                    suite: self.runner.suite.into(),
                    scene: self.scene.into(),
                    operation: operation.into(),
                    contender: contender_of(&entry.name).into(),
                    value,
                    checksum: entry.checksum,
                });
            }
        }
        if !progress.is_empty() {
            eprintln!("{} {}, ns: {}", self.scene, self.operation, progress.join(", "));
        }
    }

    /// Leaves one entry for each contender, in the place of its first.
    fn keep_fastest_variants(&mut self) {
        let mut kept: Vec<Entry> = Vec::new();
        for entry in self.entries.drain(..) {
            match kept.iter_mut().find(|other| contender_of(&other.name) == contender_of(&entry.name)) {
                Some(other) if entry.best < other.best => *other = entry,
                Some(_) => {}
                None => kept.push(entry),
            }
        }
        self.entries = kept;
    }

    fn take_turn(&mut self, index: usize, first_answer: &mut Option<(String, f64)>) {
        let contender = contender_of(&self.entries[index].name);
        let variants = self.entries.iter().filter(|entry| contender_of(&entry.name) == contender);
        let fastest = variants.map(|entry| entry.best).fold(Duration::MAX, Duration::min);
        let entry = &mut self.entries[index];
        // A small run is for the answers, so there every variant finishes.
        let unlimited = self.runner.options.small || fastest == entry.best;
        let limit = if unlimited { Duration::MAX } else { fastest.mul_f64(HOPELESS) };
        if entry.best != Duration::MAX && entry.best > limit {
            return;
        }

        let mut watch = Stopwatch::new(limit);
        let checksum = (entry.round)(&mut watch);
        entry.best = entry.best.min(watch.elapsed);
        if watch.is_beaten() {
            return;
        }
        entry.checksum = checksum;
        for (operation, value) in watch.notes {
            match entry.notes.iter_mut().find(|(known, _)| *known == operation) {
                Some((_, least)) => *least = least.min(value),
                None => entry.notes.push((operation, value)),
            }
        }

        let (first, expected) = first_answer.get_or_insert_with(|| (entry.name.clone(), checksum));
        let agrees = (checksum - *expected).abs() <= CHECKSUM_TOLERANCE * expected.abs();
        let fault = format!("{} {}: {first} {expected}, {} {checksum}", self.scene, self.operation, entry.name);
        if !agrees && !self.runner.disagreements.contains(&fault) {
            self.runner.disagreements.push(fault);
        }
    }
}
