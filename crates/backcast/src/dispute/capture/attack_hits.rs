//! What each kind of attack reaches, by the geometry alone.

use super::attack::{Attack, AttackKind};
use crate::dispute::explain::Explanation;
use crate::error::Result;
use crate::math::{Pose, Ray, Vec3};
use crate::narrow;
use crate::shape::{QueryVolume, Shape};
use crate::temporal::query::{Candidate, Criteria, Filter, Hit, Hits, Rewind, sweep_path_all};
use crate::tree::Cast;

/// The line back from a part stops this share of the way to a blast, which may lie on a surface or be sunk in it.
const WAY_BACK: f32 = 0.99;

/// Something that an [`Attack`] reaches.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AttackHit {
    /// A ray's hit, the start of a span, or a path's impact. For a blast it is the nearest point of the body's nearest
    /// part without cover, or else of its nearest part; it has no normal, and its fraction is of the radius.
    pub hit: Hit,
    /// The time at which the part was seen, which on a path is that of the impact.
    pub time: f64,
    /// A span's length, and 0 for the other kinds.
    pub length: f32,
    /// Whether the part [is of the level](Rewind::is_level).
    pub is_level: bool,
    /// The level that shields a body: from a blast, or from a path that struck it first.
    pub cover: Option<Hit>,
}

impl AttackHit {
    /// Whether it is on a body that is neither of the level nor shielded by it.
    pub fn is_victim(&self) -> bool {
        !self.is_level && self.cover.is_none()
    }

    fn new(view: &Rewind<'_>, hit: Hit) -> Self {
        let time = view.part_time(hit.id, hit.part).unwrap_or(view.time());
        Self { hit, time, length: 0.0, is_level: view.is_level(hit.id, hit.part), cover: None }
    }
}

impl Attack<'_> {
    /// Replaces the contents of `hits` with all that the attack reaches, nearest or earliest first. A playback gives
    /// the same bits. Neither the verdict nor the claim has a say in it.
    ///
    /// # Errors
    ///
    /// Those of [`Capture::add_attack`](crate::Capture::add_attack).
    pub fn hits(&self, hits: &mut Vec<AttackHit>) -> Result<()> {
        self.check().map(|()| self.list_hits(hits))
    }

    /// The one hit that decides the attack: its first [victim](AttackHit::is_victim), or else the level that stopped
    /// it. The level never stops a bullet that passes [`through`](Self::through).
    ///
    /// # Errors
    ///
    /// Those of [`hits`](Self::hits).
    pub fn resolve(&self) -> Result<Option<AttackHit>> {
        self.check().map(|()| self.deciding_hit())
    }

    /// For a ray, [`Rewind::explain_sphere`]. For a bullet that passes through, the same as if there were no level. For
    /// a path or a blast it has only what [`resolve`](Self::resolve) gives, and the first body behind that.
    ///
    /// # Errors
    ///
    /// Those of [`hits`](Self::hits).
    pub fn explain(&self) -> Result<Explanation> {
        self.check().map(|()| self.explanation())
    }

    /// This and the next two are for an attack that has been checked.
    pub(super) fn list_hits(&self, hits: &mut Vec<AttackHit>) {
        hits.clear();
        match self.kind {
            AttackKind::Ray => hits.extend(self.closest_hit()),
            AttackKind::Through => {
                let mut spans = Vec::new();
                self.rewind.cast_ray_spans(self.ray, &self.filter, self.sheet, &mut spans);
                let reached = |hit| AttackHit::new(&self.rewind, hit);
                hits.extend(spans.iter().map(|span| AttackHit { length: span.length, ..reached(span.hit) }));
            }
            AttackKind::Path { shape, path } => self.list_impacts(shape, path, hits),
            AttackKind::Blast => self.list_bodies_in_blast(hits),
        }
    }

    pub(super) fn deciding_hit(&self) -> Option<AttackHit> {
        if matches!(self.kind, AttackKind::Ray) {
            return self.closest_hit();
        }
        let mut hits = Vec::new();
        self.list_hits(&mut hits);
        self.deciding_among(&hits)
    }

    /// `hits` is the attack's own list.
    fn deciding_among(&self, hits: &[AttackHit]) -> Option<AttackHit> {
        hits.iter().copied().find(AttackHit::is_victim).or_else(|| match self.kind {
            AttackKind::Through => None,
            AttackKind::Blast => Some(AttackHit::new(&self.rewind, hits.first()?.cover?)),
            _ => hits.iter().copied().find(|hit| hit.is_level),
        })
    }

    pub(super) fn explanation(&self) -> Explanation {
        let view = &self.rewind;
        match self.kind {
            AttackKind::Ray => view.explain_sphere(self.ray, self.radius, &self.filter),
            AttackKind::Through => {
                let is_body = |id, part| !view.is_level(id, part) && self.filter.predicate.accepts(id, part);
                let bodies = Filter { entering_only: false, ..self.filter.clone() }.matching(&is_body);
                let mut explanation = view.explain(self.ray, &bodies);
                explanation.passed_over.retain(|part| !view.is_level(part.hit.id, part.hit.part));
                explanation
            }
            AttackKind::Path { .. } | AttackKind::Blast => {
                let mut hits = Vec::new();
                self.list_hits(&mut hits);
                let deciding = self.deciding_among(&hits);
                let (hit, blocked) = (deciding.map(|first| first.hit), deciding.is_some_and(|first| first.is_level));
                let behind = hits.iter().find(|other| !other.is_level && Some(other.hit) != hit).map(|other| other.hit);
                Explanation { hit, blocked, behind, ..Explanation::default() }
            }
        }
    }

    fn closest_hit(&self) -> Option<AttackHit> {
        let hit = if self.radius > 0.0 {
            let (ball, start) = (Shape::sphere(self.radius).ok()?, Pose::from_position(self.ray.origin()));
            self.rewind.cast_shape(&ball, start, self.ray.translation(), &self.filter)
        } else {
            self.rewind.cast_ray(self.ray, &self.filter)
        };
        hit.map(|hit| AttackHit::new(&self.rewind, hit))
    }

    fn list_impacts(&self, shape: &Shape, path: &[(f64, Pose)], hits: &mut Vec<AttackHit>) {
        let (world, mut impacts) = (self.rewind.world, Vec::new());
        sweep_path_all(world, shape, path, &self.filter, Hits::OnePerBody, &mut impacts).expect("the path was checked");
        hits.extend(impacts.iter().map(|impact| AttackHit::new(&Rewind::new(world, impact.time), impact.hit)));
        if let Some(wall) = hits.iter().copied().find(|hit| hit.is_level) {
            let later = hits.iter_mut().filter(|hit| !hit.is_level && hit.time >= wall.time);
            later.for_each(|hit| hit.cover = Some(wall.hit));
        }
    }

    fn list_bodies_in_blast(&self, hits: &mut Vec<AttackHit>) {
        let Some(volume) = QueryVolume::of_ball(self.ray.origin, self.radius, Vec3::ZERO) else { return };
        let mut parts = Vec::new();
        let criteria = Criteria { skips_statics: true, ..Criteria::new(&volume, &self.filter, 1.0) };
        self.rewind.search_by(criteria, &mut |part| {
            parts.push(*part);
            Cast::Continue
        });
        hits.extend(parts.iter().filter_map(|part| self.part_in_blast(part)));
        let rank = |hit: &AttackHit| (hit.hit.id, hit.cover.is_some());
        hits.sort_unstable_by(|a, b| rank(a).cmp(&rank(b)).then(a.hit.order(&b.hit)));
        hits.dedup_by_key(|hit| hit.hit.id);
        hits.sort_unstable_by(|a, b| a.hit.order(&b.hit));
    }

    fn part_in_blast(&self, found: &Candidate<'_>) -> Option<AttackHit> {
        let &Candidate { id, part, shape, pose, despawned, .. } = found;
        (!self.rewind.is_level(id, part)).then_some(())?;
        let center = Pose::from_position(self.ray.origin());
        let gap = narrow::distance_to_target(&Shape::POINT, center, found.target(self.filter.mask), pose)?;
        let (child, distance, point) = (gap.child_b, gap.distance, gap.point_b);
        (distance <= self.radius).then(|| {
            let fraction = if distance > 0.0 { distance / self.radius } else { 0.0 };
            let hit = Hit { id, part, child, fraction, distance, point, normal: None, pose, despawned };
            // A hull or a compound need not lie around its origin.
            let bounds = shape.aabb(Pose::IDENTITY);
            let middle = pose.transform_point(((bounds.min + bounds.max) * 0.5).to_array());
            AttackHit { cover: self.cover_of(Vec3::from_array(middle)), ..AttackHit::new(&self.rewind, hit) }
        })
    }

    /// The level between a blast and a point. A cast that only enters lets a blast out of the floor that it lies on,
    /// but also through the back of an open surface, so the line is cast both ways.
    fn cover_of(&self, point: Vec3) -> Option<Hit> {
        let is_level = |id, part| self.rewind.is_level(id, part) && self.filter.predicate.accepts(id, part);
        let (level, way) = (self.filter.clone().entering_only().matching(&is_level), point - self.ray.origin);
        self.rewind.cast_ray(Ray { translation: way, ..self.ray }, &level).or_else(|| {
            let hit = self.rewind.cast_ray(Ray { origin: point, translation: way * -WAY_BACK }, &level)?;
            let fraction = 1.0 - WAY_BACK * hit.fraction;
            Some(Hit { fraction, distance: fraction * way.length(), ..hit })
        })
    }
}
