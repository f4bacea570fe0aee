//! Finds what the objects depend on but do not create: operators, the user's own Secrets, and other objects.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::compiler::resolve::LOCAL_STORE_SUFFIX;
use crate::kubernetes::object::{self, Object, Unit, items, text};
use crate::model::Part;
use crate::platform::charts::GATEWAY_CLASS;
use crate::platform::components::Component;
use crate::platform::external_secrets::reads;
use crate::platform::{mariadb, rabbitmq};

/// On the Kustomization of `infra`, this lists what the plane takes from a platform: the names of the parts, and other
/// objects as `KIND/NAMESPACE/NAME`. So the objects alone tell what the user need not prepare.
pub const SUPPLY_ANNOTATION: &str = "forgec.dev/from-platform";

/// The objects that the rendered objects refer to, but that are not rendered themselves.
#[derive(Default)]
pub struct Needs<'a> {
    /// The programs that the cluster must run, also those that the platform installs.
    pub components: Vec<&'static Component>,
    /// What the platform supplies, in the words of its annotation.
    supplied: BTreeSet<&'a str>,
    /// The keys of each Secret that someone has to create, by its namespace and name.
    pub secrets: BTreeMap<(&'a str, &'a str), BTreeSet<&'a str>>,
    /// Other objects, such as Gateways and issuers, by kind, namespace and name.
    pub others: BTreeSet<(&'a str, &'a str, &'a str)>,
}

impl<'a> Needs<'a> {
    pub fn of(objects: impl Iterator<Item = &'a Object> + Clone) -> Self {
        let supplied = objects
            .clone()
            .flat_map(|object| text(&object.body["metadata"]["annotations"][SUPPLY_ANNOTATION]).split_whitespace());
        let mut needs = Self { supplied: supplied.collect(), ..Self::default() };
        needs.components = Component::needed_by(objects.clone().filter(|object| object.unit != Unit::Flux));
        let stores: Vec<_> = objects.clone().filter(|object| object.kind() == "SecretStore").collect();
        // A chart's values name objects in another namespace than that of its HelmRelease.
        for object in objects.clone().filter(|object| object.kind() != "HelmRelease") {
            let namespace = object.namespace();
            object::walk(&object.body["spec"], &mut |key, value| needs.add(namespace, key, value));
            for read in reads(&object.body).filter(|read| read.store.ends_with(LOCAL_STORE_SUFFIX)) {
                let store = stores.iter().find(|store| (store.namespace(), store.name()) == (namespace, read.store));
                let source = store
                    .map_or(namespace, |store| text(&store.body["spec"]["provider"]["kubernetes"]["remoteNamespace"]));
                needs.secrets.entry((source, read.key)).or_default().extend(read.property);
            }
        }
        for object in objects {
            let namespace = object.namespace();
            needs.others.remove(&(object.kind(), namespace, object.name()));
            if let Some(made) = secret_made_by(object) {
                needs.secrets.retain(|secret, _| *secret != (namespace, made.as_str()));
            }
        }
        for supplied in needs.supplied_objects() {
            needs.others.remove(&supplied);
        }
        if needs.is_supplied(Part::Traefik) {
            needs.others.remove(&("GatewayClass", "", GATEWAY_CLASS));
        }
        needs
    }

    pub fn is_supplied(&self, part: Part) -> bool {
        self.supplied.contains(part.name())
    }

    /// The components that the user must install.
    pub fn to_install(&self) -> impl Iterator<Item = &'static Component> {
        self.components.iter().copied().filter(|component| !self.is_supplied(component.part))
    }

    /// The objects that the platform supplies, by kind, namespace and name.
    pub fn supplied_objects(&self) -> Vec<(&'a str, &'a str, &'a str)> {
        let split = |word: &&'a str| {
            let (kind, rest) = word.split_once('/')?;
            rest.split_once('/').map(|(namespace, name)| (kind, namespace, name))
        };
        self.supplied.iter().filter_map(split).collect()
    }

    /// Records the object that the field `key` refers to. `namespace` is the namespace of the object that has the
    /// field.
    fn add(&mut self, namespace: &'a str, key: &str, value: &'a Value) {
        let mut add_other = |kind, namespace, name: &'a Value| {
            self.others.insert((kind, namespace, text(name)));
        };
        match key {
            "parentRefs" => {
                for parent in items(value) {
                    add_other("Gateway", parent["namespace"].as_str().unwrap_or(namespace), &parent["name"]);
                }
            }
            _ if key == "issuerRef" || key.ends_with("IssuerRef") => {
                let kind = value["kind"].as_str().unwrap_or("Issuer");
                add_other(kind, if kind == "ClusterIssuer" { "" } else { namespace }, &value["name"]);
            }
            "gatewayClassName" => add_other("GatewayClass", "", value),
            "priorityClassName" if !text(value).starts_with("system-") => add_other("PriorityClass", "", value),
            "storageClassName" => add_other("StorageClass", "", value),
            "secretStoreRef" if value["kind"] == "ClusterSecretStore" => {
                add_other("ClusterSecretStore", "", &value["name"])
            }
            "secretStoreRef" => add_other("SecretStore", namespace, &value["name"]),
            "csi" => add_other("CSIDriver", "", &value["driver"]),
            "kubeConfig" => add_other("Secret", namespace, &value["secretRef"]["name"]),
            "configMap" | "configMapRef" | "configMapKeyRef" if value["optional"] != true => {
                add_other("ConfigMap", namespace, &value["name"]);
            }
            "imagePullSecrets" => {
                for secret in items(value) {
                    self.add_secret(namespace, &secret["name"], []);
                }
            }
            "secret" => {
                let keys = items(&value["items"]).iter().map(|item| &item["key"]);
                self.add_secret(namespace, value.get("secretName").unwrap_or(&value["name"]), keys);
            }
            _ if key == "secretKeyRef" || key.ends_with("SecretKeyRef") => {
                self.add_secret(namespace, &value["name"], [&value["key"]]);
            }
            _ => {}
        }
    }

    fn add_secret(&mut self, namespace: &'a str, name: &'a Value, keys: impl IntoIterator<Item = &'a Value>) {
        if let Some(name) = name.as_str() {
            self.secrets.entry((namespace, name)).or_default().extend(keys.into_iter().filter_map(Value::as_str));
        }
    }
}

fn secret_made_by(object: &Object) -> Option<String> {
    let spec = &object.body["spec"];
    Some(match object.kind() {
        "Secret" => object.name().to_owned(),
        "ExternalSecret" => spec["target"]["name"].as_str().unwrap_or(object.name()).to_owned(),
        "Certificate" => text(&spec["secretName"]).to_owned(),
        "MariaDB" => mariadb::ca_bundle(object.name()),
        "RabbitmqCluster" => rabbitmq::login_secret(object.name()),
        _ => return None,
    })
}
