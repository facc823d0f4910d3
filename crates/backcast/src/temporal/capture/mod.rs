//! Saving a tracker's window with the shots in question, and resolving them again later.

mod calls;
mod file;
mod shots;

pub use file::Capture;
pub use shots::CapturedShot;
