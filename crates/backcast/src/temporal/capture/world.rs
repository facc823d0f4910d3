//! A tracker within a capture: the calls that would record its window again.
//!
//! Loading makes those calls, so a file meets every check that a caller does, and holds nothing that depends on how a
//! release stores samples.

use crate::error::Result;
use crate::file::{Decoder, Encoder, invalid};
use crate::math::Pose;
use crate::shape::{ShapeReader, ShapeWriter};
use crate::simd::LANES;
use crate::temporal::body::Layout;
use crate::temporal::history::Arrival;
use crate::temporal::track::{State, Trace};
use crate::temporal::{Body, Config, Part, Tracker};
use rustc_hash::FxHashMap;

const SNAPSHOT: u8 = 0;
const SNAPSHOT_PARTS: u8 = 1;
const MARK_TELEPORT: u8 = 2;
const SET_BODY: u8 = 3;
const DESPAWN: u8 = 4;
const RETIRE: u8 = 5;

#[derive(Clone, Copy)]
enum Call<'a> {
    /// With the key's index.
    Snapshot(usize),
    MarkTeleport,
    SetBody(&'a Layout),
    Despawn,
    Retire,
}

pub(super) fn encode(tracker: &Tracker, out: &mut Encoder) {
    let horizon = tracker.horizon();
    let mut tracks: Vec<Trace<'_>> = tracker.tracks.iter().flatten().map(|track| tracker.trace(track)).collect();
    tracks.sort_unstable_by_key(|track| track.id);
    let (mut bodies, mut numbers) = (Vec::new(), FxHashMap::default());
    for body in tracks.iter().flat_map(|trace| trace.track.bodies_since(horizon)) {
        numbers.entry(std::ptr::from_ref(body)).or_insert_with(|| {
            bodies.push(body);
            bodies.len() as u64 - 1
        });
    }
    let number = |body: &Layout| numbers[&std::ptr::from_ref(body)];

    out.put((tracker.window(), tracker.now()));
    let mut shapes = ShapeWriter::default();
    out.put_list(bodies.into_iter(), |out, body| {
        out.put_list(body.parts.iter(), |out, part| encode_part(out, part, &mut shapes))
    });
    out.put_list(tracks.iter(), |out, track| {
        out.put((track.id, number(track.body_at(horizon))));
        out.put((track.state == State::Static).then(|| track.history.key(0).root));
        out.put_list(calls(track, horizon).into_iter(), |out, (time, call)| {
            out.put(time);
            match call {
                Call::Snapshot(index) => encode_snapshot(out, track, index),
                Call::MarkTeleport => out.put(MARK_TELEPORT),
                Call::SetBody(body) => out.put((SET_BODY, number(body))),
                Call::Despawn => out.put(DESPAWN),
                Call::Retire => out.put(RETIRE),
            }
        });
    });
}

/// The calls that give a body its history from `horizon` on, in order.
fn calls<'a>(track: &'a Trace<'_>, horizon: f64) -> Vec<(f64, Call<'a>)> {
    let mut calls = Vec::new();
    let first = track.history.index_at(horizon).unwrap_or(0);
    for index in (first..track.history.len()).filter(|_| track.state != State::Static) {
        let key = track.history.key(index);
        let made_by: &[Call<'_>] = match key.arrival {
            Arrival::Death if index == first => &[Call::Snapshot(index), Call::Despawn],
            Arrival::Death => &[Call::Despawn],
            Arrival::Jump if index > first => &[Call::MarkTeleport, Call::Snapshot(index)],
            Arrival::Jump | Arrival::Blend => &[Call::Snapshot(index)],
        };
        calls.extend(made_by.iter().map(|&call| (key.time, call)));
    }
    let changes = track.past_bodies_since(horizon).iter().zip(track.bodies_since(horizon).skip(1));
    calls.extend(changes.map(|(&(time, _), body)| (time, Call::SetBody(body))));
    calls.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
    match track.state {
        State::Jumping => calls.push((track.clock, Call::MarkTeleport)),
        State::Retired => calls.push((track.clock, Call::Retire)),
        _ => {}
    }
    calls
}

fn encode_snapshot(out: &mut Encoder, track: &Trace<'_>, index: usize) {
    let (root, locals) = (track.history.key(index).root, track.history.locals(index));
    if locals.is_empty() {
        return out.put((SNAPSHOT, root));
    }
    out.put((SNAPSHOT_PARTS, root));
    out.put_list(0..track.body.0.parts.len(), |out, part| out.put(locals[part / LANES].pose(part % LANES)));
}

fn encode_part(out: &mut Encoder, part: &Part, shapes: &mut ShapeWriter) {
    shapes.write(out, &part.shape);
    out.put((part.offset, (part.category, part.enabled)));
}

fn decode_part(input: &mut Decoder<'_>, shapes: &mut ShapeReader) -> Result<Part> {
    let (shape, (offset, (category, enabled))) = (shapes.read(input)?, input.take()?);
    Ok(Part::new(shape).offset(offset).category(category).enabled(enabled))
}

pub(super) fn decode(input: &mut Decoder<'_>) -> Result<Tracker> {
    let (window, now): (f64, Option<f64>) = input.take()?;
    // With the least rate, memory follows the samples that the file holds. With the clock set first, they all fall in
    // one bucket, so the work does too.
    let mut tracker = Tracker::new(Config::new(window, f64::MIN_POSITIVE))?;
    now.map_or(Ok(()), |now| tracker.advance(now))?;
    let mut shapes = ShapeReader::default();
    let bodies = input.take_list(|input| input.take_list(|input| decode_part(input, &mut shapes)).map(Body::from))?;
    let take_body = |input: &mut Decoder<'_>| {
        let body = usize::try_from(input.take::<u64>()?).ok().and_then(|number| bodies.get(number));
        body.cloned().ok_or_else(|| invalid("it names a body that it does not hold"))
    };
    input.take_list(|input| {
        let (id, body) = (input.take()?, take_body(input)?);
        match input.take()? {
            Some(pose) => tracker.track_static(id, body, pose)?,
            None => tracker.track(id, body)?,
        }
        input.take_list(|input| {
            let (time, call): (f64, u8) = input.take()?;
            if !now.is_some_and(|now| time <= now) {
                return Err(invalid("it holds a time beyond its own clock"));
            }
            match call {
                SNAPSHOT => tracker.snapshot(id, input.take()?, time),
                SNAPSHOT_PARTS => {
                    tracker.snapshot_parts(id, input.take()?, &input.take_list(Decoder::take::<Pose>)?, time)
                }
                MARK_TELEPORT => tracker.mark_teleport(id),
                SET_BODY => tracker.set_body(id, take_body(input)?, time),
                DESPAWN => tracker.despawn(id, time),
                RETIRE => tracker.retire(id, time),
                other => Err(invalid(format_args!("it holds a call of the unknown kind {other}"))),
            }
        })
    })?;
    Ok(tracker)
}
