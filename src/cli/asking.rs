//! What the commands that ask a cluster share.

use anyhow::Result;
use clap::{Args, ValueEnum};

use super::selection::Selection;
use super::{Outcome, session};
use crate::cluster::Kubectl;
use crate::compiler::Compiled;
use crate::project::Project;

#[derive(Args)]
#[group(id = "asking")]
pub struct Arguments {
    /// The environment
    #[arg(value_name = "ENV")]
    environment: String,
    /// The kubectl context of the plane's cluster [default: the current one]
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// How to print the result
    #[arg(long, default_value = "text")]
    pub format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Format {
    /// For people
    Text,
    /// One document
    Json,
}

impl Arguments {
    /// Compiles the environment, and passes it to `ask`. The warnings are left to `forgec check`.
    pub fn with_plane(
        &self,
        project: &Project,
        ask: impl Fn(&Kubectl, &Compiled) -> Result<Outcome> + Sync,
    ) -> Result<Outcome> {
        let kubectl = Kubectl { context: self.context.clone() };
        let chosen = Selection::of(&self.environment).choose(project, None)?;
        let (outcomes, report) = session::examine_all(project, &chosen, |_, compiled| ask(&kubectl, &compiled))?;
        Ok(outcomes?.pop().unwrap_or_else(|| {
            session::show(&report);
            Outcome::Refused
        }))
    }
}
