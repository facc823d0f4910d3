//! A shape, as the arguments of the constructor that makes it.

use super::through;
use crate::shape::{Kind, Pieces, Triangle};
use crate::{Pose, Result, Shape};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Deserializer, Serialize};

#[derive(Serialize, Deserialize)]
#[serde(rename = "Shape", deny_unknown_fields)]
struct Twin<C> {
    form: Form<C>,
    #[serde(default)]
    margin: f32,
}

/// Compact formats store a variant's position, so new ones go last.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
enum Form<C> {
    Sphere { radius: f32 },
    Capsule { radius: f32, half_height: f32 },
    Cuboid { half_extents: [f32; 3] },
    Cylinder { radius: f32, half_height: f32 },
    Ellipsoid { radii: [f32; 3] },
    Wedge { half_extents: [f32; 3] },
    CornerWedge { half_extents: [f32; 3] },
    Hull { points: Vec<[f32; 3]> },
    Compound { children: Vec<C> },
    Mesh { vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]> },
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Child {
    shape: Twin<Grandchild>,
    #[serde(default)]
    pose: Pose,
}

/// Refused before it is read, so no input can nest deeply enough to overflow the stack.
#[derive(Serialize)]
struct Grandchild;

impl<'de> Deserialize<'de> for Grandchild {
    fn deserialize<D: Deserializer<'de>>(_: D) -> Result<Self, D::Error> {
        Err(serde::de::Error::custom("invalid shape: a compound's child is a compound, but must be convex"))
    }
}

through!(
    Shape,
    Twin<Child>,
    |shape| Twin::of(shape, |(child, pose)| Child { shape: Twin::of(child, |_| Grandchild), pose: *pose }),
    |twin| twin.build(|child| Ok((child.shape.build(|_| unreachable!("no grandchild is ever read"))?, child.pose)))
);

impl<C> Twin<C> {
    fn of(shape: &Shape, child: fn(&(Shape, Pose)) -> C) -> Self {
        let form = match shape.kind {
            Kind::Sphere { radius } => Form::Sphere { radius },
            Kind::Capsule { radius, half_height } => Form::Capsule { radius, half_height },
            Kind::Cuboid(half_extents) => Form::Cuboid { half_extents: half_extents.to_array() },
            Kind::Cylinder { radius, half_height } => Form::Cylinder { radius, half_height },
            Kind::Ellipsoid(radii) => Form::Ellipsoid { radii: radii.to_array() },
            Kind::Hull(ref hull) => Form::Hull { points: hull.corners.clone() },
            Kind::Composite(ref composite) => match &composite.pieces {
                Pieces::Children(children) => Form::Compound { children: children.iter().map(child).collect() },
                Pieces::Triangles(triangles) => indexed(triangles),
            },
        };
        Self { form, margin: shape.margin() }
    }

    fn build(self, child: fn(C) -> Result<(Shape, Pose)>) -> Result<Shape> {
        let bare = match self.form {
            Form::Sphere { radius } => Shape::sphere(radius),
            Form::Capsule { radius, half_height } => Shape::capsule(radius, half_height),
            Form::Cuboid { half_extents } => Shape::cuboid(half_extents),
            Form::Cylinder { radius, half_height } => Shape::cylinder(radius, half_height),
            Form::Ellipsoid { radii } => Shape::ellipsoid(radii),
            Form::Wedge { half_extents } => Shape::wedge(half_extents),
            Form::CornerWedge { half_extents } => Shape::corner_wedge(half_extents),
            Form::Hull { points } => Shape::hull(points),
            Form::Compound { children } => {
                Shape::compound(children.into_iter().map(child).collect::<Result<Vec<_>>>()?)
            }
            Form::Mesh { vertices, triangles } => Shape::mesh(vertices, triangles),
        };
        bare?.with_margin(self.margin)
    }
}

/// A mesh keeps a copy of each corner in each triangle. This shares them again.
fn indexed<C>(triangles: &[Triangle]) -> Form<C> {
    let (mut vertices, mut indices) = (Vec::new(), FxHashMap::default());
    let mut index_of = |corner: [f32; 3]| {
        *indices.entry(corner.map(f32::to_bits)).or_insert_with(|| {
            vertices.push(corner);
            vertices.len() as u32 - 1
        })
    };
    let triangles = triangles.iter().map(|corners| corners.map(&mut index_of)).collect();
    Form::Mesh { vertices, triangles }
}
