//! A level as plain arrays, from which every contender builds its own structures.

use crate::bounds::Bounds;
use backcast_testkit::levels;
use glam::{Affine3A, Quat, Vec3};

#[derive(Default)]
pub(super) struct Level {
    /// Everything but the props, in world space. A modular level has none.
    pub ground: Option<Mesh>,
    /// The same surface as `ground`, for the contenders that have heightfields.
    pub field: Option<Heightfield>,
    /// The same surface as `ground`, as a game holds it. Only backcast takes it: the rivals keep the triangles.
    pub brushes: Option<Brushes>,
    /// The meshes that props are copies of.
    pub models: Vec<Mesh>,
    pub props: Vec<Prop>,
    /// Places on the floor to which a player can walk. If there are none, any level ground will do.
    pub stands: Vec<Vec3>,
}

impl Level {
    /// The triangles that a build reads. A prop shares its model's, and counts as one.
    pub fn triangle_count(&self) -> usize {
        self.meshes().map(|mesh| mesh.triangles.len()).sum::<usize>() + self.props.len()
    }

    pub fn meshes(&self) -> impl Iterator<Item = &Mesh> {
        self.models.iter().chain(&self.ground)
    }

    /// The middle of the box around the ground and the props' origins.
    pub fn centre(&self) -> Vec3 {
        let vertices = self.ground.iter().flat_map(Mesh::vertices).map(|&vertex| Vec3::from(vertex));
        let points = vertices.chain(self.props.iter().map(|prop| prop.position));
        let bounds =
            points.map(|point| Bounds { min: point.into(), max: point.into() }).fold(Bounds::EMPTY, Bounds::union);
        bounds.min.midpoint(bounds.max).into()
    }
}

impl From<Mesh> for Level {
    fn from(ground: Mesh) -> Self {
        Self { ground: Some(ground), ..Self::default() }
    }
}

pub(super) struct Mesh {
    /// Followed in memory by room for one more, because Embree reads 16 bytes for each.
    vertices: Vec<[f32; 3]>,
    pub triangles: Vec<[u32; 3]>,
}

impl Mesh {
    pub fn new(mut vertices: Vec<[f32; 3]>, triangles: Vec<[u32; 3]>) -> Self {
        assert!(triangles.as_flattened().iter().all(|&index| (index as usize) < vertices.len()));
        vertices.reserve_exact(1);
        Self { vertices, triangles }
    }

    /// A sheet of `columns` by `rows` vertices, with the triangles of `Shape::heightfield`.
    pub fn grid(columns: u32, rows: u32, vertex: impl Fn(u32, u32) -> Vec3) -> Self {
        let places = |columns: u32, rows: u32| (0..rows).flat_map(move |j| (0..columns).map(move |i| (i, j)));
        let cell = |(i, j): (u32, u32)| {
            let (near, far) = (j * columns + i, (j + 1) * columns + i);
            [[near, far, near + 1], [near + 1, far, far + 1]]
        };
        let vertices = places(columns, rows).map(|(i, j)| vertex(i, j).into()).collect();
        Self::new(vertices, places(columns - 1, rows - 1).flat_map(cell).collect())
    }

    pub fn vertices(&self) -> &[[f32; 3]] {
        &self.vertices
    }

    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|index| self.vertices[index as usize].into())
    }
}

impl From<levels::Mesh> for Mesh {
    fn from(mesh: levels::Mesh) -> Self {
        Self::new(mesh.vertices, mesh.triangles)
    }
}

pub(super) struct Brushes {
    /// The corners of each convex solid.
    pub solids: Vec<Vec<[f32; 3]>>,
    /// The open sheets.
    pub patches: Mesh,
}

/// A square of heights, row after row along +Z, with its first sample over the origin.
pub(super) struct Heightfield {
    pub columns: usize,
    pub cell: f32,
    pub heights: Vec<f32>,
}

/// A copy of a model: scaled, then turned, then moved.
#[derive(Clone, Copy)]
pub(super) struct Prop {
    pub model: usize,
    pub scale: f32,
    pub rotation: Quat,
    pub position: Vec3,
}

impl Prop {
    pub fn transform(&self) -> Affine3A {
        Affine3A::from_scale_rotation_translation(Vec3::splat(self.scale), self.rotation, self.position)
    }
}
