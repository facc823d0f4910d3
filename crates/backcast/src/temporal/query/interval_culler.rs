//! Finding the parts of one body that a moving shape may touch during an interval.
//!
//! Seen from a frame that rotates by θ, a point at the distance d that moves by v has an acceleration of at most θ (θ d
//! + 2 v), and strays from its chord by an eighth of that.

use super::interval::Interval;
use crate::math::{Aabb, DVec3, Pose, RigidMotion, Vec3, max};
use crate::shape::{QUERY_SLACK, QueryVolume, ROTATION_SLACK, Spheres};
use crate::simd::{Beam, LANES, Lanes, Simd, dispatch, f32x8, prelude::*};
use crate::temporal::history::Blend;

impl Interval<'_> {
    /// Offers `visit` each part that a shape may touch as it moves through the interval, with the fraction before which
    /// it cannot. `local_aabb` is around the shape in its own frame, unless it is a ball.
    pub(super) fn cull_parts(
        &self,
        mover: &RigidMotion,
        (radius, local_aabb): (f32, Option<&Aabb>),
        visit: &mut dyn FnMut(usize, f32),
    ) {
        let [from, to] = [mover.start, mover.position(1.0)];
        let blends = [self.blend(self.start), self.blend(self.end)];
        let roots = [blends[0].root(), blends[1].root()];
        let (start, end) = (from - roots[0].position.into(), to - roots[1].position.into());
        let (mut way, angle) = (Vec3::from(end - start), roots[0].rotation.angle_bound(roots[1].rotation));
        // The root's position was rounded at both ends.
        let mut more = QUERY_SLACK * (roots[0].position.sum_of_magnitudes() + roots[1].position.sum_of_magnitudes());
        if angle > 0.0 {
            let (angle, farthest) = (angle + ROTATION_SLACK, start.length().max(end.length()) as f32);
            more += chord_deviation(angle, farthest, way.length()) + ROTATION_SLACK * farthest;
            way = roots[0].rotation.rotate(roots[1].rotation.inverse().rotate(end.into())) - start.into();
        }
        let volume = QueryVolume::of_ball(from.into(), radius + more, way).filter(|_| more.is_finite());
        let beam = volume.map_or(Beam::EVERYWHERE, |volume| volume.beam.within(&roots[0], 0.0));
        let mover_aabb =
            local_aabb.map(|local_aabb| MoverAabb::new(local_aabb, mover, (&roots, angle), [start, end], more));
        for (group, spheres) in self.layout.spheres.iter().enumerate() {
            let (lanes, entries) = dispatch!(simd => {
                let (centers, radii) = spheres_between(simd, &blends, spheres, group);
                let (touched, entries) = beam.entries(centers, radii);
                (touched.to_bitmask() as u8, entries.to_array())
            });
            for lane in Lanes(lanes & spheres.used) {
                let number = group * LANES + lane;
                let may_touch =
                    |mover_aabb: &MoverAabb<'_>| match blends.each_ref().map(|blend| blend.local_position(number)) {
                        [Some(from), Some(to)] => mover_aabb.may_touch([from, to], spheres.reaches[lane]),
                        _ => mover_aabb.may_touch([self.layout.parts[number].offset.position; 2], spheres.radii[lane]),
                    };
                if mover_aabb.as_ref().is_none_or(may_touch) {
                    visit(number, entries[lane]);
                }
            }
        }
    }

    /// Offers `visit` each part that may, at some moment of the interval, touch all that a volume passes through.
    pub(crate) fn parts_along(&self, volume: &QueryVolume, visit: &mut dyn FnMut(usize)) {
        let blends = [self.blend(self.start), self.blend(self.end)];
        let [from, to] = [blends[0].root(), blends[1].root()];
        let rounding = QUERY_SLACK * (from.position.sum_of_magnitudes() + to.position.sum_of_magnitudes());
        let (travel, angle) =
            ((to.position - from.position).length(), from.rotation.angle_bound(to.rotation) + ROTATION_SLACK);
        let beam = volume.beam.within(&from, travel + rounding);
        dispatch!(simd => for (group, spheres) in self.layout.spheres.iter().enumerate() {
            let (centers @ [x, y, z], radii) = spheres_between(simd, &blends, spheres, group);
            // A rotation moves a point by no more than its arc.
            let arcs = ((x * x + y * y + z * z).sqrt() + radii) * angle;
            let touched = beam.entries(centers, radii + arcs).0.to_bitmask() as u8;
            Lanes(touched & spheres.used).for_each(|lane| visit(group * LANES + lane));
        });
    }
}

/// In the root's frame, the centres and radii of spheres that hold eight parts from one blend to the other.
#[inline(always)]
fn spheres_between<S: Simd>(
    simd: S,
    blends: &[Blend<'_>; 2],
    spheres: &Spheres,
    group: usize,
) -> ([f32x8<S>; 3], f32x8<S>) {
    match blends[0].local_rows(simd, group).zip(blends[1].local_rows(simd, group)) {
        Some(([a, b, c], [x, y, z])) => {
            let slide = ((x - a) * (x - a) + (y - b) * (y - b) + (z - c) * (z - c)).sqrt();
            let radii = f32x8::load_array_ref(simd, &spheres.reaches) + slide * (0.5 + ROTATION_SLACK);
            ([(a + x) * 0.5, (b + y) * 0.5, (c + z) * 0.5], radii)
        }
        None => (spheres.center_rows(simd), f32x8::load_array_ref(simd, &spheres.radii)),
    }
}

/// A shape's local AABB, as it moves past a body. A blade's bounding sphere meets nearly every part, and this AABB few.
struct MoverAabb<'b> {
    local_aabb: &'b Aabb,
    /// At both ends of the interval, the body's root in the shape's frame.
    roots: [Pose; 2],
    angle: f32,
    root_angle: f32,
    /// How far the shape's origin and the root move against each other.
    travel: f32,
    slack: f32,
}

impl<'b> MoverAabb<'b> {
    /// `offsets` lead from the root to the shape at both ends.
    fn new(
        local_aabb: &'b Aabb,
        mover: &RigidMotion,
        (roots, root_angle): (&[Pose; 2], f32),
        offsets: [DVec3; 2],
        slack: f32,
    ) -> Self {
        let roots = [0, 1].map(|end| {
            let undo = Pose { position: Vec3::ZERO, rotation: mover.pose(end as f64).rotation.inverse() };
            undo * Pose { position: (-offsets[end]).into(), ..roots[end] }
        });
        Self {
            local_aabb,
            roots,
            angle: mover.angle as f32,
            root_angle,
            travel: (offsets[1] - offsets[0]).length() as f32,
            slack,
        }
    }

    /// For a sphere whose centre moves between two points of the root's frame.
    fn may_touch(&self, centers: [Vec3; 2], radius: f32) -> bool {
        let [from, to] = [self.roots[0].to_world(centers[0]), self.roots[1].to_world(centers[1])];
        let farthest = |points: [Vec3; 2]| max(points[0].length(), points[1].length());
        let (arm, slide) = (farthest(centers), (centers[1] - centers[0]).length());
        let in_world = chord_deviation(self.root_angle, arm, slide);
        let from_shape =
            chord_deviation(self.angle, farthest([from, to]) + in_world, self.travel + slide + self.root_angle * arm);
        let rounding = self.slack + 4.0 * ROTATION_SLACK * (arm + farthest(self.roots.map(|root| root.position)));
        let way = Aabb { min: from.min(to), max: from.max(to) }.padded(radius + in_world + from_shape + rounding);
        !(from_shape + rounding).is_finite()
            || way.min.all_le(self.local_aabb.max) && self.local_aabb.min.all_le(way.max)
    }
}

fn chord_deviation(angle: f32, distance: f32, travel: f32) -> f32 {
    angle * (angle * distance + 2.0 * travel) / 8.0
}
