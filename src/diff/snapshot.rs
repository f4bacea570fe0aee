//! One render of an environment, as files and as objects.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::iter::Either;
use rayon::prelude::*;
use serde::Deserialize;
use serde_json::Value;

use crate::compiler::emit::{self, Tree};
use crate::compiler::history::LOCK_FILE;
use crate::compiler::{Compiled, handover};
use crate::kubernetes::object::{Lifecycle, Object, Stage, Unit, text};
use crate::model::managed;
use crate::syntax::yaml;

#[derive(Default)]
pub struct Snapshot {
    pub files: Tree,
    /// An object that is the same in two snapshots is shared by them.
    by_path: BTreeMap<String, Arc<Object>>,
    by_kind: BTreeMap<String, Vec<Arc<Object>>>,
    /// Files that should hold an object and do not, as after a merge with a conflict left in it.
    pub(super) unreadable: Vec<String>,
}

/// What makes a plane the same plane, whatever its environment is called.
#[derive(Clone, Deserialize)]
pub struct PlaneName {
    pub name: String,
    pub namespace: String,
}

impl Snapshot {
    pub fn of(compiled: Compiled) -> Self {
        let (files, paths) = (compiled.files(), emit::paths(&compiled.plane, &compiled.objects));
        let objects = paths.into_iter().zip(compiled.objects);
        Self::indexed(files, objects.flat_map(|(path, object)| with_embedded_jobs(path, object)).collect())
    }

    /// Reads files back. Those that `other` has too are not parsed again.
    pub fn read(files: Tree, other: &Self) -> Self {
        let read = |(path, content): (&String, &String)| {
            let unit = unit(path).filter(|_| !is_early_copy(path, &files))?;
            let known = other.by_path.get(path).filter(|_| other.files.get(path) == Some(content));
            let known = known.filter(|it| it.kind() != managed::KIND).map(|it| vec![(path.clone(), Arc::clone(it))]);
            let objects = known.or_else(|| Some(with_embedded_jobs(path.clone(), parse(content, unit)?)));
            Some(objects.map_or_else(|| Either::Right(path.clone()), Either::Left))
        };
        let (objects, unreadable): (Vec<_>, _) = files.par_iter().filter_map(read).partition_map(|either| either);
        Self { unreadable, ..Self::indexed(files, objects.into_iter().flatten().collect()) }
    }

    fn indexed(files: Tree, by_path: BTreeMap<String, Arc<Object>>) -> Self {
        let mut by_kind = BTreeMap::<_, Vec<_>>::new();
        by_path.values().for_each(|it| by_kind.entry(it.kind().to_owned()).or_default().push(Arc::clone(it)));
        Self { files, by_path, by_kind, unreadable: Vec::new() }
    }

    pub fn plane(&self) -> Option<PlaneName> {
        yaml::from_generated(self.files.get(LOCK_FILE)?).ok()
    }

    pub(super) fn objects(&self) -> impl Iterator<Item = &Object> + Clone {
        self.by_path.values().map(Arc::as_ref)
    }

    /// Each object with its file.
    pub(super) fn entries(&self) -> impl Iterator<Item = (&Object, &str)> {
        self.by_path.iter().map(|(path, object)| (object.as_ref(), path.as_str()))
    }

    pub(super) fn of_kind(&self, kind: &str) -> impl Iterator<Item = &Object> + use<'_> {
        self.by_kind.get(kind).into_iter().flatten().map(Arc::as_ref)
    }

    /// The Flux Kustomization that applies and prunes `object`. Those of `flux/` belong to the user's own.
    pub(super) fn owner(&self, object: &Object) -> Option<&Object> {
        let folder = format!("/{}", object.last_unit().path());
        let applies = |it: &&Object| it.unit == Unit::Flux && text(&it.body["spec"]["path"]).ends_with(&folder);
        self.of_kind("Kustomization").find(applies)
    }
}

/// The runner runs a ManagedService's Jobs where Flux otherwise would, so they count as if they had their files.
fn with_embedded_jobs(path: String, mut object: Object) -> Vec<(String, Arc<Object>)> {
    let file = |job: Object| (format!("{}/job-{}.yaml", job.unit.path(), job.stem), Arc::new(job));
    handover::extract_jobs(&mut object).into_iter().map(file).chain([(path, Arc::new(object))]).collect()
}

/// The unit of a file that holds an object.
fn unit(path: &str) -> Option<Unit> {
    match path.strip_suffix(".yaml")?.split('/').collect::<Vec<_>>().as_slice() {
        [.., "kustomization"] => None,
        ["infra", _] => Some(Unit::Infra),
        [folder, _] if folder.starts_with("infra-") => Some(Unit::infra(folder.strip_prefix("infra-"))),
        ["flux", _] => Some(Unit::Flux),
        [service, stage, _] => {
            // Another version of forgec may have stages that this one lacks.
            let stage = serde_json::from_value((*stage).into()).unwrap_or(Stage::Base);
            Some(Unit::Service((*service).to_owned(), stage))
        }
        _ => None,
    }
}

/// A mounted ConfigMap is listed in the first stage, which only creates it, and in the last, which owns it.
fn is_early_copy(path: &str, files: &Tree) -> bool {
    let folder = |stage: Stage| format!("/{}/configmap-", stage.name());
    path.contains(&folder(Stage::Base))
        && files.contains_key(&path.replace(&folder(Stage::Base), &folder(Stage::Finish)))
}

fn parse(content: &str, unit: Unit) -> Option<Object> {
    let body: Value = yaml::from_generated(content).ok()?;
    let name = body["metadata"]["name"].as_str().filter(|_| body["kind"].is_string())?;
    let is_hash = |suffix: &str| suffix.len() == 8 && suffix.bytes().all(|byte| byte.is_ascii_hexdigit());
    let may_be_hashed = matches!(text(&body["kind"]), "ConfigMap" | "Job" | "Backup");
    let stem = name.rsplit_once('-').filter(|(_, suffix)| may_be_hashed && is_hash(suffix)).map_or(name, |it| it.0);
    Some(Object { stem: stem.to_owned(), body, unit, lifecycle: Lifecycle::Ordinary })
}
