//! `backcast replay`: every shot's outcome.

use crate::arguments::{Replay, TableFormat};
use crate::recording::Recording;
use crate::{output, page, report};
use anyhow::Result;
use std::io::{self, BufWriter, Write};

pub fn run(arguments: &Replay) -> Result<()> {
    output::check_is_not_input(arguments.html.as_deref(), &arguments.input.path)?;
    let recording = Recording::open(&arguments.input)?;
    let played = match &arguments.html {
        Some(path) => page::replay::write(path, &page::title_of(&arguments.input.path), &recording)?,
        None => recording.play(|| ())?.0,
    };
    let mut out = BufWriter::new(io::stdout().lock());
    match arguments.format {
        TableFormat::Csv => report::write_csv(&mut out, &recording, &played)?,
        TableFormat::Json => report::write_json(&mut out, &recording, &played)?,
    }
    out.flush()?;
    report::note_summary(&played);
    Ok(())
}
