//! Opening and playing whatever a command was given.

use super::recording::Recording;
use super::stored_shot;
use crate::arguments::Input;
use crate::folder::{Folder, is_trace_file};
use crate::terminal;
use crate::trace::fired::Outcome;
use crate::trace::playback::{self, Played};
use crate::trace::{Settings, Trace, Watcher};
use anyhow::{Context, Result, ensure};
use backcast::Capture;
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

/// In seconds.
const DEFAULT_WINDOW: f64 = 1.0;
const RECORDING_MAGIC: &[u8] = b"BKCTRECD";

pub struct Replayable {
    pub form: Form,
    /// How many seconds one unit of its time is.
    pub time_unit: f64,
}

pub enum Form {
    Trace { trace: Box<Trace>, folder: Folder, settings: Settings },
    Capture(Box<Capture>),
    Recording(Box<Recording>),
}

impl Replayable {
    pub fn open(input: &Input) -> Result<Self> {
        Self::open_with_longer_window(input, 0.0)
    }

    /// A trace or a recording is played with `extra` seconds more of history than its server had.
    pub fn open_with_longer_window(input: &Input, extra: f64) -> Result<Self> {
        let (path, shown, time_unit) = (&input.path, input.path.display(), input.time_unit);
        if path.is_dir() {
            let window = input.window.unwrap_or(DEFAULT_WINDOW / time_unit) + extra / time_unit;
            let settings = Settings { window, rewind: input.rewind, buckets: input.buckets };
            return Ok(Self { time_unit, ..Self::open_trace(path, settings)? });
        }
        let mut magic = Vec::new();
        let file = File::open(path).and_then(|file| {
            (&file).take(RECORDING_MAGIC.len() as u64).read_to_end(&mut magic)?;
            Ok(file)
        });
        let file = file.with_context(|| format!("cannot read {shown}"))?;
        ensure!(!is_trace_file(path), "{shown} is one file of a trace; give the folder that holds it");
        let is_recording = magic == RECORDING_MAGIC;
        let check_has_no_settings = |kind: &str| {
            let has_settings = input.window.is_some() || input.rewind.is_some() || input.buckets.is_some();
            ensure!(
                !has_settings,
                "{shown} is a {kind}, which has its own window and rewinds and needs no buckets; leave those options out"
            );
            Ok(())
        };
        let form = if is_recording {
            check_has_no_settings("recording")?;
            Form::Recording(Box::new(Recording::open(shown.to_string(), &magic, file, extra / time_unit)?))
        } else {
            let capture = Capture::load(BufReader::new(magic.as_slice().chain(file)));
            let capture = capture.with_context(|| shown.to_string())?;
            check_has_no_settings("capture")?;
            Form::Capture(Box::new(capture))
        };
        Ok(Self { form, time_unit })
    }

    pub fn open_trace(path: &Path, settings: Settings) -> Result<Self> {
        let folder = Folder::new(path)?;
        let trace = Trace::read(&folder)?;
        trace.warnings.iter().for_each(|warning| terminal::note(format_args!("warning: {warning}")));
        Ok(Self { form: Form::Trace { trace: Box::new(trace), folder, settings }, time_unit: 1.0 })
    }

    pub fn shot_count(&self) -> usize {
        match &self.form {
            Form::Trace { trace, .. } => trace.shots.len(),
            Form::Capture(capture) => capture.shots().len(),
            Form::Recording(recording) => recording.played.shot_count(),
        }
    }

    pub fn play<W: Watcher>(&self, new_watcher: impl Fn() -> W) -> Result<(Played, W)> {
        match &self.form {
            Form::Trace { trace, folder, settings } => playback::play(trace, folder, settings, new_watcher),
            Form::Capture(capture) => play_capture(capture, new_watcher()),
            Form::Recording(recording) => recording.play(new_watcher()),
        }
    }

    /// [`Self::play`] with nobody watching.
    pub fn resolve_shots(&self) -> Result<Played> {
        match &self.form {
            Form::Recording(recording) => Ok(recording.played.clone()),
            _ => Ok(self.play(|| ())?.0),
        }
    }

    /// Gives `visit` each shot's number and outcome, in order.
    pub fn for_each_outcome(
        &self,
        played: &Played,
        mut visit: impl FnMut(usize, &Outcome) -> Result<()>,
    ) -> Result<()> {
        match &self.form {
            Form::Recording(recording) => recording.for_each_outcome(visit),
            _ => played.outcomes.iter().enumerate().try_for_each(|(number, outcome)| visit(number, outcome)),
        }
    }

    /// A damaged recording plays as far as it is sound. A command gives its results for that much, and then this error.
    pub fn check_is_sound(&self) -> Result<()> {
        if let Form::Recording(recording) = &self.form { recording.check_is_sound() } else { Ok(()) }
    }
}

fn play_capture<W: Watcher>(capture: &Capture, mut watcher: W) -> Result<(Played, W)> {
    let tracker = capture.tracker();
    let now = tracker.now().unwrap_or(0.0);
    let mut played = Played { span: tracker.oldest().unwrap_or(now - tracker.window())..now, ..Played::default() };
    for shot in capture.shots() {
        let outcome = stored_shot::play(&shot, &mut played, &mut watcher)?;
        played.outcomes.push(outcome);
    }
    watcher.finished(tracker);
    Ok((played, watcher))
}
