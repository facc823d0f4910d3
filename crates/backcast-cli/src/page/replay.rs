//! Watches a playback, and writes what it saw as the replay page.

use super::document::{self, REPLAY};
use super::encoding::corners;
use super::geometry;
use super::tracks::{Arrival, Tracks, pose_json};
use crate::recording::Recording;
use crate::report::{decimal, merged};
use crate::trace::Watcher;
use crate::trace::fired::{Fired, Outcome};
use crate::trace::playback::Played;
use anyhow::{Result, ensure};
use backcast::{Pose, Tracker};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::{ops::Range, path::Path};

/// Of data in a page. A browser holds it several times over, and refuses a string of 512 MiB.
const BYTE_LIMIT: usize = 200 << 20;
/// A capture does not tell when it was sampled, so the page holds its window at even steps: this many at most,
const CAPTURE_STEPS: usize = 240;
/// and fewer if they would come to more poses than this.
const CAPTURE_POSES: usize = 500_000;

/// Plays the recording and writes its page.
pub fn write(path: &Path, title: &str, recording: &Recording) -> Result<Played> {
    let (played, mut recorder) = recording.play(|| Recorder::new(recording))?;
    recorder.check_size()?;
    recorder.shots.sort_unstable();
    let about =
        json!({ "title": title, "span": [played.span.start, played.span.end], "probe": geometry::probe_json() });
    let shots: Vec<_> = recorder.shots.iter().map(|(_, shot)| shot.as_str()).collect();
    let world = merged(about, recorder.tracks.to_json(recording));
    document::write(path, &REPLAY, &format!(r#"{{"world":{world},"shots":[{}]}}"#, shots.join(",")))?;
    Ok(played)
}

struct Recorder<'a> {
    recording: &'a Recording,
    tracks: Tracks,
    /// Each shot's number and JSON.
    shots: Vec<(usize, String)>,
    shot_bytes: usize,
    /// Frames whose bucket bounds are not noted yet. They wait to the end of the window, as their bucket still grows.
    frames: VecDeque<f64>,
}

impl<'a> Recorder<'a> {
    fn new(recording: &'a Recording) -> Self {
        let mut tracks = Tracks::default();
        match recording {
            Recording::Trace { trace, .. } => {
                for owner in &trace.roster.owners {
                    for (hitbox, part) in trace.roster.hitboxes[owner.hitboxes.clone()].iter().zip(0..) {
                        // Past the limit, the first pose ends the playback with an error.
                        if tracks.byte_count() <= BYTE_LIMIT {
                            let geometry = tracks.geometries.add(&hitbox.shape);
                            tracks.add(owner.id, part, geometry);
                        }
                    }
                }
                let level = trace.level.as_ref().map(|level| (tracks.geometries.add_level(level), Pose::IDENTITY));
                tracks.statics.extend(level);
            }
            Recording::Capture(capture) => sample_window(capture.tracker(), &mut tracks),
        }
        Self { recording, tracks, shots: Vec::new(), shot_bytes: 0, frames: VecDeque::new() }
    }

    fn check_size(&self) -> Result<()> {
        let fits = self.tracks.byte_count() + self.shot_bytes <= BYTE_LIMIT;
        ensure!(fits, "the page would be over its limit of {} MiB; leave out --html", BYTE_LIMIT >> 20);
        Ok(())
    }

    fn sample_bounds_before(&mut self, tracker: &Tracker, time: f64) {
        while let Some(frame) = self.frames.pop_front_if(|frame| *frame < time) {
            tracker.at(frame).iter().for_each(|world| self.tracks.sample_bounds(world));
        }
    }
}

impl Watcher for Recorder<'_> {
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

    fn shot(&mut self, shot: &Fired<'_>, outcome: &Outcome) -> Result<()> {
        let mut value = shot_json(self.recording, shot, outcome);
        // A captured shot may see a world that no single time gives, as with `between` and `and_at`.
        if let (Recording::Capture(_), Some(world)) = (self.recording, &shot.rewind) {
            let poses = self.tracks.poses_in(shot.tracker, world);
            value["poses"] = poses.iter().map(|(track, pose)| json!([track, pose_json(pose)])).collect();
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

fn sample_window(tracker: &Tracker, tracks: &mut Tracks) {
    let Some(present) = tracker.now().and_then(|now| tracker.at(now).ok()) else { return };
    tracks.add_statics(tracker, &present, BYTE_LIMIT);
    let steps = (CAPTURE_POSES / tracks.poses_in(tracker, &present).len().max(1)).clamp(1, CAPTURE_STEPS);
    // After a rollback the window is shorter than it was set.
    let length = tracker.oldest().map_or(0.0, |oldest| present.time() - oldest).min(tracker.window());
    for step in (0..=steps).rev() {
        let time = present.time() - length * (step as f64 / steps as f64);
        tracker.at_clamped(time).iter().for_each(|world| tracks.sample_world(tracker, world));
    }
}

fn shot_json(recording: &Recording, shot: &Fired<'_>, outcome: &Outcome) -> Value {
    let explanation = shot.explain();
    let near_miss = explanation.as_ref().and_then(|explanation| explanation.near_miss.as_ref());
    let shielded = explanation.as_ref().and_then(|explanation| explanation.behind.as_ref());
    let target = outcome.victim().or(shielded).map(|hit| (hit.id, hit.part));
    let target = target.or(near_miss.map(|miss| (miss.id, miss.part))).map(|(owner, part)| {
        let bounds = shot.rewind.as_ref().and_then(|world| world.bounds(owner));
        json!({
            "body": owner.to_string(),
            "part": part,
            "name": recording.describe_hitbox(owner, part),
            "bounds": bounds.map(|bounds| corners(&bounds).map(decimal).collect::<Value>()),
        })
    });
    let unrewound = shot.resolve_without_rewind();
    json!({
        "number": shot.number,
        "time": shot.time,
        "seenAt": shot.seen_at,
        "shooter": shot.shooter.map(|id| id.to_string()),
        "origin": shot.ray.origin().map(decimal),
        "translation": shot.ray.translation().map(decimal),
        "radius": decimal(shot.radius),
        "result": outcome.word(),
        "fraction": outcome.impact().map(|hit| decimal(hit.fraction)),
        "target": target,
        "gap": near_miss.map(|miss| [miss.point, miss.ray_point].map(|point| point.map(decimal))),
        "sentence": recording.sentence(shot, explanation.as_ref()),
        "withoutRewind": recording.describe_outcome(&unrewound),
        "needsRewind": outcome.victim().is_some() && unrewound.victim().is_none(),
    })
}
