//! Applies the Environment's patches in the same way as kustomize.

mod change;
mod operations;
mod target;

use std::collections::{BTreeMap, BTreeSet};

use crate::compiler::parse::Spec;
use crate::kubernetes::object::{Lifecycle, Object, Unit};
use crate::model::{Patch, Target};
use crate::syntax::diagnostic::{self, Code, Place, Report, secret};
use crate::syntax::field::Field;
use crate::syntax::source::Source;
use crate::syntax::yaml::{self, Node};
use change::{Change, MAX_GROWTH};
use target::Selector;

/// Why a patch fails, and what to do.
struct Failure {
    field: &'static str,
    message: String,
    help: String,
}

/// One document of a patch.
struct Step {
    /// The patch's index in `spec.patches`.
    index: usize,
    change: Change,
}

/// An object, and the steps that have changed it.
struct Patched {
    object: Object,
    /// The object before any patch. It is `None` until a patch matches the object.
    original: Option<Object>,
    /// The indices of the steps that were applied to it.
    steps: Vec<usize>,
}

/// `all_built` says whether every service was built. If one was not, a correct patch may match nothing, so that is not
/// reported.
///
/// Each object is checked once, after its last patch, so that the work grows linearly with the patches.
pub fn patch(spec: &Spec, objects: &mut Vec<Object>, all_built: bool, report: &mut Report) {
    let mut patched_objects: Vec<_> =
        objects.drain(..).map(|object| Patched { object, original: None, steps: Vec::new() }).collect();
    let (mut steps, mut failures, mut budget) = (Vec::new(), BTreeMap::new(), MAX_GROWTH);
    for (index, patch) in spec.environment.spec.patches.iter().enumerate() {
        let at = |name: &str| spec.environment_document.at(Field::from("spec.patches").entry(index).join(name));
        for document in documents(spec, index, patch, &at, report) {
            let applied = select(patch, &document, &patched_objects, all_built).and_then(|(selector, change)| {
                steps.push(Step { index, change });
                apply(&selector, &steps, &mut patched_objects, &mut budget)
            });
            if let Err(failure) = applied {
                failures.entry(index).or_insert(failure);
            }
        }
        if budget == 0 {
            break;
        }
    }
    for patched in patched_objects.iter_mut().filter(|patched| patched.original.is_some()) {
        if let Err(failure) = change::validate(&mut patched.object) {
            let (index, failure) = patched.revert_invalid_steps(&steps, failure);
            failures.entry(index).or_insert(failure);
        }
    }
    for (index, failure) in name_collisions(&patched_objects, &steps) {
        failures.entry(index).or_insert(failure);
    }
    objects.extend(patched_objects.into_iter().map(|patched| patched.object));
    for (index, failure) in failures {
        failure.report(spec, index, report);
    }
}

/// Finds the objects that were renamed to the name of another object. The error goes to the last patch of each.
fn name_collisions(patched_objects: &[Patched], steps: &[Step]) -> Vec<(usize, Failure)> {
    let mut failures = Vec::new();
    for patched in patched_objects {
        let (Some(original), Some(last_step)) = (&patched.original, patched.steps.last()) else { continue };
        let identity = patched.object.identity();
        let is_renamed = original.identity() != identity;
        if is_renamed && patched_objects.iter().filter(|other| other.object.identity() == identity).count() > 1 {
            let failure = Failure::new(format!("{} would be rendered twice", patched.object), "narrow its `target`");
            failures.push((steps[*last_step].index, failure));
        }
    }
    failures
}

fn documents(spec: &Spec, index: usize, patch: &Patch, at: &impl Fn(&str) -> Place, report: &mut Report) -> Vec<Node> {
    let read = match (&patch.patch, &patch.path) {
        (Some(inline), None) => yaml::read(&Source::new("", inline)).map_err(|mut error| {
            error.message = format!("line {} of the patch: {}", error.place.span.position().0, error.message);
            error.place = Place { private: error.place.private, ..at("patch") };
            error
        }),
        (None, Some(_)) => match spec.patch_files.get(&index) {
            Some(source) => yaml::read(source),
            None => return Vec::new(),
        },
        _ => {
            report.add(Code::Patch, at(""), "a patch needs exactly one of `patch` and `path`", "give one of the two");
            return Vec::new();
        }
    };
    if read.as_ref().is_ok_and(Vec::is_empty) {
        report.add(Code::Patch, at(""), "the patch is empty", "write it, or remove this entry");
    }
    read.unwrap_or_else(|error| {
        report.push(*error);
        Vec::new()
    })
}

fn select(
    patch: &Patch,
    document: &Node,
    patched_objects: &[Patched],
    all_built: bool,
) -> Result<(Selector, Change), Failure> {
    let (target, body) = (patch.target.as_ref(), document.to_json());
    let implied_target = target.is_none().then(|| target::named_by(&body)).flatten();
    let target = target.or(implied_target.as_ref()).ok_or_else(|| {
        Failure::new("the patch does not say what it is for", "add a `target`, or give it `kind` and `metadata.name`")
    })?;
    let selector = Selector::new(target).map_err(|failure| Failure { field: "target", ..failure })?;
    let change = Change::new(document, body, patch.options)?;
    let objects: Vec<_> = patched_objects.iter().map(|patched| &patched.object).collect();
    let mut matched = objects.iter().filter(|object| selector.matches(object)).peekable();
    if all_built && matched.peek().is_none() {
        return Err(nothing_matches(target, &objects));
    }
    if matches!(change, Change::Delete) {
        for object in matched {
            check_deletable(object)?;
        }
    }
    Ok((selector, change))
}

fn check_deletable(object: &Object) -> Result<(), Failure> {
    if object.lifecycle == Lifecycle::Mounted {
        return Err(Failure::new(format!("the patch deletes {object}, which pods mount"), "narrow its `target`"));
    }
    if object.unit == Unit::Flux {
        let message = format!("the patch deletes {object}, and with it every object of that stage");
        return Err(Failure::new(message, "delete the objects themselves, or patch in `spec.suspend: true`"));
    }
    Ok(())
}

/// Applies the last of `steps`.
fn apply(
    selector: &Selector,
    steps: &[Step],
    patched_objects: &mut Vec<Patched>,
    budget: &mut usize,
) -> Result<(), Failure> {
    let last = steps.len() - 1;
    if matches!(steps[last].change, Change::Delete) {
        patched_objects.retain(|patched| !selector.matches(&patched.object));
    }
    for patched in patched_objects.iter_mut().filter(|patched| selector.matches(&patched.object)) {
        patched.original.get_or_insert_with(|| patched.object.clone());
        if let Err(failure) = steps[last].change.apply(&mut patched.object, budget) {
            patched.object = patched.replay(patched.steps.len(), steps);
            return Err(failure);
        }
        patched.steps.push(last);
    }
    Ok(())
}

impl Patched {
    /// Rebuilds the object from its first `count` steps. Each of them has succeeded before, so errors are ignored.
    fn replay(&self, count: usize, steps: &[Step]) -> Object {
        let (mut object, mut budget) = (self.original.as_ref().unwrap_or(&self.object).clone(), MAX_GROWTH);
        for step in &self.steps[..count] {
            let _ = steps[*step].change.apply(&mut object, &mut budget);
        }
        object
    }

    /// Finds the patch that made the object invalid, and reverts it and all later patches.
    fn revert_invalid_steps(&mut self, steps: &[Step], last_failure: Failure) -> (usize, Failure) {
        let counts: Vec<_> = (1..self.steps.len()).collect();
        let valid_count = counts.partition_point(|count| change::validate(&mut self.replay(*count, steps)).is_ok());
        let failure = change::validate(&mut self.replay(self.steps.len().min(valid_count + 1), steps)).err();
        self.object = self.replay(valid_count, steps);
        (self.steps.get(valid_count).map_or(0, |step| steps[*step].index), failure.unwrap_or(last_failure))
    }
}

fn nothing_matches(target: &Target, objects: &[&Object]) -> Failure {
    let of_kind = objects.iter().filter(|object| target.kind.as_deref().is_none_or(|kind| kind == object.kind()));
    let mut kinds: Vec<_> = objects.iter().map(|object| object.kind()).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let help = match (&target.kind, &target.name) {
        (Some(kind), _) if of_kind.clone().next().is_none() => diagnostic::suggest(kind, kinds.iter().copied()),
        (Some(kind), _) if !of_kind.clone().any(|object| target::has_api_version(target, object)) => {
            let versions: BTreeSet<_> = of_kind.map(|object| format!("`{}`", object.api_version())).collect();
            format!("a {kind} here has the API version {}", Vec::from_iter(versions).join(" or "))
        }
        (Some(_), Some(name)) if !of_kind.clone().any(|object| object.name() == name) => {
            diagnostic::suggest(name, of_kind.map(|object| object.name()))
        }
        _ => "compare the target with the objects in out/; names are matched without their hash".to_owned(),
    };
    Failure { field: "target", ..Failure::new("the patch matches no object", help) }
}

impl Failure {
    fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { field: "patch", message: message.into(), help: help.into() }
    }

    fn report(self, spec: &Spec, index: usize, report: &mut Report) {
        let patch = &spec.environment.spec.patches[index];
        let body = if patch.path.is_some() { "path" } else { "patch" };
        let field = if self.field == "target" && patch.target.is_some() { "target" } else { body };
        let place = spec.environment_document.at(Field::from("spec.patches").entry(index).join(field));
        let targets_secret = patch.target.as_ref().is_some_and(|target| target.kind.as_deref() == Some("Secret"))
            || patch.patch.as_deref().is_some_and(secret::mentions_secret_object);
        report.add(Code::Patch, Place { private: targets_secret, ..place }, self.message, self.help);
    }
}
