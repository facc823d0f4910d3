//! A shape's form in a file: a tag byte, the sizes that go with it, and the margin. Reading repeats every check.
//!
//! Hulls, compounds, meshes and heightfields are numbered as they end. One that shares the data of an earlier one, as a
//! clone or a scaled copy does, is stored as that number.

use super::{Hull, Kind, Shape, coordinate};
use crate::error::{Result, invalid_shape};
use crate::file::{Decoder, Encoder, Numbered, Numbering, invalid};
use crate::surface::{Cell, Heightfield, Mesh, Surface, Triangles};
use std::sync::Arc;

const SPHERE: u8 = 0;
const CAPSULE: u8 = 1;
const CUBOID: u8 = 2;
const CYLINDER: u8 = 3;
const ELLIPSOID: u8 = 4;
const HULL: u8 = 5;
const COMPOUND: u8 = 6;
const MESH: u8 = 7;
const HEIGHTFIELD: u8 = 8;
const SCALED: u8 = 9;
const REPEAT: u8 = 10;
const MESH_WITH_CATEGORIES: u8 = 11;

/// A cell is stored as its place in this list.
const CELLS: [Cell; 3] = [Cell::Plain, Cell::Flipped, Cell::Hole];

/// Writes the shapes of one file.
#[derive(Default)]
pub(crate) struct ShapeWriter {
    pub written: Numbering,
}

impl ShapeWriter {
    pub fn write(&mut self, out: &mut Encoder, shape: &Shape) {
        match shape.kind {
            Kind::Sphere { radius } => out.put((SPHERE, radius)),
            Kind::Capsule { radius, half_height } => out.put((CAPSULE, [radius, half_height])),
            Kind::Cuboid(half_extents) => out.put((CUBOID, half_extents.to_array())),
            Kind::Cylinder { radius, half_height } => out.put((CYLINDER, [radius, half_height])),
            Kind::Ellipsoid(radii) => out.put((ELLIPSOID, radii.to_array())),
            Kind::Hull(ref hull) => self.write_once(out, hull, HULL, |_, out| {
                out.put_list(hull.vertices.iter(), |out, vertex| out.put(*vertex));
            }),
            Kind::Compound(ref compound) => self.write_once(out, compound, COMPOUND, |writer, out| {
                out.put_list(compound.children.iter(), |out, (child, pose)| {
                    writer.write(out, child);
                    out.put(*pose);
                });
            }),
            Kind::Surface(ref surface) => self.write_surface(out, surface),
        }
        out.put(shape.margin);
    }

    fn write_surface(&mut self, out: &mut Encoder, surface: &Surface) {
        if surface.is_scaled {
            out.put((SCALED, surface.scale.to_array()));
        }
        match &surface.triangles {
            Triangles::Mesh(mesh) => {
                let tag = if mesh.categories.is_some() { MESH_WITH_CATEGORIES } else { MESH };
                self.write_once(out, mesh, tag, |_, out| write_mesh(out, mesh))
            }
            Triangles::Heightfield(field) => {
                self.write_once(out, field, HEIGHTFIELD, |_, out| write_heightfield(out, field))
            }
        }
    }

    fn write_once<T: Send + Sync + 'static>(
        &mut self,
        out: &mut Encoder,
        data: &Arc<T>,
        tag: u8,
        fields: impl FnOnce(&mut Self, &mut Encoder),
    ) {
        if let Some(number) = self.written.number_of(data) {
            return out.put((REPEAT, number));
        }
        out.put(tag);
        fields(self, out);
        self.written.add(data);
    }
}

/// Categories are stored as a list of the different values, and each triangle's place in that.
fn write_mesh(out: &mut Encoder, mesh: &Mesh) {
    out.put_list(0..mesh.child_count(), |out, child| out.put(mesh.triangle(child).unwrap_or_default()));
    if let Some(categories) = &mesh.categories {
        out.put_list(categories.values.iter().copied(), Encoder::put);
        let place_of = |child| categories.values.iter().position(|&value| Some(value) == mesh.category(child));
        out.put_list(0..mesh.child_count(), |out, child| out.put(place_of(child).unwrap_or(0) as u8));
    }
}

fn read_categories(input: &mut Decoder<'_>) -> Result<Vec<u64>> {
    let values: Vec<u64> = input.take_list(Decoder::take)?;
    input.take_list(|input| {
        let place = usize::from(input.take::<u8>()?);
        values.get(place).copied().ok_or_else(|| invalid("a triangle has a category that its mesh does not list"))
    })
}

fn write_heightfield(out: &mut Encoder, field: &Heightfield) {
    out.put((field.columns(), field.spacing()));
    out.put_list(field.heights().iter().copied(), Encoder::put);
    out.put_list(field.cells(), |out, cell| out.put(CELLS.iter().position(|&known| known == cell).unwrap_or(0) as u8));
}

/// Reads the shapes of one file.
#[derive(Default)]
pub(crate) struct ShapeReader {
    pub numbered: Numbered<Shape>,
}

impl ShapeReader {
    pub fn read(&mut self, input: &mut Decoder<'_>) -> Result<Shape> {
        let bare = match input.take()? {
            COMPOUND => {
                let children = input.take_list(|input| {
                    let child = self.read_convex(input.take()?, input)?.with_margin(input.take()?)?;
                    Ok((child, input.take()?))
                });
                self.number(Shape::compound(children?))
            }
            SCALED => {
                let (scale, tag): ([f32; 3], u8) = input.take()?;
                let unscaled = Some(self.read_surface(tag, input)?).filter(|shape| shape.bare_surface().is_some());
                unscaled.ok_or_else(|| invalid("it scales what is neither a mesh nor a heightfield"))?.scaled(scale)
            }
            tag => self.read_surface(tag, input),
        };
        bare?.with_margin(input.take()?)
    }

    /// Or else a convex shape, or any that is repeated. None of these holds another, so no file can nest deeply.
    fn read_surface(&mut self, tag: u8, input: &mut Decoder<'_>) -> Result<Shape> {
        match tag {
            MESH | MESH_WITH_CATEGORIES => {
                let mut mesh = Mesh::new(&input.take_list(|input| Ok([point(input)?, point(input)?, point(input)?]))?)?;
                if tag == MESH_WITH_CATEGORIES {
                    mesh = mesh.with_categories(read_categories(input)?.into_iter())?;
                }
                self.number(Ok(Shape::of_mesh(mesh)))
            }
            HEIGHTFIELD => {
                let ((columns, cell), heights) = (input.take()?, input.take_list(Decoder::take)?);
                let cells = input.take_list(|input| {
                    let place = input.take::<u8>()?;
                    CELLS
                        .get(usize::from(place))
                        .copied()
                        .ok_or_else(|| invalid(format_args!("{place} is no kind of cell")))
                });
                self.number(Shape::stored_heightfield(columns, cell, heights, &cells?))
            }
            _ => self.read_convex(tag, input),
        }
    }

    fn read_convex(&mut self, tag: u8, input: &mut Decoder<'_>) -> Result<Shape> {
        match tag {
            SPHERE => Shape::sphere(input.take()?),
            CAPSULE => Shape::capsule(input.take()?, input.take()?),
            CUBOID => Shape::cuboid(input.take::<[f32; 3]>()?),
            CYLINDER => Shape::cylinder(input.take()?, input.take()?),
            ELLIPSOID => Shape::ellipsoid(input.take::<[f32; 3]>()?),
            HULL => self.number(Ok(Shape::new(Kind::Hull(Arc::new(Hull::with_vertices(input.take_list(point)?)?))))),
            REPEAT => {
                let earlier = self.numbered.get(input.take()?);
                earlier.cloned().ok_or_else(|| invalid("it repeats a shape that it does not hold"))
            }
            _ => Err(invalid(format_args!("{tag} is not the tag of a convex shape"))),
        }
    }

    fn number(&mut self, shape: Result<Shape>) -> Result<Shape> {
        shape.inspect(|shape| self.numbered.add(shape.clone()))
    }
}

impl Shape {
    /// A heightfield whose cells are listed in full, or not at all if all are plain.
    pub(crate) fn stored_heightfield(columns: u32, cell: [f32; 2], heights: Vec<f32>, cells: &[Cell]) -> Result<Self> {
        let mut count = 0;
        let shape = Self::heightfield_with(columns, cell, heights, |number| {
            count += 1;
            cells.get(number as usize).copied().unwrap_or_default()
        })?;
        if cells.is_empty() || cells.len() == count {
            Ok(shape)
        } else {
            Err(invalid_shape(format!("a heightfield has {count} cells, but lists {}", cells.len())))
        }
    }
}

fn point(input: &mut Decoder<'_>) -> Result<[f32; 3]> {
    coordinate(input.take()?)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Pose;

    fn bytes_of(shape: &Shape) -> Vec<u8> {
        let mut out = Encoder::default();
        ShapeWriter::default().write(&mut out, shape);
        out.0
    }

    fn decode(bytes: &[u8]) -> Result<Shape> {
        ShapeReader::default().read(&mut Decoder(bytes))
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
        let rotated = Pose::new([0.1, 0.2, 0.3], [1.0, 2.0, 3.0, 4.0]);
        shapes.push(shapes[5].with_margin(0.1)?);
        shapes.push(Shape::compound(shapes.iter().map(|shape| (shape.clone(), rotated)))?.with_margin(0.5)?);
        shapes.push(Shape::mesh(cloud.clone(), (0..9).map(|i| [i, i + 11, i + 30]))?);
        shapes.push(Shape::mesh_with(cloud, (0..9).map(|i| [i, i + 11, i + 30]), (0..9).map(|i| 1 << (i % 3 * 20)))?);
        let field = Shape::heightfield_with(3, [1.0, 0.5], (0..9).map(|i| (i * 5 % 4) as f32 * 0.4), |k| {
            CELLS[k as usize % 3]
        })?;
        shapes.extend([field.scaled([-2.0, 1.0, 3.0])?, field]);
        Ok(shapes)
    }

    #[test]
    fn a_decoded_shape_has_the_same_bytes() {
        for shape in every_kind().unwrap() {
            let decoded = decode(&bytes_of(&shape)).unwrap();
            assert_eq!(bytes_of(&decoded), bytes_of(&shape));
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
                assert!(decode(&bytes[..at]).is_err());
                for value in [0, 0x7f, 0xff] {
                    let mut changed = bytes.clone();
                    changed[at] = value;
                    if let Ok(shape) = decode(&changed) {
                        shape.aabb(Pose::IDENTITY).validate().unwrap();
                    }
                }
            }
        }
    }

    #[test]
    fn a_compound_within_a_compound_is_refused_without_descending() {
        let level = [[COMPOUND].as_slice(), &1u64.to_le_bytes()].concat();
        let error = decode(&level.repeat(100_000)).unwrap_err();
        assert_eq!(error, invalid("6 is not the tag of a convex shape"));
    }
}
