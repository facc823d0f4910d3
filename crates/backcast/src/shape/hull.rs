//! A convex hull: its vertices for support points, its planes for rays, and its edges for drawing.

use super::{quickhull, vertices};
use crate::error::{Error, Result, invalid_shape};
use crate::math::{DVec3, dmax};
use crate::memory::heap_bytes;
use crate::simd::{LANES, Simd, dispatch, f64x8, prelude::*, u64x8};
use smallvec::SmallVec;
use std::fmt;

/// The most vertices of a hull. A vertex's index then fits into the last 12 bits of an `f64`.
const MAX_VERTICES: usize = 1 << 12;

/// Beyond this many faces, a ray is cheaper by GJK than by clipping.
const MAX_PLANES: usize = 128;

/// Rays use planes only if every face is this share of the hull's size from its centre, plus the next of its distance
/// from its origin. Pushing the faces of a thinner hull outward by a rounding error would push its sharp edges much
/// further.
const MIN_THICKNESS: f64 = 1e-3;
const MIN_THICKNESS_FAR_OUT: f64 = 1e-5;

/// Faces whose normals are nearer than this cosine (a fifth of a degree) are drawn as one.
const FLAT_COSINE: f64 = 0.999_994;

const INDEX_BITS: u64 = MAX_VERTICES as u64 - 1;

/// Eight items as rows of their numbers, which the compiler turns into vector code for the dispatched instruction set.
#[repr(C, align(64))]
pub(crate) struct Block<const ROWS: usize> {
    pub rows: [[f64; LANES]; ROWS],
    indices: [u64; LANES],
}

impl<const ROWS: usize> Block<ROWS> {
    /// The last block is filled up with the last item.
    fn from_items(items: &[[f64; ROWS]]) -> Vec<Self> {
        let block = |first: usize| {
            let indices: [usize; LANES] = std::array::from_fn(|lane| (first + lane).min(items.len() - 1));
            let rows = std::array::from_fn(|row| indices.map(|index| items[index][row]));
            Self { rows, indices: indices.map(|index| index as u64) }
        };
        (0..items.len()).step_by(LANES).map(block).collect()
    }

    /// The first three numbers of an item.
    #[inline(always)]
    pub fn vector(&self, lane: usize) -> DVec3 {
        DVec3::new(self.rows[0][lane], self.rows[1][lane], self.rows[2][lane])
    }

    /// `score` with the item's index in its last bits, which blurs it by 1e-12. The best item is then found by
    /// a plain maximum, with no branch.
    #[inline(always)]
    pub fn tagged(&self, lane: usize, score: f64) -> f64 {
        Self::with_index(score, self.indices[lane])
    }

    #[inline(always)]
    pub fn with_index(score: f64, index: u64) -> f64 {
        f64::from_bits(score.to_bits() & !INDEX_BITS | index)
    }

    #[inline(always)]
    pub fn tagged_lanes<S: Simd>(&self, scores: f64x8<S>) -> f64x8<S> {
        f64x8::from_bits(scores.to_bits() & !INDEX_BITS | u64x8::load_array_ref(scores.simd, &self.indices))
    }

    #[inline(always)]
    pub fn index_in(tagged: f64) -> usize {
        (tagged.to_bits() & INDEX_BITS) as usize
    }

    #[inline(always)]
    pub fn row<S: Simd>(&self, simd: S, row: usize) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.rows[row])
    }
}

/// A hull's planes in `f32`, for culling.
pub(crate) struct RoundedPlanes {
    pub first: PlaneRows,
    pub rest: Box<[PlaneRows]>,
}

/// Eight planes. A lane that is left over has a plane that nothing lies beyond.
#[repr(C, align(64))]
pub(crate) struct PlaneRows {
    pub normals: [[f32; LANES]; 3],
    pub offsets: [f32; LANES],
}

impl PlaneRows {
    fn of(planes: &[[f64; 4]]) -> Self {
        let mut rows = Self { normals: [[0.0; LANES]; 3], offsets: [f32::INFINITY; LANES] };
        for (lane, plane) in planes.iter().enumerate().take(LANES) {
            [rows.normals[0][lane], rows.normals[1][lane], rows.normals[2][lane], rows.offsets[lane]] =
                plane.map(|number| number as f32);
        }
        rows
    }
}

/// The highest of some tagged scores, and its item's index.
#[inline(always)]
pub(crate) fn highest(scores: [f64; LANES]) -> (f64, usize) {
    let [a, b, c, d]: [f64; 4] = std::array::from_fn(|lane| dmax(scores[lane], scores[lane + 4]));
    let highest = dmax(dmax(a, c), dmax(b, d));
    (highest, Block::<4>::index_in(highest))
}

pub(crate) struct Hull {
    pub vertices: Vec<[f32; 3]>,
    /// Pairs of indices into `vertices`.
    pub edges: Vec<[usize; 2]>,
    /// Each face's outward unit normal and its offset along that. Empty where rays should not use them. A brush
    /// has one block, which a ray can start loading without a look at the hull.
    pub planes: SmallVec<[Block<4>; 1]>,
    pub rounded_planes: RoundedPlanes,
    /// The mean of the vertices.
    pub center: DVec3,
    /// The distance from `center` to the farthest vertex.
    pub size: f64,
    blocks: Vec<Block<3>>,
}

impl Hull {
    /// The memory that it points to.
    pub(super) fn heap_bytes(&self) -> usize {
        let planes = if self.planes.spilled() { self.planes.capacity() * size_of::<Block<4>>() } else { 0 };
        heap_bytes(&self.vertices)
            + heap_bytes(&self.edges)
            + planes
            + size_of_val(&*self.rounded_planes.rest)
            + heap_bytes(&self.blocks)
    }

    pub(super) fn around(points: Vec<[f32; 3]>) -> Result<Self> {
        Self::with_vertices(vertices::among(points, MAX_VERTICES).ok_or_else(too_many_vertices)?)
    }

    /// Keeps every point, and derives all else from them alone, so a hull is rebuilt bit for bit from its vertices.
    pub(super) fn with_vertices(vertices: Vec<[f32; 3]>) -> Result<Self> {
        if vertices.len() > MAX_VERTICES {
            return Err(too_many_vertices());
        }
        if vertices.is_empty() {
            return Err(invalid_shape("a hull needs a point"));
        }
        let surface = quickhull::surface(&vertices);
        let points = || vertices.iter().map(|&vertex| DVec3::from(vertex));
        let center = points().fold(DVec3::ZERO, |sum, point| sum + point) / vertices.len() as f64;
        let size = points().map(|point| (point - center).length()).fold(0.0, dmax);
        let plane =
            |&(normal, vertex): &(DVec3, usize)| [normal.x, normal.y, normal.z, normal.dot(vertices[vertex].into())];
        let least_depth = MIN_THICKNESS * size + MIN_THICKNESS_FAR_OUT * center.length();
        let is_deep =
            |&(normal, vertex): &(DVec3, usize)| normal.dot(DVec3::from(vertices[vertex]) - center) >= least_depth;
        let has_planes = surface.faces.len() <= MAX_PLANES && surface.faces.iter().all(is_deep);
        let planes: Vec<_> = surface.faces.iter().filter(|_| has_planes).map(plane).collect();
        let rounded_planes = RoundedPlanes {
            first: PlaneRows::of(&planes),
            rest: planes.chunks(LANES).skip(1).map(PlaneRows::of).collect(),
        };
        let blocks = Block::from_items(&points().map(DVec3::to_array).collect::<Vec<_>>());
        let edges = drawn_edges(&surface, vertices.len());
        Ok(Self { vertices, edges, planes: Block::from_items(&planes).into(), rounded_planes, center, size, blocks })
    }

    /// The vertex that lies farthest along `direction`.
    #[inline]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        let farthest = dispatch!(_ => {
            let mut heights = [f64::MIN; LANES];
            for block in &self.blocks {
                for (lane, height) in heights.iter_mut().enumerate() {
                    *height = dmax(*height, block.tagged(lane, off_zero(block.vector(lane).dot(direction))));
                }
            }
            highest(heights).1
        });
        self.vertices[farthest].into()
    }
}

/// A tagged 0 is subnormal, and loses its index where an engine has turned on flush-to-zero. This keeps the order of
/// all scores.
#[inline(always)]
fn off_zero(score: f64) -> f64 {
    score + f64::MIN_POSITIVE.copysign(score)
}

/// The sharp edges, and all those of a vertex that has no sharp one, as on the broad side of a thin hull.
fn drawn_edges(surface: &quickhull::Surface, vertices: usize) -> Vec<[usize; 2]> {
    let mut is_blunt = vec![true; vertices];
    for edge in surface.edges.iter().filter(|edge| edge.cosine < FLAT_COSINE) {
        edge.ends.into_iter().for_each(|end| is_blunt[end] = false);
    }
    let drawn =
        surface.edges.iter().filter(|edge| edge.cosine < FLAT_COSINE || edge.ends.iter().any(|&end| is_blunt[end]));
    drawn.map(|edge| edge.ends).collect()
}

fn too_many_vertices() -> Error {
    invalid_shape(format!("a hull has more than {MAX_VERTICES} vertices"))
}

impl fmt::Debug for Hull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(&self.vertices).finish()
    }
}
