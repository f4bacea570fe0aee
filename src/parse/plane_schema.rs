//! The ControlPlane's JSON Schema: the Rust types, with each service's own fields grafted on.

use std::collections::BTreeSet;

use serde_json::{Map, Value, json};

use crate::descriptor::{Catalog, ConfigFormat, Folder};
use crate::diagnostic::{Code, Report};
use crate::schema::{self, Schema};
use crate::spec::{self, Component, ControlPlane, ServiceSpec};
use crate::yaml::Node;

/// The schema for `root`. Only the folders of the services that it names are read.
pub fn for_document(root: &Node, catalog: &Catalog, report: &mut Report) -> Option<Schema> {
    let keys = |path: &str| root.find(&path.into()).into_iter().flat_map(Node::entries).map(|entry| entry.key.as_str());
    let named: BTreeSet<_> = keys("spec.services").chain(keys("spec.sizing")).collect();
    let (mut services, mut sizing) = (Map::new(), Map::new());
    for name in catalog.names() {
        let folder = if named.contains(name) { Some(catalog.get(name, report)?) } else { None };
        services.insert(name.to_owned(), folder.map_or(json!({}), service));
        sizing.insert(name.to_owned(), folder.map_or(json!({}), components));
    }
    for unknown in keys("spec.services") {
        let marker =
            json!({"x-unsupported": {"help": "there is no descriptor for this service; remove its sizing too"}});
        sizing.entry(unknown).or_insert(marker);
    }
    let mut json = schema::json_of::<ControlPlane>();
    let spec = &mut json["properties"]["spec"]["properties"];
    spec["services"] = json!({
        "description": spec["services"]["description"],
        "type": "object",
        "properties": services,
        "x-unknown": {
            "message": "the service `{}` is not supported",
            "help": "a service of your own needs a descriptor, in services/{}/service.yaml",
        },
    });
    sizing.retain(|name, _| spec["sizing"]["properties"].get(name).is_none());
    extend(&mut spec["sizing"]["properties"], sizing);
    let refuse = |why| {
        let message = format!("the services' fields do not fit into one schema: {why}");
        report.add(Code::Descriptor, root.span.clone(), message, "simplify the fields.yaml of your own services");
    };
    Schema::new(json).map_err(refuse).ok()
}

fn service(folder: &Folder) -> Value {
    let mut json = schema::json_of::<ServiceSpec>();
    let format = folder.config_format();
    let applies = |field: &str| match field {
        "extraConfig" => format.is_some(),
        "policyOverrides" => format == Some(ConfigFormat::Oslo),
        "databaseCredentialsMode" => folder.has("databases"),
        "gateway" | "publicEndpoint" | "replicas" => folder.api_port().is_some(),
        _ => true,
    };
    let extra_config = match format {
        Some(ConfigFormat::Python) => json!({"propertyNames": {"format": "python-name"}}),
        _ => spec::ini_schema(&mut schemars::SchemaGenerator::default()).to_value(),
    };
    extend(&mut json["properties"]["extraConfig"], extra_config.as_object().cloned().unwrap_or_default());
    retain(&mut json, applies);
    extend(&mut json["properties"], folder.fields["properties"].as_object().cloned().unwrap_or_default());
    json!({
        "description": folder.header.summary,
        "type": "object",
        "properties": json["properties"],
        "required": folder.fields.get("required").unwrap_or(&json!([])),
    })
}

fn components(folder: &Folder) -> Value {
    let component = |description: String, applies: fn(&str) -> bool| {
        let mut json = schema::json_of::<Component>();
        retain(&mut json, applies);
        json!({"description": description, "type": "object", "properties": json["properties"]})
    };
    let workloads = folder.workloads().map(|name| (name, component(format!("The pods of `{name}`."), |_| true)));
    let for_jobs = |field: &str| matches!(field, "resources" | "priorityClassName");
    let jobs = folder.runs_jobs().then(|| ("jobs", component("The pods of Jobs and CronJobs.".to_owned(), for_jobs)));
    let properties: Value = workloads.chain(jobs).collect();
    json!({"description": format!("The size of {}.", folder.name), "type": "object", "properties": properties})
}

fn retain(schema: &mut Value, applies: impl Fn(&str) -> bool) {
    if let Some(properties) = schema["properties"].as_object_mut() {
        properties.retain(|field, _| applies(field));
    }
}

fn extend(object: &mut Value, more: Map<String, Value>) {
    more.into_iter().for_each(|(key, value)| object[key] = value);
}
