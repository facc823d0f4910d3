//! Surfaces of triangles: meshes and heightfields, and how a query finds the few triangles that it may touch.
//!
//! Both are hierarchies of eight boxes to a node and eight triangles to a leaf, so one [`walk`] serves both. All that
//! happens here is culling, in `f32`, and errs only towards a hit. The caller's exact test decides, so no answer
//! depends on the hierarchy, on the kind of surface or on whether a multiply-add is fused.

mod batch;
mod extremes;
mod heightfield;
mod hierarchy;
mod mesh;
mod probes;
mod walk;

pub(crate) use batch::{BatchRay, MOST_RAYS, cast_rays};
pub use heightfield::Cell;
pub(crate) use heightfield::Heightfield;
pub(crate) use mesh::Mesh;
pub(crate) use walk::Visitor;

use crate::error::{Result, check_range};
use crate::math::{Aabb, DVec3, MAX_LENGTH, Vec3};
use crate::memory::Census;
use crate::simd::dispatch;
use probes::{CastProbe, MovingBox, NearestProbe};
use std::{fmt, sync::Arc};
use walk::Walk;

pub(crate) type Triangle = [[f32; 3]; 3];

/// Triangles that are shared, and this copy's scale.
#[derive(Clone)]
pub(crate) struct Surface {
    pub triangles: Triangles,
    pub scale: Vec3,
    pub is_scaled: bool,
}

#[derive(Clone)]
pub(crate) enum Triangles {
    Mesh(Arc<Mesh>),
    Heightfield(Arc<Heightfield>),
}

/// Evaluates an expression with the mesh or the heightfield, compiled once for each.
macro_rules! with_hierarchy {
    ($surface:expr, $hierarchy:ident => $work:expr) => {
        match &$surface.triangles {
            Triangles::Mesh(mesh) => {
                let $hierarchy = &**mesh;
                $work
            }
            Triangles::Heightfield(field) => {
                let $hierarchy = &**field;
                $work
            }
        }
    };
}

/// A box that moves, in the frame of a scaled surface. Its numbers may be rounded, and may have overflowed.
#[derive(Clone, Copy)]
pub(crate) struct Region {
    pub center: Vec3,
    pub half_extents: Vec3,
    pub translation: Vec3,
}

impl Surface {
    pub const UNSCALED: Vec3 = Vec3::splat(1.0);

    pub fn new(triangles: Triangles) -> Self {
        Self { triangles, scale: Self::UNSCALED, is_scaled: false }
    }

    /// A copy that shares the triangles.
    pub fn scaled(&self, factors: DVec3) -> Result<Self> {
        let scale = Vec3::from_array(factors.times(self.scale.into()).to_f32()).map(|factor| factor + 0.0);
        let Aabb { min, max } = with_hierarchy!(self, hierarchy => hierarchy.bounds);
        for farthest in DVec3::from(min.abs().max(max.abs())).times(scale.into()).to_f32() {
            check_range("a point's coordinate", farthest.into(), farthest.abs() <= MAX_LENGTH, "within ±1e15")?;
        }
        Ok(Self { triangles: self.triangles.clone(), scale, is_scaled: scale != Self::UNSCALED })
    }

    /// Counts what it points to.
    pub fn count_bytes(&self, census: &mut Census) {
        census.bytes += match &self.triangles {
            Triangles::Mesh(mesh) => census.claim(mesh).map_or(0, Mesh::heap_bytes),
            Triangles::Heightfield(field) => census.claim(field).map_or(0, Heightfield::heap_bytes),
        };
    }

    /// One more than the highest child number. Holes count.
    #[inline]
    pub fn child_count(&self) -> u32 {
        with_hierarchy!(self, hierarchy => hierarchy.child_count())
    }

    /// `None` for a hole, or beyond the last child.
    pub fn triangle(&self, child: u32) -> Option<Triangle> {
        with_hierarchy!(self, hierarchy => hierarchy.triangle(child)).map(|stored| self.scale_triangle(&stored))
    }

    /// Whether it has no open edge, so that every line crosses as many fronts as backs.
    pub fn is_closed(&self) -> bool {
        matches!(&self.triangles, Triangles::Mesh(mesh) if mesh.is_closed)
    }

    /// The tightest box.
    pub fn bounds(&self) -> Aabb {
        let Aabb { min, max } = with_hierarchy!(self, hierarchy => hierarchy.bounds);
        let [a, b] = [min, max].map(|corner| Vec3::from_array(self.scale_point(corner.to_array())));
        Aabb { min: a.min(b), max: a.max(b) }
    }

    /// The distance of the farthest corner from the origin.
    pub fn reach(&self) -> f64 {
        let (sizes, unscaled) = (self.scale.abs(), with_hierarchy!(self, hierarchy => hierarchy.reach));
        if sizes == Self::UNSCALED {
            unscaled
        } else if sizes == Vec3::splat(sizes.x) {
            // Each scaled corner is rounded, and may land a little farther out.
            unscaled * f64::from(sizes.x) * (1.0 + f64::from(f32::EPSILON) / 2.0)
        } else {
            self.highest(DVec3::length)
        }
    }

    /// The highest value that a convex function has at any corner.
    pub fn highest(&self, value: impl Fn(DVec3) -> f64) -> f64 {
        let at_stored = |point: [f32; 3]| value(self.scale_point(point).into());
        with_hierarchy!(self, hierarchy => extremes::highest(hierarchy.view(), &at_stored))
    }

    /// Offers `visitor` the triangles that a ray may meet, nearer ones mostly first. The region's box is the ray's
    /// tolerance, and the limit is a fraction of its translation.
    #[inline(never)]
    pub fn cast_ray(&self, region: &Region, limit: f32, visitor: &mut dyn Visitor) {
        self.cast::<false>(region, limit, visitor);
    }

    /// [`Self::cast_ray`] for a visitor that stops at any hit.
    #[inline(never)]
    pub fn cast_ray_any(&self, region: &Region, limit: f32, visitor: &mut dyn Visitor) {
        with_hierarchy!(self, hierarchy => dispatch!(simd => {
            let mover = MovingBox::new(simd, region, self.scale(), hierarchy.reach as f32);
            Walk::alone_in_any_order(simd, (self, hierarchy.view()), &CastProbe::<_, false>::new(simd, &mover), limit, visitor)
        }))
    }

    /// The same for a box of any size, which need not move.
    #[inline(never)]
    pub fn cast_box(&self, region: &Region, limit: f32, visitor: &mut dyn Visitor) {
        self.cast::<true>(region, limit, visitor);
    }

    #[inline(always)]
    fn cast<const THICK: bool>(&self, region: &Region, limit: f32, visitor: &mut dyn Visitor) {
        with_hierarchy!(self, hierarchy => dispatch!(simd => {
            let mover = MovingBox::new(simd, region, self.scale(), hierarchy.reach as f32);
            Walk::alone(simd, (self, hierarchy.view()), &CastProbe::<_, THICK>::new(simd, &mover), limit, visitor)
        }))
    }

    /// Offers `visitor` the triangles that may lie near a box that does not move. Its limit is a distance.
    pub fn around_box(&self, region: &Region, limit: f32, visitor: &mut dyn Visitor) {
        with_hierarchy!(self, hierarchy => dispatch!(simd => {
            let probe = NearestProbe::new(simd, MovingBox::new(simd, region, self.scale(), hierarchy.reach as f32), self.scale);
            Walk::alone(simd, (self, hierarchy.view()), &probe, limit, visitor)
        }))
    }

    #[inline(always)]
    fn scale(&self) -> Option<&Vec3> {
        self.is_scaled.then_some(&self.scale)
    }

    #[inline(always)]
    fn scale_point(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        [x * self.scale.x + 0.0, y * self.scale.y + 0.0, z * self.scale.z + 0.0]
    }

    /// A mirror would turn a triangle's front inward, unless two of its corners trade places.
    #[inline(never)]
    fn scale_triangle(&self, &[a, b, c]: &Triangle) -> Triangle {
        let [a, b, c] = [self.scale_point(a), self.scale_point(b), self.scale_point(c)];
        if (self.scale.x < 0.0) ^ (self.scale.y < 0.0) ^ (self.scale.z < 0.0) { [a, c, b] } else { [a, b, c] }
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.triangles {
            Triangles::Mesh(mesh) => write!(f, "a mesh of {} triangles", mesh.child_count())?,
            Triangles::Heightfield(field) => write!(f, "a heightfield of {} × {}", field.columns(), field.rows())?,
        }
        if self.is_scaled { write!(f, ", scaled by {:?}", self.scale.to_array()) } else { Ok(()) }
    }
}
