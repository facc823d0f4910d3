//! What the library allocates. These tests have a binary of their own because it counts every allocation.

mod tracker;
mod tree;
