//! `forgec service` and its subcommands, which help to add a service.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, anyhow, bail};
use clap::Subcommand;

use super::{Outcome, count, note, print, session};
use crate::model::Release;
use crate::model::descriptor::{self, Catalog};
use crate::onboard::{self, Candidate};
use crate::project::{self, Project};
use crate::reference;
use crate::syntax::diagnostic::{self, Report};
use crate::syntax::source::InputFile;

/// The descriptors that `new` writes point editors at this JSON Schema.
const SCHEMA: &str = "services/service.schema.json";

#[derive(Subcommand)]
pub enum Command {
    /// List the built-in services and the project's own
    #[command(after_help = "Example:\n  forgec service list")]
    List,
    /// Write services/<NAME>/, with a descriptor that asks what the service needs. For a built-in service, copy its folder
    #[command(after_help = "Example:\n  forgec service new manila")]
    New {
        /// The service's name, which will be its key under spec.services
        name: String,
    },
    /// List each thing that a service needs (a touch point) as done or open, and fail if any is open
    #[command(after_help = "Example:\n  forgec service check designate")]
    Check {
        /// The service
        name: String,
    },
    /// Print an issue in Markdown, with a checkbox for each pull request that is still to come
    #[command(after_help = "Example:\n  forgec service plan designate > issue.md")]
    Plan {
        /// The service
        name: String,
    },
    /// Print the Containerfile of a service's image
    #[command(after_help = "\
Example:
  forgec service containerfile placement --release 2026.1 | podman build --tag placement:2026.1 -")]
    Containerfile {
        /// The service
        name: String,
        /// The OpenStack release
        #[arg(long, value_parser = release)]
        release: Release,
    },
    /// Print the Python script that lists the options of the image in which it runs
    #[command(after_help = "\
Example:
  forgec service catalog-script | podman run -i designate:2026.1 python - designate \\
    > services/designate/catalogs/2026.1.json")]
    CatalogScript,
    /// Print a service's reference page
    #[command(after_help = "Example:\n  forgec service page designate > services/designate/README.md")]
    Page {
        /// The service
        name: String,
    },
}

pub fn run(directory: &Path, command: &Command) -> Result<Outcome> {
    let with_candidate = |name: &str, work: &dyn Fn(&Candidate, &mut Report) -> Result<Outcome>| {
        let (catalog, mut report) = (project::catalog_for(directory)?, Report::default());
        let candidate = find(&catalog, name, &mut report)?;
        let outcome = candidate.map_or(Ok(Outcome::Refused), |candidate| work(&candidate, &mut report));
        session::list(&report.sorted());
        outcome
    };
    let print_or_refuse = |text: Option<String>| text.map_or(Ok(Outcome::Refused), |text| print(&text));
    match command {
        Command::List => list(&project::catalog_for(directory)?),
        Command::New { name } => new(&Project::find(directory)?, name),
        Command::Check { name } => with_candidate(name, &check),
        Command::Plan { name } => with_candidate(name, &|candidate, _| {
            let points = onboard::touch_points(candidate, &mut Report::default());
            print(&onboard::plan(candidate, &points))
        }),
        Command::Containerfile { name, release } => with_candidate(name, &|candidate, report| {
            print_or_refuse(onboard::containerfile(candidate, *release, report))
        }),
        Command::CatalogScript => print(onboard::CATALOG_SCRIPT),
        Command::Page { name } => {
            with_candidate(name, &|candidate, report| print_or_refuse(onboard::page(candidate, report)))
        }
    }
}

fn release(text: &str) -> Result<Release, String> {
    text.parse().map_err(|_| "write the year, then .1 or .2, as in 2026.1".to_owned())
}

/// Returns `None` if the service's folder cannot be read. The reason is added to `report`.
fn find<'a>(catalog: &'a Catalog, name: &str, report: &mut Report) -> Result<Option<Candidate<'a>>> {
    // Tab completion in a shell gives `services/NAME/`.
    let name = name.trim_start_matches("services/").trim_end_matches('/');
    if !catalog.names().any(|known| known == name) {
        let near = diagnostic::nearest(name, catalog.names()).map(|near| format!("did you mean `{near}`? "));
        bail!("there is no service `{name}`; {}`forgec service new {name}` starts one", near.unwrap_or_default());
    }
    Ok(Candidate::read(catalog, name, report))
}

fn list(catalog: &Catalog) -> Result<Outcome> {
    let mut report = Report::default();
    let table = onboard::list(catalog, &mut report);
    session::list(&report.sorted());
    print(&table)?;
    Ok(if report.has_errors() { Outcome::Refused } else { Outcome::Success })
}

fn new(project: &Project, name: &str) -> Result<Outcome> {
    descriptor::check_name(name).map_err(|(message, help)| anyhow!("{message}; {help}"))?;
    let built_in = Catalog::new(BTreeMap::new());
    let replaces = built_in.is_built_in(name);
    let copy = |file: &InputFile| (file.path.clone(), String::from_utf8_lossy(&file.bytes).into_owned());
    let mut files =
        if replaces { built_in.files(name).iter().map(copy).collect() } else { onboard::starter_files(name) };
    if !project.has(SCHEMA) {
        files.push((SCHEMA.to_owned(), format!("{}\n", reference::descriptor::schema())));
    }
    project.add_service(&files)?;
    for (path, _) in &files {
        note(&format!("wrote {path}"));
    }
    if replaces {
        note(&format!("This is a copy of the built-in {name}, and replaces it in this project."));
    } else {
        note(&format!("Next: answer the questions in service.yaml, and run `forgec service check {name}`."));
    }
    Ok(Outcome::Success)
}

fn check(candidate: &Candidate, report: &mut Report) -> Result<Outcome> {
    let points = onboard::touch_points(candidate, report);
    let open = points.iter().filter(|point| point.todo.is_some()).count();
    let verdict = format!("{open} of {} open.", count(points.len(), "touch point"));
    print(&format!("{}\n{verdict}\n", onboard::checklist(&points)))?;
    Ok(if open == 0 { Outcome::Success } else { Outcome::Refused })
}
