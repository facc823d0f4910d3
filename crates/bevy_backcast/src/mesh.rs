//! A level from Bevy's meshes.

use backcast::{Error, Result, Shape};
use bevy_mesh::{Indices, Mesh, PrimitiveTopology};

/// The triangles of a list or a strip, indexed or not, as a [`Shape::mesh`]. Their fronts are those that Bevy draws, and
/// a hit's `child` counts them in the mesh's order. Skinning and morph targets are ignored.
///
/// ```
/// use bevy_backcast::{Hitbox, StaticHitboxes, shape_from_mesh};
/// use bevy_math::primitives::Cuboid;
///
/// let wall = (StaticHitboxes, Hitbox::new(shape_from_mesh(&Cuboid::new(8.0, 3.0, 0.2).into())?));
/// # Ok::<(), backcast::Error>(())
/// ```
///
/// # Errors
///
/// Those of `Shape::mesh`, and [`Error::InvalidShape`] if the mesh is of points or lines, has no `Float32x3` positions,
/// has corners left over, or has gone to the render world.
pub fn shape_from_mesh(mesh: &Mesh) -> Result<Shape> {
    let invalid = |reason: String| Error::InvalidShape(format!("the Bevy mesh {reason}"));
    let unreadable = |error| invalid(format!("cannot be read: {error}"));
    let positions = mesh.try_attribute_option(Mesh::ATTRIBUTE_POSITION).map_err(unreadable)?;
    let positions = positions.and_then(|values| values.as_float3());
    let positions = positions.ok_or_else(|| invalid("has no positions of three floats".to_owned()))?;
    // In a strip, the largest value of the index type starts another strip.
    let (corners, restart): (Vec<u32>, _) = match mesh.try_indices_option().map_err(unreadable)? {
        Some(Indices::U16(indices)) => (indices.iter().map(|&index| index.into()).collect(), u16::MAX.into()),
        Some(Indices::U32(indices)) => (indices.clone(), u32::MAX),
        None => ((0..).take(positions.len()).collect(), u32::MAX),
    };
    let triangles = match (mesh.primitive_topology(), corners.as_chunks()) {
        (PrimitiveTopology::TriangleList, (triangles, [])) => triangles.to_vec(),
        (PrimitiveTopology::TriangleList, _) => {
            return Err(invalid(format!("has {} corners, which is no multiple of three", corners.len())));
        }
        (PrimitiveTopology::TriangleStrip, _) => corners.split(|&index| index == restart).flat_map(strip).collect(),
        (other, _) => return Err(invalid(format!("is a {other:?}, which has no triangles"))),
    };
    Shape::mesh(positions.iter().copied(), triangles)
}

/// Every second triangle is turned over, so that all face one way.
fn strip(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    corners.array_windows().enumerate().map(|(number, &[a, b, c])| if number % 2 == 0 { [a, b, c] } else { [b, a, c] })
}
