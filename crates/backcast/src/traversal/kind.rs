//! The kinds of step. Those of a hierarchy's leaves are odd, and those of its nodes even. Kinds that lead to each other
//! are neighbours, so that a loop can pass over them all with one test.

pub(crate) type Kind = u8;

/// Lies at the bottom of each stack.
pub const DONE: Kind = 0;

/// Moves on to the next hierarchy of a world.
pub const PHASE: Kind = 1;
/// A node over bodies that can move.
pub const BODY_NODE: Kind = 2;
/// A leaf of such a node. The test of its body is cut into this and the next three kinds, as each waits long for memory
/// or for the one before.
pub const PROXY: Kind = BODY_NODE + 1;
/// Finds a body's samples.
pub const BODY: Kind = 4;
/// Culls its parts.
pub const PARTS: Kind = 5;
/// Poses and tests those that are left.
pub const HITBOXES: Kind = 6;

/// The exact test of a static body that is no surface.
pub const SOLID: Kind = 7;
/// A node over static bodies.
pub const LEVEL_NODE: Kind = 8;
pub const STATIC: Kind = LEVEL_NODE + 1;

/// A mesh's node, or one at the top of a heightfield.
pub const MESH_NODE: Kind = 10;
/// Eight triangles.
pub const MESH_LEAF: Kind = 11;

/// A mesh's node whose boxes have axes of their own.
pub const ORIENTED_NODE: Kind = 12;
/// Four cells of a heightfield.
pub const FIELD_LEAF: Kind = 13;
pub const FIELD_NODE: Kind = 14;

/// The exact test of the triangles that a leaf's step could not rule out.
pub const EXACT: Kind = 15;
