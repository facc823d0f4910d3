//! A shape's form in a file: a tag byte, the sizes that go with it, and the margin. Reading repeats every check.

use super::{Hull, Kind, Pieces, Shape, coordinate};
use crate::error::Result;
use crate::file::{Decoder, Encoder, invalid};
use std::sync::Arc;

const SPHERE: u8 = 0;
const CAPSULE: u8 = 1;
const CUBOID: u8 = 2;
const CYLINDER: u8 = 3;
const ELLIPSOID: u8 = 4;
const HULL: u8 = 5;
const COMPOUND: u8 = 6;
const MESH: u8 = 7;

impl Shape {
    pub(crate) fn encode(&self, out: &mut Encoder) {
        match self.kind {
            Kind::Sphere { radius } => out.put((SPHERE, radius)),
            Kind::Capsule { radius, half_height } => out.put((CAPSULE, [radius, half_height])),
            Kind::Cuboid(half_extents) => out.put((CUBOID, half_extents.to_array())),
            Kind::Cylinder { radius, half_height } => out.put((CYLINDER, [radius, half_height])),
            Kind::Ellipsoid(radii) => out.put((ELLIPSOID, radii.to_array())),
            Kind::Hull(ref hull) => {
                out.put(HULL);
                out.put_list(hull.corners.iter(), |out, corner| out.put(*corner));
            }
            Kind::Composite(ref composite) => match &composite.pieces {
                Pieces::Children(children) => {
                    out.put(COMPOUND);
                    out.put_list(children.iter(), |out, (child, pose)| {
                        child.encode(out);
                        out.put(*pose);
                    });
                }
                Pieces::Triangles(triangles) => {
                    out.put(MESH);
                    out.put_list(triangles.iter(), |out, corners| out.put(*corners));
                }
            },
        }
        out.put(self.margin);
    }

    pub(crate) fn decode(input: &mut Decoder<'_>) -> Result<Self> {
        let bare = match input.take()? {
            COMPOUND => Self::compound(input.take_list(|input| {
                let child = Self::decode_convex(input.take()?, input)?.with_margin(input.take()?)?;
                Ok((child, input.take()?))
            })?),
            MESH => Self::composite(Pieces::Triangles(
                input.take_list(|input| Ok([point(input)?, point(input)?, point(input)?]))?,
            )),
            tag => Self::decode_convex(tag, input),
        };
        bare?.with_margin(input.take()?)
    }

    fn decode_convex(tag: u8, input: &mut Decoder<'_>) -> Result<Self> {
        match tag {
            SPHERE => Self::sphere(input.take()?),
            CAPSULE => Self::capsule(input.take()?, input.take()?),
            CUBOID => Self::cuboid(input.take::<[f32; 3]>()?),
            CYLINDER => Self::cylinder(input.take()?, input.take()?),
            ELLIPSOID => Self::ellipsoid(input.take::<[f32; 3]>()?),
            HULL => Ok(Self::new(Kind::Hull(Arc::new(Hull::with_corners(input.take_list(point)?)?)))),
            _ => Err(invalid(format_args!("{tag} is not the tag of a convex shape"))),
        }
    }
}

fn point(input: &mut Decoder<'_>) -> Result<[f32; 3]> {
    coordinate(input.take()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Pose, Ray, narrow};

    fn bytes_of(shape: &Shape) -> Vec<u8> {
        let mut out = Encoder::default();
        shape.encode(&mut out);
        out.0
    }

    fn every_kind() -> Result<Vec<Shape>> {
        let cloud = (0..60).map(|i| [i * 7 % 11, i * 5 % 13, i * 3 % 7].map(|c| c as f32 * 0.3 - 1.0));
        let mut shapes = vec![
            Shape::sphere(1.0)?,
            Shape::capsule(0.5, 1.0)?.with_margin(0.25)?,
            Shape::cuboid([1.0, 2.0, 3.0])?,
            Shape::cylinder(1.0, 2.0)?,
            Shape::ellipsoid([1.0, 2.0, 3.0])?,
            Shape::hull(cloud.clone())?,
        ];
        let turned = Pose::new([0.1, 0.2, 0.3], [1.0, 2.0, 3.0, 4.0]);
        shapes.push(Shape::compound(shapes.iter().map(|shape| (shape.clone(), turned)))?.with_margin(0.5)?);
        shapes.push(Shape::mesh(cloud, (0..9).map(|i| [i, i + 11, i + 30]))?);
        Ok(shapes)
    }

    #[test]
    fn a_decoded_shape_has_the_same_bytes_and_answers() {
        for shape in every_kind().unwrap() {
            let decoded = Shape::decode(&mut Decoder(&bytes_of(&shape))).unwrap();
            assert_eq!(bytes_of(&decoded), bytes_of(&shape));
            let shoot = |target: &Shape| {
                let rays = (0..50).map(|i| Ray::new([-9.0, i as f32 * 0.03, 0.2], [20.0, 0.1, 0.3]));
                rays.filter_map(|ray| narrow::cast_ray(ray, target, Pose::IDENTITY)).collect::<Vec<_>>()
            };
            assert!(!shoot(&shape).is_empty());
            assert_eq!(shoot(&decoded), shoot(&shape));
        }
    }

    #[test]
    fn the_layout_is_tag_sizes_and_margin() {
        let capsule = Shape::capsule(0.5, 1.0).unwrap().with_margin(2.0).unwrap();
        assert_eq!(bytes_of(&capsule), [1, 0, 0, 0, 0x3f, 0, 0, 0x80, 0x3f, 0, 0, 0, 0x40]);
    }

    #[test]
    fn cut_bytes_are_refused_and_changed_bytes_never_give_a_broken_shape() {
        for bytes in every_kind().unwrap().iter().map(bytes_of) {
            for at in 0..bytes.len() {
                assert!(Shape::decode(&mut Decoder(&bytes[..at])).is_err());
                for value in [0, 0x7f, 0xff] {
                    let mut changed = bytes.clone();
                    changed[at] = value;
                    if let Ok(shape) = Shape::decode(&mut Decoder(&changed)) {
                        shape.aabb(Pose::IDENTITY).validate().unwrap();
                    }
                }
            }
        }
    }

    #[test]
    fn a_compound_within_a_compound_is_refused_without_descending() {
        let level = [[COMPOUND].as_slice(), &1u64.to_le_bytes()].concat();
        let error = Shape::decode(&mut Decoder(&level.repeat(100_000))).unwrap_err();
        assert_eq!(error, invalid("6 is not the tag of a convex shape"));
    }
}
