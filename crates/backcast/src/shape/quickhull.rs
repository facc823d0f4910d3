//! Finds the faces and edges of a convex hull (Barber, Dobkin and Huhdanpaa's Quickhull).
//!
//! Points are snapped to a fine grid, where every test of sides is exact in `i128`. So repeated, collinear and coplanar
//! points need no tolerance and cannot tangle the surface.

use crate::math::{DVec3, max};
use rustc_hash::FxHashMap;

/// Coordinates stay within 2⁴⁰, so that a volume, the sum of six products of three differences, fits into 127 bits.
const GRID_BITS: u64 = 40;

type Exact = [i128; 3];

pub(super) struct Surface {
    /// Outward unit normals, each with a point of its face. Empty for a flat hull.
    pub faces: Vec<(DVec3, usize)>,
    /// A hull of one point has one edge, from that point to itself.
    pub edges: Vec<Edge>,
}

pub(super) struct Edge {
    pub ends: [usize; 2],
    /// Of the angle between the normals on either side.
    pub cosine: f64,
}

/// The surface around one or more points, or `None` if that takes more than `max_steps` of them.
pub(super) fn surface(points: &[[f32; 3]], max_steps: usize) -> Option<Surface> {
    let mut grid = snapped(points);
    let all = 0..points.len();
    let (a, b) = (all.clone().min_by_key(|&i| grid[i])?, all.clone().max_by_key(|&i| grid[i])?);
    let normal_with = |c: usize| cross(minus(grid[b], grid[a]), minus(grid[c], grid[a]));
    let c = all.clone().max_by_key(|&c| normal_with(c).map(i128::abs).iter().sum::<i128>())?;
    let normal = normal_with(c);
    if normal == [0; 3] {
        return Some(Surface { faces: Vec::new(), edges: vec![Edge { ends: [a, b], cosine: -1.0 }] });
    }
    let mut d = all.max_by_key(|&d| dot(normal, minus(grid[d], grid[a])).abs())?;
    // A flat hull is the base of a pyramid, whose tip is left out at the end.
    let is_flat = dot(normal, minus(grid[d], grid[a])) == 0;
    if is_flat {
        d = grid.len();
        grid.push(minus(grid[a], normal.map(|component| component.signum() << (GRID_BITS - 2))));
    }
    let (b, c) = if dot(normal, minus(grid[d], grid[a])) > 0 { (c, b) } else { (b, c) };

    let mut hull = Builder { grid, faces: Vec::new(), face_along: FxHashMap::default() };
    hull.add_faces([[a, b, c], [b, a, d], [c, b, d], [a, c, d]], (0..points.len()).collect());
    let (mut next, mut steps) = (0, 0);
    while let Some(face) = hull.faces.get(next) {
        if let Some(&farthest) = face.outside.iter().max_by_key(|&&point| (hull.height(face, point), hull.grid[point]))
        {
            steps += 1;
            if steps > max_steps {
                return None;
            }
            hull.grow(next, farthest);
        }
        next += 1;
    }
    Some(hull.finish(is_flat.then_some(d)))
}

struct Face {
    /// Anticlockwise from outside.
    corners: [usize; 3],
    normal: Exact,
    /// Points that lie beyond this face and are listed by no other.
    outside: Vec<usize>,
    is_buried: bool,
}

impl Face {
    fn edges(&self) -> [[usize; 2]; 3] {
        let [a, b, c] = self.corners;
        [[a, b], [b, c], [c, a]]
    }

    fn unit_normal(&self) -> DVec3 {
        let normal = DVec3::from_array(self.normal.map(|component| component as f64));
        normal / normal.length()
    }
}

struct Builder {
    grid: Vec<Exact>,
    faces: Vec<Face>,
    /// The newest face that has this directed edge.
    face_along: FxHashMap<[usize; 2], usize>,
}

impl Builder {
    fn height(&self, face: &Face, point: usize) -> i128 {
        dot(face.normal, minus(self.grid[point], self.grid[face.corners[0]]))
    }

    /// Adds faces, and hands each of `points` to the first of them that it lies beyond.
    fn add_faces(&mut self, triangles: impl IntoIterator<Item = [usize; 3]>, mut points: Vec<usize>) {
        for corners in triangles {
            let [a, b, c] = corners.map(|corner| self.grid[corner]);
            let normal = cross(minus(b, a), minus(c, a));
            let mut face = Face { corners, normal, outside: Vec::new(), is_buried: false };
            face.outside = points.extract_if(.., |point| self.height(&face, *point) > 0).collect();
            self.face_along.extend(face.edges().map(|edge| (edge, self.faces.len())));
            self.faces.push(face);
        }
    }

    /// Replaces the faces that `tip` can see, among them `first`, with a cone from their rim to `tip`.
    fn grow(&mut self, first: usize, tip: usize) {
        let (mut pending, mut cone, mut orphans) = (vec![first], Vec::new(), Vec::new());
        self.faces[first].is_buried = true;
        while let Some(face) = pending.pop() {
            orphans.extend(std::mem::take(&mut self.faces[face].outside));
            for [from, to] in self.faces[face].edges() {
                let neighbour = self.face_along[&[to, from]];
                if self.height(&self.faces[neighbour], tip) <= 0 {
                    cone.push([from, to, tip]);
                } else if !std::mem::replace(&mut self.faces[neighbour].is_buried, true) {
                    pending.push(neighbour);
                }
            }
        }
        self.add_faces(cone, orphans);
    }

    fn finish(&self, false_tip: Option<usize>) -> Surface {
        let mut surface = Surface { faces: Vec::new(), edges: Vec::new() };
        for (index, face) in self.faces.iter().enumerate().filter(|(_, face)| !face.is_buried) {
            let mut repeats_a_plane = false;
            for ends @ [from, to] in face.edges() {
                let other = self.face_along[&[to, from]];
                let neighbour = &self.faces[other];
                if neighbour.corners.iter().all(|&corner| self.height(face, corner) == 0) {
                    repeats_a_plane |= other < index;
                } else if from < to && false_tip != Some(to) {
                    surface.edges.push(Edge { ends, cosine: face.unit_normal().dot(neighbour.unit_normal()) });
                }
            }
            if false_tip.is_none() && !repeats_a_plane {
                surface.faces.push((face.unit_normal(), face.corners[0]));
            }
        }
        surface
    }
}

/// Scales by a power of two, so only a coordinate that is 2¹⁵ times smaller than the largest can lose bits. The grid's
/// outer half stays free for the tip over a flat hull.
fn snapped(points: &[[f32; 3]]) -> Vec<Exact> {
    let largest = points.as_flattened().iter().map(|c| c.abs()).fold(f32::MIN_POSITIVE, max);
    let power_below = f64::from_bits(f64::from(largest).to_bits() & f64::INFINITY.to_bits());
    let scale = (1u64 << (GRID_BITS - 2)) as f64 / power_below;
    points.iter().map(|&point| (DVec3::from(point) * scale).to_array().map(|c| i128::from(c as i64))).collect()
}

fn minus(a: Exact, b: Exact) -> Exact {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

fn dot(a: Exact, b: Exact) -> i128 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

fn cross(a: Exact, b: Exact) -> Exact {
    [[1, 2], [2, 0], [0, 1]].map(|[i, j]| a[i] * b[j] - a[j] * b[i])
}
