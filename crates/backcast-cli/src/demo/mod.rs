//! Simulates a seeded firefight in which every client aims at a stale world, and writes it as a trace.

mod arena;
mod player;
mod recording;
mod skeleton;
mod stance;
mod timing;

use crate::arguments::Demo;
use crate::folder::progress;
use crate::trace::{EVENTS, LEVEL, POSES, SHAPES, SHOTS};
use anyhow::{Context, Result};
use arena::LEVEL_HEADING;
use backcast::{Body, Config, Filter, Pose, Ray, Tracker};
use fastrand::Rng;
use glam::{Vec3, vec3};
use player::Player;
pub use recording::write_recording;
pub use skeleton::HITBOXES_PER_PLAYER;
use skeleton::{CHEST, HEAD, HITBOXES, PELVIS};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::Path;
pub use timing::{LAG, TICK_RATE, WINDOW};

const LEVEL_ID: u64 = u64::MAX;
const RANGE: f32 = 100.0;
/// The most by which a shot strays, in radians along each axis.
const AIM_ERROR: f32 = 0.03;
const RESPAWN_DELAY: f64 = 1.0;
const HEADSHOT_DAMAGE: u32 = 3;

/// Writes the trace's files into `folder`.
pub fn simulate(arguments: &Demo, folder: &Path) -> Result<()> {
    let simulate = || {
        let mut fight = Fight::new(arguments, folder)?;
        let ticks = arguments.seconds * TICK_RATE;
        for tick in progress(ticks.into(), "simulating").wrap_iter(0..=ticks) {
            // Rounded as it is written, so that a replay sees the very same times.
            fight.tick((f64::from(tick) * 1e6 / f64::from(TICK_RATE)).round() / 1e6)?;
        }
        anyhow::Ok([fight.poses, fight.shots, fight.events].iter_mut().try_for_each(Write::flush)?)
    };
    simulate().context("cannot write the demo's trace")
}

struct Fight {
    rng: Rng,
    players: Vec<Player>,
    /// Serves both as the server and as each client's delayed screen.
    tracker: Tracker,
    poses: BufWriter<File>,
    shots: BufWriter<File>,
    events: BufWriter<File>,
}

impl Fight {
    fn new(arguments: &Demo, folder: &Path) -> Result<Self> {
        let create = |name, header: &str| {
            let mut file = BufWriter::new(File::create(folder.join(name))?);
            writeln!(file, "{header}").map(|()| file)
        };
        let mut level = create(LEVEL, LEVEL_HEADING)?;
        arena::write_obj(&mut level)?;
        level.flush()?;

        let mut rng = Rng::with_seed(arguments.seed);
        let mut tracker = Tracker::new(Config::new(WINDOW, TICK_RATE.into()))?;
        tracker.track_static(LEVEL_ID, arena::shape()?, Pose::IDENTITY)?;
        let body: Body = HITBOXES.iter().map(|(_, form)| form.part()).collect::<Result<_>>()?;
        let mut shapes = create(SHAPES, "id,name,owner,shape,radius,half_height,hx,hy,hz")?;
        let mut players = Vec::new();
        for owner in 0..arguments.players {
            tracker.track(owner.into(), body.clone())?;
            for (id, (name, form)) in (owner as usize * HITBOXES_PER_PLAYER..).zip(HITBOXES) {
                writeln!(shapes, "{id},{name},{owner},{}", form.cells())?;
            }
            let lag = LAG.start + (LAG.end - LAG.start) * f64::from(owner) / f64::from(arguments.players - 1);
            players.push(Player::spawn(lag, 0.0, &mut rng));
        }
        shapes.flush()?;
        Ok(Self {
            rng,
            players,
            tracker,
            poses: create(POSES, "time,id,x,y,z,qx,qy,qz,qw")?,
            shots: create(SHOTS, "time,shooter,ox,oy,oz,dx,dy,dz,rewind,range")?,
            events: create(EVENTS, "time,owner,event")?,
        })
    }

    fn tick(&mut self, now: f64) -> Result<()> {
        for index in 0..self.players.len() {
            if self.players[index].health == 0 && now >= self.players[index].ready_at {
                self.players[index] = Player::spawn(self.players[index].lag, now, &mut self.rng);
                writeln!(self.events, "{now:.6},{index},respawn")?;
            }
            if self.players[index].health > 0 {
                self.step(index, now)?;
            }
        }
        self.tracker.advance(now)?;
        for index in 0..self.players.len() {
            if self.players[index].health > 0 && now >= self.players[index].ready_at {
                self.shoot(index, now)?;
            }
        }
        Ok(())
    }

    fn step(&mut self, index: usize, now: f64) -> Result<()> {
        let here = self.players[index].stance.position;
        let distance = |other: &usize| self.players[*other].stance.position.distance(here);
        // Even and odd players are the two teams.
        let enemies = (0..self.players.len()).filter(|other| other % 2 != index % 2 && self.players[*other].health > 0);
        let target = enemies.min_by(|a, b| distance(a).total_cmp(&distance(b)));
        let enemy = target.map_or(Vec3::ZERO, |target| self.players[target].stance.position);
        let player = &mut self.players[index];
        player.target = target;
        player.step(enemy, now, &mut self.rng);

        let poses = skeleton::pose(&player.stance);
        for (id, pose) in (index * HITBOXES_PER_PLAYER..).zip(&poses) {
            let ([x, y, z], [qx, qy, qz, qw]) = (pose.position(), pose.rotation());
            writeln!(self.poses, "{now:.6},{id},{x:.4},{y:.4},{z:.4},{qx:.4},{qy:.4},{qz:.4},{qw:.4}")?;
        }
        Ok(self.tracker.snapshot_parts(index as u64, Pose::IDENTITY, &poses, now)?)
    }

    /// Fires at the target where the shooter's screen shows it, if it is in sight there.
    fn shoot(&mut self, shooter: usize, now: f64) -> Result<()> {
        let Player { lag, target: Some(target), .. } = self.players[shooter] else { return Ok(()) };
        let part = [HEAD, CHEST, CHEST, CHEST, PELVIS][self.rng.u32(..5) as usize];
        let place = |id: usize, part: usize, time| {
            self.tracker.part_pose_at(id as u64, part as u32, time).map(|sample| Vec3::from(sample.pose.position()))
        };
        let (Some(eye), Some(mark)) = (place(shooter, HEAD, now), place(target, part, now - lag)) else {
            return Ok(());
        };
        let (screen, filter) = (self.tracker.at(now - lag)?, Filter::ALL.excluding(shooter as u64));
        if screen.cast_ray(Ray::new(eye, mark - eye), &filter).is_none_or(|hit| hit.id != target as u64) {
            return Ok(());
        }

        let mut stray = || AIM_ERROR * (self.rng.f32() - self.rng.f32());
        let aim = ((mark - eye).normalize_or(Vec3::Z) + vec3(stray(), stray(), stray())).normalize();
        let ([ox, oy, oz], [dx, dy, dz]) = (eye.to_array(), aim.to_array());
        writeln!(self.shots, "{now:.6},{shooter},{ox:.4},{oy:.4},{oz:.4},{dx:.6},{dy:.6},{dz:.6},{lag:.3},{RANGE}")?;
        self.players[shooter].ready_at = now + 0.25 + 0.2 * self.rng.f64();

        let Some(hit) = screen.cast_ray(Ray::new(eye, aim * RANGE), &filter) else { return Ok(()) };
        if hit.id != LEVEL_ID && self.players[hit.id as usize].health > 0 {
            let victim = &mut self.players[hit.id as usize];
            victim.health = victim.health.saturating_sub(if hit.part as usize == HEAD { HEADSHOT_DAMAGE } else { 1 });
            if victim.health == 0 {
                victim.ready_at = now + RESPAWN_DELAY;
                self.tracker.despawn(hit.id, now)?;
                writeln!(self.events, "{now:.6},{},death", hit.id)?;
            }
        }
        Ok(())
    }
}
