//! `forgec diff`.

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
    /// Compare with out/ at the commit where HEAD left this branch, tag or commit
    #[arg(long, value_name = "REF", default_value = "HEAD")]
    base: String,
    /// Who reads it: a terminal, a pull request or a program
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
    let (diffs, report) = comparison.all(&options.selection)?;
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

impl Comparison<'_> {
    fn all(&self, selection: &Selection) -> Result<(Result<Vec<Diff>>, Report)> {
        let (wanted, present) = (selection.named(self.project)?, self.project.environments(&[])?);
        let gone: Vec<_> =
            self.base.environments().filter(|name| !self.history.present().contains(name)).cloned().collect();
        let renames = if gone.is_empty() { BTreeMap::new() } else { self.renames(&present) };
        let (named_gone, named): (Vec<_>, Vec<_>) = wanted.iter().cloned().partition(|name| gone.contains(name));
        let mut names =
            if named.is_empty() && !wanted.is_empty() { named } else { self.project.environments(&named)? };
        let with_gone = selection.takes_gone(&names, &self.history);
        let is_wanted = |name: &String| with_gone || named_gone.contains(name);
        names.extend(renames.iter().filter(|(_, old)| is_wanted(old)).map(|(new, _)| new.clone()));
        names.sort();
        names.dedup();

        let one = |name: &str| self.one(name, renames.get(name).map_or(name, String::as_str));
        let (mut diffs, mut summaries, mut report) = (Vec::new(), Vec::new(), Report::default());
        for result in session::side_by_side(&names, one) {
            diffs.push(result.map(|(diff, summary, its_report)| {
                summaries.extend(summary);
                report.append(its_report);
                diff
            }));
        }
        let mut diffs = match session::all_or_every_error(diffs) {
            Ok(diffs) => diffs,
            Err(errors) => return Ok((Err(errors), report)),
        };
        for name in gone.iter().filter(|name| is_wanted(name) && !renames.values().any(|old| old == *name)) {
            let nothing = Snapshot::default();
            let old = Snapshot::read(self.base.tree(name)?, &nothing);
            diffs.extend(Some(diff::between(name, name, &old, &nothing)).filter(|diff| !diff.is_empty()));
        }
        diffs.sort_by(|one, other| one.name.cmp(&other.name));

        for (name, verdict) in self.history.judge_fleet(&names, &summaries, with_gone) {
            diffs.iter_mut().filter(|diff| diff.name == name).for_each(|diff| diff.refuse(verdict.sorted()));
            report.append(verdict);
        }
        Ok((Ok(diffs), report))
    }

    /// The environment `name`, against the folder `old_name` of the base.
    fn one(&self, name: &str, old_name: &str) -> Result<(Diff, Option<PlaneSummary>, Report)> {
        let Compilation { result, summary, report } = self.compile(name, &self.history)?;
        // What only history refuses still compiles, and a reviewer wants to see what was asked for.
        let new = if result.is_some() { result } else { self.compile(name, &History::default())?.result };
        let mut diff = match new {
            Some(new) => {
                let old = Snapshot::read(self.base.tree(old_name)?, &new);
                let mut diff = diff::between(name, old_name, &old, &new);
                if diff::resumes(&old, &new) {
                    diff.add_held_back(old_name, self.last_applied(old_name, &new)?.as_ref(), &new);
                }
                diff
            }
            None => Diff::empty(name),
        };
        diff.refuse(report.sorted());
        Ok((diff, summary, report))
    }

    /// The last render before the stages that `new` resumes were suspended, if git has it.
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

    /// The old name of each new environment that holds the plane of one that has vanished.
    fn renames(&self, present: &[String]) -> BTreeMap<String, String> {
        let mut summaries = Vec::new();
        for name in present.iter().filter(|name| !self.base.environments().any(|old| old == *name)) {
            // One that cannot be read has its error from the comparison.
            summaries.extend(self.compile(name, &History::default()).ok().and_then(|compilation| compilation.summary));
        }
        self.history.renames(&summaries).into_iter().map(|(old, new)| (new.clone(), old.clone())).collect()
    }

    fn compile(&self, name: &str, history: &History) -> Result<Compilation<Snapshot>> {
        Ok(compile(&self.project.inputs(name)?, history, &self.catalog, Snapshot::of))
    }
}
