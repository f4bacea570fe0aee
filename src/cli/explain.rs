//! `forgec explain` and `forgec schema`.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use clap::Args;

use super::{Outcome, print, session};
use crate::compiler::parse::{self, DocumentSchema};
use crate::model::descriptor::Catalog;
use crate::project;
use crate::reference::{descriptor, editor, explain, markdown};
use crate::syntax::diagnostic::{self, Report};

#[derive(Args)]
#[command(after_help = "\
Examples:
  forgec explain                                  The kinds of document, and every code
  forgec explain frozen                           A diagnostic's code
  forgec explain spec.services.glance.backends    A field, as a diagnostic spells it
  forgec explain OVNCentral.northbound            A field of one kind")]
pub struct Explain {
    /// A field's path, a kind of document, or a diagnostic's code
    #[arg(value_name = "FIELD|CODE")]
    topic: Option<String>,
    /// Print the reference page of a kind, or without one that of the codes
    #[arg(long)]
    markdown: bool,
}

#[derive(Args)]
#[command(after_help = "\
Examples:
  forgec schema > forgec.schema.json    Refresh the file that `init` points editors at
  forgec schema ControlPlane            One kind
  forgec schema service                 A service's descriptor")]
pub struct Schema {
    /// The kind of document, or `service` [default: any, told apart by `kind`]
    kind: Option<String>,
}

pub fn explain(directory: &Path, Explain { topic, markdown }: &Explain) -> Result<Outcome> {
    if let Some(text) = topic.as_deref().filter(|_| !markdown).and_then(explain::code) {
        return print(&text);
    }
    let Some(kinds) = kinds(directory)? else { return Ok(Outcome::Refused) };
    print(&match (topic, markdown) {
        (None, false) => explain::index(&kinds),
        (None, true) => markdown::index(&kinds),
        (Some(topic), false) => explain::field(&kinds, topic).map_err(|why| anyhow!(why))?,
        (Some(kind), true) => markdown::page(find(&kinds, kind)?),
    })
}

pub fn schema(directory: &Path, Schema { kind }: &Schema) -> Result<Outcome> {
    if kind.as_ref().is_some_and(|kind| kind.eq_ignore_ascii_case("service")) {
        return print(&format!("{}\n", descriptor::schema()));
    }
    let Some(kinds) = kinds(directory)? else { return Ok(Outcome::Refused) };
    match kind {
        None => print(&format!("{}\n", editor::of_all(&kinds))),
        Some(kind) => print(&format!("{:#}\n", editor::of_kind(find(&kinds, kind)?))),
    }
}

/// What `forgec schema` prints in a new project. It is for programs, so it is not indented.
pub fn built_in_schema() -> Result<String> {
    let kinds = parse::kinds(&Catalog::new(BTreeMap::new()), &mut Report::default());
    Ok(format!("{}\n", editor::of_all(&kinds.context("a built-in service is broken")?)))
}

/// `None` if a service is broken.
fn kinds(directory: &Path) -> Result<Option<Vec<DocumentSchema>>> {
    let catalog = project::catalog_around(directory)?;
    let mut report = Report::default();
    let kinds = parse::kinds(&catalog, &mut report);
    session::show(&report);
    Ok(kinds)
}

fn find<'a>(kinds: &'a [DocumentSchema], name: &str) -> Result<&'a DocumentSchema> {
    let help = || diagnostic::suggest(name, kinds.iter().map(|it| it.kind.as_str()));
    let found = kinds.iter().find(|it| it.kind.eq_ignore_ascii_case(name));
    found.with_context(|| format!("there is no kind `{name}`; {}", help()))
}
