//! Turns a trace's rows and events into calls on a tracker, one frame at a time.

use super::contents::Trace;
use super::events::{Event, Kind};
use super::memory;
use super::poses::Row;
use super::settings::Settings;
use super::shapes::Roster;
use super::watcher::Watcher;
use anyhow::{Result, bail};
use backcast::{Body, Change, Config, Part, Pose, Snapshot, Tracker};
use std::collections::VecDeque;
use std::time::{Duration, Instant};

/// With the least rate, a history takes no room ahead of its samples.
const RATE: f64 = f64::MIN_POSITIVE;
/// What one frame can add for each hitbox, with room to spare: new parts, first samples, and a leaf in a new bucket.
const NEW_BYTES_PER_HITBOX: usize = 2048;
/// The library's limit for one body.
const MAX_SAMPLES: usize = 65_536;

#[derive(Clone, Copy, Default)]
struct OwnerState {
    is_dead: bool,
    jumps_next: bool,
    is_in_frame: bool,
    gained_a_hitbox: bool,
}

pub struct Server<'a> {
    pub tracker: Tracker,
    /// Spent in the tracker's recording calls.
    pub recording: Duration,
    roster: &'a Roster,
    events: &'a [Event],
    owners: Vec<OwnerState>,
    /// The owners that the current frame has rows for.
    frame: Vec<usize>,
    /// The same, for the watcher.
    changes: Vec<Change>,
    /// By hitbox, as are the next.
    poses: Vec<Pose>,
    /// The time and line of the row that gave the pose.
    origins: Vec<Option<(f64, u64)>>,
    /// What the program held before the tracker had a sample.
    bytes_before: usize,
    /// The times of the frames in the window.
    window_frames: VecDeque<f64>,
}

impl<'a> Server<'a> {
    pub fn new(trace: &'a Trace, settings: &Settings) -> Result<Self> {
        let roster = &trace.roster;
        let config = Config::new(settings.window, RATE);
        let mut server = Self {
            tracker: Tracker::new(settings.buckets.map_or(config, |buckets| config.buckets(buckets)))?,
            recording: Duration::ZERO,
            roster,
            events: &trace.events,
            owners: vec![OwnerState::default(); roster.owners.len()],
            frame: Vec::new(),
            changes: Vec::new(),
            poses: vec![Pose::IDENTITY; roster.hitboxes.len()],
            origins: vec![None; roster.hitboxes.len()],
            bytes_before: 0,
            window_frames: VecDeque::new(),
        };
        // A trace says that an owner blends from each of its frames to the next, however far apart they are.
        server.tracker.set_max_gap(f64::INFINITY)?;
        for (index, owner) in roster.owners.iter().enumerate() {
            server.tracker.track(owner.id, server.body(index))?;
        }
        if let Some(level) = &trace.level {
            server.tracker.track_static(roster.level_id(), level.clone(), Pose::IDENTITY)?;
        }
        Ok(Self { bytes_before: memory::held(), ..server })
    }

    /// Applies the events since the last frame, and this one's teleports and respawns.
    pub fn begin_frame(&mut self, time: f64, watcher: &mut impl Watcher) -> Result<()> {
        let due = self.events.iter().take_while(|event| event.time <= time);
        for event in due.filter(|event| event.time < time || event.kind != Kind::Death) {
            self.apply(event, watcher)?;
        }
        Ok(())
    }

    pub fn add(&mut self, row: &Row) -> Result<()> {
        let hitbox = &self.roster.hitboxes[row.hitbox];
        let state = &mut self.owners[hitbox.owner];
        if state.is_dead {
            return Ok(());
        }
        match self.origins[row.hitbox].replace((row.time, row.line)) {
            Some((time, line)) if time == row.time && self.poses[row.hitbox] != row.pose => {
                bail!("hitbox {} has another pose at time {time} on line {line}", hitbox.id)
            }
            Some(_) => {}
            None => state.gained_a_hitbox = true,
        }
        self.poses[row.hitbox] = row.pose;
        if !std::mem::replace(&mut state.is_in_frame, true) {
            self.frame.push(hitbox.owner);
        }
        Ok(())
    }

    fn record_frame(&mut self, time: f64) -> Result<()> {
        let owners = self.frame.drain(..).map(|index| &self.roster.owners[index]);
        let snapshots = owners.map(|owner| match &self.poses[owner.hitboxes.clone()] {
            // As a root, a lone hitbox's pose gives the same answers within tighter bounds.
            [pose] => Snapshot::new(owner.id, *pose),
            poses => Snapshot::with_parts(owner.id, Pose::IDENTITY, poses),
        });
        let start = Instant::now();
        self.tracker.snapshot_many(snapshots, time)?;
        self.tracker.advance(time)?;
        self.recording += start.elapsed();
        Ok(())
    }

    /// Records the frame, applies its deaths and advances the clock.
    pub fn end_frame(&mut self, time: f64, watcher: &mut impl Watcher) -> Result<()> {
        self.check_memory(time)?;
        self.changes.clear();
        for &index in &self.frame {
            let (owner, state) = (&self.roster.owners[index], std::mem::take(&mut self.owners[index]));
            if state.gained_a_hitbox {
                self.tracker.set_body(owner.id, self.body(index), time)?;
            }
            if state.jumps_next {
                self.tracker.mark_teleport(owner.id)?;
            }
            for hitbox in owner.hitboxes.clone().filter(|&hitbox| self.origins[hitbox].is_some()) {
                watcher.posed(hitbox, time, self.poses[hitbox], state.jumps_next)?;
            }
            self.changes.push(Change::Snapshot { id: owner.id, time });
        }

        self.record_frame(time)?;

        let due;
        (due, self.events) = self.events.split_at(self.events.partition_point(|event| event.time <= time));
        for event in due.iter().filter(|event| event.time == time && event.kind == Kind::Death) {
            self.apply(event, watcher)?;
        }
        watcher.tick(&self.tracker, &self.changes)
    }

    fn apply(&mut self, event: &Event, watcher: &mut impl Watcher) -> Result<()> {
        let (owner, state) = (&self.roster.owners[event.owner], &mut self.owners[event.owner]);
        match event.kind {
            Kind::Teleport => state.jumps_next = true,
            Kind::Respawn => state.is_dead = false,
            Kind::Death if state.is_dead => {}
            Kind::Death => {
                state.is_dead = true;
                self.tracker.despawn(owner.id, event.time)?;
                watcher.died(owner.hitboxes.clone(), event.time)?;
            }
        }
        Ok(())
    }

    /// A hitbox that has had no row yet is nowhere, so it is disabled.
    fn body(&self, owner: usize) -> Body {
        let part = |hitbox: usize| {
            Part::new(self.roster.hitboxes[hitbox].shape.clone()).enabled(self.origins[hitbox].is_some())
        };
        self.roster.owners[owner].hitboxes.clone().map(part).collect()
    }

    /// Refuses a frame that might not fit. At worst it grows every history by a quarter, and the one that is being copied
    /// is held twice.
    fn check_memory(&mut self, time: f64) -> Result<()> {
        self.window_frames.push_back(time);
        while self.window_frames.len() > MAX_SAMPLES || self.window_frames[0] < time - self.tracker.window() {
            self.window_frames.pop_front();
        }
        let histories = memory::held().saturating_sub(self.bytes_before);
        let widest = self.frame.iter().map(|&owner| self.roster.owners[owner].hitboxes.len()).max().unwrap_or(0);
        let largest = histories.min(self.window_frames.len().saturating_mul(widest * size_of::<Pose>()));
        let growth = histories / 4 + largest + self.roster.hitboxes.len() * NEW_BYTES_PER_HITBOX;
        memory::check_room(growth, "shorten --window, or use fewer --buckets")
    }
}
