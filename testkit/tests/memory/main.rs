//! What the library allocates. These tests have a binary of their own because it counts every allocation.

mod level;
mod tracker;
mod tree;
