//! What cannot change in place is named by its content.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde_json::Value;

use crate::digest;
use crate::object::{self, Lifecycle, Object, text};

/// Hashes come after patches, so that a patched Job is a new Job.
pub fn add_hashes(objects: &mut [Object]) {
    let rename = |object: &mut Object| {
        let content = json(&object.body["data"]) + &json(&object.body["binaryData"]);
        let name = digest::suffixed(&object.stem, &digest::short(&content), 253);
        object.body["metadata"]["name"] = name.as_str().into();
        ((object.namespace().to_owned(), object.stem.clone()), name)
    };
    let mounted = objects.par_iter_mut().filter(|object| object.lifecycle == Lifecycle::Mounted);
    let renamed: BTreeMap<_, _> = mounted.map(rename).collect();
    objects.par_iter_mut().for_each(|object| {
        let namespace = object.namespace().to_owned();
        object::walk_mut(&mut object.body, &mut |key, reference| {
            if matches!(key, "configMap" | "configMapRef" | "configMapKeyRef")
                && let Some(name) = renamed.get(&(namespace.clone(), text(&reference["name"]).to_owned()))
            {
                reference["name"] = name.as_str().into();
            }
        });
        if object.lifecycle == Lifecycle::Immutable {
            let hash = digest::short(&json(&object.body["spec"]));
            // An operator may name a CronJob after its own object.
            let limit = if object.kind() == "Job" { 63 } else { 52 };
            object.body["metadata"]["name"] = digest::suffixed(&object.stem, &hash, limit).into();
        }
    });
}

/// The same text as `Display` gives, in half the time.
fn json(value: &Value) -> String {
    serde_json::to_string(value).unwrap_or_default()
}
