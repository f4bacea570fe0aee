//! Rules that can be checked only on resolved values.

pub mod descriptor;
pub mod shared;
pub mod utilization;
