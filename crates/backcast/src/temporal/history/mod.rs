//! What is recorded of one body: a stream of root poses and a stream of local poses, each in order of time.

mod append;
mod blend;
mod expiry;
mod locals;
mod ring;
mod streams;

pub(crate) use blend::{Blend, Poses, attach};
pub(crate) use ring::{MAX_SAMPLES, Retention, Transition, share};
pub(crate) use streams::{History, RootSample, SampleCursor, SampleKind, StoredSample};
