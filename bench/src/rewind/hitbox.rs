//! A hitbox as the rivals hold it: its bounds, and the ray test on a blend of two samples.

use crate::bounds::Bounds;
use backcast::{Pose, Ray, Shape};
use glam::{Mat3A, Quat, Vec3, Vec3A};
use parry3d::query::RayCast;
use parry3d::shape::{Ball, Capsule, Cuboid};

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Sphere { radius: f32 },
    Capsule { radius: f32, half_height: f32 },
    Cuboid { half_extents: [f32; 3] },
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Hitbox {
    form: Form,
    /// The radius of its bounding sphere.
    pub reach: f32,
}

/// A shot's ray, with what the bounding-sphere test needs.
pub(super) struct Aim {
    origin: Vec3A,
    translation: Vec3A,
    direction: Vec3A,
}

impl Aim {
    #[inline(always)]
    pub fn new(ray: Ray) -> Self {
        let translation = Vec3A::from(ray.translation());
        Self { origin: ray.origin().into(), translation, direction: translation.normalize() }
    }
}

impl Hitbox {
    pub fn new(form: Form) -> Self {
        let reach = match form {
            Form::Sphere { radius } => radius,
            Form::Capsule { radius, half_height } => radius + half_height,
            Form::Cuboid { half_extents } => Vec3::from(half_extents).length(),
        };
        Self { form, reach }
    }

    pub fn shape(&self) -> Shape {
        match self.form {
            Form::Sphere { radius } => Shape::sphere(radius),
            Form::Capsule { radius, half_height } => Shape::capsule(radius, half_height),
            Form::Cuboid { half_extents } => Shape::cuboid(half_extents),
        }
        .unwrap()
    }

    /// The tight box at this pose.
    #[inline(always)]
    pub fn bounds(&self, pose: &Pose) -> Bounds {
        let rotation = Quat::from_array(pose.rotation());
        let half_extents = match self.form {
            Form::Sphere { radius } => Vec3A::splat(radius),
            Form::Capsule { radius, half_height } => (rotation * (Vec3A::Y * half_height)).abs() + radius,
            Form::Cuboid { half_extents } => Mat3A::from_quat(rotation).abs() * Vec3A::from(half_extents),
        };
        Bounds::around(pose.position().into(), half_extents)
    }

    /// The outward unit normal at a point on the surface. Both are in world space.
    #[inline]
    pub fn normal(&self, pose: &Pose, point: Vec3A) -> Vec3A {
        let rotation = Quat::from_array(pose.rotation());
        let local = rotation.conjugate() * (point - Vec3A::from(pose.position()));
        let outward = match self.form {
            Form::Sphere { .. } => local,
            Form::Capsule { half_height, .. } => local - Vec3A::Y * local.y.clamp(-half_height, half_height),
            Form::Cuboid { half_extents } => {
                local * Vec3A::AXES[(local.abs() - Vec3A::from(half_extents)).max_position()]
            }
        };
        rotation * outward.normalize_or_zero()
    }

    /// The fraction, up to `limit`, at which the ray hits this hitbox `alpha` of the way between two samples.
    ///
    /// The exact tests are parry's, which are faster than Box3D's.
    #[inline(always)]
    pub fn cast(&self, aim: &Aim, from: &Pose, to: &Pose, alpha: f32, limit: f32) -> Option<f32> {
        let start = Vec3A::from(from.position());
        let from_centre = aim.origin - (start + (Vec3A::from(to.position()) - start) * alpha);
        if from_centre.cross(aim.direction).length_squared() > self.reach * self.reach {
            return None;
        }
        // The rivals borrow backcast's slerp, which needs no trigonometry. A sphere needs no slerp at all.
        let local_ray = || {
            let undo = Quat::from_array(from.blend(*to, alpha).rotation()).conjugate();
            parry3d::query::Ray::new((undo * from_centre).into(), (undo * aim.translation).into())
        };
        match self.form {
            Form::Sphere { radius } => {
                let ray = parry3d::query::Ray::new(from_centre.into(), aim.translation.into());
                Ball::new(radius).cast_local_ray(&ray, limit, true)
            }
            Form::Capsule { radius, half_height } => {
                Capsule::new_y(half_height, radius).cast_local_ray(&local_ray(), limit, true)
            }
            Form::Cuboid { half_extents } => Cuboid::new(half_extents.into()).cast_local_ray(&local_ray(), limit, true),
        }
    }
}
