//! A YAML tree in which every node has its source position.

use serde_json::Value;

use crate::syntax::field::Field;
use crate::syntax::source::Span;

#[derive(Clone, Debug)]
pub struct Node {
    pub kind: Kind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Kind {
    Null,
    Text(String),
    /// An unquoted number or boolean. Its spelling is kept for fields that expect text, where `2026.10` differs from
    /// `2026.1`.
    Bare {
        value: Value,
        spelling: String,
    },
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: String,
    pub key_span: Span,
    pub value: Node,
}

impl Node {
    /// Builds a tree from a computed value. All its nodes get `span` as their position.
    pub fn from_json(value: Value, span: &Span) -> Self {
        let kind = match value {
            Value::Null => Kind::Null,
            Value::String(text) => Kind::Text(text),
            Value::Bool(_) | Value::Number(_) => Kind::Bare { spelling: value.to_string(), value },
            Value::Array(items) => Kind::List(items.into_iter().map(|item| Self::from_json(item, span)).collect()),
            Value::Object(map) => {
                let entry = |(key, value)| Entry { key, key_span: span.clone(), value: Self::from_json(value, span) };
                Kind::Map(map.into_iter().map(entry).collect())
            }
        };
        Self { kind, span: span.clone() }
    }

    pub fn to_json(&self) -> Value {
        match &self.kind {
            Kind::Null => Value::Null,
            Kind::Text(text) => text.as_str().into(),
            Kind::Bare { value, .. } => value.clone(),
            Kind::List(items) => items.iter().map(Self::to_json).collect(),
            Kind::Map(entries) => entries.iter().map(|entry| (entry.key.clone(), entry.value.to_json())).collect(),
        }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.kind, Kind::Null)
    }

    /// Whether nothing follows the node's key, not even the word `null`.
    pub fn is_blank(&self) -> bool {
        self.is_null() && !matches!(self.span.text(), "null" | "Null" | "NULL" | "~")
    }

    /// The text of a scalar, as it was written.
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Text(text) | Kind::Bare { spelling: text, .. } => Some(text),
            Kind::Null | Kind::List(_) | Kind::Map(_) => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        if let Kind::List(items) = &self.kind { items } else { &[] }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Kind::Map(entries) = &self.kind { entries } else { &[] }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.child(key).map(|(_, child)| child)
    }

    pub fn find(&self, field: &Field) -> Option<&Self> {
        field.names().try_fold(self, Self::get)
    }

    /// The span that a diagnostic for `field` points to: the value of a scalar, or the key of a block. If the field is
    /// absent, it is the span of the nearest parent that exists.
    pub fn locate(&self, field: &Field) -> &Span {
        let (mut span, mut node) = (self.start_span(), self);
        for name in field.names() {
            let Some((key_span, child)) = node.child(name) else { break };
            span = if child.text().is_some() { &child.span } else { key_span };
            node = child;
        }
        span
    }

    /// The span of the key of `field`, if the field exists.
    pub fn locate_key(&self, field: &Field) -> Option<&Span> {
        field.names().try_fold((self.start_span(), self), |(_, node), name| node.child(name)).map(|(span, _)| span)
    }

    fn child(&self, name: &str) -> Option<(&Span, &Self)> {
        match &self.kind {
            Kind::Map(entries) => {
                entries.iter().find(|entry| entry.key == name).map(|entry| (&entry.key_span, &entry.value))
            }
            Kind::List(items) => items.get(name.parse::<usize>().ok()?).map(|item| (item.start_span(), item)),
            Kind::Null | Kind::Text(_) | Kind::Bare { .. } => None,
        }
    }

    fn start_span(&self) -> &Span {
        self.entries().first().map_or(&self.span, |entry| &entry.key_span)
    }
}
