//! The pages of `docs/reference/`.

use serde_json::Value;

use super::reasons::{REASONS, Reason};
use super::words;
use crate::compiler::parse::DocumentSchema;
use crate::syntax::diagnostic::Code;

pub fn index(kinds: &[DocumentSchema]) -> String {
    let row = |document: &DocumentSchema| {
        format!(
            "| [{}]({}.md) | {} |\n",
            document.kind,
            document.kind.to_lowercase(),
            cell(&words::description(&document.json))
        )
    };
    let reason_row = |reason: &Reason| format!("| `{}` | {} | {} |\n", reason.name, reason.meaning, reason.next_step);
    let section = |code: &Code| {
        let text =
            format!("\n### `{}` ({})\n\n{}\n\n{}", code.name(), code.severity().name(), code.summary(), code.advice());
        format!("{}\n", text.trim_end())
    };
    format!(
        "{}# Reference\n\n## Documents\n\n| Kind | What it is |\n|---|---|\n{}\n[service.yaml](service.md) lists the fields of a service's descriptor.\n\n## Diagnostics\n\n\
         A code's name is stable, so scripts may match on it. An error refuses the change, and a warning does not.\n{}\n\
         ## Reasons\n\nA Job that fails in the cluster reports one of these, and `forgec status` shows it.\n\n\
         | Reason | Meaning | What to do |\n|---|---|---|\n{}",
        notice(""),
        kinds.iter().map(row).collect::<String>(),
        Code::ALL.iter().map(section).collect::<String>(),
        REASONS.iter().map(reason_row).collect::<String>(),
    )
}

pub fn page(DocumentSchema { api_version, kind, json }: &DocumentSchema) -> String {
    let (description, tables) = (words::description(json), tables("", json));
    format!("{}# {kind}\n\n{description} Its `apiVersion` is `{api_version}`.\n{tables}", notice(&format!(" {kind}")))
}

/// A section with a table for the block at `path`, and one for each block inside it.
pub fn tables(path: &str, block: &Value) -> String {
    let mut page = Page { text: String::new(), tables: Vec::new() };
    page.block(path, block);
    page.text
}

struct Page<'a> {
    text: String,
    tables: Vec<Table<'a>>,
}

/// A block that has a table on the page.
struct Table<'a> {
    name: &'a str,
    path: String,
    block: &'a Value,
}

impl<'a> Page<'a> {
    fn block(&mut self, path: &str, block: &'a Value) {
        let (mut rows, mut inner_blocks) = (String::new(), Vec::new());
        for (name, schema, is_required) in words::fields(block) {
            let (inner, steps) = words::inner(schema);
            let mut kind = words::type_name(schema);
            let described = || [vec![words::description(schema)], words::rules(schema, is_required)].concat().join(" ");
            let mut meaning = words::refusal(schema).unwrap_or_else(described);
            if let Some(same) = self.table_like(name, inner) {
                meaning += &format!(" It has the same fields as [`{same}`](#{}).", anchor(same));
            } else if words::fields(inner).next().is_some() {
                let inner_path = format!("{path}.{name}{steps}").trim_start_matches('.').to_owned();
                kind = format!("[{kind}](#{})", anchor(&inner_path));
                self.tables.push(Table { name, path: inner_path.clone(), block: inner });
                inner_blocks.push((inner_path, inner));
            }
            rows += &format!("| `{name}` | {kind} | {} |\n", cell(meaning.trim()));
        }
        if !path.is_empty() {
            self.text += &format!("\n## `{path}`\n\n| Field | Type | Meaning |\n|---|---|---|\n{rows}");
        }
        for (path, block) in inner_blocks {
            self.block(&path, block);
        }
    }

    /// The path of an earlier table for the same thing. A block that recurs, such as `gateway`, is written out once.
    fn table_like(&self, name: &str, block: &Value) -> Option<&str> {
        let is_same = |table: &&Table| {
            table.name == name && ["properties", "required"].iter().all(|key| table.block[key] == block[key])
        };
        self.tables.iter().find(is_same).map(|table| table.path.as_str())
    }
}

/// The anchor that GitHub gives a heading.
fn anchor(heading: &str) -> String {
    heading.replace(|character: char| !character.is_alphanumeric() && !"-_".contains(character), "").to_lowercase()
}

pub fn notice(arguments: &str) -> String {
    format!("<!-- The output of `forgec explain --markdown{arguments}`. Do not edit. -->\n\n")
}

pub fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}
