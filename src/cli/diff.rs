//! `forgec diff` compares a new render with the committed `out/`.

use std::collections::BTreeMap;
use std::io;

use anstream::{AutoStream, ColorChoice};
use anyhow::Result;
use clap::{Args, ValueEnum};

use super::selection::Selection;
use super::{Outcome, print, session};
use crate::compiler::history::{History, PlaneSummary};
use crate::compiler::{Compilation, compile};
use crate::diff::{self, Diff, Snapshot};
use crate::model::descriptor::Catalog;
use crate::project::{Project, Revision};
use crate::syntax::diagnostic::Report;

#[derive(Args)]
pub struct Options {
    #[command(flatten)]
    selection: Selection,
    /// Compare with out/ at the merge base of HEAD and this branch, tag or commit
    #[arg(long, value_name = "REF", default_value = "HEAD")]
    base: String,
    /// The output format: text for a terminal, markdown for a pull request, or json for a program
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Exit with 3 if anything changes
    #[arg(long)]
    exit_code: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Text,
    Markdown,
    Json,
}

struct Comparison<'a> {
    project: &'a Project,
    catalog: Catalog,
    base: Revision<'a>,
    history: History,
}

pub fn run(project: &Project, options: &Options) -> Result<Outcome> {
    let base = project.revision(&options.base)?;
    let history = project.history(Some(&options.base))?;
    let comparison = Comparison { project, catalog: project.catalog()?, base, history };
    let (diffs, report) = comparison.compare_all(&options.selection)?;
    session::show(&report);
    let diffs = diffs?;
    print(&match options.format {
        Format::Text if AutoStream::choice(&io::stdout()) == ColorChoice::Never => {
            anstream::adapter::strip_str(&diff::text(&diffs)).to_string()
        }
        Format::Text => diff::text(&diffs),
        Format::Markdown => diff::markdown(&diffs),
        Format::Json => diff::json(&diffs),
    })?;
    Ok(if report.has_errors() {
        Outcome::Refused
    } else if options.exit_code && !diffs.iter().all(Diff::is_empty) {
        Outcome::Changed
    } else {
        Outcome::Success
    })
}

/// The environments that one run compares.
struct Scope {
    /// The environments to compile.
    names: Vec<String>,
    /// The old name of each renamed environment, by its new name.
    renames: BTreeMap<String, String>,
    /// The selected environments that the base has, and that have been deleted rather than renamed.
    deleted: Vec<String>,
    includes_removed: bool,
}

impl Comparison<'_> {
    fn scope(&self, selection: &Selection) -> Result<Scope> {
        let (wanted, present) = (selection.named(self.project)?, self.project.environments(&[])?);
        let removed: Vec<_> =
            self.base.environments().filter(|name| !self.history.present().contains(name)).cloned().collect();
        let renames = if removed.is_empty() { BTreeMap::new() } else { self.renames(&present) };
        let (named_removed, named): (Vec<_>, Vec<_>) = wanted.iter().cloned().partition(|name| removed.contains(name));
        let mut names =
            if named.is_empty() && !wanted.is_empty() { named } else { self.project.environments(&named)? };
        let includes_removed = selection.includes_removed(&names, &self.history);
        let is_wanted = |name: &String| includes_removed || named_removed.contains(name);
        names.extend(renames.iter().filter(|(_, old)| is_wanted(old)).map(|(new, _)| new.clone()));
        names.sort();
        names.dedup();
        let is_renamed = |name: &String| renames.values().any(|old| old == name);
        let deleted = removed.into_iter().filter(|name| is_wanted(name) && !is_renamed(name)).collect();
        Ok(Scope { names, renames, deleted, includes_removed })
    }

    /// An I/O error in one environment is returned in the inner result, together with the diagnostics of the others.
    fn compare_all(&self, selection: &Selection) -> Result<(Result<Vec<Diff>>, Report)> {
        let Scope { names, renames, deleted, includes_removed } = self.scope(selection)?;

        let compare = |name: &str| self.compare(name, renames.get(name).map_or(name, String::as_str));
        let (mut diffs, mut summaries, mut report) = (Vec::new(), Vec::new(), Report::default());
        for result in session::in_parallel(&names, compare) {
            match result {
                Ok((diff, summary, environment_report)) => {
                    diffs.push(Ok(diff));
                    summaries.extend(summary);
                    report.append(environment_report);
                }
                Err(error) => diffs.push(Err(error)),
            }
        }
        let mut diffs = match session::collect_results(diffs) {
            Ok(diffs) => diffs,
            Err(errors) => return Ok((Err(errors), report)),
        };
        for name in &deleted {
            let nothing = Snapshot::default();
            let old = Snapshot::read(self.base.tree(name)?, &nothing);
            let diff = diff::between(name, name, &old, &nothing);
            if !diff.is_empty() {
                diffs.push(diff);
            }
        }
        diffs.sort_by(|one, other| one.name.cmp(&other.name));

        for (name, verdict) in self.history.check_environments(&names, &summaries, includes_removed) {
            for diff in diffs.iter_mut().filter(|diff| diff.name == name) {
                diff.refuse(verdict.sorted());
            }
            report.append(verdict);
        }
        Ok((Ok(diffs), report))
    }

    /// Compares the environment `name` with `out/<old_name>` in the base commit.
    fn compare(&self, name: &str, old_name: &str) -> Result<(Diff, Option<PlaneSummary>, Report)> {
        let Compilation { result, summary, report } = self.compile(name, &self.history)?;
        // If only the history refuses the change, it compiles without the history. A reviewer still wants to see it.
        let new = if result.is_some() { result } else { self.compile(name, &History::default())?.result };
        let mut diff = match new {
            Some(new) => {
                let old = Snapshot::read(self.base.tree(old_name)?, &new);
                let mut diff = diff::between(name, old_name, &old, &new);
                if diff::resumes(&old, &new) {
                    diff.add_effects_of_resuming(old_name, self.last_applied(old_name, &new)?.as_ref(), &new);
                }
                diff
            }
            None => Diff::empty(name),
        };
        diff.refuse(report.sorted());
        Ok((diff, summary, report))
    }

    /// `new` resumes suspended stages. This finds the last render from before their suspension, if git has it.
    fn last_applied(&self, environment: &str, new: &Snapshot) -> Result<Option<Snapshot>> {
        let mut revision = self.base.before_last_change(environment)?;
        while revision.environments().any(|name| name == environment) {
            let snapshot = Snapshot::read(revision.tree(environment)?, new);
            if !diff::resumes(&snapshot, new) {
                return Ok(Some(snapshot));
            }
            revision = revision.before_last_change(environment)?;
        }
        Ok(None)
    }

    /// Maps new names to old names. A new environment counts as renamed if it holds the plane of a removed one.
    fn renames(&self, present: &[String]) -> BTreeMap<String, String> {
        let mut summaries = Vec::new();
        for name in present.iter().filter(|name| !self.base.environments().any(|old| old == *name)) {
            // An error is ignored here, because the comparison of this environment reports it.
            summaries.extend(self.compile(name, &History::default()).ok().and_then(|compilation| compilation.summary));
        }
        self.history.renames(&summaries).into_iter().map(|(old, new)| (new.clone(), old.clone())).collect()
    }

    fn compile(&self, name: &str, history: &History) -> Result<Compilation<Snapshot>> {
        Ok(compile(&self.project.inputs(name)?, history, &self.catalog, Snapshot::of))
    }
}
