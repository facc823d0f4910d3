//! Rays against solids and surfaces.

mod closed_forms;
pub(super) mod culling_frame;
pub(super) mod entering;
pub(super) mod hitbox;
pub(super) mod hull;
pub(super) mod hull_culling;
pub(super) mod interior;
pub(super) mod planes;
pub(super) mod segment;
mod solids;
pub(super) mod surface;
pub(super) mod surface_crossings;
pub(super) mod through;
pub(super) mod triangle;
