//! Lets exact tests see the parts around the one that they test.

use super::filter::Filter;
use super::interval::time_at;
use super::rewind::Rewind;
use crate::math::{DVec3, Pose, Vec3};
use crate::narrow::{MovingSurroundings, Surroundings, Target};
use crate::shape::{QueryVolume, outward};
use crate::temporal::world::World;
use std::cell::Cell;

/// The parts of a rewound world that a filter accepts.
pub(crate) struct Accepted<'r, 'a> {
    pub rewind: &'r Rewind<'a>,
    pub filter: &'r Filter<'r>,
}

impl<'a: 's, 's> Surroundings<'s> for Accepted<'_, 'a> {
    fn parts_near(&self, center: DVec3, half_extents: DVec3, visit: &mut dyn FnMut((u64, u32), Target<'s>, Pose)) {
        let volume = QueryVolume::of_aabb(outward([center - half_extents, center + half_extents]), Vec3::ZERO);
        self.rewind.list(volume, self.filter, &mut |part| {
            visit((part.id, part.part), part.target(self.filter.mask), part.pose);
        });
    }
}

/// The same, without one part.
pub(super) struct AcceptedBut<'r, 'a>(pub &'r Accepted<'r, 'a>, pub (u64, u32));

impl<'a: 's, 's> Surroundings<'s> for AcceptedBut<'_, 'a> {
    fn parts_near(&self, center: DVec3, half_extents: DVec3, visit: &mut dyn FnMut((u64, u32), Target<'s>, Pose)) {
        self.0.parts_near(center, half_extents, &mut |key, shape, pose| {
            if key != self.1 {
                visit(key, shape, pose);
            }
        });
    }
}

/// The same at any moment between two times of the window.
pub(super) struct AcceptedDuring<'a> {
    world: &'a World,
    filter: &'a Filter<'a>,
    times: [f64; 2],
    fraction: Cell<f64>,
}

impl<'a> AcceptedDuring<'a> {
    #[inline]
    pub fn new(world: &'a World, filter: &'a Filter<'a>, times: [f64; 2]) -> Self {
        Self { world, filter, times, fraction: Cell::new(0.0) }
    }
}

impl<'a> Surroundings<'a> for AcceptedDuring<'a> {
    fn parts_near(&self, center: DVec3, half_extents: DVec3, visit: &mut dyn FnMut((u64, u32), Target<'a>, Pose)) {
        let rewind = Rewind::new(self.world, time_at(self.times, self.fraction.get()));
        Accepted { rewind: &rewind, filter: self.filter }.parts_near(center, half_extents, visit);
    }
}

impl<'a> MovingSurroundings<'a> for AcceptedDuring<'a> {
    fn move_to(&self, fraction: f64) {
        self.fraction.set(fraction);
    }
}
