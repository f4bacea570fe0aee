//! The two places that External Secrets reads from: OpenBao, and the user's own Secrets.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::access::{self, OPENBAO_PATHS, openbao_role};
use super::draft::Draft;
use super::secrets::ESO_API;
use crate::descriptor::{Access, AccessRule};
use crate::object::{Object, items, text};
use crate::resolve::{LOCAL_STORE_SUFFIX, Plane, STORE};

pub const STORE_ACCOUNT: &str = "eso-tenant-auth";
/// OpenBao's listener demands a client certificate. It identifies nobody: the ServiceAccount's token does that.
pub const CLIENT_CERTIFICATE: &str = "eso-tenant-client-tls";

/// The way to OpenBao for `objects`, which are those of one namespace.
pub fn openbao(plane: &Plane, namespace: &str, objects: &[&Object]) -> Vec<Draft> {
    let bao = plane.open_bao(plane.cluster_of(namespace));
    let mut drafts = Vec::new();
    let names_store = |store: &Value| store["name"] == STORE || store["name"] == plane.store.name;
    let uses_store = objects.iter().any(|object| names_store(&object.body["spec"]["secretStoreRef"]));
    // Jobs that call OpenBao need the certificate even where the store is the user's.
    if uses_store || objects.iter().any(|object| object.has_annotation(OPENBAO_PATHS)) {
        let certificate = json!({
            "secretName": CLIENT_CERTIFICATE,
            "commonName": STORE_ACCOUNT,
            "usages": ["digital signature", "key encipherment", "client auth"],
            "duration": "8760h",
            "renewBefore": "720h",
            "issuerRef": bao.issuer_ref,
        });
        drafts.push(Draft::custom("cert-manager.io/v1", "Certificate", CLIENT_CERTIFICATE, certificate));
    }
    // A store that nothing uses would get no role in OpenBao, and so never be ready.
    if uses_store && !plane.store_is_given {
        let mut provider = provider(plane, namespace, STORE_ACCOUNT);
        (provider["path"], provider["version"]) = (bao.kv_mount.into(), "v2".into());
        drafts.extend(access::drafts(STORE_ACCOUNT, &Access::default()));
        drafts.push(Draft::custom(ESO_API, "SecretStore", STORE, json!({"provider": {"vault": provider}})));
    }
    drafts
}

/// How External Secrets logs in to OpenBao as a ServiceAccount.
pub fn provider(plane: &Plane, namespace: &str, account: &str) -> Value {
    let bao = plane.open_bao(plane.cluster_of(namespace));
    let from_certificate = |key| json!({"name": CLIENT_CERTIFICATE, "key": key});
    json!({
        "server": bao.address.trim_end_matches('/'),
        "caProvider": {"type": "Secret", "name": CLIENT_CERTIFICATE, "key": "ca.crt"},
        "tls": {"certSecretRef": from_certificate("tls.crt"), "keySecretRef": from_certificate("tls.key")},
        "auth": {"kubernetes": {
            "mountPath": bao.auth_mount,
            "role": openbao_role(plane, namespace, account),
            "serviceAccountRef": {"name": account},
        }},
    })
}

/// Points an object that uses OpenBao at the store that the spec names.
pub fn use_given(plane: &Plane, object: &mut Object) {
    if !plane.store_is_given {
        return;
    }
    for pointer in ["/spec/secretStoreRef", "/spec/secretStoreRefs/0"] {
        if let Some(reference) = object.body.pointer_mut(pointer).filter(|it| it["name"] == STORE) {
            *reference = json!(plane.store);
        }
    }
}

/// Each `remoteRef` of an ExternalSecret, with the name of the store that it is read from.
pub fn reads(body: &Value) -> impl Iterator<Item = (&str, &Value)> {
    items(&body["spec"]["data"]).iter().filter_map(move |item| {
        let store = item["sourceRef"].get("storeRef").unwrap_or(&body["spec"]["secretStoreRef"]);
        Some((store["name"].as_str()?, &item["remoteRef"]))
    })
}

pub fn local_name(owner: &str) -> String {
    format!("{owner}{LOCAL_STORE_SUFFIX}")
}

/// A store that can read exactly those Secrets in `namespace` that `drafts` take values from.
pub fn local(owner: &str, namespace: &str, drafts: &[&Draft]) -> Vec<Draft> {
    let name = local_name(owner);
    let read = drafts.iter().flat_map(|draft| reads(&draft.body)).filter(|(store, _)| *store == name);
    let secrets: BTreeSet<_> = read.map(|(_, remote)| text(&remote["key"])).collect();
    if secrets.is_empty() {
        return Vec::new();
    }
    let rule = AccessRule::core("secrets", &["get"], Some(secrets.into_iter().map(str::to_owned).collect()));
    let provider = json!({
        "remoteNamespace": namespace,
        "server": {
            "url": "https://kubernetes.default.svc",
            "caProvider": {"type": "ConfigMap", "name": "kube-root-ca.crt", "key": "ca.crt"},
        },
        "auth": {"serviceAccount": {"name": name}},
    });
    let mut drafts = access::drafts(&name, &Access { kubernetes: vec![rule], ..Default::default() });
    drafts.push(Draft::custom(ESO_API, "SecretStore", &name, json!({"provider": {"kubernetes": provider}})));
    drafts
}
