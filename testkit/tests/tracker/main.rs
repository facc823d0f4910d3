//! `Tracker` against known faults, its rules of time, and a model that keeps everything and tests everything.

mod bad_input;
mod capture;
mod explain;
mod model;
mod policy;
mod rig;
mod rules;
mod scenarios;
mod stage;
mod sweep;
mod threads;
mod volley;
