//! The only module that knows which YAML crates are used.

mod node;
mod parse;
mod read;
mod write;

pub use node::{Entry, Kind, Node};
pub use read::{from_generated, read, read_parsed};
pub use write::{ordered, write, write_at};
