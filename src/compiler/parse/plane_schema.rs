//! Builds the ControlPlane's JSON Schema from the Rust types and from the fields that each service defines.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

use crate::model::descriptor::{Catalog, ConfigFormat, Folder};
use crate::model::{self, Component, ControlPlane, ServiceSpec, Sizing};
use crate::syntax::diagnostic::{Code, Report};
use crate::syntax::schema::{self, Schema};
use crate::syntax::yaml::Node;

/// The schema for `root`. Only the folders of the services that `root` mentions are read.
pub fn for_document(root: &Node, catalog: &Catalog, report: &mut Report) -> Option<Schema> {
    let mut json = schema::json_of::<ControlPlane>();
    let spec = &mut json["properties"]["spec"]["properties"];
    let named = keys(root, "spec.services").collect();
    let sized = sized_services(root, "spec.sizing", &spec["sizing"]).collect();
    let services = by_service(catalog, &named, service, report)?;
    let mut sizing = by_service(catalog, &sized, components, report)?;
    spec["services"] = block(spec["services"]["description"].take(), services);
    spec["services"]["x-unknown"] = json!({
        "message": "the service `{}` is not supported",
        "help": "a service of your own needs a descriptor, in services/{}/service.yaml",
    });
    sizing.retain(|name, _| spec["sizing"]["properties"].get(name).is_none());
    extend(&mut spec["sizing"]["properties"], sizing);
    let refuse = |why| {
        let message = format!("the services' fields do not fit into one schema: {why}");
        report.add(Code::Descriptor, root.span.clone(), message, "simplify the fields.yaml of your own services");
    };
    Schema::for_document(json, root).map_err(refuse).ok()
}

pub fn for_sizing_profile(root: &Node, catalog: &Catalog, report: &mut Report) -> Option<Schema> {
    let mut spec = schema::json_of::<Sizing>();
    spec["properties"]["base"] = spec["properties"]["profile"].clone();
    retain(&mut spec, |field| !matches!(field, "profile" | "profileRef"));
    let named = sized_services(root, "spec", &spec).collect();
    extend(&mut spec["properties"], by_service(catalog, &named, components, report)?);
    Schema::new(document(spec)).ok()
}

/// The schema of a document that has a `metadata.name` and this `spec`.
pub fn document(spec: Value) -> Value {
    let why_frozen = "its objects would be deleted and created again";
    let metadata = json!({
        "type": "object",
        "required": ["name"],
        "properties": {
            "name": {
                "description": "The prefix of the names of its objects.",
                "type": "string",
                "format": "service-name",
                "x-frozen": why_frozen,
            },
            "namespace": {
                "description": "The default is the plane's namespace.",
                "type": "string",
                "format": "dns-label",
                "x-frozen": why_frozen,
            },
        },
    });
    let mut schema = schemars::json_schema!({
        "type": "object",
        "required": ["metadata", "spec"],
        "properties": {"metadata": metadata},
    });
    model::allow_exported_metadata(&mut schema);
    let mut schema = schema.to_value();
    schema["properties"]["spec"] = spec;
    schema
}

fn keys<'a>(root: &'a Node, path: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    root.find(&path.into()).into_iter().flat_map(Node::entries).map(|entry| entry.key.as_str())
}

/// The keys of a sizing block that are not fields of `schema`, and so must be names of services.
fn sized_services<'a>(root: &'a Node, path: &str, schema: &Value) -> impl Iterator<Item = &'a str> {
    keys(root, path).filter(|key| schema["properties"].get(key).is_none())
}

/// A schema for each service that can be declared in a ControlPlane. A service that is not in `named` needs only its
/// key, so it gets an empty schema.
fn by_service(
    catalog: &Catalog,
    named: &BTreeSet<&str>,
    schema: impl Fn(&Folder) -> Value + Sync,
    report: &mut Report,
) -> Option<Map<String, Value>> {
    // The error for a misspelt name lists the valid names. Only a service's folder says whether the service belongs in
    // that list, so in that case every folder is read.
    let has_misspelt_name = named.iter().any(|name| !catalog.names().any(|known| known == *name));
    let wanted: Vec<_> = catalog.names().filter(|name| has_misspelt_name || named.contains(name)).collect();
    let folders =
        report.in_parallel(&wanted, |name, report| catalog.get(name, report).map(|folder| (folder, schema(folder))));
    let mut schemas: Map<_, _> = catalog.names().map(|name| (name.to_owned(), json!({}))).collect();
    for read in folders {
        let (folder, schema) = read?;
        match &folder.header.document {
            None => schemas[&folder.name] = schema,
            Some(document) if named.contains(folder.name.as_str()) => {
                let help = format!("declare it with a document of kind {}", document.kind);
                schemas[&folder.name] = json!({"x-unsupported": {"help": help}});
            }
            Some(_) => {
                schemas.remove(&folder.name);
            }
        }
    }
    Some(schemas)
}

/// The schema of a service's spec, with only the fields that apply to this service.
pub fn service(folder: &Folder) -> Value {
    let format = folder.config_format();
    let in_plane = folder.header.document.is_none();
    let applies = |field: &str| match field {
        "image" => folder.has("workloads") || folder.has("include") || folder.runs_jobs(),
        "extraMounts" => folder.has("workloads"),
        "mode" | "external" => folder.can_be_external(),
        "caBundleSecretRef" => folder.is_identity(),
        "sharedFrom" | "sharedWith" => folder.is_identity() && folder.can_be_external(),
        "extraConfig" => format.is_some(),
        "openStackRelease" => folder.follows().is_some(),
        "policyOverrides" => in_plane && format == Some(ConfigFormat::Oslo),
        "databaseCredentialsMode" => folder.has("databases"),
        "gateway" | "publicEndpoint" | "replicas" => folder.serves_api(),
        _ => in_plane,
    };
    let mut json = block(folder.header.summary.as_str().into(), fields_of::<ServiceSpec>(applies));
    let extra_config = match format {
        Some(ConfigFormat::Python) => json!({"propertyNames": {"format": "python-name"}}),
        _ => model::ini_schema(&mut schemars::SchemaGenerator::default()).to_value(),
    };
    if let Some(field) = json["properties"].get_mut("extraConfig") {
        extend(field, extra_config.as_object().cloned().unwrap_or_default());
    }
    let uses = |class: &str| match class {
        "database" => folder.has("databases"),
        _ => folder.has("cache") || folder.has("account"),
    };
    if let Some(field) = json["properties"].get_mut("dedicatedBackingServices") {
        retain(field, uses);
    }
    extend(&mut json["properties"], folder.fields["properties"].as_object().cloned().unwrap_or_default());
    json["required"] = folder.fields.get("required").cloned().unwrap_or_else(|| json!([]));
    json
}

/// The schema of `sizing.<service>`.
fn components(folder: &Folder) -> Value {
    let component = |description: String, fields: &[&str]| {
        block(description.into(), fields_of::<Component>(|field| field == "resources" || fields.contains(&field)))
    };
    let workloads = folder.components().into_iter().map(|(name, fields)| {
        let fields =
            [&fields[..], &["priorityClassName", "nodeSelector", "tolerations", "verticalAutoscaling"]].concat();
        (name, component(format!("The pods of `{name}`."), &fields))
    });
    let jobs = || ("jobs", component("The pods of Jobs and CronJobs.".to_owned(), &["priorityClassName"]));
    let sidecars = folder.sized_sidecars().map(|name| (name, component(format!("The container `{name}`."), &[])));
    let all = workloads.chain(folder.runs_jobs().then(jobs)).chain(sidecars);
    block(format!("The size of {}.", folder.name).into(), all.map(|(name, schema)| (name.to_owned(), schema)).collect())
}

fn block(description: Value, properties: Map<String, Value>) -> Value {
    Value::from_iter([("description", description), ("type", "object".into()), ("properties", properties.into())])
}

/// The schemas of the wanted fields of `T`.
fn fields_of<T: JsonSchema + 'static>(is_wanted: impl Fn(&str) -> bool) -> Map<String, Value> {
    let Value::Object(mut fields) = schema::json_of::<T>()["properties"].take() else { return Map::new() };
    fields.retain(|name, _| is_wanted(name));
    fields
}

fn retain(schema: &mut Value, applies: impl Fn(&str) -> bool) {
    if let Some(properties) = schema["properties"].as_object_mut() {
        properties.retain(|field, _| applies(field));
    }
}

fn extend(object: &mut Value, more: Map<String, Value>) {
    for (key, value) in more {
        object[key] = value;
    }
}
