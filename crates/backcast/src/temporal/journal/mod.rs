//! A tracker's calls as bytes. Captures and recordings both consist of them.

mod call_writer;
mod journals;
mod tag;

pub(crate) use call_writer::{Call, CallWriter, Calls};
pub(crate) use journals::{Journals, Subscription};
pub(crate) use tag::{Head, Tag};
