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
    /// The name and the namespace of the plane.
    pub metadata: PlaneMetadata,
    /// The services of the plane, and the infrastructure that they use.
    pub spec: ControlPlaneSpec,
}

#[derive(Debug, Deserialize, JsonSchema)]
pub struct PlaneMetadata {
    /// The name of the plane. It is the prefix of the names of the plane's objects.
    #[schemars(extend("format" = "service-name"))]
    #[schemars(extend("x-frozen" = "OpenBao's paths and stored rows contain it"))]
    pub name: String,
    /// The namespace that the plane runs in.
    #[serde(default = "default_namespace")]
    #[schemars(extend("format" = "dns-label"))]
    #[schemars(extend("x-frozen" = "OpenBao's paths and stored rows contain it"))]
    pub namespace: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ControlPlaneSpec {
    /// The OpenStack release that the services run, such as "2026.1".
    #[schemars(extend("x-grows" = "migrations are not reversible"))]
    pub open_stack_release: Release,
    /// The region that Keystone is bootstrapped with.
    #[serde(default = "default_region")]
    #[schemars(extend("format" = "openstack-name"))]
    #[schemars(extend("x-frozen" = "the catalog's endpoints are registered in it"))]
    pub region: String,
    /// The description of the region in Keystone. By default, the existing description is left unchanged.
    #[schemars(length(max = 255), extend("format" = "option-value"))]
    #[schemars(extend("x-safe" = true))]
    pub region_description: Option<String>,
    /// Suspends every Flux Kustomization of the plane. Running workloads keep running.
    #[serde(default)]
    #[schemars(extend("x-safe" = true))]
    pub suspend: bool,
    /// An External Secrets store that you provide, and that reads the plane's OpenBao. By default, forgec renders a
    /// store in each namespace.
    #[schemars(extend("x-warns" = "the secrets may stay behind"))]
    pub secret_store_ref: Option<StoreRef>,
    /// Has no effect. It configures the resource kinds with which tenants place orders in CobaltCore, and those need a
    /// running controller.
    #[serde(default)]
    #[schemars(length(max = 32))]
    #[schemars(extend("x-safe" = true))]
    pub namespace_assignments: Vec<NamespaceAssignment>,
    /// The pull policy of the services' images. The default is `IfNotPresent` for an image with a digest, and `Always`
    /// for an image with only a tag.
    #[schemars(extend("x-safe" = true))]
    pub image_pull_policy: Option<PullPolicy>,
    /// The database, the cache and the message broker that the services share.
    #[serde(default)]
    pub infrastructure: Infrastructure,
    /// The services to run, by name. Write `{}` to run a service with its default settings.
    #[serde(default)]
    // The schema of each service is built from its folder.
    #[schemars(with = "BTreeMap<String, Value>")]
    pub services: BTreeMap<String, ServiceSpec>,
    /// The replicas, resources and node placement of the services and of the infrastructure.
    #[serde(default)]
    pub sizing: Sizing,
    /// Config options, by section, for every service that has an INI file. This includes compute nodes and agents. A
    /// service's own `extraConfig` overrides them.
    #[serde(default)]
    #[schemars(schema_with = "super::ini_schema")]
    #[schemars(extend("x-unjudged" = true))]
    pub global_extra_config: BTreeMap<String, Value>,
    /// Policy rules for every service that uses oslo.policy. A service's own `policyOverrides` override them.
    #[schemars(extend("x-safe" = true))]
    pub global_policy_overrides: Option<Policy>,
    /// Settings for K-ORC, which logs in as the administrator to create accounts and service catalog entries.
    #[serde(default)]
    pub korc: Korc,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct StoreRef {
    /// The kind of the store.
    #[serde(default = "default_store_kind")]
    #[schemars(extend("enum" = ["ClusterSecretStore", "SecretStore"]))]
    pub kind: String,
    /// The name of the store.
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
    /// The value of `imagePullPolicy` in Kubernetes.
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
    /// A ConfigMap that you provide, with more rules under the key `policy.yaml`. The rules in `rules` override them.
    pub config_map_ref: Option<NameRef>,
}

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Korc {
    /// The administrator's account in Keystone.
    pub admin_credential: AdminCredential,
    /// Controls which namespaces may register their own services in Keystone.
    #[schemars(extend("x-safe" = true))]
    pub service_registrations: ServiceRegistrations,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct AdminCredential {
    /// The Secret that forgec writes the administrator's `clouds.yaml` to.
    pub cloud_credentials_ref: CloudCredentialsRef,
    /// The Secret that holds the administrator's password, if the plane uses an existing (brownfield) database. The
    /// default is the key `password` of the Secret `keystone-admin`. With a managed database, the password is
    /// generated.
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
    /// The domain of the administrator's user and project. It must be `Default`, unless Keystone is external.
    #[schemars(extend("format" = "openstack-name"))]
    #[schemars(extend("x-warns" = "the old administrator stays"))]
    pub domain_name: String,
    /// Has no effect. K-ORC logs in with the password, because creating an application credential needs a running
    /// controller.
    #[schemars(extend("x-safe" = true))]
    pub application_credential: Option<BTreeMap<String, Value>>,
    /// Has no effect. CobaltCore ignores it too.
    #[schemars(extend("x-safe" = true))]
    pub bootstrap_resources: Option<Vec<Value>>,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct CloudCredentialsRef {
    /// The name of the cloud entry in `clouds.yaml`.
    #[schemars(length(max = 256), extend("format" = "line"))]
    #[schemars(extend("x-safe" = true))]
    pub cloud_name: String,
    /// The name of the Secret.
    #[schemars(extend("format" = "dns-subdomain"))]
    #[schemars(extend("x-frozen" = "K-ORC's objects refer to it"))]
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

/// The default name of the Secret with the administrator's password, for planes in which the user provides it.
pub const ADMIN_SECRET: &str = "keystone-admin";

/// The service whose deletion this annotation of the ControlPlane allows. The annotation is the same as in CobaltCore.
pub fn service_allowed_to_be_deleted(annotation: &str) -> Option<&str> {
    annotation.strip_prefix("c5c3.io/allow-")?.strip_suffix("-deletion")
}
