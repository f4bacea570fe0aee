//! Selects the environments that a command works on.

use anyhow::{Result, bail};
use clap::Args;

use super::note;
use crate::compiler::history::History;
use crate::compiler::parse;
use crate::model::descriptor::Catalog;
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

/// The environments that a selection matches in a project, the services that they can use, and the history that
/// they are checked against.
pub struct Chosen {
    pub environments: Vec<String>,
    pub includes_removed: bool,
    pub catalog: Catalog,
    pub history: History,
}

impl Selection {
    pub fn of(environment: &str) -> Self {
        Self { environments: vec![environment.to_owned()], skip_pinned: false }
    }

    /// The history comes from the merge base with `base`. Without `base`, it is the project's default history.
    pub fn choose(&self, project: &Project, base: Option<&str>) -> Result<Chosen> {
        let environments = project.environments(&self.named(project)?)?;
        let (history, catalog) = rayon::join(|| project.history(base), || project.catalog());
        let (history, catalog) = (history?, catalog?);
        Ok(Chosen { includes_removed: self.includes_removed(&environments, &history), environments, catalog, history })
    }

    /// Returns the names of the selected environments. An empty list means all of them.
    pub fn named(&self, project: &Project) -> Result<Vec<String>> {
        if project.environments(&[])?.is_empty() {
            note("environments/ holds no environment. Each one is a folder of .yaml files.");
        }
        if !self.skip_pinned {
            return Ok(self.environments.clone());
        }
        let (catalog, all) = (project.catalog()?, project.environments(&[])?);
        let is_pinned_elsewhere =
            |name: &String| project.inputs(name).is_ok_and(|inputs| parse::is_for_another_version(&inputs, &catalog));
        let (skipped, remaining): (Vec<_>, Vec<_>) = all.into_iter().partition(is_pinned_elsewhere);
        if skipped.is_empty() {
            return Ok(Vec::new());
        }
        if remaining.is_empty() {
            bail!("every environment is pinned to another version than {}", version::CURRENT);
        }
        note(&format!("Left to another version of forgec: {}.", skipped.join(", ")));
        Ok(remaining)
    }

    /// Whether a command that compiles `names` also handles the environments that have been removed from the project.
    pub fn includes_removed(&self, names: &[String], history: &History) -> bool {
        self.environments.is_empty() && !history.may_be_renamed_outside(names)
    }
}
