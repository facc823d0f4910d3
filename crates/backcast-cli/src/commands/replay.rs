//! `backcast replay`: every shot's outcome.

use crate::arguments::{Replay, TableFormat};
use crate::replayable::Replayable;
use crate::{output, page, report};
use anyhow::Result;
use std::io::{self, BufWriter, Write};

pub fn run(arguments: &Replay) -> Result<()> {
    output::check_is_not_input(arguments.html.as_deref(), &arguments.input.path)?;
    let replayable = Replayable::open(&arguments.input)?;
    let played = match &arguments.html {
        Some(path) => page::replay::write(path, &page::title_of(&arguments.input.path), &replayable)?,
        None => replayable.resolve_shots()?,
    };
    let mut out = BufWriter::new(io::stdout().lock());
    match arguments.format {
        TableFormat::Csv => report::write_csv(&mut out, &replayable, &played)?,
        TableFormat::Json => report::write_json(&mut out, &replayable, &played)?,
    }
    out.flush()?;
    report::note_summary(&played, replayable.time_unit);
    replayable.check_is_sound()
}
