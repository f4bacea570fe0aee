//! Compiles a CobaltCore `ControlPlane` spec, offline, into plain manifests for Flux.
//!
//! The program is the product: [`run`] is the only entry. `docs/architecture.md` is the map of the modules.

// The pipeline, in order. Each step calls only the ones before it in this list.
mod parse;

mod check;

mod resolve;

mod options;

mod build;

mod patch;

mod name;

mod emit;

mod history;

mod diff;

// What strings the steps together, and the two ends that do I/O.
mod cli;
mod compile;
mod project;
mod reference;

// What the steps share.
mod descriptor;
mod diagnostic;
mod digest;
mod field;
mod go_template;
mod kubernetes;
mod merge;
mod object;
mod scalar;
mod schema;
mod shell;
mod source;
mod spec;
mod yaml;

pub use cli::run;
