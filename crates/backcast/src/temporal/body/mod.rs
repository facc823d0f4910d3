//! What a body is made of, and all that is kept about one id.

mod life;
mod parts;
mod registry;
mod rest;
mod timeline;
mod tracked;

pub(crate) use life::{Life, State};
pub(crate) use parts::Layout;
pub use parts::{Body, Part};
pub(crate) use registry::Registry;
pub(crate) use rest::RestRule;
pub(crate) use tracked::TrackedBody;
