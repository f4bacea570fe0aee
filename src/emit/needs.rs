//! What the objects count on and do not create: operators, and the user's own Secrets.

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
pub fn operators(objects: &[Object]) -> Vec<(&'static str, &'static str)> {
    let groups: BTreeSet<_> = objects.iter().map(|object| object.group_version().0).collect();
    OPERATORS.iter().filter(|(group, ..)| groups.contains(group)).map(|(_, name, version)| (*name, *version)).collect()
}

/// The keys of each Secret that someone has to create, by its namespace and name.
pub fn given_secrets(objects: &[Object]) -> BTreeMap<(&str, &str), BTreeSet<&str>> {
    let mut needed = BTreeMap::<_, BTreeSet<_>>::new();
    for object in objects {
        for (name, key) in references(object) {
            needed.entry((object.namespace(), name)).or_default().extend(key);
        }
        for (store, remote) in reads(&object.body).filter(|(store, _)| store.ends_with(LOCAL_STORE_SUFFIX)) {
            let is_store =
                |it: &&Object| (it.kind(), it.namespace(), it.name()) == ("SecretStore", object.namespace(), store);
            let provider = objects.iter().find(is_store).map(|it| &it.body["spec"]["provider"]["kubernetes"]);
            let namespace = provider.map_or(object.namespace(), |it| text(&it["remoteNamespace"]));
            needed.entry((namespace, text(&remote["key"]))).or_default().extend(remote["property"].as_str());
        }
    }
    for object in objects {
        let spec = &object.body["spec"];
        let made = match object.kind() {
            "Secret" => object.name(),
            "ExternalSecret" => spec["target"]["name"].as_str().unwrap_or(object.name()),
            "Certificate" => text(&spec["secretName"]),
            "RabbitmqCluster" => &format!("{}-default-user", object.name()),
            _ => continue,
        };
        needed.retain(|secret, _| *secret != (object.namespace(), made));
    }
    needed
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
