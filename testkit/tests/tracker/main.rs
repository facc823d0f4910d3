//! `Tracker` against known faults, its rules of time, and a model that keeps everything and tests everything.

mod bad_input;
mod batches;
mod capture;
mod checks;
mod crossings;
mod disputes;
mod explain;
mod long_rays;
mod model;
mod paths;
mod policy;
mod populations;
mod read_back;
mod recording;
mod recording_file;
mod rig;
mod rollback;
mod rules;
mod scenarios;
mod sheets;
mod slow_bones;
mod stage;
mod sweep;
mod threads;
mod tick_order;
mod work;
