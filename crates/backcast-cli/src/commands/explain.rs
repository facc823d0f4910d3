//! `backcast explain`: why one shot ended as it did, and a capture of it.

use crate::arguments::{Explain, TextFormat};
use crate::output;
use crate::recording::Recording;
use crate::report::{JSON_VERSION, decimal, merged, outcome_json};
use crate::terminal::{self, counted};
use crate::trace::Watcher;
use crate::trace::fired::{Fired, Outcome};
use anyhow::{Context, Result, ensure};
use backcast::{Capture, Explanation, Hit, Rejection};
use serde_json::{Value, json};

pub fn run(arguments: &Explain) -> Result<()> {
    output::check_is_not_input(arguments.capture.as_deref(), &arguments.input.path)?;
    let recording = &Recording::open(&arguments.input)?;
    let (number, count, input) = (arguments.shot, recording.shot_count(), arguments.input.path.display());
    ensure!(number < count, "there is no shot {number}: {input} has {}, counted from 0", counted(count, "shot"));

    let (_, witness) = recording.play(|| Witness { recording, arguments, lines: Vec::new(), capture: None })?;
    if let Some(path) = &arguments.capture {
        let capture = witness.capture.with_context(|| {
            format!("shot {number} lies outside the window, so there is no world to capture; see --window")
        })?;
        output::write_file(path, |out| Ok(capture.save(out)?))?;
    }
    Ok(witness.lines.iter().try_for_each(terminal::say)?)
}

/// Waits for the shot in question.
struct Witness<'a> {
    recording: &'a Recording,
    arguments: &'a Explain,
    lines: Vec<String>,
    capture: Option<Capture>,
}

impl Watcher for Witness<'_> {
    fn shot(&mut self, shot: &Fired<'_>, outcome: &Outcome) -> Result<()> {
        if shot.number == self.arguments.shot {
            self.lines = match self.arguments.format {
                TextFormat::Text => as_text(self.recording, shot),
                TextFormat::Json => vec![terminal::json(&as_json(self.recording, shot, outcome))],
            };
            if self.arguments.capture.is_some() {
                self.capture = capture(self.recording, shot)?;
            }
        }
        Ok(())
    }
}

fn as_text(recording: &Recording, shot: &Fired<'_>) -> Vec<String> {
    let by = shot.shooter.map(|id| format!(" by {}", recording.describe_body(id))).unwrap_or_default();
    vec![
        format!("shot {}: {}", shot.number, recording.sentence(shot, shot.explain().as_ref())),
        format!("fired{by} at {:.3}, rewound by {:.3} to {:.3}", shot.time, shot.time - shot.seen_at, shot.seen_at),
        format!("without rewinding: {}", recording.describe_outcome(&shot.resolve_without_rewind())),
    ]
}

fn as_json(recording: &Recording, shot: &Fired<'_>, outcome: &Outcome) -> Value {
    let part = |owner, part, distance, point: [f32; 3]| {
        json!({
            "owner": owner,
            "hitbox": recording.hitbox_id(owner, part),
            "name": recording.hitbox_name(owner, part),
            "distance": decimal(distance),
            "point": point.map(decimal),
        })
    };
    let crossed = |hit: &Hit| part(hit.id, hit.part, hit.distance, hit.point);
    let explanation = shot.explain();
    let explanation: Option<&Explanation> = explanation.as_ref();
    let near_miss = explanation.and_then(|explanation| explanation.near_miss.as_ref()).map(|miss| {
        merged(part(miss.id, miss.part, miss.distance, miss.point), json!({ "time_offset": miss.time_offset }))
    });
    let passed_over = explanation.iter().flat_map(|explanation| &explanation.passed_over);
    let passed_over = passed_over.map(|part| merged(crossed(&part.hit), json!({ "reason": word_for(part.reason) })));
    let details = json!({
        "explanation": recording.sentence(shot, explanation),
        "shooter": shot.shooter,
        "time": shot.time,
        "rewound_to": shot.seen_at,
        "near_miss": near_miss,
        "behind": explanation.and_then(|explanation| explanation.behind.as_ref()).map(crossed),
        "passed_over": passed_over.collect::<Vec<_>>(),
        "without_rewind": outcome_json(recording, &shot.resolve_without_rewind()),
    });
    merged(merged(json!({ "version": JSON_VERSION, "shot": shot.number }), outcome_json(recording, outcome)), details)
}

fn word_for(reason: Rejection) -> &'static str {
    match reason {
        Rejection::Excluded => "excluded",
        Rejection::Category => "category",
        Rejection::Disabled => "disabled",
        Rejection::Despawned => "despawned",
        _ => "filter",
    }
}

/// The tracker as it is now, with this shot and the names of all that it holds.
fn capture(recording: &Recording, shot: &Fired<'_>) -> Result<Option<Capture>> {
    let Some(world) = &shot.rewind else { return Ok(None) };
    let mut capture = Capture::new(shot.tracker);
    capture.add_shot(world, shot.ray, shot.radius, &shot.filter)?;
    for id in shot.tracker.ids() {
        if let Some(name) = recording.body_name(id) {
            capture.set_name(id, None, name);
        }
        for part in (0..).take_while(|&part| shot.tracker.part_pose_at(id, part, shot.time).is_some()) {
            if let Some(name) = recording.hitbox_name(id, part) {
                capture.set_name(id, Some(part), name);
            }
        }
    }
    Ok(Some(capture))
}
