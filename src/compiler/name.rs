//! Names by its content what cannot change in place: Jobs, Backups and mounted ConfigMaps.

use std::collections::BTreeMap;

use rayon::prelude::*;

use crate::kubernetes::digest;
use crate::kubernetes::object::{self, Lifecycle, Object, text};

/// The new name of each ConfigMap, by its namespace and its name without the hash.
type Renames = BTreeMap<(String, String), String>;

/// This step comes after the patches, so that a patched Job is a new Job.
pub fn add_hashes(objects: &mut [Object]) {
    let rename = |config_map: &mut Object| {
        let content = format!("{}{}", config_map.body["data"], config_map.body["binaryData"]);
        add_hash(config_map, &content, 253);
        ((config_map.namespace().to_owned(), config_map.stem.clone()), config_map.name().to_owned())
    };
    let renames = objects.par_iter_mut().filter(|object| object.lifecycle == Lifecycle::Mounted).map(rename).collect();
    objects.par_iter_mut().for_each(|object| {
        update_references(object, &renames);
        if object.lifecycle == Lifecycle::Immutable {
            // An operator may name a CronJob after its own object, and a CronJob's name is limited to 52 characters.
            let limit = if object.kind() == "Job" { 63 } else { 52 };
            add_hash(object, &object.body["spec"].to_string(), limit);
        }
    });
}

fn add_hash(object: &mut Object, content: &str, limit: usize) {
    object.body["metadata"]["name"] = digest::suffixed(&object.stem, &digest::short(content), limit).into();
}

fn update_references(object: &mut Object, renames: &Renames) {
    let namespace = object.namespace().to_owned();
    object::walk_mut(&mut object.body, &mut |key, reference| {
        if matches!(key, "configMap" | "configMapRef" | "configMapKeyRef")
            && let Some(name) = renames.get(&(namespace.clone(), text(&reference["name"]).to_owned()))
        {
            reference["name"] = name.as_str().into();
        }
    });
}
