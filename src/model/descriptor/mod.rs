//! A service is a folder of data. This module reads such folders and evaluates what they compute.

mod budget;
mod built_in;
mod catalog;
mod declared;
mod engine;
mod expand;
mod filters;
mod folder;
mod header;
mod include;
mod jobs;
pub mod option_lists;
mod own_fields;
mod pod;
mod rules;
mod script;
mod vocabulary;
mod workload;

pub use catalog::{Catalog, SUBFOLDERS};
pub use expand::Scope;
pub use folder::{ConfigFormat, FIELDS, Folder, MAIN, check_name};
pub use header::*;
pub use jobs::*;
pub use pod::*;
pub use vocabulary::*;
pub use workload::*;

/// The workload that the service's URL leads to. It is named like the service's instance, with no suffix.
pub const API: &str = "api";
