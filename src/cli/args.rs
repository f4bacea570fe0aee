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
  1  The input or the change is refused, or --check found drift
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
    #[command(after_help = "Example:\n  forgec init cloud && forgec -C cloud render")]
    Init {
        /// Where to write it [default: the current folder]
        dir: Option<PathBuf>,
    },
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
    /// Describe a field, or a diagnostic's code
    Explain(super::explain::Arguments),
    /// Print JSON Schema for editors
    Schema(super::schema::Arguments),
    /// Add and check services. Each service is defined by a folder under services/
    #[command(
        subcommand,
        after_help = "\
Examples:
  forgec service new designate      Write services/designate/, with questions to answer
  forgec service check designate    Say what is done, and what is not"
    )]
    Service(super::service::Command),
    /// Print shell completions
    #[command(after_help = "Example:\n  forgec completions bash > ~/.local/share/bash-completion/completions/forgec")]
    Completions {
        /// The shell to complete for
        shell: clap_complete::Shell,
    },
}
