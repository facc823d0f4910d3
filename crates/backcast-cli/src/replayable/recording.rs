//! A recording's file. Opening plays it once, to learn its names and its length. Nothing is kept for each tick or shot.

use super::stored_shot;
use crate::folder::progress;
use crate::terminal::{self, counted};
use crate::trace::Watcher;
use crate::trace::fired::{Fired, Outcome};
use crate::trace::playback::Played;
use anyhow::{Context, Result, anyhow};
use backcast::{Change, Error, Playback, Played as Event, PlayedTick};
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, Write};

/// Each name that something has had, with the number of the first shot after it was given.
type NameHistory = Vec<(usize, String)>;

pub struct Recording {
    /// As it was played when it was opened, without the outcomes.
    pub played: Played,
    label: String,
    file: File,
    /// The file's length when it was opened. Its server may still be writing.
    length: u64,
    extra_window: f64,
    /// By id and part.
    names: HashMap<(u64, Option<u32>), NameHistory>,
    damage: Option<Error>,
}

enum Ending {
    Whole { has_more: bool },
    CutShort,
    LostCalls,
    Damaged(Error),
}

impl Recording {
    /// `start` is what was read of `file` already.
    pub fn open(label: String, start: &[u8], file: File, extra_window: f64) -> Result<Self> {
        let (file, length) = rereadable(start, file).with_context(|| format!("cannot read {label}"))?;
        let (played, mut names) = (Played::default(), HashMap::<_, NameHistory>::new());
        let recording = Self { played, label, file, length, extra_window, names: HashMap::new(), damage: None };
        let (played, ending) = recording.read("reading", &mut (), |key, shots, name| {
            let known = names.entry(key).or_default();
            if known.last().is_none_or(|(_, last)| last != name) {
                known.push((shots, name.to_owned()));
            }
        })?;
        let warn = |what: &str| terminal::note(format_args!("warning: {} {what}", recording.label));
        let mut damage = None;
        match ending {
            Ending::Whole { has_more: false } => {}
            Ending::Whole { has_more: true } => warn("goes on after the end of its recording; the rest is not played"),
            Ending::CutShort => warn(&format!(
                "is cut short, as by a crash; it plays up to its last whole block, after {}",
                counted(played.shot_count(), "shot")
            )),
            Ending::LostCalls => warn(&format!(
                "is not whole, as its recorder was not updated for many windows; it plays all that it has, with {}",
                counted(played.shot_count(), "shot")
            )),
            Ending::Damaged(error) => damage = Some(error),
        }
        let recording = Self { played, names, damage, ..recording };
        if recording.played.frames == 0 && recording.played.shot_count() == 0 {
            recording.check_is_sound()?;
        }
        Ok(recording)
    }

    pub fn play<W: Watcher>(&self, mut watcher: W) -> Result<(Played, W)> {
        let (played, _) = self.read("replaying", &mut watcher, |_, _, _| {})?;
        Ok((played, watcher))
    }

    pub fn for_each_outcome(&self, visit: impl FnMut(usize, &Outcome) -> Result<()>) -> Result<()> {
        struct Outcomes<F>(F);
        impl<F: FnMut(usize, &Outcome) -> Result<()>> Watcher for Outcomes<F> {
            fn shot(&mut self, shot: &Fired<'_>, outcome: &Outcome) -> Result<()> {
                self.0(shot.number, outcome)
            }
        }
        // A bar would be drawn between the rows.
        self.read("", &mut Outcomes(visit), |_, _, _| {}).map(drop)
    }

    /// The name that held when a shot was fired, or else the first that was given after it.
    pub fn name(&self, id: u64, part: Option<u32>, shot: usize) -> Option<&str> {
        let names = self.names.get(&(id, part))?;
        Some(&names[names.partition_point(|&(first_shot, _)| first_shot <= shot).saturating_sub(1)].1)
    }

    pub fn check_is_sound(&self) -> Result<()> {
        let Some(error) = &self.damage else { return Ok(()) };
        Err(anyhow!(
            "{}: {error}; it plays only up to there, with {}",
            self.label,
            counted(self.played.shot_count(), "shot")
        ))
    }

    /// `named` gets each name, with its id and part and the number of shots before it.
    fn read(
        &self,
        activity: &'static str,
        watcher: &mut impl Watcher,
        mut named: impl FnMut((u64, Option<u32>), usize, &str),
    ) -> Result<(Played, Ending)> {
        (&self.file).rewind().with_context(|| format!("cannot read {}", self.label))?;
        let bar = if activity.is_empty() { indicatif::ProgressBar::hidden() } else { progress(self.length, activity) };
        let mut reader = BufReader::with_capacity(1 << 16, bar.wrap_read((&self.file).take(self.length)));
        let mut playback = Playback::with_longer_window(&mut reader, self.extra_window).context(self.label.clone())?;
        let (mut played, mut last_frame) = (Played::default(), None);
        let ending = loop {
            match playback.advance() {
                Ok(Some(Event::Tick(tick))) => {
                    count_frames(&tick, &mut played, &mut last_frame);
                    watcher.tick(tick.tracker(), tick.changes())?;
                }
                Ok(Some(Event::Shot(shot))) => _ = stored_shot::play(&shot, &mut played, watcher)?,
                Ok(Some(Event::Name { id, part, name })) => named((id, part), played.shot_count(), name),
                Ok(Some(_)) => {}
                Ok(None) => {
                    if playback.has_lost_calls() {
                        break Ending::LostCalls;
                    }
                    let is_whole = !playback.is_cut_short();
                    break if is_whole {
                        Ending::Whole { has_more: reader.read(&mut [0])? > 0 }
                    } else {
                        Ending::CutShort
                    };
                }
                Err(error @ Error::InvalidFile(_)) => break Ending::Damaged(error),
                Err(error) => return Err(error).with_context(|| format!("cannot read {}", self.label)),
            }
        };
        Ok((played, ending))
    }
}

/// The file and its length. What comes through a pipe is kept in a temporary file.
fn rereadable(start: &[u8], mut file: File) -> io::Result<(File, u64)> {
    if !file.metadata()?.is_file() {
        let mut copy = tempfile::tempfile()?;
        copy.write_all(start)?;
        io::copy(&mut file, &mut copy)?;
        file = copy;
    }
    file.metadata().map(|metadata| (file, metadata.len()))
}

/// A frame is a time at which a body was sampled. One that is played again after a rollback counts once.
fn count_frames(tick: &PlayedTick<'_>, played: &mut Played, last_frame: &mut Option<f64>) {
    for change in tick.changes() {
        match *change {
            Change::Snapshot { time, .. } if last_frame.is_none_or(|last| time > last) => {
                let span = if played.frames == 0 { time..time } else { played.span.clone() };
                (played.span, *last_frame) = (span.start.min(time)..span.end.max(time), Some(time));
                played.frames += 1;
            }
            Change::Clear if tick.tracker().now() < last_frame.map(|last| last - tick.tracker().window()) => {
                *last_frame = None;
            }
            _ => {}
        }
    }
}
