//! Runs the real `forgec` in temporary projects. Needs only git.
#![expect(clippy::unwrap_used, clippy::panic, reason = "a helper that panics fails its test")]
#![expect(clippy::disallowed_methods, reason = "the tests stand outside the pure core")]

mod support;

mod brownfield;
mod check;
mod commands;
mod compute;
mod determinism;
mod diagnostics;
mod diff;
mod fleet;
mod flux;
mod frozen;
mod jobs;
mod mutation;
mod output_folder;
mod overrides;
mod own_service;
mod patches;
mod scalars;
mod sizing;
mod snapshots;
mod vetoes;
