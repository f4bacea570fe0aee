//! Something that a change does in the cluster, or asks of a person.

use serde::Serialize;

use super::pair::Pair;
use crate::kubernetes::object::Object;
use crate::platform::korc;

#[derive(Clone, Serialize)]
pub struct Effect {
    pub kind: Kind,
    #[serde(flatten)]
    pub subject: Subject,
    /// Goes on from the subject's label, as in "rolls 3 pods: …". Without a label, it is a whole sentence.
    pub reason: String,
    /// It depends on the cluster's state whether this happens.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub conditional: bool,
}

/// From the gravest to the mildest.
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
    /// Tells apart kinds of one name, such as MariaDB's `User` and K-ORC's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub api_version: Option<String>,
    /// The same object under its former hash, which is pruned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replaces: Option<String>,
    #[serde(skip)]
    pub label: Option<Label>,
}

/// How people are told of an object: without its hash.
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
        // Their kinds have the names of other kinds.
        let vendor = if korc::OPERATOR.owns(object) { "K-ORC " } else { "" };
        let label = Label { kind: format!("{vendor}{}", object.kind()), name: object.stem.clone() };
        Self { api_version: Some(object.api_version().to_owned()), label: Some(label), ..Self::named(id(object)) }
    }

    pub fn of_pair(pair: &Pair) -> Self {
        let (Pair::Added(object) | Pair::Removed(object) | Pair::Same(object) | Pair::Both { new: object, .. }) = pair;
        Self { replaces: pair.replaced().map(id), ..Self::of(object) }
    }

    pub fn environment(name: &str) -> Self {
        Self::named(format!("Environment//{name}"))
    }

    pub fn file(environment: &str, path: &str) -> Self {
        let label = Label { kind: "File".to_owned(), name: path.to_owned() };
        Self { label: Some(label), ..Self::named(format!("File//out/{environment}/{path}")) }
    }

    /// Something that is not in the output, and that the reason names.
    pub fn named(object: String) -> Self {
        Self { object, api_version: None, replaces: None, label: None }
    }
}

fn id(object: &Object) -> String {
    format!("{}/{}/{}", object.kind(), object.namespace(), object.name())
}
