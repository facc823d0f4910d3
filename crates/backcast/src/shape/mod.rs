//! Shapes: how they are made and checked.

mod bounds;
mod codec;
mod compound;
mod convex;
mod form;
mod hull;
mod quickhull;
mod scale;
mod spheres;
mod vertices;
mod volume;

pub(crate) use bounds::outward;
pub(crate) use codec::{ShapeReader, ShapeWriter};
pub(crate) use compound::Compound;
pub(crate) use convex::{Convex, Core, Pieces, Sweep};
pub use form::Form;
pub(crate) use hull::{Block, Hull, PlaneRows, RoundedPlanes, highest};
pub(crate) use spheres::{Extent, POSITION_SLACK, ROTATION_SLACK, SHAPE_SLACK, Spheres};
pub(crate) use volume::{QUERY_SLACK, QueryVolume, beam_of_ray};

#[cfg(doc)]
use crate::error::Error;
use crate::error::{Result, check_range, invalid_shape};
use crate::math::{MAX_LENGTH, Pose, Vec3};
use crate::memory::ByteCounter;
use crate::simd::prefetch;
use crate::surface::{Categories, Cell, Heightfield, Mesh, Surface, Triangle, Triangles};
use crate::tree::Mask;
use std::sync::Arc;

/// A solid in its own frame, with a margin that rounds it outward. Cloning is cheap.
///
/// Sizes are halves, from 0 to 1e15. A size of 0 is legal and gives a flat shape, a segment or a point.
///
/// ```
/// use backcast::{Pose, Shape};
///
/// let rounded_box = Shape::cuboid([1.0, 2.0, 3.0])?.with_margin(0.5)?;
/// assert_eq!(rounded_box.aabb(Pose::IDENTITY).max(), [1.5, 2.5, 3.5]);
/// # Ok::<(), backcast::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Shape {
    pub(crate) kind: Kind,
    margin: f32,
    /// How far the shape reaches from its origin without its margin, rounded up.
    bare_reach: f32,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    Sphere { radius: f32 },
    Capsule { radius: f32, half_height: f32 },
    Cuboid(Vec3),
    Cylinder { radius: f32, half_height: f32 },
    Ellipsoid(Vec3),
    Hull(Arc<Hull>),
    Compound(Arc<Compound>),
    Surface(Arc<Surface>),
}

const _: () = assert!(size_of::<Shape>() <= 24);

impl Shape {
    pub(crate) const POINT: Self = Self { kind: Kind::Sphere { radius: 0.0 }, margin: 0.0, bare_reach: 0.0 };

    /// Starts loading the first planes by which a hull is culled.
    #[inline(always)]
    pub(crate) fn prefetch_rounded_planes(&self) {
        if let Kind::Hull(hull) = &self.kind {
            prefetch::<3, _>(&raw const hull.rounded_planes);
        }
    }

    /// The same for those of its exact test.
    #[inline(always)]
    pub(crate) fn prefetch_planes(&self) {
        if let Kind::Hull(hull) = &self.kind {
            prefetch::<6, _>(&raw const hull.planes);
        }
    }

    /// A ball. A radius of 0 makes a point.
    ///
    /// # Errors
    ///
    /// [`Error::NotFinite`], or [`Error::OutOfRange`] unless the size is from 0 to 1e15.
    pub fn sphere(radius: f32) -> Result<Self> {
        Ok(Self::new(Kind::Sphere { radius: size("radius", radius)? }))
    }

    /// The points within `radius` of the segment from `-half_height` to `half_height` along Y.
    ///
    /// # Errors
    ///
    /// Those of [`sphere`](Self::sphere) for a size.
    pub fn capsule(radius: f32, half_height: f32) -> Result<Self> {
        Ok(Self::new(Kind::Capsule { radius: size("radius", radius)?, half_height: size("half height", half_height)? }))
    }

    /// A box.
    ///
    /// # Errors
    ///
    /// Those of [`sphere`](Self::sphere) for a size.
    pub fn cuboid(half_extents: impl Into<[f32; 3]>) -> Result<Self> {
        Ok(Self::new(Kind::Cuboid(sizes("half extent", half_extents.into())?)))
    }

    /// A cylinder along Y, with flat caps at `-half_height` and `half_height`.
    ///
    /// # Errors
    ///
    /// Those of [`sphere`](Self::sphere) for a size.
    pub fn cylinder(radius: f32, half_height: f32) -> Result<Self> {
        Ok(Self::new(Kind::Cylinder {
            radius: size("radius", radius)?,
            half_height: size("half height", half_height)?,
        }))
    }

    /// A ball with its own radius on each axis.
    ///
    /// # Errors
    ///
    /// Those of [`sphere`](Self::sphere) for a size.
    pub fn ellipsoid(radii: impl Into<[f32; 3]>) -> Result<Self> {
        let radii = sizes("radius", radii.into())?;
        Ok(if radii == Vec3::ZERO { Self::POINT } else { Self::new(Kind::Ellipsoid(radii)) })
    }

    /// Half a box: a ramp that has the box's floor and rises towards +Z, where it has the box's wall.
    ///
    /// # Errors
    ///
    /// Those of [`sphere`](Self::sphere) for a size.
    pub fn wedge(half_extents: impl Into<[f32; 3]>) -> Result<Self> {
        Self::floor_and_tops(half_extents.into(), &[[-1.0, 1.0], [1.0, 1.0]])
    }

    /// A third of a box: a pyramid that has the box's floor, and its tip at the top vertex towards +X and −Z.
    ///
    /// # Errors
    ///
    /// Those of [`sphere`](Self::sphere) for a size.
    pub fn corner_wedge(half_extents: impl Into<[f32; 3]>) -> Result<Self> {
        Self::floor_and_tops(half_extents.into(), &[[1.0, -1.0]])
    }

    /// The convex hull of one or more points, which may lie in a plane or on a line.
    ///
    /// Inner points are dropped. A query's cost grows with the vertices that remain.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidShape`] for no points or more than 4,096 vertices, and [`Error::NotFinite`] or
    /// [`Error::OutOfRange`] for a coordinate beyond ±1e15.
    pub fn hull(points: impl IntoIterator<Item = impl Into<[f32; 3]>>) -> Result<Self> {
        Ok(Self::new(Kind::Hull(Arc::new(Hull::around(coordinates(points)?)?))))
    }

    /// The union of one or more convex shapes, each at its own pose. Queries name a child by its place in this list.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidShape`] for no children or one that is not convex, and those of [`Pose::validate`].
    pub fn compound(children: impl IntoIterator<Item = (Self, Pose)>) -> Result<Self> {
        Ok(Self::new(Kind::Compound(Arc::new(Compound::new(children.into_iter().collect())?))))
    }

    /// A surface of one or more two-sided triangles, each given as three indices into `vertices`. It has no inside,
    /// even where it is closed. Queries name a triangle by its place in this list.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidShape`] for no triangles, more than 2²⁸ or an index beyond the vertices, and
    /// [`Error::NotFinite`] or [`Error::OutOfRange`] for a coordinate beyond ±1e15.
    pub fn mesh(
        vertices: impl IntoIterator<Item = impl Into<[f32; 3]>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
    ) -> Result<Self> {
        Ok(Self::of_mesh(Mesh::new(&indexed_triangles(vertices, triangles)?)?))
    }

    /// A [`mesh`](Self::mesh) with a category for each triangle. It stands in for its part's in masks, scenery and
    /// explanations, so sight can pass the glass of a level that is one mesh.
    /// [`Rewind::category`](crate::Rewind::category) tells what was hit.
    ///
    /// ```
    /// use backcast::{Config, Filter, Mask, Pose, Ray, Shape, Tracker};
    ///
    /// const GLASS: u64 = 0b01;
    /// const STONE: u64 = 0b10;
    /// let pane_at = |z: f32| [[-1.0, -1.0, z], [1.0, -1.0, z], [0.0, 1.0, z]];
    /// let vertices = [pane_at(2.0), pane_at(5.0)].concat();
    /// let level = Shape::mesh_with(vertices, [[0, 1, 2], [3, 4, 5]], [GLASS, STONE])?;
    ///
    /// let mut tracker = Tracker::new(Config::new(1.0, 60.0))?;
    /// tracker.track_static(1, level, Pose::IDENTITY)?;
    /// tracker.advance(0.0)?;
    /// let (view, ray) = (tracker.at(0.0)?, Ray::new([0.0; 3], [0.0, 0.0, 10.0]));
    /// let seen = view.cast_ray(ray, &Filter::ALL.mask(Mask::any(STONE))).unwrap();
    /// assert_eq!((seen.distance, view.category(&seen)), (5.0, Some(STONE)));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `mesh`, and [`Error::InvalidShape`] unless there is one category for each triangle, with at most 256
    /// different values.
    pub fn mesh_with(
        vertices: impl IntoIterator<Item = impl Into<[f32; 3]>>,
        triangles: impl IntoIterator<Item = [u32; 3]>,
        categories: impl IntoIterator<Item = u64>,
    ) -> Result<Self> {
        Ok(Self::of_mesh(Mesh::new(&indexed_triangles(vertices, triangles)?)?.with_categories(categories.into_iter())?))
    }

    /// A terrain: the mesh over a grid of heights, in a small part of the memory.
    ///
    /// Sample `j * columns + i` lies at `(i as f32 * cell[0], height, j as f32 * cell[1])`. Cell
    /// `k = j * (columns - 1) + i` has the children `2k` and `2k + 1`, which [`Cell`] describes. Every answer is that
    /// of the mesh of these triangles.
    ///
    /// # Errors
    ///
    /// - [`Error::InvalidShape`] if the last row is not full, a side has fewer than 2 or more than 2²⁰ + 1 samples, or
    ///   there are more than 16,385² in all.
    /// - [`Error::NotFinite`] or [`Error::OutOfRange`] if a cell's size is not above 0, or a coordinate not within
    ///   ±1e15.
    ///
    /// ```
    /// use backcast::{Pose, Ray, Shape, narrow};
    ///
    /// let ramp = Shape::heightfield(3, [2.0, 2.0], [0.0, 1.0, 2.0, 0.0, 1.0, 2.0])?;
    /// let hit = narrow::cast_ray(Ray::new([3.0, 10.0, 0.5], [0.0, -20.0, 0.0]), &ramp, Pose::IDENTITY).unwrap();
    /// assert_eq!((hit.point, hit.child), ([3.0, 1.5, 0.5], 2));
    /// # Ok::<(), backcast::Error>(())
    /// ```
    pub fn heightfield(columns: u32, cell: [f32; 2], heights: impl IntoIterator<Item = f32>) -> Result<Self> {
        Self::heightfield_with(columns, cell, heights, |_| Cell::Plain)
    }

    /// A [`heightfield`](Self::heightfield) with holes, or with cells that are cut along the other diagonal. `cut` is
    /// asked once about each cell, by its number, in order.
    ///
    /// ```
    /// use backcast::{Cell, Shape};
    ///
    /// let cells = [Cell::Plain, Cell::Hole];
    /// let ground = Shape::heightfield_with(3, [2.0, 2.0], [0.0; 6], |cell| cells[cell as usize])?;
    /// assert_eq!([0, 1, 2, 3].map(|child| ground.triangle(child).is_some()), [true, true, false, false]);
    /// # Ok::<(), backcast::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `heightfield`, and [`Error::InvalidShape`] if every cell is a hole.
    pub fn heightfield_with(
        columns: u32,
        cell: [f32; 2],
        heights: impl IntoIterator<Item = f32>,
        cut: impl FnMut(u32) -> Cell,
    ) -> Result<Self> {
        let field = Heightfield::new(columns, cell, heights.into_iter(), cut)?;
        Ok(Self::of_surface(Surface::new(Triangles::Heightfield(Arc::new(field)))))
    }

    /// This shape with its margin set to `margin`: all points within that distance of the bare shape.
    ///
    /// # Errors
    ///
    /// Those of [`sphere`](Self::sphere) for a size.
    pub fn with_margin(&self, margin: f32) -> Result<Self> {
        Ok(Self { margin: size("margin", margin)?, ..self.clone() })
    }

    /// The margin, which is 0 until it is set.
    #[inline]
    pub fn margin(&self) -> f32 {
        self.margin
    }

    /// The hull of a box's floor and some of its top vertices, which are given by their signs on X and Z.
    fn floor_and_tops(half_extents: [f32; 3], tops: &[[f32; 2]]) -> Result<Self> {
        let half = sizes("half extent", half_extents)?;
        let vertex = |[x, z]: [f32; 2], y: f32| [x * half.x, y, z * half.z];
        let floor = [[-1.0, -1.0], [-1.0, 1.0], [1.0, -1.0], [1.0, 1.0]].map(|signs| vertex(signs, -half.y));
        Self::hull(floor.into_iter().chain(tops.iter().map(|&signs| vertex(signs, half.y))))
    }

    fn of_mesh(mesh: Mesh) -> Self {
        Self::of_surface(Surface::new(Triangles::Mesh(Arc::new(mesh))))
    }

    fn of_surface(surface: Surface) -> Self {
        Self::new(Kind::Surface(Arc::new(surface)))
    }

    /// Whether it is a ball or a point, and so the same however it is rotated.
    #[inline]
    pub(crate) fn is_ball(&self) -> bool {
        matches!(self.kind, Kind::Sphere { .. })
    }

    /// The triangles of a mesh or a heightfield that has no margin. Rays have a way of their own through those.
    #[inline(always)]
    pub(crate) fn bare_surface(&self) -> Option<&Surface> {
        match &self.kind {
            Kind::Surface(surface) if self.margin == 0.0 => Some(surface),
            _ => None,
        }
    }

    /// Its hull, unless a margin rounds that.
    #[inline(always)]
    pub(crate) fn bare_hull(&self) -> Option<&Hull> {
        match &self.kind {
            Kind::Hull(hull) if self.margin == 0.0 => Some(hull),
            _ => None,
        }
    }

    /// The categories of its triangles, if they have their own.
    #[inline]
    pub(crate) fn categories(&self) -> Option<&Categories> {
        if let Kind::Surface(surface) = &self.kind { surface.categories() } else { None }
    }

    /// Whether a mask matches each of its triangles' categories, or `category` if they have none.
    pub(crate) fn matches_throughout(&self, mask: Mask, category: u64) -> bool {
        self.categories().map_or(mask.matches(category), |own| own.values.iter().all(|&value| mask.matches(value)))
    }

    /// Counts what it points to.
    pub(crate) fn count_bytes(&self, counter: &mut ByteCounter) {
        match &self.kind {
            Kind::Hull(hull) => counter.bytes += counter.claim(hull).map_or(0, Hull::heap_bytes),
            Kind::Compound(compound) => counter.claim(compound).into_iter().for_each(|own| own.count_bytes(counter)),
            Kind::Surface(surface) => counter.claim(surface).into_iter().for_each(|own| own.count_bytes(counter)),
            _ => {}
        }
    }

    fn new(kind: Kind) -> Self {
        Self { bare_reach: bounds::round_up(kind.reach()), kind, margin: 0.0 }
    }
}

/// Checks a length, and turns −0 into 0.
fn size(what: &'static str, value: f32) -> Result<f32> {
    check_range(what, value.into(), (0.0..=MAX_LENGTH).contains(&value), "from 0 to 1e15").map(|()| value.abs())
}

fn sizes(what: &'static str, [x, y, z]: [f32; 3]) -> Result<Vec3> {
    Ok(Vec3::new(size(what, x)?, size(what, y)?, size(what, z)?))
}

/// Checks a point of a hull or a mesh, and turns −0 into 0.
fn coordinate(point: [f32; 3]) -> Result<[f32; 3]> {
    for value in point {
        check_range("a point's coordinate", value.into(), value.abs() <= MAX_LENGTH, "within ±1e15")?;
    }
    Ok(point.map(|value| value + 0.0))
}

fn indexed_triangles(
    vertices: impl IntoIterator<Item = impl Into<[f32; 3]>>,
    triangles: impl IntoIterator<Item = [u32; 3]>,
) -> Result<Vec<Triangle>> {
    let vertices = coordinates(vertices)?;
    let resolved = triangles.into_iter().enumerate().map(|(triangle, [a, b, c])| {
        let vertex = |index: u32| {
            vertices.get(index as usize).copied().ok_or_else(|| {
                invalid_shape(format!("triangle {triangle} uses vertex {index}, but there are {}", vertices.len()))
            })
        };
        Ok([vertex(a)?, vertex(b)?, vertex(c)?])
    });
    resolved.collect()
}

fn coordinates(points: impl IntoIterator<Item = impl Into<[f32; 3]>>) -> Result<Vec<[f32; 3]>> {
    points.into_iter().map(|point| coordinate(point.into())).collect()
}
