//! Reads a trace: the files of a recorded match, as people really save them.
//!
//! This module imports nothing from the rest of the program, so that the fuzzer can include it by path.

mod cells;
mod contents;
mod events;
pub mod fired;
mod level;
pub mod limits;
pub mod lines;
mod numbers;
pub mod playback;
mod poses;
mod server;
mod settings;
mod shapes;
mod shots;
mod source;
mod table;
mod watcher;

pub use contents::Trace;
pub use level::{Level, coordinate};
pub use settings::Settings;
pub use source::{EVENTS, LEVEL, POSES, SHAPES, SHOTS, Source};
pub use watcher::Watcher;
