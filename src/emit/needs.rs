//! What the objects count on and do not create: operators, the user's own Secrets, and other objects.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::build::reads;
use crate::object::{self, Object, items, text};
use crate::resolve::LOCAL_STORE_SUFFIX;

/// By API group: what serves it, and the version whose schemas the output is tested against.
const OPERATORS: [(&str, &str, &str); 11] = [
    ("kustomize.toolkit.fluxcd.io", "Flux", "2.7 or later"),
    ("external-secrets.io", "External Secrets Operator", "0.16.2 or later"),
    ("cert-manager.io", "cert-manager", "1.21"),
    ("k8s.mariadb.com", "mariadb-operator", "0.38"),
    ("memcached.c5c3.io", "memcached-operator (C5C3)", "0.4"),
    ("rabbitmq.com", "RabbitMQ cluster-operator", "2.22"),
    ("autoscaling.k8s.io", "Vertical Pod Autoscaler", "1.4 or later"),
    ("openstack.k-orc.cloud", "K-ORC", "a build with RoleAssignment, which 2.6.0 lacks"),
    ("openbao.org", "openbao-operator (dc-tec)", "0.4"),
    ("gateway.networking.k8s.io", "a Gateway API controller", "Gateway API 1.2 or later"),
    ("monitoring.coreos.com", "Prometheus operator, with kube-state-metrics", "0.81"),
];

/// The name and version of each operator that the objects need.
pub fn operators<'a>(objects: impl Iterator<Item = &'a Object>) -> Vec<(&'static str, &'static str)> {
    let groups: BTreeSet<_> = objects.map(|object| object.group_version().0).collect();
    OPERATORS.iter().filter(|(group, ..)| groups.contains(group)).map(|(_, name, version)| (*name, *version)).collect()
}

/// The keys of each Secret that someone has to create, by its namespace and name.
pub fn given_secrets<'a>(
    objects: impl Iterator<Item = &'a Object> + Clone,
) -> BTreeMap<(&'a str, &'a str), BTreeSet<&'a str>> {
    let mut needed = BTreeMap::<_, BTreeSet<_>>::new();
    let stores: Vec<_> = objects.clone().filter(|object| object.kind() == "SecretStore").collect();
    for object in objects.clone() {
        let namespace = object.namespace();
        for (name, key) in references(object) {
            needed.entry((namespace, name)).or_default().extend(key);
        }
        for (store, remote) in reads(&object.body).filter(|(store, _)| store.ends_with(LOCAL_STORE_SUFFIX)) {
            let store = stores.iter().find(|it| (it.namespace(), it.name()) == (namespace, store));
            let source =
                store.map_or(namespace, |it| text(&it.body["spec"]["provider"]["kubernetes"]["remoteNamespace"]));
            needed.entry((source, text(&remote["key"]))).or_default().extend(remote["property"].as_str());
        }
    }
    let made: BTreeSet<_> = objects.filter_map(|it| Some((secret_made_by(it)?, it.namespace()))).collect();
    needed.retain(|(namespace, name), _| !made.contains(&((*name).to_owned(), namespace)));
    needed
}

fn secret_made_by(object: &Object) -> Option<String> {
    let spec = &object.body["spec"];
    Some(match object.kind() {
        "Secret" => object.name().to_owned(),
        "ExternalSecret" => spec["target"]["name"].as_str().unwrap_or(object.name()).to_owned(),
        "Certificate" => text(&spec["secretName"]).to_owned(),
        "RabbitmqCluster" => format!("{}-default-user", object.name()),
        _ => return None,
    })
}

/// The Secrets that an object reads, each with the key if it names one.
fn references(object: &Object) -> Vec<(&str, Option<&str>)> {
    let spec = &object.body["spec"];
    let mut found: Vec<(&Value, &Value)> = Vec::new();
    object::walk(spec, &mut |field, value| {
        if field == "secretKeyRef" || field.ends_with("SecretKeyRef") {
            found.push((&value["name"], &value["key"]));
        } else if field == "imagePullSecrets" {
            found.extend(items(value).iter().map(|secret| (&secret["name"], &Value::Null)));
        } else if field == "secret" {
            let name = value.get("secretName").unwrap_or(&value["name"]);
            found.push((name, &Value::Null));
            found.extend(items(&value["items"]).iter().map(|item| (name, &item["key"])));
        }
    });
    found.into_iter().filter_map(|(name, key)| Some((name.as_str()?, key.as_str()))).collect()
}

/// What the objects name and lack, such as Gateways and issuers, by kind, namespace and name.
pub fn foreign<'a>(objects: impl Iterator<Item = &'a Object> + Clone) -> BTreeSet<(&'a str, &'a str, &'a str)> {
    let mut named = BTreeSet::new();
    for object in objects.clone() {
        let here = object.namespace();
        let mut add = |kind, namespace, name: &'a Value| _ = named.insert((kind, namespace, text(name)));
        object::walk(&object.body["spec"], &mut |key, value| match key {
            "parentRefs" => {
                items(value)
                    .iter()
                    .for_each(|it| add("Gateway", it["namespace"].as_str().unwrap_or(here), &it["name"]));
            }
            "issuerRef" if value["kind"] == "ClusterIssuer" => add("ClusterIssuer", "", &value["name"]),
            "issuerRef" => add(value["kind"].as_str().unwrap_or("Issuer"), here, &value["name"]),
            "secretStoreRef" if value["kind"] == "ClusterSecretStore" => add("ClusterSecretStore", "", &value["name"]),
            "secretStoreRef" => add("SecretStore", here, &value["name"]),
            "csi" => add("CSIDriver", "", &value["driver"]),
            "kubeConfig" => add("Secret", here, &value["secretRef"]["name"]),
            "configMap" | "configMapRef" | "configMapKeyRef" if value["optional"] != true => {
                add("ConfigMap", here, &value["name"]);
            }
            _ => {}
        });
    }
    objects.for_each(|it| _ = named.remove(&(it.kind(), it.namespace(), it.name())));
    named
}
