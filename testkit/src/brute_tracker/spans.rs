//! What a ray passes through, asked of one point at a time.

use super::{BruteCrossing, World};
use crate::add_scaled;
use backcast::Ray;

/// The stretch of a line that lies in one convex piece or closed mesh, in fractions of a ray.
struct Stretch {
    id: u64,
    fractions: [f32; 2],
}

impl World {
    /// For a level of solids and closed meshes, and a ray that passes through no edge: each run of the ray that belongs
    /// to one piece, as the body's id and two fractions. The level must lie within `lengths` of the ray from its origin.
    pub fn level_spans(&self, ray: Ray, lengths: f32) -> Vec<(u64, [f32; 2])> {
        let (origin, way) = (ray.origin(), ray.translation());
        let line = Ray::new(add_scaled(origin, -lengths, way), way.map(|c| 2.0 * lengths * c));
        let mut stretches = Vec::new();
        for part in &self.0 {
            let mut crossings = Self(vec![part.clone()]).cast_ray_through(line);
            if part.shape.triangle(0).is_some() {
                crossings.sort_by(|a, b| a.fraction.total_cmp(&b.fraction));
            }
            let on_ray = |crossing: &BruteCrossing| (2.0 * crossing.fraction - 1.0) * lengths;
            let stretch =
                |pair: &[BruteCrossing]| Stretch { id: part.id, fractions: [on_ray(&pair[0]), on_ray(&pair[1])] };
            stretches.extend(crossings.chunks(2).map(stretch));
        }

        let mut cuts =
            Vec::from_iter(stretches.iter().flat_map(|stretch| stretch.fractions).map(|cut| cut.clamp(0.0, 1.0)));
        cuts.sort_by(f32::total_cmp);
        cuts.dedup();
        let mut runs: Vec<(usize, [f32; 2])> = Vec::new();
        for cut in cuts.windows(2) {
            let middle = cut[0].midpoint(cut[1]);
            let around = stretches
                .iter()
                .enumerate()
                .filter(|(_, stretch)| (stretch.fractions[0]..stretch.fractions[1]).contains(&middle));
            match (around.max_by(|a, b| a.1.fractions[0].total_cmp(&b.1.fractions[0])), runs.last_mut()) {
                (Some((owner, _)), Some((last, fractions))) if owner == *last => fractions[1] = cut[1],
                (Some((owner, _)), _) => runs.push((owner, [cut[0], cut[1]])),
                (None, _) => {}
            }
        }
        runs.into_iter().map(|(owner, fractions)| (stretches[owner].id, fractions)).collect()
    }
}
