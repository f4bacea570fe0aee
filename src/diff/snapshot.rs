//! One render of an environment, as files and as objects.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::iter::Either;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::compiler::emit::{self, Tree};
use crate::compiler::history::{LOCK_FILE, Lock};
use crate::compiler::{Compiled, handover};
use crate::kubernetes::digest;
use crate::kubernetes::object::{Lifecycle, Object, Stage, Unit, text};
use crate::model::{Part, managed};
use crate::platform::flux;
use crate::syntax::yaml;

#[derive(Default)]
pub struct Snapshot {
    pub files: Tree,
    /// Two snapshots share an object that is the same in both.
    by_path: BTreeMap<String, Arc<Object>>,
    by_kind: BTreeMap<String, Vec<Arc<Object>>>,
    /// The files that should hold an object but cannot be parsed, for example because of an unresolved merge conflict.
    pub(super) unreadable: Vec<String>,
}

/// Identifies a plane, even after its environment is renamed.
#[derive(Clone, Deserialize)]
pub struct PlaneName {
    pub name: String,
    pub namespace: String,
}

impl Snapshot {
    pub fn of(compiled: Compiled) -> Self {
        let (files, paths) = (compiled.files(), emit::paths(&compiled.plane, &compiled.objects));
        let objects = paths.into_iter().zip(compiled.objects);
        Self::indexed(files, objects.flat_map(|(path, object)| as_compared(path, object)).collect())
    }

    /// Parses rendered files into objects. A file that is the same in `other` is not parsed again.
    pub fn read(files: Tree, other: &Self) -> Self {
        let read = |(path, content): (&String, &String)| {
            let unit = unit_of_file(path).filter(|_| !is_base_stage_copy(path, &files))?;
            let unchanged = other.by_path.get(path).filter(|_| other.files.get(path) == Some(content));
            let objects = match unchanged.filter(|object| object.kind() != managed::KIND) {
                Some(object) => Some(vec![(path.clone(), Arc::clone(object))]),
                None => parse(content, unit).map(|object| as_compared(path.clone(), object)),
            };
            Some(objects.map_or_else(|| Either::Right(path.clone()), Either::Left))
        };
        let (objects, unreadable): (Vec<_>, _) = files.par_iter().filter_map(read).partition_map(|either| either);
        Self { unreadable, ..Self::indexed(files, objects.into_iter().flatten().collect()) }
    }

    fn indexed(files: Tree, by_path: BTreeMap<String, Arc<Object>>) -> Self {
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        for object in by_path.values() {
            by_kind.entry(object.kind().to_owned()).or_default().push(Arc::clone(object));
        }
        Self { files, by_path, by_kind, unreadable: Vec::new() }
    }

    pub fn plane(&self) -> Option<PlaneName> {
        yaml::from_generated(self.files.get(LOCK_FILE)?).ok()
    }

    pub(super) fn lock(&self) -> Option<Lock> {
        yaml::from_generated(self.files.get(LOCK_FILE)?).ok()
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &Object> + Clone {
        self.by_path.values().map(Arc::as_ref)
    }

    /// Each object, with the path of its file.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&Object, &str)> {
        self.by_path.iter().map(|(path, object)| (object.as_ref(), path.as_str()))
    }

    pub(super) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.by_kind.get(kind).into_iter().flatten().map(Arc::as_ref)
    }

    /// The Flux Kustomization that applies and prunes `object`. The objects in `flux/` have none here, because the
    /// user's own Kustomization applies them.
    pub(super) fn owner(&self, object: &Object) -> Option<&Object> {
        let folder = format!("/{}", object.last_unit().path());
        let applies = |kustomization: &&Object| {
            kustomization.unit == Unit::Flux && text(&kustomization.body["spec"]["path"]).ends_with(&folder)
        };
        self.of_kind("Kustomization").find(applies)
    }
}

/// The runner runs the Jobs inside a ManagedService in place of Flux. So each of them is treated as if it had a file of
/// its own. The fingerprints of the stages are left out, because they only repeat the other changes.
fn as_compared(path: String, mut object: Object) -> Vec<(String, Arc<Object>)> {
    if let (Unit::Flux, Some(spec)) = (&object.unit, object.body.get_mut("spec")) {
        flux::remove_fingerprints(spec);
    }
    let file = |job: Object| (format!("{}/job-{}.yaml", job.unit.path(), job.stem), Arc::new(job));
    handover::extract_jobs(&mut object).into_iter().map(file).chain([(path, Arc::new(object))]).collect()
}

/// Returns `None` if the file at `path` holds no object.
fn unit_of_file(path: &str) -> Option<Unit> {
    match path.strip_suffix(".yaml")?.split('/').collect::<Vec<_>>().as_slice() {
        [.., "kustomization"] => None,
        ["infra", _] => Some(Unit::Infra),
        [folder, _] if folder.starts_with("infra-") => Some(Unit::infra(folder.strip_prefix("infra-"))),
        ["flux", _] => Some(Unit::Flux),
        ["platform", part, _] if Part::named(part).is_some() => Some(Unit::Platform((*part).to_owned())),
        [service, stage, _] => {
            // Another version of forgec may have stages that this one lacks.
            let stage = serde_json::from_value((*stage).into()).unwrap_or(Stage::Base);
            Some(Unit::Service((*service).to_owned(), stage))
        }
        _ => None,
    }
}

/// A mounted ConfigMap is listed twice. The `base` stage only creates it, and the `finish` stage owns it.
fn is_base_stage_copy(path: &str, files: &Tree) -> bool {
    let folder = |stage: Stage| format!("/{}/configmap-", stage.name());
    path.contains(&folder(Stage::Base))
        && files.contains_key(&path.replace(&folder(Stage::Base), &folder(Stage::Finish)))
}

fn parse(content: &str, unit: Unit) -> Option<Object> {
    let body: Value = yaml::from_generated(content).ok()?;
    let name = body["metadata"]["name"].as_str().filter(|_| body["kind"].is_string())?;
    let may_be_hashed = matches!(text(&body["kind"]), "ConfigMap" | "Job" | "Backup");
    let stem = match name.rsplit_once('-') {
        Some((stem, suffix)) if may_be_hashed && digest::is_short(suffix) => stem,
        _ => name,
    };
    Some(Object { stem: stem.to_owned(), body, unit, lifecycle: Lifecycle::Ordinary })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stem(kind: &str, name: &str) -> String {
        parse(&format!("kind: {kind}\nmetadata:\n  name: {name}\n"), Unit::Infra).unwrap().stem
    }

    #[test]
    fn only_a_kind_that_is_named_by_content_loses_its_hash() {
        assert_eq!(stem("ConfigMap", "nova-config-0123abcd"), "nova-config");
        assert_eq!(stem("ConfigMap", "nova-config"), "nova-config");
        assert_eq!(stem("Service", "nova-0123abcd"), "nova-0123abcd");
    }

    #[test]
    fn a_file_without_an_object_has_no_unit() {
        assert!(unit_of_file("nova/serve/kustomization.yaml").is_none());
        assert!(unit_of_file("README.md").is_none());
        assert!(unit_of_file("nova/serve/service.yaml") == Some(Unit::Service("nova".to_owned(), Stage::Serve)));
    }
}
