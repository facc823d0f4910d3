//! What the library allocates. These tests have a binary of their own because it counts every allocation.

mod byte_count;
mod level;
mod local_poses;
mod past_bodies;
mod peaks;
mod recording;
mod refusals;
mod repeats;
mod rollback;
mod sharing;
mod support;
mod tracker;
mod tree;
