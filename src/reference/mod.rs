//! The schemas and the diagnostic codes, put into words for people and into JSON Schema for editors.

pub mod editor;
pub mod explain;
pub mod markdown;
mod words;
