//! forgec compiles the description of an OpenStack control plane into plain Kubernetes manifests for Flux.
//!
//! The two programs are the product, and this crate has no other public API. `docs/architecture.md` explains the design.

// The layers, from the bottom up. A module may use only those that are listed before it, which a test enforces. The
// empty lines keep rustfmt from sorting the list.
mod syntax;

mod kubernetes;

mod model;

mod platform;

mod compiler;

mod diff;

mod reference;

mod onboard;

mod project;

mod cluster;

mod cli;

#[cfg(feature = "runner")]
mod runner;

pub use cli::run;
#[cfg(feature = "runner")]
pub use runner::run as run_upgrade_runner;
