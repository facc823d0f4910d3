//! Puts the viewer's source and a recording's data together as one page that needs no other file.

mod document;
mod encoding;
mod geometry;
pub mod replay;
mod tracks;
pub mod tree;

pub use document::title_of;
