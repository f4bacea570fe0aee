//! Rules that can be judged only once something is resolved.

pub mod config_files;
pub mod shared;
pub mod utilization;
