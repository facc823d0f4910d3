//! Closed forms for a ball or a capsule that is cast at a hull, as at a level's brush.
//!
//! Each plane is moved out by as far as the mover reaches against it. The mover's centre must enter what lies behind
//! them all before it can touch, and where it then lands on a face, it does touch.

use super::pair::Pair;
use crate::math::{DVec3, dmax};
use crate::narrow::ray::planes::along_normals;
use crate::narrow::ray::segment::{Entry, Segment};
use crate::shape::Core;
use crate::simd::{LANES, dispatch, prelude::*};

impl Pair<'_> {
    /// Where A comes within `margin` of all B's planes, which is no later than it comes that near to B. `None` unless A
    /// is a ball or a capsule, and B a hull that has planes.
    #[inline]
    pub fn enter_hull_planes(&self, translation: DVec3, margin: f64) -> Option<Option<Entry>> {
        let (Core::Hull(hull), frame) = (self.b.core, &self.b.frame) else { return None };
        let half_axis = match self.a.core {
            _ if hull.planes.is_empty() => return None,
            Core::Point => DVec3::ZERO,
            Core::Segment(half_height) => frame.unrotate(self.a.frame.axes[1]) * half_height,
            _ => return None,
        };
        let path = Segment { start: self.a.frame.origin - frame.origin, translation }.unrotated(frame);
        let radius = self.radius() + margin;
        let entry = dispatch!(simd => path.clip_to_moved_planes(
            simd,
            &hull.planes,
            #[inline(always)]
            |block| block.row(simd, 3) + along_normals(simd, block, half_axis).abs() + radius,
        ).entry_if_hit(&hull.planes));
        Some(entry.map(|entry| entry.rotated(frame)))
    }

    /// [`Self::cast`], if it misses the planes, reaches them only beyond `limit`, or lands on a face.
    #[inline(never)]
    pub fn cast_at_hull(&self, translation: DVec3, limit: f64) -> Option<Option<(Entry, DVec3)>> {
        let entry = self.enter_hull_planes(translation, self.slack())?;
        let Some(Entry { normal, .. }) = entry.filter(|entry| entry.fraction <= limit) else { return Some(None) };
        // Adding zero turns −0 into 0.
        let (Core::Hull(hull), normal) = (self.b.core, normal? + DVec3::ZERO) else { return None };
        // The entry's own fraction is blurred by its plane's index, so flush faces would not agree on it.
        let fraction = (self.depth_along(normal) + self.slack()) / normal.dot(translation);
        let on_core = self.a.support(-normal) + translation * fraction - normal * self.rounding().touch();
        let (local, mut highest) = (self.b.frame.point_to_local(on_core), f64::MIN);
        for block in &hull.planes {
            (0..LANES).for_each(|lane| highest = dmax(highest, block.vector(lane).dot(local) - block.rows[3][lane]));
        }
        (highest <= self.slack() && fraction > 0.0 && fraction <= 1.0)
            .then(|| Some((Entry { fraction, normal: Some(normal) }, on_core + normal * self.b.radius)))
    }
}
