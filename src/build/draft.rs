//! An object that does not know its namespace and owner yet.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Serialize;
use serde_json::{Value, json};

use crate::object::{self, Lifecycle, Object, Stage, Unit};

/// Any object may hold a user's text or a script, and users can turn Flux's `${VAR}` substitution on by a patch.
const NO_SUBSTITUTION: (&str, &str) = ("kustomize.toolkit.fluxcd.io/substitute", "disabled");

pub struct Draft {
    pub body: Value,
    pub stage: Stage,
    lifecycle: Lifecycle,
    namespaced: bool,
}

impl Draft {
    pub fn new(body: impl Serialize) -> Self {
        Self::of_json(json!(body))
    }

    pub fn of_json(body: Value) -> Self {
        Self { body, stage: Stage::Base, lifecycle: Lifecycle::Ordinary, namespaced: true }
    }

    /// An object of a third-party kind. A field that is `null` in `spec` is left out.
    pub fn custom(api_version: &str, kind: &str, name: &str, spec: Value) -> Self {
        let mut body = json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}});
        body["spec"] = spec;
        drop_nulls(&mut body);
        Self::of_json(body)
    }

    pub fn stage(self, stage: Stage) -> Self {
        Self { stage, ..self }
    }

    pub fn lifecycle(self, lifecycle: Lifecycle) -> Self {
        Self { lifecycle, ..self }
    }

    pub fn kept(self) -> Self {
        self.lifecycle(Lifecycle::Kept)
    }

    pub fn cluster_scoped(self) -> Self {
        Self { namespaced: false, ..self }
    }

    pub fn into_object(mut self, unit: Unit, namespace: &str, labels: &BTreeMap<&str, &str>) -> Object {
        let metadata = &mut self.body["metadata"];
        if self.namespaced {
            metadata["namespace"] = namespace.into();
        }
        for (key, value) in labels.iter().chain([(&"app.kubernetes.io/managed-by", &"forgec")]) {
            metadata["labels"][*key] = (*value).into();
        }
        let stem = object::text(&metadata["name"]).to_owned();
        let mut object = Object { body: self.body, unit, lifecycle: self.lifecycle, stem };
        object.annotate(NO_SUBSTITUTION.0, NO_SUBSTITUTION.1);
        object.annotate_lifecycle();
        object
    }
}

fn drop_nulls(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(drop_nulls),
        Value::Object(map) => map.retain(|_, field| {
            drop_nulls(field);
            !field.is_null()
        }),
        _ => {}
    }
}

pub fn named(name: &str) -> ObjectMeta {
    ObjectMeta { name: Some(name.to_owned()), ..Default::default() }
}

/// A map of text, as labels and annotations are.
pub fn texts<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> BTreeMap<String, String> {
    pairs.into_iter().map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

/// `None` for a collection without items, which is then left out of the output.
pub fn unless_empty<T: Default + PartialEq>(collection: T) -> Option<T> {
    (collection != T::default()).then_some(collection)
}
