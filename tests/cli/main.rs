//! Runs the real `forgec` in temporary projects. Needs only git.
#![expect(clippy::unwrap_used, clippy::panic, reason = "a helper that panics fails its test")]
#![expect(clippy::disallowed_methods, reason = "the tests stand outside the pure core")]

mod fixture;
mod support;

mod air_gap;
mod brownfield;
mod ceph;
mod changes;
mod check;
mod codes;
mod commands;
mod compute;
mod config;
mod defaults;
mod descriptor_faults;
mod determinism;
mod diagnostics;
mod diff;
mod expressions;
mod extends;
mod fleet;
mod flux;
mod frozen;
mod history;
mod identity;
mod interrupted;
mod jobs;
mod layers;
mod limits;
mod manifests;
mod mounts;
mod mutation;
mod network;
mod onboarding;
mod options;
mod output_folder;
mod overrides;
mod own_service;
mod patches;
mod placement;
mod policies;
mod readme;
mod reference;
mod regions;
mod restore;
mod runner;
mod saved_files;
mod scalars;
mod service_fields;
mod shared;
mod site;
mod sizing;
mod snapshots;
mod standalone;
mod vetoes;
