//! Compounds and meshes: convex pieces on a tree.

use super::{Convex, Kind, Shape, invalid, outward};
use crate::error::Result;
use crate::math::{DVec3, Frame, Pose};
use crate::tree::Tree;
use std::fmt;

/// A piece's box grows by this share of its reach, which is more than any gap that a ray can count as touching it.
/// So whether a piece is hit never depends on how the tree culls.
const PIECE_PADDING: f64 = 1e-6;

pub(crate) type Triangle = [[f32; 3]; 3];

pub(crate) enum Pieces {
    /// Every child is convex.
    Children(Vec<(Shape, Pose)>),
    /// Corners are copied into each triangle, which saves a ray a dependent load.
    Triangles(Vec<Triangle>),
}

pub(crate) struct Composite {
    pub pieces: Pieces,
    /// A proxy's index is its piece's. The boxes leave out the whole shape's margin.
    pub tree: Tree,
}

impl Composite {
    pub(super) fn new(pieces: Pieces) -> Result<Self> {
        match &pieces {
            Pieces::Triangles(triangles) if triangles.is_empty() => return Err(invalid("a mesh needs a triangle")),
            Pieces::Children(children) if children.is_empty() => return Err(invalid("a compound needs a child")),
            Pieces::Triangles(_) => {}
            Pieces::Children(children) => {
                for (index, (child, pose)) in children.iter().enumerate() {
                    if matches!(child.kind, Kind::Composite(_)) {
                        return Err(invalid(format!("child {index} is a compound or a mesh, but must be convex")));
                    }
                    pose.validate()?;
                }
            }
        }
        let mut composite = Self { pieces, tree: Tree::new() };
        composite.tree = Tree::build((0..composite.len()).map(|index| {
            let piece = composite.piece(index, &Frame::IDENTITY, 0.0);
            let ([low, high], padding) = (piece.corners(), DVec3::splat(PIECE_PADDING * piece.reach));
            (outward([low - padding, high + padding]), 1, 0)
        }))?;
        Ok(composite)
    }

    pub fn len(&self) -> usize {
        match &self.pieces {
            Pieces::Children(children) => children.len(),
            Pieces::Triangles(triangles) => triangles.len(),
        }
    }

    /// One piece of the whole that stands at `frame` and has this margin.
    pub fn piece(&self, index: usize, frame: &Frame, margin: f64) -> Convex<'_> {
        match &self.pieces {
            Pieces::Children(children) => {
                let (child, pose) = &children[index];
                child.convex(frame.frame_to_outer(&(*pose).into()), margin).expect("`new` admits only convex children")
            }
            Pieces::Triangles(triangles) => Convex::triangle(&triangles[index], *frame, margin),
        }
    }
}

impl fmt::Debug for Composite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.pieces {
            Pieces::Children(children) => f.debug_list().entries(children).finish(),
            Pieces::Triangles(triangles) => write!(f, "{} triangles", triangles.len()),
        }
    }
}
