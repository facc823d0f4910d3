//! The tracker's public calls. Each passes its work on: a change to `record`, and a question to `query`.

mod recording;
mod rewinding;
mod whole;

pub use whole::Tracker;
