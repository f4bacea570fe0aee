//! The pages of `docs/reference/`.

use serde_json::Value;

use super::words;
use crate::compiler::parse::DocumentSchema;
use crate::syntax::diagnostic::Code;

pub fn index(kinds: &[DocumentSchema]) -> String {
    let row = |it: &DocumentSchema| {
        format!("| [{}]({}.md) | {} |\n", it.kind, it.kind.to_lowercase(), cell(&words::description(&it.json)))
    };
    let section = |code: &Code| {
        let text =
            format!("\n### `{}` ({})\n\n{}\n\n{}", code.name(), code.severity().name(), code.summary(), code.advice());
        format!("{}\n", text.trim_end())
    };
    format!(
        "{}# Reference\n\n## Documents\n\n| Kind | What it is |\n|---|---|\n{}\n## Diagnostics\n\n\
         A code's name is stable, so scripts may match on it. An error refuses the change, and a warning does not.\n{}",
        notice(""),
        kinds.iter().map(row).collect::<String>(),
        Code::ALL.iter().map(section).collect::<String>(),
    )
}

pub fn page(DocumentSchema { api_version, kind, json }: &DocumentSchema) -> String {
    let (description, tables) = (words::description(json), tables("", json));
    format!("{}# {kind}\n\n{description} Its `apiVersion` is `{api_version}`.\n{tables}", notice(&format!(" {kind}")))
}

/// A section with a table for the block at `path`, and one for each block inside it.
pub fn tables(path: &str, block: &Value) -> String {
    let mut page = Page { text: String::new(), written: Vec::new() };
    page.block(path, block);
    page.text
}

struct Page<'a> {
    text: String,
    /// The fields of each block that has a table, and its path. A shape that recurs is written once.
    written: Vec<(&'a Value, String)>,
}

impl<'a> Page<'a> {
    fn block(&mut self, path: &str, block: &'a Value) {
        let (mut rows, mut below) = (String::new(), Vec::new());
        for (name, schema, is_required) in words::fields(block) {
            let (inner, steps) = words::inner(schema);
            let mut kind = words::type_name(schema);
            if words::fields(inner).next().is_some() {
                let own = format!("{path}.{name}{steps}").trim_start_matches('.').to_owned();
                let earlier = self.written.iter().find(|(fields, _)| **fields == inner["properties"]);
                let target = earlier.map_or(&own, |(_, path)| path);
                kind = format!(
                    "[{kind}](#{})",
                    target.replace(|it: char| !it.is_alphanumeric() && it != '-', "").to_lowercase()
                );
                if earlier.is_none() {
                    self.written.push((&inner["properties"], own.clone()));
                    below.push((own, inner));
                }
            }
            let described = || [vec![words::description(schema)], words::rules(schema, is_required)].concat().join(" ");
            rows +=
                &format!("| `{name}` | {kind} | {} |\n", cell(words::refusal(schema).unwrap_or_else(described).trim()));
        }
        if !path.is_empty() {
            self.text += &format!("\n## `{path}`\n\n| Field | Type | Meaning |\n|---|---|---|\n{rows}");
        }
        below.into_iter().for_each(|(path, block)| self.block(&path, block));
    }
}

fn notice(arguments: &str) -> String {
    format!("<!-- The output of `forgec explain --markdown{arguments}`. Do not edit. -->\n\n")
}

pub fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}
