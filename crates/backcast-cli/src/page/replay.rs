//! Watches a playback, and writes what it saw as the replay page.

use super::document::{self, REPLAY};
use super::geometry;
use super::shot::shot_json;
use super::stored_world::StoredWorld;
use super::tracks::{Arrival, BYTE_LIMIT, Tracks};
use crate::replayable::{Form, Replayable};
use crate::report::merged;
use crate::trace::fired::{Fired, Outcome};
use crate::trace::playback::Played;
use crate::trace::{Trace, Watcher};
use anyhow::{Result, ensure};
use backcast::{Change, Pose, Tracker};
use serde_json::json;
use std::collections::VecDeque;
use std::{ops::Range, path::Path};

/// Plays the match and writes its page.
pub fn write(path: &Path, title: &str, replayable: &Replayable) -> Result<Played> {
    let (played, mut page) = replayable.play(|| Page::new(replayable))?;
    page.check_size()?;
    page.shots.sort_unstable();
    let span = page.span.unwrap_or([played.span.start, played.span.end].map(|time| page.tracks.page_time(time)));
    let about = json!({ "title": title, "span": span, "probe": geometry::probe_json() });
    let shots: Vec<_> = page.shots.iter().map(|(_, shot)| shot.as_str()).collect();
    let world = merged(about, page.tracks.to_json(replayable.names()));
    document::write(path, &REPLAY, format_args!(r#"{{"world":{world},"shots":[{}]}}"#, shots.join(",")))?;
    Ok(played)
}

struct Page<'a> {
    replayable: &'a Replayable,
    tracks: Tracks,
    /// It stays empty for a trace.
    stored: StoredWorld,
    /// Each shot's number and JSON.
    shots: Vec<(usize, String)>,
    shot_bytes: usize,
    /// Frames whose bucket bounds are not noted yet. They wait to the end of the window, as their bucket still grows.
    frames: VecDeque<f64>,
    /// For a recording, whose clock may start over: the first and the last of the page's times.
    span: Option<[f64; 2]>,
}

impl<'a> Page<'a> {
    fn new(replayable: &'a Replayable) -> Self {
        let (mut tracks, mut stored) = (Tracks::new(replayable.time_unit), StoredWorld::default());
        match &replayable.form {
            Form::Trace { trace, .. } => add_roster(trace, &mut tracks),
            Form::Capture(capture) => stored = StoredWorld::of_capture(capture.tracker(), &mut tracks),
            Form::Recording(_) => {}
        }
        Self { replayable, tracks, stored, shots: Vec::new(), shot_bytes: 0, frames: VecDeque::new(), span: None }
    }

    fn check_size(&self) -> Result<()> {
        let fits = self.tracks.byte_count() + self.shot_bytes <= BYTE_LIMIT;
        ensure!(fits, "the page would be over its limit of {} MiB; leave out --html", BYTE_LIMIT >> 20);
        Ok(())
    }

    fn sample_bounds_before(&mut self, tracker: &Tracker, time: f64) {
        let Form::Trace { trace, .. } = &self.replayable.form else { return };
        while let Some(frame) = self.frames.pop_front_if(|frame| *frame < time) {
            let owners = || trace.roster.owners.iter().map(|owner| &owner.id);
            tracker.at(frame).iter().for_each(|world| self.tracks.sample_bounds(world, owners()));
        }
    }
}

/// A hitbox's track has the number of its place in the roster.
fn add_roster(trace: &Trace, tracks: &mut Tracks) {
    for owner in &trace.roster.owners {
        for (hitbox, part) in trace.roster.hitboxes[owner.hitboxes.clone()].iter().zip(0..) {
            // Past the limit, the first pose ends the playback with an error.
            if !tracks.is_full() {
                let geometry = tracks.geometries.add(&hitbox.shape);
                tracks.add(owner.id, part, geometry);
            }
        }
    }
    if let Some(level) = &trace.level {
        let geometry = tracks.geometries.add_level(level);
        tracks.add_static(geometry, Pose::IDENTITY, f64::NEG_INFINITY);
    }
}

impl Watcher for Page<'_> {
    fn before_frame(&mut self, tracker: &Tracker, time: f64) {
        self.sample_bounds_before(tracker, time - tracker.window());
        self.frames.push_back(time);
    }

    fn posed(&mut self, hitbox: usize, time: f64, pose: Pose, is_jump: bool) -> Result<()> {
        self.check_size()?;
        self.tracks.sample(hitbox, time, pose, if is_jump { Arrival::Jump } else { Arrival::Blend });
        Ok(())
    }

    fn died(&mut self, hitboxes: Range<usize>, time: f64) -> Result<()> {
        self.check_size()?;
        hitboxes.for_each(|hitbox| self.tracks.sample(hitbox, time, Pose::IDENTITY, Arrival::Vanish));
        Ok(())
    }

    fn tick(&mut self, tracker: &Tracker, changes: &[Change]) -> Result<()> {
        let Form::Recording(_) = self.replayable.form else { return Ok(()) };
        self.stored.follow(tracker, changes, &mut self.tracks);
        if let Some((oldest, now)) = tracker.oldest().zip(tracker.now()) {
            // The bucket at the start of the window has stopped growing.
            tracker.at(oldest).iter().for_each(|world| self.tracks.sample_bounds(world, self.stored.present()));
            let sampled =
                changes.iter().map(|change| if let Change::Snapshot { time, .. } = change { *time } else { now });
            let [start, end] = [sampled.fold(now, f64::min).max(oldest), now].map(|time| self.tracks.page_time(time));
            self.span = Some(self.span.map_or([start, end], |[first, last]| [first.min(start), last.max(end)]));
        }
        self.check_size()
    }

    fn shot(&mut self, shot: &Fired<'_>, outcome: &Outcome) -> Result<()> {
        let (mut value, target) = shot_json(self.replayable, &self.tracks, shot, outcome);
        if let (Form::Capture(_) | Form::Recording(_), Some(world), Some(target)) =
            (&self.replayable.form, &shot.rewind, target)
        {
            value["poses"] = self.stored.as_seen(shot.tracker, (world, shot.ray), target, &mut self.tracks);
        }
        let text = value.to_string();
        self.shot_bytes += text.len();
        self.shots.push((shot.number, text));
        self.check_size()
    }

    fn finished(&mut self, tracker: &Tracker) {
        self.sample_bounds_before(tracker, f64::INFINITY);
    }
}
