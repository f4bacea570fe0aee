//! `forgec completions` prints the completion script for a shell.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;

use super::args::Arguments;
use super::{Outcome, print};

pub fn run(shell: Shell) -> Result<Outcome> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Arguments::command(), "forgec", &mut script);
    print(&String::from_utf8_lossy(&script))
}
