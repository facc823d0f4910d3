//! Queries on parry's `TriMesh`.

use super::ball::{sweep_tree, sweep_triangle};
use super::{Surface, any_leaf, to_parry};
use crate::level::geometry::Mesh;
use crate::level::hit::Hit;
use backcast::Ray;
use parry3d::query::RayCast;
use parry3d::shape::{CompositeShapeRef, TriMesh};

pub(super) fn build(mesh: &Mesh) -> TriMesh {
    TriMesh::new(mesh.vertices().iter().map(|&vertex| vertex.into()).collect(), mesh.triangles.clone()).unwrap()
}

impl Surface for TriMesh {
    /// Only the cast without a normal has parry's SIMD box test, so the normal is taken from the triangle afterwards.
    #[inline]
    fn cast(&self, ray: Ray, limit: f32) -> Option<Hit> {
        let (triangle, fraction) = CompositeShapeRef(self).cast_local_ray(&to_parry(ray), limit, true)?;
        Some(Hit::on_triangle(ray, fraction, self.triangle(triangle).scaled_normal().into()))
    }

    #[inline]
    fn is_hit(&self, ray: Ray) -> bool {
        any_leaf(self.bvh(), ray, |triangle| self.triangle(triangle).intersects_local_ray(&to_parry(ray), 1.0))
    }

    #[inline]
    fn cast_ball(&self, radius: f32, path: Ray, limit: f32) -> Option<Hit> {
        sweep_tree(self.bvh(), radius, path, limit, |leaf, limit| {
            sweep_triangle(&self.triangle(leaf), radius, path, limit)
        })
    }
}
