//! What one patch does to one object, and whether the object is still fit to apply.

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

/// What all patches together may add to a plane's objects, by [`weight`].
pub const MAX_GROWTH: usize = 64 << 20;
const MAX_DEPTH: usize = 64;
const NAMING: [&str; 4] = ["/apiVersion", "/kind", "/metadata/name", "/metadata/namespace"];
/// The kinds that nothing refers to by name, so that a patch may rename them.
const UNREFERENCED: [&str; 7] = [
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
                // These only name the object, unless an option lets them change it.
                let naming = [
                    ("", "apiVersion", false),
                    ("", "kind", options.allow_kind_change),
                    ("/metadata", "name", options.allow_name_change),
                    ("/metadata", "namespace", false),
                ];
                for (parent, key, _) in naming.into_iter().filter(|(.., changes)| !changes) {
                    body.pointer_mut(parent).and_then(Value::as_object_mut).map(|map| map.remove(key));
                }
                // kustomize reads the object's own labels and annotations as text.
                for block in ["labels", "annotations"] {
                    for entry in document.find(&Field::from("metadata").property(block)).map_or(&[][..], Node::entries)
                    {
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

    /// `room` is what is left of [`MAX_GROWTH`]. After a failure the object is half changed.
    pub fn apply(&self, object: &mut Object, room: &mut usize) -> Result<(), Failure> {
        let naming = |object: &Object| NAMING.map(|path| object.body.pointer(path).cloned());
        let (label, before, can_be_renamed) =
            (object.to_string(), naming(object), UNREFERENCED.contains(&object.kind()));
        let failed = |why: String| {
            Failure::new(format!("the patch does not apply to {label}: {why}"), "compare it with that object in out/")
        };
        match self {
            Self::Operations(operations) => {
                for (index, operation) in operations.iter().enumerate() {
                    let Some(operation) = operations::standard(operation, &object.body) else { continue };
                    make_room(&operation, &object.body, room)?;
                    json_patch::patch(&mut object.body, &[operation]).map_err(|mut error| {
                        error.operation = index;
                        failed(error.to_string())
                    })?;
                }
            }
            Self::Merge(patch) => {
                take(room, patch)?;
                let lists =
                    if kubernetes::is_built_in(object.api_version()) { Lists::PatchFirst } else { Lists::Replaced };
                merge::merge(&mut object.body, patch, lists).map_err(failed)?;
                // `$patch: replace` takes these away with the rest.
                for (path, value) in NAMING.into_iter().zip(&before) {
                    if let (Some(value), Ok(pointer), None) = (value, Pointer::parse(path), object.body.pointer(path)) {
                        pointer.assign(&mut object.body, value.clone()).map_err(|error| failed(error.to_string()))?;
                    }
                }
            }
            Self::Delete => {}
        }
        let after = naming(object);
        let is_named = after[..3].iter().all(|part| part.as_ref().is_some_and(Value::is_string));
        if after != before && !(can_be_renamed && is_named) {
            let help = "leave its kind, name and namespace alone, since other objects refer to them";
            return Err(Failure::new(format!("the patch renames {label}"), help));
        }
        Ok(())
    }
}

/// Checks an object that has been patched.
pub fn finish(object: &mut Object) -> Result<(), Failure> {
    kubernetes::quote_quantities(&mut object.body);
    kubernetes::validate(object).map_err(|why| {
        Failure::new(format!("the patch leaves {object} invalid: {why}"), "correct the patch, or narrow its `target`")
    })?;
    for (key, value) in flux::lifecycle_annotations(object.lifecycle) {
        if object.body["metadata"]["annotations"][&key] != value {
            return Err(Failure::new(
                format!("the patch takes `{key}: {value}` from {object}, and Flux could then destroy its data"),
                "keep the annotations that are there: add yours with a merge patch, or one by one at \
                 `/metadata/annotations/NAME`",
            ));
        }
    }
    Ok(())
}

fn make_room(operation: &PatchOperation, body: &Value, room: &mut usize) -> Result<(), Failure> {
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
    take(room, value)
}

fn take(room: &mut usize, value: &Value) -> Result<(), Failure> {
    *room = room.saturating_sub(weight(value));
    if *room == 0 {
        let message = format!("the patches add more than {} MiB to the plane's objects", MAX_GROWTH >> 20);
        return Err(Failure::new(message, "copy less, or narrow their targets"));
    }
    Ok(())
}

/// About the bytes that a value takes in memory. Its blocks are left out, since a merge patch mostly repeats those.
fn weight(value: &Value) -> usize {
    const EACH_VALUE: usize = 48;
    let inner: usize = match value {
        Value::String(text) => return EACH_VALUE + text.len(),
        Value::Array(items) => items.iter().map(weight).sum(),
        Value::Object(map) => map.iter().map(|(key, value)| key.len() + weight(value)).sum(),
        _ => 0,
    };
    inner.max(EACH_VALUE)
}

fn depth(value: &Value) -> usize {
    let fields = value.as_object().into_iter().flat_map(|map| map.values());
    fields.chain(object::items(value)).map(|inner| 1 + depth(inner)).max().unwrap_or(0)
}
