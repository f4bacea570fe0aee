//! Evaluates the expressions in a descriptor.
//!
//! The YAML is parsed first and its scalars are evaluated after, so a user's text is only ever a value.

use std::collections::BTreeSet;
use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Serde, ValueKind, merge_maps};

use super::budget::{Budget, EVALUATION};
use super::declared::DIRECTIVES;
use super::engine;
use crate::syntax::diagnostic::{Code, Diagnostic};
use crate::syntax::source::Span;
use crate::syntax::yaml::{Entry, Kind, Node};

pub(super) type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// The names that expressions can use. A copy shares their values, and the budget of work.
#[derive(Clone)]
pub struct Scope {
    names: Value,
    budget: Arc<Budget>,
}

/// The scopes of a loop, with one for each item.
#[derive(Default)]
pub(super) struct Iterations {
    pub unique: Vec<Scope>,
    /// The scopes of the items whose `uniqueBy` has the same value as that of an earlier item.
    pub duplicates: Vec<Scope>,
}

impl Scope {
    pub fn new(names: &serde_json::Value) -> Self {
        Self { names: Value::from(Serde(names)), budget: Arc::default() }
    }

    pub fn extended(&self, more: &Self) -> Self {
        Self { names: merge_maps([self.names.clone(), more.names.clone()]), budget: Arc::clone(&self.budget) }
    }

    /// The same names, with a fresh budget of work.
    pub fn with_own_budget(self) -> Self {
        Self { budget: Arc::default(), ..self }
    }

    pub fn with(&self, name: &str, value: Value) -> Self {
        self.extended(&Self { names: Value::from_pairs([(name, value)]), ..self.clone() })
    }

    pub fn with_json(&self, name: &str, value: &serde_json::Value) -> Self {
        self.with(name, Value::from(Serde(value)))
    }

    /// Adds one entry of a `values` block.
    pub(super) fn with_value(&self, entry: &Entry) -> Result<Self> {
        Ok(self.with_json(&entry.key, &self.expand(&entry.value)?.to_json()))
    }

    /// All the names as one map.
    pub fn into_value(self) -> Value {
        self.names
    }

    pub fn expand(&self, node: &Node) -> Result<Node> {
        let kind = match &node.kind {
            Kind::Text(text) if is_template(text) => return self.scalar(text, &node.span),
            Kind::Null | Kind::Text(_) | Kind::Bare { .. } => node.kind.clone(),
            Kind::List(items) => {
                let expanded: Result<Vec<_>> = items.iter().map(|item| self.expand_item(item)).collect();
                Kind::List(expanded?.into_iter().flatten().collect())
            }
            Kind::Map(_) => return self.expand_map(node, |_| true),
        };
        Ok(Node { kind, span: node.span.clone() })
    }

    /// A map with only the keys that are `wanted`.
    pub fn expand_map(&self, map: &Node, wanted: impl Fn(&str) -> bool) -> Result<Node> {
        let base = map.get("extends").map(|base| self.value_of(base));
        let mut expanded = base.transpose()?.map_or_else(Vec::new, |base| base.entries().to_vec());
        let own = || map.entries().iter().filter(|entry| wanted(&entry.key));
        expanded.retain(|inherited| own().all(|entry| entry.key != inherited.key));
        for entry in own().filter(|entry| !is_directive(map, &entry.key)) {
            for scope in self.repetitions(&entry.value)? {
                let key = scope.text(&entry.key, &entry.key_span)?;
                let value = scope.present(&entry.value)?;
                expanded.extend(value.map(|value| Entry { key, key_span: entry.key_span.clone(), value }));
            }
        }
        Ok(Node { kind: Kind::Map(expanded), span: map.span.clone() })
    }

    /// What one item of a list becomes: nothing, itself, an item for each of its `forEach`, or the items of its `splice`.
    pub fn expand_item(&self, item: &Node) -> Result<Vec<Node>> {
        let is_only_splice = item.entries().iter().all(|entry| entry.key == "splice" || is_directive(item, &entry.key));
        let mut items = Vec::new();
        for scope in self.repetitions(item)? {
            match item.get("splice").filter(|_| is_only_splice) {
                Some(list) => items.extend(scope.splice(list)?),
                None => items.extend(scope.present(item)?),
            }
        }
        Ok(items)
    }

    fn splice(&self, list: &Node) -> Result<Vec<Node>> {
        match self.value_of(list)?.kind {
            Kind::List(items) => Ok(items),
            _ => Err(failure(&"`splice` needs a list", &list.span)),
        }
    }

    /// The node's value, unless an expression made it `none`.
    fn present(&self, node: &Node) -> Result<Option<Node>> {
        self.expand(node).map(|expanded| (!expanded.is_null() || node.is_null()).then_some(expanded))
    }

    /// One scope for each time that `node` appears, after its `forEach` and its `when`.
    fn repetitions(&self, node: &Node) -> Result<Vec<Self>> {
        let mut kept = Vec::new();
        for scope in self.iterations(node)?.unique {
            if scope.condition_holds(node)? {
                kept.push(scope);
            }
        }
        Ok(kept)
    }

    /// Evaluates the node's `forEach`. A node without one has a single iteration.
    pub(super) fn iterations(&self, node: &Node) -> Result<Iterations> {
        let Some(list) = node.get("forEach") else {
            return Ok(Iterations { unique: vec![self.clone()], duplicates: Vec::new() });
        };
        let items = self.bare_expression(list)?.try_iter().map_err(|error| failure(&error, &list.span))?;
        let (mut iterations, mut seen_keys) = (Iterations::default(), BTreeSet::new());
        for (index, item) in items.enumerate() {
            self.budget.spend(EVALUATION + size(node)).map_err(|error| failure(&error, &list.span))?;
            let scope = self.with_item(item, node.get("as"))?.with("index", index.into());
            let key = node.get("uniqueBy").map(|key| scope.value_of(key)).transpose()?;
            if key.is_none_or(|key| seen_keys.insert(key.to_json().to_string())) {
                iterations.unique.push(scope);
            } else {
                iterations.duplicates.push(scope);
            }
        }
        Ok(iterations)
    }

    /// Adds a loop's item as `item`, under one name of the descriptor's, or with a name for each of its elements.
    fn with_item(&self, item: Value, names: Option<&Node>) -> Result<Self> {
        let Some(names) = names else { return Ok(self.with("item", item)) };
        if let Some(name) = names.text() {
            return Ok(self.with(name, item));
        }
        let each: Vec<_> = names.items().iter().filter_map(Node::text).collect();
        if each.is_empty() || item.kind() == ValueKind::String || item.len() != Some(each.len()) {
            return Err(failure(
                &"`as` needs one name, or a list with a name for each element of an item",
                &names.span,
            ));
        }
        let elements = item.try_iter().map_err(|error| failure(&error, &names.span))?;
        Ok(each.into_iter().zip(elements).fold(self.clone(), |scope, (name, element)| scope.with(name, element)))
    }

    pub(super) fn condition_holds(&self, node: &Node) -> Result<bool> {
        match node.get("when") {
            Some(condition) => Ok(self.bare_expression(condition)?.is_true()),
            None => Ok(true),
        }
    }

    /// A scalar that is one `{{ expression }}` and nothing else keeps that expression's type.
    fn scalar(&self, text: &str, span: &Span) -> Result<Node> {
        let inner =
            text.strip_prefix("{{").and_then(|rest| rest.strip_suffix("}}")).filter(|inner| !inner.contains("{{"));
        match inner {
            Some(inner) => self.to_node(&self.expression(inner, span)?, span),
            None => Ok(Node::from_json(self.text(text, span)?.into(), span)),
        }
    }

    fn text(&self, text: &str, span: &Span) -> Result<String> {
        if !is_template(text) {
            return Ok(text.to_owned());
        }
        engine::render(text, self.names.clone(), &self.budget).map_err(|error| failure(&error, span))
    }

    /// The value of an expression that is written without braces, as a node.
    fn value_of(&self, expression: &Node) -> Result<Node> {
        self.to_node(&self.bare_expression(expression)?, &expression.span)
    }

    fn bare_expression(&self, node: &Node) -> Result<Value> {
        let text = node.text().ok_or_else(|| failure(&"write it as text, without {{ }} around it", &node.span))?;
        self.expression(text, &node.span)
    }

    fn expression(&self, text: &str, span: &Span) -> Result<Value> {
        self.budget.spend(EVALUATION).map_err(|error| failure(&error, span))?;
        match engine::evaluate(text, &self.names, &self.budget) {
            Ok(value) if value.is_undefined() => Err(failure(&format!("`{}` is undefined", text.trim()), span)),
            Ok(value) => Ok(value),
            Err(error) => Err(failure(&error, span)),
        }
    }

    /// Reading the JSON back also refuses a value that is nested too deeply.
    fn to_node(&self, value: &Value, span: &Span) -> Result<Node> {
        let mut output = self.budget.output();
        let json = serde_json::to_writer(&mut output, value).and_then(|()| serde_json::from_slice(&output.bytes));
        json.map(|json| Node::from_json(json, span)).map_err(|error| failure(&error, span))
    }
}

/// Whether `key` steers the evaluation of `block`. Without `forEach`, the keys `as` and `uniqueBy` are ordinary entries.
fn is_directive(block: &Node, key: &str) -> bool {
    DIRECTIVES.contains(&key) || (matches!(key, "as" | "uniqueBy") && block.get("forEach").is_some())
}

/// The bytes of a block as it is written, roughly.
fn size(node: &Node) -> usize {
    let inner = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    1 + node.text().map_or(0, str::len) + inner.map(size).sum::<usize>()
}

fn is_template(text: &str) -> bool {
    text.contains("{{") || text.contains("{%")
}

fn failure(cause: &impl ToString, span: &Span) -> Box<Diagnostic> {
    let cause = cause.to_string();
    Box::new(Diagnostic {
        code: Code::Descriptor,
        place: span.clone().into(),
        message: format!("this expression fails: {}", cause.split(" (in <").next().unwrap_or_default()),
        help: "docs/descriptors.md lists the names and filters that an expression can use".to_owned(),
    })
}
