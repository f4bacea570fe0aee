//! `forgec explain` describes a field, a kind of document, a diagnostic's code, or a reason that the cluster reports.

use std::path::Path;

use anyhow::{Result, anyhow};
use clap::Args;

use super::{Outcome, print, session};
use crate::reference::{descriptor, explain, markdown};

#[derive(Args)]
#[command(after_help = "\
Examples:
  forgec explain                                  The kinds of document, and every code
  forgec explain frozen                           A diagnostic's code
  forgec explain ExpandFailed                     A reason that a Job reports
  forgec explain spec.services.glance.backends    A field, by the path that a diagnostic shows
  forgec explain OVNCentral.northbound            A field of one kind")]
pub struct Arguments {
    /// A field's path, a kind of document, a diagnostic's code, or a reason
    #[arg(value_name = "FIELD|CODE")]
    topic: Option<String>,
    /// Print the reference page of a kind, or of `service`, as Markdown. Without a kind, print the page of the codes
    #[arg(long)]
    markdown: bool,
}

pub fn run(directory: &Path, Arguments { topic, markdown }: &Arguments) -> Result<Outcome> {
    if let Some(text) =
        topic.as_deref().filter(|_| !markdown).and_then(|topic| explain::code(topic).or_else(|| explain::reason(topic)))
    {
        return print(&text);
    }
    let Some(kinds) = session::document_kinds(directory)? else { return Ok(Outcome::Refused) };
    print(&match (topic, markdown) {
        (None, false) => explain::index(&kinds),
        (None, true) => markdown::index(&kinds),
        (Some(topic), false) => explain::field(&kinds, topic).map_err(|why| anyhow!(why))?,
        (Some(kind), true) if kind.eq_ignore_ascii_case("service") => descriptor::page(),
        (Some(kind), true) => markdown::page(session::find_kind(&kinds, kind)?),
    })
}
