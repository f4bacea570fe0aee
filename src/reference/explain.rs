//! A code or a field in words, for a terminal.

use serde_json::Value;

use super::reasons::{REASONS, Reason};
use super::words;
use crate::compiler::parse::DocumentSchema;
use crate::syntax::diagnostic::{self, Code};
use crate::syntax::field::Field;

pub fn index(kinds: &[DocumentSchema]) -> String {
    let row = |name: &str, text: &str| format!("  {name:<26}{text}\n");
    let kinds: String = kinds.iter().map(|kind| row(&kind.kind, &words::description(&kind.json))).collect();
    let codes: String = Code::ALL.iter().map(|code| row(code.name(), code.summary())).collect();
    let reasons: String = REASONS.iter().map(|reason| row(reason.name, reason.meaning)).collect();
    format!("Kinds:\n{kinds}\nCodes:\n{codes}\nReasons that the cluster reports:\n{reasons}")
}

pub fn code(topic: &str) -> Option<String> {
    // It may have been copied whole, as `error[frozen]`.
    let name = topic.strip_suffix(']').and_then(|rest| rest.strip_prefix("error[").or(rest.strip_prefix("warning[")));
    let code = Code::ALL.iter().find(|code| code.name() == name.unwrap_or(topic))?;
    let text = format!("{}[{}]: {}\n\n{}", code.severity().name(), code.name(), code.summary(), code.advice());
    Some(format!("{}\n", text.trim_end()))
}

pub fn reason(topic: &str) -> Option<String> {
    // It may have been copied from a log, with its colon.
    let Reason { name, meaning, next_step } = Reason::named(topic.trim_end_matches(':'))?;
    Some(format!("{name}: {meaning}\n\n{next_step}\n"))
}

/// The field of every kind that has it. The kind, `spec` and `spec.services` may be left out of `topic`.
pub fn field(kinds: &[DocumentSchema], topic: &str) -> Result<String, String> {
    let path = Field::from(topic);
    let names: Vec<_> = path.names().collect();
    let named = kinds.iter().find(|kind| names.first().is_some_and(|name| name.eq_ignore_ascii_case(&kind.kind)));
    let (candidates, names) = named.map_or((kinds, &names[..]), |kind| (std::slice::from_ref(kind), &names[1..]));
    let (mut found, mut closest) = (Vec::new(), None::<Walk>);
    for kind in candidates {
        let starts: [&[&str]; 3] = [&[], &["spec"], &["spec", "services"]];
        for start in starts {
            let Ok(from) = Walk::new(kind).along(start) else { continue };
            match (Walk { depth: 0, ..from }).along(names) {
                Ok(walk) => {
                    found.push(walk.describe());
                    break;
                }
                Err(walk) if closest.as_ref().is_none_or(|best| walk.depth > best.depth) => closest = Some(walk),
                Err(_) => {}
            }
        }
    }
    match closest.filter(|_| found.is_empty()) {
        None => Ok(found.join("\n")),
        Some(Walk { depth: 0, .. }) => {
            let specs = kinds.iter().map(|kind| &kind.json["properties"]["spec"]);
            let blocks = specs.flat_map(|spec| [spec, &spec["properties"]["services"]]);
            let topics = blocks.flat_map(words::fields).map(|(name, ..)| name);
            let topics =
                topics.chain(kinds.iter().map(|kind| &*kind.kind)).chain(Code::ALL.iter().map(|code| code.name()));
            let topics = topics.chain(REASONS.iter().map(|reason| reason.name));
            let near = diagnostic::nearest(names.first().unwrap_or(&topic), topics);
            let help = near
                .map_or("`forgec explain` lists the kinds and codes".into(), |name| format!("did you mean `{name}`?"));
            Err(format!("`{topic}` is no field and no code; {help}"))
        }
        Some(walk) => {
            let name = names.get(walk.depth).unwrap_or(&topic);
            let known: Vec<_> = words::fields(words::inner(walk.schema).0).map(|(name, ..)| name).collect();
            let help = if known.is_empty() { "it has none".into() } else { diagnostic::suggest(name, known) };
            Err(format!("{} has no field `{name}`; {help}", walk.path))
        }
    }
}

struct Walk<'a> {
    schema: &'a Value,
    path: String,
    is_required: bool,
    /// How many names led here.
    depth: usize,
}

impl<'a> Walk<'a> {
    fn new(kind: &'a DocumentSchema) -> Self {
        Self { schema: &kind.json, path: kind.kind.clone(), is_required: false, depth: 0 }
    }

    /// The error is as far as the names lead.
    fn along(self, names: &[&str]) -> Result<Self, Self> {
        names.iter().try_fold(self, |walk, name| {
            let (depth, (block, steps)) = (walk.depth + 1, words::inner(walk.schema));
            if let Some((_, schema, is_required)) = words::fields(block).find(|(known, ..)| known == name) {
                return Ok(Self { schema, path: format!("{}{steps}.{name}", walk.path), is_required, depth });
            }
            let is_index = name.is_empty() || name.parse::<usize>().is_ok();
            match (walk.schema.get("items").filter(|_| is_index), walk.schema.get("additionalProperties")) {
                // A list and its items have one description.
                (Some(_), _) => Ok(Self { depth, ..walk }),
                (None, Some(_)) if block["properties"].is_null() || !steps.is_empty() => Ok(Self { depth, ..walk }),
                (None, _) => Err(walk),
            }
        })
    }

    fn describe(&self) -> String {
        let Self { schema, path, is_required, .. } = self;
        if let Some(refusal) = words::refusal(schema) {
            return format!("{path}\n\n{refusal}\n");
        }
        let fields: Vec<_> = words::fields(words::inner(schema).0).collect();
        let width = fields.iter().map(|(name, ..)| name.len()).max().unwrap_or(0);
        let rows = fields.iter().map(|(name, schema, is_required)| {
            let text = words::refusal(schema).unwrap_or_else(|| words::description(schema));
            let first = text.split_inclusive(". ").next().unwrap_or_default().trim_end();
            format!("\n  {name:width$}  {first}{}", if *is_required { " Required." } else { "" })
        });
        let paragraphs = [
            format!("{path} ({})", words::type_name(schema)),
            words::description(schema),
            words::rules(schema, *is_required).join("\n"),
            if fields.is_empty() { String::new() } else { format!("Fields:{}", rows.collect::<String>()) },
        ];
        paragraphs.into_iter().filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
    }
}
