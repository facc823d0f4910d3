//! A ball swept through parry's trees and against its triangles.

use super::to_parry;
use crate::level::hit::Hit;
use backcast::Ray;
use glam::Vec3;
use parry3d::math::Pose;
use parry3d::partitioning::{Bvh, BvhLeafCost, BvhNode};
use parry3d::query::details::cast_shapes_support_map_support_map;
use parry3d::query::{PointQuery, RayCast, ShapeCastOptions};
use parry3d::shape::{Ball, Triangle};

/// A gap that counts as touching, in metres: a few roundings of a point at the end of the longest path.
const TOUCHING: f32 = 1e-4;

/// Newton's method needs one step for a face, and this many only for a ball that grazes an edge.
const MOST_STEPS: usize = 16;

/// The closest of the hits that `sweep_leaf(leaf, limit)` finds. This is the search of parry's own sweep of a mesh.
#[inline]
pub(super) fn sweep_tree(
    tree: &Bvh,
    radius: f32,
    path: Ray,
    limit: f32,
    sweep_leaf: impl Fn(u32, f32) -> Option<Hit>,
) -> Option<Hit> {
    let ray = to_parry(path);
    let entry = |node: &BvhNode, limit| {
        node.aabb().add_half_extents(Vec3::splat(radius)).cast_local_ray(&ray, limit, true).unwrap_or(f32::MAX)
    };
    tree.find_best(limit, entry, sweep_leaf).map(|(_, hit)| hit)
}

/// parry's sweep, called without its dispatcher.
///
/// Its GJK may stop short of the triangle, or report a hit for a ball that passes it, by enough to spoil a checksum.
/// So a hit is moved on by Newton's method, with parry's closest point, until the ball touches or is moving away.
#[inline]
pub(super) fn sweep_triangle(triangle: &Triangle, radius: f32, path: Ray, limit: f32) -> Option<Hit> {
    let (start, translation) = (Vec3::from(path.origin()), Vec3::from(path.translation()));
    let triangle = Triangle::new(triangle.a - start, triangle.b - start, triangle.c - start);
    let options = ShapeCastOptions::with_max_time_of_impact(limit);
    let found =
        cast_shapes_support_map_support_map(&Pose::IDENTITY, translation, &triangle, &Ball::new(radius), options)?;

    let mut hit = Hit { fraction: found.time_of_impact, normal: found.normal1.into() };
    for _ in 0..MOST_STEPS {
        let centre = translation * hit.fraction;
        let (away, distance) = (centre - triangle.project_local_point(centre, true).point).normalize_and_length();
        if distance - radius <= TOUCHING {
            break;
        }
        let closing_speed = -away.dot(translation);
        hit = Hit { fraction: hit.fraction + (distance - radius) / closing_speed, normal: away.into() };
        if closing_speed <= 0.0 || hit.fraction > limit {
            return None;
        }
    }
    Some(hit)
}

impl BvhLeafCost for Hit {
    #[inline]
    fn cost(&self) -> f32 {
        self.fraction
    }
}
