//! The Environment's patches, as kustomize would apply them.

mod target;

use serde::Deserialize;
use serde_json::Value;

use crate::diagnostic::{self, Code, Place, Report, secret};
use crate::field::Field;
use crate::object::{self, Lifecycle, Object, Unit};
use crate::parse::Spec;
use crate::source::Source;
use crate::spec::{Patch, Target};
use crate::yaml::{self, Kind, Node};
use crate::{kubernetes, merge};
use target::Selector;

/// Why a patch fails, and what to do.
struct Failure {
    field: &'static str,
    message: String,
    help: String,
}

enum Change {
    Operations(json_patch::Patch),
    Merge(Value),
    Delete,
}

/// `complete` says whether every service was built. If not, a patch may match nothing through no fault of its own.
pub fn patch(spec: &Spec, objects: &mut Vec<Object>, complete: bool, report: &mut Report) {
    for (index, patch) in spec.environment.spec.patches.iter().enumerate() {
        let field = Field::from("spec.patches").entry(index);
        let at = |name: &str| spec.environment_document.at(field.join(name));
        let body_field = if patch.path.is_some() { "path" } else { "patch" };
        for document in documents(spec, index, patch, &at, report) {
            if let Err(Failure { field, message, help }) = apply(patch.target.as_ref(), &document, objects, complete) {
                let field = if field == "target" && patch.target.is_some() { field } else { body_field };
                let on_secret = patch.target.as_ref().is_some_and(|target| target.kind.as_deref() == Some("Secret"))
                    || patch.patch.as_deref().is_some_and(secret::mentions_secret_object);
                report.add(Code::Patch, Place { private: on_secret, ..at(field) }, message, help);
            }
        }
    }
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
    read.map_err(|error| report.push(*error)).unwrap_or_default()
}

fn apply(target: Option<&Target>, document: &Node, objects: &mut Vec<Object>, complete: bool) -> Result<(), Failure> {
    let body = document.to_json();
    let own_target = target.is_none().then(|| target::named_by(&body)).flatten();
    let target = target.or(own_target.as_ref()).ok_or_else(|| {
        Failure::new("the patch does not say what it is for", "add a `target`, or give it `kind` and `metadata.name`")
    })?;
    let selector = Selector::new(target).map_err(|failure| Failure { field: "target", ..failure })?;
    let change = Change::new(document, body)?;
    if !objects.iter().any(|object| selector.matches(object)) {
        return if complete { Err(nothing_matches(target, objects)) } else { Ok(()) };
    }
    if matches!(change, Change::Delete) {
        if let Some(mounted) = objects.iter().find(|it| it.lifecycle == Lifecycle::Mounted && selector.matches(it)) {
            return Err(Failure::new(format!("the patch deletes {mounted}, which pods mount"), "narrow its `target`"));
        }
        if let Some(stage) = objects.iter().find(|it| it.unit == Unit::Flux && selector.matches(it)) {
            let message = format!("the patch deletes {stage}, and with it every object of that stage");
            return Err(Failure::new(message, "delete the objects themselves, or patch in `spec.suspend: true`"));
        }
        objects.retain(|object| !selector.matches(object));
    }
    for object in objects.iter_mut().filter(|object| selector.matches(object)) {
        *object = change.applied_to(object)?;
    }
    Ok(())
}

impl Change {
    fn new(document: &Node, mut body: Value) -> Result<Self, Failure> {
        match &document.kind {
            Kind::List(_) => json_patch::Patch::deserialize(&body).map(Self::Operations).map_err(|error| {
                Failure::new(
                    format!("this is not a JSON 6902 patch: {error}"),
                    "each item needs `op` and a `path` that starts with `/`",
                )
            }),
            Kind::Map(_) if body["$patch"] == "delete" => Ok(Self::Delete),
            Kind::Map(_) => {
                // These only name the object. With a `target`, kustomize ignores them too.
                for (parent, key) in
                    [("", "apiVersion"), ("", "kind"), ("/metadata", "name"), ("/metadata", "namespace")]
                {
                    body.pointer_mut(parent).and_then(Value::as_object_mut).map(|map| map.remove(key));
                }
                Ok(Self::Merge(body))
            }
            _ => Err(Failure::new("the patch is a single value", "write a list of operations, or part of an object")),
        }
    }

    fn applied_to(&self, original: &Object) -> Result<Object, Failure> {
        let mut object = original.clone();
        let failed = |why: String| {
            Failure::new(
                format!("the patch does not apply to {original}: {why}"),
                "compare it with that object in out/",
            )
        };
        match self {
            Self::Operations(operations) => {
                json_patch::patch(&mut object.body, operations).map_err(|it| failed(it.to_string()))?
            }
            Self::Merge(patch) => merge::merge(&mut object.body, patch).map_err(failed)?,
            Self::Delete => {}
        }
        let identity = |it: &Object| [it.api_version(), it.kind(), it.namespace(), it.name()].map(str::to_owned);
        if identity(&object) != identity(original) {
            let help = "leave its kind, name and namespace alone, since other objects refer to them";
            return Err(Failure::new(format!("the patch renames {original}"), help));
        }
        quote_quantities(&mut object.body);
        kubernetes::validate(&object).map_err(|why| {
            Failure::new(
                format!("the patch leaves {original} invalid: {why}"),
                "correct the patch, or narrow its `target`",
            )
        })?;
        Ok(object)
    }
}

/// Kubernetes takes `cpu: 2` for `cpu: "2"`, but its Rust types do not.
fn quote_quantities(body: &mut Value) {
    let quote = |value: &mut Value| {
        if value.is_number() {
            *value = value.to_string().into();
        }
    };
    object::walk_mut(body, &mut |key, value| match (key, value) {
        ("requests" | "limits", Value::Object(amounts)) => amounts.values_mut().for_each(quote),
        ("sizeLimit", value) => quote(value),
        _ => {}
    });
}

fn nothing_matches(target: &Target, objects: &[Object]) -> Failure {
    let of_kind = objects.iter().filter(|object| target.kind.as_deref().is_none_or(|kind| kind == object.kind()));
    let mut kinds: Vec<_> = objects.iter().map(Object::kind).collect();
    kinds.sort_unstable();
    kinds.dedup();
    let help = match (&target.kind, &target.name) {
        (Some(kind), _) if of_kind.clone().next().is_none() => diagnostic::suggest(kind, kinds.iter().copied()),
        (Some(_), Some(name)) if !of_kind.clone().any(|object| object.name() == name) => {
            diagnostic::suggest(name, of_kind.map(Object::name))
        }
        _ => "compare the target with the objects in out/; names are matched without their hash".to_owned(),
    };
    Failure { field: "target", ..Failure::new("the patch matches no object", help) }
}

impl Failure {
    fn new(message: impl Into<String>, help: impl Into<String>) -> Self {
        Self { field: "patch", message: message.into(), help: help.into() }
    }
}
