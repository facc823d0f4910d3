//! The level: the bodies that never move. No frame touches them, and clones of a tracker share them.

mod body;
mod bounds;
mod changes;
mod directory;
mod level;
mod steps;

pub(crate) use body::{PlainStatic, Static};
pub(crate) use level::{Level, Statics};
pub(crate) use steps::LevelView;
