//! Compiles a CobaltCore `ControlPlane` spec, offline, into plain manifests for Flux.
//!
//! The programs are the product, and each has one entry: [`run`] is that of `forgec`. `docs/architecture.md` is the map of the modules.

// The pipeline, in order. Each step uses only the ones before it in this list.
mod parse;

mod check;

mod resolve;

mod options;

mod build;

mod validate;

mod patch;

mod effective;

mod name;

mod handover;

mod history;

mod emit;

mod diff;

// What strings the steps together, and the two ends that do I/O.
mod cli;
mod compile;
mod onboard;
mod project;
mod reference;

// What the steps share.
mod decode;
mod descriptor;
mod diagnostic;
mod digest;
mod field;
mod go_template;
mod kubernetes;
mod managed;
mod merge;
mod object;
mod option_text;
mod parallel;
mod scalar;
mod schema;
mod shell;
mod source;
mod spec;
mod yaml;

// The second program, which shares only `managed` and `digest` with the compiler.
#[cfg(feature = "runner")]
mod runner;

pub use cli::run;
#[cfg(feature = "runner")]
pub use runner::run as run_upgrade_runner;
