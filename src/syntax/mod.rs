//! Reads and writes text: source files, YAML with positions, JSON Schema, diagnostics, and quoting for other programs.
//!
//! This layer knows nothing about planes, services or Kubernetes objects, and it does no I/O.

mod decode;
pub mod diagnostic;
pub mod field;
pub mod go_template;
pub mod option_text;
pub mod scalar;
pub mod schema;
pub mod shell;
pub mod source;
pub mod yaml;
