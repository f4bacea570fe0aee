//! The schemas and the diagnostic codes, put into words for people and into JSON Schema for editors.
//!
//! This module works from the schemas alone. It never sees a user's spec.

pub mod descriptor;
pub mod editor;
pub mod explain;
pub mod markdown;
pub mod reasons;
pub mod words;
