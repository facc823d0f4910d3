//! Lets exact tests see the parts around the one that they test.

use super::filter::Filter;
use super::rewind::Rewind;
use super::volume::QueryVolume;
use crate::math::{DVec3, Pose, Vec3};
use crate::narrow::Surroundings;
use crate::shape::{Shape, outward};
use crate::tree::Cast;

/// The parts of a rewound world that a filter accepts.
pub(crate) struct Accepted<'r, 'a> {
    pub rewind: &'r Rewind<'a>,
    pub filter: &'r Filter<'r>,
}

impl<'a: 's, 's> Surroundings<'s> for Accepted<'_, 'a> {
    fn parts_near(&self, point: DVec3, radius: f64, visit: &mut dyn FnMut((u64, u32), &'s Shape, Pose)) {
        let volume =
            QueryVolume::of_box(outward([point - DVec3::splat(radius), point + DVec3::splat(radius)]), Vec3::ZERO);
        self.rewind.search(volume, self.filter, &mut |part| {
            visit((part.id, part.part), part.shape, part.pose);
            Cast::Continue
        });
    }
}
