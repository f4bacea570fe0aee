//! Reads, merges and writes YAML. No other module uses the YAML crates directly.

mod merge;
mod node;
mod parse;
mod read;
mod write;

pub use merge::Merge;
pub use node::{Entry, Kind, Node};
pub use read::{from_generated, read};
pub use write::write;
