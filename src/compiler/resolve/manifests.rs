//! Reads the user's own objects, and puts each into the stage that its annotation names.

use serde_json::{Value, json};

use super::{Plane, resources};
use crate::compiler::parse::{STAGE_ANNOTATION, Spec};
use crate::kubernetes;
use crate::kubernetes::object::{Lifecycle, Object, Stage, Unit, text};
use crate::platform::kinds;
use crate::syntax::diagnostic::{self, Code, Diagnostic, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::schema::Document;

/// The stages of a service in which the user can put objects.
const STAGES: [Stage; 4] = [Stage::Base, Stage::Serve, Stage::Finish, Stage::Identity];
/// The metadata fields that `kubectl get -o yaml` adds. Applying them would fail, or tie the object to an old owner.
const SERVER_SET_METADATA: [&str; 7] =
    ["creationTimestamp", "generation", "managedFields", "ownerReferences", "resourceVersion", "selfLink", "uid"];
/// Kinds that hold data, or whose deletion also deletes objects that hold data.
const KEPT_KINDS: [&str; 4] = ["CustomResourceDefinition", "Namespace", "PersistentVolume", "PersistentVolumeClaim"];

pub struct UserManifest {
    pub object: Object,
    pub place: Place,
}

pub fn all(spec: &Spec, plane: &Plane, report: &mut Report) -> Vec<UserManifest> {
    spec.manifests.iter().filter_map(|document| read(document, spec, plane, report)).collect()
}

fn read(document: &Document, spec: &Spec, plane: &Plane, report: &mut Report) -> Option<UserManifest> {
    let mut body = document.root().to_json();
    // Diagnostics do not show a Secret's source line, because that one line may contain the whole Secret.
    let is_secret = body["kind"] == "Secret";
    let at = |field: Field| Place { private: is_secret, ..document.at(field) };
    let is_resource = body["metadata"]["annotations"].get(STAGE_ANNOTATION).is_none();
    let destination = if is_resource {
        resources::unit(&body, plane, &at).map(|unit| (unit, plane.namespace))
    } else {
        annotated_unit(&body, plane, &at)
    };
    let (unit, namespace) = match destination {
        Ok(destination) => destination,
        Err(problem) => {
            // If a service could not be resolved, its stages are missing, and that error has already been reported.
            if plane.services.len() == spec.declarations().count() {
                report.push(*problem);
            }
            return None;
        }
    };
    if !check_type_and_name(&body, &at, report) {
        return None;
    }
    let (api_version, kind) = (text(&body["apiVersion"]).to_owned(), text(&body["kind"]).to_owned());

    clean(&mut body);
    if let Unit::Service(service, Stage::Resources) = &unit {
        resources::complete(&mut body, plane, service);
    }
    let metadata = body["metadata"].as_object_mut()?;
    let written_namespace = metadata.remove("namespace").filter(|written| !written.is_null());
    let is_declared_cluster_scoped =
        written_namespace == Some(json!("")) && !kinds::is_known_to_be_namespaced(&api_version, &kind);
    if !kubernetes::is_cluster_scoped(&kind) && !is_declared_cluster_scoped {
        let namespace = written_namespace.filter(|written| written != "").unwrap_or(json!(namespace));
        metadata.insert("namespace".to_owned(), namespace);
    }
    let lifecycle = match (api_version.as_str(), kind.as_str()) {
        ("batch/v1", "Job") => Lifecycle::Immutable,
        (_, kind) if is_resource || KEPT_KINDS.contains(&kind) => Lifecycle::Kept,
        _ => Lifecycle::Ordinary,
    };
    let object = Object { stem: text(&body["metadata"]["name"]).to_owned(), body, unit, lifecycle };
    let place = at("metadata.name".into());
    let limit = kubernetes::name_limit(&object);
    let too_long = || format!("its name has more than {limit} characters");
    if let Some(why) = kubernetes::validate(&object).err().or((object.name().len() > limit).then(too_long)) {
        let help = match is_secret {
            true => "create it by other means, or add an ExternalSecret that reads its values from OpenBao",
            false => "correct the object",
        };
        report.add(Code::InvalidValue, place, format!("{object} cannot be rendered: {why}"), help);
        return None;
    }
    Some(UserManifest { object, place })
}

/// The unit that the object's annotation names, and the default namespace of that unit's objects.
fn annotated_unit<'a>(
    body: &Value,
    plane: &'a Plane,
    at: &impl Fn(Field) -> Place,
) -> Result<(Unit, &'a str), Box<Diagnostic>> {
    let (stage, units) = (text(&body["metadata"]["annotations"][STAGE_ANNOTATION]), units(plane));
    if let Some(found) = units.iter().find(|(unit, _)| unit.path() == stage) {
        return Ok(found.clone());
    }
    let paths: Vec<_> = units.iter().map(|(unit, _)| unit.path()).collect();
    let near = diagnostic::nearest(stage, paths.iter().map(String::as_str));
    let form = "write `infra`, or a service's folder in out/ and `/base`, `/serve`, `/finish` or `/identity`";
    Err(Box::new(Diagnostic {
        code: Code::InvalidValue,
        place: at(Field::from("metadata.annotations").entry(STAGE_ANNOTATION)),
        message: format!("the plane has no stage `{stage}`"),
        help: near.map_or(form.to_owned(), |near| format!("did you mean `{near}`?")),
    }))
}

/// Returns whether the object has a usable `apiVersion`, `kind` and name. If not, it reports the first problem.
fn check_type_and_name(body: &Value, at: &impl Fn(Field) -> Place, report: &mut Report) -> bool {
    let required = ["/apiVersion", "/kind", "/metadata/name"];
    if let Some(missing) = required.into_iter().find(|path| !body.pointer(path).is_some_and(Value::is_string)) {
        let field = missing[1..].replace('/', ".");
        report.add(Code::MissingField, at(field.as_str().into()), format!("an object needs `{field}`"), "add it");
        return false;
    }
    let (api_version, kind) = (text(&body["apiVersion"]), text(&body["kind"]));
    if let Some(corrected) = kinds::corrected_api_version(api_version, kind) {
        let message = format!("there is no {kind} in `{api_version}`");
        report.add(Code::Document, at("apiVersion".into()), message, format!("write `apiVersion: {corrected}`"));
        return false;
    }
    if let Some(corrected) = kinds::corrected_kind(api_version, kind) {
        let help = format!("did you mean `{corrected}`?");
        report.add(Code::Document, at("kind".into()), format!("unknown kind `{kind}`"), help);
        return false;
    }
    true
}

/// The units that the stage annotation can name, each with the default namespace of its objects.
fn units<'a>(plane: &'a Plane) -> Vec<(Unit, &'a str)> {
    let mut units = vec![(Unit::Infra, plane.namespace)];
    for service in &plane.services {
        if let Some(cluster) = service.cluster() {
            units.push((Unit::infra(Some(cluster)), &service.namespace));
        }
        for stage in STAGES {
            let namespace = if stage == Stage::Identity { plane.namespace } else { &service.namespace };
            units.push((Unit::Service(service.key().to_owned(), stage), namespace));
        }
    }
    units
}

fn clean(body: &mut Value) {
    for (block, keys) in [
        ("", &["status"][..]),
        ("/metadata", &SERVER_SET_METADATA),
        ("/metadata/annotations", &[STAGE_ANNOTATION, "kubectl.kubernetes.io/last-applied-configuration"]),
    ] {
        if let Some(fields) = body.pointer_mut(block).and_then(Value::as_object_mut) {
            fields.retain(|key, _| !keys.contains(&key.as_str()));
        }
    }
    kubernetes::quote_quantities(body);
}
