//! What people are told, in the order that they are told it. Text and Markdown only lay this out.

use std::collections::BTreeMap;

use super::repeats;
use crate::diff::Diff;
use crate::diff::change::{Action, Change};
use crate::diff::effect::{Kind, Label};
use crate::diff::fields::FieldChange;
use crate::diff::words::{self, clipped, count, listed, printable};

/// One thing that is said, of all the objects and environments that it is true for.
pub struct Entry {
    pub topic: Topic,
    /// An effect's reason.
    pub reason: String,
    /// A change's fields.
    pub lines: Vec<Line>,
    pub labels: Vec<Label>,
    pub environments: Vec<String>,
}

/// From the gravest to the mildest.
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

/// One thing that is said of one object in one environment.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Item {
    pub topic: Topic,
    pub reason: String,
    pub lines: Vec<Line>,
    pub label: Option<Label>,
}

/// The gravest first.
pub fn entries(diffs: &[Diff]) -> Vec<Entry> {
    let (mut entries, mut places) = (Vec::<Entry>::new(), BTreeMap::new());
    for (Item { topic, reason, lines, label }, environments) in repeats::merged(diffs, items) {
        let key = (topic, reason.clone(), lines.clone(), environments.clone());
        let place = *places.entry(key).or_insert_with(|| {
            entries.push(Entry { topic, reason, lines, labels: Vec::new(), environments });
            entries.len() - 1
        });
        entries[place].labels.extend(label);
    }
    entries.sort_by_key(|entry| entry.topic);
    entries
}

/// The entries of each section, in runs that are about the same environments.
pub fn sections(entries: &[Entry]) -> Vec<(Section, Vec<Vec<&Entry>>)> {
    let mut sections = BTreeMap::<_, Vec<Vec<&Entry>>>::new();
    for entry in entries {
        let runs = sections.entry(entry.topic.section()).or_default();
        match runs.iter_mut().find(|run| run[0].environments == entry.environments) {
            Some(run) => run.push(entry),
            None => runs.push(vec![entry]),
        }
    }
    sections.into_iter().collect()
}

/// Whether everything is true of every environment that changes, so that the names need saying only once.
pub fn is_uniform(entries: &[Entry]) -> bool {
    entries.windows(2).all(|two| two[0].environments == two[1].environments)
}

/// "2 upgrades, 5 rollouts and 14 changes", over all environments.
pub fn totals(diffs: &[Diff]) -> String {
    let mut kinds = BTreeMap::<_, usize>::new();
    diffs.iter().flat_map(|diff| &diff.effects).for_each(|effect| *kinds.entry(effect.kind).or_default() += 1);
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
        self.labels.iter().for_each(|label| kinds.entry(label.kind.as_str()).or_default().push(label.name.as_str()));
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
        let label = label.as_ref().map(|it| Label { kind: clipped(&it.kind, 0), name: clipped(&it.name, 0) });
        Item { topic, reason: printable(reason), lines, label }
    };
    let effects = diff.effects.iter().map(|it| item(Topic::Effect(it.kind), &it.subject.label, &it.reason, Vec::new()));
    let access = diff
        .changes
        .iter()
        .filter_map(|change| Some(item(Topic::Access, &change.subject.label, change.widens.as_ref()?, Vec::new())));
    let is_told = |change: &Change| {
        change.action == Action::Remove && diff.effects.iter().any(|it| it.subject.object == change.subject.object)
    };
    let changes = diff.changes.iter().filter(|change| !is_told(change));
    let changes = changes.map(|it| item(Topic::Change(it.action), &it.subject.label, "", lines(&it.fields)));
    effects.chain(access).chain(changes).collect()
}

fn lines(fields: &[FieldChange]) -> Vec<Line> {
    // A new image says it all. Without these, the objects of a service share one line.
    let is_echo = |change: &&FieldChange| {
        let is_option = |option| {
            [&change.before, &change.after].iter().all(|it| it.as_ref().is_some_and(|it| it.starts_with(option)))
        };
        fields.iter().any(FieldChange::is_image)
            && (change.path.ends_with("labels[forgec.dev/release]")
                || is_option("--release=")
                || is_option("--package="))
    };
    let line = |change: &FieldChange| {
        let field = format!("{} {}", change.short_path(), change.option.as_deref().unwrap_or_default());
        let [before, after] = words::values(change);
        Line { field: clipped(field.trim(), 0), before, after }
    };
    let mut lines: Vec<_> = fields.iter().filter(|change| !is_echo(change)).map(line).collect();
    lines.dedup_by(|one, other| one.field == "image" && one == other);
    lines
}
