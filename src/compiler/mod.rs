//! The pipeline, which turns an environment's files into objects, files and diagnostics.
//!
//! It does no I/O, and knows no service by name. What it knows of an operator comes from `platform`.

// The steps, in order. A step may use only those that are listed before it.
pub mod parse;

mod check;

pub mod resolve;

mod options;

mod generate;

mod validate;

mod patch;

pub mod effective;

mod name;

pub mod handover;

mod fingerprint;

pub mod history;

pub mod emit;

use std::path::Path;

use serde_json::json;

use crate::kubernetes::object::Object;
use crate::model::descriptor::Catalog;
use crate::syntax::diagnostic::Report;
use emit::Tree;
use history::{History, Identity, LOCK_FILE, Lock, PlaneSummary};
use parse::{Inputs, Linked, Spec};
use resolve::{Plane, Service};

/// A plane that passed every check. Only this can be turned into output.
pub struct Compiled<'a> {
    pub plane: Plane<'a>,
    pub objects: Vec<Object>,
    /// The environment's old name, if this change renames it.
    pub former_name: Option<String>,
    lock: Lock,
}

pub struct Compilation<T> {
    /// This is absent if there are errors.
    pub result: Option<T>,
    /// This is absent if the plane's name and namespace are not known.
    pub summary: Option<PlaneSummary>,
    pub report: Report,
}

/// Compiles one environment, and hands the result to `use_result` unless there are errors.
///
/// Each step goes on with whatever the earlier ones could save, so that one run reports every problem.
pub fn compile<T>(
    inputs: &Inputs,
    history: &History,
    catalog: &Catalog,
    use_result: impl FnOnce(Compiled) -> T,
) -> Compilation<T> {
    let mut report = Report::default();
    let (mut result, mut summary) = (None, None);
    if let Some(spec) = parse::parse(inputs, catalog, &mut report) {
        let linked = parse::linked(inputs, &spec, catalog, &mut report);
        let compiled = run_steps(inputs, &spec, &linked, history, &mut report);
        summary = PlaneSummary::new(&spec, &compiled.plane);
        report = spec.with_written_field_names(report);
        if !report.has_errors() {
            result = Some(use_result(compiled));
        }
    }
    if let Some(name) = inputs.name {
        let is_inherited =
            |path: &str| path.starts_with("environments/") && !Path::new(path).starts_with(&inputs.location);
        report.note_inheriting_environment(name, is_inherited);
    }
    Compilation { result, summary, report }
}

fn run_steps<'a>(
    inputs: &Inputs,
    spec: &'a Spec,
    linked: &'a Linked,
    history: &History,
    report: &mut Report,
) -> Compiled<'a> {
    let previous_lock = history.previous(spec, report);
    history::floor(spec, previous_lock, report);
    check::check(inputs, spec, linked, report);
    let plane = resolve::resolve(spec, linked, report);
    options::check(spec, &plane, report);
    let is_complete = !report.has_errors();

    let (mut objects, facts) = rayon::join(|| generate::objects(&plane), || history::facts(spec, linked, &plane));
    let lock = Lock::new(spec, &plane, &objects, &facts);
    let is_valid = validate::objects(spec, &plane, &objects, report);
    if is_valid && !spec.environment.spec.patches.is_empty() {
        let unpatched = objects.clone();
        patch::patch(spec, &mut objects, is_complete, report);
        effective::check_patches(&plane, &unpatched, &objects, report);
    }
    effective::check_pods(&plane, &objects, report);
    validate::images(spec, &objects, report);
    name::add_hashes(&mut objects);
    handover::embed_jobs(spec, &mut objects, report);
    fingerprint::add_to_stages(&mut objects, |kustomization| generate::stage_of(&plane, kustomization));
    validate::limits(spec, &objects, report);
    history::check(spec, &plane, previous_lock, &lock, &facts, report);
    history.check_regions(spec, linked, &plane, previous_lock, report);

    let former_name = history.former_name(&Identity::new(spec)).cloned();
    Compiled { plane, objects, former_name, lock }
}

impl Compiled<'_> {
    /// The files of `out/<env>/`.
    pub fn files(&self) -> Tree {
        let mut files = emit::files(&self.plane, &self.objects);
        files.insert(LOCK_FILE.to_owned(), emit::yaml_file(&json!(self.lock)));
        files
    }

    pub fn effective_config(&self, service: &Service, workload: &str) -> Vec<effective::Entry> {
        effective::entries(service, workload, &generate::objects(&self.plane), &self.objects)
    }
}
