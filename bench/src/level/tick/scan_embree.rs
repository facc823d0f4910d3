//! The `scan-embree` rival: Embree for the level, then `scan` for the players on what is left of the ray.

use super::{Server, SightLine};
use crate::level::embree::{Embree, Width};
use crate::level::hit::Hit;
use crate::rewind::history::History;
use crate::rewind::scan::Scan;
use crate::rewind::scene::{Scene as Match, Shot};
use backcast::Pose;
use std::hint::black_box;

pub(super) struct ScanEmbree<'a> {
    level: &'a Embree<'a>,
    width: Width,
    players: Scan,
}

impl<'a> ScanEmbree<'a> {
    pub fn new(game: &Match, level: &'a Embree<'a>, width: Width) -> Self {
        Self { level, width, players: Scan::new(game) }
    }

    #[inline]
    fn score(&self, shot: &Shot, on_level: Option<Hit>) -> f64 {
        match self.players.shoot_within(shot, on_level.map_or(1.0, |hit| hit.fraction)) {
            Some(hit) => {
                black_box(self.players.normal(shot, hit));
                hit.score()
            }
            None => on_level.map_or(0.0, |hit| hit.shot_score(shot.ray)),
        }
    }
}

impl Server for ScanEmbree<'_> {
    fn record(&mut self, tick: usize, poses: &[Pose]) {
        self.players.record(tick, poses);
    }

    fn shots(&self, shots: &[Shot]) -> f64 {
        let mut sum = 0.0;
        // A lone ray in a packet would pay for the empty lanes.
        let width = if shots.len() == 1 { Width::Single } else { self.width };
        self.level.cast(width, shots, |shot| shot.ray, |shot, on_level| sum += self.score(shot, on_level));
        sum
    }

    fn clear_lines(&self, lines: &[SightLine]) -> u32 {
        let mut clear = 0;
        let add = |line: &SightLine, level_blocks: bool| {
            clear += u32::from(!level_blocks && !self.players.is_blocked(line.time, line.ray, line.players));
        };
        self.level.cast_any(self.width, lines, |line| line.ray, add);
        clear
    }
}
