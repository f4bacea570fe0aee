//! Collects the facts that the annotations in a service's `fields.yaml` define. `docs/checking.md` describes them.

use serde::Deserialize;
use serde_json::{Value, json};

use super::fact::{Fact, Rule};
use crate::compiler::parse::Declaration;
use crate::syntax::field::Field;
use crate::syntax::schema::{Frozen, Stores};

/// Every field with this name is a number of days after which a task deletes data.
const RETENTION: &str = "retentionDays";
/// The value of each of these annotations is the reason for its rule.
const RULE_ANNOTATIONS: [(&str, Rule); 4] =
    [("x-grows", Rule::Grows), ("x-guarded", Rule::Guarded), ("x-selects", Rule::Selects), ("x-warns", Rule::Warns)];

pub fn facts(service: &Declaration) -> Vec<Fact> {
    let mut walk = Walk { service, facts: Vec::new() };
    walk.visit(&service.folder.fields, &json!(service.spec.own), "", &service.field, false);
    walk.facts
}

struct Walk<'a> {
    service: &'a Declaration<'a>,
    facts: Vec<Fact>,
}

impl Walk<'_> {
    /// `key` is the path in the lock, and `field` is the path in the document. For a list item, `field` has the index
    /// and `key` has the item's `name`, so that reordering the list does not change the lock.
    fn visit(&mut self, schema: &Value, value: &Value, key: &str, field: &Field, is_item: bool) {
        let named_key = match value["name"].as_str() {
            Some(name) if schema["properties"]["name"].is_object() => format!("{key}[{name}]"),
            _ => key.to_owned(),
        };
        let child_key = |name: &str| join(if is_item { &named_key } else { key }, name);
        match schema.get("x-frozen").and_then(|annotation| Frozen::deserialize(annotation).ok()) {
            Some(Frozen::Value(why)) => self.add(Rule::Frozen, key.to_owned(), value.clone(), field, field, &why),
            Some(Frozen::Fields { fields, why }) if !value.is_null() => {
                let block = if fields.iter().any(|path| path == "name") { key } else { &named_key };
                for path in &fields {
                    let part = path.split('.').fold(value, |value, name| &value[name]);
                    self.add(Rule::Frozen, join(block, path), part.clone(), field, &field.join(path), &why);
                }
            }
            Some(Frozen::Fields { .. }) | None => {}
        }
        for (annotation, rule) in RULE_ANNOTATIONS {
            if let Some(why) = schema[annotation].as_str() {
                self.add(rule, key.to_owned(), value.clone(), field, field, why);
            }
        }
        if let Some(Ok(Stores { by, why })) = schema.get("x-stores").map(Stores::deserialize) {
            let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            let mut names: Vec<_> = items.iter().filter_map(|item| item[&by].as_str()).collect();
            names.sort_unstable();
            self.add(Rule::Stores, key.to_owned(), json!(names), field, field, &why);
        }
        for (index, item) in value.as_array().into_iter().flatten().enumerate() {
            self.visit(&schema["items"], item, key, &field.entry(index), true);
        }
        for (name, property) in schema["properties"].as_object().into_iter().flatten().filter(|_| value.is_object()) {
            let field = field.property(name);
            if name == RETENTION {
                self.add(
                    Rule::Retention,
                    child_key(name),
                    json!(value[name].as_u64().unwrap_or(0)),
                    &field,
                    &field,
                    "",
                );
            }
            self.visit(property, &value[name], &child_key(name), &field, false);
        }
    }

    /// A diagnostic about this fact names `field`, but underlines the source text of `written`.
    fn add(&mut self, rule: Rule, key: String, value: Value, field: &Field, written: &Field, why: &str) {
        let mut place = self.service.document.at(written.clone());
        place.field = field.clone();
        self.facts.push(Fact { service: Some(self.service.key.clone()), key, value, rule, place, why: why.to_owned() });
    }
}

fn join(block: &str, name: &str) -> String {
    if block.is_empty() { name.to_owned() } else { format!("{block}.{name}") }
}
