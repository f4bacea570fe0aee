//! Which environments a command takes.

use anyhow::{Result, bail};
use clap::Args;

use super::note;
use crate::compiler::history::History;
use crate::compiler::parse;
use crate::project::Project;
use crate::syntax::scalar::version;

#[derive(Args)]
pub struct Selection {
    /// The environments [default: all]
    #[arg(value_name = "ENV")]
    environments: Vec<String>,
    /// Leave out the environments that are pinned to another version of forgec
    #[arg(long, conflicts_with = "environments")]
    skip_pinned: bool,
}

/// What a selection comes to in a project, and what that is judged against.
pub struct Chosen {
    pub environments: Vec<String>,
    pub with_gone: bool,
    pub history: History,
}

impl Selection {
    pub fn of(environment: &str) -> Self {
        Self { environments: vec![environment.to_owned()], skip_pinned: false }
    }

    /// The history is that of the merge base with `base`, or else the project's default.
    pub fn choose(&self, project: &Project, base: Option<&str>) -> Result<Chosen> {
        let environments = project.environments(&self.named(project)?)?;
        let history = project.history(base)?;
        Ok(Chosen { with_gone: self.takes_gone(&environments, &history), environments, history })
    }

    /// The environments by name, or none for all of them.
    pub fn named(&self, project: &Project) -> Result<Vec<String>> {
        if project.environments(&[])?.is_empty() {
            note("environments/ holds no environment. Each one is a folder of .yaml files.");
        }
        if !self.skip_pinned {
            return Ok(self.environments.clone());
        }
        let (catalog, all) = (project.catalog()?, project.environments(&[])?);
        let is_foreign =
            |name: &String| project.inputs(name).is_ok_and(|it| parse::is_for_another_version(&it, &catalog));
        let (skipped, ours): (Vec<_>, Vec<_>) = all.into_iter().partition(is_foreign);
        if skipped.is_empty() {
            return Ok(Vec::new());
        }
        if ours.is_empty() {
            bail!("every environment is pinned to another version than {}", version::OURS);
        }
        note(&format!("Left to another version of forgec: {}.", skipped.join(", ")));
        Ok(ours)
    }

    /// Whether a command that compiles `names` also answers for the environments that are gone.
    pub fn takes_gone(&self, names: &[String], history: &History) -> bool {
        self.environments.is_empty() && !history.may_be_renamed_beyond(names)
    }
}
