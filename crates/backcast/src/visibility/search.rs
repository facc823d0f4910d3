//! One search of the level for an occluder that hides a whole shaft.

use super::basis::Basis;
use super::cover::Cover;
use super::faces::{CrossedFace, add_crossed_faces};
use super::level::{LevelView, Piece, PieceKey, SweptSegment};
use super::occluder::Occluder;
use super::packet::OccluderData;
use super::plane::{Plane, Rect};
use super::sections::Sections;
use super::shaft::Shaft;
use super::terrain::hidden_zones;
use super::wall::Wall;
use super::work;
use crate::math::{DVec3, dmax};
use crate::tree::Cast;
use smallvec::SmallVec;
use std::sync::Arc;

/// A ray that crosses more faces than this proves nothing.
const MAX_FACES: usize = 4096;

/// For a thin part of a shaft, the planes of this many of the largest faces are tried.
const MAX_PLANES: usize = 3;

/// For a whole shaft only one is, and only if this many such faces would cover its cross-section. Few planes hide one.
const MAX_FACES_ACROSS: f64 = 8.0;

/// The shares of its margin that a wall is tried with. A window that is too wide may hold too many sections.
const MARGIN_SHARES: [f64; 2] = [1.0, 0.25];

/// A whole shaft's cross-section is wide already. With this share of the margin, its window is as wide as a part's.
const WHOLE_MARGIN_SHARE: f64 = 0.6;

/// What lies across the ray of a shaft.
pub(super) enum Obstacle {
    /// Ground that hides the whole shaft.
    Terrain(Arc<Occluder>),
    /// Faces, in whose planes there may be [walls](Searcher::find_wall).
    Faces,
    /// Nothing that could prove anything.
    None,
}

/// What a wall is sought for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Scope {
    Whole,
    Part,
}

/// The memory that searches reuse.
#[derive(Clone, Default)]
pub(super) struct Searcher {
    faces: Vec<CrossedFace>,
    sections: Sections,
    cover: Cover,
    parts: Vec<(u64, u32)>,
}

/// An occluder reaches up to `margin` beyond the shaft, so that it serves while the AABBs move.
impl Searcher {
    pub fn cast(&mut self, level: &LevelView<'_>, shaft: &Shaft, margin: f64, work: &mut u32) -> Obstacle {
        let (ray, mut zones) = (shaft.ray(), None::<(PieceKey, Shaft)>);
        let swept =
            SweptSegment { center: ray.origin.into(), half_length: DVec3::ZERO, translation: ray.translation.into() };
        self.faces.clear();
        level.visit_pieces(&swept, &mut |key, piece| {
            add_crossed_faces(&ray, key, &piece, &mut self.faces);
            if let Piece::Terrain(field) = piece {
                let found = hidden_zones(&field, shaft, margin).map(|zones| (key, zones));
                zones = zones.into_iter().chain(found).min_by_key(|&(key, _)| key);
            }
            if self.faces.len() > MAX_FACES { Cast::Stop } else { Cast::Continue }
        });
        *work += work::RAY + work::FACE * self.faces.len().min(MAX_FACES) as u32;
        if self.faces.len() > MAX_FACES {
            self.faces.clear();
            return Obstacle::None;
        }
        let terrain = zones.and_then(|((id, part, _), zones)| {
            *work += work::TERRAIN;
            let basis = Basis::new(level, &[(id, part)])?;
            Some(Arc::new(Occluder { data: OccluderData::of_zones(&zones), wall: None, basis }))
        });
        terrain.map_or(if self.faces.is_empty() { Obstacle::None } else { Obstacle::Faces }, Obstacle::Terrain)
    }

    /// For the shaft of the last [`cast`](Self::cast).
    pub fn find_wall(
        &mut self,
        level: &LevelView<'_>,
        (shaft, scope): (&Shaft, Scope),
        margin: f64,
        work: &mut u32,
    ) -> Option<Occluder> {
        // A stable sort, as a solid's entry and exit may tie.
        self.faces.sort_by(|a, b| b.area.total_cmp(&a.area).then(a.key.cmp(&b.key)));
        let max_planes = if scope == Scope::Whole { 1 } else { MAX_PLANES };
        let mut planes = SmallVec::<[(CrossedFace, Plane, Rect); MAX_PLANES]>::new();
        for face in &self.faces {
            if planes.len() < max_planes && !planes.iter().any(|(other, ..)| other.is_coplanar_with(face)) {
                // The wall must hide the shaft after its border is taken off, and in the test in `f32`.
                let plane = Plane::new(face.point, face.normal, face.square_edge);
                let needed = plane.cross_section(&shaft.padded(), 2.0 * face.tolerance);
                let needed = needed.filter(|rect| scope == Scope::Part || rect.area() <= MAX_FACES_ACROSS * face.area);
                planes.extend(needed.map(|needed| (*face, plane, needed.grown(4.0 * face.tolerance))));
            }
        }
        let margin = if scope == Scope::Whole { WHOLE_MARGIN_SHARE * margin } else { margin };
        planes.iter().find_map(|(_, plane, needed)| {
            // Most planes fail, and that is found out soonest without a margin.
            let least = self.wall_in(level, plane, needed, 0.0, work)?;
            let grown = MARGIN_SHARES.iter().find_map(|share| self.wall_in(level, plane, needed, share * margin, work));
            grown.into_iter().chain([least]).find(|wall| wall.data.hides(shaft))
        })
    }

    fn wall_in(
        &mut self,
        level: &LevelView<'_>,
        plane: &Plane,
        needed: &Rect,
        margin: f64,
        work: &mut u32,
    ) -> Option<Occluder> {
        let window = needed.grown(margin);
        let is_listed = self.sections.gather(level, plane, &window);
        *work += work::GATHER + work::SECTION * self.sections.list.len() as u32;
        let rect = is_listed.then(|| self.cover.grow(&self.sections, needed, window, work))??;
        let mut tolerance = 0.0;
        self.parts.clear();
        for section in self.cover.used.iter().map(|&index| &self.sections.list[index]) {
            if section.bounds.overlaps(&rect) {
                tolerance = dmax(tolerance, section.tolerance);
                self.parts.push((section.key.0, section.key.1));
            }
        }
        self.parts.sort_unstable();
        self.parts.dedup();
        // Growing the sections must close only the seams between them, so it is undone at the border.
        let wall = Wall { plane: *plane, rect: rect.grown(-2.0 * tolerance), thickness: tolerance };
        Some(Occluder { data: OccluderData::of_wall(&wall), wall: Some(wall), basis: Basis::new(level, &self.parts)? })
    }
}
