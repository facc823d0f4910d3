//! Turns a trace's rows and events into calls on a tracker, one frame at a time.

use super::contents::Trace;
use super::events::{Event, Kind};
use super::limits::TRACKER_BYTES;
use super::poses::Row;
use super::settings::Settings;
use super::shapes::Roster;
use super::watcher::Watcher;
use anyhow::{Result, bail, ensure};
use backcast::{Body, Change, Config, Part, Pose, Snapshot, Tracker};
use std::time::{Duration, Instant};

/// A guess at the frame rate. It only sizes the tracker's first allocation.
const RATE: f64 = 60.0;
/// Adding up the tracker's memory takes a visit to every body, so it is done only after this many poses.
const POSES_PER_MEMORY_CHECK: usize = 1 << 20;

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
    unchecked_poses: usize,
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
            unchecked_poses: 0,
        };
        for (index, owner) in roster.owners.iter().enumerate() {
            server.tracker.track(owner.id, server.body(index))?;
        }
        if let Some(level) = &trace.level {
            server.tracker.track_static(roster.level_id(), level.shape.clone(), Pose::IDENTITY)?;
        }
        Ok(server)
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

    /// Records the frame, applies its deaths and advances the clock.
    pub fn end_frame(&mut self, time: f64, watcher: &mut impl Watcher) -> Result<()> {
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
            self.unchecked_poses += owner.hitboxes.len();
            self.changes.push(Change::Snapshot { id: owner.id, time });
        }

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

        let due;
        (due, self.events) = self.events.split_at(self.events.partition_point(|event| event.time <= time));
        for event in due.iter().filter(|event| event.time == time && event.kind == Kind::Death) {
            self.apply(event, watcher)?;
        }
        watcher.tick(&self.tracker, &self.changes)?;
        self.check_memory()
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

    fn check_memory(&mut self) -> Result<()> {
        if self.unchecked_poses >= POSES_PER_MEMORY_CHECK {
            self.unchecked_poses = 0;
            let limit = TRACKER_BYTES >> 20;
            ensure!(self.tracker.byte_count() <= TRACKER_BYTES, "the window holds over {limit} MiB; shorten --window");
        }
        Ok(())
    }
}
