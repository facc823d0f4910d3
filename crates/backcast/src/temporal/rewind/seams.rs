//! Lets exact tests see the parts around the one that they test.

use super::{Hit, Mover, Rewind, Zone};
use crate::math::{DVec3, Pose, Vec3};
use crate::narrow::{CastHit, Surroundings};
use crate::shape::{Shape, outward};
use crate::temporal::Filter;
use crate::tree::Cast;

/// The parts of a rewound world that a filter accepts.
pub(in crate::temporal) struct Accepted<'r, 'a> {
    pub rewind: &'r Rewind<'a>,
    pub filter: &'r Filter<'r>,
}

impl<'a: 's, 's> Surroundings<'s> for Accepted<'_, 'a> {
    fn parts_near(&self, point: DVec3, radius: f64, visit: &mut dyn FnMut((u64, u32), &'s Shape, Pose)) {
        let zone = Zone::of_box(outward([point - DVec3::splat(radius), point + DVec3::splat(radius)]), Vec3::ZERO);
        self.rewind.search(zone, self.filter, &mut |part| {
            visit((part.id, part.part), part.shape, part.pose);
            Cast::Continue
        });
    }
}

impl Rewind<'_> {
    /// The normal of a closest hit on `shape`: that of the one surface which the parts around it make.
    #[inline(never)]
    pub(in crate::temporal) fn normal_at_seam(
        &self,
        hit: &Hit,
        shape: &Shape,
        mover: Mover<'_>,
        filter: &Filter<'_>,
    ) -> Option<[f32; 3]> {
        let Hit { fraction, point, normal, child, pose, .. } = *hit;
        let (own, around) = (CastHit { fraction, point, normal, child }, Accepted { rewind: self, filter });
        mover.as_shape().normal_among(shape, pose, &own, &around)
    }
}
