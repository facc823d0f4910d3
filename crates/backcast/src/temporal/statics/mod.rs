//! The level: the bodies that never move. No frame touches them, and clones of a tracker share them.

mod body;
mod changes;
mod chunk;
mod directory;
mod level;
mod steps;

pub(crate) use body::{PlainStatic, Static};
pub(crate) use level::Statics;
pub(crate) use steps::LevelCursor;
