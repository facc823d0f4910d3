//! Outcomes as CSV and JSON, and a playback's summary.

use crate::replayable::{Names, Replayable};
use crate::terminal::{self, counted};
use crate::trace::fired::Outcome;
use crate::trace::playback::Played;
use anyhow::Result;
use serde_json::{Map, Value, json};
use std::io::Write;
use std::time::Duration;

/// Rises when a field of any command's JSON changes its meaning or goes away.
pub const JSON_VERSION: u32 = 1;

pub fn write_csv(out: &mut impl Write, replayable: &Replayable, played: &Played) -> Result<()> {
    writeln!(out, "shot,result,owner,hitbox,distance,x,y,z")?;
    replayable.for_each_outcome(played, |number, outcome| {
        write!(out, "{number},{},", outcome.word())?;
        match outcome.victim() {
            Some(hit) => write!(out, "{},{},", hit.id, replayable.names().hitbox_id(hit.id, hit.part))?,
            None => write!(out, ",,")?,
        }
        match outcome.impact().map(|hit| (hit.distance, hit.point)) {
            Some((distance, [x, y, z])) => writeln!(out, "{distance:.4},{x:.4},{y:.4},{z:.4}")?,
            None => writeln!(out, ",,,")?,
        }
        Ok(())
    })
}

/// One object, written a shot a line so that it never has to be whole in memory.
pub fn write_json(out: &mut impl Write, replayable: &Replayable, played: &Played) -> Result<()> {
    let counts: Map<_, _> = tally(played).map(|(word, count)| (word.into(), count.into())).collect();
    write!(out, r#"{{"version":{JSON_VERSION},"summary":{},"shots":["#, Value::from(counts))?;
    replayable.for_each_outcome(played, |number, outcome| {
        let shot = merged(json!({ "shot": number }), outcome_json(replayable.names_at(number), outcome));
        Ok(write!(out, "{}\n{}", if number > 0 { "," } else { "" }, terminal::json(&shot))?)
    })?;
    Ok(writeln!(out, "\n]}}")?)
}

pub fn outcome_json(names: Names<'_>, outcome: &Outcome) -> Value {
    let (victim, impact) = (outcome.victim(), outcome.impact());
    json!({
        "result": outcome.word(),
        "owner": victim.map(|hit| hit.id),
        "hitbox": victim.map(|hit| names.hitbox_id(hit.id, hit.part)),
        "name": victim.and_then(|hit| names.hitbox(hit.id, hit.part)),
        "distance": impact.map(|hit| decimal(hit.distance)),
        "point": impact.map(|hit| hit.point.map(decimal)),
    })
}

/// The fields of one object, then those of another.
pub fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}

/// The `f64` that prints as this `f32` does: 0.1, not 0.10000000149011612.
pub fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(value.into())
}

pub fn note_summary(played: &Played, time_unit: f64) {
    let counts = tally(played).filter(|&(word, count)| count > 0 || matches!(word, "hit" | "miss"));
    let counts: Vec<_> = counts.map(|(word, count)| format!("{count} {word}")).collect();
    terminal::note(format_args!("{}: {}", counted(played.shot_count(), "shot"), counts.join(", ")));
    if played.frames > 0 {
        // A recording's playback cannot tell the tracker's share of a frame from that of reading it.
        let per_frame = Some(microseconds_each(played.recording, played.frames as usize)).filter(|&cost| cost > 0.0);
        terminal::note(format_args!(
            "{} over {:.1} s; {}{:.2} µs to resolve a shot",
            counted(played.frames as usize, "frame"),
            (played.span.end - played.span.start) * time_unit,
            per_frame.map(|cost| format!("{cost:.2} µs to record a frame, ")).unwrap_or_default(),
            microseconds_each(played.resolving, played.shot_count()),
        ));
    }
    if played.counts[Outcome::TooOld.kind()] > 0 {
        terminal::note("a longer --window would resolve the shots that are too_old");
    }
}

pub fn microseconds_each(total: Duration, count: usize) -> f64 {
    total.as_secs_f64() * 1e6 / count.max(1) as f64
}

fn tally(played: &Played) -> impl Iterator<Item = (&'static str, usize)> {
    Outcome::WORDS.into_iter().zip(played.counts)
}
