//! A service is a folder of data. This module reads such folders and evaluates what they compute.

mod catalog;
mod expand;
mod filters;
mod folder;
mod vocabulary;

pub use catalog::Catalog;
pub use expand::Scope;
pub use folder::{ConfigFormat, Folder};
pub use vocabulary::*;

/// The workload that the service's URL leads to. It is named like the service's instance, with no suffix.
pub const API: &str = "api";
