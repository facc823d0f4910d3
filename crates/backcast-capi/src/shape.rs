//! Making shapes.

use crate::arguments::{array, create, required};
use crate::math::{BackcastPose, BackcastVec3};
use crate::status::{BackcastStatus, Result};
use backcast::Shape;
use std::mem::MaybeUninit;

/// A solid in its own frame. Sizes are halves. It never changes, and whatever is made from it keeps its own share.
#[derive(Debug)]
pub struct BackcastShape(pub(crate) Shape);

fn create_shape(
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
    make: impl FnOnce() -> Result<Shape>,
) -> BackcastStatus {
    create(out, || make().map(BackcastShape))
}

/// A ball. A radius of 0 makes a point.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_sphere(
    radius: f32,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || Ok(Shape::sphere(radius)?))
}

/// The points within radius of the segment from -half_height to half_height along Y.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_capsule(
    radius: f32,
    half_height: f32,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || Ok(Shape::capsule(radius, half_height)?))
}

/// A box.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_cuboid(
    half_extents: BackcastVec3,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || Ok(Shape::cuboid(half_extents)?))
}

/// A cylinder along Y.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_cylinder(
    radius: f32,
    half_height: f32,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || Ok(Shape::cylinder(radius, half_height)?))
}

/// A ball with its own radius on each axis.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_ellipsoid(
    radii: BackcastVec3,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || Ok(Shape::ellipsoid(radii)?))
}

/// Half a box: a ramp that rises towards +Z.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_wedge(
    half_extents: BackcastVec3,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || Ok(Shape::wedge(half_extents)?))
}

/// A third of a box: a pyramid with its tip at the top corner towards +X and -Z.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_corner_wedge(
    half_extents: BackcastVec3,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || Ok(Shape::corner_wedge(half_extents)?))
}

/// The convex hull of one or more points.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_shape_hull(
    points: *const BackcastVec3,
    count: u32,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || {
        // SAFETY: the header's contract.
        let points = unsafe { array("points", points, count)? };
        Ok(Shape::hull(points.iter().copied())?)
    })
}

/// The union of one or more convex shapes, each at its pose. A hit's child is an index into them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_shape_compound(
    children: *const Option<&BackcastShape>,
    poses: *const BackcastPose,
    count: u32,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || {
        // SAFETY: the header's contract.
        let (children, poses) = unsafe { (array("children", children, count)?, array("poses", poses, count)?) };
        let placed =
            children.iter().zip(poses).map(|(&child, &pose)| Ok((required("a child", child)?.0.clone(), pose.into())));
        Ok(Shape::compound(placed.collect::<Result<Vec<_>>>()?)?)
    })
}

/// A surface of two-sided triangles, with three indices for each. A hit's child is its triangle.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn backcast_shape_mesh(
    vertices: *const BackcastVec3,
    vertex_count: u32,
    indices: *const u32,
    triangle_count: u32,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || {
        // SAFETY: the header's contract. `[u32; 3]` is aligned like `u32`.
        let (vertices, triangles) = unsafe {
            (array("vertices", vertices, vertex_count)?, array("indices", indices.cast::<[u32; 3]>(), triangle_count)?)
        };
        Ok(Shape::mesh(vertices.iter().copied(), triangles.iter().copied())?)
    })
}

/// A new shape: this one with its margin, which rounds it outward, set to margin.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_with_margin(
    shape: Option<&BackcastShape>,
    margin: f32,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || Ok(required("shape", shape)?.0.with_margin(margin)?))
}

/// A new shape: this one stretched. A capsule or a margin needs equal factors, and a cylinder equal ones on X and Z.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_scaled(
    shape: Option<&BackcastShape>,
    factors: BackcastVec3,
    out: Option<&mut MaybeUninit<*mut BackcastShape>>,
) -> BackcastStatus {
    create_shape(out, || Ok(required("shape", shape)?.0.scaled(factors)?))
}

/// Frees a shape. Like every destroy call, it ignores null.
#[unsafe(no_mangle)]
pub extern "C" fn backcast_shape_destroy(shape: Option<Box<BackcastShape>>) {
    drop(shape);
}
