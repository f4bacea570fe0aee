//! The schemas and the diagnostic codes, put into words for people and into JSON Schema for editors.

pub mod descriptor;
pub mod editor;
pub mod explain;
pub mod markdown;
pub mod words;
