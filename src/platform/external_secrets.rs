//! The External Secrets Operator, which generates passwords, stores them in OpenBao, and puts Secrets together.

use serde::Serialize;
use serde_json::Value;

use super::flux::{Health, condition_is_true};
use super::{Operator, custom_spec};
use crate::kubernetes::labels::StringMap;
use crate::kubernetes::object::{Stage, items};
use crate::kubernetes::references::{KeyRef, NameRef, ObjectRef};
use crate::model::StoreRef;

const API_VERSION: &str = "external-secrets.io/v1";
const GENERATOR_API_VERSION: &str = "generators.external-secrets.io/v1alpha1";

pub const OPERATOR: Operator = Operator {
    common_kinds: Some((API_VERSION, &["ClusterSecretStore", "ExternalSecret", "SecretStore"])),
    health,
    ..Operator::new("external-secrets.io")
};

/// Where an ExternalSecret and a PushSecret name their store.
pub const STORE_POINTERS: [&str; 2] = ["/spec/secretStoreRef", "/spec/secretStoreRefs/0"];

fn health(kind: &str, _: Option<Stage>) -> Option<Health> {
    if kind != "ExternalSecret" {
        return Some(Health::when_ready());
    }
    let is_created_once = "(has(spec.refreshPolicy) && spec.refreshPolicy == 'CreatedOnce')";
    let is_synced = "status.syncedResourceVersion.startsWith(string(metadata.generation) + '-')";
    Some(Health::when(format!("{} && ({is_created_once} || {is_synced})", condition_is_true("Ready"))))
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ExternalSecret {
    pub refresh_interval: String,
    pub refresh_policy: Option<&'static str>,
    pub secret_store_ref: Option<StoreRef>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub data: Vec<Data>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub data_from: Vec<DataFrom>,
    pub target: Target,
}
custom_spec!(ExternalSecret, API_VERSION, "ExternalSecret");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Data {
    /// The name under which the templates see the value.
    pub secret_key: String,
    pub remote_ref: RemoteRef,
    pub source_ref: Option<Source>,
}

#[derive(Serialize)]
pub struct RemoteRef {
    pub key: String,
    pub property: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct DataFrom {
    pub source_ref: Source,
}

#[derive(Serialize)]
pub enum Source {
    #[serde(rename = "storeRef")]
    Store(StoreRef),
    #[serde(rename = "generatorRef")]
    Generator(ObjectRef),
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub name: String,
    pub creation_policy: Option<&'static str>,
    pub immutable: Option<bool>,
    pub template: Template,
}

#[derive(Default, Serialize)]
pub struct Template {
    pub metadata: Option<TemplateMetadata>,
    /// A Go template for each key of the Secret.
    pub data: StringMap,
}

#[derive(Serialize)]
pub struct TemplateMetadata {
    pub labels: StringMap,
}

impl ExternalSecret {
    /// The Secret `name`, whose `templates` read `properties` of the entry `key` in `store`.
    pub fn new(name: &str, store: &str, key: &str, properties: &[&str], templates: StringMap) -> Self {
        let data = |property: &&str| Data {
            secret_key: (*property).to_owned(),
            remote_ref: RemoteRef { key: key.to_owned(), property: (*property).to_owned() },
            source_ref: None,
        };
        Self {
            refresh_interval: "5m".to_owned(),
            secret_store_ref: Some(store_ref(store)),
            data: properties.iter().map(data).collect(),
            target: Target::new(name, templates),
            ..Self::default()
        }
    }

    /// The Secret stays when the ExternalSecret is deleted.
    pub fn orphaning(mut self) -> Self {
        self.target.creation_policy = Some("Orphan");
        self
    }
}

impl Target {
    pub fn new(name: &str, templates: StringMap) -> Self {
        Self { name: name.to_owned(), template: Template { metadata: None, data: templates }, ..Self::default() }
    }
}

impl Source {
    pub fn generator<G: super::CustomSpec>(name: &str) -> Self {
        Self::Generator(ObjectRef { api_version: G::API_VERSION, kind: G::KIND, name: name.to_owned() })
    }
}

pub fn store_ref(name: &str) -> StoreRef {
    StoreRef { kind: "SecretStore".to_owned(), name: name.to_owned() }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Password {
    pub length: u32,
    pub symbols: u32,
    pub no_upper: bool,
    pub allow_repeat: bool,
}
custom_spec!(Password, GENERATOR_API_VERSION, "Password");

#[derive(Serialize)]
pub struct VaultDynamicSecret<'a> {
    pub path: String,
    pub method: &'a str,
    pub provider: VaultProvider<'a>,
}
custom_spec!(VaultDynamicSecret<'_>, GENERATOR_API_VERSION, "VaultDynamicSecret");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PushSecret<'a> {
    pub refresh_interval: &'a str,
    pub update_policy: &'a str,
    pub deletion_policy: &'a str,
    pub secret_store_refs: [StoreRef; 1],
    pub selector: PushSource,
    pub data: [PushData<'a>; 1],
}
custom_spec!(PushSecret<'_>, "external-secrets.io/v1alpha1", "PushSecret");

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum PushSource {
    Secret { name: String },
    GeneratorRef(ObjectRef),
}

impl PushSource {
    pub fn password_generator(name: &str) -> Self {
        Self::GeneratorRef(ObjectRef { api_version: GENERATOR_API_VERSION, kind: "Password", name: name.to_owned() })
    }
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum PushData<'a> {
    Match { secret_key: &'a str, remote_ref: PushTarget<'a> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PushTarget<'a> {
    pub remote_key: &'a str,
    pub property: &'a str,
}

#[derive(Serialize)]
pub struct SecretStore<'a> {
    pub provider: Provider<'a>,
}
custom_spec!(SecretStore<'_>, API_VERSION, "SecretStore");

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Provider<'a> {
    Vault(VaultProvider<'a>),
    Kubernetes { remote_namespace: &'a str, server: KubernetesServer<'a>, auth: KubernetesAuth<'a> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct VaultProvider<'a> {
    pub server: String,
    /// The mount of the key-value store, and that store's version.
    pub path: Option<String>,
    pub version: Option<&'a str>,
    pub ca_provider: CaProvider<'a>,
    pub tls: ClientTls<'a>,
    pub auth: VaultAuth<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type")]
pub enum CaProvider<'a> {
    Secret(KeyRef<'a>),
    ConfigMap(KeyRef<'a>),
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClientTls<'a> {
    pub cert_secret_ref: KeyRef<'a>,
    pub key_secret_ref: KeyRef<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum VaultAuth<'a> {
    Kubernetes { mount_path: String, role: String, service_account_ref: NameRef<'a> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct KubernetesServer<'a> {
    pub url: &'a str,
    pub ca_provider: CaProvider<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum KubernetesAuth<'a> {
    ServiceAccount(NameRef<'a>),
}

/// One value that an ExternalSecret reads.
pub struct Read<'a> {
    pub store: &'a str,
    pub key: &'a str,
    pub property: Option<&'a str>,
}

/// What an ExternalSecret reads. This takes JSON, since the object may come from a descriptor or a user, or be patched.
pub fn reads(body: &Value) -> impl Iterator<Item = Read<'_>> {
    items(&body["spec"]["data"]).iter().filter_map(move |item| {
        let store = item["sourceRef"].get("storeRef").unwrap_or(&body["spec"]["secretStoreRef"]);
        let remote = &item["remoteRef"];
        Some(Read {
            store: store["name"].as_str()?,
            key: remote["key"].as_str()?,
            property: remote["property"].as_str(),
        })
    })
}
