//! The shapes and placements of the `narrow` suite, in both libraries' types.
//!
//! Every case is one that a broad phase would hand on, as its boxes meet. Half of the cases are hits, in random order.

use backcast::{Aabb, Pose, Ray, Shape, narrow};
use backcast_testkit::Rng;
use parry3d::math::{Pose as ParryPose, Rotation, Vector};
use parry3d::shape::{Ball, Capsule, ConvexPolyhedron, Cuboid, Cylinder};

/// Cases draw on this many shapes of each kind, with sizes from 0.3 to 1.5.
const SHAPES: usize = 64;

const HULL_POINTS: usize = 32;

/// One of parry's shapes that backcast has too.
pub trait Kind: parry3d::shape::Shape + parry3d::shape::SupportMap + Sized {
    const NAME: &str;

    fn with_sizes(sizes: [f32; 3], rng: &mut Rng) -> (backcast::Result<Shape>, Self);
}

impl Kind for Ball {
    const NAME: &str = "sphere";

    fn with_sizes([radius, ..]: [f32; 3], _: &mut Rng) -> (backcast::Result<Shape>, Self) {
        (Shape::sphere(radius), Self::new(radius))
    }
}

impl Kind for Capsule {
    const NAME: &str = "capsule";

    fn with_sizes([width, half_height, _]: [f32; 3], _: &mut Rng) -> (backcast::Result<Shape>, Self) {
        (Shape::capsule(width / 2.0, half_height), Self::new_y(half_height, width / 2.0))
    }
}

impl Kind for Cuboid {
    const NAME: &str = "box";

    fn with_sizes(sizes: [f32; 3], _: &mut Rng) -> (backcast::Result<Shape>, Self) {
        (Shape::cuboid(sizes), Self::new(sizes.into()))
    }
}

impl Kind for Cylinder {
    const NAME: &str = "cylinder";

    fn with_sizes([radius, half_height, _]: [f32; 3], _: &mut Rng) -> (backcast::Result<Shape>, Self) {
        (Shape::cylinder(radius, half_height), Self::new(half_height, radius))
    }
}

impl Kind for ConvexPolyhedron {
    const NAME: &str = "hull";

    fn with_sizes(sizes: [f32; 3], rng: &mut Rng) -> (backcast::Result<Shape>, Self) {
        let points: Vec<_> = (0..HULL_POINTS).map(|_| Vector::from(rng.direction()) * Vector::from(sizes)).collect();
        (Shape::hull(points.iter().copied()), Self::from_convex_hull(&points).expect("points on an ellipsoid"))
    }
}

/// The same shapes for both libraries.
pub struct Shapes<K> {
    pub ours: Vec<Shape>,
    pub theirs: Vec<K>,
}

impl<K: Kind> Shapes<K> {
    pub fn new(rng: &mut Rng) -> Self {
        let both = (0..SHAPES).map(|_| K::with_sizes(rng.point(0.3, 1.5), rng));
        let (ours, theirs) = both.map(|(ours, theirs)| (ours.expect("legal sizes"), theirs)).unzip();
        Self { ours, theirs }
    }
}

/// Indices of two shapes, their poses, and the path of the first.
#[derive(Clone, Copy)]
pub struct Case<P> {
    pub a: usize,
    pub b: usize,
    pub pose_a: P,
    pub pose_b: P,
    pub translation: [f32; 3],
}

impl Case<Pose> {
    pub fn for_parry(&self) -> Case<ParryPose> {
        let pose = |pose: Pose| ParryPose::from_parts(pose.position().into(), Rotation::from_array(pose.rotation()));
        Case {
            a: self.a,
            b: self.b,
            pose_a: pose(self.pose_a),
            pose_b: pose(self.pose_b),
            translation: self.translation,
        }
    }
}

/// Pairs that stand still, or in which the first shape comes from 8 away and moves by 16.
pub fn cases(rng: &mut Rng, count: usize, shapes_a: &[Shape], shapes_b: &[Shape], is_moving: bool) -> Vec<Case<Pose>> {
    let case_that = |hits: bool, rng: &mut Rng| loop {
        let (a, b, pose_b) = (rng.below(shapes_a.len()), rng.below(shapes_b.len()), rng.pose(20.0));
        let near = Vector::from(pose_b.position()) + Vector::from(rng.point(-4.0, 4.0));
        let back = if is_moving { Vector::from(rng.direction()) * 8.0 } else { Vector::ZERO };
        let (pose_a, translation) = (Pose::new(near - back, rng.rotation()), (back * 2.0).to_array());
        let touch =
            |a: &Shape, pose_a, b: &Shape, pose_b| narrow::cast_shape(a, pose_a, translation, b, pose_b).is_some();
        let ((box_a, at_a), (box_b, at_b)) = (as_box(shapes_a[a].aabb(pose_a)), as_box(shapes_b[b].aabb(pose_b)));
        if touch(&box_a, at_a, &box_b, at_b) && touch(&shapes_a[a], pose_a, &shapes_b[b], pose_b) == hits {
            return Case { a, b, pose_a, pose_b, translation };
        }
    };
    (0..count).map(|_| case_that(rng.chance(0.5), rng)).collect()
}

fn as_box(aabb: Aabb) -> (Shape, Pose) {
    let (min, max) = (Vector::from(aabb.min()), Vector::from(aabb.max()));
    (Shape::cuboid((max - min) / 2.0).expect("finite bounds"), Pose::from_position((min + max) / 2.0))
}

/// Segments between two random points of a box.
pub fn rays_within(rng: &mut Rng, count: usize, bounds: Aabb) -> Vec<Ray> {
    let mut point = || Vector::from(std::array::from_fn(|axis| rng.range(bounds.min()[axis], bounds.max()[axis])));
    (0..count).map(|_| [point(), point()]).map(|[from, to]| Ray::new(from, to - from)).collect()
}
