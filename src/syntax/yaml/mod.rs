//! The only module that knows which YAML crates are used.

mod merge;
mod node;
mod parse;
mod read;
mod write;

pub use merge::Merge;
pub use node::{Entry, Kind, Node};
pub use read::{from_generated, read};
pub use write::write;
