//! Applies one patch to one object, and checks that the object is still valid.

use json_patch::PatchOperation;
use json_patch::jsonptr::Pointer;
use serde::Deserialize;
use serde_json::Value;

use super::{Failure, operations};
use crate::kubernetes;
use crate::kubernetes::merge::{self, Lists};
use crate::kubernetes::object::{self, Object};
use crate::model::PatchOptions;
use crate::platform::flux;
use crate::syntax::field::Field;
use crate::syntax::schema;
use crate::syntax::yaml::{Kind, Node};

/// The most bytes that all patches together may add to a plane's objects, as measured by [`estimated_size`].
pub const MAX_GROWTH: usize = 64 << 20;
const MAX_DEPTH: usize = 64;
const IDENTITY_FIELDS: [&str; 4] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"];
/// No other object refers to these kinds by name, so a patch may rename them.
const RENAMEABLE_KINDS: [&str; 7] = [
    "HTTPRoute",
    "HorizontalPodAutoscaler",
    "NetworkPolicy",
    "PodDisruptionBudget",
    "PrometheusRule",
    "RoleBinding",
    "VerticalPodAutoscaler",
];

pub enum Change {
    Operations(json_patch::Patch),
    Merge(Value),
    Delete,
}

impl Change {
    pub fn new(document: &Node, mut body: Value, options: PatchOptions) -> Result<Self, Failure> {
        match &document.kind {
            // kustomize reads these as YAML 1.1, in which `yes` is true.
            Kind::List(_) => {
                json_patch::Patch::deserialize(schema::untyped(document)).map(Self::Operations).map_err(|error| {
                    Failure::new(
                        format!("this is not a JSON 6902 patch: {error}"),
                        "each item needs `op` and a `path` that starts with `/`",
                    )
                })
            }
            Kind::Map(_) if body["$patch"] == "delete" => Ok(Self::Delete),
            Kind::Map(_) => {
                // These fields only select the object. They are removed unless an option lets the patch change them.
                let identity_fields = [
                    ("", "apiVersion", false),
                    ("", "kind", options.allow_kind_change),
                    ("/metadata", "name", options.allow_name_change),
                    ("/metadata", "namespace", false),
                ];
                for (parent, key, may_change) in identity_fields {
                    if !may_change && let Some(map) = body.pointer_mut(parent).and_then(Value::as_object_mut) {
                        map.remove(key);
                    }
                }
                // kustomize reads the object's own labels and annotations as text.
                for block in ["labels", "annotations"] {
                    let Some(node) = document.find(&Field::from("metadata").property(block)) else { continue };
                    for entry in node.entries() {
                        if let Some(text) = entry.value.text() {
                            body["metadata"][block][&entry.key] = text.into();
                        }
                    }
                }
                Ok(Self::Merge(body))
            }
            _ => Err(Failure::new("the patch is a single value", "write a list of operations, or part of an object")),
        }
    }

    /// `budget` is the unused part of [`MAX_GROWTH`]. If this fails, the object may be partly changed.
    pub fn apply(&self, object: &mut Object, budget: &mut usize) -> Result<(), Failure> {
        let identity_of = |object: &Object| IDENTITY_FIELDS.map(|path| object.body.pointer(path).cloned());
        let label = object.to_string();
        let before = identity_of(object);
        let can_be_renamed = RENAMEABLE_KINDS.contains(&object.kind());
        let failed = |why: String| {
            Failure::new(format!("the patch does not apply to {label}: {why}"), "compare it with that object in out/")
        };
        match self {
            Self::Operations(operations) => {
                for (index, operation) in operations.iter().enumerate() {
                    let Some(operation) = operations::to_standard(operation, &object.body) else { continue };
                    check_limits(&operation, &object.body, budget)?;
                    json_patch::patch(&mut object.body, &[operation]).map_err(|mut error| {
                        error.operation = index;
                        failed(error.to_string())
                    })?;
                }
            }
            Self::Merge(patch) => {
                spend(budget, patch)?;
                let lists =
                    if kubernetes::is_built_in(object.api_version()) { Lists::PatchFirst } else { Lists::Replaced };
                merge::merge(&mut object.body, patch, lists).map_err(failed)?;
                // `$patch: replace` also removes the fields that identify the object, so they are restored here.
                for (path, value) in IDENTITY_FIELDS.into_iter().zip(&before) {
                    if let (Some(value), Ok(pointer), None) = (value, Pointer::parse(path), object.body.pointer(path)) {
                        pointer.assign(&mut object.body, value.clone()).map_err(|error| failed(error.to_string()))?;
                    }
                }
            }
            Self::Delete => {}
        }
        let after = identity_of(object);
        let is_named = after[..3].iter().all(|part| part.as_ref().is_some_and(Value::is_string));
        if after != before && !(can_be_renamed && is_named) {
            let help = "leave its kind, name and namespace alone, since other objects refer to them";
            return Err(Failure::new(format!("the patch renames {label}"), help));
        }
        Ok(())
    }
}

/// Turns numeric quantities into strings, and checks that the patched object is still valid.
pub fn validate(object: &mut Object) -> Result<(), Failure> {
    kubernetes::quote_quantities(&mut object.body);
    kubernetes::validate(object).map_err(|why| {
        Failure::new(format!("the patch leaves {object} invalid: {why}"), "correct the patch, or narrow its `target`")
    })?;
    for (key, value) in flux::lifecycle_annotations(object.lifecycle) {
        if object.body["metadata"]["annotations"][&key] != value {
            return Err(Failure::new(
                format!("the patch removes `{key}: {value}` from {object}, and Flux could then destroy its data"),
                "keep the annotations that are there: add yours with a merge patch, or one by one at \
                 `/metadata/annotations/NAME`",
            ));
        }
    }
    Ok(())
}

fn check_limits(operation: &PatchOperation, body: &Value, budget: &mut usize) -> Result<(), Failure> {
    let value = match operation {
        PatchOperation::Add(add) => Some(&add.value),
        PatchOperation::Replace(replace) => Some(&replace.value),
        PatchOperation::Copy(copy) => body.pointer(copy.from.as_str()),
        PatchOperation::Move(moved) => body.pointer(moved.from.as_str()),
        PatchOperation::Remove(_) | PatchOperation::Test(_) => None,
    };
    let Some(value) = value else { return Ok(()) };
    if operation.path().count() + depth(value) > MAX_DEPTH {
        return Err(Failure::new(format!("the patch nests an object more than {MAX_DEPTH} levels deep"), "flatten it"));
    }
    spend(budget, value)
}

fn spend(budget: &mut usize, value: &Value) -> Result<(), Failure> {
    *budget = budget.saturating_sub(estimated_size(value));
    if *budget == 0 {
        let message = format!("the patches add more than {} MiB to the plane's objects", MAX_GROWTH >> 20);
        return Err(Failure::new(message, "copy less, or narrow their targets"));
    }
    Ok(())
}

/// Estimates the bytes that a value takes in memory. Maps and lists count only for their content, because a merge patch
/// mostly repeats those that the object already has.
fn estimated_size(value: &Value) -> usize {
    const BYTES_PER_VALUE: usize = 48;
    let inner: usize = match value {
        Value::String(text) => return BYTES_PER_VALUE + text.len(),
        Value::Array(items) => items.iter().map(estimated_size).sum(),
        Value::Object(map) => map.iter().map(|(key, value)| key.len() + estimated_size(value)).sum(),
        _ => 0,
    };
    inner.max(BYTES_PER_VALUE)
}

fn depth(value: &Value) -> usize {
    let fields = value.as_object().into_iter().flat_map(|map| map.values());
    fields.chain(object::items(value)).map(|inner| 1 + depth(inner)).max().unwrap_or(0)
}
