//! A trace, a capture or a recording behind one interface: open it, play it, and name what it holds.

mod input;
mod names;
mod recording;
mod stored_shot;

pub use input::{Form, Replayable};
pub use names::Names;
