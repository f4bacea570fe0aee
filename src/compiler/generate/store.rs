//! The two places that External Secrets reads from: OpenBao, and the Secrets of a namespace.

use std::collections::BTreeSet;

use serde_json::json;

use super::access::{self, OPENBAO_PATHS, openbao_role};
use super::builder::ObjectBuilder;
use super::plan::ServicePlan;
use super::secrets::Origin;
use crate::compiler::resolve::{LOCAL_STORE_SUFFIX, Plane, STORE};
use crate::kubernetes::object::{Object, Stage, Unit};
use crate::kubernetes::references::{KeyRef, KindRef, NameRef};
use crate::model::descriptor::{Access, AccessRule};
use crate::platform::cert_manager::Certificate;
use crate::platform::external_secrets::{
    self, CaProvider, ClientTls, KubernetesAuth, KubernetesServer, Provider, STORE_POINTERS, SecretStore, VaultAuth,
    VaultProvider,
};
use crate::syntax::go_template;

/// Some keys of a Secret, which another namespace gets under the name `target`.
pub struct SecretCopy<'a> {
    pub source: String,
    pub target: String,
    pub keys: Vec<&'a str>,
}

pub const STORE_ACCOUNT: &str = "eso-tenant-auth";
/// OpenBao's listener demands a client certificate. The ServiceAccount's token, and not this, says who the client is.
pub const CLIENT_CERTIFICATE: &str = "eso-tenant-client-tls";

/// What `objects`, which are all in `namespace`, need to reach OpenBao.
pub fn openbao_store(plane: &Plane, namespace: &str, objects: &[&Object]) -> Vec<ObjectBuilder> {
    let settings = plane.open_bao_in(namespace);
    let uses_store = objects.iter().any(|object| {
        let mut stores = STORE_POINTERS.iter().filter_map(|pointer| object.body.pointer(pointer));
        stores.any(|store| store["name"] == STORE || store["name"] == plane.store.name)
    });
    let mut needed = Vec::new();
    // Jobs that call OpenBao need the certificate even where the store is the user's.
    if uses_store || objects.iter().any(|object| object.has_annotation(OPENBAO_PATHS)) {
        let issuer = KindRef { kind: &settings.issuer_ref.kind, name: &settings.issuer_ref.name };
        let certificate = Certificate {
            duration: Some("8760h"),
            renew_before: Some("720h"),
            ..Certificate::for_client(CLIENT_CERTIFICATE, STORE_ACCOUNT, issuer)
        };
        needed.push(ObjectBuilder::custom(CLIENT_CERTIFICATE, certificate));
    }
    // A store that nothing uses would get no role in OpenBao, and so would never be ready.
    if uses_store && !plane.has_users_store_in(namespace) {
        let provider = VaultProvider {
            path: Some(settings.kv_mount),
            version: Some("v2"),
            ..openbao_login(plane, namespace, STORE_ACCOUNT)
        };
        needed.extend(access::service_account(STORE_ACCOUNT, &Access::default()));
        needed.push(ObjectBuilder::custom(STORE, SecretStore { provider: Provider::Vault(provider) }));
    }
    needed
}

/// How External Secrets logs in to OpenBao as a ServiceAccount.
pub fn openbao_login<'a>(plane: &Plane, namespace: &str, account: &'a str) -> VaultProvider<'a> {
    let settings = plane.open_bao_in(namespace);
    let certificate = |key| KeyRef { name: CLIENT_CERTIFICATE, key };
    VaultProvider {
        server: settings.address.trim_end_matches('/').to_owned(),
        path: None,
        version: None,
        ca_provider: CaProvider::Secret(certificate("ca.crt")),
        tls: ClientTls { cert_secret_ref: certificate("tls.crt"), key_secret_ref: certificate("tls.key") },
        auth: VaultAuth::Kubernetes {
            mount_path: settings.auth_mount,
            role: openbao_role(plane, namespace, account),
            service_account_ref: NameRef { name: account },
        },
    }
}

/// If the spec names a store of the user's, an object that uses OpenBao is pointed at that one.
pub fn redirect_to_users_store(plane: &Plane, object: &mut Object) {
    if !plane.has_users_store_in(object.namespace()) {
        return;
    }
    for pointer in STORE_POINTERS {
        if let Some(reference) = object.body.pointer_mut(pointer)
            && reference["name"] == STORE
        {
            *reference = json!(plane.store);
        }
    }
}

pub fn local_name(owner: &str) -> String {
    format!("{owner}{LOCAL_STORE_SUFFIX}")
}

/// A local store for each namespace in which the service's ExternalSecrets read other Secrets.
pub fn local_stores(plan: &ServicePlan) -> Vec<ObjectBuilder> {
    let name = local_name(&plan.service.name);
    let store_in = |namespace: &str| {
        let readers = plan.objects.iter().filter(|object| plan.namespace_of(object) == namespace);
        let reads = readers.flat_map(|object| external_secrets::reads(&object.body));
        let secrets: BTreeSet<_> = reads.filter(|read| read.store == name).map(|read| read.key.to_owned()).collect();
        if secrets.is_empty() {
            return Vec::new();
        }
        let mut objects = local_store(&name, namespace);
        objects.extend(access::role(&name, &[read_secrets(secrets)], &name, None));
        objects
    };
    let mut objects = store_in(&plan.service.namespace);
    if plan.service.namespace != plan.plane.namespace {
        objects.extend(store_in(plan.plane.namespace).into_iter().map(|object| object.stage(Stage::Identity)));
    }
    objects
}

/// A store that reads the Secrets of `namespace`, and its ServiceAccount, which has the same name and no rights yet.
pub fn local_store(name: &str, namespace: &str) -> Vec<ObjectBuilder> {
    let provider = Provider::Kubernetes {
        remote_namespace: namespace,
        server: KubernetesServer {
            url: "https://kubernetes.default.svc",
            ca_provider: CaProvider::ConfigMap(KeyRef { name: "kube-root-ca.crt", key: "ca.crt" }),
        },
        auth: KubernetesAuth::ServiceAccount(NameRef { name }),
    };
    let mut objects = access::service_account(name, &Access::default());
    objects.push(ObjectBuilder::custom(name, SecretStore { provider }));
    objects
}

/// Copies Secrets from one namespace to another. The store for that is named after `owner`.
pub fn copy_secrets(owner: &str, secrets: &[SecretCopy], from: &str, to: &str, unit: &Unit) -> Vec<Object> {
    let store = local_name(owner);
    let mut copies = local_store(&store, from);
    for SecretCopy { source, target, keys } in secrets {
        let templates = keys.iter().map(|key| ((*key).to_owned(), go_template::print(key))).collect();
        let copy = Origin::Secret { owner, name: source }.external_secret(target, keys, templates);
        // Running pods may still mount a copy after it has left git.
        copies.push(copy.orphaning().into());
    }
    // The right to read is granted where the Secrets are, to an account in the other namespace.
    let sources = secrets.iter().map(|copy| copy.source.clone());
    let role = access::role(&store, &[read_secrets(sources)], &store, Some(to));
    let role = role.into_iter().map(|object| object.build(unit.clone(), from));
    copies.into_iter().map(|object| object.build(unit.clone(), to)).chain(role).collect()
}

pub fn read_secrets(names: impl IntoIterator<Item = String>) -> AccessRule {
    AccessRule::core("secrets", &["get"], Some(names.into_iter().collect()))
}
