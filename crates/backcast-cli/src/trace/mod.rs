//! Reads a trace: the files of a recorded match, as people really save them.
//!
//! This module imports nothing from the rest of the program, so that the fuzzer can include it by path.

mod cells;
mod events;
pub mod fired;
mod level;
pub mod limits;
pub mod lines;
mod numbers;
pub mod playback;
mod poses;
mod server;
mod shapes;
mod shots;
mod table;

use anyhow::{Result, anyhow};
pub use level::{Level, coordinate};
use lines::Lines;
pub use shapes::Roster;
pub use shots::Shot;
use std::io::Read;

pub const SHAPES: &str = "shapes.csv";
pub const POSES: &str = "poses.csv";
pub const SHOTS: &str = "shots.csv";
pub const EVENTS: &str = "events.csv";
pub const LEVEL: &str = "level.obj";

/// Where a trace's files come from.
pub trait Source {
    /// Opens a file from its start, or gives `None` if the trace has no such file.
    fn open(&self, name: &str) -> Result<Option<Box<dyn Read + '_>>>;

    /// What a message calls this file.
    fn label(&self, name: &str) -> String;
}

/// All of a trace but its poses, which are read as it plays.
pub struct Trace {
    pub roster: Roster,
    /// In the order of the file.
    pub shots: Vec<Shot>,
    pub level: Option<Level>,
    /// What was odd but had one plain meaning.
    pub warnings: Vec<String>,
    events: Vec<events::Event>,
}

impl Trace {
    pub fn read(source: &dyn Source) -> Result<Self> {
        let mut warnings = Vec::new();
        let roster = Roster::read(required(source, SHAPES)?, &mut warnings)?;
        let shots = shots::read(required(source, SHOTS)?, &roster, &mut warnings)?;
        let events = optional(source, EVENTS)?.map(|lines| events::read(lines, &roster, &mut warnings)).transpose()?;
        let level = optional(source, LEVEL)?.map(Level::read).transpose()?;
        Ok(Self { roster, shots, level, warnings, events: events.unwrap_or_default() })
    }
}

fn optional<'a>(source: &'a dyn Source, name: &str) -> Result<Option<Lines<'a>>> {
    source.open(name)?.map(|reader| Lines::new(source.label(name), reader)).transpose()
}

fn required<'a>(source: &'a dyn Source, name: &str) -> Result<Lines<'a>> {
    optional(source, name)?
        .ok_or_else(|| anyhow!("{} is missing: a trace needs {SHAPES}, {POSES} and {SHOTS}", source.label(name)))
}
