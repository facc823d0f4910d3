//! Watertight ray–triangle intersection: no gap between triangles that meet, even those of two shapes.
//!
//! A ray that is well within a triangle takes the fast path, by Cramer's rule. Any other has the vertices projected
//! along it into a plane, each by the same arithmetic whichever triangle it belongs to (Woop, Benthin and Wald). There
//! the side of an edge is a difference of two products, which rounding can make zero but never flip, and zero counts as
//! inside. The ray stays in `f64`, so it is the same ray for every shape.
//!
//! Two shapes can still be flush only as nearly as their poses can say. So each triangle reaches beyond its edges by
//! the [edge tolerance](edge_tolerance).

use super::segment::{Entry, Segment};
use crate::math::{DVec3, Frame, Pose, Real, Vector, dmax, dmin, max, min};
use crate::narrow::TOUCH;
use crate::narrow::convex::pair::Pair;
use crate::narrow::seam::edge_tolerance::{self, EDGE_TOLERANCE_DEPTH, ROTATION_ROUNDING};
use crate::shape::Convex;
use crate::surface::Triangle;

/// A triangle whose area, projected along the ray, is less than this share of its squared span is edge-on, and is left
/// to GJK.
pub(crate) const EDGE_ON: f64 = 1e-8;

/// The fast path is taken where every barycentric weight exceeds this share of the lengths that went into it, and so
/// has at least eight correct digits.
const CLEARLY: f64 = 1e-8;

/// Where a ray meets a triangle.
#[derive(Clone, Copy)]
pub(crate) struct TriangleIntersection<R = f64> {
    pub fraction: R,
    /// It faces the ray, and has any length. It is zero if the ray starts on the triangle.
    pub normal: Vector<R>,
    /// Times the normal's length, the point is at least this far from every edge.
    pub clearance: R,
    /// At least the triangle's largest coordinate.
    pub reach: R,
}

/// Where a ray's line meets a triangle's plane, by Cramer's rule.
pub(super) struct PlaneIntersection<R: Real> {
    pub intersection: TriangleIntersection<R>,
    /// Whether that is well within the triangle, and near neither end of the ray.
    pub is_clear: R::Mask,
    /// The least barycentric weight, and what the weights were divided by.
    min_weight: R,
    facing: R,
    /// At least the triangle's edges, and the distance of each vertex from the ray's start.
    size: R,
    distance: R,
}

impl<R: Real<Scalar = f64>> PlaneIntersection<R> {
    #[inline(always)]
    pub fn of(ray: &Segment<R>, [a, b, c]: [Vector<R>; 3]) -> Self {
        let (u, v, offset, one) = (b - a, c - a, ray.start - a, a.x.one());
        let (area, moment) = (u.cross(v), offset.cross(ray.translation));
        let facing = -area.dot(ray.translation);
        let inverse = one / facing;
        let (fraction, second, third) = (area.dot(offset) * inverse, v.dot(moment) * inverse, -u.dot(moment) * inverse);
        let min_weight = min(min(second, third), one - second - third);
        let size = (u.abs() + v.abs()).sum();
        let (reach, distance) = (a.abs().max_element() + size, offset.abs().sum() + size);
        let error_bound = one.constant(CLEARLY) * distance * size * inverse.abs();
        let is_clear = (error_bound * ray.translation.abs().sum()).is_below(min_weight)
            & (error_bound * size).is_below(min(fraction.abs(), (one - fraction).abs()));
        // A point is as far from an edge as its barycentric coordinate times the triangle's height over that edge.
        let (normal, clearance) = (area * one.copysign(facing), min_weight / size);
        let intersection = TriangleIntersection { fraction, normal, clearance, reach };
        Self { intersection, is_clear, min_weight, facing, size, distance }
    }

    /// Whether it lies between the ray's ends.
    #[inline(always)]
    pub fn is_on_ray(&self) -> R::Mask {
        let fraction = self.intersection.fraction;
        fraction.zero().is_below(fraction) & fraction.is_below(fraction.one())
    }
}

impl TriangleIntersection {
    /// `ray` is in the frame of `pose`, as the triangle is.
    #[inline(always)]
    pub fn of(ray: &Segment, pose: &Pose, triangle: &Triangle) -> Option<Self> {
        match Self::if_clear(ray, pose, triangle) {
            Some(intersection) => intersection,
            None => Self::by_projection(ray, pose, triangle),
        }
    }

    /// [`Self::of`], if the ray's line is well outside the triangle, or well within it and neither end of the ray is
    /// near it.
    #[inline(always)]
    pub fn if_clear(ray: &Segment, pose: &Pose, triangle: &Triangle) -> Option<Option<Self>> {
        let found = PlaneIntersection::of(ray, [triangle[0].into(), triangle[1].into(), triangle[2].into()]);
        let PlaneIntersection { intersection, is_clear, min_weight, facing, size, distance } = found;
        if is_clear {
            return Some(found.is_on_ray().then_some(intersection));
        }
        // A weight times `facing` is the ray's distance from an edge, times the lengths of both and the sine between
        // them.
        let max_edge_tolerance =
            ROTATION_ROUNDING * intersection.reach + f64::from(edge_tolerance::rounding_of(pose.position));
        let passes_by = max_edge_tolerance + 2.0 * CLEARLY * distance;
        (-min_weight * facing.abs() > passes_by * size * ray.translation.abs().sum() && facing.recip().is_finite())
            .then_some(None)
    }

    #[cold]
    fn by_projection(ray: &Segment, pose: &Pose, triangle: &Triangle) -> Option<Self> {
        Projection::along(*ray, pose).cross(triangle)
    }

    /// An intersection with no known clearance, which may be at an edge.
    pub fn unclear(fraction: f64, normal: DVec3) -> Self {
        Self { fraction, normal, clearance: 0.0, reach: 0.0 }
    }

    /// The same, with the normal of the side that faces the ray.
    pub fn on_face(fraction: f64, triangle: &Triangle, ray: &Segment) -> Self {
        let [a, b, c] = triangle.map(DVec3::from);
        let area = (b - a).cross(c - a);
        Self::unclear(fraction, ray.outward(area * 1f64.copysign(-area.dot(ray.translation))))
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Projection<'a> {
    /// The ray in the frame of `pose`.
    local: Segment,
    pose: &'a Pose,
    /// The ray's longest axis comes last.
    axes: [u8; 3],
}

fn reordered<T: Copy + Into<f64>>(point: &[T; 3], [x, y, z]: [u8; 3]) -> DVec3 {
    let pick = |axis: u8| point[usize::from(axis).min(2)].into();
    DVec3::new(pick(x), pick(y), pick(z))
}

impl<'a> Projection<'a> {
    pub fn along(local: Segment, pose: &'a Pose) -> Self {
        static AXES: [[u8; 3]; 3] = [[1, 2, 0], [2, 0, 1], [0, 1, 2]];
        let lengths = local.translation.abs();
        let is_z = lengths.z > dmax(lengths.x, lengths.y);
        let longest = 2 * usize::from(is_z) + usize::from(!is_z & (lengths.y > lengths.x));
        Self { local, pose, axes: AXES[longest] }
    }

    /// A triangle's vertices in the ray's sheared space, and the ray's longest component.
    #[inline]
    pub fn vertices(&self, triangle: &Triangle) -> ([DVec3; 3], f64) {
        let start = reordered(&self.local.start.to_array(), self.axes);
        let along = reordered(&self.local.translation.to_array(), self.axes);
        // X and Y lie across the ray, times its longest component, and Z is the offset along that axis.
        let project = |vertex: &[f32; 3]| {
            let offset = reordered(vertex, self.axes) - start;
            DVec3::new(offset.x * along.z - offset.z * along.x, offset.y * along.z - offset.z * along.y, offset.z)
        };
        ([project(&triangle[0]), project(&triangle[1]), project(&triangle[2])], along.z)
    }

    pub fn cross(&self, triangle: &Triangle) -> Option<TriangleIntersection> {
        let ([a, b, c], length) = self.vertices(triangle);
        let (xs, ys, depths) = (DVec3::new(a.x, b.x, c.x), DVec3::new(a.y, b.y, c.y), DVec3::new(a.z, b.z, c.z));
        let weights = xs.cross(ys);
        // One comparison, and so one branch, for weights of both signs.
        let is_outside = dmin(-weights.min_element(), weights.max_element()) > 0.0;
        if weights.sum().abs() <= EDGE_ON * (xs.length_squared() + ys.length_squared()) {
            return self.cross_edge_on(triangle);
        }
        let scale = (weights.sum() * length).recip();
        let mut fraction = weights.dot(depths) * scale;
        let slack = TOUCH * depths.abs().max_element() * (weights.sum() * scale).abs();
        if is_outside {
            fraction = self.cross_within_edge_tolerance(triangle, [a, b, c], length, fraction, slack)?;
        }
        if (fraction < -slack) | (fraction > 1.0 + slack) {
            None
        } else if fraction <= slack {
            Some(TriangleIntersection::unclear(0.0, DVec3::ZERO))
        } else {
            Some(TriangleIntersection::on_face(dmin(fraction, 1.0), triangle, &self.local))
        }
    }

    /// The fraction at which a ray that misses a triangle passes within its edge tolerance, if it does.
    ///
    /// That is just after it has passed both the edge and the plane. So where a neighbour closes the gap, the neighbour
    /// is hit first, and the tolerance changes nothing.
    fn cross_within_edge_tolerance(
        &self,
        triangle: &Triangle,
        [a, b, c]: [DVec3; 3],
        length: f64,
        at_plane: f64,
        slack: f64,
    ) -> Option<f64> {
        let [first, second, third] = triangle.map(DVec3::from);
        let size = (second - first).abs().zip((third - first).abs(), dmax).max_element();
        let farthest = triangle.as_flattened().iter().map(|c| c.abs()).fold(0.0, max);
        let width = (if self.pose.rotation.is_identity() { TOUCH } else { ROTATION_ROUNDING }) * f64::from(farthest)
            + edge_tolerance::for_position(self.pose, size)
            + TOUCH * self.local.start.abs().sum();
        let across = |point: DVec3| DVec3 { z: 0.0, ..point };
        let nearest_on = |(from, to): (DVec3, DVec3)| {
            let share = -across(from).dot(across(to - from)) / across(to - from).length_squared();
            from + (to - from) * dmin(dmax(share, 0.0), 1.0)
        };
        let nearer = |p: DVec3, q: DVec3| if across(q).length_squared() < across(p).length_squared() { q } else { p };
        let nearest = [(a, b), (b, c), (c, a)].map(nearest_on).into_iter().reduce(nearer)?;
        let (miss, at_edge) = (across(nearest).length() / length.abs(), nearest.z / length);
        let fraction = dmin(dmax(at_plane, at_edge), at_edge + EDGE_TOLERANCE_DEPTH * miss / length.abs());
        let is_met = (miss <= width) & (at_edge >= -slack) & (fraction <= 1.0 + slack);
        is_met.then(|| dmin(fraction * (1.0 + f64::from(f32::EPSILON)), 1.0))
    }

    fn cross_edge_on(&self, triangle: &Triangle) -> Option<TriangleIntersection> {
        let pair = Pair { a: &Convex::point(self.local.start), b: &Convex::triangle(*triangle, Frame::IDENTITY, 0.0) };
        let (Entry { fraction, normal }, _) = pair.cast_cores(self.local.translation, f64::INFINITY)?;
        Some(TriangleIntersection::unclear(fraction, normal.unwrap_or_default()))
    }
}
