//! Proving a shaft hidden, one search of the level at a time.
//!
//! Where no known occluder hides it, walls are added until they do so, alone or together. Each is found for a thin part
//! that is still open. That is the easiest to hide, and its wall mostly hides much more.

use super::basis::Epochs;
use super::cache::WallCache;
use super::fusion::{Fusion, MAX_PARTS, OpenEdges, Verdict};
use super::level::LevelView;
use super::occluder::{Occluder, Occluders};
use super::proof::{Check, Fused, Outcome, Proof, Stage};
use super::search::{Obstacle, Scope, Searcher};
use super::shaft::{PaddedAabb, Shaft};
use crate::math::{Aabb, max};
use crate::simd::Lanes;
use crate::temporal::{Filter, Rewind};
use std::sync::Arc;

/// An occluder reaches this many times the AABBs' width beyond the part that it was found for, if it can. Wider ones
/// last longer, but finding one is the longest step, and so decides the slowest ticks.
const MARGIN_WIDTHS: f32 = 0.85;

/// For small AABBs it reaches this share of their distance.
const MARGIN_DISTANCE: f32 = 1.0 / 32.0;

/// An attempt adds no more walls than this.
const MAX_ADDED_WALLS: u8 = 10;

/// A cached wall is rated by which of these scales of the shaft it hides, about the open part.
const RATING_SCALES: [f32; 2] = [0.6, 0.3];

/// Several walls are checked on the way that the AABBs will go, if that is likely to hold for so many calls.
const MIN_LOOKAHEAD: u8 = 3;
const MAX_LOOKAHEAD: u8 = 16;

/// That check may judge twice as many parts as the AABBs alone took, and this many more.
const LOOKAHEAD_PARTS: u32 = 5;

/// What all proofs share.
#[derive(Clone, Default)]
pub(super) struct Prover {
    searcher: Searcher,
    cache: WallCache,
    edges: OpenEdges,
    work: u32,
}

impl Prover {
    /// The [`work`](super::work) since it was last taken.
    pub fn take_work(&mut self) -> u32 {
        std::mem::take(&mut self.work)
    }

    /// Takes a proof on by one search of the level at most.
    pub fn step(&mut self, level: &LevelView<'_>, shaft: &Shaft, proof: &mut Proof) -> Outcome {
        if shaft.has_overlapping_ends() {
            return Outcome::Visible(Stage::Ray);
        }
        match proof.stage {
            Stage::Witness(segment) => {
                proof.stage = Stage::Cache;
                match self.searcher.cast(level, &shaft.around(segment, 0.0), 0.0, &mut self.work) {
                    Obstacle::None => Outcome::Visible(Stage::Witness(segment)),
                    _ => Outcome::Unfinished,
                }
            }
            Stage::Cache => {
                // A pair that needed several walls a moment ago is unlikely to find one wide enough.
                let has_walls = proof.fused.as_ref().is_some_and(|fused| fused.walls.packet().used() != 0);
                proof.stage = if has_walls { Stage::Walls(0) } else { Stage::Ray };
                self.cache.find(level, &[*shaft], &mut self.work).map_or(Outcome::Unfinished, Outcome::Hidden)
            }
            Stage::Ray => {
                proof.stage = Stage::Walls(0);
                match self.searcher.cast(level, shaft, margin(shaft), &mut self.work) {
                    Obstacle::Terrain(zones) => Outcome::Hidden(zones),
                    Obstacle::Faces => self
                        .new_wall(level, (shaft, Scope::Whole), margin(shaft))
                        .map_or(Outcome::Unfinished, Outcome::Hidden),
                    Obstacle::None => Outcome::Visible(Stage::Ray),
                }
            }
            Stage::Walls(added) => {
                proof.stage = Stage::Walls(added + 1);
                self.add_wall(level, shaft, &mut proof.fused.get_or_insert_default().walls, added < MAX_ADDED_WALLS)
            }
        }
    }

    /// Judges the walls so far, and adds one if they leave a part open.
    fn add_wall(&mut self, level: &LevelView<'_>, shaft: &Shaft, walls: &mut Occluders, may_add: bool) -> Outcome {
        if let Some(wall) = walls.one_that_hides(level, shaft) {
            return Outcome::Hidden(wall);
        }
        let mut fusion = Fusion::new(walls, MAX_PARTS, &mut self.edges);
        let verdict = fusion.judge(shaft, &mut self.work);
        let free = Lanes(!walls.packet().used()).chain(Lanes(!fusion.used)).next().filter(|_| may_add);
        match (verdict, free) {
            (Verdict::Hidden, _) => Outcome::Fused,
            (Verdict::Open(part), Some(lane)) => match self.wall_for(level, shaft, &part) {
                Ok(wall) => {
                    walls.set(lane, wall);
                    Outcome::Unfinished
                }
                Err(outcome) => outcome,
            },
            _ => {
                // Other walls may do better, and the next attempt would start from these.
                walls.clear(u8::MAX);
                Outcome::Unproven(Stage::Cache)
            }
        }
    }

    /// A wall that hides a part of a shaft, or else how the attempt ends.
    fn wall_for(&mut self, level: &LevelView<'_>, shaft: &Shaft, part: &Shaft) -> Result<Arc<Occluder>, Outcome> {
        let segment = shaft.segment_of(part);
        let [wide, narrow] = RATING_SCALES.map(|scale| shaft.around(segment, scale));
        if let Some(wall) = self.cache.find(level, &[*shaft, wide, narrow, *part], &mut self.work) {
            return Ok(wall);
        }
        if let Obstacle::None = self.searcher.cast(level, part, 0.0, &mut self.work) {
            return Err(Outcome::Visible(Stage::Witness(segment)));
        }
        self.new_wall(level, (part, Scope::Part), margin(shaft)).ok_or(Outcome::Unproven(Stage::Walls(0)))
    }

    /// For the shaft whose ray was cast last.
    fn new_wall(&mut self, level: &LevelView<'_>, shaft: (&Shaft, Scope), margin: f64) -> Option<Arc<Occluder>> {
        let wall = Arc::new(self.searcher.find_wall(level, shaft, margin, &mut self.work)?);
        self.cache.insert(&wall);
        Some(wall)
    }

    /// Whether several walls still hide a shaft. That takes many times as long as the test of one, so it first tries
    /// them on the way that the AABBs seem to go, which settles the next calls too. `calls` is the viewer's count.
    pub fn check(&mut self, level: &LevelView<'_>, shaft: &Shaft, fused: &mut Fused, calls: u64) -> Check {
        let Fused { walls, last_check, parts, lookahead } = fused;
        if let Some(wall) = walls.one_that_hides(level, shaft) {
            return Check::HiddenBy(wall);
        }
        let mut judge = |shaft: &Shaft, max_parts: u32| {
            let mut fusion = Fusion::new(walls, max_parts.min(MAX_PARTS), &mut self.edges);
            matches!(fusion.judge(shaft, &mut self.work), Verdict::Hidden).then_some((fusion.parts, fusion.used))
        };
        let before = last_check.replace((*shaft, calls));
        if let Some((before, then)) = before.filter(|_| *lookahead >= MIN_LOOKAHEAD && walls.are_constant()) {
            let factor = f32::from(*lookahead) / (calls - then) as f32;
            let ahead = |now: PaddedAabb, before: PaddedAabb| now.swept((now.center - before.center) * factor);
            let zones = Shaft { eye: ahead(shaft.eye, before.eye), target: ahead(shaft.target, before.target) };
            if judge(&zones, 2 * *parts + LOOKAHEAD_PARTS).is_some() {
                *lookahead = (2 * *lookahead).min(MAX_LOOKAHEAD);
                return Check::HiddenWithin(zones);
            }
            *lookahead /= 4;
        }
        *lookahead = (*lookahead + 1).min(MAX_LOOKAHEAD);
        let Some((judged, used)) = judge(shaft, MAX_PARTS) else { return Check::Lapsed };
        *parts = judged;
        walls.clear(!used);
        Check::Hidden
    }
}

fn margin(shaft: &Shaft) -> f64 {
    max(MARGIN_WIDTHS * shaft.width(), MARGIN_DISTANCE * (shaft.target.center - shaft.eye.center).length()).into()
}

impl Rewind<'_> {
    /// Whether anything in the AABB `target` may be seen from anywhere in the AABB `eye`.
    ///
    /// It is false only if it has proven that every segment from one AABB to the other meets a part of [the
    /// level](Self::is_level) that the filter accepts. Gaps no wider than the contact tolerance count as closed. In any
    /// doubt, and for an AABB that is inverted or not finite, it is true. Meshes, heightfields, cuboids and hulls hide,
    /// also as the children of a compound. Other shapes and margins do not.
    ///
    /// Each call starts afresh. For the same pairs on every tick, a [`Visibility`](crate::Visibility) is far cheaper.
    ///
    /// ```
    /// use backcast::{Aabb, Config, Filter, Pose, Shape, Tracker};
    ///
    /// let mut tracker = Tracker::new(Config::new(1.0, 60.0))?;
    /// tracker.track_static(1, Shape::cuboid([4.0, 2.0, 0.1])?, Pose::from_position([0.0, 2.0, 5.0]))?;
    /// tracker.advance(0.0)?;
    ///
    /// let (view, eye) = (tracker.at(0.0)?, Aabb::new([-0.3, 1.5, -0.3], [0.3, 1.7, 0.3]));
    /// let player_at = |x: f32| Aabb::new([x - 0.5, 0.1, 9.5], [x + 0.5, 1.8, 10.5]);
    /// assert!(!view.may_see(eye, player_at(0.0), &Filter::ALL));
    /// assert!(view.may_see(eye, player_at(7.0), &Filter::ALL), "a shoulder shows");
    /// # Ok::<(), backcast::Error>(())
    /// ```
    pub fn may_see(&self, eye: Aabb, target: Aabb, filter: &Filter<'_>) -> bool {
        let (level, mut prover) = (Epochs::default().level(self, filter), Prover::default());
        let (shaft, mut proof) = (Shaft { eye: PaddedAabb::new(eye), target: PaddedAabb::new(target) }, Proof::NEW);
        loop {
            match prover.step(&level, &shaft, &mut proof) {
                Outcome::Hidden(_) | Outcome::Fused => return false,
                Outcome::Visible(_) | Outcome::Unproven(_) => return true,
                Outcome::Unfinished => {}
            }
        }
    }
}
