//! parry in the `level` suite: a `TriMesh` or a `HeightField` for the ground, and a `Bvh` over props that share meshes.

mod ball;
mod field;
mod mesh;

use self::field::Field;
use super::BALL_RADIUS;
use super::geometry::{Level, Prop};
use super::hit::Hit;
use backcast::Ray;
use glam::Vec3;
use parry3d::math::Pose;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};
use parry3d::query;
use parry3d::shape::TriMesh;
use std::cell::Cell;

/// The ground or a model, asked in its own space. A hit lies within the fraction `limit` of its ray.
trait Surface {
    fn cast(&self, ray: Ray, limit: f32) -> Option<Hit>;
    fn is_hit(&self, ray: Ray) -> bool;
    fn cast_ball(&self, radius: f32, path: Ray, limit: f32) -> Option<Hit>;
}

pub(super) struct Parry {
    ground: Option<Box<dyn Surface>>,
    models: Vec<TriMesh>,
    props: Vec<Prop>,
    prop_tree: Bvh,
}

impl Parry {
    pub fn new(level: &Level) -> Self {
        let ground = level.ground.as_ref().map(|ground| -> Box<dyn Surface> {
            match &level.field {
                Some(field) => Box::new(Field::new(field)),
                None => Box::new(mesh::build(ground)),
            }
        });
        let models: Vec<TriMesh> = level.models.iter().map(mesh::build).collect();
        let bounds = level.props.iter().map(|prop| {
            let scaled = models[prop.model].local_aabb().scaled(Vec3::splat(prop.scale));
            scaled.transform_by(&Pose::from_parts(prop.position, prop.rotation))
        });
        let prop_tree = Bvh::from_iter(BvhBuildStrategy::Binned, bounds.enumerate());
        Self { ground, models, props: level.props.clone(), prop_tree }
    }

    pub fn shots(&self, rays: &[Ray]) -> f64 {
        rays.iter().filter_map(|&ray| Some(self.cast(ray)?.shot_score(ray))).sum()
    }

    pub fn clear_lines(&self, lines: &[Ray]) -> f64 {
        lines.iter().filter(|&&line| !self.is_blocked(line)).count() as f64
    }

    pub fn balls(&self, paths: &[Ray]) -> f64 {
        paths.iter().filter_map(|&path| Some(self.cast_ball(path)?.distance_score(path))).sum()
    }

    pub fn cast(&self, ray: Ray) -> Option<Hit> {
        let on_ground = self.ground.as_ref().and_then(|ground| ground.cast(ray, 1.0));
        if self.props.is_empty() {
            return on_ground;
        }
        // `Bvh::cast_ray` has the fastest box test, but returns only a fraction.
        let closest = Cell::new(on_ground);
        self.prop_tree.cast_ray(&to_parry(ray), limit_after(on_ground), |index, limit| {
            let prop = &self.props[index as usize];
            let hit = self.models[prop.model].cast(into_model(prop, ray), limit)?;
            closest.set(Some(into_world(prop, hit)));
            Some(hit.fraction)
        });
        closest.get()
    }

    pub fn is_blocked(&self, line: Ray) -> bool {
        let hits_prop = |index| {
            let prop = &self.props[index as usize];
            self.models[prop.model].is_hit(into_model(prop, line))
        };
        self.ground.as_ref().is_some_and(|ground| ground.is_hit(line))
            || (!self.props.is_empty() && any_leaf(&self.prop_tree, line, hits_prop))
    }

    fn cast_ball(&self, path: Ray) -> Option<Hit> {
        let on_ground = self.ground.as_ref().and_then(|ground| ground.cast_ball(BALL_RADIUS, path, 1.0));
        let on_prop = ball::sweep_tree(&self.prop_tree, BALL_RADIUS, path, limit_after(on_ground), |index, limit| {
            let prop = &self.props[index as usize];
            let hit = self.models[prop.model].cast_ball(BALL_RADIUS / prop.scale, into_model(prop, path), limit)?;
            Some(into_world(prop, hit))
        });
        on_prop.or(on_ground)
    }
}

/// Whether `is_hit` holds for a leaf on the ray. The first hit is reported at fraction 0, which ends parry's search.
#[inline]
fn any_leaf(tree: &Bvh, ray: Ray, is_hit: impl Fn(u32) -> bool) -> bool {
    tree.cast_ray(&to_parry(ray), 1.0, |leaf, limit| (limit > 0.0 && is_hit(leaf)).then_some(0.0)).is_some()
}

#[inline]
fn limit_after(hit: Option<Hit>) -> f32 {
    hit.map_or(1.0, |hit| hit.fraction)
}

/// parry's poses have no scale, so the ray is scaled instead. Fractions stay as they are.
#[inline]
fn into_model(prop: &Prop, ray: Ray) -> Ray {
    let (undo, shrink) = (prop.rotation.conjugate(), prop.scale.recip());
    Ray::new(undo * (Vec3::from(ray.origin()) - prop.position) * shrink, undo * Vec3::from(ray.translation()) * shrink)
}

#[inline]
fn into_world(prop: &Prop, hit: Hit) -> Hit {
    Hit { normal: prop.rotation * hit.normal, ..hit }
}

#[inline]
fn to_parry(ray: Ray) -> query::Ray {
    query::Ray::new(ray.origin().into(), ray.translation().into())
}
