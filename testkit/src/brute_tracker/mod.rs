//! The tracker's twin. It keeps every sample for ever and tests every part, so it has no bounds to get wrong.

mod calls;
mod crossings;
mod explain;
mod history;
mod queries;
mod spans;
mod sweeps;

pub use calls::{Call, PartSpec, Posed};
pub use crossings::BruteCrossing;
pub use explain::{BruteExplanation, segment_distance};
pub use queries::{BruteFilter, BruteHit, BruteNearest, SeenPart, Selection, View, World};
pub use sweeps::Flight;

use backcast::Pose;
use history::{Gaps, History};
use std::collections::BTreeMap;

/// What a tracker should know.
#[derive(Clone, Debug)]
pub struct BruteTracker {
    window: f64,
    gaps: Gaps,
    span: Option<(f64, f64)>,
    refused: Vec<u64>,
    bodies: BTreeMap<u64, History>,
}

impl BruteTracker {
    /// An empty tracker.
    pub fn new(window: f64, rate: f64) -> Self {
        Self { window, gaps: Gaps { max_gap: window, rate }, span: None, refused: Vec::new(), bodies: BTreeMap::new() }
    }

    /// The first and last time that can be rewound to.
    pub fn span(&self) -> Option<(f64, f64)> {
        self.span
    }

    /// The ids that the last call must report, if it was `snapshot_each`.
    pub fn refused(&self) -> &[u64] {
        &self.refused
    }

    /// The tracked ids, in order.
    pub fn ids(&self) -> Vec<u64> {
        self.bodies.keys().copied().collect()
    }

    /// The number of parts of a tracked body.
    pub fn part_count(&self, id: u64) -> Option<usize> {
        self.bodies.get(&id).map(History::part_count)
    }

    /// Whether a body can be recorded: it is tracked, and neither static nor retired.
    pub fn can_move(&self, id: u64) -> bool {
        self.bodies.get(&id).is_some_and(|body| body.fixed.is_none() && body.retired.is_none())
    }

    /// The latest time that a body was given.
    pub fn clock(&self, id: u64) -> Option<f64> {
        self.bodies.get(&id)?.clock
    }

    /// Every time within the window at which a body was sampled, changed or died.
    pub fn events(&self) -> Vec<f64> {
        let (oldest, _) = self.span().unwrap_or_default();
        self.bodies.values().flat_map(History::events).filter(|&time| time >= oldest).collect()
    }

    /// Makes the call and returns true, or returns false if a tracker must refuse it.
    pub fn apply(&mut self, call: &Call) -> bool {
        self.refused.clear();
        let allowed = self.allows(call);
        if allowed {
            self.perform(call);
            if let Some(time) = call.time() {
                let (oldest, now) = self.span.unwrap_or((f64::NEG_INFINITY, time));
                let is_event = matches!(call, Call::SetBody(..) | Call::Despawn(..) | Call::Retire(..));
                let longest = if is_event { 2.0 * self.window } else { self.window };
                self.span = Some((oldest.max(time - longest), now.max(time)));
            }
            let oldest = self.span().map_or(f64::NEG_INFINITY, |span| span.0);
            self.bodies.retain(|_, body| body.retired.is_none_or(|time| time > oldest));
        }
        allowed
    }

    /// The root's pose, or a part's, and whether `time` was in range.
    pub fn pose_at(&self, id: u64, part: Option<usize>, time: f64) -> Option<(Pose, bool)> {
        let body = self.bodies.get(&id).filter(|body| !time.is_nan() && part.unwrap_or(0) < body.part_count())?;
        let oldest = self.span().map_or(f64::NEG_INFINITY, |span| span.0);
        let (stance, in_range) = body.clamped(time, oldest)?;
        let pose =
            part.map_or(stance.root, |part| stance.place(part, &body.parts_at(body.earliest(oldest).max(time))[part]));
        Some((pose, in_range))
    }

    fn allows(&self, call: &Call) -> bool {
        let time = call.time().unwrap_or(f64::MAX);
        let in_order = |id| {
            let body = self.bodies.get(&id)?;
            (body.retired.is_none() && body.clock.is_none_or(|latest| time >= latest)).then_some(body)
        };
        let moving = |id| in_order(id).filter(|_| self.can_move(id));
        let recordable = |Posed { id, root, locals, .. }: &Posed| {
            let counted = |body: &History| locals.as_ref().is_none_or(|locals| locals.len() == body.part_count());
            moving(*id).is_some_and(counted) && locals.iter().flatten().chain([root]).all(|p| p.validate().is_ok())
        };
        let sound = |parts: &[PartSpec]| !parts.is_empty() && parts.iter().all(|p| p.offset.validate().is_ok());
        let allowed = match call {
            Call::Track(id, parts) => !self.bodies.contains_key(id) && sound(parts),
            Call::TrackStatic(id, parts, at) => !self.bodies.contains_key(id) && sound(parts) && at.validate().is_ok(),
            Call::Snapshot(posed, _) => recordable(posed),
            Call::SnapshotMany(frame, _) => {
                frame.iter().all(|posed| recordable(posed) && frame.iter().filter(|p| p.id == posed.id).count() == 1)
            }
            Call::SetBody(id, parts, _) => in_order(*id).is_some_and(|b| b.part_count() == parts.len()) && sound(parts),
            Call::MarkTeleport(id)
            | Call::Hold(id, _)
            | Call::Despawn(id, _)
            | Call::Retire(id, _)
            | Call::Reset(id) => moving(*id).is_some(),
            Call::Untrack(id) => self.bodies.contains_key(id),
            Call::RollBack(to) => self.span.is_some_and(|(oldest, now)| (oldest..=now).contains(to)),
            Call::SetMaxGap(gap) => *gap > 0.0,
            Call::SnapshotEach(..) | Call::Advance(_) | Call::Clear => true,
        };
        allowed && time.is_finite()
    }

    fn perform(&mut self, call: &Call) {
        let gaps = self.gaps;
        match *call {
            Call::Track(id, ref parts) => drop(self.bodies.insert(id, History::new(parts, None))),
            Call::TrackStatic(id, ref parts, pose) => drop(self.bodies.insert(id, History::new(parts, Some(pose)))),
            Call::Snapshot(ref posed, time) => self.body(posed.id).record(posed, time, gaps),
            Call::SnapshotMany(ref frame, time) => frame.iter().for_each(|p| self.body(p.id).record(p, time, gaps)),
            Call::SnapshotEach(ref frame, time) => {
                for (index, posed) in frame.iter().enumerate() {
                    let is_repeat = frame[..index].iter().any(|earlier| earlier.id == posed.id);
                    if !is_repeat && self.allows(&Call::Snapshot(posed.clone(), time)) {
                        self.body(posed.id).record(posed, time, gaps);
                    } else {
                        self.refused.push(posed.id);
                    }
                }
            }
            Call::Hold(id, time) => self.body(id).hold(id, time, gaps),
            Call::RollBack(time) => {
                let (oldest, _) = self.span.expect("the call was allowed");
                self.bodies.values_mut().for_each(|body| body.roll_back(time, oldest));
                self.span = Some((oldest, time));
            }
            Call::MarkTeleport(id) => self.body(id).teleporting = true,
            Call::SetBody(id, ref parts, time) => self.body(id).set_parts(parts, time),
            Call::Despawn(id, time) => self.body(id).die(time),
            Call::Retire(id, time) => {
                self.body(id).die(time);
                self.body(id).retired = Some(time);
            }
            Call::Reset(id) => *self.body(id) = History::new(self.body(id).parts_at(f64::INFINITY), None),
            Call::Untrack(id) => drop(self.bodies.remove(&id)),
            Call::Advance(_) => {}
            Call::SetMaxGap(gap) => self.gaps.max_gap = gap,
            Call::Clear => *self = Self { gaps, ..Self::new(self.window, gaps.rate) },
        }
    }

    fn body(&mut self, id: u64) -> &mut History {
        self.bodies.get_mut(&id).expect("the call was allowed")
    }
}
