//! Rules that can be judged only once something is resolved.

pub mod descriptor;
pub mod shared;
pub mod utilization;
