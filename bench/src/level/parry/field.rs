//! Queries on parry's `HeightField`, whose cells are cut along the same diagonal as backcast's.

use super::ball::sweep_triangle;
use super::{Surface, to_parry};
use crate::level::geometry::Heightfield;
use crate::level::hit::Hit;
use backcast::Ray;
use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::query::RayCast;
use parry3d::shape::HeightField;
use parry3d::utils::Array2;

pub(super) struct Field {
    shape: HeightField,
    /// parry's origin is the middle of the field.
    centre: Vec3,
    cell: f32,
}

impl Field {
    pub fn new(field: &Heightfield) -> Self {
        let (columns, side) = (field.columns, field.cell * (field.columns - 1) as f32);
        let heights = Array2::from_fn(columns, columns, |row, column| field.heights[row * columns + column]);
        let shape = HeightField::new(heights, Vec3::new(side, 1.0, side));
        Self { shape, centre: Vec3::new(0.5 * side, 0.0, 0.5 * side), cell: field.cell }
    }

    #[inline]
    fn local(&self, ray: Ray) -> Ray {
        Ray::new(Vec3::from(ray.origin()) - self.centre, ray.translation())
    }
}

impl Surface for Field {
    fn cast(&self, ray: Ray, limit: f32) -> Option<Hit> {
        let hit = self.shape.cast_local_ray_and_get_normal(&to_parry(self.local(ray)), limit, true)?;
        Some(Hit { fraction: hit.time_of_impact, normal: hit.normal.into() })
    }

    /// parry walks the cells in order, so this stops at the first hit.
    fn is_hit(&self, ray: Ray) -> bool {
        self.shape.intersects_local_ray(&to_parry(self.local(ray)), 1.0)
    }

    /// parry's own sweep of a heightfield tests every triangle under the whole path, however far below it and however
    /// early the hit. This goes a cell's length at a time, sweeps only what the ball comes near, and stops at a hit.
    fn cast_ball(&self, radius: f32, path: Ray, mut limit: f32) -> Option<Hit> {
        let path = self.local(path);
        let step = self.cell / Vec3::from(path.translation()).length();
        let (mut closest, mut reached) = (None, 0.0);
        while reached < limit {
            let [from, to] = [reached, reached + step].map(|fraction| Vec3::from(path.point_at(fraction)));
            let swept = Aabb::new(from.min(to) - radius, from.max(to) + radius);
            self.shape.map_elements_in_local_aabb(&swept, &mut |_, triangle| {
                if let Some(hit) = sweep_triangle(triangle, radius, path, limit) {
                    (closest, limit) = (Some(hit), hit.fraction);
                }
            });
            reached += step;
        }
        closest
    }
}
