//! Evaluates the expressions in a descriptor.
//!
//! The YAML is parsed first and its scalars are evaluated after, so a user's text is only ever a value.

use std::sync::Arc;

use minijinja::Value;
use minijinja::value::{Serde, merge_maps};

use super::budget::{Budget, EVALUATION};
use super::declared::DIRECTIVES;
use super::engine;
use crate::syntax::diagnostic::{Code, Diagnostic};
use crate::syntax::source::Span;
use crate::syntax::yaml::{Entry, Kind, Node};

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// The names that expressions can use. A copy shares their values, and the budget of work.
#[derive(Clone)]
pub struct Scope {
    names: Value,
    budget: Arc<Budget>,
}

impl Scope {
    pub fn new(names: &serde_json::Value) -> Self {
        Self { names: Value::from(Serde(names)), budget: Arc::default() }
    }

    pub fn extended(&self, more: &Self) -> Self {
        Self { names: merge_maps([self.names.clone(), more.names.clone()]), budget: Arc::clone(&self.budget) }
    }

    /// The same names, for another service's work.
    pub fn with_own_budget(self) -> Self {
        Self { budget: Arc::default(), ..self }
    }

    pub fn with(&self, name: &str, value: Value) -> Self {
        self.extended(&Self { names: Value::from_pairs([(name, value)]), ..self.clone() })
    }

    pub fn with_json(&self, name: &str, value: &serde_json::Value) -> Self {
        self.with(name, Value::from(Serde(value)))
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
        let base = map
            .get("extends")
            .map(|base| self.bare_expression(base).and_then(|value| self.to_node(&value, &base.span)));
        let mut expanded = base.transpose()?.map_or_else(Vec::new, |base| base.entries().to_vec());
        let own = || map.entries().iter().filter(|entry| wanted(&entry.key));
        expanded.retain(|inherited| own().all(|entry| entry.key != inherited.key));
        for entry in own().filter(|entry| !DIRECTIVES.contains(&entry.key.as_str())) {
            for scope in self.repetitions(&entry.value)? {
                let key = scope.text(&entry.key, &entry.key_span)?;
                let value = scope.present(&entry.value)?;
                expanded.extend(value.map(|value| Entry { key, key_span: entry.key_span.clone(), value }));
            }
        }
        Ok(Node { kind: Kind::Map(expanded), span: map.span.clone() })
    }

    /// What one item of a list becomes: nothing, itself, or one item for each of its `forEach`.
    pub fn expand_item(&self, item: &Node) -> Result<Vec<Node>> {
        self.repetitions(item)?.iter().filter_map(|scope| scope.present(item).transpose()).collect()
    }

    /// The node's value, unless an expression made it `none`.
    fn present(&self, node: &Node) -> Result<Option<Node>> {
        self.expand(node).map(|expanded| (!expanded.is_null() || node.is_null()).then_some(expanded))
    }

    /// One scope for each time that `node` appears, after its `forEach` and its `when`.
    fn repetitions(&self, node: &Node) -> Result<Vec<Self>> {
        let mut scopes = vec![self.clone()];
        if let Some(list) = node.get("forEach") {
            let items = self.bare_expression(list)?.try_iter().map_err(|error| failure(&error, &list.span))?;
            scopes.clear();
            for (index, item) in items.enumerate() {
                self.budget.spend(EVALUATION + size(node)).map_err(|error| failure(&error, &list.span))?;
                scopes.push(self.with("item", item).with("index", index.into()));
            }
        }
        let Some(condition) = node.get("when") else { return Ok(scopes) };
        let keep = |scope: Self| Ok(scope.bare_expression(condition)?.is_true().then_some(scope));
        scopes.into_iter().filter_map(|scope| keep(scope).transpose()).collect()
    }

    /// A scalar that is one `{{ expression }}` and nothing else keeps that expression's type.
    fn scalar(&self, text: &str, span: &Span) -> Result<Node> {
        let inner = text.strip_prefix("{{").and_then(|it| it.strip_suffix("}}")).filter(|it| !it.contains("{{"));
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

    fn bare_expression(&self, node: &Node) -> Result<Value> {
        let text = node.text().ok_or_else(|| failure(&"write it as text, without {{ }} around it", &node.span))?;
        self.expression(text, &node.span)
    }

    fn expression(&self, text: &str, span: &Span) -> Result<Value> {
        self.budget.spend(EVALUATION).map_err(|error| failure(&error, span))?;
        match engine::evaluate(text, &self.names) {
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

/// The bytes of a block as it is written, roughly.
fn size(node: &Node) -> usize {
    let inner = node.items().iter().chain(node.entries().iter().map(|entry| &entry.value));
    1 + node.text().map_or(0, str::len) + inner.map(size).sum::<usize>()
}

fn is_template(text: &str) -> bool {
    text.as_bytes().windows(2).any(|pair| matches!(pair, b"{{" | b"{%"))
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
