//! `Tracker` against known faults, its rules of time, and a model that keeps everything and tests everything.

mod bad_input;
mod batches;
mod capture;
mod checks;
mod explain;
mod long_rays;
mod model;
mod policy;
mod populations;
mod rig;
mod rules;
mod scenarios;
mod stage;
mod sweep;
mod threads;
mod work;
