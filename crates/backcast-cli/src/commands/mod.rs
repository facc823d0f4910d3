//! The program's commands, a file each.

pub mod demo;
pub mod diagnose;
pub mod explain;
pub mod inspect;
pub mod replay;
