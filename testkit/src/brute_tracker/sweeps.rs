//! Sweeps, as small steps through time.

use super::{BruteFilter, BruteTracker, SeenPart, View};
use crate::add_scaled;
use backcast::{Pose, Shape, narrow};
use std::collections::BTreeMap;

/// A shape, and its poses at rising times.
#[derive(Clone, Debug)]
pub struct Flight {
    /// What flies.
    pub shape: Shape,
    /// Two or more.
    pub path: Vec<(f64, Pose)>,
}

impl Flight {
    /// The flight of a `sweep`.
    pub fn straight(shape: Shape, from: Pose, translation: [f32; 3], [start, end]: [f64; 2]) -> Self {
        let to = Pose::new(add_scaled(from.position(), 1.0, translation), from.rotation());
        Self { shape, path: vec![(start, from), (end, to)] }
    }

    /// Its first and last time.
    pub fn times(&self) -> [f64; 2] {
        [self.path[0].0, self.path[self.path.len() - 1].0]
    }

    /// Where the shape is at a time.
    pub fn pose_at(&self, time: f64) -> Pose {
        let next = self.path.partition_point(|&(reached, _)| reached <= time).clamp(1, self.path.len() - 1);
        let ((start, from), (end, to)) = (self.path[next - 1], self.path[next]);
        from.blend(to, ((time - start) / (end - start)) as f32)
    }

    /// How far its origin has come by a time.
    pub fn distance_at(&self, time: f64) -> f32 {
        let length = |leg: &[(f64, Pose)]| {
            let way = add_scaled(leg[1].1.position(), -1.0, leg[0].1.position());
            ((time - leg[0].0) / (leg[1].0 - leg[0].0)).clamp(0.0, 1.0) as f32
                * way.iter().map(|c| c * c).sum::<f32>().sqrt()
        };
        self.path.windows(2).map(length).sum()
    }

    /// Whether it touches a part that is seen at this time.
    pub fn touches(&self, time: f64, part: &SeenPart) -> bool {
        narrow::intersects(&self.shape, self.pose_at(time), &part.shape, part.pose)
    }
}

impl BruteTracker {
    /// For each id and part, the first of `steps` even times and of the window's events at which a flying shape overlaps
    /// it. A sweep must strike it no later, though it may find a touch between two steps.
    pub fn first_overlaps(&self, flight: &Flight, filter: &BruteFilter, steps: usize) -> BTreeMap<(u64, u32), f64> {
        let ([start, end], mut firsts) = (flight.times(), BTreeMap::new());
        for time in self.probe_times(start, end, steps) {
            for part in self.world(&View::at(time)).filtered(filter).0 {
                if !firsts.contains_key(&(part.id, part.part)) && flight.touches(time, &part) {
                    firsts.insert((part.id, part.part), time);
                }
            }
        }
        firsts
    }

    /// `steps + 1` even times from `start` to `end`, and each event between them, in order.
    pub fn probe_times(&self, start: f64, end: f64, steps: usize) -> Vec<f64> {
        let mut times = self.events();
        times.retain(|time| (start..=end).contains(time));
        times.extend((0..=steps).map(|step| (start + (end - start) * step as f64 / steps as f64).min(end)));
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }
}
