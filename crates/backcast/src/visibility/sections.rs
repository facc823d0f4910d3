//! What the level's pieces cover of a plane: the triangles that lie in it, and the sections of solids that reach it.

use super::level::{LevelView, Piece, PieceKey, SweptSegment, reach_of, tolerance};
use super::plane::{Plane, Point, Rect};
use crate::math::{DVec3, dmax};
use crate::shape::{Convex, Core};
use crate::tree::Cast;
use std::ops::Range;

/// A window with more sections than this proves nothing.
pub(super) const MAX_SECTIONS: usize = 256;

/// Pairs of indices into [`DVec3::box_corners`].
const CUBOID_EDGES: [[usize; 2]; 12] =
    [[0, 1], [2, 3], [4, 5], [6, 7], [0, 2], [1, 3], [4, 6], [5, 7], [0, 4], [1, 5], [2, 6], [3, 7]];

/// The points whose dot product with `outward` is at most `offset`.
#[derive(Clone, Copy)]
pub(super) struct HalfPlane {
    pub outward: Point,
    pub offset: f64,
}

impl HalfPlane {
    #[inline]
    pub fn excess(&self, [x, y]: Point) -> f64 {
        self.outward[0] * x + self.outward[1] * y - self.offset
    }
}

/// A convex polygon, grown by its tolerance so that flush pieces overlap.
#[derive(Clone)]
pub(super) struct Section {
    pub key: PieceKey,
    /// It ends here too, since growing its edges alone would make a spike of a sharp vertex.
    pub bounds: Rect,
    pub edges: Range<usize>,
    pub tolerance: f64,
    area: f64,
}

#[derive(Clone, Default)]
pub(super) struct Sections {
    /// Largest first.
    pub list: Vec<Section>,
    pub edges: Vec<HalfPlane>,
    /// Of the solid in turn: its vertices in the plane's frame, its points in the plane, and their convex hull.
    vertices: Vec<DVec3>,
    points: Vec<Point>,
    outline: Vec<Point>,
}

impl Sections {
    /// Lists those that overlap a window. Returns false if they are too many.
    pub fn gather(&mut self, level: &LevelView<'_>, plane: &Plane, window: &Rect) -> bool {
        self.list.clear();
        self.edges.clear();
        let ([across, along, _], Rect { min, max }) = (plane.0.axes, *window);
        let swept = SweptSegment {
            center: plane.0.point_to_outer(DVec3::new(min[0], 0.5 * (min[1] + max[1]), 0.0)),
            half_length: along * (0.5 * (max[1] - min[1])),
            translation: across * (max[0] - min[0]),
        };
        // A mesh's triangles come in a row, and share the plane as their frame has it.
        let (mut mesh_key, mut in_mesh) = (None, plane.0);
        level.visit_pieces(&swept, &mut |key, piece| {
            match piece {
                Piece::Triangle(triangle, frame) => {
                    if mesh_key != Some((key.0, key.1)) {
                        (mesh_key, in_mesh) = (Some((key.0, key.1)), frame.frame_to_local(&plane.0));
                    }
                    let ([a, b, c], [across, along, normal]) = (*triangle, in_mesh.axes);
                    let [a, b, c] = [
                        DVec3::from(a) - in_mesh.origin,
                        DVec3::from(b) - in_mesh.origin,
                        DVec3::from(c) - in_mesh.origin,
                    ];
                    let tolerance = tolerance(frame, reach_of(triangle));
                    if DVec3::new(normal.dot(a), normal.dot(b), normal.dot(c)).abs().max_element() <= tolerance {
                        let point = |vertex: DVec3| [across.dot(vertex), along.dot(vertex)];
                        self.add(key, &[point(a), point(b), point(c)], tolerance, window);
                    }
                }
                Piece::Solid(solid, _) => self.add_solid(key, solid, plane, window),
                Piece::Terrain(..) => {}
            }
            if self.list.len() > MAX_SECTIONS { Cast::Stop } else { Cast::Continue }
        });
        self.list.sort_unstable_by(|a, b| b.area.total_cmp(&a.area).then(a.key.cmp(&b.key)));
        self.list.len() <= MAX_SECTIONS
    }

    /// A solid is convex, so it holds the hull of any of its points.
    fn add_solid(&mut self, key: PieceKey, solid: &Convex<'_>, plane: &Plane, window: &Rect) {
        let (frame, tolerance) = (plane.0.frame_to_local(&solid.frame), tolerance(&solid.frame, solid.reach));
        self.vertices.clear();
        let edges: &[[usize; 2]] = match solid.core {
            Core::Cuboid(half_extents) => {
                self.vertices.extend(half_extents.box_corners().map(|vertex| frame.point_to_outer(vertex)));
                &CUBOID_EDGES
            }
            Core::Hull(hull) => {
                self.vertices.extend(hull.vertices.iter().map(|&vertex| frame.point_to_outer(vertex.into())));
                &hull.edges
            }
            _ => return,
        };
        self.points.clear();
        self.points.extend(self.vertices.iter().filter(|vertex| vertex.z.abs() <= tolerance).map(|on| [on.x, on.y]));
        for &[a, b] in edges {
            let (a, b) = (self.vertices[a], self.vertices[b]);
            if a.z * b.z < 0.0 && a.z.abs() > tolerance && b.z.abs() > tolerance {
                let point = a + (b - a) * (a.z / (a.z - b.z));
                self.points.push([point.x, point.y]);
            }
        }
        if self.points.len() >= 3 {
            let mut outline = std::mem::take(&mut self.outline);
            convex_hull(&mut self.points, &mut outline);
            self.add(key, &outline, tolerance, window);
            self.outline = outline;
        }
    }

    /// Adds a convex polygon of either winding, if it overlaps the window.
    fn add(&mut self, key: PieceKey, polygon: &[Point], tolerance: f64, window: &Rect) {
        let (bounds, first) = (Rect::around(polygon), self.edges.len());
        let area: f64 = polygon.windows(2).map(|edge| cross(polygon[0], edge[0], edge[1])).sum();
        // The edges of a polygon without width would face no certain way.
        if !bounds.overlaps(window) || area.abs() <= tolerance * tolerance {
            return;
        }
        for (from, to) in edges_of(polygon) {
            let outward = [to[1] - from[1], from[0] - to[0]].map(|along| along * area.signum());
            let offset = outward[0] * from[0] + outward[1] * from[1];
            if -window.extent(outward.map(|along| -along)) > offset {
                return self.edges.truncate(first);
            }
            self.edges
                .push(HalfPlane { outward, offset: offset + tolerance * dmax(outward[0].abs(), outward[1].abs()) });
        }
        let edges = first..self.edges.len();
        self.list.push(Section { key, bounds: bounds.grown(tolerance), edges, tolerance, area: area.abs() });
    }
}

/// Each vertex with the next.
#[inline]
pub(super) fn edges_of<T: Copy>(polygon: &[T]) -> impl Iterator<Item = (T, T)> {
    polygon.iter().enumerate().map(|(index, &from)| (from, *polygon.get(index + 1).unwrap_or(&polygon[0])))
}

/// Twice the signed area of a triangle.
fn cross(a: Point, b: Point, c: Point) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

/// Andrew's monotone chain.
fn convex_hull(points: &mut [Point], hull: &mut Vec<Point>) {
    points.sort_unstable_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    hull.clear();
    for _ in ["lower", "upper"] {
        let start = hull.len();
        for &point in points.iter() {
            while matches!(hull[start..], [.., a, b] if cross(a, b, point) <= 0.0) {
                hull.pop();
            }
            hull.push(point);
        }
        hull.pop();
        points.reverse();
    }
}
