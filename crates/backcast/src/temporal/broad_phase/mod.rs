//! Where each moving body was during the window, as hierarchies of AABBs.

mod awake;
mod between;
mod buckets;
mod envelope;
mod motion;
mod proxies;
mod window_tree;

pub(crate) use awake::{Movers, Owner};
pub(crate) use envelope::Envelope;
pub(crate) use motion::resting_bounds;
pub(crate) use proxies::BroadPhase;
pub(crate) use window_tree::{WindowProxy, WindowTree};
