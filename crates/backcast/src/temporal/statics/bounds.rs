//! The AABB of a static body.

use crate::math::{Aabb, Pose};
use crate::shape::{POSITION_SLACK, SHAPE_SLACK};
use crate::simd::Bounds;
use crate::temporal::body::{Layout, TrackedBody};
use crate::temporal::broad_phase::resting_bounds;

/// An AABB around all shapes that a static body has from `time` on.
pub(super) fn bounds_since(body: &TrackedBody, time: f64) -> Bounds {
    let aabbs = body.timeline.since(time).map(|(layout, _)| static_bounds(layout, &body.history.root(0).pose));
    aabbs.fold(Bounds::EMPTY, |all, one| all.union(&one))
}

/// Rotating a mesh's AABB can double its volume, and many more rays would then enter the mesh. So one that stands alone
/// gets an AABB around its rotated triangles.
fn static_bounds(layout: &Layout, root: &Pose) -> Bounds {
    let loose = resting_bounds(layout, &[], root);
    let [part] = &*layout.parts else { return loose };
    let pose = part.on(*root);
    let Some(rotated) = part.shape.bare_surface().and_then(|surface| surface.rotated_bounds(pose.rotation)) else {
        return loose;
    };
    let padding = SHAPE_SLACK * part.reach() + POSITION_SLACK * root.position.sum_of_magnitudes() + f32::MIN_POSITIVE;
    let (tight, loose) =
        (Aabb { min: rotated.min + pose.position, max: rotated.max + pose.position }.padded(padding), loose.aabb());
    Bounds::new(Aabb { min: tight.min.max(loose.min), max: tight.max.min(loose.max) })
}
