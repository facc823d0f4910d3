//! `backcast explain`: why one shot ended as it did, and a capture of it.

use crate::arguments::{Explain, TextFormat};
use crate::bodies::part_count;
use crate::output;
use crate::replayable::{Names, Replayable};
use crate::report::{JSON_VERSION, decimal, merged, outcome_json};
use crate::terminal::{self, counted};
use crate::trace::Watcher;
use crate::trace::fired::{Fired, Outcome, Target};
use anyhow::{Context, Result, ensure};
use backcast::{Capture, Explanation, Hit, Rejection};
use serde_json::{Value, json};

pub fn run(arguments: &Explain) -> Result<()> {
    output::check_is_not_input(arguments.capture.as_deref(), &arguments.input.path)?;
    let replayable = &Replayable::open(&arguments.input)?;
    let (number, count, input) = (arguments.shot, replayable.shot_count(), arguments.input.path.display());
    if number >= count {
        replayable.check_is_sound()?;
    }
    ensure!(number < count, "there is no shot {number}: {input} has {}, counted from 0", counted(count, "shot"));

    let (_, witness) = replayable.play(|| Witness {
        names: replayable.names_at(number),
        arguments,
        lines: Vec::new(),
        capture: None,
    })?;
    if let Some(path) = &arguments.capture {
        let capture = witness.capture.with_context(|| {
            format!("shot {number} lies outside the window, so there is no world to capture; see --window")
        })?;
        output::write_file(path, |out| Ok(capture.save(out)?))?;
    }
    witness.lines.iter().try_for_each(terminal::say)?;
    replayable.check_is_sound()
}

/// Waits for the shot in question.
struct Witness<'a> {
    names: Names<'a>,
    arguments: &'a Explain,
    lines: Vec<String>,
    capture: Option<Capture>,
}

impl Watcher for Witness<'_> {
    fn shot(&mut self, shot: &Fired<'_>, outcome: &Outcome) -> Result<()> {
        if shot.number == self.arguments.shot {
            self.lines = match self.arguments.format {
                TextFormat::Text => as_text(self.names, shot),
                TextFormat::Json => vec![terminal::json(&as_json(self.names, shot, outcome))],
            };
            if self.arguments.capture.is_some() {
                self.capture = capture(self.names, shot)?;
            }
        }
        Ok(())
    }
}

fn as_text(names: Names<'_>, shot: &Fired<'_>) -> Vec<String> {
    let by = shot.shooter.map(|id| format!(" by {}", names.describe_body(id))).unwrap_or_default();
    let explanation = shot.explain();
    let rewound = |to: f64| format!("rewound by {:.3} to {to:.3}", shot.time - to);
    let mut lines = vec![
        format!("shot {}: {}", shot.number, names.sentence(shot, explanation.as_ref())),
        format!("fired{by} at {:.3}, {}", shot.time, rewound(shot.seen_at)),
    ];
    if let Some((owner, part, time)) = target(shot, explanation.as_ref()).filter(|target| target.2 != shot.seen_at) {
        lines.push(format!("but {} is {}", names.describe_hitbox(shot, owner, part), rewound(time)));
    }
    lines.push(format!("without rewinding: {}", names.describe_outcome(shot, &shot.resolve_without_rewind())));
    lines
}

/// The id and the part that a shot hit, or nearly, and the time at which it saw that. `and_at` can make this another than its own.
fn target(shot: &Fired<'_>, explanation: Option<&Explanation>) -> Option<(u64, u32, f64)> {
    let Target { id, part, .. } = Target::of(explanation?)?;
    Some((id, part, shot.rewind.as_ref()?.part_time(id, part)?))
}

fn as_json(names: Names<'_>, shot: &Fired<'_>, outcome: &Outcome) -> Value {
    let part = |owner, part, distance, point: [f32; 3]| {
        json!({
            "owner": owner,
            "hitbox": names.hitbox_id(owner, part),
            "name": names.hitbox(owner, part),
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
        "explanation": names.sentence(shot, explanation),
        "shooter": shot.shooter,
        "time": shot.time,
        "rewound_to": shot.seen_at,
        "target_rewound_to": target(shot, explanation).map(|(_, _, time)| time),
        "near_miss": near_miss,
        "behind": explanation.and_then(|explanation| explanation.behind.as_ref()).map(crossed),
        "passed_over": passed_over.collect::<Vec<_>>(),
        "without_rewind": outcome_json(names, &shot.resolve_without_rewind()),
    });
    merged(merged(json!({ "version": JSON_VERSION, "shot": shot.number }), outcome_json(names, outcome)), details)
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
fn capture(names: Names<'_>, shot: &Fired<'_>) -> Result<Option<Capture>> {
    let Some(world) = &shot.rewind else { return Ok(None) };
    let mut capture = Capture::new(shot.tracker);
    capture.add_shot_by(shot.shooter, shot.time, world, shot.ray, shot.radius, &shot.filter)?;
    for id in shot.tracker.ids().chain(shot.shooter) {
        names.of_body(id, part_count(shot.tracker, id)).for_each(|(part, name)| capture.set_name(id, part, name));
    }
    Ok(Some(capture))
}
