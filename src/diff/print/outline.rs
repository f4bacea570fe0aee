//! The content and the order of a diff for people. The text and Markdown printers only add the layout.

use std::collections::BTreeMap;

use super::repeats;
use crate::diff::Diff;
use crate::diff::change::{Action, Change};
use crate::diff::effect::{Kind, Label};
use crate::diff::fields::FieldChange;
use crate::diff::words::{self, clipped, count, listed, printable};

/// One effect or change, with all the objects and environments that it applies to.
pub struct Entry {
    pub topic: Topic,
    /// An effect's reason.
    pub reason: String,
    /// A change's fields.
    pub lines: Vec<Line>,
    pub labels: Vec<Label>,
    pub environments: Vec<String>,
}

/// The variants are ordered from the most to the least serious.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Topic {
    Effect(Kind),
    Access,
    Change(Action),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Risks,
    Manual,
    Activity,
    Changes,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub field: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

/// One effect or change of one object in one environment.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub topic: Topic,
    pub reason: String,
    pub lines: Vec<Line>,
    pub label: Option<Label>,
}

/// Returns the entries with the most serious first.
pub fn entries(diffs: &[Diff]) -> Vec<Entry> {
    let (mut entries, mut positions) = (Vec::<Entry>::new(), BTreeMap::new());
    for (Item { topic, reason, lines, label }, environments) in repeats::merged(diffs, items) {
        let key = (topic, reason.clone(), lines.clone(), environments.clone());
        let position = *positions.entry(key).or_insert_with(|| {
            entries.push(Entry { topic, reason, lines, labels: Vec::new(), environments });
            entries.len() - 1
        });
        entries[position].labels.extend(label);
    }
    entries.sort_by_key(|entry| entry.topic);
    entries
}

/// The entries of each section, grouped by the environments that they apply to.
pub fn sections(entries: &[Entry]) -> Vec<(Section, Vec<Vec<&Entry>>)> {
    let mut sections = BTreeMap::<_, Vec<Vec<&Entry>>>::new();
    for entry in entries {
        let groups = sections.entry(entry.topic.section()).or_default();
        match groups.iter_mut().find(|group| group[0].environments == entry.environments) {
            Some(group) => group.push(entry),
            None => groups.push(vec![entry]),
        }
    }
    sections.into_iter().collect()
}

/// Whether all entries apply to the same environments. If so, their names are printed only once.
pub fn is_uniform(entries: &[Entry]) -> bool {
    entries.windows(2).all(|two| two[0].environments == two[1].environments)
}

/// The totals of all environments, such as "2 schema upgrades, 5 rollouts and 14 changes".
pub fn totals(diffs: &[Diff]) -> String {
    let mut kinds = BTreeMap::<_, usize>::new();
    for effect in diffs.iter().flat_map(|diff| &diff.effects) {
        *kinds.entry(effect.kind).or_default() += 1;
    }
    let effects = kinds.into_iter().map(|(kind, number)| match kind {
        Kind::Blocked => format!("{number} blocked"),
        Kind::Upgrade => count(number, "schema upgrade"),
        Kind::Delete => format!("{number} deleted"),
        Kind::Orphan => format!("{number} orphaned"),
        Kind::Manual => count(number, "manual step"),
        Kind::Rollout => count(number, "rollout"),
        Kind::Scale => format!("{number} scaled"),
        Kind::Job => count(number, "job"),
    });
    let changes = diffs.iter().map(|diff| diff.changes.len()).sum();
    listed(effects.chain((changes > 0).then(|| count(changes, "change"))), usize::MAX - 1)
}

/// The names of the environments that change, and the number of those that do not.
pub fn changed(diffs: &[Diff]) -> (Vec<String>, usize) {
    let names: Vec<_> = diffs.iter().filter(|diff| !diff.is_empty()).map(|diff| printable(&diff.name)).collect();
    let rest = diffs.len() - names.len();
    (names, rest)
}

impl Entry {
    /// The names of the objects, by kind.
    pub fn kinds(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut kinds = BTreeMap::<_, Vec<_>>::new();
        for label in &self.labels {
            kinds.entry(label.kind.as_str()).or_default().push(label.name.as_str());
        }
        kinds
    }
}

impl Topic {
    pub fn section(self) -> Section {
        match self {
            Self::Effect(Kind::Blocked | Kind::Upgrade | Kind::Delete | Kind::Orphan) => Section::Risks,
            Self::Effect(Kind::Manual) => Section::Manual,
            Self::Effect(Kind::Rollout | Kind::Scale | Kind::Job) | Self::Access => Section::Activity,
            Self::Change(_) => Section::Changes,
        }
    }

    pub fn word(self) -> &'static str {
        match self {
            Self::Effect(Kind::Blocked) => "blocked",
            Self::Effect(Kind::Upgrade) => "upgrade",
            Self::Effect(Kind::Delete) => "delete",
            Self::Effect(Kind::Orphan) => "orphan",
            Self::Effect(Kind::Manual) => "manual",
            Self::Effect(Kind::Rollout) => "rollout",
            Self::Effect(Kind::Scale) => "scale",
            Self::Effect(Kind::Job) => "job",
            Self::Access => "access",
            Self::Change(Action::Change) => "~",
            Self::Change(Action::Add) => "+",
            Self::Change(Action::Remove) => "-",
        }
    }
}

impl Section {
    pub fn title(self) -> &'static str {
        match self {
            Self::Risks => "Cannot be undone, or will not apply",
            Self::Manual => "To do by hand",
            Self::Activity => "Restarts and runs",
            Self::Changes => "Changes",
        }
    }
}

fn items(diff: &Diff) -> Vec<Item> {
    let item = |topic, label: &Option<Label>, reason: &str, lines| {
        let label = label.as_ref().map(|label| Label { kind: clipped(&label.kind, 0), name: clipped(&label.name, 0) });
        Item { topic, reason: printable(reason), lines, label }
    };
    let mut items = Vec::new();
    for effect in &diff.effects {
        items.push(item(Topic::Effect(effect.kind), &effect.subject.label, &effect.reason, Vec::new()));
    }
    for change in &diff.changes {
        if let Some(new_access) = &change.widens {
            items.push(item(Topic::Access, &change.subject.label, new_access, Vec::new()));
        }
    }
    for change in diff.changes.iter().filter(|change| !is_removal_with_effect(diff, change)) {
        items.push(item(Topic::Change(change.action), &change.subject.label, "", lines(&change.fields)));
    }
    items
}

/// Such a removal is already reported as an effect, so it is not listed again as a change.
fn is_removal_with_effect(diff: &Diff, change: &Change) -> bool {
    change.action == Action::Remove && diff.effects.iter().any(|effect| effect.subject.object == change.subject.object)
}

/// Whether the field is the release label, or a `--release` or `--package` argument.
fn names_the_release(change: &FieldChange) -> bool {
    let is_argument = |prefix: &str| {
        [&change.before, &change.after].iter().all(|value| value.as_ref().is_some_and(|text| text.starts_with(prefix)))
    };
    change.path.ends_with("labels[forgec.dev/release]") || is_argument("--release=") || is_argument("--package=")
}

fn lines(fields: &[FieldChange]) -> Vec<Line> {
    // A new image already shows the new release. Without the other fields that name it, the objects of a service have
    // the same lines and share one entry.
    let has_new_image = fields.iter().any(FieldChange::is_image);
    let is_redundant = |change: &FieldChange| has_new_image && names_the_release(change);
    let line = |change: &FieldChange| {
        let field = format!("{} {}", change.short_path(), change.option.as_deref().unwrap_or_default());
        let [before, after] = words::values(change);
        Line { field: clipped(field.trim(), 0), before, after }
    };
    let mut lines: Vec<_> = fields.iter().filter(|change| !is_redundant(change)).map(line).collect();
    lines.dedup_by(|one, other| one.field == "image" && one == other);
    lines
}
