//! One body's whole past, and the rules of time spelled out over it.

use super::{PartSpec, Posed};
use backcast::Pose;

/// A root pose and a local pose for each part.
#[derive(Clone, Debug)]
pub struct Stance {
    pub root: Pose,
    locals: Vec<Pose>,
}

impl Stance {
    pub fn place(&self, index: usize, part: &PartSpec) -> Pose {
        (self.root * self.locals[index]) * part.offset
    }

    fn blend(&self, to: &Self, alpha: f32) -> Self {
        let locals = self.locals.iter().zip(&to.locals).map(|(from, &to)| from.blend(to, alpha)).collect();
        Self { root: self.root.blend(to.root, alpha), locals }
    }
}

#[derive(Clone, Debug)]
struct Recorded {
    time: f64,
    root: Pose,
    /// `None` for a root-only sample.
    locals: Option<Vec<Pose>>,
    is_jump: bool,
    /// Whether it is the hold that the next sample has implied.
    is_rest: bool,
}

/// The settings that tell a rest from a slow move.
#[derive(Clone, Copy, Debug)]
pub struct Gaps {
    pub max_gap: f64,
    pub rate: f64,
}

impl Gaps {
    /// The time of the hold that two samples imply. A gap that is too long only by the rounding of times is no rest.
    fn hold_between(self, last: f64, next: f64) -> Option<f64> {
        let exceeds = |limit: f64| last < next - limit - 4.0 * f64::EPSILON * next.abs().max(limit);
        (exceeds(self.max_gap) && exceeds(1.0 / self.rate)).then(|| (next - 1.0 / self.rate).min(next.next_down()))
    }
}

/// From a first sample to a death, if there has been one.
#[derive(Clone, Debug)]
struct Life {
    samples: Vec<Recorded>,
    death: Option<f64>,
}

impl Life {
    fn is_over_at(&self, time: f64) -> bool {
        self.death.is_some_and(|death| death <= time)
    }

    fn stance_at(&self, time: f64) -> Stance {
        let (before, after, alpha) = self.around(time, |_| true);
        let root = before.root.blend(after.root, alpha);
        let (before, after, alpha) = self.around(time, |sample| sample.locals.is_some());
        let pairs = before.locals.iter().flatten().zip(after.locals.iter().flatten());
        Stance { root, locals: pairs.map(|(from, &to)| from.blend(to, alpha)).collect() }
    }

    /// Of the samples that count, the two around a time and how far between them it is. Where one holds, it is both.
    fn around(&self, time: f64, counts: impl Fn(&Recorded) -> bool) -> (&Recorded, &Recorded, f32) {
        let reached = self.samples.partition_point(|sample| sample.time <= time);
        let last = self.samples[..reached].iter().rposition(&counts).expect("a life starts with a whole sample");
        let before = &self.samples[last];
        match self.samples[last + 1..].iter().take_while(|sample| !sample.is_jump).find(|sample| counts(sample)) {
            Some(after) => (before, after, ((time - before.time) / (after.time - before.time)) as f32),
            None => (before, before, 0.0),
        }
    }
}

#[derive(Clone, Debug)]
pub struct History {
    /// A static's pose.
    pub fixed: Option<Pose>,
    pub clock: Option<f64>,
    pub retired: Option<f64>,
    pub teleporting: bool,
    /// Each list of parts, and the time from which it holds.
    parts: Vec<(f64, Vec<PartSpec>)>,
    lives: Vec<Life>,
}

impl History {
    pub fn new(parts: &[PartSpec], fixed: Option<Pose>) -> Self {
        let parts = vec![(f64::NEG_INFINITY, parts.to_vec())];
        Self { fixed, clock: None, retired: None, teleporting: false, parts, lives: Vec::new() }
    }

    pub fn part_count(&self) -> usize {
        self.parts[0].1.len()
    }

    pub fn record(&mut self, posed: &Posed, time: f64, gaps: Gaps) {
        self.clock = Some(time);
        let whole = Some(self.stance(posed.root, posed.locals.clone()).locals);
        let (root, is_jump) = (posed.root, std::mem::take(&mut self.teleporting));
        let given = whole.clone().filter(|_| !posed.is_root_only);
        let mut sample = Recorded { time, root, locals: given, is_jump, is_rest: false };
        let last_locals = self.lives.last().map(|life| life.stance_at(f64::MAX).locals);
        let Some(life) = self.lives.last_mut().filter(|life| life.death.is_none()) else {
            sample.locals = sample.locals.or(last_locals).or(whole);
            return self.lives.push(Life { samples: vec![sample], death: None });
        };
        let last = life.samples.last().expect("a life has a sample");
        if let Some(time) = gaps.hold_between(last.time, time).filter(|_| !is_jump) {
            life.samples.push(Recorded { time, root: last.root, locals: last_locals, is_jump: false, is_rest: true });
        }
        if let Some(replaced) = life.samples.pop_if(|newest| newest.time == time) {
            sample.is_jump |= replaced.is_jump;
            sample.locals = sample.locals.or(replaced.locals);
        }
        life.samples.push(sample);
    }

    pub fn hold(&mut self, id: u64, time: f64, gaps: Gaps) {
        if let Some(life) = self.lives.last().filter(|life| life.death.is_none()) {
            let (Stance { root, locals }, is_marked) = (life.stance_at(time), std::mem::take(&mut self.teleporting));
            self.record(&Posed::new(id, root, Some(locals)), time, gaps);
            self.teleporting = is_marked;
        }
    }

    pub fn roll_back(&mut self, time: f64, oldest: f64) {
        self.teleporting = false;
        if self.clock.is_none_or(|latest| latest <= time) {
            return;
        }
        self.retired = None;
        self.parts.retain(|change| change.0 <= time);
        self.lives.retain_mut(|life| {
            life.samples.retain(|sample| sample.time <= time);
            life.samples.pop_if(|sample| sample.is_rest);
            life.death = life.death.filter(|&death| death <= time);
            !life.samples.is_empty()
        });
        let changes = self.parts.iter().map(|change| change.0).filter(|&changed| changed > oldest);
        self.clock = self.samples_and_deaths().chain(changes).reduce(f64::max);
    }

    pub fn set_parts(&mut self, parts: &[PartSpec], time: f64) {
        self.clock = Some(time);
        self.parts.push((time, parts.to_vec()));
    }

    pub fn die(&mut self, time: f64) {
        self.clock = Some(time);
        if let Some(life) = self.lives.last_mut() {
            life.death.get_or_insert(time);
        }
    }

    pub fn events(&self) -> impl Iterator<Item = f64> {
        self.samples_and_deaths().chain(self.parts[1..].iter().map(|change| change.0))
    }

    fn samples_and_deaths(&self) -> impl Iterator<Item = f64> {
        self.lives.iter().flat_map(|life| life.samples.iter().map(|sample| sample.time).chain(life.death))
    }

    pub fn parts_at(&self, time: f64) -> &[PartSpec] {
        &self.parts.iter().rfind(|change| change.0 <= time).expect("the first list has always held").1
    }

    /// The stance `alpha` of the way from that at `from` to that at `to`, and whether its life has ended since.
    /// `None` if the body is absent at `from`.
    pub fn seen(&self, from: f64, to: f64, alpha: f32) -> Option<(Stance, bool)> {
        if let Some(pose) = self.fixed {
            return Some((self.stance(pose, None), false));
        }
        let life = self.last_life_begun_by(from).filter(|life| !life.is_over_at(from))?;
        let jumps = || life.samples.iter().any(|sample| sample.is_jump && from < sample.time && sample.time <= to);
        let holds = from == to || life.is_over_at(to) || jumps();
        let stance = life.stance_at(from);
        Some((if holds { stance } else { stance.blend(&life.stance_at(to), alpha) }, life.death.is_some()))
    }

    /// The later of the first sample and the window's start.
    pub fn earliest(&self, oldest: f64) -> f64 {
        self.lives.first().map_or(oldest, |life| life.samples[0].time.max(oldest))
    }

    /// The stance that `pose_at` gives, and its flag.
    pub fn clamped(&self, time: f64, oldest: f64) -> Option<(Stance, bool)> {
        if let Some(pose) = self.fixed {
            return Some((self.stance(pose, None), true));
        }
        let newest = self.lives.last()?.samples.last()?.time;
        let used = time.max(self.earliest(oldest)).min(newest);
        let life = self.last_life_begun_by(used)?;
        Some((life.stance_at(used), used == time && time >= oldest && !life.is_over_at(time)))
    }

    fn last_life_begun_by(&self, time: f64) -> Option<&Life> {
        self.lives.iter().rfind(|life| life.samples[0].time <= time)
    }

    fn stance(&self, root: Pose, locals: Option<Vec<Pose>>) -> Stance {
        Stance { root, locals: locals.unwrap_or_else(|| vec![Pose::IDENTITY; self.part_count()]) }
    }
}
