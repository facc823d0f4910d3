//! What is cast: a ray, or a shape that moves without rotating.

use super::candidate::Candidate;
use super::hit::Hit;
use super::seams::Accepted;
use crate::math::{Pose, Ray, Vec3};
use crate::narrow::{self, CastHit, ShapeCast, SurfaceHit, Target};
use crate::shape::{QueryVolume, Shape};
use crate::tree::Mask;

/// An exact test always gets the whole of it, so its bits never depend on earlier hits.
#[derive(Clone, Copy)]
pub(crate) enum Projectile<'a> {
    Ray(Ray),
    Shape(&'a Shape, Pose, Vec3),
}

impl<'a> Projectile<'a> {
    /// A ball that is cast along a ray, which is the ray itself if the ball is a point.
    pub fn ball(ray: Ray, ball: &'a Shape) -> Self {
        if ball.reach() == 0.0 {
            Self::Ray(ray)
        } else {
            Self::Shape(ball, Pose::from_position(ray.origin()), ray.translation)
        }
    }

    pub fn volume(&self) -> Option<QueryVolume> {
        match *self {
            Self::Ray(ray) => QueryVolume::of_point(ray.origin, ray.translation),
            Self::Shape(shape, pose, translation) => QueryVolume::of_shape(shape, pose, translation),
        }
    }

    pub fn as_shape(&self) -> ShapeCast<'a> {
        match *self {
            Self::Ray(ray) => ShapeCast::of_ray(ray),
            Self::Shape(shape, pose, translation) => ShapeCast::new(shape, pose, translation),
        }
    }

    /// Its hit on one of the parts of a world. It may pass over a hit beyond the fraction `limit`.
    pub fn hit(&self, part: &Candidate<'_>, limit: f32, world: &Accepted<'_, '_>) -> Option<Hit> {
        self.hit_with_mask(part, world.filter.mask, limit, world)
    }

    /// The same, on those of a part's triangles that another mask than the filter's accepts.
    pub fn hit_with_mask(&self, part: &Candidate<'_>, mask: Mask, limit: f32, world: &Accepted<'_, '_>) -> Option<Hit> {
        self.hit_near_edge(part, mask, limit, world).map(|(hit, _)| hit)
    }

    /// The same, and whether it may be near enough to an edge to need [`Self::normal_at_seam`].
    pub fn hit_near_edge(
        &self,
        part: &Candidate<'_>,
        mask: Mask,
        limit: f32,
        world: &Accepted<'_, '_>,
    ) -> Option<(Hit, bool)> {
        let (cast, target) = (self.as_shape(), part.target(mask));
        let hit = match *self {
            _ if world.filter.entering_only => cast.entering(target, part.pose, limit, world),
            Self::Ray(ray) => narrow::cast_ray_among(ray, target, part.pose, world).map(SurfaceHit::anywhere),
            Self::Shape(shape, pose, translation) if shape.reach() == 0.0 => {
                narrow::cast_ray_among(Ray { origin: pose.position, translation }, target, part.pose, world)
                    .map(SurfaceHit::anywhere)
            }
            Self::Shape(shape, pose, translation) => narrow::cast_shape_within(
                shape,
                pose,
                Ray { origin: pose.position, translation },
                (target, part.pose),
                limit,
            ),
        };
        hit.map(|found| (Hit::new(part, found.hit, cast.path.translation.into()), found.is_near_edge))
    }

    /// The normal of its closest hit, which is on `shape`: that of the one surface which the parts around it make.
    #[inline(never)]
    pub fn normal_at_seam(&self, hit: &Hit, shape: &Shape, world: &Accepted<'_, '_>) -> Option<[f32; 3]> {
        let Hit { fraction, point, normal, child, pose, .. } = *hit;
        self.as_shape().normal_among(
            Target { shape, mask: world.filter.mask },
            pose,
            &CastHit { fraction, point, normal, child },
            world,
        )
    }
}
