//! Lets a stage wait for the contents of an earlier stage, and not for a revision of the whole repository.
//!
//! A stage's fingerprint is a hash of the work that must be done before later stages may go on. It stands in the path of
//! the stage's Kustomization, and in the `readyExpr` of each stage that waits for it. A commit that changes no
//! fingerprint waits for nothing. A commit that changes one removes the old path, so that Flux cannot apply the new
//! files under the old Kustomization.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::kubernetes::digest;
use crate::kubernetes::object::{Object, Stage, Unit, items, text};
use crate::platform::{flux, images};

/// This step comes last, because the patches and the hashes in names change what a stage holds.
pub fn add_to_stages(objects: &mut [Object], unit_of: impl Fn(&Object) -> Option<Unit>) {
    let stages = objects.iter().filter_map(|object| Some((object.name(), (unit_of(object)?, object))));
    let graph = Graph { stages: stages.collect(), objects };
    let fingerprints = graph.fingerprints();

    for kustomization in objects.iter_mut().filter(|object| object.unit == Unit::Flux) {
        let own = fingerprints.get(kustomization.name());
        let Some(spec) = kustomization.body.get_mut("spec") else { continue };
        if let Some(fingerprint) = own {
            spec["path"] = flux::with_fingerprint(text(&spec["path"]), fingerprint).into();
        }
        for dependency in spec.get_mut("dependsOn").and_then(Value::as_array_mut).into_iter().flatten() {
            if flux::waits_for_contents(dependency) {
                // If a patch has changed the path of either stage, this becomes an ordinary dependency.
                let awaited = own.and(fingerprints.get(text(&dependency["name"])));
                flux::wait_for_fingerprint(dependency, awaited.map(String::as_str));
            }
        }
    }
}

struct Graph<'a> {
    /// The unit and the Kustomization of each stage, by name.
    stages: BTreeMap<&'a str, (Unit, &'a Object)>,
    objects: &'a [Object],
}

impl<'a> Graph<'a> {
    /// The fingerprint of each stage that waits for another's contents, or whose contents are waited for.
    fn fingerprints(&self) -> BTreeMap<String, String> {
        let mut fingerprints = BTreeMap::new();
        for name in self.stages.keys().filter(|name| !self.stages_it_waits_for(name).is_empty()) {
            self.add(name, &mut fingerprints);
        }
        fingerprints
    }

    fn add(&self, name: &str, fingerprints: &mut BTreeMap<String, String>) {
        if fingerprints.contains_key(name) {
            return;
        }
        // A patch can make stages wait for each other, and this entry ends such a cycle.
        fingerprints.insert(name.to_owned(), String::new());
        let mut contents = self.work_of(&self.stages[name].0);
        for earlier in self.stages_it_waits_for(name) {
            self.add(earlier, fingerprints);
            contents += &fingerprints[earlier];
        }
        fingerprints.insert(name.to_owned(), digest::short(&contents));
    }

    fn stages_it_waits_for(&self, name: &str) -> Vec<&'a str> {
        let dependencies = items(&self.stages[name].1.body["spec"]["dependsOn"]).iter();
        let names = dependencies.filter(|entry| flux::waits_for_contents(entry)).map(|entry| text(&entry["name"]));
        names.filter(|name| self.stages.contains_key(name)).collect()
    }

    /// The text that a stage's fingerprint hashes: all of its objects, or only the images for `serve`. So a change of
    /// replicas or of config makes no stage wait.
    fn work_of(&self, unit: &Unit) -> String {
        let objects = self.objects.iter().filter(|object| object.unit == *unit);
        if unit.stage() == Some(Stage::Serve) {
            objects.flat_map(images::references).collect()
        } else {
            objects.map(|object| object.body.to_string()).collect()
        }
    }
}
