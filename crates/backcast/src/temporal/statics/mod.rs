//! The level: the bodies that never move. No frame touches them, and clones of a tracker share them.

mod changes;
mod chunk;
mod directory;
mod level;
mod plain;

pub(crate) use chunk::Chunk;
pub(crate) use level::Statics;
pub(crate) use plain::{PlainStatic, SoleSurface};
