//! Casting rays and shapes into a rewound world.

use super::filter::Filter;
use super::hit::{Hit, Hits, keep_first};
use super::projectile::Projectile;
use super::ray::RayCaster;
use super::rewind::Rewind;
use super::seams::Accepted;
use crate::math::{Pose, Ray, Vec3};
use crate::shape::{QueryVolume, Shape};
use crate::tree::Cast;

impl Rewind<'_> {
    /// The first part that the ray touches. A ray that starts inside a part hits it at fraction 0.
    #[inline]
    pub fn cast_ray(&self, ray: Ray, filter: &Filter<'_>) -> Option<Hit> {
        if ray.is_finite() { self.first_on_ray(&ray, filter) } else { None }
    }

    /// Whether the ray touches any part. It stops at the first that it finds, which suits line of sight.
    ///
    /// It is true for a ray that is not finite, so a client gains nothing by sending one.
    #[inline]
    pub fn cast_ray_any(&self, ray: Ray, filter: &Filter<'_>) -> bool {
        !ray.is_finite() || self.any_on_ray(&ray, filter)
    }

    /// Replaces the contents of `hits` with all that the ray touches, nearest first.
    pub fn cast_ray_all(&self, ray: Ray, filter: &Filter<'_>, keep: Hits, hits: &mut Vec<Hit>) {
        self.all_hits(Projectile::Ray(ray), filter, keep, hits);
    }

    /// The first part that `shape` touches as it moves from `pose` by `translation`, without rotating.
    pub fn cast_shape(
        &self,
        shape: &Shape,
        pose: Pose,
        translation: impl Into<[f32; 3]>,
        filter: &Filter<'_>,
    ) -> Option<Hit> {
        self.first_hit(Projectile::Shape(shape, pose, Vec3::from_array(translation.into())), filter)
    }

    /// Replaces the contents of `hits` with all that the moving shape touches, nearest first.
    pub fn cast_shape_all(
        &self,
        shape: &Shape,
        pose: Pose,
        translation: impl Into<[f32; 3]>,
        filter: &Filter<'_>,
        keep: Hits,
        hits: &mut Vec<Hit>,
    ) {
        self.all_hits(Projectile::Shape(shape, pose, Vec3::from_array(translation.into())), filter, keep, hits);
    }

    /// Whether a ray cannot hit anything, as there is only the level and it passes that by.
    #[inline]
    pub(super) fn is_out_of_reach(&self, ray: &Ray) -> bool {
        self.world.broad_phase.is_empty() && !QueryVolume::may_reach(ray, self.world.statics.bounds())
    }

    fn first_on_ray(&self, ray: &Ray, filter: &Filter<'_>) -> Option<Hit> {
        let mut caster = RayCaster::new(self.for_ray(), ray, filter, false);
        caster.cast_alone::<true>();
        caster.first_hit()
    }

    fn any_on_ray(&self, ray: &Ray, filter: &Filter<'_>) -> bool {
        let mut caster = RayCaster::new(self.for_ray(), ray, filter, true);
        caster.cast_alone::<false>();
        caster.is_blocked()
    }

    pub(crate) fn first_hit(&self, projectile: Projectile<'_>, filter: &Filter<'_>) -> Option<Hit> {
        if let Projectile::Ray(ray) = projectile {
            return self.cast_ray(ray, filter);
        }
        let (world, mut first, mut on_seam) = (Accepted { rewind: self, filter }, None::<Hit>, None);
        self.search(projectile.volume(), filter, &mut |part| {
            // A shape that starts in many parts would tie with each, so those that cannot win the tie get a shorter
            // limit.
            let may_tie = |first: &Hit| (part.id, part.part) < (first.id, first.part);
            let limit = first
                .as_ref()
                .map_or(1.0, |first| if may_tie(first) { first.fraction } else { first.fraction.next_down() });
            let found = (limit >= 0.0).then(|| projectile.hit_near_edge(part, filter.mask, limit, &world)).flatten();
            let Some((hit, is_near_edge)) = found else { return Cast::Continue };
            let cast = keep_first(&mut first, Some(hit));
            on_seam = if cast == Cast::Continue { on_seam } else { is_near_edge.then_some(part.shape) };
            cast
        });
        let first = first?;
        Some(on_seam.map_or(first, |shape| Hit { normal: projectile.normal_at_seam(&first, shape, &world), ..first }))
    }

    fn all_hits(&self, projectile: Projectile<'_>, filter: &Filter<'_>, keep: Hits, hits: &mut Vec<Hit>) {
        hits.clear();
        self.list(projectile.volume(), filter, &mut |part| {
            hits.extend(projectile.hit(part, 1.0, &Accepted { rewind: self, filter }));
        });
        if keep == Hits::OnePerBody {
            hits.sort_unstable_by(|a, b| a.id.cmp(&b.id).then(a.order(b)));
            hits.dedup_by_key(|hit| hit.id);
        }
        hits.sort_unstable_by(Hit::order);
    }
}
