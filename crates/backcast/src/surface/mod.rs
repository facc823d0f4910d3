//! Surfaces of triangles: meshes and heightfields, and how a query finds the few triangles that it may touch.
//!
//! Both are hierarchies of eight AABBs to a node and eight triangles to a leaf, and both are searched by the
//! [engine](crate::traversal)'s [`steps`]. All that happens here is culling, in `f32`, and is conservative. The
//! caller's exact test decides, so no answer depends on the hierarchy, on the kind of surface or on whether a
//! multiply-add is fused.

mod extremes;
mod heightfield;
mod listing;
mod mesh;
mod probes;
mod search;
mod shape_probe;
mod steps;
mod triangles;

pub use heightfield::Cell;
pub(crate) use heightfield::Heightfield;
pub(crate) use mesh::{Categories, Mesh};
pub(crate) use probes::{CULLING_ROUNDING, MIN_GROWTH, RayProbe, Region};
pub(crate) use search::Visitor;
pub(crate) use shape_probe::RoundedBox;
pub(crate) use steps::Cursor;
pub(crate) use triangles::{MAX_RAY_THICKNESS, TIE_LENGTH};

use crate::error::{Result, check_range};
use crate::math::{Aabb, DVec3, MAX_LENGTH, Quat, Vec3};
use crate::memory::ByteCounter;
use crate::tree::Mask;
use std::{fmt, sync::Arc};

/// No path from a surface's root to a leaf passes more nodes than this, so a query's stack has a fixed size.
pub(crate) const MAX_HEIGHT: usize = 12;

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
use with_hierarchy;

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

    /// Counts the heap memory that it owns.
    pub fn count_bytes(&self, counter: &mut ByteCounter) {
        counter.bytes += match &self.triangles {
            Triangles::Mesh(mesh) => counter.claim(mesh).map_or(0, Mesh::heap_bytes),
            Triangles::Heightfield(field) => counter.claim(field).map_or(0, Heightfield::heap_bytes),
        };
    }

    /// One more than the highest child number. Holes count.
    #[inline]
    pub fn child_count(&self) -> u32 {
        with_hierarchy!(self, hierarchy => hierarchy.child_count())
    }

    /// `None` for a hole, or beyond the last child.
    pub fn triangle(&self, child: u32) -> Option<Triangle> {
        with_hierarchy!(self, hierarchy => hierarchy.triangle(child)).map(|stored| self.as_scaled(stored))
    }

    /// Whether it has no open edge, so that every line crosses as many fronts as backs.
    pub fn is_closed(&self) -> bool {
        matches!(&self.triangles, Triangles::Mesh(mesh) if mesh.is_closed)
    }

    /// The tightest AABB.
    pub fn bounds(&self) -> Aabb {
        let Aabb { min, max } = with_hierarchy!(self, hierarchy => hierarchy.bounds);
        let [a, b] = [min, max].map(|corner| Vec3::from_array(scaled_point(corner.to_array(), self.scale)));
        Aabb { min: a.min(b), max: a.max(b) }
    }

    /// An AABB around a mesh once it is rotated, but for rounding. `None` where the rotated [`bounds`](Self::bounds) do
    /// about as well.
    pub fn rotated_bounds(&self, rotation: Quat) -> Option<Aabb> {
        let Triangles::Mesh(mesh) = &self.triangles else { return None };
        (!rotation.is_identity()).then(|| {
            let axes = [Vec3::new(1.0, 0.0, 0.0), Vec3::new(0.0, 1.0, 0.0), Vec3::new(0.0, 0.0, 1.0)];
            let directions =
                axes.map(|axis| rotation.inverse().rotate(axis).zip(self.scale, |along, factor| along * factor));
            mesh.bounds_along(directions)
        })
    }

    /// The distance of the farthest vertex from the origin.
    pub fn reach(&self) -> f64 {
        let (sizes, unscaled) = (self.scale.abs(), with_hierarchy!(self, hierarchy => hierarchy.reach));
        if sizes == Self::UNSCALED {
            unscaled
        } else if sizes == Vec3::splat(sizes.x) {
            // Each scaled vertex is rounded, and may land a little farther out.
            unscaled * f64::from(sizes.x) * (1.0 + f64::from(f32::EPSILON) / 2.0)
        } else {
            self.highest(DVec3::length)
        }
    }

    /// The highest value that a convex function has at any vertex.
    pub fn highest(&self, value: impl Fn(DVec3) -> f64) -> f64 {
        let at_stored = |point: [f32; 3]| value(scaled_point(point, self.scale).into());
        with_hierarchy!(self, hierarchy => hierarchy.highest(&at_stored))
    }

    /// The distance of the farthest vertex from the origin, before it is scaled.
    #[inline(always)]
    pub fn stored_reach(&self) -> f32 {
        with_hierarchy!(self, hierarchy => hierarchy.reach as f32)
    }

    /// One of the stored triangles, as this copy has it.
    #[inline(always)]
    pub fn as_scaled(&self, stored: Triangle) -> Triangle {
        if self.is_scaled { scaled_triangle(&stored, self.scale) } else { stored }
    }

    #[inline(always)]
    fn scale(&self) -> Option<&Vec3> {
        self.is_scaled.then_some(&self.scale)
    }

    /// Those of a leaf's lanes whose own categories a mask does not refuse.
    #[inline(always)]
    fn accepted_lanes(&self, mask: Mask, leaf: usize, lanes: u8) -> u8 {
        self.categories().map_or(lanes, |categories| categories.accepted(mask, leaf, lanes))
    }

    /// The category of each triangle, if they have their own.
    #[inline]
    pub fn categories(&self) -> Option<&Categories> {
        if let Triangles::Mesh(mesh) = &self.triangles { mesh.categories.as_deref() } else { None }
    }
}

#[inline(always)]
fn scaled_point([x, y, z]: [f32; 3], scale: Vec3) -> [f32; 3] {
    [x * scale.x + 0.0, y * scale.y + 0.0, z * scale.z + 0.0]
}

/// A mirror flips the winding, so two vertices are swapped to keep the front outward.
#[inline(always)]
pub(crate) fn scaled_triangle(&[a, b, c]: &Triangle, scale: Vec3) -> Triangle {
    let [a, b, c] = [scaled_point(a, scale), scaled_point(b, scale), scaled_point(c, scale)];
    if (scale.x < 0.0) ^ (scale.y < 0.0) ^ (scale.z < 0.0) { [a, c, b] } else { [a, b, c] }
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
