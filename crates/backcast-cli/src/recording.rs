//! A trace or a capture behind one interface: play it, and name what it holds.

use crate::arguments::Input;
use crate::folder::{Folder, is_trace_file};
use crate::terminal;
use crate::trace::fired::{Fired, Outcome};
use crate::trace::playback::{self, Played};
use crate::trace::{Settings, Trace, Watcher};
use anyhow::{Context, Result, ensure};
use backcast::{Capture, Explanation};
use std::fs::File;
use std::io::BufReader;
use std::path::Path;
use std::time::Instant;

const DEFAULT_WINDOW: f64 = 1.0;

pub enum Recording {
    Trace { trace: Box<Trace>, folder: Folder, settings: Settings },
    Capture(Box<Capture>),
}

impl Recording {
    pub fn open(input: &Input) -> Result<Self> {
        let (path, shown) = (&input.path, input.path.display());
        if path.is_dir() {
            let window = input.window.unwrap_or(DEFAULT_WINDOW);
            return Self::open_trace(path, Settings { window, rewind: input.rewind, buckets: input.buckets });
        }
        let file = File::open(path).with_context(|| format!("cannot read {shown}"))?;
        ensure!(!is_trace_file(path), "{shown} is one file of a trace; give the folder that holds it");
        let capture = Capture::load(BufReader::new(file)).with_context(|| shown.to_string())?;
        let has_settings = input.window.is_some() || input.rewind.is_some() || input.buckets.is_some();
        ensure!(!has_settings, "{shown} is a capture, which has its own window, rewinds and buckets; leave them out");
        Ok(Self::Capture(Box::new(capture)))
    }

    pub fn open_trace(path: &Path, settings: Settings) -> Result<Self> {
        let folder = Folder::new(path)?;
        let trace = Trace::read(&folder)?;
        trace.warnings.iter().for_each(|warning| terminal::note(format_args!("warning: {warning}")));
        Ok(Self::Trace { trace: Box::new(trace), folder, settings })
    }

    pub fn shot_count(&self) -> usize {
        match self {
            Self::Trace { trace, .. } => trace.shots.len(),
            Self::Capture(capture) => capture.shots().len(),
        }
    }

    pub fn play<W: Watcher>(&self, new_watcher: impl Fn() -> W) -> Result<(Played, W)> {
        match self {
            Self::Trace { trace, folder, settings } => playback::play(trace, folder, settings, new_watcher),
            Self::Capture(capture) => play_capture(capture, new_watcher()),
        }
    }

    /// The `id` in `shapes.csv`. A capture has only the part's number.
    pub fn hitbox_id(&self, owner: u64, part: u32) -> u64 {
        match self {
            Self::Trace { trace, .. } => trace.roster.part(owner, part).map_or(part.into(), |hitbox| hitbox.id),
            Self::Capture(_) => part.into(),
        }
    }

    pub fn hitbox_name(&self, owner: u64, part: u32) -> Option<&str> {
        let name = match self {
            Self::Trace { trace, .. } => trace.roster.part(owner, part).map(|hitbox| hitbox.name.as_str()),
            Self::Capture(capture) => capture.name(owner, Some(part)),
        };
        name.filter(|name| !name.is_empty())
    }

    /// The name that the files give a body, if any.
    pub fn body_name(&self, id: u64) -> Option<&str> {
        match self {
            Self::Trace { trace, .. } => {
                (trace.level.is_some() && id == trace.roster.level_id()).then_some("the level")
            }
            Self::Capture(capture) => capture.name(id, None),
        }
    }

    pub fn describe_body(&self, id: u64) -> String {
        self.body_name(id).map_or_else(|| format!("owner {id}"), String::from)
    }

    /// Such as "head of owner 7".
    pub fn describe_hitbox(&self, owner: u64, part: u32) -> String {
        let body = self.describe_body(owner);
        match self.hitbox_name(owner, part) {
            Some(name) => format!("{name} of {body}"),
            None if self.is_static(owner) => body,
            None => format!("hitbox {} of {body}", self.hitbox_id(owner, part)),
        }
    }

    /// Why the shot ended as it did.
    pub fn sentence(&self, shot: &Fired<'_>, explanation: Option<&Explanation>) -> String {
        let (seen_at, now) = (shot.seen_at, shot.tracker.now().unwrap_or(shot.time));
        match explanation {
            Some(explanation) => explanation.describe(|owner, part| self.describe_hitbox(owner, part)),
            None if seen_at < now => {
                let (age, window) = (now - seen_at, shot.tracker.window());
                format!("too old: it looks {age:.3} s into the past, but the window keeps {window} s")
            }
            None => format!("too new: it looks {:.3} s beyond the newest frame", seen_at - now),
        }
    }

    /// An outcome in a few words.
    pub fn describe_outcome(&self, outcome: &Outcome) -> String {
        match outcome {
            Outcome::Hit(hit) => format!("hit {}", self.describe_hitbox(hit.id, hit.part)),
            Outcome::Blocked(hit) => format!("blocked by {}", self.describe_hitbox(hit.id, hit.part)),
            other => other.word().replace('_', " "),
        }
    }

    fn is_static(&self, id: u64) -> bool {
        match self {
            Self::Trace { trace, .. } => id == trace.roster.level_id(),
            Self::Capture(capture) => capture.tracker().is_static(id),
        }
    }
}

fn play_capture<W: Watcher>(capture: &Capture, mut watcher: W) -> Result<(Played, W)> {
    let tracker = capture.tracker();
    let now = tracker.now().unwrap_or(0.0);
    let mut played = Played { span: tracker.oldest().unwrap_or(now - tracker.window())..now, ..Played::default() };
    for (number, shot) in capture.shots().enumerate() {
        let start = Instant::now();
        let rewind = shot.rewind();
        let fired = Fired {
            number,
            tracker,
            time: now,
            seen_at: rewind.time(),
            rewind: Some(rewind),
            shooter: None,
            filter: shot.filter(),
            ray: shot.ray(),
            radius: shot.radius(),
        };
        let outcome = fired.resolve();
        played.resolving += start.elapsed();
        watcher.shot(&fired, &outcome)?;
        played.outcomes.push(outcome);
    }
    watcher.finished(tracker);
    Ok((played, watcher))
}
