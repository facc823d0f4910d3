//! A convex hull: its corners for support points, its planes for rays, and its edges for drawing.

use super::{invalid, quickhull};
use crate::error::Result;
use crate::math::{DVec3, Vec3, dmax};
use std::fmt;

/// The most corners of a hull. A corner's index then fits into the last 12 bits of an `f64`.
pub(super) const MAX_CORNERS: usize = 1 << 12;

/// Beyond this many faces, a ray is cheaper by GJK than by clipping.
const MAX_PLANES: usize = 128;

/// Rays use planes only if every face is this share of the hull's reach from its middle. Pushing the faces of a
/// thinner hull outward by a rounding error would push its sharp edges much further.
const MIN_THICKNESS: f64 = 1e-3;

/// Faces whose normals are nearer than this cosine (a fifth of a degree) are drawn as one.
const FLAT_COSINE: f64 = 0.999_994;

const LANES: usize = 8;

/// The solid lies where `normal · point <= offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Plane {
    pub normal: DVec3,
    pub offset: f64,
}

/// Corners in rows, which the compiler turns into vector code. The last block repeats the last corner.
struct Block {
    rows: [[f64; LANES]; 3],
    indices: [u64; LANES],
}

pub(crate) struct Hull {
    pub corners: Vec<Vec3>,
    /// Pairs of indices into `corners`.
    pub edges: Vec<[usize; 2]>,
    /// Empty where rays should not use them.
    pub planes: Vec<Plane>,
    /// The mean of the corners.
    pub middle: DVec3,
    /// The distance from `middle` to the farthest corner.
    pub size: f64,
    blocks: Vec<Block>,
}

impl Hull {
    pub(super) fn around(points: Vec<Vec3>) -> Result<Self> {
        let surface = Self::surface(&points)?;
        let mut used: Vec<usize> = surface.edges.iter().flat_map(|edge| edge.ends).collect();
        used.sort_unstable();
        used.dedup();
        Self::with_corners(used.into_iter().map(|index| points[index]).collect())
    }

    /// Keeps every point, and derives all else from them alone, so a hull is rebuilt bit for bit from its corners.
    pub(super) fn with_corners(corners: Vec<Vec3>) -> Result<Self> {
        if corners.len() > MAX_CORNERS {
            return Err(too_many_corners());
        }
        let surface = Self::surface(&corners)?;
        let points = || corners.iter().map(|&corner| DVec3::from(corner));
        let middle = points().fold(DVec3::ZERO, |sum, point| sum + point) / corners.len() as f64;
        let size = points().map(|point| (point - middle).length()).fold(0.0, dmax);
        let plane = |&(normal, corner): &(DVec3, usize)| Plane { normal, offset: normal.dot(corners[corner].into()) };
        let mut planes: Vec<Plane> = surface.faces.iter().map(plane).collect();
        let least_depth = MIN_THICKNESS * (middle.length() + size);
        if planes.len() > MAX_PLANES || planes.iter().any(|plane| plane.offset - plane.normal.dot(middle) < least_depth)
        {
            planes = Vec::new();
        }
        let block = |first: usize| {
            let indices: [usize; LANES] = std::array::from_fn(|lane| (first + lane).min(corners.len() - 1));
            let row = |axis: usize| indices.map(|index| corners[index].to_array()[axis].into());
            Block { rows: [row(0), row(1), row(2)], indices: indices.map(|index| index as u64) }
        };
        let blocks = (0..corners.len()).step_by(LANES).map(block).collect();
        let edges = surface.edges.iter().filter(|edge| edge.cosine < FLAT_COSINE).map(|edge| edge.ends).collect();
        Ok(Self { corners, edges, planes, middle, size, blocks })
    }

    fn surface(points: &[Vec3]) -> Result<quickhull::Surface> {
        if points.is_empty() {
            return Err(invalid("a hull needs a point"));
        }
        // A few of the points that are added on the way end up inside.
        quickhull::surface(points, 2 * MAX_CORNERS).ok_or_else(too_many_corners)
    }

    /// The corner that lies farthest along `direction`.
    ///
    /// Each height carries its corner's index in its last bits, so the search is a plain maximum with no branch. That
    /// blurs heights by 1e-12 of the hull's reach.
    #[inline]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        const INDEX_BITS: u64 = MAX_CORNERS as u64 - 1;
        let mut best = [f64::MIN; LANES];
        for Block { rows: [x, y, z], indices } in &self.blocks {
            for lane in 0..LANES {
                let height = x[lane] * direction.x + y[lane] * direction.y + z[lane] * direction.z;
                best[lane] = dmax(best[lane], f64::from_bits(height.to_bits() & !INDEX_BITS | indices[lane]));
            }
        }
        let [a, b, c, d]: [f64; 4] = std::array::from_fn(|lane| dmax(best[lane], best[lane + 4]));
        self.corners[(dmax(dmax(a, c), dmax(b, d)).to_bits() & INDEX_BITS) as usize].into()
    }
}

fn too_many_corners() -> crate::Error {
    invalid(format!("a hull has more than {MAX_CORNERS} corners"))
}

impl fmt::Debug for Hull {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.corners.iter().map(|corner| corner.to_array())).finish()
    }
}
