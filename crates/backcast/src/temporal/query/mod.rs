//! Reading the world at a past time.
//!
//! A [`rewind`] settles which time. A [`search`] finds the bodies that a query's [`volume`] may touch, and the
//! [`part_culler`] their parts. [`cast`], [`through`], [`proximity`] and [`mod@sweep`] give those to an exact test. A
//! [`ray`] does all this as [`ray_steps`] and [`ray_parts`], which [`ray_batch`] takes alone or for many rays at once.

mod brackets;
mod candidate;
mod cast;
mod filter;
mod hit;
mod impacts;
mod interval;
mod interval_culler;
mod occluders;
mod part_culler;
mod pass;
mod path;
mod pending_parts;
mod projectile;
mod proximity;
mod ray;
mod ray_batch;
mod ray_bodies;
mod ray_finish;
mod ray_parts;
mod ray_state;
mod ray_statics;
mod ray_steps;
mod read_back;
mod rewind;
mod sample;
mod seams;
mod search;
mod spans;
mod sweep;
mod through;

pub use candidate::Candidate;
pub use filter::Filter;
pub(crate) use filter::{PartRange, Predicate};
pub(crate) use hit::keep_first;
pub use hit::{Hit, Hits};
pub use impacts::Impact;
pub(crate) use interval::{Interval, intervals};
pub(crate) use part_culler::Criteria;
pub(crate) use path::legs;
pub(crate) use projectile::Projectile;
pub use proximity::{Nearest, Overlap};
pub use ray_batch::When;
pub(crate) use ray_batch::{Goal, cast_batch};
pub use rewind::Rewind;
pub(crate) use rewind::{Layer, Selection, View};
pub use sample::Sample;
pub(crate) use sample::{part_pose_at, pose_at};
pub(crate) use seams::Accepted;
pub use spans::Span;
pub(crate) use sweep::{sweep, sweep_path, sweep_path_all};
pub use through::Crossing;
