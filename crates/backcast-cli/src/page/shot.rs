//! One shot as `viewer/scene.js` reads it.

use super::encoding::corners;
use super::tracks::Tracks;
use crate::replayable::Replayable;
use crate::report::decimal;
use crate::trace::fired::{Fired, Outcome, Target};
use backcast::{Explanation, Hit};
use serde_json::{Value, json};

/// Also returns the id and the part that the shot hit, or nearly.
pub fn shot_json(
    replayable: &Replayable,
    tracks: &Tracks,
    shot: &Fired<'_>,
    outcome: &Outcome,
) -> (Value, Option<(u64, u32)>) {
    let (names, explanation) = (replayable.names_at(shot.number), shot.explain());
    let near_miss = explanation.as_ref().and_then(|explanation| explanation.near_miss.as_ref());
    let target = explanation.as_ref().and_then(Target::of);
    let described = target.as_ref().map(|&Target { id: owner, part, point }| {
        let bounds = shot.rewind.as_ref().and_then(|world| world.bounds(owner));
        json!({
            "body": owner.to_string(),
            "part": part,
            "bodyName": names.describe_body(owner),
            "partName": names.describe_part(owner, part),
            "point": point.map(decimal),
            "bounds": bounds.map(|bounds| corners(&bounds).map(decimal).collect::<Value>()),
        })
    });
    let would_hit =
        near_miss.and_then(|miss| Some(shot.rewind.as_ref()?.part_time(miss.id, miss.part)? + miss.time_offset?));
    let wall = |hit: &Hit| {
        let (point, normal) = (hit.point.map(decimal), hit.normal.map(|normal| normal.map(decimal)));
        json!({ "body": hit.id.to_string(), "part": hit.part, "point": point, "normal": normal })
    };
    // A card is read without the manual, so each number says what it is.
    let with_units = |explanation: &Explanation| {
        let duration = |time: f64| format!("{} ms", significant(1e3 * time * replayable.time_unit, 0));
        explanation.describe_with_units(|owner, part| names.describe_hitbox(shot, owner, part), length, duration)
    };
    let unrewound = shot.resolve_without_rewind();
    let value = json!({
        "number": shot.number,
        "time": tracks.page_time(shot.time),
        "serverClock": shot.time,
        "seenAt": tracks.page_time(shot.seen_at),
        "wouldHitAt": would_hit.map(|time| tracks.page_time(time)),
        "shooter": shot.shooter.map(|id| id.to_string()),
        "shooterName": shot.shooter.map(|id| names.describe_body(id)),
        "origin": shot.ray.origin().map(decimal),
        "translation": shot.ray.translation().map(decimal),
        "radius": decimal(shot.radius),
        "result": outcome.word(),
        "fraction": outcome.impact().map(|hit| decimal(hit.fraction)),
        "target": described,
        "wall": outcome.impact().filter(|_| outcome.victim().is_none()).map(wall),
        "gap": near_miss.map(|miss| [miss.point, miss.ray_point].map(|point| point.map(decimal))),
        "gapInWords": near_miss.map(|miss| length(miss.distance)),
        "sentence": explanation.as_ref().map_or_else(|| names.sentence(shot, None), with_units),
        "withoutRewind": names.describe_outcome(shot, &unrewound),
        "needsRewind": outcome.victim().is_some() && unrewound.victim().is_none(),
    });
    (value, target.map(|target| (target.id, target.part)))
}

/// No file says what its unit of length is.
fn length(value: f32) -> String {
    format!("{} units", significant(value.into(), 3))
}

/// With this many decimals, or with as many more as it takes to show that it is not zero.
fn significant(value: f64, decimals: usize) -> String {
    let needed = if value > 0.0 { (-value.log10()).ceil().clamp(0.0, 9.0) as usize } else { 0 };
    format!("{value:.*}", decimals.max(needed))
}
