//! The boxes of the `tree` suite, the queries put to them, and how they move.

use crate::bounds::Bounds;
use backcast::{Aabb, Ray};
use backcast_testkit::Rng;
use glam::Vec3A;

/// An overlap query is a proxy's box with each face moved out by this share of the scene's size.
const OVERLAP_GROWTH: f32 = 0.01;

/// From 1 to 6 m/s, at 60 frames a second.
const STEP_LENGTHS: (f32, f32) = (1.0 / 60.0, 6.0 / 60.0);

pub(super) struct Scene {
    pub boxes: Vec<Bounds>,
    root: Bounds,
}

/// Reads a box from each line: its lower corner, then its upper one. `#` starts a comment.
pub fn parse_boxes(text: &str) -> Vec<Aabb> {
    let parse = |line: &str| {
        let numbers: Result<Vec<f32>, _> = line.split('#').next()?.split_whitespace().map(str::parse).collect();
        match numbers.as_deref() {
            Ok([]) => None,
            Ok(&[x0, y0, z0, x1, y1, z1]) => Some(Aabb::new([x0, y0, z0], [x1, y1, z1])),
            _ => panic!("a line of boxes holds six numbers, not {line:?}"),
        }
    };
    text.lines().filter_map(parse).collect()
}

impl Scene {
    pub fn new(boxes: impl IntoIterator<Item = impl Into<Bounds>>) -> Self {
        let boxes: Vec<Bounds> = boxes.into_iter().map(Into::into).collect();
        Self { root: boxes.iter().copied().fold(Bounds::EMPTY, Bounds::union), boxes }
    }

    /// Boxes with half sizes from 0.2 to 0.7, in a cube of side 4∛`count`.
    pub fn uniform(count: usize) -> Self {
        let mut rng = Rng::new(1);
        let side = 4.0 * (count as f32).cbrt();
        Self::new((0..count).map(|_| Bounds::around(rng.point(0.0, side).into(), rng.point(0.2, 0.7).into())))
    }

    pub fn points(&self, count: usize) -> Vec<Vec3A> {
        let mut rng = Rng::new(2);
        (0..count).map(|_| self.root.min + (self.root.max - self.root.min) * Vec3A::from(rng.point(0.0, 1.0))).collect()
    }

    pub fn rays(&self, count: usize) -> Vec<Ray> {
        self.points(2 * count).chunks(2).map(|ends| Ray::new(ends[0], ends[1] - ends[0])).collect()
    }

    pub fn regions(&self, count: usize) -> Vec<Bounds> {
        let mut rng = Rng::new(3);
        let growth = OVERLAP_GROWTH * (self.root.max - self.root.min).max_element();
        (0..count).map(|_| self.boxes[rng.below(self.boxes.len())].padded(growth)).collect()
    }
}

/// A scene whose first boxes fly straight and bounce off its walls. In a uniform scene those are a random sample.
pub(super) struct Motion {
    pub boxes: Vec<Bounds>,
    steps: Vec<Vec3A>,
    walls: Bounds,
}

impl Motion {
    pub fn new(scene: &Scene, moving: usize) -> Self {
        let mut rng = Rng::new(4);
        let step = |_| Vec3A::from(rng.direction()) * rng.range(STEP_LENGTHS.0, STEP_LENGTHS.1);
        Self { boxes: scene.boxes.clone(), steps: (0..moving).map(step).collect(), walls: scene.root }
    }

    pub fn advance(&mut self) {
        for (bounds, step) in self.boxes.iter_mut().zip(&mut self.steps) {
            let leaving = (bounds.min + *step).cmplt(self.walls.min) | (bounds.max + *step).cmpgt(self.walls.max);
            *step = Vec3A::select(leaving, -*step, *step);
            *bounds = Bounds { min: bounds.min + *step, max: bounds.max + *step };
        }
    }
}
