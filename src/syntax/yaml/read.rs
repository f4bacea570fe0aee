//! Reads YAML files, and turns syntax errors into diagnostics.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use serde_json::{Number, Value};
use serde_saphyr::UserMessageFormatter;

use super::parse::{self, ByteRange, Content, Parsed};
use super::{Entry, Kind, Node};
use crate::syntax::diagnostic::{Code, Diagnostic, Place, secret};
use crate::syntax::source::{Source, Span};

/// Reads the documents of a file that a user wrote. Empty documents are skipped.
pub fn read(source: &Arc<Source>) -> Result<Vec<Node>, Box<Diagnostic>> {
    let documents = parse::parse(&source.text).map_err(|error| syntax_error(&error, source))?;
    Ok(documents.into_iter().map(|parsed| node(parsed, source)).filter(|node| !node.is_null()).collect())
}

/// Reads a file that forgec wrote.
pub fn from_generated<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_yaml::from_str(text).map_err(|error| error.to_string())
}

fn syntax_error(error: &serde_saphyr::Error, source: &Arc<Source>) -> Diagnostic {
    let span = span(error.location().map_or((0, 0), |location| parse::byte_range(location, &source.text)), source);
    let rendered = error.render_with_formatter(&UserMessageFormatter);
    let message = rendered.split(" at line ").next().unwrap_or_default();
    let line = span.line();
    let (message, help) = if line.trim_start_matches(' ').starts_with('\t') {
        ("this line is indented with a tab", "YAML allows only spaces there")
    } else if source.text.lines().any(|line| line.starts_with("<<<<<<< ")) {
        ("the file holds git's conflict markers", "finish the merge")
    } else if line.starts_with("```") {
        ("this is a Markdown fence", "remove it, and the one that closes it")
    } else if let Some(number) = source.text.lines().position(has_stray_no_break_space) {
        let help = "replace it with a plain space; it comes from copying out of a web page or a word processor";
        (&*format!("line {} has a no-break space where YAML needs a space", number + 1), help)
    } else if error.budget_breach().is_some() || message.starts_with("recursion limit") {
        let help = "a file may hold 1,024 documents, nest 64 levels deep and, with its aliases written out, hold \
                    50,000 keys and values and 4 MiB of text";
        ("the file is past a limit on nesting, size or aliases", help)
    } else if message.contains("duplicate") {
        (message, "merge the two entries into one")
    } else {
        (message, "check the indentation here and above, and quote text that holds `: ` or starts with a symbol")
    };
    let place = Place { private: secret::mentions_secret_object(&source.text), ..span.into() };
    Diagnostic { code: Code::Syntax, place, message: message.to_owned(), help: help.to_owned() }
}

fn has_stray_no_break_space(line: &str) -> bool {
    let code = line.split('#').next().unwrap_or_default();
    code.contains(":\u{a0}") || code.trim_start_matches([' ', '-']).starts_with('\u{a0}')
}

fn node(Parsed(bytes, content): Parsed, source: &Arc<Source>) -> Node {
    let node_span = span(bytes, source);
    let entry = |(bytes, key, value)| Entry { key, key_span: span(bytes, source), value: node(value, source) };
    // A number that JSON cannot represent is kept as text.
    let bare = |value: Option<Value>| match (value, node_span.text().to_owned()) {
        (Some(value), spelling) => Kind::Bare { value, spelling },
        (None, text) => Kind::Text(text),
    };
    let kind = match content {
        Content::Null => Kind::Null,
        Content::Text(text) => Kind::Text(text),
        Content::Boolean(value) => bare(Some(value.into())),
        Content::Integer(value) => bare(Number::from_i128(value).map(Value::Number)),
        Content::Float(value) => bare(Number::from_f64(value).map(Value::Number)),
        Content::List(items) => Kind::List(items.into_iter().map(|item| node(item, source)).collect()),
        Content::Map(entries) => Kind::Map(entries.into_iter().map(entry).collect()),
    };
    Node { kind, span: node_span }
}

fn span((start, length): ByteRange, source: &Arc<Source>) -> Span {
    source.span(start..start + length)
}
