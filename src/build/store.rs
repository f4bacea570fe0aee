//! The two places that External Secrets reads from: OpenBao, and the user's own Secrets.

use std::collections::BTreeSet;

use serde_json::json;

use super::access::{self, openbao_role};
use super::draft::Draft;
use super::secrets::ESO_API;
use crate::descriptor::{Access, AccessRule};
use crate::object::{items, text};
use crate::resolve::{LOCAL_STORE_SUFFIX, Plane, Service};

pub const STORE: &str = "openbao-tenant-store";
pub const STORE_ACCOUNT: &str = "eso-tenant-auth";
/// OpenBao's listener demands a client certificate. It identifies nobody: the ServiceAccount's token does that.
pub const CLIENT_CERTIFICATE: &str = "eso-tenant-client-tls";

pub fn openbao(plane: &Plane, namespace: &str) -> Vec<Draft> {
    let bao = &plane.settings.open_bao;
    let certificate = json!({
        "secretName": CLIENT_CERTIFICATE,
        "commonName": STORE_ACCOUNT,
        "usages": ["digital signature", "key encipherment", "client auth"],
        "duration": "8760h",
        "renewBefore": "720h",
        "issuerRef": bao.issuer_ref,
    });
    let from_certificate = |key| json!({"name": CLIENT_CERTIFICATE, "key": key});
    let provider = json!({
        "server": bao.address.trim_end_matches('/'),
        "path": bao.kv_mount,
        "version": "v2",
        "caProvider": {"type": "Secret", "name": CLIENT_CERTIFICATE, "key": "ca.crt"},
        "tls": {"certSecretRef": from_certificate("tls.crt"), "keySecretRef": from_certificate("tls.key")},
        "auth": {"kubernetes": {
            "mountPath": bao.auth_mount,
            "role": openbao_role(plane, namespace, STORE_ACCOUNT),
            "serviceAccountRef": {"name": STORE_ACCOUNT},
        }},
    });
    let mut drafts = access::drafts(STORE_ACCOUNT, &Access::default());
    drafts.push(Draft::custom("cert-manager.io/v1", "Certificate", CLIENT_CERTIFICATE, certificate));
    drafts.push(Draft::custom(ESO_API, "SecretStore", STORE, json!({"provider": {"vault": provider}})));
    drafts
}

pub fn local_name(service: &Service) -> String {
    format!("{}{LOCAL_STORE_SUFFIX}", service.name)
}

/// A store that can read exactly those Secrets of the user's that `drafts` take values from.
pub fn local(service: &Service, drafts: &[Draft]) -> Vec<Draft> {
    let name = local_name(service);
    let readers = drafts.iter().map(|draft| &draft.body["spec"]).filter(|spec| spec["secretStoreRef"]["name"] == name);
    let secrets: BTreeSet<_> =
        readers.flat_map(|spec| items(&spec["data"])).map(|it| text(&it["remoteRef"]["key"])).collect();
    if secrets.is_empty() {
        return Vec::new();
    }
    let rule = AccessRule::core("secrets", &["get"], Some(secrets.into_iter().map(str::to_owned).collect()));
    let provider = json!({
        "remoteNamespace": service.namespace,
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
