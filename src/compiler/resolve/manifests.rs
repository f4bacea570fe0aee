//! The user's own objects, each in the stage that its annotation names.

use serde_json::{Value, json};

use super::Plane;
use crate::compiler::parse::{STAGE_ANNOTATION, Spec};
use crate::kubernetes;
use crate::kubernetes::object::{Lifecycle, Object, Stage, Unit, text};
use crate::platform::kinds;
use crate::syntax::diagnostic::{self, Code, Place, Report};
use crate::syntax::field::Field;
use crate::syntax::schema::Document;

/// The stages of a service that are there for objects of any kind.
const STAGES: [Stage; 4] = [Stage::Base, Stage::Serve, Stage::Finish, Stage::Identity];
/// What `kubectl get -o yaml` adds to the metadata. Applying it would fail, or tie the object to an old owner.
const EXPORTED: [&str; 7] =
    ["creationTimestamp", "generation", "managedFields", "ownerReferences", "resourceVersion", "selfLink", "uid"];
/// Kinds that hold data, or whose removal deletes what does.
const KEPT: [&str; 4] = ["CustomResourceDefinition", "Namespace", "PersistentVolume", "PersistentVolumeClaim"];

pub struct UserManifest {
    pub object: Object,
    pub place: Place,
}

pub fn all(spec: &Spec, plane: &Plane, report: &mut Report) -> Vec<UserManifest> {
    spec.manifests.iter().filter_map(|document| read(document, spec, plane, report)).collect()
}

fn read(document: &Document, spec: &Spec, plane: &Plane, report: &mut Report) -> Option<UserManifest> {
    let mut body = document.root().to_json();
    // The line may hold all of a Secret.
    let is_secret = body["kind"] == "Secret";
    let at = |field: Field| Place { private: is_secret, ..document.at(field) };
    let stage = text(&body["metadata"]["annotations"][STAGE_ANNOTATION]).to_owned();
    let units = units(plane);
    let Some((unit, namespace)) = units.iter().find(|(unit, _)| unit.path() == stage).cloned() else {
        // A service that could not be resolved has an error of its own.
        if plane.services.len() == spec.declarations().count() {
            let paths: Vec<_> = units.iter().map(|(unit, _)| unit.path()).collect();
            let near = diagnostic::nearest(&stage, paths.iter().map(String::as_str));
            let form = "write `infra`, or a service's folder in out/ and `/base`, `/serve`, `/finish` or `/identity`";
            let help = near.map_or(form.to_owned(), |near| format!("did you mean `{near}`?"));
            let place = at(Field::from("metadata.annotations").entry(STAGE_ANNOTATION));
            report.add(Code::InvalidValue, place, format!("the plane has no stage `{stage}`"), help);
        }
        return None;
    };
    if let Some(missing) = ["/apiVersion", "/kind", "/metadata/name"]
        .into_iter()
        .find(|path| !body.pointer(path).is_some_and(Value::is_string))
    {
        let field = missing[1..].replace('/', ".");
        report.add(Code::MissingField, at(field.as_str().into()), format!("an object needs `{field}`"), "add it");
        return None;
    }
    let (api_version, kind) = (text(&body["apiVersion"]).to_owned(), text(&body["kind"]).to_owned());
    if let Some(right) = kinds::corrected_api_version(&api_version, &kind) {
        let message = format!("there is no {kind} in `{api_version}`");
        report.add(Code::Document, at("apiVersion".into()), message, format!("write `apiVersion: {right}`"));
        return None;
    }
    if let Some(right) = kinds::corrected_kind(&api_version, &kind) {
        report.add(
            Code::Document,
            at("kind".into()),
            format!("unknown kind `{kind}`"),
            format!("did you mean `{right}`?"),
        );
        return None;
    }

    clean(&mut body);
    let metadata = body["metadata"].as_object_mut()?;
    let own_namespace = metadata.remove("namespace").filter(|own| !own.is_null());
    let has_none = own_namespace == Some(json!("")) && !kinds::is_known_to_be_namespaced(&api_version, &kind);
    if !kubernetes::is_cluster_scoped(&kind) && !has_none {
        metadata.insert("namespace".to_owned(), own_namespace.filter(|own| own != "").unwrap_or(json!(namespace)));
    }
    let lifecycle = match (api_version.as_str(), kind.as_str()) {
        ("batch/v1", "Job") => Lifecycle::Immutable,
        (_, kind) if KEPT.contains(&kind) => Lifecycle::Kept,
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

/// Each unit that can be named, with the namespace that its objects have by default.
fn units<'a>(plane: &'a Plane) -> Vec<(Unit, &'a str)> {
    let mut units = vec![(Unit::Infra, plane.namespace)];
    for service in &plane.services {
        if let Some(cluster) = service.spec.cluster() {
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
        ("/metadata", &EXPORTED),
        ("/metadata/annotations", &[STAGE_ANNOTATION, "kubectl.kubernetes.io/last-applied-configuration"]),
    ] {
        if let Some(fields) = body.pointer_mut(block).and_then(Value::as_object_mut) {
            fields.retain(|key, _| !keys.contains(&key.as_str()));
        }
    }
    kubernetes::quote_quantities(body);
}
