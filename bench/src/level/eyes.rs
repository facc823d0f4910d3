//! Where players can stand in a level, and the rays between their eyes.

use super::geometry::{Level, Mesh};
use backcast::Ray;
use backcast_testkit::Rng;
use glam::{IVec2, Vec3, Vec3Swizzles};
use rustc_hash::{FxHashMap, FxHashSet};

const EYE: Vec3 = Vec3::new(0.0, 1.6, 0.0);

/// The least upward part of a unit normal of level ground: a slope of about 25°.
const LEVEL: f32 = 0.9;

/// A shot's length, as a multiple of the scene's reach.
const OVERSHOOT: f32 = 1.5;

/// How far from its stand a point may lie along each level axis, so that the eyes on one stand differ.
const STAND_SPREAD: f32 = 0.1;

/// What a shot is aimed at.
#[derive(Clone, Copy)]
pub(super) enum Aim {
    Eye,
    Floor,
}

pub(super) enum Floor<'a> {
    Stands(&'a [Vec3]),
    /// The level ground that no prop stands on.
    Open {
        ground: &'a Mesh,
        /// For each triangle, the level area up to and including its own.
        running_area: Vec<f64>,
        /// The square metres that a prop may reach into.
        covered: FxHashSet<IVec2>,
    },
}

impl<'a> Floor<'a> {
    pub fn new(level: &'a Level) -> Self {
        if !level.stands.is_empty() {
            return Self::Stands(&level.stands);
        }
        let ground = level.ground.as_ref().expect("a level has stands or ground");
        let add_area = |total: &mut f64, triangle| {
            let [a, b, c] = ground.corners(triangle);
            let normal = (b - a).cross(c - a);
            if normal.y > LEVEL * normal.length() {
                *total += f64::from(0.5 * normal.y);
            }
            Some(*total)
        };
        let mut covered = FxHashSet::default();
        for prop in &level.props {
            // A model lies within the unit sphere, so its scale bounds it.
            let [low, high] = [-prop.scale, prop.scale].map(|offset| square_of(prop.position + offset, 1.0));
            covered.extend((low.x..=high.x).flat_map(|x| (low.y..=high.y).map(move |z| IVec2::new(x, z))));
        }
        Self::Open { ground, running_area: (0..ground.triangles.len()).scan(0.0, add_area).collect(), covered }
    }

    /// A point near any stand, or one drawn evenly by area.
    pub fn random_point(&self, rng: &mut Rng) -> Vec3 {
        match self {
            Self::Stands(stands) => {
                stands[rng.below(stands.len())] + Vec3::from(rng.point(-STAND_SPREAD, STAND_SPREAD)).with_y(0.0)
            }
            Self::Open { ground, running_area, covered } => loop {
                let area = running_area.last().expect("the ground has triangles") * f64::from(rng.range(0.0, 1.0));
                let triangle = running_area.partition_point(|&total| total <= area);
                let [a, b, c] = ground.corners(triangle.min(running_area.len() - 1));
                let point = a.lerp(b.lerp(c, rng.range(0.0, 1.0)), rng.range(0.0, 1.0).sqrt());
                if !covered.contains(&square_of(point, 1.0)) {
                    return point;
                }
            },
        }
    }

    /// Lines from an eye to another within `reach`. Successive lines are unrelated, as those of a match's players are.
    pub fn sight_lines(&self, count: usize, reach: f32) -> Vec<Ray> {
        let mut rng = Rng::new(2);
        let eyes: Vec<Vec3> = (0..count).map(|_| self.random_point(&mut rng) + EYE).collect();
        let mut squares: FxHashMap<IVec2, Vec<Vec3>> = FxHashMap::default();
        eyes.iter().for_each(|&eye| squares.entry(square_of(eye, reach)).or_default().push(eye));
        let fullest = squares.values().map(Vec::len).max().unwrap_or(0);

        // Every eye in the nine squares around the first has the same chance, however full its square is.
        let try_pair = || {
            let from = eyes[rng.below(count)];
            let square = square_of(from, reach) + IVec2::new(rng.below(3) as i32, rng.below(3) as i32) - 1;
            let to = *squares.get(&square)?.get(rng.below(fullest))?;
            (to != from && from.distance(to) <= reach).then(|| Ray::new(from, to - from))
        };
        std::iter::repeat_with(try_pair).flatten().take(count).collect()
    }
}

/// The shot from the first eye of a sight line, towards the second or the floor under it.
pub(super) fn shot_along(line: Ray, aim: Aim, reach: f32) -> Ray {
    let to_mark = match aim {
        Aim::Eye => Vec3::from(line.translation()),
        Aim::Floor => Vec3::from(line.translation()) - EYE,
    };
    Ray::new(line.origin(), to_mark.normalize() * (OVERSHOOT * reach))
}

fn square_of(point: Vec3, side: f32) -> IVec2 {
    (point.xz() / side).floor().as_ivec2()
}
