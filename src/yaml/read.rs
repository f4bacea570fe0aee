//! Reading YAML.

use std::fmt;
use std::sync::Arc;

use serde::de::{self, Deserialize, DeserializeOwned, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::Value;
use serde_saphyr::{Location, NonFiniteFloatPolicy, Spanned, UserMessageFormatter};

use super::{Entry, Kind, Node};
use crate::diagnostic::{Code, Diagnostic, Place, secret};
use crate::source::{Source, Span};

const MAX_DEPTH: usize = 64;
/// These two count what an alias stands for each time that it is used.
const MAX_VALUES: usize = 50_000;
const MAX_TEXT_BYTES: usize = 4 << 20;

/// The documents of a file that a person wrote, without the empty ones.
pub fn read(source: &Arc<Source>) -> Result<Vec<Node>, Box<Diagnostic>> {
    let options = serde_saphyr::options! {
        // Kubernetes reads 0400 as 256.
        legacy_octal_numbers: true,
        // `yes` and `on` are booleans only where a schema wants one.
        strict_booleans: true,
        // A tag such as 1234e567 overflows as a number, but its spelling is still good.
        non_finite_float_policy: NonFiniteFloatPolicy::PassThrough,
        reject_unsupported_tags: true,
        with_snippet: false,
        budget: serde_saphyr::budget! {
            max_depth: MAX_DEPTH,
            max_nodes: MAX_VALUES,
            max_total_scalar_bytes: MAX_TEXT_BYTES,
            max_recorded_anchor_events: 2 * MAX_VALUES,
            max_recorded_anchor_bytes: 2 * MAX_TEXT_BYTES,
            // One anchor that is used many times is a plain way to write a spec.
            enforce_alias_anchor_ratio: false,
        },
    };
    match serde_saphyr::from_str_multiple_with_options::<Spanned<Raw>, Vec<_>>(&source.text, options) {
        Ok(documents) => Ok(documents.into_iter().map(|raw| node(raw, source)).filter(|it| !it.is_null()).collect()),
        Err(error) => Err(Box::new(syntax_error(&error, source))),
    }
}

/// Reads a file that forgec wrote.
pub fn from_generated<T: DeserializeOwned>(text: &str) -> Result<T, String> {
    serde_yaml::from_str(text).map_err(|error| error.to_string())
}

fn syntax_error(error: &serde_saphyr::Error, source: &Arc<Source>) -> Diagnostic {
    let span = error.location().map_or_else(|| source.span(0..0), |location| span(location, source));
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
    } else if error.budget_breach().is_some() {
        let help = "a file may nest 64 levels deep and, with its aliases written out, hold 50,000 keys and values \
                    and 4 MiB of text";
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

fn node(raw: Spanned<Raw>, source: &Arc<Source>) -> Node {
    let at = span(raw.defined, source);
    let kind = match raw.value {
        Raw::Null => Kind::Null,
        Raw::Text(text) => Kind::Text(text),
        Raw::Bare(Value::Null) => Kind::Text(at.text().to_owned()),
        Raw::Bare(value) => Kind::Bare { value, spelling: at.text().to_owned() },
        Raw::List(items) => Kind::List(items.into_iter().map(|item| node(item, source)).collect()),
        Raw::Map(entries) => {
            let entry = |(key, value): (Spanned<String>, _)| Entry {
                key_span: span(key.defined, source),
                key: key.value,
                value: node(value, source),
            };
            Kind::Map(entries.into_iter().map(entry).collect())
        }
    };
    Node { kind, span: at }
}

fn span(location: Location, source: &Arc<Source>) -> Span {
    let size = |bytes: Option<u64>| bytes.and_then(|bytes| usize::try_from(bytes).ok());
    let characters = || source.text.char_indices().nth(size(Some(location.span().offset()))?).map(|(at, _)| at);
    let start = size(location.span().byte_offset()).or_else(characters).unwrap_or(source.text.len());
    source.span(start..start + size(location.span().byte_len()).unwrap_or(0))
}

enum Raw {
    Null,
    Text(String),
    /// `Null` here is a number that JSON cannot hold.
    Bare(Value),
    List(Vec<Spanned<Raw>>),
    Map(Vec<(Spanned<String>, Spanned<Raw>)>),
}

impl<'de> Deserialize<'de> for Raw {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(RawVisitor)
    }
}

struct RawVisitor;

macro_rules! visit {
    ($($method:ident($value:pat_param = $type:ty) => $raw:expr;)+) => {
        $(fn $method<E: de::Error>(self, $value: $type) -> Result<Raw, E> { Ok($raw) })+
    };
}

impl<'de> Visitor<'de> for RawVisitor {
    type Value = Raw;

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("text, a number, a list or a map")
    }

    visit! {
        visit_str(text = &str) => Raw::Text(text.to_owned());
        visit_bool(value = bool) => Raw::Bare(value.into());
        visit_i64(value = i64) => Raw::Bare(value.into());
        visit_u64(value = u64) => Raw::Bare(value.into());
        visit_f64(value = f64) => Raw::Bare(value.into());
        visit_i128(_ = i128) => Raw::Bare(Value::Null);
        visit_u128(_ = u128) => Raw::Bare(Value::Null);
    }

    fn visit_unit<E: de::Error>(self) -> Result<Raw, E> {
        Ok(Raw::Null)
    }

    fn visit_none<E: de::Error>(self) -> Result<Raw, E> {
        Ok(Raw::Null)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| items.next_element().transpose()).collect::<Result<_, _>>().map(Raw::List)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Raw, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Raw::Map)
    }
}
