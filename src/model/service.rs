use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{
    CredentialsMode, DedicatedServers, ExternalIdentity, ExtraMount, NameRef, NetworkRules, Owner, Policy, PullPolicy,
    SecretRef, ServiceNamespace,
};
use crate::model::Release;

/// The fields that all services have.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct ServiceSpec {
    /// Deprecated: use `sizing.<service>.api.replicas`.
    #[schemars(range(min = 1, max = 10_000))]
    #[schemars(extend("x-safe" = true))]
    pub replicas: Option<i32>,
    /// Replaces `ghcr.io/c5c3/<service>:<release>`. A tag that names a release sets this service's release.
    #[schemars(extend("x-grows" = "a tag that names a release sets it"))]
    pub image: Option<Image>,
    /// Publishes the service through an HTTPRoute.
    #[schemars(extend("x-safe" = true))]
    pub gateway: Option<Gateway>,
    /// The URL that clients use. The default is `https://` and the gateway's host name.
    #[schemars(length(max = 512), extend("format" = "http-url"))]
    #[schemars(extend("x-safe" = true))]
    pub public_endpoint: Option<String>,
    /// Further options, which win over the computed ones. A value is a text, a list, or a reference to a secret.
    #[schemars(extend("x-unjudged" = true))]
    pub extra_config: BTreeMap<String, Value>,
    /// Further files and volumes for its pods.
    #[schemars(length(max = 64))]
    #[schemars(extend("x-unjudged" = true))]
    pub extra_mounts: Vec<ExtraMount>,
    /// Policy rules, which win over `globalPolicyOverrides`.
    #[schemars(extend("x-safe" = true))]
    pub policy_overrides: Option<Policy>,
    /// Overrides `infrastructure.database.credentialsMode` for this service.
    #[schemars(extend("x-safe" = true))]
    pub database_credentials_mode: Option<CredentialsMode>,
    /// A database or cache for this service alone.
    pub dedicated_backing_services: Option<DedicatedServers>,
    /// A namespace of its own. Its database, cache and secret store follow it there.
    #[schemars(extend("x-frozen" = "the service's keys and data would stay behind"))]
    pub namespace: Option<ServiceNamespace>,
    /// Another cluster, by the name of the Secret in Flux's namespace that has its `kubeconfig`.
    #[schemars(extend("x-frozen" = "the service's keys and data would stay behind"))]
    pub target_cluster_ref: Option<NameRef>,
    /// Renders NetworkPolicies for this service, with these rules beside the derived ones.
    #[schemars(extend("x-safe" = true))]
    pub network_policy: Option<NetworkRules>,
    /// With `External` nothing is run, and accounts and catalog rows are kept in someone else's identity service.
    #[schemars(extend("x-frozen" = "every user and project would stay behind"))]
    pub mode: Owner,
    /// That identity service.
    pub external: Option<ExternalIdentity>,
    /// On a target cluster, the CA with which K-ORC trusts its public URL. The default key is `ca.crt`.
    #[schemars(extend("x-safe" = true))]
    pub ca_bundle_secret_ref: Option<SecretRef>,
    /// The release, for a service that has a document of its own. The default is that of the service it belongs to.
    #[schemars(extend("x-safe" = true))]
    pub open_stack_release: Option<Release>,
    /// The fields that the service's own folder defines.
    #[serde(flatten)]
    #[schemars(skip)]
    pub own: Map<String, Value>,
}

impl ServiceSpec {
    /// The target cluster's name.
    pub fn cluster(&self) -> Option<&str> {
        self.target_cluster_ref.as_ref().map(|cluster| cluster.name.as_str())
    }

    /// The release that the tag of its own image names.
    pub fn tagged_release(&self) -> Option<Release> {
        Release::of_tag(self.image.as_ref()?.tag.as_deref()?)
    }

    pub fn is_external(&self) -> bool {
        self.mode == Owner::External
    }

    pub fn is_published(&self) -> bool {
        self.gateway.is_some() || self.public_endpoint.is_some()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Image {
    /// The image's name, with its registry.
    #[schemars(extend("format" = "image-repository"))]
    pub repository: String,
    /// Give this or `digest`.
    #[schemars(extend("format" = "image-tag"))]
    pub tag: Option<String>,
    /// Give this or `tag`.
    #[schemars(extend("format" = "image-digest"))]
    pub digest: Option<String>,
    /// Wins over `imagePullPolicy`.
    pub pull_policy: Option<PullPolicy>,
}

impl Image {
    pub fn reference(&self) -> String {
        match &self.digest {
            Some(digest) => format!("{}@{digest}", self.repository),
            None => format!("{}:{}", self.repository, self.tag.as_deref().unwrap_or_default()),
        }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Gateway {
    /// The Gateway to attach to, which you provide.
    pub parent_ref: ParentRef,
    /// The host name that the route answers to.
    #[schemars(extend("format" = "hostname"))]
    pub hostname: String,
    /// The prefix that the route matches. The default is `/`.
    #[schemars(length(max = 1024), extend("format" = "url-path"))]
    pub path: Option<String>,
    /// Annotations for the HTTPRoute.
    #[serde(default)]
    #[schemars(extend("propertyNames" = {"format": "qualified-name"}))]
    pub annotations: BTreeMap<String, String>,
}

impl Gateway {
    /// The path that the route matches, with no slash at its end.
    pub fn prefix(&self) -> &str {
        self.path.as_deref().unwrap_or_default().trim_end_matches('/')
    }
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ParentRef {
    /// The Gateway's name.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub name: String,
    /// The Gateway's namespace. The default is the route's.
    #[schemars(extend("format" = "dns-label"))]
    pub namespace: Option<String>,
    /// One listener. The default is all of them.
    #[schemars(extend("format" = "dns-subdomain"))]
    pub section_name: Option<String>,
}
