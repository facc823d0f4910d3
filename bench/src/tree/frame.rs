//! The `frame` operation: a share of the boxes moves, the tree keeps up, and queries follow.

use super::box3d::Box3d;
use super::contender::Follow;
use super::ours::{self, Backcast};
use super::parry::{self, Parry};
use super::scene::{Motion, Scene};
use crate::box3d;
use crate::runner::{Race, Runner};
use backcast::Ray;

const FRAMES: usize = 300;
const RAYS_PER_FRAME: usize = 100;
const MOST_OVERLAPS_PER_FRAME: usize = 1000;

/// Margins from 0 to 3 m were tried for each kind of upkeep, and those in this file were the rivals' fastest. The
/// larger one here wins when 100,000 boxes move.
const REINSERTION_MARGINS: [f32; 2] = [1.25, 2.5];

pub(super) fn run(runner: &mut Runner, scene_name: &str, scene: &Scene) {
    let frames = runner.size(FRAMES, 10);
    let rays = scene.rays(frames * RAYS_PER_FRAME);
    for percent in [1, 10, 100] {
        let name = format!("{scene_name}-{percent}%");
        let job = Frames { scene, rays: &rays, moving: scene.boxes.len() * percent / 100 };
        let mut race = runner.race(&name, "frame", frames);
        job.enter::<Backcast>(&mut race, "backcast", ours::Upkeep::Batch, 0.0);
        for margin in REINSERTION_MARGINS {
            job.enter::<Backcast>(&mut race, "backcast", ours::Upkeep::Update, margin);
            job.enter::<Box3d>(&mut race, "box3d", box3d::Upkeep::Move, margin);
            job.enter::<Parry>(&mut race, "parry", parry::Upkeep::Reinsert, margin);
        }
        job.enter::<Box3d>(&mut race, "box3d", box3d::Upkeep::Enlarge, 0.5);
        job.enter::<Parry>(&mut race, "parry", parry::Upkeep::Refit, 0.0);
        race.run();
    }
}

#[derive(Clone, Copy)]
struct Frames<'a> {
    scene: &'a Scene,
    rays: &'a [Ray],
    moving: usize,
}

impl<'a> Frames<'a> {
    fn enter<T: Follow<Upkeep: 'a>>(self, race: &mut Race<'a>, contender: &str, upkeep: T::Upkeep, margin: f32) {
        race.enter(&format!("{contender}/{upkeep:?}+{margin}").to_lowercase(), || {
            move |watch| {
                let mut tree = T::build(&self.scene.boxes);
                let mut motion = Motion::new(self.scene, self.moving);
                let mut queried = (0..self.moving).step_by(MOST_OVERLAPS_PER_FRAME).cycle();
                let mut checksum = 0.0;
                for rays in self.rays.chunks(RAYS_PER_FRAME) {
                    motion.advance();
                    let moved = &motion.boxes[..self.moving];
                    let first = queried.next().unwrap_or(0);
                    let regions = &moved[first..self.moving.min(first + MOST_OVERLAPS_PER_FRAME)];
                    let exact = (margin > 0.0).then_some(&motion.boxes[..]);
                    let (overlaps, hits) = watch.time(|| {
                        tree.follow(moved, upkeep, margin);
                        (tree.overlap_all(regions, exact), tree.cast_all(rays, exact))
                    });
                    // Overlaps sum indices; scaled down, they do not drown the rays.
                    checksum += overlaps / self.scene.boxes.len() as f64 + hits;
                    if watch.is_beaten() {
                        break;
                    }
                }
                checksum
            }
        });
    }
}
