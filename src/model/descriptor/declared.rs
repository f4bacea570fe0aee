//! What a folder may yield, as far as its YAML shows before any expression is evaluated.
//!
//! The spec's schema is made from these answers. An expression counts as "it may", and `resolve` judges the outcome.

use std::collections::{BTreeMap, BTreeSet};

use super::{API, ConfigFormat, Folder};
use crate::syntax::yaml::{Entry, Kind, Node};

/// The keys that steer the evaluation of a block, and are none of its entries.
pub const DIRECTIVES: [&str; 3] = ["when", "forEach", "extends"];

impl Folder {
    /// Whether the descriptor may turn the top-level `word` on.
    pub fn has(&self, word: &str) -> bool {
        self.bodies().any(|body| body.get(word).is_some_and(may_be_on))
    }

    /// Whether an expression names this value.
    pub fn mentions(&self, value: &str) -> bool {
        let is_separator = |character: char| !character.is_alphanumeric() && character != '.';
        self.bodies().any(|body| body.span.source.text.split(is_separator).any(|word| word == value))
    }

    /// The format of the file that takes `extraConfig`.
    pub fn config_format(&self) -> Option<ConfigFormat> {
        let files = self.entries_of("config").filter(|file| file.value.text().is_none());
        files.map(|file| ConfigFormat::of(&file.key)).find(|format| *format != ConfigFormat::Ini)
    }

    /// Whether there is one workload whatever the spec says. Names and selectors must not change with a `when`.
    pub fn has_one_workload(&self) -> bool {
        let keys: BTreeSet<_> = self.entries_of("workloads").map(|workload| workload.key.as_str()).collect();
        let is_repeated = self.entries_of("workloads").any(|workload| workload.value.get("forEach").is_some());
        keys.len() == 1 && !is_repeated && !keys.contains("extends") && self.written("workloads").is_some()
    }

    /// Whether the workload `api` has a port.
    pub fn serves_api(&self) -> bool {
        self.workload_word(API, "port").is_some()
    }

    /// That port, unless an expression gives it.
    pub fn written_api_port(&self) -> Option<u16> {
        self.workload_word(API, "port")?.text()?.parse().ok()
    }

    pub fn runs_jobs(&self) -> bool {
        self.has("schema") || self.has("jobs") || self.entries_of("maintenance").any(|entry| entry.key == "tasks")
    }

    /// The keys under `sizing.<service>`, each with the fields that it takes beyond resources and placement.
    pub fn components(&self) -> BTreeMap<&str, Vec<&'static str>> {
        let keys = self.entries_of("workloads").map(|workload| workload.key.as_str());
        let component = |key| {
            let word = |word| self.workload_word(key, word);
            let is_singleton = word("singleton").is_some_and(|node| node.to_json() == true);
            let optional = [
                (!is_singleton, &["replicas", "spreadConstraints"][..]),
                (word("wsgi").is_some(), &["processes", "threads"]),
                (word("workers").is_some(), &["workers"]),
                (key == API, &["autoscaling", "podDisruptionBudget"]),
            ];
            let fields = optional.into_iter().filter(|(applies, _)| *applies).flat_map(|(_, fields)| fields).copied();
            (word("sizing").and_then(Node::text).unwrap_or(key), fields.collect())
        };
        keys.filter(|key| !DIRECTIVES.contains(key)).map(component).collect()
    }

    /// The keys under `sizing.<service>` that take only resources.
    pub fn sized_sidecars(&self) -> impl Iterator<Item = &str> {
        let sidecars = self.entries_of("workloads").filter_map(|workload| workload.value.get("sidecars"));
        sidecars.flat_map(Node::entries).filter_map(|sidecar| sidecar.value.get("sizing")?.text())
    }

    fn entries_of(&self, word: &str) -> impl Iterator<Item = &Entry> {
        self.bodies().filter_map(move |body| body.get(word)).flat_map(Node::entries)
    }

    /// What the workload `key` has for `word`, itself or through the block of `values` that it extends.
    fn workload_word(&self, key: &str, word: &str) -> Option<&Node> {
        let values = self.written("values").map_or(&[][..], Node::entries);
        let blocks = self.entries_of("workloads").filter(|workload| workload.key == key);
        blocks.filter_map(|workload| inherited(&workload.value, word, values)).last().filter(|node| may_be_on(node))
    }
}

/// A value can extend only those before it.
fn inherited<'a>(block: &'a Node, word: &str, values: &'a [Entry]) -> Option<&'a Node> {
    block.get(word).or_else(|| {
        let base = block.get("extends")?.text()?;
        let position = values.iter().position(|value| value.key == base.trim())?;
        inherited(&values[position].value, word, &values[..position])
    })
}

fn may_be_on(node: &Node) -> bool {
    match &node.kind {
        Kind::Null => false,
        Kind::List(items) => !items.is_empty(),
        Kind::Text(text) => !["false", "no", "off"].contains(&text.to_lowercase().as_str()),
        Kind::Bare { value, .. } => *value != false,
        Kind::Map(_) => true,
    }
}
