//! The OpenStack resources that an environment declares as K-ORC's objects, such as flavors and subnets.

use serde_json::{Value, json};

use super::{Plane, Service};
use crate::compiler::parse::STAGE_ANNOTATION;
use crate::kubernetes::object::{Stage, Unit, text};
use crate::model::CloudCredentialsRef;
use crate::platform::korc;
use crate::syntax::diagnostic::{self, Code, Diagnostic, Place};
use crate::syntax::field::Field;

/// The `resources` stage of the service whose API serves the object's kind.
pub fn unit(body: &Value, plane: &Plane, at: &impl Fn(Field) -> Place) -> Result<Unit, Box<Diagnostic>> {
    let refuse =
        |code, field: &str, message, help| Box::new(Diagnostic { code, place: at(field.into()), message, help });
    let kind = text(&body["kind"]);
    if body["metadata"]["namespace"].as_str().is_some_and(|namespace| namespace != plane.namespace) {
        let message = format!("the administrator's login is in the namespace `{}`", plane.namespace);
        return Err(refuse(Code::InvalidValue, "metadata.namespace", message, "leave the namespace out".to_owned()));
    }
    if !body["spec"].is_object() {
        return Err(refuse(Code::MissingField, "spec", format!("a {kind} needs a `spec`"), "add it".to_owned()));
    }
    let server =
        plane.services.iter().find(|service| service.folder.header.resources.iter().any(|known| known == kind));
    if let Some(service) = server {
        return Ok(Unit::Service(service.key().to_owned(), Stage::Resources));
    }
    let known = plane.services.iter().flat_map(|service| &service.folder.header.resources);
    let help = match diagnostic::nearest(kind, known.map(String::as_str)) {
        Some(near) => format!("did you mean `{near}`?"),
        None => {
            format!("add the service that has such resources, or name a stage in the annotation `{STAGE_ANNOTATION}`")
        }
    };
    Err(refuse(Code::MissingService, "kind", format!("no service of the plane has resources of kind `{kind}`"), help))
}

/// Makes K-ORC log in as the administrator, and leave the resource in OpenStack when the object is deleted. What the
/// user wrote takes precedence.
pub fn complete(body: &mut Value, plane: &Plane, service: &str) {
    let has_login = korc::has_own_login(text(&body["kind"]));
    let Some(spec) = body["spec"].as_object_mut().filter(|_| has_login) else { return };
    spec.entry("cloudCredentialsRef").or_insert(json!(login_for(plane.admin.clouds, service)));
    if spec.get("managementPolicy").is_none_or(|policy| policy == "managed") {
        spec.entry("managedOptions").or_insert(json!({"onDelete": "detach"}));
    }
}

/// The entry of `clouds.yaml` for a service's resources. K-ORC keeps the catalog of each login for half an hour, and the
/// administrator's first login is older than the service's rows in it.
pub fn login_for(admin: &CloudCredentialsRef, service: &str) -> CloudCredentialsRef {
    CloudCredentialsRef { cloud_name: format!("{}-{service}", admin.cloud_name), ..admin.clone() }
}

impl Plane<'_> {
    /// Whether K-ORC calls the service's API, for the user's objects or for those of its descriptor.
    pub fn has_resources(&self, service: &Service) -> bool {
        let unit = Unit::Service(service.key().to_owned(), Stage::Resources);
        self.manifests.iter().any(|manifest| manifest.object.unit == unit)
            || service.descriptor.manifests.iter().any(|manifest| manifest.stage == Some(Stage::Resources))
    }
}
