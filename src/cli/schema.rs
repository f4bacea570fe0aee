//! `forgec schema` prints a JSON Schema for editors.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use clap::Args;

use super::{Outcome, print, session};
use crate::compiler::parse;
use crate::model::descriptor::Catalog;
use crate::reference::{descriptor, editor};
use crate::syntax::diagnostic::Report;

#[derive(Args)]
#[command(after_help = "\
Examples:
  forgec schema > forgec.schema.json    Refresh the file that `init` points editors at
  forgec schema ControlPlane            One kind
  forgec schema service                 A service's descriptor")]
pub struct Arguments {
    /// The kind of document, or `service` [default: one schema for all kinds of document]
    kind: Option<String>,
}

pub fn run(directory: &Path, Arguments { kind }: &Arguments) -> Result<Outcome> {
    if kind.as_ref().is_some_and(|kind| kind.eq_ignore_ascii_case("service")) {
        return print(&format!("{}\n", descriptor::schema()));
    }
    let Some(kinds) = session::document_kinds(directory)? else { return Ok(Outcome::Refused) };
    match kind {
        None => print(&format!("{}\n", editor::of_all(&kinds))),
        Some(kind) => print(&format!("{:#}\n", editor::of_kind(session::find_kind(&kinds, kind)?))),
    }
}

/// The schema that `forgec schema` prints in a new project. Only programs read it, so it is not indented.
pub fn built_in() -> Result<String> {
    let kinds = parse::kinds(&Catalog::new(BTreeMap::new()), &mut Report::default());
    Ok(format!("{}\n", editor::of_all(&kinds.context("a built-in service is broken")?)))
}
