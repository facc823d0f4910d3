//! Finding what is wrong with a match's lag compensation.
//!
//! [`evidence`] watches a playback and makes a [`trial`] of each shot at many shifts of its time. A model of the players'
//! [`aim`] turns each trial into a curve of how likely each shift is, an [`estimate`] sums those of a group of shots, and
//! [`findings`] compares the groups. [`jumps`] looks at the bodies alone.

mod aim;
mod causes;
mod estimate;
mod evidence;
mod findings;
mod json;
mod jumps;
mod shifts;
mod text;
mod trial;

pub use evidence::Evidence;
pub use findings::{Diagnosis, Group};
pub use json::as_json;
pub use shifts::{MOST_SHIFT, SHIFTS, offset_at};
pub use text::{Report, Table};
