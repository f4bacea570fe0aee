use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Infrastructure, NameRef, NamespaceAssignment, SecretRef, ServiceRegistrations, ServiceSpec, Sizing};
use crate::model::Release;

/// An OpenStack control plane.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(transform = super::allow_exported_metadata)]
pub struct ControlPlane {
    /// The plane's name and namespace.
    pub metadata: PlaneMetadata,
    /// What the plane consists of.
    pub spec: ControlPlaneSpec,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PlaneMetadata {
    /// The start of every object's name.
    #[schemars(extend("format" = "service-name"))]
    #[schemars(extend("x-frozen" = "OpenBao's paths and stored rows contain it"))]
    pub name: String,
    /// Where the plane runs.
    #[serde(default = "default_namespace")]
    #[schemars(extend("format" = "dns-label"))]
    #[schemars(extend("x-frozen" = "OpenBao's paths and stored rows contain it"))]
    pub namespace: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ControlPlaneSpec {
    /// The release that every service runs, such as "2026.1".
    #[schemars(extend("x-grows" = "migrations are not reversible"))]
    pub open_stack_release: Release,
    /// The region that Keystone is bootstrapped with.
    #[serde(default = "default_region")]
    #[schemars(extend("format" = "openstack-name"))]
    #[schemars(extend("x-frozen" = "the catalog's endpoints are registered in it"))]
    pub region: String,
    /// The region's description in Keystone. Without it, the one that is there stays.
    #[schemars(length(max = 255), extend("format" = "option-value"))]
    #[schemars(extend("x-safe" = true))]
    pub region_description: Option<String>,
    /// Suspends every Flux Kustomization of the plane. What runs keeps running.
    #[serde(default)]
    #[schemars(extend("x-safe" = true))]
    pub suspend: bool,
    /// A store of yours for the plane's OpenBao, in place of the one that is rendered in each namespace.
    #[schemars(extend("x-warns" = "the secrets may stay behind"))]
    pub secret_store_ref: Option<StoreRef>,
    /// No effect: the tenants' order kinds need a live controller.
    #[serde(default)]
    #[schemars(length(max = 32))]
    #[schemars(extend("x-safe" = true))]
    pub namespace_assignments: Vec<NamespaceAssignment>,
    /// When nodes pull the services' images. The default is `IfNotPresent` for a digest and `Always` for a tag.
    #[schemars(extend("x-safe" = true))]
    pub image_pull_policy: Option<PullPolicy>,
    /// The database and cache that the services share.
    #[serde(default)]
    pub infrastructure: Infrastructure,
    /// The services to run. `{}` turns one on with its defaults.
    #[serde(default)]
    // Each service's schema is made from its folder.
    #[schemars(with = "BTreeMap<String, Value>")]
    pub services: BTreeMap<String, ServiceSpec>,
    /// Replicas and resources.
    #[serde(default)]
    pub sizing: Sizing,
    /// Options for every service that has an INI file, compute nodes and agents too, by section. A service's own
    /// `extraConfig` wins.
    #[serde(default)]
    #[schemars(schema_with = "super::ini_schema")]
    #[schemars(extend("x-unjudged" = true))]
    pub global_extra_config: BTreeMap<String, Value>,
    /// Policy rules for every service that has policies. A service's own `policyOverrides` win.
    #[schemars(extend("x-safe" = true))]
    pub global_policy_overrides: Option<Policy>,
    /// The administrator, as whom K-ORC creates accounts and catalog rows.
    #[serde(default)]
    pub korc: Korc,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct StoreRef {
    /// The store's kind.
    #[serde(default = "default_store_kind")]
    #[schemars(extend("enum" = ["ClusterSecretStore", "SecretStore"]))]
    pub kind: String,
    /// The store's name.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
}

#[derive(Clone, Copy, Debug, Deserialize, Serialize, JsonSchema)]
pub enum PullPolicy {
    Always,
    IfNotPresent,
    Never,
}

impl PullPolicy {
    /// The word that Kubernetes uses.
    pub fn name(self) -> String {
        format!("{self:?}")
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Policy {
    /// oslo.policy rules, by name. An empty rule allows everyone.
    #[schemars(extend("propertyNames" = {"format": "line"}, "additionalProperties" = {"type": "string"}))]
    pub rules: BTreeMap<String, String>,
    /// A ConfigMap of yours with further rules under the key `policy.yaml`. `rules` win over it.
    pub config_map_ref: Option<NameRef>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Korc {
    /// Who the administrator is.
    pub admin_credential: AdminCredential,
    /// Who may register services of their own.
    #[schemars(extend("x-safe" = true))]
    pub service_registrations: ServiceRegistrations,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AdminCredential {
    /// The Secret that forgec writes the administrator's `clouds.yaml` to.
    pub cloud_credentials_ref: CloudCredentialsRef,
    /// With a brownfield database, the Secret that holds the administrator's password. The default is
    /// `keystone-admin`, key `password`. With a managed database the password is generated.
    #[schemars(extend("x-safe" = true))]
    pub password_secret_ref: Option<SecretRef>,
    /// The administrator's user name.
    #[schemars(extend("format" = "openstack-name"))]
    #[schemars(extend("x-warns" = "the old administrator stays"))]
    pub user_name: String,
    /// The administrator's project.
    #[schemars(extend("format" = "openstack-name"))]
    #[schemars(extend("x-warns" = "the old administrator stays"))]
    pub project_name: String,
    /// The domain of both. Only an external Keystone can have another than `Default`.
    #[schemars(extend("format" = "openstack-name"))]
    #[schemars(extend("x-warns" = "the old administrator stays"))]
    pub domain_name: String,
    /// No effect: K-ORC logs in with the password, since minting a credential needs a live controller.
    #[schemars(extend("x-safe" = true))]
    pub application_credential: Option<BTreeMap<String, Value>>,
    /// No effect, as in CobaltCore.
    #[schemars(extend("x-safe" = true))]
    pub bootstrap_resources: Option<Vec<Value>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CloudCredentialsRef {
    /// The entry's name in `clouds.yaml`.
    #[schemars(length(max = 256), extend("format" = "line"))]
    #[schemars(extend("x-safe" = true))]
    pub cloud_name: String,
    /// The Secret's name.
    #[schemars(extend("format" = "dns-subdomain"))]
    #[schemars(extend("x-frozen" = "K-ORC's objects hold on to it"))]
    pub secret_name: String,
}

impl Default for AdminCredential {
    fn default() -> Self {
        Self {
            cloud_credentials_ref: CloudCredentialsRef::default(),
            password_secret_ref: None,
            user_name: "admin".to_owned(),
            project_name: "admin".to_owned(),
            domain_name: "Default".to_owned(),
            application_credential: None,
            bootstrap_resources: None,
        }
    }
}

impl Default for CloudCredentialsRef {
    fn default() -> Self {
        Self { cloud_name: "admin".to_owned(), secret_name: "k-orc-clouds-yaml".to_owned() }
    }
}

fn default_namespace() -> String {
    "openstack".to_owned()
}

fn default_store_kind() -> String {
    "ClusterSecretStore".to_owned()
}

fn default_region() -> String {
    "RegionOne".to_owned()
}

/// The Secret with the administrator's password, where the spec must give one and names none.
pub const ADMIN_SECRET: &str = "keystone-admin";

/// The service that an annotation of the ControlPlane lets go. It is spelled as in CobaltCore.
pub fn consent_to_drop(annotation: &str) -> Option<&str> {
    annotation.strip_prefix("c5c3.io/allow-")?.strip_suffix("-deletion")
}
