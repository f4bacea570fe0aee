//! An effect is something that a change does in the cluster, or a manual step that it needs.

use serde::Serialize;

use super::pair::Pair;
use crate::kubernetes::object::Object;
use crate::platform::korc;

#[derive(Clone, Serialize)]
pub struct Effect {
    pub kind: Kind,
    #[serde(flatten)]
    pub subject: Subject,
    /// This continues a sentence that starts with the subject's label, as in "rolls 3 pods: …". If the subject has no
    /// label, this is a whole sentence.
    pub reason: String,
    /// Whether the effect happens only in some states of the cluster.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub conditional: bool,
}

/// The variants are ordered from the most to the least serious.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Blocked,
    Upgrade,
    Delete,
    Orphan,
    Manual,
    Rollout,
    Scale,
    Job,
}

#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Subject {
    /// `Kind/namespace/name`.
    pub object: String,
    /// Distinguishes kinds that have the same name, such as MariaDB's `User` and K-ORC's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
    /// The previous version of the object, whose name has another hash. Flux prunes it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
    #[serde(skip)]
    pub label: Option<Label>,
}

/// An object's kind and name as people see them. The name has no hash.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Label {
    pub kind: String,
    pub name: String,
}

impl Effect {
    pub fn new(kind: Kind, subject: Subject, reason: impl Into<String>) -> Self {
        Self { kind, subject, reason: reason.into(), conditional: false }
    }
}

impl Subject {
    pub fn of(object: &Object) -> Self {
        // K-ORC's kinds, such as `Service` and `User`, have the same names as other kinds.
        let vendor = if korc::OPERATOR.owns(object) { "K-ORC " } else { "" };
        let label = Label { kind: format!("{vendor}{}", object.kind()), name: object.stem.clone() };
        Self { api_version: Some(object.api_version().to_owned()), label: Some(label), ..Self::named(id(object)) }
    }

    pub fn of_pair(pair: &Pair) -> Self {
        let (Pair::Added(object) | Pair::Removed(object) | Pair::Same(object) | Pair::Changed { new: object, .. }) =
            pair;
        Self { replaces: pair.replaced().map(id), ..Self::of(object) }
    }

    pub fn environment(name: &str) -> Self {
        Self::named(format!("Environment//{name}"))
    }

    pub fn file(environment: &str, path: &str) -> Self {
        let label = Label { kind: "File".to_owned(), name: path.to_owned() };
        Self { label: Some(label), ..Self::named(format!("File//out/{environment}/{path}")) }
    }

    /// A subject that is not in the output. It has no label, so the effect's reason must name it.
    pub fn named(object: String) -> Self {
        Self { object, api_version: None, replaces: None, label: None }
    }
}

fn id(object: &Object) -> String {
    format!("{}/{}/{}", object.kind(), object.namespace(), object.name())
}
