//! The commands and their arguments. The doc comments in this file are the text of `--help`.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::selection::Selection;

/// Compiles a CobaltCore ControlPlane spec, offline, into plain manifests for Flux.
#[derive(Parser)]
#[command(
    name = "forgec",
    version,
    max_term_width = 100,
    after_help = "\
Examples:
  forgec init cloud         Start a project
  forgec -C cloud render    Write cloud/out/ for every environment
  forgec render --check     In CI: fail if out/ is not up to date

Exit status:
  0  Success
  1  The input or the change is refused, --check found drift, or the cluster failed a check or a wait
  2  Wrong usage, or an I/O error
  3  diff --exit-code found changes"
)]
pub struct Arguments {
    /// Run as if started in this folder
    #[arg(short = 'C', value_name = "DIR", default_value = ".", hide_default_value = true, global = true)]
    pub directory: PathBuf,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Create a project that is ready to render, with a workflow for pull requests
    Init(super::init::Arguments),
    /// Compile environments/<ENV>/ into out/<ENV>/
    #[command(after_help = "\
Examples:
  forgec render                      Every environment
  forgec render production           One environment
  forgec render --check              Write nothing, and fail if out/ would change
  forgec render --file plane.yaml    Print the objects of one file, outside any project")]
    Render {
        #[command(flatten)]
        selection: Selection,
        /// Write nothing, and fail if out/ differs from what would be written
        #[arg(long)]
        check: bool,
        /// Compile this file (`-` for standard input) and print every object once
        #[arg(long, conflicts_with_all = ["environments", "skip_pinned", "check"])]
        file: Option<PathBuf>,
    },
    /// Report every problem, and write nothing
    Check(super::check::Arguments),
    /// Compare a new render with the committed out/, and show what the changes do in the cluster
    #[command(after_help = "\
Examples:
  forgec diff                                         What is not committed yet
  forgec diff production --base origin/main           What merging this branch does to one environment
  forgec diff --base origin/main --format markdown    A pull request comment")]
    Diff(super::diff::Options),
    /// Print the options that a service's program reads, and where each comes from
    Config(super::config::Arguments),
    /// List the image references in the output, one per line
    #[command(after_help = "Example:\n  forgec images production | xargs -n 1 podman pull")]
    Images {
        #[command(flatten)]
        selection: Selection,
    },
    /// Check that the cluster has what an environment needs, and say how to fix what it lacks
    #[command(after_help = "Example:\n  forgec doctor production --context eu-1")]
    Doctor(super::asking::Arguments),
    /// Show how far the cluster has come with an environment, and why a stage is stuck
    Status(super::status::Arguments),
    /// Describe a field, a diagnostic's code, or a reason that the cluster reports
    Explain(super::explain::Arguments),
    /// Print JSON Schema for editors
    Schema(super::schema::Arguments),
    /// Add and check services. Each service is defined by a folder under services/
    #[command(
        subcommand,
        after_help = "\
Examples:
  forgec service new manila      Write services/manila/, with questions to answer
  forgec service check manila    Say what is done, and what is not"
    )]
    Service(super::service::Command),
    /// Print shell completions
    #[command(after_help = "Example:\n  forgec completions bash > ~/.local/share/bash-completion/completions/forgec")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}
