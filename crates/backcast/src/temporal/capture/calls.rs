//! A tracker within a capture: the calls that would record its window again.
//!
//! Loading makes those calls, so a file meets every check that a caller does, and holds nothing that depends on how a
//! release stores samples.

use crate::error::Result;
use crate::file::{Decoder, Encoder, invalid};
use crate::math::Pose;
use crate::shape::{ShapeReader, ShapeWriter};
use crate::simd::LANES;
use crate::temporal::body::{Body, Layout, Part, State, TrackedBody};
use crate::temporal::config::Config;
use crate::temporal::history::{Arrival, History, SampleKind, StoredSample};
use crate::temporal::tracker::Tracker;
use crate::temporal::world::World;
use rustc_hash::FxHashMap;

const SNAPSHOT: u8 = 0;
const SNAPSHOT_PARTS: u8 = 1;
const MARK_TELEPORT: u8 = 2;
const SET_BODY: u8 = 3;
const DESPAWN: u8 = 4;
const RETIRE: u8 = 5;
const SNAPSHOT_ROOT_ONLY: u8 = 6;

#[derive(Clone, Copy)]
enum Call<'a> {
    Snapshot(StoredSample<'a>),
    MarkTeleport,
    SetBody(&'a Layout),
    Despawn,
    Retire,
}

pub(super) fn encode(world: &World, out: &mut Encoder) {
    let (clock, oldest) = (&world.clock, world.clock.oldest());
    let mut bodies: Vec<&TrackedBody> = world.iter().collect();
    bodies.sort_unstable_by_key(|body| body.id);
    let (mut layouts, mut numbers) = (Vec::new(), FxHashMap::default());
    for (layout, _) in bodies.iter().flat_map(|body| body.timeline.since(oldest)) {
        numbers.entry(std::ptr::from_ref(layout)).or_insert_with(|| {
            layouts.push(layout);
            layouts.len() as u64 - 1
        });
    }
    let number = |layout: &Layout| numbers[&std::ptr::from_ref(layout)];

    out.put((world.config.window, clock.has_started().then_some(clock.now())));
    out.put(clock.has_started().then_some(oldest).filter(|&oldest| oldest > clock.now() - world.config.window));
    let mut shapes = ShapeWriter::default();
    out.put_list(layouts.into_iter(), |out, layout| {
        out.put_list(layout.parts.iter(), |out, part| encode_part(out, part, &mut shapes))
    });
    out.put_list(bodies.into_iter(), |out, body| {
        out.put((body.id, number(body.timeline.at(oldest))));
        out.put((body.life.state() == State::Static).then(|| body.history.root(0).pose));
        out.put_list(calls(body, oldest).into_iter(), |out, (time, call)| {
            out.put(time);
            match call {
                Call::Snapshot(sample) => encode_snapshot(out, sample, body.part_count()),
                Call::MarkTeleport => out.put(MARK_TELEPORT),
                Call::SetBody(layout) => out.put((SET_BODY, number(layout))),
                Call::Despawn => out.put(DESPAWN),
                Call::Retire => out.put(RETIRE),
            }
        });
    });
}

/// The calls that give a body its history from `oldest` on, in order.
fn calls(body: &TrackedBody, oldest: f64) -> Vec<(f64, Call<'_>)> {
    let mut calls = Vec::new();
    let can_move = body.life.state() != State::Static;
    for (sample, arrival) in samples_since(&body.history, oldest).filter(|_| can_move) {
        let made_by: &[Call<'_>] = match (arrival, calls.is_empty()) {
            (Arrival::Death, true) => &[Call::Snapshot(sample), Call::Despawn],
            (Arrival::Death, false) => &[Call::Despawn],
            (Arrival::Jump, false) => &[Call::MarkTeleport, Call::Snapshot(sample)],
            (Arrival::Jump | Arrival::Blend, _) => &[Call::Snapshot(sample)],
        };
        calls.extend(made_by.iter().map(|&call| (sample.root.time, call)));
    }
    let changes = body.timeline.since(oldest).zip(body.timeline.since(oldest).skip(1));
    calls.extend(changes.map(|((_, time), (layout, _))| (time, Call::SetBody(layout))));
    calls.sort_by(|a, b| (a.0 + 0.0).total_cmp(&(b.0 + 0.0)));
    match body.life.state() {
        State::Teleporting => calls.push((body.life.latest(), Call::MarkTeleport)),
        State::Retired => calls.push((body.life.latest(), Call::Retire)),
        _ => {}
    }
    calls
}

/// The samples that any time from `oldest` on needs, each with how the body arrives there from the one before.
fn samples_since(history: &History, oldest: f64) -> impl Iterator<Item = (StoredSample<'_>, Arrival)> {
    let first = history.index_at(oldest);
    let ((anchor, jumps), first) = (first.map_or((0, false), |first| history.anchor_of(first)), first.unwrap_or(0));
    let needed =
        (anchor..).zip(history.samples_from(anchor)).filter(move |&(index, _)| index == anchor || index >= first);
    needed
        .map(move |(index, sample)| (sample, if jumps && index == first { Arrival::Jump } else { sample.root.arrival }))
}

fn encode_snapshot(out: &mut Encoder, StoredSample { root, given_locals, .. }: StoredSample<'_>, parts: usize) {
    match root.kind {
        SampleKind::Plain => out.put((SNAPSHOT, root.pose)),
        SampleKind::RootOnly => out.put((SNAPSHOT_ROOT_ONLY, root.pose)),
        SampleKind::Jointed => {
            out.put((SNAPSHOT_PARTS, root.pose));
            out.put_list(0..parts, |out, part| out.put(given_locals[part / LANES].pose(part % LANES)));
        }
    }
}

fn encode_part(out: &mut Encoder, part: &Part, shapes: &mut ShapeWriter) {
    shapes.write(out, &part.shape);
    out.put((part.offset, (part.category, part.enabled)));
}

fn decode_part(input: &mut Decoder<'_>, shapes: &mut ShapeReader) -> Result<Part> {
    let (shape, (offset, (category, enabled))) = (shapes.read(input)?, input.take()?);
    Ok(Part::new(shape).offset(offset).category(category).enabled(enabled))
}

pub(super) fn decode(input: &mut Decoder<'_>, version: u32) -> Result<Tracker> {
    let (window, now): (f64, Option<f64>) = input.take()?;
    let oldest = if version >= 2 { input.take()? } else { None };
    // With the least rate, memory follows the samples that the file holds. With the clock set first, they all fall in
    // one bucket, so the work does too.
    let config = Config::new(window, f64::MIN_POSITIVE);
    let mut tracker = now.map_or_else(|| Tracker::new(config), |now| Tracker::with_clock(config, now, oldest))?;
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
                SNAPSHOT_ROOT_ONLY if version >= 2 => tracker.snapshot_root_only(id, input.take()?, time),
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
