//! The pipeline: inputs in, files and diagnostics out, with no I/O between.

use std::collections::BTreeSet;
use std::path::Path;

use rayon::prelude::*;
use serde_json::json;

use crate::descriptor::Catalog;
use crate::diagnostic::Report;
use crate::diff::Snapshot;
use crate::emit::{self, Part, Tree};
use crate::history::{self, History, Identity, LOCK_FILE, Lock, Standing};
use crate::object::Object;
use crate::parse::{self, Inputs};
use crate::resolve::{self, Plane, Service};
use crate::spec::{ControlPlane, Environment, ServiceSpec};
use crate::{build, check, effective, handover, name, options, patch, schema, validate};

/// A plane that passed every check. Only this can be turned into output.
pub struct Compiled<'a> {
    pub plane: Plane<'a>,
    pub objects: Vec<Object>,
    /// The environment's old name, if this change renames it.
    pub former_name: Option<String>,
    lock: Lock,
}

pub struct Compilation<T> {
    /// Absent if there are errors.
    pub result: Option<T>,
    /// Absent if the plane's name and namespace are not known.
    pub standing: Option<Standing>,
    pub report: Report,
}

/// Derives the schemas that every compilation needs first, while the project and git are read.
pub fn warm_up() {
    schema::shared_json_of::<Environment>();
    schema::shared_json_of::<ControlPlane>();
    schema::shared_json_of::<ServiceSpec>();
}

/// Compiles one environment, and hands the result to `take` unless there are errors.
///
/// Each step goes on with whatever the earlier ones could save, so that one run reports every problem.
pub fn compile<T>(
    inputs: &Inputs,
    history: &History,
    catalog: &Catalog,
    take: impl FnOnce(Compiled) -> T,
) -> Compilation<T> {
    let mut compilation = run(inputs, history, catalog, take);
    if let Some(name) = inputs.name {
        let is_inherited =
            |path: &str| path.starts_with("environments/") && !Path::new(path).starts_with(&inputs.location);
        compilation.report.inherited_by(name, is_inherited);
    }
    compilation
}

fn run<T>(inputs: &Inputs, history: &History, catalog: &Catalog, take: impl FnOnce(Compiled) -> T) -> Compilation<T> {
    let mut report = Report::default();
    let read_lock = || inputs.name.map(|name| history.read_ahead(name));
    let (Some(spec), _) = rayon::join(|| parse::parse(inputs, catalog, &mut report), read_lock) else {
        return Compilation { result: None, standing: None, report };
    };
    // The next steps leave a core free.
    rayon::spawn(emit::warm_up);
    let previous = history.previous(&spec, &mut report);
    history::floor(&spec, previous, &mut report);
    check::check(inputs, &spec, &mut report);
    let plane = resolve::resolve(&spec, &mut report);
    options::check(&spec, &plane, &mut report);
    let complete = !report.has_errors();

    let (mut objects, facts) = rayon::join(|| build::build(&plane), || history::facts(&spec, &plane));
    let lock = || Lock::new(&spec, &plane, &objects, &facts);
    let (is_valid, lock) = rayon::join(|| validate::objects(&spec, &plane, &objects, &mut report), lock);
    if is_valid && !spec.environment.spec.patches.is_empty() {
        let built = objects.clone();
        patch::patch(&spec, &mut objects, complete, &mut report);
        effective::check_patches(&plane, &built, &objects, &mut report);
    }
    effective::check_pods(&plane, &objects, &mut report);
    validate::images(&spec, &objects, &mut report);
    name::add_hashes(&mut objects);
    handover::fold(&spec, &mut objects, &mut report);
    validate::limits(&spec, &objects, &mut report);
    history::judge(&spec, &plane, previous, &lock, &facts, &mut report);
    let standing = Standing::new(&spec, &plane);
    let report = spec.respell(report);
    let former_name = history.former_name(&Identity::new(&spec)).cloned();
    let result = (!report.has_errors()).then(|| take(Compiled { plane, objects, former_name, lock }));
    Compilation { result, standing, report }
}

impl Compiled<'_> {
    pub fn parts(&self) -> Vec<Part<'_>> {
        let mut parts = emit::parts(&self.plane, &self.objects);
        parts.insert(0, Box::new(|| Tree::from([(LOCK_FILE.to_owned(), emit::yaml_file(&json!(self.lock)))])));
        parts
    }

    pub fn snapshot(self) -> Snapshot {
        let files = self.parts().into_par_iter().flat_map_iter(|part| part()).collect();
        Snapshot::new(files, emit::paths(&self.plane, &self.objects).into_iter().zip(self.objects))
    }

    pub fn effective_config(&self, service: &Service, workload: &str) -> Vec<effective::Entry> {
        effective::entries(service, workload, &build::build(&self.plane), &self.objects)
    }

    pub fn stream(self) -> String {
        emit::stream(&self.objects)
    }

    pub fn images(self) -> BTreeSet<String> {
        emit::images(self.objects.iter())
    }
}
